"""The --db option, and what the commands that look after a database share."""

import argparse
import getpass
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from frontdesk.adapters.cli.output import add_json, print_table, printable
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.repeats import R
from frontdesk.ports.errors import SetupError
from frontdesk.ports.store import Entry

DB_VARIABLE = "FRONTDESK_DB"
_ADDING = ("add", "load")  # these actions make the database. To the others, a missing one is a mistyped path

Action = Callable[[Database, argparse.Namespace], int | None]


def add_db(parser: argparse.ArgumentParser, *, existing: bool = False) -> None:
    """`existing` is for a command that only makes sense on a database that is already there."""
    # The variable is the place for a URL with a password, which a command line shows to other users.
    otherwise = "" if existing else ", else memory, where nothing is kept"
    parser.add_argument(
        "--db",
        metavar="FILE_OR_URL",
        help=f"a SQLite file or a postgresql:// URL (default: ${DB_VARIABLE}{otherwise})",
    )
    parser.set_defaults(needs_db=existing, makes_db=not existing)


def open_db(args: argparse.Namespace) -> Database:
    where = args.db if args.db is not None else os.environ.get(DB_VARIABLE) or None
    if where is None and args.needs_db:
        raise SetupError("no_database", f"Name the database with --db, or in {DB_VARIABLE}.")
    return Database(where, create=args.makes_db)


def add_actions(
    parser: argparse.ArgumentParser, actions: Mapping[str, Action]
) -> dict[str, argparse.ArgumentParser]:
    """A subcommand for each action, with --db and --json. Its docstring is its help."""
    choices = parser.add_subparsers(metavar="ACTION", required=True)
    parsers = {}
    for name, action in actions.items():
        parsers[name] = choices.add_parser(
            name, help=action.__doc__, description=action.__doc__, allow_abbrev=False
        )
        add_db(parsers[name], existing=True)
        add_json(parsers[name])
        parsers[name].set_defaults(action=action, makes_db=name in _ADDING)
    return parsers


def run_action(args: argparse.Namespace) -> int | None:
    action: Action = args.action
    with open_db(args) as db:
        return action(db, args)


def add_signature(parser: argparse.ArgumentParser, *, note: bool = True) -> None:
    parser.add_argument(
        "--by", default=_login(), help="who did it, for the audit trail (default: your login)"
    )
    if note:
        parser.add_argument("--note", help="why, for the audit trail, which is never erased")


def signed(
    db: Database, args: argparse.Namespace, use_case: Callable[..., R], *values: Any, **more: Any
) -> R:
    """Act on `args.id` under the signature. A repeat is no error, but says who had done what."""
    act = partial(use_case, args.id, *values, by=args.by, note=args.note, **more)
    record, already = db._repeats.attempt(act, args.id, args.by, args.note)
    if already:
        print(printable(already), file=sys.stderr)
    return record


def print_list(what: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        cells = [["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows]
        print_table([header, *cells], right=[index for index, name in enumerate(header) if name == "Amount"])
    else:
        print(f"No {what}.")


def print_trail(trail: Sequence[Entry]) -> None:
    rows = []
    for entry in trail:
        detail = json.loads(entry.detail)
        by = f"{entry.flow} session {entry.session}" if entry.session else detail.get("by")
        rows.append((when(entry.at), entry.event, entry.subject, by, detail.get("note")))
    print()
    print_list("entries in the audit trail", ("When", "Event", "Subject", "By", "Note"), rows)


def when(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
