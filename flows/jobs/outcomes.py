"""What follows a yes: having the job make its effect, and telling of the outcome then and later."""

import logging
from collections.abc import Iterable
from datetime import datetime
from traceback import extract_tb
from typing import Any

from attrs import evolve

from frontdesk.domain.money import Money
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Say, Text, masked, plain
from frontdesk.flows.engine.reply import Outcome
from frontdesk.flows.jobs.job import Agreement, BuiltInJob, Job, Progress, Says, bad_job
from frontdesk.flows.jobs.secrets import secrets_in
from frontdesk.flows.jobs.state import Done, Escalation, Held, JobEffect, JobScene, State, Triage, Verifying
from frontdesk.flows.jobs.work import Work
from frontdesk.ports.codec import converter
from frontdesk.ports.effects import Refusal

log = logging.getLogger("frontdesk")


def terms_of(job: Job[Any], effect: JobEffect) -> object:
    return converter.structure(effect.terms, job.terms or job.command)


async def perform(job: Job[Any], effect: JobEffect, key: str, now: datetime) -> Any:
    agreement = Agreement(effect.account, terms_of(job, effect), effect.amount, now)
    if isinstance(job, BuiltInJob):
        return await job.perform(agreement, key)
    try:
        result = await call(job.perform, agreement, key)
    except Exception as error:
        at = extract_tb(error.__traceback__)[-1]  # only the place, as its message may hold anything
        cause = f"{type(error).__name__} at {at.filename}:{at.lineno}"
        log.warning("%s.perform raised %s.", type(job).__name__, cause)
        raise
    if not (isinstance(result, Refusal) or _is_outcome(result)):
        wanted = "a Refusal, or an Outcome whose id is a str and whose amount is Money"
        raise bad_job(job, f"must give {wanted}, from `perform`. Effect {key} is pending until it does")
    return result


def _is_outcome(result: object) -> bool:
    if not (isinstance(result, Outcome) and isinstance(result.amount, Money | None)):
        return False
    return all(isinstance(one, str) for one in (result.kind, result.id, result.status, result.summary))


def settle(work: Work, effect: JobEffect | Escalation, result: Any, scene: JobScene) -> Decision[State]:
    if isinstance(effect, Escalation) and not isinstance(result, Refusal):
        result = Outcome("ticket", result.id, result.matter.amount, result.status)
    terms = effect.matter if isinstance(effect, Escalation) else terms_of(work.job, effect)
    try:
        says = _told(work, terms, result, scene)
        stored = plain(scene.wording.parts(map(masked, says)))
    except Exception:  # the effect is made, so a mistake in its wording must not keep it from the record
        log.exception("%s could not word its outcome.", type(work.job).__name__)
        says = [Say("not_done") if isinstance(result, Refusal) else Say("reference", id=result.id)]
        stored = plain(scene.wording.parts(says))
    if isinstance(result, Refusal):
        return Decision(scene.state, says)
    earlier = (one.summary for one in scene.outcomes if (one.id, one.status) == (result.id, result.status))
    summary = result.summary or next(earlier, "") or stored
    return Decision(scene.state, says, outcome=evolve(result, summary=summary))


def _told(work: Work, terms: object, result: Outcome | Refusal, scene: JobScene) -> Says:
    if isinstance(result, Refusal):
        return work.own(work.job.refused(result))
    if scene.facts.account is None:  # the account has gone since, so the job has no case to word it from
        return [Say("reference", id=result.id)]
    agreement = Agreement(scene.state.account or "", terms, result.amount, scene.now)
    return work.own(work.job.done(agreement, result, work.case), tuple(secrets_in(terms)))


def current(outcome: Outcome, works: Iterable[Work], scene: JobScene) -> Outcome:
    if outcome.id in scene.facts.closed:
        return evolve(outcome, status="closed")
    progress = _progress(outcome, works)
    if progress is None or progress.status == outcome.status:
        return outcome
    amount = outcome.amount if progress.amount is None else progress.amount
    summary = plain(scene.wording.parts(progress.says))
    return evolve(outcome, amount=amount, status=progress.status, summary=summary)


def leave(works: Iterable[Work], scene: JobScene) -> Decision[State]:
    """A case closes only if it has committed something."""
    state, works = scene.state, list(works)
    says = [Say("released")] if isinstance(state.phase, Held) else []
    if not scene.outcomes:
        left = state.at(Triage()) if state.account else State(Verifying())
        return Decision(left, [*says, Say("goodbye")], ask=False)
    told = [said for one in scene.outcomes for said in recap(one, works, scene)]
    return Decision(state.at(Done()), [*says, Say("recap"), *told, Say("goodbye")], ask=False)


def recap(outcome: Outcome, works: Iterable[Work], scene: JobScene) -> Says:
    if progress := _progress(outcome, works):
        return progress.says
    if outcome.id in scene.facts.closed:
        return [Say("recap_closed", id=outcome.id)]
    if outcome.id in outcome.summary:
        return [Text(outcome.summary)]
    template = {"ticket": "recap_ticket", "refund": "recap_return"}.get(outcome.kind, "recap_other")
    return [Say(template, id=outcome.id, summary=outcome.summary.removesuffix("."))]


def _progress(outcome: Outcome, works: Iterable[Work]) -> Progress | None:
    for work in works:
        if progress := work.job.progress(outcome, work.case):
            return evolve(progress, says=work.own(progress.says))
    return None
