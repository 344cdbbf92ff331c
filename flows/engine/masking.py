"""Keeping secrets out of what is stored."""

import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from string import ascii_uppercase
from typing import Any

import attrs

from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.domain.guests import EMAIL_IN_TEXT
from frontdesk.domain.money import Money
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.tools import MASK, filled
from frontdesk.ports.codec import converter
from frontdesk.ports.model import ToolCall

_Mask = Callable[[str, str], str]  # given the kind of a contact, and the contact

_GAP = r"[\s.\u2010-\u2015-]{1,3}"
_START = rf"(?<![\w#{SIGN_CHARACTERS}/-])(?<!\d[.,:])"  # so not within an id, an amount or a date
_END = r"(?![\w/%]|[.,-]\d)"
_IS = r"(?:[\s:=#.,(-]|\b(?:is|was|it's|on|at|me|us|to|number|no|code|ist|lautet|unter|est|es|au|al)\b){0,9}+"

_EXPIRY = r"[\s,;/|]*+(?:exp\w*+\W*+(?:date\W*+)?)?[01]?\d ?[/|-] ?(?:20)?\d\d(?!\d)"
_CARD = (
    rf"(?<!\d)(?:([2-6]\d{{12,18}})|\d{{4}}(?:{_GAP}\d{{4}}){{2}}(?:{_GAP}\d{{3,4}}){{1,2}}"
    rf"|\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}})(?!\d)"
    rf"(?:{_EXPIRY})?(?:[\s,;/|]++(?:code{_IS})?\d{{3,4}}{_END}(?:{_EXPIRY})?)?"
)
_SECURITY_CODE = (
    r"\b(?:c[vs][vcn]2?|ccv|(?:security|card|verification) (?:code|number)|back of (?:the|my) card"
    r"|(?:digits|code|numbers?) on the back|\w*prüf(?:nummer|ziffer)|sicherheitscode"
    rf"|cryptogramme(?: visuel)?|code de sécurité|código de seguridad){_IS}(?:are )?(?P<it>\d{{3,4}}){_END}"
)

_DIGIT = r"(?:[ ()./-]{0,2}\d)"
_PHONE = (
    r"\b(?:(?:tele|cell ?)?phone|tel|mobile|cell|call|ring|text|reach|whatsapp|sms|fax|telefon\w*|handy\w*"
    rf"|t[eé]l[eé](?:phone|fono)|portable|m[oó]vil|my number(?=\D{{1,5}}{_DIGIT}{{10}})){_IS}"
    rf"(?!\d{{4}}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{{4}}\b)(?P<it>[+(]?{_DIGIT}{{7,15}})(?!\w)",
    rf"{_START}(?P<it>\(?\+\d{_DIGIT}{{7,14}}|(?:1 ?)?\(\d{{2,5}}\){_DIGIT}{{6,9}})(?!\w)",
)
# An order's id may have one of these shapes too.
_LIKELY_PHONE = (
    rf"{_START}(?<!order )(?<!order number )(?P<it>(?:1[ .-])?[2-9]\d\d[ .-]\d{{3}}[ .-]\d{{4}}"
    rf"|(?!\d\d[.-]\d\d[.-]\d{{4}}\b)0[1-9](?:[ .-]?\d){{8,10}}){_END}"
)

_HOUSE = r"\d{1,5}[a-z]?(?:[-/]\d{1,4})?"
_WORD = (
    r"(?!(?:a|an|the|my|your|this|that|it|is|are|was|were|to|of|on|in|at|for|from|and|or|but|with|by|too|not"
    r"|please|instead|x|miles?|km|minutes?|days?|weeks?|nights?|items?)\b)"
    r"(?:[^\W\d_][\w'’-]{0,30}+|\d{1,3}(?:st|nd|rd|th)\b|(?<= )[nsew]\b\.)"
)
_NAME = rf"(?:(?:st|mt|[nsew])\. )?{_WORD}(?: {_WORD}){{0,3}}"
_FLAT = r"(?:apt|apartment|flat|unit|suite|ste|floor)\b\.? ?#?(?:\d{1,5}[a-z]?|[b-z]\d{0,4})\b"
_REST = rf"(?: [ns][ew]\b)?(?:\.?,? (?:{_FLAT}|#\d{{1,3}}[a-z]?\b))?"
_ROAD = r"(?:street|st|avenue|ave|rd|boulevard|blvd|lane|ln|crescent|terrace|parkway|pkwy|highway|hwy)"
# "1 hard drive" and "2 red trail shoes" are goods, so these need capitals, or a word such as "to" first.
_ROAD_OR_THING = (
    r"(?:road|drive|dr|way|court|ct|place|pl|close|circle|square|trail|loop|row|gardens|grove|hill|mews|walk)"
)
_CAPITAL = r"(?=(?-i:[A-Z]))"
_STREET = (
    rf"{_START}(?P<it>(?:{_FLAT},? )?{_HOUSE},? {_NAME} (?:{_ROAD}\b|road\b(?! \w)|(?-i:Road\b)){_REST})",
    rf"{_START}(?=\d\d)(?P<it>{_HOUSE} {_CAPITAL}{_NAME} {_CAPITAL}{_ROAD_OR_THING}\b{_REST})",
    rf"(?:^|\b(?:to|at|is|address|it's):? +)"
    rf"(?P<it>(?:{_FLAT},? )?{_HOUSE},? {_NAME} {_ROAD_OR_THING}\b{_REST})",
    rf"\b(?:address(?: is| to| should be|:)|live at|moved to):? +(?P<it>{_HOUSE},? {_NAME}{_REST})",
    # Whatever stands between a house number and a town with its region and postal code.
    rf"{_START}(?P<it>{_HOUSE} {_NAME}{_REST}), ?{_NAME},? "
    rf"(?-i:[A-Z]{{2,3}}),? (?:\d{{4,5}}\b|{re.escape(MASK)})",
    r"\b(?P<it>(?:(?-i:[A-ZÄÖÜ])[\w-]{2,30}+ (?:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse)"
    r"|[\w-]{3,40}(?:stra(?:ß|ss)e|str\.?|weg|platz|allee|gasse|straat|laan|gracht|plein|gatan|vägen|vej|gade))"
    rf" ?{_HOUSE}){_END}",
    rf"{_START}(?P<it>{_HOUSE}(?: bis)?,? (?:rue|avenue|boulevard|chemin|allée|impasse|quai) {_NAME})",
    rf"\b(?P<it>(?:calle|avenida|paseo|plaza|rua|viale|piazza|(?-i:Via)) {_NAME},? {_HOUSE}){_END}",
    r"\b(?P<it>(?:p\.? ?o\.? box|postfach|apt\.?|apartment) #?\d{1,6}[a-z]?)\b",
)


