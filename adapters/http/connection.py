"""The limits on a connection that no ASGI app can set, since it sees a request only after its headers."""

import asyncio
from http import HTTPStatus

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from frontdesk.adapters.http.problems import Problem, log

_LINGER_SECONDS = 1  # closing on unread bytes resets the connection, and the client could lose the refusal


class BoundedConnection(HttpToolsProtocol):
    header_bytes = 32 * 1024  # the request line and headers; likewise a chunk's size line, and trailers
    header_seconds: float = 10  # from the connection's start, or from the last response
    most_pipelined = 32

    _since_progress = 0  # bytes parsed since the end of the headers, of a piece of a body, or of a request
    _in_headers = False
    _refused = False
    _timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(self.header_seconds, self._time_out)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        """The parser keeps a header until it ends, so it is never given more than there is room for."""
        while data and not (self._refused or self.transport.is_closing()):
            room = self.header_bytes - self._since_progress
            piece, data = data[:room], data[room:]
            self._since_progress += len(piece)
            super().data_received(piece)
            if len(self.pipeline) > self.most_pipelined:
                self.transport.abort()
            elif self._since_progress >= self.header_bytes:
                detail = f"A request's line and headers can be at most {self.header_bytes:,} bytes."
                self._refuse(Problem(431, "headers_too_large", detail))

    def on_message_begin(self) -> None:
        self._in_headers = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._in_headers, self._since_progress = False, 0
        self._timer.cancel()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._since_progress = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._since_progress = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete:  # no request waits behind it
            self._timer.cancel()
            self._timer = self.loop.call_later(self.header_seconds, self._time_out)

    def _time_out(self) -> None:
        detail = f"A request's line and headers must arrive within {self.header_seconds:g} s."
        self._refuse(Problem(408, "headers_too_slow", detail))

    def _refuse(self, problem: Problem) -> None:
        self._refused = True
        self._timer.cancel()
        is_next = self._in_headers and (self.cycle is None or self.cycle.response_complete)
        if not is_next or self.transport.is_closing():  # the client would take it for another's answer
            self.transport.abort()
            return
        log.info("request", extra={"fields": {"status": problem.status, "code": problem.code}})
        response = problem.response()
        status = f"HTTP/1.1 {problem.status} {HTTPStatus(problem.status).phrase}".encode()
        headers = [*self.server_state.default_headers, *response.raw_headers, (b"connection", b"close")]
        self.transport.write(b"\r\n".join([status, *map(b": ".join, headers), b"", response.body]))
        self.transport.write_eof()
        self._timer = self.loop.call_later(_LINGER_SECONDS, self.transport.abort)
