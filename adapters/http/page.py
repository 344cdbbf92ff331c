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
from frontdesk.flows.engine.language import ENGLISH, open_language
from frontdesk.flows.engine.language_check import faults_in, refuse

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@frozen
class Hint:
    """A message that the page offers to send for a customer who has not said anything yet."""

    text: str
    note: str = ""


class Page:
    """Its labels are in the first desk's language, or in the one that `?language=` names."""

    def __init__(self, desks: Sequence[Engine]) -> None:
        self._desks = [desk for desk in desks if isinstance(desk, Desk)]
        self._own = self._desks[0].wording.language if self._desks else ENGLISH
        if not self._own.is_packaged:
            refuse(faults_in(self._own, ["page"]))

    @property
    def languages(self) -> list[str]:
        """Those that every desk has."""
        listed = [desk.languages for desk in self._desks]
        return [code for first in listed[:1] for code in first if all(code in codes for codes in listed)]

    def labels(self, code: str | None) -> dict[str, str]:
        if code is not None and code not in self.languages:
            detail = f"This chat speaks {', '.join(self.languages)}, and not {code[:40]!r}."
            raise Problem(400, "unknown_language", detail)
        language = self._own if code in (None, self._own.code) else open_language(code or "")
        return language.sentences("page") | {"lang": language.locale.replace("_", "-")}

    def index(self, request: Request, **more: str) -> bytes:
        """`more` reaches the page's scripts among its words."""
        code = request.query_params.get("language")
        words = self.labels(code) | more | ({"language": code} if code else {})
        words |= {f"purpose.{desk.flow.name}": desk.wording_in(code).purpose for desk in self._desks}
        values = {name: escape(text) for name, text in (words | {"words": json.dumps(words)}).items()}
        return static_files()["index.html"].decode().format_map(values).encode()

    async def get(self, request: Request) -> Response:
        name = request.path_params.get("file", "index.html")
        return file_among({name: self.index(request)} if name == "index.html" else static_files(), name)


def file_among(files: Mapping[str, bytes], name: str, headers: Mapping[str, str] | None = None) -> Response:
    if name not in files:
        raise Problem(404, "not_found", "There is no such file.")
    return Response(files[name], headers=headers, media_type=_TYPES[Path(name).suffix])


@cache
def static_files(folder: str = "static") -> dict[str, bytes]:
    paths = (Path(__file__).parent / folder).iterdir()
    return {path.name: path.read_bytes() for path in paths if path.suffix in _TYPES}
