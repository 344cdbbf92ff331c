"""`frontdesk chat --record`."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

from frontdesk.adapters.cli import data_options, desk_options
from frontdesk.adapters.cli.output import printable
from frontdesk.adapters.cli.talk import Talk
from frontdesk.adapters.database import Database
from frontdesk.adapters.decisions import open_decisions
from frontdesk.adapters.files.options import AS_SAVED
from frontdesk.adapters.models import open_model
from frontdesk.adapters.process.fakes import SeededIdentifiers
from frontdesk.adapters.process.system import MessageClock
from frontdesk.adapters.testing.recording import Recording
from frontdesk.adapters.wiring.built_in import FLOWS
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows.engine.commands import Command
from frontdesk.flows.engine.language import packaged_codes
from frontdesk.flows.engine.reply import Reply
from frontdesk.ports.errors import MessageError, SetupError


@contextmanager
def recorded_talk(args: argparse.Namespace, clock: MessageClock) -> Iterator[Talk]:
    """It starts as a replay will, from an empty database and seeded identifiers, so the prompts agree."""
    if args.db is not None:
        raise SetupError("bad_option", "A scenario starts from an empty database, so --record takes no --db.")
    if args.payments is not None:
        raise SetupError("bad_option", "A recording is a rehearsal, so --record takes no --payments.")
    if data_options.reading(args) != AS_SAVED:
        raise SetupError(
            "bad_option", "A scenario cannot hold the options for reading files: leave them out."
        )
    path = Path(args.record)
    with Recording(path, _header(args, path.parent)) as recording, Database(ids=SeededIdentifiers()) as db:
        overheard = argparse.Namespace(**vars(args))
        del overheard.payments  # or the environment could name a gateway
        if args.model:
            overheard.model = recording.model(open_model(args.model, base_url=args.base_url))
        if args.decisions:
            overheard.decisions = recording.decisions(open_decisions(args.decisions, base_url=args.base_url))
        desk = desk_options.open_desk(args.flow, overheard, db, clock)
        if desk.flow.model is not None or desk.flow.step_models:
            raise SetupError("bad_option", "This flow names its own models. Only --model can be recorded.")
        warning = (
            f"Recording to {path}. It will hold all that is typed, emails and postal codes too. "
            "This is a rehearsal: nothing that it commits is kept."
        )
        print(printable(warning), file=sys.stderr)
        yield _RecordedTalk(desk, clock, args.today, recording)


class _RecordedTalk(Talk):
    def __init__(self, desk: Desk, clock: MessageClock, today: date | None, recording: Recording) -> None:
        super().__init__(desk, clock, today)
        self._recording = recording

    def say(
        self,
        session: str,
        text: str | Command,
        at: datetime | None = None,
        message_id: str | None = None,
        reply_to: str | None = None,
    ) -> Reply:
        at = self._recording.begin_turn(at or self.now())
        reply = super().say(session, text, at, message_id, reply_to)
        self._recording.add(text, at, message_id, reply_to, reply)
        return reply

    def sign_in(
        self, session: str, email: str, at: datetime | None = None, message_id: str | None = None
    ) -> Reply:
        raise MessageError("bad_line", 'A scenario holds no sign-in, so --record takes no "signed_in".')


def _header(args: argparse.Namespace, folder: Path) -> dict[str, object]:
    def from_there(path: str | None) -> str | None:
        return path and Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()

    language = desk_options.language_of(args)
    return {
        "flow": args.flow,
        "flow_folder": None if args.flow in FLOWS else from_there("."),
        **{
            key: from_there(getattr(args, key))
            for key in ("hotels", "tariff", "orders", "products", "answers")
        },
        "policy": args.policy and [from_there(path) for path in args.policy],
        "language": language if language in packaged_codes() else from_there(language),
        "model_reads_all": args.model_reads_all or None,
    }
