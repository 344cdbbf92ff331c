"""The shop's rules, as the desk sees them: each request of a message is read against its own order."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial

from attrs import evolve

from frontdesk.domain.ledger import Ledger
from frontdesk.flows.customer.commands import ListAccounts, SelectAccount, Verify
from frontdesk.flows.customer.reading import LONGEST_READ
from frontdesk.flows.customer.state import Customer
from frontdesk.flows.engine.commands import Cannot, Command, Decline, Reading, Request
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.tools import LONGEST_STRING, about, account_named
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.jobs import Question
from frontdesk.flows.jobs.judging import Judge, Judged
from frontdesk.flows.support.addresses.parsing import FLAT, has_road
from frontdesk.flows.support.amending import AmendingJob
from frontdesk.flows.support.jobs.cancel_order import CancelOrder
from frontdesk.flows.support.jobs.change_address import ChangeAddress
from frontdesk.flows.support.jobs.check_reference import CheckingReference
from frontdesk.flows.support.jobs.questions import Answering, Ask
from frontdesk.flows.support.jobs.return_items import Item, Returning, ReturnItems
from frontdesk.flows.support.jobs.withdraw import CancelReturn
from frontdesk.flows.support.reader.clauses import Clause, Streets, cut
from frontdesk.flows.support.reader.message import is_a_request
from frontdesk.flows.support.reader.own_words import read_opened, read_with_reasons
from frontdesk.flows.support.reader.parsing import Message
from frontdesk.flows.support.reader.references import read_reference
from frontdesk.flows.support.reader.ruling_out import phrase_start, ruled_out
from frontdesk.flows.support.reader.situation import Phase, Situation
from frontdesk.flows.support.reader.strangers import as_policy_question, names_the_policy, read_meaning
from frontdesk.flows.support.reader.take_backs import SWAPS, lines_of, opens_with_a_no, with_take_backs
from frontdesk.flows.support.reader.vocabulary import CUES, FIGURES, OWN_ACCOUNT, WAYS_TO_PAY, Cue
from frontdesk.flows.support.reader.ways import with_way
from frontdesk.flows.support.reader.which_order import named_in, orders_of, sent_to, worth_loading
from frontdesk.flows.text.words import Scan, Span, words_of

_LONGEST_REGRET = 4  # words; a model may make more of a longer one
_BETWEEN_THINGS = ("and", ",", "but")
_LOOSE_BOTH = re.compile(r"(,|\bare|\bthey|'re) both\b", re.IGNORECASE)
_SOURCE = re.compile(
    r"(?is)\b(?:to (?:the|my|that)\b(?! address\W*$)|same\b.{0,12}\bas\b)(?!.*\b(?:change|send|ship)\b).*"
)
_CANCEL, _EITHER = re.compile(r"(?i)\bcancel\b"), re.compile(r"(?i)\b(?:cancel or return|return or cancel)\b")
_PHASES: dict[tuple[str, bool], Phase] = {  # by job, and whether its question is open
    ("return", True): "return",
    ("return", False): "quote",
    ("cancel_return", True): "triage",
    ("cancel_return", False): "cancelling",
    ("dispute", True): "billing",
}


class ShopRules:
    def mentioned(self, text: str, customer: Customer) -> list[Collection[str]]:
        return worth_loading(text[:LONGEST_READ], customer)

    def read(self, text: str, judge: Judge, stranger: Reading | None) -> Reading:
        wording, customer = judge.scene.wording, judge.state.customer
        may_refer = stranger is None and CheckingReference.name in judge.jobs
        if may_refer and (reference := read_reference(text, wording.language, is_idle=not judge.state.plan)):
            return reference
        if not wording.language.has_rules:
            may_ask = Answering.name in judge.jobs and (stranger is None or stranger.commands == (Request(),))
            return (names_the_policy(text, wording) if may_ask else None) or stranger or Reading()
        requests = partial(_requests, judge=judge)
        if stranger is None:
            return with_way(text, requests)
        if customer.is_choosing and (reading := with_way(text, requests)).commands:
            return reading
        if judge.in_doubt and len(text) < LONGEST_READ:  # "the green ones" says more of what was asked for
            asked = f"{text} {customer.carried}"
            if len(meant := frozenset().union(*orders_of(Clause(asked), asked, judge))) == 1:
                return Reading((Request(), SelectAccount(min(meant))))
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


def _requests(whole: str, judge: Judge) -> Reading:
    customer, streets = judge.state.customer, Streets()

    def names_goods(words: str) -> bool:
        return any(named_in(Scan(words), customer))

    for_all = _asked_of_all(whole, judge, names_goods)
    text = streets.hidden((for_all or whole)[:LONGEST_READ])
    found = cut(text, names_goods, has_plan=bool(judge.state.plan) and judge.asking is None)
    readings: list[Reading] = []
    for clause in found.clauses if len(whole) <= LONGEST_READ else [Clause(whole)]:
        readings.append(_of_clause(clause, text, judge, is_every=bool(for_all)))
        spoken_of = next(filter(None, map(account_named, reversed(readings[-1].commands))), None)
        judge = judge.at(spoken_of) if spoken_of and not readings[-1].commands[-1].is_question else judge
    reading = _together(readings) if readings else Reading()
    if Request() in reading.commands:  # all of it waits for the order
        is_no = judge.state.until and ENGLISH.is_refusal(text.partition(". ")[0])
        return Reading((Decline(), ListAccounts(), Request()) if is_no else (ListAccounts(), Request()))
    asked = tuple(
        evolve(it, line1=streets.restored(it.line1)[:LONGEST_STRING])
        if isinstance(it, ChangeAddress) and it.line1
        else it
        for it in reading.commands
    )
    if for_all and FIGURES.find(Scan(customer.carried)):  # the desk reads that again, and answers it then
        asked = tuple(it for it in asked if not it.is_question) or asked
    commands = with_take_backs(asked, text, judge, found.refused)
    commands = tuple(dict.fromkeys((*commands, *_limits(text, found.payment, commands, judge))))
    if _regrets(text, commands, judge):
        return Reading((Cannot(("do_that",)),), sure=len(text.split()) <= _LONGEST_REGRET)
    if customer.carried and any(map(lines_of, commands)) and opens_with_a_no(Scan(text)):
        commands = (Decline(), *commands)  # to the request that waited for its order
    is_sure = reading.sure and found.is_whole and Cannot not in map(type, commands)
    is_last_reading = Verify not in map(type, commands)  # else all is read again, once that order is open
    return Reading(
        commands, is_sure, leaves_out=is_last_reading and (reading.leaves_out or found.has_fallback)
    )


def _asked_of_all(text: str, judge: Judge, names_goods: Callable[[str], bool]) -> str | None:
    """The request that goes for every order, where "both" is the answer to "Which order?"."""
    customer, (answer, _, rest) = judge.state.customer, text.partition(". ")
    picked = ENGLISH.picker(judge.listed).choose(answer) if customer.carried else None
    if not picked or picked.manner != "all_but" or picked.named:
        return None
    scan = Scan(rest := rest[:LONGEST_READ])
    if {clause.kind for clause in cut(rest, names_goods, has_plan=False).clauses} - {None, "question"}:
        return rest
    if ruled_out(scan, named_in(scan, customer)):
        return f"{customer.carried} {rest}"
    return customer.carried if ENGLISH.vocabulary.edits.isdisjoint(scan.words) else None


def _regrets(text: str, commands: Sequence[Command], judge: Judge) -> bool:
    """Whether it takes back the cancellation that has just been made, as "undo that" does."""
    was_cancelled = [outcome.kind for outcome in judge.scene.outcomes][-1:] == ["cancellation"]
    if (
        not was_cancelled
        or judge.state.plan
        or not all(it.is_no or type(it) is CancelReturn for it in commands)
    ):
        return False
    scan = Scan(text)
    cues = {cue.value for cue in CUES.find(scan) if scan.words[cue.start] not in ("never", "forget")}
    return Cue.CANCEL in cues or (bool(commands) and not cues.isdisjoint((Cue.KEEP, Cue.CHANGED_MIND)))


def _together(readings: Sequence[Reading]) -> Reading:
    """A no beside a request is about what it names, which `with_take_backs` sees to."""
    if len(readings) == 1:
        return readings[0]
    said = [it for reading in readings for it in reading.commands if it != Decline()]
    placed = {account_named(it) for it in said if lines_of(it)}
    commands = dict.fromkeys(
        it
        for it in said
        if not isinstance(it, SelectAccount)
        if not (
            isinstance(it, ReturnItems) and it.unknown and not lines_of(it) and account_named(it) in placed
        )
    ) or dict.fromkeys(said[:1])
    if not commands:
        is_no = any(Decline() in reading.commands for reading in readings)
        return Reading((Decline(),) if is_no else (), all(reading.sure for reading in readings))
    leaves_out = any(
        reading.leaves_out or {*commands, Decline()}.isdisjoint(reading.commands) for reading in readings
    )
    return Reading(tuple(commands), all(reading.sure for reading in readings), leaves_out=leaves_out)


def _limits(text: str, payment: str, commands: Sequence[Command], judge: Judge) -> tuple[Command, ...]:
    """What the desk cannot do: another way of payment, or a change to the customer's account."""
    keys = {*map(account_named, commands), *(request.account for request in judge.state.plan)} - {None}
    looked = (judge.scene.facts.accounts.get(key or "") for key in keys or [judge.state.customer.current])
    paid = {
        word
        for it in looked
        if it
        for charge in Ledger.of(it.account).charges
        for word in words_of(charge.method)
    }
    scan = Scan(payment)
    ways = [way.value for way in WAYS_TO_PAY.find(scan) if not negation_of(scan, way.start)]
    limits = ["payment_method"] if ways and ways[0] not in (*paid, "original") else []
    if any(match.value for match in OWN_ACCOUNT.find(Scan(text))):
        limits.append("account_details")
    return (Cannot(tuple(limits)),) if limits else (Ask("payout"),) if payment and not commands else ()


