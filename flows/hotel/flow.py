"""The hotel flow, as the engine sees it. This is the only file of the flow that reaches a port."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any, Literal

from attrs import evolve

from frontdesk.domain.bookings import Booking
from frontdesk.domain.hotels import Hotel
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.engine.commands import Agree, Aside, Command, Reading
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.examples import Examples
from frontdesk.flows.engine.faq import AskShop, Faq, ShopAnswer
from frontdesk.flows.engine.flow import Decision, Effect, GuardedFlow
from frontdesk.flows.engine.language import ENGLISH, Language
from frontdesk.flows.engine.masking import mask_cards
from frontdesk.flows.engine.parts import Button, Part, Say
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.guesses import limits_for, locked_by
from frontdesk.flows.hotel import advice, cancelling, consent, deciding, questions
from frontdesk.flows.hotel.bare_answers import read_bare_answer
from frontdesk.flows.hotel.booking import amount_of, settle_booking
from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Clarify,
    Compare,
    Describe,
    FindBooking,
    MakeBooking,
    MakeCancellation,
    Search,
    ShowCriteria,
)
from frontdesk.flows.hotel.facts import Facts, HotelScene, Inventory
from frontdesk.flows.hotel.reader.guests import mask_names
from frontdesk.flows.hotel.reader.message import read_message
from frontdesk.flows.hotel.state import (
    Booked,
    Cancelling,
    Finding,
    Gathering,
    Holding,
    Registering,
    State,
    Viewing,
)
from frontdesk.flows.hotel.steps import steps_for
from frontdesk.ports.errors import SetupError
from frontdesk.ports.hotels import Bookings, Catalog
from frontdesk.ports.lockouts import Lockouts, LockRule
from frontdesk.ports.tickets import Tickets


class HotelFlow(GuardedFlow[State, Facts]):
    """The flow that searches a catalog of hotels and books a room.

    `hotels` may be a `Catalog`, which is asked on every turn. It should return the same object while nothing
    changes, because names are indexed once for each. A tariff that requires an email needs `lockouts`.
    `synonyms` adds words for the catalog's rooms and amenities: `{"free wifi": ["the web"]}`.

    `routing` is the confidence at which a decision provider may route an unclear message to a criterion.
    `readiness` is the likelihood that the criteria match the guest's words, below which they are shown once
    more before a search. None turns either off, and a provider that fails changes nothing.

    `Reply.state` holds `check_in`, `check_out`, `min_nightly`, `max_nightly`, `room`, `amenities`,
    `airport_miles` and `centre_miles`. Dates and numbers are strings, and what is unset is None.
    """

    name = "hotel"
    start = State()
    effects = (MakeBooking, MakeCancellation)
    sections = ("hotel",)
    templates = ENGLISH.sentences("hotel")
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
    ) -> None:
        self._catalog = None if isinstance(hotels, Sequence) else hotels
        self._synonyms = {
            name: [said] if isinstance(said, str) else said for name, said in (synonyms or {}).items()
        }
        self._inventory = Inventory(hotels if isinstance(hotels, Sequence) else (), tariff, self._synonyms)
        self._bookings, self._lockouts = bookings, lockouts
        self._routing, self._readiness = routing, readiness
        self.tickets, self.timezone = tickets, tariff.timezone
        self._faq = Faq(tuple(answers))
        self.steps = self._faq.admitted_in(steps_for(self._inventory))
        self._check_set_up()

    def _check_set_up(self) -> None:
        inventory = self._inventory
        if inventory.finds_bookings and self._lockouts is None:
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
        read = read_message if scene.wording.language.has_rules else read_bare_answer
        return read(mask_cards(text), scene, self.today(scene.now))

    def consented(self, text: str, scene: HotelScene) -> Command | None:
        return consent.consented(text, scene)

    def current(self, outcome: Outcome, scene: HotelScene) -> Outcome:
        booking = scene.facts.booking
        if isinstance(booking, Booking) and booking.id == outcome.id:
            return evolve(outcome, amount=amount_of(booking), status=booking.status)
        return outcome

    def decide(self, command: Command, scene: HotelScene) -> Decision[State] | None:
        if isinstance(command, AskShop):
            return Decision(scene.state, [self._faq.answer(command)])
        return deciding.decide(command, scene, self.today(scene.now))

    def ask(self, scene: HotelScene) -> Sequence[Say | Part]:
        return questions.ask(scene)

    def menu(self, scene: HotelScene) -> Sequence[Button]:
        return questions.menu(scene, self._faq.buttons())

    def open_question(self, state: State) -> object:
        return state if isinstance(state.phase, Gathering | Registering | Finding) else None

    def holds_quote(self, state: State) -> bool:
        return isinstance(state.phase, Holding | Cancelling)

    def only_asks(self, command: Command) -> bool:
        return isinstance(command, AskShop | ShowCriteria)

    def shop_question(self, text: str, own: Reading, scene: HotelScene) -> Reading | None:
        is_vague = all(isinstance(one, Aside | Clarify) for one in own.commands)
        return self._faq.read(text, Reading(own.commands) if is_vague else own, scene.wording)

    def intent(self, command: Command) -> str | None:
        return "question" if isinstance(command, AskShop) else None

    def contact(self, scene: HotelScene) -> str | None:
        booking = scene.state.booking
        guest = booking.reservation.guest if booking else scene.state.guest
        return guest.email if guest else None

    def expire(self, state: State, now: datetime, idle: timedelta) -> Decision[State] | None:
        is_outdated = state.step not in self.steps or not state.wishes.suit(self._inventory.tariff)
        if is_outdated and not isinstance(state.phase, Booked):
            return Decision(self.start, [Say("tariff_changed")], fresh=True)
        return deciding.expire(state, now, self.today(now), idle, self._inventory.tariff.limits)

    def example_sets(self, language: Language) -> Sequence[Examples]:
        """A guest's wishes have values, which the local reader cannot fill in, so it must leave them be."""
        wishes = advice.topic_question().examples.values()
        unread = (Examples(None, one, _from_language=True) for one in wishes)
        return [*unread, *super().example_sets(language), *self._faq.example_sets()]

    async def look_up(self, state: State, command: Command | None, errand: Errand) -> Facts:
        facts = Facts(await self._current_inventory(errand))
        if facts.inventory.counts_rooms and _needs_rooms_left(state, command):
            facts = evolve(facts, taken=await errand.fetch(self._bookings.taken, state.wishes.stay))
        match command, state.phase:
            case FindBooking() as wanted, _:
                return evolve(facts, booking=await self._verified(wanted, state, errand))
            case _, Booked(held) | Viewing(held) | Cancelling(held):
                return evolve(facts, booking=await errand.fetch(self._bookings.find, held.id))
            case Aside("unclear"), Gathering() if self._routing is not None and not state.asked:
                return evolve(facts, concerns=await advice.topic_of_message(errand, self._routing))
            case Search() | Agree(), Gathering(False) if (
                self._readiness is not None and not state.wishes.missing
            ):
                return evolve(
                    facts, faithful=await advice.is_faithful(errand, self.view(state), self._readiness)
                )
        return facts

    async def _current_inventory(self, errand: Errand) -> Inventory:
        inventory = self._inventory
        if (
            self._catalog is not None
            and (hotels := await errand.fetch(self._catalog.hotels)) is not inventory.hotels
        ):
            inventory = self._inventory = Inventory(hotels, inventory.tariff, self._synonyms)
        return inventory

    async def _verified(
        self, command: FindBooking, state: State, errand: Errand
    ) -> Booking | Literal["locked"] | None:
        """A wrong email and an unknown number take the same path, and count alike."""
        number = cancelling.number_for(command, state)
        if not (number and command.email and self._lockouts):
            return None
        booking = await errand.fetch(self._bookings.find, number)
        matched = cancelling.is_owner(booking, command.email)
        subject = f"booking {number}"
        # Each guess of a message is counted, though a model may read several from it.
        key = sha256(f"{errand.key} {subject} {command.email}".encode()).hexdigest()
        limits = [*limits_for(errand.senders, LockRule()), (subject, LockRule())]
        if await locked_by(self._lockouts, key, limits, matched, errand.now):
            return "locked"
        return booking if matched else None

    async def perform(self, effect: Effect, key: str, now: datetime) -> Any:
        if isinstance(effect, MakeBooking):
            return await call(self._bookings.book, key, effect.reservation, effect.stock, now)
        assert isinstance(effect, MakeCancellation)
        return await call(self._bookings.cancel, key, effect.booking_id, effect.fee, now)

    def settle(self, effect: Effect, result: Any, scene: HotelScene) -> Decision[State]:
        if isinstance(effect, MakeBooking):
            return settle_booking(effect, result, scene)
        return cancelling.settle_cancellation(result, scene)

    def offer(self, state: State) -> object:
        match state.phase:
            case Holding(_, chosen, until):
                return chosen, until, state.guest
            case Cancelling():
                return state.phase
        return state.results and state.results.page

    def acts(self, state: State) -> Collection[str]:
        return ("cancel",) if isinstance(state.phase, Cancelling) else ()

    def refuse(self, command: Command, scene: HotelScene) -> Say:
        if isinstance(command, CancelBooking) and scene.facts.inventory.tariff.cancellation is None:
            return Say("no_cancelling")
        if isinstance(scene.state.phase, Booked):
            return Say("already_booked")
        is_early = isinstance(scene.state.phase, Gathering) and isinstance(command, Book | Compare | Describe)
        return Say("not_searched" if is_early else "not_now")

    def view(self, state: State) -> dict[str, Any]:
        wishes = state.wishes
        least, most = (
            None if one is None else one.amount for one in (wishes.min_nightly, wishes.max_nightly)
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
        }

    def choices(self, scene: HotelScene) -> Choices:
        inventory, results, wanted = scene.facts.inventory, scene.state.results, scene.state.wishes.amenities
        return {
            "rooms": list(inventory.tariff.rooms),
            "amenities": inventory.amenities.entries,
            "wanted": wanted,
            **self._faq.choices(),
            "hotels": [one.name for one in results.page] if results else (),
            "pages": ("next", "previous") if results and results.found > len(results.page) else (),
        }

    def brief(self, scene: HotelScene) -> Mapping[str, Any]:
        """The dates, to which a correction is relative, and the results. A tool lists the rest."""
        state, known = scene.state, super().brief(scene)
        brief = {name: known[name] for name in ("today", "check_in", "check_out")}
        if results := state.results:
            brief["results"] = [f"{one.number}. {one.name} {one.total}" for one in results.page]
            brief["quoted" if isinstance(state.phase, Holding) else "discussed"] = results.focus
        return brief

    def mask(self, text: str) -> str:
        return mask_names(super().mask(text))

    def case(self, scene: HotelScene) -> Mapping[str, str]:
        if booking := scene.state.booking:
            return {"booking": booking.id, "hotel": booking.reservation.hotel}
        known = {name: value for name, value in self.view(scene.state).items() if value}
        return {name: value if isinstance(value, str) else ", ".join(value) for name, value in known.items()}


def _needs_rooms_left(state: State, command: Command | None) -> bool:
    """With no command, only while settling a booking could a search be run again."""
    if command is None:
        return state.results is not None
    return not state.wishes.missing and (state.results is not None or isinstance(command, Search | Agree))


def _text(value: object) -> str | None:
    return None if value is None else str(value)
