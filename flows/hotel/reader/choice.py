"""Which hotels a message is about: by name, number, price, an extreme, or "that one"."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from attrs import frozen

from frontdesk.domain.hotels import Hotel
from frontdesk.flows.english.numbers import Number, number_at, read_numbers
from frontdesk.flows.hotel.reader import vocabulary
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.hotel.reader.names import Named
from frontdesk.flows.hotel.state import PAGE, Comparing, Listed, Results
from frontdesk.flows.text.words import Match, Scan, word_set, words_of

_MOST_NUMBERS = 20
_BEFORE_NUMBER_ONE = word_set(", and & compare vs versus or with") | {""}
_BEFORE_A_COMMON_NOUN = word_set("a an another")  # "a park", "a second room"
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
    guessed: bool = False


def hotels_of(picks: Sequence[Pick]) -> tuple[str, ...]:
    in_order = sorted(picks, key=lambda pick: pick.start)
    return tuple(dict.fromkeys(hotel for pick in in_order for hotel in pick.hotels))


def labelled_picks(hearing: Hearing) -> list[Pick]:
    """The mentions that cannot be criteria: "Elk Meadow", "hotel 2", "the $2,891.70 one"."""
    scan, results = hearing.scan, hearing.state.results
    picks = [_by_name(hearing, name) for name in hearing.names]
    for label in scan.find(vocabulary.LABELS)[:_MOST_NUMBERS]:
        number = number_at(scan, label.stop)
        if number and _may_rank(hearing, number) and not number.ordinal and (results or number.value <= PAGE):
            scan.consume(label, number)
            picks.append(Pick((_hotel_at(results, number),), number.start))
    return picks + _priced_picks(hearing, results) if results else picks


def _priced_picks(hearing: Hearing, results: Results) -> list[Pick]:
    scan, picks = hearing.scan, []
    for number in read_numbers(scan, limit=_MOST_NUMBERS):
        priced = tuple(one.name for one in results.page if one.total.amount == number.value)
        if priced and not scan.find(vocabulary.BOUNDS) and vocabulary.ALTERING.isdisjoint(hearing.said):
            scan.consume(number)
            picks.append(Pick(priced, number.start, guessed=True))
    return picks


def _by_name(hearing: Hearing, name: Named) -> Pick:
    """A hotel called "Hotel 2" need not be number 2."""
    scan, results = hearing.scan, hearing.state.results
    words = scan.words[name.start : name.stop]
    numbered = results.listed(words[1]) if results and len(words) == 2 and words[0] == "hotel" else None
    if results and numbered:
        shown = [hotel for hotel in name.hotels if results.listed(hotel)]
        return Pick(tuple(dict.fromkeys([*shown, numbered.name])), name.start, guessed=not shown)
    is_a_common_noun = len(words) == 1 and scan.word(name.start - 1) in _BEFORE_A_COMMON_NOUN
    return Pick(name.hotels, name.start, name.misspelt or is_a_common_noun)


def shortlist(hearing: Hearing, results: Results) -> list[Listed]:
    """The few hotels that the guest has before their eyes: those just spoken of, or those in the table."""
    in_table = results.compared if isinstance(hearing.state.phase, Comparing) else ()
    names = results.spoken_of if len(results.spoken_of) > 1 else in_table
    return [listed for name in names if (listed := results.listed(name))]


def extreme_picks(hearing: Hearing, results: Results) -> list[Pick]:
    return [_extreme(hearing, results, one) for one in hearing.scan.take(vocabulary.EXTREMES)[:_MOST_NUMBERS]]


def _extreme(hearing: Hearing, results: Results, extreme: Match[str]) -> Pick:
    """Beside a shortlist, "the cheapest" may be of those alone. Where that matters, it is a guess."""
    few = shortlist(hearing, results)
    place = number_at(hearing.scan, extreme.start - 1)
    if place and place.ordinal:  # "the second cheapest"
        hearing.scan.consume(place)
        return Pick(
            _best(hearing, extreme.value, results.page, int(place.value)), extreme.start, guessed=True
        )
    best = _best(hearing, extreme.value, results.page)
    if extreme.value == "cheapest" and not results.listed(results.cheapest):
        best = (results.cheapest,)
    narrowed = _best(hearing, extreme.value, few) if few else best
    is_partial = results.found > len(results.page) and extreme.value not in ("cheapest", "last", "top")
    is_in_table = isinstance(hearing.state.phase, Comparing)
    is_doubtful = not is_in_table if extreme.value == "cheaper" else narrowed != best or is_partial
    # "Give me the lowest price" may want only the figure.
    is_a_figure = hearing.scan.word(extreme.stop - 1) in ("price", "cost", "total")
    is_doubtful |= is_a_figure and vocabulary.ORDERING.isdisjoint(hearing.said)
    return Pick(narrowed, extreme.start, guessed=is_doubtful)


def _best(hearing: Hearing, extreme: str, page: Sequence[Listed], place: int = 1) -> tuple[str, ...]:
    """Those that tie for a place."""
    hotels = hearing.inventory.by_name
    scores = {one.name: _SCORES[extreme](one, hotels[one.name]) for one in page if one.name in hotels}
    winning = sorted(scores.values())[place - 1 : place]
    return tuple(name for name, score in scores.items() if score in winning)


def numbered_picks(hearing: Hearing, results: Results, few: Sequence[Listed] = ()) -> list[Pick]:
    """The numbers that no criterion has used: "2", "the third", "1 to 3", "the first two"."""
    scan, picks, previous = hearing.scan, [], None
    for number in read_numbers(scan, limit=_MOST_NUMBERS):
        before = scan.word(number.start - 1)
        if scan.words[number.start : number.stop] == ("one",) and before not in _BEFORE_NUMBER_ONE:
            scan.consume(number)  # "the cheapest one"
        elif _may_rank(hearing, number) and not _counts_something_else(scan, number):
            scan.consume(number)
            picks += [*_between(hearing, results, previous, number), *_counted(hearing, results, number, few)]
            previous = number
    return picks


def _counts_something_else(scan: Scan, number: Number) -> bool:
    """As in "for 2", "$2", "on the 2nd" and "a second room"."""
    earlier, before = scan.word(number.start - 2), scan.word(number.start - 1)
    if before in _BEFORE_A_COMMON_NOUN:
        return True
    if before == "the":
        return earlier in ("on", "for") and scan.word(number.start)[0].isdecimal()
    return (before == "for" and earlier != "go") or scan.at(
        vocabulary.CURRENCIES, number.start - 1
    ) is not None


def _between(hearing: Hearing, results: Results, first: Number | None, last: Number) -> list[Pick]:
    """The inside of a range. Without "from", "compare 1 to 3" is two hotels."""
    link = set(hearing.scan.words[first.stop : last.start]) - {"the"} if first else set()
    if (
        first is None
        or not link
        or not link <= _RANGE_LINKS
        or (link == {"to"} and "from" not in hearing.said)
    ):
        return []
    hearing.explain(_RANGE_LINKS)
    return [Pick((one.name,), last.start) for one in results.page if first.value < one.number < last.value]


def _counted(hearing: Hearing, results: Results, number: Number, few: Sequence[Listed]) -> list[Pick]:
    scan, page = hearing.scan, results.page
    before, word = scan.word(number.start - 1), scan.word(number.start)
    if before in _FIRST_FEW and not number.ordinal:
        return [Pick((one.name,), number.start, guessed=True) for one in page[: int(number.value)]]
    leads_a_few = word == "first" and number_at(scan, number.stop) and scan.word(number.stop) != "one"
    sums_up = before in ("the", "these", "those", "all") and not number.ordinal and word.isalpha()
    if leads_a_few or sums_up:  # "the first two", "compare all three"
        return []
    hotel = _hotel_at(results, number)
    if number.ordinal and 0 < number.value <= len(few) and (nth := few[int(number.value) - 1].name) != hotel:
        return [Pick((nth,), number.start, guessed=True)]  # the second of those, or of the page?
    return [Pick((hotel,), number.start, guessed=_may_be_no_rank(scan, number, page))]


def _may_be_no_rank(scan: Scan, number: Number, page: Sequence[Listed]) -> bool:
    """As in "Seven Oaks", "I'll take two", "at 3" and "I want to book first"."""
    before, word = scan.word(number.start - 1), scan.word(number.start)
    if before in ("at", "in") or (number.ordinal and page[0].number > 1):
        return True
    is_introduced = before in ("", "the") or scan.word(number.stop) in ("one", "hotel", "option")
    return word.isalpha() and (not is_introduced or any(word in words_of(one.name) for one in page))


def _may_rank(hearing: Hearing, number: Number) -> bool:
    scan = hearing.scan
    counts = any([scan.at(vocabulary.UNITS, number.stop), scan.at(vocabulary.PER_NIGHT, number.stop)])
    return number.whole is not None and not counts and scan.word(number.stop) != "/"


def _hotel_at(results: Results | None, number: Number) -> str:
    """An ordinal counts down the page; a cardinal is the number printed."""
    count = int(number.value)
    if results and number.ordinal and 0 < count <= len(results.page):
        return results.page[count - 1].name
    listed = next((one for one in results.page if one.number == count), None) if results else None
    return listed.name if listed else str(count)


def implied_pick(hearing: Hearing, results: Results, *, is_asked_about: bool) -> list[Pick]:
    """The hotel last spoken of, or the only one. A bare "it" needs a verb or a question."""
    scan = hearing.scan
    hotel = results.focus or (results.page[0].name if results.found == 1 else None)
    pronouns = Scan(scan.text).find(vocabulary.THAT_ONE)  # afresh, as its "one" has been explained
    is_pointed = (
        is_asked_about or any(one.value == "hotel" for one in pronouns) or scan.find(vocabulary.BOOKING)
    )
    if not (hotel and pronouns and is_pointed):
        return []
    scan.consume(*pronouns)
    return [Pick((hotel,), pronouns[0].start)]
