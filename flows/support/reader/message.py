"""The rule reader: what a message is about, and the command that it gives.

A reading is sure only when every word of the message is explained. Any other message goes to a model if
there is one, since it may be meant for a job that these rules do not know.
"""

from itertools import pairwise
from typing import Any

from frontdesk.domain.policy import REASONS
from frontdesk.flows.customer.commands import Verify
from frontdesk.flows.customer.credentials import besides, is_small_talk
from frontdesk.flows.customer.reading import LONGEST_READ
from frontdesk.flows.engine.commands import Aside, Cannot, Decline, Reading
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.support.jobs.dispute import DisputeCharges, ShowCharges
from frontdesk.flows.support.jobs.questions import Ask
from frontdesk.flows.support.jobs.show_variants import ShowVariants
from frontdesk.flows.support.jobs.track_order import TrackOrder
from frontdesk.flows.support.jobs.withdraw import CancelReturn
from frontdesk.flows.support.reader.changes import read_change
from frontdesk.flows.support.reader.charges import read_dispute
from frontdesk.flows.support.reader.parsing import Message
from frontdesk.flows.support.reader.returns import read_return
from frontdesk.flows.support.reader.situation import Situation
from frontdesk.flows.support.reader.variants import options_in
from frontdesk.flows.support.reader.vocabulary import (
    ARRIVED,
    CHANGES,
    CUES,
    FALLBACKS,
    FEWER,
    FIGURES,
    NOTHING_MORE,
    QUESTION_WORDS,
    REQUESTS,
    Cue,
)
from frontdesk.flows.text.words import Scan

_FAULTS = [code for code in REASONS if code != "no_longer_needed"]  # whose "got one" may be a count


def is_a_request(text: str) -> bool:
    """Whether a stranger's message needs no model to tell that it asks for something."""
    scan = Scan(text[:LONGEST_READ])
    return is_small_talk(text) or any(rules.find(scan) for rules in (CUES, REQUESTS, FALLBACKS, CHANGES))


def read_customer(text: str, situation: Situation) -> Reading:
    """What a verified customer asks for."""
    reading = _read(text[:LONGEST_READ], situation)
    if len(text) > LONGEST_READ:  # the rest may take it back
        reading = Reading(
            tuple(command for command in reading.commands if not isinstance(command, DisputeCharges))
        )
    return reading if reading.sure or situation.phase != "other" or situation.amending else Reading()


def _read(text: str, situation: Situation) -> Reading:
    found = besides(situation.order, text)
    if found.order:
        return Reading((Verify(found.order, found.secret),), bool(found.secret) or is_small_talk(found.rest))
    if len(found.rest) < len(text) and is_small_talk(found.rest):
        # Another postal code may be meant for the address.
        is_own = found.secret in (None, situation.order.postal_code) or "@" in text
        return Reading((Ask("order"),), sure=is_own and situation.phase != "other")
    message = Message(found.rest, situation)
    for reader in (
        _figure,
        _limit,
        read_change,
        _aside,
        _answer_to_charges,
        _cancellation,
        _shortfall,
        _listed_command,
        _whereabouts,
        _awaited_refund,
        _no_to_a_quote,
        _billing,
    ):
        if (reading := reader(message)) is not None:
            return reading
    if situation.phase == "other" and not (message.has(Cue.RETURN) and message.mentions):
        return Reading()  # "too small" or "the jacket" may be the answer that the other job is waiting for
    reading = read_return(message)
    return reading if reading.commands or situation.phase != "triage" else _goodbye(message)


def _aside(message: Message) -> Reading | None:
    """A no to "Is there anything else?", and the asides that share words with a cue: "never mind"."""
    scan, situation = message.scan, message.situation
    if situation.phase == "triage" and situation.has_outcomes:
        parsed = [NOTHING_MORE.parse(scan.words[clause.start : clause.stop]) for clause in scan.clauses()]
        if None not in parsed and any(True in (kinds or ()) for kinds in parsed):
            return Reading((Aside("goodbye"),), sure=True)
    aside = ENGLISH.aside(scan.text) if (message.cues or message.command) and not message.mentions else None
    gives_reason = situation.phase == "return" and message.has(Cue.CHANGED_MIND)
    cancels = situation.phase in ("triage", "done") and situation.returns and message.has(Cue.CANCEL)
    return Reading() if aside and not (aside == "never_mind" and (gives_reason or cancels)) else None


