"""What the flow looks up, for its pure functions to see."""

from collections.abc import Mapping, Sequence
from datetime import date
from zoneinfo import ZoneInfo

from attrs import evolve, field, frozen

from frontdesk.domain.bookings import Booking
from frontdesk.domain.hotels import Hotel
from frontdesk.domain.search import Taken
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.customer.verifier import NO_PROOF, Proof
from frontdesk.flows.engine.flow import Scene
from frontdesk.flows.hotel.state import TOPICS, Moving, State, Wishes
from frontdesk.flows.hotel.words.lexicon import lexicon_for
from frontdesk.flows.hotel.words.names import HotelNames
from frontdesk.flows.hotel.words.synonyms import AMENITIES, ROOMS


class Inventory:
    """A catalog and its tariff, with all that is worked out from them once."""

    def __init__(
        self, hotels: Sequence[Hotel], tariff: Tariff, synonyms: Mapping[str, Sequence[str]]
    ) -> None:
        self.hotels = hotels
        self.tariff = tariff
        self.by_name = {hotel.name: hotel for hotel in hotels}
        self.counts_rooms = any(hotel.room_count is not None for hotel in hotels)
        self.rooms = lexicon_for(tariff.rooms, ROOMS, synonyms)
        self.amenities = lexicon_for(
            (amenity for it in hotels for amenity in it.amenities), AMENITIES, synonyms
        )
        self.names = HotelNames(self.by_name, self.rooms.words | self.amenities.words)
        self.rates = sorted({hotel.base_rate for hotel in hotels}, key=lambda rate: rate.minor)
        self.knows_guests = bool(tariff.guest_details or tariff.capacity)
        self.finds_bookings = "email" in tariff.guest_details


@frozen
class Facts:
    inventory: Inventory
    has_staff: bool = False  # a person can be asked for
    most_rooms: int = 1  # that the port takes in one booking
    can_move: bool = False  # the port moves bookings, and the tariff says until when
    taken: Taken = field(factory=dict)
    booking: Booking | None = None  # as it stands now, without its guest, if they may see it
    proof: Proof = NO_PROOF
    senders: tuple[str, ...] = ()  # as in `Errand`
    concerns: str | None = None  # the topic of an unclear message
    faithful: bool = True  # the criteria are what the guest said


HotelScene = Scene[State, Facts]


def today_of(scene: HotelScene) -> date:
    return scene.now.astimezone(ZoneInfo(scene.facts.inventory.tariff.timezone)).date()


def why_unmovable(booking: Booking, scene: HotelScene) -> str | None:
    """The sentence that says so. A booking can be moved while it can be cancelled free."""
    rule, today, held = scene.facts.inventory.tariff.cancellation, today_of(scene), booking.reservation
    if booking.status == "cancelled":
        return "already_cancelled"
    if not (rule and scene.facts.can_move):
        return "no_moving"
    is_free = today <= held.stay.check_in and not rule.fee(held.stay, held.total, today).minor
    return None if is_free else "too_late_to_move"


def as_search(scene: HotelScene, *, anew: bool = False) -> HotelScene:
    """The open booking as a search for its rooms. It has any new dates given so far, unless it is `anew`."""
    phase, booking = scene.state.phase, scene.facts.booking or scene.state.booking
    if isinstance(phase, Moving) and not anew:
        return evolve(scene, state=State(phase.wishes, asked=phase.asked))
    assert booking
    held, answered = booking.reservation, tuple(sorted(TOPICS))
    wishes = Wishes(
        held.stay.check_in, held.stay.check_out, room=held.room, answered=answered, rooms=held.rooms
    )
    return evolve(scene, state=State(wishes))
