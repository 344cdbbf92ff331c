"""Numbers as they are written: 1289.00, 1,289.00, 1.289,00, 1 289,00 and 1'289.00."""

import re
from decimal import Decimal
from functools import cache

from frontdesk.domain.currencies import DIGITS, SIGNS

_LONGEST = 60


def meanings(text: str) -> dict[str, Decimal]:
    """What the text is worth under each decimal mark that it could have been written with."""
    found = {}
    if len(text) <= _LONGEST:
        for mark in ".,":
            if parts := _pattern(mark).fullmatch(text):
                sign = "-" if parts["sign"] in ("-", "−") else ""
                whole = "".join(filter(str.isdigit, parts["whole"] or "0"))
                fraction = f".{parts['fraction']}" if parts["fraction"] else ""
                found[mark] = Decimal(f"{sign}{whole}{fraction}{parts['power'] or ''}")
    return found


def without_currency(text: str) -> tuple[str, list[str]]:
    """The figure of "$12.50" or "12,50 EUR", and the currencies that its sign allows (none if unsigned)."""
    if len(text) <= _LONGEST and (owed := re.fullmatch(r"([^\d()]*)\(([^()]+)\)", text)):
        text = f"-{owed[1]}{owed[2]}"  # an accountant's ($5.00) is negative
    parts = re.fullmatch(r"([-−+]?)([^\d.,+−-]*)(.*\d|-)([^\d]*)", text) if len(text) <= _LONGEST else None
    if parts is None:
        return text, []
    minus, before, figure, after = parts.groups()
    signs = [sign.strip().rstrip(".").upper() for sign in (before, after) if sign.strip()]
    if not signs or not all(sign in SIGNS or sign in DIGITS for sign in signs):
        return text, []
    currencies = min((SIGNS.get(sign, sign).split() for sign in signs), key=len)
    # Excel's accounting format writes zero as "$ -".
    return "0" if figure == "-" else minus + figure.strip(), currencies


@cache
def _pattern(mark: str) -> re.Pattern[str]:
    gap = rf"[{',' if mark == '.' else '.'}'’ \u00a0\u202f\u2009]"
    thousands = rf"[1-9]\d{{0,2}}(?:{gap}\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}}"
    power = r"(?P<power>[eE][-+]?\d{1,2})"
    return re.compile(
        rf"(?P<sign>[-−+]?)(?=[{mark}]?\d)(?P<whole>\d+|(?:{thousands}|{lakhs})(?!.*[eE]))?"
        rf"(?:[{mark}](?P<fraction>\d*))?{power}?",
        re.ASCII,
    )
