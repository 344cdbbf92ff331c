"""What a desk of jobs reads in any language: who the customer is, an answer to its question, a take-back."""

import re
from decimal import Decimal
from typing import Any

from attrs import evolve

from frontdesk.flows.customer import credentials
from frontdesk.flows.customer.commands import ListAccounts, SelectAccount, Verify
from frontdesk.flows.customer.reading import read_first, read_stranger
from frontdesk.flows.customer.state import LISTED
from frontdesk.flows.engine.commands import Aside, Command, Decline, Reading, Request
from frontdesk.flows.engine.faq import bare
from frontdesk.flows.engine.masking import mask_cards
from frontdesk.flows.engine.message import LONGEST_NAME
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.engine.schemas import slots
from frontdesk.flows.engine.tools import LONGEST_STRING, about, as_data, from_data
from frontdesk.flows.jobs import naming
from frontdesk.flows.jobs.job import Proposal, Question
from frontdesk.flows.jobs.judging import Judge, Judged, scoped
from frontdesk.flows.jobs.state import ShowMenu, TakeOut
from frontdesk.flows.text.picker import Picker, Thing
from frontdesk.ports.errors import MessageError

Commands = tuple[Command, ...]


def read(text: str, judge: Judge) -> Reading:
    scene, state, customer = judge.scene, judge.state, judge.state.customer
    language, rules = scene.wording.language, judge.rules
    if first := read_first(text, customer, scene.wording):
        return Reading((first,), sure=True)
    if customer.current not in scene.facts.accounts:
        accounts = language.picker(judge.listed, numbers=range(1, min(len(judge.listed), LISTED) + 1))
        if customer.is_choosing and len(chosen := accounts.chosen(text)) == 1:
            return Reading((SelectAccount(chosen[0].key),), sure=True)
        if customer.is_choosing and state.plan and (commands := _about_the_plan(text, judge)):
            return Reading(commands, sure=True)
        stranger = read_stranger(
            naming.without_fields(text, judge), customer, judge.reception.guessing, scene.wording
        )
        own = rules.read(text, judge, stranger) if rules else stranger
        is_idle = customer.is_choosing and all(isinstance(it, Request | ListAccounts) for it in own.commands)
        if is_idle and own.commands and (likely := accounts.likeliest(text)):
            return Reading(
                (Request(), SelectAccount(likely.key))
            )  # its words are read again, of that account
        return own
    if (
        not (state.plan or state.offered or state.suggested) and language.aside(text) == "thanks"
    ):  # "great, thanks" is no yes here
        return Reading((Aside("thanks"),), sure=True)
    if state.plan and (commands := _about_the_plan(text, judge) or naming.turned_down(text, judge)):
        return Reading(commands, sure=True)
    is_plain = not (language.aside(text) or language.is_refusal(text)) if state.plan else False
    picker, choices = _choices(judge)
    if is_plain and (valued := naming.by_value(text, judge)):
        return Reading((valued,), sure=True)
    is_several = len(chosen := picker.chosen(text) if is_plain else []) > 1
    own, asking = rules.read(text, judge, None) if rules else Reading(), judge.asking
    says_more = own.sure and not any(map(str.isdigit, text))  # "the shirts" gives a count too
    if chosen and not says_more and (not is_several or _takes_several(asking)):
        return Reading(tuple(choices[thing] for thing in chosen), sure=True)
    items = [asking] if asking else reversed(judge.plan)
    filled = next(filter(None, (_filled(text, judge, item, own, is_plain=is_plain) for item in items)), None)
    likely = picker.likeliest(text)
    if (
        filled and filled.sure and not (likely and re.fullmatch(r"\D*\d\d?\D*", text))
    ):  # "number 1, my office"
        return filled
    if not own.sure and (commands := _labelled(text, judge)):
        return Reading(commands, sure=True)
    if not own.commands and (commands := naming.requested(text, judge)):
        return Reading(commands)
    is_turning = asking and any(
        it.is_no or not (it.is_question or type(it) is type(asking.command)) for it in own.commands
    )
    if not (own.sure or is_turning) and likely and not choices[likely].accepts:
        return Reading((choices[likely], *(it for it in own.commands if it.is_question)))
    if filled:
        return filled
    if state.plan and not own.sure and (commands := _about_the_plan(text.partition(". ")[0], judge)):
        return Reading(commands)  # "Not 2.", and then why
    return own if own.commands or rules else _other_account(text, judge)


