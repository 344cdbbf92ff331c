"""Answering what was understood but cannot be acted on: naming the fault, or asking for the missing half."""

from decimal import Decimal

from attrs import evolve

from frontdesk.domain.money import exact
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Buttons, Say, Series
from frontdesk.flows.hotel.commands import Clarify
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.questions import amenity_list, ask_for, terms
from frontdesk.flows.hotel.results import not_listed, who_has
from frontdesk.flows.hotel.state import (
    TOPICS,
    Asked,
    Booked,
    Browsing,
    Comparing,
    Holding,
    Registering,
    State,
)
from frontdesk.flows.hotel.summary import book_button, miles

_FOLLOWED_UP = {
    "which_room": "room",
    "which_amenity": "amenities",
    "how_near": "distance",
    "which_place": "distance",
}
_ANSWERED_BY_THE_QUESTION = {"list_rooms": "room", "list_amenities": "amenities"}


def clarify(command: Clarify, scene: HotelScene) -> Decision[State]:
    state, inventory, point = scene.state, scene.facts.inventory, command.point
    first = next(iter(command.about), "")
    if point == "terms":
        return Decision(state, [terms(inventory.tariff)])
    if point == "who_has":
        return Decision(state, _about_amenities(command.about, scene))
    if isinstance(state.phase, Booked):
        return Decision(state, [Say("already_booked")])
    if point == "change":
        return ask_out_of_turn(first if first in TOPICS else TOPICS[0], scene)
    if point in ("which_hotel", "not_booking"):
        return _about_hotels(command, scene)
    if point in _FOLLOWED_UP:
        return _follow_up(command, first, scene)
    if _ANSWERED_BY_THE_QUESTION.get(point) == state.step:
        return Decision(state)
    rooms, currency = Series(inventory.tariff.rooms, "or"), inventory.tariff.currency
    say = Say(point, what=first, rooms=rooms, amenities=amenity_list(inventory), currency=currency)
    if point == "what_to_change":
        return Decision(_released(state), [say], ask=False)
    return Decision(state, [say])


def ask_out_of_turn(topic: str, scene: HotelScene) -> Decision[State]:
    """The old value stands until a new one is given, and so do the results."""
    state = evolve(_released(scene.state), asked=Asked(topic))
    return Decision(state, ask_for(topic, scene), ask=False)


def _about_amenities(amenities: tuple[str, ...], scene: HotelScene) -> list[Say]:
    """With no results on show, the question is about the hotel booked, or else about them all."""
    booking, inventory = scene.state.booking, scene.facts.inventory
    booked = booking and inventory.by_name.get(booking.reservation.hotel)
    return who_has(amenities, [booked] if booked else inventory.hotels)


def _follow_up(command: Clarify, first: str, scene: HotelScene) -> Decision[State]:
    state, topic = scene.state, _FOLLOWED_UP[command.point]
    distance = exact(first) if command.point == "which_place" else Decimal(0)
    place = "airport" if first == "airport" else "centre"
    later = Say("in_a_moment", topic=Say(f"topic.{topic}"))
    say = Say(
        command.point,
        options=Series(command.about, "or"),
        place=Say(f"place.{place}"),
        distance=miles(distance),
    )
    if (missing := state.wishes.missing) and TOPICS.index(missing) < TOPICS.index(topic):
        # Its own turn will come, unless the message has also answered it.
        return Decision(state, [say if topic in state.wishes.answered else later])
    halves = {"how_near": Asked(topic, place), "which_place": Asked(topic, miles=distance)}
    asked = halves.get(command.point, Asked(topic, options=command.about))
    return Decision(evolve(_released(state), asked=asked), [say], ask=False)


def _about_hotels(command: Clarify, scene: HotelScene) -> Decision[State]:
    state, results = _released(scene.state), scene.state.results
    if results is None:
        return Decision(state, [Say("not_booking")])
    kind = Comparing if isinstance(state.phase, Comparing) else Browsing
    shown = [listed for hotel in command.about if (listed := results.listed(hotel))]
    names = tuple(listed.name for listed in shown) if len(shown) > 1 else ()
    state = state.at(kind(evolve(results, spoken_of=names)))
    if command.point == "not_booking":
        return Decision(state, [Say("not_booking")])
    if not command.about:
        return Decision(state, [Say("which_to_book")], ask=False)
    if not names:
        absent = [hotel for hotel in command.about if not results.listed(hotel)]
        return Decision(state, [not_listed(absent[0], scene) if shown and absent else Say("unknown_hotel")])
    options = Series(
        [Say("hotel_numbered", hotel=listed.name, number=listed.number) for listed in shown], "or"
    )
    buttons = Buttons(tuple(book_button(scene, listed.name) for listed in shown))
    return Decision(state, [Say("which_hotel", options=options), buttons], ask=False)


def _released(state: State) -> State:
    """Once another question has been asked, a yes is no longer a yes to the quote."""
    return (
        state.at(Browsing(state.phase.results)) if isinstance(state.phase, Holding | Registering) else state
    )
