from collections.abc import Container, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

import pytest
from attrs import field, frozen

from frontdesk.domain.typecheck import checked
from tests.domain.builders import TODAY, refused


def held(annotation, value, converter=None):
    @frozen(field_transformer=checked)
    class Box:
        thing: annotation = field(converter=converter)

    return Box(value).thing


@pytest.mark.parametrize(
    ("annotation", "given", "kept"),
    [
        (Literal["a", "b"], "a", "a"),
        (Decimal, "1.5", Decimal("1.5")),
        (Decimal, Decimal(1) / 3, Decimal(1) / 3),
        (date | None, None, None),
        (tuple[str, ...], ["a"], ("a",)),
        (frozenset[int], range(2), frozenset({0, 1})),
        (int | Mapping[str, int] | None, 1, 1),
        (int | Mapping[str, int] | None, {"a": 1}, {"a": 1}),
        (Container[date], [TODAY], frozenset({TODAY})),
        (Container[date], {TODAY: "a calendar"}, {TODAY: "a calendar"}),
    ],
)
def test_a_field_holds_the_type_that_it_is_annotated_with(annotation, given, kept):
    thing = held(annotation, given)
    assert (thing, type(thing)) == (kept, type(kept))


@pytest.mark.parametrize(
    ("annotation", "given", "message"),
    [
        (int, True, "Box.thing must be int, not bool."),
        (date | None, datetime.fromisoformat("2027-07-15T00:00Z"), "Box.thing must be date, not datetime."),
        (tuple[str, ...], "wifi", "Box.thing must be a list or a tuple, not str."),
        (tuple[str, ...], [1], "Each of Box.thing must be str, not int."),
        (Mapping[str, int], [], "Box.thing must be Mapping, not list."),
        (Mapping[str, int], {1: 1}, "A key of Box.thing must be str, not int."),
        (int | Mapping[str, int] | None, {"a": "1"}, "Each of Box.thing must be int, not str."),
        (Container[date], 4, "Box.thing must be Container, not int."),
        (Container[date], "US", "Box.thing must be a list or a tuple, not str."),
        (Container[date], ["July 4"], "Each of Box.thing must be date, not str."),
    ],
)
def test_any_other_type_is_refused_by_its_place(annotation, given, message):
    with refused("wrong_type", message):
        held(annotation, given)


def test_a_fields_own_converter_runs_after_the_check():
    assert held(str, "a", str.upper) == "A"
    with refused("wrong_type", "not int"):
        held(str, 1, str.upper)
