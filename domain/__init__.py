"""The business rules: pure functions over frozen values, with no clock, file or network."""

from typing import TYPE_CHECKING

from frontdesk._lazy import lazy_exports

if TYPE_CHECKING:
    from frontdesk.domain.after_sale import (
        SwapItem as SwapItem,
        change_objection as change_objection,
        judge_address_change as judge_address_change,
        judge_cancellation as judge_cancellation,
        judge_exchange as judge_exchange,
        judge_item_change as judge_item_change,
    )
    from frontdesk.domain.amendments import Amendment as Amendment, Change as Change
    from frontdesk.domain.bookings import Booking as Booking, Reservation as Reservation
    from frontdesk.domain.cancellation import CancellationRule as CancellationRule
    from frontdesk.domain.comparison import compare_hotels as compare_hotels
    from frontdesk.domain.errors import FrontdeskError as FrontdeskError, RuleError as RuleError
    from frontdesk.domain.guests import Guest as Guest
    from frontdesk.domain.hotels import Hotel as Hotel, Stock as Stock
    from frontdesk.domain.json_form import Value as Value
    from frontdesk.domain.ledger import Dispute as Dispute, ImpactBands as ImpactBands, Ledger as Ledger
    from frontdesk.domain.money import Money as Money
    from frontdesk.domain.orders import (
        Address as Address,
        Line as Line,
        Order as Order,
        Payment as Payment,
        Shipment as Shipment,
        order_key as order_key,
    )
    from frontdesk.domain.policy import Policy as Policy, Reason as Reason
    from frontdesk.domain.policy_rules import PolicyRule as PolicyRule, When as When
    from frontdesk.domain.pricing import Night as Night, Price as Price, price_stay as price_stay
    from frontdesk.domain.products import Variant as Variant
    from frontdesk.domain.return_life import Return as Return, objection as objection
    from frontdesk.domain.returns import PolicyEngine as PolicyEngine
    from frontdesk.domain.search import (
        Criteria as Criteria,
        Offer as Offer,
        relaxations as relaxations,
        search_hotels as search_hotels,
    )
    from frontdesk.domain.standing import amended as amended
    from frontdesk.domain.stays import Stay as Stay, StayLimits as StayLimits
    from frontdesk.domain.tariff import (
        Holidays as Holidays,
        Season as Season,
        Tariff as Tariff,
        Tax as Tax,
        Weekend as Weekend,
    )
    from frontdesk.domain.verdicts import (
        Denial as Denial,
        DeniedLine as DeniedLine,
        Payout as Payout,
        RefundedLine as RefundedLine,
        ReturnItem as ReturnItem,
        Review as Review,
        Verdict as Verdict,
    )
else:
    __all__, __getattr__, __dir__ = lazy_exports()
