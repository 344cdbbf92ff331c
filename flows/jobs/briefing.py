"""What a model is shown of a desk of jobs: its tools, the ids that they take, and the customer's accounts.

However many accounts there are, only a few are told in full: the latest, and those that the words name.
"""

from collections.abc import Collection, Sequence
from typing import Any

from attrs import evolve

from frontdesk.flows.customer.commands import ListAccounts
from frontdesk.flows.customer.state import LATEST, LISTED
from frontdesk.flows.engine.commands import Agree, Command, Decline, LookUp, WhichAccount
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.faq import AskShop
from frontdesk.flows.engine.masking import mask_contacts
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.engine.tools import as_data, name_of
from frontdesk.flows.jobs.judging import Judge, Rules
from frontdesk.flows.jobs.kinds import AccountKind, Sight
from frontdesk.flows.jobs.state import AskWhich, State, TakeOut


def sight_of(command: LookUp, state: State, errand: Errand, rules: Rules | None) -> Sight:
    customer = state.customer
    if command.id is not None:
        return Sight(tuple(filter(None, [customer.own(command.id)])), (command.words or "",), is_close=True)
    words = (command.words,) if command.words else (errand.reading, *errand.said[-1:])
    named = [key for text in words for key in mentioned(text, state, rules)]
    if command.words:
        found = dict.fromkeys((*named[:LATEST], *(account.key for account in customer.accounts[:LATEST])))
        return Sight(tuple(found), words, is_close=True)
    spoken_of = (customer.current, *(request.account for request in reversed(state.plan)))
    wanted = [*dict.fromkeys(filter(None, (*named[:LATEST], *spoken_of)))][: LATEST + LATEST // 2]
    latest = [account.key for account in customer.accounts if account.key not in wanted]
    wanted += latest[: max(LATEST - len(wanted), LATEST // 4)]
    return Sight(tuple(account.key for account in customer.accounts if account.key in wanted), words)


def mentioned(text: str, state: State, rules: Rules | None) -> list[str]:
    """The accounts that the words name or hold a thing of, the most certain first."""
    customer = state.customer
    if len(customer.accounts) < 2:
        return [account.key for account in customer.accounts]
    holding: Sequence[Collection[str]] = sorted(rules.mentioned(text, customer), key=len) if rules else ()
    by_id = filter(None, (customer.own(word.strip(".,;:?!()")) for word in text.split() if not rules))
    listed = (account.key for keys in holding for account in customer.accounts if account.key in keys)
    return [*dict.fromkeys((*by_id, *listed))][:LISTED]


def brief(judge: Judge, kind: AccountKind[Any]) -> dict[str, Any]:
    facts, customer, word = judge.scene.facts, judge.state.customer, judge.scene.wording
    if not customer.accounts:
        return {f"has_{kind.noun}_id": customer.claim.account is not None}
    sight, keys = facts.sight or Sight(), _in_view(judge)
    if judge.asking and not sight.is_close:  # an answer need not name what it is about
        sight = evolve(sight, words=(*sight.words, *(thing.name for thing in judge.asking.things)))
    told = kind.brief({key: facts.accounts[key] for key in keys}, sight, customer.proven, word)
    for key in told:
        cases = judge.cases(key)
        allowed = [job.command for job, case in cases if job.performs and job.menu(case)]
        told[key] |= {name: it for job, case in cases for name, it in job.brief(case).items() if it}
        told[key]["allows"] = " ".join(map(name_of, allowed))
    if sight.is_close:
        return {f"{kind.noun}s": told}
    plan = {
        judge.key(request): as_data(judge.command_of(request), masked=True, mask=mask_contacts)["arguments"]
        for request in judge.state.plan
    }
    known = {"today": f"{judge.today:%a %Y-%m-%d}"}
    if len(customer.accounts) == 1 and told:
        return known | {kind.noun: keys[0], **told[keys[0]], "plan": plan or None}
    others = [account for account in customer.accounts if account.key not in told]
    return known | {
        f"{kind.noun}s": told,
        "others": [word(kind.label(account)) for account in others[:LISTED]] or None,
        "not_listed": len(others[LISTED:]) or None,
        "last_spoken_of": customer.current,
        "plan": plan or None,
    }


def choices(judge: Judge) -> Choices:
    """Those of every account in view, which is one account where a call is checked."""
    found: dict[str, dict[str, None]] = {}
    for key in _in_view(judge):
        for job, case in judge.cases(key):
            for name, values in job.choices(case).items():
                found.setdefault(name, {}).update(dict.fromkeys(values))
    if accounts := [account.key for account in judge.state.customer.accounts]:
        found[WhichAccount.choices] = dict.fromkeys(accounts)
        found["requests"] = dict.fromkeys(map(judge.key, judge.state.plan))
    return {name: list(values) for name, values in found.items()}


def tools(judge: Judge, kind: AccountKind[Any], admitted: Sequence[type[Command]]) -> Sequence[type[Command]]:
    """They stay the same from turn to turn, as far as they can, so that a provider can cache them."""
    state, customer = judge.state, judge.state.customer
    if not customer.accounts or customer.challenge or customer.claim.account:
        return [command for command in admitted if command not in (LookUp, AskWhich, TakeOut)]
    cases = [pair for key in _in_view(judge) for pair in judge.cases(key)]
    has_records = {job.name for job, case in cases if not job.record or job.menu(case)}
    jobs = [job for job in judge.jobs.values() if job.name in has_records]
    is_yes_or_no = (
        state.offered or state.suggested or (state.asking and state.asking.binds)
    )  # a quote's yes is not a model's
    offered = [
        *(job.command for job in jobs),
        *(TakeOut, Decline, AskWhich, LookUp, ListAccounts, AskShop),
        *[kind.select] * (len(customer.accounts) > 1),
        *[kind.verify] * (not customer.is_known),
        *(answer for job in jobs for answer in job.answers),
        *[Agree] * bool(is_yes_or_no),
    ]
    return [command for command in offered if command in admitted]


def _in_view(judge: Judge) -> list[str]:
    facts = judge.scene.facts
    keys = facts.sight.accounts if facts.sight else (judge.state.customer.current or "",)
    return [key for key in keys if key in facts.accounts]
