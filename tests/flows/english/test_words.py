import pytest
from hypothesis import given, strategies as st

from frontdesk.flows.english.cues import any_negation, is_conditional, is_negated, is_question, negation_of
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Scan, fold, one_edit_apart, respell, tokenize, words_of

ROOMS = Grammar({"suite": "suite", "junior": "junior suite", "double": "2 beds"})


def test_folding_drops_case_accents_width_and_fancy_marks():
    assert fold("CAFÉ ’Ｓtraße’ 3–9") == "cafe 'strasse' 3-9"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t check-in", "do not check in"),
        ("I'll take the jacket's lid", "i will take the jacket lid"),
        ("$1,200.50 on Aug3rd", "$ 1,200.50 on aug 3rd"),
        ("compare 2,5,8", "compare 2 , 5 , 8"),
        ("TR-7, Bo.Li@example.org.", "tr - 7 , bo.li@example.org ."),
        ("cafe\u0301s…", "cafes ..."),
    ],
)
def test_a_message_splits_into_plain_words(text, words):
    assert words_of(text) == tuple(words.split())


@given(st.text())
def test_tokens_lie_in_order_within_the_text(text):
    tokens = tokenize(text)
    assert all(token.text and 0 <= token.start < token.end <= len(text) for token in tokens)
    assert [token.start for token in tokens] == sorted(token.start for token in tokens)


def test_the_longest_phrase_wins_and_is_quoted_as_typed():
    scan = Scan("Große Júnior Suite, please")
    (match,) = ROOMS.take(scan)
    assert (match.value, scan.quote(match)) == ("junior", "Júnior Suite")
    assert scan.left() == ["grosse", "please"]
    assert ROOMS.find(scan) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 beds please", set()),
        ("do it with a suite", set()),
        ("anything but a suite", {any_negation}),
        ("and is the suite big", {is_question}),
        ("suite?", {is_question}),
        ("a suite as long as it is quiet", {is_conditional}),
    ],
)
def test_cues_come_only_from_what_is_left(text, expected):
    scan = Scan(text)
    ROOMS.take(scan)
    assert {cue for cue in (any_negation, is_question, is_conditional) if cue(scan)} == expected


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("I don't want a suite", True),
        ("2 beds instead of a suite", True),
        ("no, a suite", False),
        ("no I want a suite", False),
        ("not 2 beds but a suite", False),
    ],
)
def test_a_negation_reaches_to_the_end_of_its_clause(text, negated):
    scan = Scan(text)
    assert is_negated(scan, scan.words.index("suite")) is negated


def test_a_negation_that_a_reader_acted_on_is_explained():
    scan = Scan("not a suite")
    scan.consume(negation_of(scan, 2))
    assert not any_negation(scan)


@pytest.mark.parametrize("typed", ["parkng", "parkingg", "parkinh", "pakring"])
def test_one_typo_is_forgiven(typed):
    assert respell(typed, ["pool", "parking"]) == "parking"


def test_short_distant_and_ambiguous_words_are_left_alone():
    assert respell("poll", ["pool"]) is None
    assert respell("barking", ["parking"]) is None
    assert respell("shirs", ["shirt", "shire"]) is None
    assert not one_edit_apart("prakign", "parking")