def _of_clause(clause: Clause, message: str, judge: Judge, *, is_every: bool) -> Reading:
    customer, source = judge.state.customer, None
    if _is_of_the_account(clause):
        return Reading((Cannot(("account_details",)),))
    if clause.kind == "address" and not has_road(clause.text) and (tail := _SOURCE.search(clause.text)):
        source, message = _source(tail[0], judge), message.replace(tail[0], "")
        clause = evolve(clause, text=clause.text[: tail.start()])
    if len(customer.accounts) == 1 or (judge.asking and not clause.kind and customer.current):
        return _for_order(clause, customer.current or customer.accounts[0].key, judge, source)
    meant = orders_of(clause, message, judge, is_every=is_every)
    runs = list(named_in(scan := Scan(clause.text), customer))
    out, readings = ruled_out(scan, runs), []
    if any(len(keys) > 1 for keys in meant):
        is_no = not clause.kind and runs and len(out) == len(runs)
        return Reading((Decline(),) if is_no else (Request(),) if clause.kind or runs else ())
    orders = [key for key in dict.fromkeys(min(keys) for keys in meant) if key in judge.scene.facts.accounts]
    for key in orders:  # one verb may be for the things of several orders
        kept = sum(key in run.keys for run in runs if run.start in out)
        if clause.kind and len(orders) > 1 and kept >= len(judge.scene.facts.accounts[key].account.lines):
            continue
        foreign = [
            out.get(run.start, run)
            for run in runs
            if key not in run.keys
            if run.start in out or customer.own(scan.quote(run)) or not run.keys.isdisjoint(orders)
        ]
        reading = _for_order(evolve(clause, text=_without(scan, foreign)), key, judge, source)
        is_pointing = customer.is_choosing and not (clause.kind or _says_more(reading))
        is_selected = key != customer.current and (is_pointing or not reading.commands)
        readings.append(Reading((SelectAccount(key),)) if is_selected else reading)
    return _together(readings) if readings else Reading()


