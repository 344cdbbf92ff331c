"""The shop's export of an order, with our own returns added to it.

The export counts our money only where a refund has the return's id in its own, and our units only where the
line's `return_ids` names the return. Anything else may be the shop's own doing, however like ours it looks.
So the return is added all the same, and is `unmatched` if the export has grown in a way that may be ours.
That can only make later refunds smaller.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Literal

from attrs import evolve, field, frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.ledger import refunds_naming, refunds_of
from frontdesk.domain.line_matching import LineMark, match_lines
from frontdesk.domain.orders import Line, Order, Payment
from frontdesk.domain.payouts import left_after
from frontdesk.domain.return_life import Return, less_refunded, line_marks
from frontdesk.domain.returns import part
from frontdesk.domain.verdicts import CREDIT, Payout


@frozen
class Baseline:
    """What the export showed when a return was opened. None of it is the return.

    A stored baseline may lack the fields that have defaults.
    """

    others: Mapping[str, int]  # by line, the returned units that were not known as ours
    refunds: tuple[str, ...]
    amounts: Mapping[str, int] = field(factory=dict)  # of those refunds, since one may be a running total
    lines: tuple[LineMark, ...] = ()
    shipping_refunded: bool = True


@frozen
class Reconciled:
    order: Order  # as it stands, with every paid or open return counted
    returns: tuple[Return, ...]  # with `unmatched` set
    baseline: Baseline  # to keep with a return that is opened now


@frozen
class _Claim:
    """One of our returns, beside what the export says of it. Lines go by their ids in this export."""

    ours: Return
    baseline: Baseline
    line_ids: Mapping[str, str]  # by the id that the line had when the return was opened
    units: Counter[str]
    named: Counter[str]  # those of its units that the export counts
    listed: tuple[Payment, ...]  # the refunds that name it
    strangers: int  # the refunds since it was opened that name none of our returns, in minor units

    @property
    def counts(self) -> bool:
        """One that ended unpaid is freed, unless the shop's own books say that it was paid."""
        return self.ours.stands or bool(self.listed)


def reconcile(exported: Order, returns: Sequence[tuple[Return, Baseline]]) -> Reconciled:
    """`returns` are the order's, oldest first, each with the baseline from when it was opened."""
    exported = _without_bonuses(exported, [ours for ours, _ in returns if ours.bonus])
    claims = _claims(exported, returns)
    others = _others(exported, claims)
    payments, added = list(exported.payments), Counter[str]()
    for claim in claims:
        if claim.counts:
            added += claim.units - claim.named
        if claim.ours.stands:
            payments += _as_payments(claim.ours, _unlisted(claim), {payment.id for payment in payments})
    shipping = exported.shipping_refunded or any(claim.counts and claim.ours.shipping for claim in claims)
    amounts = {refund.id: refund.amount.minor for refund in refunds_of(exported)}
    marks = tuple(map(LineMark.of, exported.lines))
    return Reconciled(
        evolve(
            exported, lines=counted(exported, added), payments=tuple(payments), shipping_refunded=shipping
        ),
        tuple(evolve(claim.ours, unmatched=_is_unmatched(claim, exported, others)) for claim in claims),
        Baseline(others, tuple(amounts), amounts, marks, exported.shipping_refunded),
    )


def counted(order: Order, units: Counter[str]) -> tuple[Line, ...]:
    """Its lines, with so many more units of each gone."""
    return tuple(
        evolve(line, returned=min(line.returned + units[line.id], line.quantity)) if units[line.id] else line
        for line in order.lines
    )


def payable(
    ours: Return,
    exported: Order,
    returns: Sequence[tuple[Return, Baseline]],
    with_exchanges: Callable[[Order], Order] = lambda order: order,
) -> Return:
    """One of `returns`, about to be approved or paid, cut to what the export and the others leave for it."""
    claims = _claims(exported, returns)
    claim = next(claim for claim in claims if claim.ours.id == ours.id)
    if claim.listed:
        raise RuleError(
            "already_refunded",
            f"{ours.id} cannot be paid: order {exported.id} already shows the refund {claim.listed[0].id} "
            f"of {claim.listed[0].amount} for it. Reject it to close it.",
        )
    lines = (evolve(line, returned=max(line.returned - claim.named[line.id], 0)) for line in exported.lines)
    others = [(other, baseline) for other, baseline in returns if other.id != ours.id]
    without_it = reconcile(evolve(exported, lines=tuple(lines)), others).order
    capped = ours.capped(with_exchanges(without_it), claim.line_ids)
    by_shop = _refunded_by_shop(claim, exported, [other for other in claims if other is not claim])
    return less_refunded(capped, evolve(ours.amount, minor=by_shop)) if by_shop else capped


