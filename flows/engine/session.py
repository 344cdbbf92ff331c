"""What is kept of a conversation between turns, and the form in which it is stored."""

import json
from datetime import datetime
from typing import Any

from attrs import field, frozen

from frontdesk.flows.engine.flow import Flow
from frontdesk.flows.engine.guidance import NO_TROUBLE, Trouble
from frontdesk.flows.engine.memory import History
from frontdesk.flows.engine.parts import Button
from frontdesk.flows.engine.reply import NO_USAGE, Outcome, OutcomeKeys, Trace, Usage
from frontdesk.ports.codec import converter, omitting_defaults, to_json
from frontdesk.ports.errors import StoreError

FORMAT = 1


@frozen
class Pending:
    """The outbox: an effect that was decided on, with what is needed to answer the message that led to it."""

    key: str
    effect: dict[str, Any]
    since: datetime
    message_id: str
    said: str
    trace: Trace
    offer: str | None = None  # that the customer accepted
    told: str = ""  # of the effects that the same yes has made already
    committed: OutcomeKeys = ()


@frozen
class News:
    """An outcome that was settled while the customer was not looking."""

    message_id: str
    text: str
    committed: OutcomeKeys = ()


@omitting_defaults
@frozen
class Person:
    """The member of staff who has the conversation. With no `by`, the customer is waiting for one."""

    since: datetime
    ticket: str | None = None
    by: str | None = None
    name: str | None = None  # as the customer sees it
    wants_contact: bool = False  # the ticket has no way to reach the customer yet


@frozen
class Unread:
    """The staff's messages that the customer has not seen, by the versions of the first and the last."""

    since: datetime
    first: int
    last: int


@omitting_defaults
@frozen
class Session:
    state: Any
    offer: str | None = None
    outcomes: tuple[Outcome, ...] = ()
    pending: Pending | None = None
    news: News | None = None
    usage: Usage = NO_USAGE
    history: History = field(factory=History)
    asked: str | None = None  # the template of the sentence that ended the last reply
    buttons: tuple[Button, ...] = ()  # that the last reply numbered
    person: Person | None = None
    unread: Unread | None = None
    trouble: Trouble = NO_TROUBLE
    asked_for: str | None = None  # the intent of the customer's last request, for a ticket
    shown: str | None = field(default=None, kw_only=True)  # the last offer that a reply showed in full
    instructed: bool = False  # the last message was an instruction that lacked its reason
    language: str | None = None  # its code; with none, the desk's
    untold: tuple[str, ...] = ()  # the ids of the outcomes that have moved on since they were last told of


def encode(session: Session, flow: Flow[Any, Any]) -> str:
    return to_json({"format": FORMAT, "version": flow.version, **converter.unstructure(session)})


def decode(text: str, flow: Flow[Any, Any]) -> Session:
    """Raises `StoreError` for what this program cannot open. Nothing is then written over it."""
    try:
        data = json.loads(text)
        if data["format"] > FORMAT or data["version"] > flow.version:
            message = f"This {flow.name} session was saved by a newer version. Upgrade to open it."
            raise StoreError("newer_format", message)
        for version in range(data["version"], flow.version):
            if version not in flow.upgrades:
                message = (
                    f"This session is of version {version}, and the {flow.name} flow has no upgrade from it."
                )
                raise StoreError("no_upgrade", message)
            data = flow.upgrades[version](data)
        if by_step := data.get("memory"):  # each step used to have a history of its own
            turns = [turn for history in by_step.values() for turn in history.get("turns", ())]
            summary = " ".join(history["summary"] for history in by_step.values() if history.get("summary"))
            data["history"] = {"turns": turns, "summary": summary}
        state = converter.structure(data["state"], type(flow.start))
        return converter.structure(data | {"state": state}, Session)
    except (ValueError, KeyError, TypeError) as error:
        message = (
            f"A stored {flow.name} session does not fit the flow's state ({type(error).__name__}: {error}). "
            "If the state has changed shape, raise the flow's version and give it an upgrade."
        )
        raise StoreError("unreadable_session", message) from error