def _about_the_plan(text: str, judge: Judge) -> Commands:
    """As in "not the jacket", "only 2" or "add something"."""
    word, plan = judge.scene.wording, judge.plan
    if judge.state.until and bare(text) == bare(word(Say("menu.add"))):
        return (ShowMenu(),)
    if judge.state.until and len(plan) > 1 and text.strip().isdecimal():  # a request's number, or a count?
        return (Aside("unclear"),)
    if word.language.vocabulary.edits.isdisjoint(bare(text)):
        return ()
    things = [
        Thing(f"{place}:", word(scoped(item.job, item.job.label, word)), [*_ids_of(judge, item)])
        for place, item in enumerate(plan)
    ]
    things += [evolve(it, key=f"{place}:{it.key}") for place, item in enumerate(plan) for it in item.things]
    choice = word.language.picker(things, numbers=range(1, len(plan) + 1) if len(plan) > 1 else ()).choose(
        text
    )
    if choice is None or choice.manner == "these" or not choice.named:
        return ()
    named, commands = frozenset().union(*choice.named), list[Command]()
    for place, item in enumerate(plan):
        is_whole, keys = f"{place}:" in named, [thing.key for thing in item.things]
        meant = [key for key in keys if is_whole or f"{place}:{key}" in named]
        if choice.manner == "only":
            if any(thing.count > 1 for thing in item.things if thing.key in meant) and "one" in bare(text):
                return ()  # "only one shirt" gives a count
            is_whole, meant = not (is_whole or meant), [key for key in keys if key not in meant]
        if is_whole or meant:
            commands.append(
                TakeOut(judge.key(item.request), () if is_whole or meant == keys else tuple(meant))
            )
    return (*commands, *[Decline()] * bool(choice.manner == "only" and judge.in_doubt))


def _ids_of(judge: Judge, item: Judged) -> list[str]:
    subject = judge.subject(item)
    return [
        *filter(
            None, (item.request.account, *((subject.key, subject.name, *subject.options) if subject else ()))
        )
    ]


def _filled(text: str, judge: Judge, item: Judged, own: Reading, *, is_plain: bool) -> Reading | None:
    """The message as free text for a request's question or quote. `own` is what the desk's rules read."""
    question = item.result
    if not isinstance(question, Question | Proposal):
        return None
    # "Cancel my order" is no street, though "Back Lane" is one.
    if own.sure and any(not it.is_question and type(it) is not type(item.command) for it in own.commands):
        return None
    answer = question.reads(mask_cards(text)) if question.reads and len(text) <= LONGEST_STRING else None
    choices = question.choices if isinstance(question, Question) else ()
    if answer and (is_plain or any(answer == command for _, command in choices)):  # "never mind" is no town
        return Reading((answer if judge.asking else about(answer, item.request.account),), sure=True)
    if not (is_plain and isinstance(question, Question) and question.fills):
        return None
    if question.reads and own.commands:
        return None
    filled = _with_value(" ".join(text.split()), question.fills, judge, item)
    return Reading((filled,), sure=not question.reads) if filled else None


def _with_value(text: str, name: str, judge: Judge, item: Judged) -> Command | None:
    """The request, with this text in one of its fields, if it is of the field's type."""
    if item.case is None or "?" in text or not (0 < len(text) <= LONGEST_NAME and text.isprintable()):
        return None
    slot = next(slot for slot in slots(type(item.command)) if slot.name == name)
    text = text if slot.secret else mask_cards(text)
    value: object = next((it for it in slot.values if str(it).casefold() == text.casefold()), text)
    if slot.kind in (int, Decimal):
        if (
            number := naming.number_in(text, f"{item.job.name} {name}", judge.scene.wording.language)
        ) is None:
            return None
        value = int(number) if number == number.to_integral_value() else number
    data, choices = as_data(item.command), item.job.choices(item.case) if slot.one_of else None
    try:
        arguments = data["arguments"] | {slot.name: value}
        return from_data(data["name"], arguments, [type(item.command)], choices)
    except MessageError:
        return None


def _choices(judge: Judge) -> tuple[Picker, dict[Thing, Command]]:
    """Those of the open question. A label that is only text is named by any of its parts."""
    item, word, choices = judge.asking, judge.scene.wording, dict[Any, Command]()
    for place, (label, command) in enumerate(
        item.result.choices if item and isinstance(item.result, Question) else ()
    ):
        text = "" if isinstance(label, Thing) or not item else word(scoped(item.job, label, word))
        choices[Thing(f"{place}:", text, re.split("[,:] ", text)) if text else label] = command
    return word.language.picker(choices), choices


def _takes_several(item: Judged | None) -> bool:
    return bool(item and isinstance(item.result, Question) and (item.result.several or item.job.record))


def _labelled(text: str, judge: Judge) -> Commands:
    """An entry of the menu may be typed even where the menu is not on show."""
    word, account, said = judge.scene.wording, judge.state.customer.current, bare(text)
    for job, case in judge.cases(account) if judge.state.plan else ():
        for label, command in job.menu(case):
            if said == bare(word(scoped(job, label, word))):
                return (about(command, None),)
    return ()


def _other_account(text: str, judge: Judge) -> Reading:
    """A message that is wholly an open account's id, or another's with its secret."""
    found = credentials.find_credentials(text)
    is_whole = found.order and credentials.is_small_talk(found.rest)
    if is_whole and (found.secret or judge.state.customer.own(found.order)):
        return Reading((Verify(found.order, found.secret),), sure=True)
    return Reading()
