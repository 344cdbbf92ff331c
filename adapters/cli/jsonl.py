"""A conversation as JSON lines: one message in, one line out, whatever the message was."""

import json
import sys
from collections.abc import Iterator
from datetime import datetime
from typing import Any, BinaryIO

from frontdesk.adapters.cli.output import print_json
from frontdesk.adapters.cli.talk import Talk
from frontdesk.domain.errors import FrontdeskError
from frontdesk.flows.engine.commands import Command
from frontdesk.ports.errors import MessageError

LONGEST_LINE = 64 * 1024  # bytes: room for the longest message, with every character escaped
_KEYS = ("session", "text", "command", "signed_in", "at", "id", "reply_to")


def run_lines(talk: Talk, default_session: str) -> None:
    for number, line in enumerate(_lines(sys.stdin.buffer), 1):
        message: dict[str, Any] = {}
        try:
            message = {"session": default_session} | _parsed(line)
            session, at, message_id = message["session"], _time(message.get("at")), message.get("id")
            if "signed_in" in message:
                reply = talk.sign_in(session, message["signed_in"], at, message_id)
            else:
                reply = talk.say(session, _body(message, talk), at, message_id, message.get("reply_to"))
        except FrontdeskError as error:
            problem = {"error": f"Line {number}: {error}", "code": error.code, "line": number}
            named = message.get("session")
            print_json({"session": named if isinstance(named, str) else None, **problem})
        else:
            print_json(reply.as_dict())


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """The excess of a line that is too long is dropped as it is read."""
    while line := stream.readline(LONGEST_LINE + 1):
        rest = line
        while len(rest) > LONGEST_LINE and not rest.endswith(b"\n"):
            rest = stream.readline(LONGEST_LINE + 1)
        yield line


def _parsed(line: bytes) -> dict[str, Any]:
    if len(line) > LONGEST_LINE:
        message = f"A line can be at most {LONGEST_LINE:,} bytes, and a message 4,000 characters."
        raise MessageError("message_too_long", message)
    try:
        data = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise MessageError("bad_line", "It is not UTF-8.") from None
    except (ValueError, RecursionError):
        raise MessageError("bad_line", 'It is not JSON. A message looks like {"text": "Hi"}.') from None
    if not isinstance(data, dict) or _bodies(data) != 1:
        forms = 'whose "text" is a string, or one with a "command", or one with an email as "signed_in"'
        raise MessageError("bad_line", f"A message is an object {forms}.")
    # A misspelt "id" or "reply_to" would silently lose its protection.
    if unknown := [key for key in data if key not in _KEYS]:
        raise MessageError("bad_line", f"{unknown[0][:40]!r} is not a key. There are: {', '.join(_KEYS)}.")
    return {
        key: str(value) if type(value) is int else value for key, value in data.items() if value is not None
    }


def _bodies(data: dict[str, Any]) -> int:
    return isinstance(data.get("text"), str) + ("command" in data) + (data.get("signed_in") is not None)


def _body(message: dict[str, Any], talk: Talk) -> str | Command:
    command = message.get("command")
    if command is None and "text" in message:
        return str(message["text"])
    if not isinstance(command, dict) or not command.keys() <= {"name", "arguments"}:
        raise MessageError("bad_line", 'A "command" is an object with a "name" and its "arguments".')
    return talk.desk.command(command.get("name", ""), command.get("arguments", {}))


def _time(text: object) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(str(text))
    except ValueError:
        raise MessageError("bad_time", '"at" is a time such as 2027-07-15T09:00:00-07:00.') from None
