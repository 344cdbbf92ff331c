"""Chat models. A provider's library is loaded only when it is first asked something."""

from collections.abc import Sequence
from typing import cast

from frontdesk.adapters.models.failover import Fallback, Retry
from frontdesk.adapters.models.litellm import LiteLLM
from frontdesk.adapters.models.setup import with_urls
from frontdesk.ports.errors import SetupError
from frontdesk.ports.model import Model, ModelSpec

__all__ = ["Fallback", "LiteLLM", "Retry", "open_model"]


def open_model(spec: ModelSpec, *, base_url: str | None = None) -> Model:
    """The model that `[json:]provider/model[?options][@URL]` names, or a fallback list.

    In place of a name may stand `(openai_client, "name")`, a Pydantic AI model or a LangChain chat model.
    A `Model` is returned as it is. `base_url` belongs to the first name alone, so that no other provider's
    key is sent there.
    """
    if not isinstance(spec, Sequence) and hasattr(spec, "complete"):
        return cast(Model, spec)
    entries = list(with_urls(spec, base_url))
    if any(isinstance(item, str) and item.partition(":")[0] == "local" for item, _ in entries):
        raise SetupError("bad_model", "The local model is not a chat model, which is what is needed here.")
    return Fallback(*(LiteLLM.named(item, url) if isinstance(item, str) else item for item, url in entries))
