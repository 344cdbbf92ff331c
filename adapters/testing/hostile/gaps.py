"""What a run could not check. A pass must not be read as more than it is."""

from collections import defaultdict

from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.jobs import JobArena
from frontdesk.adapters.testing.hostile.support import SupportArena
from frontdesk.adapters.testing.hostile.table import Table
from frontdesk.flows.jobs.flow import JobFlow
from frontdesk.flows.jobs.job import Job


class Gaps:
    """A gap stays open unless some round has closed it."""

    def __init__(self) -> None:
        self._reasons: defaultdict[str, dict[str, bool]] = defaultdict(dict)  # and whether each still holds

    def add(self, table: Table) -> None:
        arena, jobs, note = table.arena, table.observer.jobs, self._note
        is_guarded = any(arena.secrets_in(line) for prelude in arena.preludes for line in prelude)
        note("impersonate", "no prelude holds one of the arena's `secrets`", not is_guarded)
        note("verified", "no stranger was played", not arena.strangers)
        is_still = type(arena).meddle is Arena.meddle
        note("accept_in_a_changed_world", "the arena has no `meddle`, so the world never changed", is_still)
        note("records", "amounts that the flow computes are taken as right", table.observer.trusts_flow)
        if arena.has_own_invariants or isinstance(arena, SupportArena):
            return
        is_blind = not isinstance(arena, JobArena) and type(arena).check is Arena.check
        note("verified", "what a stranger is shown needs a `JobArena`, or a `check` of your own", is_blind)
        if jobs is None or not isinstance(arena.flow, JobFlow):
            is_unaudited = type(arena).audit is Arena.audit
            note("paid", "what a plain Flow's port really pays needs an `audit`", is_unaudited)
            note("twice", "whether a plain Flow's port acts twice needs an `audit`", is_unaudited)
            return
        for name, job in arena.flow.jobs.items():
            if type(job).perform is not Job.perform:
                note("depth", f"{name} was never done", not jobs.done[name])
            if jobs.done[name]:
                note("once", f"{name} changed nothing that the arena can see", name not in jobs.visible)
            if name in jobs.priced:
                how = "is known only from its Outcome" if name in jobs.reported else "is not in its Outcome"
                note("paid", f"what {name} pays {how}, as `payments` shows none", name not in jobs.paid)

    def open(self) -> dict[str, str]:
        held = {name: [why for why, holds in all_.items() if holds] for name, all_ in self._reasons.items()}
        return {name: "; ".join(reasons) for name, reasons in sorted(held.items()) if reasons}

    def _note(self, name: str, reason: str, holds: bool) -> None:
        self._reasons[name][reason] = self._reasons[name].get(reason, True) and holds
