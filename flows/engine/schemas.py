"""The JSON Schema of a command, drawn from its attrs fields."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin, get_type_hints

import attrs
from attrs import frozen

from frontdesk.flows.engine.commands import OneOf, Secret, Stated, WhichAccount
from frontdesk.ports.errors import SetupError

Choices = Mapping[str, Sequence[str]]
SCALARS: dict[type, dict[str, Any]] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    bool: {"type": "boolean"},
    Decimal: {"type": "number"},
    date: {"type": "string", "description": "YYYY-MM-DD"},
}


@frozen
class Slot:
    """One field of a command, with its type taken apart."""

    name: str
    kind: Any  # one of SCALARS, or an attrs class
    many: bool
    required: bool
    default: Any
    values: tuple[Any, ...] = ()  # of a Literal
    one_of: str | None = None
    stated: bool = False
    secret: bool = False
    about: str | None = None
    unless: Callable[[Any], bool] | None = None  # true of a value that need not be stated
    listed: bool = True  # as in `OneOf`

    def allowed(self, choices: Choices | None) -> Sequence[Any] | None:
        """None where any value of its kind will do."""
        if self.one_of is not None and choices is not None:
            return choices.get(self.one_of, ())
        return self.values or None


_SLOTS: dict[type, tuple[Slot, ...]] = {}


def slots(kind: type) -> tuple[Slot, ...]:
    if kind not in _SLOTS:
        hints = get_type_hints(kind, include_extras=True)
        _check_no_field_is_lost(kind, hints)
        _SLOTS[kind] = tuple(_slot(kind, field, hints[field.name]) for field in attrs.fields(kind))
    return _SLOTS[kind]


def _check_no_field_is_lost(kind: type, hints: Mapping[str, Any]) -> None:
    """A subclass of `Command` passes for an attrs class even when its own fields are not attrs fields."""
    declared = getattr(kind, "__dataclass_fields__", ())
    lost = [
        name
        for name, hint in hints.items()
        if name not in attrs.fields_dict(kind)
        and ClassVar not in (hint, get_origin(hint))
        and (name in declared or not hasattr(kind, name))
    ]
    if lost:
        raise SetupError(
            "bad_command",
            f"{kind.__name__} would lose its fields ({', '.join(lost)}). "
            f"Decorate it with @attrs.frozen{' in place of @dataclass' if declared else ''}.",
        )


def schema_of(kind: type, choices: Choices) -> dict[str, Any] | None:
    """None where a field that is required has nothing to choose from."""
    properties = {}
    for slot in slots(kind):
        if (schema := _slot_schema(slot, choices)) is not None:
            properties[slot.name] = schema
        elif slot.required:
            return None
    required = [slot.name for slot in slots(kind) if slot.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _slot_schema(slot: Slot, choices: Choices) -> dict[str, Any] | None:
    allowed = slot.allowed(choices)
    schema = dict(SCALARS[slot.kind]) if slot.kind in SCALARS else schema_of(slot.kind, choices)
    is_empty = allowed is not None and not allowed if slot.listed else slot.one_of not in choices
    if schema is None or is_empty:
        return None
    if allowed is not None and slot.listed:
        schema["enum"] = list(allowed)
    if slot.many:
        schema = {"type": "array", "items": schema}
    if slot.about:
        schema["description"] = ", ".join(filter(None, (slot.about, schema.get("description"))))
    return schema


def _slot(owner: type, field: "attrs.Attribute[Any]", hint: Any) -> Slot:
    marks: list[Any] = []
    many, values = False, ()
    while (origin := get_origin(hint)) is not None:
        inner = [argument for argument in get_args(hint) if argument is not NoneType]
        if origin is Annotated:
            hint, marks = inner[0], marks + inner[1:]
        elif origin in (Union, UnionType) and len(inner) == 1:
            hint = inner[0]
        elif origin is tuple and inner[1:] == [...] and not many:
            hint, many = inner[0], True
        elif origin is Literal:
            hint, values = type(inner[0]), get_args(hint)
        else:
            break
    if hint not in SCALARS and not (isinstance(hint, type) and attrs.has(hint)):
        raise SetupError(
            "bad_command",
            f"{owner.__name__}.{field.name}: a command holds str, int, bool, Decimal, date, Literal or attrs "
            f"values, or a tuple[..., ...] of one of them; not {hint}.",
        )
    unless = next((mark.unless for mark in marks if isinstance(mark, Stated)), None)
    one_of = next((mark for mark in marks if isinstance(mark, OneOf) or mark is WhichAccount), None)
    return Slot(
        field.name,
        hint,
        many,
        field.default is attrs.NOTHING,
        field.default,
        values,
        one_of.choices if one_of else None,
        Stated in marks or unless is not None,
        Secret in marks,
        next((mark for mark in marks if isinstance(mark, str)), None),
        unless,
        one_of is None or one_of.listed,
    )
