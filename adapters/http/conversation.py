"""A session as a client reaches it: by a secret that this service made.

The session's id is the secret's digest. So the id opens nothing, and the secret is stored nowhere.
"""

import re
import secrets
from hashlib import sha256
from typing import Any, Self

from attrs import evolve, frozen
from starlette.requests import Request

from frontdesk.adapters.http.problems import Problem
from frontdesk.adapters.http.views import buttons_of
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.driver import call, run_async
from frontdesk.flows.engine.engine import Engine, PastTurn, Relay
from frontdesk.flows.engine.masking import mask_cards, mask_contacts
from frontdesk.flows.engine.message import Message, check_name
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.tools import MASK, as_data
from frontdesk.ports.codec import loads
from frontdesk.ports.store import Record, StoredTurn

SECRET_HEADER = "Frontdesk-Secret"
SESSION_ID = re.compile(r"web_[0-9a-f]{48}")
_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])*)"')  # a String of RFC 8941, as the IETF's draft writes a key


@frozen
class Conversation:
    desk: Engine
    id: str

    @classmethod
    async def start(cls, desk: Engine, language: str | None) -> tuple[Self, str]:
        """Gives its secret too."""
        conversation = cls(desk, _id_of(secret := secrets.token_hex(32)))
        await desk.astart(conversation.id, language=language)
        return conversation, secret

    @classmethod
    def opened_by(cls, request: Request, desk: Engine) -> Self:
        """No secret fits a session that the library started, or one from before there were secrets."""
        if not (secret := request.headers.get(SECRET_HEADER)):
            detail = f'Send the "secret" that came with the session in the header {SECRET_HEADER}.'
            raise Problem(404, "unknown_session", f"{detail} With none, start a new session.")
        if (session := _id_of(secret)) != request.path_params["session"]:
            raise _unknown()
        return cls(desk, session)

    async def record(self) -> Record:
        if (record := await run_async(self._record())) is None:
            raise _unknown()
        return record

    async def latest(self) -> tuple[int, Reply | None]:
        """The number of turns, and the last reply."""
        turns, last = await run_async(self._latest())
        return turns, None if last is None else loads(last.reply, Reply)

    async def transcript(self) -> list[PastTurn]:
        """A stored reply hides an address. If it is still to be agreed to or chosen, it is worded afresh."""
        turns = list(await self.desk.atranscript(self.id))
        for place, past in reversed(list(enumerate(turns))):
            if past.reply.trace.reader != "staff":
                is_offered = past.reply.offer is not None and MASK in past.reply.text
                if is_offered or any(MASK in button.label for button in buttons_of(past.reply)):
                    turns[place] = evolve(past, reply=await run_async(self._as_it_stands(past.reply)))
                break
        return turns

    async def _as_it_stands(self, stored: Reply) -> Reply:
        relay = Relay(self.desk, self.id)
        turn = await relay.look()
        if (turn.offer, turn.step) != (stored.offer, stored.step):
            return stored
        shown = await relay.show(turn)
        return evolve(stored, text=shown.text, parts=shown.parts)

    async def send(
        self,
        message: str | Command,
        key: str | None,
        reply_to: str | None,
        client: str | None,
        language: str | None,
    ) -> Reply:
        return await self._answer(message, key, reply_to=reply_to, client=client, language=language)

    async def instruct(self, command: Command, key: str | None) -> Reply:
        return await self._answer(command, key, from_host=True)

    async def _answer(self, body: str | Command, key: str | None, **how: Any) -> Reply:
        """The checks are made inside the turn, on what it has read anyway."""

        def vet(record: Record, earlier: StoredTurn | None) -> None:
            if not record.version:
                raise _unknown()
            if earlier is not None and not self._repeats(body, earlier):
                detail = "This Idempotency-Key was used for a different message. Give each message its own."
                raise Problem(409, "key_reused", detail)

        if key is not None:
            key = re.sub(r"\\(.)", r"\1", quoted[1]) if (quoted := _QUOTED.fullmatch(key)) else key
            check_name("request's Idempotency-Key", key)
        return await run_async(self.desk._turn(Message(self.id, body, self.desk._now(), key, vet=vet, **how)))

    async def erase(self) -> None:
        if not await self.desk.aerase(self.id):
            raise _unknown()

    def _repeats(self, message: str | Command, earlier: StoredTurn) -> bool:
        """Messages are stored masked, so those that differ only in one count as the same."""
        trace = loads(earlier.reply, Reply).trace
        if isinstance(message, Command):
            return trace.reader in ("button", "host") and trace.commands == (
                as_data(message, masked=True, mask=lambda text: mask_contacts(mask_cards(text))),
            )
        forms = (message, self.desk.flow.mask(mask_cards(message)))
        return trace.reader != "button" and any(_fits(form, earlier.text) for form in forms)

    async def _record(self) -> Record | None:
        return await call(self.desk.store.load, self.desk.flow.name, self.id)

    async def _latest(self) -> tuple[int, StoredTurn | None]:
        return await call(self.desk.store.latest, self.desk.flow.name, self.id)


def _fits(text: str, masked: str) -> bool:
    """Whether masking could have made the one of the other."""
    first, *others = masked.split(MASK)
    if not others or not text.startswith(first):
        return text == masked
    rest = text[len(first) :]
    for piece in others[:-1]:
        if (found := rest.find(piece)) < 0:
            return False
        rest = rest[found + len(piece) :]
    return rest.endswith(others[-1])


def _id_of(secret: str) -> str:
    return f"web_{sha256(secret.encode()).hexdigest()[:48]}"


def _unknown() -> Problem:
    return Problem(404, "unknown_session", "There is no such session. Start a new one.")
