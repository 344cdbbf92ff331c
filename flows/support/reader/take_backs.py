"""What a message takes out of the plan, beside what it asks for."""

from collections.abc import Collection, Iterator

from frontdesk.flows.engine.commands import Aside, Command, Decline
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.tools import account_named
from frontdesk.flows.jobs import TakeOut
from frontdesk.flows.jobs.judging import Judge, Judged
from frontdesk.flows.support.jobs.cancel_order import CancelOrder
from frontdesk.flows.support.jobs.change_address import ChangeAddress
from frontdesk.flows.support.jobs.return_items import ReturnItems
from frontdesk.flows.support.jobs.swaps import ChangeItems, ExchangeItems
from frontdesk.flows.support.jobs.withdraw import CancelExchange, CancelReturn
from frontdesk.flows.support.reader.parsing import Message
from frontdesk.flows.support.reader.ruling_out import VERB, ruled_out
from frontdesk.flows.support.reader.situation import Situation
from frontdesk.flows.support.reader.vocabulary import Cue
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Scan

Commands = tuple[Command, ...]
SWAPS = (ExchangeItems, ChangeItems)
_ONLY_THESE = Grammar(
    {True: "(only [want | want to | need to] | just) [<verb>] (the | my | one | both | that)"}, VERB
)
_KINDS: dict[type, str] = {ReturnItems: "return", CancelOrder: "cancel", ChangeAddress: "address"}
_KINDS |= dict.fromkeys(SWAPS, "swap")
_CALLS_OFF: dict[type, tuple[type, ...]] = {CancelReturn: (ReturnItems,), CancelExchange: SWAPS}


def with_take_backs(commands: Commands, text: str, judge: Judge, refused: Collection[str]) -> Commands:
    """What the message rules out by name is taken out. Failing that, "instead" or "only" replaces."""
    plan = [item for item in judge.plan if item.case]
    unwanted = [
        item
        for item in plan
        if _KINDS.get(type(item.command)) in refused and type(item.command) not in map(type, commands)
    ]
    if unwanted:
        return (*(TakeOut(judge.key(item.request)) for item in unwanted), *commands)
    if not plan or any(getattr(it, "only_asks", False) for it in commands):
        return commands
    current, is_no = judge.state.customer.current, commands == (Decline(),)
    asked = {(account_named(it) or current, line) for it in commands for line in lines_of(it)}
    messages = {key: _message(text, key, judge) for key in {item.request.account or "" for item in plan}}
    message = next(iter(messages.values()))
    ids = ENGLISH.picker(judge.state.customer.accounts).ids.find(Scan(text))
    goods = [(key, mention) for key, read in messages.items() for mention in read.mentions]
    out = ruled_out(message.scan, [*ids, *(mention for _, mention in goods)])
    barred = {key for it in ids if is_no or it.start in out for key in it.value}
    kept = {(key, line) for key, it in goods if is_no or it.start in out for line in it.lines}
    if asked and asked <= kept and {*map(type, commands)} == {ReturnItems} and not message.has(Cue.RETURN):
        commands, asked = (), set()  # to name an item is no request where it is also ruled out
    kept -= asked
    named = []
    for item in plan if kept or barred else ():
        account = item.request.account
        gone = tuple(sorted(line for line in _held(item) if (account, line) in kept))
        if (account in barred or not barred) and (gone or not kept):
            named.append(TakeOut(judge.key(item.request), gone))
    if not commands:
        return tuple(named)
    if not is_no:
        replaced = named or (_replaced(commands, asked, message, judge) if asked else ())
        return (*replaced, *(_called_off(command, judge) for command in commands))
    if named or judge.in_doubt:
        return tuple(named) or commands
    if goods or ids or _names_goods(text, judge):  # a no to what is not in the plan gives up nothing
        return (TakeOut(""),)
    if len(plan) > 1 and message.has(Cue.CANCEL_RETURN):
        return (Aside("unclear") if message.is_question else _called_off(CancelReturn(), judge),)
    return commands


def opens_with_a_no(scan: Scan) -> bool:
    """As in "no, ...", "nah. ..." or "never mind that, ..."."""
    opening = next(scan.clauses(), range(0))
    words = scan.quote(range(opening.stop - (scan.word(opening.stop - 1) == "that"))) if opening else ""
    is_no = ENGLISH.aside(words) == "never_mind" or (len(opening) <= 2 and ENGLISH.is_refusal(words))
    return is_no and opening.stop + 1 < len(scan.words)


def _names_goods(text: str, judge: Judge) -> bool:
    return any(_message(text, key, judge).mentions for key in judge.scene.facts.accounts)


def lines_of(command: Command) -> list[str]:
    if isinstance(command, CancelOrder):
        return [*command.counts, *command.among]
    items = command.items if isinstance(command, (ReturnItems, *SWAPS)) else ()
    return [line for item in items for line in (item.line, *getattr(item, "among", ())) if line]


def _called_off(command: Command, judge: Judge) -> Command:
    """With a return in the plan, "cancel the return" is about that one, and not one that has been made."""
    kinds = () if getattr(command, "id", None) else _CALLS_OFF.get(type(command), ())
    planned = [item for item in judge.plan if isinstance(item.command, kinds)]
    return TakeOut(judge.key(planned[-1].request)) if planned else command


def _replaced(
    commands: Commands, asked: set[tuple[str | None, str]], message: Message, judge: Judge
) -> Iterator[TakeOut]:
    """It is the request that holds what is named, or else the one last spoken of."""
    scan, items = message.scan, [item for it in commands for item in getattr(it, "items", ())]
    says_no, cues = opens_with_a_no(scan), message.find(Cue.ONLY)
    replaces = any(scan.word(cue.start) not in ("only", "just") for cue in cues)
    is_only = _ONLY_THESE.find(Scan(scan.text))
    if message.has(Cue.ALSO) or not (says_no or replaces or is_only):
        return
    if any(getattr(it, "options", ()) for it in items):  # "in black instead" is a detail
        return
    holding = [item for item in judge.plan if any((item.request.account, it) in asked for it in _held(item))]
    is_detail = holding and any(item.quantity for item in items)  # "only one shirt"
    for item in judge.plan if is_only and not is_detail else holding[-1:] or [judge.asking or judge.plan[-1]]:
        held, lines = _held(item), {line for account, line in asked if account == item.request.account}
        if not (lines and type(item.command) in map(type, commands)):
            yield from [TakeOut(judge.key(item.request), tuple(sorted(lines & held)))] * bool(held)
        elif held - lines and not (lines <= held and (says_no or is_detail)):
            yield TakeOut(judge.key(item.request), tuple(sorted(held - lines)))


def _held(item: Judged) -> set[str]:
    return {*(thing.key for thing in item.things), *lines_of(item.command)}


def _message(text: str, account: str, judge: Judge) -> Message:
    return Message(text, Situation("triage", judge.scene.facts.accounts[account].account))
