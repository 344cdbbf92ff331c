"""A flow's transitions. One table is drawn as the diagram, and is checked as each transition is taken."""

import warnings
from collections.abc import Mapping
from typing import Any

from attrs import frozen

from frontdesk.flows.engine.flow import Flow, Step


@frozen
class CheckedStep(Step):
    """A step that lists every step it can lead to, starting over aside. A plain `Step` may list only some.

    The steps of a `group` count as one: they follow each other in any order, and share their ways in and out.
    """

    group: str | None = None


class UndeclaredTransition(RuntimeWarning):
    """It is a warning because a booking may have been made already, and the customer must still be told."""


def check_transition(flow: Flow[Any, Any], before: str, after: str) -> None:
    if before == after or not isinstance(flow.steps.get(before), CheckedStep):
        return
    start, end = _node(flow.steps, before), _node(flow.steps, after)
    if start != end and end not in _onward(flow.steps, start):
        message = f"The {flow.name} flow went from {before} to {after}, which `leads_to` does not list."
        warnings.warn(message, UndeclaredTransition, stacklevel=2)


def mermaid(flow: Flow[Any, Any]) -> str:
    steps = flow.steps
    lines = [f"[*] --> {_node(steps, flow.step(flow.start))}"]
    for node in dict.fromkeys(_node(steps, name) for name in steps):
        members = [name for name in steps if _node(steps, name) == node]
        if members != [node]:
            lines.append(f"{node}: {', '.join(members)}")
        ends = ["[*]"] if any(steps[name].final for name in members) else []
        lines += [f"{node} --> {onward}" for onward in (*_onward(steps, node), *ends)]
    return "\n    ".join(["stateDiagram-v2", *lines])


def _node(steps: Mapping[str, Step], name: str) -> str:
    """The step's box in the diagram: its group, or else itself."""
    step = steps.get(name)
    return step.group if isinstance(step, CheckedStep) and step.group else name


def _onward(steps: Mapping[str, Step], node: str) -> list[str]:
    ends = (_node(steps, to) for name in steps if _node(steps, name) == node for to in steps[name].leads_to)
    return [end for end in dict.fromkeys(ends) if end != node or node in steps]
