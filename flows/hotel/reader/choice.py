"""Which hotels a message is about: by name, number, price, an extreme, or "that one"."""

from collections.abc import Callable, Collection, Sequence
from decimal import Decimal

from frontdesk.domain.hotels import Hotel
from frontdesk.flows.english.numbers import Number
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.state import PAGE, Comparing, Listed, Results, picker_of
from frontdesk.flows.hotel.words.vocabulary import RULES, WORDS
from frontdesk.flows.text.picker import Thing
from frontdesk.flows.text.words import Match, Scan, word_set

# One mention of a hotel. It could be any in its value: names, or the number of one that is not on the page.
Pick = Match[tuple[str, ...]]

_BEFORE_HOTEL_ONE = word_set(", and & compare vs versus or with") | {""}
_SCORES: dict[str, Callable[[Listed, Hotel], int | Decimal]] = {
    "cheapest": lambda listed, _: listed.total.minor,
    "cheaper": lambda listed, _: listed.total.minor,
    "dearest": lambda listed, _: -listed.total.minor,
    "top": lambda listed, _: listed.number,
    "last": lambda listed, _: -listed.number,
    "airport": lambda _, hotel: hotel.airport_miles,
    "centre": lambda _, hotel: hotel.centre_miles,
}


def hotels_of(picks: Sequence[Pick]) -> tuple[str, ...]:
    in_order = sorted(picks, key=lambda pick: pick.start)
    return tuple(dict.fromkeys(hotel for pick in in_order for hotel in pick.value))


def labelled_picks(parse: ParseState) -> list[Pick]:
    """The mentions that cannot be criteria: "Elk Meadow", "hotel 2", "the $2,891.70 one"."""
    scan, results = parse.scan, parse.state.results
    picks = [_by_name(parse, name) for name in parse.names]
    for match in RULES["labelled"].find(scan) if parse.numbers else ():
        number = match.slots[0]
        if match.value == "hotel" and number.whole is not None and (results or number.value <= PAGE):
            scan.consume(match)
            picks.append(Match((_hotel_at(results, number),), number.start, number.stop))
    for number in (
        number for number in parse.numbers if number.value > PAGE and number.start not in scan.consumed
    ):
        if not results or parse.says(WORDS["altering"]) or RULES["bounds"].find(scan):
            break
        if priced := _in_order(picker_of(results.page).priced(number.value), results.page):
            scan.consume(number)
            picks.append(Match(priced, number.start, number.stop))
    return picks


def _by_name(parse: ParseState, name: Pick) -> Pick:
    """A hotel called "Hotel 2" need not be number 2."""
    results, words = parse.state.results, parse.scan.words[name.start : name.stop]
    if results and len(words) == 2 and words[0] == "hotel" and (numbered := results.listed(words[1])):
        return name._replace(value=tuple(dict.fromkeys([*filter(results.listed, name.value), numbered.name])))
    return name


def shortlist(parse: ParseState, results: Results) -> list[Listed]:
    """The few hotels that the guest has before their eyes: those just spoken of, or those in the table."""
    in_table = results.compared if isinstance(parse.state.phase, Comparing) else ()
    names = results.spoken_of if len(results.spoken_of) > 1 else in_table
    return [listed for name in names if (listed := results.listed(name))]


def extreme_picks(parse: ParseState, results: Results) -> list[Pick]:
    """Beside a shortlist, "the cheapest" is of those alone."""
    picks = []
    for extreme in RULES["extremes"].take(parse.scan)[:PAGE]:
        few = shortlist(parse, results)
        if extreme.slots:  # "the second cheapest"
            hotels = _best(parse, extreme.value, results.page, extreme.slots[0].whole)
        elif extreme.value == "cheapest" and not few and not results.listed(results.cheapest):
            hotels = (results.cheapest,)
        else:
            hotels = _best(parse, extreme.value, few or results.page)
        picks.append(Match(hotels, extreme.start, extreme.stop))
    return picks


def _best(parse: ParseState, extreme: str, page: Sequence[Listed], place: int = 1) -> tuple[str, ...]:
    """Those that tie for a place."""
    hotels, listed = parse.inventory.by_name, {hotel.name: hotel for hotel in page}

    def score(thing: Thing) -> int | Decimal | None:
        return _SCORES[extreme](listed[thing.key], hotels[thing.key]) if thing.key in hotels else None

    return _in_order(picker_of(tuple(page)).ranked(score, place), page)


def _in_order(names: Collection[str], page: Sequence[Listed]) -> tuple[str, ...]:
    return tuple(hotel.name for hotel in page if hotel.name in names)


def numbered_picks(parse: ParseState, results: Results, few: Sequence[Listed] = ()) -> list[Pick]:
    """The numbers that no criterion has used: "2", "the third", "1 to 3", "the first two"."""
    scan = parse.scan
    picks: list[Pick] = []
    for number in parse.numbers:
        if scan.words[number.start].isalpha() != number.ordinal:
            scan.tag_each("@nth_in_figures" if number.ordinal else "@number_in_words", [number])
    for match in RULES["picks"].find(scan) if parse.numbers else ():
        if match.value == "counting" or any(number.whole is None for number in match.slots):
            continue
        first, last = match.slots[0], match.slots[-1]
        scan.consume(first if match.value == "hotel" else match)
        is_a_pronoun = match.value == "hotel" and scan.word(first.start) == "one"
        if match.value == "summary" or (is_a_pronoun and scan.word(first.start - 1) not in _BEFORE_HOTEL_ONE):
            continue  # "all three", "the cheapest one"
        parse.gave_up |= not 0 < last.value <= results.found  # It may be no hotel's number at all.
        if match.value == "first_few":
            hotels = [listed.name for listed in results.page[: last.whole]]
        else:
            between = [listed.name for listed in results.page if first.value < listed.number < last.value]
            hotels = [_hotel_at(results, first, few), *between, _hotel_at(results, last, few)]
        picks += [Match((hotel,), first.start, last.stop) for hotel in dict.fromkeys(hotels)]
    return picks


def _hotel_at(results: Results | None, number: Number, few: Sequence[Listed] = ()) -> str:
    """An ordinal counts down the shortlist or the page; a cardinal is the number printed."""
    count, page = int(number.value), results.page if results else ()
    by_place = picker_of(tuple(few) if count <= len(few) else page).nth(count) if number.ordinal else ()
    return min(by_place or picker_of(page).numbered(count), default=str(count))


def implied_pick(parse: ParseState, results: Results, *, is_asked_about: bool) -> list[Pick]:
    """The hotel last spoken of, or the only one. A bare "it" needs a verb or a question."""
    scan = parse.scan
    hotel = results.focus or (results.page[0].name if results.found == 1 else None)
    pronouns = RULES["that_one"].find(Scan(scan.text))  # afresh, as its "one" has been explained
    is_pointed = is_asked_about or any(pronoun.value == "hotel" for pronoun in pronouns)
    if not (hotel and pronouns and (is_pointed or RULES["booking"].find(scan))):
        return []
    scan.consume(*pronouns)
    return [Match((hotel,), pronouns[0].start, pronouns[0].stop)]
