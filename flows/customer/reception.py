"""Letting a customer in: by an id and its secret, by an emailed code, or on the host's word.

A flow keeps a `Customer` in its state, and gives these methods its first claim on each command.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from attrs import evolve

from frontdesk.domain.errors import RuleError
from frontdesk.domain.guests import is_email
from frontdesk.domain.words import order_key
from frontdesk.flows.customer import credentials
from frontdesk.flows.customer.codes import LASTS, SENDS, Codes, MailCode
from frontdesk.flows.customer.commands import (
    CustomerSignedIn,
    EnterCode,
    ListAccounts,
    SelectAccount,
    SendCode,
    SignedIn,
    Verify,
)
from frontdesk.flows.customer.reading import without_asking_for_code
from frontdesk.flows.customer.state import NO_CLAIM, SIGN_IN_LASTS, Challenge, Claim, Customer, SignIn
from frontdesk.flows.customer.verifier import NO_PROOF, Guessing, Proof, Verifier
from frontdesk.flows.engine.commands import Aside, Command, Decline
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Contact, Decision, Scene
from frontdesk.flows.engine.guidance import picked
from frontdesk.flows.engine.parts import Button, Buttons, Part, Say, minutes
from frontdesk.flows.text.picker import Thing
from frontdesk.ports.errors import MessageError, SetupError
from frontdesk.ports.mail import CODE_DIGITS, Postbox

LONGEST_CARRIED = 600
_AGAIN = Say("menu_code")
_Scene = Scene[Any, Any]
_Decision = Decision[Customer]


class Reception:
    """`describe` gives an account, with its id, as the customer would pick it from a list."""

    def __init__(
        self,
        verifier: Verifier[Any],
        postbox: Postbox | None,
        noun: str,
        describe: Callable[[Any, str], Thing] = lambda _, key: Thing(key),
    ) -> None:
        self.verifier, self._noun, self._describe = verifier, noun, describe
        self.guessing = Guessing(verifier, noun)
        self._codes = Codes(verifier, postbox, self.guessing.key) if postbox else None
        self.sends_codes = self._codes is not None

    def contact(self, account: Any) -> Contact | None:
        email = None if account is None else self.verifier.email_of(account)
        return Contact(email, self.verifier.id_of(account)) if email else None

    async def look_up(self, customer: Customer, command: Command | None, errand: Errand) -> Proof:
        verifier = self.verifier
        match _as_meant(customer, command):
            case SignedIn(typed):
                account = await errand.fetch(verifier.find, typed)
                return NO_PROOF if account is None else Proof([account], account)
            case CustomerSignedIn(email):
                if verifier.by_email is None:
                    raise SetupError(
                        "no_accounts_by_email", "To sign in by email, a Verifier needs `by_email`."
                    )
                if not (isinstance(email, str) and is_email(email.strip())):
                    raise MessageError(
                        "bad_email", "A customer is signed in by an email, such as ada@example.com."
                    )
                accounts = await errand.fetch(verifier.by_email, email.strip())
                return Proof(accounts, accounts[0] if len(accounts) == 1 else None)
            case Verify() as guess:
                return await self.guessing.attempt(customer.claim, guess, errand)
            case EnterCode(code) if customer.challenge and self._codes:
                return await self._codes.attempt(customer.challenge, code, errand)
            case SendCode() as asked if customer.current is None and self._codes:
                return Proof(challenge=await self._codes.challenge(asked, customer, errand))
        return NO_PROOF

    def decide(
        self, command: Command, customer: Customer, proof: Proof, senders: Sequence[str], scene: _Scene
    ) -> _Decision | None:
        """None for a command that is not about who the customer is."""
        match _as_meant(customer, command):
            case SignedIn() if not proof.accounts:
                raise RuleError(f"unknown_{self._noun}", scene.wording(Say("unknown_signed_in")))
            case SignedIn() | CustomerSignedIn():
                return self._signed_in(customer, proof, scene, is_known=isinstance(command, CustomerSignedIn))
            case Verify() as guess:
                return self._verified(guess, customer, proof, scene)
            case EnterCode() if proof.accounts:
                listing = customer if proof.chosen else evolve(customer, current=None)
                decision = self._opened(listing, proof, is_proven=True, is_known=True)
                return evolve(decision, says=decision.says or [Say("code_right")] * bool(proof.chosen))
            case EnterCode():
                refusal = Say(proof.refusal or "code_spent", again=_AGAIN, digits=CODE_DIGITS)
                return Decision(customer, [refusal, _button(_AGAIN, SendCode(), scene)], ask=False)
            case SelectAccount(typed) if account := customer.own(typed):
                carried = _carrying(customer, scene, typed) if isinstance(command, Verify) else customer
                return _turned_to(evolve(carried, challenge=None), account)
            case SelectAccount():
                return Decision(customer, [Say("not_your_order" if customer.is_known else "select_unproven")])
            case ListAccounts() if len(customer.accounts) > 1:
                return Decision(evolve(customer, current=None, claim=NO_CLAIM, challenge=None))
            case ListAccounts() if customer.is_known or self.verifier.by_email is None:
                return Decision(customer, [Say("only_order" if customer.is_known else "select_unproven")])
            case SendCode() if customer.current is None:
                return self._code_for_stranger(command, customer, proof, senders, scene)
            case SendCode() if customer.challenge and self._codes:
                return Decision(customer, effect=self._codes.mail(customer.challenge, senders, scene.wording))
        return None

    def prove(
        self, customer: Customer, account: Any, senders: Sequence[str], scene: _Scene
    ) -> _Decision | None:
        """Ask for a code that goes to this open account's email. None where the desk cannot send one."""
        if self._codes is None or (contact := self.contact(account)) is None:
            return None
        if customer.challenge and customer.challenge.is_live(scene.now):
            return Decision(customer)
        challenge = Challenge(contact.about, f"proof {order_key(contact.about)}", selects=True)
        return Decision(
            evolve(customer, challenge=None), effect=self._codes.mail(challenge, senders, scene.wording)
        )

    def put_off(self, command: Command, customer: Customer, scene: _Scene) -> _Decision | None:
        """Whatever else is said while no account is in view is kept, to be read once one is."""
        match command:
            case Decline() | Aside("never_mind"):
                claim = NO_CLAIM if customer.accounts else evolve(customer.claim, wants_code=False)
                only = customer.accounts[0].key if len(customer.accounts) == 1 else None
                back = evolve(customer, current=only, claim=claim, carried="", challenge=None)
                return Decision(back, [Say("never_mind")])
            case Aside(kind) if kind not in ("unclear", "off_topic") or not customer.carried:
                return None
        # Even what nobody understood is kept, as it may take back what was asked before.
        kept = customer if picked(scene.said, scene) else _carrying(customer, scene, None)
        return Decision(kept, [] if customer.is_choosing else [Say("verify_first")])

    async def perform(self, effect: MailCode, key: str, now: datetime) -> str | None:
        return await self._codes.send(effect, key, now) if self._codes else None

    def settle(self, effect: MailCode, key: str | None, customer: Customer, now: datetime) -> _Decision:
        if key is None:
            says = [Say("too_many_codes", minutes=minutes(SENDS.lasts))]
            if effect.challenge.selects and self.verifier.by_email and customer.current is None:
                customer = evolve(customer, claim=evolve(customer.claim, wants_code=True))
                says.append(Say("or_by_email"))
            return Decision(customer, says, ask=False)
        challenge = evolve(effect.challenge, key=key, until=now + LASTS)
        to = "customer" if customer.current else "order" if challenge.selects else "email"
        says = [Say(f"code_sent_to_{to}"), Say("code_lasts", minutes=minutes(LASTS))]
        return Decision(evolve(customer, challenge=challenge), says)

    def question(self, customer: Customer, scene: _Scene) -> list[Say | Part]:
        """For a code, or for what is lacking of an id and its secret."""
        claim = customer.claim
        if customer.challenge:
            return [Say("ask_code", digits=CODE_DIGITS, again=_AGAIN), _button(_AGAIN, SendCode(), scene)]
        if claim.wants_code or claim.either is not None:
            return [Say("ask_email" if claim.wants_code else "ask_other")]
        question = Say("ask_secret" if claim.account else "ask_order" if claim.digest else "ask_both")
        if self._codes and self.verifier.by_email and not claim.account:
            label = Say("menu_no_number")
            return [question, Say("or_without_number", label=label), _button(label, SendCode(), scene)]
        return [question]

    def _verified(self, guess: Verify, customer: Customer, proof: Proof, scene: _Scene) -> _Decision:
        carried = _carrying(customer, scene, guess.account)
        if proof.accounts:
            return self._opened(carried, proof, is_proven=False, is_known=False)
        claim = self.guessing.gathered(customer.claim, guess)
        waiting = evolve(carried, current=None, challenge=None)
        if proof.refusal is None:
            says = [Say("other_order")] if customer.current else []
            return Decision(evolve(waiting, claim=evolve(claim, either=proof.either)), says)
        why: list[Say | Part] = [Say(proof.refusal, minutes=minutes(self.verifier.lock.lasts))]
        if proof.refusal != "no_match" and self._codes:
            why += [Say("or_by_code", again=_AGAIN), _button(_AGAIN, SendCode(), scene)]
        return Decision(evolve(waiting, claim=Claim(claim.account)), why, ask=False)

    def _signed_in(self, customer: Customer, proof: Proof, scene: _Scene, *, is_known: bool) -> _Decision:
        """What another customer did in this session is not for this one to see."""
        theirs, earlier = (
            set(map(self.verifier.id_of, proof.accounts)),
            {account.key for account in customer.accounts},
        )
        is_same = earlier and (earlier <= theirs or not theirs.isdisjoint(customer.proven))
        is_fresh = not is_same and bool(earlier or scene.outcomes)
        decision = self._opened(
            Customer() if is_fresh else customer, proof, is_proven=True, is_known=is_known
        )
        sign_in = SignIn(tuple(sorted(theirs)), is_known and bool(theirs), scene.now + SIGN_IN_LASTS)
        says = decision.says if theirs else [Say("no_orders")]
        return evolve(decision, state=evolve(decision.state, sign_in=sign_in), says=says, fresh=is_fresh)

    def _opened(self, customer: Customer, proof: Proof, *, is_proven: bool, is_known: bool) -> _Decision:
        opened = {(key := self.verifier.id_of(it)): self._describe(it, key) for it in proof.accounts}
        earlier = {account.key: account for account in customer.accounts}
        chosen = customer.current if proof.chosen is None else self.verifier.id_of(proof.chosen)
        known = Customer(
            tuple((opened | earlier | opened if is_known else earlier | opened).values()),
            tuple(dict.fromkeys((*customer.proven, *(opened if is_proven else ())))),
            customer.is_known or (is_known and bool(opened) and self.verifier.by_email is not None),
            customer.current,
            carried=customer.carried,
            named=customer.named,
            sign_in=customer.sign_in,
        )
        if chosen is None or chosen == customer.current:
            return Decision(known)
        if known.carried and earlier and not is_known:  # its id was taken out with the secret
            known = evolve(known, carried=f"{known.carried} {chosen}")
        return evolve(_turned_to(known, chosen), says=[Say("verified")])

    def _code_for_stranger(
        self, command: Command, customer: Customer, proof: Proof, senders: Sequence[str], scene: _Scene
    ) -> _Decision:
        rest = evolve(scene, said=without_asking_for_code(scene.said, customer, scene.wording))
        carried = _carrying(customer, rest, command.account if isinstance(command, SendCode) else None)
        if self._codes and proof.challenge:
            mail = self._codes.mail(proof.challenge, senders, scene.wording)
            return Decision(evolve(carried, claim=NO_CLAIM), effect=mail)
        if self._codes and self.verifier.by_email:
            return Decision(evolve(carried, claim=Claim(wants_code=True), challenge=None))
        person = _button(Say("menu.person"), Aside("person"), scene)
        return Decision(carried, [Say("no_code_here"), person], ask=False)


