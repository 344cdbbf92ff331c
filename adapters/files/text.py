"""Reading a file's bytes within the limits, and decoding them."""

import codecs
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from frontdesk.adapters.files.problems import Report, nearest

MEGABYTE = 2**20
LARGEST_FILE = 512 * MEGABYTE
WORKBOOK = b"PK\x03\x04"
MOST_COLUMNS = 1000

Grid = Callable[[], Iterator[Sequence[Any]]]
"""Starts again from the first row, each time that it is called."""

# With every encoding to choose from, charset-normalizer misreads short Western files.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_MESSIEST = 0.2  # the library's own default
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_NOT_TEXT = {
    WORKBOOK: "This is a workbook or a zip archive, where a text file is needed.",
    b"\xd0\xcf\x11\xe0": "This is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.",
    b"\x1f\x8b": "This file is compressed with gzip. Unpack it first.",
    b"%PDF": "This is a PDF. Export the data itself.",
}


@contextmanager
def opened(report: Report, largest: int = LARGEST_FILE) -> Iterator[io.BufferedReader]:
    path = Path(report.path)
    try:
        if path.stat().st_size > largest:
            raise report.fatal(_too_large(largest))
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob("*") if other.suffix == path.suffix]
        near = nearest(path.name, beside, 0.8)
        raise report.fatal("There is no such file." + (f" Did you mean {near!r}?" if near else "")) from None
    except OSError as error:
        raise report.fatal(f"It cannot be read: {error.strerror}.") from None


def read_bytes(report: Report, largest: int = LARGEST_FILE) -> bytes:
    content = io.BytesIO()
    with opened(report, largest) as file:
        while piece := file.read(MEGABYTE):  # a pipe has no size to check beforehand
            content.write(piece)
            if content.tell() > largest:
                raise report.fatal(_too_large(largest))
    return content.getvalue()


def decode(content: bytes, report: Report, encoding: str | None = None) -> str:
    for start, what in _NOT_TEXT.items():
        if content.startswith(start):
            raise report.fatal(what)
    # One `--encoding` serves all of a desk's files, so a file that names its own with a mark keeps it.
    if encoding and not content.startswith(_BYTE_ORDER_MARKS):
        try:
            text = content.decode(encoding)
        except UnicodeError as error:
            raise report.fatal(f"It is not valid {encoding}: {error}.") from None
    else:
        # The library's score of messiness must not rule UTF-8 out: symbols and accents alone can raise it.
        matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
        fits = [fit for fit in matches if fit.encoding == "utf_8" and "\0" not in str(fit).rstrip("\0")]
        if not (fits := fits or [fit for fit in matches if fit.chaos < _MESSIEST]):
            raise report.fatal(
                "This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or name its encoding "
                "with --encoding (such as cp1250, cp1251, mac_roman or shift_jis)."
            )
        text = str(fits[0])
    text = text.lstrip("\ufeff").rstrip("\x1a\x00")  # DOS ended a file with Ctrl-Z
    if "\x00" in text:
        raise report.fatal("This is not a text file: it holds zero bytes.")
    if not text or text.isspace():
        raise report.fatal("The file is empty.")
    return text


def _too_large(largest: int) -> str:
    return f"The file is larger than the limit of {largest // MEGABYTE} MiB."
