"""Find the subcommand, import only that one, and turn its errors into a line on stderr."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from frontdesk.adapters.cli.output import printable
from frontdesk.domain.errors import FrontdeskError

COMMANDS = {
    "demo": "try a conversation on the packaged samples",
    "chat": "hold a conversation, in the terminal or as JSON lines",
    "serve": "run the HTTP service and the web chat",
    "mcp": "offer a desk's jobs to an agent, as an MCP server",
    "quote": "price a stay at each hotel that meets the criteria",
    "refund": "judge a return under the policy, changing nothing",
    "ledger": "recompute what was charged and refunded on an order",
    "init": "write sample data files and a scenario to edit",
    "check": "list every problem in your data files",
    "simulate": "run return requests under two policies, and show what changes",
    "orders": "load an order export into the database",
    "returns": "list, approve, reject and receive returns, and make an exception to a denial",
    "amendments": "list cancellations, exchanges and changes; approve, receive or mark them paid",
    "payments": "list payouts, send those that are pending, and retry or settle those that failed",
    "products": "load the product list, and list the stock that is left",
    "tickets": "list, show and close tickets",
    "staff": "add and remove the accounts that may use the staff console",
    "sessions": "list, show, erase and prune conversations",
    "customers": "erase a customer, by their email",
    "events": "deliver outcomes to a webhook, and list those that keep failing",
    "recover": "settle effects that were left pending",
    "export": "write bookings, refunds, amendments or tickets as CSV or JSON lines",
    "test": "run scenario files",
    "eval": "score readers or decision providers on labelled messages",
    "graph": "draw a flow's steps as a Mermaid diagram",
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version  # slow to import, and wanted only here

        print("frontdesk", version("frontdesk"))
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal that lacks "€" is no reason to crash
    args = argparse.Namespace()
    try:
        parser = _parser(words[0] if words else None)
        parser.parse_args(words, args)
        if args.command is None:
            parser.print_help()
            return 0
        status: int | None = args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader went away (`| head`). Without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (FrontdeskError, OSError) as error:
        from frontdesk.adapters.cli.advice import advised

        print(f"frontdesk: {printable(advised(error, args))}", file=sys.stderr)
        return 1
    return status or 0


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="frontdesk",
        description="Conversations that move money: the model reads, and code decides.",
        epilog="Start with `frontdesk demo`. `frontdesk COMMAND --help` describes a command. "
        "NO_COLOR turns colour off.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        # No abbreviations: one that works today would break when a later option shares its start.
        description = f"{purpose[0].upper()}{purpose[1:]}."
        command = commands.add_parser(name, help=purpose, description=description, allow_abbrev=False)
        if name == chosen:
            module = import_module(f"frontdesk.adapters.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser
