"""What a session knows of its customer."""

import re
from datetime import datetime, timedelta

from attrs import evolve, frozen

from frontdesk.domain.words import order_key
from frontdesk.flows.text.picker import Thing
from frontdesk.ports.codec import omitting_defaults

SIGN_IN_LASTS = timedelta(hours=12)
LISTED = 20  # accounts that are shown in a list
_SHORTEST_ENDING = 4
LATEST = 8  # accounts that are looked up unasked, where a job or a model compares them


@omitting_defaults
@frozen
class Claim:
    """As much of an account's id and its secret as has been given."""

    account: str | None = None  # as typed
    digest: str | None = None  # of a secret that came before the id
    # Set where that secret was a bare number, which may be an id too: that account's id, or "" for none.
    either: str | None = None
    wants_code: bool = False  # the desk has asked for the email to send a code to


NO_CLAIM = Claim()


@omitting_defaults
@frozen
class Challenge:
    """An emailed code that the desk is waiting for. Neither the code nor the address is kept here."""

    account: str | None = None  # whose email it goes to; None if there is no such account
    route: str = ""  # what was given to ask for it, by which sends are counted
    selects: bool = False  # the right code turns to that very account
    key: str = ""  # of the effect that sent it
    until: datetime | None = None

    def is_live(self, now: datetime) -> bool:
        return self.until is not None and now < self.until


@frozen
class SignIn:
    """The host's word, which outlasts a case, since the customer is still signed in at its site."""

    accounts: tuple[str, ...]
    is_known: bool
    until: datetime


@omitting_defaults
@frozen
class Customer:
    accounts: tuple[Thing, ...] = ()  # all that they may act on
    proven: tuple[str, ...] = ()  # those vouched for by the host or an emailed code
    is_known: bool = False  # by their email, so the accounts are all that they have
    current: str | None = None  # the account last spoken of
    claim: Claim = NO_CLAIM
    carried: str = ""  # what they have asked while no account was open, masked
    challenge: Challenge | None = None
    named: str = ""  # the id that they have given meanwhile, or "?" for more than one
    sign_in: SignIn | None = None

    def afresh(self, now: datetime) -> "Customer":
        """As a new case knows them. What they typed to prove themselves is forgotten."""
        if (sign_in := self.sign_in) is None or now >= sign_in.until:
            return STRANGER
        accounts = tuple(account for account in self.accounts if account.key in sign_in.accounts)
        only = accounts[0].key if len(accounts) == 1 else None
        return Customer(accounts, sign_in.accounts, sign_in.is_known, only, sign_in=sign_in)

    @property
    def is_choosing(self) -> bool:
        return bool(self.accounts) and self.current is None and self.claim.account is None

    def own(self, typed: str | None) -> str | None:
        """The id of the open account that this names: whole, or by the digits that end it."""
        wanted, keys = order_key(typed or ""), [account.key for account in self.accounts]
        found = [key for key in keys if order_key(key) == wanted]
        if not found and wanted.isdecimal() and len(wanted) >= _SHORTEST_ENDING:
            found = [key for key in keys if re.search(rf"\D{wanted}$", order_key(key))]
        return found[0] if len(found) == 1 else None

    def at(self, account: str | None) -> "Customer":
        return self if account == self.current else evolve(self, current=account, claim=NO_CLAIM)


STRANGER = Customer()
