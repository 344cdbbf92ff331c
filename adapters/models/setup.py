"""Reading a provider's name, and the checks of its set-up that are cheap enough to make at once."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl

from frontdesk.ports.errors import SetupError

_OWN_URL = re.compile(r"@(?=https?://)")  # some models have an @ in their names
_URL = re.compile(r"https?://[^\s/]\S*")
_NUMBER = r"-?(0|[1-9]\d{0,8})(\.\d+)?"
_OPTIONS = {
    "temperature": _NUMBER,
    "top_p": _NUMBER,
    "presence_penalty": _NUMBER,
    "max_tokens": r"[1-9]\d{0,8}",
    "reasoning_effort": "none|minimal|low|medium|high|xhigh|max",
}


def require_extra(extra: str, module: str, name: str) -> None:
    if find_spec(module) is None:
        raise SetupError("missing_extra", f"{name} needs an extra: pip install 'frontdesk[{extra}]'")


def key_is_set(variables: Sequence[str]) -> bool:
    return any(os.environ.get(variable, "").strip() for variable in variables)


def missing_key(name: str, variable: str) -> SetupError:
    return SetupError("missing_key", f"{name} needs a key: set {variable}, or pass api_key.")


def check_url(name: str, base_url: str | None) -> None:
    if base_url is not None and not _URL.fullmatch(base_url):
        # The URL is not quoted, since it may hold a password.
        raise SetupError("bad_url", f"The base URL of {name} must look like http://localhost:8080/v1.")


def parse_name(written: str) -> tuple[str, bool, dict[str, Any]]:
    """The name in "[json:]NAME[?OPTION=VALUE&...]", whether the model calls tools, and the options."""
    name, _, query = written.removeprefix("json:").partition("?")
    options = {}
    for option, value in parse_qsl(query, keep_blank_values=True):
        if option not in _OPTIONS:
            raise SetupError("bad_option", f"{name}: the options in a name are {', '.join(_OPTIONS)}.")
        if not re.fullmatch(f"null|{_OPTIONS[option]}", value, re.ASCII):
            raise SetupError("bad_option", f"{name}: {value!r} is not a value for {option}.")
        options[option] = value if value.isalpha() and value != "null" else json.loads(value)
    return name, not written.startswith("json:"), options


def is_from(value: object, package: str, *classes: str) -> bool:
    """`isinstance`, for a package that may not be installed."""
    return any(
        kind.__name__ in classes and kind.__module__.partition(".")[0] == package
        for kind in type(value).__mro__
    )


def is_openai_client(value: object) -> bool:
    return is_from(value, "openai", "OpenAI", "AsyncOpenAI")


def is_client_and_name(value: object) -> bool:
    """Only a tuple is a pair. In a list, the name would be the model to fall back to."""
    match value:
        case tuple((client, str())):
            return is_openai_client(client)
    return False


def with_urls(spec: object, base_url: str | None) -> Iterator[tuple[Any, str | None]]:
    """Each entry of a fallback list, with the URL of "NAME@URL" apart. The first name gets `base_url`."""
    is_one = isinstance(spec, str) or is_client_and_name(spec)
    for entry in spec if isinstance(spec, Sequence) and not is_one else [spec]:
        if isinstance(entry, str):
            name, *own = _OWN_URL.split(entry.strip(), maxsplit=1)
            yield name, own[0] if own else base_url
            base_url = None
        else:
            yield entry, None
