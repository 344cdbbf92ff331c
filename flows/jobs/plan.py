"""The plan: the requests that a customer has made and not yet agreed to. All of this is pure.

- Each request is judged as if those before it had been made.
- A request leaves the plan only with a word: it is denied, taken back, replaced or committed.
- The quote is held once nothing is missing. Any change makes a new offer; asking again does not.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from attrs import evolve

from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.guidance import offer_by_name
from frontdesk.flows.engine.parts import NEW_PARAGRAPH, Say, Says, Series, plain
from frontdesk.flows.jobs.checks import checked
from frontdesk.flows.jobs.job import Answer, Denial, Job, ProofNeeded, Proposal, Question, Referral, blank
from frontdesk.flows.jobs.judging import Judge, Judged, as_stored
from frontdesk.flows.jobs.state import Escalation, Planned, State, TakeOut
from frontdesk.ports.codec import converter
from frontdesk.ports.tickets import Matter

MOST_REQUESTS = 20


def add(
    judge: Judge, job: Job[Any], command: Command, account: str | None, says: Says = ()
) -> Decision[State]:
    """A command joins the plan as a new request, or as more of an earlier one."""
    state = judge.state
    if account is None:  # with no case to merge it in, it waits by itself
        waiting = Planned(job.name, None, as_stored(command))
        requests = list(state.plan) if waiting in state.plan else [*state.plan, waiting]
        return requote(judge, requests, says) if len(requests) <= MOST_REQUESTS else _full(state)
    if meant := job.instead(command, judge.case(job, account)):
        for other in (other for other in judge.jobs.values() if other.command is type(meant)):
            return add(judge.within(state), other, meant, account, says)
    earlier = _same_request(judge, job, command, account)
    last = earlier or (
        it if (it := state.suggested) and (it.job, it.account) == (job.name, account) else None
    )
    before = judge.command_of(last) if last else None
    merged = job.merge(before, command, judge.case(job, account))
    earlier = earlier or _same_request(judge, job, merged, account)  # the job may have named the record
    request = Planned(job.name, account, as_stored(merged), state.jobs.get(account, {}).get(job.name))
    alone = new = judge.all([request])[0]
    others, replaced = _room_for(judge, alone, command, earlier)
    requests = _placed(others, earlier, request)
    if len(requests) > 1 and (command.is_question or not isinstance(alone.result, Answer)):
        new = judge.all(requests)[requests.index(request)]
    if isinstance(new.result, Proposal) and new.result.goes_first:
        first = next(place for place, other in enumerate(requests) if other.account == account)
        requests.insert(first, requests.pop(requests.index(request)))
    result = checked(job, merged, new.result)
    if earlier and new.stands_as(earlier) and not replaced:
        return evolve(requote(judge.at(account), state.plan, says), verdict=result.verdict)
    judge = judge.at(account, job, result.state)
    if isinstance(result, Answer | Denial):
        decision = _not_planned(judge, new, earlier, [*says, *_heading(judge, new)])
    elif len(requests) > MOST_REQUESTS:
        return _full(state)
    else:
        replaced += _displaced(judge, earlier, new) if earlier else []
        says = [*says, Say("taken_out", request=Series(replaced))] if replaced else says
        decision = requote(judge, requests, says)
        asking = decision.state.asking
        if not earlier and (judge.in_doubt or (asking and judge.key(asking) != judge.key(request))):
            decision = evolve(decision, says=[*decision.says, Say("noted", request=judge.name(request))])
        elif asking and state.plan and not (earlier or state.asking):  # the question hides their quote
            noted = Say("noted_so_far", requests=Series(map(judge.name, others)))
            decision = evolve(decision, says=[*decision.says, *[noted] * bool(others)])
    denied = _code_of(result) if isinstance(result, Denial) else None if earlier else result.code
    return evolve(decision, verdict=result.verdict, denied=denied)


def _code_of(denial: Denial) -> str:
    return denial.code or next((said.template for said in denial.says if isinstance(said, Say)), "denied")


def place(judge: Judge, account: str, says: Says) -> Decision[State]:
    """The requests that waited for an account are taken up as if they had just been asked for on this one."""
    waiting = [item for item in judge.plan if item.request.account is None]
    placed = tuple(request for request in judge.state.plan if request.account is not None)
    decision = Decision(evolve(judge.state, plan=placed), says)
    for item in waiting:
        added = add(judge.within(decision.state), item.job, item.command, account, decision.says)
        if decision.effect and added.effect not in (None, decision.effect):
            added = evolve(decision, says=[*decision.says, Say("one_at_a_time")])
        decision = evolve(added, effect=decision.effect or added.effect)
    return decision


def take_out(judge: Judge, command: TakeOut) -> Decision[State]:
    plan = judge.state.plan
    item = next((item for item in judge.plan if judge.key(item.request) == command.request), None)
    if item is None:
        return Decision(judge.state, [Say("not_in_plan")], denied="not_in_plan")
    rest, name = _less(judge, item, command.items)
    if rest and rest.command == item.request.command:
        return Decision(judge.state, [Say("not_in_plan")], denied="not_in_plan")
    return requote(judge, _placed(plan, item.request, rest), [Say("taken_out", request=name)])


def release(judge: Judge) -> Decision[State]:
    """A no to a question gives up that request, and a no to the quote gives up them all."""
    plan, asking = judge.state.plan, judge.state.asking
    if asking and len(plan) > 1:
        return requote(judge, _placed(plan, asking, None), [Say("taken_out", request=judge.name(asking))])
    return requote(judge, (), [Say("released")])


def requote(judge: Judge, requests: Sequence[Planned], says: Says = ()) -> Decision[State]:
    """Judge the requests, tell and drop those that cannot wait for a yes, and ask or quote for the rest."""
    state, scene = judge.state, judge.scene
    kept, told, about = list[Planned](), list(says), None
    decision = Decision(evolve(state.customer, challenge=None))
    for item in judge.all(requests):
        request, result = item.request, item.result
        is_asked = all(earlier.terms is not None for earlier in kept) and decision.effect is None
        if isinstance(result, ProofNeeded) and is_asked:
            if proving := judge.prove(request.account):
                told, decision = [*told, *item.says], proving
            else:
                told, about = [*told, *item.says, Say("cannot_prove")], request.job
                continue
        if isinstance(result, Referral) and decision.effect is None:
            told += item.says
            decision = evolve(
                decision, effect=Escalation(_own(result.matter, request), request.job, request.account)
            )
        elif isinstance(result, Answer | Denial):
            told, about = [*told, *item.says], result.offer_person or about
        else:
            kept.append(item.as_planned())
    plan, customer = tuple(kept), decision.state
    asking = next((request for request in plan if request.terms is None), None)
    if judge.in_doubt or (asking and asking.account is None):  # "Which order?" stays open
        customer = customer.at(None)
    elif asking and customer.current:
        customer = customer.at(asking.account)
    until = state.until if state.until and plan == state.plan else scene.now + scene.hold
    is_quoted = plan and not asking and customer.current is not None
    if about and plan:
        told += offer_by_name(judge.scene)
    settled = State(customer, plan, until if is_quoted else None, None, None if plan else about)
    return Decision(evolve(settled, changed=state.changed, jobs=state.jobs), told, decision.effect)


def _own(matter: Matter, request: Planned) -> Matter:
    """Its topic names the account, so that no two customers share a ticket."""
    account = request.account or ""
    return matter if account in matter.topic else evolve(matter, topic=f"{account}:{matter.topic}")


def _heading(judge: Judge, new: Judged) -> Says:
    """What is said of one of several accounts names that account."""
    account, word = new.request.account or "", judge.scene.wording
    is_general = isinstance(new.result, Answer) and new.result.things
    if len(judge.state.customer.accounts) == 1 or is_general or account in plain(word.parts(new.says[:1])):
        return ()
    return [NEW_PARAGRAPH, Say("about_account", account=account)]


def _not_planned(judge: Judge, new: Judged, earlier: Planned | None, says: Says) -> Decision[State]:
    """An answer changes nothing. A denial leaves what was quoted before, and the rest of what was asked."""
    state, job, result, account = judge.state, new.job, new.result, new.request.account
    assert isinstance(result, Answer | Denial) and account is not None and new.case is not None
    plan: Sequence[Planned] = state.plan
    if isinstance(result, Denial):
        plan = _placed(plan, earlier, earlier if earlier and earlier.terms is not None else None)
        keys = {thing.key for thing in result.things}
        rest = job.without(new.command, keys, new.case) if keys else None
        quoted = judge.command_of(earlier) if earlier in plan and earlier else None
        if rest and job.merge(quoted, rest, judge.case(job, account)) != new.command:
            unconfirmed = judge.within(evolve(state, plan=tuple(plan)))
            return add(unconfirmed, job, rest, account, [*says, *new.says])
    elif earlier and result.state is not None:  # a yes is judged by the job's new state
        changed = evolve(earlier, seen=converter.unstructure(result.state))
        return Decision(evolve(state, plan=tuple(_placed(plan, earlier, changed))), [*says, *new.says])
    decision = requote(judge, plan, [*says, *new.says])
    if isinstance(result, Answer) and result.then and not decision.state.plan:
        suggested = Planned(job.name, account, as_stored(result.then))
        return evolve(decision, state=evolve(decision.state, suggested=suggested))
    if not result.offer_person:
        return decision
    if decision.state.plan:
        is_denied = isinstance(result, Denial)
        return evolve(decision, says=[*decision.says, *(offer_by_name(judge.scene) if is_denied else ())])
    return evolve(decision, state=evolve(decision.state, offered=result.offer_person))


def _same_request(judge: Judge, job: Job[Any], command: Command, account: str) -> Planned | None:
    """A command that names no record is about the request whose question is open, or else the last."""
    record = getattr(command, job.record, None) if job.record else None
    same = [
        request
        for request in judge.state.plan
        if request.job == job.name and request.account == account
        if record is None or judge.record(request) in (record, None)
    ]
    exact = [request for request in same if record is not None and judge.record(request) == record]
    unasked = [request for request in same if request.terms is None]
    if job.record and command == blank(job):  # "cancel a booking", once more, is about another
        return next((request for request in unasked if judge.record(request) is None), None)
    return next(iter((*exact, *unasked, *reversed(same))), None)


def _room_for(
    judge: Judge, new: Judged, command: Command, earlier: Planned | None
) -> tuple[list[Planned], list[object]]:
    """The plan less what the new request takes the place of, and the names of that."""
    plan, replaced = list(judge.state.plan), list[object]()
    rivals = [
        item for item in judge.plan if item.request.account == new.request.account and item.request != earlier
    ]
    wanted = {thing.key: thing for thing in new.things}
    left = {key: thing.available - thing.count for key, thing in wanted.items()}
    for item in rivals:
        for thing in item.things:
            left[thing.key] = left.get(thing.key, thing.available) - thing.count
        taken = [thing.key for thing in item.things if thing.key in wanted and left[thing.key] < 0]
        if taken or _is_turned_from(judge, item, command, wanted):
            rest, name = _less(judge, item, taken)
            plan, replaced = _placed(plan, item.request, rest), [*replaced, name]
    return plan, replaced


def _is_turned_from(judge: Judge, item: Judged, command: Command, wanted: Collection[str]) -> bool:
    """Whether the command answers another job's question: with one of its choices, or an item that it lists.

    A list that is only on offer, as that of the charges is, ends when the customer turns elsewhere.
    """
    if (
        item.request != judge.state.asking
        or not isinstance(item.result, Question)
        or judge.scene.asked is None
    ):
        return False
    return any(
        choice == command or choice.accepts or (not item.things and getattr(label, "key", None) in wanted)
        for label, choice in item.result.choices
    )


def _displaced(judge: Judge, earlier: Planned, new: Judged) -> list[object]:
    """The name of what a request was about, and is about no longer."""
    old = next(item for item in judge.plan if item.request == earlier)
    if not old.things and type(new.job).merge is Job.merge:  # a changed value may have been another wish
        was, now = earlier.command["arguments"], new.request.command["arguments"]
        is_changed = any(now.get(name, value) != value for name, value in was.items() if value is not None)
        return [judge.name(earlier)] if is_changed and not new.job.record else []
    gone = {thing.key for thing in old.things} - {thing.key for thing in new.things}
    return [judge.name(earlier, gone)] if gone else []


def _full(state: State) -> Decision[State]:
    return Decision(state, [Say("plan_full", most=MOST_REQUESTS)], denied="plan_full")


def _less(judge: Judge, item: Judged, keys: Collection[str]) -> tuple[Planned | None, object]:
    """What is left of a request without these things, or without all of it, and the name of what goes."""
    rest = item.job.without(item.command, keys, item.case) if keys and item.case else None
    if rest is None:
        return None, judge.name(item.request, {*keys, *(thing.key for thing in item.things)})
    return evolve(item.request, command=as_stored(rest)), judge.name(item.request, keys)


def _placed(plan: Iterable[Planned], old: Planned | None, new: Planned | None) -> list[Planned]:
    """The plan with one request in the place of another, or at its end."""
    requests = [new if request == old else request for request in plan]
    return list(filter(None, requests if old else [*requests, new]))
