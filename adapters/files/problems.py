"""What is wrong with a file, gathered so that it can all be said at once."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from frontdesk.domain.errors import RuleError
from frontdesk.ports.errors import DataError

FilePath = str | os.PathLike[str]
Keys = tuple[str | int, ...]
"""The way down to a value: ("lines", 0, "quantity")."""

MOST_PROBLEMS = 1000  # in one file; reading stops there
MOST_SHOWN = 20  # in an error's message
LONGEST_QUOTE = 60


class Problem(NamedTuple):
    """One fault in a file: the file's name, the place in it, and what is wrong."""

    file: str
    place: str  # a row and column, or a key; empty for the file as a whole
    message: str

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


class FileProblems(DataError):
    """The error for a faulty file. `problems` lists what was found; the message shows the first twenty."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        lines = [str(problem) for problem in problems[:MOST_SHOWN]]
        if len(problems) > MOST_SHOWN:
            lines.append(f"and {len(problems) - MOST_SHOWN:,} more.")
        if len(problems) > 1:
            lines.insert(0, f"{len(problems):,} problems:")
        super().__init__("bad_data", "\n  ".join(lines))
        self.problems = tuple(problems)

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return type(self), (self.problems,)


class Unreadable(Exception):
    """One value's faults, each with the keys that lead to it. The loader adds the file and the row."""

    def __init__(self, message: str = "", *keys: str | int, faults: Iterable[tuple[Keys, str]] = ()) -> None:
        self.faults = list(faults) or [(keys, message)]
        super().__init__(self.faults[0][1])


REFUSALS = (Unreadable, RuleError)


def faults_of(error: Unreadable | RuleError, *keys: str | int) -> list[tuple[Keys, str]]:
    faults = error.faults if isinstance(error, Unreadable) else [((), error.message)]
    return [((*keys, *below), message) for below, message in faults]


class Report:
    """One file's problems, which refuse it, and its warnings, which do not."""

    def __init__(self, path: FilePath) -> None:
        self.path = path
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []

    def refuse(self, place: str, message: str) -> None:
        self.problems.append(self._problem(place, message))
        if len(self.problems) >= MOST_PROBLEMS:
            raise self.fatal(f"Reading stopped after {MOST_PROBLEMS:,} problems.")

    def warn(self, place: str, message: str) -> None:
        if len(self.warnings) < MOST_PROBLEMS:
            self.warnings.append(self._problem(place, message))

    def fatal(self, message: str, place: str = "") -> FileProblems:
        """The error to raise when reading cannot go on."""
        return FileProblems([*self.problems, self._problem(place, message)])

    def close(self) -> None:
        if self.problems:
            raise FileProblems(self.problems)

    def _problem(self, place: str, message: str) -> Problem:
        return Problem(os.fspath(self.path), place, message)


def dotted(keys: Keys) -> str:
    """ "season[2].factor", counting from 1 as people do."""
    return "".join(f"[{key + 1}]" if isinstance(key, int) else f".{cut(key)}" for key in keys).lstrip(".")


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}..."


def shown(value: object) -> str:
    """A value as a message quotes it: short, and on one line."""
    match value:
        case dict():
            return "A table of keys"
        case list():
            return "A list"
        case None:
            return "An empty value"
        case str():
            return repr(cut(value))
    return cut(str(value))


def nearest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    from difflib import get_close_matches  # slow to import, and a clean file never needs it

    spellings = {name.casefold(): name for name in known}
    close = get_close_matches(cut(word).casefold(), spellings, 1, likeness)
    return spellings[close[0]] if close else None


def hint(word: str, known: Iterable[str]) -> str:
    """ " Did you mean 'suite'?", or else the choices if they are few."""
    choices = list(known)
    if near := nearest(word, choices):
        return f" Did you mean {near!r}?"
    return f" There are: {', '.join(choices)}." if 0 < len(choices) <= MOST_SHOWN else ""
