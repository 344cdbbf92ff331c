"""Which of a customer's messages pay or cancel: the order and the quote, put to the grammar of consent."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import cast

from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line
from frontdesk.domain.policy import Reason
from frontdesk.domain.verdicts import Verdict
from frontdesk.flows.consent import AMOUNT, Asked, Mention, Names
from frontdesk.flows.engine.commands import Agree, Command
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.support import gathering
from frontdesk.flows.support.commands import UNCOUNTED, Item, ReturnItems
from frontdesk.flows.support.reader.lexicon import is_plural, plural
from frontdesk.flows.support.replies import described
from frontdesk.flows.support.state import Cancelling, Quoted, Returning, Visit

_Lines = tuple[Line, ...]
_Phrases = Iterator[tuple[str, Mention]]
_EVERYTHING = Mention("every line")


def consented(text: str, visit: Visit) -> Command | None:
    phase, lines = visit.phase, visit.order.lines
    if isinstance(phase, Cancelling):
        return Agree() if ENGLISH.consent.plain_yes(text, ["cancel"]) is not None else None
    if isinstance(phase, Quoted):
        named = ENGLISH.consent.plain_yes(text, ["return"], _names(lines, amount=phase.verdict.refund))
        if named is not None:
            return Agree() if _restates(named, phase.verdict, visit) else None
    names, asked = _question(visit)
    ordered = ENGLISH.consent.instruction(text, "return", names, asked)
    if ordered is None:
        return None
    if ordered[0].thing == _EVERYTHING.thing and len(ordered) == 1:
        ordered = tuple(Mention(line.id, None, ordered[0].reason) for line in lines if line.left)
    things = [one.thing for one in ordered]
    if not things or len(set(things)) < len(things) or _EVERYTHING.thing in things:
        return None
    return ReturnItems(
        tuple(Item(one.thing, cast("Reason | None", one.reason), one.count) for one in ordered)
    )


def _restates(named: Sequence[Mention], verdict: Verdict, visit: Visit) -> bool:
    """Naming nothing, or exactly the goods that are quoted."""
    quoted = {line.line: line.quantity for line in verdict.lines}
    left = {line.id: line.left for line in visit.order.lines}
    said = {
        one.thing: 1 if one.count == UNCOUNTED else one.count or left.get(one.thing or "")
        for one in named
        if one != AMOUNT
    }
    return not said or (said == quoted and len(said) + named.count(AMOUNT) == len(named))


def _question(visit: Visit) -> tuple[Names, Asked | None]:
    """A bare answer completes only what began as an instruction."""
    phase, lines = visit.phase, visit.order.lines
    if not (isinstance(phase, Returning) and phase.sure):
        return _names(lines), None
    if gathering.unnamed(phase.items):
        return _names(lines, listed=tuple(gathering.candidates(phase.items, visit.order))), "thing"
    if any(item.quantity == UNCOUNTED for item in phase.items):
        left = next(
            line.left
            for line in lines
            for item in phase.items
            if item == Item(line.id, item.reason, UNCOUNTED)
        )
        return _names(lines, left=left), "thing"
    return _names(lines), "reason"


@lru_cache(maxsize=256)
def _names(lines: _Lines, listed: _Lines = (), left: int = 0, amount: Money | None = None) -> Names:
    labels = [(phrase, _EVERYTHING) for phrase in ENGLISH.consent.wordings("everything")]
    for number, line in enumerate(listed or lines, 1):
        forms = [form.format(number) for form in ENGLISH.consent.wordings("item_by_number")] + [
            str(number)
        ] * bool(listed)
        forms += [
            form.format(one)
            for one in ENGLISH.consent.wordings("ordinals")[number - 1 : number]
            for form in ENGLISH.consent.wordings("by_ordinal")
        ]
        labels += [(phrase, Mention(line.id)) for phrase in forms]
    for word, count in ENGLISH.consent.count_words.items() if left else ():
        labels += [
            (form.format(word), Mention(count=count or left))
            for form in ENGLISH.consent.wordings("count_alone")
        ]
    if amount is not None:
        for figure in (str(amount), str(amount.amount), f"{amount.amount} {amount.currency}"):
            labels += [(figure, AMOUNT), (figure.replace(".00", ""), AMOUNT)]
    return Names(labels, (named for line in lines for named in _names_of(line)))


def _names_of(line: Line) -> _Phrases:
    """The name, or its last words. Where several were bought, only a plural of our making means them all."""
    one_of_them = Mention(line.id, UNCOUNTED if line.left > 1 else None)
    words = line.name.casefold().split()
    yield described(line), one_of_them
    if not (line.id.isalpha() or line.id.isdigit()):
        yield line.id, Mention(line.id)
    for start in range(len(words)):
        if (name := " ".join(words[start:])) == line.name.casefold() or (
            name[-3:].isalpha() and len(name) > 2
        ):
            for option in ("", *line.options):
                yield f"{option} {name}", one_of_them
                if not is_plural(name):
                    yield f"{option} {plural(name)}", Mention(line.id)
