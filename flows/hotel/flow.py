"""The hotel flow, as the engine sees it. This is the only file of the flow that reaches a port."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, cast

from attrs import evolve

from frontdesk.domain.bookings import MOST_ROOMS
from frontdesk.domain.hotels import Hotel
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.customer.codes import MailCode
from frontdesk.flows.customer.commands import EnterCode, SendCode
from frontdesk.flows.customer.reading import read_first
from frontdesk.flows.customer.reception import Reception
from frontdesk.flows.customer.state import STRANGER
from frontdesk.flows.customer.verifier import Verifier
from frontdesk.flows.engine.commands import Agree, Aside, Command, Reading
from frontdesk.flows.engine.consent import Instruction, OnShow
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.examples import Examples
from frontdesk.flows.engine.faq import Faq, ShopAnswer
from frontdesk.flows.engine.flow import Contact, Decision, Effect, Flow, Scene, Waiting
from frontdesk.flows.engine.language import ENGLISH, Language
from frontdesk.flows.engine.masking import mask_cards
from frontdesk.flows.engine.parts import Button, Part, Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.engine.wording import Wording
from frontdesk.flows.hotel import advice, changing, deciding, finding, moving, on_show, questions, suggestions
from frontdesk.flows.hotel.bare_answers import read_bare_answer
from frontdesk.flows.hotel.booking import outcome_of, settle_booking
from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Compare,
    FindBooking,
    MakeBooking,
    MakeCancellation,
    MakeMove,
    MoveBooking,
    Search,
    SetCriteria,
)
from frontdesk.flows.hotel.facts import Facts, HotelScene, Inventory, as_search
from frontdesk.flows.hotel.reader.guests import mask_names
from frontdesk.flows.hotel.reader.message import read_message
from frontdesk.flows.hotel.state import (
    Booked,
    Cancelling,
    Finding,
    Gathering,
    Holding,
    Listed,
    Moving,
    Registering,
    State,
)
from frontdesk.flows.hotel.steps import steps_for
from frontdesk.ports.errors import SetupError
from frontdesk.ports.hotels import Bookings, Catalog, MovableBookings
from frontdesk.ports.lockouts import Lockouts
from frontdesk.ports.mail import Postbox
from frontdesk.ports.tickets import Tickets

_LONGEST_IN_BRIEF = 100  # characters of a name, or of a list of amenities


def _with_customer(stored: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept only the number of a booking that was being looked for."""
    phase = stored["state"]["phase"]
    customer = {"customer": {"claim": {"account": phase["number"]}}} if phase["type"] == "Finding" else {}
    return stored | {"state": stored["state"] | {"phase": phase | customer}}


