"""What each step shows and asks."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from frontdesk.domain.bookings import Booking
from frontdesk.domain.comparison import compare_hotels
from frontdesk.domain.guests import Guest
from frontdesk.domain.money import Money
from frontdesk.domain.pricing import price_stay
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.engine.commands import Agree, Aside, Decline
from frontdesk.flows.engine.guidance import menu_button
from frontdesk.flows.engine.parts import (
    Button,
    Buttons,
    Card,
    Cards,
    Count,
    Part,
    Private,
    Quote,
    Say,
    Says,
    Series,
    Table,
)
from frontdesk.flows.engine.wording import Wording
from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Compare,
    FindBooking,
    Limit,
    Search,
    SetCriteria,
    ShowCriteria,
)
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
from frontdesk.flows.hotel.summary import book_button, button, choices, miles, stay_values, summary

_MOST_AMENITIES = 20
_WAIVERS: dict[str, tuple[Limit, ...]] = {
    "budget": ("min", "max"),
    "amenities": ("amenities",),
    "distance": ("airport", "centre"),
}


def ask(scene: HotelScene) -> Says:
    state = scene.state
    match state.phase:
        case Gathering():
            topic = state.topic
            if topic:
                return ask_for(topic, scene)
            return [*summary(state.wishes), Say("ask_review"), Buttons((button(scene, "search", Search()),))]
        case Browsing(results):
            return _listing(results, scene)
        case Comparing(results):
            return _comparison(results, scene)
        case Registering(_, chosen):
            lacking = (state.guest or Guest()).lacks(scene.facts.inventory.tariff.guest_details)
            return [Say(f"ask_{lacking[0] if lacking else 'name'}", hotel=chosen.name)]
        case Holding() as held:
            return _booking_quote(held, scene)
        case Finding(customer):
            return [Say("ask_booking_email" if customer.claim.account else "ask_booking")]
        case Cancelling() as cancelling:
            return _fee_quote(cancelling, scene)
        case Viewing(booking):
            offer = _offer_to_cancel(_as_it_stands(booking, scene), scene)
            return [*recap(booking, scene), *offer]
        case Booked(booking):
            return [*recap(booking, scene), Say("ask_done")]


def ask_for(topic: str, scene: HotelScene) -> Says:
    wishes, inventory = scene.state.wishes, scene.facts.inventory
    if topic == "dates":
        if bool(wishes.check_in) != bool(wishes.check_out) or wishes.nights:
            return [Say("ask_check_out" if wishes.check_in else "ask_check_in")]
        question = Say("ask_dates_in" if inventory.tariff.city else "ask_dates", city=inventory.tariff.city)
        if inventory.finds_bookings and not wishes.answered:
            return [Say("can_cancel" if inventory.tariff.cancellation else "can_find"), question]
        return [question]
    if topic == "room":
        rooms = inventory.tariff.rooms
        buttons = choices(scene, (Button.of(room, SetCriteria(room=room)) for room in rooms))
        return [Say("ask_room", rooms=Series(rooms, "or")), buttons]
    waiver = Buttons((button(scene, f"any_{topic}", SetCriteria(no_preference=_WAIVERS[topic])),))
    if topic == "amenities":
        return [Say("ask_amenities", amenities=amenity_list(inventory)), waiver]
    return [Say(f"ask_{topic}"), waiver]


def menu(scene: HotelScene, questions: Sequence[Button]) -> Sequence[Button]:
    """There is none beside results, where a number means a hotel or a party's size."""
    state = scene.state
    if isinstance(state.phase, Booked | Viewing):
        return [*questions, menu_button("start_over", Aside("start_over"), scene)]
    if state.results or not isinstance(state.phase, Gathering | Finding):
        return ()
    buttons = [*questions, menu_button("help", Aside("help"), scene)]
    if state.topic and state.wishes.answered:
        return [menu_button("criteria", ShowCriteria(), scene), *buttons]
    can_find = scene.facts.inventory.finds_bookings and state.step == "dates"
    return [menu_button("find", FindBooking(), scene), *buttons] if can_find else buttons


def amenity_list(inventory: Inventory) -> Series | Say:
    listed = inventory.amenities.entries[:_MOST_AMENITIES]
    return Series(listed) if listed else Say("no_amenities")


def _listing(results: Results, scene: HotelScene) -> Says:
    wishes, by_name, page = scene.state.wishes, scene.facts.inventory.by_name, results.page
    cards, wording, label = [], scene.wording, scene.wording(Say("button.book"))
    for listed in page:
        hotel = by_name.get(listed.name)
        detail = hotel and Say(
            "card_detail", airport=miles(hotel.airport_miles), centre=miles(hotel.centre_miles)
        )
        cards.append(
            Card(
                listed.number,
                listed.name,
                wording(listed.total),
                wording(detail or ""),
                Button.of(label, Book(listed.name)),
            )
        )
    first, last = page[0].number, page[-1].number
    says: list[Say | Part] = [
        Say("results", hotels=Count(results.found, "hotel"), room=wishes.room, **stay_values(wishes.stay)),
        Cards(tuple(cards)),
    ]
    buttons = [button(scene, "compare", Compare())] if len(page) > 1 else []
    if first > 1:
        buttons.append(button(scene, "previous", Search("previous")))
    if last < results.found:
        buttons.append(button(scene, "more", Search("next")))
    if len(page) < results.found:
        says.append(Say("page" if last < results.found else "last_page", first=first, last=last))
    says.append(Say("ask_results" if results.found > 1 else "book_this"))
    return [*says, Buttons(tuple(buttons))] if buttons else says


