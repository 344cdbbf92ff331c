"""What a guest wants done with the results: to book, to compare, or only to be told something."""

from collections.abc import Sequence
from itertools import chain

from frontdesk.domain.comparison import ASPECTS
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.english.cues import is_conditional, is_negated, is_question
from frontdesk.flows.hotel.commands import Book, Clarify, Compare, Describe
from frontdesk.flows.hotel.reader.choice import Pick, hotels_of, numbered_picks
from frontdesk.flows.hotel.reader.features import Mention
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.state import Comparing, Results
from frontdesk.flows.hotel.words.vocabulary import EVERYDAY, FILLER, RULES, WORDS, any_strange
from frontdesk.flows.text.words import Scan, word_set, words_of

_AMENDING = word_set("add drop remove")
_TALK = WORDS["comparison_talk"]
_ASKING_WHICH = word_set("which any who ones")
_ASKING_WHETHER = word_set("do does is are will which")
_BEFORE_A_QUESTION = WORDS["courtesy"] | word_set("and but so also hi hello hey wait , .")


def asks_to_compare(parse: ParseState) -> bool:
    scan = parse.scan
    if verbs := RULES["comparing"].take(scan):
        return not is_negated(scan, verbs[0].start)
    if not isinstance(parse.state.phase, Comparing) or parse.says(WORDS["changing"]):
        return False
    if scan.word(0) in _AMENDING:  # "add 3"
        return len(scan.words) > 1 and all(word.isdecimal() or word in _TALK for word in scan.left())
    whole = RULES["recomparing"].at(scan, 0)
    return whole is not None and whole.stop == len(scan.words)


def read_comparison(parse: ParseState, results: Results, picks: Sequence[Pick]) -> Compare:
    named = [match.value for match in RULES["aspects"].take(parse.scan)]
    hotels = hotels_of([*picks, *numbered_picks(parse, results)])
    if parse.says(WORDS["every_one"]) and not hotels:
        hotels = tuple(listed.name for listed in results.page)
    elif parse.says(WORDS["dropping"]):
        hotels = tuple(hotel for hotel in results.compared if hotel not in hotels)
    elif len(hotels) == 1 or "add" in parse.said:  # "compare it with 3"
        others = (results.focus,) if results.focus else results.compared
        hotels = tuple(dict.fromkeys((*others, *hotels)))
    parse.explain(_TALK | {"?"})
    return Compare(hotels, next((aspect for name in named for aspect in ASPECTS if aspect == name), None))


def read_choice(parse: ParseState, picks: Sequence[Pick]) -> tuple[Command, ...]:
    """A message that names a hotel and asks nothing about it. At most, it leads to a quote."""
    scan = parse.scan
    wanted = [pick for pick in picks if pick.start not in parse.negated]
    hotels = _agreed(wanted)
    if not wanted or (parse.negated and len(wanted) == len(picks) and not parse.changes):
        parse.take_negation(picks[0].start)
        return (Clarify("not_booking"),)
    if is_conditional(scan):
        return Clarify("not_booking"), Describe(hotels)
    if parse.says(("book", "reserve")):
        RULES["going_back"].take(scan)
    is_ordered = RULES["booking"].take(scan)
    parse.explain(WORDS["choice_talk"])
    if len(hotels) != 1:
        return (Clarify("which_hotel", hotels),)
    if parse.points or _changes_the_purchase(parse, hotels[0]):
        return *parse.criteria, *parse.points, Clarify("not_booking")
    is_a_remark = not (is_ordered or parse.negated or FILLER.issuperset(scan.left()))  # "2 is a bit far out"
    return (Describe(hotels) if is_a_remark else Book(hotels[0]),)


def _changes_the_purchase(parse: ParseState, name: str) -> bool:
    """To "book the suite at Elk Meadow, with wifi" changes nothing, where both hold already."""
    hotel, wishes, added = parse.inventory.by_name.get(name), parse.wishes, parse.changes.get("add", ())
    holds = {field: getattr(wishes, field) for field in ("check_in", "check_out", "room")}
    holds["add"] = tuple(
        amenity for amenity in added if hotel and amenity in hotel.amenities and "add" not in parse.said
    )
    return any(field not in holds or holds[field] != value for field, value in parse.changes.items())


