"""What follows from a list of jobs: its steps and its templates."""

from collections.abc import Sequence
from typing import Any

from frontdesk.flows.engine.commands import Agree, Command, Decline
from frontdesk.flows.engine.flow import Step
from frontdesk.flows.jobs.job import Job
from frontdesk.flows.jobs.verifier import Verification

Jobs = Sequence[Job[Any]]


def steps_for(jobs: Sequence[Any], verification: type[Verification]) -> dict[str, Step]:
    """A customer can turn to any job from any step, once they are verified. A job may be a class."""
    anywhere = (*(job.command for job in jobs), Decline)
    admitted: dict[str, tuple[type[Command], ...]] = {"triage": (*anywhere, Agree, verification.verify)}
    for job in jobs:
        admitted[job.step] = (*admitted.get(job.step, (*anywhere, Agree)), *job.answers)
    admitted["approval"] = (*anywhere, Agree)
    admitted["done"] = (*anywhere, verification.verify, verification.request)
    public = [job.command for job in jobs if getattr(job, "for_strangers", False)]
    steps = {
        "verify": Step((verification.verify, verification.request, Decline, *public), ("triage", "done"))
    }
    for name, commands in admitted.items():
        onward = [other for other in admitted if other != name] + ["verify"] * (
            verification.verify in commands
        )
        steps[name] = Step(commands, tuple(onward), final=name == "done")
    return verification.with_steps(steps)


def templates_of(jobs: Jobs) -> dict[str, str]:
    return {f"{job.name}.{name}": text for job in jobs for name, text in job.templates.items()}
