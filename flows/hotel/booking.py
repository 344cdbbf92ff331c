"""Booking: only a hotel last shown, at the price shown, on the guest's own word."""

from attrs import evolve

from frontdesk.domain.bookings import Booking, Reservation
from frontdesk.domain.errors import RuleError
from frontdesk.domain.guests import Guest
from frontdesk.domain.search import has_room, search_hotels
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Buttons, Count, Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.hotel.commands import MakeBooking, Search, SetGuest
from frontdesk.flows.hotel.criteria import check_party
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.found import among
from frontdesk.flows.hotel.questions import closing
from frontdesk.flows.hotel.results import not_listed, search
from frontdesk.flows.hotel.state import Booked, Holding, Listed, Registering, Results, State, with_held
from frontdesk.flows.hotel.summary import book_button, place_of, stay_values
from frontdesk.flows.text.words import words_of
from frontdesk.ports.effects import Refusal


def book(hotel: str, results: Results, scene: HotelScene) -> Decision[State]:
    if chosen := with_held(results, scene.state.phase).listed(hotel):
        return _choose(chosen, results, scene, agreed=scene.confirmed)
    for chosen, _ in among([hotel], results, scene):  # on another page, where its price has not been shown
        return _choose(chosen, results, scene, agreed=False)
    return Decision(scene.state, [not_listed(hotel, scene)])


def agree(results: Results, scene: HotelScene) -> Decision[State]:
    phase = scene.state.phase
    if isinstance(phase, Holding):
        return _choose(phase.chosen, results, scene, agreed=scene.confirmed)
    if meant := results.page[0].name if results.found == 1 else results.focus:
        return book(meant, results, evolve(scene, confirmed=False))  # no quote is on show, so it asks for one
    buttons = Buttons(tuple(book_button(scene, listed.name) for listed in results.page))
    return Decision(scene.state, [Say("which_to_book"), buttons], ask=False)


def _choose(chosen: Listed, results: Results, scene: HotelScene, *, agreed: bool) -> Decision[State]:
    state, inventory = scene.state, scene.facts.inventory
    criteria, hotel = state.wishes.criteria, inventory.by_name.get(chosen.name)
    if hotel is not None and not has_room(hotel, criteria.room, scene.facts.taken, criteria.rooms):
        return search(Search(), scene, Say("sold_out", hotel=chosen.name))
    # A rate that has outgrown the budget is still quoted: the guest chose this hotel.
    unbudgeted = evolve(criteria, min_nightly=None, max_nightly=None)
    if hotel is None or not (current := search_hotels([hotel], unbudgeted, inventory.tariff)):
        return search(Search(), scene, Say("hotel_gone", hotel=chosen.name))

    says, total = [], current[0].total
    if total != chosen.total:
        says, agreed = [Say("price_moved", hotel=chosen.name, old=chosen.total, new=total)], False
        chosen = evolve(chosen, total=total)
    page = tuple(chosen if listed.name == chosen.name else listed for listed in results.page)
    results, guest = evolve(results, page=page, spoken_of=(chosen.name,)), state.guest or Guest()
    if guest.lacks(inventory.tariff.guest_details):
        return Decision(state.at(Registering(results, chosen)), says)
    if not agreed or _speaks_of_one_room(scene):
        is_held = isinstance(state.phase, Holding) and state.phase.chosen == chosen
        return Decision(
            state if is_held else state.at(Holding(results, chosen, scene.now + scene.hold)), says
        )
    reservation = Reservation(hotel.name, criteria.room, criteria.stay, total, guest, criteria.rooms)
    return Decision(state, effect=MakeBooking(reservation, hotel.stock(criteria.room)))


def _speaks_of_one_room(scene: HotelScene) -> bool:
    """Where the search is for several, "book a room at hotel 2" is no order for them all."""
    if scene.state.wishes.rooms == 1 or not scene.typed:
        return False
    one, several = (set(words_of(scene.wording(Count(count, "rooms")))) for count in (1, 2))
    return not (one - several - {"1"}).isdisjoint(words_of(scene.said))


def set_guest(command: SetGuest, scene: HotelScene) -> Decision[State]:
    state, old = scene.state, scene.state.guest or Guest()
    party = old.party if command.party is None else command.party
    guest = Guest(command.name or old.name, command.email or old.email, party)
    state = evolve(state, guest=guest)
    try:
        check_party(state.wishes, party, scene)
    except RuleError as error:
        return Decision(evolve(state, guest=evolve(guest, party=None)), [Say(error.code, **error.values)])
    if isinstance(phase := state.phase, Registering):
        return _choose(phase.chosen, phase.results, evolve(scene, state=state), agreed=False)
    return Decision(state, [Say("guest_noted")])


def settle_booking(effect: MakeBooking, result: Booking | Refusal, scene: HotelScene) -> Decision[State]:
    if isinstance(result, Refusal):
        why = "sold_out" if result.code == "sold_out" else "booking_refused"
        return search(Search(), scene, Say(why, hotel=effect.reservation.hotel))
    state = State(scene.state.wishes, Booked(result.anonymous()))
    says = [Say("just_booked"), *closing(result, scene)]
    return Decision(state, says, outcome=outcome_of(result, scene), ask=False)


def outcome_of(booking: Booking, scene: HotelScene) -> Outcome:
    reservation = booking.reservation
    summary = Say("booking_summary", hotel=place_of(reservation), **stay_values(reservation.stay))
    amount = reservation.total if booking.fee is None else booking.fee
    return Outcome("booking", booking.id, amount, booking.status, scene.wording(summary))
