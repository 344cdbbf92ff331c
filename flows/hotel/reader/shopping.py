"""What a guest wants done with the results: to book or to compare."""

from collections.abc import Sequence

from frontdesk.domain.comparison import ASPECTS, Aspect
from frontdesk.flows.engine.commands import Reading
from frontdesk.flows.english.cues import Doubt, doubts, is_negated
from frontdesk.flows.hotel.commands import Book, Clarify, Compare, Describe
from frontdesk.flows.hotel.reader import vocabulary
from frontdesk.flows.hotel.reader.choice import Pick, hotels_of
from frontdesk.flows.hotel.reader.features import Mention
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.hotel.state import Comparing, Results
from frontdesk.flows.text.words import Phrases, word_set, words_of

# A booking spends money, so it is sure only when every word of the message is on one of these lists.
_BARE_CHOICE = vocabulary.COURTESY | word_set("the one hotel option")
_CHOICE = _BARE_CHOICE | word_set(
    "i we will would like want to let us me a room at in for it go ahead and just now is good fine sounds"
    " looks actually instead that number do place am going whichever with"
)
_GOING_BACK = Phrases.of(
    {
        True: "go back, back to results, back to the results, go back to results, go back to the results,"
        "resume booking"
    }
)
_HEDGES = word_set(
    "later tomorrow yet wait hold before after until once thinking considering cancel stop avoid skip"
    " hate almost nearly was were did booked forget"
)
_AMENDING = word_set("add drop remove")
_COMPARISON = (
    _AMENDING
    | vocabulary.FILLER
    | vocabulary.SHOWING
    | vocabulary.EVERY_ONE
    | word_set("by them these those their between how terms first top two three")
)


def asks_to_compare(hearing: Hearing) -> bool:
    scan = hearing.scan
    if verbs := scan.take(vocabulary.COMPARING):
        return not is_negated(scan, verbs[0].start)
    if not isinstance(hearing.state.phase, Comparing) or not vocabulary.CHANGING.isdisjoint(hearing.said):
        return False
    if scan.word(0) in _AMENDING:  # "add 3"
        return all(word.isdecimal() or word in _COMPARISON for word in scan.left()) and len(scan.words) > 1
    aspects = scan.find(vocabulary.ASPECTS)  # "and on distance?"
    named = {word for one in aspects for word in scan.words[one.start : one.stop]}
    return bool(aspects) and not scan.consumed and _COMPARISON.issuperset(set(scan.left()) - named)


def read_comparison(hearing: Hearing, results: Results, picks: Sequence[Pick], on: Aspect | None) -> Reading:
    hotels = hotels_of(picks)
    if not vocabulary.EVERY_ONE.isdisjoint(hearing.said) and not hotels:
        hotels = tuple(one.name for one in results.page)
    elif not vocabulary.DROPPING.isdisjoint(hearing.said):
        hotels = tuple(hotel for hotel in results.compared if hotel not in hotels)
    elif len(hotels) == 1 or "add" in hearing.said:  # "compare it with 3"
        others = (results.focus,) if results.focus else results.compared
        hotels = tuple(dict.fromkeys((*others, *hotels)))
    hearing.explain(word_set("? what how can could do"))
    is_exact = all(len(pick.hotels) == 1 for pick in picks)
    return Reading((Compare(hotels, on),), sure=is_exact and hearing.is_plain(_COMPARISON))


def take_aspect(hearing: Hearing) -> Aspect | None:
    named = [one.value for one in hearing.scan.take(vocabulary.ASPECTS)]
    hearing.guessed |= len(set(named)) > 1
    return next((aspect for name in named for aspect in ASPECTS if aspect == name), None)


def read_choice(hearing: Hearing, picks: Sequence[Pick]) -> Reading:
    """A message that names a hotel and asks nothing about it."""
    wanted = [pick for pick in picks if pick.start not in hearing.negated]
    hotels = _agreed(wanted)
    unnamed = hearing.said.difference(*map(words_of, hotels))
    is_withheld = hearing.negated and len(wanted) == len(picks) and not hearing.changes
    if not wanted or is_withheld or not _HEDGES.isdisjoint(unnamed):
        return Reading((Clarify("not_booking"),), sure=not wanted)
    if Doubt.CONDITION in doubts(hearing.scan):
        return Reading((Clarify("not_booking"), Describe(hotels)))
    if len(hotels) != 1:
        return Reading((Clarify("which_hotel", hotels),), sure=not hearing.negated)
    if hearing.points or _changes_the_purchase(hearing, hotels[0]):
        return Reading((*hearing.criteria, *hearing.points, Clarify("not_booking")))
    return _read_order(hearing, hotels[0], is_guessed=all(pick.guessed for pick in wanted))


