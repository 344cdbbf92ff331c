"""The `Payments` port on Stripe's refunds, through its own SDK.

Two things keep a refund single. Its idempotency key covers calls that overlap. Stripe may forget that key
after a day, so it is also in the refund's metadata, and the charge's refunds are searched first.

Stripe replays a 500 for as long as it keeps the key, and may still make that refund when it puts its records
right. So the key is never changed to get past one.
"""

import json
import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from frontdesk.adapters.gateways.stripe_api import (
    MARK,
    as_unknown,
    described,
    money_of,
    stripe,
    stripe_units,
    unless_missing,
    without_secrets,
)
from frontdesk.adapters.gateways.stripe_links import StripeLinks
from frontdesk.ports.errors import MessageError, SetupError
from frontdesk.ports.payment_gateway import GatewayRefund, PaymentRequest, PaymentResult

KEY_VARIABLE, BASE_VARIABLE, SECRET_VARIABLE = "STRIPE_API_KEY", "STRIPE_API_BASE", "STRIPE_WEBHOOK_SECRET"
_FIELDS = {"ch": "charge", "py": "charge", "pi": "payment_intent"}  # py_ is a charge that used no card
_STATUSES: Mapping[str | None, Literal["paid", "failed"]] = {
    "succeeded": "paid",
    "failed": "failed",
    "canceled": "failed",
}
_ROUTINE = (None, "processing", "charge_pending")  # a refund that is pending for these needs nobody
_HOLDS = {
    "insufficient_funds": "Stripe holds the refund until your balance covers it. Top up the balance.",
    "requires_action": "Stripe holds the refund until the customer answers its email with bank details.",
}


