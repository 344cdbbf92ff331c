"""The amounts, dates and ids in an agent's own words, held against those that the desk knows."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal

import attrs

from frontdesk.domain.currencies import DIGITS, SIGNS
from frontdesk.domain.money import Money
from frontdesk.domain.words import order_key
from frontdesk.flows.engine.language import Language

LONGEST_TEXT = 100_000  # characters
_NAMES = {"dollar": SIGNS["$"], "dólar": SIGNS["$"], "buck": SIGNS["$"], "euro": "EUR", "pound": SIGNS["£"]}
_UNSAID = ""  # the currency of a bare price, such as a product list has
_NUMBER = r"(?<![\w.,-])-?\d(?:[\d.,]{0,24}\d)?(?![.,]?\d)"
_ID = re.compile(r"#\w[\w-]*|\b(?=[\w-]{4})[A-Z]+-?\d[\w-]*|\b(?=\w{6})\d+[A-Z]\w*|\b\d{6,}\b")
_ISO_DATE = re.compile(r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?!\d)")
_NUMERIC_DATE = re.compile(r"\b(\d\d?)[/.](\d\d?)[/.](\d{4})\b")

Claim = tuple[re.Match[str], set[Hashable]]  # the words, and each thing that they may mean


class Figures:
    """Finds claims in a language. A day with no year is borne out by that day of any year."""

    def __init__(self, language: Language) -> None:
        self._language = language
        codes = {code: code for code in DIGITS}
        self._signs = {sign: meant for sign, meant in SIGNS.items() if not sign.isalpha()} | codes
        signs = "|".join(map(re.escape, sorted(self._signs, key=len, reverse=True)))
        names = rf"(?i:({'|'.join(_NAMES)})(?:e?s)?\b)"
        self._amount = re.compile(
            rf"(?<![A-Za-z])({signs})\s?(-?\d(?:[\d.,]{{0,24}}\d)?)|({_NUMBER})\s?(?:({signs})(?![A-Za-z\d])|{names})"
            r"|(?<![\w.,/-])(\d[\d.,]{0,24}[.,]\d\d)(?![\w/]|[.,]\d)"
        )
        months = (language.formats.month(date(2000, month, 1)).split()[0] for month in range(1, 13))
        self._months = {name.casefold(): number for number, name in enumerate(months, 1)}
        self._months |= {name[:size]: number for name, number in self._months.items() for size in (3, 4)}
        month = rf"(?P<month>{'|'.join(sorted(self._months, key=len, reverse=True))})\b\.?"
        day, year = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b", r"(?:,? (?:de )?(?P<year>\d{4})\b)?"
        forms = (rf"\b{month} (?:the )?{day}{year}", rf"(?<![\w-]){day}\.? (?:of |de )?{month}{year}")
        self._dates = (_ISO_DATE, *(re.compile(form, re.IGNORECASE) for form in forms))

    def unfounded(self, text: str, known: Iterable[object]) -> list[str]:
        """The claims of the text that nothing in `known` bears out, in their order."""
        facts = {fact for value in known for fact in self._facts(value)}
        claims = (found for found, meanings in self._claims(text) if facts.isdisjoint(meanings))
        return [*dict.fromkeys(found[0].rstrip(".-") for found in sorted(claims, key=re.Match.start))]

    def _claims(self, text: str) -> Iterator[Claim]:
        """No words are in two claims, so the digits of a date are no amount."""
        taken = set[int]()
        for found, meanings in (*self._days(text), *self._amounts(text), *self._ids(text)):
            if taken.isdisjoint(place := range(*found.span())):
                taken.update(place)
                yield found, meanings

    def _days(self, text: str) -> Iterator[Claim]:
        for found in (found for form in self._dates for found in form.finditer(text)):
            month = self._months.get(found["month"].casefold()) or int(found["month"])
            yield found, {(int(found["year"]) if found["year"] else None, month, int(found["day"]))}
        for found in _NUMERIC_DATE.finditer(text):
            first, second, year = map(int, found.groups())
            yield found, {(year, first, second), (year, second, first)}

    def _amounts(self, text: str) -> Iterator[Claim]:
        for found in self._amount.finditer(text):
            sign, figure = found[1] or found[4], found[2] or found[3] or found[6]
            meant = self._signs[sign] if sign else _NAMES.get((found[5] or "").casefold())
            values = self._language.numbers_in(figure.lstrip("-"))
            codes = (*meant.split(), _UNSAID) if meant else (None,)
            yield found, {(value, code) for value in values for code in codes}

    def _ids(self, text: str) -> Iterator[Claim]:
        return ((found, {order_key(found[0])}) for found in _ID.finditer(text))

    def _facts(self, value: object) -> Iterator[Hashable]:
        match value:
            case Money():
                yield from ((abs(value.amount), value.currency), (abs(value.amount), None))
            case Decimal():
                yield from ((value, _UNSAID), (value, None))
            case date():
                day = value.date() if isinstance(value, datetime) else value
                yield from ((day.year, day.month, day.day), (None, day.month, day.day))
            case str() if any(map(str.isdigit, value)):
                yield from (order_key(value), *re.findall(r"\d{4,}", value))
                for _, meanings in self._claims(value):
                    yield from (form for meaning in meanings for form in _forms(meaning))
            case Mapping():
                yield from self._facts([*value, *value.values()])
            case tuple() | list() | frozenset():
                yield from (fact for member in value for fact in self._facts(member))
            case _ if attrs.has(type(value)):
                yield from self._facts(attrs.astuple(value, recurse=False))  # type: ignore[arg-type]


def _forms(meaning: Hashable) -> tuple[Hashable, ...]:
    """What the desk has said also bears out the amount with no currency, and the day with no year."""
    match meaning:
        case (Decimal() as amount, code):
            return ((amount, None),) if code == _UNSAID else (meaning, (amount, None))
        case (_, month, day):
            return meaning, (None, month, day)
    return (meaning,)
