"""Public holidays from the `holidays` package, which is imported only when a night is first priced."""

from collections import Counter
from datetime import date
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

from attrs import frozen

from frontdesk.adapters.files.problems import Unreadable, hint

_LOADING = Lock()  # the package imports its countries lazily, and a calendar fills itself as it is read


@frozen
class PublicHolidays:
    """A country's holidays of any year, observed days included, and any days of the hotel's own."""

    country: str
    subdivision: str | None = None
    also: frozenset[date] = frozenset()

    def __attrs_post_init__(self) -> None:
        if self.subdivision is not None or not _surely_listed(self.country):
            _check(self.country, self.subdivision)

    def __contains__(self, day: object) -> bool:
        if not isinstance(day, date):
            return False
        return day in self.also or day in _holidays(self.country, self.subdivision, day.year)

    def left_out(self, year: int) -> list[str]:
        """For want of a subdivision: the holidays that at least half of the country's subdivisions keep."""
        if self.subdivision is not None:
            return []
        with _LOADING:
            import holidays

            regions = [
                holidays.country_holidays(self.country, subdivision, year, language="en_US")
                for subdivision in holidays.country_holidays(self.country).subdivisions
            ]
        kept = Counter(day for region in regions for day in region)
        names = {day: name for region in regions for day, name in region.items()}
        days = sorted(day for day, count in kept.items() if 2 * count >= len(regions) and day not in self)
        return list(dict.fromkeys(names[day] for day in days))


@cache
def _holidays(country: str, subdivision: str | None, year: int) -> frozenset[date]:
    with _LOADING:
        import holidays

        # The years beside it too: a New Year's Day on a Saturday is observed in the old year.
        years = range(year - 1, year + 2)
        return frozenset(holidays.country_holidays(country, subdivision, years, observed=True))


def _surely_listed(country: str) -> bool:
    """A look at the package's list of countries without importing it. Any doubt goes to `_check`."""
    spec = find_spec("holidays")
    if spec is None or spec.origin is None or len(country) != 2:
        return False
    try:
        return f', "{country}", "' in Path(spec.origin).with_name("registry.py").read_text("utf-8")
    except OSError:
        return False


def _check(country: str, subdivision: str | None) -> None:
    with _LOADING:
        import holidays
        from holidays.registry import COUNTRIES

        names = {name.upper(): code for name, code, *_ in COUNTRIES.values()}
        if not any(country in codes for _, *codes in COUNTRIES.values()):
            code = names.get(country.replace(" ", ""))
            advice = f" Did you mean {code!r}?" if code else hint(country, names.values())
            raise Unreadable(f"{country!r} is not a country code with known holidays.{advice}", "country")
        try:
            holidays.country_holidays(country, subdivision)
        except NotImplementedError:
            advice = hint(subdivision or "", holidays.country_holidays(country).subdivisions)
            raise Unreadable(
                f"{country} has no subdivision {subdivision!r}.{advice}", "subdivision"
            ) from None
