"""The commands that each step admits, and the steps that it leads to.

A step's commands are also a model's tools there, so each step has few.
"""

from attrs import evolve

from frontdesk.flows.customer.commands import EnterCode, SendCode
from frontdesk.flows.engine.commands import Agree, Command, Decline
from frontdesk.flows.engine.flow import Step
from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Clarify,
    Compare,
    Describe,
    FindBooking,
    MoveBooking,
    Search,
    SetCriteria,
    SetGuest,
    ShowCriteria,
)
from frontdesk.flows.hotel.facts import Inventory
from frontdesk.flows.hotel.state import TOPICS

_Commands = tuple[type[Command], ...]


def steps_for(inventory: Inventory, *, sends_codes: bool, can_move: bool) -> dict[str, Step]:
    """Guest details, and finding, cancelling and moving a booking, exist only where they are possible."""
    tariff = inventory.tariff
    guest: _Commands = (SetGuest,) if inventory.knows_guests else ()
    find: _Commands = (FindBooking,) if inventory.finds_bookings else ()
    cancel: _Commands = (CancelBooking, *[MoveBooking] * can_move) if tariff.cancellation else ()
    gathering: _Commands = (SetCriteria, ShowCriteria, Search, Clarify, Describe, *guest, *find)
    shopping: _Commands = (*gathering, Book, Compare, Decline)

    found = (
        ("find", "booking", "cancel", "move") if find else ()
    )  # a number and an email can skip the question

    # One message can answer several questions or reopen one, so the questions and their review are a group.
    steps = {
        topic: Step(gathering, (to, *(found if topic == "dates" else ())), group="criteria")
        for topic, to in zip(TOPICS, (*TOPICS[1:], "review"), strict=True)
    }
    steps |= {
        "review": Step((*gathering, Agree), ("results",), group="criteria"),
        "results": Step((*shopping, Agree), ("compare", "review", "guest", "done", *found)),
        "compare": Step((*shopping, Agree), ("results", "review", "guest", "done", *found)),
        "done": Step((ShowCriteria, Clarify, Describe, *cancel), ("cancel", "move"), final=True),
    }
    if tariff.guest_details:
        steps["guest"] = Step(shopping, ("results", "compare", "review", *found))
    if find:
        steps["find"] = Step(
            (*find, *[SendCode, EnterCode] * sends_codes, SetCriteria, Decline),
            ("booking", "cancel", "move", "dates"),
        )
        steps["booking"] = Step(
            (*find, *cancel, SetCriteria, Clarify, Describe), ("cancel", "move", "find", "dates")
        )
    if cancel:
        ends = ("done", "booking", *(("dates",) if find else ()))
        steps["cancel"] = Step((Agree, Decline, *cancel, Clarify), ("move", *ends))
        if can_move:  # the calendar's buttons are those of a search
            steps["move"] = Step((Agree, Decline, *cancel, SetCriteria, Clarify, Describe), ("cancel", *ends))
    return {
        name: evolve(step, leads_to=tuple(to for to in step.leads_to if to in steps))
        for name, step in steps.items()
    }
