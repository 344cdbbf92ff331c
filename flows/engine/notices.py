"""Telling a customer what staff, a gateway or the calendar have since done with their outcome.

An open chat is only marked here. Its next reply or its next poll, whichever comes first, tells the news and
clears the mark. A mail says how the record stands now, unless the last one said the same.
"""

import logging
from datetime import datetime
from typing import NamedTuple

from attrs import evolve

from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.mailing import as_kept, mark_of, write_to_customer
from frontdesk.flows.engine.parts import plain
from frontdesk.flows.engine.records import load_unasked, save, unsaved
from frontdesk.flows.engine.setup import Setup
from frontdesk.ports.effects import Outcome
from frontdesk.ports.notices import Notice

log = logging.getLogger("frontdesk")


async def tell_notices(setup: Setup, now: datetime) -> None:
    if (notices := setup.flow.notices) is None:
        return
    can_mail, is_moving = setup.flow.postbox is not None, True
    while is_moving:
        is_moving = False
        for notice in await call(notices.due, setup.flow.name, now, can_mail):
            try:
                marked = [await _mark(setup, name, notice, now) for name in notice.sessions]
                if all(chat.is_done for chat in marked):
                    language = next(filter(None, (chat.language for chat in marked)), notice.language)
                    mark = await _mail(setup, notice, language, now) if can_mail else None
                    await call(notices.told, notice, mark)
                    is_moving = True
            except Exception:  # one bad record must not hold up the rest
                log.exception("The customer could not be told of %s.", notice.subject)


class _Chat(NamedTuple):
    is_done: bool  # if not, a turn is under way, and the notice waits
    language: str | None = None  # of a chat that is open on the record


async def _mark(setup: Setup, name: str, notice: Notice, now: datetime) -> _Chat:
    turn = await load_unasked(setup, name, now)
    if turn.loaded.pending is not None:
        return _Chat(False)
    is_listed = any(made.id == notice.subject for made in turn.outcomes)
    state = setup.flow.following(notice.account, turn.state)
    if state is None or turn.has_expired or not (is_listed or notice.is_by_staff):
        return _Chat(True)
    turn.state = state
    turn.outcomes += () if is_listed else (_unknown(notice),)
    scene = await turn.scene()
    made = next(made for made in turn.outcomes if made.id == notice.subject)
    # Its words may change while its status stays, as when a link for paying it is ready.
    if (words := as_kept(setup.flow.news_of(made, scene), scene)) not in ("", made.summary):
        turn.outcomes = tuple(evolve(it, summary=words) if it is made else it for it in turn.outcomes)
        turn.untold += (made.id,)
    session = evolve(turn.loaded, state=state, outcomes=turn.outcomes, untold=turn.untold)
    is_news = words and turn.untold != turn.loaded.untold
    return _Chat(not is_news or await save(setup, turn, session, touch=False), turn.loaded.language)


async def _mail(setup: Setup, notice: Notice, language: str | None, now: datetime) -> str:
    """It needs no session, since that may have ended, or been pruned, long before."""
    flow = setup.flow
    turn = unsaved(setup, flow.following(notice.account, None), (_unknown(notice),), language, now)
    scene = await turn.scene()
    says = flow.news_of(turn.outcomes[0], scene)
    if (mark := mark_of(as_kept(says, scene))) != notice.mailed and says:
        key, told = f"{notice.subject}:{notice.moves}:{mark}", plain(scene.wording.parts(says))
        await write_to_customer(
            flow, scene, key, "notice_subject", "notice_mail", id=notice.subject, told=told
        )
    return mark


def _unknown(notice: Notice) -> Outcome:
    """For the flow to bring up to date."""
    return Outcome(notice.kind, notice.subject, status="")