def _limit(message: Message) -> Reading | None:
    return Reading((found.value,)) if (found := message.command) and isinstance(found.value, Cannot) else None


def _figure(message: Message) -> Reading | None:
    """A question that a sum or the product list answers."""
    scan, situation = message.scan, message.situation
    asked, words = {match.value for match in FIGURES.find(Scan(scan.text))}, {*scan.words}
    lines = [line for line in situation.order.lines if any(line.id in it.lines for it in message.mentions)]
    if lines and "variants" in asked and not CHANGES.find(Scan(scan.text)):
        show: Any = "count" if "many" in words else "cheapest" if "cheapest" in words else "all"
        named = options_in(message, range(len(scan.words)), lines[:1])
        return Reading(
            (
                ShowVariants(
                    lines[0].id, show, tuple(it.value for it in named if not negation_of(scan, it.start))
                ),
            )
        )
    if (
        "sum" not in asked
        or message.has(Cue.BILLING)
        or words & {"exchange", "cancel", "swap", "change", "fee"}
    ):
        return None
    if words & {"back", "refund", "refunds", "return", "get", "today", "expect"}:
        is_of_the_chat = words & {"total", "altogether", "amount"} or situation.has_outcomes
        return Reading((Ask("total"),)) if is_of_the_chat and not lines else None
    if words & {"remaining", "rest", "keeping", "kept"}:
        lines = [line for line in situation.order.lines if line.left]
    is_sure = message.is_explained(words=(*QUESTION_WORDS, "pay", "paid", "cost", "total"))
    has_figures = situation.has_outcomes or situation.phase == "quote" or situation.amending
    if has_figures and not (lines or words & {"order", "paid", "did", "was", "were"}):
        return Reading((Ask("total"),))
    return Reading((Ask("items", tuple(line.id for line in lines)) if lines else Ask("paid"),), is_sure)


def _goodbye(message: Message) -> Reading:
    asides = (ENGLISH.aside(message.scan.quote(clause)) for clause in message.scan.clauses())
    return Reading((Aside("goodbye"),)) if not message.is_question and "goodbye" in asides else Reading()


def _answer_to_charges(message: Message) -> Reading | None:
    return read_dispute(message) if message.situation.phase == "billing" else None


def _cancellation(message: Message) -> Reading | None:
    """Cancelling a return, giving up the one under way, or keeping an item that is on its way back."""
    scan, situation = message.scan, message.situation
    is_idle = situation.phase in ("triage", "done")
    lines = {line for mention in message.mentions for line in mention.lines}
    by_item = [made for made in situation.returns if made.is_open and lines & set(made.units)]
    keeps = is_idle and by_item and message.has(Cue.KEEP) and not message.has(Cue.RETURN, *REASONS)
    cancels = message.find(Cue.CANCEL, Cue.CANCEL_RETURN)
    if not (cancels or keeps) or (message.command and message.command.value == Ask("order")):
        return None
    if cancels and all(negation_of(Scan(scan.text), cue.start) for cue in cancels):
        return Reading()
    by_id = [made for made in situation.returns if made.id.rpartition("-")[2].casefold() in scan.words]
    meant = by_id or by_item
    names_return = bool(meant) or message.has(Cue.CANCEL_RETURN, Cue.RETURN)
    if not names_return and any(message.names_other_thing(cue.stop) for cue in cancels):
        return Reading()  # "cancel my subscription"
    cues = (Cue.CANCEL, Cue.CANCEL_RETURN, Cue.RETURN, Cue.KEEP, Cue.MAY_I, Cue.CHANGED_MIND)
    ids = [part for made in by_id for part in made.id.casefold().split("-")]
    sure = message.is_explained(*cues, words=ids) and not message.only_asks()
    if is_idle or (situation.phase == "other" and message.has(Cue.CANCEL_RETURN)):
        is_clear = names_return or (bool(situation.returns) and not lines)
        return Reading((CancelReturn(meant[-1].id if meant else None),), sure and is_clear)
    if situation.phase == "cancelling" or message.only_asks() or scan.word(0) in ("yes", "ok"):
        return Reading()
    return Reading((Decline(),))


