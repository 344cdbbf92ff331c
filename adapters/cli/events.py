"""`frontdesk events`: the queue of events for the host's own systems."""

import argparse
import sys
from datetime import timedelta

from attrs import asdict

from frontdesk.adapters.cli.database_options import add_actions, print_list, run_action, when
from frontdesk.adapters.cli.output import print_json, tell
from frontdesk.adapters.database import Database
from frontdesk.adapters.database.event_queue import Backlog
from frontdesk.adapters.events import SECRET_VARIABLE, URL_VARIABLE, Webhook
from frontdesk.ports.errors import SetupError

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    actions = add_actions(parser, {"deliver": _deliver, "list": _list, "retry": _retry})
    actions["deliver"].add_argument(
        "--url", help=f"the webhook (default: ${URL_VARIABLE}); its secret is read from ${SECRET_VARIABLE}"
    )
    actions["list"].add_argument("--failing", action="store_true", help="only those that have failed")
    actions["retry"].add_argument("id", nargs="?", help="one event (default: all that have failed)")


def _deliver(db: Database, args: argparse.Namespace) -> int:
    """send the events that are due to a webhook; exits 1 if any fails or is held back"""
    webhook = Webhook.from_environment(args.url)
    if webhook is None:
        raise SetupError("no_webhook", f"Name the webhook with --url, or in {URL_VARIABLE}.")
    delivered = failed = 0
    while True:
        batch = db.events.deliver(webhook)
        delivered, failed = delivered + batch.delivered, failed + batch.failed
        if batch.failed or not batch.delivered:  # a host that is failing is left until the next run
            break
    tell(args, {"delivered": delivered, "failed": failed}, f"Delivered {delivered:,}, failed {failed:,}.")
    if failed:
        print("frontdesk: `frontdesk events list --failing` says why some failed.", file=sys.stderr)
    if paused := _why_paused(db.events._backlog()):
        print(f"frontdesk: {paused}", file=sys.stderr)
    return 1 if failed or paused else 0


def _list(db: Database, args: argparse.Namespace) -> None:
    """list the events that the host has not taken yet"""
    waiting, backlog = db.events.list(failing=args.failing), db.events._backlog()
    if args.json:
        summary = {"backlog": asdict(backlog)} if backlog.waiting else {}
        print_json({"events": [asdict(event) for event in waiting], **summary})
        return
    rows = [
        (row.id, row.type, row.subject, row.attempts, when(row.due) if row.due else "set aside", row.error)
        for row in waiting
    ]
    print_list("events", ("Event", "Type", "Subject", "Attempts", "Due", "Last error"), rows)
    if backlog.oldest_seconds is not None:
        age = timedelta(seconds=backlog.oldest_seconds)
        print(f"\nWaiting in all: {backlog.waiting:,}. The oldest has waited {age}.")
    if paused := _why_paused(backlog):
        print(paused)


def _why_paused(backlog: Backlog) -> str | None:
    if backlog.gone:
        return "The webhook answered 410 Gone, so nothing is sent until `frontdesk events retry`."
    if backlog.paused_until:
        return f"The webhook asked to be sent nothing until {when(backlog.paused_until)}."
    return None


def _retry(db: Database, args: argparse.Namespace) -> None:
    """make failed events due again, and end a pause that the webhook asked for"""
    count = db.events.retry(args.id)
    tell(args, {"due": count}, f"Due again: {count:,}.")
