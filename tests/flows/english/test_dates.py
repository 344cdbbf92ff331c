from datetime import date, timedelta

import pytest
from hypothesis import example, given, settings, strategies as st

from frontdesk.flows.english.dates import DateReading, read_dates
from frontdesk.flows.text.words import Scan

TODAY = date(2027, 7, 14)  # A Wednesday.
KNOWN = {"check_in": date(2027, 8, 3), "check_out": date(2027, 8, 9)}


def ends(reading):
    """Both ends as "08-03 08-09", with the year only when it is not this one."""
    days = (reading.check_in, reading.check_out)
    return " ".join(str(day).removeprefix("2027-") if day else "-" for day in days)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Aug 3-9", "08-03 08-09"),
        ("between 3 and 9 August", "08-03 08-09"),
        ("8/1-8/8", "08-01 08-08"),
        ("Dec 28 to Jan 3", "12-28 2028-01-03"),
        ("Dec 28 to Jan 3, 2029", "2028-12-28 2029-01-03"),
        ("May 3 to 9", "2028-05-03 2028-05-09"),
        ("Feb 29 for a night", "2028-02-29 2028-03-01"),
        ("the 28th to the 3rd", "07-28 08-03"),
        ("the 5th to the 8th of next month", "08-05 08-08"),
        ("in September, from the 3rd to the 9th", "09-03 09-09"),
        ("next Monday for 3 nights", "07-19 07-22"),
        ("a week from tomorrow", "07-22 -"),
        ("for a week from tomorrow", "07-15 07-22"),
        ("in two weeks, for a fortnight", "07-28 08-11"),
        ("this weekend", "07-16 07-18"),
        ("next Friday for 3 nights", "07-23 07-26"),
        ("Could we shift to Sep 3-9", "09-03 09-09"),
        ("Friday to Sunday", "07-16 07-18"),
        ("out on Aug 9, arriving on the third", "08-03 08-09"),
        ("Agust 30 to Setpember 2", "08-30 09-02"),
        ("3 nights, leaving Aug 9", "08-06 08-09"),
        ("I won't arrive until Friday", "07-16 -"),
        ("Aug 3 - 1 room", "08-03 -"),
        ("Aug 3-9 room with a view", "08-03 08-09"),
        ("Aug 9 to Aug 3", "08-09 08-03"),
        ("in on the 13th, out on the 3rd of August", "08-13 08-03"),
    ],
)
def test_dates_are_read_as_they_are_said(text, expected):
    reading = read_dates(text, TODAY)
    assert (ends(reading), reading.sure) == (expected, True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("change checkout to the 10th", "- 08-10"),
        ("move checkout from the 9th to the 10th", "- 08-10"),
        ("make it 5 nights", "- 08-08"),
        ("stay two more nights", "- 08-11"),
        ("shorten it by a night", "- 08-08"),
        ("arrive a day earlier", "08-02 -"),
        ("push checkout back a day", "- 08-10"),
        ("until Friday", "- 08-06"),
        ("not the 3rd, the 4th", "08-04 -"),
        ("not the 9th but the 10th", "- 08-10"),
        ("Aug 4 instead of Aug 3", "08-04 -"),
        ("arrive on the 5th, sorry, the 4th", "08-04 -"),
        ("make it the 5th to the 8th", "08-05 08-08"),
    ],
)
def test_a_change_is_read_against_the_dates_known(text, expected):
    reading = read_dates(text, TODAY, **KNOWN)
    assert (ends(reading), reading.sure) == (expected, True)


def test_a_lone_day_answers_the_question_asked():
    assert ends(read_dates("the 9th", TODAY, expecting="check_out", check_in=date(2027, 8, 3))) == "- 08-09"


def test_figures_follow_the_locale():
    assert ends(read_dates("1.8.2027 - 9/8/27", TODAY, day_first=True)) == "08-01 08-09"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Aug 3 for 2 or 3 nights", "- -"),
        ("Aug 3-9 for 2 nights", "- -"),
        ("Aug 3, 4 days 3 nights", "- -"),
        ("Aug 3, and stretch the whole thing by 2 nights", "- -"),
        ("Aug 3 or Aug 5", "- -"),
        ("not Aug 3", "- -"),
        ("Friday August 9", "- -"),
        ("ten nights, leaving tomorrow", "- -"),
        ("Aug 3 for 99999999999 nights", "- -"),
        ("Aug 3 " * 9, "- -"),
        ("Aug 3 " + "1 " * 50, "- -"),
    ],
)
def test_words_with_more_than_one_reading_are_not_sure(text, expected):
    reading = read_dates(text, TODAY)
    assert (ends(reading), reading.sure) == (expected, False)


@pytest.mark.parametrize(
    ("text", "words"),
    [("Feb 27-30", "February 30"), ("2/29/2029", "February 29, 2029"), ("13/45/2027", "13/45/2027")],
)
def test_a_day_that_does_not_exist_is_named(text, words):
    reading = read_dates(text, TODAY)
    assert (reading.no_such_day, ends(reading)) == (words, "- -")


def test_other_numbers_are_never_dates():
    texts = """under $200 | 2 beds | within 5 miles | hotel 2 | compare 2,5,8 | 100-200 a night | 3 people
        | 2 rooms | the second one | may I | the first hotel | book the 2nd | compare the 2nd to the 5th
        | a 24/7 gym | 1/2 mile | 2 may be best | how are you today | a sun deck | max 200 night
        | $90 for one night | book the first, not the second | tell me more on the second"""
    assert [text for text in texts.split("|") if read_dates(text, TODAY, **KNOWN) != DateReading()] == []


def test_the_rest_of_the_message_is_left_for_other_readers():
    scan = Scan("2 beds Aug 3-9, 100-200 a night")
    scan.consumed |= read_dates(scan.text, TODAY).consumed
    assert scan.left() == ["2", "beds", "100", "200", "a", "night"]


@given(
    st.integers(1, 360),
    st.integers(1, 90),
    st.sampled_from(["%Y-%m-%d", "%m/%d/%Y", "%m/%d", "%B %d, %Y", "%b %d", "%d %B", "%A %d %b %Y"]),
    st.sampled_from(["{0} to {1}", "{0} - {1}", "from {0} until {1}", "leaving {1}, arriving {0}"]),
)
@example(20, 5, "%Y-%m-%d", "{0} - {1}")
def test_any_formatted_range_reads_back(lead, nights, style, sentence):
    first = TODAY + timedelta(lead)
    last = first + timedelta(nights)
    reading = read_dates(sentence.format(first.strftime(style), last.strftime(style)), TODAY)
    assert (reading.check_in, reading.check_out, reading.sure) == (first, last, True)


PIECES = """aug feb may 0 3 29 31 99 2028 9999 0000 3rd first a the of to - / . , in from for not until next
    this week weekend month nights day more later friday tomorrow out arrive or 1.5 2/30
    0000-00-00 9999-12-31"""


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from(PIECES.split())).map(" ".join), st.sampled_from([{}, KNOWN]))
def test_any_text_is_read_without_error_and_consumes_only_its_own_tokens(text, known):
    assert read_dates(text, TODAY, **known).consumed <= set(range(len(Scan(text).words)))
