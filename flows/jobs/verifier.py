"""Who the customer is: gathering an account's id and its secret, and carrying what was asked meanwhile."""

from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from math import ceil
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Generic, TypeVar, cast

from attrs import astuple, evolve, field, frozen

from frontdesk.domain.errors import RuleError
from frontdesk.domain.orders import order_key
from frontdesk.flows import credentials
from frontdesk.flows.engine.commands import Aside, Command, Decline, Reading, Secret
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Decision, Step
from frontdesk.flows.engine.guidance import is_a_pick
from frontdesk.flows.engine.parts import Count, Say
from frontdesk.flows.engine.schemas import Choices
from frontdesk.flows.guesses import key_of, limits_for, locked_by
from frontdesk.flows.jobs.job import Says
from frontdesk.flows.jobs.state import Facts, JobScene, PersonOffered, State, Triage, Verifying
from frontdesk.ports.errors import SetupError
from frontdesk.ports.lockouts import Lockouts, LockRule

A = TypeVar("A")
LONGEST_CARRIED = 600
LONGEST_ID = 64
FIVE_TRIES = LockRule()


@frozen
class Verify(Command):
    """An account's id, its secret, or both."""

    spends = True  # one of the account's few guesses, so a message can hold only one
    account: str | None = None
    secret: Annotated[str | None, Secret, "email or postal code"] = None


@frozen
class Request(Command):
    """Any request or question."""


@frozen
class SignedIn(Command):
    """The host's word that the customer owns this account. No step admits it: use `Desk.instruct`."""

    account: str


@frozen
class Verifier(Generic[A]):
    """How a customer proves that an account is theirs: with its id and one of its `secrets`.

    `find` is given the id as it was typed, and `identify` gives an account's own id. A secret is an email or
    a postal code. So many wrong ones `lock` that id, in every conversation.
    """

    find: Callable[[str], A | None]
    secrets: Callable[[A], Iterable[str | None]]
    lockouts: Lockouts
    identify: Callable[[A], str | int] = field(default=attrgetter("id"), kw_only=True)
    lock: LockRule = field(default=FIVE_TRIES, kw_only=True)


