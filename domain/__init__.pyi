from .after_sale import (
    SwapItem as SwapItem,
    change_objection as change_objection,
    judge_address_change as judge_address_change,
    judge_cancellation as judge_cancellation,
    judge_exchange as judge_exchange,
    judge_item_change as judge_item_change,
)
from .amendments import Amendment as Amendment, Change as Change
from .bookings import Booking as Booking, Reservation as Reservation
from .cancellation import CancellationRule as CancellationRule
from .comparison import compare_hotels as compare_hotels
from .errors import FrontdeskError as FrontdeskError, RuleError as RuleError
from .guests import Guest as Guest
from .hotels import Hotel as Hotel, Stock as Stock
from .json_form import Value as Value
from .ledger import Dispute as Dispute, ImpactBands as ImpactBands, Ledger as Ledger
from .money import Money as Money
from .orders import Address as Address, Line as Line, Order as Order, Payment as Payment, Shipment as Shipment
from .policy import Policy as Policy, Reason as Reason, StoreCredit as StoreCredit
from .policy_rules import PolicyRule as PolicyRule, When as When
from .pricing import Night as Night, Price as Price, price_stay as price_stay
from .products import Variant as Variant
from .return_life import Return as Return, objection as objection
from .returns import PolicyEngine as PolicyEngine
from .search import (
    Criteria as Criteria,
    Offer as Offer,
    relaxations as relaxations,
    search_hotels as search_hotels,
)
from .standing import amended as amended
from .stays import Stay as Stay, StayLimits as StayLimits
from .tariff import (
    Holidays as Holidays,
    Season as Season,
    Tariff as Tariff,
    Tax as Tax,
    Weekend as Weekend,
)
from .verdicts import (
    Denial as Denial,
    DeniedLine as DeniedLine,
    Payout as Payout,
    RefundedLine as RefundedLine,
    ReturnItem as ReturnItem,
    Review as Review,
    Verdict as Verdict,
)
from .words import order_key as order_key
