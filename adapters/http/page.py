"""The web chat's files, which are served as they are written, but for the words of `index.html`."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path

from attrs import frozen
from starlette.requests import Request
from starlette.responses import Response

from frontdesk.adapters.http.problems import Problem
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows.engine.engine import Engine
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.language_check import faults_in, refuse

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@frozen
class Hint:
    """A message that the page offers to send for a customer who has not said anything yet."""

    text: str
    note: str = ""


class Page:
    """Its own labels are in the language of the first desk."""

    def __init__(self, desks: Sequence[Engine]) -> None:
        wordings = {desk.flow.name: desk.wording for desk in desks if isinstance(desk, Desk)}
        language = next((wording.language for wording in wordings.values()), ENGLISH)
        if not language.is_packaged:
            refuse(faults_in(language, ["page"]))
        words = language.sentences("page") | {"lang": language.locale.replace("_", "-")}
        words |= {f"purpose.{name}": wording.purpose for name, wording in wordings.items()}
        self.words = words
        self._files = static_files() | {"index.html": self.index()}

    def index(self, **more: str) -> bytes:
        """`more` reaches the page's scripts among its words."""
        words = self.words | more
        values = {name: escape(text) for name, text in (words | {"words": json.dumps(words)}).items()}
        return static_files()["index.html"].decode().format_map(values).encode()

    async def get(self, request: Request) -> Response:
        return file_among(self._files, request.path_params.get("file", "index.html"))


def file_among(files: Mapping[str, bytes], name: str, headers: Mapping[str, str] | None = None) -> Response:
    if name not in files:
        raise Problem(404, "not_found", "There is no such file.")
    return Response(files[name], headers=headers, media_type=_TYPES[Path(name).suffix])


@cache
def static_files(folder: str = "static") -> dict[str, bytes]:
    paths = (Path(__file__).parent / folder).iterdir()
    return {path.name: path.read_bytes() for path in paths if path.suffix in _TYPES}