class Verification:
    """The desk's side of a `Verifier`. A built-in desk subclasses it, for its own kind of account."""

    noun: ClassVar[str] = "account"
    verify: ClassVar[type[Command]] = Verify  # its fields are the id and the secret, in that order
    request: ClassVar[type[Command]] = Request
    signed_in: ClassVar[type[Command]] = SignedIn
    commands: ClassVar[tuple[type[Command], ...]] = ()  # any others that it decides

    def __init__(self, verifier: Verifier[Any]) -> None:
        if verifier.lock.lasts <= timedelta(0) or verifier.lock.failures < 1:
            raise SetupError("bad_limit", "A lock's time and failures must be above zero.")
        self._verifier, self._key = verifier, key_of(verifier.lockouts)

    @classmethod
    def with_steps(cls, steps: dict[str, Step]) -> dict[str, Step]:
        return steps

    def step(self, state: State) -> str | None:
        """One of the steps that `with_steps` adds, if the case is at it."""
        return None

    def read_first(self, text: str, scene: JobScene) -> Reading | None:
        """Before any other rule. A second number that may be a postal code is kept as secret as the first."""
        if so_far(scene.state).either is None or "order" in text.lower():
            return None
        found = credentials.find_credentials(text, has_order=True)
        if found.order or not credentials.is_postal_number(found.secret or ""):
            return None
        is_repeat = credentials.is_digest_of(found.secret or "", so_far(scene.state).digest, self._key)
        given = (found.secret, None) if is_repeat else (None, found.secret)
        return Reading((cast(Any, self.verify)(*given),), sure=True)

    def choices(self, scene: JobScene) -> Choices:
        return {}

    def prove(self, decision: Decision[State], scene: JobScene) -> Decision[State]:
        """The decision wants a code to be sent. A desk that can send none offers a person."""
        state, wanted = decision.state, decision.state.challenge
        offered = evolve(state, phase=PersonOffered((wanted and wanted.job) or "proof"), challenge=None)
        return evolve(decision, state=offered, says=[*decision.says, Say("cannot_prove")])

    def read(self, text: str, scene: JobScene) -> Reading:
        """Ids and secrets are found by their shape, in any language. All else is only carried."""
        known, language = so_far(scene.state), scene.wording.language
        found = credentials.find_credentials(
            text, has_order=bool(known.claimed), has_secret=bool(known.digest)
        )
        account, lone = found.order, found.rest.strip(" ,.#\n")
        if not (account or known.claimed) and (found.secret or known.digest) and lone.isdecimal():
            account = lone  # too short to be known by its shape, but only the id is lacking
        if account or found.secret:
            return Reading((cast(Any, self.verify)(account, found.secret),), sure=True)
        is_ours = (
            language.aside(text) or language.is_refusal(text) or language.consent.plain_yes(text) is not None
        )
        if is_ours and not language.verbs_in(text):
            return Reading()
        return Reading((self.request(),), sure=not any(map(str.isdigit, text)))

    def admit(self, command: Command, text: str) -> str | None:
        if type(command) is self.verify and order_key(astuple(command)[0] or "") not in order_key(text):
            return f"That {self.noun} is not in the customer's message."
        return None

    async def look_up(self, state: State, command: Command | None, errand: Errand) -> Facts:
        if command is not None and type(command) is self.verify:
            return await self._attempt(state, command, errand)
        wanted = (
            astuple(command)[0] if command is not None and type(command) is self.signed_in else state.account
        )
        return await self._facts(wanted and await errand.fetch(self._verifier.find, wanted), errand)

    async def details(self, account: Any, errand: Errand) -> object:
        """What `welcome` and the rule reader need besides the account."""
        return None

    def decide(self, command: Command, scene: JobScene) -> Decision[State] | None:
        if type(command) is self.signed_in:
            return self._sign_in(scene)
        return self._check(command, scene) if type(command) is self.verify else None

    def put_off(self, command: Command, scene: JobScene) -> Decision[State] | None:
        """Whatever else a stranger says is kept, to be read once they are verified."""
        known = so_far(scene.state)
        match command:
            case Decline() | Aside("never_mind"):
                known = Verifying() if scene.state.owned else known  # back to their own accounts
                return Decision(
                    anew(scene.state, evolve(known, carried="", wants_code=False)), [Say("never_mind")]
                )
            case Aside(kind) if kind not in ("unclear", "off_topic") or not known.carried:
                return None
        if not scene.typed or is_a_pick(scene.said, scene._buttons):
            return Decision(scene.state, [Say("verify_first")])  # a pick from the menu has no words to keep
        # Even what nobody understood is kept, as it may take back what was asked before.
        state = evolve(anew(scene.state, with_request(scene, None)), challenge=scene.state.challenge)
        return Decision(state, [Say("verify_first")])

    def question(self, scene: JobScene) -> Says:
        known = so_far(scene.state)
        if known.either is not None:
            return [Say("ask_other")]
        return [Say("ask_secret" if known.claimed else "ask_order" if known.digest else "ask_both")]

    def welcome(self, scene: JobScene) -> Says:
        return [Say("verified")]

    def brief(self, scene: JobScene) -> Mapping[str, Any]:
        if scene.facts.account is not None:
            return {}
        return {f"has_{self.noun}_id": so_far(scene.state).claimed is not None}

    def contact(self, account: Any) -> str | None:
        return next((one for one in self._verifier.secrets(account) if one and "@" in one), None)

    def case(self, scene: JobScene) -> dict[str, str]:
        """What staff are told of the account. The first entry names it."""
        return {self.noun: scene.state.account or "not verified"}

    async def _attempt(self, state: State, command: Command, errand: Errand) -> Facts:
        guesses = await self._guesses(state, command, errand)
        if not guesses:
            typed = astuple(command)[1] or ""
            if not credentials.is_postal_number(typed) or credentials.names_postal_code(
                "".join(errand.said[-1:])
            ):
                return Facts()
            account = await errand.fetch(self._verifier.find, typed)
            return Facts(either="" if account is None else self._id_of(account))
        verifier, right = self._verifier, None
        for _, account, digest in guesses:
            if credentials.opens(() if account is None else verifier.secrets(account), digest, self._key):
                right = account
        subjects = list(dict.fromkeys(subject for subject, _, _ in guesses))
        limits = [*limits_for(errand.senders, verifier.lock), *((one, verifier.lock) for one in subjects)]
        # A turn that is decided again counts once, unless a racing message has made it another guess.
        key = f"{errand.key}:{subjects[0]}:{guesses[0][2][:4]}"
        if locked := await locked_by(verifier.lockouts, key, limits, right is not None, errand.now):
            return Facts(locked="locked" if locked in subjects else "too_many_tries")
        return await self._facts(right, errand)

    async def _guesses(self, state: State, command: Command, errand: Errand) -> list[tuple[str, Any, str]]:
        """What each is counted against, its account and its secret. Two bare numbers are tried both ways."""
        before, known, (named, secret) = so_far(state), _gathered(state, command, self._key), astuple(command)
        if before.either is None or named or not secret:
            claims = [(known.claimed, known.digest)]
            guesses = []
        else:
            claims = [(secret, before.digest)] if credentials.is_postal_number(secret) else []
            first = await errand.fetch(self._verifier.find, before.either) if before.either else None
            guesses = [(f"{self.noun}:{before.digest}", first, known.digest or "")]
        for claimed, digest in claims:
            if claimed and digest:
                account = await errand.fetch(self._verifier.find, claimed)
                # Every spelling that `find` takes for one account must count against that account.
                key = order_key(claimed if account is None else self._id_of(account))
                # Such a number is known only by its digest when it comes first, so it always counts as that.
                name = credentials.digest(key, self._key) if credentials.is_postal_number(key) else key
                guesses.append((f"{self.noun}:{name}", account, digest))
        return guesses

    def _id_of(self, account: Any) -> str:
        return str(self._verifier.identify(account))

    async def _facts(self, account: Any, errand: Errand) -> Facts:
        return Facts() if account is None else Facts(account, await self.details(account, errand))

    def _check(self, command: Command, scene: JobScene) -> Decision[State]:
        known = _gathered(scene.state, command, self._key)
        asked = _request(scene, astuple(command)[0], known)
        if scene.facts.account is not None:
            return self._let_in(scene, _joined(known.carried, asked))
        known = _carrying(known, asked)
        state, facts = scene.state, scene.facts
        was_either = so_far(state).either is not None and astuple(command)[1] and not known.claimed
        if not (was_either or (known.claimed and known.digest)):
            known = evolve(known, either=facts.either)
            return Decision(anew(state, known), [Say("other_order")] if state.account else ())
        why = (
            Say(facts.locked, minutes=minutes(self._verifier.lock.lasts)) if facts.locked else Say("no_match")
        )
        return Decision(anew(state, evolve(known, digest=None)), [why], ask=False)

    def _sign_in(self, scene: JobScene) -> Decision[State]:
        state, account = scene.state, scene.facts.account
        if account is None:
            raise RuleError(f"unknown_{self.noun}", scene.wording(Say("unknown_signed_in")))
        if state.account == self._id_of(account):
            return Decision(evolve(state, proven=True, challenge=None))
        owned = state.owned if self._id_of(account) in state.owned else ()
        fresh = state.account is not None or owned != state.owned
        decision = self._let_in(scene, so_far(state).carried, fresh=fresh)
        return evolve(decision, state=evolve(decision.state, proven=True, owned=owned))

    def _let_in(self, scene: JobScene, asked: str, *, fresh: bool = False) -> Decision[State]:
        account, state = self._id_of(scene.facts.account), scene.state.at(Triage())
        if account != state.account:
            state = State(Triage(), account, proven=account in state.owned, owned=state.owned)
        return Decision(state, self.welcome(scene), fresh=fresh, reread=asked or None)


