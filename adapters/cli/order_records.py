"""What `frontdesk returns` and `frontdesk amendments` do alike."""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, time
from functools import partial
from typing import Any, Generic, TypeVar

from attrs import frozen

from frontdesk.adapters.cli.data_options import add_today
from frontdesk.adapters.cli.database_options import Action, add_actions, add_signature, print_trail, signed
from frontdesk.adapters.cli.output import print_json
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.records import NOUNS, STATUSES
from frontdesk.adapters.database.views import entry_view, staff_view
from frontdesk.domain.amendments import Amendment
from frontdesk.domain.return_life import Return
from frontdesk.ports.errors import SetupError

R = TypeVar("R", Return, Amendment)


@frozen
class Commands(Generic[R]):
    """The actions on one kind of record. The two that print are given what is held up, by id."""

    kind: type[R]
    example: str  # of an id
    print_all: Callable[[Sequence[R], Mapping[str, str]], None]
    print_one: Callable[[R, Mapping[str, str]], None]

    def add(
        self, parser: argparse.ArgumentParser, changes: Mapping[str, Action], **others: Action
    ) -> dict[str, argparse.ArgumentParser]:
        """Each of `changes` takes a record's id and a signature."""
        actions = add_actions(
            parser, {"list": self._list, "show": self._show, **changes, **others, "lapse": self._lapse}
        )
        actions["list"].add_argument(
            "--status", choices=STATUSES[self.kind], help="only those with this status"
        )
        actions["list"].set_defaults(unmatched=False)
        for name in ("show", *changes):
            actions[name].add_argument("id", type=str.upper, help=f"such as {self.example}")
        for name in changes:
            add_signature(actions[name])
        add_today(actions["lapse"])
        return actions

    def change(self, use_case: Callable[..., R], purpose: str, *options: str) -> Action:
        """The action that calls a method of `db.staff` with the id, the signature and these options."""

        def action(db: Database, args: argparse.Namespace) -> None:
            given = {name: getattr(args, name) for name in options}
            self.tell(db, signed(db, args, partial(use_case, db.staff), **given), args)

        action.__doc__ = purpose
        return action

    def tell(self, db: Database, record: R, args: argparse.Namespace, **more: Any) -> None:
        if args.json:
            print_json(staff_view(record, db.payments.held_up()) | more)
        else:
            self.print_one(record, db.payments.held_up())

    def _list(self, db: Database, args: argparse.Namespace) -> None:
        """list them, oldest first"""
        found = db.staff._list(self.kind, args.status)
        self._tell_all(
            db, [ours for ours in found if not args.unmatched or getattr(ours, "unmatched", False)], args
        )

    def _show(self, db: Database, args: argparse.Namespace) -> None:
        """show one, where its money goes, and its audit trail"""
        found, trail = db.staff._show(self.kind, args.id), db.staff.trail(args.id)
        self.tell(db, found, args, trail=[entry_view(entry) for entry in trail])
        if not args.json:
            print_trail(trail)

    def _lapse(self, db: Database, args: argparse.Namespace) -> None:
        """end those whose last day to send the goods, or to pay, is over"""
        noon = args.today and datetime.combine(args.today, time(12), UTC)  # that day has begun everywhere
        self._tell_all(db, db.staff._lapse(self.kind, noon), args)

    def _tell_all(self, db: Database, records: Sequence[R], args: argparse.Namespace) -> None:
        held_up = db.payments.held_up()
        if args.json:
            print_json({f"{NOUNS[self.kind]}s": [staff_view(record, held_up) for record in records]})
        else:
            self.print_all(records, held_up)


def add_lines(parser: argparse.ArgumentParser) -> None:
    came = "what came, if not everything (repeats; no quantity means all of that line)"
    parser.add_argument("--line", action="append", metavar="L1[:QTY]", help=came)


def units_in(lines: list[str] | None, expected: Counter[str]) -> dict[str, int] | None:
    units: dict[str, int] = {}
    for text in lines or ():
        counted = None if text in expected else re.fullmatch(r"(.+):(-?[0-9]{1,9})", text)
        line, count = (counted[1], int(counted[2])) if counted else (text, expected[text])
        if line in units:
            raise SetupError("repeated_line", f"--line names {line} twice.")
        units[line] = count
    return units or None
