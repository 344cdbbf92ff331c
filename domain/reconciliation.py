"""The shop's export of an order and our own returns, added up so that nothing counts twice.

To the export we add whatever part of each return it cannot be shown to count:

- It counts our money where a refund among its payments has the return's id in its own id.
- It counts our units where the line's `return_ids` names the return. A line with no `return_ids` also counts
  them if the money is listed, `returned` has risen by enough, and no other new refund could explain the rise.
- It counts both, without naming them, where its refunds have grown by exactly what we paid and its units
  agree: see `_seen_again`.

Where the export has grown in a way that may be ours, the return is added all the same, and is `unmatched`.
That can only make later refunds smaller.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from attrs import evolve, field, frozen

from frontdesk.domain.errors import RuleError, require
from frontdesk.domain.line_matching import LineMark, match_lines
from frontdesk.domain.orders import Line, Order, Payment
from frontdesk.domain.payouts import left_after
from frontdesk.domain.return_life import UNPAID_ENDS, Return, less_refunded, line_marks
from frontdesk.domain.returns import part
from frontdesk.domain.verdicts import Payout


@frozen
class Baseline:
    """What the export showed when a return was opened, and its refunds when it was paid. None is the return.

    A stored baseline may lack the fields that have defaults.
    """

    returned: Mapping[str, int]  # by line
    others: Mapping[str, int]  # how many of those units were not known as ours
    refunds: tuple[str, ...]
    amounts: Mapping[str, int] = field(factory=dict)  # of those refunds, since one may be a running total
    lines: tuple[LineMark, ...] = ()
    seen: tuple[str, ...] = ()  # our returns that it counted without naming them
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
    listed: tuple[Payment, ...]  # the refunds that name it
    earlier: frozenset[str]  # the ids of the baseline's refunds
    seen: bool = False  # the export counts it without naming it
    strangers: int = 0  # the new refunds that are not known as ours, in minor units

    @property
    def counts(self) -> bool:
        """One that ended unpaid is freed, unless the shop's own books say that it was paid."""
        return self.ours.status not in UNPAID_ENDS or bool(self.listed)

    def growth(self, refunds: Sequence[Payment]) -> int:
        """How much of these refunds is new since the return was opened, in minor units."""
        was = self.baseline
        return sum(
            max(one.amount.minor - was.amounts.get(one.id, one.amount.minor * (one.id in self.earlier)), 0)
            for one in refunds
        )


