from datetime import date

import pytest
from hypothesis import given, strategies as st

from frontdesk.adapters.files import FileOptions
from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.problems import REFUSALS
from frontdesk.domain import Money
from frontdesk.ports.errors import SetupError


def notation(*others, **options):
    return Notation(FileOptions(**options), lambda: others, typed=False)


@pytest.mark.parametrize(
    "text",
    [
        *("1289", "1289.0", "1289,00", "$1,289.00", "1.289,00", "1 289,00", "1\u202f289,00 $", "1'289.00"),
        *("USD 1289", "1289.00 usd", "US$1289", "+1289", "1.289E3", "１２８９", "1289.000000"),
    ],
)
def test_a_price_is_the_same_however_it_is_written(text):
    assert notation().money(text, "USD") == Money(128900, "USD")


@pytest.mark.parametrize(
    ("text", "currency", "minor"),
    [
        ("¥4,500", "JPY", 4500),
        ("1.250", "KWD", 1250),
        ("₹1,23,456.50", "INR", 12345650),
        ("$ -", "USD", 0),
        ("$5", "CAD", 500),
        ("-$5", "USD", -500),
    ],
)
def test_a_price_is_read_in_its_own_currency(text, currency, minor):
    assert notation().money(text, currency) == Money(minor, currency)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("€12.00", "not in USD"),
        ("12 EUR", "not in USD"),
        ("12.3456", "more decimal places"),
        ("1,2,3", "not a number"),
        ("12k", "not a number"),
        ("1_000", "not a number"),
        ("10²", "not a number"),
        ("1e999999999", "not a number"),
        ("1,250", "could be 1250 or 1.250.*--decimal-mark"),
        ("1.250", "--decimal-mark"),
    ],
)
def test_a_doubtful_price_is_refused_with_its_cause(text, cause):
    with pytest.raises(REFUSALS, match=cause):
        notation().money(text, "USD")


def test_the_rest_of_the_file_settles_a_decimal_mark_unless_it_disagrees_with_itself():
    assert notation("19.4").money("1,250", "USD") == Money(125000, "USD")
    assert notation("19,4").money("1,250", "USD") == Money(125, "USD")
    with pytest.raises(REFUSALS, match="--decimal-mark"):
        notation("19.4", "9,8").money("1,250", "USD")


def test_a_stated_decimal_mark_is_held_to():
    assert notation("19.4", decimal_mark=",").money("1.250", "EUR") == Money(125000, "EUR")
    with pytest.raises(REFUSALS, match="decimal mark"):
        notation(decimal_mark=",").money("12.50", "EUR")


@given(st.integers(0, 10**14), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_survives_any_pair_of_marks(cents, marks):
    text = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    assert notation().money(text, "EUR").minor == cents


@pytest.mark.parametrize(
    "text",
    [
        *("2027-07-22", "2027/7/22", "20270722", "7/22/2027", "22.07.27", "22-Jul-27", "2027年7月22日"),
        *("Thursday, July 22nd, 2027", "22 July 2027", "2027-07-22T23:30:00Z", "7/22/27 9:05 PM"),
        "2027-07-22 23:30:00 -0400",
    ],
)
def test_a_date_is_the_same_however_it_is_written(text):
    assert notation().day(text) == date(2027, 7, 22)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2027", "February 1, 2027 or January 2, 2027.*--day-first"),
        ("2027-02-30", "February 30, 2027 does not exist"),
        ("30/02/2027", "February 30, 2027 does not exist"),
        ("July 22", "not a date"),
        ("46569", "count of days"),
    ],
)
def test_a_doubtful_date_is_refused_with_its_cause(text, cause):
    with pytest.raises(REFUSALS, match=cause):
        notation().day(text)


def test_another_date_or_an_option_settles_which_comes_first_but_a_price_does_not():
    assert notation("25/02/2027").day("01/02/2027") == date(2027, 2, 1)
    assert notation(day_first=False).day("01/02/2027") == date(2027, 1, 2)
    with pytest.raises(REFUSALS, match="--day-first"):
        notation("1,013.25").day("01/02/2027")
    with pytest.raises(REFUSALS, match="month first"):
        notation(day_first=False).day("25/02/2027")


@pytest.mark.parametrize("option", [{"encoding": "klingon"}, {"decimal_mark": ";"}, {"delivery_days": -1}])
def test_an_option_that_makes_no_sense_is_refused(option):
    with pytest.raises(SetupError):
        FileOptions(**option)
