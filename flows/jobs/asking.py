"""How a desk of jobs ends a reply: with a question, the plan's quote, a list of accounts or the menu."""

from collections.abc import Iterable, Iterator
from typing import Any

from attrs import evolve

from frontdesk.domain.money import Money
from frontdesk.flows.customer.commands import ListAccounts
from frontdesk.flows.customer.state import LISTED
from frontdesk.flows.engine.commands import Agree, Aside, Decline, Request
from frontdesk.flows.engine.consent import OnShow, Quoted
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.guidance import ANSWERED, HELD, MENU, menu_button
from frontdesk.flows.engine.parts import (
    NEW_PARAGRAPH,
    Button,
    Buttons,
    Part,
    Quote,
    Say,
    Says,
    Series,
    Table,
    Text,
    minutes,
)
from frontdesk.flows.engine.tools import about
from frontdesk.flows.engine.wording import Wording
from frontdesk.flows.jobs.itemising import requests, totals
from frontdesk.flows.jobs.job import Choice, Direction, Job, Proposal, Question, size_of, way_of
from frontdesk.flows.jobs.judging import Judge, Judged, scoped
from frontdesk.flows.jobs.kinds import AccountKind
from frontdesk.flows.jobs.state import AskWhich, ShowMenu, State, TakeOut
from frontdesk.flows.text.picker import Thing

MOST_CHOICES = 20
_TOTALS: dict[Direction, str] = {"refund": "total_refunded", "credit": "total_credit", "charge": "total_due"}
_AT_THE_DOOR = (None, "ask_both", "ask_secret", "ask_order", "ask_other", "ask_code", "ask_which_order")
WHICH_OF = "ask_which_of"
ANYTHING_ELSE = ("ask_more", "ask_more_again")  # a no to either closes the case


def ask(judge: Judge, kind: AccountKind[Any]) -> Says:
    scene, state, customer = judge.scene, judge.state, judge.state.customer
    reads_requests = judge.rules is not None and scene.wording.language.has_rules  # so it needs no menu
    if state.is_closed:
        return [Say("closed", ids=Series(outcome.id for outcome in scene.outcomes))]
    if customer.is_choosing and not customer.challenge:
        select: Any = kind.select
        listed = (Button.of(scene.wording(kind.label(it)), select(it.key)) for it in judge.listed[:LISTED])
        more = [Say("more_orders")] if len(judge.listed) > LISTED else []
        if scene.asked == ANSWERED and not (state.plan or customer.carried):  # they have seen the list
            return [Say("ask_more"), Buttons(tuple(listed))]
        return [*more, Say("ask_which_order"), Buttons(tuple(listed), numbered=True)]
    if customer.challenge or customer.current not in scene.facts.accounts:
        is_browsing = scene.asked == ANSWERED and state == State()
        return [Say("ask_order_later")] if is_browsing else judge.reception.question(customer, scene)
    if judge.asking:
        return _question(judge, judge.asking)
    if state.until:
        return _quote(judge, reads_requests=reads_requests)
    if state.offered or state.suggested:
        return [Say("ask_person" if state.offered else "ask_start"), Buttons(_yes_and_no(judge))]
    if state.plan:
        return [Say("ask_addition"), Buttons(tuple(menu(judge)), numbered=True)]
    question = _next_question(judge, "ask_need" if reads_requests else "ask_menu")
    buttons = Buttons(tuple(menu(judge)), numbered=not reads_requests)
    return [*(_abilities(judge) if question == Say("ask_need") else ()), question, buttons]


def menu(judge: Judge) -> list[Button]:
    scene, state, customer = judge.scene, judge.state, judge.state.customer
    if customer.current is None:
        public = [
            button for job in judge.jobs.values() for button in _buttons(judge, job, job.stranger_menu())
        ]
        return [menu_button("account", Request(), scene), *public]
    if state.asking:
        return [menu_button("never_mind", Aside("never_mind"), scene)]
    own = [
        button
        for job, case in judge.cases(customer.current)
        for button in _buttons(judge, job, job.menu(case))
    ]
    others = [Button.of(scene.wording(Say("menu_orders")), ListAccounts())] * (len(customer.accounts) > 1)
    back = [menu_button("quote", Aside("repeat"), scene)] if state.plan else []
    return [*own, *others, *(back or [menu_button("end", Aside("goodbye"), scene)] * bool(scene.outcomes))]


