"""The chat on a shop's own site: the script that the shop includes, and the page that the script frames."""

import json
import re
from collections.abc import Collection

from starlette.requests import Request
from starlette.responses import Response

from frontdesk.adapters.http.gate import policy
from frontdesk.adapters.http.page import Page, static_files
from frontdesk.ports.errors import SetupError

# As a browser writes an origin, which leaves out the default port.
_ORIGIN = re.compile(r"(?!http://.*:80$|https://.*:443$)https?://[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?")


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
        self._frame = page.index(origins=" ".join(origins))
        words = {name: page.words[name] for name in ("lang", "title", "open", "close", "unread")}
        served = json.dumps({"origins": list(origins), "words": words})
        self._script = static_files()["loader.js"].decode().replace("{/* served */}", served)

    async def script(self, request: Request) -> Response:
        return Response(self._script, media_type="text/javascript")

    async def frame(self, request: Request) -> Response:
        return Response(self._frame, headers=self._headers, media_type="text/html")
