"""The usual names of some countries, so that "USA" and "US" are one. Any other is compared as written."""

from frontdesk.domain.words import folded

_NAMES = {
    "us": ("usa", "united states", "united states of america", "estados unidos", "ee uu"),
    "ca": ("canada", "canadá", "kanada"),
    "mx": ("mexico", "méxico", "mexiko"),
    "gb": ("uk", "united kingdom", "great britain"),
    "au": ("australia",),
    "de": ("germany", "deutschland", "alemania"),
    "at": ("austria", "österreich"),
    "ch": ("switzerland", "schweiz"),
    "es": ("spain", "españa", "spanien"),
}
_CODES = {name.replace(" ", ""): code for code, names in _NAMES.items() for name in (code, *names)}


def country_code(name: str) -> str | None:
    """The ISO code in lower case, if the name or code is a listed one."""
    return _CODES.get("".join(filter(str.isalpha, name.casefold())))


def country_key(name: str) -> str:
    """Equal for two ways of writing one country."""
    return country_code(name) or folded(name)
