"""What a language's folder lacks or has wrong, measured against the packaged English."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple

from frontdesk.flows.engine.language import ENGLISH, Language
from frontdesk.flows.engine.wording import values_given
from frontdesk.flows.text.answers import ASIDES
from frontdesk.flows.text.consent_grammar import GIVEN_PARTS, INSTRUCTION_KINDS, YES_KINDS
from frontdesk.ports.errors import SetupError

_NOT_SENTENCES = ("language", "consent", "answers", "rewording")
_DEEPEST = 30  # parts within parts, and brackets within brackets
_MOST_EXPANDED = 200_000  # characters of one rule, with its parts written out
_NUMBER_TEXTS = ("and", "point", "half", "minus", "articles")


class Fault(NamedTuple):
    file: Path
    key: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}: {self.key}: {self.message}"


def sections() -> list[str]:
    """The files of sentences that a complete language has."""
    return sorted(path.stem for path in ENGLISH.folder.glob("*.toml") if path.stem not in _NOT_SENTENCES)


def template_fault(template: str, given: set[str]) -> str | None:
    """What is wrong with a template, as the rest of a sentence about it."""
    try:
        found = list(Formatter().parse(template))
    except ValueError as error:
        return f"is not well formed: {error}."
    # A format that does not suit its value would fail only in some later turn, perhaps after an effect.
    if any(spec or conversion for _, _, spec, conversion in found):
        return "is not well formed: a value is written {name}, with no : or !."
    unknown, has = values_given(template) - given, ", ".join(sorted(given)) or "none"
    return f"has no value {min(unknown)!r}. It has: {has}." if unknown else None


def faults_in(language: Language, needed: Iterable[str]) -> list[Fault]:
    """Those of its settings and grammars, and of the sections that are `needed`."""
    settings = list(_settings(language))
    found = [*settings, *_consent(language), *_answers(language)]
    # Without a sound locale there is no telling which plural forms it needs.
    forms = {"other"} if settings else {"other", *map(language.plural_form, range(200))}
    for section in needed:
        english, theirs = ENGLISH.sentences(section), language.sentences(section)
        nouns = [name.removesuffix(".other") for name in english if name.endswith(".other")]
        wanted = [name for name in english if name.rpartition(".")[0] not in nouns]
        wanted += [f"{noun}.{form}" for noun in nouns for form in sorted(forms)]
        for name in wanted:
            if name not in theirs:
                message = f"It is missing. In English it is {_original(english, name)!r}."
                found.append(Fault(language.path(section), name, message))
        found += sentence_faults(language, section, theirs, english, ENGLISH.spare(section))
    return found


def refuse(faults: Sequence[Fault]) -> None:
    if faults := list(dict.fromkeys(faults)):
        more = f" There are {len(faults) - 1:,} more: `frontdesk check --language` lists them."
        raise SetupError("bad_language", f"{faults[0]}{more if len(faults) > 1 else ''}")


def sentence_faults(
    language: Language,
    section: str,
    sentences: Mapping[str, str],
    originals: Mapping[str, str],
    spare: Mapping[str, Iterable[str]],
) -> Iterator[Fault]:
    """A sentence may use only the values that its original is given."""
    for name, template in sentences.items():
        if (original := _original(originals, name)) is not None:
            given = values_given(original)
            counted = ["count"] if f"{name.rpartition('.')[0]}.other" in originals else []
            if message := template_fault(template, {*given, *counted, *spare.get(name, ())}):
                yield Fault(language.path(section), name, f"It {message}")


def strays_in(language: Language) -> Iterator[Fault]:
    """Sentences that nothing packaged says. They may be misspelt, or belong to a user's own job."""
    for section in sections():
        for name in language.users_sentences(section):
            if _original(ENGLISH.sentences(section), name) is None:
                message = "No packaged sentence has this name, so only a job of your own can use it."
                yield Fault(language.path(section), name, message)


def _original(originals: Mapping[str, str], name: str) -> str | None:
    return originals.get(name, originals.get(f"{name.rpartition('.')[0]}.other"))


