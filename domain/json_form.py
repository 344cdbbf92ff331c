"""The JSON form of every domain value, drawn from its annotations. docs/rules.md describes it.

It is the form for other programs. The stored form is another, in ports/codec.py. Every object has fixed keys,
since a strict tool schema allows no others, so a mapping is a list of entries.
"""

import re
import sys
from collections.abc import Callable, Container, Mapping, Sequence, Set
from copy import deepcopy
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin, get_type_hints

import attrs

from frontdesk.domain.errors import RuleError

Json = dict[str, Any]
_DECIMAL = r"^-?[0-9]{1,40}(\.[0-9]{1,40})?$"
_SCALARS = {str: "string", int: "integer", bool: "boolean", NoneType: "null"}


class Value:
    """The base class that gives the domain's values their JSON form, which Pydantic also uses.

    Your own attrs class can extend it, if it holds only types that have this form and never its own class.
    Data in another form raises `bad_json`, and a value that has none raises `no_json_form`. MCP returns a
    lone value as JSON text, and a lone `Holidays` needs `structured_output=False`.
    """

    __slots__ = ()

    def as_dict(self) -> Json:
        """In JSON's own types, with every field."""
        data: Json = _form(self.__class__).write(self)
        return data

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Raises a `RuleError` that names the place. A field that has a default may be left out."""
        value: Self = _form(cls).read(data, cls.__name__)
        return value

    @classmethod
    def json_schema(cls) -> Json:
        return deepcopy(_form(cls).schema)

    @classmethod
    def _json_fields(cls) -> tuple[Mapping[str, Any], Callable[..., Self]] | None:
        """For a class whose form is not its fields: the attributes' types, and what makes it from them."""
        return None

    # Pydantic's protocol is plain dictionaries, so it needs no import.

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> Json:
        def validate(data: object) -> object:
            return data if isinstance(data, cls) else cls.from_dict(data)

        return {
            "type": "function-plain",
            "function": {"type": "no-info", "function": validate},
            "serialization": {"type": "function-plain", "function": _serialize},
            "ref": f"{cls.__module__}.{cls.__qualname__}:{id(cls)}",
        }

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: object, handler: object) -> Json:
        return cls.json_schema()

    @property
    def __pydantic_serializer__(self) -> object:
        """Pydantic asks for this where it has no annotation, as for what a tool returns."""
        if "pydantic_core" not in sys.modules:
            raise AttributeError("__pydantic_serializer__")
        return _serializer(sys.modules["pydantic_core"].SchemaSerializer)


def _serialize(value: object) -> object:
    """In a union, pydantic offers every value to each member's serializer."""
    return value.as_dict() if isinstance(value, Value) else value


@cache
def _serializer(make: Callable[[Json], object]) -> object:
    return make({"type": "any", "serialization": {"type": "function-plain", "function": _serialize}})


@attrs.frozen
class _Form:
    holds: Any  # the classes of its values, by which a union picks the member that writes one
    schema: Json
    write: Callable[[Any], Any]
    parse: Callable[[Any, str], Any]  # is given only data of the schema's type

    def fits(self, data: object) -> bool:
        found = "object" if isinstance(data, dict) else "array" if isinstance(data, list) else None
        return "type" not in self.schema or self.schema["type"] == (found or _SCALARS.get(type(data)))

    def read(self, data: object, place: str) -> Any:
        if not self.fits(data):
            raise _bad(place, f"must be a JSON {self.schema['type']}, not {type(data).__name__}")
        return self.parse(data, place)


def _bad(place: str, what: str) -> RuleError:
    """Never repeats the value, which may be someone's email."""
    return RuleError("bad_json", f"{place} {what}.")


_FORMS: dict[type, _Form] = {}


def _form(kind: Any) -> _Form:
    shape, parts = get_origin(kind), get_args(kind)
    if shape is None and attrs.has(kind):
        return _FORMS.get(kind) or _FORMS.setdefault(kind, _class(kind))
    if shape in (Union, UnionType):
        return _union([_form(part) for part in parts])
    if shape is Literal:
        return _choice(parts)
    if shape in (Mapping, dict):
        return _mapping(_array(_entry(*parts), list))
    if shape is tuple and len(parts) == 2 and parts[1] is not ...:
        return _entry(*parts)
    if shape is list:
        return _array(_form(parts[0]), list)
    if shape is Sequence or (shape is tuple and parts[1:] == (...,)):
        return _array(_form(parts[0]), tuple)
    if shape in (set, frozenset, Set, Container):
        return _set(_array(_form(parts[0]), set if shape is set else frozenset))
    if kind is Decimal:
        return _Form(Decimal, {"type": "string", "pattern": _DECIMAL}, "{:f}".format, _decimal)
    if kind in (date, datetime):
        return _time(kind)
    if kind in _SCALARS:
        return _Form(kind, {"type": _SCALARS[kind]}, lambda value: value, lambda data, _: data)
    raise TypeError(f"{kind} has no JSON form.")


