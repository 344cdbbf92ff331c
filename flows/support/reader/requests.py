"""The shop's rules, as the desk sees them: which requests a message holds, and which order each is about."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from attrs import evolve

from frontdesk.flows.customer.commands import ListAccounts
from frontdesk.flows.customer.reading import LONGEST_READ
from frontdesk.flows.customer.state import Customer
from frontdesk.flows.engine.commands import Command, Decline, Reading, Request
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.jobs import Question, TakeOut
from frontdesk.flows.jobs.judging import Judge, Judged, about
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.flows.support.jobs.cancel_order import CancelOrder
from frontdesk.flows.support.jobs.change_address import ChangeAddress
from frontdesk.flows.support.jobs.check_reference import CheckingReference
from frontdesk.flows.support.jobs.questions import Answering
from frontdesk.flows.support.jobs.return_items import Item, Returning, ReturnItems
from frontdesk.flows.support.jobs.swaps import ChangeItems, ExchangeItems
from frontdesk.flows.support.reader.message import is_a_request
from frontdesk.flows.support.reader.own_words import read_opened, read_with_reasons
from frontdesk.flows.support.reader.parsing import Message
from frontdesk.flows.support.reader.references import read_reference
from frontdesk.flows.support.reader.situation import Phase, Situation
from frontdesk.flows.support.reader.strangers import as_policy_question, names_the_policy, read_meaning
from frontdesk.flows.support.reader.vocabulary import CHANGES, CUES, DETERMINERS, PLAIN, REQUESTS, Cue
from frontdesk.flows.text.picker import Run
from frontdesk.flows.text.words import CLAUSE_MARKS, Scan

_JOINERS = CLAUSE_MARKS - {"(", ")", ":"} | {"and", "also", "then", "plus", "&"}
_MOST_CLAUSES = 8
_SWAPS = (ExchangeItems, ChangeItems)
_PHASES: dict[tuple[str, bool], Phase] = {  # by job, and whether its question is open
    ("return", True): "return",
    ("return", False): "quote",
    ("cancel_return", True): "triage",
    ("cancel_return", False): "cancelling",
    ("dispute", True): "billing",
}


class ShopRules:
    def mentioned(self, text: str, customer: Customer) -> Collection[str]:
        return {key for run in _orders_in(Scan(text[:LONGEST_READ]), customer) for key in run.keys}

    def read(self, text: str, judge: Judge, stranger: Reading | None) -> Reading:
        wording, customer = judge.scene.wording, judge.state.customer
        may_refer = stranger is None and CheckingReference.name in judge.jobs
        if may_refer and (reference := read_reference(text, wording.language, is_idle=not judge.state.plan)):
            return reference
        if not wording.language.has_rules:
            may_ask = Answering.name in judge.jobs and (stranger is None or stranger.commands == (Request(),))
            return (names_the_policy(text, wording) if may_ask else None) or stranger or Reading()
        if stranger is None:
            return _requests(text, judge)
        if customer.is_choosing and (reading := _requests(text, judge)).commands:
            return reading
        return _from_stranger(text, judge, stranger)


def _from_stranger(text: str, judge: Judge, found: Reading) -> Reading:
    """A request cannot be taken up yet, but it tells the intent. The policy can be told to anyone."""
    if not (found.commands and any(map(str.isalpha, text))):
        return found
    meant = read_meaning(text, dict.fromkeys(_changes(judge), True))
    if found.commands != (Request(),):
        return evolve(found, meant=meant)
    question = as_policy_question(text, meant) if Answering.name in judge.jobs else None
    return question or Reading(found.commands, found.sure and is_a_request(text), meant=meant)


def _requests(text: str, judge: Judge) -> Reading:
    """Each clause that is a request by itself is read apart. Any other stays with the one before it."""
    pieces = _pieces(text) if len(text) <= LONGEST_READ else [text]
    texts: list[str] = []
    for piece in pieces if len(pieces) > 1 else ():
        if not texts or (_stands_alone(piece, judge) and _stands_alone(texts[-1], judge)):
            texts.append(piece)
        else:
            texts[-1] += piece
    readings = [_of_orders(piece, judge) for piece in texts]
    commands = [command for reading in readings for command in reading.commands]
    if len({(type(command), getattr(command, "order", None)) for command in commands}) < 2:
        return _of_orders(text, judge)
    return Reading(tuple(commands), all(reading.sure for reading in readings))


def _pieces(text: str) -> list[str]:
    """The message, cut at the last joiner before each verb of a request but the first."""
    scan = Scan(text)
    if _JOINERS.isdisjoint(scan.words[:-1]):
        return [text]
    returns = (cue for cue in CUES.find(scan) if cue.value is Cue.RETURN)
    verbs = sorted({found.start for found in (*returns, *CHANGES.find(scan), *REQUESTS.find(scan))})
    joiners = [
        max((index for index in range(before + 1, verb) if scan.words[index] in _JOINERS), default=None)
        for before, verb in pairwise(verbs[:_MOST_CLAUSES])
    ]
    cuts = [0, *(scan.tokens[index].end for index in joiners if index is not None), len(text)]
    return [text[start:stop] for start, stop in pairwise(cuts)]


def _stands_alone(text: str, judge: Judge) -> bool:
    """Neither "refund me" nor "exchange it" does: they go on about what was named before."""
    reading, words = _of_orders(text, judge), set(Scan(text).words)
    return any(
        _lines_of(command)
        or isinstance(command, ChangeAddress | ListAccounts)
        or (command.is_question and reading.sure)
        or (
            isinstance(command, (ReturnItems, CancelOrder, *_SWAPS))
            and words & {"order", "something", "item"}
        )
        or getattr(command, "order", None) not in (None, judge.state.customer.current)
        for command in reading.commands
        if not isinstance(command, TakeOut)
    )


def _of_orders(text: str, judge: Judge) -> Reading:
    """It is about the order that it names, else the one that holds its item, else the one last spoken of."""
    customer, scan = judge.state.customer, Scan(text[:LONGEST_READ])
    runs = list(_orders_in(scan, customer)) if len(customer.accounts) > 1 else []
    if judge.asking and not (CHANGES.find(scan) or any(cue.value is Cue.RETURN for cue in CUES.find(scan))):
        runs = [run for run in runs if any(map(str.isdigit, scan.quote(run)))]  # an answer may name any goods
    by_id = [run for run in runs if customer.own(scan.quote(run))]
    if len(by_id) == 1 and scan.word(by_id[0].start - 1) == "cancel":  # it is the order that is to go
        at = scan.tokens[by_id[0].start - 1].end
        text = f"{text[:at]} order{text[at:]}"
    preferred = {key for run in by_id for key in run.keys} or {customer.current or ""}
    runs = by_id if len(by_id) == 1 else [run._replace(keys=run.keys & preferred or run.keys) for run in runs]
    if any(len(run.keys) > 1 for run in runs):
        return Reading((ListAccounts(), Request()), sure=True)
    orders = [
        key for key in dict.fromkeys(min(run.keys) for run in runs) if key in judge.scene.facts.accounts
    ]
    if len(orders) < 2:
        account = next(iter(orders), customer.current)
        return _of_order(text, account, judge) if account else Reading()
    # One verb, for the things of several orders.
    readings = [
        _of_order(_without(scan, [run for run in runs if key not in run.keys]), key, judge) for key in orders
    ]
    commands = dict.fromkeys(command for reading in readings for command in reading.commands)
    return Reading(tuple(commands), all(reading.sure for reading in readings))


def _orders_in(scan: Scan, customer: Customer) -> Iterator[Run]:
    picker = ENGLISH.picker(customer.accounts, ordinary=PLAIN)
    yield from (Run(named.value, named.start, named.stop) for named in picker.ids.take(scan))
    for run in picker.runs(scan.words, scan.consumed):
        nouns = [
            keys
            for word in scan.words[run.start : run.stop]
            if (keys := run.keys & picker.nouns.get(word, set()))
        ]
        yield from [run._replace(keys=nouns[-1])] if nouns else ()


def _without(scan: Scan, runs: Collection[Run]) -> str:
    text = scan.text
    for run in sorted(runs, key=lambda run: -run.start):
        start, stop = run.start, run.stop
        while scan.word(start - 1) in DETERMINERS or scan.word(start - 1) in ("both", "order"):
            start -= 1
        if scan.word(start - 1) in ("and", ","):
            start -= 1
        elif scan.word(stop) in ("and", ","):
            stop += 1
        text = text[: scan.tokens[start].start] + text[scan.tokens[stop - 1].end :]
    return text


def _of_order(text: str, account: str, judge: Judge) -> Reading:
    looked, asking = judge.scene.facts.accounts[account], judge.asking
    idle = Situation("triage", looked.account)
    own = [item for item in judge.plan if item.request.account == account]
    message = Message(text[:LONGEST_READ], idle) if judge.plan else None
    named = {line for mention in message.mentions for line in mention.lines} if message else set()
    holding = [item for item in own if named.intersection(thing.key for thing in item.things)]
    under_way = asking if asking in own else next(reversed(holding or own), None)
    situation, returning = _situation(account, under_way, judge), judge.jobs.get("return")
    reasons = (
        returning.policy(judge.case(returning, account)).reasons if isinstance(returning, Returning) else {}
    )
    question = under_way.result if under_way else None
    opened = question.yes if isinstance(question, Question) else None
    reading = read_opened(text, opened.items[0].line or "") if isinstance(opened, ReturnItems) else None
    reading = reading or read_with_reasons(text, situation, reasons)
    commands = _with_take_backs(reading.commands, message, holding, judge) if message else reading.commands
    is_elsewhere = len(judge.state.customer.accounts) > 1
    return evolve(reading, commands=tuple(about(it, account) if is_elsewhere else it for it in commands))


def _with_take_backs(
    commands: tuple[Command, ...], message: Message, holding: list[Judged], judge: Judge
) -> tuple[Command, ...]:
    """A no to some items takes out only those. "Instead" and "only" take back the last request."""
    named = tuple(line for mention in message.mentions for line in mention.lines)
    if commands == (Decline(),) and named:
        return tuple(TakeOut(judge.key(item.request), named) for item in holding) or (TakeOut("", named),)
    last, lines = (
        judge.asking or judge.plan[-1],
        {line for command in commands for line in _lines_of(command)},
    )
    says_no = message.scan.words[:2] == ("no", ",")
    is_replacing = (message.has(Cue.ONLY) or says_no) and not message.has(Cue.ALSO)
    earlier = {*(thing.key for thing in last.things), *_lines_of(last.command)}
    if not (lines and is_replacing and earlier) or any(getattr(it, "only_asks", False) for it in commands):
        return commands
    items = [item for command in commands for item in getattr(command, "items", ())]
    is_same = last.request.account == message.situation.order.id and type(last.command) in map(type, commands)
    is_detail = is_same and lines <= earlier and (says_no or any(item.quantity for item in items))
    if is_detail or any(
        getattr(item, "options", ()) for item in items
    ):  # "only one shirt", "in black instead"
        return commands
    gone = tuple(sorted(earlier - lines)) if is_same else ()
    return commands if is_same and not gone else (TakeOut(judge.key(last.request), gone), *commands)


def _lines_of(command: Command) -> list[str]:
    if isinstance(command, CancelOrder):
        return [*command.lines, *command.among]
    items = command.items if isinstance(command, (ReturnItems, *_SWAPS)) else ()
    return [line for item in items for line in (item.line, *getattr(item, "among", ())) if line]


def _changes(judge: Judge) -> dict[type, bool]:
    """The commands of the desk's jobs that change an order or follow a change, and which are on."""
    jobs = [job for job in judge.jobs.values() if job.section == "after_sale"]
    return {job.command: not isinstance(job, AmendingJob) or job.is_on for job in jobs}


def _situation(account: str, under_way: Judged | None, judge: Judge) -> Situation:
    state, looked = judge.state, judge.scene.facts.accounts[account]
    command, changes = under_way.command if under_way else None, _changes(judge)
    phase: Phase = "offer" if state.offered else "done" if state.is_closed else "triage"
    if under_way:
        phase = _PHASES.get((under_way.job.name, under_way.request.terms is None), "other")
    swapped = command.items if isinstance(command, _SWAPS) else ()
    return Situation(
        phase,
        looked.account,
        looked.facts.returns,
        command.items if isinstance(command, ReturnItems) else (),
        bool(judge.scene.outcomes) and not state.plan,
        changes,
        looked.facts.variants,
        amending=type(command) in changes,
        swapping=isinstance(command, _SWAPS),
        cancelling=isinstance(command, CancelOrder),
        swapped=tuple(Item(item.line, item.reason, item.quantity) for item in swapped),
    )
