"""Writing a conversation down as a scenario, turn by turn, with what each provider answered."""

import os
import re
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self, TypeVar

from attrs import asdict

from frontdesk.adapters.testing.scenario import TURN_TAKES, prompt_digest
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.engine.tools import as_data
from frontdesk.ports.decisions import DecisionAnswer, DecisionRequest, Decisions, Likelihood
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import Model, ModelAnswer, ModelError, ModelRequest

Request = TypeVar("Request", ModelRequest, DecisionRequest)
Answer = TypeVar("Answer")
_HEADING = "# A recorded conversation. It holds all that was typed, emails and postal codes too.\n"
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n"}


class Recording:
    """Each turn is written as it ends, so a conversation that is cut short loses nothing."""

    def __init__(self, path: Path, header: Mapping[str, object]) -> None:
        try:
            self._file = open(path, "x", encoding="utf-8", opener=_private)  # noqa: SIM115
        except FileExistsError:
            raise SetupError("file_exists", f"{path} exists. Record to another file, or remove it.") from None
        self._path = path
        self._header = header
        self._replayed: datetime | None = None  # where a replay's clock stands
        self._latest: datetime | None = None  # the real time of the message before
        self._turns = 0
        self._offers: dict[str, int] = {}
        self._heard: list[tuple[str, dict[str, object]]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
        if not self._turns:
            self._path.unlink()

    def model(self, model: Model) -> Model:
        return _Overheard(lambda request: self._hear("model", model.complete, request, _model_keys))

    def decisions(self, provider: Decisions) -> Decisions:
        return _Overheard(lambda request: self._hear("decisions", provider.decide, request, _decision_keys))

    def begin_turn(self, at: datetime) -> datetime:
        """The time that a replay will give this message, which must be sent at that time to be the same.

        Messages less than a second apart are put a second apart, and the clock catches up later.
        """
        self._heard.clear()  # the message before may have been refused, and never written
        went_back, self._latest = self._latest is not None and at < self._latest, at
        if self._replayed is None:
            return at.replace(microsecond=0)
        gap = timedelta(seconds=round((at - self._replayed).total_seconds()))
        return self._replayed + (gap if went_back else max(gap, TURN_TAKES))

    def add(
        self, text: str | Command, at: datetime, message_id: str | None, reply_to: str | None, reply: Reply
    ) -> None:
        if self._replayed is None:
            self._replayed = at - TURN_TAKES
            self._file.write(_HEADING + _keys({**self._header, "now": self._replayed}))
        waited, self._replayed = at - self._replayed - TURN_TAKES, at
        turn = {
            **({"say": text} if isinstance(text, str) else {"command": as_data(text)}),
            "session": None if reply.session == "main" else reply.session,
            "id": message_id,
            "wait_minutes": round(waited / timedelta(minutes=1), 9) or None,
            "reply_to": reply_to and self._offers.get(reply_to, reply_to),
            **_expected(reply.as_dict()),
        }
        self._file.write(f"\n[[turn]]\n{_keys(turn)}")
        self._file.writelines(f"[[turn.{key}]]\n{_keys(answer)}" for key, answer in self._heard)
        self._file.flush()
        self._turns += 1
        if reply.offer is not None:
            self._offers[reply.offer] = self._turns

    def _hear(
        self,
        key: str,
        ask: Callable[[Request], Answer],
        request: Request,
        keys_of: Callable[[Answer], dict[str, object]],
    ) -> Answer:
        prompt = {"prompt": prompt_digest(request)}
        try:
            answer = ask(request)
        except ModelError as error:
            self._heard.append((key, {"error": error.code, **prompt}))
            raise
        self._heard.append((key, keys_of(answer) | prompt))
        return answer


class _Overheard:
    def __init__(self, ask: Callable[[Any], Any]) -> None:
        self.complete = self.decide = ask


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _expected(reply: Mapping[str, Any]) -> dict[str, object]:
    """Not the wording, which may change freely, nor the identifiers, which another target makes anew."""
    outcomes = [{"kind": made["kind"], "amount": made["amount"]} for made in reply["outcomes"]]
    return {"step": reply["step"], "state": reply["state"] or None, "outcomes": outcomes}


def _model_keys(answer: ModelAnswer) -> dict[str, object]:
    calls = [{"name": call.name, "arguments": call.arguments} for call in answer.calls]
    return {"text": answer.text or None, "calls": calls or None}


def _decision_keys(answer: DecisionAnswer) -> dict[str, object]:
    answers = answer.answers.items()
    return {
        "answers": {
            name: judged.yes if isinstance(judged, Likelihood) else asdict(judged) for name, judged in answers
        }
    }


def _keys(table: Mapping[str, object]) -> str:
    return "".join(f"{_pair(key, value)}\n" for key, value in table.items() if value is not None)


def _pair(key: str, value: object) -> str:
    return f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else _toml(key)} = {_toml(value)}"


def _toml(value: object) -> str:
    match value:
        case None:
            return '""'
        case bool():
            return str(value).lower()
        case str():
            return f'"{"".join(map(_escaped, value))}"'
        case datetime():
            return value.isoformat()
        case Mapping():
            return f"{{ {', '.join(_pair(key, member) for key, member in value.items())} }}"
        case list() | tuple():
            return f"[{', '.join(map(_toml, value))}]"
    return str(value)


def _escaped(char: str) -> str:
    if char.isprintable() or char in _ESCAPES:
        return _ESCAPES.get(char, char)
    is_surrogate = 0xD800 <= ord(char) <= 0xDFFF  # half a character, which TOML cannot hold
    return "\ufffd" if is_surrogate else f"\\U{ord(char):08X}"
