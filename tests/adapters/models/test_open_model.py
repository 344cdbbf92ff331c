import subprocess
import sys

import pytest

from frontdesk.adapters.decisions import open_decisions
from frontdesk.adapters.models import Fallback, LiteLLM, open_model
from frontdesk.ports.errors import SetupError


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for owner in ("OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE", "TYPESAFE"):
        monkeypatch.delenv(f"{owner}_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)


def test_a_model_is_kept_as_it_is_and_names_get_retries():
    own = LiteLLM("ollama/qwen3")
    assert open_model(own) is own
    listed = open_model(["json:openai/tiny@http://user:password@127.0.0.1:8080/v1", own])
    assert isinstance(listed, Fallback)
    assert repr(listed) == "Fallback('openai/tiny, ollama/qwen3')"


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("anthropic/claude-haiku-4-5", "set ANTHROPIC_API_KEY"),
        ("gemini/gemini-2.5-flash", "set GEMINI_API_KEY"),
        (["ollama/qwen3", "json:openai/gpt-4.1"], "set OPENAI_API_KEY"),
        ("claude", "with its provider"),
        ("", "with its provider"),
        ("openai/", "with its provider"),
        ("openai/tiny@http://", "must look like"),
        ("ollama/qwen3?think=false", "options in a name are temperature"),
        ("ollama/qwen3?temperature=warm", "'warm' is not a value for temperature"),
        ("ollama/qwen3?max_tokens", "is not a value for max_tokens"),
        ([], "at least one"),
        (42, "int has none"),
    ],
)
@pytest.mark.parametrize("opener", [open_model, open_decisions])
def test_a_faulty_name_is_refused_at_once_with_advice(opener, spec, advice):
    with pytest.raises(SetupError, match=advice):
        opener(spec)


@pytest.mark.parametrize(
    ("spec", "module", "extra"), [("ollama/qwen3", "litellm", "litellm"), ("jev", "typesafe_sdk", "jev")]
)
def test_a_missing_extra_says_what_to_install(monkeypatch, spec, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SetupError, match=rf"pip install 'frontdesk\[{extra}\]'"):
        open_decisions(spec)


def test_streaming_is_refused_at_once():
    with pytest.raises(SetupError, match="leave out `stream`"):
        LiteLLM("ollama/qwen3", stream=True)


def test_naming_providers_loads_none_of_their_libraries(monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "key")
    program = (
        "import sys; from frontdesk.adapters.decisions import open_decisions as o; o(['jev', 'ollama/x']);"
        "print({'litellm', 'typesafe_sdk', 'httpx', 'asyncio'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