def which_of(judge: Judge, kind: AccountKind[Any], command: AskWhich) -> Decision[State]:
    """A model's question. Any quote is put away meanwhile, so that a yes cannot be taken for its answer."""
    state, word, labels = judge.state, judge.scene.wording, list[str]()
    for candidate in command.among[:MOST_CHOICES]:
        if looked := judge.scene.facts.accounts.get(key := state.customer.own(candidate.id) or ""):
            part = next((it for it in kind.parts(looked.account) if it.key == candidate.line), None)
            whole = kind.label(kind.thing(looked.account, key))
            labels.append(word(Say("part_of", thing=priced(part, word), account=key) if part else whole))
    if len(labels := [*dict.fromkeys(labels)]) < 2:
        return Decision(state, [Say("unclear")])
    noted = [Say("noted_so_far", requests=Series(map(judge.name, state.plan)))] * bool(state.plan)
    listed = Text("\n".join(f"{number}. {label}" for number, label in enumerate(labels, 1)))
    return Decision(
        evolve(state, until=None, offered=None), [*noted, Say(WHICH_OF), NEW_PARAGRAPH, listed], ask=False
    )


def priced(thing: Thing, word: Wording) -> str:
    is_told = thing.price is None or word(thing.price) in thing.options
    return str(thing) if is_told else word(Say("priced", thing=str(thing), price=thing.price))


def on_show(judge: Judge) -> OnShow:
    """The plan's quote, in the words that a yes may use."""
    shown = (_quoted(item, judge.key(item.request)) for item in judge.plan)
    return OnShow(tuple(shown), formats=judge.scene.wording.language.formats)


def _quoted(item: Judged, key: str) -> Quoted:
    """Read off the quote's own sentences: the values that they call `payouts`, `new` and `address`."""
    order = item.case and item.job.instruction(item.case)
    acts, proposal = (order.act,) if order else (), item.result
    things = tuple(evolve(thing, key=f"{key}\n{thing.key}") for thing in item.things)
    quoted = Quoted(acts, () if acts else item.job.verbs, things, account=item.request.account or "")
    if not isinstance(proposal, Proposal):
        return quoted
    amount, lines = proposal.amount, proposal.lines[: len(things)]
    is_negative = bool(amount and amount.minor < 0)
    way = way_of(amount, proposal.direction) if amount and proposal.direction else ""
    prices = [price for _, price in lines if (price.minor < 0) == is_negative]
    are_parts = amount and len(prices) == len(things) and Money.sum(prices, amount.currency) == amount
    return evolve(
        quoted,
        called=proposal.called,
        amount=amount and size_of(amount),
        flows={"refund": "refund", "charge": "pay"}.get(way, ""),
        way="".join(_texts(proposal.notes, "payouts")[:1]),
        prices=tuple(map(size_of, prices)) if are_parts else (),
        variants=tuple("".join(_texts([label], "new")) for label, _ in lines),
        details=_texts(proposal.says, "address"),
    )


def _texts(says: Iterable[object], name: str) -> tuple[str, ...]:
    values = (said.values.get(name) for said in says if isinstance(said, Say))
    return tuple(value for value in values if isinstance(value, str))


def _question(judge: Judge, item: Judged) -> Says:
    if not isinstance(item.result, Question):
        return [Say("outdated")]
    field, record = item.job.record or "", judge.record(item.request)
    answers = [  # each names the record that it answers for
        (label, evolve(it, **{field: record}) if getattr(it, field, record) is None and field else it)
        for label, it in item.result.choices
    ]
    choices = _buttons(judge, item.job, answers)
    is_seen = judge.scene.asked == HELD and any(isinstance(part, Table) for part in item.says)
    return [*item.says[-1 if is_seen else 0 :], *[Buttons(choices, numbered=True)] * bool(choices)]


