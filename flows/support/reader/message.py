"""The rule reader: what a message is about, and which of the smaller readers takes it."""

from frontdesk.flows.engine.commands import Aside, Command, Decline, Reading
from frontdesk.flows.english.answers import is_refusal, is_yes_or_no
from frontdesk.flows.english.cues import Doubt, doubts, is_negated, is_question
from frontdesk.flows.english.repairs import Repair, read_repair
from frontdesk.flows.support.commands import (
    Ask,
    CancelReturn,
    DisputeCharges,
    Request,
    ShowCharges,
    Topic,
    Verify,
)
from frontdesk.flows.support.credentials import besides, find_credentials, is_small_talk
from frontdesk.flows.support.reader.charges import picked_charges, suggested
from frontdesk.flows.support.reader.cues import Cues
from frontdesk.flows.support.reader.lexicon import lexicon_of
from frontdesk.flows.support.reader.mentions import shielded
from frontdesk.flows.support.reader.requests import RequestReader
from frontdesk.flows.support.reader.situation import Situation
from frontdesk.flows.support.reader.vocabulary import CUES, NOTHING_MORE, QUESTIONS, TOPICS, YES_WORDS, Cue
from frontdesk.flows.text.words import Scan, word_set

LONGEST_READ = 500  # characters; the rules read no further, and are not sure of a longer message
_NO_CHARGE = word_set("neither none")
_YESES = word_set("yes yeah yep yup")


def read_stranger(text: str, *, has_order: bool, has_secret: bool) -> Reading:
    """Until an order is verified, all else is only carried."""
    found = find_credentials(text, has_order=has_order, has_secret=has_secret)
    repair = read_repair((found.rest if found.order or found.secret else text)[:LONGEST_READ])
    if found.order or found.secret:
        person = (Aside("person"),) if repair is Repair.PERSON else ()
        return Reading((Verify(found.order, found.secret), *person), sure=True)
    if repair or is_yes_or_no(text):
        return Reading()
    scan = Scan(text[:LONGEST_READ])
    is_request = is_small_talk(text) or bool(CUES.find(scan) or TOPICS.find(scan))
    return Reading((Request(),), sure=is_request and not any(map(str.isdigit, text)))


def read_customer(text: str, situation: Situation) -> Reading:
    """What was not read may take back what was, so a long message is never sure and picks no charge."""
    reading = _read_whole(text[:LONGEST_READ], situation)
    if len(text) <= LONGEST_READ:
        return reading
    return Reading(tuple(one for one in reading.commands if not isinstance(one, DisputeCharges)))


def _read_whole(text: str, situation: Situation) -> Reading:
    found = besides(situation.order, text)
    if found.order:
        return Reading((Verify(found.order, found.secret),), sure=True)
    if len(found.rest) < len(text) and is_small_talk(found.rest):
        return Reading((Ask("order"),), sure=True)
    scan = Scan(found.rest)
    if situation.phase == "triage" and situation.has_outcomes and _wants_nothing_more(scan):
        return Reading((Aside("goodbye"),), sure=True)
    cues = Cues(scan, lexicon_of(situation.order.lines))
    repair = read_repair(text)
    gives_reason = situation.phase == "return" and cues.has(Cue.SECOND_THOUGHTS)
    cancels = cues.has(Cue.CANCEL) and situation.phase in ("triage", "done") and bool(situation.returns)
    if repair and not (repair is Repair.NEVER_MIND and (gives_reason or cancels)):
        return Reading()
    reading = _read(cues, situation)
    if not reading.commands and situation.phase == "triage" and _takes_leave(scan):
        return Reading((Aside("goodbye"),))
    return reading


def _wants_nothing_more(scan: Scan) -> bool:
    """A no to "is there anything else?"."""
    parsed = [NOTHING_MORE.parse(scan.words[clause.start : clause.stop]) for clause in scan.clauses()]
    return None not in parsed and any(True in (kinds or ()) for kinds in parsed)


def _takes_leave(scan: Scan) -> bool:
    return not is_question(scan) and any(
        read_repair(scan.quote(one)) is Repair.GOODBYE for one in scan.clauses()
    )


def _read(cues: Cues, situation: Situation) -> Reading:
    text = cues.scan.text
    topic = _topic(Scan(text), situation)
    if situation.phase == "billing" and (picked := _dispute(cues, situation, topic)):
        return picked
    request = RequestReader(cues, situation)
    if (cues.has(Cue.CANCEL) and topic != "order") or _keeps_what_is_going_back(request, cues, situation):
        return _cancellation(request, cues, situation)
    if situation.phase == "cancelling" and cues.has(Cue.RETURN) and not (topic or request.mentions):
        return Reading()  # "refund it" is about the return in hand, and starts no other
    if situation.phase in ("quote", "cancelling") and (held := _at_a_hold(request, cues, topic)):
        return held

    reading = request.read()
    is_return = bool(request.reasons and request.mentions and cues.has(Cue.RETURN))
    if topic is not None:
        more = reading.commands if is_return and topic not in ("exchange", "fees", "payout") else ()
        return Reading((Ask(topic), *more), sure=not more)
    if cues.has(Cue.BILLING) and not request.reasons and not (request.mentions and _asks_for_goods(cues)):
        return Reading((ShowCharges(),), sure=Doubt.NEGATION not in doubts(cues.scan))
    if cues.has(Cue.BILLING) and reading.commands:
        return Reading((Ask("charges"), *reading.commands))
    is_idle_question = is_question(cues.scan) and not (
        request.reasons or cues.has(Cue.RETURN) or situation.items
    )
    return Reading() if is_idle_question else reading


