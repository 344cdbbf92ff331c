"""The steps of a desk of jobs. A customer who is let in can turn to any job or account at any step."""

from collections.abc import Collection, Mapping
from typing import Any

from frontdesk.flows.customer.commands import EnterCode, ListAccounts, SendCode
from frontdesk.flows.engine.commands import Agree, Decline, LookUp, Request
from frontdesk.flows.engine.flow import Step
from frontdesk.flows.jobs.job import Job
from frontdesk.flows.jobs.kinds import AccountKind
from frontdesk.flows.jobs.state import AskWhich, ShowMenu, State, TakeOut


def steps_of(jobs: Collection[Job[Any]], kind: AccountKind[Any]) -> dict[str, Step]:
    at_the_door = (kind.verify, kind.select, ListAccounts, Decline)
    anywhere = (*(job.command for job in jobs), *at_the_door, TakeOut, AskWhich, LookUp)
    public = (job.command for job in jobs if job.stranger_menu())
    entering = {
        "verify": (*at_the_door, Request, SendCode, *public),
        f"{kind.noun}s": (*anywhere, Request, SendCode),
        "code": (*anywhere, Request, SendCode, EnterCode),
    }
    planning = {"triage": (*anywhere, Agree)}
    for job in jobs:
        planning[job.step] = (*planning.get(job.step, (*anywhere, Agree)), *job.answers)
    return {
        **{name: Step(commands, ("triage",), group="customer") for name, commands in entering.items()},
        **{
            name: Step(commands, ("verify", "approval", "done"), group="plan")
            for name, commands in planning.items()
        },
        "approval": Step((*anywhere, Agree, ShowMenu), ("triage", "done")),
        "done": Step((*anywhere, Request), ("triage",), final=True),
    }


def step_at(state: State, jobs: Mapping[str, Job[Any]], kind: AccountKind[Any]) -> str:
    customer, asked = state.customer, state.asking
    if state.is_closed or customer.challenge:
        return "done" if state.is_closed else "code"
    if customer.current is None:
        return f"{kind.noun}s" if customer.is_choosing else "verify"
    if asked and asked.job in jobs:
        return jobs[asked.job].step
    return "approval" if state.until else "triage"