def reconcile(exported: Order, returns: Sequence[tuple[Return, Baseline]]) -> Reconciled:
    """`returns` are the order's, oldest first, each with the baseline from when it was opened."""
    claims = _claims(exported, returns)
    exported = _without_estimates(exported, claims)
    lines, others, unmatched = [], {}, set[str]()
    for line in exported.lines:
        recognised, missing = _sort_units(line, claims)
        others[line.id] = line.returned - recognised
        unmatched.update(claim.ours.id for claim in missing if _may_be_in(line, claim, recognised))
        added = sum(claim.units[line.id] for claim in missing)
        lines.append(evolve(line, returned=min(line.quantity, line.returned + added)))

    payments = list(exported.payments)
    for claim in claims:
        if claim.ours.status in UNPAID_ENDS:
            if claim.listed or any(claim.ours.id in line.return_ids for line in exported.lines):
                unmatched.add(claim.ours.id)
        elif not claim.seen and (unlisted := _unlisted(claim)):
            payments += _as_payments(claim.ours, unlisted, {payment.id for payment in payments})
            if claim.strangers or claim.units.total() < claim.ours.units.total():
                unmatched.add(claim.ours.id)

    shipping = exported.shipping_refunded or any(claim.counts and claim.ours.shipping for claim in claims)
    return Reconciled(
        evolve(exported, lines=tuple(lines), payments=tuple(payments), shipping_refunded=shipping),
        tuple(evolve(ours, unmatched=ours.id in unmatched) for ours, _ in returns),
        Baseline(
            {line.id: line.returned for line in exported.lines},
            others,
            tuple(refund.id for refund in _refunds(exported)),
            {refund.id: refund.amount.minor for refund in _refunds(exported)},
            tuple(map(LineMark.of, exported.lines)),
            tuple(claim.ours.id for claim in claims if claim.seen),
            exported.shipping_refunded,
        ),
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
    lines = tuple(
        evolve(line, returned=max(line.returned - claim.units[line.id], 0))
        if ours.id in line.return_ids
        else line
        for line in exported.lines
    )
    others = [(one, baseline) for one, baseline in returns if one.id != ours.id]
    capped = ours.capped(
        with_exchanges(reconcile(evolve(exported, lines=lines), others).order), claim.line_ids
    )
    by_shop = _refunded_by_shop(claim, exported, claims, reconcile(exported, others).baseline)
    return less_refunded(capped, evolve(ours.amount, minor=by_shop)) if by_shop else capped


def baseline_when_paid(ours: Return, exported: Order, returns: Sequence[tuple[Return, Baseline]]) -> Baseline:
    """A refund that the export showed before we paid must never be taken for ours afterwards."""
    was = next(baseline for one, baseline in returns if one.id == ours.id)
    now = reconcile(exported, [pair for pair in returns if pair[0].id != ours.id]).baseline
    paid = evolve(was, refunds=now.refunds, amounts=now.amounts, seen=now.seen)
    if not exported.returns_estimated:
        return paid
    ids = _claim(exported, ours, was).line_ids
    others = {line: now.others.get(ids.get(line, line), 0) for line in was.others}
    return evolve(paid, others=others, shipping_refunded=now.shipping_refunded)


def _refunded_by_shop(claim: _Claim, exported: Order, claims: Sequence[_Claim], now: Baseline) -> int:
    """The new refunds that nothing else explains, if they came with this return's units or cover it whole."""
    unnamed, money, units = _unnamed(exported, claims), claim.strangers, Counter[str]()
    for other in claims:  # what we have paid may be there under the shop's ids
        if other.ours.status == "refunded" and not (other.listed or other.seen):
            grown = other.growth(unnamed)
            shown_before = max(grown - claim.growth(unnamed), 0)
            if (share := min(other.ours.amount.minor, grown) - shown_before) > 0:
                money -= share
                units += other.units
    risen = Counter(now.others) - Counter(claim.baseline.others) - units
    with_its_units = bool(risen & claim.units)
    if exported.returns_estimated:  # the guess counts every item that the money may have been for
        return max(money, 0) if with_its_units else 0
    goods = exported.goods()
    for line in exported.lines:
        if line.id not in claim.units:
            money -= part(goods[line.id] + exported.added_tax(line), risen[line.id], 0, line.quantity).minor
    if exported.shipping_refunded and not (claim.baseline.shipping_refunded or claim.ours.verdict.shipping):
        money -= exported.shipping.minor
    return max(money, 0) if with_its_units or money >= claim.ours.verdict.refund.minor else 0


def _refunds(order: Order) -> list[Payment]:
    return [one for one in order.payments if one.kind == "refund" and one.status != "failed"]


def _names(payment: Payment, ours: Return) -> bool:
    """RMA-123456 is named by "rma-123456/2" and "re_RMA-123456", and not by "RMA-1234567"."""
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(ours.id)}(?![0-9])", payment.id, re.IGNORECASE))


def _unnamed(exported: Order, claims: Sequence[_Claim]) -> list[Payment]:
    named = {one.id for claim in claims for one in claim.listed}
    return [one for one in _refunds(exported) if one.id not in named]


def _claims(exported: Order, returns: Sequence[tuple[Return, Baseline]]) -> list[_Claim]:
    claims = [_claim(exported, ours, baseline) for ours, baseline in returns]
    unnamed = _unnamed(exported, claims)
    seen = {claim.ours.id: claim.ours.amount.minor for claim in _seen_again(exported, unnamed, claims)}

    def strangers(claim: _Claim) -> int:
        ours = sum(paid for one, paid in seen.items() if one not in claim.baseline.seen)
        return max(claim.growth(unnamed) - ours, 0)

    return [evolve(claim, seen=claim.ours.id in seen, strangers=strangers(claim)) for claim in claims]


def _claim(exported: Order, ours: Return, baseline: Baseline) -> _Claim:
    require(
        ours.amount.currency == exported.currency,
        "mixed_currencies",
        f"Order {exported.id} is in {exported.currency}, but {ours.id} was in {ours.amount.currency}.",
    )
    ids = match_lines(baseline.lines or line_marks(ours), exported.lines)
    # A line that the baseline did not describe is taken to have kept its id.
    taken = set(ids.values())
    known = ids if baseline.lines else {one: one for one in baseline.returned if one not in taken} | ids

    def renumbered(counts: Mapping[str, int]) -> Counter[str]:
        moved: Counter[str] = Counter()
        for line_id in counts.keys() & known.keys():
            moved[known[line_id]] += counts[line_id]
        return moved

    baseline = evolve(baseline, returned=renumbered(baseline.returned), others=renumbered(baseline.others))
    listed = tuple(refund for refund in _refunds(exported) if _names(refund, ours))
    return _Claim(ours, baseline, ids, renumbered(ours.units), listed, frozenset(baseline.refunds))


