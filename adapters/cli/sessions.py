"""`frontdesk sessions`: stored conversations."""

import argparse
import json
from datetime import timedelta
from textwrap import indent

from attrs import asdict

from frontdesk.adapters.cli.database_options import add_actions, print_list, print_trail, run_action, when
from frontdesk.adapters.cli.output import print_json, printable, tell
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.sessions import KEEP_IDLE, KEEP_WORDS
from frontdesk.adapters.database.views import View, entry_view
from frontdesk.domain.errors import require
from frontdesk.ports.store import StoredTurn

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    actions = add_actions(parser, {"list": _list, "show": _show, "delete": _delete, "prune": _prune})
    actions["list"].add_argument("--flow", help="only those of this flow")
    actions["list"].add_argument("--pending", action="store_true", help="only those with a pending effect")
    actions["list"].add_argument("--limit", type=_count, default=100, help="at most so many (default: 100)")
    for name in ("show", "delete"):
        actions[name].add_argument("flow", help="such as hotel or support")
        actions[name].add_argument("session")
    actions["prune"].add_argument(
        "--days",
        type=_count,
        default=KEEP_WORDS.days,
        help="erase messages and replies older than this (default: %(default)s)",
    )
    actions["prune"].add_argument(
        "--idle-days",
        type=_count,
        default=KEEP_IDLE.days,
        metavar="DAYS",
        help="erase whole sessions unused for this long (default: %(default)s)",
    )


def _list(db: Database, args: argparse.Namespace) -> None:
    """list sessions, the most recently used first"""
    found = db.sessions.list(args.flow, pending=args.pending, limit=args.limit + 1)
    shown, more = found[: args.limit], len(found) > args.limit
    if args.json:
        print_json({"sessions": [asdict(session) for session in shown], "more": more})
        return
    rows = [(row.flow, row.session, row.version, when(row.at), "yes" * row.pending) for row in shown]
    print_list("sessions", ("Flow", "Session", "Version", "Last used", "Pending"), rows)
    if more:
        print("There are more: raise --limit.")


def _show(db: Database, args: argparse.Namespace) -> None:
    """show a session's record, transcript and audit trail"""
    history = db.sessions.show(args.flow, args.session)
    record, transcript = history.record, [_shown(turn) for turn in history.transcript]
    if args.json:
        stored = record and {**asdict(record), "data": json.loads(record.data)}
        trail = [entry_view(entry) for entry in history.trail]
        print_json({"record": stored, "transcript": transcript, "trail": trail})
        return
    if record is None:
        print("The session has been erased.")
    else:
        print(f"Version {record.version}, last used {when(record.at)}" + ", effect pending" * record.pending)
    for turn in transcript:
        # Every line is marked, so that a customer's words cannot pass for the desk's.
        words = f"{indent(turn['text'], '> ')}\n{indent(turn['reply'], '  ')}"
        print(f"\n{when(turn['at'])}\n{printable(words)}")
    print_trail(history.trail)


def _delete(db: Database, args: argparse.Namespace) -> None:
    """erase a session's record and words; its outcomes and audit trail stay"""
    erased = db.sessions.delete(args.flow, args.session)
    require(erased, "unknown_session", f"There is no {args.flow} session {args.session!r}.")
    tell(args, {"deleted": True}, "Erased. Its outcomes and its audit trail are kept.")


def _prune(db: Database, args: argparse.Namespace) -> None:
    """erase old words, ended lockouts and idle sessions"""
    pruned = asdict(db.sessions.prune(words=timedelta(args.days), idle=timedelta(args.idle_days)))
    tell(args, pruned, "Erased " + ", ".join(f"{what}: {count:,}" for what, count in pruned.items()))


def _shown(turn: StoredTurn) -> View:
    return {**asdict(turn), "reply": json.loads(turn.reply)["text"]}


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 9):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 999999999")
    return int(text)
