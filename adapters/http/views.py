"""What a client is shown. Costs and traces are for the engineer, so they go out only under `inspect`."""

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import asdict

from frontdesk.adapters.http.page import Hint
from frontdesk.domain.currencies import DIGITS
from frontdesk.domain.money import Money
from frontdesk.flows.engine.engine import Engine, PastTurn
from frontdesk.flows.engine.flow import Flow
from frontdesk.flows.engine.parts import Button, Buttons, Cards
from frontdesk.flows.engine.reply import Reply
from frontdesk.ports.store import Record

Json = dict[str, Any]
_STANDING = ("session", "step", "completed", "state", "outcomes", "offer", "intent")


def flow_view(desk: Engine, hints: Sequence[Hint]) -> Json:
    flow = desk.flow
    steps = [
        {"name": name, "leads_to": step.leads_to, "final": step.final} for name, step in flow.steps.items()
    ]
    return {
        "name": flow.name,
        "purpose": flow.purpose,
        "languages": desk.languages,
        "start": flow.step(flow.start),
        "steps": steps,
        "hints": [asdict(hint) for hint in hints],
    }


def reply_view(reply: Reply, inspect: bool) -> Json:
    view = reply.as_dict()
    if inspect:
        view["trace"] = asdict(reply.trace) | {"verdict": _with_amounts(reply.trace.verdict)}
    else:
        del view["usage"]
    return view


def turn_view(turn: PastTurn, inspect: bool) -> Json:
    trace = turn.reply.trace
    return {
        "at": turn.at.isoformat(),
        "source": trace.reader if trace.reader in ("button", "host", "staff") else "text",
        "version": turn.version,
        "event": trace.commands[0]["name"] if trace.reader == "staff" else None,
        "said": turn.said,
        "command": trace.commands[0] if trace.reader == "button" else None,
        "reply": reply_view(turn.reply, inspect),
    }


def buttons_of(reply: Reply) -> Iterator[Button]:
    """Away from its card, "Book" needs the card's title."""
    for part in reply.parts:
        if isinstance(part, Buttons):
            yield from part.buttons
        for card in part.cards if isinstance(part, Cards) else ():
            if card.button:
                yield Button(f"{card.button.label}: {card.title}", card.button.command)


def standing_view(flow: Flow[Any, Any], record: Record, turns: int, reply: Reply | None) -> Json:
    """As of the last reply: what time has done since is applied by the next message."""
    opening = Reply(record.session, "", flow.step(flow.start), state=flow.view(flow.start))
    last = (reply or opening).as_dict()
    return {key: last[key] for key in _STANDING} | {"pending": record.pending, "turns": turns}


def _with_amounts(stored: object) -> object:
    """An amount is stored as its minor units and its currency, and 28900 would be taken for dollars."""
    match stored:
        case [int(minor), str(currency)] if currency in DIGITS:
            return str(Money(minor, currency))
        case [*values]:
            return [_with_amounts(value) for value in values]
        case {**named}:
            return {name: _with_amounts(value) for name, value in named.items()}
    return stored
