"""Withdrawing a return that has not been paid, or a swap that has not been completed."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, ClassVar

from attrs import frozen

from frontdesk.domain.amendments import Amendment
from frontdesk.domain.return_life import Return
from frontdesk.domain.tags import stored_as
from frontdesk.flows import Choices, Command, OneOf, Say, Says, Series, call
from frontdesk.flows.jobs import Agreement, Choice, Denial, Progress, Proposal, Question, Result
from frontdesk.flows.support import amending, replies
from frontdesk.flows.support.amending import Amend, SwapWithdrawal
from frontdesk.flows.support.shop import (
    AboutOrder,
    OrderCase,
    OrderJob,
)
from frontdesk.ports.effects import Outcome, Refusal


@frozen
class CancelReturn(AboutOrder):
    """Withdraw a return made earlier."""

    id: Annotated[str | None, OneOf("returns", listed=False)] = None


@frozen
class CancelExchange(AboutOrder):
    """Withdraw an exchange or item change made earlier."""

    id: Annotated[str | None, OneOf("swaps", listed=False)] = None


@stored_as("Withdrawal")
@frozen
class Withdrawal:
    return_id: str


class _Withdrawing(OrderJob):
    """No policy turns it off: something may be open under a policy that no longer allows new ones."""

    step = "triage"
    record = "id"
    command: ClassVar[type[CancelReturn | CancelExchange]]
    terms: ClassVar[type[Withdrawal | SwapWithdrawal]]
    sentences: ClassVar[Mapping[str, str]]  # for "none", "which", "ask" and "refused"

    @abstractmethod
    def made(self, case: OrderCase) -> Sequence[Return | Amendment]: ...

    def merge(self, earlier: object, command: CancelReturn | CancelExchange, case: OrderCase) -> Command:
        """The only one that is open stays the one meant, though the plan may open another."""
        still_open = [made.id for made in self.made(case) if made.is_open]
        return self.command(still_open[0]) if command.id is None and len(still_open) == 1 else command

    def propose(self, command: CancelReturn | CancelExchange, case: OrderCase) -> Result:
        meant = [made for made in self.made(case) if command.id in (None, made.id)]
        still_open = [made for made in meant if made.is_open]
        told = [said for made in still_open or meant for said in self._status(made, case)]
        if not still_open:
            return Denial([Say(self.sentences["none"]), *told], offer_person=None if meant else self.name)
        undone = {key for it in case.earlier if isinstance(it.terms, Amend) for key in it.terms.change.undoes}
        if undone.issuperset(made.id for made in still_open):
            return Denial(Say(self.sentences["none"]))
        if len(still_open) == 1:
            says = [Say("would_withdraw", id=still_open[0].id), *told]
            return Proposal(says, terms=self.terms(still_open[0].id), ask=Say(self.sentences["ask"]))
        choices = [(_contents(made, case), self.command(made.id)) for made in still_open]
        return Question([*told, Say(self.sentences["which"])], choices)

    async def perform(self, agreement: Agreement[Withdrawal | SwapWithdrawal], key: str) -> Outcome | Refusal:
        shop, terms, at = self.shop, agreement.terms, agreement.at
        if isinstance(terms, Withdrawal):
            return await shop.outcome(
                agreement.account, await call(shop.refunds.cancel, key, terms.return_id, at)
            )
        if shop.amendments is None:
            return Refusal("job_off")
        return await shop.outcome(
            agreement.account, await call(shop.amendments.withdraw, key, terms.amendment_id, at)
        )

    def refused(self, refusal: Refusal) -> Says:
        return [Say(self.sentences["refused"])]

    def progress(self, outcome: Outcome, case: OrderCase) -> Progress | None:
        return replies.progress(outcome, case) or amending.progress(outcome, self.policy(case), case)

    def menu(self, case: OrderCase) -> Sequence[Choice]:
        return [(Say(f"menu_{self.name}"), self.command())] * any(made.is_open for made in self.made(case))

    def intent(self, command: Command) -> str:
        return "cancel"

    def _status(self, made: Return | Amendment, case: OrderCase) -> Iterable[Say]:
        if isinstance(made, Return):
            return replies.statuses([made], case, self.today(case))
        return amending.status(made, self.policy(case), case)


class CancellingReturn(_Withdrawing):
    command, terms = CancelReturn, Withdrawal
    sentences = {
        "none": "nothing_to_cancel",
        "which": "which_return",
        "ask": "ask_cancel",
        "refused": "cancel_refused",
    }

    def made(self, case: OrderCase) -> Sequence[Return]:
        return case.facts.returns  # type: ignore[no-any-return]

    def choices(self, case: OrderCase) -> Choices:
        return {"returns": [made.id for made in self.made(case) if made.is_open]}

    def brief(self, case: OrderCase) -> Mapping[str, Any]:
        return {"returns": {made.id: list(made.units) for made in self.made(case) if made.is_open} or None}


class CancellingExchange(_Withdrawing):
    section = "after_sale"
    command, terms = CancelExchange, SwapWithdrawal
    sentences = dict.fromkeys(("none", "refused"), "amend_nothing_to_withdraw")
    sentences |= {"which": "ask_which", "ask": "amend_ask_withdraw"}

    def made(self, case: OrderCase) -> Sequence[Amendment]:
        return amending.swaps(case)

    def choices(self, case: OrderCase) -> Choices:
        return {"swaps": [made.id for made in self.made(case) if made.is_open]}

    def brief(self, case: OrderCase) -> Mapping[str, Any]:
        still_open = [made for made in self.made(case) if made.is_open]
        return {"swaps": {made.id: [it.line.id for it in made.change.lines] for made in still_open}}


def _contents(made: Return | Amendment, case: OrderCase) -> Series:
    if isinstance(made, Return):
        return replies.contents(made.lines, made.shipping, case.account)
    return Series(map(amending.units, made.change.lines), ";")
