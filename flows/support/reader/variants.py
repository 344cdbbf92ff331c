"""Which variant some words ask for. An option is matched whole, or by a word that no other option has."""

from collections.abc import Iterator, Sequence

from frontdesk.domain.orders import Line
from frontdesk.domain.policy import REASONS
from frontdesk.domain.products import Variant, variants_by_line
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.support.reader.parsing import Message
from frontdesk.flows.support.reader.ruling_out import ruled_out
from frontdesk.flows.support.reader.vocabulary import (
    DETERMINERS,
    FILLER,
    PARTS_AND_QUALITIES,
    PLAIN,
    RANKS,
    SWAP_WORDS,
    Cue,
)
from frontdesk.flows.text.picker import Thing
from frontdesk.flows.text.words import Match, Scan, word_set, words_of

LEADS = word_set("for to with into in becomes :")  # to the variant that is wanted
_BEFORE_AN_OLD_OPTION = word_set("ordered bought picked chose selected received from than")
_REASON_CUES = (*REASONS, Cue.COMPLAINT, Cue.MAY_I)
_ALTERNATIVES = word_set("or if otherwise else preferably prefer over than")
_SHORTEST_PART = 4


def wanted(message: Message, span: range, lines: Sequence[Line]) -> tuple[str | None, tuple[str, ...]]:
    """A sku where the words settle it by itself or by price, and else the options that they name."""
    scan, family = message.scan, _family(message, lines)
    skus = ENGLISH.picker(Thing(variant.sku) for variant in family).ids.find(Scan(scan.text))
    # The sku of a mug may be "mug", and to name the item is not to ask for the same variant.
    skus = [it for it in skus if it.stop - it.start > 1 or scan.word(it.start) not in message.picker.names]
    if given := [match for match in skus if match.start in span]:
        scan.consume(*given)
        return min(given[-1].value), ()
    if any(scan.word(it.start - 1) == "and" and scan.word(it.stop) in LEADS for it in message.numbers):
        return None, ()  # "one for red and one for blue" is for two variants
    own = {option for line in lines for option in line.options} if len(lines) == 1 else set()
    places = {option: place for variant in family for place, option in enumerate(variant.options)}
    found = list(options_in(message, span, lines))
    out = ruled_out(scan, found)
    out |= {match.start: match for match in found if negation_of(scan, match.start)}
    unwanted = {match.value for match in found if match.start in out}
    by_place: dict[int, Match[str]] = {}  # of "blue or red", the first that is new counts
    for match in sorted(found, key=lambda match: match.value in own):
        first = by_place.setdefault(places[match.value], match) if match.start not in out else match
        if match.value not in (first.value, *own) and _ALTERNATIVES.isdisjoint(
            scan.words[first.stop : match.start]
        ):
            return None, ()  # they are for different units, or one corrects the other
    options = (*(match.value for match in by_place.values()), *_unknown(message, span, found))
    ranks = [match for match in RANKS.find(Scan(scan.text)) if match.start in span]
    ranks = [rank for rank in ranks if scan.word(rank.start - 1) in ("the", "your", "for", "to", "whichever")]
    fitting = [
        variant
        for variant in family
        if variant.has() and {*options} <= {*variant.options} and unwanted.isdisjoint(variant.options)
    ]
    if ranks and fitting and len(lines) == 1 and {"cheapest", "most", "priciest"} & {*scan.words}:
        return max(fitting, key=lambda variant: ranks[0].value * variant.price).sku, ()
    return None, options


def options_in(message: Message, span: range, lines: Sequence[Line]) -> Iterator[Match[str]]:
    """The options that the words name, but for the old ones. A whole one is consumed."""
    scan = message.scan
    names = dict.fromkeys(option for variant in _family(message, lines) for option in variant.options)
    picker, index = ENGLISH.picker(Thing(name, options=[name]) for name in names), span.start
    cues = {at for cue in message.cues if cue.value in _REASON_CUES for at in range(cue.start, cue.stop)}
    while index < span.stop:
        keys, size = picker.option_at(scan.words, index)
        word, place = scan.words[index], range(index, index + max(size, 1))
        is_common = size == 1 and (word in ("a", "i", "no", "yes") or (word in FILLER and len(word) > 1))
        keys = (
            frozenset() if is_common or _is_tail(scan, index) else keys or _by_a_part(message, index, names)
        )
        if (
            len(keys) == 1
            and index not in cues
            and not _describes_another_thing(message, place.stop - 1, size)
        ):
            if _is_old(message, index):
                scan.consume(place)
            else:
                scan.consume(range(index, index + size))
                yield Match(min(keys), place.start, place.stop)
        index = place.stop


def _family(message: Message, lines: Sequence[Line]) -> list[Variant]:
    family = variants_by_line(message.situation.variants)
    return list({variant.sku: variant for line in lines for variant in family(line)}.values())


def _by_a_part(message: Message, index: int, names: dict[str, None]) -> frozenset[str]:
    """As "google" is of "Google Assistant", "soft" of "softshell", and "4 foot" of "4 ft"."""
    word, unit = (
        message.scan.word(index),
        message.scan.word(index + 1 + (message.scan.word(index + 1) == "-")),
    )
    number = next((str(it.value) for it in message.numbers if it.start == index), None)
    if number:
        heads = {name: [part for part in words_of(name) if part != "-"] for name in names}
        return frozenset(
            name for name, it in heads.items() if it[0] == number and it[1:2] and it[1][0] == unit[:1]
        )
    if len(word) < _SHORTEST_PART or word in PLAIN | PARTS_AND_QUALITIES or word in message.picker.names:
        return frozenset()
    return frozenset(name for name in names if words_of(name)[0].startswith(word))


def _unknown(message: Message, span: range, found: Sequence[Match[str]]) -> list[str]:
    """A word that stands where an option would, and is none: "for a purple one", "for a 13"."""
    scan, starts = message.scan, {match.start for match in found}
    taken = {at for match in found for at in range(match.start, match.stop)}
    tails = (at for at in span if at not in taken and scan.words[at] in message.option_words)
    return [scan.quote(range(at - 1, at + 1)) for at in tails if _is_tail(scan, at)][:1] or [
        word
        for index, word in enumerate(scan.words)
        if index in span and index not in scan.consumed and index not in taken and word.isalnum()
        if word not in PLAIN | PARTS_AND_QUALITIES | SWAP_WORDS and not word.endswith(("er", "est"))
        if scan.word(index - 1 - (scan.word(index - 1) in ("a", "an", "size"))) in (*LEADS, "a")
        if index + 1 in starts or scan.word(index + 1) in ("one", "ones", "", ".", "?", "please")
    ][:1]


def _is_tail(scan: Scan, index: int) -> bool:
    """As "XL" is of "3XL"."""
    return scan.word(index - 1).isdigit() and scan.tokens[index - 1].end == scan.tokens[index].start


def _describes_another_thing(message: Message, index: int, size: int) -> bool:
    """As in "10 days" or "a small hole"."""
    return size == 1 and message.scan.word(index + 1) in word_set("day days week weeks hole tear of")


def _is_old(message: Message, index: int) -> bool:
    """Whether an option is the one to be given up: "instead of a 9", "I ordered the blue"."""
    scan = message.scan
    while (word := scan.word(index - 1)) in DETERMINERS or word == "size" or word in message.option_words:
        index -= 1
    meant = scan.word(index - 2) == "have" and scan.word(index - 3) in ("should", "to")
    return (word in _BEFORE_AN_OLD_OPTION and not meant) or (scan.word(index - 2), word) == ("instead", "of")
