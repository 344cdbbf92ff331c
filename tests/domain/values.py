"""Valid values of any domain class, drawn from its annotations, so that a new class needs no builder."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import attrs

from frontdesk import domain
from frontdesk.domain import Money, RuleError


def _classes_in(kind):
    if isinstance(kind, type) and attrs.has(kind):
        yield kind
        parts = get_type_hints(kind).values()
    else:
        parts = get_args(kind)
    for part in parts:
        yield from _classes_in(part)


# Each exported class, and each class that one of them holds.
EXPORTED = list(dict.fromkeys(one for name in domain.__all__ for one in _classes_in(getattr(domain, name))))
WORDS = ("default", "damaged", "US", "UTC", "name", "return", "a@example.com", 'Größe "L" 靴', "10001", "L1")


def draw(kind, random, currency):
    shape, parts = get_origin(kind), get_args(kind)

    def some(each):
        return [draw(each, random, currency) for _ in range(random.choice((0, 1, 1, 2)))]

    if shape in (Union, UnionType):
        return draw(random.choice(parts), random, currency)
    if shape is Literal:
        return random.choice(parts)
    if shape in (Mapping, dict):
        return {key: draw(parts[1], random, currency) for key in some(parts[0])}
    if shape is tuple and parts[-1] is not ...:
        return tuple(draw(part, random, currency) for part in parts)
    if shape is not None:
        return tuple(some(parts[0])) if shape is tuple else frozenset(some(parts[0]))
    if attrs.has(kind) and kind is not Money:
        return _valid(kind, random, currency)
    return {
        Money: lambda: Money(random.choice((0, 1, -5, random.randrange(10**9))), currency),
        Decimal: lambda: Decimal(random.randrange(100)).scaleb(random.randint(-8, 1)),
        str: lambda: random.choice((currency, currency, *WORDS)),
        int: lambda: random.randrange(13),
        bool: lambda: random.random() < 0.5,
        date: lambda: date(2031, 1, 1) + timedelta(random.randrange(400)),
        datetime: lambda: datetime(2031, 1, 1, tzinfo=UTC) + timedelta(seconds=random.random() * 10**7),
        NoneType: lambda: None,
    }[kind]()


def _valid(kind, random, currency):
    """First any value that the class accepts, then as many of its other fields as it will take."""
    hints, fields = get_type_hints(kind), [field for field in attrs.fields(kind) if field.init]
    for attempt in range(3000):
        given = [
            one for one in fields if one.default is attrs.NOTHING or (attempt % 2 and random.random() < 0.3)
        ]
        try:
            value = kind(**{one.alias: draw(hints[one.name], random, currency) for one in given})
            break
        except RuleError:
            continue
    else:
        raise AssertionError(f"No valid {kind.__name__} was drawn. Add a word that it needs to WORDS.")
    for one in fields:
        for _ in range(0 if one in given else 4):
            try:
                value = attrs.evolve(value, **{one.alias: draw(hints[one.name], random, currency)})
                break
            except RuleError:
                continue
    return value
