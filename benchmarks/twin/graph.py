"""The graph, in the fewest nodes that can resume a booking after a crash:

    START -> respond -> END        an ordinary turn
                \\-> act -> END     a turn that books

LangGraph's guide gives a call to the outside world a node of its own, and allows the rest to be merged.
Each message is one `invoke` on the session's thread. What the nodes compute is in work.py.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

from attrs import frozen
from langgraph.channels import DeltaChannel, UntrackedValue
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph, add_messages
from langgraph.types import Command, Durability

from benchmarks.twin.work import Case, Said, Work
from frontdesk.flows.engine.reply import Reply
from frontdesk.ports.clock import Clock
from frontdesk.ports.codec import converter

Json = dict[str, Any]


def _appended(messages: list[Json], writes: Sequence[list[Json]]) -> list[Json]:
    return [*messages, *(message for write in writes for message in write)]


class Turn(TypedDict, total=False):
    case: Json  # LangGraph cannot store attrs classes, so it gets plain data from frontdesk's own codec
    said: Annotated[Json, UntrackedValue]  # the input and the output are not worth a checkpoint's time
    reply: Annotated[Reply | None, UntrackedValue]


class AllMessages(Turn):
    """As `MessagesState` has it: each checkpoint holds the whole conversation."""

    messages: Annotated[list[Any], add_messages]


class DeltaMessages(Turn):
    messages: Annotated[list[Json], DeltaChannel(_appended)]


class LastMessages(Turn):
    """Each checkpoint holds its own exchange alone. The transcript is in `get_state_history`."""

    messages: list[Json]


@frozen
class Variant:
    state: type[Turn]
    durability: Durability


VARIANTS = {
    "tuned": Variant(LastMessages, "exit"),
    "DeltaChannel": Variant(DeltaMessages, "exit"),
    "sync": Variant(AllMessages, "sync"),
    "default": Variant(AllMessages, "async"),
}


class Twin:
    def __init__(self, work: Work, variant: Variant, saver: BaseCheckpointSaver[Any], clock: Clock) -> None:
        self.flow = work.flow
        self._work, self._clock, self._durability = work, clock, variant.durability
        graph = StateGraph(variant.state)
        graph.add_node("respond", self._respond)
        graph.add_node("act", self._act)
        graph.add_edge(START, "respond")
        # "exit" commits once a run, as frontdesk does once a turn. frontdesk also commits its intent before
        # an effect, and a pause before `act` buys the same without a cost to any other turn.
        pauses = ["act"] if variant.durability == "exit" else None
        self._graph = graph.compile(saver, interrupt_before=pauses)

    def send(
        self, session: str, text: str, message_id: str | None = None, reply_to: str | None = None
    ) -> Reply:
        """LangGraph has no notion of a message that was answered before, so `message_id` goes unused."""
        said = Said(session, text, self._clock.now(), reply_to)
        return self._invoke(session, {"said": converter.unstructure(said)}) or self.resume(session)

    def resume(self, session: str) -> Reply:
        """Go on from the last checkpoint, after the pause or after a crash."""
        reply = self._invoke(session, None)
        assert reply is not None
        return reply

    def _invoke(self, session: str, given: Turn | None) -> Reply | None:
        output = self._graph.invoke(
            given,
            {"configurable": {"thread_id": session}},
            durability=self._durability,
            output_keys=["reply"],
            version="v2",  # the older form also streams each update
        )
        return output.value.get("reply") if output.value else None

    def _respond(self, state: Turn) -> Command[Literal["act"]]:
        case = converter.structure(state["case"], Case) if "case" in state else Case()
        if case.intent is not None:  # a crash left it, and new input would make LangGraph drop the task
            return Command(goto="act")
        said = converter.structure(state["said"], Said)
        case, reply = self._work.respond(case, said)
        if reply is None:
            return Command(update={"case": converter.unstructure(case)}, goto="act")
        return Command(update=_answered(case, said.text, reply))

    def _act(self, state: Turn) -> Json:
        case = converter.structure(state["case"], Case)
        assert case.intent is not None
        settled, reply = self._work.act(case, case.intent)
        return _answered(settled, case.intent.said.text, reply)


def _answered(case: Case, text: str, reply: Reply) -> Json:
    messages = [{"role": "user", "content": text}, {"role": "assistant", "content": reply.text}]
    return {"case": converter.unstructure(case), "messages": messages, "reply": reply}


def saver_for(path: Path | None, pragmas: Mapping[str, object]) -> BaseCheckpointSaver[Any]:
    if path is None:
        return InMemorySaver()
    from langgraph.checkpoint.sqlite import SqliteSaver

    connection = sqlite3.connect(path, check_same_thread=False)
    for name, value in pragmas.items():
        connection.execute(f"PRAGMA {name} = {value}")
    saver = SqliteSaver(connection)
    saver.setup()
    return saver
