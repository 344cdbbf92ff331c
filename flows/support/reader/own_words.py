"""Reading what a shop's policy adds to a return: its own reasons, and whether an item was opened."""

import re
from collections.abc import Mapping

from attrs import evolve

from frontdesk.flows.engine.commands import Reading
from frontdesk.flows.support.jobs.return_items import Item, ReturnItems
from frontdesk.flows.support.reader.message import read_customer
from frontdesk.flows.support.reader.situation import Situation
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import words_of

_STAND_INS = ("not_as_described", "too_large", "too_small", "damaged")
_OPENED = Grammar(
    {
        "yes": "yes | yeah | yep | [i | we] [have] (opened | used | unboxed) [<goods>]"
        " | <it_is> (opened | open) | (i | we) (did | have) | it has [been]",
        "no": "no | nope | [<it_is>] [still] (unopened | sealed | not opened | never opened)"
        " | (i | we) (have not | did not | never) [(opened | open) (it | them)] | it has not [been] [opened]",
    },
    {
        "goods": "it | them | the (box | package | packaging)",
        "it_is": "(it | they) (is | are | was | were | has been | have been)",
    },
)


def read_opened(text: str, line: str) -> Reading | None:
    """The answer to "Has it been opened?", if the whole message is one."""
    answers = set(_OPENED.parse([word for word in words_of(text) if word not in ",.!"]) or ())
    if len(answers) != 1:
        return None
    return Reading((ReturnItems((Item(line, opened="yes" if "yes" in answers else "no"),)),), sure=True)


def read_with_reasons(text: str, situation: Situation, reasons: Mapping[str, str]) -> Reading:
    """A typed label is read as a built-in reason in its place would be, so it goes to the same items."""
    found = {
        code: pattern for code, label in reasons.items() if (pattern := _typed(code, label)).search(text)
    }
    if not found:
        return read_customer(text, situation)
    rest = text
    for pattern in found.values():
        rest = pattern.sub(" ", rest)
    taken = {
        item.reason
        for command in read_customer(rest, situation).commands
        if isinstance(command, ReturnItems)
        for item in command.items
    }
    meant = dict(zip((code for code in _STAND_INS if code not in taken), found, strict=False))
    for stand_in, code in meant.items():
        text = found[code].sub(f" {stand_in.replace('_', ' ')} ", text)
    reading = read_customer(text, situation)
    commands = tuple(
        evolve(
            command,
            items=tuple(evolve(it, reason=meant.get(it.reason or "", it.reason)) for it in command.items),
        )
        if isinstance(command, ReturnItems)
        else command
        for command in reading.commands
    )
    return evolve(reading, commands=commands)


def _typed(code: str, label: str) -> re.Pattern[str]:
    """The label, with or without its "it" or "I", or a code of several words: "arrived late"."""
    phrases = [
        label,
        re.sub(r"(?i)^(it|they|i|we) (?=\S+ )", "", label),
        *[code.replace("_", " ")] * ("_" in code),
    ]
    spelt = (r"\W+".join(re.findall(r"\w+", phrase)) or "(?!)" for phrase in phrases)
    return re.compile(rf"\b(?:{'|'.join(spelt)})\b", re.IGNORECASE)
