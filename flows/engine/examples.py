"""Example sentences for a command, which are all that the local reader needs in order to recognise it."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain

from attrs import field, frozen

from frontdesk.flows.engine.commands import Aside, Command
from frontdesk.flows.engine.language import ENGLISH, Language
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.engine.tools import examples_of, from_data
from frontdesk.ports.errors import MessageError, SetupError


def _sentences(given: Iterable[str]) -> tuple[str, ...]:
    return lines_of(given) if isinstance(given, str) else tuple(given)


@frozen
class Examples:
    """Example sentences by which the local reader recognises a command.

    With None for the command, messages like them are left unread. While a question or a quote is open, the
    command is read only if it `keeps_place`: it is answered in words, and leaves the open request as it was.
    A language folder may supply `examples/engine.toml` and `examples/support.toml`, for a multilingual
    encoder.
    """

    command: Command | None
    sentences: tuple[str, ...] = field(converter=_sentences)
    keeps_place: bool = field(default=False, kw_only=True)
    # A set from a language's folder gives way to a job's own.
    _from_language: bool = field(default=False, kw_only=True, alias="_from_language")


@lru_cache(maxsize=256)
def lines_of(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def declared(kinds: Iterable[type[Command]], *, or_docstring: bool = False) -> list[Examples]:
    """Those that the commands list themselves. The reader fills no field, so none may be required."""
    bare = [kind for kind in kinds if not any(slot.required for slot in slots(kind))]
    said = {kind: examples_of(kind) or (or_docstring and kind.__doc__) for kind in bare}
    return [Examples(kind(), sentences) for kind, sentences in said.items() if sentences]


def packaged(language: Language, section: str, kinds: Collection[type[Command]]) -> Iterator[Examples]:
    """Those of a language's folder, or else English ones, which a multilingual encoder can go by."""
    name = f"examples/{section}"
    for examples in (language.file(name) or ENGLISH.file(name)).get("set", ()):
        if not (isinstance(examples, dict) and isinstance(examples.get("sentences"), str)):
            raise SetupError("bad_language", f"{language.path(name)}: A set needs `sentences`, one a line.")
        try:
            command = from_data(examples.get("command"), examples.get("arguments", {}), [*kinds, Aside])
        except MessageError:  # the desk has no such job, so its like must not be taken for the nearest one
            command = None
        yield Examples(
            command, examples["sentences"], keeps_place=bool(examples.get("keeps_place")), _from_language=True
        )


def merged(sets: Iterable[Examples]) -> tuple[Examples, ...]:
    """One for each command."""
    by_command: dict[Command | None, list[Examples]] = {}
    for examples in sets:
        if examples.sentences:
            by_command.setdefault(examples.command, []).append(examples)
    return tuple(
        Examples(
            command,
            tuple(chain.from_iterable(examples.sentences for examples in parts)),
            keeps_place=any(examples.keeps_place for examples in parts),
            _from_language=any(examples._from_language for examples in parts),
        )
        for command, parts in by_command.items()
    )
