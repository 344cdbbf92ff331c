"""Which of a message's reasons goes with which of its items."""

from collections.abc import Collection, Sequence

from frontdesk.domain.policy import Reason
from frontdesk.flows.support.reader.cues import Cues
from frontdesk.flows.support.reader.mentions import Mention
from frontdesk.flows.support.reader.vocabulary import DETERMINERS, Cue
from frontdesk.flows.text.words import Match, word_set

_AND = word_set("and & + plus with well")
_IN_A_LIST = _AND | DETERMINERS | word_set(", of also as along together one two three pair pairs x")


def reasons_for(
    mentions: Sequence[Mention], reasons: Sequence[Match[Reason]], cues: Cues, *, for_all: bool
) -> tuple[list[Reason | None], bool]:
    """A reason for each mention, or one for a message that has none; and whether that is the one reading."""
    lists = _lists(mentions, cues)
    if len(lists) <= 1 or (for_all and len({one.value for one in reasons}) == 1):
        reason = _settled({one.value for one in reasons}, cues)
        return [reason] * max(len(mentions), 1), all(_is_joined(each, cues) for each in lists)
    given: list[set[Reason]] = [set() for _ in lists]
    for one in reasons:
        given[_owner(one, lists, cues)].add(one.value)
    settled = [_settled(found, cues) for found, each in zip(given, lists, strict=True) for _ in each]
    return settled, all(_is_joined(each, cues) for each in lists)


def _lists(mentions: Sequence[Mention], cues: Cues) -> list[list[Mention]]:
    """Items named in a row share their reason: "the jacket and both base layers"."""
    lists: list[list[Mention]] = []
    for mention in mentions:
        between = cues.scan.words[lists[-1][-1].stop : mention.start] if lists else None
        if between is not None and all(word in _IN_A_LIST or word.isdigit() for word in between):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    return lists


def _is_joined(mentions: Sequence[Mention], cues: Cues) -> bool:
    """With no "and", "return the jacket, the hat is torn" may be two sentences."""
    if len({one.lines for one in mentions}) == 1:
        return True
    return not _AND.isdisjoint(cues.scan.words[mentions[-2].stop : mentions[-1].start])


def _owner(reason: Match[Reason], lists: Sequence[Sequence[Mention]], cues: Cues) -> int:
    """The items before it, unless it leads up to the next: "the torn hat", "I don't need the hat"."""
    before = sum(each[0].start < reason.start for each in lists)
    if before < len(lists):
        between = cues.scan.words[reason.stop : lists[before][0].start]
        if not before or DETERMINERS.issuperset(between):
            return before
    return before - 1


def _settled(reasons: Collection[Reason], cues: Cues) -> Reason | None:
    """Nobody wants what is broken, so not wanting it gives way. Any other two are asked about."""
    telling = [reason for reason in reasons if reason != "no_longer_needed" or len(reasons) == 1]
    if len(telling) != 1 or (cues.has(Cue.OWN_DOING) and telling == ["damaged"]):
        return None
    return telling[0]
