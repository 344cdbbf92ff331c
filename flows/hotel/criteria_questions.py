"""The question for each criterion, with buttons that answer it."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from frontdesk.domain.money import Money
from frontdesk.domain.pricing import price_stay
from frontdesk.flows.engine.commands import Aside
from frontdesk.flows.engine.guidance import ANSWERED, MENU, menu_button
from frontdesk.flows.engine.parts import Button, Buttons, Count, Say, Says, Series
from frontdesk.flows.hotel.commands import Clarify, Either, FindBooking, Limit, SetCriteria
from frontdesk.flows.hotel.facts import HotelScene, Inventory, today_of
from frontdesk.flows.hotel.state import Asked
from frontdesk.flows.hotel.summary import button, choices, miles

WAIVERS: dict[str, tuple[Limit, ...]] = {
    "budget": ("min", "max"),
    "amenities": ("amenities",),
    "distance": ("airport", "centre"),
}
_MOST_AMENITIES = 20
_MOST_BUDGETS = 6
_MONTHS_AHEAD = 5  # that a page of the calendar has buttons for
_LENGTHS = 7
_ROUND_FIGURES = (10, 15, 20, 30, 50, 70)
_MILES = (1, 2, 5, 10)

_Question = tuple[list[Say], list[Button]]


def ask_for(topic: str, scene: HotelScene) -> Says:
    """A menu numbers its buttons, and a typed "2" must still be two miles. So it lists no values."""
    state, asked = scene.state, scene.state.asked or Asked(topic)
    leave = [button(scene, "leave", Aside("never_mind"))] if state.asked and not state.wishes.missing else []
    if topic == "room":
        rooms = asked.options or tuple(scene.facts.inventory.tariff.rooms)
        question = Say("which_room", options=Series(rooms, "or"))
        buttons = [*(Button.of(room, SetCriteria(room=room)) for room in rooms), *leave]
        return [
            question if asked.options else Say("ask_room", rooms=Series(rooms, "or")),
            choices(scene, buttons),
        ]
    says, values = _QUESTIONS[topic](asked, scene)
    others = (
        [button(scene, f"any_{topic}", SetCriteria(no_preference=WAIVERS[topic]))] if topic in WAIVERS else []
    )
    if topic == "dates" and (scene.asked == MENU or not asked.month):
        others = [button(scene, "calendar", Clarify("calendar"))]
        others += [menu_button("find", FindBooking(), scene)] * may_find(scene)
    return [*says, Buttons((*(() if scene.asked == MENU else values), *others, *leave))]


def amenity_list(inventory: Inventory) -> Series | Say:
    listed = inventory.amenities.entries[:_MOST_AMENITIES]
    return Series(listed) if listed else Say("no_amenities")


def open_days(scene: HotelScene) -> list[date]:
    """The days that the end which is asked for can be."""
    tariff, first = scene.facts.inventory.tariff, scene.state.wishes.check_in
    limits, today = tariff.limits, today_of(scene)
    if first and scene.state.end == "check_out":
        return [first + timedelta(nights) for nights in range(limits.min_nights, limits.max_nights + 1)]
    return [today + timedelta(days) for days in range(not limits.same_day, 365 * limits.max_years_ahead + 1)]


def may_find(scene: HotelScene) -> bool:
    return scene.facts.inventory.finds_bookings and not scene.state.wishes.answered


def _dates(asked: Asked, scene: HotelScene) -> _Question:
    state, tariff = scene.state, scene.facts.inventory.tariff
    wishes, limits = state.wishes, tariff.limits
    if asked.month:
        return [Say("ask_check_in" if state.end == "check_in" else "ask_last_day")], _calendar(
            asked.month, scene
        )
    if state.end == "check_out":
        lengths = range(limits.min_nights, limits.max_nights + 1)[:_LENGTHS]
        buttons = [
            Button.of(scene.wording(Count(count, "night")), SetCriteria(nights=count)) for count in lengths
        ]
        return [
            Say({"nights": "ask_nights", "check_out": "ask_last_day"}.get(asked.part or "", "ask_check_out"))
        ], buttons
    if asked.part or wishes.nights or (wishes.check_out and not wishes.check_in):
        return [Say("ask_check_in")], []
    return [Say("ask_dates_in" if tariff.city else "ask_dates", city=tariff.city)], []


def _calendar(month: date, scene: HotelScene) -> list[Button]:
    formats, days = scene.wording.language.formats, open_days(scene)
    months = list(dict.fromkeys(day.replace(day=1) for day in days))
    others = [it for it in months if it < month][-1:] + [it for it in months if it > month][:_MONTHS_AHEAD]
    is_first = scene.state.end == "check_in"
    return [
        *(
            Button.of(formats.weekday(day), SetCriteria(day) if is_first else SetCriteria(check_out=day))
            for day in days
            if day.replace(day=1) == month
        ),
        *(Button.of(formats.month(other), Clarify("calendar", (str(other),))) for other in others),
    ]


def _budget(asked: Asked, scene: HotelScene) -> _Question:
    buttons = [
        button(scene, "up_to", SetCriteria(max_nightly=most.amount), amount=most)
        for most in list(_round_rates(scene))[:_MOST_BUDGETS]
    ]
    return [Say("ask_budget")], buttons


def _round_rates(scene: HotelScene) -> Iterator[Money]:
    """Round figures between the lowest and the highest that a budget for this stay would have to be."""
    wishes, inventory = scene.state.wishes, scene.facts.inventory
    if not ("dates" in wishes.answered and inventory.rates):
        return
    tariff = inventory.tariff
    needed = [
        max(night.rate.minor for night in price_stay(rate, room, wishes.stay, tariff).nights)
        for rate in (inventory.rates[0], inventory.rates[-1])
        for room in ([wishes.room] if wishes.room else tariff.rooms)
    ]
    figures = (figure * 10**power for power in range(len(str(max(needed)))) for figure in _ROUND_FIGURES)
    yield from (Money(minor, tariff.currency) for minor in figures if min(needed) <= minor < max(needed))


def _amenities(asked: Asked, scene: HotelScene) -> _Question:
    inventory, wanted = scene.facts.inventory, scene.state.wishes.wanted
    listed = asked.options or dict.fromkeys((*wanted, *inventory.amenities.entries[:_MOST_AMENITIES]))
    buttons = [
        button(scene, "drop", SetCriteria(drop=(amenity,)), amenity=amenity)
        if amenity in wanted
        else Button.of(amenity, SetCriteria(add=(amenity,)))
        for amenity in listed
    ]
    if len(group := asked.options or scene.state.wishes.amenities) > 1:
        buttons.append(button(scene, "either", SetCriteria(either=(Either(group),)), any=Series(group, "or")))
    if asked.options:
        return [Say("which_amenity", options=Series(asked.options, "or"))], buttons
    if scene.asked in (
        "ask_amenities",
        "ask_amenities_again",
        MENU,
        ANSWERED,
    ):  # the list has just been read out
        return [Say("ask_amenities_again")], buttons
    return [Say("ask_amenities", amenities=amenity_list(inventory))], buttons


def _distance(asked: Asked, scene: HotelScene) -> _Question:
    near, says = asked.place or scene.state.wishes.near, [Say("ask_distance")]
    places: Sequence[str] = WAIVERS["distance"]
    distances = list(map(Decimal, _MILES))
    if asked.miles is not None:
        says, distances = [Say("which_place", distance=miles(asked.miles))], [asked.miles]
    elif near:
        says, places = [Say("how_near", place=Say(f"place.{near}"))], [near]
    return says, [_within(distance, place, scene) for place in places for distance in distances]


def _within(distance: Decimal, place: str, scene: HotelScene) -> Button:
    limit = SetCriteria(airport_miles=distance) if place == "airport" else SetCriteria(centre_miles=distance)
    return button(scene, "within", limit, distance=miles(distance), place=Say(f"place.{place}"))


def _rooms(asked: Asked, scene: HotelScene) -> _Question:
    counts = range(1, scene.facts.most_rooms + 1)
    return [Say("ask_rooms")], [
        Button.of(scene.wording(Count(count, "rooms")), SetCriteria(rooms=count)) for count in counts
    ]


_QUESTIONS = {
    "dates": _dates,
    "rooms": _rooms,
    "budget": _budget,
    "amenities": _amenities,
    "distance": _distance,
}
