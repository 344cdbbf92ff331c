"""Reading a request to return goods: which items, how many, and why."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from frontdesk.domain.policy import Reason
from frontdesk.flows.engine.commands import Aside, Decline, Reading
from frontdesk.flows.english.cues import doubts, negation_of
from frontdesk.flows.support.commands import UNCOUNTED, Item, ReturnItems
from frontdesk.flows.support.reader.certainty import is_certain
from frontdesk.flows.support.reader.cues import Cues
from frontdesk.flows.support.reader.lexicon import is_plural, lexicon_of
from frontdesk.flows.support.reader.mentions import (
    Mention,
    is_a_place,
    names_a_stranger,
    take_mentions,
)
from frontdesk.flows.support.reader.quantities import Count, Quantities
from frontdesk.flows.support.reader.reasons import reasons_for
from frontdesk.flows.support.reader.situation import Situation
from frontdesk.flows.support.reader.vocabulary import (
    DETERMINERS,
    TERSE_REASONS,
    Cue,
)
from frontdesk.flows.text.words import Match, Span, word_set

_AROUND_A_REASON = word_set("it is they are just")
_THEM = word_set("them they these those")


class RequestReader:
    """One message's reading. Whatever it has to guess makes it unsure."""

    def __init__(self, cues: Cues, situation: Situation) -> None:
        self._cues, self._scan, self._situation = cues, cues.scan, situation
        self._lines = {line.id: line for line in situation.order.lines}
        self._asked = situation.unnamed
        self._guessed = False
        self.mentions = take_mentions(
            self._scan,
            lexicon_of(situation.order.lines),
            situation.candidates,
            asked=self._asked is not None or not situation.items,
            among=self._asked.among if self._asked else (),
        )
        self.mentions += self._the_other()
        self.reasons = list(cues.reasons()) or self._terse_reasons()

    def read(self) -> Reading:
        cues = self._cues
        kept = [one for one in self.mentions if self._is_kept(one)]
        wanted = self._without_places([one for one in self.mentions if one not in kept and one.lines])
        spans: list[Span] = [*kept, *cues.denied]
        negations = [negation_of(self._scan, span.start) for span in spans]
        self._scan.consume(*filter(None, negations))
        if self._withdraws(wanted, kept):
            return self._withdrawal(kept)

        items = self._items(wanted, kept)
        unknown = self._names_something_else(wanted)
        is_request = items != (Item(),) or cues.has(Cue.RETURN) or (unknown and self._asked is not None)
        if not (is_request or cues.has(Cue.COMPLAINT, Cue.OWN_DOING)):
            return Reading()
        command = ReturnItems(items, self._adds_to_earlier(items), unknown)
        sure = not (unknown or self._guessed) and is_certain(
            cues, wanted, self.reasons, self._situation.phase
        )
        return Reading((command,), sure)

    # Which items

    def _the_other(self) -> list[Mention]:
        """With no name after it, "the other one" is the rest of a line, or a line that was not meant."""
        starts = {one.start for one in self.mentions}
        others = [
            one for one in self._cues.of(Cue.THE_OTHER) if starts.isdisjoint(range(one.stop, one.stop + 3))
        ]
        partly = frozenset(line.id for line in self._lines.values() if line.returned and line.left)
        if not others:
            return []
        if partly and not (self.mentions or self._situation.items):
            return [Mention(partly, others[0].start, others[0].stop, singular=True)]
        self._guessed = True
        rest = frozenset(self._lines.keys() - passed) if (passed := self._passed_over()) else frozenset()
        return [Mention(rest, others[0].start, others[0].stop, singular=True)] if rest else []

    def _passed_over(self) -> set[str]:
        """The lines that are turned down, unless "the other" could be another unit of one of them."""
        if any(negation_of(self._scan, one.start) is None for one in self.mentions):
            return set()
        lines = {line for one in self.mentions for line in one.lines}
        if not lines and not self._cues.has(Cue.ALSO) and self._scan.word(0) != "and":
            lines = {item.line for item in self._situation.items if item.line}
        return lines if self.mentions or all(self._lines[line].left == 1 for line in lines) else set()

    def _is_kept(self, mention: Mention) -> bool:
        cues = self._cues
        near = [one for one in (*self.reasons, *cues.of(Cue.RETURN)) if cues.together(one, mention)]
        for keep in (*cues.of(Cue.KEEP), *cues.of(Cue.RETRACT)):
            overruled = any(keep.start < one.start < mention.start for one in near)
            is_its_object = (
                not overruled if keep.start < mention.start else not near and self._is_last(mention)
            )
            if cues.together(keep, mention) and is_its_object:
                return True
        praised = any(cues.together(one, mention) for one in cues.of(Cue.PRAISE)) and not near
        # "I love the jacket, but it is too big" is still about the jacket.
        return negation_of(self._scan, mention.start) is not None or (praised and not self._is_the_subject())

    def _is_last(self, mention: Mention) -> bool:
        return len(self.mentions) > 1 and mention is self.mentions[-1]

    def _is_the_subject(self) -> bool:
        return len(self.mentions) == 1 and bool(self.reasons or self._cues.has(Cue.RETURN))

    def _without_places(self, mentions: list[Mention]) -> list[Mention]:
        """In "too big under the jacket", the jacket is not going back."""
        things = [one for one in mentions if not is_a_place(self._scan, one.start)]
        if len(things) < len(mentions):
            self._guessed = True
        return things if things or self._situation.items else mentions

    def _withdraws(self, wanted: Sequence[Mention], kept: Sequence[Mention]) -> bool:
        cues = self._cues
        if cues.has(Cue.EVERYTHING) and kept:
            return False
        stops = cues.refuses() or cues.has(Cue.KEEP) or bool(kept)
        if stops and not kept:
            self._guessed = True
        return stops and not (wanted and (kept or cues.has(Cue.RETURN, Cue.ONLY)))

    def _withdrawal(self, kept: Sequence[Mention]) -> Reading:
        """Leave the items named out of the return, or give it all up."""
        lines = {line for one in kept for line in one.lines}
        earlier = self._situation.items
        rest = tuple(item for item in earlier if item.line not in lines)
        if self._cues.has(Cue.KEEP) and Quantities(self._scan).loose():
            return Reading()  # "keep one" leaves it open what goes back
        if lines and rest:
            return Reading((ReturnItems(rest),))
        if self._cues.has(Cue.RETURN) and not self._cues.refuses():
            return Reading()  # "I can't believe the jacket tore, refund it"
        if self._cues.has(Cue.PRAISE) and not (earlier or self._cues.refuses() or self._cues.has(Cue.KEEP)):
            return Reading((Aside("thanks"),))
        return Reading((Decline(),), sure=not doubts(self._scan) and not self._cues.has(Cue.RETURN))

    def _items(self, wanted: Sequence[Mention], kept: Sequence[Mention]) -> tuple[Item, ...]:
        quantities = Quantities(self._scan)
        counts = quantities.of(wanted)
        self._guessed |= any(map(self._may_be_two, wanted))
        loose = quantities.loose()
        reasons, sure = reasons_for(
            wanted, self.reasons, self._cues, for_all=bool({"both", "all"} & {*loose})
        )
        self._guessed |= not sure or len(set(loose)) > 1 or any(one.guessed for one in wanted)
        if not wanted:
            return tuple(self._unnamed(reasons[0], loose[-1] if loose else None, kept))
        if loose and len({one.lines for one in wanted}) == 1:
            self._guessed |= counts[-1] not in (None, loose[-1])
            counts = [loose[-1]] * len(wanted)
        elif any(isinstance(count, int) for count in loose):
            self._guessed = True
        if len(wanted) > 1 and counts[0] == "both" and self._is_one_thing(wanted[0]):
            counts[0] = None  # "both the jacket and the hat"
        excluded = {line for one in kept if len(one.lines) == 1 for line in one.lines}
        wanted = [evolve(one, lines=one.lines - excluded or one.lines) for one in wanted]
        self._guessed |= any(one.lines <= excluded for one in wanted)
        found = [item for each in zip(wanted, reasons, counts, strict=True) for item in self._named(*each)]
        return self._each_once(found)

    def _may_be_two(self, mention: Mention) -> bool:
        """A pair of socks is one of what was sold, but a pair of shirts may be two."""
        is_pair = self._scan.words[max(mention.start - 3, 0) : mention.start] == ("a", "pair", "of")
        names = [self._lines[line].name.casefold().split() for line in mention.lines]
        return is_pair and not any(is_plural(word) for name in names for word in name)

    def _is_one_thing(self, mention: Mention) -> bool:
        return mention.singular or sum(self._lines[line].quantity for line in mention.lines) == 1

    def _named(self, mention: Mention, reason: Reason | None, count: Count | None) -> Iterator[Item]:
        lines = [line for line in self._lines.values() if line.id in mention.lines]
        if len(lines) == 1:
            (line,) = lines
            unsaid = UNCOUNTED if mention.singular and line.left > 1 else None
            counts: dict[Count | None, int | None] = {"both": 2, "all": line.left or None, None: unsaid}
            yield Item(line.id, reason, count if isinstance(count, int) else counts[count])
        elif count == "all" or (2 if count == "both" else count) == len(lines) == sum(
            x.quantity for x in lines
        ):
            yield from (Item(line.id, reason) for line in lines)
        else:
            among = tuple(line.id for line in lines)
            yield Item(None, reason, count if isinstance(count, int) else None, among)

    def _unnamed(self, reason: Reason | None, count: Count | None, kept: Sequence[Mention]) -> Iterator[Item]:
        """No item is named: it is everything, or all those asked about, or whatever was named before."""
        earlier = [item for item in self._situation.items if item.line]
        uncounted = [item for item in earlier if item.quantity == UNCOUNTED] or earlier
        lines = frozenset(line.id for line in self._situation.candidates)
        is_asking = bool(reason or self._cues.has(Cue.RETURN) or self._situation.items)
        if self._cues.has(Cue.EVERYTHING) and is_asking:
            excluded = {line for one in kept for line in one.lines}
            rest = [line for line in self._lines.values() if line.id not in excluded]
            yield from (Item(line.id, reason) for line in [line for line in rest if line.left] or rest)
        elif count in ("both", "all") and uncounted and not self._asked:
            if len(uncounted) == 1:
                yield Item(None, reason, 2 if count == "both" else self._lines[uncounted[0].line or ""].left)
            else:
                yield Item(None, reason)
        elif count in ("both", "all") and is_asking:
            self._guessed |= self._asked is None and len(lines) > 1
            whole = "all" if len(lines) == 2 else count
            yield from self._named(Mention(lines, 0, 0), reason, whole)
        elif (
            len(self._lines) == 1
            and not earlier
            and count is None
            and is_asking
            and _THEM & {*self._scan.words}
        ):
            yield Item(next(iter(lines)), reason)
        else:
            yield Item(None, reason, count if is_asking and isinstance(count, int) else None)

    def _each_once(self, items: Sequence[Item]) -> tuple[Item, ...]:
        """An item named twice is one item, unless each time has its own count and reason."""
        once: list[Item] = []
        for item in items:
            twin = next((one for one in once if (one.line, one.among) == (item.line, item.among)), None)
            if twin is None or (twin.quantity and item.quantity and twin.reason != item.reason):
                once.append(item)
                continue
            self._guessed |= bool(twin.quantity and item.quantity)
            reasons = {twin.reason, item.reason} - {None}
            reason = reasons.pop() if len(reasons) == 1 else None
            once[once.index(twin)] = evolve(twin, reason=reason, quantity=item.quantity or twin.quantity)
        return tuple(once)

    def _names_something_else(self, wanted: Sequence[Mention]) -> bool:
        scan = self._scan
        verbs = self._cues.of(Cue.RETURN)
        due = [verb.stop for verb in verbs if not wanted or scan.word(verb.stop) in DETERMINERS]
        due += [
            one.stop + 1
            for one in wanted
            if scan.word(one.stop) == "and" and scan.word(one.stop + 1) in DETERMINERS
        ]
        if not wanted and not any(item.line for item in self._situation.items):
            due += [clause.start for clause in scan.clauses() if scan.words[clause.start] in ("the", "my")]
        beyond_list = any(not one.lines for one in self.mentions)
        return beyond_list or any(names_a_stranger(scan, index, self.mentions) for index in due)

    def _adds_to_earlier(self, items: Sequence[Item]) -> bool:
        earlier = {item.line for item in self._situation.items}
        if not earlier or not any(item.line or item.among for item in items):
            return False
        scan = self._scan
        too = any(scan.word(one.stop) == "too" and one.stop not in scan.consumed for one in self.mentions)
        if self._cues.has(Cue.ALSO) or scan.word(0) == "and" or too:
            return True
        narrows = self._cues.has(Cue.ONLY) and not any(item.quantity for item in items) and len(earlier) > 1
        is_detail = all(item.line in earlier and (item.reason or item.quantity is not None) for item in items)
        return is_detail and not narrows

    # Why

    def _terse_reasons(self) -> list[Match[Reason]]:
        """One word is enough where a reason has just been asked for, and nothing else is said."""
        if self._situation.phase != "return" or self._asked:
            return []
        found = TERSE_REASONS.find(self._scan)
        said = {word for one in found for word in self._scan.words[one.start : one.stop]}
        return found if (said | _AROUND_A_REASON).issuperset(self._scan.left()) else []
