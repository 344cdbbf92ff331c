from decimal import Decimal

import pytest
from hypothesis import given, strategies as st

from frontdesk.flows.english.numbers import read_numbers
from frontdesk.flows.text.words import Scan


def numbers_in(text):
    return {number.value for number in read_numbers(Scan(text))}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("two hundred and fifty", "250"),
        ("a thousand two hundred", "1200"),
        ("fifteen hundred", "1500"),
        ("between one hundred and three hundred", "100 300"),
        ("a couple of nights", "2"),
        ("the twenty-first", "21"),
        ("1.5k or .5", "1500 0.5"),
        ("within -5 miles", "-5"),
        ("max -$40", "-40"),
        ("3-9, 4 - 8, TR-12", "3 9 4 8 12"),
        ("a grand suite for 4u@example.com", ""),
        ("9" * 500, ""),
    ],
)
def test_numbers_are_read_in_digits_and_words(text, values):
    assert numbers_in(text) == set(map(Decimal, values.split()))


def test_a_number_knows_its_tokens_and_whether_it_ranks():
    scan = Scan("the 3rd, for twenty two")
    found = [(scan.quote(number), number.whole, number.ordinal) for number in read_numbers(scan)]
    assert found == [("3rd", 3, True), ("twenty two", 22, False)]


@given(st.decimals(min_value=-(10**9), max_value=10**9, places=2))
def test_any_formatted_amount_reads_back(amount):
    assert numbers_in(f"about {amount:,} in all") == {amount}
