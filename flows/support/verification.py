"""Before an order is verified: gathering its id and its secret, and carrying what was asked meanwhile."""

from attrs import evolve

from frontdesk.domain.orders import order_key
from frontdesk.flows.engine.commands import Aside, Command, Decline
from frontdesk.flows.engine.flow import Decision, Scene
from frontdesk.flows.engine.language import ENGLISH
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.support import replies
from frontdesk.flows.support.commands import Verify
from frontdesk.flows.support.credentials import digest, is_small_talk, without_details
from frontdesk.flows.support.state import Case, Facts, Triage, Verifying
from frontdesk.ports.lockouts import LockRule

LONGEST_CARRIED = 600
LONGEST_ID = 64


def so_far(state: Case) -> Verifying:
    return state.phase if isinstance(state.phase, Verifying) else Verifying()


def gathered(state: Case, command: Verify) -> Verifying:
    known = so_far(state)
    claimed = order_key(command.order or "")[:LONGEST_ID] or known.claimed
    return Verifying(claimed, digest(command.secret) if command.secret else known.digest, known.carried)


def verify(command: Verify, scene: Scene[Case, Facts], rule: LockRule) -> Decision[Case]:
    known = gathered(scene.state, command)
    asked = _request(scene.said, command.order, known)
    if scene.facts.order is not None:
        return welcome(scene.facts, _joined(known.carried, asked))
    known = _carrying(known, asked)
    if not (known.claimed and known.digest):
        return Decision(Case(known), [Say("other_order")] if scene.state.order else ())
    why = Say("locked", minutes=replies.minutes(rule.lasts)) if scene.facts.locked else Say("no_match")
    return Decision(Case(evolve(known, digest=None)), [why], ask=False)


def _request(said: str, order: str | None, known: Verifying) -> str:
    """Small talk is not worth carrying, unless it follows a request, which it may qualify."""
    rest = without_details(said, order)
    return "" if ENGLISH.consent.is_courtesy(rest) or (is_small_talk(rest) and not known.carried) else rest


def welcome(facts: Facts, asked: str, *, fresh: bool = False) -> Decision[Case]:
    assert facts.order is not None
    says = (Say("verified"), *replies.order_summary(facts.order, facts.returns))
    return Decision(Case(Triage(), facts.order.id), says, fresh=fresh, reread=asked or None)


def decide(command: Command, scene: Scene[Case, Facts]) -> Decision[Case] | None:
    known = so_far(scene.state)
    match command:
        case Decline() | Aside("never_mind"):
            return Decision(Case(evolve(known, carried="")), [Say("never_mind")])
        case Aside(kind) if kind not in ("unclear", "off_topic") or not known.carried:
            return None
    # Even what nobody understood is kept, as it may take back what was asked before.
    return Decision(Case(_carrying(known, _request(scene.said, None, known))), [Say("verify_first")])


def question(known: Verifying) -> Say:
    return Say("ask_secret" if known.claimed else "ask_order" if known.digest else "ask_both")


def _carrying(known: Verifying, asked: str) -> Verifying:
    """Too much is dropped whole, and asked for again: a part of it might lack its "not"."""
    carried = _joined(known.carried, asked)
    return evolve(known, carried=carried if len(carried) <= LONGEST_CARRIED else "")


def _joined(earlier: str, later: str) -> str:
    return earlier if later in earlier.split("\n") else "\n".join(filter(None, (earlier, later)))
