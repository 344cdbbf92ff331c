"""Store credit, asked for within a request: "return the jacket for store credit"."""

import re
from collections.abc import Callable

from attrs import evolve

from frontdesk.flows.engine.commands import Reading
from frontdesk.flows.support.jobs.return_items import ReturnItems

_CREDIT = r"(?:(?:a|some|the|any) )?(?:(?:(?:store|shop) )?credit|voucher)\b(?! card)"
_WANTED = re.compile(rf"\b(for|as|in|want|like|prefer|take|get|have|give me|just) {_CREDIT}", re.IGNORECASE)
_REFUSED = re.compile(rf"(?:\b(?:and|but|i) )*\b(?:do not|don['’]?t) want {_CREDIT}", re.IGNORECASE)
_OTHERWISE = re.compile(r"\b(?:not|no|never|\w+n['’]t|dont|paid|bought)\b[^.,;!?]*$", re.IGNORECASE)


def with_way(text: str, read: Callable[[str], Reading]) -> Reading:
    """The message is read as if it asked for a refund. If that is no return, it is read as it stands."""
    is_refused, wanted = _REFUSED.search(text), _WANTED.search(text)
    if not (is_refused or (wanted and not _OTHERWISE.search(text, 0, wanted.start()))):
        return read(text)
    if is_refused and not _REFUSED.sub("", text).strip(" .,!"):
        return Reading((ReturnItems(to="money"),), sure=True)
    reading = read(_REFUSED.sub("", text) if is_refused else _WANTED.sub(r"\1 a refund", text))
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
