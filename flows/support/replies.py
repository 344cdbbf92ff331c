"""The records, put into sentences and parts. Nothing here comes from a customer's words."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from math import ceil

from frontdesk.domain.line_matching import match_lines
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Line, Order
from frontdesk.domain.return_life import UNPAID_ENDS, Return, line_marks
from frontdesk.domain.stays import format_date
from frontdesk.domain.verdicts import Payout, RefundedLine, Verdict
from frontdesk.flows.engine.commands import Agree, Decline
from frontdesk.flows.engine.parts import Button, Buttons, Part, Quote, Say, Table
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.support.state import Visit
from frontdesk.flows.support.templates import ITEM_COLUMNS, LABELS, REASONS

YES_OR_NO = Buttons((Button.of(LABELS["yes"], Agree()), Button.of(LABELS["no"], Decline())))


def listed(words: Iterable[str], last: str = "and") -> str:
    *first, final = words
    return f"{', '.join(first)} {last} {final}" if first else final


def minutes(span: timedelta) -> str:
    count = ceil(span / timedelta(minutes=1))
    return f"{count} minute{'' if count == 1 else 's'}"


def name_of(order: Order, line_id: str) -> str:
    return next((described(line) for line in order.lines if line.id == line_id), line_id)


def described(line: Line) -> str:
    return f"{line.name} ({', '.join(line.options)})" if line.options else line.name


def delivery(order: Order) -> Say:
    days = [day for line in order.lines if (day := order.delivery_of(line))]
    if len(days) < len(order.lines):
        return Say(
            "partly_delivered" if days else "undelivered", order=order.id, placed=format_date(order.placed)
        )
    return Say("delivered", order=order.id, delivered=format_date(max(days)))


def order_summary(order: Order, returns: Iterable[Return]) -> tuple[Say, Table]:
    held = _held(order, returns)
    rows = tuple(
        (str(number), described(line), str(line.quantity), str(line.unit_price), _note(line, held[line.id]))
        for number, line in enumerate(order.lines, 1)
    )
    width = len(ITEM_COLUMNS) - (not any(row[-1] for row in rows))
    return delivery(order), Table(ITEM_COLUMNS[:width], tuple(row[:width] for row in rows), (0, 2, 3))


def _note(line: Line, held: int) -> str:
    """The order counts the units that an open return holds among those returned."""
    if not line.returned:
        return "final sale" if line.final_sale else ""
    counts = {"returned": line.returned - held, "in a return": held}
    return ", ".join(f"{count} {label}" for label, count in counts.items() if count > 0)


def _held(order: Order, returns: Iterable[Return]) -> Counter[str]:
    """The units that open returns hold, by line. A line's id may have changed since its return was opened."""
    held = Counter[str]()
    for made in returns:
        if made.is_open:
            ids = match_lines(line_marks(made), order.lines)
            held.update({ids[line]: units for line, units in made.units.items() if line in ids})
    return held


def reserved(visit: Visit) -> Collection[str]:
    return _held(visit.order, visit.returns)


def denials(verdict: Verdict, visit: Visit) -> Iterator[Say]:
    for one in verdict.denied:
        is_open = one.code == "already_returned" and one.line in reserved(visit)
        yield Say("denied_open" if is_open else "denied", item=name_of(visit.order, one.line), why=one.why)


def quote(verdict: Verdict, visit: Visit, until: datetime) -> Iterator[Say | Part]:
    yield from denials(verdict, visit)
    yield Say("quote")
    yield Quote(tuple(_amounts(verdict, visit.order)), (LABELS["refund"], str(verdict.refund)), until)
    if "capped_at_paid" in verdict.codes:
        yield Say("capped")
    if verdict.needs_review:
        yield Say("will_review")
    if verdict.payouts:
        yield Say(
            "will_pay_on_receipt" if verdict.paid_on_receipt else "will_pay",
            payouts=_payouts(verdict.payouts),
        )


def _amounts(verdict: Verdict, order: Order) -> Iterator[tuple[str, str]]:
    nothing = Money(0, order.currency)
    for line in verdict.lines:
        yield _units(line, order), str(line.goods)
    extras = {
        "tax": sum((line.tax for line in verdict.lines), nothing),
        "shipping": verdict.shipping,
        "fee": nothing - sum((line.fee for line in verdict.lines), nothing),
        "cut": verdict.refund - sum((line.refund for line in verdict.lines), verdict.shipping),
    }
    yield from ((LABELS[label], str(amount)) for label, amount in extras.items() if amount)


def _units(line: RefundedLine, order: Order | None) -> str:
    """A return outlives its order, should the shop's records drop that."""
    bought = order.line(line.line) if order else None
    return f"{line.quantity} x {described(bought) if bought else line.name}, {REASONS[line.reason]}"


def _contents(made: Return, order: Order | None) -> str:
    shipping = [f"{made.shipping} shipping"] if made.shipping else []
    return "; ".join([*(_units(line, order) for line in made.lines), *shipping])


def _payouts(payouts: Sequence[Payout]) -> str:
    if len(payouts) == 1:
        return payouts[0].method
    return listed(f"{payout.method} ({payout.amount})" for payout in payouts)


def return_status(made: Return, order: Order | None, *, by_id: bool, overdue: bool = False) -> Iterator[Say]:
    """A reply may name only the ids of its own case, so another return is told by its date."""
    items = _contents(made, order)
    yield (
        Say("this_return", id=made.id, items=items)
        if by_id
        else Say("earlier_return", opened=format_date(made.opened), items=items)
    )
    if made.status in UNPAID_ENDS:
        yield Say(made.status)
    elif made.status == "refunded" and not made.amount:
        yield Say("settled")
    else:
        yield Say(made.status, amount=made.amount, payouts=_payouts(made.payouts) if made.payouts else "you")
    if made.status == "authorised" and made.send_by:
        yield Say("was_due" if overdue else "send_by", day=format_date(made.send_by))


def statuses(returns: Iterable[Return], visit: Visit) -> Iterator[Say]:
    for made in returns:
        overdue = made.is_overdue(visit.today)  # it lapses only at the next sweep
        yield from return_status(made, visit.order, by_id=visit.has_outcome(made.id), overdue=overdue)


def outcome_of(made: Return, order: Order | None) -> Outcome:
    summary = f"{_contents(made, order)}; {made.amount}, {made.status.replace('_', ' ')}"
    return Outcome("refund", made.id, made.amount, made.status, summary)


def recap(outcomes: Iterable[Outcome], order: Order | None, returns: Iterable[Return]) -> Iterator[Say]:
    """Staff may have moved a return on since it was made, so it is told as it stands now."""
    by_id = {made.id: made for made in returns}
    yield Say("recap")
    for outcome in outcomes:
        if outcome.id in by_id:
            yield from return_status(by_id[outcome.id], order, by_id=True)
        elif outcome.status == "closed":
            yield Say("recap_closed", id=outcome.id)
        else:
            template = "recap_return" if outcome.kind == "refund" else "recap_ticket"
            yield Say(template, id=outcome.id, summary=outcome.summary)
    yield Say("goodbye")
