"""`frontdesk orders`: getting an export into the database while the desk runs."""

import argparse

from frontdesk.adapters.cli import data_options
from frontdesk.adapters.cli.database_options import add_actions, run_action
from frontdesk.adapters.cli.output import counted, print_json, printable
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.orders import Loaded
from frontdesk.adapters.files.policy import load_policy
from frontdesk.adapters.shop_data.loading import load_export, warnings_of

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    load = add_actions(parser, {"load": _load})["load"]
    load.add_argument("orders", metavar="FILE", help="the orders, JSON, CSV or XLSX")
    load.add_argument("--again", action="store_true", help="load it even if it has been loaded before")
    load.add_argument(
        "--allow-backwards",
        action="store_true",
        help="take each order as the file has it, even one that forgets a refund; implies --again",
    )
    load.add_argument(
        "--policy", metavar="FILE", help="for its time zone (default: that of the last desk to start)"
    )
    data_options.add_reading(load)


def _load(db: Database, args: argparse.Namespace) -> None:
    """add or replace the orders in an export, and report those that moved backwards"""
    timezone = load_policy(args.policy).timezone if args.policy else None
    options, again = data_options.reading(args, timezone), args.again or args.allow_backwards
    loaded = load_export(db, args.orders, options, again=again, allow_backwards=args.allow_backwards)
    if args.json:
        done = loaded or Loaded(0, ())
        print_json(
            {
                "loaded": loaded is not None,
                "orders": done.orders,
                "backwards": dict(done.backwards),
                "older": done.older,
                "unmatched": [return_.id for return_ in done.unmatched],
            }
        )
    elif loaded is None:
        print("This file has been loaded before, so nothing was changed. To load it anyway, add --again.")
    else:
        print(f"Read {counted(loaded.orders, 'order')}.")
        for warning in warnings_of(loaded):
            print(printable(warning))