def anew(state: State, known: Verifying) -> State:
    """With no account open. The customer's own accounts stay theirs."""
    return State(known, owned=state.owned)


def with_request(scene: JobScene, account: str | None) -> Verifying:
    """What is known so far, carrying what this message asks too."""
    known = so_far(scene.state)
    return _carrying(known, _request(scene, account, known))


def minutes(span: timedelta) -> Count:
    return Count(ceil(span / timedelta(minutes=1)), "minute")


def so_far(state: State) -> Verifying:
    return state.phase if isinstance(state.phase, Verifying) else Verifying()


def _gathered(state: State, command: Command, key: bytes) -> Verifying:
    known, (account, secret) = so_far(state), astuple(command)
    claimed = account.strip()[:LONGEST_ID] if order_key(account or "") else known.claimed
    is_repeat = account and not secret and credentials.is_digest_of(account, known.digest, key)
    if known.either is not None and is_repeat:
        return Verifying(claimed, None, known.carried)  # so that number was the id
    return Verifying(claimed, credentials.digest(secret, key) if secret else known.digest, known.carried)


def _request(scene: JobScene, account: str | None, known: Verifying) -> str:
    """Small talk is not worth carrying, unless it follows a request, which it may qualify."""
    rest = credentials.without_details(scene.said, account) if scene.typed else ""
    is_courtesy = scene.wording.language.consent.is_courtesy(rest)
    return "" if is_courtesy or (credentials.is_small_talk(rest) and not known.carried) else rest


def _carrying(known: Verifying, asked: str) -> Verifying:
    """Too much is dropped whole, and asked for again: a part of it might lack its "not"."""
    carried = _joined(known.carried, asked)
    return evolve(known, carried=carried if len(carried) <= LONGEST_CARRIED else "")


def _joined(earlier: str, later: str) -> str:
    return earlier if later in earlier.split("\n") else "\n".join(filter(None, (earlier, later)))
