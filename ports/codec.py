"""Values to JSON and back. A union of attrs classes is tagged (see `stored_as`) under "type"."""

import json
from collections.abc import Callable, Mapping
from datetime import date, datetime
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

import attrs
from cattrs import Converter
from cattrs.fns import identity
from cattrs.gen import make_dict_unstructure_fn

from frontdesk.domain.money import Money
from frontdesk.domain.tags import tag_of

T = TypeVar("T")

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_SCALARS = frozenset({str, int, bool, NoneType})


def _is_tagged(kind: Any) -> bool:
    if get_origin(kind) not in (Union, UnionType):
        return False
    members = [member for member in get_args(kind) if member is not NoneType]
    return len(members) > 1 and all(map(attrs.has, members))


def _is_scalar_union(kind: Any) -> bool:
    return get_origin(kind) in (Union, UnionType) and set(get_args(kind)) <= _SCALARS


def _is_mixed(kind: Any) -> bool:
    """Such as `str | int`, which JSON tells apart by itself."""
    return _is_scalar_union(kind) and len(set(get_args(kind)) - {NoneType}) > 1


def _tagging(_: Any) -> Callable[[Any], Any]:
    return lambda value: None if value is None else tagged(value)


def _untagging(union: Any) -> Callable[[Any, Any], Any]:
    members = {tag_of(member): member for member in get_args(union)}
    return lambda data, _: None if data is None else converter.structure(data, members[data["type"]])


def _by_its_class(value: Any) -> Any:
    return value if type(value) in _SCALARS else converter.unstructure(value)


def _each_by_its_class(data: Mapping[Any, Any]) -> dict[Any, Any]:
    return {
        key if type(key) is str else _by_its_class(key): member
        if type(member) in _SCALARS
        else _by_its_class(member)
        for key, member in data.items()
    }


def _is_words(kind: Any) -> bool:
    return bool(kind == tuple[str, ...])


converter = Converter(detailed_validation=False, unstruct_collection_overrides={frozenset: sorted})
converter.register_unstructure_hook(Money, lambda money: [money.minor, money.currency])
converter.register_structure_hook(Money, lambda pair, _: Money(*pair))
converter.register_unstructure_hook(Decimal, str)
converter.register_structure_hook(Decimal, lambda text, _: Decimal(text))
for _kind in (date, datetime):
    converter.register_unstructure_hook(_kind, _kind.isoformat)
    converter.register_structure_hook(_kind, lambda text, kind: kind.fromisoformat(text))
converter.register_unstructure_hook_factory(_is_tagged, _tagging)
converter.register_structure_hook_factory(_is_tagged, _untagging)
converter.register_structure_hook_func(_is_mixed, lambda value, _: value)
# The commonest shapes, for which cattrs would look a hook up or call one for each element.
converter.register_unstructure_hook_func(lambda kind: kind is Any, _by_its_class)
converter.register_unstructure_hook_func(lambda kind: kind in (dict, dict[str, Any]), _each_by_its_class)
converter.register_unstructure_hook_func(_is_scalar_union, identity)
converter.register_unstructure_hook_func(_is_words, list)
converter.register_structure_hook_func(_is_words, lambda words, _: tuple(map(str, words)))


def omitting_defaults(kind: type[T]) -> type[T]:
    """For what is written on every turn. The defaults of such a class are part of the stored format."""
    converter.register_unstructure_hook_factory(
        lambda other: other is kind,
        lambda _: make_dict_unstructure_fn(kind, converter, _cattrs_omit_if_default=True),
    )
    return kind


def tagged(value: Any) -> dict[str, Any]:
    return {"type": tag_of(type(value)), **converter.unstructure(value)}


def dumps(value: object) -> str:
    return _encode(converter.unstructure(value))


def to_json(data: object) -> str:
    """For what is already made of JSON's own types."""
    return _encode(data)


def loads(text: str, kind: type[T]) -> T:
    return converter.structure(json.loads(text), kind)
