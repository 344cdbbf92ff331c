"""A whole message. The order of the parts settles who gets a word that two could use."""

from collections.abc import Sequence
from datetime import date

from attrs import evolve

from frontdesk.flows.engine.commands import Aside, Command, Decline, Reading
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.english.cues import is_negated, is_question
from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Clarify,
    Compare,
    FindBooking,
    Search,
    SetGuest,
    ShowCriteria,
)
from frontdesk.flows.hotel.facts import HotelScene, as_search
from frontdesk.flows.hotel.reader import bookings, choice, features, guests, shopping, subjects
from frontdesk.flows.hotel.reader.choice import Pick
from frontdesk.flows.hotel.reader.features import Mention
from frontdesk.flows.hotel.reader.limits import read_limits
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.reader.stay import read_stay
from frontdesk.flows.hotel.state import PAGE, Registering, Results
from frontdesk.flows.hotel.words.vocabulary import EVERYDAY, RULES, WORDS, any_strange
from frontdesk.flows.text.words import Scan, word_set, words_of

# A longer message is left to a model, or asked for again.
MOST_CHARACTERS = 1500
MOST_TOKENS = 250
_MAY_REQUEST = WORDS["showing"] | EVERYDAY
_TURNS = {"previous": Search("previous"), "next": Search("next")}
_LODGING = word_set("book reserve hotel room stay reservation")

Commands = tuple[Command, ...]


def read_message(text: str, scene: HotelScene, today: date) -> Reading:
    """The reading is sure when no word of the message is left unexplained."""
    if len(text) > MOST_CHARACTERS or not 0 < len(words_of(text)) <= MOST_TOKENS:
        return Reading()
    parse = ParseState(text, scene)
    commands = _commands(parse, today)
    if (booking := scene.state.booking) and not any(map(_leaves_the_dates, commands)):
        search = ParseState(bookings.without_references(text, booking, scene, today), as_search(scene))
        guests.take_email(search.scan)
        if move := bookings.read_move(search, _about_the_stay(search, today), scene):
            parse, commands = search, move
    return Reading(commands, sure=bool(commands) and parse.is_covered())


def _leaves_the_dates(command: Command) -> bool:
    return isinstance(command, CancelBooking | FindBooking | Decline) or command == Clarify("terms")


def _commands(parse: ParseState, today: date) -> Commands:
    scan = parse.scan
    whole = RULES["requests"].at(scan, 0)  # A bare "search" or "more" needs no other part.
    if whole and whole.stop == len(scan.words) and (request := _request(parse, {whole.value})):
        scan.consume(whole)
        return (request,)
    if parse.is_finished() and not isinstance(parse.state.phase, Registering):
        return ()  # "hi", "yes please"
    if RULES["terms"].find(scan):
        return (Clarify("terms"),)
    if existing := bookings.read_existing(parse):
        return (existing,)
    guest = guests.take_guest(parse) if parse.inventory.knows_guests else None
    commands = _about_the_stay(parse, today)
    if parse.party is not None and parse.inventory.knows_guests:
        guest = evolve(guest or SetGuest(), party=parse.party)
    if guest is not None:
        return guest, *(command for command in commands if not isinstance(command, Aside))
    return (Clarify("no_party"),) if parse.party is not None and not commands else commands


def _about_the_stay(parse: ParseState, today: date) -> Commands:
    scan, results = parse.scan, parse.state.results
    scan.consume(range(parse.opens_with_no))
    features.read_position(parse)
    rooms, amenities = features.find_features(parse)
    shown = [listed.name for listed in results.page] if results else []
    parse.names = parse.inventory.names.take(scan, shown, [*rooms, *amenities])
    read_stay(parse, today)
    if parse.changes and not parse.names and parse.is_finished():
        return parse.criteria
    features.read_room_count(parse, rooms)
    # A hotel's name or a date may have taken a feature's words.
    rooms, amenities = list(filter(scan.is_free, rooms)), list(filter(scan.is_free, amenities))
    picks = choice.labelled_picks(parse)
    if results:
        return _at_the_results(parse, results, picks, rooms, amenities)
    _read_criteria(parse, rooms, amenities)
    enquiry = shopping.read_enquiry(parse, picks, amenities)
    return (enquiry,) if enquiry else _before_results(parse, picks)


