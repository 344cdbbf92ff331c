"""Emailing what staff wrote to a customer who has left the chat."""

import logging
from datetime import datetime, timedelta

from attrs import evolve

from frontdesk.flows.engine.driver import call
from frontdesk.flows.engine.mailing import write_to_customer
from frontdesk.flows.engine.records import load_unasked, save
from frontdesk.flows.engine.setup import Setup
from frontdesk.flows.engine.takeover import staff_turns

log = logging.getLogger("frontdesk")
UNSEEN_FOR = timedelta(minutes=2)  # after which the customer is taken to have left


async def mail_unread(setup: Setup, now: datetime) -> None:
    for name in await call(setup.store.unread, setup.flow.name, now - UNSEEN_FOR):
        try:
            await _mail(setup, name, now)
        except Exception:  # one bad session must not hold up the rest
            log.exception("What staff wrote in a %s session could not be mailed.", setup.flow.name)


async def _mail(setup: Setup, name: str, now: datetime) -> None:
    """The mail is posted before the mark is cleared. After a crash or a lost swap, its key is the same."""
    turn = await load_unasked(setup, name, now)
    if (unread := turn.unread) is None or turn.loaded.pending is not None:
        return
    turns = await staff_turns(setup, name, unread.first - 1, unread.last)
    written = [f"{past.reply.person}:\n{past.reply.text}" for past in turns if past.event == "written"]
    if written:
        key, scene = f"{turn.record.incarnation}:{unread.last}:unread", await turn.scene()
        await write_to_customer(
            setup.flow, scene, key, "takeover.mail_subject", "takeover.mail", written="\n\n".join(written)
        )
    await save(setup, turn, evolve(turn.loaded, unread=None), touch=False)
