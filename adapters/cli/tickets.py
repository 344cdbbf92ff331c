"""`frontdesk tickets`: the matters that were handed to a person."""

import argparse

from frontdesk.adapters.cli.database_options import (
    add_actions,
    add_signature,
    print_list,
    print_trail,
    run_action,
    signed,
    when,
)
from frontdesk.adapters.cli.output import print_json, printable
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.records import STATUSES
from frontdesk.adapters.database.views import entry_view, view
from frontdesk.ports.tickets import Ticket

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    actions = add_actions(parser, {"list": _list, "show": _show, "close": _close})
    actions["list"].add_argument("--status", choices=STATUSES[Ticket], help="only those with this status")
    for name in ("show", "close"):
        actions[name].add_argument("id", type=str.upper, help="such as ESC-12345")
    add_signature(actions["close"])


def _list(db: Database, args: argparse.Namespace) -> None:
    """list tickets, oldest first"""
    tickets = db.staff.tickets(args.status)
    if args.json:
        print_json({"tickets": [view(ticket) for ticket in tickets]})
    else:
        _print(tickets)


def _show(db: Database, args: argparse.Namespace) -> None:
    """show a ticket, its case, its conversation and its audit trail"""
    ticket, trail = db.staff.show_ticket(args.id), db.staff.trail(args.id)
    notes = db.tickets.notes(ticket.id)
    contact = next((note.contact for note in reversed(notes) if note.contact), None)
    lines = [line for note in notes for line in note.conversation]
    if args.json:
        told = {"contact": contact, "conversation": [{"from": who, "text": text} for who, text in lines]}
        print_json({**view(ticket), **told, "trail": [entry_view(entry) for entry in trail]})
        return
    _print([ticket])
    print()
    print_list("facts of the case", ("Fact", "Value"), list(ticket.matter.case.items()))
    if notes:
        print(f"\nContact: {printable(contact or 'none was given')}")
    for who, text in lines:
        print(f"  {who + ':':9} {printable(' '.join(text.split()))}")
    print_trail(trail)


def _close(db: Database, args: argparse.Namespace) -> None:
    """close a ticket, so that the same matter can open a new one"""
    ticket = signed(db, args, db.staff.close)
    if args.json:
        print_json(view(ticket))
    else:
        print(f"{ticket.id} is closed.")


def _print(tickets: list[Ticket]) -> None:
    rows = []
    for ticket in tickets:
        matter, opened = ticket.matter, when(ticket.opened)
        rows.append((ticket.id, ticket.status, matter.kind, matter.amount, matter.impact, opened))
    print_list("tickets", ("Ticket", "Status", "Kind", "Amount", "Impact", "Opened"), rows)
