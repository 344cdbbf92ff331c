"""What a message takes out of the plan, beside what it asks for."""

from collections.abc import Iterator

from frontdesk.flows.engine.commands import Command, Decline
from frontdesk.flows.jobs import TakeOut
from frontdesk.flows.jobs.judging import Judge, Judged, account_named
from frontdesk.flows.support.jobs.cancel_order import CancelOrder
from frontdesk.flows.support.jobs.return_items import ReturnItems
from frontdesk.flows.support.jobs.swaps import ChangeItems, ExchangeItems
from frontdesk.flows.support.jobs.withdraw import CancelExchange, CancelReturn
from frontdesk.flows.support.reader.parsing import Message
from frontdesk.flows.support.reader.returns import is_kept
from frontdesk.flows.support.reader.situation import Situation
from frontdesk.flows.support.reader.vocabulary import DETERMINERS, Cue

Commands = tuple[Command, ...]
SWAPS = (ExchangeItems, ChangeItems)
_CALLS_OFF: dict[type, tuple[type, ...]] = {CancelReturn: (ReturnItems,), CancelExchange: SWAPS}


def with_take_backs(commands: Commands, text: str, judge: Judge) -> Commands:
    """What the message rules out by name is taken out. Failing that, "instead" or "only" replaces."""
    plan = [item for item in judge.plan if item.case]
    if not (plan and commands) or any(getattr(it, "only_asks", False) for it in commands):
        return commands
    messages = {key: _message(text, key, judge) for key in {item.request.account or "" for item in plan}}
    asked = {
        (account_named(it) or judge.state.customer.current, line) for it in commands for line in lines_of(it)
    }
    is_no = commands == (Decline(),)
    if not (asked or is_no):
        return tuple(_called_off(command, judge) for command in commands)
    named = []
    for item in plan:
        message = messages[item.request.account or ""]
        mentions = (it for it in message.mentions if is_no or is_kept(message, it, message.mentions))
        lines = {line for it in mentions for line in it.lines if (item.request.account, line) not in asked}
        named += (
            [TakeOut(judge.key(item.request), tuple(sorted(gone)))] if (gone := lines & _held(item)) else []
        )
    if is_no:  # a no to something that is not in the plan gives up nothing
        return tuple(named) or ((TakeOut(""),) if any(it.mentions for it in messages.values()) else commands)
    return (*(named or _replaced(commands, asked, next(iter(messages.values())), judge)), *commands)


def keeps_all(text: str, account: str, judge: Judge) -> bool:
    """Whether the words name things of this order only to rule them out."""
    message = _message(text, account, judge)
    mentions = message.mentions
    return (
        bool(mentions)
        and not message.has(Cue.EVERYTHING)
        and all(is_kept(message, it, mentions) for it in mentions)
    )


def lines_of(command: Command) -> list[str]:
    if isinstance(command, CancelOrder):
        return [*command.lines, *command.among]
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
    says_no = scan.words[:2] == ("no", ",")
    says_only = any(
        scan.word(cue.start) != "just" or scan.word(cue.stop) in DETERMINERS for cue in message.find(Cue.ONLY)
    )
    if message.has(Cue.ALSO) or not (says_no or says_only) or any(getattr(it, "options", ()) for it in items):
        return  # "in black instead" is a detail
    holding = [item for item in judge.plan if any((item.request.account, it) in asked for it in _held(item))]
    last = holding[-1] if holding else judge.asking or judge.plan[-1]
    held, lines = _held(last), {line for account, line in asked if account == last.request.account}
    if not (lines and type(last.command) in map(type, commands)):
        yield from [TakeOut(judge.key(last.request), tuple(sorted(lines & held)))] * bool(held)
    elif held - lines and not (lines <= held and (says_no or any(item.quantity for item in items))):
        yield TakeOut(judge.key(last.request), tuple(sorted(held - lines)))  # and not "only one shirt"


def _held(item: Judged) -> set[str]:
    return {*(thing.key for thing in item.things), *lines_of(item.command)}


def _message(text: str, account: str, judge: Judge) -> Message:
    return Message(text, Situation("triage", judge.scene.facts.accounts[account].account))
