"""What a guest wants done with the results: to book, to compare, or only to be told something."""

from collections.abc import Sequence
from typing import cast, get_args

from frontdesk.domain.comparison import Aspect
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.english.cues import is_conditional, is_negated, is_question
from frontdesk.flows.hotel.commands import Book, Clarify, Compare, Describe, Figure
from frontdesk.flows.hotel.reader.choice import Pick, hotels_of, numbered_picks, shortlist
from frontdesk.flows.hotel.reader.features import Mention
from frontdesk.flows.hotel.reader.parse_state import PLACES, ParseState
from frontdesk.flows.hotel.state import Comparing, Results
from frontdesk.flows.hotel.words.vocabulary import EVERYDAY, FILLER, RULES, WORDS, any_strange
from frontdesk.flows.text.words import Scan, word_set

_AMENDING = word_set("add drop remove")
_TALK = WORDS["comparison_talk"]
_ASKING_WHICH = word_set("which any who ones")
_ASKING_WHETHER = word_set("do does is are will which")
_BEFORE_A_QUESTION = WORDS["courtesy"] | word_set("and but so also hi hello hey wait , .")


def asks_to_compare(parse: ParseState) -> bool:
    scan = parse.scan
    if verbs := RULES["comparing"].take(scan):
        return not is_negated(scan, verbs[0].start)
    if parse.scene.asked in ("which_two", "compare_with") and not parse.says(WORDS["ordering"]):
        return bool(parse.names or parse.numbers) and not is_an_enquiry(parse)
    if not isinstance(parse.state.phase, Comparing) or parse.says(WORDS["changing"]):
        return False
    if scan.word(0) in _AMENDING:  # "add 3"
        return len(scan.words) > 1 and all(word.isdecimal() or word in _TALK for word in scan.left())
    whole = RULES["recomparing"].at(scan, 0)
    return whole is not None and whole.stop == len(scan.words)


def read_comparison(parse: ParseState, results: Results, picks: Sequence[Pick]) -> Command:
    aspect = next((match.value for match in RULES["aspects"].take(parse.scan)), None)
    if RULES["some_hotels"].take(parse.scan) and not picks and parse.is_finished():
        return Clarify("which_two")
    hotels = hotels_of([*picks, *numbered_picks(parse, results)])
    if parse.says(WORDS["every_one"]) and not hotels:
        hotels = tuple(listed.name for listed in results.page)
    elif parse.says(WORDS["dropping"]):
        hotels = tuple(hotel for hotel in results.compared if hotel not in hotels)
    elif len(hotels) == 1 or "add" in parse.said:  # "compare it with 3"
        others = (results.focus,) if results.focus else results.compared
        hotels = tuple(dict.fromkeys((*others, *hotels)))
    parse.explain(_TALK | {"?"})
    is_a_sum = aspect == "price" and len(hotels) == 2 and "difference" in parse.said
    return (
        Describe(hotels, on="price")
        if is_a_sum
        else Compare(hotels, cast(Aspect, "distance" if aspect in PLACES else aspect))
    )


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
    is_ordered = RULES["booking"].take(scan)
    parse.explain(WORDS["choice_talk"])
    if len(hotels) != 1 and not parse.points:
        are_several = len(hotels) == len(wanted) and not (is_ordered or parse.changes or "or" in parse.said)
        return (Compare(hotels) if are_several else Clarify("which_hotel", hotels),)
    if parse.points or _changes_the_purchase(parse, hotels[0]):
        return *parse.criteria, *parse.points, Clarify("not_booking")
    is_a_remark = not (is_ordered or parse.negated or FILLER.issuperset(scan.left()))  # "2 is a bit far out"
    return (Describe(hotels) if is_a_remark else Book(hotels[0]),)


def _changes_the_purchase(parse: ParseState, name: str) -> bool:
    """To "book the suite at Elk Meadow, with wifi" changes nothing, where both hold already."""
    hotel, wishes, added = parse.inventory.by_name.get(name), parse.wishes, parse.changes.get("add", ())
    holds = {field: getattr(wishes, field) for field in ("check_in", "check_out", "room", "rooms")}
    holds["add"] = tuple(
        amenity for amenity in added if hotel and amenity in hotel.amenities and "add" not in parse.said
    )
    return any(field not in holds or holds[field] != value for field, value in parse.changes.items())


