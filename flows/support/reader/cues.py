"""A message's telling phrases, sorted by whether a negation governs them."""

from collections.abc import Iterator

from frontdesk.domain.policy import REASONS, Reason
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.support.reader.lexicon import Lexicon
from frontdesk.flows.support.reader.mentions import is_unknown, shielded
from frontdesk.flows.support.reader.vocabulary import (
    CUES,
    DETERMINERS,
    NOT_GOODS,
    OFTEN_MISSPELT,
    PARTS_OF_THINGS,
    Cue,
)
from frontdesk.flows.text.words import CLAUSE_MARKS, Match, Scan, Span, one_edit_apart, word_set

_TURNS = CLAUSE_MARKS | word_set("but though although however while")
_DENIABLE = frozenset({*REASONS, Cue.RETURN})
_TAKE_AN_OBJECT = word_set("need needing want like use hate dislike for")
_AFTERTHOUGHTS = word_set("either at after anyway right here")
_LINKS = word_set("is are was were has have got just so very all")


class Cues:
    def __init__(self, scan: Scan, lexicon: Lexicon) -> None:
        self.scan = scan
        names = shielded(scan, lexicon)
        scan.consumed |= names
        found = CUES.find(scan)
        scan.consume(*found)
        slips = [] if any(one.value in REASONS for one in found) else _misspelt_reasons(scan, lexicon)
        scan.consume(*slips)
        astray = [one for one in (*found, *slips) if _is_about_something_else(scan, one, lexicon)]
        found = [one for one in (*found, *slips) if one not in astray]
        self.guessed = bool(slips or astray)
        if scan.word(0) == "no" and not scan.word(1).isalnum():  # it answers the desk, and negates nothing
            scan.consume(range(1))
        self._affirmed = [
            one for one in found if one.value is Cue.BILLING or not negation_of(scan, one.start)
        ]
        self.denied = [one for one in found if one.value in _DENIABLE and negation_of(scan, one.start)]
        scan.consumed -= names
        self._kinds = {one.value for one in self._affirmed}

    def has(self, *kinds: Cue) -> bool:
        return not self._kinds.isdisjoint(kinds)

    def of(self, kind: Cue) -> list[Match[Cue | Reason]]:
        return [one for one in self._affirmed if one.value is kind]

    def reasons(self) -> Iterator[Match[Reason]]:
        for one in self._affirmed:
            if not isinstance(one.value, Cue):
                yield Match(one.value, one.start, one.stop)
            elif one.value is Cue.SECOND_THOUGHTS:
                yield Match("no_longer_needed", one.start, one.stop)

    def refuses(self) -> bool:
        """Whether it says not to return, or not to refund."""
        return self.has(Cue.RETRACT) or any(one.value is Cue.RETURN for one in self.denied)

    def together(self, first: Span, second: Span) -> bool:
        """Whether two spans are in one clause."""
        start, stop = min(first.stop, second.stop), max(first.start, second.start)
        return _TURNS.isdisjoint(self.scan.words[start:stop])


def _misspelt_reasons(scan: Scan, lexicon: Lexicon) -> list[Match[Cue | Reason]]:
    def meant(index: int, typed: str) -> str:
        if not is_unknown(scan, index) or lexicon.lines_of(typed):
            return typed
        return next(
            (one for one in OFTEN_MISSPELT if one[0] == typed[0] and one_edit_apart(typed, one)), typed
        )

    respelt = Scan(scan.text)
    respelt.words = tuple(meant(*each) for each in enumerate(scan.words))
    return [one for one in CUES.find(respelt) if one.value in REASONS] if respelt.words != scan.words else []


def _is_about_something_else(scan: Scan, cue: Match[Cue | Reason], lexicon: Lexicon) -> bool:
    """Neither "my phone is broken" nor "I don't want to say" is a reason for returning a shirt."""

    def is_foreign(index: int) -> bool:
        word = scan.word(index)
        is_ours = word in PARTS_OF_THINGS or lexicon.lines_of(word) or lexicon.guess(word)
        return word in NOT_GOODS or (is_unknown(scan, index) and not is_ours)

    if cue.value not in REASONS:
        return False
    if cue.value == "no_longer_needed" and scan.word(cue.stop - 1) in _TAKE_AN_OBJECT:
        thing = cue.stop + (scan.word(cue.stop) in DETERMINERS)
        is_adjective = bool(lexicon.lines_of(scan.word(thing + 1)))
        is_thing = is_foreign(thing) and scan.word(thing) not in _AFTERTHOUGHTS and not is_adjective
        return scan.word(cue.stop) == "to" or is_thing
    subject = cue.start - 1
    while scan.word(subject) in _LINKS:
        subject -= 1
    is_owned = scan.word(subject - 1) in ("my", "your", "our")
    return is_foreign(subject) and (is_owned or scan.word(subject) in NOT_GOODS)