def _quote(judge: Judge, *, reads_requests: bool) -> Says:
    """Where an account has changed under the quote, a yes brings the new one."""
    plan, word, until = judge.plan, judge.scene.wording, judge.state.until
    if not all(item.stands_as(item.request) for item in plan):
        return [Say("outdated")]
    single = plan[0].result if len(plan) == 1 else None
    assert isinstance(single, Proposal | None)
    sums = [(word(label), word(amount)) for label, amount in _totals(judge)]
    in_all = [Quote(tuple(sums[:-1]), sums[-1], until)] if sums else []
    add = menu_button("add", ShowMenu(), judge.scene)
    take_outs = [
        Button.of(word(Say("menu.take_out", request=judge.name(it.request))), TakeOut(judge.key(it.request)))
        for it in (() if single else plan)
    ]
    buttons = Buttons((*_yes_and_no(judge), *take_outs, add))
    if judge.scene.asked == HELD and in_all:
        return [NEW_PARAGRAPH, Say("quote_stands"), *in_all, Say("ask_consent_again"), buttons]
    consent: Says = [Say("ask_consent", minutes=minutes(judge.scene.hold))]
    hints = [] if reads_requests else [Say("how_to_add", label=add.label)]
    if single:
        is_headed = len(judge.state.customer.accounts) > 1
        heading = [Say("request_heading", request=_title(judge, plan[0]))] * is_headed
        question = plan[0].own(single.ask) if single.ask else consent
        return [NEW_PARAGRAPH, *heading, *_itemised(plan[0], until), *question, *hints, buttons]
    says: list[Say | Part] = []
    for number, item in enumerate(plan, 1):
        name = _title(judge, item)
        says += [NEW_PARAGRAPH, Say("request_number", number=number, request=name), *_itemised(item, None)]
    says += [NEW_PARAGRAPH, Say("plan_totals"), *in_all] if in_all else []
    return [*says, NEW_PARAGRAPH, *consent, *hints, Say("how_to_take_out", number=len(plan)), buttons]


def _title(judge: Judge, item: Judged) -> object:
    word = judge.scene.wording
    job = word(scoped(item.job, item.job.label, word))
    return (
        Say("request_name", job=job, about=item.request.account)
        if len(judge.state.customer.accounts) > 1
        else job
    )


def _itemised(item: Judged, until: Any) -> Iterator[Say | Part]:
    proposal, case = item.result, item.case
    assert isinstance(proposal, Proposal) and case is not None
    yield from item.says
    if proposal.amount is not None:
        lines = tuple((case.word(label), case.word(amount)) for label, amount in proposal.lines)
        label, amount = case.word(proposal.total), proposal.amount
        if proposal.total == Say("total") and proposal.direction and amount:  # which way it goes
            label, amount = item.wording(Say(_TOTALS[way_of(amount, proposal.direction)])), size_of(amount)
        yield Quote(lines, (label, case.word(amount)), until)
    yield from item.own(proposal.notes)


def _totals(judge: Judge) -> list[tuple[Say, Money]]:
    """What is refunded and what is due, in each currency. None, unless each amount says which it is."""
    planned = requests(judge)
    if any(request.amount and not request.direction for request in planned):
        return []
    return [(Say(label), total) for way, label in _TOTALS.items() for total in totals(planned, way)]


def _next_question(judge: Judge, opening: str) -> Say:
    """Never the same words twice running, unless the customer was not understood."""
    scene = judge.scene
    if scene.asked == MENU:
        return Say("ask_menu")
    if scene.asked == "ask_more":
        return Say("ask_more_again")
    is_opening = not scene.outcomes and scene.asked in _AT_THE_DOOR
    return Say(opening if is_opening else "ask_more")


def _abilities(judge: Judge) -> Says:
    """A desk that reads requests lists its jobs in a sentence, in place of a numbered menu."""
    cases = judge.cases(judge.state.customer.current)
    named = [(f"can_{job.name}", job, case) for job, case in cases if job.section]
    able = [Say(name) for name, job, case in named if name in judge.scene.wording and job.menu(case)]
    return [Say("can_also", jobs=Series(able, "or"))] if able else []


def _buttons(judge: Judge, job: Job[Any], choices: Iterable[Choice]) -> tuple[Button, ...]:
    """A button names its account, so that it means the same when it is pressed later."""
    word, account = judge.scene.wording, judge.state.customer.current
    listed = list(choices)[:MOST_CHOICES]
    return tuple(
        Button.of(
            priced(label, word)
            if isinstance(label, Thing) and not label.name
            else word(scoped(job, label, word)),
            about(command, account),
        )
        for label, command in listed
    )


def _yes_and_no(judge: Judge) -> tuple[Button, Button]:
    word = judge.scene.wording
    return Button.of(word(Say("yes")), Agree()), Button.of(word(Say("no")), Decline())
