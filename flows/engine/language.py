"""A language: a folder of sentences, of words for yes and no, and of formats."""

import os
import tomllib
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

from frontdesk.domain.money import Money
from frontdesk.domain.stays import format_date
from frontdesk.flows.consent import Consent
from frontdesk.flows.text.words import words_of

_PACKAGED = Path(__file__).parent.with_name("languages")


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        self._folder = _PACKAGED / code
        self._files: dict[str, dict[str, Any]] = {}

    @property
    def has_rules(self) -> bool:
        """Whether the rule readers can read it."""
        return self.code == "en"

    def sentences(self, section: str) -> dict[str, str]:
        return {name: text for name, text in self._file(section).items() if isinstance(text, str)}

    def spare(self, section: str) -> Mapping[str, Sequence[str]]:
        """The values that each sentence is given, though its own wording does not use them."""
        return dict(self._file(section).get("spare", {}))

    @cached_property
    def consent(self) -> Consent:
        return Consent(self._file("consent"))

    def aside(self, text: str) -> str | None:
        """The kind of `Aside` that the message is, if any."""
        from frontdesk.flows.english.repairs import read_repair

        repair = read_repair(text)
        return repair.value if repair else None

    def is_refusal(self, text: str) -> bool:
        from frontdesk.flows.english.answers import is_refusal

        return is_refusal(text)

    def verbs_in(self, text: str) -> set[str]:
        """The message's words that may stop the conversation, but may as well ask for a job: "cancel"."""
        return {"cancel", "stop", "undo", "withdraw", "skip", "drop", "leave", "quit", "reset"} & {
            *words_of(text)
        }

    def numbers_in(self, text: str) -> Collection[Decimal]:
        from frontdesk.flows.english.numbers import numbers_in

        return numbers_in(text)

    def money(self, amount: Money) -> str:
        return str(amount)

    def day(self, day: date) -> str:
        return format_date(day)

    def number(self, number: int | Decimal) -> str:
        return f"{Decimal(number).normalize():,f}"

    def plural_form(self, number: int | Decimal) -> str:
        return "one" if number == 1 else "other"

    def series(self, items: Sequence[str], last: str) -> str:
        return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)

    def _file(self, name: str) -> dict[str, Any]:
        if name not in self._files:
            self._files[name] = tomllib.loads((self._folder / f"{name}.toml").read_text("utf-8"))
        return self._files[name]


ENGLISH = Language("en")


def open_language(where: str | os.PathLike[str]) -> Language:
    return ENGLISH if where == "en" else Language(os.fspath(where))
