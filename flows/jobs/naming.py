"""Reading a message by the names that a job's author gave: of its command, fields, values and records.

It is the only reader that such a job has without a model. Every word of a message must be accounted for.
"""

import re
from decimal import Decimal
from itertools import pairwise
from typing import Any

from attrs import evolve

from frontdesk.flows.customer.credentials import is_small_talk
from frontdesk.flows.engine.commands import Command, Decline, WhichAccount
from frontdesk.flows.engine.faq import bare
from frontdesk.flows.engine.language import Language
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.engine.tools import LONGEST_STRING, as_data, filled, from_data
from frontdesk.flows.engine.wording import Wording
from frontdesk.flows.jobs.job import Case, Job, Question, blank
from frontdesk.flows.jobs.judging import Judge, scoped
from frontdesk.flows.jobs.state import TakeOut
from frontdesk.flows.text.picker import nouns_of
from frontdesk.flows.text.words import words_of
from frontdesk.ports.errors import MessageError

_AN_ID = r"(?: number| no\.?| id)?(?: is|:)? #?(?:(?-i:[A-Z]{2,3}) )?[a-z-]*+\d[\w-]*+(?![@.]\w)"


def requested(text: str, judge: Judge) -> tuple[Command, ...]:
    """As in "add two bags" or "cancel Lisbon and Oslo", if the words fit only one job."""
    cases = judge.cases(judge.state.customer.current) if len(text) <= LONGEST_STRING else []
    asked = (_asked_of(job, case, text, judge.scene.wording) for job, case in cases if not job.section)
    if len(found := [*filter(None, asked)]) != 1:
        return ()
    language, opening = judge.scene.wording.language, re.split(r"[,.!]", text, maxsplit=1)
    is_no = judge.state.until and len(opening) > 1 and language.is_refusal(opening[0])
    return (Decline(), *found[0]) if is_no and _is_another_record(found[0], judge) else found[0]


def _is_another_record(commands: tuple[Command, ...], judge: Judge) -> bool:
    """As in "no, cancel Oslo" at a quote for Lisbon. A no before the same record only corrects it."""
    fields = {job.command: job.record or "" for job in judge.jobs.values()}
    named = {getattr(command, fields[type(command)], None) for command in commands} - {None}
    return bool(named) and named.isdisjoint(map(judge.record, judge.state.plan))


def turned_down(text: str, judge: Judge) -> tuple[Command, ...]:
    """As in "no, don't cancel it" or "don't cancel Oslo": the plan's requests that are not wanted."""
    word, gone = judge.scene.wording, list[Command]()
    for item in judge.plan if len(text) <= LONGEST_STRING else ():
        job, account = item.job, item.request.account
        if job.section or item.case is None or account is None:
            continue
        if rest := word.language.answers.forbidden(text, _verbs(job, text, word)):
            meant = _asked_of(job, judge.case(job, account), rest, word, is_under_way=True)
            if any(getattr(it, job.record or "", None) in (None, judge.record(item.request)) for it in meant):
                gone.append(TakeOut(judge.key(item.request)))
    return (Decline(),) if gone and len(gone) == len(judge.plan) and not judge.asking else tuple(gone)


def by_value(text: str, judge: Judge) -> Command | None:
    """The one choice of the open question that holds this value, unless it is a choice's number in digits."""
    item, typed, language = judge.asking, bare(text), judge.scene.wording.language
    if item is None or item.job.section or not isinstance(item.result, Question):
        return None
    if not typed or typed in [(str(number),) for number, _ in enumerate(item.result.choices, 1)]:
        return None
    fitting = {
        place: command
        for place, (_, command) in enumerate(item.result.choices)
        for slot, value in filled(command)
        if type(value) is not bool
        and (typed == bare(str(value)) or value == number_in(text, slot.name, language))
    }
    return fitting.popitem()[1] if len(fitting) == 1 else None