def _seen_again(exported: Order, unnamed: Sequence[Payment], claims: Sequence[_Claim]) -> list[_Claim]:
    """The paid returns that the export shows under ids of its own.

    The amount alone could be a coincidence, so the units must agree: the export counts them as returned, and
    the line has too few for those to be other units. An export that only estimates its units has nothing but
    the amount to go by.
    """
    paid = [one for one in claims if one.ours.status == "refunded" and one.ours.amount and not one.listed]
    paid.sort(key=lambda one: -one.growth(unnamed))  # in the order they were paid, as far as exports tell
    if exported.returns_estimated:
        return _adding_up_to(unnamed, paid)
    lines = {line.id: line for line in exported.lines}
    rise_taken: Counter[str] = Counter()
    excess = {
        line.id: line.returned + sum(one.units[line.id] for one in paid) - line.quantity
        for line in exported.lines
    }

    def units_agree(claim: _Claim) -> bool:
        risen = (_rise(lines[one], claim, rise_taken[one]) >= units for one, units in claim.units.items())
        return all(risen) and any(excess[one] > 0 for one in claim.units)

    seen: dict[str, _Claim] = {}
    agreeing = list(filter(units_agree, paid))

    def explains(refunds: Sequence[Payment]) -> bool:
        found = _adding_up_to(refunds, agreeing)
        for claim in found:
            if units_agree(claim):
                seen[claim.ours.id] = claim
                rise_taken.update(claim.units)
                excess.update({one: excess[one] - units for one, units in claim.units.items()})
        if found:
            agreeing[:] = [one for one in agreeing if one.ours.id not in seen and units_agree(one)]
        return bool(found)

    explains([one for one in unnamed if not explains([one])])  # each by itself, then what is left as one
    return list(seen.values())


def _adding_up_to(refunds: Sequence[Payment], claims: Sequence[_Claim]) -> list[_Claim]:
    """The first run of returns that add up to exactly what these refunds have grown by since it began."""
    for start, first in enumerate(claims):
        left = first.growth(refunds)
        if not left:
            continue
        run = []
        for claim in claims[start:]:
            if claim.ours.amount.minor <= min(left, claim.growth(refunds)):
                run.append(claim)
                left -= claim.ours.amount.minor
        if run and not left:
            return run
    return []


def _without_estimates(exported: Order, claims: Sequence[_Claim]) -> Order:
    """Where every new refund is ours, we know what it was for, and the export's guess is set aside."""
    seen = [claim for claim in claims if claim.seen]
    if not (exported.returns_estimated and seen):
        return exported
    before = min((one.baseline for one in seen), key=lambda one: sum(one.amounts.values()))

    def returned(line: Line) -> int:
        return min(before.others.get(line.id, 0) + sum(one.units[line.id] for one in seen), line.quantity)

    return evolve(
        exported,
        lines=tuple(evolve(line, returned=returned(line)) for line in exported.lines),
        shipping_refunded=exported.shipping_refunded and before.shipping_refunded,
    )


def _sort_units(line: Line, claims: Sequence[_Claim]) -> tuple[int, list[_Claim]]:
    """How many of the line's `returned` are known as ours, and the returns that must be added to it."""
    recognised, missing = 0, []
    for claim in claims:
        units = claim.units[line.id]
        named = claim.seen or claim.ours.id in line.return_ids
        by_its_money = bool(claim.listed) and not claim.strangers and not line.return_ids
        if named or (by_its_money and _rise(line, claim, recognised) >= units):
            recognised += units
        elif units and claim.counts:
            missing.append(claim)
    return min(recognised, line.returned), missing


def _rise(line: Line, claim: _Claim, recognised: int) -> int:
    """The units that have gone back since the return was opened, and are not accounted for."""
    return line.returned - recognised - claim.baseline.others.get(line.id, 0)


def _may_be_in(line: Line, claim: _Claim, recognised: int) -> bool:
    has_risen = line.returned > claim.baseline.returned.get(line.id, 0)
    return has_risen and (bool(claim.listed) or _rise(line, claim, recognised) > 0)


def _unlisted(claim: _Claim) -> list[Payout]:
    """What is left of the payouts, once each listed refund is set against the ones most like it."""
    payouts = claim.ours.payouts
    left = zip(payouts, left_after(payouts, claim.listed), strict=True)
    return [evolve(payout, amount=evolve(payout.amount, minor=minor)) for payout, minor in left if minor]


def _as_payments(ours: Return, payouts: Sequence[Payout], used: set[str]) -> Iterator[Payment]:
    names = (ours.id if number == 1 else f"{ours.id}/{number}" for number in count(1))
    for payout, name in zip(payouts, (name for name in names if name not in used), strict=False):
        paid = ours.status == "refunded"
        yield Payment(
            name, "refund", payout.amount, payout.method, "succeeded" if paid else "pending", payout.charge
        )
