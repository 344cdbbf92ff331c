"""What can be read in any language with no model: a label, numeric dates, a bare number, an email, a name."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from frontdesk.domain.comparison import ASPECTS
from frontdesk.domain.currencies import SYMBOLS
from frontdesk.domain.guests import EMAIL_IN_TEXT, Guest, is_email
from frontdesk.flows.engine.commands import Command, Reading
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Clarify,
    Compare,
    FindBooking,
    Search,
    SetCriteria,
    SetGuest,
    ShowCriteria,
)
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import Finding, Registering, picker_of
from frontdesk.flows.text.words import fold, words_of

_LONGEST = 300  # characters
_DATE = re.compile(r"(?<![\d./])(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?(?:[./](?:\d{4}|\d\d))?)(?![\d/]|\.\d)\.?")
_REFERENCE = re.compile(r"[\w-]*\d[\w-]*")
_NAME = re.compile(r"[^\W\d_]+(?:(?:[ '’-]|\. ?)[^\W\d_]+){0,5}")
_LABELS: dict[str, Command] = {
    "button.any_budget": SetCriteria(no_preference=("min", "max")),
    "button.any_amenities": SetCriteria(no_preference=("amenities",)),
    "button.any_distance": SetCriteria(no_preference=("airport", "centre")),
    "button.search": Search(),
    "button.back": Search(),
    "button.previous": Search("previous"),
    "button.more": Search("next"),
    "button.compare": Compare(),
    "button.cancel": CancelBooking(),
    "typed.cancel": CancelBooking(),
    "typed.criteria": ShowCriteria(),
    "typed.search": Search(),
    **{f"typed.{aspect}": Compare(on=aspect) for aspect in ASPECTS},
}
_WAIVERS = {topic: _LABELS[f"button.any_{topic}"] for topic in ("budget", "amenities", "distance")}


def read_bare_answer(text: str, scene: HotelScene, today: date) -> Reading:
    """A reading is sure only where it accounts for every word, so a model gets all the rest."""
    text = text.strip()
    if len(text) > _LONGEST or not (said := _key(text)):
        return Reading()
    if command := next((command for label, command in _labels(scene) if _key(label) == said), None):
        return Reading((command,), sure=True)
    state = scene.state
    page = (
        state.results.page
        if state.results and not (state.topic or isinstance(state.phase, Registering))
        else ()
    )
    if len(chosen := picker_of(page, scene.wording.language).chosen(text)) == 1:
        return Reading((Book(chosen[0].key),), sure=True)
    return (
        _email(text, scene)
        or _number(text, scene)
        or _dates(text, scene, today)
        or _features(said, scene)
        or _other(text, scene)
    )


def _key(text: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(text) if word not in '.,!¡"')


def _labels(scene: HotelScene) -> Iterator[tuple[str, Command]]:
    state, wording = scene.state, scene.wording
    for name, command in _LABELS.items():
        if not isinstance(command, CancelBooking) or state.booking:  # else "cancel" is "never mind"
            yield from ((label, command) for label in wording(Say(name)).split(","))
    yield from ((room, SetCriteria(room=room)) for room in scene.facts.inventory.tariff.rooms)


def _email(text: str, scene: HotelScene) -> Reading | None:
    text = text.replace("’", "'")
    emails = [address.lstrip("'.") for address in re.findall(EMAIL_IN_TEXT, text) if is_email(address)]
    phase, rest = scene.state.phase, text.replace(emails[0], " ") if emails else text
    references = _REFERENCE.findall(rest)
    is_whole = not any(map(str.isalnum, _REFERENCE.sub("", rest)))
    if len(emails) > 1 or len(references) > 1:
        return None
    email, number = next(iter(emails), None), next(iter(references), None)
    if isinstance(phase, Registering):
        return Reading((SetGuest(email=email),), is_whole and not number) if email else None
    if scene.facts.inventory.finds_bookings and (email or (number and isinstance(phase, Finding))):
        return Reading((FindBooking(number, email),), is_whole)
    return None


def _number(text: str, scene: HotelScene) -> Reading | None:
    state, numerals = scene.state, scene.wording.language.numerals
    figures = fold(text)
    if state.topic == "budget":
        currency = scene.facts.inventory.tariff.currency
        figures = figures.replace(fold(currency), "").replace(fold(SYMBOLS.get(currency) or currency), "")
    values = [numerals.figure(figure.strip(" .")) for figure in figures.split("-")]
    match state.topic, values:
        case "budget", [Decimal() as most]:
            return Reading((SetCriteria(max_nightly=most),), sure=True)
        case "budget", [Decimal() as least, Decimal() as most]:
            return Reading((SetCriteria(min_nightly=least, max_nightly=most),), sure=True)
        case "distance", [Decimal() as miles]:
            return Reading((SetCriteria(airport_miles=miles, centre_miles=miles),), sure=True)
        case "dates", [Decimal() as nights] if text.isdecimal() and state.wishes.check_in:
            return Reading((SetCriteria(nights=int(nights)),), sure=True)
        case None, [Decimal() as party] if text.isdecimal() and _lacks(scene) == "party":
            return Reading((SetGuest(party=int(party)),), sure=True)
    return None


def _dates(text: str, scene: HotelScene, today: date) -> Reading | None:
    """Two dates are a stay, and one answers the question that was asked."""
    written, wishes = _DATE.findall(text), scene.state.wishes
    if not (len(written) == 2 or (len(written) == 1 and scene.state.topic == "dates")):
        return None
    is_checkout = len(written) == 1 and wishes.check_in is not None and wishes.check_out is None
    days = [wishes.check_in] if is_checkout and wishes.check_in else []
    for figure in written:
        try:
            days.append(_day(figure, scene.wording.language.formats.date_order, days[-1] if days else today))
        except ValueError:
            return Reading((Clarify("no_such_day", (figure,)),))
    command = SetCriteria(check_out=days[1]) if is_checkout else SetCriteria(days[0], (*days, None)[1])
    return Reading((command,), sure=not any(map(str.isalnum, _DATE.sub("", text))))


def _day(written: str, order: str, after: date) -> date:
    """With no year, it is the next such day."""
    if "-" in written:
        return date.fromisoformat(written)
    figures = [int(figure) for figure in re.split("[./]", written)]
    part = dict(zip(order if len(figures) == 3 else order.replace("y", ""), figures, strict=True))
    year = part.get("y", after.year + ((part["m"], part["d"]) < (after.month, after.day)))
    return date(year + 2000 * (year < 100), part["m"], part["d"])


def _features(said: tuple[str, ...], scene: HotelScene) -> Reading | None:
    """A list of amenities as the catalog names them, and nothing else: any other word could negate one."""
    joiner = _key(scene.wording.language.series(["", ""], "and"))
    rest, found = f" {' '.join(said)} ", []
    for amenity in sorted(scene.facts.inventory.amenities.entries, key=len, reverse=True):
        if (phrase := f" {' '.join(_key(amenity))} ") in rest:
            rest = rest.replace(phrase, " ")
            found.append(amenity)
    is_whole = found and set(rest.split()) <= set(joiner)
    return Reading((SetCriteria(add=tuple(sorted(found))),), sure=True) if is_whole else None


def _other(text: str, scene: HotelScene) -> Reading:
    language, topic = scene.wording.language, scene.state.topic
    if language.aside(text):
        return Reading()
    if language.is_refusal(text):
        return Reading((_WAIVERS[topic],) if topic in _WAIVERS else ())
    if _lacks(scene) == "name" and _NAME.fullmatch(text) and language.consent.plain_yes(text) is None:
        return Reading((SetGuest(name=text),))
    return Reading()


def _lacks(scene: HotelScene) -> str | None:
    """The detail that the guest has just been asked for."""
    lacking = (scene.state.guest or Guest()).lacks(scene.facts.inventory.tariff.guest_details)
    return lacking[0] if lacking and isinstance(scene.state.phase, Registering) else None