def _source(words: str, judge: Judge) -> str | None:
    """The order whose address is wanted, unless the words say more than which it is."""
    scan = Scan(words)
    if FLAT.search(words) or any(negation_of(scan, at) for at in next(scan.clauses())) or ", not " in words:
        return None
    runs = named_in(Scan(words.partition(". ")[0]), judge.state.customer)
    named = {key for run in runs for key in run.keys}
    return min(named) if len(named) == 1 else sent_to(words, judge)


def _for_order(clause: Clause, account: str, judge: Judge, source: str | None) -> Reading:
    reading = _of_order(clause.text, account, judge)
    is_read = ChangeAddress in map(type, reading.commands) and not source
    if clause.kind != "address" or is_read or ChangeAddress not in _changes(judge):
        return reading
    same_as = source if source != account else None
    return Reading((ChangeAddress(clause.address, same_as=same_as, order=account),))


def _says_more(reading: Reading) -> bool:
    """Whether it holds more than an item's name, which the rules take for its return."""
    return any(
        not isinstance(it, ReturnItems) or any(item.reason for item in it.items) for it in reading.commands
    )


def _is_of_the_account(clause: Clause) -> bool:
    """As in "change my default address", with no word of an order before it."""
    scan = Scan(clause.text)
    first = next((match.start for match in OWN_ACCOUNT.find(scan) if match.value), None)
    return (
        first is not None
        and sum(word in ("address", "addresses") for word in scan.words) < 2
        and "orders" not in scan.words
    )


def _without(scan: Scan, spans: Collection[Span]) -> str:
    """The words about one order. A loose "both" was said of the things of two."""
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
    return _LOOSE_BOTH.sub(r"\1", text) if spans else scan.text


def _of_order(text: str, account: str, judge: Judge) -> Reading:
    looked, asking = judge.scene.facts.accounts[account], judge.asking
    order, idle = looked.account, Situation("triage", looked.account)
    has_come = any(map(order.delivery_of, order.lines))
    text = _EITHER.sub("return" if has_come else "cancel", text)
    text = re.sub(rf"(?i)\bcancel (?={re.escape(account)})", "cancel order ", text)
    message = Message(text[:LONGEST_READ], idle) if judge.plan or _CANCEL.search(text) else None
    named = {line for mention in message.mentions for line in mention.lines} if message else set()
    is_of_goods = named or (message and "everything" in message.scan.words)
    if is_of_goods and has_come and not (looked.facts.returns or judge.plan):
        text = _CANCEL.sub("return", text)  # to cancel what has come is to return it
    own = [item for item in judge.plan if item.request.account == account]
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
    words = message.scan.words
    lists = (at for at in range(len(words)) if words[at : at + 2] == ("and", "the"))
    return bool(message.mentions) and any(
        message.names_other_thing(at + 1)
        or (at > 1 and words[at - 2] == "the" and message.names_other_thing(at - 2))
        for at in lists
    )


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
        cancelling=lines_of(command) if isinstance(command, CancelOrder) else None,
        swapped=tuple(Item(item.line, item.reason, item.quantity) for item in swapped),
    )
