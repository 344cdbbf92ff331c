"""One try at a turn: the session as the turn's decisions change it, and what they have to say.

The guards that hold for every flow and every reader are here:
- A step must admit a command.
- A command that accepts an offer is bound to the one that the customer saw, while its hold lasts.
- An effect that needs consent follows only from a command that `consent` confirms.
- A message makes at most one effect. Only requests may follow it, and only if it needs no consent.
"""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import dropwhile
from typing import Any

from attrs import evolve

from frontdesk.domain.errors import RuleError
from frontdesk.flows.engine import consent
from frontdesk.flows.engine.asides import repair
from frontdesk.flows.engine.commands import Agree, Aside, Cannot, Command, Decline, GaveUp
from frontdesk.flows.engine.errand import Errand
from frontdesk.flows.engine.flow import Decision, Effect, Flow, Scene
from frontdesk.flows.engine.guidance import NO_TROUBLE, OFFER, PERSON
from frontdesk.flows.engine.memory import History
from frontdesk.flows.engine.parts import Part, Say, Table, masked, minutes, plain
from frontdesk.flows.engine.reply import OutcomeKeys
from frontdesk.flows.engine.session import Session
from frontdesk.flows.engine.wording import Wording
from frontdesk.ports.codec import converter
from frontdesk.ports.store import Record


