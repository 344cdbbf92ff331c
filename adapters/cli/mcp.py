"""`frontdesk mcp`."""

import argparse
import asyncio

from frontdesk.adapters.cli import desk_options
from frontdesk.adapters.cli.database_options import add_db, open_db
from frontdesk.adapters.mcp import create_server
from frontdesk.adapters.tools.guarded import GuardedTools


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("flow", help="support, or module:name for a desk of your own jobs")
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--customer", metavar="EMAIL", help="the signed-in customer, for all their orders")
    who.add_argument("--account", metavar="ID", help="one order or account of the signed-in customer")
    add_db(parser)
    parser.add_argument("--session", metavar="NAME", help="the conversation to start, or to resume from --db")
    desk_options.add_data(parser)


def run(args: argparse.Namespace) -> None:
    with open_db(args) as db:
        desk = desk_options.open_desk(args.flow, args, db)
        tools = GuardedTools(desk, args.account, args.session, customer=args.customer)
        server = create_server(desk, args.account, tools.session, customer=args.customer)
        asyncio.run(tools.aquote())  # an unknown account is told now, and not to the model
        server.run("stdio")
