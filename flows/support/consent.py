"""Which of a customer's messages agree to a return or a change, by the grammar of consent."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

from frontdesk.domain.amendments import Change
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.verdicts import Verdict
from frontdesk.flows.consent import AMOUNT, Asked, Consent, Mention, Names
from frontdesk.flows.support.commands import UNCOUNTED, Item, ReturnItems
from frontdesk.flows.support.gathering import Items
from frontdesk.flows.support.reader.lexicon import is_plural, plural
from frontdesk.flows.support.replies import described

_Lines = tuple[Line, ...]
_Reasons = tuple[tuple[str, str], ...]  # the shop's own: each code, and its label
_Phrases = Iterator[tuple[str, Mention]]
_EVERYTHING = Mention("every line")


def agrees(text: str, verdict: Verdict, order: Order, consent: Consent) -> bool:
    """A plain yes names nothing, or exactly the goods that are quoted."""
    named = consent.plain_yes(text, ["return"])
    if named is None:
        named = consent.plain_yes(text, ["return"], _names(consent, order.lines, amount=verdict.refund))
    return named is not None and _names_only(named, {one.line: one.quantity for one in verdict.lines}, order)


def agrees_to_change(
    text: str, change: Change, order: Order, consent: Consent, verbs: Collection[str]
) -> bool:
    """A yes may name exactly the goods quoted, the address, or an order that is cancelled whole."""
    quoted = {one.line.id: one.quantity for one in change.lines}
    names = Names((), (named for line in order.lines for named in _names_of(line)))
    whole: Collection[str] = ()
    if change.address:
        whole = consent.wordings("the_address")
    elif change.kind == "cancellation" and quoted == {one.id: one.left for one in order.lines if one.left}:
        whole = (*consent.wordings("the_order"), *consent.wordings("everything"))
    if consent.plain_yes(text, (), Names((one, _EVERYTHING) for one in whole), verbs=verbs) is not None:
        return True
    named = consent.plain_yes(text, (), names, verbs=verbs)
    return named is not None and len(quoted) == len(change.lines) and _names_only(named, quoted, order)


def _names_only(named: Collection[Mention], quoted: Mapping[str, int], order: Order) -> bool:
    goods, left = [one for one in named if one != AMOUNT], {line.id: line.left for line in order.lines}
    said = {
        one.thing: 1 if one.count == UNCOUNTED else one.count or left.get(one.thing or "") for one in goods
    }
    return not said or (said == quoted and len(said) == len(goods))


def instruction(
    text: str, answering: Items | None, order: Order, consent: Consent, reasons: _Reasons = ()
) -> ReturnItems | None:
    names = _names(consent, order.lines, reasons=reasons)
    asked: Asked | None = None if answering is None else "reason"
    ordered = consent.instruction(text, "return", names, asked)
    if ordered is None:
        return None
    if ordered[0].thing == _EVERYTHING.thing and len(ordered) == 1:
        ordered = tuple(Mention(line.id, None, ordered[0].reason) for line in order.lines if line.left)
    things = [one.thing for one in ordered]
    left = {line.id: line.left for line in order.lines}
    if asked is None and any(one.thing not in left or one.count == UNCOUNTED for one in ordered):
        return None  # it must name what, and how many
    if not things or len(set(things)) < len(things) or _EVERYTHING.thing in things:
        return None
    return ReturnItems(tuple(Item(one.thing, one.reason, one.count) for one in ordered))


@lru_cache(maxsize=256)
def _names(
    consent: Consent,
    lines: _Lines,
    listed: _Lines = (),
    left: int = 0,
    amount: Money | None = None,
    reasons: _Reasons = (),
) -> Names:
    labels = [(phrase, _EVERYTHING) for phrase in consent.wordings("everything")]
    labels += [(label, Mention(reason=code)) for code, label in reasons]
    for number, line in enumerate(listed or lines, 1):
        forms = [form.format(number) for form in consent.wordings("item_by_number")] + [str(number)] * bool(
            listed
        )
        forms += [
            form.format(one)
            for one in consent.wordings("ordinals")[number - 1 : number]
            for form in consent.wordings("by_ordinal")
        ]
        labels += [(phrase, Mention(line.id, UNCOUNTED if line.left > 1 else None)) for phrase in forms]
    for word, count in consent.count_words.items() if left else ():
        labels += [
            (form.format(word), Mention(count=count or left)) for form in consent.wordings("count_alone")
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
        yield line.id, one_of_them
    for start in range(len(words)):
        if (name := " ".join(words[start:])) == line.name.casefold() or (
            name[-3:].isalpha() and len(name) > 2
        ):
            for option in ("", *line.options):
                yield f"{option} {name}", one_of_them
                if not is_plural(name):
                    yield f"{option} {plural(name)}", Mention(line.id)
