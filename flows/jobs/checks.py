"""The mistakes that a job's author can make. Each is found when the desk is built, or else before a quote."""

import json
from collections.abc import Iterable, Sequence
from inspect import signature
from typing import Any, get_args

import attrs

from frontdesk.domain.money import Money
from frontdesk.flows.engine.commands import Agree, Command
from frontdesk.flows.engine.language_check import template_fault
from frontdesk.flows.engine.schemas import SCALARS, slots
from frontdesk.flows.engine.tools import name_of
from frontdesk.flows.engine.wording import values_given
from frontdesk.flows.jobs.job import Direction, Job, Proposal, Question, Referral, Result, bad_job
from frontdesk.flows.text.picker import Thing
from frontdesk.ports.codec import converter, dumps
from frontdesk.ports.errors import SetupError
from frontdesk.ports.tickets import Matter


def check_jobs(jobs: Sequence[Job[Any]], shared: Iterable[type[Command]]) -> None:
    taken = set(map(name_of, shared))
    names = set()
    for job in jobs:
        if not isinstance(job, Job):
            raise SetupError("bad_job", f"A desk needs instances of Job, not {job!r}.")
        _check_job(job)
        _check_templates(job)
        own = {name_of(kind) for kind in (job.command, *job.answers)}
        if own & taken or job.name in names or job.step in ("verify", "approval", "done"):
            name = min(own & taken, default=job.name)
            raise bad_job(job, f"takes a name that the desk already uses: {name}")
        taken |= own
        names.add(job.name)


def _check_job(job: Job[Any]) -> None:
    command = getattr(job, "command", None)
    if not (isinstance(command, type) and issubclass(command, Command)):
        raise bad_job(job, "needs a `command`, which is a subclass of Command")
    if "__attrs_attrs__" not in vars(command):
        raise bad_job(job, f"needs @frozen on {command.__name__}, or its fields are lost")
    if type(job).menu is Job.menu and (required := [slot.name for slot in slots(command) if slot.required]):
        raise bad_job(job, f"asks for what is missing, so {command.__name__}.{required[0]} needs a default")
    if job.record not in (None, *attrs.fields_dict(command)):
        raise bad_job(job, f"has {job.record!r} as its `record`, which is no field of {command.__name__}")
    if type(job).records is not Job.records and job.record is None:
        raise bad_job(job, f"lists `records`, so its `record` must name a field of {command.__name__}")
    if job.start is not None and (isinstance(job.start, type) or not attrs.has(type(job.start))):
        raise bad_job(job, "needs an attrs value for its `start`")
    if job.terms is not None and not (isinstance(job.terms, type) and attrs.has(job.terms)):
        raise bad_job(job, "needs an attrs class for its `terms`")
    try:
        signature(job.perform).bind("agreement", "key")
    except TypeError:
        raise bad_job(job, "needs the signature `perform(self, agreement, key)`") from None


def _check_templates(job: Job[Any]) -> None:
    """Two of these are first used after the effect, which is too late to find a mistake."""
    given: dict[str, set[str]] = {"label": set()}
    if type(job).records is not Job.records:
        given["which"] = set()
    if type(job).done is Job.done and job.performs:
        given["done"] = {"id", "amount", "job", *attrs.fields_dict(job.terms or job.command)}
    if type(job).refused is Job.refused:
        given["refused"] = {"code"}
    for name, template in job.templates.items():
        try:
            values = given[name] if name in given else values_given(template)
        except ValueError:
            values = set()  # `template_fault` says how it is ill formed
        if fault := template_fault(template, values):
            raise bad_job(job, f"has a template {name!r} that {fault.removesuffix('.')}")


def result_of(job: Job[Any], command: Command, result: object) -> Result:
    if not isinstance(result, Result):
        wanted = "a Proposal, Question, Answer, Denial or Referral"
        raise bad_job(job, f"must give {wanted} from `propose`, not a {type(result).__name__}")
    if isinstance(result, Proposal) and not isinstance(result.amount, Money | None):
        raise bad_job(job, f"must propose its amount as Money, not as a {type(result.amount).__name__}")
    if isinstance(result, Proposal) and result.direction not in (None, *get_args(Direction)):
        raise bad_job(
            job, f'must give "refund", "charge" or "credit" as a direction, not {result.direction!r}'
        )
    if isinstance(result, Referral) and not isinstance(result.matter, Matter):
        raise bad_job(job, f"must refer a Matter(kind, topic), not a {type(result.matter).__name__}")
    if isinstance(result, Question) and result.among:
        texts = [slot.name for slot in slots(type(command)) if slot.kind is str and not slot.many]
        if result.fills not in texts or not all(isinstance(thing, Thing) for thing in result.among):
            raise bad_job(job, "must ask `among` Things, and name a text field as the one that it `fills`")
    return result


def checked(job: Job[Any], command: Command, result: Result | None) -> Result:
    """What `propose` gave for a new request, if the desk can show it, store it and act on it."""
    assert result is not None
    if result.state is not None:
        _check_stored(job, "start", result.state, type(job.start))
    if isinstance(result, Question):
        _check_question(job, command, result)
    if isinstance(result, Proposal):
        if not job.performs:
            raise bad_job(job, "makes proposals, so it needs `perform`")
        terms = command if result.terms is None else result.terms
        _check_stored(job, "terms", terms, job.terms or job.command)
    return result


def _check_question(job: Job[Any], command: Command, question: Question) -> None:
    for choice in question.choices:
        if not (isinstance(choice, tuple) and len(choice) == 2 and isinstance(choice[1], Command)):
            raise bad_job(job, "must give each of a question's choices as (label, command)")
    if not isinstance(question.yes, Command | None) or isinstance(question.yes, Agree):
        raise bad_job(job, "must give a job's command as a question's `yes`")
    single = [slot.name for slot in slots(type(command)) if slot.kind in SCALARS and not slot.many]
    if question.fills not in (None, *single):
        raise bad_job(job, f"cannot fill {question.fills!r}. It can fill: {', '.join(single) or 'nothing'}")


def _check_stored(job: Job[Any], attribute: str, value: object, kind: type) -> None:
    name = type(value).__name__
    if type(value) is not kind:
        raise bad_job(job, f"gives a {name}, which does not match its `{attribute}`")
    try:
        is_kept = converter.structure(json.loads(dumps(value)), kind) == value
    except Exception:  # cattrs has no one class for its errors
        is_kept = False
    if not is_kept:
        advice = "Each field needs a type that its value has, such as str, int, date, Decimal or Money"
        raise bad_job(job, f"gives a {name} that cannot be stored and read back the same. {advice}")
