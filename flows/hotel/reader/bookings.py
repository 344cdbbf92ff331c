"""Talk of a booking that already exists: seeing it, cancelling it or moving it."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import islice

from frontdesk.domain.bookings import Booking
from frontdesk.flows.engine.commands import Aside, Command, Decline
from frontdesk.flows.english.cues import is_conditional, is_negated
from frontdesk.flows.english.dates import read_dates
from frontdesk.flows.hotel.commands import CancelBooking, Clarify, FindBooking, MoveBooking
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.moving import is_about_dates
from frontdesk.flows.hotel.reader.guests import take_email
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.state import Cancelling, Finding, Holding, Moving, Registering
from frontdesk.flows.hotel.words.vocabulary import FILLER, RULES, WORDS
from frontdesk.flows.text.words import Scan, word_set

_ABOUT_A_BOOKING = WORDS["cancelling"] | word_set("cancelled canceled booking reservation confirmation stay")
_ANY_ID = re.compile(r"#?\b\d{6,}\b")
_MOST_LINKS = 6


def read_existing(parse: ParseState) -> Command | None:
    """A question about the cost of cancelling holds no quote."""
    scan, state = parse.scan, parse.state
    numbers = [word for word in scan.words if word.isdecimal() and len(word) > 5]
    if not (numbers or parse.says(_ABOUT_A_BOOKING) or "@" in scan.text):
        return None
    asks_cost, moves = parse.says(WORDS["costs"]), _says_to_move(parse)
    cancels = (asks_cost and parse.says(("cancelled", "canceled"))) or any(
        word in WORDS["cancelling"] and not is_negated(scan, at) for at, word in enumerate(scan.words)
    )
    # "I need to cancel" names nothing else to drop. A bare "cancel" only stops what is under way.
    is_bare = parse.says(("i", "we", "need", "want")) and RULES["only_cancelling"].parse(scan.words)
    is_named = bool(
        RULES["existing"].find(scan)
        or (is_bare and not state.results and "cancel" in parse.said)
        or (moves and not state.wishes.answered and RULES["own_stay"].find(scan))
    )
    number = next((word for word in numbers if len(word) <= 20), None)
    command: Command | None = None
    if state.booking and set(numbers) <= {state.booking.id}:
        if cancels and isinstance(state.phase, Moving) and not (is_named or asks_cost):
            command = Decline()
        elif cancels or (is_named and not moves):
            command = CancelBooking(asks_cost) if cancels else Aside("repeat")
    elif not parse.inventory.finds_bookings:
        command = CancelBooking(asks_cost) if cancels and is_named else None
    else:
        has_email = "@" in scan.text
        is_numbered = number and (has_email or cancels or moves or parse.says(("booking", "reservation")))
        is_answer = isinstance(state.phase, Finding) and (number or has_email)
        is_choosing = isinstance(state.phase, Holding | Registering)
        if is_numbered or is_answer or (is_named and (not state.results or (cancels and not is_choosing))):
            command = FindBooking(number, take_email(scan), cancels and not asks_cost, moves and not cancels)
    if command:
        parse.explain(WORDS["booking_talk"] | {*numbers[:1]})
    return command


def without_references(text: str, booking: Booking, scene: HotelScene, today: date) -> str:
    """Less the booking's number, any mask, and the dates that it has: "from Aug 3-9 to Aug 10-14"."""
    text, stay = _ANY_ID.sub("", text).replace("***", ""), booking.reservation.stay
    day_first = scene.facts.inventory.tariff.day_first
    for link in islice(re.finditer(r"(?i)\bto\b", text), _MOST_LINKS):
        head = Scan(text[: link.start()])
        said = read_dates(head.text, today, day_first=day_first, other_words=FILLER)
        is_shifted = said.check_out is None and RULES["whole_stay"].find(head) and "from" in head.words
        if said.check_in == stay.check_in and (said.check_out == stay.check_out or is_shifted):
            kept = (*head.words[: min(said.consumed)], *head.words[max(said.consumed) + 1 :])
            return " ".join([*(word for word in kept if word != "from"), text[link.start() :]])
    return text


def read_move(parse: ParseState, commands: Sequence[Command], scene: HotelScene) -> tuple[Command, ...]:
    """What a message means for the open booking. `commands` are what it would mean for a search like it."""
    is_under_way, says_so = isinstance(scene.state.phase, Moving), _says_to_move(parse)
    asks_cost, can_move = bool(RULES["what_it_costs"].find(parse.fresh)), scene.facts.can_move
    parse.explain(WORDS["move_talk"])
    if not is_under_way and (
        RULES["another_booking"].find(parse.fresh) or not (says_so or _hints(parse, scene))
    ):
        return ()
    if _changes_more_than_dates(parse, scene):
        return (Clarify("only_dates") if can_move else MoveBooking(),) if says_so or is_under_way else ()
    points = [command for command in commands if isinstance(command, Clarify)]
    if unread := [it for it in points if it.point in ("no_such_day", "unclear_dates")]:
        return *[MoveBooking()] * (not is_under_way), *unread
    dates = {
        name: parse.changes[name] for name in ("check_in", "check_out", "nights") if name in parse.changes
    }
    if dates.keys() == {"check_in"} and RULES["whole_stay"].find(parse.fresh) and not parse.topic:
        dates["nights"] = parse.wishes.stay.nights
    if dates:
        is_meant = says_so or is_under_way or parse.is_covered() or _says_to_move(parse, "hint")
        return (MoveBooking(**dates, only_asks=asks_cost or not is_meant),)
    if is_under_way and RULES["as_it_was"].take(parse.scan):
        return (Decline(),)
    is_quoted = isinstance(scene.state.phase, Cancelling | Moving)
    if not says_so or (is_quoted and (parse.says(("yes", "yeah", "yep")) or is_conditional(parse.fresh))):
        return ()
    return (next((it for it in points if can_move and is_about_dates(it, scene.state)), MoveBooking()),)


def _says_to_move(parse: ParseState, manner: str = "verb") -> bool:
    found = RULES["moving"].find(parse.fresh)
    return any(match.value == manner and not is_negated(parse.fresh, match.start) for match in found)


def _hints(parse: ParseState, scene: HotelScene) -> bool:
    """As in "Aug 10 to 14" or "a day later", not in "see you on August 3" or "a room for Aug 10 to 14"."""
    is_a_search = parse.features or parse.says(("book", "hotel", "hotels", "room", "rooms", "search"))
    is_whole = parse.is_covered() or parse.changes.keys() >= {"check_in", "check_out"}
    is_meant = _says_to_move(parse, "hint") or (is_whole and not is_a_search)
    return scene.facts.can_move and parse.is_given("dates") and is_meant


def _changes_more_than_dates(parse: ParseState, scene: HotelScene) -> bool:
    booked = scene.state.booking and scene.state.booking.reservation.hotel
    is_elsewhere = any(booked not in name.value for name in parse.names)
    restated = {"room": parse.wishes.room, "rooms": parse.wishes.rooms}
    is_named = RULES["other_details"].find(parse.fresh) or (
        parse.says(("room", "rooms")) and not parse.is_given("dates") and not parse.says(("dates", "date"))
    )
    differs = any(parse.changes.get(name, value) != value for name, value in restated.items())
    return bool(differs or is_named or is_elsewhere or parse.is_given("amenities"))