def read_vague_choice(parse: ParseState) -> Command | None:
    """A wish that names no hotel of the results: "the best one", or "book the Ritz"."""
    is_ordered, is_praised = parse.says(WORDS["ordering"]), parse.says(WORDS["superlatives"])
    if parse.negated and "book" in parse.said:
        return Clarify("not_booking")
    if parse.changes or parse.points or not (is_ordered or is_praised) or RULES["requests"].find(parse.scan):
        return None
    if not is_ordered:
        return Describe(())
    is_named = any_strange(parse.scan.left()) and not (is_praised or "one" in parse.said)
    return Clarify("unknown_hotel" if is_named else "which_hotel")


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


def read_ranking(
    parse: ParseState, results: Results, picks: list[Pick], amenities: Sequence[Mention]
) -> Describe | None:
    """As in "which is the cheapest?" and "is 1 or 3 nearer downtown?", but not "has the cheapest a pool?"."""
    scan, asks_which = parse.scan, parse.says(("which", "what")) and not parse.says(("do", "does"))
    for extreme in RULES["extremes"].find(scan)[:1]:
        is_plain = not extreme.slots and extreme.value not in ("top", "last")
        if is_plain and (asks_which or scan.word(extreme.start - 1) != "the"):
            scan.consume(extreme)
            hotels = hotels_of([*picks, *numbered_picks(parse, results)]) or shortlist(parse, results)
            return question(parse, hotels, amenities, extreme.value)
    return None


def read_enquiry(parse: ParseState, picks: Sequence[Pick], amenities: Sequence[Mention]) -> Command | None:
    """With results on show or with none, to ask "is there a spa?" is not to require one."""
    results, asks_which = parse.state.results, parse.says(_ASKING_WHICH)
    aspects = [match.value for match in RULES["aspects"].find(Scan(parse.scan.text)) if not amenities]
    on = next((it for it in aspects if it in get_args(Figure)), "price" if "cheaper" in parse.said else None)
    if on == "price" and parse.changes.get("rooms", parse.wishes.rooms) != parse.wishes.rooms:
        return None  # The totals on show are for another number of rooms.
    if results and (picks or (amenities and (asks_which or _asks_only_of(parse, "add", "either")))):
        focus = (results.focus,) if results.focus and not asks_which else ()
        hotels = (*focus, *hotels_of(picks)) if len(picks) < 1 + ("than" in parse.said) else hotels_of(picks)
        return question(parse, hotels, amenities, on)
    if amenities and parse.topic != "amenities" and _asks_only_of(parse, "add", "either"):
        return question(parse, (), amenities)
    if on and "how" in parse.said and not parse.changes and (results or parse.state.booking):
        return question(parse, shortlist(parse, results) if results else (), (), on)
    if parse.changes and parse.wishes.room and parse.topic != "room" and _asks_only_of(parse, "room"):
        parse.explain({"?", *EVERYDAY})
        return Clarify("list_rooms")  # Until a room is chosen, "do you have a suite?" chooses it.
    return None


def question(
    parse: ParseState, hotels: tuple[str, ...], amenities: Sequence[Mention], on: str | None = None
) -> Describe:
    parse.scan.consume(*amenities)
    parse.explain({"?", "cheaper", *EVERYDAY})
    asked = (entry for mention in amenities for entry in mention.value.entries or [mention.value.label])
    return Describe(hotels, tuple(dict.fromkeys(asked)), cast(Figure | None, on))


def _asks_only_of(parse: ParseState, *fields: str) -> bool:
    """Whether this is a question of fact, with no criterion in it but these."""
    scan = parse.scan
    opener = next((word for word in scan.words if word not in _BEFORE_A_QUESTION), "")
    if opener not in _ASKING_WHETHER or not parse.changes.keys() <= set(fields):
        return False
    is_a_request = parse.says(WORDS["amending"]) or RULES["polite_openers"].find(scan)
    return not is_a_request and is_question(Scan(scan.text))
