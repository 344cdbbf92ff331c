"""What each step shows and asks."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from frontdesk.domain.bookings import Booking
from frontdesk.domain.comparison import compare_hotels
from frontdesk.domain.guests import Guest
from frontdesk.domain.money import Money
from frontdesk.domain.pricing import price_stay
from frontdesk.domain.stays import format_date
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.engine.commands import Agree, Decline
from frontdesk.flows.engine.parts import Button, Buttons, Card, Cards, Part, Private, Quote, Say, Table
from frontdesk.flows.hotel.commands import Book, CancelBooking, Compare, Search, SetCriteria
from frontdesk.flows.hotel.facts import HotelScene, Inventory
from frontdesk.flows.hotel.state import (
    Booked,
    Browsing,
    Cancelling,
    Comparing,
    Finding,
    Gathering,
    Holding,
    Registering,
    Results,
    Viewing,
)
from frontdesk.flows.hotel.summary import counted, miles, series, stay_values, summary

Says = Sequence[Say | Part]

_MOST_AMENITIES = 20
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_WAIVERS = {
    "budget": Buttons((Button.of("No limit", SetCriteria(no_preference=("min", "max"))),)),
    "amenities": Buttons((Button.of("None", SetCriteria(no_preference=("amenities",))),)),
    "distance": Buttons((Button.of("Any distance", SetCriteria(no_preference=("airport", "centre"))),)),
}
_SEARCH = Buttons((Button.of("Search", Search()),))
_BACK = Button.of("Back to results", Search())
_COMPARE = Button.of("Compare", Compare())


def ask(scene: HotelScene) -> Says:
    state = scene.state
    match state.phase:
        case Gathering():
            topic = state.topic
            return ask_for(topic, scene) if topic else [*summary(state.wishes), Say("ask_review"), _SEARCH]
        case Browsing(results):
            return _listing(results, scene)
        case Comparing(results):
            return _comparison(results, scene)
        case Registering(_, chosen):
            lacking = (state.guest or Guest()).lacks(scene.facts.inventory.tariff.guest_details)
            return [Say(f"ask_{lacking[0] if lacking else 'name'}", hotel=chosen.name)]
        case Holding() as held:
            return _booking_quote(held, scene)
        case Finding(number):
            return [Say("ask_booking_email" if number else "ask_booking")]
        case Cancelling() as cancelling:
            return _fee_quote(cancelling)
        case Viewing(booking):
            offer = _offer_to_cancel(_as_it_stands(booking, scene), scene.facts.inventory.tariff)
            return [*recap(booking, scene), *offer]
        case Booked(booking):
            return [*recap(booking, scene), Say("ask_done")]


def ask_for(topic: str, scene: HotelScene) -> Says:
    wishes, inventory = scene.state.wishes, scene.facts.inventory
    if topic == "dates":
        if bool(wishes.check_in) != bool(wishes.check_out) or wishes.nights:
            return [Say("ask_check_out" if wishes.check_in else "ask_check_in")]
        return [Say("ask_dates_in" if inventory.tariff.city else "ask_dates", city=inventory.tariff.city)]
    if topic == "room":
        rooms = inventory.tariff.rooms
        buttons = Buttons(tuple(Button.of(room, SetCriteria(room=room)) for room in rooms))
        return [Say("ask_room", rooms=series(rooms, "or")), buttons]
    if topic == "amenities":
        return [Say("ask_amenities", amenities=amenity_list(inventory)), _WAIVERS[topic]]
    return [Say(f"ask_{topic}"), _WAIVERS[topic]]


def amenity_list(inventory: Inventory) -> str:
    return series(inventory.amenities.entries[:_MOST_AMENITIES]) or "none"


def _listing(results: Results, scene: HotelScene) -> Says:
    wishes, by_name, page = scene.state.wishes, scene.facts.inventory.by_name, results.page
    cards = []
    for one in page:
        hotel = by_name.get(one.name)
        detail = f"airport {miles(hotel.airport_miles)}, centre {miles(hotel.centre_miles)}" if hotel else ""
        cards.append(Card(one.number, one.name, str(one.total), detail, Button.of("Book", Book(one.name))))
    first, last = page[0].number, page[-1].number
    says: list[Say | Part] = [
        Say("results", hotels=counted(results.found, "hotel"), room=wishes.room, **stay_values(wishes.stay)),
        Cards(tuple(cards)),
    ]
    buttons = [_COMPARE] if len(page) > 1 else []
    if first > 1:
        buttons.append(Button.of("Previous", Search("previous")))
    if last < results.found:
        buttons.append(Button.of("More", Search("next")))
    if len(page) < results.found:
        says.append(Say("page" if last < results.found else "last_page", first=first, last=last))
    says.append(Say("ask_results" if results.found > 1 else "book_this"))
    return [*says, Buttons(tuple(buttons))] if buttons else says


def _comparison(results: Results, scene: HotelScene) -> Says:
    inventory, criteria = scene.facts.inventory, scene.state.wishes.criteria
    shown = [one for name in results.compared if (one := results.listed(name)) and name in inventory.by_name]
    if not shown:
        return _listing(results, scene)
    hotels = [inventory.by_name[one.name] for one in shown]
    rows = compare_hotels(hotels, results.aspect, criteria.room, criteria.stay, inventory.tariff)
    table = Table(
        ("", *(f"{one.number}. {one.name}" for one in shown)),
        tuple((_label(row.label), *map(_cell, row.cells)) for row in rows),
        tuple(range(1, len(shown) + 1)),
    )
    buttons = Buttons((*(Button.of(f"Book {one.name}", Book(one.name)) for one in shown), _BACK))
    return [Say(f"compare_{results.aspect}"), table, Say("ask_compare"), buttons]


def _label(label: date | str) -> str:
    return (
        label
        if isinstance(label, str)
        else f"{_WEEKDAYS[label.weekday()]} {format_date(label).partition(',')[0]}"
    )


def _cell(cell: Money | Decimal | bool) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "-"
    return miles(cell) if isinstance(cell, Decimal) else str(cell)


def _booking_quote(held: Holding, scene: HotelScene) -> Says:
    inventory, criteria, chosen = scene.facts.inventory, scene.state.wishes.criteria, held.chosen
    hotel, lines = inventory.by_name.get(chosen.name), []
    price = hotel and price_stay(hotel.base_rate, criteria.room, criteria.stay, inventory.tariff)
    if price and price.taxes and price.total == chosen.total:
        lines = [("Room", str(price.room_total)), *((name, str(tax)) for name, tax in price.taxes)]
    return [
        Say("quote", hotel=chosen.name, room=criteria.room, **stay_values(criteria.stay)),
        Quote(tuple(lines), ("Total", str(chosen.total)), held.until),
        *_guest(scene.state.guest or Guest()),
        *([terms(inventory.tariff)] if inventory.tariff.cancellation else []),
        Say("ask_to_book"),
        Buttons((Button.of("Yes, book it", Agree()), Button.of("No", Decline()))),
    ]


def _guest(guest: Guest) -> list[Say]:
    named = [Say("for_name", name=Private(guest.name))] if guest.name else []
    return [*named, Say("for_party", guests=counted(guest.party, "guest"))] if guest.party else named


def _fee_quote(held: Cancelling) -> Says:
    reservation = held.booking.reservation
    return [
        Say("fee_quote", id=held.booking.id, hotel=reservation.hotel, **stay_values(reservation.stay)),
        Quote((("Booking total", str(reservation.total)),), ("Cancellation fee", str(held.fee)), held.until),
        Say("ask_to_cancel"),
        Buttons((Button.of("Yes, cancel it", Agree()), Button.of("No, keep it", Decline()))),
    ]


def terms(tariff: Tariff) -> Say:
    if (rule := tariff.cancellation) is None:
        return Say("no_terms")
    return Say("terms", days=counted(rule.free_days, "day"), percent=f"{rule.fee_percent.normalize():f}")


def recap(booking: Booking, scene: HotelScene) -> list[Say]:
    """The booking, and everything else that the case has committed."""
    booking = _as_it_stands(booking, scene)
    reservation = booking.reservation
    values = {
        "id": booking.id,
        "hotel": reservation.hotel,
        "room": reservation.room,
        **stay_values(reservation.stay),
    }
    others = [one for one in scene.outcomes if (one.kind, one.id) != ("booking", booking.id)]
    return [
        Say(booking.status, total=reservation.total, fee=booking.fee, **values),
        *(Say("also", kind=one.kind, id=one.id, summary=one.summary) for one in others),
    ]


def _as_it_stands(booking: Booking, scene: HotelScene) -> Booking:
    """Another conversation may have cancelled it."""
    current = scene.facts.booking
    return current if isinstance(current, Booking) and current.id == booking.id else booking


def _offer_to_cancel(booking: Booking, tariff: Tariff) -> Says:
    if tariff.cancellation is None or booking.status == "cancelled":
        return [Say("ask_done")]
    return [terms(tariff), Say("ask_viewing"), Buttons((Button.of("Cancel this booking", CancelBooking()),))]
