"""The `Billing` port on Stripe's payment links, each of which opens Checkout and can be paid once.

A Checkout session of our own would expire within a day, and a swap's difference has a week or more.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from attrs import evolve

from frontdesk.adapters.gateways.stripe_api import (
    MARK,
    as_unknown,
    money_of,
    stripe,
    stripe_units,
    unless_missing,
)
from frontdesk.domain.errors import FrontdeskError
from frontdesk.ports.billing import BillPayment, BillRequest, PayLink

_SEARCHED = 500


class StripeLinks:
    _api: "stripe._v1_services.V1Services"

    def bill(self, request: BillRequest) -> PayLink:
        """A restored database has forgotten its link, and Stripe its key, so recent links are searched."""
        if isinstance(units := stripe_units(request.amount), str):
            raise FrontdeskError("stripe_amount", units)
        name, metadata = f"{request.record.id} ({request.order})", {MARK: request.key}
        price = {
            "currency": request.amount.currency.lower(),
            "unit_amount": units,
            "product_data": {"name": name},
        }
        params: Any = {
            "line_items": [{"price_data": price, "quantity": 1}],
            "automatic_tax": {"enabled": False},  # the difference has its tax in it
            "restrictions": {"completed_sessions": {"limit": 1}},
            "metadata": metadata,
            "payment_intent_data": {"description": name, "metadata": metadata},
        }
        with as_unknown():
            links = self._api.payment_links
            newest = islice(links.list({"limit": 100}).auto_paging_iter(), _SEARCHED)
            link = next((it for it in newest if it.to_dict()["metadata"].get(MARK) == request.key), None)
            if link is None:
                link = links.create(params, {"idempotency_key": request.key})
            elif not link.active and not self.payments_to(evolve(request, reference=link.id)):
                links.update(link.id, {"active": True})
        return PayLink(link.id, link.url)

    def payments_to(self, request: BillRequest) -> Sequence[BillPayment]:
        """A session that is paid by a bank debit is complete for days before its payment succeeds."""
        params: Any = {"payment_link": request.reference, "expand": ["data.payment_intent.latest_charge"]}
        with as_unknown():
            sessions = self._api.checkout.sessions.list(params | {"status": "complete"}).auto_paging_iter()
            made = (session.to_dict() for session in sessions)
            paid = [
                _payment(it) for it in made if it["payment_intent"]["status"] in ("succeeded", "processing")
            ]
        return sorted(paid, key=lambda payment: payment.at)

    def close_bill(self, request: BillRequest) -> None:
        with as_unknown():
            self._api.payment_links.update(request.reference or "", {"active": False})

    def check_links(self) -> str:
        """A shop that allows no swaps needs none, so a key that lacks them is not refused."""
        try:
            self._api.checkout.sessions.list({"limit": 1})
            with unless_missing():
                self._api.payment_links.update("plink_frontdesk_check", {"active": False})
        except stripe.StripeError:
            return "it cannot make and follow payment links, which a dearer swap needs"
        return "it can make payment links"


def _payment(session: dict[str, Any]) -> BillPayment:
    intent = session["payment_intent"]
    charge = intent["latest_charge"]
    way = charge["payment_method_details"]
    card = way.get("card")
    method = f"{card['brand']} {card['last4']}" if card else way["type"].replace("_", " ")
    amount = money_of(session["amount_total"], session["currency"].upper())
    at = datetime.fromtimestamp(charge["created"], UTC)
    return BillPayment(intent["id"], amount, method, at, has_cleared=intent["status"] == "succeeded")