def _at_the_results(
    parse: ParseState, results: Results, picks: list[Pick], rooms: list[Mention], amenities: list[Mention]
) -> Commands:
    scan, is_an_enquiry, compares = parse.scan, shopping.is_an_enquiry(parse), shopping.asks_to_compare(parse)
    may_rank = is_an_enquiry and not compares
    if may_rank and (ranking := shopping.read_ranking(parse, results, picks, amenities)):
        return (ranking,)
    is_a_wish = rooms or picks or parse.says(WORDS["amending"] | {"only"})
    describes = not is_a_wish and (not is_an_enquiry or "with" in parse.said)
    described = choice.described_picks(parse, results, amenities if describes else [])
    if not all(pick.value for pick in described):
        return (shopping.question(parse, (), amenities),)  # It tells that none has them.
    picks, amenities = picks + described, list(filter(scan.is_free, amenities))
    if compares:
        return (shopping.read_comparison(parse, results, picks),)
    if page := _page_asked_for(parse):
        parse.explain(WORDS["showing"])
        return (page,)
    _read_criteria(parse, rooms, amenities)
    # While something else is asked for, the "two" of "two families" is no hotel.
    is_asked = parse.topic or isinstance(parse.state.phase, Registering)
    if not is_asked or is_an_enquiry or RULES["booking"].find(scan):
        picks += choice.numbered_picks(parse, results, choice.shortlist(parse, results))
    # The "it" of "make it two beds" is no hotel.
    is_about_one = not parse.changes or is_an_enquiry or parse.says(("book", "reserve"))
    if not picks and is_about_one and not (parse.says(WORDS["amending"]) or RULES["requests"].find(scan)):
        picks = choice.implied_pick(parse, results, is_asked_about=is_an_enquiry and "why" not in parse.said)
    if is_an_enquiry and (enquiry := shopping.read_enquiry(parse, picks, amenities)):
        return (enquiry,)
    if picks:
        return shopping.read_choice(parse, picks)
    vague = shopping.read_vague_choice(parse)
    return (vague,) if vague else _criteria_and_requests(parse)


def _page_asked_for(parse: ParseState) -> Search | None:
    """Where it holds a number, which is then no hotel's: "page 3", "the next 10"."""
    for match in RULES["pages"].find(parse.scan):
        word, number = parse.scan.words[match.start], match.slots[0].whole
        if number and (word == "page" or number == PAGE):
            parse.scan.consume(match)
            return Search(number=number) if word == "page" else _TURNS[word]
    return None


def _read_criteria(parse: ParseState, rooms: list[Mention], amenities: list[Mention]) -> None:
    """Each part runs only when the message has words for it."""
    scan, inventory = parse.scan, parse.inventory
    scan.consume(*rooms, *amenities)
    if parse.numbers or parse.says(("mile", "walking")):
        read_limits(parse)
    if not parse.is_finished():
        subjects.read_waivers(parse)
        if any_strange(scan.left()):  # It may be a feature that is misspelt, or named in part.
            rooms = [*rooms, *inventory.rooms.guess(scan)]
            amenities = [*amenities, *inventory.amenities.guess(scan)]
    if amenities:
        features.read_amenities(parse, amenities)
    features.read_room(parse, rooms)
    subjects.read_bare_waiver(parse)
    for topic in filter(parse.is_given, ("budget", "distance")):
        parse.explain(WORDS[f"{topic}_talk"])


def _before_results(parse: ParseState, picks: Sequence[Pick]) -> Commands:
    scan = parse.scan
    if not parse.changes and RULES["comparing"].take(scan):
        return (Compare(),)
    if commands := _criteria_and_requests(parse):
        return commands
    is_numbered = any(word.isdecimal() for word in scan.left())
    if picks or (parse.says(("book", "reserve")) and (is_numbered or parse.state.step in ("review", "done"))):
        return (Book(picks[0].value[0] if picks else ""),)
    if parse.state.step == "review" and ENGLISH.is_refusal(scan.text):
        parse.explain(("no", "nope", "not", "yet"))
        return (Clarify("what_to_change"),)
    parse.explain(("help", "find"))
    return (Aside("repeat"),) if parse.says(_LODGING) else ()


def _criteria_and_requests(parse: ParseState) -> Commands:
    scan = parse.scan
    parse.explain(WORDS["change_talk"] if parse.changes else ())
    if (parse.changes or parse.points) and _is_a_digression(parse):
        return ()
    requests = RULES["requests"].find(scan)
    wanted = [request for request in requests if not is_negated(scan, request.start)]
    if not parse.changes and not parse.points and parse.topic is None:
        complaints = RULES["discontent"].take(scan)
        if complaints and complaints[0].value != "anything":
            parse.clarify("change", complaints[0].value)
        elif complaints or len(wanted) < len(requests):  # "don't search yet"
            parse.clarify("what_to_change")
    subjects.read_loose_subjects(parse)
    request = _request(parse, {sought.value for sought in wanted})
    scan.consume(*wanted)
    is_proposed = parse.says(WORDS["amending"] | {"instead"}) if parse.changes else request
    if RULES["polite_openers"].take(scan) or is_proposed:
        parse.explain(word_set("? what"))
    rest = set(scan.words[wanted[-1].stop :]).intersection(scan.left()) if wanted else set()
    if not parse.changes and not rest <= _MAY_REQUEST:
        request = None  # "find me a flight"
    if request:
        parse.explain(WORDS["showing"])
    return *parse.criteria, *parse.points, *filter(None, [request])


def _is_a_digression(parse: ParseState) -> bool:
    """To ask "who is the king of Spain?" is not to choose a bed. Several criteria are never chance."""
    is_asked = parse.scan.words[0] in WORDS["asking"] and not RULES["polite_openers"].at(parse.scan, 0)
    is_strange = is_question(Scan(" ".join(parse.scan.words[:2]))) and any_strange(parse.scan.left())
    return len(parse.changes.keys() - {"min_nightly"}) <= 1 and (is_asked or is_strange)


def _request(parse: ParseState, asked: set[str]) -> Command | None:
    if "criteria" in asked:
        return ShowCriteria()
    if parse.points:
        return None
    if parse.state.results and not parse.changes and asked & _TURNS.keys():
        return _TURNS["previous" if "previous" in asked else "next"]
    return Search() if "search" in asked else None
