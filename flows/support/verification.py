"""Verifying an order, which is the support desk's kind of account."""

from collections.abc import Mapping, Sequence
from typing import Any

from frontdesk.domain.orders import Order
from frontdesk.domain.return_life import Return
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.jobs.job import Says
from frontdesk.flows.jobs.state import JobScene
from frontdesk.flows.jobs.verifier import Verification, Verifier
from frontdesk.flows.support import replies
from frontdesk.flows.support.commands import Request, SignedIn, Verify
from frontdesk.ports.lockouts import Lockouts, LockRule
from frontdesk.ports.orders import Orders, Refunds


class OrderVerification(Verification):
    noun = "order"
    verify, request, signed_in = Verify, Request, SignedIn

    def __init__(self, orders: Orders, refunds: Refunds, lockouts: Lockouts, lock: LockRule) -> None:
        super().__init__(
            Verifier(orders.find, lambda order: (order.email, order.postal_code), lockouts, lock=lock)
        )
        self._refunds = refunds

    async def details(self, account: Order, errand: Errand) -> Sequence[Return]:
        return await errand.fetch(self._refunds.returns, account.id)

    def welcome(self, scene: JobScene) -> Says:
        return [
            Say("verified"),
            *replies.order_summary(scene.facts.account, scene.facts.details, scene.wording),
        ]

    def brief(self, scene: JobScene) -> Mapping[str, Any]:
        if (order := scene.facts.account) is None:
            return super().brief(scene)
        return {"lines": {line.id: f"{line.left} x {replies.described(line)}" for line in order.lines}}

    def case(self, scene: JobScene) -> dict[str, str]:
        if (order := scene.facts.account) is None:
            return {"order": "not verified"}
        delivered = scene.wording(order.delivered) if order.delivered else "not yet"
        return {"order": order.id, "placed": scene.wording(order.placed), "delivered": delivered}
