"""The support desk: verify an order, return its goods or dispute a charge."""

from frontdesk.flows.customer.commands import CustomerSignedIn, SignedIn
from frontdesk.flows.engine.commands import Request
from frontdesk.flows.support.flow import SupportFlow
from frontdesk.flows.support.jobs.cancel_order import CancelOrder, Units
from frontdesk.flows.support.jobs.change_address import ChangeAddress
from frontdesk.flows.support.jobs.dispute import DisputeCharges, ShowCharges
from frontdesk.flows.support.jobs.exchange_status import CheckExchange
from frontdesk.flows.support.jobs.questions import Ask
from frontdesk.flows.support.jobs.return_items import Item, ReturnItems
from frontdesk.flows.support.jobs.show_variants import ShowVariants
from frontdesk.flows.support.jobs.swaps import ChangeItems, ExchangeItems, Swap
from frontdesk.flows.support.jobs.withdraw import CancelExchange, CancelReturn
from frontdesk.flows.support.orders import SelectOrder, Verify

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
    "ShowVariants",
    "SignedIn",
    "SupportFlow",
    "Swap",
    "Units",
    "Verify",
]