class HotelFlow(Flow[State, Facts]):
    """The flow that searches a catalog of hotels and books rooms.

    `hotels` may be a `Catalog`, which is asked on every turn. It should return the same object while nothing
    changes, because names are indexed once for each. A tariff that requires an email needs `lockouts`.
    With a `postbox`, a guest can open a booking by a code that is sent to it.
    `synonyms` adds words for the catalog's rooms and amenities: `{"free wifi": ["the web"]}`.

    `routing` is the confidence at which a decision provider may route an unclear message to a criterion.
    `readiness` is the likelihood that the criteria match the guest's words, below which they are shown once
    more before a search. None turns either off, and a provider that fails changes nothing.

    `Reply.state` holds `check_in`, `check_out`, `min_nightly`, `max_nightly`, `room`, `amenities`,
    `airport_miles` and `centre_miles`. Dates and numbers are strings, and what is unset is None. It also has
    `rooms` if there are several, and `either` if there are groups of amenities of which one will do.
    """

    name = "hotel"
    start = State()
    effects = (MakeBooking, MakeCancellation, MakeMove, MailCode)
    version = 2
    upgrades = {1: _with_customer}
    sections = ("accounts", "hotel")
    templates = ENGLISH.sentences("accounts") | ENGLISH.sentences("hotel")
    purpose = ENGLISH.sentences("engine")["purpose.hotel"]

    def __init__(
        self,
        hotels: Sequence[Hotel] | Catalog,
        tariff: Tariff,
        bookings: Bookings,
        *,
        tickets: Tickets | None = None,
        lockouts: Lockouts | None = None,
        synonyms: Mapping[str, Sequence[str]] | None = None,
        routing: float | None = 0.75,
        readiness: float | None = 0.75,
        answers: Sequence[ShopAnswer] = (),
        postbox: Postbox | None = None,
    ) -> None:
        self._catalog = None if isinstance(hotels, Sequence) else hotels
        self._synonyms = {
            name: [said] if isinstance(said, str) else said for name, said in (synonyms or {}).items()
        }
        self._inventory = Inventory(hotels if isinstance(hotels, Sequence) else (), tariff, self._synonyms)
        self._bookings, self.queues = bookings, (postbox.wake,) if postbox else ()
        self._most_rooms: int = min(getattr(bookings, "most_rooms", 1), MOST_ROOMS)
        self._can_move = bool(tariff.cancellation) and hasattr(bookings, "move_stay")
        verifier = lockouts and Verifier(
            bookings.find, lambda found: [found.reservation.guest.email], lockouts
        )
        self._reception = verifier and Reception(verifier, postbox, "booking")
        self._routing, self._readiness = routing, readiness
        self.tickets, self.timezone = tickets, tariff.timezone
        self.faq, self.steps = (
            Faq(tuple(answers)),
            steps_for(self._inventory, sends_codes=postbox is not None, can_move=self._can_move),
        )
        self._check_set_up()

    def _check_set_up(self) -> None:
        inventory = self._inventory
        if inventory.finds_bookings and self._reception is None:
            raise SetupError(
                "no_lockouts", "A booking can be opened by its email, so the flow needs `lockouts`."
            )
        unknown = self._synonyms.keys() - {*inventory.rooms.entries, *inventory.amenities.entries}
        if unknown and self._catalog is None:
            message = f"There are synonyms for {min(unknown)!r}, which is no room or amenity of the catalog."
            raise SetupError("unknown_synonym", message)

    def step(self, state: State) -> str:
        return state.step

    def read(self, text: str, scene: HotelScene) -> Reading:
        phase, reception = scene.state.phase, self._reception
        may_want_code = reception and reception.sends_codes
        if (
            may_want_code
            and isinstance(phase, Finding)
            and (code := read_first(text, phase.customer, scene.wording))
        ):
            return Reading((code,), sure=True)
        read = read_message if scene.wording.language.has_rules else read_bare_answer
        today, answer = self.today(scene.now), suggestions.answer(text, scene, self.command)
        return answer or suggestions.held_back(read(mask_cards(text), scene, today), scene, today)

    def quoted(self, scene: HotelScene) -> OnShow | None:
        return on_show.quoted(scene)

    def instruction(self, scene: HotelScene) -> Instruction | None:
        return on_show.instruction(scene)

    def current(self, outcome: Outcome, scene: HotelScene) -> Outcome:
        booking = scene.facts.booking
        if booking and booking.id == outcome.id:
            return outcome_of(booking, scene)
        return outcome

    def decide(self, command: Command, scene: HotelScene) -> Decision[State] | None:
        today = self.today(scene.now)
        found = self._reception and finding.find(command, self._reception, scene, today)
        return found or deciding.decide(command, scene, today)

    def ask(self, scene: HotelScene) -> Sequence[Say | Part]:
        phase = scene.state.phase
        if isinstance(phase, Finding) and phase.customer.challenge and self._reception:
            return self._reception.question(phase.customer, scene)
        return questions.ask(scene)

    def menu(self, scene: HotelScene) -> Sequence[Button]:
        return questions.menu(scene, self.faq.buttons())

    def waiting(self, state: State) -> Waiting:
        phase = state.phase
        until = phase.until if isinstance(phase, Holding | Cancelling | Moving) else None
        question = (
            state if isinstance(phase, Gathering | Registering | Finding | Moving) and not until else None
        )
        return Waiting(question, until, self.offer(state) is not None)

    def contact(self, scene: HotelScene) -> Contact | None:
        booking = scene.state.booking
        guest = booking.reservation.guest if booking else scene.state.guest
        return Contact(guest.email, booking.id if booking else "") if guest and guest.email else None

    def expire(self, state: State, now: datetime, idle: timedelta) -> Decision[State] | None:
        suits = state.wishes.suit(self._inventory.tariff) and state.wishes.rooms <= self._most_rooms
        is_outdated = state.step not in self.steps or not suits
        if is_outdated and not isinstance(state.phase, Booked):
            return Decision(self.start, [Say("tariff_changed")], fresh=True)
        return deciding.expire(state, now, self.today(now), idle, self._inventory.tariff.limits)

    def example_sets(self, language: Language) -> Sequence[Examples]:
        """A guest's wishes have values, which the local reader cannot fill in, so it must leave them be."""
        wishes = advice.topic_question().examples.values()
        unread = (Examples(None, wish, _from_language=True) for wish in wishes)
        return [*unread, *super().example_sets(language)]

    async def look_up(self, state: State, command: Command | None, errand: Errand) -> Facts:
        facts = Facts(
            await self._current_inventory(errand), self.tickets is not None, self._most_rooms, self._can_move
        )
        if facts.inventory.counts_rooms and _needs_rooms_left(state, command):
            facts = evolve(facts, taken=await errand.fetch(self._bookings.taken, state.wishes.stay))
        if isinstance(command, FindBooking | SendCode | EnterCode) and self._reception:
            customer = state.phase.customer if isinstance(state.phase, Finding) else STRANGER
            proof = await self._reception.look_up(customer, finding.as_verify(command), errand)
            return evolve(facts, proof=proof, senders=errand.senders)
        if state.booking:
            return await self._with_booking(facts, state, command, errand)
        match command, state.phase:
            case Aside("unclear"), Gathering() if self._routing is not None and not state.asked:
                return evolve(facts, concerns=await advice.topic_of_message(errand, self._routing))
            case Search() | Agree(), Gathering(False) if (
                self._readiness is not None and not state.wishes.missing
            ):
                return evolve(
                    facts, faithful=await advice.is_faithful(errand, self.view(state), self._readiness)
                )
        return facts

    async def _with_booking(
        self, facts: Facts, state: State, command: Command | None, errand: Errand
    ) -> Facts:
        """The open booking as it stands, and the rooms that are taken on the nights that it would gain."""
        found = await errand.fetch(self._bookings.find, state.booking.id) if state.booking else None
        facts, taken = evolve(facts, booking=found.anonymous() if found else None), Counter[tuple[str, str]]()
        if facts.inventory.counts_rooms and self._can_move:
            scene = Scene(state, facts, errand.now, wording=Wording(self.templates))
            for nights in moving.nights_gained(command, scene, self.today(errand.now)):
                taken |= Counter(await errand.fetch(self._bookings.taken, nights))
        return evolve(facts, taken=taken)

    async def _current_inventory(self, errand: Errand) -> Inventory:
        inventory = self._inventory
        if (
            self._catalog is not None
            and (hotels := await errand.fetch(self._catalog.hotels)) is not inventory.hotels
        ):
            inventory = self._inventory = Inventory(hotels, inventory.tariff, self._synonyms)
        return inventory

    async def perform(self, effect: Effect, key: str, now: datetime) -> Any:
        if isinstance(effect, MailCode):
            return self._reception and await self._reception.perform(effect, key, now)
        if isinstance(effect, MakeBooking):
            return await call(self._bookings.book, key, effect.reservation, effect.stock, now)
        if isinstance(effect, MakeMove):
            move = cast("MovableBookings", self._bookings).move_stay
            terms = effect.booking_id, effect.old, effect.new, effect.total, effect.stock
            return await call(move, key, *terms, now)
        assert isinstance(effect, MakeCancellation)
        return await call(self._bookings.cancel, key, effect.booking_id, effect.fee, now)

    def settle(self, effect: Effect, result: Any, scene: HotelScene) -> Decision[State]:
        if (
            isinstance(effect, MailCode)
            and isinstance(phase := scene.state.phase, Finding)
            and self._reception
        ):
            sent = self._reception.settle(effect, result, phase.customer, scene.now)
            return Decision(scene.state.at(evolve(phase, customer=sent.state)), sent.says, ask=sent.ask)
        if isinstance(effect, MakeBooking):
            return settle_booking(effect, result, scene)
        return changing.settle(effect, result, scene)

    def offer(self, state: State) -> object:
        match state.phase:
            case Holding(_, chosen, until):
                return chosen, until, state.guest
            case Cancelling() | Moving(until=datetime()):
                return state.phase
        return state.results and state.results.page

    def acts(self, state: State) -> Collection[str]:
        return (state.step,) if isinstance(state.phase, Cancelling | Moving) else ()

    def refuse(self, command: Command, scene: HotelScene) -> Say:
        if isinstance(command, CancelBooking) and scene.facts.inventory.tariff.cancellation is None:
            return Say("no_cancelling")
        if isinstance(command, MoveBooking) and not self._can_move:
            return Say("no_moving")
        if isinstance(scene.state.phase, Booked):
            return Say("already_booked")
        is_early = isinstance(scene.state.phase, Gathering) and isinstance(command, Book | Compare)
        return Say("not_searched" if is_early else "not_now")

    def view(self, state: State) -> dict[str, Any]:
        wishes = state.wishes
        least, most = (
            None if limit is None else limit.amount for limit in (wishes.min_nightly, wishes.max_nightly)
        )
        return {
            "check_in": _text(wishes.check_in),
            "check_out": _text(wishes.check_out),
            "min_nightly": _text(least),
            "max_nightly": _text(most),
            "room": wishes.room,
            "amenities": list(wishes.amenities) if "amenities" in wishes.answered else None,
            "airport_miles": _text(wishes.airport_miles),
            "centre_miles": _text(wishes.centre_miles),
            **({"rooms": str(wishes.rooms)} if wishes.rooms > 1 else {}),
            **({"either": [list(group) for group in wishes.either]} if wishes.either else {}),
        }

    def choices(self, scene: HotelScene) -> Choices:
        inventory, results, wanted = scene.facts.inventory, scene.state.results, scene.state.wishes.wanted
        booked = [scene.state.booking.reservation.hotel] if scene.state.booking else []
        return {
            "rooms": list(inventory.tariff.rooms),
            "amenities": inventory.amenities.entries,
            "wanted": wanted,
            "hotels": [listed.name for listed in results.page] if results else booked,
            "pages": ("next", "previous") if results and results.found > len(results.page) else (),
        }

    def tools(self, scene: HotelScene) -> Sequence[type[Command]]:
        """While a booking is moved, `SetCriteria` is only for the calendar's buttons."""
        is_moving = isinstance(scene.state.phase, Moving)
        return [kind for kind in super().tools(scene) if not (is_moving and kind is SetCriteria)]

    def brief(self, scene: HotelScene) -> Mapping[str, Any]:
        """The dates, to which a correction is relative, and the results. A tool lists the rest."""
        state, known = scene.state, super().brief(as_search(scene) if scene.state.booking else scene)
        brief = {name: known[name] for name in ("today", "check_in", "check_out")}
        if results := state.results:
            brief["results"] = [_in_brief(listed, scene) for listed in results.page]
            brief["all_have"] = _clipped(", ".join(state.wishes.amenities)) or None
            brief["quoted" if isinstance(state.phase, Holding) else "discussed"] = results.focus and _clipped(
                results.focus
            )
        return brief

    def mask(self, text: str) -> str:
        return mask_names(super().mask(text))

    def case(self, scene: HotelScene) -> Mapping[str, str]:
        if booking := scene.state.booking:
            return {"booking": booking.id, "hotel": booking.reservation.hotel}
        either = [" or ".join(group) for group in scene.state.wishes.either]
        known = {
            name: value for name, value in (self.view(scene.state) | {"either": either}).items() if value
        }
        return {name: value if isinstance(value, str) else ", ".join(value) for name, value in known.items()}


def _in_brief(listed: Listed, scene: HotelScene) -> str:
    line = f"{listed.number}. {_clipped(listed.name)} {listed.total}"
    if hotel := scene.facts.inventory.by_name.get(listed.name):
        more = ", ".join(
            amenity for amenity in hotel.amenities if amenity not in scene.state.wishes.amenities
        )
        line += f"; airport {hotel.airport_miles} mi, centre {hotel.centre_miles} mi; {_clipped(more)}"
    return line.removesuffix("; ")


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_IN_BRIEF else f"{text[:_LONGEST_IN_BRIEF]}..."


def _needs_rooms_left(state: State, command: Command | None) -> bool:
    """With no command, only while settling a booking could a search be run again."""
    if command is None:
        return state.results is not None
    return not state.wishes.missing and (state.results is not None or isinstance(command, Search | Agree))


def _text(value: object) -> str | None:
    return None if value is None else str(value)
