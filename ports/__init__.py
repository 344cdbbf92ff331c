"""What flows need of the world, as small Protocols, with the values that cross them."""

from typing import TYPE_CHECKING

from frontdesk._lazy import lazy_exports

if TYPE_CHECKING:
    from frontdesk.ports.clock import Clock as Clock, Identifiers as Identifiers
    from frontdesk.ports.customers import OrdersByEmail as OrdersByEmail
    from frontdesk.ports.decisions import (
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
    from frontdesk.ports.effects import Refusal as Refusal
    from frontdesk.ports.errors import (
        DataError as DataError,
        MessageError as MessageError,
        SetupError as SetupError,
        StoreError as StoreError,
    )
    from frontdesk.ports.hotels import Bookings as Bookings, Catalog as Catalog
    from frontdesk.ports.lockouts import Lockouts as Lockouts, LockRule as LockRule
    from frontdesk.ports.mail import Mail as Mail, Mailer as Mailer
    from frontdesk.ports.model import (
        ChatMessage as ChatMessage,
        Model as Model,
        ModelAnswer as ModelAnswer,
        ModelError as ModelError,
        ModelRequest as ModelRequest,
        Spend as Spend,
        Tool as Tool,
        ToolCall as ToolCall,
    )
    from frontdesk.ports.orders import Amendments as Amendments, Orders as Orders, Refunds as Refunds
    from frontdesk.ports.payment_gateway import (
        GatewayRefund as GatewayRefund,
        PaymentRequest as PaymentRequest,
        PaymentResult as PaymentResult,
        Payments as Payments,
    )
    from frontdesk.ports.store import (
        Entry as Entry,
        Exchange as Exchange,
        Record as Record,
        StaffQueue as StaffQueue,
        Store as Store,
    )
    from frontdesk.ports.tickets import Matter as Matter, Ticket as Ticket, Tickets as Tickets
else:
    __all__, __getattr__, __dir__ = lazy_exports()
