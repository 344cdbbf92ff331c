"""What the ports that change the world share: one answer for each key, and identifiers never used twice."""

import json
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, TypeVar, cast

from frontdesk.adapters.database.sql import Backend, Sql, Table
from frontdesk.domain.tags import tag_of
from frontdesk.ports.clock import Identifiers
from frontdesk.ports.codec import converter, tagged, to_json
from frontdesk.ports.effects import Refusal
from frontdesk.ports.errors import StoreError

A = TypeVar("A")

OWN_ACTION = "once"  # the action under which `Database.once` keeps its answers

_TRIES_AT_A_LENGTH = 8
_MOST_DIGITS = 18


class Effects(Table):
    _makes: ClassVar[type[Any]]  # the record that is the answer, unless there is a refusal

    def __init__(self, backend: Backend, ids: Identifiers) -> None:
        super().__init__(backend)
        self._ids = ids

    def _once(self, key: str, action: str, lock: str, act: Callable[[Sql], A]) -> A:
        return once(self._backend, key, action, lock, act, self._makes)

    def _identifiers(self, prefix: str, digits: int) -> Iterator[str]:
        return identifiers(self._ids, prefix, digits)


def identifiers(ids: Identifiers, prefix: str, digits: int) -> Iterator[str]:
    """Candidates to insert until one is free. They grow longer as a length fills up."""
    for length in range(digits, _MOST_DIGITS + 1):
        for _ in range(_TRIES_AT_A_LENGTH):
            yield f"{prefix}{ids.number(length)}"


def once(backend: Backend, key: str, action: str, lock: str, act: Callable[[Sql], A], makes: type) -> A:
    """Act under the lock and keep the answer in the same transaction, unless the key has one already."""
    with backend.write(lock) as sql:
        first = sql.value("SELECT answer FROM desk_answers WHERE key = ? AND action = ?", key, action)
        if first is not None:
            return cast("A", read_answer(first, makes))
        answer = act(sql)
        remember(sql, key, action, answer)
        return answer


def out_of_identifiers() -> StoreError:
    return StoreError("no_identifier", "The source of identifiers gives only numbers that are in use.")


def remember(sql: Sql, key: str, action: str, answer: object) -> None:
    sql.run("INSERT INTO desk_answers VALUES (?, ?, ?)", key, action, to_json(tagged(answer)))


def read_answer(text: str, *kinds: type) -> Any:
    """A refusal, or a record of one of these kinds."""
    data = json.loads(text)
    return converter.structure(data, {tag_of(kind): kind for kind in (*kinds, Refusal)}[data["type"]])
