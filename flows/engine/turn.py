"""One turn, written once for both drivers:

    load -> read -> decide -> commit on consent -> word the reply

Invariants:

- A message with an id is answered once. Sent again, it gets the stored reply.
- Every save is a compare-and-swap. A turn that loses decides again, with no second call to a model.
- An effect is in the outbox before it is made, and stays there, under one key, until its result is saved.
- While an effect is in the outbox, no other command is applied.
- While a person has the conversation, a message is only stored, and may verify the customer.
"""

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from frontdesk.flows.engine import outbox
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.faq import AskShop
from frontdesk.flows.engine.flow import Effect, Flow
from frontdesk.flows.engine.gateway import ModelGateway
from frontdesk.flows.engine.masking import mask_cards, mask_contacts, mask_secrets
from frontdesk.flows.engine.memory import History, condensed
from frontdesk.flows.engine.message import Message
from frontdesk.flows.engine.model_reader import ModelReader
from frontdesk.flows.engine.parts import Buttons, Part, Quote, Say, Text
from frontdesk.flows.engine.progress import take_stock
from frontdesk.flows.engine.reader import Reader, ReadRequest
from frontdesk.flows.engine.reading import Read, read
from frontdesk.flows.engine.records import load, remember, render, save
from frontdesk.flows.engine.rephrasing import reworded
from frontdesk.flows.engine.reply import NO_USAGE, Reply, Trace
from frontdesk.flows.engine.session import Pending
from frontdesk.flows.engine.setup import Setup
from frontdesk.flows.engine.ticket_notes import take_contact, with_request
from frontdesk.flows.engine.tools import as_data
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.ports.codec import loads, tagged
from frontdesk.ports.errors import MessageError, StoreError
from frontdesk.ports.store import Record

MOST_SWAPS = 100


