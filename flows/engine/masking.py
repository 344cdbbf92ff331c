"""Keeping secrets out of what is stored."""

import re
from collections.abc import Iterable
from typing import Any

import attrs

from frontdesk.domain.guests import EMAIL_IN_TEXT
from frontdesk.domain.money import Money
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.tools import MASK, filled
from frontdesk.ports.codec import converter

_GAP = r"[\s.\u2010-\u2015-]{1,3}"
_CARD = re.compile(
    rf"(?<!\d)(?:([2-6]\d{{12,18}})|\d{{4}}(?:{_GAP}\d{{4}}){{2}}(?:{_GAP}\d{{3,4}}){{1,2}}"
    rf"|\d{{4}}{_GAP}\d{{6}}{_GAP}\d{{4,5}})(?!\d)"
)


def mask_emails(text: str) -> str:
    """Anything that holds an @, as a mistyped address is nearly as telling as the right one."""
    if "@" not in text:
        return text
    return re.sub(EMAIL_IN_TEXT, MASK, text)


def mask_cards(text: str) -> str:
    """Digits that are grouped as on a card, even if mistyped, or that are unbroken and pass Luhn's check."""
    return _CARD.sub(lambda found: found[0] if found[1] and not _passes_luhn(found[1]) else MASK, text)


def _passes_luhn(digits: str) -> bool:
    weighed = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(one, 10)) for one in weighed) % 10 == 0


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
        return [without_private(one) for one in value]
    if not attrs.has(type(value)):
        return converter.unstructure(value)
    fields = [field.name for field in attrs.fields(type(value)) if not field.metadata.get("private")]
    return {name: without_private(getattr(value, name)) for name in fields}


def _as_typed(secret: str) -> str:
    letters = r"\s*+".join(map(re.escape, "".join(secret.split())))
    return rf"(?i)(?<![^\W_]){letters}(?![^\W_])"
