"""Answers to a customer's questions, from the order, its returns and its policy."""

from collections.abc import Callable, Iterable, Iterator

from frontdesk.domain.returns import return_window
from frontdesk.domain.stays import format_date
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Part, Say
from frontdesk.flows.support import billing, replies
from frontdesk.flows.support.commands import Topic
from frontdesk.flows.support.state import Billing, Case, Done, PersonOffered, Triage, Visit
from frontdesk.flows.support.templates import REASONS


def answer(topic: Topic, visit: Visit) -> Decision[Case]:
    """A question leaves whatever is under way as it is, a held quote too."""
    phase = visit.phase
    if isinstance(phase, Triage | PersonOffered | Done):
        if topic in ("order", "missing") and not all(map(visit.order.delivery_of, visit.order.lines)):
            phase = PersonOffered("not_delivered")
        else:
            phase = PersonOffered(topic) if topic in ("sending", "missing") else Triage()
    return visit.to(phase, *_ANSWERS[topic](visit))


def _windows(visit: Visit) -> Iterator[Say]:
    for line in visit.order.lines:
        item = replies.described(line)
        if not line.left and line.id in replies.reserved(visit):
            yield Say("window_reserved", item=item)
        elif line.final_sale or not line.left:
            yield Say("window_final_sale" if line.final_sale else "window_returned", item=item)
        elif (delivered := visit.order.delivery_of(line)) is None:
            yield Say("window_ahead", item=item, days=visit.policy.window(line.category))
        else:
            window = return_window(visit.policy, line, delivered)
            template = "window_ended" if visit.today > window.ends else "window_open"
            yield Say(template, item=item, days=window.days, ends=format_date(window.ends))


def _fees(visit: Visit) -> Iterator[Say]:
    policy = visit.policy
    fees = [
        Say("fee", percent=f"{percent.normalize():f}", item=replies.described(line))
        for line in visit.order.lines
        if line.opened and (percent := policy.restocking(line.category))
    ]
    yield from fees or [Say("no_fee")]
    at_fault = [words for reason, words in REASONS.items() if reason in policy.seller_fault]
    yield Say("seller_fault", reasons=replies.listed(at_fault, "or")) if at_fault else Say("shipping_kept")


def _payout(visit: Visit) -> Iterator[Say]:
    if visit.returns and not visit.items:
        yield from replies.statuses(visit.returns, visit)
    else:
        yield Say(f"paid_on_{visit.policy.refund_on}")
    yield Say("bank_time")


def _refund_status(visit: Visit) -> Iterator[Say]:
    if visit.returns:
        yield from replies.statuses(visit.returns, visit)
        return
    yield Say("no_returns")
    for one in visit.order.payments:
        if one.kind == "refund" and one.status != "failed":
            yield Say("other_refunds", amount=one.amount, method=one.method)


def _sending(visit: Visit) -> Iterator[Say]:
    yield from replies.statuses([made for made in visit.returns if made.status == "authorised"], visit)
    yield Say("sending")


def _charges(visit: Visit) -> Iterator[Say | Part]:
    if not isinstance(visit.phase, Billing):  # whose own question lists them
        yield from billing.charges(visit)
        yield from [Say("how_to_dispute")] if visit.ledger.charges else []


_ANSWERS: dict[Topic, Callable[[Visit], Iterable[Say | Part]]] = {
    "window": _windows,
    "fees": _fees,
    "payout": _payout,
    "refund_status": _refund_status,
    "sending": _sending,
    "order": lambda visit: replies.order_summary(visit.order, visit.returns),
    "missing": lambda visit: [replies.delivery(visit.order)],
    "charges": _charges,
    "exchange": lambda _: [Say("exchange")],
}
