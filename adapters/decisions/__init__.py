"""Decision providers: typed questions in, probabilities out."""

from collections.abc import Sequence
from typing import Any, cast

from frontdesk.adapters.decisions.chat import ModelDecisions
from frontdesk.adapters.decisions.fallback import FallbackDecisions
from frontdesk.adapters.decisions.jev import Jev
from frontdesk.adapters.decisions.local import LocalDecisions
from frontdesk.adapters.local import is_local
from frontdesk.adapters.models.clients import adapted
from frontdesk.adapters.models.litellm import LiteLLM
from frontdesk.adapters.models.setup import with_urls
from frontdesk.ports.decisions import Decisions
from frontdesk.ports.model import ModelSpec

__all__ = ["FallbackDecisions", "Jev", "ModelDecisions", "open_decisions"]


def open_decisions(
    spec: Decisions | ModelSpec | Sequence[Decisions | ModelSpec], *, base_url: str | None = None
) -> Decisions:
    """From "jev", "jev/MODEL", "local", "local:NAME", a chat model as `open_model` takes it, or a list."""
    if is_local(spec):
        return _provider(spec, None)
    if not isinstance(spec, Sequence) and (hasattr(spec, "decide") or hasattr(spec, "complete")):
        return _provider(spec, None)
    return FallbackDecisions(*(_provider(entry, url) for entry, url in with_urls(spec, base_url)))


def _provider(entry: Any, base_url: str | None) -> Decisions:
    if is_local(entry):
        return LocalDecisions(entry)
    if isinstance(entry, str):
        provider, _, model = entry.partition("/")
        if provider == "jev":
            return Jev(model or None, base_url=base_url)
        return ModelDecisions(LiteLLM.named(entry, base_url))
    entry = adapted(entry)
    is_chat_model = hasattr(entry, "complete") and not hasattr(entry, "decide")
    return ModelDecisions(entry) if is_chat_model else cast(Decisions, entry)
