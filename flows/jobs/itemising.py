"""A plan's requests as data, for a program that shows or checks the quote by itself."""

from collections.abc import Iterable

from attrs import frozen

from frontdesk.domain.money import Money
from frontdesk.flows.jobs.job import Direction, Proposal, size_of, way_of
from frontdesk.flows.jobs.judging import Judge, Judged


@frozen
class QuotedRequest:
    """One request of a plan. It has no `amount` while something is missing, or where no money moves."""

    id: str  # by which it can be taken out
    job: str
    account: str | None
    name: str  # as the customer is told of it
    is_complete: bool = False
    amount: Money | None = None  # never negative, where it has a direction
    direction: Direction | None = None
    lines: tuple[tuple[str, Money], ...] = ()  # as the quote itemises the amount


def requests(judge: Judge) -> tuple[QuotedRequest, ...]:
    return tuple(_quoted(judge, item) for item in judge.plan)


def totals(quoted: Iterable[QuotedRequest], direction: Direction) -> tuple[Money, ...]:
    """What goes that way, in each currency."""
    amounts = [request.amount for request in quoted if request.amount and request.direction == direction]
    return tuple(
        Money.sum([amount for amount in amounts if amount.currency == currency], currency)
        for currency in sorted({amount.currency for amount in amounts})
    )


def _quoted(judge: Judge, item: Judged) -> QuotedRequest:
    request, proposal = item.request, item.result
    named = (judge.key(request), request.job, request.account, judge.name(request))
    if not (isinstance(proposal, Proposal) and item.case):
        return QuotedRequest(*named)
    amount, direction = proposal.amount, proposal.direction
    if amount and direction:
        amount, direction = size_of(amount), way_of(amount, direction)
    lines = tuple((item.case.word(label), part) for label, part in proposal.lines)
    return QuotedRequest(*named, True, amount, direction, lines)
