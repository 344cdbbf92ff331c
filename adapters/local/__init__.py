"""The local model: a small sentence encoder on the CPU. Its libraries are loaded only when it is opened."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from frontdesk.adapters.local.hub import DEFAULT, files_of
from frontdesk.adapters.models.setup import require_extra
from frontdesk.flows.engine.example_reader import Scorer
from frontdesk.flows.engine.language import Language
from frontdesk.ports.errors import SetupError


def is_local(spec: object) -> bool:
    return isinstance(spec, str) and spec.strip().partition(":")[0] == "local"


def split_local(spec: Any) -> tuple[str | None, Any]:
    """The local model's name, and the chat models that follow it. Either may be None."""
    entries = spec if isinstance(spec, Sequence) and not isinstance(spec, str) else [spec]
    if any(map(is_local, entries[1:])):
        raise SetupError("bad_model", "The local model reads before any other, so name it first, and once.")
    if entries and is_local(entries[0]):
        return entries[0], list(entries[1:]) or None
    return None, spec


def is_english_only(spec: str) -> bool:
    return spec.strip().partition(":")[2] in ("", DEFAULT)


def open_local(spec: str, language: Language | None = None) -> Scorer:
    """From "local", "local:NAME" or "local:FOLDER". Desks that name the same one share it."""
    name = spec.strip().partition(":")[2]
    if not name and language is not None and language.code != "en":
        message = "The default local model reads only English. Name a multilingual one, as local:NAME."
        raise SetupError("bad_model", message)
    for module in ("onnxruntime", "tokenizers", "huggingface_hub"):
        require_extra("local", module, "The local model")
    return _opened(name or DEFAULT)


@cache
def _opened(name: str) -> Scorer:
    files = files_of(name)
    from frontdesk.adapters.local.classifier import Classifier
    from frontdesk.adapters.local.encoder import Encoder

    return Classifier(Encoder(*files))
