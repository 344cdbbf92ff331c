"""Which of the listed charges a message picks: by id, position, card or amount, or as "the duplicate"."""

from collections.abc import Iterator

from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.domain.ledger import Ledger
from frontdesk.domain.policy import REASONS
from frontdesk.flows.engine.commands import Decline, Reading
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.support.jobs.dispute import DisputeCharges, ShowCharges
from frontdesk.flows.support.jobs.questions import Ask
from frontdesk.flows.support.reader.parsing import Message
from frontdesk.flows.support.reader.vocabulary import CONTENT, PLAIN, Cue
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.picker import Picker, Thing
from frontdesk.flows.text.words import Match, Scan, Span, word_set, words_of

Pick = Match[tuple[str, ...]]

_DESCRIPTIONS = Grammar(
    {
        "all": "both | all | each | every | everything | the two",
        "duplicate": "duplicate | duplicates | duplicated | double | twice | extra | repeated",
        "that": """(that | this) (one | charge) | the only one | that is the one | wrong | should have been
            | too (much | high)""",
        "idiom": "at all | (that | this) is all | be all | all (good | fine | right | set | ok)",
    }
)
_DISOWNS = word_set("recognise recognize make authorise authorize")
# A dispute opens a ticket with no quote before it, so a message that hesitates only gets the list again.
_HESITATES = word_set("if unless maybe perhaps might probably or wonder wondering whether unsure")


def read_dispute(message: Message) -> Reading | None:
    """An answer to the list of charges, or None where the message is about something else."""
    words, ledger = message.scan.words, message.situation.ledger
    if (
        CONTENT.intersection(words)
        and "dispute" not in words
        and ENGLISH.is_yes_or_no(message.scan.text)
        and not ENGLISH.is_refusal(message.scan.text)
    ):
        return Reading((ShowCharges(),), sure=True)  # "that looks right" is no complaint, though it is a yes
    wants_return = any(words[cue.start] != "refund" for cue in message.find(Cue.RETURN))
    is_about_goods = wants_return or message.has(Cue.CHANGED_MIND, *REASONS)
    if is_about_goods and not message.has(Cue.BILLING, Cue.PAYMENT):
        return None
    hesitates = message.only_asks() or not _HESITATES.isdisjoint(words) or {"not", "sure"} <= {*words}
    if (picked := _picked(message, ledger)) is not None:
        if hesitates:
            return Reading((message.command.value if message.command else Ask("charges"),))
        cues = (Cue.BILLING, Cue.PAYMENT, Cue.RETURN, Cue.MAY_I, Cue.ONLY, Cue.PRAISE, Cue.THE_OTHER)
        sure = bool(picked) and message.is_explained(*cues, words=("yes", *SIGN_CHARACTERS))
        return Reading((DisputeCharges(picked or ("?",)),), sure)
    if (
        is_about_goods
        or message.command
        or (message.has(Cue.RETURN) and words[0] != "yes")
        or message.has(Cue.COMPLAINT, Cue.CANCEL, Cue.CANCEL_RETURN)
    ):
        return None
    if {"neither", "none"} & {*words} and not hesitates:
        return Reading((Decline(),))
    # Here an item is named only to explain a charge: "yes, I only bought one fan".
    agrees = message.scan.word(0) in ("yes", "yeah", "yep", "yup") and (
        "please" in words or message.has(Cue.ONLY, Cue.RETURN)
    )
    objects = hesitates or message.has(Cue.PRAISE) or {"but", "not", "no", "later", "wait"} & {*words}
    if agrees and not objects and (likely := _likely(ledger)):
        return Reading((DisputeCharges(likely),))
    return None if message.has(Cue.BILLING) else Reading()


def _likely(ledger: Ledger) -> tuple[str, ...]:
    return (ledger.charges[0].id,) if len(ledger.charges) == 1 else ledger.duplicates


def _picked(message: Message, ledger: Ledger) -> tuple[str, ...] | None:
    """None where it picks no charge, and empty where what it picks is not in the list."""
    ids = [charge.id for charge in ledger.charges]
    ruled_out: set[str] = set()
    for way in (_by_name, _by_amount, _by_description):
        found = list(way(message, ledger))
        wanted = [match for match in found if not _is_ruled_out(message, match)]
        ruled_out.update(charge for match in found if match not in wanted for charge in match.value)
        message.scan.consume(*found)
        if wanted:
            return tuple(
                match
                for match in ids
                if match not in ruled_out and any(match in pick.value for pick in wanted)
            )
    rest = tuple(match for match in ids if match not in ruled_out)
    return rest if message.has(Cue.THE_OTHER) and ruled_out and len(rest) == 1 else None


def _is_ruled_out(message: Message, pick: Pick) -> bool:
    """Both "not the first" and "the first is fine" rule it out. "I don't recognise the first" picks it."""
    if negation := negation_of(message.scan, pick.start):
        return _DISOWNS.isdisjoint(message.scan.words[negation.start : pick.start])
    after = pick.stop + (message.scan.word(pick.stop) in ("one", "charge", "charges", "payment"))
    return any(cue.start <= after < cue.stop for cue in message.find(Cue.PRAISE))


def _by_name(message: Message, ledger: Ledger) -> Iterator[Pick]:
    scan, picker = message.scan, _picker(ledger)
    found = picker.ids.find(scan)
    named = [_pick(it.value, it) for it in found if scan.word(it.start - 1) not in {*SIGN_CHARACTERS}]
    scan.consume(*named)
    yield from named
    for place in message.take_positions(len(ledger.charges), bare=True):
        yield _pick(picker.nth(place.value + 1), place)
    yield from (_pick(run.keys, run) for run in picker.runs(scan.words, scan.consumed) if len(run.keys) == 1)
    prefixes = {
        word for charge in ledger.charges for word in words_of(charge.id)[:1] if word.isalpha()
    } - PLAIN
    for index, word in enumerate(scan.words):
        if word in prefixes and index not in scan.consumed:  # an id that is not listed
            yield Match((), index, index + 1)


def _by_amount(message: Message, ledger: Ledger) -> Iterator[Pick]:
    """An amount can point at a charge. It is never what the dispute is for."""
    for number in message.numbers:
        is_free = number.start not in message.scan.consumed and message.scan.word(number.start - 2) != "by"
        if is_free and len(equal := _picker(ledger).priced(number.value)) == 1:
            yield _pick(equal, number)


def _picker(ledger: Ledger) -> Picker:
    charges = (Thing(charge.id, charge.method, price=charge.amount) for charge in ledger.charges)
    return ENGLISH.picker(charges, ordinary=PLAIN | {"card"})


def _pick(charges: frozenset[str], span: Span) -> Pick:
    return Match(tuple(charges), span.start, span.stop)


def _by_description(message: Message, ledger: Ledger) -> Iterator[Pick]:
    everything = tuple(charge.id for charge in ledger.charges)
    found = _DESCRIPTIONS.find(Scan(message.scan.text))  # these overlap with cues, which are consumed
    found = [match for match in found if match.value != "all" or not message.is_unknown(match.stop)]
    for kind, charges in (("all", everything), ("duplicate", ledger.duplicates), ("that", _likely(ledger))):
        if charges and (
            picks := [Match(charges, match.start, match.stop) for match in found if match.value == kind]
        ):
            yield from picks
            return
    if len(everything) == 1:
        yield from (Match(everything, cue.start, cue.stop) for cue in message.find(Cue.BILLING))
