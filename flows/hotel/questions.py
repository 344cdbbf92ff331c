"""What each step asks. Only a quote is shown again with its question: the rest is shown once, when new."""

from collections.abc import Iterator, Sequence

from frontdesk.domain.bookings import Booking
from frontdesk.domain.guests import Guest
from frontdesk.domain.money import Money
from frontdesk.domain.pricing import price_stay
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.engine.commands import Agree, Aside, Decline
from frontdesk.flows.engine.guidance import ANSWERED, MENU, menu_button
from frontdesk.flows.engine.parts import Button, Buttons, Count, Private, Quote, Say, Says
from frontdesk.flows.hotel.commands import (
    CancelBooking,
    Clarify,
    FindBooking,
    MoveBooking,
    Search,
    SetGuest,
    ShowCriteria,
)
from frontdesk.flows.hotel.criteria_questions import ask_for
from frontdesk.flows.hotel.facts import HotelScene, as_search, why_unmovable
from frontdesk.flows.hotel.state import (
    Booked,
    Browsing,
    Cancelling,
    Comparing,
    Finding,
    Gathering,
    Holding,
    Listed,
    Moving,
    Registering,
    Viewing,
)
from frontdesk.flows.hotel.summary import button, other_ways, place_of, rooms_of, stay_values, summary

_PARTY_BUTTONS = 6  # where the tariff does not say how many a room sleeps


def ask(scene: HotelScene) -> Says:
    state = scene.state
    if state.topic:
        return ask_for(state.topic, scene)
    match state.phase:
        case Gathering(_, is_new):
            is_due = is_new and scene.asked not in ("ask_review", MENU, ANSWERED)
            buttons = button(scene, "search", Search()), button(scene, "change", Clarify("what_to_change"))
            return [*summary(state.wishes) * is_due, Say("ask_review"), Buttons(buttons)]
        case Browsing(results) | Comparing(results):
            buttons = button(scene, "back", Search()), button(scene, "change", Clarify("what_to_change"))
            question = Say("ask_which" if results.found > 1 else "ask_only", hotel=results.page[0].name)
            return [question, Buttons(buttons)]
        case Registering(_, chosen):
            return _ask_guest(chosen, scene)
        case Holding() as held:
            return _booking_quote(held, scene)
        case Finding(customer):
            question = Say("ask_booking_email" if customer.claim.account else "ask_booking")
            return [question, Buttons((menu_button("never_mind", Aside("never_mind"), scene),))]
        case Cancelling() as cancelling:
            return _fee_quote(cancelling, scene)
        case Moving() as moving:
            return _move_quote(moving, moving.total, scene) if moving.total else _ask_new_dates(scene)
        case Viewing(booking):
            booking = _as_it_stands(booking, scene)
            terms_now = [terms(scene.facts.inventory.tariff)] if _can_cancel(booking, scene) else []
            question = Say("ask_viewing" if terms_now else "ask_done")
            terms_now += [] if why_unmovable(booking, scene) else [Say("can_move")]
            return [*recap(booking, scene), *terms_now, question, _afterwards(booking, scene)]
        case Booked(booking):
            booking = _as_it_stands(booking, scene)
            return [Say("your_number", id=booking.id), *_others(booking, scene), _afterwards(booking, scene)]


def _ask_guest(chosen: Listed, scene: HotelScene) -> Says:
    state, tariff = scene.state, scene.facts.inventory.tariff
    detail = next(iter((state.guest or Guest()).lacks(tariff.guest_details)), "name")
    sleeps = tariff.capacity.get(state.wishes.room or "", _PARTY_BUTTONS) * state.wishes.rooms
    most = sleeps if detail == "party" else 0
    sizes = [
        Button.of(scene.wording(Count(size, "guest")), SetGuest(party=size)) for size in range(1, most + 1)
    ]
    return [Say(f"ask_{detail}", hotel=chosen.name), Buttons((*sizes, button(scene, "back", Search())))]


def closing(booking: Booking, scene: HotelScene) -> Says:
    """What is said once, as a booking is made, moved or cancelled."""
    return [*_recap(booking, scene), Say("ask_done"), _afterwards(booking, scene)]


def _afterwards(booking: Booking, scene: HotelScene) -> Buttons:
    cancel = [button(scene, "cancel", CancelBooking())] if _can_cancel(booking, scene) else []
    move = [] if why_unmovable(booking, scene) else [button(scene, "change_dates", MoveBooking())]
    return Buttons((*cancel, *move, *other_ways(scene)))


def _can_cancel(booking: Booking, scene: HotelScene) -> bool:
    return booking.status != "cancelled" and scene.facts.inventory.tariff.cancellation is not None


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