def read_vague_choice(parse: ParseState, results: Results, amenities: Sequence[Mention]) -> Command | None:
    """A wish to book that names no hotel outright: "the one with the pool", or "book the Ritz"."""
    if not (parse.says(WORDS["ordering"]) or ("one" in parse.said and parse.says(("the", "that")))):
        return None
    if fits := () if parse.negated else _fitting(parse, results, amenities):
        return Book(fits[0]) if len(fits) == 1 else Clarify("which_hotel", fits)
    if parse.negated and "book" in parse.said:
        return Clarify("not_booking")
    if parse.changes or parse.points or RULES["requests"].find(parse.scan):
        return None
    describes = "one" in parse.said or parse.says(WORDS["superlatives"])  # "the closest one"
    return Clarify("unknown_hotel" if any_strange(parse.scan.left()) and not describes else "which_hotel")


def _fitting(parse: ParseState, results: Results, amenities: Sequence[Mention]) -> tuple[str, ...]:
    """The hotels whose names hold every word that matters, or else that have the amenities."""
    words = {word for word in parse.said - WORDS["choice_talk"] - WORDS["ordering"] if word.isalpha()}
    names = [listed.name for listed in results.page if listed.name in parse.inventory.by_name]
    if words and (named := tuple(name for name in names if words <= set(words_of(name)))):
        return named
    if not amenities or "one" not in parse.said:
        return ()
    has = {name: set(parse.inventory.by_name[name].amenities) for name in names}
    return tuple(
        name for name in names if all(has[name] & set(amenity.value.entries) for amenity in amenities)
    )


def _agreed(picks: Sequence[Pick]) -> tuple[str, ...]:
    """To say "number 1, the inn" names one hotel. Where the mentions disagree, all that they name."""
    every = hotels_of(picks)
    return tuple(hotel for hotel in every if all(hotel in pick.value for pick in picks)) or every


def is_an_enquiry(parse: ParseState) -> bool:
    """To ask "can I book 2?" is to want its quote. Any other question wants only an answer."""
    scan = parse.scan
    if parse.says(WORDS["enquiring"]):
        return "only" not in parse.said  # "only show those with a pool"
    return is_question(scan) and not (RULES["booking"].find(scan) and RULES["polite_openers"].find(scan))


def read_enquiry(parse: ParseState, picks: Sequence[Pick], amenities: Sequence[Mention]) -> Command | None:
    """With results on show or with none, to ask "is there a spa?" is not to require one."""
    results, booking = parse.state.results, parse.state.booking
    has_a_room = parse.wishes.room and parse.topic != "room"
    command: Command
    if results and (picks or (amenities and (parse.says(_ASKING_WHICH) or _asks_only_of(parse, "add")))):
        focus = (results.focus,) if results.focus and not parse.says(_ASKING_WHICH) else ()
        hotels = hotels_of(picks) or focus or tuple(listed.name for listed in results.page)
        command = Describe(hotels, _asked_about(parse, amenities, hotels))
    elif amenities and parse.topic != "amenities" and _asks_only_of(parse, "add"):
        hotels = (booking.reservation.hotel,) if booking else ()
        command = Clarify("who_has", _asked_about(parse, amenities, hotels))
    elif "room" in parse.changes and has_a_room and _asks_only_of(parse, "room"):
        command = Clarify("list_rooms")  # Until a room is chosen, "do you have a suite?" chooses it.
    else:
        return None
    parse.explain({"?", *(parse.said & EVERYDAY)})
    return command


def _asks_only_of(parse: ParseState, field: str) -> bool:
    """Whether this is a question of fact, with no criterion in it but that one."""
    scan = parse.scan
    opener = next((word for word in scan.words if word not in _BEFORE_A_QUESTION), "")
    if opener not in _ASKING_WHETHER or not parse.changes.keys() <= {field}:
        return False
    is_a_request = parse.says(WORDS["amending"]) or RULES["polite_openers"].find(scan)
    return not is_a_request and is_question(Scan(scan.text))


def _asked_about(parse: ParseState, amenities: Sequence[Mention], hotels: Sequence[str]) -> tuple[str, ...]:
    """A hotel with an indoor pool has "a pool", so its lack of an outdoor one is no part of the answer."""
    by_name = parse.inventory.by_name
    there = {amenity for name in hotels if name in by_name for amenity in by_name[name].amenities}
    asked = [
        [entry for entry in meaning.entries if entry in there] or meaning.entries or [meaning.label]
        for meaning in (mention.value for mention in amenities)
    ]
    return tuple(dict.fromkeys(chain(*asked)))