def _asks_for_goods(cues: Cues) -> bool:
    return any(cues.scan.word(verb.start) != "refund" for verb in cues.of(Cue.RETURN))


def _topic(scan: Scan, situation: Situation) -> Topic | None:
    asks = is_question(scan)
    scan.consumed |= shielded(scan, lexicon_of(situation.order.lines))
    found = [one for one in TOPICS.find(scan) if one.value != "exchange" or not is_negated(scan, one.start)]
    found += QUESTIONS.find(scan) if asks else []
    return max(found, key=lambda one: one.stop - one.start).value if found else None


def _is_tentative(cues: Cues) -> bool:
    left = doubts(cues.scan)
    requests = cues.has(Cue.POLITE) or (cues.has(Cue.MAY_I) and cues.has(Cue.RETURN, Cue.BILLING, Cue.CANCEL))
    asks = (Doubt.QUESTION in left or cues.has(Cue.MAY_I)) and not requests
    return asks or Doubt.CONDITION in left or cues.has(Cue.HEDGE)


def _at_a_hold(request: RequestReader, cues: Cues, topic: Topic | None) -> Reading | None:
    """A question, a doubt or a condition leaves the hold as it is."""
    says_yes = not YES_WORDS.isdisjoint(cues.scan.words[:1])
    if topic is None and _is_tentative(cues):
        topic = "fees" if request.reasons else "charges" if cues.has(Cue.BILLING) else None
        return Reading((Ask(topic),)) if topic else Reading()
    if topic is not None:
        return Reading((Ask(topic),), sure=not says_yes)
    if cues.has(Cue.RETURN) and not cues.refuses():
        return None
    if cues.has(Cue.SECOND_THOUGHTS) and not says_yes and len(request.reasons) == 1:
        return Reading((Decline(),))
    only_unwanted = {one.value for one in request.reasons} <= {"no_longer_needed"}
    if only_unwanted and not request.mentions and is_refusal(cues.scan.text):
        return Reading((Decline(),)) if not any(word in ("one", "both") for word in cues.scan.words) else None
    return Reading() if says_yes and (cues.refuses() or cues.has(Cue.KEEP)) and not request.mentions else None


def _dispute(cues: Cues, situation: Situation, topic: Topic | None) -> Reading | None:
    about_goods = any(cues.reasons()) or _asks_for_goods(cues)
    picked = (
        None
        if about_goods and not cues.has(Cue.BILLING)
        else picked_charges(cues.scan.text, situation.ledger)
    )
    if picked is None:
        is_elsewhere = about_goods or topic or cues.has(Cue.RETURN, Cue.COMPLAINT, Cue.CANCEL)
        return None if is_elsewhere else _picks_none(cues, situation)
    if _is_tentative(cues):
        return Reading((Ask(topic or "charges"),))
    return Reading((DisputeCharges(picked),), sure=True) if picked else Reading((DisputeCharges(("?",)),))


def _picks_none(cues: Cues, situation: Situation) -> Reading | None:
    """At the list of charges, an item is named to explain a charge: "yes, I only bought one fan"."""
    words = cues.scan.words
    if _NO_CHARGE & {*words} and not cues.has(Cue.HEDGE):
        return Reading((Decline(),))
    objects = "but" in words or cues.has(Cue.PRAISE, Cue.CAVEAT) or Doubt.NEGATION in doubts(cues.scan)
    says_yes = cues.scan.word(0) in _YESES and ("please" in words or cues.has(Cue.ONLY))
    if says_yes and (likely := suggested(situation.ledger)) and not (objects or _is_tentative(cues)):
        return Reading((DisputeCharges(likely),))
    return None if cues.has(Cue.BILLING) else Reading()


def _keeps_what_is_going_back(request: RequestReader, cues: Cues, situation: Situation) -> bool:
    """A mere "no problem" would leave the customer believing that the return is off."""
    named = {line for one in request.mentions for line in one.lines}
    going = {line for made in situation.returns if made.is_open for line in made.units}
    only_keeps = cues.has(Cue.KEEP) and not (cues.has(Cue.RETURN) or request.reasons)
    return situation.phase in ("triage", "done") and only_keeps and bool(named & going)


def _cancellation(request: RequestReader, cues: Cues, situation: Situation) -> Reading:
    if situation.phase not in ("triage", "done"):
        is_plain = situation.phase != "cancelling" and not _is_tentative(cues)
        return Reading((Decline(),)) if is_plain and YES_WORDS.isdisjoint(cues.scan.words[:1]) else Reading()
    lines = {line for one in request.mentions for line in one.lines}
    by_id = [made for made in situation.returns if made.id.rpartition("-")[2].casefold() in cues.scan.words]
    by_item = [made for made in situation.returns if made.is_open and lines & set(made.units)]
    meant = by_id or by_item
    command: Command = CancelReturn(meant[-1].id if meant else None)
    return Reading((command,), sure=not _is_tentative(cues))