def _class(kind: Any) -> _Form:
    about = {"title": kind.__name__}
    if issubclass(kind, Value) and (own := kind._json_fields()):
        return _object(kind, own[0], list(own[0]), own[1], about)
    hints, fields = get_type_hints(kind), [field for field in attrs.fields(kind) if field.init]
    required = [field.name for field in fields if field.default is attrs.NOTHING]
    return _object(kind, {field.name: hints[field.name] for field in fields}, required, kind, about)


def _object(
    holds: type, kinds: Mapping[str, Any], required: list[str], make: Callable[..., Any], about: Json
) -> _Form:
    forms = {name: _form(kind) for name, kind in kinds.items()}

    def write(value: Any) -> Json:
        held = value if holds is tuple else [getattr(value, name) for name in forms]
        return {name: form.write(part) for (name, form), part in zip(forms.items(), held, strict=True)}

    def parse(data: Json, place: str) -> Any:
        if not data.keys() <= forms.keys():
            raise _bad(place, f"can have no keys but: {', '.join(forms)}")
        if missing := [name for name in required if name not in data]:
            raise _bad(place, f"needs {', '.join(missing)}")
        values = {name: forms[name].read(part, f"{place}.{name}") for name, part in data.items()}
        try:
            return make(**values)
        except RuleError as error:
            raise RuleError(error.code, f"{place}: {error.message}", **error.values) from None

    properties = {name: form.schema for name, form in forms.items()}
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return _Form(holds, about | schema, write, parse)


def _entry(key: Any, value: Any) -> _Form:
    return _object(tuple, {"key": key, "value": value}, ["key", "value"], lambda key, value: (key, value), {})


def _array(each: _Form, make: type) -> _Form:
    return _Form(
        make,
        {"type": "array", "items": each.schema},
        lambda values: [each.write(item) for item in values],
        lambda data, place: make(each.read(item, f"{place}[{index}]") for index, item in enumerate(data)),
    )


def _mapping(entries: _Form) -> _Form:
    def parse(data: list[Any], place: str) -> dict[Any, Any]:
        table = dict(entries.parse(data, place))
        if len(table) < len(data):
            raise _bad(place, "has a key twice")
        return table

    return _Form(Mapping, entries.schema, lambda table: entries.write(table.items()), parse)


def _set(array: _Form) -> _Form:
    def write(values: object) -> Any:
        if not isinstance(values, Set):
            message = f"A {type(values).__name__} has no end, so it has no JSON form. Give a set of days."
            raise RuleError("no_json_form", message)
        return array.write(sorted(values))

    return attrs.evolve(array, write=write)


def _union(members: list[_Form]) -> _Form:
    def write(value: object) -> Any:
        return next((form for form in members if isinstance(value, form.holds)), members[0]).write(value)

    def parse(data: object, place: str) -> Any:
        *others, last = [member for member in members if member.fits(data)] or members[:1]
        for member in others:
            try:
                return member.read(data, place)
            except RuleError:
                continue
        return last.read(data, place)

    return _Form(object, {"anyOf": [member.schema for member in members]}, write, parse)


def _choice(values: tuple[Any, ...]) -> _Form:
    def parse(data: object, place: str) -> object:
        if data not in values:
            raise _bad(place, f"must be one of: {', '.join(map(str, values))}")
        return data

    plain = _form(type(values[0]))
    return attrs.evolve(plain, schema=plain.schema | {"enum": list(values)}, parse=parse)


def _decimal(text: str, place: str) -> Decimal:
    if not re.fullmatch(_DECIMAL, text):
        raise _bad(place, 'must be a number such as "12.30", with at most 40 digits on either side')
    return Decimal(text)


def _time(kind: type[date]) -> _Form:
    name, example = ("date", "2031-03-03") if kind is date else ("date-time", "2031-03-03T09:30:00Z")

    def parse(text: str, place: str) -> date:
        try:
            return kind.fromisoformat(text)
        except ValueError:
            raise _bad(place, f'must be a {name} that exists, such as "{example}"') from None

    return _Form(kind, {"type": "string", "format": name}, kind.isoformat, parse)
