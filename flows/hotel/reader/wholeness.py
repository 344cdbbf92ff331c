"""Whether an amount was read whole.

"100" is also part of "100 per person", of "another 100" and of "100 feet". So an amount is taken only when
the word that leads to it, and every word of the phrase that follows it, is known to leave its meaning alone.
"""

from collections.abc import Sequence

from frontdesk.flows.english.calendar import NIGHTS_IN
from frontdesk.flows.hotel.reader import vocabulary
from frontdesk.flows.hotel.reader.amounts import Amount
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.text.words import CLAUSE_MARKS, Phrases, word_set

_HARMLESS = (
    (vocabulary.FILLER | vocabulary.MONEY_WORDS | CLAUSE_MARKS | {""})
    - word_set("per each all both plus too include included including a an cheaper trip")
) | word_set(
    """max maximum min minimum limit cap range tops most least under below over above than up within
    around about roughly no not maybe probably perhaps ideal best possible think guess thinking hoping afford
    manage stretch try wait oops between airport centre center downtown town distance radius near close
    either miles mile km dollars usd bucks sounds seems enough ok awesome lovely right what how got - = " '"""
)
_SKIPPED_BEFORE = word_set("a an the my our it that of budget price limit")
_OPENS_A_PHRASE = CLAUSE_MARKS | word_set(
    "and but with without if because since so as i we near close within any anywhere no in at search"
)
_HARMLESS_AFTER = Phrases.of(
    {
        True: "per night, a night, each night, for a night, for one night, per day, a day, per room, a room,"
        "for a, a bit, before tax, before taxes, plus tax, plus taxes, excluding tax, pre tax, is all,"
        "of both, from both, to both, from each, of each, both, rather than, or so, or less"
    }
)
# Wherever these stand, the amount is not the rate of a room before tax.
_OTHER_MEASURES = Phrases.of(
    {
        True: "per person, per head, a head, a person, each person, per adult, per guest, pp, pppn, apiece,"
        "each of us, with tax, with taxes, including tax, including taxes, tax included, taxes included,"
        "after tax, after taxes, all in, %, percent"
    }
)


def is_whole(hearing: Hearing, amount: Amount, amounts: Sequence[Amount]) -> bool:
    scan = hearing.scan
    spans = [span for one in amounts for span in (range(one.start, one.stop), *one.cues)]
    explained = scan.consumed.union(*spans)
    index = amount.start - 1
    if scan.word(index).isalpha() and scan.touches_previous(amount.start) and index not in explained:
        return scan.word(index) in ("us", "budget")  # "A$200"
    if scan.word(index) == "no" and any(one.stop in (index, index - 1) for one in amounts):
        return False  # "200, no 250"
    while scan.word(index) in _SKIPPED_BEFORE:
        index -= 1
    leading = scan.word(index)
    if index not in explained and (leading in ("up", "one") or not _is_harmless(hearing, index)):
        return False
    if leading == "for" and scan.word(index - 1) in NIGHTS_IN and not amount.nightly:
        return False  # "3 nights for $900"
    index = amount.stop
    if scan.words[index : index + 3] == ("and", "a", "half"):
        return False
    while index < len(scan.words) and scan.word(index) not in _OPENS_A_PHRASE:
        if harmless := scan.at(_HARMLESS_AFTER, index):
            index = harmless.stop
        elif index in explained:
            return amount.nightly or not _is_for_a_stay(hearing, amount.stop, index)
        elif scan.word(index) == "not":
            return index == amount.stop  # "250 not 200", but not "200 will not do"
        elif _is_harmless(hearing, index):
            index += 1
        else:
            return False
    return True


def is_measured_otherwise(hearing: Hearing) -> bool:
    return bool(hearing.scan.find(_OTHER_MEASURES))


def _is_harmless(hearing: Hearing, index: int) -> bool:
    word = hearing.scan.word(index)
    return word in _HARMLESS or word in hearing.own_words or not (word.isascii() or word.isalnum())


def _is_for_a_stay(hearing: Hearing, start: int, index: int) -> bool:
    """As in "900 for 3 nights", which may be the price of them all."""
    words = hearing.scan.words
    return "for" in words[start:index] and any(word in NIGHTS_IN for word in words[index : index + 3])
