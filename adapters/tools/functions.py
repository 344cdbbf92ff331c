"""A command as a plain typed function, whose signature and docstring make a tool in any framework."""

import dataclasses
from collections.abc import Callable, Coroutine
from datetime import date
from decimal import Decimal
from functools import cache
from inspect import Parameter, Signature
from typing import Any, Literal

import attrs

from frontdesk.flows.engine.driver import run_async, run_sync
from frontdesk.flows.engine.schemas import SCALARS, Slot, slots

Result = dict[str, Any]
Handler = Callable[[dict[str, Any]], Coroutine[Any, Any, Result]]
# Both travel as text, so that no amount passes through a float.
_AS_TEXT = {Decimal: 'a number as a string, such as "12.30"', date: "YYYY-MM-DD"}


class BadCall(Exception):
    """It is given back as a result, since most frameworks end the run on an exception."""


def blank(status: str, text: str) -> Result:
    lists: Result = {name: [] for name in ("rows", "choices", "outcomes", "committed")}
    return {"status": status, "code": None, "text": text, "quote": None, **lists}


@attrs.frozen
class ToolSpec:
    name: str
    about: str
    handle: Handler  # is given the arguments in JSON's own types, unchecked
    fields: tuple[Slot, ...] = ()
    only_reads: bool = False
    is_idempotent: bool = True
    account_field: str | None = None

    async def _answer(self, arguments: dict[str, Any]) -> Result:
        try:
            return await self.handle(_plain(arguments))
        except BadCall as error:
            return blank("invalid", str(error))

    def function(self, *, is_async: bool) -> Callable[..., Any]:
        parameters = [
            Parameter(
                slot.name,
                Parameter.KEYWORD_ONLY,
                default=Parameter.empty if slot.required else None,
                annotation=_annotation(slot),
            )
            for slot in self.fields
        ]

        def call(**arguments: Any) -> Result:
            return run_sync(self._answer(arguments))

        async def acall(**arguments: Any) -> Result:
            return await run_async(self._answer(arguments))

        function: Any = acall if is_async else call
        notes = "".join(f"\n    {note}" for note in _notes(self.fields))
        function.__name__ = function.__qualname__ = self.name
        function.__doc__ = f"{self.about}\n\nArgs:{notes}" if notes else self.about
        function.__signature__ = Signature(parameters, return_annotation=Result)
        function.__annotations__ = {given.name: given.annotation for given in parameters} | {"return": Result}
        return function  # type: ignore[no-any-return]


def _annotation(slot: Slot) -> Any:
    kind: Any = slot.kind
    if slot.values:
        kind = Literal[slot.values]
    elif kind in _AS_TEXT:
        kind = str
    elif kind not in SCALARS:
        kind = _dataclass(kind)
    kind = list[kind] if slot.many else kind
    return kind if slot.required else kind | None


@cache
def _dataclass(kind: Any) -> type:
    """The frameworks all know dataclasses, and none knows attrs."""
    fields: list[Any] = [
        (slot.name, _annotation(slot), dataclasses.field() if slot.required else None) for slot in slots(kind)
    ]
    about = " ".join([*(kind.__doc__ or kind.__name__).split(), *_notes(slots(kind))])
    namespace = {"__doc__": about, "__module__": __name__}
    return dataclasses.make_dataclass(kind.__name__, fields, kw_only=True, namespace=namespace)


def _notes(fields: tuple[Slot, ...]) -> list[str]:
    """What the types do not say."""
    notes = []
    for slot in fields:
        listed = slot.one_of and f"from allowed.{slot.one_of} of show_account or look_up"
        if said := [note for note in (slot.about, _AS_TEXT.get(slot.kind), listed) if note]:
            notes.append(f"{slot.name}: {'; '.join(said)}.")
    return notes


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    return [_plain(inner) for inner in value] if isinstance(value, list | tuple) else value
