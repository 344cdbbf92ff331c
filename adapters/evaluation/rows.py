"""A labelled message, as its file gives it."""

from datetime import datetime
from typing import Any

from attrs import field, frozen

from frontdesk.adapters.evaluation.lines import listed
from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.problems import Unreadable, cut, shown
from frontdesk.adapters.files.shapes import Shape
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.message import LONGEST_MESSAGE
from frontdesk.ports.errors import MessageError

SAMPLE_TIME = datetime.fromisoformat("2027-07-15T09:00:00-07:00")


@frozen
class Call:
    """A command as data. Only its flow can say whether it is one."""

    name: str
    arguments: object = field(factory=dict)

    def command(self, desk: Desk) -> Command:
        try:
            return desk.command(self.name, self.arguments)
        except MessageError as error:
            raise Unreadable(f"{cut(self.name)}: {error}") from None


@frozen
class Row:
    flow: str
    step: str
    message: str
    labels: tuple[tuple[Call, ...], ...]  # each is a right reading; an empty one means "do not act"
    before: tuple[str | Call, ...] | None  # None for the step's default prelude
    at: datetime


def _row(flow: str, step: str, message: str, commands: tuple[Call, ...], **more: Any) -> Row:
    labels = (commands, *more.get("or", ()))
    return Row(flow, step, message, labels, more.get("before"), more.get("at", SAMPLE_TIME))


def _message(value: object, _: Context) -> str:
    """Exactly as typed: a reader is scored on its stray spaces too."""
    if not isinstance(value, str):
        raise Unreadable(f"{shown(value)} is not text: put it in quotes.")
    if len(value) > LONGEST_MESSAGE:
        raise Unreadable(f"It is longer than the limit of {LONGEST_MESSAGE:,} characters.")
    return value


def _turn(value: object, context: Context) -> str | Call:
    return _CALL(value, context) if isinstance(value, dict) else _message(value, context)


def _time(value: object, _: Context) -> datetime:
    try:
        time = datetime.fromisoformat(parsers.text(value))
        if time.utcoffset() is not None and 1970 < time.year < 9000:
            return time
    except ValueError:
        pass
    raise Unreadable(
        f"{shown(value)} is not a time with a zone, from 1971 to 8999, such as {SAMPLE_TIME.isoformat()}."
    )


_CALL = Shape(Call, {"name": parsers.text}, {"arguments": lambda value, _: value})
ROW = Shape(
    _row,
    {"flow": parsers.text, "step": parsers.text, "message": _message, "commands": listed(_CALL)},
    {"or": listed(listed(_CALL)), "before": listed(_turn), "at": _time},
    extras=True,
)
