"""How many: "both base layers", "one of them", "mugs x2"."""

from collections.abc import Sequence
from typing import Literal

from frontdesk.flows.english.numbers import Number, read_numbers
from frontdesk.flows.support.commands import UNCOUNTED
from frontdesk.flows.support.reader.mentions import Mention, is_unknown
from frontdesk.flows.support.reader.vocabulary import CURRENCY_SIGNS
from frontdesk.flows.text.words import Scan, word_set

Count = int | Literal["both", "all"]

_VAGUE = word_set("half some few several most")
_WORDS: dict[str, Count] = {
    "both": "both",
    "all": "all",
    "a": 1,
    "an": 1,
    "single": 1,
    "another": 1,
    "first": 1,
    "second": 1,
    **dict.fromkeys(_VAGUE, UNCOUNTED),
}
_TIMES = word_set("x × * qty quantity")
_UNITS = word_set("pair pairs unit units piece pieces x ×")
_BETWEEN = _UNITS | word_set("of the my these those remaining more")
_PRONOUN_AFTER = word_set("the this that which new another different other last each no")
_LEADS = word_set(
    "just only return refund back but and x × qty quantity it that actually all for to make keep"
)
_FOLLOWS = _UNITS | word_set("of is are was were has have please too arrived came instead back because")
_MEASURES = word_set(
    "day days week weeks month months hour hours minutes time times wash washes use uses year"
)
_THEM = word_set("them these those it")
_MOST = 10**6


class Quantities:
    """The numbers of one message. Each is consumed as it is given to an item."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        numbers = [one for one in read_numbers(scan) if not one.ordinal]
        scan.consume(*(one for one in numbers if self._counts_no_goods(one)))
        self._by_stop = {one.stop: one for one in numbers if one.start not in scan.consumed}

    def _counts_no_goods(self, number: Number) -> bool:
        scan = self._scan
        before = scan.word(number.start - 1)
        is_pronoun = scan.word(number.start) == "one" and before in _PRONOUN_AFTER
        is_past = scan.word(number.stop) in _MEASURES and before not in ("in", "within")
        return is_pronoun or is_past or before == "size"

    def of(self, mentions: Sequence[Mention]) -> list[Count | None]:
        """Counts that follow their item go first, so that in "hat x1 mug x2" the mug is not given the 1."""
        following = [self._after(one) for one in mentions]
        return [
            self._before(one) if count is None else count
            for one, count in zip(mentions, following, strict=True)
        ]

    def _after(self, mention: Mention) -> int | None:
        if self._scan.word(mention.stop) not in _TIMES:
            return None
        number = next((one for one in self._by_stop.values() if one.start == mention.stop + 1), None)
        return self._take(number) if number and self._is_free(number) else None

    def _before(self, mention: Mention) -> Count | None:
        """The outermost count: "one of the two base layers" is one."""
        scan, index = self._scan, mention.start
        count: Count | None = None
        # An adjective that the order does not know.
        index -= is_unknown(scan, index - 1) and scan.word(index - 1) not in _WORDS
        while True:
            if (number := self._by_stop.get(index)) and self._is_free(number):
                count, index = self._take(number), number.start
            elif (word := scan.word(index - 1)) in _WORDS:
                is_outdone = count is None or word == "both" or _WORDS[word] == UNCOUNTED
                count, index = _WORDS[word] if is_outdone else count, index - 1
                scan.consume(range(index, index + 1))
            elif scan.word(index - 1) in _BETWEEN:
                index -= 1
            else:
                return count

    def loose(self) -> Sequence[Count]:
        """Counts that stand by no item."""
        scan = self._scan
        counts: list[Count] = []
        for number in self._by_stop.values():
            before, after = scan.word(number.start - 1), scan.word(number.stop)
            ends = after in _FOLLOWS or not after[-1:].isalnum()
            if self._is_free(number) and ends and (before in _LEADS or not before[-1:].isalnum()):
                counts.append(self._take(number))
        for index, word in enumerate(scan.words):
            if index not in scan.consumed and self._counts_in_words(index):
                counts.append(_WORDS[word])
        return counts

    def _counts_in_words(self, index: int) -> bool:
        """Not "after all", "torn in half" or "a few days ago"."""
        before, word, after, then = (self._scan.word(index + step) for step in range(-1, 3))
        if word in _VAGUE:
            is_subject = after in ("are", "were", "have", "is") or (after == "of" and then in _THEM)
            return before != "in" and (is_subject or not after.isalnum())
        return word in ("both", "all") and before not in ("at", "after") and after not in ("over", "right")

    def _is_free(self, number: Number) -> bool:
        is_price = self._scan.word(number.start - 1) in CURRENCY_SIGNS
        return number.start not in self._scan.consumed and not is_price

    def _take(self, number: Number) -> int:
        self._scan.consume(number)
        return number.whole if number.whole and 0 < number.whole < _MOST else UNCOUNTED