def _settings(language: Language) -> Iterator[Fault]:
    path, data = language.path("language"), language.file("language")
    try:
        language.formats  # noqa: B018
    except ValueError:
        yield Fault(path, "locale", f'It is a locale such as "fr" or "pt_BR", not {language.locale!r}.')
    if language.base and language.base.has_rules and not language.has_rules:
        yield Fault(path, "extends", "Only an English locale can extend en, or an English yes would spend.")
    for key in data.keys() - {"locale", "extends", "numbers"}:
        yield Fault(path, key, "The keys are locale, extends and numbers.")
    numbers = data.get("numbers", {})
    for key, value in numbers.items() if isinstance(numbers, dict) else [("", None)]:
        if key in ("words", "scales"):
            if not isinstance(value, dict) or not all(type(member) is int for member in value.values()):
                yield Fault(path, f"numbers.{key}", "It is a table of words and their whole numbers.")
        elif key != "compounds" and not (key in _NUMBER_TEXTS and isinstance(value, str)):
            yield Fault(
                path, f"numbers.{key}", f"It holds words, scales, compounds, {', '.join(_NUMBER_TEXTS)}."
            )


def _consent(language: Language) -> Iterator[Fault]:
    path, data = language.path("consent"), language.file("consent")
    acts = data.get("acts") if isinstance(data.get("acts"), dict) else {}
    tables = data | {f"acts.{act}": listed for act, listed in (acts or {}).items()}
    needs = {"yes": ["word"], "parts": ["courtesy"]}
    needs |= {f"acts.{act}": ["verb"] for act in ("book", "return", "cancel", *(acts or ()))}
    needs |= {name: [] for name in ("book", "return", "names", "reasons") if name in data}
    if shapeless := list(_tables(path, tables, needs)):
        yield from shapeless
        return
    parts = data["parts"] | dict.fromkeys(GIVEN_PARTS, "@nothing")
    kinds = {"yes": YES_KINDS, "book": INSTRUCTION_KINDS, "return": INSTRUCTION_KINDS}
    for name in needs.keys() - {"names", "reasons"}:
        yield from _rules(path, name, tables[name], parts, kinds.get(name))
    for key, phrases in data.get("names", {}).items():
        if re.search("[{}]", phrases.replace("{}", "")):
            yield Fault(path, f"names.{key}", "Only {} may stand for a value.")


def _answers(language: Language) -> Iterator[Fault]:
    path, data = language.path("answers"), language.file("answers")
    needs = {"no": ["refusal"], "asides": list(ASIDES), "words": ["no", "negations", "verbs"]}
    if shapeless := list(_tables(path, {"parts": {}} | data, needs | {"parts": [], "picking": []})):
        yield from shapeless
        return
    parts = data.get("parts", {})
    yield from _rules(path, "no", data["no"], parts, ("refusal", "filler"))
    yield from _rules(path, "asides", data["asides"], parts, (*ASIDES, "filler"))
    yield from _rules(path, "", {"question": str(data.get("question", "@nothing"))}, parts, None)


def _tables(path: Path, data: Mapping[str, Any], needs: Mapping[str, list[str]]) -> Iterator[Fault]:
    for name, keys in needs.items():
        if not isinstance(table := data.get(name, {}), dict):
            yield Fault(path, name, "It must be a table.")
            continue
        yield from (Fault(path, f"{name}.{key}", "It is missing.") for key in keys if key not in table)
        for key, value in table.items():
            if not isinstance(value, str):
                yield Fault(path, f"{name}.{key}", "It must be a string.")


def _rules(
    path: Path, table: str, rules: Mapping[str, str], parts: Mapping[str, str], kinds: Iterable[str] | None
) -> Iterator[Fault]:
    for kind, rule in rules.items():
        key = f"{table}.{kind}".lstrip(".")
        if kinds is not None and kind not in kinds:
            yield Fault(path, key, f"The kinds of rule here are {', '.join(kinds)}.")
        elif message := _rule_fault(rule, parts):
            yield Fault(path, key, message)


def _rule_fault(rule: str, parts: Mapping[str, str]) -> str | None:
    for _ in range(_DEEPEST):
        if len(rule) > _MOST_EXPANDED:
            break
        try:
            rule = re.sub("<([^<>]*)>", lambda found: f"({parts[found[1]]})", rule)
        except KeyError as error:
            return f"There is no part {error}."
    if "<" in rule:
        return "Its parts refer to themselves, or are too long."
    brackets = re.sub(r"[^()\[\]{}]", "", rule)
    for _ in range(_DEEPEST):
        brackets = brackets.replace("()", "").replace("[]", "").replace("{}", "")
    if brackets:
        return f"Its brackets do not match, or are nested more than {_DEEPEST} deep."
    return None if rule.strip() else "It is empty."
