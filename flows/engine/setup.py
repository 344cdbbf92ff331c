"""A flow with the ports and settings that it runs on, checked once so that no turn finds a mistake."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from attrs import field, frozen

from frontdesk.flows.engine.example_reader import ExampleReader
from frontdesk.flows.engine.flow import Flow
from frontdesk.flows.engine.language import ENGLISH, Language, open_language, packaged_codes
from frontdesk.flows.engine.language_check import (
    faults_in,
    refuse,
    sentence_faults,
    template_fault,
)
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.engine.settings import Settings
from frontdesk.flows.engine.wording import Wording, values_given
from frontdesk.ports.clock import Identifiers
from frontdesk.ports.decisions import Decisions
from frontdesk.ports.errors import MessageError, SetupError, check_port
from frontdesk.ports.model import Model
from frontdesk.ports.store import Store
from frontdesk.ports.tickets import Tickets

_SHARED = ("engine", "guidance", "takeover")  # the sections that every flow has


@frozen
class Setup:
    flow: Flow[Any, Any]
    store: Store
    ids: Identifiers
    models: Mapping[str, Model]  # by step
    decisions: Decisions | None
    settings: Settings
    wording: Wording  # in the desk's own language
    local_readers: Mapping[str, ExampleReader] = field(factory=dict)  # by step
    _others: dict[str, Wording] = field(factory=dict, init=False)  # each is made when it is first used

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """The desk's own, and the other packaged ones unless it has words that only its own has."""
        flow, own, settings = self.flow, self.wording.language, self.settings
        english = [
            pair for section in (*_SHARED, *flow.sections) for pair in ENGLISH.sentences(section).items()
        ]
        purposes = [text for name, text in english if name.startswith("purpose.")]
        is_translated = flow.templates.items() <= {*english} and flow.purpose in purposes
        is_open = is_translated and own.is_packaged and not (settings.templates or settings.rephrase)
        return (own.code, *(code for code in packaged_codes() if is_open and code != own.code))

    def check_language(self, code: object) -> None:
        """A message's word for a language is only ever looked up in this list."""
        if code is not None and code not in self.languages:
            why = " It has sentences of its own, which are in no other." * (len(self.languages) == 1)
            message = f"This desk speaks {', '.join(self.languages)}, and not {repr(code)[:40]}.{why}"
            raise MessageError("unknown_language", message)

    def wording_in(self, code: str | None) -> Wording:
        """A stored session may name a language that the desk no longer has. It then gets the desk's own."""
        if code is None or code == self.wording.language.code or code not in self.languages:
            return self.wording
        if code not in self._others:
            self._others[code] = wording_for(self.flow, open_language(code), {})
        return self._others[code]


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
    for kind in flow.all_commands():
        slots(kind)
    if flow.tickets is not None:
        check_port(flow.tickets, Tickets)


def wording_for(flow: Flow[Any, Any], language: Language, overrides: Mapping[str, str]) -> Wording:
    """From the weakest: the language's sentences, the flow's own, a user's file for the flow, `overrides`."""
    sections = flow.sections
    english: dict[str, str] = {}
    templates: dict[str, str] = {}
    spare: dict[str, Sequence[str]] = {}
    for section in (*_SHARED, *sections):
        english |= ENGLISH.sentences(section)
        templates |= language.sentences(section)
        spare |= ENGLISH.spare(section)
    own = {"purpose": flow.purpose, **flow.templates}
    originals = english | own
    templates |= {name: text for name, text in own.items() if text != english.get(name)}
    for name in (f"purpose.{section}" for section in sections):
        if english.get(name) == flow.purpose:
            templates["purpose"] = templates.get(name, flow.purpose)
    if not language.is_packaged:
        users = language.users_sentences(flow.name)
        faults = faults_in(language, (*_SHARED, *sections))
        refuse([*faults, *sentence_faults(language, flow.name, users, originals, spare)])
        templates |= users
    for name, template in overrides.items():
        if name not in templates:
            from difflib import get_close_matches

            near = "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, templates, 1))
            raise SetupError("unknown_template", f"The {flow.name} flow has no template {name!r}.{near}")
        given = values_given(originals.get(name, templates[name])) | set(spare.get(name, ()))
        if fault := template_fault(template, given):
            raise SetupError("bad_template", f"Template {name!r} {fault}")
    return Wording(templates | dict(overrides), language, flow.purpose)


def check_rephrasing(language: Language, settings: Settings) -> None:
    if settings.rephrase and not language.has_rules:
        message = "A model's rewording can be checked only in English, so leave `rephrase` empty."
        raise SetupError("cannot_rephrase", message)
