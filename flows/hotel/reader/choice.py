"""Which hotels a message is about: by name, number, price, description, or "that one"."""

from collections.abc import Sequence

from frontdesk.flows.english.numbers import Number
from frontdesk.flows.hotel.found import among, ranked
from frontdesk.flows.hotel.reader.features import Mention
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.state import PAGE, Comparing, Results
from frontdesk.flows.hotel.words.vocabulary import RULES, WORDS
from frontdesk.flows.text.words import Match, Scan, word_set

# One mention of a hotel. It could be any in its value: names, or the number of one that is not on the page.
Pick = Match[tuple[str, ...]]

_BEFORE_HOTEL_ONE = word_set(", and & compare vs versus or with") | {""}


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
            picks.append(Match((_hotel_at(parse, number),), number.start, number.stop))
    for number in () if parse.says(WORDS["altering"]) else parse.numbers:
        priced = results and [hotel.name for hotel in results.page if hotel.total.amount == number.value]
        if priced and number.value > PAGE and scan.is_free(number) and not RULES["bounds"].find(scan):
            scan.consume(number)
            picks.append(Match(tuple(priced), number.start, number.stop))
    return picks


def _by_name(parse: ParseState, name: Pick) -> Pick:
    """A hotel called "Hotel 2" need not be number 2."""
    results, words = parse.state.results, parse.scan.words[name.start : name.stop]
    if results and len(words) == 2 and words[0] == "hotel" and (numbered := results.listed(words[1])):
        return name._replace(value=tuple(dict.fromkeys([*filter(results.listed, name.value), numbered.name])))
    return name


def shortlist(parse: ParseState, results: Results) -> tuple[str, ...]:
    """The few hotels that the guest has before their eyes: those just spoken of, or those in the table."""
    in_table = results.compared if isinstance(parse.state.phase, Comparing) else ()
    return results.spoken_of if len(results.spoken_of) > 1 else in_table


def described_picks(parse: ParseState, results: Results, amenities: Sequence[Mention]) -> list[Pick]:
    """As in "the cheapest two" or "the one with the pool". The `amenities` that describe are consumed."""
    scan, page = parse.scan, [listed.name for listed in results.page]
    extremes = RULES["extremes"].take(scan)[:PAGE]
    wanted = [amenity for amenity in amenities if amenity.start not in parse.negated]
    if not (extremes or (wanted and RULES["pointing"].find(scan))):
        return []
    is_printed = not extremes or extremes[0].value in ("top", "last")
    few = shortlist(parse, results) if extremes and not wanted else ()
    hotels = among(few or page * is_printed, results, parse.scene)
    for amenity in wanted:
        hotels = [found for found in hotels if set(amenity.value.entries) & set(found.hotel.amenities)]
    scan.consume(*wanted, *RULES["pointing"].find(scan))
    picks = [] if extremes else [Match(hotels, wanted[0].start, wanted[0].stop)]
    for on, start, stop, numbers in extremes:
        last, is_a_count = (numbers[0].whole, not numbers[0].ordinal) if numbers else (1, False)
        best = ranked(hotels, on, 1 if is_a_count else last, last)
        picks += [Match(some, start, stop) for some in ([[it] for it in best] if is_a_count else [best])]
    return [Match(tuple(it.hotel.name for it in some), start, stop) for some, start, stop, _ in picks]


def numbered_picks(parse: ParseState, results: Results, few: Sequence[str] = ()) -> list[Pick]:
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
            hotels = [_hotel_at(parse, first, few), *between, _hotel_at(parse, last, few)]
        picks += [Match((hotel,), first.start, last.stop) for hotel in dict.fromkeys(hotels)]
    return picks


def _hotel_at(parse: ParseState, number: Number, few: Sequence[str] = ()) -> str:
    """An ordinal counts down the shortlist or the page; a cardinal is the number printed."""
    count, page = int(number.value), parse.state.results.page if parse.state.results else ()
    in_order = few if count <= len(few) else [listed.name for listed in page]
    if number.ordinal and 0 < count <= len(in_order):
        return in_order[count - 1]
    return next((listed.name for listed in page if listed.number == count), str(count))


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