def number_in(text: str, counted: str, language: Language) -> Decimal | None:
    """That of a message which gives one number and no more: "3", "three bags please", "just a bag"."""
    numbers, nouns = language.numbers_in(text, counted), nouns_of(counted)
    ordinals = language.vocabulary.ordinals
    rest = [word for word in words_of(text) if word in ordinals or not language.numbers_in(word)]
    said = " ".join(word for word in rest if word not in nouns and not language.answers.is_requesting(word))
    return (
        min(numbers) if len(numbers) == 1 and "?" not in text and language.picker(()).is_idle(said) else None
    )


def without_fields(text: str, judge: Judge) -> str:
    """The message less any id that it calls by a field's name. "Flight HA123" is no account."""
    own = (slot for job in judge.jobs.values() if not job.section for slot in slots(job.command))
    nouns = {noun for slot in own if slot.one_of != WhichAccount.choices for noun in nouns_of(slot.name)}
    names = "|".join(re.escape(noun) for noun in sorted(nouns) if not is_small_talk(noun))
    return re.sub(rf"(?i)\b({names}){_AN_ID}", r"\1", text) if names else text


def _verbs(job: Job[Any], text: str, word: Wording) -> set[str]:
    """Its own, the first word of its label, and the message's word for one of those in another language."""
    meant = word.language.consent.acts_meant_by
    translated = (verb for verb in word.language.verbs_in(text) if not meant([verb]).isdisjoint(job.verbs))
    return {*job.verbs, *words_of(word(scoped(job, job.label, word)))[:1], *translated}


def _asked_of(
    job: Job[Any], case: Case[Any], text: str, word: Wording, *, is_under_way: bool = False
) -> tuple[Command, ...]:
    """It takes the job's verb and its noun. A record can stand for the noun: "cancel Oslo"."""
    language, label, command = word.language, word(scoped(job, job.label, word)), blank(job)
    verbs, said = _verbs(job, text, word), set(words_of(text))
    if command is None or verbs.isdisjoint(said):
        return ()
    nouns = {it for it in nouns_of(f"{job.name} {label}") - verbs if (it,) not in language.vocabulary.roles}
    kinds = nouns_of(job.record or "")
    # It is split at the spaces, so that no letter of an id is taken for a word.
    pieces = [" ".join(words_of(piece)) for piece in re.findall(r"[^\s,.!?]+|[,.!?]", text)]
    pieces = [it for it in pieces if it in nouns or not all(map(language.answers.is_requesting, it.split()))]
    rest = [piece for piece in pieces if piece not in verbs | nouns | kinds]
    counts = set[Decimal]()
    for piece, noun in pairwise(pieces):
        if piece in rest and noun in nouns and (count := number_in(f"{piece} {noun}", noun, language)):
            command = _counted(command, noun, count)
            counts.add(count)
            rest.remove(piece)
    counts.update(number for piece in rest if " " not in piece for number in language.numbers_in(piece))
    if command != blank(job) and (len(counts) > 1 or sum(piece in nouns for piece in pieces) > 1):
        return ()  # each record has a count of its own
    picker, left = language.picker(job.records(case) or (), numbers=()), " ".join(rest)
    is_named = is_under_way or said & nouns
    if not (is_named or kinds & nouns):
        return ()
    if chosen := picker.chosen(left):
        return tuple(evolve(command, **{job.record or "": record.key}) for record in chosen)
    is_in_doubt = (choice := picker.choose(left)) and choice.manner != "leaving_out" and job.record
    if is_under_way and (is_in_doubt or counts):
        return ()  # "don't cancel one booking" does not say which
    return (command,) if is_in_doubt or (is_named and picker.is_idle(left)) else ()


def _counted(command: Command, noun: str, count: Decimal) -> Command:
    """With the count in the field that the noun names, if there is one and it takes that."""
    data, kind = as_data(command), type(command)
    names = [slot.name for slot in slots(kind) if slot.kind is int and noun in nouns_of(slot.name)]
    value = int(count) if count == count.to_integral_value() else count
    try:
        return from_data(data["name"], data["arguments"] | dict.fromkeys(names[:1], value), [kind])
    except MessageError:
        return command
