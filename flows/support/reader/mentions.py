"""Where a message names the order's items: by any telling word, by option, by id or by position."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from attrs import evolve, frozen

from frontdesk.domain.orders import Line
from frontdesk.flows.support.reader.lexicon import Lexicon, is_plural
from frontdesk.flows.support.reader.positions import take_positions
from frontdesk.flows.support.reader.vocabulary import DETERMINERS, PARTS_OF_THINGS, PLAIN
from frontdesk.flows.text.words import Scan, word_set

_ITEM_NOUNS = word_set("item items line lines product thing")
_PLACES = word_set("in into under over at during than like inside against")
_LEADS = DETERMINERS | word_set("and return refund of not just only")
_TO_OPTION = word_set(", ( - / : in the size with that is")
_TO_OBJECT = DETERMINERS | word_set("for on of me one two three")


@frozen
class Mention:
    lines: frozenset[str]  # several where it could be any of them; none for a position beyond the list
    start: int
    stop: int
    singular: bool = False  # "the base layer", though two were bought
    guessed: bool = False


def shielded(scan: Scan, lexicon: Lexicon) -> set[int]:
    """Words that stand as they do in the order, and so mean nothing else: "ripped jeans", "(5K, no, red)"."""
    starts = [index for index, pair in enumerate(pairwise(scan.words)) if pair in lexicon.pairs]
    return {*starts, *(index + 1 for index in starts), *_option_lists(scan, lexicon)}


def _option_lists(scan: Scan, lexicon: Lexicon) -> Iterator[int]:
    """Brackets after a name that hold nothing but options, as the desk itself writes them."""
    opened = None
    for index, word in enumerate(scan.words):
        if word == "(":
            opened = index if scan.word(index - 1) in lexicon.names else None
        elif word == ")" and opened is not None:
            yield from range(opened, index + 1)
            opened = None
        elif word[-1].isalnum() and word not in lexicon.options:
            opened = None


def take_mentions(
    scan: Scan, lexicon: Lexicon, shown: Sequence[Line], *, asked: bool, among: Collection[str]
) -> list[Mention]:
    """`shown` is the list that positions count in. With `asked`, a number alone picks from it."""
    mentions = [Mention(frozenset({one.value}), one.start, one.stop) for one in scan.take(lexicon.ids)]
    named, described = [], []
    for run in _runs(scan, lexicon):
        if mention := _by_name(scan, lexicon, run):
            named.append(mention)
        else:
            described.append(run)
    mentions += named
    scan.consume(*mentions)
    mentions += _guesses(scan, lexicon)
    for position in take_positions(scan, len(shown), _ITEM_NOUNS, bare=asked and not mentions):
        lines = frozenset(line.id for index, line in enumerate(shown) if index == position.value)
        may_count = scan.word(position.start - 1) == "return" and scan.word(position.start).isdigit()
        mentions.append(Mention(lines, position.start, position.stop, guessed=may_count))
    mentions = _with_options(scan, lexicon, sorted(mentions, key=lambda one: one.start), described, among)
    return [evolve(one, lines=one.lines.intersection(among) or one.lines) for one in mentions]


def _runs(scan: Scan, lexicon: Lexicon) -> Iterator[Mention]:
    """Words in a row that all fit some one line."""
    run, as_listed = None, shielded(scan, lexicon) - scan.consumed
    for index, word in enumerate(scan.words):
        lines = frozenset(
            lexicon.lines_of(word) if index in as_listed or _may_tell(scan, lexicon, index) else ()
        )
        if index in as_listed and not lines:
            lines = run.lines if run else lexicon.lines
        if run and (both := run.lines & lines):
            paired = both.intersection(lexicon.pairs.get((scan.word(index - 1), word), ()))
            run = Mention(paired or both, run.start, index + 1)
            continue
        if run:
            yield run
        run = Mention(lines, index, index + 1) if lines else None
    if run:
        yield run


def _may_tell(scan: Scan, lexicon: Lexicon, index: int) -> bool:
    word = scan.words[index]
    counts = word.isdigit() and len(word) == 1 and scan.word(index + 1) in lexicon.names
    return not (index in scan.consumed or word in PLAIN or (counts and scan.word(index - 1) != "size"))


def _by_name(scan: Scan, lexicon: Lexicon, run: Mention) -> Mention | None:
    words = scan.words[run.start : run.stop]
    in_name = (word for word in words if run.lines & lexicon.names.get(word, set()))
    telling = [word for word in in_name if len(word) > 1 and not word.isdigit()]
    lines = run.lines.intersection(*(lexicon.names[word] for word in telling))
    if not (telling and lines):
        return None
    if nouns := [word for word in telling if lines & lexicon.nouns.get(word, set())]:
        # "The lamp" is the desk lamp before it is the lamp shade.
        return Mention(lines & lexicon.nouns[nouns[-1]], run.start, run.stop, not is_plural(nouns[-1]))
    if len(telling) == 1 and not _stands_as_a_thing(scan, run.start):
        return None  # "it leaks in the rain" does not name the rain jacket
    stop = run.stop + (scan.word(run.stop) in ("one", "ones"))
    is_other_thing = is_unknown(scan, stop) and not lexicon.guess(scan.word(stop)) & lines  # "rain boots"
    return Mention(lines, run.start, stop, scan.word(run.stop) == "one", is_other_thing)


def _stands_as_a_thing(scan: Scan, index: int) -> bool:
    before = scan.word(index - 1)
    leads = before in _LEADS or not before.isalpha() or before in ("one", "two", "back")
    return leads and not is_a_place(scan, index)


def is_a_place(scan: Scan, index: int) -> bool:
    return scan.word(index - 1 - (scan.word(index - 1) in DETERMINERS)) in _PLACES


def _guesses(scan: Scan, lexicon: Lexicon) -> Iterator[Mention]:
    for index, word in enumerate(scan.words):
        is_free = is_unknown(scan, index) and word not in PARTS_OF_THINGS and _stands_as_a_thing(scan, index)
        if is_free and (lines := lexicon.guess(word)):
            scan.consume(range(index, index + 1))
            yield Mention(frozenset(lines), index, index + 1, not is_plural(word), guessed=True)


def _with_options(
    scan: Scan, lexicon: Lexicon, mentions: list[Mention], runs: list[Mention], among: Collection[str]
) -> list[Mention]:
    """An option narrows the name beside it ("the bottle in blue"), or stands alone ("the blue one")."""
    for run in runs:
        if run.start in scan.consumed or lexicon.options.keys().isdisjoint(scan.words[run.start : run.stop]):
            continue
        is_pronoun = scan.word(run.stop) in ("one", "ones")
        run = evolve(run, stop=run.stop + is_pronoun)
        place = sum(one.start < run.start for one in mentions)
        before = mentions[place - 1] if place else None
        after = mentions[place] if place < len(mentions) else None
        ahead = set(scan.words[run.stop : after.start]) if after else set()
        if before and before.lines & run.lines and _TO_OPTION.issuperset(scan.words[before.stop : run.start]):
            mentions[place - 1] = evolve(before, lines=before.lines & run.lines, stop=run.stop)
        elif after and after.lines & run.lines and ahead <= {",", "-"}:
            mentions[place] = evolve(after, lines=after.lines & run.lines, start=run.start)
        elif (
            after
            and ahead <= {"and", "the"}
            and (kin := run.lines & lexicon.lines_of(scan.word(after.stop - 1)))
        ):
            mentions.insert(place, evolve(run, lines=kin))  # "the red and the blue bottle"
        elif is_pronoun or run.lines.intersection(among):
            mentions.insert(place, run)
        else:
            continue
        scan.consume(run)
    return mentions


def is_unknown(scan: Scan, index: int) -> bool:
    word = scan.word(index)
    return word.isalpha() and word not in PLAIN and index not in scan.consumed


def names_a_stranger(scan: Scan, index: int, mentions: Sequence[Mention]) -> bool:
    """Whether what stands at a place where an item is due is some other thing: "return the tent"."""
    while scan.word(index) in _TO_OBJECT or scan.word(index).isdigit():
        index += 1
    stop = index
    while is_unknown(scan, stop) and not scan.word(stop).endswith("ly"):
        stop += 1
    is_adjective = any(one.start == stop for one in mentions)
    return stop > index and not is_adjective and PARTS_OF_THINGS.isdisjoint(scan.words[index:stop])
