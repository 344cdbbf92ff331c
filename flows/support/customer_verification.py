"""Knowing the customer, and not only one order: by the host's word, or by a code sent to their email.

`State.owned` lists such a customer's orders. Only those can be selected without their secret.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from attrs import evolve, frozen

from frontdesk.domain.guests import is_email
from frontdesk.domain.orders import Order, order_key
from frontdesk.flows import credentials
from frontdesk.flows.engine.commands import Agree, Aside, Command, Reading
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Decision, Step
from frontdesk.flows.engine.parts import Button, Buttons, Say, Series
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.jobs.job import Says
from frontdesk.flows.jobs.state import Asking, Challenge, Facts, Held, JobScene, State, Triage, Verifying
from frontdesk.flows.jobs.verifier import LONGEST_ID, anew, so_far, with_request
from frontdesk.flows.jobs.work import MOST_CHOICES
from frontdesk.flows.support import customers
from frontdesk.flows.support.codes import Codes, Tried
from frontdesk.flows.support.commands import Request, Verify
from frontdesk.flows.support.customers import CustomerSignedIn, EnterCode, ListOrders, SelectOrder, SendCode
from frontdesk.flows.support.verification import OrderVerification
from frontdesk.ports.customers import OrdersByEmail, email_key
from frontdesk.ports.errors import MessageError, SetupError
from frontdesk.ports.lockouts import Lockouts, LockRule
from frontdesk.ports.mail import Mail, Postbox
from frontdesk.ports.orders import Orders, Refunds

_ITEMS_IN_A_LABEL = 2


@frozen
class Customer:
    """What is looked up besides the selected order."""

    orders: Sequence[Order] = ()  # never those of a customer who is not proven
    tried: Tried | None = None
    challenge: Challenge | None = None  # the code to send, for a stranger who has said where


class CustomerVerification(OrderVerification):
    commands = (SelectOrder, ListOrders, SendCode, EnterCode)

    def __init__(
        self, orders: Orders, refunds: Refunds, lockouts: Lockouts, lock: LockRule, postbox: Postbox | None
    ) -> None:
        super().__init__(orders, refunds, lockouts, lock)
        self._orders, self._postbox = orders, postbox
        self._by_email = orders.by_email if isinstance(orders, OrdersByEmail) else None
        self._codes = Codes(orders, postbox, lockouts) if postbox else None

    @classmethod
    def with_steps(cls, steps: dict[str, Step]) -> dict[str, Step]:
        idle = (*(kind for kind in steps["triage"].commands if kind is not Agree), Request, SendCode)
        own = {
            "orders": Step((*steps["verify"].commands, SendCode, ListOrders), ("triage", "verify", "done")),
            "code": Step((*idle, ListOrders, EnterCode), ("triage", "orders", "verify", "approval", "done")),
        }
        more = {"verify": (SendCode, ListOrders), "triage": (ListOrders,), "done": (ListOrders,)}
        for name, step in steps.items():
            onward = (*step.leads_to, "code", *(["orders"] if name in more else []))
            steps[name] = evolve(step, commands=(*step.commands, *more.get(name, ())), leads_to=onward)
        return {
            name: evolve(one, commands=(*one.commands, SelectOrder)) for name, one in (steps | own).items()
        }

    def step(self, state: State) -> str | None:
        if state.challenge and isinstance(state.phase, Verifying | Triage):
            return "code"
        return "orders" if _is_choosing(state) else None

    # Reading

    def read_first(self, text: str, scene: JobScene) -> Reading | None:
        command = customers.read(text, scene)
        return Reading((command,), sure=True) if command else super().read_first(text, scene)

    def withholds(self, text: str, scene: JobScene) -> bool:
        return scene.state.challenge is not None and customers.code_in(text) is not None

    def admit(self, command: Command, text: str) -> str | None:
        return super().admit(Verify(command.order) if isinstance(command, SendCode) else command, text)

    def choices(self, scene: JobScene) -> Choices:
        return {"orders": scene.state.owned[:MOST_CHOICES]} if scene.state.owned else {}

    # Looking up

    async def look_up(self, state: State, command: Command | None, errand: Errand) -> Facts:
        match command:
            case CustomerSignedIn(email):
                return await self._among(await self._signed_in(email, errand), state.account, errand)
            case EnterCode(code) if state.challenge and self._codes:
                tried = await self._codes.attempt(state.challenge, code, errand)
                if tried == "code_right":
                    return await self._proven_by(state.challenge, errand)
                return evolve(await super().look_up(state, None, errand), customer=Customer(tried=tried))
            case SelectOrder(named) | Verify(named) if own := _own(state, named):
                state, command = evolve(state, account=own), None
        if state.account is None and (asked := _as_send_code(state, command)):
            return Facts(customer=Customer(challenge=await self._challenge(state, asked, errand)))
        listed = state.owned[:MOST_CHOICES] if _is_choosing(state) else ()
        orders = [order for one in listed if (order := await errand.fetch(self._orders.find, one))]
        return evolve(await super().look_up(state, command, errand), customer=Customer(orders))

    async def _signed_in(self, email: str, errand: Errand) -> Sequence[Order]:
        if self._by_email is None:
            raise SetupError("no_orders_by_email", "To sign in by email, the Orders port needs `by_email`.")
        if not (isinstance(email, str) and is_email(email.strip())):
            raise MessageError("bad_email", "A customer is signed in by an email, such as ada@example.com.")
        return await errand.fetch(self._by_email, email.strip())

    async def _proven_by(self, challenge: Challenge, errand: Errand) -> Facts:
        order = await errand.fetch(self._orders.find, challenge.account or "")
        if order is None:
            return Facts(customer=Customer(tried="code_spent"))
        others = await errand.fetch(self._by_email, order.email or "") if self._by_email else ()
        orders = others if any(one.id == order.id for one in others) else [*others, order]
        return await self._among(orders, order.id if challenge.selects else None, errand)

    async def _among(self, orders: Sequence[Order], wanted: str | None, errand: Errand) -> Facts:
        chosen = next((one for one in orders if one.id == wanted or len(orders) == 1), None)
        return evolve(await self._facts(chosen, errand), customer=Customer(orders, "code_right"))

    async def _challenge(self, state: State, asked: SendCode, errand: Errand) -> Challenge | None:
        """Sends count by what was typed, so knowing only the number or the email cannot use up both."""
        if self._codes is None:
            return None
        if asked.email and self._by_email and is_email(asked.email.strip()):
            orders = await errand.fetch(self._by_email, asked.email.strip())
            route = f"email {credentials.digest(email_key(asked.email), self._key)}"
            return Challenge(orders[0].id if orders else None, route)
        if named := asked.order or (None if state.challenge else so_far(state).claimed):
            order = await errand.fetch(self._orders.find, named[:LONGEST_ID])
            key = order_key(order.id if order else named[:LONGEST_ID])
            return Challenge(order.id if order else None, f"order {key}", selects=True)
        return None if asked.email else state.challenge

    # Deciding

    def decide(self, command: Command, scene: JobScene) -> Decision[State] | None:
        state, customer = scene.state, scene.facts.customer
        match command:
            case CustomerSignedIn() | EnterCode() if customer.tried == "code_right":
                return self._recognise(scene, by_host=isinstance(command, CustomerSignedIn))
            case EnterCode():
                return Decision(
                    state, [Say(customer.tried or "code_spent", again=Say("menu_code"))], ask=False
                )
            case SelectOrder(named) if order_key(named) == order_key(state.account or "?"):
                return Decision(state, self.welcome(scene)[1:])
            case SelectOrder(named) if _own(state, named) and scene.facts.account:
                decision = self._let_in(scene, so_far(state).carried)
                dropped = [Say("released")] if isinstance(state.phase, Asking | Held) else []
                return evolve(decision, says=[*dropped, *decision.says[1:]])
            case SelectOrder():
                return Decision(state, [Say("not_your_order" if state.owned else "select_unproven")])
            case ListOrders() if state.owned == (state.account,):
                return Decision(state, [Say("only_order")])
            case ListOrders() if state.owned:
                return Decision(anew(state, Verifying(carried=so_far(state).carried)))
            case Verify(named) if _own(state, named):
                pass
            case ListOrders() if state.account:
                return Decision(evolve(state.at(Triage()), challenge=Challenge(selects=False)))
            case SendCode() if state.account and state.challenge and self._codes:
                return Decision(state, effect=self._codes.send(state.challenge, scene))
            case _ if state.account is None and (asked := _as_send_code(state, command)):
                return self._code_for_stranger(asked.order, scene)
        checked = super().decide(command, scene)
        if checked and scene.facts.locked and self._codes:
            offer: Says = [Say("or_by_code", again=Say("menu_code")), _button("menu_code", SendCode(), scene)]
            return evolve(checked, says=[*checked.says, *offer])
        return checked

    def prove(self, decision: Decision[State], scene: JobScene) -> Decision[State]:
        state, order, earlier = decision.state, scene.facts.account, scene.state.challenge
        assert state.challenge is not None
        if self._codes is None or not order.email:
            return super().prove(decision, scene)
        wanted = evolve(state.challenge, account=order.id, route=f"proof {order_key(order.id)}")
        if earlier and earlier.is_live(scene.now):
            same = evolve(wanted, key=earlier.key, until=earlier.until)
            return evolve(decision, state=evolve(state, challenge=same))
        return evolve(decision, state=evolve(state, challenge=None), effect=self._codes.send(wanted, scene))

    def _code_for_stranger(self, named: str | None, scene: JobScene) -> Decision[State]:
        state, challenge = scene.state, scene.facts.customer.challenge
        rest = customers.without_asking_for_code(scene.said, scene)
        known = with_request(evolve(scene, said=rest), named)
        if self._codes and challenge:
            waiting = evolve(anew(state, Verifying(carried=known.carried)), challenge=state.challenge)
            return Decision(waiting, effect=self._codes.send(challenge, scene))
        if self._codes and self._by_email:
            return Decision(anew(state, Verifying(carried=known.carried, wants_code=True)))
        person = _button("menu_person", Aside("person"), scene)
        return Decision(anew(state, known), [Say("no_code_here"), person], ask=False)

    def _recognise(self, scene: JobScene, *, by_host: bool) -> Decision[State]:
        state, order = scene.state, scene.facts.account
        owned = tuple(one.id for one in scene.facts.customer.orders)
        is_same = state.account in owned if state.account else not set(owned).isdisjoint(state.owned)
        if order is not None and order.id == state.account:
            proven = evolve(state, proven=True, owned=owned, challenge=None)
            return Decision(proven, () if by_host else [Say("code_right")])
        # What another customer did in this session is not for this one to see.
        fresh = by_host and not is_same and bool(state.account or state.owned or scene.outcomes)
        carried = "" if fresh else so_far(state).carried
        known = State(Verifying(carried=carried), owned=owned)
        if order is not None:
            return self._let_in(evolve(scene, state=known), carried, fresh=fresh)
        return Decision(known, () if owned else [Say("no_orders")], fresh=fresh)

    # Mail

    async def perform(self, effect: Any, key: str, now: datetime) -> Any:
        return await self._codes.perform(effect, key, now) if self._codes else None

    def settle(self, effect: Any, result: Any, scene: JobScene) -> Decision[State]:
        if self._codes is None:
            return Decision(scene.state, [Say("cannot_prove")])
        decision, state = self._codes.settle(effect, result, scene), scene.state
        if result is None and effect.challenge.selects and self._by_email and state.account is None:
            waiting = state.at(evolve(so_far(state), wants_code=True))
            return evolve(decision, state=waiting, says=[*decision.says, Say("or_by_email")])
        return decision

    async def confirm(self, key: str, outcome: Outcome, told: str, scene: JobScene) -> None:
        order = scene.facts.account
        if self._postbox and order.email:
            subject = scene.wording(Say("confirmation_subject", order=order.id, id=outcome.id))
            body = scene.wording(Say("confirmation_mail", order=order.id, told=told))
            await call(self._postbox.post, key, Mail(order.email, subject, body), scene.now)

    async def forward(self, key: str, written: str, scene: JobScene) -> None:
        order = scene.facts.account
        if self._postbox and order is not None and order.email:
            subject = scene.wording(Say("takeover.mail_subject", order=order.id))
            body = scene.wording(Say("takeover.mail", order=order.id, written=written))
            await call(self._postbox.post, key, Mail(order.email, subject, body), scene.now)

    async def resume(self) -> None:
        if self._postbox:
            await call(self._postbox.wake)

    # Wording

    def question(self, scene: JobScene) -> Says:
        state, known = scene.state, so_far(scene.state)
        if state.challenge:
            return [Codes.question(), _button("menu_code", SendCode(), scene)]
        if _is_choosing(state):
            listed = (
                Button.of(_label(one, scene), SelectOrder(one.id)) for one in scene.facts.customer.orders
            )
            more = [Say("more_orders")] if len(state.owned) > MOST_CHOICES else []
            return [*more, Say("ask_which_order"), Buttons(tuple(listed), numbered=True)]
        if known.wants_code:
            return [Say("ask_email")]
        if self._codes and self._by_email and not known.claimed and known.either is None:
            offer = Say("or_without_number", label=Say("menu_no_number"))
            return [*super().question(scene), offer, _button("menu_no_number", SendCode(), scene)]
        return super().question(scene)


def _is_choosing(state: State) -> bool:
    return bool(state.owned) and isinstance(state.phase, Verifying) and not state.phase.claimed


def _own(state: State, named: str | None) -> str | None:
    return next((one for one in state.owned if named and order_key(one) == order_key(named)), None)


def _as_send_code(state: State, command: Command | None) -> SendCode | None:
    """Once a stranger has asked for a code, an email by itself says where to send it."""
    if isinstance(command, Verify) and not command.order and "@" in (command.secret or ""):
        return SendCode(command.secret) if state.challenge or so_far(state).wants_code else None
    if isinstance(command, ListOrders) and not state.owned:
        return SendCode()
    return command if isinstance(command, SendCode) else None


def _button(label: str, command: Command, scene: JobScene) -> Buttons:
    return Buttons((Button.of(scene.wording(Say(label)), command),))


def _label(order: Order, scene: JobScene) -> str:
    names: list[object] = list(dict.fromkeys(line.name for line in order.lines))
    if len(names) > _ITEMS_IN_A_LABEL:
        names[_ITEMS_IN_A_LABEL:] = [Say("more_items", count=len(names) - _ITEMS_IN_A_LABEL)]
    return scene.wording(Say("order_label", order=order.id, placed=order.placed, items=Series(names)))
