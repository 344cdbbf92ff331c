"""A TOML file of settings: a tariff or a policy."""

import re
import tomllib
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.parsers import Context
from frontdesk.adapters.files.problems import (
    REFUSALS,
    FilePath,
    FileProblems,
    Report,
    dotted,
    faults_of,
    shown,
)
from frontdesk.adapters.files.shapes import Value
from frontdesk.adapters.files.text import MEGABYTE, decode, read_bytes

LARGEST_SETTINGS = MEGABYTE
DEEPEST = 32
TOO_DEEP = f"It is nested deeper than the limit of {DEEPEST} levels."
# The parser takes quadratic time over a key such as a.a.a.a..., so that is refused before it starts.
_DEEP_KEY = rf"""(?m)^(?:[^.\n\#="']*+(?:"[^"\n]*+"|'[^'\n]*+')?+[ \t]*+\.){{{DEEPEST}}}"""


def load_settings(path: FilePath, shape: Callable[[dict[str, Any], Context], Value]) -> Value:
    report = Report(path)
    document = _parse(decode(read_bytes(report, LARGEST_SETTINGS), report), report)
    try:
        return shape(document, Context(Notation()))
    except REFUSALS as error:
        for keys, message in faults_of(error):
            report.refuse(dotted(keys), message)
        raise FileProblems(report.problems) from None


def _parse(text: str, report: Report) -> dict[str, Any]:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")  # as pasted from a page
    if text.count(".") > 1000 and re.search(_DEEP_KEY, text):
        raise report.fatal(TOO_DEEP)
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise report.fatal(f"It is not valid TOML: {error}.{_culprit(str(error), text)}") from None
    except RecursionError:
        raise report.fatal(TOO_DEEP) from None
    except (ValueError, ArithmeticError):
        raise report.fatal("It holds a number too long to read.") from None


def _culprit(complaint: str, text: str) -> str:
    at = re.search(r"at line (\d+)", complaint)
    if at is None:
        return ""
    line = text.split("\n")[int(at[1]) - 1]
    curly = ' Use straight quotes (").' if set(line) & set("“”‘’„") else ""
    return f" The line is {shown(line)}.{curly}"
