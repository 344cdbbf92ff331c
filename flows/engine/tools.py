"""Commands as tools, and tool calls back as commands. What comes back is trusted in nothing."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from attrs import evolve

from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import exact
from frontdesk.domain.typecheck import is_a
from frontdesk.flows.engine.commands import Command, WhichAccount
from frontdesk.flows.engine.schemas import SCALARS, Choices, Slot, schema_of, slots
from frontdesk.ports.codec import converter
from frontdesk.ports.errors import MessageError
from frontdesk.ports.model import Tool, ToolCall

MASK = "***"
LONGEST_ARGUMENTS = 8000
LONGEST_STRING = 300
LONGEST_LIST = 100
LARGEST_INTEGER = 10**9
MOST_NAMED = 50  # of the values that a field allows, in a refusal
MOST_EXAMPLES = 3  # of a command, in a prompt
_Mask = Callable[[str], str]


def name_of(kind: type) -> str:
    """`SetDates` is "set_dates"."""
    return _snake_case(kind.__name__)


@cache
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def examples_of(kind: type[Command]) -> tuple[str, ...]:
    """A command may list sentences that ask for it: `examples = ("End my plan", ...)`."""
    examples = getattr(kind, "examples", ())
    return tuple(examples) if isinstance(examples, tuple | list) else ()


def tools_for(kinds: Iterable[type[Command]], choices: Choices) -> tuple[Tool, ...]:
    return tuple(
        Tool(name_of(kind), _description(kind), schema)
        for kind in kinds
        if (schema := schema_of(kind, choices)) is not None
    )


def _description(kind: type[Command]) -> str:
    examples = ", ".join(f'"{example}"' for example in examples_of(kind)[:MOST_EXAMPLES])
    return " ".join(f"{kind.__doc__ or ''} {examples and f'For example: {examples}'}".split())


def as_data(command: Command, *, masked: bool = False, mask: _Mask | None = None) -> dict[str, Any]:
    """The form in which a button holds a command. For the trail, its secrets are `masked`, and any other free
    text goes through `mask`."""
    return {"name": name_of(type(command)), "arguments": _arguments(command, masked, mask)}


def from_call(call: ToolCall, kinds: Iterable[type[Command]], choices: Choices | None) -> Command:
    if len(call.arguments) > LONGEST_ARGUMENTS:
        raise _bad(f"The arguments are over {LONGEST_ARGUMENTS:,} characters.")
    try:
        arguments = json.loads(call.arguments.strip() or "{}", parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError):
        raise _bad("The arguments are not valid JSON.") from None
    return from_data(call.name, arguments, kinds, choices)


def from_data(
    name: object, arguments: object, kinds: Iterable[type[Command]], choices: Choices | None = None
) -> Command:
    """Raises a `MessageError` that says what is wrong and never repeats a value, which may be a secret."""
    known = {name_of(kind): kind for kind in kinds}
    if not isinstance(name, str) or name not in known:
        raise MessageError("unknown_command", f"No such command here. There are: {', '.join(known)}.")
    try:
        return converter.structure(_checked(known[name], arguments, choices), known[name])
    except RuleError as error:
        raise _bad(error.message) from None


def filled(value: object) -> Iterator[tuple[Slot, Any]]:
    """Each single value in a command, however nested, with the field that holds it, as it applies to that."""
    for slot in slots(type(value)):
        held = getattr(value, slot.name)
        for member in () if held is None else held if slot.many else (held,):
            if slot.kind in SCALARS:
                yield evolve(slot, stated=False) if slot.unless and slot.unless(member) else slot, member
            else:
                yield from filled(member)


def account_named(command: Command | None) -> str | None:
    field = account_field(type(command)) if command else None
    return getattr(command, field) if field else None


def accounts_named(command: Command | None) -> list[str]:
    """The one that it is about, and any other."""
    values = filled(command) if command else ()
    return [value for slot, value in values if slot.one_of == WhichAccount.choices]


def about(command: Command, account: str | None) -> Command:
    """The command, naming this account if it has a field for that."""
    field = account_field(type(command))
    return evolve(command, **{field: account}) if field and getattr(command, field) != account else command


def account_field(kind: type[Command]) -> str | None:
    """The first, in the order of the fields."""
    return next((slot.name for slot in slots(kind) if slot.one_of == WhichAccount.choices), None)


def _arguments(value: object, masked: bool, mask: _Mask | None) -> dict[str, Any]:
    arguments = {}
    for slot in slots(type(value)):
        held = getattr(value, slot.name)
        if held is not None and held != slot.default:
            values = [_argument(slot, member, masked, mask) for member in (held if slot.many else (held,))]
            arguments[slot.name] = values if slot.many else values[0]
    return arguments


def _argument(slot: Slot, value: Any, masked: bool, mask: _Mask | None) -> Any:
    if masked and slot.secret:
        return MASK
    if mask and slot.kind is str and not (slot.one_of or slot.values):
        return mask(value)
    if slot.kind in (Decimal, date):
        return str(value)
    return value if slot.kind in SCALARS else _arguments(value, masked, mask)


def _checked(kind: type, arguments: object, choices: Choices | None) -> dict[str, Any]:
    """cattrs would make 2 of 2.5 and True of "false", so the types are checked before it sees them."""
    names = [slot.name for slot in slots(kind)]
    if not isinstance(arguments, dict) or not arguments.keys() <= set(names):
        raise _bad(f"The arguments must be an object with no keys but: {', '.join(names) or '(none)'}.")
    checked = {}
    for slot in slots(kind):
        value = arguments.get(slot.name)
        if value is None:
            if slot.required:
                raise _bad(f"{slot.name} is required.")
        elif not slot.many:
            checked[slot.name] = _checked_value(slot, value, choices)
        elif isinstance(value, list) and len(value) <= LONGEST_LIST:
            checked[slot.name] = [_checked_value(slot, member, choices) for member in value]
        else:
            raise _bad(f"{slot.name} must be a list of at most {LONGEST_LIST} values.")
    return checked


def _checked_value(slot: Slot, value: Any, choices: Choices | None) -> Any:
    if slot.kind not in SCALARS:
        return _checked(slot.kind, value, choices)
    if not _is_a(slot.kind, value):
        raise _bad(f"{slot.name} must be a valid {' '.join(SCALARS[slot.kind].values())}.")
    if (allowed := slot.allowed(choices)) is not None and value not in allowed:
        some = [*map(str, allowed[:MOST_NAMED]), *["..."] * (len(allowed) > MOST_NAMED)]
        raise _bad(f"{slot.name} must be one of: {', '.join(some) or '(none)'}.")
    return value


def _is_a(kind: type, value: Any) -> bool:
    try:
        if kind is Decimal:
            return exact(value).is_finite()
        if kind is date:
            return date.fromisoformat(value).isoformat() == value  # type: ignore[no-any-return]
    except (TypeError, ValueError):
        return False
    if kind is str:
        return isinstance(value, str) and len(value) <= LONGEST_STRING and value.isprintable()
    return is_a(value, kind) and abs(value) <= LARGEST_INTEGER


def _bad(message: str) -> MessageError:
    return MessageError("bad_arguments", message)
