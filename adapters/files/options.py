"""Options for reading a file whose content is ambiguous."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from attrs import field, frozen

from frontdesk.adapters.files.problems import FilePath, Report, shown
from frontdesk.adapters.files.text import opened
from frontdesk.ports.errors import SetupError

MOST_DELIVERY_DAYS = 365
UNKNOWN_ZONE = ""  # a time with an offset is then refused
_REVISION = 2  # raise it when the same bytes come to be read differently, so that databases load them again


@frozen(kw_only=True)
class FileOptions:
    """How to read an ambiguous file. An option left as None is inferred, or else the file is refused."""

    decimal_mark: Literal[".", ","] | None = None  # whether 1.289 is a thousand and more
    day_first: bool | None = None  # whether 01/02/2027 is in February
    encoding: str | None = None
    sheet: str | None = None
    # A Shopify export has neither a delivery date nor a category.
    delivery_days: int = 3  # from fulfilment to delivery
    categories: tuple[tuple[str, str], ...] = ()  # a pattern for a SKU or name ("JKT-*"), and its category
    # Where a time with an offset becomes a day. A desk uses its policy's; with None, the day is as written.
    timezone: str | None = field(default=None, repr=False)  # which keeps it out of a file's fingerprint

    def __attrs_post_init__(self) -> None:
        if self.decimal_mark not in (None, ".", ","):
            raise SetupError("bad_option", f"The decimal mark is '.' or ',', not {self.decimal_mark!r}.")
        if not 0 <= self.delivery_days <= MOST_DELIVERY_DAYS:
            raise SetupError("bad_option", f"Delivery takes from 0 to {MOST_DELIVERY_DAYS} days.")
        try:
            ZoneInfo(self.timezone or "UTC")
        except (KeyError, ValueError, OSError):
            raise SetupError(
                "bad_option", f"{self.timezone!r} is not a time zone, such as Europe/Paris."
            ) from None
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            message = f"{self.encoding!r} is not an encoding, such as utf-8, cp1250 or shift_jis."
            raise SetupError("bad_option", message) from None


AS_SAVED = FileOptions()


def warn_of_patterns(unmatched: Iterable[str], report: Report) -> None:
    for pattern in unmatched:
        report.warn("", f"--category {shown(pattern)} matches no SKU or name of a Shopify export.")


def fingerprint(path: FilePath, file_options: FileOptions = AS_SAVED) -> str:
    """A digest that changes with a file's bytes and options, but not with its name or times."""
    import hashlib  # slow to import, and only a database asks

    if Path(path).is_fifo():
        return os.urandom(32).hex()  # a pipe can be read only once, so it always counts as new
    with opened(Report(path)) as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(ascii((_REVISION, file_options)).encode())
    return digest.hexdigest()
