"""Store credit, asked for within a request: "return the jacket for store credit"."""

import re
from collections.abc import Callable

from attrs import evolve

from frontdesk.flows.engine.commands import Reading
from frontdesk.flows.support.jobs.return_items import ReturnItems

_ALONE = r"(?:(?<=\b(?:as|in) )|(?<=\bfor ))credit"
_CREDIT = rf"(?:\b(?:a|some) )?\b(?:(?:store|shop) credit|voucher|{_ALONE})\b(?! card)"
_WANTED = re.compile(_CREDIT, re.IGNORECASE)
_REFUSED = re.compile(
    rf"(?:\b(?:and|but|i|do) )*\b(?:no|not|don['’]?t|rather than|instead of) (?:\w+ ){{0,2}}?{_CREDIT}",
    re.IGNORECASE,
)


def with_way(text: str, read: Callable[[str], Reading]) -> Reading:
    """The message is read as if it asked for a refund. If that is no return, it is read as it stands."""
    if not _WANTED.search(text):
        return read(text)
    is_refused = bool(_REFUSED.search(text))
    reading = read(_REFUSED.sub("", text) if is_refused else _WANTED.sub("a refund", text))
    returns = [it for it in reading.commands if isinstance(it, ReturnItems)]
    if not returns or (
        "?" in text and not any(item.line or item.among for it in returns for item in it.items)
    ):
        return read(text)
    commands = (
        evolve(it, to="money" if is_refused else "credit") if isinstance(it, ReturnItems) else it
        for it in reading.commands
    )
    return evolve(reading, commands=tuple(commands), sure=reading.sure and len(returns) == 1)
