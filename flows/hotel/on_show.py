"""What a guest has before their eyes, in the words by which a yes or an instruction may name it."""

from collections.abc import Iterator
from functools import lru_cache, partial

from frontdesk.flows.engine.consent import Instruction, OnShow, Quoted
from frontdesk.flows.engine.parts import Count, Say
from frontdesk.flows.hotel.commands import Book
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import (
    Browsing,
    Cancelling,
    Comparing,
    Holding,
    Listed,
    Moving,
    Results,
    with_held,
)
from frontdesk.flows.text.consent_grammar import ConsentGrammar, Mention, Named, Names, Words, phrases_for
from frontdesk.flows.text.picker import Thing, plural
from frontdesk.flows.text.words import words_of


def quoted(scene: HotelScene) -> OnShow | None:
    phase = scene.state.phase
    if isinstance(phase, Moving) and phase.total:
        stay, nights = phase.wishes.stay, scene.wording(Count(phase.wishes.stay.nights, "night"))
        days = stay.check_in, stay.check_out
        called = [words_of(name) for name in scene.wording(Say("typed.the_dates")).split(",")]
        move = Quoted(
            ("move",), ("change",), (Thing("dates"),), amount=phase.total, details=(nights,), days=days
        )
        return OnShow((move,), Names([(called, Mention("dates"))]), scene.wording.language.formats)
    if not isinstance(phase, Holding):
        return OnShow((Quoted(("cancel",)),)) if isinstance(phase, Cancelling) else None
    names = _names(scene.wording.language.consent, with_held(phase.results, phase), False)
    wording, criteria, chosen = scene.wording, scene.state.wishes.criteria, phase.chosen
    stay, things = criteria.stay, (Thing(chosen.name),)
    rooms, days = criteria.rooms, (stay.check_in, stay.check_out)
    several = [f"{rooms} {plural(criteria.room)}", wording(Count(rooms, "rooms"))]
    both = wording.language.consent.wordings("both") if rooms == 2 else ()
    several += [named.replace("2", word, 1) for named in several for word in both]
    details = (*(several if rooms > 1 else [criteria.room]), wording(Count(stay.nights, "night")))
    booking = Quoted(("book",), things=things, amount=chosen.total, flows="pay", details=details, days=days)
    return OnShow((booking,), names, wording.language.formats)


def instruction(scene: HotelScene) -> Instruction | None:
    phase = scene.state.phase
    if not isinstance(phase, Browsing | Comparing | Holding):
        return None
    names = _names(scene.wording.language.consent, phase.results, isinstance(phase, Comparing))
    is_asked = scene.asked in ("ask_results", "ask_which")
    return Instruction(
        "book", (), lambda named: Book(named[0].thing or ""), names=names, asked="thing" if is_asked else None
    )


@lru_cache(maxsize=256)
def _names(consent: ConsentGrammar, results: Results, in_table: bool) -> Names:
    return Names(_named(consent, results, in_table))


def _named(consent: ConsentGrammar, results: Results, in_table: bool) -> Iterator[Named]:
    page, is_whole, phrases = results.page, results.found == len(results.page), partial(phrases_for, consent)
    named = {hotel.name: Mention(hotel.name) for hotel in page}
    yield from ((_forms(consent, hotel, is_whole), named[hotel.name]) for hotel in page)

    # Beside a shortlist, "the second" or "the cheapest" may count in either. Both meanings are given,
    # so the phrase names a hotel only where they agree.
    few = results.spoken_of if len(results.spoken_of) > 1 else results.compared if in_table else ()
    ordinals = consent.wordings("ordinals") if page[0].number == 1 else ()
    for names in (tuple(named), few):
        for ordinal, name in zip(ordinals, names, strict=False):
            yield phrases("by_ordinal", ordinal), Mention(name)
        yield from ((phrases("last"), Mention(name)) for name in names[-1:] if is_whole)
        totals = {hotel.name: hotel.total for hotel in page if hotel.name in names}
        least = min(totals.values(), default=None)  # one on another page may cost less
        yield from (
            (phrases("cheapest"), Mention(name)) for name in names if totals.get(name, least) == least
        )
    yield phrases("cheapest"), Mention(results.cheapest)
    if meant := results.focus or (page[0].name if results.found == 1 else None):
        yield phrases("that_one"), Mention(meant)


@lru_cache(maxsize=256)
def _forms(consent: ConsentGrammar, hotel: Listed, is_whole: bool) -> tuple[Words, ...]:
    forms, words = phrases_for(consent, "hotel_by_figure", hotel.number), hotel.name.split()
    for number in (hotel.number, *consent.wordings("numbers")[hotel.number - 1 : hotel.number]):
        forms += phrases_for(consent, "hotel_by_number", number)
    # The start of a name could as well be that of a hotel on another page.
    for name in (hotel.name, *[" ".join(words[:size]) for size in range(2, len(words)) if is_whole]):
        forms += phrases_for(consent, "hotel_by_name", name)
    return forms
