"""A language: a folder of sentences, of words for yes, no and the asides, and a locale for its formats."""

import os
import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from frontdesk.domain.money import Money
from frontdesk.flows.text.answers import Answers
from frontdesk.flows.text.consent_grammar import ConsentGrammar
from frontdesk.flows.text.formats import Formats
from frontdesk.flows.text.numerals import Numerals
from frontdesk.flows.text.picker import ROLES, Picker, Thing, Vocabulary, is_plural, nouns_of
from frontdesk.flows.text.words import Scan, fold, words_of
from frontdesk.ports.errors import SetupError

PACKAGED = Path(__file__).parent.with_name("languages")
LARGEST_FILE = 1_000_000  # bytes
_NEGATION_REACH = 5  # words


def packaged_codes() -> list[str]:
    return sorted(path.parent.name for path in PACKAGED.glob("*/language.toml"))


class Language:
    """A packaged language, by its code, or a user's folder. Each file is read when it is first needed."""

    def __init__(self, where: str | os.PathLike[str]) -> None:
        self.is_packaged = where in packaged_codes()
        self.folder = PACKAGED / where if self.is_packaged else Path(where)
        if not (self.folder / "language.toml").is_file():
            codes = ", ".join(packaged_codes())
            message = f"A language is {codes}, or a folder with a language.toml, not {os.fspath(where)!r}."
            raise SetupError("unknown_language", message)
        self._own: dict[str, dict[str, Any]] = {}
        self._merged: dict[str, dict[str, Any]] = {}

    @cached_property
    def base(self) -> "Language | None":
        """The packaged language that supplies whatever this folder leaves out."""
        code = self.own_file("language").get("extends")
        if code is not None and code not in packaged_codes():
            codes = ", ".join(packaged_codes())
            raise SetupError("bad_language", f"{self.path('language')}: extends: It is one of {codes}.")
        return None if code is None else _packaged(code)

    @cached_property
    def locale(self) -> str:
        """As Babel spells it: "es", "de_CH"."""
        return str(self.file("language").get("locale", "")).replace("-", "_")

    @cached_property
    def code(self) -> str:
        return self.locale.partition("_")[0]

    @property
    def has_rules(self) -> bool:
        """Whether the rule readers can read it."""
        return self.code == "en"

    def sentences(self, section: str) -> dict[str, str]:
        return _sentences(self.file(section))

    def users_sentences(self, section: str) -> dict[str, str]:
        """Only those that a user's folder holds."""
        return {} if self.is_packaged else _sentences(self.own_file(section))

    def spare(self, section: str) -> Mapping[str, Sequence[str]]:
        """The values that each sentence is given, though its own wording does not use them."""
        return dict(self.file(section).get("spare", {}))

    @cached_property
    def consent(self) -> ConsentGrammar:
        return ConsentGrammar(self.file("consent"), self._same_options)

    @property
    def _same_options(self) -> list[list[tuple[str, ...]]]:
        listed = self.file("answers").get("picking", {}).get("same_options", "")
        return [[words_of(option.strip()) for option in same.split(",")] for same in listed.split(";")]

    @cached_property
    def answers(self) -> Answers:
        return Answers(self.file("answers"), self.consent)

    @cached_property
    def formats(self) -> Formats:
        """Raises ValueError for a locale that Babel does not know."""
        if self.locale == "en":
            return Formats()
        from frontdesk.flows.text.babel_formats import BabelFormats

        return BabelFormats(self.locale)

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals(self.file("language").get("numbers", {}), *self.formats.number_marks)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        listed, names = self.file("answers").get("picking", {}), self.consent.wordings

        def phrases(text: str) -> list[tuple[str, ...]]:
            return [words_of(phrase.strip()) for phrase in text.split(",")]

        return Vocabulary(
            {phrase: role for role in ROLES for phrase in phrases(listed.get(role, "")) if phrase},
            {fold(word): place for place, word in enumerate(names("ordinals"), 1)},
            {fold(word): number for number, word in enumerate(names("numbers"), 1)},
            self._same_options,
            self.formats,
            frozenset(map(fold, names("both"))),
        )

    def picker(
        self,
        things: Iterable[Thing],
        *,
        numbers: Iterable[int] | None = None,
        ordinary: frozenset[str] = frozenset(),
    ) -> Picker:
        return _picker(self, tuple(things), None if numbers is None else tuple(numbers), ordinary)

    def aside(self, text: str) -> str | None:
        """The kind of `Aside` that the message is, if any."""
        return self.answers.aside(text)

    def is_yes_or_no(self, text: str) -> bool:
        return self.consent.plain_yes(text, ("book", "return")) is not None or self.is_refusal(text)

    def is_refusal(self, text: str) -> bool:
        return self.answers.is_refusal(text)

    def verbs_in(self, text: str) -> set[str]:
        """The message's words that may stop the conversation, but may as well ask for a job: "cancel".

        A flow names its acts in English, so a word that means one brings that name too.
        """
        verbs = self.answers.verbs_in(text)
        return verbs | self.consent.acts_meant_by(verbs) if verbs else verbs

    def numbers_in(self, text: str, counted: str = "") -> Collection[Decimal]:
        """`counted` is the name of a field, such as "extra_bags", for which "a bag" is one."""
        return self.numerals.values_in(text, [word for word in nouns_of(counted) if not is_plural(word)])

    def negates(self, text: str, verbs: Collection[str]) -> bool:
        """Whether one of these verbs follows a "not" in its clause, as in "please don't cancel it"."""
        scan, roles = Scan(text), self.vocabulary.roles
        return any(
            roles.get((scan.words[at],)) == "leaving_out"
            and any(word in verbs for word in scan.words[at + 1 : min(at + _NEGATION_REACH, clause.stop)])
            for clause in scan.clauses()
            for at in clause
        )

    def money(self, amount: Money) -> str:
        return self.formats.money(amount)

    def day(self, day: date) -> str:
        return self.formats.day(day)

    def number(self, number: int | Decimal) -> str:
        return self.formats.number(number)

    def plural_form(self, number: int | Decimal) -> str:
        return self.formats.plural_form(number)

    def series(self, items: Sequence[str], last: str) -> str:
        return self.formats.series(items, last)

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.toml"

    def file(self, name: str) -> dict[str, Any]:
        """One of the folder's files, laid over that of the language which it extends."""
        if name not in self._merged:
            self._merged[name] = _overlaid(self.base.file(name) if self.base else {}, self.own_file(name))
        return self._merged[name]

    def own_file(self, name: str) -> dict[str, Any]:
        if name not in self._own:
            self._own[name] = _read(self.path(name))
        return self._own[name]


