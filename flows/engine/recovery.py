"""Settling the effects that no message is coming back for."""

import logging
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

from attrs import frozen

from frontdesk.flows.engine import outbox
from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.notices import tell_notices
from frontdesk.flows.engine.records import load_unasked
from frontdesk.flows.engine.session import Pending
from frontdesk.flows.engine.setup import Setup
from frontdesk.flows.engine.turn_state import TurnState
from frontdesk.flows.engine.unread import mail_unread

log = logging.getLogger("frontdesk")
_Remedy = Callable[[Setup, TurnState, Pending], Awaitable[bool]]


@frozen
class Recovery:
    """The sessions that `recover` found with an effect pending."""

    settled: tuple[str, ...] = ()  # by the port's answer, or by handing it to a person
    pending: tuple[str, ...] = ()  # still


async def recover(setup: Setup, now: datetime, older_than: timedelta) -> Recovery:
    found: dict[bool, list[str]] = {True: [], False: []}
    for name in await call(setup.store.pending, setup.flow.name):
        settled = await _try(_ask_again, setup, name, now, older_than)
        # Whether the port is silent or the flow itself fails, no session stays shut for good.
        settled = settled or await _try(
            _give_up, setup, name, now, max(older_than, setup.settings.escalate_after)
        )
        found[settled].append(name)
    await mail_unread(setup, now)
    for wake in setup.flow.queues:
        await call(wake)
    await tell_notices(setup, now)  # last, so that a refund and its payment are told as one
    return Recovery(tuple(found[True]), tuple(found[False]))


async def _try(remedy: _Remedy, setup: Setup, name: str, now: datetime, older_than: timedelta) -> bool:
    """Whether the session's outbox is empty afterwards."""
    try:
        turn = await load_unasked(setup, name, now)
        if (pending := turn.loaded.pending) is None:
            return True
        too_young = older_than and now - pending.since < older_than
        return not too_young and await remedy(setup, turn, pending)
    except Exception:  # one bad session must not hold up the rest
        log.exception("A pending %s session could not be recovered.", setup.flow.name)
        return False


async def _ask_again(setup: Setup, turn: TurnState, pending: Pending) -> bool:
    return not (await outbox.drain(setup, turn, pending, told=False)).pending


async def _give_up(setup: Setup, turn: TurnState, pending: Pending) -> bool:
    await outbox.escalate(setup, turn, pending)
    return True
