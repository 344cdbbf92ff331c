"""Telling which of the days mentioned is the check-in, and which the checkout."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, cast

from attrs import evolve, frozen

from frontdesk.flows.english.calendar import RULES, WORDS, Day
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Match, Scan, Span, word_set

End = Literal["check_in", "check_out"]
ENDS: tuple[End, End] = ("check_in", "check_out")

_NAMES = cast(Grammar[End], RULES["ends"])
_CHOOSING = WORDS["choosing"]
# "No" and "without" rule out things, as in "no pets Aug 3-9", but hardly ever days.
_SPARES_DAYS = word_set("no without none nothing")


@frozen
class Mention:
    """A day, and what the words around it make of it."""

    day: Day
    end: End | None
    ruled_out: bool


def mentions(scan: Scan, days: Sequence[Day], *, asked: bool, timed: bool) -> list[Mention]:
    """The days that are meant as dates. The words that name their ends are consumed.

    A tentative day counts when a date was `asked` for, or the message is `timed` with a length.
    """
    found: list[Mention] = []
    names = _NAMES.find(scan)
    for position, day in enumerate(days):
        before = days[position - 1] if position else None
        following = days[position + 1].start if position + 1 < len(days) else None
        name = _name_after(scan, day, following) or _name_before(scan, names, day, before)
        end = name.value if name else _by_link(scan, day, before)
        scan.consume(*filter(None, [name]))
        if found and _is_replaced(scan, found[-1], day):
            found[-1], end = evolve(found[-1], ruled_out=True), found[-1].end
        found.append(Mention(day, end, bool(ruling_out(scan, day))))
    return _without_lookalikes(scan, found, asked, timed)


def end_named(scan: Scan) -> End | None:
    """The one end that a message without days speaks of."""
    ends = {name.value for name in _NAMES.take(scan)}
    return ends.pop() if len(ends) == 1 else None


def ruling_out(scan: Scan, span: Span) -> range | None:
    """The negation, if any, that rules out a day or a length."""
    cue = negation_of(scan, span.start)
    spared = not cue or scan.word(cue.start) in _SPARES_DAYS or _is_not_until(scan, span)
    return None if spared else cue


def _is_not_until(scan: Scan, span: Span) -> bool:
    """Whether these are the words of "I won't arrive until Friday", which is arriving on Friday."""
    return scan.word(span.start - 1) in ("until", "till") and negation_of(scan, span.start) is not None


def assign(scan: Scan, kept: Sequence[Mention], default: End) -> dict[End, Day] | None:
    """Each end's day, or None when the days do not make one stay."""
    for first, second in pairwise(kept):
        if "or" in scan.words[first.day.stop : second.day.start][-3:]:
            return None
        if not second.end and first.end != "check_out" and not _are_a_pair(scan, first.day, second.day):
            return None
    ends: dict[End, Day] = {}
    for mention in kept:
        if mention.end and ends.setdefault(mention.end, mention.day) is not mention.day:
            return None
    free = [end for end in ENDS if end not in ends]
    unnamed = [mention.day for mention in kept if not mention.end]
    if len(kept) == 1 and unnamed:
        return {default: unnamed[0]}
    return ends | dict(zip(free, unnamed, strict=False)) if len(unnamed) <= len(free) else None


def _are_a_pair(scan: Scan, first: Day, second: Day) -> bool:
    """With no word for a range, "Aug 3, Aug 9" is still a stay. "Tomorrow, Friday" is not."""
    in_figures = all(
        any(word[0].isdecimal() for word in scan.words[d.start : d.stop]) for d in (first, second)
    )
    between = scan.words[first.stop : second.start]
    is_listed = set(between) - {"\n"} <= WORDS["pairing"]
    return (in_figures and is_listed) or between[-1:] in (
        ("until",),
        ("till",),
    )


def _name_before(scan: Scan, names: list[Match[End]], day: Day, before: Day | None) -> Match[End] | None:
    since = before.stop if before else 0
    near = [name for name in names if since <= name.start < day.start and name.start not in scan.consumed]
    if _is_not_until(scan, day):
        del near[-1:]
    if not near or (scan.word(day.start - 1) == "from" and day.start - near[-1].stop > 2):
        return None
    return near[-1]


def _name_after(scan: Scan, day: Day, following: int | None) -> Match[End] | None:
    """As in "the 3rd for check-in", unless the name leads on to a day of its own."""
    link = RULES["said_afterwards"].at(scan, day.stop)
    name = _NAMES.at(scan, link.stop) if link else None
    if not name or following is None:
        return name
    return name if {"and", ",", "."} & set(scan.words[name.stop : following]) else None


def _by_link(scan: Scan, day: Day, before: Day | None) -> End | None:
    if before and (before.start == day.start or _are_linked(scan, before, day)):
        return "check_out"
    return "check_in" if scan.word(day.start - 1) == "from" else None


def _are_linked(scan: Scan, first: Day, second: Day) -> bool:
    return second.start - first.stop <= 2 and scan.word(second.start - 1) in WORDS["range_links"]


def _is_replaced(scan: Scan, earlier: Mention, day: Day) -> bool:
    """As in "move checkout from the 9th to the 10th", or "on the 3rd, sorry, the 4th"."""
    start = earlier.day.start
    between = scan.words[earlier.day.stop : day.start]
    if between == ("to",) and scan.word(start - 1) == "from":
        is_named = not scan.consumed.isdisjoint(range(start - 3, start - 1))
        return is_named and not WORDS["changing"].isdisjoint(scan.words[:start])
    names_an_end = not scan.consumed.isdisjoint(range(earlier.day.stop, day.start))
    return len(between) <= 6 and not names_an_end and not WORDS["second_thoughts"].isdisjoint(between)


def _without_lookalikes(scan: Scan, found: list[Mention], asked: bool, timed: bool) -> list[Mention]:
    """Drop "the 2nd", "today" and "sun" where nothing shows that they are days of the stay."""
    if not asked:
        found = [m for m in found if not m.day.tentative or scan.word(m.day.start - 1) not in _CHOOSING]
    firm = [mention for mention in found if not mention.day.tentative]
    if len(firm) == len(found) or (
        len(firm) >= 2 and not any(m.end or m.ruled_out for m in found if m not in firm)
    ):
        return firm
    if not firm and not scan.consumed and not asked and not WORDS["about_results"].isdisjoint(scan.words):
        return []
    corrects = {mention.ruled_out for mention in found} == {True, False}
    in_context = asked or timed or corrects or any(mention.end for mention in found)
    return [m for m in found if in_context or m in firm or scan.word(m.day.start - 1) == "on"]
