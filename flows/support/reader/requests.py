"""The shop's rules, as the desk sees them: which requests a message holds, and which order each is about."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from attrs import evolve

from frontdesk.flows.customer.commands import ListAccounts
from frontdesk.flows.customer.reading import LONGEST_READ
from frontdesk.flows.customer.state import Customer
from frontdesk.flows.engine.commands import Decline, Reading, Request
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.tools import about
from frontdesk.flows.jobs import Question
from frontdesk.flows.jobs.judging import Judge, Judged
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.flows.support.jobs.cancel_order import CancelOrder
from frontdesk.flows.support.jobs.change_address import ChangeAddress
from frontdesk.flows.support.jobs.check_reference import CheckingReference
from frontdesk.flows.support.jobs.questions import Answering
from frontdesk.flows.support.jobs.return_items import Item, Returning, ReturnItems
from frontdesk.flows.support.reader.message import is_a_request
from frontdesk.flows.support.reader.own_words import read_opened, read_with_reasons
from frontdesk.flows.support.reader.parsing import Message
from frontdesk.flows.support.reader.references import read_reference
from frontdesk.flows.support.reader.ruling_out import phrase_start, ruled_out
from frontdesk.flows.support.reader.situation import Phase, Situation
from frontdesk.flows.support.reader.strangers import as_policy_question, names_the_policy, read_meaning
from frontdesk.flows.support.reader.take_backs import SWAPS, lines_of, with_take_backs
from frontdesk.flows.support.reader.vocabulary import CHANGES, CUES, PLAIN, REQUESTS, Cue
from frontdesk.flows.text.picker import Run
from frontdesk.flows.text.words import CLAUSE_MARKS, Scan, Span

_JOINERS = CLAUSE_MARKS - {"(", ")", ":"} | {"and", "also", "then", "plus", "&"}
_BETWEEN_THINGS = ("and", ",", "but")
_MOST_CLAUSES = 8
_WITH_AN_OBJECT = {("return", "the"), ("cancel", "the"), ("exchange", "the"), ("where", "is")}
_LOOSE_BOTH = re.compile(r"(,|\bare|\bthey|'re) both\b", re.IGNORECASE)
_SAME_AS = re.compile(r"(?i)\bsame(?: \w+)? as (?:(?:on|in|for|my|the|order) )*+(#?[\w-]+)")
_PHASES: dict[tuple[str, bool], Phase] = {  # by job, and whether its question is open
    ("return", True): "return",
    ("return", False): "quote",
    ("cancel_return", True): "triage",
    ("cancel_return", False): "cancelling",
    ("dispute", True): "billing",
}


class ShopRules:
    def mentioned(self, text: str, customer: Customer) -> list[Collection[str]]:
        return [run.keys for run in _orders_in(Scan(text[:LONGEST_READ]), customer)]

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
    is_sure = found.sure and not judge.state.customer.is_choosing and is_a_request(text)
    return question or Reading(found.commands, is_sure, meant=meant)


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
    kinds = {tuple((type(it), getattr(it, "order", None)) for it in reading.commands) for reading in readings}
    reading = _together(readings) if len(kinds) > 1 else _of_orders(text, judge)
    return evolve(reading, commands=with_take_backs(reading.commands, text[:LONGEST_READ], judge))


def _together(readings: Sequence[Reading]) -> Reading:
    """A no beside a request is about what it names, which `with_take_backs` sees to."""
    commands = dict.fromkeys(it for reading in readings for it in reading.commands if it != Decline())
    leaves_out = bool(commands) and any(reading.leaves_out or not reading.commands for reading in readings)
    is_sure = all(reading.sure for reading in readings)
    is_no = any(Decline() in reading.commands for reading in readings)
    return Reading(tuple(commands) or (Decline(),) * is_no, is_sure, leaves_out=leaves_out)


def _pieces(text: str) -> list[str]:
    """The message, cut at the last joiner before each verb of a request but the first."""
    scan = Scan(text)
    if _JOINERS.isdisjoint(scan.words[:-1]):
        return [text]
    returns = (cue for cue in CUES.find(scan) if cue.value is Cue.RETURN)
    starts = {found.start for found in (*returns, *CHANGES.find(scan), *REQUESTS.find(scan))}
    verbs = sorted(starts.union(index for index, word in enumerate(scan.words) if word == "where"))
    joiners = [
        max((index for index in range(before + 1, verb) if scan.words[index] in _JOINERS), default=None)
        for before, verb in pairwise(verbs[:_MOST_CLAUSES])
    ]
    cuts = [0, *(scan.tokens[index].end for index in joiners if index is not None), len(text)]
    return [text[start:stop] for start, stop in pairwise(cuts)]


def _stands_alone(text: str, judge: Judge) -> bool:
    """Neither "refund me" nor "exchange it" does: they go on about what was named before."""
    reading, words = _of_orders(text, judge), Scan(text).words
    pairs = pairwise(word for word in words if word not in ("please", "also"))
    return any(pair in _WITH_AN_OBJECT for pair in pairs) or any(
        lines_of(command)
        or isinstance(command, ChangeAddress | ListAccounts)
        or (command.is_question and reading.sure)
        or (
            isinstance(command, (ReturnItems, CancelOrder, *SWAPS))
            and {"order", "something", "item"} & {*words}
        )
        or getattr(command, "order", None) not in (None, judge.state.customer.current)
        for command in reading.commands
    )


def _of_orders(text: str, judge: Judge) -> Reading:
    """It is about the order that it names, else the one that holds its item, else the one last spoken of."""
    customer, scan = judge.state.customer, Scan(text[:LONGEST_READ])
    source = _SAME_AS.search(scan.text) if "address" in scan.words else None
    if source and (key := customer.own(source[1])):  # that order is copied from, and is not changed
        rest = _of_orders(text[: source.start(1)] + text[source.end(1) :], judge).commands
        return Reading(tuple(evolve(it, same_as=key) if isinstance(it, ChangeAddress) else it for it in rest))
    runs = list(_orders_in(scan, customer)) if len(customer.accounts) > 1 else []
    if judge.asking and not (CHANGES.find(scan) or any(cue.value is Cue.RETURN for cue in CUES.find(scan))):
        runs = [run for run in runs if any(map(str.isdigit, scan.quote(run)))]  # an answer may name any goods
    out = ruled_out(scan, runs)
    by_id = [run for run in runs if customer.own(scan.quote(run))]
    barred = {key for run in by_id if run.start in out for key in run.keys}
    named = {key for run in by_id for key in run.keys} - barred
    if len(named) == 1 and not barred:
        runs = by_id
    preferred = named or {customer.current or ""}
    runs = [run._replace(keys=run.keys & preferred or run.keys - barred or run.keys) for run in runs]
    wanted = [run for run in runs if run.start not in out]
    if any(len(run.keys) > 1 and not run.keys <= named for run in wanted):
        return Reading((ListAccounts(), Request()))
    if not wanted and (barred or any(len(run.keys) > 1 for run in runs)):
        return Reading((Decline(),))
    # "Everything but the tent" is about the order that holds it.
    keys = dict.fromkeys(key for run in wanted or runs for key in sorted(run.keys) if key not in barred)
    orders = [key for key in keys if key in judge.scene.facts.accounts] or [*filter(None, [customer.current])]
    # One verb may be for the things of several orders.
    foreign = {key: [out.get(run.start, run) for run in runs if key not in run.keys] for key in orders}
    readings = [_of_order(_without(scan, foreign[key]) or text, key, judge) for key in orders]
    return readings[0] if len(readings) == 1 else _together(readings)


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


def _without(scan: Scan, spans: Collection[Span]) -> str:
    """The words about one order, or none if they all are. A loose "both" was said of the things of two."""
    gone = set[int]()
    for span in spans:
        start, stop = phrase_start(scan, span.start), span.stop
        if scan.word(start - 1) in _BETWEEN_THINGS and start - 1 not in gone:
            start -= 1
        elif scan.word(stop) in _BETWEEN_THINGS:
            stop += 1
        gone.update(range(start, stop))
    ends = [0, *(token.end for token in scan.tokens)]
    text = "".join(scan.text[ends[at] : ends[at + 1]] for at in range(len(scan.tokens)) if at not in gone)
    return _LOOSE_BOTH.sub(r"\1", text) if spans else ""


def _of_order(text: str, account: str, judge: Judge) -> Reading:
    looked, asking = judge.scene.facts.accounts[account], judge.asking
    text = re.sub(
        rf"(?i)\bcancel (?={re.escape(account)})", "cancel order ", text
    )  # it is the order that goes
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
    if len(judge.state.customer.accounts) > 1:
        reading = evolve(reading, commands=tuple(about(it, account) for it in reading.commands))
    is_change = any(isinstance(it, (CancelOrder, *SWAPS)) for it in reading.commands)
    return evolve(reading, leaves_out=is_change and not reading.sure and _lists_another_thing(text, idle))


def _lists_another_thing(text: str, situation: Situation) -> bool:
    """As in "cancel the tent and the toaster", where the order has no toaster."""
    message = Message(text[:LONGEST_READ], situation)
    ends = (it.stop for it in message.mentions if message.scan.words[it.stop : it.stop + 2] == ("and", "the"))
    return any(message.names_other_thing(end + 1) for end in ends)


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
    swapped = command.items if isinstance(command, SWAPS) else ()
    return Situation(
        phase,
        looked.account,
        looked.facts.returns,
        command.items if isinstance(command, ReturnItems) else (),
        bool(judge.scene.outcomes) and not state.plan,
        changes,
        looked.facts.variants,
        amending=type(command) in changes,
        swapping=isinstance(command, SWAPS),
        cancelling=isinstance(command, CancelOrder),
        swapped=tuple(Item(item.line, item.reason, item.quantity) for item in swapped),
    )
