from .billing import (
    Billing as Billing,
    BillPayment as BillPayment,
    BillRequest as BillRequest,
    PayLink as PayLink,
)
from .clock import Clock as Clock, Identifiers as Identifiers
from .decisions import (
    Choice as Choice,
    Chosen as Chosen,
    DecisionAnswer as DecisionAnswer,
    DecisionRequest as DecisionRequest,
    Decisions as Decisions,
    Likelihood as Likelihood,
    Score as Score,
    Scored as Scored,
    YesNo as YesNo,
)
from .effects import Refusal as Refusal
from .errors import (
    DataError as DataError,
    MessageError as MessageError,
    SetupError as SetupError,
    StoreError as StoreError,
)
from .hotels import Bookings as Bookings, Catalog as Catalog, MovableBookings as MovableBookings
from .lockouts import Lockouts as Lockouts, LockRule as LockRule
from .mail import Mail as Mail, Mailer as Mailer
from .model import (
    ChatMessage as ChatMessage,
    Model as Model,
    ModelAnswer as ModelAnswer,
    ModelError as ModelError,
    ModelRequest as ModelRequest,
    Spend as Spend,
    Tool as Tool,
    ToolCall as ToolCall,
)
from .orders import Amendments as Amendments, Orders as Orders, Refunds as Refunds
from .payment_gateway import (
    GatewayRefund as GatewayRefund,
    PaymentRequest as PaymentRequest,
    PaymentResult as PaymentResult,
    Payments as Payments,
)
from .store import (
    Entry as Entry,
    Record as Record,
    Store as Store,
    StoredTurn as StoredTurn,
)
from .tickets import Matter as Matter, Ticket as Ticket, Tickets as Tickets