class Turn:
    def __init__(self, setup: Setup, message: Message) -> None:
        self._setup = setup
        self._message = message
        self._gateway = ModelGateway(setup.settings, setup.decisions)
        self._errand = Errand(message.at, self._key, self._gateway)
        client = () if message.client is None else (f"client:{message.client}",)
        self._errand.senders = (f"session:{setup.flow.name}:{message.session}", *client)
        self._reads: dict[tuple[str, bool], Read] = {}
        self._seen: list[str | None] = [] if message.reply_to is None else [message.reply_to]
        self._token: str | None = None
        self._incarnation: str | None = None

    async def run(self) -> Reply:
        for _ in range(MOST_SWAPS):
            self._errand.forget()
            if (reply := await self._try()) is not None:
                return reply
        raise StoreError("session_busy", "Too many messages are racing in this session. Send this one again.")

    async def _try(self) -> Reply | None:
        """None when another turn got in first."""
        setup, message = self._setup, self._message
        turn = await load(setup, message.session, self._errand, message.language)
        self._check_not_erased(turn.record)
        if (reply := await self._repeated(turn)) is not None:
            return reply
        self._seen = self._seen or [turn.offer]
        if (pending := turn.loaded.pending) is not None:
            ours = pending.message_id == message.id
            reply = await outbox.drain(setup, turn, pending, told=ours)
            return reply if ours or reply.pending else None

        if turn.person is not None and turn.person.by is not None:
            return await self._pass_on(turn)

        self._gateway.before = turn.loaded.usage
        await self._catch_up(turn)
        step, before = turn.step, turn.state
        if isinstance(message.body, str) and await take_contact(setup, turn, message.body):
            return await self._answer(turn, step, Trace())
        reads, effect = await self._hear(turn, message.body)
        used = [heard.reader for heard in reads]
        reader = next((name for name in ("model", "local") if name in used), used[0])
        commands = tuple(_traced(command, heard, turn) for heard in reads for command in heard.commands)
        trace = Trace(reader, commands, turn.verdict, tuple(self._gateway.faults), _intent(turn.flow, reads))
        if turn.denied:
            trace = evolve(trace, denied=turn.denied)
        if steps := self._gateway.steps:
            trace = evolve(trace, steps=tuple(_traced_step(step, turn) for step in steps))
        if trace.intent not in (None, "person") and not (trace.intent == "question" and turn.asked_for):
            turn.asked_for = trace.intent
        turn.instructed = effect is None and reads[-1].consented and not turn.doubtful
        if (
            effect is None
            and not (message.from_host or message.from_tool)
            and take_stock(turn, reads, before)
        ):
            trace = evolve(trace, understood=False)
        return await (
            self._answer(turn, step, trace) if effect is None else self._commit(turn, effect, trace)
        )

    async def _pass_on(self, turn: TurnState) -> Reply | None:
        """Store the message for the person who has the conversation. The rules mask it, and verify by it."""
        setup, message, body = self._setup, self._message, self._message.body
        if message.from_host:
            raise MessageError("taken", "A person has this conversation. It must be handed back first.")
        await turn.catch_up()  # or this message would keep an abandoned case verified
        if isinstance(body, Command):
            heard = Read((body,), "tool" if message.from_tool else "button")
            said, trace = (
                turn.flow.mask(mask_cards(_spoken(body))),
                Trace(heard.reader, (_traced(body, heard, turn),)),
            )
        else:
            request = ReadRequest(
                turn.flow, body, await turn.scene(), History(), self._gateway, setup.settings, turn
            )
            heard = await read(request)
            said = turn.flow.mask(mask_secrets(mask_cards(body), heard.commands))
            await take_contact(setup, turn, body)
            trace = await self._verify(turn, heard, said)
        turn.says, turn.asks = [Say("takeover.attended")] if message.from_tool else [], False
        reply, session = await render(setup, turn, trace), evolve(turn.session(), news=turn.loaded.news)
        return reply if await save(setup, turn, session, (message.id, said, reply)) else None

    async def _verify(self, turn: TurnState, heard: Read, said: str) -> Trace:
        """The person sees only masks, so the desk checks the guess, and counts it as any other.

        It is not taken as typed, or the words around it would be kept as a request to the desk.
        """
        proof = next((command for command in heard.commands if command.identifies), None)
        if proof is None:
            return Trace()
        self._errand.said, turn.typed, turn.says, turn.asks = (said,), False, [], True
        await turn.apply_unasked(proof)
        refusals = (say.template for say in turn.says if isinstance(say, Say) and not turn.asks)
        return Trace(commands=(_traced(proof, heard, turn),), denied=next(refusals, None))

    def _check_not_erased(self, record: Record) -> None:
        """A turn that lost its swap to an erasure must not bring the session's words back."""
        if self._incarnation not in (None, record.incarnation):
            raise MessageError(
                "session_erased", "The session was erased while this message was being answered."
            )
        self._incarnation = record.incarnation if record.version else None

    async def _repeated(self, turn: TurnState) -> Reply | None:
        setup, message, stored = self._setup, self._message, None
        if message.id is not None:
            stored = await call(setup.store.answered, setup.flow.name, message.session, message.id)
        if message.vet is not None:
            message.vet(turn.record, stored)
        if stored is None or message.id is None:
            return None
        if turn.loaded.pending is not None:
            await outbox.drain(setup, turn, turn.loaded.pending, told=False)
        else:
            await outbox.mark_told(setup, turn, message.id)
        return loads(stored.reply, Reply)

    async def _catch_up(self, turn: TurnState) -> None:
        """Apply what time has done, and tell what was settled in the meantime."""
        expiry = await turn.catch_up()
        if (news := turn.loaded.news) is not None and not (expiry and expiry.fresh):
            turn.says.insert(0, Text(news.text))
            turn.committed = news.committed
            turn.doubtful = True  # the customer may be asking again for what has just gone through

    async def _hear(self, turn: TurnState, body: str | Command) -> tuple[list[Read], Effect | None]:
        """Read and decide. Words that were kept for later are read again, unless an effect is waiting."""
        self._errand.said = tuple(earlier.said for earlier in turn.history.turns)
        if isinstance(body, Command):
            message, said = self._message, mask_cards(_spoken(body))
            given = (message.first, body) if message.first else (body,)
            reads = [Read(given, "tool" if message.from_tool else "host" if message.from_host else "button")]
            turn.said, turn.typed = turn.flow.mask(said) if message.from_tool else said, False
        else:
            turn.said = turn.flow.mask(mask_cards(body))
            reads = [await self._read(turn, body, again=False)]
            if mask_secrets(body, reads[0].commands) != body:
                turn.said = turn.flow.mask(mask_secrets(mask_cards(body), reads[0].commands))
        self._errand.said += (turn.said,)

        effect, again = await self._decide(turn, reads[0])
        if effect is None and again:
            second = await self._read(turn, again, again=True)
            if commands := turn.worth_applying(second.commands):
                reads.append(evolve(second, commands=commands))
                said, turn.said = turn.said, again  # so that these are the words which may be kept once more
                effect, _ = await self._decide(turn, reads[1])
                turn.said = said
        elif again:
            turn.says.append(Say("one_at_a_time"))
        return reads, effect

    async def _read(self, turn: TurnState, text: str, *, again: bool) -> Read:
        """After a lost swap the rules read again: the same words may now mean a line of another order."""
        setup, key = self._setup, (text, again)
        self._errand.reading = text
        scene, before = await turn.scene(), "understood" if again else turn.before
        request = ReadRequest(
            turn.flow, text, scene, turn.history, self._gateway, setup.settings, turn, before
        )
        if (earlier := self._reads.get(key)) is not None and earlier.reader != "rules":
            rules = await read(request)
            return evolve(earlier, consented=rules.consented and rules.commands == earlier.commands)
        local, model = setup.local_readers.get(turn.step), setup.models.get(turn.step)
        readers: list[Reader] = [local] if local else []
        self._reads[key] = await read(request, [*readers, ModelReader(model)] if model else readers)
        return self._reads[key]

    async def _decide(self, turn: TurnState, heard: Read) -> tuple[Effect | None, str | None]:
        """An effect waits until the rest of the message has been applied, or refused."""
        effect, again = None, None
        for command in heard.commands:
            decision = await turn.decide(command, heard.source, self._seen[0], effect)
            effect, again = effect or decision.effect, decision.reread or again
        turn.says += [Say("partly_read")] if heard.leaves_out else []
        return effect, again

    async def _answer(self, turn: TurnState, step: str, trace: Trace) -> Reply | None:
        setup, gateway = self._setup, self._gateway
        reply = await render(setup, turn, trace)
        if setup.models or setup.decisions:
            reply = await self._with_models(turn, step, reply)
        session = turn.session()
        if gateway.usage is not NO_USAGE:
            session = evolve(session, usage=session.usage + gateway.usage)
        if setup.models or setup.decisions:
            trace = evolve(trace, faults=tuple(gateway.faults))
            reply = evolve(reply, usage=gateway.usage, session_usage=session.usage, trace=trace)
        return reply if await save(setup, turn, session, (self._message.id, turn.said, reply)) else None

    async def _with_models(self, turn: TurnState, step: str, reply: Reply) -> Reply:
        """Remember the turn, and have the reply reworded where that is wanted."""
        setup, settings = self._setup, self._setup.settings
        remember(setup, turn, turn.said, reply)
        if model := setup.models.get(step):
            turn.history = await condensed(turn.history, settings.memory, self._gateway, model)
        is_fixed = turn.masked is not None or any(map(_shows_an_offer, reply.parts))
        if reply.step in settings.rephrase and not is_fixed and (model := setup.models.get(reply.step)):
            review = settings.review if setup.decisions else None
            return evolve(reply, text=await reworded(reply.text, model, self._gateway, review))
        return reply

    async def _commit(self, turn: TurnState, effect: Effect, trace: Trace) -> Reply | None:
        message, usage = self._message, self._gateway.usage
        key, effect = turn.effect_key, with_request(effect, turn)
        pending = Pending(key, tagged(effect), message.at, message.id or key, turn.said, trace, self._seen[0])
        pending = evolve(pending, committed=turn.committed)
        session = evolve(turn.session(), pending=pending, usage=turn.loaded.usage + usage)
        if not await save(self._setup, turn, session):
            return None
        return await outbox.drain(self._setup, turn, pending, told=True, usage=usage)

    def _key(self) -> str:
        self._token = self._token or self._setup.ids.token()
        return self._token


