"""A flow's steps, drawn as a Mermaid diagram."""

from typing import Any

from frontdesk.flows.engine.flow import Flow


def mermaid(flow: Flow[Any, Any]) -> str:
    box_of = {name: step.group or name for name, step in flow.steps.items()}
    lines = [f"[*] --> {box_of[flow.step(flow.start)]}"]
    for box in dict.fromkeys(box_of.values()):
        steps = {name: step for name, step in flow.steps.items() if box_of[name] == box}
        if [*steps] != [box]:
            lines.append(f"{box}: {', '.join(steps)}")
        onward = dict.fromkeys(box_of[name] for step in steps.values() for name in step.leads_to)
        ends = ["[*]"] if any(step.final for step in steps.values()) else []
        lines += [f"{box} --> {end}" for end in (*onward, *ends) if end != box or box in steps]
    return "\n    ".join(["stateDiagram-v2", *lines])
