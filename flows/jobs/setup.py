"""What follows from a list of jobs: its steps and its templates. A mistake in a job is found here."""

from collections.abc import Sequence
from typing import Any

import attrs

from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline
from frontdesk.flows.engine.flow import Step
from frontdesk.flows.engine.tools import name_of
from frontdesk.flows.jobs.job import Job
from frontdesk.flows.jobs.verifier import Verification
from frontdesk.ports.errors import SetupError

Jobs = Sequence[Job[Any]]


def check_jobs(jobs: Jobs, verification: Verification) -> None:
    taken = {name_of(kind) for kind in (Agree, Aside, Decline, verification.verify, verification.request)}
    names = set()
    for job in jobs:
        if not isinstance(job, Job):
            raise SetupError("bad_job", f"A desk needs instances of Job, not {job!r}.")
        command = getattr(job, "command", None)
        if not (isinstance(command, type) and issubclass(command, Command)):
            raise _bad(job, "needs a `command`, which is a subclass of Command")
        if type(job).menu is Job.menu and any(one.default is attrs.NOTHING for one in attrs.fields(command)):
            raise _bad(job, "must ask for what is missing, so every field of its command needs a default")
        if job.start is not None and not attrs.has(type(job.start)):
            raise _bad(job, "needs an attrs value for its `start`")
        own = {name_of(kind) for kind in (command, *job.answers)}
        if own & taken or job.name in names or job.step in ("verify", "approval", "done"):
            raise _bad(job, f"takes a name that the desk already uses: {min(own & taken, default=job.name)}")
        taken |= own
        names.add(job.name)


def steps_for(jobs: Jobs, verification: Verification) -> dict[str, Step]:
    """A customer can turn to any job from any step, once they are verified."""
    anywhere = (*(job.command for job in jobs), Decline)
    admitted: dict[str, tuple[type[Command], ...]] = {"triage": (*anywhere, Agree, verification.verify)}
    for job in jobs:
        admitted[job.step] = (*admitted.get(job.step, (*anywhere, Agree)), *job.answers)
    admitted["approval"] = (*anywhere, Agree)
    admitted["done"] = (*anywhere, verification.verify, verification.request)
    steps = {"verify": Step((verification.verify, verification.request, Decline), ("triage", "done"))}
    for name, commands in admitted.items():
        onward = [other for other in admitted if other != name] + ["verify"] * (
            verification.verify in commands
        )
        steps[name] = Step(commands, tuple(onward), final=name == "done")
    return steps


def templates_of(jobs: Jobs) -> dict[str, str]:
    return {f"{job.name}.{name}": text for job in jobs for name, text in job.templates.items()}


def _bad(job: Job[Any], what: str) -> SetupError:
    return SetupError("bad_job", f"{type(job).__name__} {what}.")
