"""What a guest has before their eyes, in the words by which a yes or an instruction may name it."""

from collections.abc import Iterator
from functools import lru_cache

from frontdesk.flows.engine.consent import Instruction, OnShow, Quoted
from frontdesk.flows.hotel.commands import Book
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import Browsing, Cancelling, Comparing, Holding, Listed, Results
from frontdesk.flows.text.consent_grammar import ConsentGrammar, Mention, Names
from frontdesk.flows.text.picker import Thing


def quoted(scene: HotelScene) -> OnShow | None:
    phase = scene.state.phase
    if not isinstance(phase, Holding):
        return OnShow((Quoted(("cancel",)),)) if isinstance(phase, Cancelling) else None
    names = _names(scene.wording.language.consent, phase.results, False)
    return OnShow((Quoted(("book",), things=(Thing(phase.chosen.name),)),), names=names)


def instruction(scene: HotelScene) -> Instruction | None:
    phase = scene.state.phase
    if not isinstance(phase, Browsing | Comparing | Holding):
        return None
    names = _names(scene.wording.language.consent, phase.results, isinstance(phase, Comparing))
    is_asked = scene.asked == "ask_results"
    return Instruction(
        "book", (), lambda named: Book(named[0].thing or ""), names=names, asked="thing" if is_asked else None
    )


@lru_cache(maxsize=256)
def _names(consent: ConsentGrammar, results: Results, in_table: bool) -> Names:
    return Names((phrase, Mention(hotel)) for phrase, hotel in _phrases(consent, results, in_table))


def _phrases(consent: ConsentGrammar, results: Results, in_table: bool) -> Iterator[tuple[str, str]]:
    page, is_whole, wordings = results.page, results.found == len(results.page), consent.wordings
    for one in page:
        spelt = wordings("numbers")[one.number - 1 : one.number]
        words = one.name.split()
        # The start of a name could as well be that of a hotel on another page.
        starts = [" ".join(words[:size]) for size in range(2, len(words)) if is_whole]
        forms = [
            *(form.format(one.number) for form in wordings("hotel_by_figure")),
            *(form.format(number) for number in (one.number, *spelt) for form in wordings("hotel_by_number")),
            *(form.format(name) for name in (one.name, *starts) for form in wordings("hotel_by_name")),
        ]
        yield from ((phrase, one.name) for phrase in forms)

    # Beside a shortlist, "the second" or "the cheapest" may count in either. Both meanings are given,
    # so the phrase names a hotel only where they agree.
    few = results.spoken_of if len(results.spoken_of) > 1 else results.compared if in_table else ()
    for hotels in (page, [listed for name in few if (listed := results.listed(name))]):
        for ordinal, one in zip(wordings("ordinals") if page[0].number == 1 else (), hotels, strict=False):
            yield from ((form.format(ordinal), one.name) for form in wordings("by_ordinal"))
        yield from ((phrase, one.name) for one in hotels[-1:] if is_whole for phrase in wordings("last"))
        yield from ((phrase, name) for name in _cheapest(hotels) for phrase in wordings("cheapest"))
    yield from ((phrase, results.cheapest) for phrase in wordings("cheapest"))
    if meant := results.focus or (page[0].name if results.found == 1 else None):
        yield from ((phrase, meant) for phrase in wordings("that_one"))


def _cheapest(hotels: tuple[Listed, ...] | list[Listed]) -> list[str]:
    return [one.name for one in hotels if all(one.total <= other.total for other in hotels)]
