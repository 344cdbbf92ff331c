"""Putting what a flow has decided into words, in the desk's language."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from string import Formatter

from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money
from frontdesk.flows.engine.language import ENGLISH, Language
from frontdesk.flows.engine.parts import Count, Part, Say, Series, Text


def values_given(template: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


class Wording:
    """`wording(Say("tax"))` gives one sentence or label, and `wording(amount)` one value."""

    def __init__(
        self,
        templates: Mapping[str, str] | None = None,
        language: Language = ENGLISH,
        purpose: str = "",
        *,
        formats_dates: bool = False,
    ) -> None:
        """A plain `Flow` is promised `str()` of a date or a decimal, so those are not formatted for it."""
        self._templates = language.sentences("engine") if templates is None else templates
        self._formats_dates = formats_dates
        self.language = language
        self.purpose = self._templates.get("purpose", purpose)

    def __contains__(self, template: str) -> bool:
        return template in self._templates

    def __call__(self, value: object) -> str:
        return str(self._worded(value))

    def parts(self, says: Iterable[Say | Part]) -> tuple[Part, ...]:
        """Sentences in a row become one paragraph."""
        parts: list[Part] = []
        for said in says:
            part = Text(self(said)) if isinstance(said, Say) else said
            if not isinstance(part, Text):
                parts.append(part)
            elif part.text and parts and isinstance(last := parts[-1], Text):
                gap = "\n" if "\n" in last.text or "\n" in part.text else " "
                parts[-1] = Text(last.text + gap + part.text)
            elif part.text:
                parts.append(part)
        return tuple(parts)

    def _worded(self, value: object) -> object:
        language = self.language
        match value:
            case str():
                return value
            case Say(template, values):
                return self._templates[template].format_map(
                    {key: self._worded(one) for key, one in values.items()}
                )
            case Series(items, ";"):
                return "; ".join(map(self, items))
            case Series(items, last):
                return language.series([self(item) for item in items], last)
            case Count(count, noun):
                form = f"{noun}.{language.plural_form(count)}"
                return self(Say(form if form in self else f"{noun}.other", count=language.number(count)))
            case RuleError():
                name = f"error.{value.code}"
                is_known = name in self and values_given(self._templates[name]) <= value.values.keys()
                return self(Say(name, **value.values)) if is_known else value.message
            case Money() if self._formats_dates or language is not ENGLISH:
                return language.money(value)
            case date() if self._formats_dates:
                return language.day(value)
            case Decimal() if self._formats_dates:
                return language.number(value)
        return value
