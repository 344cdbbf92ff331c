"""The support desk: an order is its account, and its jobs are in `jobs/`."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from typing import Any

from frontdesk.domain.orders import Order
from frontdesk.domain.returns import PolicyEngine
from frontdesk.flows.engine.commands import Agree, Command, Reading
from frontdesk.flows.engine.faq import ShopAnswer
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.parts import Say, Series
from frontdesk.flows.engine.tools import name_of
from frontdesk.flows.jobs.job import Job, Says
from frontdesk.flows.jobs.setup import steps_for
from frontdesk.flows.jobs.state import Asking, Done, Held, JobScene, PersonOffered, State
from frontdesk.flows.jobs.verifier import FIVE_TRIES, so_far
from frontdesk.flows.support import replies, upgrades
from frontdesk.flows.support.addresses import taken_apart
from frontdesk.flows.support.amending import Amend, AmendingJob
from frontdesk.flows.support.commands import Item, Request, ReturnItems, ShowCharges
from frontdesk.flows.support.consent import agrees_to_change
from frontdesk.flows.support.customer_flow import CustomerFlow
from frontdesk.flows.support.customer_verification import CustomerVerification
from frontdesk.flows.support.jobs.cancel_exchange import CancellingExchange
from frontdesk.flows.support.jobs.cancel_order import CancellingOrder
from frontdesk.flows.support.jobs.cancel_return import CancellingReturn
from frontdesk.flows.support.jobs.change_address import ChangingAddress
from frontdesk.flows.support.jobs.change_items import ChangingItems
from frontdesk.flows.support.jobs.check_reference import CheckingReference, read_reference
from frontdesk.flows.support.jobs.dispute import Disputing
from frontdesk.flows.support.jobs.exchange import Exchanging
from frontdesk.flows.support.jobs.exchange_status import CheckingExchange
from frontdesk.flows.support.jobs.questions import Answering
from frontdesk.flows.support.jobs.return_items import Returning
from frontdesk.flows.support.jobs.track_order import Tracking
from frontdesk.flows.support.order_commands import ChangeAddress
from frontdesk.flows.support.reader.message import read_customer, read_stranger
from frontdesk.flows.support.reader.situation import Phase, Situation
from frontdesk.flows.support.reader.strangers import as_policy_question, names_the_policy, read_meaning
from frontdesk.flows.support.reader.vocabulary import CONTENT
from frontdesk.flows.text.words import words_of
from frontdesk.ports.codec import converter
from frontdesk.ports.errors import SetupError
from frontdesk.ports.lockouts import Lockouts, LockRule
from frontdesk.ports.mail import Postbox
from frontdesk.ports.orders import Amendments, Orders, Refunds
from frontdesk.ports.payouts import Payouts
from frontdesk.ports.tickets import Tickets

_CHANGES = (Exchanging, CancellingOrder, ChangingItems, ChangingAddress)
_AMENDING = (*_CHANGES, CancellingExchange, CheckingExchange)
_SWAPS = (Exchanging.name, ChangingItems.name)
_PHASES: Mapping[tuple[type, str], Phase] = {
    (Asking, "return"): "return",
    (Held, "return"): "quote",
    (Asking, "cancel_return"): "triage",
    (Held, "cancel_return"): "cancelling",
    (Asking, "dispute"): "billing",
}


class SupportFlow(CustomerFlow):
    """The flow for returns, changes to an order, disputes and questions.

    `jobs` adds your own, and `without` names those to leave out. Changes need `amendments`. `hold` is how
    long a quote waits for its yes, `idle` how long a case waits for a message, and `lock` how many failed
    verifications lock an order.

    `Reply.state` holds the verified `order`, the `job` under way, the `items` of a return, and a held quote's
    `amount`, `currency` and `expires`. For a return, `refund` is that amount too.
    """

    name = "support"
    purpose = ENGLISH.sentences("engine")["purpose.support"]
    sections = ("jobs", "support", "terms", "after_sale", "customers", "payments", "policy")
    templates = {name: text for section in sections for name, text in ENGLISH.sentences(section).items()}
    steps = steps_for(
        [Returning, CancellingReturn, Disputing, Answering, *_AMENDING, Tracking, CheckingReference],
        CustomerVerification,
    )
    version = 2
    upgrades = {1: upgrades.to_jobs}
    _has_rules = True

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
        answers: Sequence[ShopAnswer] = (),
    ) -> None:
        self._payouts = payouts
        self.orders, self.policies, self.refunds = orders, policies, refunds
        self.lockouts, self.lock = lockouts, lock
        built_in: list[Job[Order]] = [
            Returning(policies, refunds),
            CancellingReturn(policies, refunds),
            Disputing(policies),
            Answering(policies, refunds),
            *(job(policies, refunds, amendments) for job in _AMENDING),
            Tracking(policies, refunds),
            CheckingReference(policies, refunds, tickets),
        ]
        names = [job.name for job in built_in]
        if isinstance(without, str) or not set(without) <= set(names):
            raise SetupError("unknown_job", f"`without` is a list of some of these jobs: {', '.join(names)}.")
        # A job of the user's own takes the place of one that changes or tracks an order, if it has its name.
        own = {
            name for job in jobs if isinstance(job, Job) and hasattr(job, "command") for name in _names(job)
        }
        built_in = [
            job for job in built_in if not (isinstance(job, AmendingJob | Tracking) and own & _names(job))
        ]
        super().__init__(
            self.name,
            CustomerVerification(orders, refunds, lockouts, lock, postbox),
            [*(job for job in built_in if job.name not in without), *jobs],
            tickets=tickets,
            purpose=self.purpose,
            hold=hold,
            idle=idle,
            answers=answers,
            timezone=policies.policies[-1].timezone,
        )
        declared = type(self).steps.items()  # a subclass may add steps, or admit more commands in these
        changed = {name: step for name, step in declared if step != SupportFlow.steps.get(name)}
        self.steps |= self._faq.admitted_in(changed)

    def read(self, text: str, scene: JobScene) -> Reading:
        state, order, known = scene.state, scene.facts.account, so_far(scene.state)
        if first := self._verification.read_first(text, scene) or read_reference(text, scene):
            return first
        if not scene.wording.language.has_rules:
            reading = super().read(text, scene)
            is_free = Answering.name in self.jobs and reading.commands in ((), (Request(),))
            return (names_the_policy(text, scene.wording) if is_free else None) or reading
        if order is None:
            reading = read_stranger(text, has_order=bool(known.claimed), has_secret=bool(known.digest))
            may_ask = reading.commands == (Request(),) and Answering.name in self.jobs
            return (as_policy_question(text, self.meaning(text, scene)) if may_ask else None) or reading
        filled, under_way = super().read(text, scene), getattr(state.phase, "job", None)
        if filled.commands and not isinstance(self.jobs.get(under_way or ""), ChangingAddress):
            return filled
        amending = {name: job for name, job in self.jobs.items() if isinstance(job, AmendingJob)}
        situation = Situation(
            _phase(state),
            order,
            scene.facts.details,
            _items(state),
            bool(scene.outcomes),
            changes={job.command: job.is_on for job in amending.values()},
            variants=[one for name in amending for one in scene.facts.jobs[name].variants],
            amending=under_way in amending,
            swapping=under_way in _SWAPS and under_way in amending,
            cancelling=under_way == "cancel" and under_way in amending,
            swapped=_swapped(state) if under_way in _SWAPS and under_way in amending else (),
        )
        if isinstance(returning := self.jobs.get("return"), Returning):
            reading = returning.read(text, situation, self._work("return", scene).case)
        else:
            reading = read_customer(text, situation)
        # "Cancel my order" is no street, though "Back Lane" is one.
        is_request = reading.sure and any(type(one) in situation.changes for one in reading.commands)
        if is_request or not filled.commands:
            return reading
        return Reading(
            tuple(taken_apart(one) for one in filled.commands if isinstance(one, ChangeAddress)), True
        )

    def open_question(self, state: State) -> object:
        """Naming something that is not on the order changes a return's request, but not its question."""
        return (isinstance(state.phase, Asking) and _items(state)) or super().open_question(state)

    def meaning(self, text: str, scene: JobScene) -> Reading:
        if scene.facts.account is not None or not scene.wording.language.has_rules:
            return Reading()
        if not any(map(str.isalpha, text)):
            return Reading()
        changes = {job.command: True for job in self.jobs.values() if isinstance(job, AmendingJob)}
        return read_meaning(text, changes)

    def ask(self, scene: JobScene) -> Says:
        says = list(super().ask(scene))
        kinds: tuple[type, ...] = ()
        if says[:1] == [Say("ask_need")]:
            kinds = (Returning, Disputing, *_CHANGES)
        elif scene.state.phase in (PersonOffered("not_delivered"), PersonOffered("exchange")):
            # It may be too early to return or exchange, but not to change the order.
            kinds = (CancellingOrder, ChangingItems)
        named = [job for job in self.jobs.values() if type(job) in kinds]
        if jobs := [Say(f"can_{job.name}") for job in named if job.menu(self._work(job.name, scene).case)]:
            says.insert(0, Say("can_also", jobs=Series(jobs, "or")))
        return says

    def consented(self, text: str, scene: JobScene) -> Command | None:
        phase, order = scene.state.phase, scene.facts.account
        if order and isinstance(phase, Held) and self.jobs[phase.job].terms is Amend:
            change, grammar = converter.structure(phase.terms, Amend).change, scene.wording.language.consent
            if agrees_to_change(text, change, order, grammar, self.acts(scene.state)):
                return Agree()
        return super().consented(text, scene)

    def acts(self, state: State) -> Collection[str]:
        is_swap = isinstance(state.phase, Held) and state.phase.job in _SWAPS
        return [*super().acts(state), *["swap"] * is_swap]

    def meant_by_yes(self, text: str, scene: JobScene) -> Command:
        """To a list of charges, "that looks right" is no complaint, though to a quote it would be a yes."""
        words = set(words_of(text))
        if _phase(scene.state) == "billing" and words & CONTENT and "dispute" not in words:
            return ShowCharges()
        if "refund" in words and getattr(scene.state.phase, "job", None) in _SWAPS and "return" in self.jobs:
            return ReturnItems(_swapped(scene.state))
        return super().meant_by_yes(text, scene)

    def view(self, state: State) -> dict[str, Any]:
        view = super().view(state)
        items = [
            {"line": one.line, "reason": one.reason, "quantity": one.quantity or None}
            for one in _items(state)
        ]
        return view | {"items": items, "refund": view["amount"] if view["job"] == "return" else None}

    def case(self, scene: JobScene) -> Mapping[str, str]:
        order = scene.facts.account
        returning = [
            f"{one.quantity or 'all'} x {replies.name_of(order, one.line)}, {one.reason or 'no reason yet'}"
            for one in _items(scene.state)
            if one.line and order
        ]
        return {**super().case(scene), **({"returning": "; ".join(returning)} if returning else {})}


def _names(job: Job[Order]) -> set[str]:
    return {job.name, name_of(job.command)}


def _phase(state: State) -> Phase:
    if isinstance(phase := state.phase, Asking | Held):
        return _PHASES.get((type(phase), phase.job), "other")
    return "offer" if isinstance(phase, PersonOffered) else "done" if isinstance(phase, Done) else "triage"


def _swapped(state: State) -> tuple[Item, ...]:
    swaps = (
        state.phase.request["arguments"].get("items", ()) if isinstance(state.phase, Asking | Held) else ()
    )
    return tuple(Item(one.get("line"), one.get("reason"), one.get("quantity")) for one in swaps)


def _items(state: State) -> tuple[Item, ...]:
    """Those of the return under way."""
    if isinstance(phase := state.phase, Asking | Held) and phase.job == "return":
        return tuple(converter.structure(item, Item) for item in phase.request["arguments"]["items"])
    return ()
