"""`frontdesk customers`."""

import argparse

from attrs import asdict

from frontdesk.adapters.cli.database_options import add_actions, add_signature, run_action
from frontdesk.adapters.cli.output import print_json, printable
from frontdesk.adapters.database import Database
from frontdesk.domain.errors import require

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    erase = add_actions(parser, {"erase": _erase})["erase"]
    erase.add_argument("email")
    add_signature(erase, note=False)


def _erase(db: Database, args: argparse.Namespace) -> None:
    """erase a customer's details and conversations for good; the amounts and the audit trail stay"""
    erased = db.erase_customer(args.email, by=args.by)
    found = erased.orders or erased.bookings or erased.sessions
    require(found, "unknown_customer", "No order, booking or conversation has that email.")
    if args.json:
        print_json(asdict(erased))
        return
    for what, ids in (("Orders", erased.orders), ("Bookings", erased.bookings)):
        print(f"{what} made anonymous: {printable(', '.join(ids)) or 'none'}")
    print(f"Conversations erased: {erased.sessions:,}")
