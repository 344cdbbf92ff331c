"""`frontdesk chat`."""

import argparse
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from frontdesk.adapters.cli import data_options, desk_options
from frontdesk.adapters.cli.database_options import add_db, open_db
from frontdesk.adapters.cli.output import styled
from frontdesk.adapters.cli.talk import Talk
from frontdesk.adapters.process.system import MessageClock


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("flow", help=desk_options.FLOW_HELP)
    parser.add_argument("--jsonl", action="store_true", help="read messages and write replies as JSON lines")
    add_db(parser)
    parser.add_argument("--session", metavar="NAME", help="the conversation to start, or to resume from --db")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--record", metavar="FILE", help="save the conversation as a scenario, in a new file")
    start.add_argument("--signed-in", metavar="EMAIL", help="begin as this customer, with all their orders")
    data_options.add_today(parser)
    desk_options.add_data(parser)
    desk_options.add_models(parser)


def run(args: argparse.Namespace) -> None:
    with _talk(args, MessageClock()) as talk:
        if args.jsonl:
            from frontdesk.adapters.cli.jsonl import run_lines

            if args.signed_in:
                talk.sign_in(args.session or "main", args.signed_in)
            run_lines(talk, args.session or "main")
        else:
            _in_the_terminal(talk, args)


@contextmanager
def _talk(args: argparse.Namespace, clock: MessageClock) -> Iterator[Talk]:
    if args.record is None:
        with open_db(args) as db:
            desk = desk_options.open_desk(args.flow, args, db, clock)
            lapse = db.staff.lapse_amendments if desk.flow.name == "support" else None
            yield Talk(desk, clock, args.today, lapse=lapse, is_kept=db.blocking)
    else:
        from frontdesk.adapters.cli.record import recorded_talk

        with recorded_talk(args, clock) as talk:
            yield talk


def _in_the_terminal(talk: Talk, args: argparse.Namespace) -> None:
    from frontdesk.adapters.cli.terminal import converse

    session = args.session or os.urandom(4).hex()
    if args.db is not None:
        print(
            styled(f"To come back to this conversation, add --session {shlex.quote(session)}\n", "dim"),
            file=sys.stderr,
        )
    converse(talk, session, args.signed_in)