def _shortfall(message: Message) -> Reading | None:
    """What never came cannot be returned, though the message names an item and a count."""
    if message.has(Cue.RETURN, Cue.COMPLAINT, *_FAULTS) or message.situation.phase not in (
        "triage",
        "offer",
        "done",
    ):
        return None
    scan = Scan(message.scan.text)
    return Reading((Ask("missing"),)) if FEWER.find(scan) and ARRIVED.find(scan) else None


def _listed_command(message: Message) -> Reading | None:
    """A command from the vocabulary's tables, with any return that is asked for beside it."""
    found = message.command
    if found is None or (found.value == Ask("fees") and message.has(Cue.WHAT_IF) and message.mentions):
        return None
    is_return = message.mentions and message.has(Cue.RETURN) and message.has(*REASONS)
    replaces_return = found.value in (Ask("exchange"), Ask("fees"), Ask("payout"))
    if is_return and not replaces_return and message.situation.phase != "quote":
        return Reading((found.value, *read_return(message).commands))
    message.scan.consume(found)
    inside = [cue.value for cue in message.cues if cue.start < found.stop and found.start < cue.stop]
    verbs = message.find(Cue.RETURN)
    is_one_request = "and" not in message.scan.words and all(
        message.in_one_clause(verb, found) for verb in verbs
    )
    cues = (*inside, Cue.RETURN, Cue.MAY_I, Cue.WHAT_IF, Cue.ONLY)
    sure = is_one_request and not message.fallbacks and message.is_explained(*cues, words=QUESTION_WORDS)
    return Reading((found.value,), sure)


def _whereabouts(message: Message) -> Reading | None:
    is_asked = message.mentions and not {("where", "is"), ("where", "are")}.isdisjoint(
        pairwise(message.scan.words)
    )
    return Reading((TrackOrder(),)) if is_asked else None


def _awaited_refund(message: Message) -> Reading | None:
    """Where a return has been made, "I need my refund" asks after that one."""
    situation, words = message.situation, message.scan.words
    if situation.phase not in ("triage", "offer", "done") or not situation.returns:
        return None
    is_asked = not {("my", "refund"), ("my", "money")}.isdisjoint(pairwise(words))
    is_more = message.mentions or message.has(Cue.BILLING, Cue.PRAISE, Cue.THE_OTHER, Cue.RETRACT, *REASONS)
    return (
        Reading((Ask("refund_status"),), message.is_explained(Cue.RETURN, Cue.MAY_I, words=("give", "money")))
        if is_asked and not is_more
        else None
    )


def _no_to_a_quote(message: Message) -> Reading | None:
    """At a quote, "I changed my mind" and "no, I don't want it" refuse it, and give no new reason."""
    if message.situation.phase not in ("quote", "cancelling") or message.only_asks():
        return None
    if message.has(Cue.RETURN, *(reason for reason in REASONS if reason != "no_longer_needed")):
        return None
    if message.has(Cue.CHANGED_MIND) and message.scan.word(0) not in ("yes", "ok"):
        return Reading((Decline(),))
    is_change = message.mentions or {"one", "both"} & {*message.scan.words}
    return Reading((Decline(),)) if not is_change and ENGLISH.is_refusal(message.scan.text) else None


def _billing(message: Message) -> Reading | None:
    if not message.has(Cue.BILLING, Cue.PAYMENT):
        return None
    if message.situation.phase in ("quote", "cancelling") and message.only_asks():
        return Reading((Ask("charges"),))  # showing the list would release the hold
    wants_return = any(message.scan.word(cue.start) != "refund" for cue in message.find(Cue.RETURN))
    if message.has(Cue.CHANGED_MIND, *REASONS) or (message.mentions and wants_return):
        return Reading((Ask("charges"), *read_return(message).commands))
    words = {*QUESTION_WORDS, "card", "twice", "wrong", "problem"}
    is_explained = message.is_explained(Cue.BILLING, Cue.PAYMENT, Cue.MAY_I, words=words)
    return Reading((ShowCharges(),), is_explained and message.has(Cue.BILLING))
