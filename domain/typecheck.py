"""Values are held to their annotations, so that a wrong type is named where it is given.

A class opts in with `@frozen(field_transformer=checked)`. A list will do for a tuple. It is copied, as a
mapping is, so that nobody can change a frozen value from outside.
"""

from collections.abc import Callable, Container, Iterable, Mapping
from datetime import date, datetime
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from attrs import converters

from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import exact

_Reader = Callable[[Any], Any]
_IMPOSTORS = {int: bool, date: datetime}  # subclasses that are never what was meant


def is_a(value: object, kind: type) -> bool:
    """As `isinstance`, except that True is not an int and a datetime is not a date."""
    return isinstance(value, kind) and not isinstance(value, _IMPOSTORS.get(kind, ()))


def expect(value: object, kind: type, place: str) -> None:
    if not is_a(value, kind):
        raise _wrong(value, kind.__name__, place)


def expect_many(values: object, place: str) -> None:
    """A string can be looped over too, but "wifi" is not four amenities."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise _wrong(values, "a list or a tuple", place)


def checked(cls: type, fields: list[Any]) -> list[Any]:
    return [_checking(field, _reader(field.type, f"{cls.__name__}.{field.name}")) for field in fields]


def _checking(field: Any, read: _Reader) -> Any:
    # A converter and not a validator, since a later field's default may be worked out from this one.
    return field.evolve(converter=converters.pipe(read, field.converter) if field.converter else read)


def _wrong(value: object, wanted: str, place: str) -> RuleError:
    """Names the type and not the value, which may be someone's email."""
    return RuleError("wrong_type", f"{place} must be {wanted}, not {type(value).__name__}.")


def _reader(kind: Any, place: str) -> _Reader:
    shape, parts = get_origin(kind), get_args(kind)
    if shape in (UnionType, Union):  # a Literal or None is a Union
        return _either([part for part in parts if part is not NoneType], place)
    if shape is Mapping:
        return _mapping(_reader(parts[0], f"A key of {place}"), _reader(parts[1], f"Each of {place}"), place)
    if shape in (tuple, frozenset):
        return _many(shape, _reader(parts[0], f"Each of {place}"), place)
    if shape is Container:
        return _container(_reader(parts[0], f"Each of {place}"), place)
    if kind is Decimal:
        return lambda value: value if isinstance(value, Decimal) and value.is_finite() else exact(value)
    return _one(str if shape is Literal else kind, place)


def _one(kind: type, place: str) -> _Reader:
    def read(value: object) -> object:
        if type(value) is not kind:  # the usual case costs no further call
            expect(value, kind, place)
        return value

    return read


def _either(kinds: list[Any], place: str) -> _Reader:
    """The domain's unions are `X | None`, and `X | Mapping | None`."""
    plain, table = _reader(kinds[0], place), _reader(kinds[-1], place)

    def read(value: object) -> object:
        if value is None:
            return None
        return table(value) if len(kinds) > 1 and isinstance(value, Mapping) else plain(value)

    return read


def _many(shape: Any, each: _Reader, place: str) -> _Reader:
    def read(values: Any) -> Any:
        if type(values) is not shape:
            expect_many(values, place)
        return shape(map(each, values))

    return read


def _mapping(key: _Reader, each: _Reader, place: str) -> _Reader:
    def read(table: Any) -> Any:
        expect(table, Mapping, place)
        return {key(name): each(value) for name, value in table.items()}

    return read


def _container(each: _Reader, place: str) -> _Reader:
    """A plain collection is copied. A calendar, which works out its days when asked, is kept as it is."""
    copy = _many(frozenset, each, place)

    def read(values: Any) -> Any:
        expect(values, Container, place)
        return copy(values) if isinstance(values, str | list | tuple | set | frozenset) else values

    return read
