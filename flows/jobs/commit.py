"""What follows a yes: committing each request in turn, and telling of the outcomes then and later."""

import logging
from datetime import datetime
from traceback import extract_tb
from typing import Any

from attrs import evolve

from frontdesk.domain.money import Money
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import NEW_PARAGRAPH, Say, Says, Series, Text, masked, plain
from frontdesk.flows.jobs import plan
from frontdesk.flows.jobs.job import Agreement, Job, Progress, Proposal, bad_job
from frontdesk.flows.jobs.judging import Judge, Judged, own_words, terms_of
from frontdesk.flows.jobs.secrets import secrets_in
from frontdesk.flows.jobs.state import Escalation, JobEffect, State
from frontdesk.ports.effects import Outcome, Refusal

log = logging.getLogger("frontdesk")


def agree(judge: Judge) -> Decision[State]:
    """A yes accepts exactly what was shown. If anything differs, nothing is done."""
    is_on_show = judge.scene.asked != "outdated"  # which promised that a yes would only bring the quote
    if is_on_show and all(item.stands_as(item.request) for item in judge.plan):
        result = judge.plan[-1].result
        return evolve(_begin(judge, judge.state), verdict=result and result.verdict)
    renewed = judge.within(evolve(judge.state, until=None))
    return plan.requote(renewed, judge.state.plan, [Say("quote_changed")])


def if_approved(judge: Judge, job: Job[Any], decision: Decision[State]) -> Decision[State]:
    """An instruction, or a whole command, needs no quote for an approved proposal that is the whole plan."""
    state = decision.state
    is_alone = judge.is_free_for(job) and [request.job for request in state.plan] == [job.name]
    if not (judge.scene.confirmed and is_alone and state.until) or decision.says or decision.effect:
        return decision
    quoted = judge.within(state)
    result = quoted.plan[0].result
    if not (isinstance(result, Proposal) and result.is_approved):
        return decision
    return evolve(_begin(quoted, state), verdict=decision.verdict)


async def perform(job: Job[Any], effect: JobEffect, key: str, now: datetime) -> Any:
    agreement = _agreement(job, effect, now)
    try:
        result = await (
            job.perform(agreement, key) if job.awaits_calls else call(job.perform, agreement, key)
        )
    except Exception as error:
        at = extract_tb(error.__traceback__)[-1]  # only the place, as its message may hold anything
        log.warning(
            "%s.perform raised %s at %s:%s.", type(job).__name__, type(error).__name__, at.filename, at.lineno
        )
        raise
    if not (isinstance(result, Refusal) or _is_outcome(result)):
        wanted = "a Refusal, or an Outcome whose id is a str and whose amount is Money"
        raise bad_job(job, f"must give {wanted}, from `perform`. Effect {key} is pending until it does")
    return result


def settle(judge: Judge, job: Job[Any], effect: JobEffect | Escalation, result: Any) -> Decision[State]:
    """Tell what came of one effect, and go on to the plan's next."""
    scene = judge.scene
    if isinstance(effect, Escalation) and not isinstance(result, Refusal):
        result = Outcome("ticket", result.id, result.matter.amount, result.status)
    try:
        says = _told(judge, job, effect, result)
        stored = plain(scene.wording.parts(map(masked, says)))
    except Exception:  # the effect is made, so a mistake in its wording must not keep it from the record
        log.exception("%s could not word its outcome.", type(job).__name__)
        says = [Say("not_done") if isinstance(result, Refusal) else Say("reference", id=result.id)]
        stored = plain(scene.wording.parts(says))
    outcome = None
    if isinstance(result, Outcome):
        same = (
            made.summary for made in scene.outcomes if (made.id, made.status) == (result.id, result.status)
        )
        outcome = evolve(result, summary=result.summary or next(same, "") or stored)
    elif isinstance(effect, JobEffect) and effect.label:
        says = [Say("request_heading", request=effect.label), *says]
    following = _go_on(judge) if judge.state.agreed else Decision(judge.state)
    gap = [NEW_PARAGRAPH] if following.says or following.state.plan else []
    return evolve(following, says=[*says, *gap, *following.says], outcome=outcome)


def current(judge: Judge, outcome: Outcome) -> Outcome:
    if outcome.id in judge.scene.facts.closed:
        return evolve(outcome, status="closed")
    progress = _progress(judge, outcome)
    if progress is None:
        return outcome
    amount = outcome.amount if progress.amount is None else progress.amount
    if progress.status == outcome.status:  # a difference shrinks and stays due, if only some goods come
        return outcome if amount == outcome.amount else evolve(outcome, amount=amount)
    summary = plain(judge.scene.wording.parts(map(masked, progress.says)))
    return evolve(outcome, amount=amount, status=progress.status, summary=summary)


