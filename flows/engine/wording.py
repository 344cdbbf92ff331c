"""Putting what a flow has decided into words, in the session's language."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from decimal import Decimal
from string import Formatter

from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money
from frontdesk.flows.engine.language import ENGLISH, Language
from frontdesk.flows.engine.parts import NEW_PARAGRAPH, Count, Country, Part, Say, Series, Text


def values_given(template: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


class Wording:
    """`wording(Say("tax"))` gives one sentence or label, and `wording(amount)` one value."""

    def __init__(
        self, templates: Mapping[str, str] | None = None, language: Language = ENGLISH, purpose: str = ""
    ) -> None:
        self._templates = language.sentences("engine") if templates is None else templates
        self.language = language
        self.purpose = self._templates.get("purpose", purpose)

    def __contains__(self, template: str) -> bool:
        return template in self._templates

    def names_under(self, prefix: str) -> list[str]:
        return sorted(name.removeprefix(prefix) for name in self._templates if name.startswith(prefix))

    def __call__(self, value: object) -> str:
        return str(self._worded(value))

    def parts(self, says: Iterable[Say | Part]) -> tuple[Part, ...]:
        """Sentences in a row become one paragraph."""
        parts: list[Part] = []
        paragraph = ""
        for said in says:
            if isinstance(said, Say):
                paragraph = _continued(paragraph, self._filled(said.template, said.values))
            elif said == NEW_PARAGRAPH:
                parts += [Text(paragraph)] if paragraph else []
                paragraph = ""
            elif isinstance(said, Text):
                paragraph = _continued(paragraph, said.text)
            else:
                parts += (Text(paragraph), said) if paragraph else (said,)
                paragraph = ""
        return (*parts, Text(paragraph)) if paragraph else tuple(parts)

    def _worded(self, value: object) -> object:
        """The commonest kinds come first."""
        if isinstance(value, str):
            return value
        if isinstance(value, Say):
            return self._filled(value.template, value.values)
        language = self.language
        if isinstance(value, Money):
            return language.money(value)
        if isinstance(value, Count):
            form = f"{value.noun}.{language.plural_form(value.count)}"
            template = self._templates[form if form in self._templates else f"{value.noun}.other"]
            return template.format(count=language.number(value.count))
        if isinstance(value, Series):
            items = [self(item) for item in value.items]
            return "; ".join(items) if value.last == ";" else language.series(items, value.last)
        if isinstance(value, date) and not isinstance(value, datetime):
            return language.day(value)
        if isinstance(value, Decimal):
            return language.number(value)
        if isinstance(value, Country):
            from babel import Locale

            return Locale.parse(language.locale).territories.get(value.code, value.code)
        if isinstance(value, RuleError):
            name = f"error.{value.code}"
            is_known = name in self and values_given(self._templates[name]) <= value.values.keys()
            return self._filled(name, value.values) if is_known else value.message
        return value

    def _filled(self, template: str, values: Mapping[str, object]) -> str:
        worded = {key: self._worded(member) for key, member in values.items()} if values else values
        return self._templates[template].format_map(worded)


def _continued(paragraph: str, text: str) -> str:
    if not (paragraph and text):
        return paragraph or text
    return paragraph + ("\n" if "\n" in paragraph or "\n" in text else " ") + text
