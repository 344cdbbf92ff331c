"""Records in JSON's own types, as `--json`, exports and events show them. These names are kept for good."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from attrs import asdict

from frontdesk.domain.amendments import Amendment, ChangedLine
from frontdesk.domain.bookings import Booking
from frontdesk.domain.money import Money
from frontdesk.domain.return_life import Return
from frontdesk.domain.verdicts import Payout
from frontdesk.ports.codec import converter
from frontdesk.ports.store import Entry
from frontdesk.ports.tickets import Ticket

Outcome = Booking | Return | Amendment | Ticket
View = dict[str, Any]


def view(record: Outcome) -> View:
    match record:
        case Booking():
            return _booking(record)
        case Return():
            return return_view(converter.unstructure(record))
        case Amendment():
            return _amendment(record)
        case Ticket():
            return _ticket(record)


def staff_view(record: Outcome, held_up: Mapping[str, str]) -> View:
    """As it stands now. A return or an amendment also says whether its money is held up."""
    shown = view(record)
    return shown | {"held_up": held_up.get(record.id)} if "payouts" in shown else shown


def entry_view(entry: Entry) -> View:
    return {
        "at": entry.at.isoformat(),
        "event": entry.event,
        "subject": entry.subject,
        "flow": entry.flow,
        "session": entry.session,
        "detail": json.loads(entry.detail),
    }


def _booking(booking: Booking) -> View:
    reservation, guest = booking.reservation, booking.reservation.guest
    return {
        "id": booking.id,
        "status": booking.status,
        "hotel": reservation.hotel,
        "room": reservation.room,
        "check_in": reservation.stay.check_in.isoformat(),
        "check_out": reservation.stay.check_out.isoformat(),
        "amount": _amount(reservation.total),
        "currency": reservation.total.currency,
        "fee": _amount(booking.fee),
        "guest_name": guest.name,
        "guest_email": guest.email,
        "party": guest.party,
        "rooms": reservation.rooms,
    }


def return_view(stored: Mapping[str, Any]) -> View:
    """From its stored form, since an export cannot wait for each to be decoded. Old ones lack some fields."""
    verdict, currency, deduction = stored["verdict"], stored["amount"][1], stored.get("deduction")
    total, bonus, shipping = stored["amount"][0], 0, 0
    if verdict.get("as_credit") or verdict["shipping"][0]:
        ours = converter.structure(stored, Return)
        total, bonus, shipping = ours.total.minor, ours.bonus.minor, ours.shipping.minor
    return {
        "id": stored["id"],
        "status": stored["status"],
        "order": verdict["order"],
        "opened": stored["opened"],
        "send_by": stored["send_by"],
        "amount": _decimal(total, currency),
        "currency": currency,
        "shipping": _decimal(shipping, currency),
        "policy": verdict["policy"],
        "codes": verdict["codes"],
        "unmatched": stored["unmatched"],
        "lines": [_line(line) for line in stored["lines"]],
        "payouts": [payout | {"amount": _decimal(*payout["amount"])} for payout in stored["payouts"]],
        "cuts": stored.get("cuts", []),
        "deduction": deduction and _decimal(*deduction),
        "to": "credit" if verdict.get("as_credit") else "payouts",
        "bonus": _decimal(bonus, currency),
    }


def _line(stored: Mapping[str, Any]) -> View:
    return {
        "line": stored["line"],
        "name": stored["name"],
        "quantity": stored["quantity"],
        "reason": stored["reason"],
        "goods": _decimal(*stored["goods"]),
        "tax": _decimal(*stored["tax"]),
        "fee": _decimal(*stored["fee"]),
    }


def _payout(payout: Payout) -> View:
    return {"charge": payout.charge, "method": payout.method, "amount": _amount(payout.amount)}


def _amendment(amendment: Amendment) -> View:
    change, payouts = amendment.change, amendment.payouts if amendment.stands else amendment.paid_out
    return {
        "id": amendment.id,
        "status": amendment.status,
        "kind": amendment.kind,
        "order": change.order,
        "opened": amendment.opened.isoformat(),
        "pay_by": amendment.pay_by and amendment.pay_by.isoformat(),
        "send_by": amendment.send_by and amendment.send_by.isoformat(),
        "refund": _amount(amendment.refund),
        "due": _amount(change.due),
        "currency": change.due.currency,
        "shipping": _amount(change.shipping),
        "paid_by": amendment.payment and amendment.payment.id,
        "received": amendment.received,
        "policy": change.policy,
        "lines": [_changed_line(line) for line in change.lines],
        "payouts": [_payout(payout) for payout in payouts],
        "address": change.address and asdict(change.address),
        "pay_url": amendment.bill and amendment.bill.url,
        "overpaid": [_payout(payout) for payout in amendment.overpaid],
    }


def _changed_line(line: ChangedLine) -> View:
    return {
        "line": line.line.id,
        "name": line.line.name,
        "sku": line.sku,
        "quantity": line.quantity,
        "goods": _amount(line.goods),
        "tax": _amount(line.tax),
        "new_sku": line.new and line.new.sku,
        "difference": _amount(line.difference),
        "reason": line.reason,
    }


def _ticket(ticket: Ticket) -> View:
    matter = ticket.matter
    return {
        "id": ticket.id,
        "status": ticket.status,
        "opened": ticket.opened.isoformat(),
        "kind": matter.kind,
        "amount": _amount(matter.amount),
        "currency": None if matter.amount is None else matter.amount.currency,
        "impact": matter.impact,
        "case": dict(matter.case),
    }


def _amount(money: Money | None) -> str | None:
    return None if money is None else str(money.amount)


@lru_cache(maxsize=4096)
def _decimal(minor: int, currency: str) -> str:
    return str(Money(minor, currency).amount)
