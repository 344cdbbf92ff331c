"""Answering what was understood but cannot be acted on: naming the fault, or asking for the missing half."""

from datetime import date
from typing import Any

from attrs import evolve

from frontdesk.domain.money import exact
from frontdesk.flows.engine.commands import Aside
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Buttons, Say, Series
from frontdesk.flows.hotel import answers
from frontdesk.flows.hotel.commands import Clarify, Describe
from frontdesk.flows.hotel.criteria_questions import amenity_list, open_days
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.questions import terms
from frontdesk.flows.hotel.results import choose_two, not_listed
from frontdesk.flows.hotel.state import TOPICS, Asked, Booked, Browsing, Cancelling, Comparing, Moving, State
from frontdesk.flows.hotel.suggestions import suggest
from frontdesk.flows.hotel.summary import book_button, button, describe, numbered, other_ways

_PARTS: dict[str, Any] = {part: Asked("dates", part=part) for part in ("check_in", "check_out", "nights")}
_ANSWERED_BY_THE_QUESTION = {"list_rooms": "room", "list_amenities": "amenities"}


def clarify(command: Clarify, scene: HotelScene, today: date) -> Decision[State]:
    state, inventory, point = scene.state, scene.facts.inventory, command.point
    first = next(iter(command.about), "")
    match point:
        case "terms":
            return Decision(state, [terms(inventory.tariff)])
        case "only_dates" | "no_such_day" | "unclear_dates":
            return Decision(state, [Say(point, what=first)])
        case _ if isinstance(state.phase, Booked | Cancelling | Moving):
            return Decision(state, [Say("already_booked" if isinstance(state.phase, Booked) else "not_now")])
        case "did_you_mean":
            return suggest(command.meant, scene, today)
        case "change" if first == "rooms":
            if scene.facts.most_rooms == 1:
                return Decision(state, [Say("one_room")])
            return ask_out_of_turn(Asked("rooms"), scene)
        case "change":
            whole = Asked(first if first in TOPICS else TOPICS[0])
            return ask_out_of_turn(_PARTS.get(first, whole) if state.wishes.check_in else whole, scene)
        case "what_to_change":
            return _offer_changes(scene)
        case "calendar":
            return _turn_calendar(first, scene)
        case "which_hotel" | "which_two" | "not_booking":
            return _about_hotels(command, scene)
        case "which_room" | "which_amenity":
            return _follow_up(
                Asked("room" if point == "which_room" else "amenities", options=command.about), scene
            )
        case "which_place":
            return _follow_up(Asked("distance", miles=exact(first)), scene)
        case "how_near" if state.results and not state.asked:
            return answers.describe(Describe((), on="airport" if first == "airport" else "centre"), scene)
        case "how_near":
            return _follow_up(Asked("distance", "airport" if first == "airport" else "centre"), scene)
    if _ANSWERED_BY_THE_QUESTION.get(point) == state.step:
        return Decision(state)
    rooms, currency = Series(inventory.tariff.rooms, "or"), inventory.tariff.currency
    say = Say(point, what=first, rooms=rooms, amenities=amenity_list(inventory), currency=currency)
    return Decision(
        state, [describe("room", state.wishes), say] if point == "list_rooms" and state.wishes.room else [say]
    )


def ask_out_of_turn(asked: Asked, scene: HotelScene) -> Decision[State]:
    """The old value stands until a new one is given, and so do the results."""
    return Decision(evolve(scene.state.released(), asked=asked))


def _offer_changes(scene: HotelScene) -> Decision[State]:
    topics = (*TOPICS, "rooms") if scene.facts.most_rooms > 1 else TOPICS
    changes = (button(scene, f"change_{topic}", Clarify("change", (topic,))) for topic in topics)
    buttons = Buttons((*changes, button(scene, "leave", Aside("never_mind")), *other_ways(scene)))
    return Decision(scene.state.released(), [Say("what_to_change"), buttons], ask=False)


def _turn_calendar(month: str, scene: HotelScene) -> Decision[State]:
    """It opens at the month of the stay, or else at the first that it has."""
    state, months = scene.state, [day.replace(day=1) for day in open_days(scene)]
    known = state.wishes.check_in and state.wishes.check_in.replace(day=1)
    shown = next((it for it in months if (str(it) == month if month else it == known)), months[0])
    return ask_out_of_turn(Asked("dates", part=state.asked.part if state.asked else None, month=shown), scene)


def _follow_up(asked: Asked, scene: HotelScene) -> Decision[State]:
    state, wishes = scene.state, scene.state.wishes
    if wishes.missing and asked.topic not in (wishes.missing, *wishes.answered):  # its own turn will come
        state = evolve(state, wishes=evolve(wishes, near=asked.place or wishes.near))
        return Decision(state, [Say("in_a_moment", topic=Say(f"topic.{asked.topic}"))])
    return ask_out_of_turn(asked, scene)


def _about_hotels(command: Clarify, scene: HotelScene) -> Decision[State]:
    state, results = scene.state.released(), scene.state.results
    if results is None:
        return Decision(state, [Say("not_booking")])
    if command.point == "which_two":
        return choose_two(None, results, scene)
    kind = Comparing if isinstance(state.phase, Comparing) else Browsing
    shown = [listed for hotel in command.about if (listed := results.listed(hotel))]
    names = tuple(listed.name for listed in shown) if len(shown) > 1 else ()
    state = state.at(kind(evolve(results, spoken_of=names)))
    if command.point == "not_booking":
        return Decision(state, [Say("not_booking")])
    if command.about and not names:
        absent = [hotel for hotel in command.about if not results.listed(hotel)]
        return Decision(state, [not_listed(absent[0], scene) if shown and absent else Say("unknown_hotel")])
    question = (
        Say("which_hotel", options=Series(map(numbered, shown), "or")) if names else Say("which_to_book")
    )
    buttons = Buttons(tuple(book_button(scene, listed.name) for listed in shown or results.page))
    return Decision(state, [question, buttons], ask=False)
