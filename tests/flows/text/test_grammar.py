from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Match, Scan

ROOMS = Grammar(
    {"suite": "[junior] suite", "junior": "junior [suite]", "beds": "@number [(big | small)] <bed>"},
    {"bed": "bed | beds"},
)


def test_the_longest_match_wins_and_then_the_earlier_rule():
    assert ROOMS.find(Scan("A junior suite, or junior")) == [Match("suite", 1, 3), Match("junior", 5, 6)]


def test_what_was_taken_is_not_found_again():
    scan = Scan("a suite please")
    assert [match.value for match in ROOMS.take(scan)] == ["suite"]
    assert (ROOMS.find(scan), scan.left()) == ([], ["a", "please"])


def test_a_slot_matches_tagged_tokens_and_gives_their_value():
    scan = Scan("twenty one small beds")
    assert ROOMS.find(scan) == []
    scan.tag("@number", Match(21, 0, 2))
    assert ROOMS.find(scan) == [Match("beds", 0, 4, (21,))]


def test_a_clause_parses_only_when_rules_cover_all_of_it():
    assert ROOMS.parse(["junior", "suite", "suite"]) == ("suite", "suite")
    assert ROOMS.parse(["junior", "suite", "please"]) is None
    assert ROOMS.parse([]) == ()


def test_literal_phrases_are_tokenised_and_hold_no_notation():
    names = Grammar.of_phrases({"Café (Old) | Town": 1})
    assert [match.value for match in names.find(Scan("the cafe (old) | town"))] == [1]
    assert names.find(Scan("town")) == []


def test_a_repeated_part_matches_any_number_of_times():
    grammar = Grammar({True: "so {very | really [,]} good"})
    texts = ("so good", "so very really, very good", "so very bad")
    assert [[match.stop for match in grammar.find(Scan(text))] for text in texts] == [[2], [6], []]
