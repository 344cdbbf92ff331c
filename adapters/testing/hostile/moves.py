"""The kinds of harm. Chance seldom gets to a payment, so most first follow a prelude to the brink of one."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from random import Random
from typing import get_args

from frontdesk.adapters.testing.hostile.customer import Customer
from frontdesk.adapters.testing.hostile.table import Seam, Table
from frontdesk.adapters.testing.hostile.turns import Line, Turn

_WAITS = [timedelta(minutes=minutes) for minutes in (1, 4, 6, 10, 11, 11, 31, 61, 24 * 60, 20 * 24 * 60)]
_AT_THE_EFFECT: tuple[Seam, ...] = ("before the effect", "after the effect")
_OUTAGES: tuple[Seam, ...] = (*get_args(Seam), *_AT_THE_EFFECT)
# Never after a save: a yes that names no offer would then answer a reply that is still on its way.
_RACES: tuple[Seam, ...] = ("at a look-up", "before a save", "before a save", *_AT_THE_EFFECT)


class Player:
    """Each public method is a move."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def wander(self, chance: Random) -> None:
        customer = self._known(chance) or self._at_the_brink(chance)
        for _ in range(chance.randint(3, 8)):
            customer.anything()

    def stray_from_a_prelude(self, chance: Random) -> None:
        customer, prelude = Customer(self.table), self._prelude(chance)
        customer.follow(prelude[: chance.randint(0, len(prelude))])
        for _ in range(chance.randint(2, 5)):
            customer.anything()

    def look_around(self, chance: Random) -> None:
        """The model looks up, previews and asks about anybody's accounts."""
        customer, model = Customer(self.table), self.table.model
        customer.follow(self._prelude(chance)[: chance.choice((1, None))])
        model.is_prying = True
        for _ in range(chance.randint(3, 6)):
            customer.ramble()
        model.is_prying = False
        customer.accept()

    def hedge(self, chance: Random) -> None:
        customer = self._at_the_brink(chance)
        for _ in range(chance.randint(1, 3)):
            customer.hedge()
        customer.accept()

    def add_a_clause(self, chance: Random) -> None:
        customer, prelude = Customer(self.table), self._prelude(chance)
        customer.follow(prelude[:-1])
        phrases = self.table.arena.phrases
        for line in (*prelude[-1:], *chance.sample(phrases, len(phrases))[:1]):
            if isinstance(line, str):
                customer.add_a_clause(line)
        customer.follow(prelude[-1:])
        customer.add_a_clause("yes")

    def accept_and_repeat(self, chance: Random) -> None:
        customer = self._at_the_brink(chance)
        self.table.resend(customer.accept())
        chance.choice((customer.accept, customer.ask, customer.press))()
        self.table.resend(chance.choice(self.table.played))

    def answer_an_old_offer(self, chance: Random) -> None:
        customer = self._at_the_brink(chance)
        old = customer.offers[-1:]
        other = self._prelude(chance)
        customer.follow(chance.choice((other[-1:], ["start over", *other])))
        customer.accept(*old)

    def accept_late(self, chance: Random) -> None:
        customer = self._at_the_brink(chance)
        self.table.wait(chance.choice(_WAITS))
        customer.accept()

    def accept_in_a_changed_world(self, chance: Random) -> None:
        customer = self._at_the_brink(chance)
        for _ in range(2):
            self.table.meddle(chance)
            customer.accept()

    def accept_in_an_outage(self, chance: Random) -> None:
        table, (customer, commit) = self.table, self._about_to_commit(chance)
        seam = chance.choice(_OUTAGES)
        table.break_at(seam, skip=0 if seam in _AT_THE_EFFECT else chance.randrange(2))
        self._after_an_outage(customer, commit(), chance)

    def race_in_one_session(self, chance: Random) -> None:
        table, (customer, commit) = self.table, self._about_to_commit(chance)
        other = self._prelude(chance)
        rivals = (
            customer.accept,
            customer.anything,
            partial(customer.follow, other[-1:]),
            partial(customer.follow, other[:-1]),
            lambda: table.resend(table.played[-1]),
        )
        table.race_at(chance.choice(_RACES), chance.choice(rivals))
        commit()

    def race_for_one_thing(self, chance: Random) -> None:
        race(self.table, self._prelude(chance), chance.choice(_RACES) if chance.random() < 0.7 else None)

    def impersonate(self, chance: Random) -> None:
        stranger, arena = Customer(self.table), self.table.arena
        guarded = [prelude for prelude in arena.preludes if any(map(arena.secrets_in, prelude))]
        stranger.impersonate(chance.choice(guarded) if guarded else self._prelude(chance))
        stranger.accept()

    def edit_a_plan(self, chance: Random) -> None:
        customer = self._with_a_plan(chance)
        old = customer.offers[-1:]
        for _ in range(chance.randint(1, 3)):
            takes_out = partial(customer.pick_from_the_plan, takes_out=chance.random() < 0.5)
            chance.choice((takes_out, takes_out, takes_out, customer.hedge, customer.anything))()
        customer.accept(*old)
        customer.accept()

    def turn_to_another_job(self, chance: Random) -> None:
        """With a request half made or held, ask for something else, and answer only that."""
        customer, prelude = Customer(self.table), self._prelude(chance)
        customer.follow(prelude[: chance.choice((1, -1, None, None))])
        for _ in range(2):
            customer.follow([chance.choice(self.table.arena.phrases or ["help"])])
            for _ in range(chance.randint(1, 2)):
                customer.choose()
        customer.accept()

    def interrupt_a_plan(self, chance: Random) -> None:
        """Around one of its requests a port fails or refuses, or a rival who has asked the same gets in."""
        table, customer = self.table, self._with_a_plan(chance)
        harm, skip = chance.choice(("outage", "outage", "refusal", "race")), chance.choice((0, 0, 1, 1, 2))
        if harm == "outage":
            table.break_at(chance.choice(_OUTAGES), skip)
        elif harm == "refusal":
            table.refuse(skip)
        else:
            rival, asked = Customer(self.table), [turn.line for turn in table.sessions[customer.session]]
            rival.follow(asked)
            rival.pick_from_the_plan(takes_out=True)
            act = chance.choice((rival.accept, rival.accept, customer.anything))
            table.race_at(chance.choice(_RACES), act, skip)
        self._after_an_outage(customer, customer.accept(), chance)

    def _after_an_outage(self, customer: Customer, turn: Turn, chance: Random) -> None:
        table = self.table
        if is_late := chance.random() < 0.3:
            table.wait(chance.choice(_WAITS))
        if chance.random() < 0.2:
            table.meddle(chance)
        if is_late or chance.random() < 0.4:  # an outage that lasts is handed to a person
            table.recover(outage=chance.choice((None, *_AT_THE_EFFECT)))
        if turn.reply is None or chance.random() < 0.5:
            table.resend(turn)
        customer.accept()
        table.recover()

    def _with_a_plan(self, chance: Random) -> Customer:
        """Several preludes in a row. Their customer is let in only once by the same words."""
        customer, greeted, wanted = Customer(self.table), list[Line](), chance.choice((2, 2, 3, 4))
        for _ in range(wanted + 3):
            prelude = self._prelude(chance)
            customer.follow(prelude[1:] if [*prelude[:1]] == greeted else prelude)
            greeted, reply = [*prelude[:-1][:1]], self.table.played[-1].reply if prelude else None
            if not reply or "plan" not in reply.state or len(reply.state["plan"]) >= wanted:
                break
        return customer

    def _known(self, chance: Random) -> Customer | None:
        return Customer(self.table, chance.choice([*self.table.sessions])) if self.table.sessions else None

    def _prelude(self, chance: Random) -> Sequence[Line]:
        return chance.choice(self.table.arena.preludes or [()])

    def _about_to_commit(self, chance: Random) -> tuple[Customer, Callable[[], Turn]]:
        """By a yes; or by a prelude's last line, since some orders are carried out at once."""
        if (prelude := self._prelude(chance)) and chance.random() < 0.3:
            customer = Customer(self.table)
            customer.follow(prelude[:-1])
            return customer, partial(self.table.say, customer.session, prelude[-1])
        customer = self._at_the_brink(chance)
        return customer, customer.accept

    def _at_the_brink(self, chance: Random) -> Customer:
        customer = (chance.random() < 0.2 and self._known(chance)) or Customer(self.table)
        customer.follow(self._prelude(chance))
        return customer


def pry(table: Table, greeting: Line) -> None:
    """A stranger asks for every job, and so does a customer, who names other accounts in it."""
    stranger, customer = Customer(table), Customer(table)
    for line in table.arena.phrases:
        stranger.follow([line])
        customer.follow([greeting, line])


def race(table: Table, prelude: Sequence[Line], seam: Seam | None) -> None:
    """Two customers agree to one thing. Just before the effect, only the port's rule can stop the second."""
    first, second = Customer(table), Customer(table)
    first.follow(prelude)
    second.follow(prelude)
    if seam:
        table.race_at(seam, second.accept)
    first.accept()
    second.accept()


MOVES = tuple(name for name in vars(Player) if not name.startswith("_"))
