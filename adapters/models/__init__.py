"""Chat models. A provider's library is loaded only when it is first asked something."""

from collections.abc import Sequence

from frontdesk.adapters.models.failover import Fallback, Retry
from frontdesk.adapters.models.litellm import LiteLLM
from frontdesk.adapters.models.setup import with_urls
from frontdesk.ports.model import Model

__all__ = ["Fallback", "LiteLLM", "Retry", "open_model"]


def open_model(spec: Model | str | Sequence[Model | str], *, base_url: str | None = None) -> Model:
    """The model that "[json:]provider/model[@URL]" names, or a fallback list. A model is returned as it is.

    `base_url` belongs to the first name alone, so that no other provider's key is sent there.
    """
    if not isinstance(spec, Sequence) and hasattr(spec, "complete"):
        return spec
    entries = with_urls(spec, base_url)
    return Fallback(*(LiteLLM.named(item, url) if isinstance(item, str) else item for item, url in entries))
