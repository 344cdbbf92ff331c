"""The support desk: the desk of jobs, with orders as its accounts and the shop's jobs in it."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import final

from frontdesk.domain.orders import Order
from frontdesk.domain.returns import PolicyEngine
from frontdesk.flows.customer.verifier import FIVE_TRIES
from frontdesk.flows.engine.faq import ShopAnswer
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.tools import name_of
from frontdesk.flows.jobs import Job, JobFlow, Verifier
from frontdesk.flows.jobs.upgrades import to_plan
from frontdesk.flows.support.jobs.cancel_order import CancellingOrder
from frontdesk.flows.support.jobs.change_address import ChangingAddress
from frontdesk.flows.support.jobs.check_reference import CheckingReference
from frontdesk.flows.support.jobs.dispute import Disputing
from frontdesk.flows.support.jobs.exchange_status import CheckingExchange
from frontdesk.flows.support.jobs.questions import Answering
from frontdesk.flows.support.jobs.return_items import Returning
from frontdesk.flows.support.jobs.show_variants import ShowingVariants
from frontdesk.flows.support.jobs.swaps import ChangingItems, Exchanging
from frontdesk.flows.support.jobs.track_order import Tracking
from frontdesk.flows.support.jobs.withdraw import CancellingExchange, CancellingReturn
from frontdesk.flows.support.orders import OrderKind
from frontdesk.flows.support.reader.requests import ShopRules
from frontdesk.flows.support.shop import Shop
from frontdesk.flows.support.upgrades import to_jobs
from frontdesk.ports.errors import SetupError, check_port
from frontdesk.ports.lockouts import Lockouts, LockRule
from frontdesk.ports.mail import Postbox
from frontdesk.ports.notices import Notices
from frontdesk.ports.orders import Amendments, Orders, Refunds
from frontdesk.ports.payouts import Payouts
from frontdesk.ports.tickets import Tickets

# In the order of the menu.
JOBS = (
    Returning,
    CancellingReturn,
    Disputing,
    Answering,
    Exchanging,
    CancellingOrder,
    ChangingItems,
    ChangingAddress,
    CancellingExchange,
    CheckingExchange,
    Tracking,
    ShowingVariants,
)


@final
class SupportFlow(JobFlow):
    """The desk for returns, changes to an order, disputes and questions.

    `jobs` adds your own, each in the place of any that has its name or its command's, and `without` names
    those to leave out. Changes need `amendments`. `hold` is how long a quote waits for its yes, `idle` how
    long a case waits for a message, and `lock` how many failed verifications lock an order.

    `Reply.state` holds the `order` last spoken of, the `plan`, the `job` under way, the `items` of a return,
    and when a held quote `expires`. A quote for one request has its `amount` and `currency`, and a
    return's amount is its `refund` too.
    """

    sections = (
        "accounts",
        "jobs",
        "support",
        "terms",
        "after_sale",
        "customers",
        "payments",
        "credit",
        "policy",
    )
    templates = {name: text for section in sections for name, text in ENGLISH.sentences(section).items()}
    version = 3
    upgrades = {1: to_jobs, 2: to_plan}

    def __init__(
        self,
        orders: Orders,
        policies: PolicyEngine,
        refunds: Refunds,
        *,
        tickets: Tickets,
        lockouts: Lockouts,
        hold: timedelta = timedelta(minutes=10),
        idle: timedelta = timedelta(minutes=30),
        lock: LockRule = FIVE_TRIES,
        jobs: Sequence[Job[Order]] = (),
        without: Collection[str] = (),
        amendments: Amendments | None = None,
        postbox: Postbox | None = None,
        payouts: Payouts | None = None,
        notices: Notices | None = None,
        answers: Sequence[ShopAnswer] = (),
    ) -> None:
        check_port(orders, Orders)
        self.orders, self.policies, self.refunds, self.lockouts = orders, policies, refunds, lockouts
        shop = Shop(policies, refunds, amendments, payouts, without)
        built_in: list[Job[Order]] = [*(job(shop) for job in JOBS), CheckingReference(shop, tickets)]
        names = [job.name for job in built_in]
        if isinstance(without, str) or not set(without) <= set(names):
            raise SetupError("unknown_job", f"`without` is a list of some of these jobs: {', '.join(names)}.")
        replaced = {
            name for job in jobs if isinstance(job, Job) and hasattr(job, "command") for name in _names(job)
        }
        kept = [job for job in built_in if job.name not in without and replaced.isdisjoint(_names(job))]
        self.queues, self.notices = (payouts.wake,) if payouts else (), notices
        super().__init__(
            "support",
            Verifier(orders.find, _secrets, lockouts, lock=lock, by_email=orders.by_email),
            [*kept, *jobs],
            tickets=tickets,
            purpose=ENGLISH.sentences("engine")["purpose.support"],
            hold=hold,
            idle=idle,
            timezone=policies.policies[-1].timezone,
            answers=answers,
            postbox=postbox,
            kind=OrderKind(shop),
            rules=ShopRules(),
        )


def _names(job: Job[Order]) -> set[str]:
    return {job.name, name_of(job.command)}


def _secrets(order: Order) -> tuple[str | None, str | None]:
    return order.email, order.postal_code