def _read_order(hearing: Hearing, hotel: str, *, is_guessed: bool) -> Reading:
    if not hearing.said.isdisjoint(("book", "reserve")):
        hearing.scan.take(_GOING_BACK)
    if hearing.scan.take(vocabulary.BOOKING):
        is_plain = hearing.is_plain(_CHOICE)
    elif hearing.negated or (vocabulary.FILLER | _CHOICE).issuperset(hearing.scan.left()):
        is_plain = hearing.is_plain(_BARE_CHOICE) and not hearing.state.asked
    else:
        return Reading((Describe((hotel,)),))  # a remark: "2 is a bit far out"
    is_exact = not is_guessed and not hearing.negated and _has_no_odd_marks(hearing)
    return Reading((Book(hotel),), sure=is_plain and is_exact)


def _changes_the_purchase(hearing: Hearing, name: str) -> bool:
    """To "book the suite at Elk Meadow, with wifi" changes nothing, where both hold already."""
    hotel, wishes, added = hearing.inventory.by_name.get(name), hearing.wishes, hearing.changes.get("add", ())
    holds = {field: getattr(wishes, field) for field in ("check_in", "check_out", "room")}
    holds["add"] = tuple(
        one for one in added if hotel and one in hotel.amenities and "add" not in hearing.said
    )
    return any(field not in holds or holds[field] != value for field, value in hearing.changes.items())


def _has_no_odd_marks(hearing: Hearing) -> bool:
    """A thumb turned down is no word, yet it is not nothing."""
    scan = hearing.scan
    marks = [word for at, word in enumerate(scan.words) if at not in scan.consumed and not word[-1].isalnum()]
    return all(mark in ",.!:;-()#$\"'\n👍🙂😊🙏" for mark in marks)


def read_vague_choice(hearing: Hearing, results: Results, amenities: Sequence[Mention]) -> Reading | None:
    """A wish to book that names no hotel outright: "the one with the pool", or "book the Ritz"."""
    is_ordering = not hearing.said.isdisjoint(vocabulary.ORDERING)
    if not (is_ordering or hearing.said >= {"the", "one"} or hearing.said >= {"that", "one"}):
        return None
    if fits := () if hearing.negated else _fitting(hearing, results, amenities):
        return Reading((Book(fits[0]) if len(fits) == 1 else Clarify("which_hotel", fits),))
    if hearing.negated and "book" in hearing.said:
        return Reading((Clarify("not_booking"),))
    if hearing.changes or hearing.points or hearing.scan.find(vocabulary.REQUESTS):
        return None
    is_a_name = vocabulary.any_strange(hearing.scan.left())
    return Reading((Clarify("unknown_hotel" if is_a_name else "which_hotel"),))


def _fitting(hearing: Hearing, results: Results, amenities: Sequence[Mention]) -> tuple[str, ...]:
    """The hotels whose names hold every word that matters, or else that have the amenities."""
    words = {word for word in hearing.said - _CHOICE - vocabulary.ORDERING if word.isalpha()}
    names = [one.name for one in results.page if one.name in hearing.inventory.by_name]
    if words and (named := tuple(name for name in names if words <= set(words_of(name)))):
        return named
    if not amenities or "one" not in hearing.said:
        return ()
    has = {name: set(hearing.inventory.by_name[name].amenities) for name in names}
    return tuple(name for name in names if all(has[name] & set(one.value.entries) for one in amenities))


def _agreed(picks: Sequence[Pick]) -> tuple[str, ...]:
    """To say "number 1, the inn" names one hotel. Where the mentions disagree, all that they name."""
    every = hotels_of(picks)
    return tuple(hotel for hotel in every if all(hotel in pick.hotels for pick in picks)) or every
