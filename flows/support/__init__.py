"""The support desk: verify an order, return its goods or dispute a charge."""

from frontdesk.flows.support.commands import (
    Ask,
    CancelReturn,
    DisputeCharges,
    Item,
    Request,
    ReturnItems,
    ShowCharges,
    SignedIn,
    Verify,
)
from frontdesk.flows.support.customers import CustomerSignedIn, SelectOrder
from frontdesk.flows.support.flow import SupportFlow
from frontdesk.flows.support.order_commands import (
    CancelExchange,
    CancelOrder,
    ChangeAddress,
    ChangeItems,
    CheckExchange,
    ExchangeItems,
    Swap,
)

__all__ = [
    "Ask",
    "CancelExchange",
    "CancelOrder",
    "CancelReturn",
    "ChangeAddress",
    "ChangeItems",
    "CheckExchange",
    "CustomerSignedIn",
    "DisputeCharges",
    "ExchangeItems",
    "Item",
    "Request",
    "ReturnItems",
    "SelectOrder",
    "ShowCharges",
    "SignedIn",
    "SupportFlow",
    "Swap",
    "Verify",
]
