"""Which hotels a message is about: by name, number, price, an extreme, or "that one"."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from attrs import frozen

from frontdesk.domain.hotels import Hotel
from frontdesk.flows.english.numbers import Number, number_at, read_numbers
from frontdesk.flows.hotel.reader.names import Named
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.reader.vocabulary import RULES, WORDS
from frontdesk.flows.hotel.state import PAGE, Comparing, Listed, Results
from frontdesk.flows.text.words import Scan, word_set

_MOST_NUMBERS = 20
_BEFORE_NUMBER_ONE = word_set(", and & compare vs versus or with") | {""}
_BEFORE_A_COMMON_NOUN = word_set("a an another")  # "a second room"
_FIRST_FEW = word_set("first top")
_RANGE_LINKS = word_set("- to through thru")
_SCORES: dict[str, Callable[[Listed, Hotel], int | Decimal]] = {
    "cheapest": lambda listed, _: listed.total.minor,
    "cheaper": lambda listed, _: listed.total.minor,
    "dearest": lambda listed, _: -listed.total.minor,
    "top": lambda listed, _: listed.number,
    "last": lambda listed, _: -listed.number,
    "airport": lambda _, hotel: hotel.airport_miles,
    "centre": lambda _, hotel: hotel.centre_miles,
}


@frozen
class Pick:
    """One mention of a hotel. With several `hotels`, it could be any of them."""

    hotels: tuple[str, ...]  # names, or the number of one that is not on the page
    start: int


def hotels_of(picks: Sequence[Pick]) -> tuple[str, ...]:
    in_order = sorted(picks, key=lambda pick: pick.start)
    return tuple(dict.fromkeys(hotel for pick in in_order for hotel in pick.hotels))


def labelled_picks(parse: ParseState) -> list[Pick]:
    """The mentions that cannot be criteria: "Elk Meadow", "hotel 2", "the $2,891.70 one"."""
    scan, results = parse.scan, parse.state.results
    picks = [_by_name(parse, name) for name in parse.names]
    for label in RULES["labels"].find(scan)[:_MOST_NUMBERS]:
        number = number_at(scan, label.stop)
        if number and _may_rank(parse, number) and not number.ordinal and (results or number.value <= PAGE):
            scan.consume(label, number)
            picks.append(Pick((_hotel_at(results, number),), number.start))
    return picks + _priced_picks(parse, results) if results else picks


def _priced_picks(parse: ParseState, results: Results) -> list[Pick]:
    scan, picks = parse.scan, []
    for number in read_numbers(scan, limit=_MOST_NUMBERS):
        priced = tuple(one.name for one in results.page if one.total.amount == number.value)
        if priced and not RULES["bounds"].find(scan) and not parse.says(WORDS["altering"]):
            scan.consume(number)
            picks.append(Pick(priced, number.start))
    return picks


def _by_name(parse: ParseState, name: Named) -> Pick:
    """A hotel called "Hotel 2" need not be number 2."""
    scan, results = parse.scan, parse.state.results
    words = scan.words[name.start : name.stop]
    numbered = results.listed(words[1]) if results and len(words) == 2 and words[0] == "hotel" else None
    if results and numbered:
        shown = [hotel for hotel in name.hotels if results.listed(hotel)]
        return Pick(tuple(dict.fromkeys([*shown, numbered.name])), name.start)
    return Pick(name.hotels, name.start)


def shortlist(parse: ParseState, results: Results) -> list[Listed]:
    """The few hotels that the guest has before their eyes: those just spoken of, or those in the table."""
    in_table = results.compared if isinstance(parse.state.phase, Comparing) else ()
    names = results.spoken_of if len(results.spoken_of) > 1 else in_table
    return [listed for name in names if (listed := results.listed(name))]


def extreme_picks(parse: ParseState, results: Results) -> list[Pick]:
    """Beside a shortlist, "the cheapest" is of those alone."""
    scan, picks = parse.scan, []
    for extreme in RULES["extremes"].take(scan)[:_MOST_NUMBERS]:
        place, few = number_at(scan, extreme.start - 1), shortlist(parse, results)
        if place and place.ordinal:  # "the second cheapest"
            scan.consume(place)
            hotels = _best(parse, extreme.value, results.page, int(place.value))
        elif extreme.value == "cheapest" and not few and not results.listed(results.cheapest):
            hotels = (results.cheapest,)
        else:
            hotels = _best(parse, extreme.value, few or results.page)
        picks.append(Pick(hotels, extreme.start))
    return picks


def _best(parse: ParseState, extreme: str, page: Sequence[Listed], place: int = 1) -> tuple[str, ...]:
    """Those that tie for a place."""
    hotels = parse.inventory.by_name
    scores = {one.name: _SCORES[extreme](one, hotels[one.name]) for one in page if one.name in hotels}
    winning = sorted(scores.values())[place - 1 : place]
    return tuple(name for name, score in scores.items() if score in winning)


def numbered_picks(parse: ParseState, results: Results, few: Sequence[Listed] = ()) -> list[Pick]:
    """The numbers that no criterion has used: "2", "the third", "1 to 3", "the first two"."""
    scan, picks, previous = parse.scan, [], None
    for number in read_numbers(scan, limit=_MOST_NUMBERS):
        before = scan.word(number.start - 1)
        if scan.words[number.start : number.stop] == ("one",) and before not in _BEFORE_NUMBER_ONE:
            scan.consume(number)  # "the cheapest one"
        elif _may_rank(parse, number) and not _counts_something_else(scan, number):
            scan.consume(number)
            parse.gave_up |= not 0 < number.value <= results.found  # It may be no hotel's number at all.
            picks += [*_between(parse, results, previous, number), *_counted(parse, results, number, few)]
            previous = number
    return picks


def _counts_something_else(scan: Scan, number: Number) -> bool:
    """As in "for 2", "$2", "on the 2nd" and "a second room"."""
    earlier, before = scan.word(number.start - 2), scan.word(number.start - 1)
    if before in _BEFORE_A_COMMON_NOUN:
        return True
    if before == "the":
        return earlier in ("on", "for") and scan.word(number.start)[0].isdecimal()
    return (before == "for" and earlier != "go") or RULES["currencies"].at(scan, number.start - 1) is not None


def _between(parse: ParseState, results: Results, first: Number | None, last: Number) -> list[Pick]:
    """The inside of a range. Without "from", "compare 1 to 3" is two hotels."""
    link = set(parse.scan.words[first.stop : last.start]) - {"the"} if first else set()
    if first is None or not link or not link <= _RANGE_LINKS or (link == {"to"} and "from" not in parse.said):
        return []
    parse.explain(_RANGE_LINKS)
    return [Pick((one.name,), last.start) for one in results.page if first.value < one.number < last.value]


def _counted(parse: ParseState, results: Results, number: Number, few: Sequence[Listed]) -> list[Pick]:
    scan, page = parse.scan, results.page
    before, word = scan.word(number.start - 1), scan.word(number.start)
    if before in _FIRST_FEW and not number.ordinal:
        return [Pick((one.name,), number.start) for one in page[: int(number.value)]]
    leads_a_few = word == "first" and number_at(scan, number.stop) and scan.word(number.stop) != "one"
    sums_up = before in ("the", "these", "those", "all") and not number.ordinal and word.isalpha()
    if leads_a_few or sums_up:  # "the first two", "compare all three"
        return []
    is_of_the_few = number.ordinal and 0 < number.value <= len(few)
    return [
        Pick(
            (few[int(number.value) - 1].name if is_of_the_few else _hotel_at(results, number),), number.start
        )
    ]


def _may_rank(parse: ParseState, number: Number) -> bool:
    scan = parse.scan
    counts = any([RULES["units"].at(scan, number.stop), RULES["per_night"].at(scan, number.stop)])
    return number.whole is not None and not counts and scan.word(number.stop) != "/"


def _hotel_at(results: Results | None, number: Number) -> str:
    """An ordinal counts down the page; a cardinal is the number printed."""
    count = int(number.value)
    if results and number.ordinal and 0 < count <= len(results.page):
        return results.page[count - 1].name
    listed = next((one for one in results.page if one.number == count), None) if results else None
    return listed.name if listed else str(count)


def implied_pick(parse: ParseState, results: Results, *, is_asked_about: bool) -> list[Pick]:
    """The hotel last spoken of, or the only one. A bare "it" needs a verb or a question."""
    scan = parse.scan
    hotel = results.focus or (results.page[0].name if results.found == 1 else None)
    pronouns = RULES["that_one"].find(Scan(scan.text))  # afresh, as its "one" has been explained
    is_pointed = (
        is_asked_about or any(one.value == "hotel" for one in pronouns) or RULES["booking"].find(scan)
    )
    if not (hotel and pronouns and is_pointed):
        return []
    scan.consume(*pronouns)
    return [Pick((hotel,), pronouns[0].start)]
