"""Cardinals and ordinals, in digits or in words."""

from decimal import Decimal
from typing import NamedTuple

from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.text.words import Scan, word_set

# Longer runs of digits are identifiers or noise, and would lose digits in Decimal arithmetic.
_MAX_DIGITS = 24
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_TABLE = ENGLISH.file("language")["numbers"]
_ORDINALS = {word for word in _TABLE["words"] if word.endswith(_ORDINAL_ENDINGS)}
_CARDINALS = {word: value for word, value in _TABLE["words"].items() if word not in {*_ORDINALS, "couple"}}
_SMALL = _CARDINALS | {word: _TABLE["words"][word] for word in _ORDINALS}
_SCALES = {word: value for word, value in _TABLE["scales"].items() if word != "k"}  # it must touch a figure
_CURRENCY_SIGNS = frozenset(SIGN_CHARACTERS)
_AFTER_A = word_set("couple dozen hundred thousand million")
_OPENERS = frozenset({*_SMALL, *_AFTER_A, "a", "-", "minus", "negative"})


class Number(NamedTuple):
    """A number and the tokens that say it."""

    value: Decimal
    start: int
    stop: int
    ordinal: bool = False

    @property
    def whole(self) -> int | None:
        """The value as an int, unless it has a fraction."""
        whole = int(self.value)
        return whole if whole == self.value else None


def read_numbers(scan: Scan, *, limit: int | None = None) -> list[Number]:
    """The numbers among the unconsumed tokens, in order, up to `limit` of them. Nothing is consumed."""
    numbers: list[Number] = []
    for index in [at for at, word in enumerate(scan.words) if word in _OPENERS or not word.isalpha()]:
        is_free = len(numbers) != limit and not (numbers and index < numbers[-1].stop)
        if is_free and (number := number_at(scan, index)):
            numbers.append(number)
    return numbers


def number_at(scan: Scan, index: int) -> Number | None:
    """The unconsumed number that starts at a position."""
    number = _negative(scan, index) if _is_minus(scan, index) else _unsigned(scan, index)
    return number if number and scan.is_free(number) else None


def _has_digits(word: str) -> bool:
    return word[:1].isdecimal() or (word[:1] == "." and word[1:].isdecimal())


def _is_minus(scan: Scan, index: int) -> bool:
    """A dash is a sign only when it clings to what follows and joins nothing: "3-9" and "3 -9" are ranges."""
    if scan.word(index) != "-":
        return scan.word(index) in ("minus", "negative")
    before = scan.word(index - 1)
    joins = _has_digits(before) or (scan.touches_previous(index) and before[-1].isalnum())
    return not joins and scan.touches_previous(index + 1)


def _negative(scan: Scan, index: int) -> Number | None:
    number = _unsigned(scan, index + 1 + (scan.word(index + 1) in _CURRENCY_SIGNS))
    return Number(-number.value, index, number.stop) if number and not number.ordinal else None


def _unsigned(scan: Scan, index: int) -> Number | None:
    number = _in_digits(scan, index) if _has_digits(scan.word(index)) else _in_words(scan, index)
    return _with_fraction(scan, number) if number and not number.ordinal else number


def _with_fraction(scan: Scan, number: Number) -> Number:
    """Carry on through "point five" or "and a half", and the "thousand" that may follow."""
    stop, digits = number.stop, ""
    if scan.word(stop - 1) in _SCALES or number.whole is None:
        return number
    if scan.words[stop : stop + 3] == ("and", "a", "half"):
        stop, digits = stop + 3, "5"
    elif scan.word(stop) == "point":
        stop += 1
        while _CARDINALS.get(scan.word(stop), 10) < 10 and len(digits) < _MAX_DIGITS:
            stop, digits = stop + 1, digits + str(_CARDINALS[scan.word(stop)])
    if not digits:
        return number
    scale = 1000 if scan.word(stop) == "k" else _SCALES.get(scan.word(stop), 1)
    return Number(Decimal(f"{number.whole}.{digits}") * scale, number.start, stop + (scale > 1))


def _in_digits(scan: Scan, index: int) -> Number | None:
    word = scan.words[index]
    ordinal = word.endswith(_ORDINAL_ENDINGS)
    digits = (word[:-2] if ordinal else word).replace(",", "")
    if len(digits) > _MAX_DIGITS or not digits.replace(".", "", 1).isdecimal():
        return None
    after = scan.word(index + 1)
    scale = 1000 if after == "k" and scan.touches_previous(index + 1) else _SCALES.get(after)
    if scale and not ordinal:
        return Number(Decimal(digits) * scale, index, index + 2)
    return Number(Decimal(digits), index, index + 1, ordinal)


def _in_words(scan: Scan, start: int) -> Number | None:
    index = start + (scan.word(start) == "a")
    if scan.word(index) == "couple":
        value, index = 2, index + 1 + (scan.word(index + 1) == "of")
    elif scan.word(index) in _AFTER_A:
        value = 1
    elif small := _below_hundred(scan, start):
        value, index = small
    else:
        return None
    if scan.word(index - 1) not in _ORDINALS:
        value, index = _scaled(scan, value, index)
    return Number(Decimal(value), start, index, scan.word(index - 1) in _ORDINALS)


def _below_hundred(scan: Scan, index: int) -> tuple[int, int] | None:
    value = _SMALL.get(scan.word(index))
    if value is None:
        return None
    units = _SMALL.get(scan.word(index + 1), 0)
    if value >= 20 and scan.word(index) in _CARDINALS and 0 < units < 10:
        return value + units, index + 2
    return value, index + 1


def _scaled(scan: Scan, group: int, index: int) -> tuple[int, int]:
    """Carry on from a small number through "hundred and fifty thousand" and the like."""
    total = 0
    while (scale := _SCALES.get(scan.word(index))) and 0 < group < scale * 10 and not 0 < total <= scale:
        total, group = (total + group * scale, 0) if scale >= 1000 else (total, group * scale)
        index += 1
        rest = _below_hundred(scan, index + (scan.word(index) == "and"))
        # "Between one hundred and two hundred" is two numbers.
        if rest and scale >= 100 and scan.word(rest[1]) != scan.word(index - 1):
            group, index = group + rest[0], rest[1]
    return total + group, index
