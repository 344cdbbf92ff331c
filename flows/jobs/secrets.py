"""Keeping the `Secret` fields of a command or terms out of the transcript, the trail and the prompt."""

from collections.abc import Iterator
from copy import copy
from datetime import date
from functools import cache
from typing import Any, get_args, get_type_hints

import attrs

from frontdesk.flows.engine.commands import Secret
from frontdesk.flows.engine.tools import MASK


def secrets_in(value: Any) -> Iterator[object]:
    if isinstance(value, tuple):
        for member in value:
            yield from secrets_in(member)
    for name, is_secret in _fields(type(value)):  # type: ignore[arg-type]
        held = getattr(value, name)
        if not is_secret:
            yield from secrets_in(held)
        elif held is not None:
            yield from held if isinstance(held, tuple) else (held,)


def without_secrets(value: Any) -> Any:
    if next(secrets_in(value), None) is None:
        return value
    if isinstance(value, tuple):
        return tuple(map(without_secrets, value))
    hidden = copy(value)  # not `evolve`, as the mask need not pass the class's validators
    for name, is_secret in _fields(type(value)):  # type: ignore[arg-type]
        object.__setattr__(hidden, name, (_mask if is_secret else without_secrets)(getattr(value, name)))
    return hidden


def _mask(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_mask, value))
    return None if value is None else date.min if isinstance(value, date) else MASK


@cache
def _fields(kind: type) -> tuple[tuple[str, bool], ...]:
    if not attrs.has(kind):
        return ()
    hints = get_type_hints(kind, include_extras=True)
    return tuple((part.name, _is_secret(hints.get(part.name))) for part in attrs.fields(kind))


def _is_secret(hint: object) -> bool:
    return hint is Secret or any(map(_is_secret, get_args(hint)))
