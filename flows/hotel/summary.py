"""Criteria, stays and lists, as a guest reads them."""

from collections.abc import Iterable
from decimal import Decimal

from frontdesk.domain.stays import Stay, format_date
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.hotel.state import TOPICS, Wishes


def series(items: Iterable[str], last: str = "and") -> str:
    *others, final = list(items) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def miles(distance: Decimal) -> str:
    return f"{distance.normalize():f} mile{'' if distance == 1 else 's'}"


def stay_values(stay: Stay) -> dict[str, str]:
    nights = counted(stay.nights, "night")
    return {
        "check_in": format_date(stay.check_in),
        "check_out": format_date(stay.check_out),
        "nights": nights,
    }


def summary(wishes: Wishes) -> list[Say]:
    known = [topic for topic in TOPICS if topic in wishes.answered or (topic == "dates" and wishes.check_in)]
    return [Say("criteria"), *(describe(topic, wishes) for topic in known)] if known else [Say("no_criteria")]


def describe(topic: str, wishes: Wishes) -> Say:
    match topic:
        case "dates":
            return _dates(wishes)
        case "budget":
            return _either("budget", min=wishes.min_nightly, max=wishes.max_nightly)
        case "room":
            return Say("room", room=wishes.room)
        case "amenities":
            return _either("amenities", wanted=series(wishes.amenities) or None)
    airport, centre = (
        None if one is None else miles(one) for one in (wishes.airport_miles, wishes.centre_miles)
    )
    return _either("distance", airport=airport, centre=centre)


def _dates(wishes: Wishes) -> Say:
    if wishes.check_in and wishes.check_out:
        return Say("dates", **stay_values(wishes.stay))
    if day := wishes.check_in or wishes.check_out:
        return Say("dates_check_in" if wishes.check_in else "dates_check_out", day=format_date(day))
    return Say("dates_nights", nights=counted(wishes.nights or 0, "night"))


def _either(topic: str, **values: object) -> Say:
    """The template is named for the values that are set: "budget_max", "budget_min_max", "budget_any"."""
    given = {name: value for name, value in values.items() if value is not None}
    return Say("_".join([topic, *(given or ["any"])]), **given)
