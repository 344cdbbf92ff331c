"""Criteria, stays and buttons, as a guest reads them."""

from collections.abc import Iterable
from decimal import Decimal

from frontdesk.domain.bookings import Reservation
from frontdesk.domain.stays import Stay
from frontdesk.flows.engine.commands import Aside, Command
from frontdesk.flows.engine.guidance import PERSON, menu_button
from frontdesk.flows.engine.parts import Button, Buttons, Count, Say, Series
from frontdesk.flows.hotel.commands import Book
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import TOPICS, Listed, Wishes


def button(scene: HotelScene, label: str, command: Command, **values: object) -> Button:
    return Button.of(scene.wording(Say(f"button.{label}", **values)), command)


def book_button(scene: HotelScene, hotel: str) -> Button:
    return button(scene, "book_hotel", Book(hotel), hotel=hotel)


def other_ways(scene: HotelScene) -> list[Button]:
    """The ways out of a search or a booking."""
    person = [menu_button("person", PERSON, scene)] if scene.facts.has_staff else []
    return [
        menu_button("start_over", Aside("start_over"), scene),
        *person,
        button(scene, "end", Aside("goodbye")),
    ]


def numbered(listed: Listed) -> Say:
    return Say("hotel_numbered", hotel=listed.name, number=listed.number)


def choices(scene: HotelScene, buttons: Iterable[Button]) -> Buttons:
    """With no rule reader, a guest in plain text picks one by its number."""
    return Buttons(tuple(buttons), numbered=not scene.wording.language.has_rules)


def miles(distance: Decimal) -> Count:
    return Count(distance, "mile")


def rooms_of(asked: Wishes | Reservation) -> object:
    """Their type, and how many if there are several."""
    if asked.room is None:
        return Count(asked.rooms, "rooms")
    return Say("several", count=asked.rooms, room=asked.room) if asked.rooms > 1 else asked.room


def place_of(reservation: Reservation) -> object:
    """The hotel, with the rooms if there are several."""
    hotel = reservation.hotel
    return (
        Say("hotel_with_rooms", hotel=hotel, room=rooms_of(reservation)) if reservation.rooms > 1 else hotel
    )


def stay_values(stay: Stay) -> dict[str, object]:
    return {"check_in": stay.check_in, "check_out": stay.check_out, "nights": Count(stay.nights, "night")}


def summary(wishes: Wishes) -> list[Say]:
    known = [topic for topic in TOPICS if topic in wishes.answered or (topic == "dates" and wishes.check_in)]
    return [Say("criteria"), *(describe(topic, wishes) for topic in known)] if known else [Say("no_criteria")]


def describe(topic: str, wishes: Wishes) -> Say:
    match topic:
        case "dates":
            return _dates(wishes)
        case "budget":
            return _as_given("budget", min=wishes.min_nightly, max=wishes.max_nightly)
        case "room":
            return Say("room", room=rooms_of(wishes))
        case "amenities":
            wanted = [*wishes.amenities, *(Series(group, "or") for group in wishes.either)]
            listed = Series(wanted, ";" if wishes.either else "and")
            return _as_given("amenities", wanted=listed if wanted else None)
    airport, centre = (
        None if limit is None else miles(limit) for limit in (wishes.airport_miles, wishes.centre_miles)
    )
    return _as_given("distance", airport=airport, centre=centre)


def _dates(wishes: Wishes) -> Say:
    if wishes.check_in and wishes.check_out:
        return Say("dates", **stay_values(wishes.stay))
    if day := wishes.check_in or wishes.check_out:
        return Say("dates_check_in" if wishes.check_in else "dates_check_out", day=day)
    return Say("dates_nights", nights=Count(wishes.nights or 0, "night"))


def _as_given(topic: str, **values: object) -> Say:
    """The template is named for the values that are set: "budget_max", "budget_min_max", "budget_any"."""
    given = {name: value for name, value in values.items() if value is not None}
    return Say("_".join([topic, *(given or ["any"])]), **given)