def _as_meant(customer: Customer, command: Command | None) -> Command | None:
    match command:
        case Verify(typed) if typed and customer.own(typed):
            return SelectAccount(typed)
        case Verify(str() as typed, None) if customer.is_known and not customer.claim.digest:
            return SelectAccount(typed)  # it is not theirs, and is most likely mistyped
        case Verify(None, str() as email) if "@" in email and customer.current is None:
            # Once a stranger has asked for a code, an email by itself says where to send it.
            return SendCode(email) if customer.challenge or customer.claim.wants_code else command
        case ListAccounts() if not customer.accounts:
            return SendCode()
    return command


def _turned_to(customer: Customer, account: str) -> _Decision:
    """Kept words are an instruction only where they cannot have been about another account."""
    is_clear = len(customer.accounts) == 1 and customer.named in ("", order_key(account))
    turned = evolve(customer, current=account, claim=NO_CLAIM, carried="", named="")
    return Decision(turned, reread=customer.carried or None, doubts=bool(customer.carried) and not is_clear)


def _carrying(customer: Customer, scene: _Scene, account: str | None) -> Customer:
    """Small talk is not worth carrying, unless it follows a request, which it may qualify.

    Too much is dropped whole, and asked for again: a part of it might lack its "not".
    """
    earlier, rest = customer.carried, credentials.without_details(scene.said, account) if scene.typed else ""
    if account:
        customer = evolve(
            customer, named=order_key(account) if customer.named in ("", order_key(account)) else "?"
        )
    is_idle = scene.wording.language.consent.is_courtesy(rest) or (
        credentials.is_small_talk(rest) and not earlier
    )
    if is_idle or rest in earlier.split("\n"):
        return customer
    carried = "\n".join(filter(None, (earlier, rest)))
    return evolve(customer, carried=carried if len(carried) <= LONGEST_CARRIED else "")


def _button(label: Say, command: Command, scene: _Scene) -> Buttons:
    return Buttons((Button.of(scene.wording(label), command),))
