"""A file of labelled messages, checked against their flows before any reader is paid to read them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from decimal import Decimal

from attrs import frozen

from frontdesk.adapters.evaluation.consequence import Consequence, Trial
from frontdesk.adapters.evaluation.lines import read_lines
from frontdesk.adapters.evaluation.rows import ROW, Row
from frontdesk.adapters.evaluation.stage import OpenDesk, Stage, reach
from frontdesk.adapters.files.problems import FilePath, Report, Unreadable, hint, shown
from frontdesk.flows.engine.commands import Agree, Aside, Command, Decline
from frontdesk.flows.engine.driver import run_sync
from frontdesk.flows.engine.tools import filled, name_of
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.ports.errors import MessageError

MOST_STAGES = 2000  # each holds a database in memory
_ADMITTED_ANYWHERE = (Aside, Agree, Decline)


@frozen
class Case:
    line: int
    row: Row
    stage: Stage
    labels: tuple[tuple[Command, ...], ...]
    consequences: tuple[Consequence, ...]  # of the labels that hold commands


@contextmanager
def open_cases(path: FilePath, open_desk: OpenDesk, encoding: str | None = None) -> Iterator[list[Case]]:
    """Raises `FileProblems`, which names the bad lines."""
    report, cases = Report(path), []
    stages: dict[str, Stage] = {}
    with ExitStack() as databases:
        for line, row in read_lines(report, ROW, encoding, Decimal):
            start = repr((row.flow, row.step, row.before, row.at))
            if start not in stages and len(stages) == MOST_STAGES:
                message = f"Rows may start from at most {MOST_STAGES:,} different places. Split the file."
                raise report.fatal(message, f"line {line}")
            try:
                if start not in stages:
                    stages[start] = reach(row, open_desk, databases)
                cases.append(run_sync(_case(line, row, stages[start])))
            except (Unreadable, MessageError) as error:
                report.refuse(f"line {line}", str(error))
        report.close()
        yield cases


async def _case(line: int, row: Row, stage: Stage) -> Case:
    labels = tuple(tuple(call.command(stage.desk) for call in label) for label in row.labels)
    consequences = []
    for label in filter(None, labels):
        trial = Trial(stage.draft(row.message))
        await trial.apply(label, check=_check)
        consequences.append(trial.consequence)
    return Case(line, row, stage, labels, tuple(consequences))


async def _check(command: Command, draft: TurnState) -> None:
    """A slip in a label would count every right reading as wrong."""
    flow, name = draft.flow, name_of(type(command))
    if type(command) not in (*flow.steps[draft.step].commands, *_ADMITTED_ANYWHERE):
        raise Unreadable(f"Step {draft.step!r} does not admit {name}. To expect no act, label the row [].")
    choices = flow.choices(await draft.scene())
    for slot, value in filled(command):
        if (allowed := slot.allowed(choices)) and value not in allowed:
            advice = hint(str(value), map(str, allowed))
            raise Unreadable(f"{name}: {shown(value)} is no choice for {slot.name} here.{advice}")
