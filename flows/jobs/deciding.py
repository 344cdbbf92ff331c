"""Where each command of a desk of jobs goes: to the reception, into the plan, or on to a commit."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from frontdesk.flows.customer.codes import MailCode
from frontdesk.flows.customer.commands import ListAccounts, SelectAccount
from frontdesk.flows.customer.state import Customer
from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline, LookUp, Request
from frontdesk.flows.engine.faq import AskShop
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Say, Series
from frontdesk.flows.engine.tools import about, account_named
from frontdesk.flows.jobs import commit, plan
from frontdesk.flows.jobs.asking import ANYTHING_ELSE, which_of
from frontdesk.flows.jobs.job import Job, ProofNeeded, Question
from frontdesk.flows.jobs.judging import Judge
from frontdesk.flows.jobs.kinds import AccountKind
from frontdesk.flows.jobs.state import AskWhich, Escalation, ShowMenu, State, TakeOut
from frontdesk.ports.tickets import Matter

_ByCommand = Mapping[type[Command], Job[Any]]


def decide(
    judge: Judge, command: Command, kind: AccountKind[Any], jobs: _ByCommand
) -> Decision[State] | None:
    scene, state, customer, reception = judge.scene, judge.state, judge.state.customer, judge.reception
    if received := reception.decide(command, customer, scene.facts.proof, scene.facts.senders, scene):
        return _let_in(judge, received, kind, shows=isinstance(command, SelectAccount))
    if job := jobs.get(type(command)):
        return _request(judge, job, command)
    match command:
        case Aside("goodbye"):
            return commit.leave(judge)
        case Aside("start_over"):
            return Decision(State(customer.afresh(scene.now)), [Say("start_over")], fresh=True)
        case AskShop():
            return None
        case AskWhich():
            return which_of(judge, kind, command)
        case LookUp():  # a button's; a model's is answered by its reader
            return Decision(state)
        case TakeOut():
            return plan.take_out(judge, command)
        case Decline() | Aside("never_mind") if customer.is_choosing and state.plan:
            return _back_from_list(judge)
        case _ if customer.current not in scene.facts.accounts:
            put_off = reception.put_off(command, customer, scene)
            return _let_in(judge, put_off, kind, shows=False) if put_off else None
        case ListAccounts():  # only a code shows that the others under this email are theirs
            proving = judge.prove(customer.current)
            if proving is None:
                return Decision(evolve(state, offered=None if state.plan else "proof"), [Say("cannot_prove")])
            effect = proving.effect and _listing(proving.effect)
            return Decision(evolve(state, customer=proving.state, until=None), effect=effect)
        case Request():
            return Decision(evolve(state, is_closed=False))
        case ShowMenu():
            return Decision(evolve(state, until=None))
        case Agree() if state.until:
            return commit.agree(judge)
        case Agree() if judge.asking:  # where the question no longer stands, a yes asks the same afresh
            item = judge.asking
            choice = item.result.yes if isinstance(item.result, Question) else item.command
            return decide(judge.within(state), choice, kind, jobs) if choice else Decision(state)
        case Agree() if (request := state.suggested) and request.job in judge.jobs:
            job = judge.jobs[request.job]
            return plan.add(judge.within(state), job, judge.command_of(request), request.account)
        case Agree() | Aside("person") if state.offered:
            case = {**for_staff(judge, kind), "about": state.offered}
            matter = Matter("person", f"person:{customer.current}:{state.offered}", case)
            return Decision(evolve(state, offered=None), effect=Escalation(matter))
        case Agree() | Aside("repeat" | "never_mind") | Decline() if state.plan and not (
            state.until or state.asking
        ):
            return plan.requote(judge, state.plan)  # from the menu, back to the quote
        case Aside("unclear" | "off_topic") if state.until or (state.asking and not customer.challenge):
            return Decision(state, [Say("still_held" if state.until else "unclear")])
        case Decline() | Aside("never_mind") if state.plan:
            return plan.release(judge)
        case Decline() if scene.asked in ANYTHING_ELSE:
            return commit.leave(judge)
        case Decline() | Aside("never_mind") if not state.is_closed:
            return plan.requote(judge, (), [Say("never_mind")])
    return None


def code_sent(judge: Judge, effect: MailCode, key: str | None) -> Decision[State]:
    state = judge.state
    sent = judge.reception.settle(effect, key, state.customer, judge.scene.now)
    state = evolve(state, customer=sent.state)
    if sent.state.challenge or not (judge.asking and isinstance(judge.asking.result, ProofNeeded)):
        return Decision(state, sent.says, ask=sent.ask)
    rest = tuple(item.request for item in judge.plan if not isinstance(item.result, ProofNeeded))
    return plan.requote(judge.within(state), rest, [*sent.says, Say("released")])


def for_staff(judge: Judge, kind: AccountKind[Any]) -> dict[str, str]:
    """What a person who takes over should know. The first entry names the account."""
    scene, state, account = judge.scene, judge.state, judge.state.customer.current
    looked = scene.facts.accounts.get(account or "")
    case = {
        kind.noun: account or "not verified",
        **(kind.case(looked.account, scene.wording) if looked else {}),
    }
    if request := state.under_way:
        names = "; ".join(map(judge.name, state.plan))
        case |= {"agreed_but_not_made": names} if state.agreed else {"job": request.job, "requests": names}
    if quoted := [str(request.amount) for request in state.plan if request.amount is not None]:
        case["quoted"] = "; ".join(quoted)
    return case


def _request(judge: Judge, job: Job[Any], command: Command) -> Decision[State] | None:
    scene, customer, named = judge.scene, judge.state.customer, account_named(command)
    if customer.current is None and not named and (told := job.tell_stranger(command, judge.today)):
        return Decision(judge.state, told)
    if not customer.accounts:
        put_off = judge.reception.put_off(command, customer, scene)
        return Decision(evolve(judge.state, customer=put_off.state), put_off.says) if put_off else None
    account = customer.own(named) if named else scene.facts.turned_to or customer.current
    if named and account not in scene.facts.accounts:
        return Decision(judge.state, [Say("not_your_order" if customer.is_known else "select_unproven")])
    command, in_doubt = about(command, None), [thing.key for thing in judge.in_doubt]
    if not (account and customer.carried) or (in_doubt and account not in in_doubt):
        return commit.if_approved(judge, job, plan.add(judge, job, command, account))
    # The request says which account the kept words were about. They are read again if they ask for more.
    kept = judge.rules.read(customer.carried, judge.at(account), None).commands if judge.rules else ()
    judge = evolve(
        judge, scene=evolve(scene, state=evolve(judge.state, customer=evolve(customer, carried="")))
    )
    decision = plan.add(judge, job, command, account)
    if in_doubt or any(type(it) is not type(command) for it in kept):
        return evolve(decision, reread=customer.carried, doubts=True)
    return commit.if_approved(judge, job, decision)


def _back_from_list(judge: Judge) -> Decision[State]:
    """A no to "Which order?" gives up only what was waiting for the answer."""
    state = judge.state
    placed = [request for request in state.plan if request.account is not None]
    gone = [judge.name(request) for request in state.plan if request.account is None]
    customer = evolve(state.customer.at(placed[-1].account if placed else None), carried="")
    says = [Say("taken_out", request=Series(gone))] if gone and placed else []
    says += [Say("released")] if state.customer.carried or not placed else []
    return plan.requote(judge.within(evolve(state, customer=customer)), placed, says)


def _let_in(
    judge: Judge, received: Decision[Customer], kind: AccountKind[Any], *, shows: bool
) -> Decision[State]:
    """Go on with the plan, once the customer has turned to an account or given proof. Neither is a yes."""
    scene, customer, before = judge.scene, received.state, judge.state.customer
    state = State(customer) if received.fresh else evolve(judge.state, customer=customer)
    decision: Decision[Any] = evolve(received, state=state)  # type: ignore[arg-type]
    if customer == before and not (shows or received.fresh):
        return decision
    account, looked = customer.current, scene.facts.accounts.get(customer.current or "")
    if account is None or looked is None or customer.challenge or received.effect:
        return evolve(decision, state=evolve(state, until=None, offered=None, is_closed=False))
    is_new = account != before.current or received.fresh
    says = [
        *received.says,
        *(kind.welcome(looked.account, looked.facts, scene.wording) if is_new or shows else ()),
    ]
    if not (is_new or shows or before.challenge):
        return decision
    judge = judge.within(state)
    if any(request.account is None for request in state.plan):
        settled = plan.place(judge, account, says)
    elif before.challenge and (asking := judge.asking):  # it is taken up as if it had just been asked for
        settled = plan.add(judge, asking.job, asking.command, asking.request.account, says)
    else:
        settled = plan.requote(judge, state.plan, says)
        if shows and before.is_choosing and not received.reread:  # they have come here to ask for more
            settled = evolve(settled, state=evolve(settled.state, until=None))
    return evolve(settled, fresh=received.fresh, reread=received.reread, doubts=received.doubts)


def _listing(effect: Any) -> MailCode:
    return evolve(effect, challenge=evolve(effect.challenge, selects=False))  # type: ignore[no-any-return]