def _intent(flow: Flow[Any, Any], reads: Sequence[Read]) -> str | None:
    commands = [command for heard in reads for command in heard.commands]
    commands += [command for heard in reads for command in heard.meant]
    intents = ("question" if isinstance(command, AskShop) else flow.intent(command) for command in commands)
    return next(filter(None, intents), None)


def _shows_an_offer(part: Part) -> bool:
    """A yes, or a number, must answer code's own words."""
    if isinstance(part, Buttons):
        return part.numbered or any(button.command["name"] == "agree" for button in part.buttons)
    return isinstance(part, Quote)


def _traced(command: Command, heard: Read, turn: TurnState) -> dict[str, Any]:
    """A model can put a secret in any field, and the trail is never erased."""
    mask = turn.flow.mask if heard.reader in ("model", "tool") else mask_contacts
    return as_data(command, masked=True, mask=lambda text: mask(mask_cards(text)))


def _traced_step(step: Sequence[tuple[Command, object]], turn: TurnState) -> tuple[dict[str, Any], ...]:
    return tuple(_traced(command, Read((), "model"), turn) | {"result": result} for command, result in step)


def _spoken(command: Command) -> str:
    """A button's command, as a line of the transcript."""
    data = as_data(command, masked=True)
    values: Sequence[Any] = list(data["arguments"].values())
    return " ".join([data["name"], *map(str, values)]).replace("_", " ")
