"""Telling which of the days mentioned is the check-in, and which the checkout."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

from frontdesk.flows.english.calendar import ENDS, RULES, WORDS, Day, End
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Match, Scan, Span, word_set

END_NAMES = cast(Grammar[End], RULES["ends"])
# "No" and "without" rule out things, as in "no pets Aug 3-9", but hardly ever days.
_SPARES_DAYS = word_set("no without none nothing")
_UNTIL = ("until", "till")


def with_ends(scan: Scan, days: Sequence[Day], *, asked: bool, timed: bool) -> list[Day]:
    """The days that are meant as dates. The words that name their ends are consumed.

    A tentative day counts when a date was `asked` for, or the message is `timed` with a length.
    """
    names = END_NAMES.find(scan)
    scan.tag_each("@end", names)
    scan.tag_each("@date", days)
    replaced = {match.slots[-2].start for match in RULES["replacing"].find(scan)}
    found: list[Day] = []
    for day, following in zip(days, [*days[1:], None], strict=False):
        before = found[-1] if found else None
        name = _name_after(scan, day, following) or _name_before(scan, names, day, before)
        scan.consume(*filter(None, [name]))
        end = name.value if name else _by_link(scan, day, before)
        if before and before.start in replaced:
            end = before.end
        found.append(day._replace(end=end, ruled_out=day.start in replaced or bool(ruling_out(scan, day))))
    return _without_lookalikes(scan, found, asked, timed) if any(day.tentative for day in found) else found


def ruling_out(scan: Scan, span: Span) -> range | None:
    """The negation, if any, that rules out a day or a length. "Not until Friday" does not."""
    cue = negation_of(scan, span.start)
    is_spared = not cue or scan.word(cue.start) in _SPARES_DAYS or scan.word(span.start - 1) in _UNTIL
    return None if is_spared else cue


def assign(scan: Scan, days: Sequence[Day], default: End) -> dict[End, Day] | None:
    """Each end's day, or None when the days do not make one stay."""
    if not all(_may_follow(scan, first, second) for first, second in pairwise(days)):
        return None
    ends = {day.end: day for day in days if day.end}
    free = [default] if len(days) == 1 else [end for end in ENDS if end not in ends]
    ends |= dict(zip(free, (day for day in days if not day.end), strict=False))
    return ends if len(ends) == len(days) else None


def _may_follow(scan: Scan, first: Day, second: Day) -> bool:
    """With no word for a range, "Aug 3, Aug 9" is still a stay. "Tomorrow, Friday" is not."""
    between = scan.words[first.stop : second.start]
    if second.end or first.end == "check_out" or scan.word(second.start - 1) in _UNTIL:
        return "or" not in between[-3:]
    in_figures = (any(word[0].isdecimal() for word in scan.words[d.start : d.stop]) for d in (first, second))
    return all(in_figures) and set(between) - {"\n"} <= WORDS["pairing"]


def _name_before(scan: Scan, names: list[Match[End]], day: Day, before: Day | None) -> Match[End] | None:
    since, leading = before.stop if before else 0, scan.word(day.start - 1)
    near = [name for name in names if since <= name.start < day.start and name.start not in scan.consumed]
    if leading in _UNTIL and negation_of(scan, day.start):
        del near[-1:]  # "I won't arrive until Friday" is arriving on Friday.
    return near[-1] if near and not (leading == "from" and day.start - near[-1].stop > 2) else None


def _name_after(scan: Scan, day: Day, following: Day | None) -> Match[End] | None:
    """As in "the 3rd for check-in", unless the name leads on to a day of its own."""
    said = RULES["said_afterwards"].at(scan, day.stop)
    leads_on = said and following and {"and", ",", "."}.isdisjoint(scan.words[said.stop : following.start])
    return said.slots[0] if said and not leads_on else None


def _by_link(scan: Scan, day: Day, before: Day | None) -> End | None:
    leading = scan.word(day.start - 1)
    is_linked = before and day.start - before.stop <= 2 and leading in WORDS["range_links"]
    if is_linked or (before and before.start == day.start):  # The two days of a weekend share their words.
        return "check_out"
    return "check_in" if leading == "from" else None


def _without_lookalikes(scan: Scan, days: list[Day], asked: bool, timed: bool) -> list[Day]:
    """Drop "the 2nd", "today" and "sun" where nothing shows that they are days of the stay."""
    if not asked:
        days = [day for day in days if not day.tentative or scan.word(day.start - 1) not in WORDS["choosing"]]
    firm = [day for day in days if not day.tentative]
    if len(firm) >= 2 and not any(day.end or day.ruled_out for day in days if day.tentative):
        return firm
    if not firm and not scan.consumed and not asked and not WORDS["about_results"].isdisjoint(scan.words):
        return []
    corrects = {day.ruled_out for day in days} == {True, False}
    in_context = asked or timed or corrects or any(day.end for day in days)
    return [day for day in days if in_context or not day.tentative or scan.word(day.start - 1) == "on"]
