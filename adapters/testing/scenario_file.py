"""Reading a scenario's TOML file. A key that is not known is refused by name."""

import json
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from attrs import evolve

from frontdesk.adapters.files.parsers import Context, Parser, flag, number
from frontdesk.adapters.files.problems import FilePath, Unreadable, shown
from frontdesk.adapters.files.settings import load_settings
from frontdesk.adapters.files.shapes import Many, Shape, by_name
from frontdesk.adapters.testing.scenario import Cue, Scenario, Turn
from frontdesk.adapters.testing.script import Delay
from frontdesk.domain.typecheck import is_a
from frontdesk.ports.decisions import Chosen, Scored
from frontdesk.ports.model import ModelAnswer, ModelError, ToolCall

LONGEST_WAIT = 10_000_000  # minutes: nineteen years
LONGEST_DELAY = 600  # seconds
_HELD = ("step", "completed", "state", "outcomes")


def load_scenario(path: FilePath) -> Scenario:
    """Read a scenario file. Raises a `DataError` that names each fault and its place."""
    return evolve(load_settings(path, _SCENARIO), path=Path(path))


def _a(kind: type, what: str) -> Parser:
    def check(value: object, _: Context) -> Any:
        if not is_a(value, kind):
            raise Unreadable(f"{shown(value)} stands where {what} is needed.")
        return value

    return check


_text, _table, _list = _a(str, "text in quotes"), _a(dict, "a table of keys"), _a(list, "a list")


def _each(kind: Parser) -> Parser:
    """A list, or its one item. Text is one item, whatever it holds."""
    return lambda value, context: Many(kind)([value] if isinstance(value, str) else value, context)


def _as_json(kind: Parser) -> Parser:
    """In the types that a reply has: a date is its text."""
    return lambda value, context: json.loads(json.dumps(kind(value, context), default=_json_value))


def _json_value(value: Decimal | date | time) -> float | str:
    return float(value) if isinstance(value, Decimal) else value.isoformat()


def _within(least: int, most: int) -> Callable[[object, Context], float]:
    def check(value: object, context: Context) -> float:
        if not least <= (figure := number(value, context)) <= most:
            raise Unreadable(f"{shown(value)} is not from {least:,} to {most:,}.")
        return float(figure)

    return check


def _moment(value: object, _: Context) -> datetime:
    if not isinstance(value, datetime) or value.utcoffset() is None or not 1970 < value.year < 9000:
        raise Unreadable("It must be a time with its offset and no quotes, as in 2027-07-15T09:00:00-07:00.")
    return value


def _file_name(value: str, _: Context) -> str:
    if not value.strip(". ") or not value.isprintable() or set(value) & set("/\\:"):
        raise Unreadable(f"{shown(value)} is not a file's name without a folder.")
    return value


def _reply_to(value: object, _: Context) -> int | str:
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise Unreadable(f"{shown(value)} is not the number of an earlier turn.")
    return value


def _call(record: object, context: Context) -> ToolCall:
    # Given as required, since a shape takes "null" or "" in an optional key for no value at all.
    return _CALL({"arguments": {}} | _table(record, context), context)


def _arguments(value: object, context: Context) -> str:
    """Text is passed on as it is, so it can be broken."""
    return value if isinstance(value, str) else json.dumps(_as_json(_table)(value, context))


def _judgement(value: object, context: Context) -> object:
    if isinstance(value, dict):
        return (_CHOSEN if "option" in value else _SCORED)(value, context)
    return value if isinstance(value, str) else float(number(value, context))


def _cue(answer: object, error: str | None = None, delay: float = 0, prompt: str | None = None) -> Cue:
    entry = answer if error is None else ModelError(error, f"The scenario scripts a failure: {error}.")
    return Cue(Delay(delay, entry) if delay else entry, prompt)


def _model_cue(text: str, calls: tuple[ToolCall, ...] = (), **rest: Any) -> Cue:
    return _cue(ModelAnswer(text, calls), **rest)


def _model_answer(record: object, context: Context) -> Cue:
    return _MODEL_ANSWER({"text": ""} | _table(record, context), context)


def _command(value: object, context: Context) -> Any:
    return _COMMAND({"name": value} if isinstance(value, str) else value, context)


def _any_turn(record: object, context: Context) -> Turn:
    # Two shapes, since `say = ""` is a message, and an optional key would take it for no value at all.
    is_press = isinstance(record, dict) and "command" in record and "say" not in record
    return (_PRESSING if is_press else _SAYING)(record, context)


def _turn(wait_minutes: float = 0, **keys: Any) -> Turn:
    if "say" in keys and "command" in keys:
        raise Unreadable("A turn has either `say` or `command`, not both.", "command")
    holds = {key: keys.pop(key) for key in _HELD if key in keys}
    return Turn(wait=timedelta(minutes=wait_minutes), holds=holds, **keys)


def _scenario(turn: tuple[Turn, ...], **keys: Any) -> Scenario:
    if not turn:
        raise Unreadable("A scenario needs at least one turn.", "turn")
    for index, written in enumerate(turn):
        if isinstance(written.reply_to, int) and not 1 <= written.reply_to <= index:
            raise Unreadable(
                f"{written.reply_to} is not the number of an earlier turn.", "turn", index, "reply_to"
            )
    return Scenario(turns=turn, **keys)


_share = _within(0, 1)
_CUE_KEYS = {"error": _text, "delay": _within(0, LONGEST_DELAY), "prompt": _text}
_CALL = Shape(ToolCall, {"name": _text, "arguments": _arguments})
_MODEL_ANSWER = Shape(_model_cue, {"text": _text}, {"calls": _each(_call), **_CUE_KEYS})
_CHOSEN = Shape(Chosen, {"option": _text, "probabilities": by_name(_text, _share), "confidence": _share})
_SCORED = Shape(Scored, {"score": _within(0, 100), "confidence": _share})
_DECISION = Shape(
    lambda answers=None, **rest: _cue(answers or {}, **rest),
    {},
    {"answers": by_name(_text, _judgement), **_CUE_KEYS},
)
_COMMAND = Shape(
    lambda name, arguments=None: {"name": name, "arguments": arguments or {}},
    {"name": _text},
    {"arguments": _as_json(_table)},
)
_TURN_KEYS: dict[str, Parser] = {
    "session": _text,
    "id": _text,
    "wait_minutes": _within(-LONGEST_WAIT, LONGEST_WAIT),
    "reply_to": _reply_to,
    "model": _each(_model_answer),
    "decisions": _each(_DECISION),
    "step": _text,
    "completed": flag,
    "state": _as_json(_table),
    "outcomes": _as_json(_list),
    "shows": _each(_text),
    "hides": _each(_text),
    "means": _text,
}
_SAYING = Shape(_turn, {"say": _text}, {"command": _command, **_TURN_KEYS})
_PRESSING = Shape(_turn, {"command": _command}, _TURN_KEYS)
_SCENARIO = Shape(
    _scenario,
    {"flow": _text, "now": _moment, "turn": _each(_any_turn)},
    {
        "flow_folder": _text,
        "language": _text,
        "hotels": _text,
        "tariff": _text,
        "orders": _text,
        "products": _text,
        "answers": _text,
        "policy": _each(_text),
        "files": by_name(_file_name, _text),
        "model_reads_all": flag,
    },
)
