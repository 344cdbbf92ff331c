"""What each country's post requires of an address. `google-i18n-address` knows, and is only ever asked."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize

from attrs import frozen

from frontdesk.domain.countries import country_code
from frontdesk.flows.engine.language import packaged_codes

_PARTS = {"street_address": "line1", "city": "city", "country_area": "region", "postal_code": "postal_code"}


@frozen(eq=False)
class Post:
    """The rules of one country. One that is not known has no code, and needs a street and a town."""

    code: str
    required: frozenset[str]
    regions: Mapping[str, str]  # the key of each, by every `plain` name; empty where none are listed
    _names: Mapping[str, str]
    example: str  # of a postal code
    has_code_first: bool  # as in "10115 Berlin"

    def region(self, name: str) -> str | None:
        return self.regions.get(plain(name))

    def has_codes(self) -> bool:
        return bool(_rules(self.code, "").postal_code_matchers)

    def is_code(self, postal_code: str, region: str = "") -> bool:
        """Whether the country has such a postal code, and in this region if that is a listed one."""
        whole, *local = _rules(self.code, self.region(region) or "").postal_code_matchers or [None]
        typed = postal_code.upper().removeprefix(f"{self.code}-")
        if whole is None:
            return any(map(str.isdigit, typed))
        return bool(whole.fullmatch(typed)) and all(start.match(typed) for start in local)

    def region_of(self, postal_code: str, like: str) -> str:
        """The one region that has this code, by its abbreviation if the region `like` is written so."""
        keys = [key for key in self._names if self.is_code(postal_code, key)]
        if len(keys) != 1:
            return ""
        return keys[0] if like in self._names or self.code in ("US", "CA", "AU") else self._names[keys[0]]


@lru_cache(maxsize=64)
def post_of(country: str) -> Post:
    code = iso_code(country) or (country.upper() if country.upper() in _territories("en") else "")
    try:
        rules = _rules(code, "")
    except ValueError:  # such as "EU"
        code, rules = "", _rules("", "")
    choices = rules.country_area_choices
    return Post(
        code,
        frozenset(_PARTS[name] for name in rules.required_fields if name in _PARTS),
        {plain(name): key for key, label in choices for name in (key, label, label.removeprefix("Co. "))},
        dict(sorted(choices, key=lambda choice: choice[1].isascii())),  # in Latin letters, if it has them
        next(iter(rules.postal_code_examples), ""),
        "%Z %C" in rules.address_latin_format,
    )


def iso_code(name: str) -> str | None:
    """That of the country with this name in any packaged language."""
    return (country_code(name) or _countries().get(plain(name), "")).upper() or None


def is_region(name: str) -> bool:
    """Whether any country has a region of this name."""
    is_known = post_of("US").region(name) is not None or plain(name) in _all_regions()
    return is_known and all(word.isalpha() for word in name.replace("-", " ").replace(".", " ").split())


def plain(name: str) -> str:
    """Without case, accents, spaces or marks."""
    return "".join(filter(str.isalnum, normalize("NFKD", name.casefold())))


@lru_cache(maxsize=512)
def _rules(code: str, region: str) -> Any:
    from i18naddress import get_validation_rules

    return get_validation_rules({"country_code": code, "country_area": region})


@cache
def _all_regions() -> frozenset[str]:
    from i18naddress import load_validation_data

    regions = (region for key, region in load_validation_data().items() if key.count("/") == 1)
    return frozenset(plain(it[form]) for it in regions for form in ("key", "name", "lname") if form in it)


@cache
def _countries() -> Mapping[str, str]:
    return {
        plain(name): code for language in packaged_codes() for code, name in _territories(language).items()
    }


def _territories(language: str) -> Mapping[str, str]:
    from babel import Locale

    return {
        code: name for code, name in Locale(language).territories.items() if re.fullmatch("[A-Z]{2}", code)
    }
