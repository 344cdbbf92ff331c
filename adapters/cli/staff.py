"""`frontdesk staff`: the accounts that may use the console."""

import argparse
import sys
from getpass import getpass

from attrs import asdict

from frontdesk.adapters.cli.database_options import add_actions, print_list, run_action, when
from frontdesk.adapters.cli.output import print_json, tell
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.accounts import LONGEST_PASSWORD, ROLES
from frontdesk.ports.errors import SetupError

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    changes = {"add": _add, "password": _password, "role": _role, "sign-out": _sign_out, "remove": _remove}
    actions = add_actions(parser, {**changes, "list": _list})
    for name in changes:
        actions[name].add_argument("name", help="what they sign in with, and how the audit trail names them")
    roles = "an agent answers and receives; a manager also makes exceptions, settles payments and erases"
    actions["add"].add_argument("--role", choices=ROLES, default="manager", help=f"{roles} (the default)")
    actions["role"].add_argument("role", choices=ROLES, help=roles)


def _add(db: Database, args: argparse.Namespace) -> None:
    """add an account; its password is asked for, or read from a pipe"""
    db.accounts.add(args.name, _new_password(), args.role)
    _tell(args, f"can now sign in as {args.role}, at /staff/ of `frontdesk serve`")


def _password(db: Database, args: argparse.Namespace) -> None:
    """set a new password, which ends the account's sessions and lifts its lock"""
    db.accounts.set_password(args.name, _new_password())
    _tell(args, "has a new password, and is signed out")


def _role(db: Database, args: argparse.Namespace) -> None:
    """change what an account may do, which ends its sessions"""
    db.accounts.set_role(args.name, args.role)
    _tell(args, f"has the role {args.role}, and is signed out")


def _sign_out(db: Database, args: argparse.Namespace) -> None:
    """end all of an account's sessions"""
    db.accounts.end_sessions(args.name)
    _tell(args, "is signed out")


def _remove(db: Database, args: argparse.Namespace) -> None:
    """remove an account and end its sessions; the audit trail keeps its name"""
    db.accounts.remove(args.name)
    _tell(args, "is removed")


def _list(db: Database, args: argparse.Namespace) -> None:
    """list the accounts"""
    accounts = db.accounts.list()
    if args.json:
        print_json({"accounts": [asdict(account) for account in accounts]})
    else:
        rows = [(account.name, account.role, when(account.added), account.sessions) for account in accounts]
        print_list("accounts", ("Name", "Role", "Added", "Sessions"), rows)


def _new_password() -> str:
    """It is never an option, since other users can read a command line."""
    try:
        if not sys.stdin.isatty():
            return sys.stdin.readline(LONGEST_PASSWORD + 2).rstrip("\r\n").removeprefix("\ufeff")
        password, again = getpass("Password: "), getpass("Again: ")
    except (EOFError, UnicodeDecodeError):
        raise SetupError("bad_password", "No password could be read, as a line of text.") from None
    if password != again:
        raise SetupError("bad_password", "The two passwords differ. Nothing was changed.")
    return password


def _tell(args: argparse.Namespace, what: str) -> None:
    tell(args, {"name": args.name}, f"{args.name} {what}.")
