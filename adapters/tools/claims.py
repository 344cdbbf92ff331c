"""The figures in an agent's own words, held against those that the desk knows.

Every word with a digit in it is a claim, but for a few harmless kinds.
"""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal

import attrs

from frontdesk.domain.currencies import SIGNS
from frontdesk.domain.money import Money
from frontdesk.domain.words import order_key
from frontdesk.flows.engine.language import Language

LONGEST_TEXT = 100_000  # characters
_NAMES = {"dollar": "$", "dólar": "$", "buck": "$", "euro": "€", "pound": "£", "yen": "¥", "rupee": "₹"}
_PLAIN = str.maketrans("\u2010\u2011\u2012\u2013\u2212", "-----", "*`")  # dashes, and Markdown's marks
_FIGURE = r"\d(?:[\d.,]{0,24}\d)?"
_WORD = re.compile(r"#?\w+(?:[-/.,:]\w+)*")
# A count, a position, a length of time, a percentage or a time of day
_HARMLESS = re.compile(r"#\d|\d{1,3}(?:-\d{1,3})?(?:st|nd|rd|th|x|[ap]m|-[a-z]+)?|\d\d?:\d\d(?:[ap]m)?")
_YEAR_FIRST = re.compile(r"\b(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\w/.-])(\d\d?)(?:[-/.](\d\d?)[-/.](\d{4}|\d\d)|/(\d\d?))(?![\w/]|[.-]\d)")

Claim = tuple[re.Match[str], set[Hashable]]  # the words, and each thing that they may mean


def unfounded(text: str, known: Iterable[object], language: Language) -> list[str]:
    """The claims of the text that nothing in `known` bears out, in their order."""
    values = {*_values(list(known))}
    finder = _Finder(language, {value.currency for value in values if isinstance(value, Money)})
    facts = {fact for value in values for fact in finder.facts(value)}
    claims = (found for found, meanings in finder.claims(text) if facts.isdisjoint(meanings))
    return [*dict.fromkeys(found[0].rstrip(".") for found in sorted(claims, key=re.Match.start))]


def _values(value: object) -> Iterator[Money | Decimal | date | str]:
    match value:
        case Money() | Decimal() | date() | str():
            yield value
        case Mapping():
            yield from _values([*value, *value.values()])
        case tuple() | list() | frozenset():
            yield from (inner for member in value for inner in _values(member))
        case _ if attrs.has(type(value)):
            yield from _values(attrs.astuple(value, recurse=False))  # type: ignore[arg-type]


class _Finder:
    """An amount means its value and currency, a date its year, month and day, and any other word itself."""

    def __init__(self, language: Language, currencies: Collection[str]) -> None:
        self._language, self._currencies = language, currencies
        codes = {*currencies, *(code for meant in SIGNS.values() for code in meant.split())}
        self._units = {sign.casefold(): meant for sign, meant in SIGNS.items() if not sign.isalpha()}
        self._units |= {code.casefold(): code for code in codes}
        signs = "|".join(map(re.escape, sorted(self._units, key=len, reverse=True)))
        self._units |= {name: SIGNS[sign] for name, sign in _NAMES.items()}
        self._amount = re.compile(
            rf"(?i)(?<![\w/#])(?<!\w[-.,])(?:(?P<before>{signs}) ?-?)?"
            rf"(?P<figure>{_FIGURE})(?P<more>[km]\b|-\d+)?"
            rf"(?:[ -]?(?:US )?(?P<after>{signs}|{'|'.join(_NAMES)})(?:e?s)?(?!\w))?(?!\w|[-/.,:]\d)"
        )
        months = (language.formats.month(date(2000, month, 1)).split()[0] for month in range(1, 13))
        self._months = {name.casefold(): number for number, name in enumerate(months, 1)}
        self._months |= {name[:size]: number for name, number in self._months.items() for size in (3, 4)}
        month = rf"(?P<month>{'|'.join(sorted(self._months, key=len, reverse=True))})\b\.?"
        day, year = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b", r"(?:,?[ -](?:de )?(?P<year>\d{4})\b)?"
        forms = (rf"\b{month} (?:the )?{day}{year}", rf"(?<![\w-]){day}\.?[ -](?:of |de )?{month}{year}")
        self._dates = [re.compile(form, re.IGNORECASE) for form in forms]

    def claims(self, text: str) -> Iterator[Claim]:
        """No words are in two claims, so the digits of a date are no amount."""
        text, taken = unicodedata.normalize("NFKC", text).translate(_PLAIN), set[int]()
        for found, meanings in (*self._days(text), *self._amounts(text), *self._words(text)):
            if taken.isdisjoint(place := range(*found.span())):
                taken.update(place)
                yield found, meanings

    def facts(self, value: Money | Decimal | date | str) -> Iterator[Hashable]:
        """An amount also bears out its bare value, and a date that day with no year."""
        if isinstance(value, Money):
            yield from ((abs(value.amount), code) for code in (value.currency, None))
        elif isinstance(value, Decimal):  # a product list's price is in the orders' currency
            yield from ((value, code) for code in (*self._currencies, None))
        elif isinstance(value, date):
            day = value.date() if isinstance(value, datetime) else value
            yield from ((day.year, day.month, day.day), (None, day.month, day.day), str(day.year))
        elif any(map(str.isdigit, value)):
            yield from re.findall(r"\d{4,}", value)
            for meaning in (meaning for _, meanings in self.claims(value) for meaning in meanings):
                match meaning:
                    case (amount, code):
                        yield from ((amount, None), (amount, code if code in self._currencies else None))
                    case (_, month, number):
                        yield from (meaning, (None, month, number))
                    case _:
                        yield meaning

    def _days(self, text: str) -> Iterator[Claim]:
        for found in (found for form in self._dates for found in form.finditer(text)):
            if found["month"] != "may" and (month := self._months.get(found["month"].casefold())):
                yield found, {(int(found["year"]) if found["year"] else None, month, int(found["day"]))}
        for found in _YEAR_FIRST.finditer(text):
            yield found, {tuple(map(int, found.groups()))}
        for found in _YEAR_LAST.finditer(text):
            first, second = int(found[1]), int(found[2] or found[4])
            year = int(found[3]) % 2000 + 2000 if found[3] else None
            yield found, {(year, first, second), (year, second, first)}

    def _amounts(self, text: str) -> Iterator[Claim]:
        """A unit after the figure overrules one before it, as in "$60 CAD"."""
        for found in self._amount.finditer(text):
            unit = self._units.get((found["after"] or found["before"] or "").casefold())
            if unit or (re.search(r"[.,]\d", found["figure"]) and not found["more"]):
                values = () if found["more"] else self._language.numbers_in(found["figure"])
                yield (
                    found,
                    {(value, code) for value in values for code in (unit.split() if unit else [None])},
                )

    def _words(self, text: str) -> Iterator[Claim]:
        for found in _WORD.finditer(text):
            if any(map(str.isdigit, found[0])) and not _HARMLESS.fullmatch(found[0]):
                meanings = {order_key(found[0]), order_key(re.sub(r"-[a-z]+$", "", found[0]))}
                yield found, {*meanings, *([(Decimal(found[0]), None)] if found[0].isdecimal() else ())}
