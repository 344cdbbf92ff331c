"""A flow with the ports and settings that it runs on, checked once so that no turn finds a mistake."""

from collections.abc import Mapping
from string import Formatter
from typing import Any

from attrs import frozen

from frontdesk.flows.engine.flow import Flow, GuardedFlow
from frontdesk.flows.engine.language import ENGLISH, Language
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.engine.settings import Settings
from frontdesk.flows.engine.wording import Wording
from frontdesk.ports.clock import Identifiers
from frontdesk.ports.decisions import Decisions
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import Model
from frontdesk.ports.store import Store


@frozen
class Setup:
    flow: Flow[Any, Any]
    store: Store
    ids: Identifiers
    models: Mapping[str, Model]  # by step
    decisions: Decisions | None
    settings: Settings
    wording: Wording


def check_flow(flow: Flow[Any, Any], settings: Settings) -> None:
    if not isinstance(flow, Flow):
        raise SetupError("bad_flow", f"A desk needs an instance of a Flow, not {flow!r}.")
    for needed in ("name", "purpose", "start", "steps"):
        if not hasattr(flow, needed):
            raise SetupError("bad_flow", f"{type(flow).__name__} needs a `{needed}`.")
    onward = [name for step in flow.steps.values() for name in step.leads_to]
    for name in (flow.step(flow.start), *onward, *flow.step_models, *settings.rephrase):
        if name not in flow.steps:
            message = f"The {flow.name} flow has no step {name!r}. It has: {', '.join(flow.steps)}."
            raise SetupError("unknown_step", message)
    for step in flow.steps.values():
        for kind in step.commands:
            slots(kind)


def wording_for(flow: Flow[Any, Any], language: Language, overrides: Mapping[str, str]) -> Wording:
    sections = flow.sections if isinstance(flow, GuardedFlow) else ()
    templates = {**language.sentences("engine"), **flow.templates}
    for section in sections:
        templates |= language.sentences(section)
    spare = {name: set(values) for one in sections for name, values in ENGLISH.spare(one).items()}
    for name, template in overrides.items():
        if name not in templates:
            from difflib import get_close_matches

            near = "".join(f" Did you mean {one!r}?" for one in get_close_matches(name, templates, 1))
            raise SetupError("unknown_template", f"The {flow.name} flow has no template {name!r}.{near}")
        known = _fields(name, templates[name]) | spare.get(name, set())
        if unknown := _fields(name, template) - known:
            has = ", ".join(sorted(known)) or "none"
            raise SetupError(
                "bad_template", f"Template {name!r} has no value {min(unknown)!r}. It has: {has}."
            )
    return Wording(templates | dict(overrides), language, flow.purpose, formats_dates=bool(sections))


def _fields(name: str, template: str) -> set[str]:
    try:
        found = [piece[1:] for piece in Formatter().parse(template)]
    except ValueError as error:
        raise SetupError("bad_template", f"Template {name!r}: {error}.") from None
    # A format that does not suit its value would fail only in some later turn, perhaps after an effect.
    if any(spec or conversion for _, spec, conversion in found):
        raise SetupError("bad_template", f"Template {name!r}: a value is written {{name}}, with no : or !.")
    return {field for field, _, _ in found if field is not None}