class StripePayments(StripeLinks):
    """`base` is the address of a stand-in. `retries` are the SDK's own, within one call."""

    name = "stripe"

    def __init__(
        self,
        api_key: str,
        *,
        base: str | None = None,
        webhook_secret: str | None = None,
        seconds: float = 10,
        retries: int = 1,
    ) -> None:
        if not (found := re.fullmatch(r"[sr]k_(test|live)_\w+", api_key.strip(), re.ASCII)):
            message = f"{KEY_VARIABLE} must be a secret or restricted key: sk_test_..., sk_live_... or rk_..."
            raise SetupError("bad_stripe_key", message)
        self.is_live = found[1] == "live"
        if base is not None:
            _check_base(base, self.is_live)
        self._secret = (webhook_secret or "").strip()
        self._api = stripe.StripeClient(
            found[0],
            base_addresses={"api": base.rstrip("/")} if base else None,
            max_network_retries=retries,
            http_client=stripe.RequestsClient(timeout=seconds),
        ).v1
        logging.getLogger("stripe").addFilter(without_secrets)

    @classmethod
    def from_environment(cls) -> Self:
        if not (key := os.environ.get(KEY_VARIABLE)):
            raise SetupError("no_stripe_key", f"Stripe needs its secret key in {KEY_VARIABLE}.")
        base, secret = os.environ.get(BASE_VARIABLE), os.environ.get(SECRET_VARIABLE)
        return cls(key, base=base or None, webhook_secret=secret)

    def send(self, request: PaymentRequest) -> PaymentResult:
        if (field := _field(request.charge)) is None:
            return _failed(f"{request.charge} is not the id of a Stripe charge (ch_...) or payment (pi_...).")
        if found := self.look_up(request):
            return found
        with as_unknown():
            units = stripe_units(request.amount)
            if isinstance(units, str):
                return _failed(units)
            if (currency := self._currency_of(request.charge)) not in (None, request.amount.currency):
                return _failed(f"{request.charge} was paid in {currency}, not {request.amount.currency}.")
            metadata = {MARK: request.key, "frontdesk_payment": request.payout}
            params: Any = {field: request.charge, "amount": units, "metadata": metadata}
            try:
                return _result(self._api.refunds.create(params, {"idempotency_key": request.key}))
            except (stripe.InvalidRequestError, stripe.CardError) as error:
                refusal = _failed(described(error))
        return self.look_up(request) or refusal  # "already refunded" may be the work of a call beside this

    def look_up(self, request: PaymentRequest) -> PaymentResult | None:
        with as_unknown(), unless_missing():
            if request.reference:
                return _result(self._api.refunds.retrieve(request.reference))
            for refund in self._refunds_of(request.charge):
                if _key_of(refund.to_dict()) == request.key:
                    return _result(refund)
        return None

    def list_refunds(self, request: PaymentRequest, charges: Sequence[str]) -> Sequence[GatewayRefund]:
        with as_unknown():
            return [
                GatewayRefund(
                    *(refund.id, charge, money_of(refund.amount, request.amount.currency)),
                    *(_result(refund).status, _key_of(refund.to_dict())),
                )
                for charge in charges
                for refund in self._refunds_of(charge)
            ]

    def check(self) -> str:
        """Stripe cannot be asked what a key may do, so this refunds a charge that does not exist."""
        try:
            for service in (self._api.refunds, self._api.charges, self._api.payment_intents):
                service.list({"limit": 1})
            with unless_missing():
                self._api.refunds.create({"charge": "ch_frontdesk_check", "amount": 1})
        except stripe.StripeError as error:
            raise SetupError("stripe_refused", f"Stripe could not be used. {described(error)}") from None
        webhook = "a webhook secret is set" if self._secret else f"no {SECRET_VARIABLE}, so no webhook"
        return f"a {'live' if self.is_live else 'test'} key that can refund; {self.check_links()}; {webhook}"

    def key_in(self, body: bytes, headers: Mapping[str, str]) -> str | None:
        """Only the key is taken from an event: events come in any order, so its object is read afresh."""
        if not self._secret:
            raise MessageError("no_webhook_secret", f"The server has no {SECRET_VARIABLE}.")
        try:
            signature = headers.get("stripe-signature")
            stripe.WebhookSignature.verify_header(
                body, signature, self._secret, stripe.Webhook.DEFAULT_TOLERANCE
            )
            event = json.loads(body)
        except (stripe.SignatureVerificationError, ValueError, TypeError):  # its words may quote the secret
            message = "Stripe-Signature is missing, wrong, or over five minutes old."
            raise MessageError("bad_signature", message) from None
        match event:
            case {"data": {"object": {"object": "refund" | "checkout.session"} as changed}}:
                return _key_of(changed)
        return None

    def _refunds_of(self, charge: str) -> Iterator[stripe.Refund]:
        if field := _field(charge):
            params: Any = {field: charge, "limit": 100}
            with unless_missing():
                yield from self._api.refunds.list(params).auto_paging_iter()

    def _currency_of(self, charge: str) -> str | None:
        """A refund names no currency, so 4500 meant as yen would be taken as cents of a dollar charge."""
        service = self._api.charges if _field(charge) == "charge" else self._api.payment_intents
        try:
            return service.retrieve(charge).currency.upper()
        except stripe.InvalidRequestError:  # there is no such charge, so its refund will be refused too
            return None


def _field(charge: str) -> str | None:
    found = re.fullmatch(r"([a-z]{2})_\w+", charge, re.ASCII)
    return _FIELDS.get(found[1]) if found else None


def _key_of(refund: Mapping[str, Any]) -> str | None:
    match refund:
        case {"metadata": {"frontdesk_key": str(key)}}:
            return key
    return None


def _result(refund: stripe.Refund) -> PaymentResult:
    """Any status that Stripe may add is pending, with a reason, so that staff hear of it."""
    status, said = _STATUSES.get(refund.status), refund.to_dict()
    if status:
        reason = said.get("failure_reason") or refund.status if status == "failed" else ""
        return PaymentResult(status, refund.id, reason or "")
    hold = said.get("pending_reason") if refund.status == "pending" else refund.status
    reason = "" if hold in _ROUTINE else _HOLDS.get(str(hold), f"Stripe holds the refund as {hold}.")
    return PaymentResult("pending", refund.id, reason)


def _failed(reason: str) -> PaymentResult:
    return PaymentResult("failed", reason=reason)


def _check_base(base: str, is_live: bool) -> None:
    """It is never quoted, as it may hold a password."""
    try:
        parts = urlsplit(base)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise SetupError("bad_stripe_base", f"{BASE_VARIABLE} is an address such as http://127.0.0.1:8000.")
    if is_live and parts.scheme != "https":
        raise SetupError("bad_stripe_base", f"A live key is sent only over https. Unset {BASE_VARIABLE}.")
