"""An order and its returns, put into sentences and tables. Nothing here comes from a customer's words."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date

from attrs import astuple

from frontdesk.domain.after_sale import cancelled_code
from frontdesk.domain.amendments import UNNAMED_METHOD
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.line_matching import match_lines
from frontdesk.domain.money import Money
from frontdesk.domain.orders import Address, Line, Order
from frontdesk.domain.payout_life import PayoutRecord
from frontdesk.domain.policy import NO_REASON, REASONS
from frontdesk.domain.return_life import UNPAID_ENDS, Return, line_marks
from frontdesk.domain.verdicts import DeniedLine, Payout, RefundedLine, Verdict
from frontdesk.flows import Outcome, Private, Say, Series, Table
from frontdesk.flows.jobs import Progress
from frontdesk.flows.support.shop import OrderCase

Word = Callable[[object], str]


def name_of(order: Order, line_id: str) -> str:
    return described(line) if (line := order.line(line_id)) else line_id


def described(line: Line) -> str:
    return f"{line.name} ({', '.join(line.options)})" if line.options else line.name


def shown(address: Address) -> Private:
    return Private(", ".join(filter(None, astuple(address))))


def reason(code: str, label: str | None = None) -> Say | str:
    """A shop's own reason has its `label`, in the words of the policy."""
    return label or (Say(f"reason_{code}") if code in REASONS else code)


def delivery(order: Order) -> Say:
    if order.stage == "cancelled":
        return Say("order_cancelled", order=order.id, placed=order.placed)
    sent = [line for line in order.lines if not line.cancelled] or order.lines
    days = [day for line in sent if (day := order.delivery_of(line))]
    if len(days) < len(sent):
        return Say("partly_delivered" if days else "undelivered", order=order.id, placed=order.placed)
    return Say("delivered", order=order.id, delivered=max(days))


def order_summary(order: Order, returns: Iterable[Return], word: Word) -> tuple[Say, Table]:
    held = held_units(order, returns)
    rows = tuple(
        (
            str(number),
            described(line),
            str(line.quantity),
            word(line.unit_price),
            _note(line, held[line.id], word),
        )
        for number, line in enumerate(order.lines, 1)
    )
    header = ("#", *(word(Say(f"column_{name}")) for name in ("item", "quantity", "price")), "")
    width = len(header) - (not any(row[-1] for row in rows))
    return delivery(order), Table(header[:width], tuple(row[:width] for row in rows), (0, 2, 3))


def _note(line: Line, held: int, word: Word) -> str:
    """The order counts the units that an open return holds among those returned."""
    if line.awaits:
        return word(Say("note_cancelling" if line.cancelled or line.dropped else "note_changing"))
    if line.cancelled:
        return word(Say("note_cancelled"))
    if not line.returned:
        return word(Say("note_final_sale")) if line.final_sale else ""
    counts = {
        "note_returned": line.returned - held - line.exchanged - line.dropped,
        "note_dropped": line.dropped,
        "note_held": held,
        "note_exchanged": line.exchanged,
    }
    return ", ".join(word(Say(note, count=count)) for note, count in counts.items() if count > 0)


def held_units(order: Order, returns: Iterable[Return]) -> Counter[str]:
    """The units that open returns hold, by line. A line's id may have changed since its return was opened."""
    held = Counter[str]()
    for made in returns:
        if made.is_open:
            ids = match_lines(line_marks(made), order.lines)
            held.update({ids[line]: count for line, count in made.units.items() if line in ids})
    return held


def denials(verdict: Verdict, order: Order, returns: Iterable[Return]) -> Iterator[Say]:
    held = held_units(order, returns) if verdict.denied else ()
    for denial in verdict.denied:
        is_open = denial.code == "already_returned" and denial.line in held
        why = _why(denial, order)
        yield Say("denied_open" if is_open else "denied", item=name_of(order, denial.line), why=why)


def _why(denied: DeniedLine, order: Order) -> Say | str:
    """The policy's own codes are worded in the desk's language. A shop's rule brings its own sentence."""
    line = order.line(denied.line)
    match denied.code:
        case "window_expired" if window := denied.window:
            if window.days is None:
                return Say("why_deadline_passed", ends=window.ends)
            return Say("why_window_expired", days=window.days, ends=window.ends)
        case "already_returned" | "not_delivered" if line and (line.cancelled or order.stage == "cancelled"):
            return Say(f"amend_why_{cancelled_code(line)}")
        case "already_returned" if line and line.exchanged and not line.left:
            return Say("why_exchanged")
        case "already_returned" if line and line.left:
            return Say("why_too_many", left=line.left, bought=line.quantity)
        case "job_off" | "not_paid":
            return Say(f"why_{denied.code}")
        case "unknown_line" | "not_delivered" | "final_sale" | "already_returned" | "nothing_left_to_refund":
            return Say(f"why_{denied.code}")
    return denied.why


