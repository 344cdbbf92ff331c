"""A conversation in the terminal."""

import io
import logging
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from frontdesk.adapters.cli.layout import fitted
from frontdesk.adapters.cli.output import printable, styled
from frontdesk.adapters.cli.talk import Talk
from frontdesk.flows.engine.parts import Text, plain
from frontdesk.flows.engine.reply import Reply
from frontdesk.ports.errors import MessageError, StoreError

_MARGIN = " " * len("desk> ")


def converse(talk: Talk, session: str, signed_in: str | None = None) -> None:
    """Until Ctrl-D, or until the customer says goodbye."""
    with _each_cause_once():
        if signed_in:
            reply = talk.sign_in(session, signed_in)
        else:
            reply = talk.say(session, "repeat" if talk.desk.exists(session) else "Hello")
    _show(reply)
    while (text := ask("you>  ")) is not None:
        if not text.strip():
            continue
        try:
            # Someone else may be writing to this session, and a yes must answer what is on this screen.
            with _each_cause_once():
                reply = talk.say(session, text, reply_to=reply.offer)
        except (MessageError, StoreError) as error:
            print(styled(f"{_MARGIN}{printable(str(error))}\n", "red"))
            continue
        _show(reply)
        if {"name": "aside", "arguments": {"kind": "goodbye"}} in reply.trace.commands:
            return


def ask(prompt: str) -> str | None:
    """A line from the keyboard, with editing and history; None at the end of input."""
    with suppress(ImportError):  # Windows has its own line editing
        import readline  # noqa: F401
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors != "replace":
        sys.stdin.reconfigure(errors="replace")
    try:
        text = input(prompt)
    except EOFError:
        print()
        return None
    if not sys.stdin.isatty():
        print(printable(text))  # so that a piped conversation reads as a transcript
    return text


def _show(reply: Reply) -> None:
    width = max(shutil.get_terminal_size().columns - len(_MARGIN), 20)
    reworded = reply.text != plain(reply.parts)
    lines = [
        line for part in ((Text(reply.text),) if reworded else reply.parts) for line in fitted(part, width)
    ]
    print(styled("desk>", "cyan"), printable(f"\n{_MARGIN}".join(lines)), end="\n\n", flush=True)


@contextmanager
def _each_cause_once() -> Iterator[None]:
    """A model's failure is logged for each attempt, and again for the turn. A person needs it once."""
    told: list[str] = []

    def is_news(record: logging.LogRecord) -> bool:
        cause = str(record.args[-1]) if record.args and isinstance(record.args, tuple) else str(record.msg)
        for known in told:
            cause = cause.replace(known, "")
        if cause := cause.strip():
            told.append(cause)
        return bool(cause)

    log, handler = logging.getLogger("frontdesk"), logging.StreamHandler()
    handler.addFilter(is_news)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
