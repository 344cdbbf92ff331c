"""A message on its way in, checked before anything is loaded."""

from collections.abc import Callable
from datetime import datetime

from attrs import frozen

from frontdesk.flows.engine.commands import Command
from frontdesk.ports.errors import MessageError
from frontdesk.ports.store import Record, StoredTurn

LONGEST_MESSAGE = 4000
LONGEST_NAME = 200


@frozen
class Message:
    session: str
    body: str | Command
    at: datetime
    id: str | None = None
    reply_to: str | None = None
    from_host: bool = False  # the host's own command, which no step has to admit
    from_tool: bool = False  # a command that another program's model made, which confirms nothing
    client: str | None = None  # who sent it, such as an IP address
    language: str | None = None  # the session's, from this message on
    first: Command | None = None  # a tool's, which says what its command is about
    # It may refuse the message by raising, given the session and the turn that has this id already.
    vet: Callable[[Record, StoredTurn | None], None] | None = None

    def __attrs_post_init__(self) -> None:
        check_name("session", self.session)
        for what, name in (("message id", self.id), ("reply_to", self.reply_to), ("client", self.client)):
            if name is not None:
                check_name(what, name)
        if not isinstance(self.body, str | Command):
            raise MessageError(
                "bad_message", f"A message is text or a command, not {type(self.body).__name__}."
            )
        if isinstance(self.body, str) and len(self.body) > LONGEST_MESSAGE:
            message = (
                f"A message can be at most {LONGEST_MESSAGE:,} characters, and this is {len(self.body):,}."
            )
            raise MessageError("message_too_long", message)


def check_name(what: str, name: object) -> None:
    if not (isinstance(name, str) and 0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise MessageError("bad_name", f"A {what} is a string of 1 to {LONGEST_NAME} printable characters.")