class TurnState:
    def __init__(
        self, flow: Flow[Any, Any], record: Record, session: Session, errand: Errand, wording: Wording
    ) -> None:
        self.wording = wording
        self.flow = flow
        self.record = record
        self.loaded = session
        self.errand = errand
        self.state = session.state
        self.outcomes, self.untold = session.outcomes, session.untold
        self.committed: OutcomeKeys = ()
        self.history = session.history
        self.says: list[Say | Part] = []
        self.asks = True
        self.said = ""
        self.typed = True
        self.asked, self.buttons = session.asked, session.buttons
        self.person, self.unread = session.person, session.unread
        self.trouble, self.asked_for = NO_TROUBLE, session.asked_for  # only a customer's turn counts trouble
        self.instructed = False  # this message is an instruction, which the next may complete
        self.shows_menu = False
        self.follows = session.asked  # what `Flow.ask` is told was asked last, so that it can vary its words
        self.masked: tuple[Part, ...] | None = None  # the reply as it is stored, where that hides something
        self.verdict: dict[str, Any] | None = None
        self.doubtful = False  # something came between the customer and this message, so it may not spend
        self.refused = False
        self.denied: str | None = None  # the code of the first refusal
        self.shown = session.shown
        self.abridges = False  # an offer that has been shown is not shown in full again
        self._offer_moved = False
        self._owes_question = False  # it shows a new offer, so no later command may leave it out

    @property
    def step(self) -> str:
        return self.flow.step(self.state)

    @property
    def offer(self) -> str | None:
        """The token of what is on offer, once this turn is saved."""
        if not self._offer_moved:
            return self.loaded.offer
        fresh = f"{self.record.incarnation[:8]}.{self.record.version + 1}"
        return None if self.flow.offer(self.state) is None else fresh

    @property
    def before(self) -> consent.Before:
        loaded = self.loaded
        return "instruction" if loaded.instructed else "missed" if loaded.trouble.misses else "understood"

    @property
    def has_expired(self) -> bool:
        """The next message would begin a new case."""
        expiry = self.flow.expire(self.state, self.errand.now, self.errand.now - self.record.at)
        return expiry is not None and expiry.fresh

    @property
    def effect_key(self) -> str:
        """That of an effect which the next save puts in the outbox."""
        return f"{self.record.incarnation}:{self.record.version + 1}:0"

    def session(self) -> Session:
        return Session(
            self.state,
            self.offer,
            self.outcomes,
            usage=self.loaded.usage,
            history=self.history,
            asked=self.asked,
            buttons=self.buttons,
            person=self.person,
            unread=self.unread,
            trouble=self.trouble,
            asked_for=self.asked_for,
            instructed=self.instructed,
            shown=self.shown,
            language=self.loaded.language,
            untold=self.untold,
        )

    async def scene(self, command: Command | None = None, *, to_ask: bool = False) -> Scene[Any, Any]:
        errand, flow = self.errand, self.flow
        errand.outcomes, errand.command = self.outcomes, command
        facts = await flow.look_up(self.state, command, errand)
        heard = (self.said, self.follows if to_ask else self.asked, self.typed, self.wording)
        scene = Scene(
            self.state, facts, errand.now, self.outcomes, False, *heard, buttons=self.buttons, hold=flow.hold
        )
        self.outcomes = tuple(flow.current(outcome, scene) for outcome in self.outcomes)
        pairs = zip(scene.outcomes, self.outcomes, strict=True)
        self.untold += tuple(now.id for was, now in pairs if now.status != was.status)
        return scene if scene.outcomes == self.outcomes else evolve(scene, outcomes=self.outcomes)

    async def catch_up(self) -> Decision[Any] | None:
        """Apply what time has done since the last message, if anything."""
        flow, now = self.flow, self.errand.now
        expiry = flow.expire(self.state, now, now - self.record.at) if self.record.version else None
        if expiry is None and (until := flow.waiting(self.state).until) is not None and now >= until:
            released = flow.decide(Decline(), await self.scene(Decline())) or Decision(self.state)
            expiry = Decision(released.state, [Say("hold_ended", minutes=minutes(flow.hold))])
        return expiry and self.apply(expiry)

    async def decide(
        self, command: Command, source: consent.Source, seen: str | None, waiting: Effect | None = None
    ) -> Decision[Any]:
        """Apply one command. `seen` is the offer that was answered, and `waiting` the message's effect."""
        flow = self.flow
        if self.asked == OFFER and isinstance(command, Agree):
            command = PERSON
        if waiting and (waiting.needs_consent or command.accepts or isinstance(command, Aside | Decline)):
            return self._refuse(Say("one_at_a_time"))
        if not (source == "host" or self._admits(command)):
            stray = isinstance(command, Agree | Decline)
            return self._refuse(
                Say("nothing_to_answer") if stray else flow.refuse(command, await self.scene())
            )
        if self._is_stale(command, seen):
            return self._refuse(Say("stale_offer"))
        try:
            scene = await self.scene(command)
            if not self.doubtful and consent.confirms(
                source, command, partial(flow.stands_alone, scene=scene)
            ):
                scene = evolve(scene, confirmed=True)
            own = None if isinstance(command, Cannot | GaveUp) else flow.decide(command, scene)
            decision = own or repair(flow, command, scene, self.record)
        except RuleError as error:
            return self._refuse(Say("refused", why=self.wording(error)))
        if self._lacks_consent(decision, scene.confirmed):
            return self._refuse(Say("plain_yes"))
        if waiting and decision.effect not in (None, waiting):
            return self._refuse(Say("one_at_a_time"))
        return self.apply(decision)

    async def tried(self, commands: Sequence[Command]) -> str:
        """The reply that a model's commands would get, as it would be stored. No effect is made.

        None may be one that `spends`, since its look-up may count a guess.
        """
        draft = copy(self)
        draft.says = []
        for command in commands:
            await draft.decide(command, "model", self.offer)
        question = self.flow.ask(await draft.scene(to_ask=True)) if draft.asks else ()
        return self.flow.mask(plain(self.wording.parts(map(masked, (*draft.says, *question)))))

    def apply(self, decision: Decision[Any], *, commits: bool = True) -> Decision[Any]:
        offer = self.flow.offer
        if decision.state is not self.state and offer(decision.state) != offer(self.state):
            self._offer_moved, self._owes_question = True, decision.ask and offer(decision.state) is not None
        self.state, self.asked, self.buttons = decision.state, None, ()
        # What is read again after verifying may ask for the very table that has just been shown.
        is_repeat = any(isinstance(said, Table) and said in self.says for said in decision.says)
        self.says += [said for said in decision.says if not (is_repeat and said in self.says)]
        self.asks = decision.ask or self._owes_question
        self.doubtful, self.denied = self.doubtful or decision.doubts, self.denied or decision.denied
        if decision.fresh:
            self.outcomes, self.history, self.asked_for = (), History(), None
        if (new := decision.outcome) is not None:
            kept = [new if (old.kind, old.id) == (new.kind, new.id) else old for old in self.outcomes]
            self.outcomes = tuple(kept if new in kept else [*kept, new])
            self.committed += ((new.kind, new.id),) if commits else ()
        if decision.verdict is not None:
            self.verdict = converter.unstructure(decision.verdict)
        return decision

    async def apply_unasked(self, command: Command) -> None:
        """Apply a command that was not put to the desk, unless the flow would make an effect of it."""
        if self._admits(command):
            with suppress(RuleError):
                decision = self.flow.decide(command, await self.scene(command))
                if decision is not None and decision.effect is None:
                    self.apply(decision)

    def renew_offer(self) -> None:
        """An answer to the offer as it was last shown is stale from now on."""
        self._offer_moved = True

    def worth_applying(self, reread: tuple[Command, ...]) -> tuple[Command, ...]:
        """Words that are read again accept no offer, and if they mean nothing more, that goes unsaid."""
        admitted = self.flow.admitted(self.state)
        meant = dropwhile(lambda command: type(command) not in admitted, reread)
        return tuple(command for command in meant if not command.accepts)

    def saved_as(self, record: Record, session: Session) -> None:
        """Carry on from a save that won its swap."""
        self.record, self.loaded, self._offer_moved = record, session, False
        self._owes_question = False

    def next_record(self, data: str, session: Session, *, touch: bool) -> Record:
        last = self.record
        at = self.errand.now if touch else last.at
        person, unread = session.person, session.unread
        marks = (
            session.pending is not None,
            person.since if person else None,
            unread.since if unread else None,
        )
        return Record(last.flow, last.session, last.incarnation, last.version + 1, data, at, *marks)

    def _admits(self, command: Command) -> bool:
        return type(command) in (Aside, Cannot, GaveUp) or type(command) in self.flow.admitted(self.state)

    def _is_stale(self, command: Command, seen: str | None) -> bool:
        return command.accepts and self.offer != seen

    def _lacks_consent(self, decision: Decision[Any], confirmed: bool) -> bool:
        return decision.effect is not None and decision.effect.needs_consent and not confirmed

    def _refuse(self, why: Say) -> Decision[Any]:
        """After a refusal, "book it for February 30" must not book the old dates."""
        self.refused = True
        says = () if why in self.says else (why,)
        return self.apply(Decision(self.state, says, doubts=True, denied=why.template))