def _without_bonuses(exported: Order, credited: Sequence[Return]) -> Order:
    """An export may list store credit as a refund of its whole amount."""
    plain = {
        refund.id: evolve(refund, amount=ours.amount)
        for ours in credited
        for refund in refunds_naming(exported, ours.id)
        if refund.amount == ours.total
    }
    payments = (plain.get(payment.id, payment) for payment in exported.payments)
    return evolve(exported, payments=tuple(payments)) if plain else exported


def _refunded_by_shop(claim: _Claim, exported: Order, others: Sequence[_Claim]) -> int:
    """The new refunds that nothing else explains, if they came with this return's units or cover it whole."""
    risen = Counter(_others(exported, others)) - Counter(claim.baseline.others)
    money, with_its_units = claim.strangers, bool(risen & claim.units)
    if exported.returns_estimated:  # the guess counts every item that the money may have been for
        return money if with_its_units else 0
    for other in others:
        if other.listed:  # its units may have come with its own refund, so they explain no other
            risen -= other.units - other.named
    goods = exported.goods()
    for line in exported.lines:
        if line.id not in claim.units:
            money -= part(goods[line.id] + exported.added_tax(line), risen[line.id], 0, line.quantity).minor
    if exported.shipping_refunded and not (claim.baseline.shipping_refunded or claim.ours.verdict.shipping):
        money -= exported.shipping.minor
    return max(money, 0) if with_its_units or money >= claim.ours.verdict.refund.minor else 0


def _is_unmatched(claim: _Claim, exported: Order, others: Mapping[str, int]) -> bool:
    if not claim.ours.stands:
        return bool(claim.listed or claim.named)
    unnamed = claim.units - claim.named
    may_show_its_units = any(
        others[line.id] > claim.baseline.others.get(line.id, 0) and (line.left or not claim.listed)
        for line in exported.lines
        if line.id in unnamed
    )
    has_lost_a_line = claim.units.total() < claim.ours.units.total()
    return may_show_its_units or bool(_unlisted(claim) and (claim.strangers or has_lost_a_line))


def _others(exported: Order, claims: Sequence[_Claim]) -> dict[str, int]:
    """By line, the returned units that are not known as those of these returns."""
    named = sum((claim.named for claim in claims), Counter[str]())
    return {line.id: max(line.returned - named[line.id], 0) for line in exported.lines}


def _claims(exported: Order, returns: Sequence[tuple[Return, Baseline]]) -> list[_Claim]:
    named = {refund.id for ours, _ in returns for refund in refunds_naming(exported, ours.id)}
    unnamed = [refund for refund in refunds_of(exported) if refund.id not in named]
    return [_claim(exported, ours, baseline, unnamed) for ours, baseline in returns]


def _claim(exported: Order, ours: Return, baseline: Baseline, unnamed: Sequence[Payment]) -> _Claim:
    require(
        ours.amount.currency == exported.currency,
        "mixed_currencies",
        f"Order {exported.id} is in {exported.currency}, but {ours.id} was in {ours.amount.currency}.",
    )
    ids = match_lines(baseline.lines or line_marks(ours), exported.lines)
    # A line that the baseline did not describe is taken to have kept its id.
    taken = set(ids.values())
    known = ids if baseline.lines else {line: line for line in baseline.others if line not in taken} | ids

    def renumbered(counts: Mapping[str, int]) -> Counter[str]:
        moved: Counter[str] = Counter()
        for line_id in counts.keys() & known.keys():
            moved[known[line_id]] += counts[line_id]
        return moved

    units, earlier = renumbered(ours.units), set(baseline.refunds)
    named = Counter({line.id: units[line.id] for line in exported.lines if ours.id in line.return_ids})
    listed = tuple(refunds_naming(exported, ours.id))
    strangers = sum(
        max(refund.amount.minor - baseline.amounts.get(refund.id, 0), 0)
        for refund in unnamed
        if refund.id in baseline.amounts or refund.id not in earlier
    )
    baseline = evolve(baseline, others=renumbered(baseline.others))
    return _Claim(ours, baseline, ids, units, named, listed, strangers)


def _unlisted(claim: _Claim) -> list[Payout]:
    """What is left of the payouts, once each listed refund is set against the ones most like it."""
    ours = claim.ours
    payouts = (Payout("", CREDIT, ours.amount),) if ours.verdict.as_credit else ours.payouts
    left = zip(payouts, left_after(payouts, claim.listed), strict=True)
    return [evolve(payout, amount=evolve(payout.amount, minor=minor)) for payout, minor in left if minor]


def _as_payments(ours: Return, payouts: Sequence[Payout], used: set[str]) -> Iterator[Payment]:
    names = (ours.id if number == 1 else f"{ours.id}/{number}" for number in count(1))
    for payout, name in zip(payouts, (name for name in names if name not in used), strict=False):
        status: Literal["succeeded", "pending"] = "succeeded" if ours.status == "refunded" else "pending"
        yield Payment(name, "refund", payout.amount, payout.method, status, payout.charge or None)
