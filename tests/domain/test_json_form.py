"""Every exported value has one JSON form, which round-trips and fits its schema."""

import json
from datetime import date
from decimal import Decimal
from random import Random

import pytest
from attrs import frozen
from jsonschema import Draft202012Validator
from pydantic import TypeAdapter
from pydantic_core import to_json

from frontdesk.adapters.files.calendars import PublicHolidays
from frontdesk.domain import Holidays, Hotel, Line, Money, Policy, ReturnItem, RuleError, Stay, Value
from tests.domain.strategies import CURRENCIES
from tests.domain.values import EXPORTED, draw

USD = {"amount": "1.00", "currency": "USD"}
LINE = {"id": "L1", "name": "Hat", "quantity": 1, "unit_price": USD}


@pytest.mark.parametrize("kind", EXPORTED, ids=lambda kind: kind.__name__)
def test_every_exported_value_round_trips_and_fits_its_schema(kind):
    assert issubclass(kind, Value), f"Write `class {kind.__name__}(Value):`."
    Draft202012Validator.check_schema(kind.json_schema())
    validator, adapter = Draft202012Validator(kind.json_schema()), TypeAdapter(kind)
    for seed in range(12):
        value = draw(kind, Random(seed), CURRENCIES[seed % 3])
        data = json.loads(json.dumps(value.as_dict()), parse_float=pytest.fail)
        validator.validate(data)
        again = kind.from_dict(data)
        assert (again, again.as_dict()) == (value, data)  # the second, for fields that equality leaves out
        assert json.loads(adapter.dump_json(value)) == json.loads(to_json(value)) == data
        assert adapter.validate_json(json.dumps(data)) == value
        assert adapter.validate_python(value) is value


def test_the_form_is_as_documented():
    assert Money.of(100, "USD").as_dict() == {"amount": "100.00", "currency": "USD"}
    assert Money(-5, "KWD").as_dict()["amount"] == "-0.005"
    assert Policy("p", {"default": 30}).as_dict()["window_days"] == [{"key": "default", "value": 30}]
    holidays = Holidays({date(2031, 7, 4), date(2031, 1, 1)}, Decimal("1E+1"))
    assert holidays.as_dict() == {"dates": ["2031-01-01", "2031-07-04"], "factor": "10"}
    assert Line.from_dict(LINE) == Line("L1", "Hat", 1, Money(100, "USD"))


@pytest.mark.parametrize(
    ("kind", "data", "message"),
    [
        (Money, "$1", "Money must be a JSON object, not str."),
        (Money, USD | {"amount": 1.0}, "Money.amount must be a JSON string, not float."),
        (Money, USD | {"amount": "1e999999999"}, 'Money.amount must be a number such as "12.30"'),
        (Money, USD | {"amount": "1\n"}, 'Money.amount must be a number such as "12.30"'),
        (Money, {"minor": 100, "currency": "USD"}, "Money can have no keys but: amount, currency."),
        (Line, LINE | {"unit_price": USD | {"amount": "1.005"}}, "Line.unit_price: 1.005 has more decimal"),
        (Line, LINE | {"quantity": True}, "Line.quantity must be a JSON integer, not bool."),
        (Line, LINE | {"options": ["red", 3]}, "Line.options[1] must be a JSON string, not int."),
        (Line, LINE | {"delivered": 3}, "Line.delivered must be a JSON string, not int."),
        (ReturnItem, {"line": "L1"}, "ReturnItem needs reason."),
        (Stay, {"check_in": "2031-02-30", "check_out": "2031-03-03"}, "Stay.check_in must be a date that"),
        (
            Hotel,
            {"name": "Inn", "base_rate": USD, "rooms": ["a"], "room_count": [{"key": "a", "value": 1}] * 2},
            "Hotel.room_count has a key twice.",
        ),
    ],
)
def test_bad_data_is_refused_with_its_place(kind, data, message):
    with pytest.raises(RuleError) as raised:
        kind.from_dict(data)
    assert raised.value.message.startswith(message)


def test_a_calendar_without_end_is_refused_and_not_cut_short():
    with pytest.raises(RuleError, match="Give a set of days"):
        Holidays(PublicHolidays("US"), 2).as_dict()


def test_pydantic_writes_each_member_of_a_union():
    adapter = TypeAdapter(list[Money | Stay | str | None])
    values = [Money(100, "USD"), Stay(date(2031, 1, 1), date(2031, 1, 2)), "free", None]
    assert adapter.validate_json(adapter.dump_json(values)) == values


def test_a_value_of_ones_own_may_hold_a_list_and_a_set():
    @frozen
    class Basket(Value):
        prices: list[Money]
        tags: set[str] | None

    basket, data = Basket([Money(100, "USD")], {"b", "a"}), {"prices": [USD], "tags": ["a", "b"]}
    assert (basket.as_dict(), Basket.from_dict(data)) == (data, basket)