@lru_cache(maxsize=256)
def _picker(
    language: Language, things: tuple[Thing, ...], numbers: tuple[int, ...] | None, ordinary: frozenset[str]
) -> Picker:
    return Picker(things, language.vocabulary, numbers=numbers, ordinary=ordinary)


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise SetupError("bad_language", f"{path}: A file may have at most {LARGEST_FILE:,} bytes.")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError:
        raise SetupError("bad_language", f"{path}: It is not UTF-8. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise SetupError("bad_language", f"{path}: {error}.") from None


def _sentences(file: Mapping[str, Any]) -> dict[str, str]:
    """`night.one = "..."` is a table to TOML, and means the same as `"night.one" = "..."`."""
    found = {name: text for name, text in file.items() if isinstance(text, str)}
    for name, table in file.items():
        if isinstance(table, dict) and name != "spare":
            found |= {f"{name}.{key}": text for key, text in _sentences(table).items()}
    return found


def _overlaid(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    tables = [key for key in over if isinstance(over[key], dict) and isinstance(under.get(key), dict)]
    return under | over | {key: _overlaid(under[key], over[key]) for key in tables}


@cache
def _packaged(code: str) -> Language:
    return Language(code)


ENGLISH = _packaged("en")


def open_language(where: str | os.PathLike[str]) -> Language:
    """A packaged language is shared by every desk. A folder is read afresh, and `wording_for` checks it."""
    if not isinstance(where, str | os.PathLike):
        raise SetupError("unknown_language", f"A language is a code or a folder's path, not {where!r}.")
    return _packaged(where) if where in packaged_codes() else Language(where)