def _comparison(results: Results, scene: HotelScene) -> Says:
    inventory, criteria = scene.facts.inventory, scene.state.wishes.criteria
    shown = [one for name in results.compared if (one := results.listed(name)) and name in inventory.by_name]
    if not shown:
        return _listing(results, scene)
    hotels = [inventory.by_name[listed.name] for listed in shown]
    rows = compare_hotels(hotels, results.aspect, criteria.room, criteria.stay, inventory.tariff)
    wording, is_ours = scene.wording, results.aspect in ("price", "distance")
    table = Table(
        ("", *(f"{listed.number}. {listed.name}" for listed in shown)),
        tuple(
            (_label(row.label, is_ours, wording), *(_cell(cell, wording) for cell in row.cells))
            for row in rows
        ),
        tuple(range(1, len(shown) + 1)),
    )
    buttons = Buttons(
        (*(book_button(scene, listed.name) for listed in shown), button(scene, "back", Search()))
    )
    return [Say(f"compare_{results.aspect}"), table, Say("ask_compare"), buttons]


def _label(label: date | str, is_ours: bool, wording: Wording) -> str:
    """The other rows are named by the catalog or the tariff."""
    if isinstance(label, date):
        return wording.language.formats.weekday(label)
    return wording(Say(f"row.{label}")) if is_ours and f"row.{label}" in wording else label


def _cell(cell: Money | Decimal | bool, wording: Wording) -> str:
    if isinstance(cell, bool):
        return wording(Say("label.has")) if cell else "-"
    return wording(miles(cell) if isinstance(cell, Decimal) else cell)


def _booking_quote(held: Holding, scene: HotelScene) -> Says:
    inventory, criteria, chosen = scene.facts.inventory, scene.state.wishes.criteria, held.chosen
    hotel, lines, wording = inventory.by_name.get(chosen.name), [], scene.wording
    price = hotel and price_stay(hotel.base_rate, criteria.room, criteria.stay, inventory.tariff)
    if price and price.taxes and price.total == chosen.total:
        lines = [
            (wording(name), wording(amount))
            for name, amount in ((Say("label.room"), price.room_total), *price.taxes)
        ]
    return [
        Say("quote", hotel=chosen.name, room=criteria.room, **stay_values(criteria.stay)),
        Quote(tuple(lines), (wording(Say("label.total")), wording(chosen.total)), held.until),
        *_guest(scene.state.guest or Guest()),
        *([terms(inventory.tariff)] if inventory.tariff.cancellation else []),
        Say("ask_to_book"),
        Buttons((button(scene, "yes_book", Agree()), Button.of(wording(Say("no")), Decline()))),
    ]


def _guest(guest: Guest) -> list[Say]:
    named = [Say("for_name", name=Private(guest.name))] if guest.name else []
    return [*named, Say("for_party", guests=Count(guest.party, "guest"))] if guest.party else named


def _fee_quote(held: Cancelling, scene: HotelScene) -> Says:
    reservation, wording = held.booking.reservation, scene.wording
    total = (wording(Say("label.booking_total")), wording(reservation.total))
    return [
        Say("fee_quote", id=held.booking.id, hotel=reservation.hotel, **stay_values(reservation.stay)),
        Quote((total,), (wording(Say("label.fee")), wording(held.fee)), held.until),
        Say("ask_to_cancel"),
        Buttons((button(scene, "yes_cancel", Agree()), button(scene, "keep", Decline()))),
    ]


def terms(tariff: Tariff) -> Say:
    if (rule := tariff.cancellation) is None:
        return Say("no_terms")
    return Say("terms", days=Count(rule.free_days, "day"), percent=rule.fee_percent)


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
    others = [outcome for outcome in scene.outcomes if (outcome.kind, outcome.id) != ("booking", booking.id)]
    return [
        Say(booking.status, total=reservation.total, fee=booking.fee, **values),
        *(
            Say("also", kind=_kind(listed.kind, scene), id=listed.id, summary=listed.summary)
            for listed in others
        ),
    ]


def _kind(kind: str, scene: HotelScene) -> Say | str:
    return Say(f"kind.{kind}") if f"kind.{kind}" in scene.wording else kind


def _as_it_stands(booking: Booking, scene: HotelScene) -> Booking:
    """Another conversation may have cancelled it."""
    current = scene.facts.booking
    return current if isinstance(current, Booking) and current.id == booking.id else booking


def _offer_to_cancel(booking: Booking, scene: HotelScene) -> Says:
    tariff = scene.facts.inventory.tariff
    if tariff.cancellation is None or booking.status == "cancelled":
        return [Say("ask_done")]
    return [terms(tariff), Say("ask_viewing"), Buttons((button(scene, "cancel", CancelBooking()),))]