def units(line: RefundedLine, order: Order) -> Say:
    """A return outlives its line, should the shop's records drop that."""
    bought = order.line(line.line)
    item = described(bought) if bought and bought.name == line.name else line.name
    if line.reason == NO_REASON:
        return Say("units_alone", count=line.quantity, item=item)
    return Say("units", count=line.quantity, item=item, reason=reason(line.reason, line.label))


def contents(lines: Sequence[RefundedLine], shipping: Money, order: Order) -> Series:
    goods = [units(line, order) for line in lines]
    return Series([*goods, Say("with_shipping", amount=shipping)] if shipping else goods, ";")


def way(method: str) -> object:
    return Say("to_you") if method.startswith(UNNAMED_METHOD) else method


def payouts(parts: Sequence[Payout]) -> object:
    if len(parts) <= 1:
        return way(parts[0].method) if parts else Say("to_you")
    return Series(Say("payout", method=way(part.method), amount=part.amount) for part in parts)


def return_status(made: Return, case: OrderCase, *, by_id: bool, overdue: bool = False) -> Iterator[Say]:
    """A reply may name only the ids of its own case, so another return is told by its date."""
    order = case.account
    items = contents(made.lines, made.shipping, order)
    yield (
        Say("this_return", id=made.id, items=items)
        if by_id
        else Say("earlier_return", opened=made.opened, items=items)
    )
    if made.status in UNPAID_ENDS:
        yield Say(made.status)
    elif made.status == "refunded" and not made.amount:
        yield Say("settled")
    elif made.is_open and (ledger := Ledger.of(order)).refunded > ledger.captured:
        yield Say("order_changed_since")
    elif made.verdict.as_credit:
        yield Say(f"credit.{made.status}", amount=made.total)
    else:
        yield Say(made.status, amount=made.amount, payouts=payouts(made.payouts))
    if made.stands and (missing := sum(line.quantity for line in made.verdict.lines) - made.units.total()):
        yield Say("units_left_out", count=missing)
    if made.deduction:
        yield Say("deducted", amount=made.deduction)
    yield from payment_says(payouts_in(case, made.id))
    if made.status == "authorised" and made.send_by:
        yield Say("was_due" if overdue else "send_by", day=made.send_by)
    if awaits_goods(made) and made.verdict.return_instructions:
        yield Say("return_instructions", instructions=made.verdict.return_instructions)


def awaits_goods(made: Return) -> bool:
    """A return that was paid on approval is never marked as received, so its goods may still be to come."""
    return made.status == "authorised" or (made.status == "refunded" and not made.verdict.paid_on_receipt)


def statuses(returns: Iterable[Return], case: OrderCase, today: date) -> Iterator[Say]:
    made_here = {outcome.id for outcome in case.outcomes}
    for made in returns:
        overdue = made.is_overdue(today)  # it lapses only at the next sweep
        yield from return_status(made, case, by_id=made.id in made_here, overdue=overdue)


def unmatched(returns: Iterable[Return]) -> list[Say]:
    return [Say("unmatched")] if any(made.unmatched for made in returns) else []


def progress(outcome: Outcome, case: OrderCase) -> Progress | None:
    made = next((made for made in case.facts.returns if made.id == outcome.id), None)
    if made is None:
        return None
    return Progress(
        status_with(made.status, payouts_in(case, made.id)),
        [*return_status(made, case, by_id=True), *unmatched(case.facts.returns)],
        made.total,
    )


def payouts_in(case: OrderCase, subject: str | None = None) -> Sequence[PayoutRecord]:
    return [payout for payout in case.facts.payouts if subject in (None, payout.subject)]


def payment_says(payouts: Iterable[PayoutRecord]) -> Iterator[Say]:
    """Nothing is known of a payout that the host was to pay, until it reports."""
    for payout in payouts:
        if payout.status != "ordered":
            name = f"credit.payment_{payout.status}" if payout.is_credit else f"payment_{payout.status}"
            yield Say(name, amount=payout.amount, method=way(payout.method))


def status_with(status: str, payouts: Iterable[PayoutRecord]) -> str:
    """An outcome is not shown as refunded while its money is held up."""
    statuses = {payout.status for payout in payouts}
    return next((f"payment_{status}" for status in ("failed", "pending") if status in statuses), status)