def news_of(judge: Judge, outcome: Outcome) -> Says:
    if progress := _progress(judge, outcome):
        return progress.says
    return [Say("recap_closed", id=outcome.id)] if outcome.id in judge.scene.facts.closed else []


def leave(judge: Judge) -> Decision[State]:
    """A case closes only if it has committed something."""
    state, outcomes = judge.state, judge.scene.outcomes
    says = [Say("released")] if state.plan else []
    customer = evolve(state.customer, challenge=None, carried="", claim=type(state.customer.claim)())
    left = State(customer, is_closed=bool(outcomes), changed=state.changed, jobs=state.jobs)
    told = (
        [Say("recap"), *(said for outcome in outcomes for said in _recap(judge, outcome))] if outcomes else []
    )
    return Decision(left, [*says, *told, Say("goodbye")], ask=False)


def _begin(judge: Judge, state: State) -> Decision[State]:
    agreed = evolve(state, until=None, agreed=judge.scene.now)
    return _commit(
        agreed, judge.all(state.plan[:1])[0], judge.name(state.plan[0]) if len(state.plan) > 1 else ""
    )


def _commit(state: State, item: Judged, label: str) -> Decision[State]:
    request, direction = item.request, item.result.direction if isinstance(item.result, Proposal) else None
    assert request.account is not None and request.terms is not None
    rest = tuple(other for other in state.plan if other is not request)
    changed = tuple(dict.fromkeys((*state.changed, request.account)))
    state = evolve(state, customer=state.customer.at(request.account), plan=rest, changed=changed)
    effect = JobEffect(request.job, request.account, request.terms, request.amount, label, direction)
    return Decision(state, effect=effect)


def _go_on(judge: Judge) -> Decision[State]:
    """Commit the next request that the records still bear out, as they stood at the time of the yes.

    One that they do not, such as one that rested on a request which was refused, is judged afresh at the end.
    """
    state = judge.state
    then, requests = judge.within(state, state.agreed), list(state.plan)
    for place, request in enumerate(requests):
        if request.terms is not None and (item := then.all([request])[0]).stands_as(request):
            label = judge.within(evolve(state, plan=tuple(requests[: place + 1]))).name(request)
            return _commit(evolve(state, plan=tuple(requests)), item, label)
        requests[place] = evolve(request, terms=None, amount=None)
    names = Series(map(judge.name, requests))
    return plan.requote(judge, requests, [Say("not_committed", requests=names)] if requests else [])


def _is_outcome(result: object) -> bool:
    if not (isinstance(result, Outcome) and isinstance(result.amount, Money | None)):
        return False
    return all(isinstance(text, str) for text in (result.kind, result.id, result.status, result.summary))


def _told(judge: Judge, job: Job[Any], effect: JobEffect | Escalation, result: Outcome | Refusal) -> Says:
    scene = judge.scene
    if isinstance(result, Refusal):
        return own_words(job, job.refused(result), scene.wording)
    account = effect.account or judge.state.customer.current
    if account is None or account not in scene.facts.accounts:  # it has gone since, so the job has no case
        return [Say("reference", id=result.id)]
    if isinstance(effect, Escalation):
        agreement: Agreement[Any] = Agreement(account, effect.matter, result.amount, scene.now)
    else:
        agreement = evolve(_agreement(job, effect, scene.now), amount=result.amount)
    done = job.done(agreement, result, judge.case(job, account))
    return own_words(job, done, scene.wording, tuple(secrets_in(agreement.terms)))


def _agreement(job: Job[Any], effect: JobEffect, now: datetime) -> Agreement[Any]:
    terms = terms_of(job, effect.terms)
    return Agreement(
        effect.account, terms, effect.amount, now, direction=effect.direction, label=effect.label
    )


def _recap(judge: Judge, outcome: Outcome) -> Says:
    if news := news_of(judge, outcome):
        return news
    if outcome.id in outcome.summary:
        return [Text(outcome.summary)]
    template = {"ticket": "recap_ticket", "refund": "recap_return"}.get(outcome.kind, "recap_other")
    return [Say(template, id=outcome.id, summary=outcome.summary.removesuffix("."))]


def _progress(judge: Judge, outcome: Outcome) -> Progress | None:
    for account in judge.state.changed:
        for job in judge.jobs.values() if account in judge.scene.facts.accounts else ():
            if type(job).progress is not Job.progress and (
                found := job.progress(outcome, judge.case(job, account))
            ):
                return evolve(found, says=own_words(job, found.says, judge.scene.wording))
    return None
