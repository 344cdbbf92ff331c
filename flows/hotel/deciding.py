"""From a command to what follows. All of it is pure."""

from datetime import date, datetime, timedelta

from attrs import evolve

from frontdesk.domain.stays import StayLimits, is_too_late
from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.guidance import menu_button
from frontdesk.flows.engine.parts import Buttons, Say
from frontdesk.flows.hotel import answers, booking, changing, moving, results
from frontdesk.flows.hotel.clarifying import ask_out_of_turn, clarify
from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Clarify,
    Compare,
    Describe,
    Search,
    SetCriteria,
    SetGuest,
    ShowCriteria,
)
from frontdesk.flows.hotel.criteria import set_criteria, without_dates
from frontdesk.flows.hotel.criteria_questions import may_find
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.questions import closing, recap
from frontdesk.flows.hotel.state import (
    Asked,
    Booked,
    Browsing,
    Cancelling,
    Comparing,
    Finding,
    Gathering,
    Holding,
    Moving,
    Opened,
    Registering,
    Shopping,
    State,
)
from frontdesk.flows.hotel.summary import summary
from frontdesk.flows.hotel.tables import comparison, listing

IDLE = timedelta(minutes=30)  # after which a booking that was opened is closed again


def decide(command: Command, scene: HotelScene, today: date) -> Decision[State] | None:
    state, shown = scene.state, scene.state.results
    current = scene.facts.booking
    match command:
        case _ if moving.is_about_dates(command, state):
            refused = Decision(state, [Say("move_refused")])
            return moving.move(command, current, scene, today) if current else refused
        case SetCriteria():
            return set_criteria(command, scene, today)
        case ShowCriteria():
            return Decision(state.at(state.phase), summary(state.wishes))
        case Search():
            return results.search(command, scene)
        case Clarify():
            return clarify(command, scene, today)
        case Book(hotel) if shown:
            return booking.book(hotel, shown, scene)
        case Compare() if shown:
            return results.compare(command, shown, scene)
        case Describe():
            return answers.describe(command, scene)
        case SetGuest():
            return booking.set_guest(command, scene)
        case Agree() if shown:
            return booking.agree(shown, scene)
        case Agree() if isinstance(state.phase, Gathering):
            return results.search(Search(), scene)
        case Agree() | CancelBooking():
            if current is None:
                return Decision(state, [Say("cancel_refused")])
            agreed = isinstance(command, Agree) and scene.confirmed
            only_asks = command == CancelBooking(only_asks=True)
            return changing.quote_fee(current, scene, today, agreed=agreed, only_asks=only_asks)
        case Decline() | Aside("never_mind"):
            return _step_back(scene)
        case Aside("greet") if state.step == "dates" and may_find(scene):
            also = Say("can_cancel" if scene.facts.inventory.tariff.cancellation else "can_find")
            return Decision(state, [Say("greet", purpose=scene.wording.purpose), also])
        case Aside("repeat") if not state.topic:
            return _repeat(scene)
        case Aside("unclear"):
            return _route(scene)
        case Aside("goodbye"):
            return _part(scene)
    return None


def _step_back(scene: HotelScene) -> Decision[State]:
    state = scene.state
    match state.phase:
        case Holding(shown) | Registering(shown):
            return Decision(state.at(Browsing(evolve(shown, spoken_of=()))), [Say("not_booking")])
        case Comparing(shown) | Browsing(shown):
            return Decision(state.at(Browsing(evolve(shown, spoken_of=()))), [Say("never_mind")])
        case Cancelling(held) | Moving(held):
            kept = Say("kept" if isinstance(state.phase, Cancelling) else "not_moved")
            return Decision(state.at_rest(held), [kept])
        case Finding():
            return Decision(state.at(Gathering()), [Say("never_mind")])
    return Decision(state.at(state.phase), [Say("never_mind")])


def _repeat(scene: HotelScene) -> Decision[State] | None:
    state = scene.state
    match state.phase:
        case Gathering(doubted):
            return Decision(state.at(Gathering(doubted, is_new=True)))
        case Browsing(shown):
            return Decision(state, listing(shown, scene), ask=False)
        case Comparing(shown):
            return Decision(state, comparison(shown, scene), ask=False)
        case Booked(made):
            return Decision(state, closing(scene.facts.booking or made, scene), ask=False)
    return None


def _route(scene: HotelScene) -> Decision[State] | None:
    """A question out of turn that gets no answer is dropped, so that no guest is stuck at it."""
    state, topic = scene.state, scene.facts.concerns
    if state.asked:
        return Decision(state.at(state.phase), [Say("unclear", purpose=scene.wording.purpose)])
    if topic is None or topic == state.topic:
        return None
    return ask_out_of_turn(Asked(topic), scene)


def _part(scene: HotelScene) -> Decision[State]:
    state, says = scene.state, []
    match state.phase:
        case Booked(made):
            says = recap(made, scene)
        case Holding() | Cancelling() | Moving():
            released = _step_back(scene)
            state, says = released.state, [say for say in released.says if isinstance(say, Say)]
    again = Buttons((menu_button("start_over", Aside("start_over"), scene),))
    return Decision(state, [*says, Say("goodbye"), again], ask=False)


def expire(
    state: State, now: datetime, today: date, idle: timedelta, limits: StayLimits
) -> Decision[State] | None:
    phase, check_in = state.phase, state.wishes.check_in
    if isinstance(phase, Opened) and idle >= IDLE and not phase.is_ours:
        return Decision(state.at(Gathering()), [Say("signed_out")])
    if isinstance(phase, Gathering | Shopping) and check_in and is_too_late(limits, check_in, today):
        fresh = State(without_dates(state.wishes), guest=state.guest)
        return Decision(fresh, [Say("dates_passed", day=check_in)])
    return None
