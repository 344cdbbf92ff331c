"""What a tool gives a model, and the quote that a host is given. Neither has a table drawn in text."""

from collections.abc import Sequence
from typing import Any

from attrs import field, fields, frozen

from frontdesk.adapters.tools.functions import Result, ToolSpec, blank
from frontdesk.domain.money import Money
from frontdesk.flows.engine.parts import Buttons, Part, Table, plain
from frontdesk.flows.engine.reply import Reply
from frontdesk.flows.jobs.itemising import QuotedRequest, totals


@frozen
class HeldQuote(Reply):
    """A quote that waits for a yes. Its `text` is for the customer, and its `offer` is the token."""

    requests: tuple[QuotedRequest, ...] = field(default=(), kw_only=True)

    @classmethod
    def of(cls, reply: Reply, requests: tuple[QuotedRequest, ...]) -> "HeldQuote":
        return cls(**{part.name: getattr(reply, part.name) for part in fields(Reply)}, requests=requests)

    @property
    def refunded(self) -> tuple[Money, ...]:
        """The total that a yes would refund, in each currency."""
        return totals(self.requests, "refund")

    @property
    def due(self) -> tuple[Money, ...]:
        """The total that a yes would charge, in each currency."""
        return totals(self.requests, "charge")


def result(status: str, parts: Sequence[Part] = (), **more: object) -> Result:
    """It lacks the session's name, which is a credential."""
    tables = (part for part in parts if isinstance(part, Table))
    rows = [dict(zip(table.header, row, strict=True)) for table in tables for row in table.rows]
    return blank(status, plain(part for part in parts if not isinstance(part, Table))) | {
        "rows": rows,
        **more,
    }


def choices(parts: Sequence[Part], specs: Sequence[ToolSpec], account: str | None) -> list[dict[str, Any]]:
    """The buttons that are calls of these tools. One that must name an account names the one spoken of."""
    tools, calls = {spec.name: spec for spec in specs}, []
    for button in (button for part in parts if isinstance(part, Buttons) for button in part.buttons):
        if spec := tools.get(button.command["name"]):
            given = {spec.account_field: account, **button.command["arguments"]}
            arguments = {slot.name: given[slot.name] for slot in spec.fields if slot.name in given}
            calls.append({"label": button.label, "tool": spec.name, "arguments": arguments})
    return calls


def held(quote: HeldQuote) -> dict[str, Any]:
    figures = {name: quote.state[name] for name in ("amount", "currency", "expires")}
    return {"token": quote.offer, **figures, **priced(quote.requests)}


def priced(requests: Sequence[QuotedRequest]) -> dict[str, Any]:
    return {
        "requests": [
            {
                "id": request.id,
                "job": request.job,
                "account": request.account,
                "name": request.name,
                "amount": request.amount.as_dict() if request.amount is not None else None,
                "direction": request.direction,
                "lines": [{"label": label, **amount.as_dict()} for label, amount in request.lines],
            }
            for request in requests
        ],
        "refunded": [total.as_dict() for total in totals(requests, "refund")],
        "due": [total.as_dict() for total in totals(requests, "charge")],
    }
