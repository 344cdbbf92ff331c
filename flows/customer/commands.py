"""The commands with which a customer proves who they are, and turns to an account."""

from typing import Annotated

from attrs import field, frozen

from frontdesk.flows.engine.commands import Command, Secret, WhichAccount


@frozen
class Verify(Command):
    """An account's id, its secret, or both."""

    spends = True  # one of the account's few guesses, so a message can hold only one
    identifies = True
    account: str | None = None
    secret: Annotated[str | None, Secret, "email or postal code"] = None


@frozen
class SignedIn(Command):
    """The host's word that the customer owns this account. No step admits it: use `Desk.instruct`."""

    account: str


@frozen
class CustomerSignedIn(Command):
    """The host's word that this is the customer with this email. No step admits it: use `Desk.instruct`."""

    email: Annotated[str, Secret] = field(repr=False)


@frozen
class SelectAccount(Command):
    """Turn to one of the customer's accounts."""

    account: Annotated[str, WhichAccount]


@frozen
class ListAccounts(Command):
    """See their other orders or accounts."""


@frozen
class SendCode(Command):
    """They lack the number, or want a sign-in code emailed."""

    spends = True  # one of a few mails, so a message can hold only one
    email: Annotated[str | None, Secret] = None
    account: str | None = None


@frozen
class EnterCode(Command):
    """The emailed code."""

    spends = True  # one of the code's few tries
    is_confidential = True
    code: Annotated[str, Secret]
