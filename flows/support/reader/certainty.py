"""Whether the wording of a request leaves no doubt that a return is wanted, now, for the reason read."""

from collections.abc import Sequence

from frontdesk.domain.policy import Reason
from frontdesk.flows.english.cues import Doubt, doubts
from frontdesk.flows.support.reader.cues import Cues
from frontdesk.flows.support.reader.mentions import Mention, is_unknown
from frontdesk.flows.support.reader.vocabulary import DETERMINERS, PARTS_OF_THINGS, YES_WORDS, Cue
from frontdesk.flows.text.words import Match, Scan, Span, word_set

_ABOUT_TURNS = word_set("actually no sorry oh about")
_BEFORE_A_VERB = DETERMINERS | word_set("to about for of")
_INTENDS = word_set(
    """decided deciding writing contacting calling hoping looking trying wanted wanting needed needing needs
    wants love prefer ready going time kindly pls plz ask asking requesting arrange begin set submit create
    give expect demand best therefore also must"""
)
_TIMES = word_set("after on once when next by")


def is_certain(cues: Cues, wanted: Sequence[Mention], reasons: Sequence[Match[Reason]], phase: str) -> bool:
    """Asked last, when all that the readers can explain has been consumed."""
    scan = cues.scan
    if _has_reservations(cues) or any(_is_put_off(scan, one) for one in wanted):
        return False
    if phase == "quote" and not YES_WORDS.isdisjoint(scan.words):
        return False  # a yes with a change
    if verbs := cues.of(Cue.RETURN):
        return not any(_is_only_spoken_of(cues, verb) for verb in verbs)
    if cues.has(Cue.POLITE) or (cues.has(Cue.SECOND_THOUGHTS) and _ABOUT_TURNS & {*scan.words}):
        return False  # second thoughts about the goods, or about returning them?
    if phase == "return" and not wanted:
        return True
    if len(wanted) > 1 and not reasons and "but" in scan.words:
        return False  # "I ordered the red one but got the blue one"
    # Nothing was asked for in so many words, so a word that is not understood may be the whole point.
    strange = any(_is_strange(cues, index, reasons) for index in range(len(scan.words)))
    return not strange and not cues.has(Cue.PRAISE)


def _has_reservations(cues: Cues) -> bool:
    only_polite = cues.has(Cue.POLITE) and cues.scan.words.count("?") < 2
    left = doubts(cues.scan) - ({Doubt.QUESTION} if only_polite else set())
    return bool(left) or cues.guessed or cues.has(Cue.HEDGE, Cue.CAVEAT, Cue.MAY_I)


def _is_put_off(scan: Scan, mention: Mention) -> bool:
    """As in "return the hat after my trip"."""
    following = mention.stop + 1 + (scan.word(mention.stop + 1) in DETERMINERS)
    is_timed = is_unknown(scan, following) or scan.word(following) in ("i", "we")
    return scan.word(mention.stop) in _TIMES and is_timed


def _is_only_spoken_of(cues: Cues, verb: Span) -> bool:
    """A word that governs the verb must mean to do it: "I decided to return", not "I refuse to return"."""
    index = verb.start - 1
    while cues.scan.word(index) in _BEFORE_A_VERB:
        index -= 1
    return index < verb.start - 1 and is_unknown(cues.scan, index) and cues.scan.word(index) not in _INTENDS


def _is_strange(cues: Cues, index: int, reasons: Sequence[Match[Reason]]) -> bool:
    """Words that follow a reason in its clause only tell more of it: "smashed to bits"."""
    if not is_unknown(cues.scan, index) or cues.scan.word(index) in PARTS_OF_THINGS:
        return False
    word = range(index, index + 1)
    return not any(one.start < index and cues.together(one, word) for one in reasons)
