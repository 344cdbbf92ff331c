"""How a desk of jobs ends a reply when no job is under way, and how it tells that a customer is stuck."""

from collections.abc import Iterable
from typing import Any

from frontdesk.flows.engine.guidance import ANSWERED, MENU, menu_button
from frontdesk.flows.engine.parts import Button, Say
from frontdesk.flows.jobs.job import BuiltInJob, Job
from frontdesk.flows.jobs.state import Asking, Held, JobScene, State
from frontdesk.flows.jobs.verifier import Verification, so_far

ANYTHING_ELSE = ("ask_more", "ask_more_again")  # a no to either closes the case


def next_question(scene: JobScene, opening: str) -> Say:
    """Never the same words twice running, unless the customer was not understood."""
    if scene.asked == MENU:
        return Say("ask_menu")
    if scene.asked == "ask_more":
        return Say("ask_more_again")
    has_begun = scene.outcomes or scene.asked in (ANSWERED, "ask_more_again", "ask_person")
    return Say("ask_more" if has_begun else opening)


def open_question(state: State) -> object:
    if state.challenge:
        return "code"
    if isinstance(phase := state.phase, Asking | Held):
        return type(phase), phase.job, phase.request
    known = so_far(state)
    return None if state.account else (known.claimed is None, known.digest is None, bool(state.owned))


def for_strangers(jobs: Iterable[Job[Any]], verification: Verification, scene: JobScene) -> list[Button]:
    public = [one for job in jobs if isinstance(job, BuiltInJob) for one in job.stranger_menu()]
    own = [Button.of(scene.wording(label), command) for label, command in public]
    return [menu_button("account", verification.request(), scene), *own]
