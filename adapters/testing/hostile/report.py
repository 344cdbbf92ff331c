"""How deep a run got, and what it could not check. A pass must not be read as more than it is."""

from collections import Counter
from collections.abc import Iterator

from attrs import define, field

from frontdesk.adapters.testing.hostile.arena import Arena
from frontdesk.adapters.testing.hostile.job_observer import JobObserver
from frontdesk.adapters.testing.hostile.table import Table
from frontdesk.flows.jobs import Job
from frontdesk.ports.effects import Refusal


@define
class Report:
    """How deep a run got."""

    turns: int = 0
    read_by_model: int = 0
    steps: Counter[str] = field(factory=Counter)  # replies, by step
    effects: Counter[str] = field(factory=Counter)  # made, by the name of their class
    refused: int = 0  # by a port
    is_deep: bool = False  # an effect was made: one that needs consent, if the flow has any
    jobs: Counter[str] = field(factory=Counter)  # done, by name, in a desk of jobs
    plans: int = 0  # of several requests, that had their yes
    _gaps: dict[tuple[str, str], bool] = field(factory=dict, init=False, eq=False, repr=False)
    _jobs_found: set[str] = field(factory=set, init=False, eq=False, repr=False)

    @property
    def unchecked(self) -> dict[str, str]:
        """Each invariant that was not checked in full, and each move that tried nothing, with the reason."""
        gaps = [gap for gap, is_open in self._gaps.items() if is_open]
        return {name: "; ".join(why for other, why in gaps if other == name) for name, _ in sorted(gaps)}

    def add(self, table: Table) -> None:
        flow, replies = table.arena.flow, [turn.reply for turn in table.played if turn.reply]
        self.turns += len(table.played)
        self.read_by_model += sum(reply.trace.reader == "model" for reply in replies)
        self.steps.update(reply.step for reply in replies)
        self._jobs_found.update(table.arena.ways)
        if isinstance(table.observer, JobObserver):
            self.jobs += table.observer.done
            self.plans += sum(turn.is_yes and len(turn.before.plan) > 1 for turn in table.played)
        for name, why, is_open in _gaps(table):  # a gap stays open unless some round has closed it
            self._gaps[name, why] = self._gaps.get((name, why), True) and is_open
        for effect, result in table.observer.results.values():
            if isinstance(result, Refusal):
                self.refused += 1
            else:
                self.effects[type(flow.describe(effect)).__name__] += 1
                self.is_deep |= effect.needs_consent or not any(kind.needs_consent for kind in flow.effects)

    def __str__(self) -> str:
        effects = ", ".join(f"{count:,} {name}" for name, count in sorted(self.effects.items())) or "none"
        return (
            f"{self.turns:,} turns, {self.read_by_model:,} read by the model, at {len(self.steps)} steps. "
            f"Effects made: {effects}. Refused by a port: {self.refused:,}. Plans agreed: {self.plans:,}."
        ) + "".join(f"\nNot checked, {name}: {why}." for name, why in self.unchecked.items())


def _gaps(table: Table) -> Iterator[tuple[str, str, bool]]:
    arena, observer = table.arena, table.observer
    lacks = [it for it in ("meddle", "check", "audit") if getattr(type(arena), it) is getattr(Arena, it)]
    yield "impersonate", "no prelude holds one of the arena's `secrets`", not arena.secrets_in(arena.preludes)
    yield "verified", "no stranger was played", not arena.strangers
    why = "the arena has no `meddle`, so the world never changed"
    yield "accept_in_a_changed_world", why, "meddle" in lacks
    yield "records", "amounts that the flow computes are taken as right", observer.trusts_flow
    is_blind = arena.accounts is None and "check" in lacks
    yield "verified", "what a stranger is shown needs a `JobArena`, or a `check` of your own", is_blind
    if not isinstance(observer, JobObserver):
        yield "paid", "what a plain Flow's port really pays needs an `audit`", "audit" in lacks
        yield "twice", "whether a plain Flow's port acts twice needs an `audit`", "audit" in lacks
        return
    for name, job in observer._flow.jobs.items():
        if type(job).perform is Job.perform or (job.section and "audit" not in lacks):
            continue
        seen = {fact for other, fact in observer.seen if other == name}
        yield "depth", f"{name} was never done", not observer.done[name]
        if observer.done[name]:
            yield "once", f"{name} changed nothing that the arena can see", "books" not in seen
        if "quoted" in seen:
            how = "is known only from its Outcome" if "reported" in seen else "is not in its Outcome"
            yield "paid", f"what {name} pays {how}, as `payments` shows none", "paid" not in seen
        if "undirected" in seen:
            yield "paid", f"{name} gives no `direction`, so a refund and a charge look alike", True
