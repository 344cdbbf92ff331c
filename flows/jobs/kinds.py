"""What a desk's accounts are: how they are named and shown, and how messages about them are read."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Generic

from attrs import frozen

from frontdesk.flows.customer.commands import SelectAccount, Verify
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.parts import Says
from frontdesk.flows.engine.wording import Wording
from frontdesk.flows.jobs.job import A
from frontdesk.flows.text.picker import Thing


@frozen
class Looked:
    """An account that the customer may act on, with what was looked up about it."""

    account: Any
    facts: Any  # by its `AccountKind`
    jobs: Mapping[str, Any]  # by each job


@frozen
class Sight:
    """What a model is to be told of: which accounts, and the words to tell most about, the latest first."""

    accounts: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    is_close: bool = False  # it has asked for these, so it is told more


class AccountKind(Generic[A]):
    """How a desk presents its accounts. This one knows nothing of an account but its id."""

    noun: ClassVar[str] = "account"  # its key in `Reply.state` and in a ticket
    # The desk's own names for two commands, with the same fields in the same order.
    verify: ClassVar[type[Command]] = Verify
    select: ClassVar[type[Command]] = SelectAccount

    def thing(self, account: A, key: str) -> Thing:
        """As the customer would pick it from a list of theirs."""
        return Thing(key)

    def label(self, account: Thing) -> object:
        return str(account)

    async def look_up(self, account: A, errand: Errand) -> object:
        """What `welcome` needs besides the account."""
        return None

    def welcome(self, account: A, facts: Any, wording: Wording) -> Says:
        """What the customer is shown on turning to it."""
        return ()

    def parts(self, account: A) -> Sequence[Thing]:
        """What it holds, for a model to ask which is meant."""
        return ()

    def brief(
        self, looked: Mapping[str, Looked], sight: Sight, proven: Collection[str], wording: Wording
    ) -> dict[str, dict[str, Any]]:
        """What a model is told of each account in its sight."""
        return {key: {} for key in looked}

    def case(self, account: A, wording: Wording) -> Mapping[str, str]:
        """What staff are told of it."""
        return {}