class Veil:
    """Stands a placeholder for each contact in a message, so that a model can pass one on and not see it."""

    def __init__(self) -> None:
        self._hidden: dict[str, str] = {}

    def over(self, text: str) -> str:
        return mask_contacts(text, self._placeholder)

    def off(self, call: ToolCall) -> ToolCall:
        arguments = call.arguments
        for placeholder, value in self._hidden.items():
            arguments = arguments.replace(placeholder, json.dumps(value)[1:-1])
        return attrs.evolve(call, arguments=arguments)

    def _placeholder(self, kind: str, value: str) -> str:
        """It has no digit, which another pattern could take for its own."""
        turns, place = divmod(len(self._hidden), len(ascii_uppercase))
        placeholder = f"[{kind} {ascii_uppercase[place] * (turns + 1)}]"
        self._hidden[placeholder] = value
        return placeholder


def _starred(kind: str, value: str) -> str:
    return MASK


def mask_contacts(text: str, by: _Mask = _starred) -> str:
    """Emails, phone numbers and streets. A mistyped email is nearly as telling as the right one."""
    if "@" in text:
        text = re.sub(EMAIL_IN_TEXT, lambda found: by("email", found[0]), text)
    return hide(mask_phones_and_streets(text, by), _LIKELY_PHONE, digits=10, by=partial(by, "phone"))


def mask_phones_and_streets(text: str, by: _Mask = _starred) -> str:
    """Only those that cannot be taken for an id."""
    return hide(hide(text, *_PHONE, digits=7, by=partial(by, "phone")), *_STREET, by=partial(by, "street"))


def mask_cards(text: str) -> str:
    """Digits that are grouped as on a card, even if mistyped, or that are unbroken and pass Luhn's check.

    An expiry date and a security code go with them. A security code that is called one goes anywhere.
    """
    if not compiled(r"\d{3}").search(text):
        return text
    text = compiled(_CARD).sub(lambda card: card[0] if card[1] and not _passes_luhn(card[1]) else MASK, text)
    return hide(text, _SECURITY_CODE)


def hide(text: str, *patterns: str, digits: int = 1, by: Callable[[str], str] = lambda _: MASK) -> str:
    """Mask the group `it` of each pattern, all of which need at least so many digits."""
    for pattern in patterns if len(compiled(r"\d").findall(text)) >= digits else ():
        text = compiled(pattern).sub(partial(_masked, by), text)
    return text


def _masked(by: Callable[[str], str], found: re.Match[str]) -> str:
    start, end = found.span("it")
    return found.string[found.start() : start] + by(found["it"]) + found.string[end : found.end()]


@lru_cache(maxsize=128)
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _passes_luhn(digits: str) -> bool:
    weighed = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(digit, 10)) for digit in weighed) % 10 == 0


def mask_secrets(text: str, commands: Iterable[Command]) -> str:
    for command in commands:
        for slot, value in filled(command):
            if slot.secret and str(value).strip():
                text = re.sub(_as_typed(str(value)), MASK, text)
    return text


def stands_in(secret: str, text: str) -> bool:
    """Whether the customer typed it, whole, case and spaces aside."""
    return bool(secret.strip()) and re.search(_as_typed(secret), text) is not None


def without_private(value: Any) -> Any:
    """An attrs value in JSON's own types, less the fields whose metadata says `private`."""
    if isinstance(value, Money):
        return {"amount": str(value.amount), "currency": value.currency}
    if isinstance(value, tuple | list):
        return [without_private(member) for member in value]
    if not attrs.has(type(value)):
        return converter.unstructure(value)
    fields = [field.name for field in attrs.fields(type(value)) if not field.metadata.get("private")]
    return {name: without_private(getattr(value, name)) for name in fields}


def _as_typed(secret: str) -> str:
    letters = r"\s*+".join(map(re.escape, "".join(secret.split())))
    return rf"(?i)(?<![^\W_]){letters}(?![^\W_])"
