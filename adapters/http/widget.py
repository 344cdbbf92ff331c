"""The chat on a shop's own site: the script that the shop includes, and the page that the script frames."""

import json
import re
from collections.abc import Collection
from functools import cached_property

from starlette.requests import Request
from starlette.responses import Response

from frontdesk.adapters.http.gate import policy
from frontdesk.adapters.http.page import Page, static_files
from frontdesk.ports.errors import SetupError

# As a browser writes an origin, which leaves out the default port.
_ORIGIN = re.compile(r"(?!http://.*:80$|https://.*:443$)https?://[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?")
_LAUNCHER = ("lang", "title", "open", "close", "unread")


class Widget:
    def __init__(self, page: Page, origins: Collection[str]) -> None:
        for origin in [None] if isinstance(origins, str) else origins:
            if not (isinstance(origin, str) and _ORIGIN.fullmatch(origin)):
                message = (
                    "The widget takes a list of origins such as https://shop.example.com: lower case, with "
                    f"no path, wildcard or default port. It was given {origin or origins!r}."
                )
                raise SetupError("bad_origin", message)
        self._headers = {"Content-Security-Policy": policy(" ".join(origins))}
        self._page, self._origins = page, list(origins)

    @cached_property
    def _script(self) -> str:
        """It holds the launcher's labels in each language, and under "" in the page's own."""
        labels = {code: self._page.labels(code or None) for code in ("", *self._page.languages)}
        launchers = {code: {name: words[name] for name in _LAUNCHER} for code, words in labels.items()}
        served = json.dumps({"origins": self._origins, "launchers": launchers})
        return static_files()["loader.js"].decode().replace("{/* served */}", served)

    async def script(self, request: Request) -> Response:
        return Response(self._script, media_type="text/javascript")

    async def frame(self, request: Request) -> Response:
        page = self._page.index(request, origins=" ".join(self._origins))
        return Response(page, headers=self._headers, media_type="text/html")