def _booking_quote(held: Holding, scene: HotelScene) -> Says:
    inventory, criteria, chosen = scene.facts.inventory, scene.state.wishes.criteria, held.chosen
    hotel, lines, wording = inventory.by_name.get(chosen.name), [], scene.wording
    price = hotel and price_stay(hotel.base_rate, criteria.room, criteria.stay, inventory.tariff)
    if price and price.taxes and price.total.times(criteria.rooms) == chosen.total:
        lines = [
            (wording(name), wording(amount.times(criteria.rooms)))
            for name, amount in ((Say("label.room"), price.room_total), *price.taxes)
        ]
    return [
        Say("quote", hotel=chosen.name, room=rooms_of(scene.state.wishes), **stay_values(criteria.stay)),
        Quote(tuple(lines), (wording(Say("label.total")), wording(chosen.total)), held.until),
        *_guest(scene.state.guest or Guest(), inventory.finds_bookings),
        *([terms(inventory.tariff)] if inventory.tariff.cancellation else []),
        Say("ask_to_book"),
        Buttons((button(scene, "yes_book", Agree()), Button.of(wording(Say("no")), Decline()))),
    ]


def _guest(guest: Guest, is_found_by_email: bool) -> Iterator[Say]:
    if guest.name:
        yield Say("for_name", name=Private(guest.name))
    if guest.party:
        yield Say("for_party", guests=Count(guest.party, "guest"))
    if guest.email and is_found_by_email:
        yield Say("for_email", email=Private(guest.email))


def _fee_quote(held: Cancelling, scene: HotelScene) -> Says:
    reservation, wording = held.booking.reservation, scene.wording
    total = (wording(Say("label.booking_total")), wording(reservation.total))
    return [
        Say("fee_quote", id=held.booking.id, hotel=place_of(reservation), **stay_values(reservation.stay)),
        Quote((total,), (wording(Say("label.fee")), wording(held.fee)), held.until),
        *[Say("cancels_all_rooms", count=reservation.rooms)] * (reservation.rooms > 1),
        Say("ask_to_cancel"),
        Buttons((button(scene, "yes_cancel", Agree()), button(scene, "keep", Decline()))),
    ]


def _ask_new_dates(scene: HotelScene) -> Says:
    search = as_search(scene)
    if search.state.topic:
        return ask_for("dates", search)
    return [
        Say("ask_to_quote"),
        Buttons((button(scene, "quote", Agree()), button(scene, "leave", Decline()))),
    ]


def _move_quote(held: Moving, total: Money, scene: HotelScene) -> Says:
    old, wording = held.booking.reservation, scene.wording
    was, will_be = (
        (wording(Say(f"label.{label}", **stay_values(stay))), wording(amount))
        for label, stay, amount in (("old_stay", old.stay, old.total), ("new_stay", held.wishes.stay, total))
    )
    return [
        Say("move_quote", id=held.booking.id, hotel=place_of(old)),
        Quote((was,), will_be, held.until),
        terms(scene.facts.inventory.tariff),
        Say("ask_to_move"),
        Buttons((button(scene, "yes_move", Agree()), button(scene, "leave", Decline()))),
    ]


def terms(tariff: Tariff) -> Say:
    if (rule := tariff.cancellation) is None:
        return Say("no_terms")
    return Say("terms", days=Count(rule.free_days, "day"), percent=rule.fee_percent)


def recap(booking: Booking, scene: HotelScene) -> list[Say]:
    """The booking, and everything else that the case has committed."""
    return _recap(_as_it_stands(booking, scene), scene)


def _recap(booking: Booking, scene: HotelScene) -> list[Say]:
    reservation = booking.reservation
    values = {"hotel": reservation.hotel, "room": rooms_of(reservation), **stay_values(reservation.stay)}
    told = Say(booking.status, id=booking.id, total=reservation.total, fee=booking.fee, **values)
    return [told, *_others(booking, scene)]


def _others(booking: Booking, scene: HotelScene) -> list[Say]:
    return [
        Say("also", kind=_kind(outcome.kind, scene), id=outcome.id, summary=outcome.summary)
        for outcome in scene.outcomes
        if (outcome.kind, outcome.id) != ("booking", booking.id)
    ]


def _kind(kind: str, scene: HotelScene) -> Say | str:
    return Say(f"kind.{kind}") if f"kind.{kind}" in scene.wording else kind


def _as_it_stands(booking: Booking, scene: HotelScene) -> Booking:
    """Another conversation may have cancelled or moved it."""
    current = scene.facts.booking
    return current if isinstance(current, Booking) and current.id == booking.id else booking
