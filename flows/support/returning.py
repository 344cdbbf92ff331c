"""From a request to a verdict, and from a yes to a refund. Cancelling one that is unpaid, too."""

from collections.abc import Iterable, Iterator

from frontdesk.domain.policy import REASONS, Reason
from frontdesk.domain.return_life import Return
from frontdesk.domain.verdicts import ReturnItem, Verdict
from frontdesk.flows.engine.flow import Decision, Scene
from frontdesk.flows.engine.parts import Button, Buttons, Part, Say
from frontdesk.flows.support import gathering, replies
from frontdesk.flows.support.commands import CancelReturn, Item, ReturnItems
from frontdesk.flows.support.gathering import Items
from frontdesk.flows.support.state import (
    Cancelling,
    Case,
    Facts,
    PersonOffered,
    Quoted,
    Refund,
    Returning,
    Triage,
    Visit,
    Withdrawal,
)
from frontdesk.flows.support.templates import TEMPLATES
from frontdesk.ports.effects import Refusal


def ask_for(command: ReturnItems, visit: Visit) -> Decision[Case]:
    command = gathering.on_order(command, visit.order)
    items = gathering.merged(visit.items, command)
    names_nothing = not any(item.line or item.among for item in command.items)
    if command.unknown and names_nothing:
        phase = visit.phase if visit.items else Returning(items, sure=False)
        return visit.to(phase, Say("unknown_item"))

    sure = visit.confirmed and not command.unknown and _is_instructed(items, command, visit)
    items = gathering.with_only_line(items, visit.order)
    says = [Say("unknown_extra")] if command.unknown else []
    if not gathering.is_complete(items):
        hopeless = _denied_whatever_else(items, visit)
        phase = Returning(items, sure)
        return _denied(hopeless, visit, *says) if hopeless else visit.to(phase, *says)

    verdict = _adjudicated(items, visit)
    if isinstance(visit.phase, Quoted) and visit.phase.verdict == verdict:
        return visit.to(visit.phase, *says, verdict=verdict)  # asking again neither pays nor extends the hold
    if verdict.decision == "approve" and sure and not _returns_again(verdict, visit):
        return _paid(verdict, visit)
    return _quoted(items, verdict, visit, *says)


def agree(held: Quoted, visit: Visit) -> Decision[Case]:
    verdict = _adjudicated(held.items, visit)
    if verdict == held.verdict:
        return _paid(verdict, visit)
    return _quoted(held.items, verdict, visit, Say("quote_changed"))


def settled(
    effect: Refund | Withdrawal, result: Return | Refusal, scene: Scene[Case, Facts]
) -> Decision[Case]:
    if isinstance(result, Refusal):
        refused = "refund_refused" if isinstance(effect, Refund) else "cancel_refused"
        return Decision(
            scene.state, [Say(name) for name in (refused, f"refused_{result.code}") if name in TEMPLATES]
        )
    # The port gives its first answer again, and staff may have moved the return on since.
    order, current = (
        scene.facts.order,
        next((one for one in scene.facts.returns if one.id == result.id), result),
    )
    says = (*replies.return_status(current, order, by_id=True), *_unmatched(scene.facts.returns))
    return Decision(scene.state, says, outcome=replies.outcome_of(result, order))


def consent_question(held: Quoted, visit: Visit) -> Iterator[Say | Part]:
    yield from replies.quote(held.verdict, visit, held.until)
    yield from _unmatched(visit.returns)
    yield Say("ask_consent", minutes=replies.minutes(held.until - visit.now))
    yield replies.YES_OR_NO


def _is_instructed(items: Items, command: ReturnItems, visit: Visit) -> bool:
    """Whether the items owe nothing to a message that was no instruction, or to a quote still unanswered."""
    if isinstance(visit.phase, Returning) and visit.phase.sure:
        return True
    # A button that gives one detail does not say that it pays.
    stands_alone = items == command.items and (visit.typed or gathering.is_complete(items))
    if isinstance(visit.phase, Quoted):
        return stands_alone and {item.line for item in visit.items}.isdisjoint(item.line for item in items)
    return stands_alone


def _returns_again(verdict: Verdict, visit: Visit) -> bool:
    """The customer may only be repeating what this case has already done."""
    earlier = {line for made in visit.returns if visit.has_outcome(made.id) for line in made.units}
    return any(line.line in earlier for line in verdict.lines)


def _adjudicated(items: Items, visit: Visit, reason: Reason = REASONS[0]) -> Verdict:
    """What an item leaves open is every line that it could be, with that `reason`."""
    everything = [line.id for line in visit.order.lines]
    request = [
        ReturnItem(line, item.reason or reason, item.quantity or None)
        for item in items
        for line in ([item.line] if item.line else item.among or everything)
    ]
    return visit.policies.adjudicate(visit.order, request, visit.today)


def _denied_whatever_else(items: Items, visit: Visit) -> Verdict | None:
    """Nobody should be asked for details that can change nothing."""
    if any(not item.line and item.quantity for item in items):
        items = tuple(Item(item.line, item.reason, None, item.among) for item in items)
    if all(_adjudicated(items, visit, reason).decision == "deny" for reason in REASONS):
        return _adjudicated(items, visit)
    return None


def _paid(verdict: Verdict, visit: Visit) -> Decision[Case]:
    return visit.to(Triage(), effect=Refund(verdict, visit.today), verdict=verdict)


def _quoted(items: Items, verdict: Verdict, visit: Visit, *says: Say) -> Decision[Case]:
    if verdict.decision == "deny":
        return _denied(verdict, visit, *says)
    return visit.to(Quoted(items, verdict, visit.now + visit.hold), *says, verdict=verdict)


def _denied(verdict: Verdict, visit: Visit, *says: Say) -> Decision[Case]:
    unmatched = _unmatched(visit.returns)
    says = (*says, *replies.denials(verdict, visit), *unmatched)
    if "not_delivered" in verdict.codes:
        return visit.to(PersonOffered("not_delivered"), *says, verdict=verdict)
    return visit.to(PersonOffered("unmatched") if unmatched else Triage(), *says, verdict=verdict)


def _unmatched(returns: Iterable[Return]) -> list[Say]:
    return [Say("unmatched")] if any(made.unmatched for made in returns) else []


def ask_to_cancel(command: CancelReturn, visit: Visit) -> Decision[Case]:
    meant = [made for made in visit.returns if command.id in (None, made.id)]
    unpaid = [made for made in meant if made.is_open]
    if not unpaid:
        return visit.to(Triage(), Say("nothing_to_cancel"), *replies.statuses(meant, visit))
    if len(unpaid) == 1:
        return visit.to(Cancelling(unpaid[0].id, visit.now + visit.hold))
    buttons = tuple(Button.of(f"Cancel {made.amount}", CancelReturn(made.id)) for made in unpaid)
    return visit.to(Triage(), *replies.statuses(unpaid, visit), Say("which_return"), Buttons(buttons))


def cancel_question(phase: Cancelling, visit: Visit) -> list[Say | Part]:
    meant = [made for made in visit.returns if made.id == phase.return_id]
    return [*replies.statuses(meant, visit), Say("ask_cancel"), replies.YES_OR_NO]
