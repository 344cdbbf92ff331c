"""Reading a request to cancel an order, swap an item or change the address, and a swap's answers."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise, zip_longest

from attrs import evolve

from frontdesk.domain.policy import REASONS
from frontdesk.flows.engine.commands import Decline, Reading
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.tools import LONGEST_STRING
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.support.addresses.parsing import FLAT, has_road
from frontdesk.flows.support.jobs.cancel_order import CancelOrder
from frontdesk.flows.support.jobs.change_address import ChangeAddress
from frontdesk.flows.support.jobs.exchange_status import CheckExchange
from frontdesk.flows.support.jobs.return_items import Item, ReturnItems
from frontdesk.flows.support.jobs.swaps import ChangeItems, ExchangeItems, Swap
from frontdesk.flows.support.jobs.withdraw import CancelExchange
from frontdesk.flows.support.reader.parsing import Mention, Message
from frontdesk.flows.support.reader.returns import Count, counts_of, one_reason, reasons_in
from frontdesk.flows.support.reader.ruling_out import phrase_start, ruled_out
from frontdesk.flows.support.reader.variants import LEADS, options_in, wanted
from frontdesk.flows.support.reader.vocabulary import (
    CHANGES,
    DETERMINERS,
    SWAP_WORDS,
    Change,
    Cue,
)
from frontdesk.flows.support.shop import UNCOUNTED
from frontdesk.flows.text.words import Match, Scan, word_set, words_of

_COSTS = word_set("much cost costs fee fees charge charged difference extra free")
_WISHES = word_set("need want wanted like prefer rather get have make send meant")
_REMOVES = word_set("take taken remove removed drop delete leave")
_NOT_WANTED = word_set("no not never cancelled canceled refund refunded")
_NEW_ADDRESS = re.compile(
    r"(?:\bto|\bis|:)\s+((?:(?:apt|flat|unit|suite|p\.? ?o\.? box)\W*)?\d.*)", re.I | re.S
)
_SENDS = word_set("send sent ship shipped deliver redirect moved go change changed fix correct new")
_WHOLE_COMMANDS = {
    Change.WITHDRAW: CancelExchange(),
    Change.STATUS: CheckExchange(),
    Change.ADDRESS: ChangeAddress(),
}
_BESIDE = (Cue.MAY_I, Cue.ALSO, Cue.CHANGED_MIND, Cue.ONLY, Cue.COMPLAINT, *REASONS)


def read_change(message: Message) -> Reading | None:
    scan, situation = message.scan, message.situation
    consumed, scan.consumed = scan.consumed, set()  # a cue may have taken the verb
    said = CHANGES.find(scan)
    found = [match for match in said if not negation_of(scan, match.start)]
    scan.consumed = set(consumed)
    is_negated = said and not found and situation.amending and not message.has(Cue.RETURN)
    if is_negated and (not message.mentions or len([*scan.clauses()]) == 1):
        return Reading((Decline(),))
    if _prefers_a_refund(message):
        reason = one_reason(message, reasons_in(message))
        items = tuple(evolve(item, reason=reason or item.reason) for item in situation.swapped)
        return Reading((ReturnItems(items or (Item(),)),), sure=ENGLISH.is_yes_or_no(scan.text))
    reading = _request(message, found)
    if reading is None or not {type(command) for command in reading.commands} <= set(situation.changes):
        scan.consumed = consumed
        return None
    command = reading.commands[0]
    asks_cost = message.has(Cue.WHAT_IF) or (message.is_question and not _COSTS.isdisjoint(scan.words))
    if asks_cost and isinstance(command, CancelOrder | ExchangeItems | ChangeItems):
        command = evolve(command, only_asks=True)
    return Reading((command,), reading.sure and situation.changes[type(command)])


def _prefers_a_refund(message: Message) -> bool:
    """At a swap, "return it instead" gives the swap up, though "I'll send it back" does not."""
    words = {*message.scan.words}
    if not (message.situation.swapping and message.has(Cue.RETURN)) or message.mentions:
        return False
    if message.has(Cue.WHAT_IF, Cue.RETRACT) or _has_known_option(message):
        return False
    wants_money = bool(words & {"refund", "money"}) and not message.only_asks()
    return wants_money or bool(words & {"instead", "rather", "prefer"})


def _address(message: Message, kinds: set[Change]) -> Reading | None:
    """The job takes the address apart, as only it knows the country."""
    text = message.scan.text
    typed = _NEW_ADDRESS.search(text)
    typed = typed if typed and (has_road(typed[1]) or re.search(r",.*\d{4}", typed[1])) else None
    before = {*words_of(text[: typed.start()] if typed else text)}
    sends = before & _SENDS and not (before & {"return", "refund", "back"} or kinds - {Change.CHANGE})
    if typed and (Change.ADDRESS in kinds or sends):
        return Reading((ChangeAddress(", ".join(typed[1].splitlines())[:LONGEST_STRING]),))
    if "address" not in before or kinds - {Change.CHANGE, Change.ADDRESS}:
        return None
    if len(flats := FLAT.findall(text)) == 1 and not ({"#", "remove"} & before or has_road(text)):
        return Reading((ChangeAddress(line2=flats[0]),))
    is_wish = (sends or "same" in before) and not (before & {"what", "which"} or Change.ADDRESS in kinds)
    return Reading((ChangeAddress(),)) if is_wish else None


def _request(message: Message, found: Sequence[Match[Change]]) -> Reading | None:
    scan, situation = message.scan, message.situation
    kinds = {match.value for match in found}
    scan.consume(*found)
    inside = [
        cue.value for cue in message.cues if any(cue.start < it.stop and it.start < cue.stop for it in found)
    ]
    if reading := _address(message, kinds):
        return reading
    for kind, command in _WHOLE_COMMANDS.items():
        if kind in kinds:
            return Reading((command,), message.is_explained(*_BESIDE, *inside, words=SWAP_WORDS))
    if Change.CANCEL_ORDER in kinds or (Change.CANCEL in kinds and _is_about_the_order(message, found)):
        return _cancellation(message, found, inside)
    is_removal = Change.REMOVE in kinds and bool(_REMOVES & {*scan.words})
    if situation.order.stage == "open" and situation.phase in ("triage", "done", "offer"):
        is_removal = is_removal or any(_follows_remove(message, mention) for mention in message.mentions)
    if is_removal and _is_about_the_order(message, ()):
        return _cancellation(message, found, inside, is_part=True)
    if reading := _recount(message):
        return reading
    is_more = (
        situation.cancelling is not None
        and message.mentions
        and message.has(Cue.ONLY, Cue.ALSO)
        and not kinds
    )
    if is_more and not message.has(Cue.RETURN, Cue.WHAT_IF, *REASONS) and _WISHES.isdisjoint(scan.words):
        return _cancellation(message, found, inside)  # "the lamp as well"
    is_answer = situation.swapping and not message.has(
        Cue.RETURN, Cue.CANCEL, Cue.KEEP, Cue.RETRACT, Cue.BILLING
    )
    verbs = bool(kinds & {Change.EXCHANGE, Change.EDIT} or (Change.CHANGE in kinds and message.mentions))
    if "instead" in scan.words and message.mentions and situation.phase in ("triage", "done", "offer"):
        # "can I have the flask in black instead"
        verbs = verbs or (_has_known_option(message) and not message.has(Cue.RETURN, Cue.KEEP))
    verbs = verbs or (not situation.amending and _wishes_for_a_variant(message))
    if not (verbs or is_answer) or (verbs and message.has(Cue.CANCEL)):
        return None
    items = tuple(_swaps(message, min((match.stop for match in found), default=0) if verbs else None))
    items = _once_each(items)
    if not verbs and (message.command or all(item == Swap() for item in items)):
        return None
    if len(items) == len(situation.items) == 1 and not message.mentions:  # it replaces the return under way
        was = situation.items[0]
        items = (
            evolve(
                items[0],
                line=was.line,
                quantity=items[0].quantity or was.quantity,
                reason=items[0].reason or was.reason,
            ),
        )
    # In "no, I don't want a refund, swap it", the no is to the refund.
    turns_down = verbs and message.has(Cue.RETRACT) and scan.word(0) == "no" and not situation.amending
    scan.consume(range(turns_down))
    sure = message.is_explained(*_BESIDE, *inside, *[Cue.RETRACT] * turns_down, words=SWAP_WORDS)
    if not verbs and not sure and not any(item.line for item in items) and not _has_known_option(message):
        return None
    is_exchange = Change.EXCHANGE in kinds or any(map(situation.order.delivery_of, situation.order.lines))
    return Reading((ExchangeItems(items) if is_exchange else ChangeItems(items),), sure)


def _recount(message: Message) -> Reading | None:
    """As in "make it three", where one line is being cancelled."""
    lines, numbers = message.situation.cancelling or (), message.numbers
    if len(lines) != 1 or len(numbers) != 1 or numbers[0].ordinal or not numbers[0].whole:
        return None
    if any(lines[0] not in mention.lines for mention in message.mentions):
        return None
    message.scan.consume(numbers[0])
    is_explained = message.is_explained(Cue.ONLY, Cue.CHANGED_MIND, words=("make", "no", "wait", "sorry"))
    return Reading((CancelOrder().of({lines[0]: numbers[0].whole}, ()),)) if is_explained else None


def _wishes_for_a_variant(message: Message) -> bool:
    """As in "I need the shoes in a 10": a wish, and then an option that the item does not have."""
    scan, situation = message.scan, message.situation
    if situation.phase not in ("triage", "done", "offer", "return", "quote"):
        return False
    if message.has(Cue.RETURN, Cue.KEEP, Cue.RETRACT, Cue.BILLING):
        return False
    named = {line for mention in message.mentions for line in mention.lines}
    lines = [line for line in situation.order.lines if line.id in named] or situation.order.lines
    own, consumed = {option for line in lines for option in line.options}, set(scan.consumed)
    for clause in scan.clauses():
        wish = next(
            (at for at in clause if scan.words[at] in _WISHES and not negation_of(Scan(scan.text), at)), None
        )
        rest = range(clause.stop if wish is None else wish + 1, clause.stop)
        named_options = options_in(message, rest, lines)
        is_new = any(it.value not in own and not negation_of(scan, it.start) for it in named_options)
        scan.consumed = set(consumed)
        if is_new:
            return True
    return False


def _is_about_the_order(message: Message, found: Sequence[Match[Change]]) -> bool:
    """A bare "cancel", or "cancel the lamp", where there is no return that it could mean."""
    situation = message.situation
    if message.has(Cue.CANCEL_RETURN) or any(made.is_open for made in situation.returns):
        return False
    if any(message.names_other_thing(match.stop) for match in found) and not message.mentions:
        return False
    is_idle = situation.phase in ("triage", "done", "offer")
    is_undelivered = not any(map(situation.order.delivery_of, situation.order.lines))
    return is_undelivered and (is_idle or bool(message.mentions) or "item" in message.scan.words)


def _follows_remove(message: Message, mention: Mention) -> bool:
    verb = mention.start - 1 - (message.scan.word(mention.start - 1) in DETERMINERS)
    return message.scan.word(verb) in ("remove", "delete", "drop") and not negation_of(message.scan, verb)


def _is_still_wanted(message: Message, mention: Mention, found: Sequence[Match[Change]]) -> bool:
    """Its own clause asks for it or approves of it: "I still want the shoes", "the shoes are fine"."""
    clause = next(clause for clause in message.scan.clauses() if clause.start <= mention.start < clause.stop)
    words = {*message.scan.words[clause.start : clause.stop]}
    if words & (_REMOVES | _NOT_WANTED) or any(message.in_one_clause(match, mention) for match in found):
        return False
    is_praised = any(message.in_one_clause(cue, mention) for cue in message.find(Cue.PRAISE))
    is_asked_for = bool(words & {"want", "need", "send", "ship"})
    return len(message.mentions) > 1 and (is_praised or is_asked_for)


def _cancellation(
    message: Message, found: Sequence[Match[Change]], inside: Sequence[Cue | str], *, is_part: bool = False
) -> Reading:
    scan, order = message.scan, message.situation.order
    out = set(ruled_out(scan, message.mentions))
    negated = {mention.start for mention in message.mentions if negation_of(scan, mention.start)}
    # By itself, "I did not order the tent" is no reason to cancel all else.
    if len(negated) < len(message.mentions) or message.has(Cue.EVERYTHING):
        out |= negated

    def is_kept(mention: Mention) -> bool:
        if message.has(Cue.ONLY) and any(mention.stop <= it.start for it in message.find(Cue.THE_OTHER)):
            # "I only want the shoes, cancel the rest", though "I only want two" keeps only some
            return not any(number.stop == mention.start for number in message.numbers)
        is_excepted = scan.word(phrase_start(scan, mention.start) - 1) == "but"
        return mention.start in out or is_excepted or _is_still_wanted(message, mention, found)

    kept = {line for mention in message.mentions if is_kept(mention) for line in mention.lines}
    named = [mention for mention in message.mentions if not is_kept(mention)]
    lines = {line for mention in named if len(mention.lines) == 1 for line in mention.lines}
    counts = {
        line.id: UNCOUNTED if count is None and mention.singular and line.left > 1 else _number(count)
        for mention, count in zip(named, counts_of(message, named)[0], strict=True)
        if (line := order.line(min(mention.lines)))
    }
    among = {line for mention in named if len(mention.lines) > 1 for line in mention.lines} - lines
    if not named and kept:
        lines = {line.id for line in order.lines if line.left} - kept
    is_part = (
        is_part
        or bool({"item", "part", "something"} & {*scan.words})
        or ("one", "of") in pairwise(scan.words)
    )
    if (is_part and not named and len(order.lines) > 1) or (kept and not lines and not among):
        among = {line.id for line in order.lines}
    cues = (*_BESIDE, Cue.CANCEL, Cue.EVERYTHING, *inside)
    sure = not kept and message.is_explained(*cues, words=("order", "from"))  # type: ignore[arg-type]
    return Reading(
        (CancelOrder().of({line: counts.get(line) for line in sorted(lines)}, sorted(among)),), sure
    )


def _swaps(message: Message, after_verb: int | None) -> Iterator[Swap]:
    """Each item that is named, with the options that follow it. In an answer there is no verb."""
    scan, order = message.scan, message.situation.order
    reason, out = one_reason(message, reasons_in(message)), ruled_out(scan, message.mentions)
    sources: list[Mention] = []
    kept = [mention.lines for mention in message.mentions if mention.start in out]
    for mention in message.mentions:
        between = set(scan.words[sources[-1].stop if sources else after_verb or 0 : mention.start])
        is_again = bool(sources) and (mention.lines <= sources[-1].lines or not between & {"and", ",", "."})
        is_wanted = scan.word(mention.stop - 1) in ("one", "ones") and (after_verb is None or between & LEADS)
        if not (is_again or is_wanted or mention.lines in kept or negation_of(scan, mention.start)):
            sources.append(mention)
    if not sources:
        under_way = [line for item in message.situation.swapped if (line := order.line(item.line or ""))]
        sku, options = wanted(message, range(len(scan.words)), under_way or order.lines)
        counted = [] if options else counts_of(message, ())[1]
        yield Swap(None, sku, _number(counted[-1] if counted else None), options, reason)
    spans = []
    for mention, following in zip_longest(sources, sources[1:]):
        stop = following.start if following else len(scan.words)
        # "the jacket in blue": the mention has taken an option that may be the one wanted
        start = next(
            (at for at in range(mention.start, mention.stop) if scan.words[at] == "in"), mention.stop
        )
        start = max(start, after_verb or 0) if stop > (after_verb or 0) else start
        is_bare = len(sources) == 1 and (after_verb is None or LEADS.isdisjoint(scan.words[start:]))
        lines = [line for line in order.lines if line.id in mention.lines]
        other = next((cue.start for cue in message.find(Cue.THE_OTHER) if len(lines) == 2), None)
        parts = (
            [range(0 if is_bare else start, stop)]
            if other is None
            else [range(start, other), range(other, stop)]
        )
        spans.append((lines, [wanted(message, part, lines) for part in parts]))
    for mention, count, (lines, asked) in zip(sources, counts_of(message, sources)[0], spans, strict=True):
        sku, options = asked[0]
        if len(lines) == 1:
            options = () if after_verb is None and {*options} <= {*lines[0].options} else options
            number = UNCOUNTED if count is None and mention.singular and lines[0].left > 1 else _number(count)
            yield Swap(lines[0].id, sku, number, options, reason)
        elif count in ("both", "all", len(lines)) or asked[1:] or not (count or mention.singular):
            yield from (Swap(line.id, it[0], None, it[1], reason) for line, it in zip(lines, cycle(asked)))
        else:
            yield Swap(None, sku, None, options, reason)


def _once_each(swaps: Sequence[Swap]) -> tuple[Swap, ...]:
    """An item that is named again with no count is the same request, and what is said last of it holds."""
    found: dict[object, Swap] = {}
    for place, swap in enumerate(swaps):
        key = swap.line if swap.line and swap.quantity in (None, UNCOUNTED) else place
        if key not in found or swap.sku or swap.options:
            found[key] = swap
    return tuple(found.values())


def _number(count: Count | None) -> int | None:
    return 2 if count == "both" else count if isinstance(count, int) else None


def _has_known_option(message: Message) -> bool:
    return not message.option_words.isdisjoint(message.scan.words)
