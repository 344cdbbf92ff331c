"""`frontdesk serve`."""

import argparse
import sys
from functools import partial
from ipaddress import ip_address
from typing import TYPE_CHECKING

from frontdesk.adapters.cli import desk_options
from frontdesk.adapters.cli.database_options import add_db, open_db
from frontdesk.adapters.database import Database
from frontdesk.adapters.events import SECRET_VARIABLE, URL_VARIABLE, Webhook
from frontdesk.adapters.process.system import MessageClock
from frontdesk.adapters.wiring.built_in import FLOWS
from frontdesk.ports.errors import SetupError

if TYPE_CHECKING:  # --help must work without the extra
    from starlette.types import ASGIApp

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_LIMITS = {
    "client_per_minute": ("--client-rate", "requests a minute from one address; 0 for no limit"),
    "session_per_minute": ("--session-rate", "requests a minute to one session; 0 for no limit"),
    "body_bytes": ("--max-body", "bytes in a request's body"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "flows",
        nargs="*",
        metavar="FLOW",
        help=f"{desk_options.FLOW_HELP} (default: those whose data is given, else both)",
    )
    add_db(parser)
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=8000, help="0 takes any free one (default: %(default)s)")
    add("--workers", type=int, default=1, metavar="N", help="processes, which share --db (default: 1)")
    add("--cors", action="append", metavar="ORIGIN", help="a site whose pages may call the API; repeats")
    add("--widget-origin", action="append", metavar="ORIGIN", help="a site that may show the chat; repeats")
    add("--allow-host", action="append", metavar="NAME", help="a name to answer to, behind a proxy; repeats")
    add(
        "--webhook",
        metavar="URL",
        help=f"where to post outcomes (default: ${URL_VARIABLE}), signed with ${SECRET_VARIABLE}",
    )
    add("--samples", action="store_true", help="use the sample data even though --db keeps what is done")
    add("--inspect", action="store_true", help="show every client how each turn was read and decided")
    add("--test-clock", action="store_true", help='let any client set the time of a message, with "at"')
    for name, (option, meaning) in _LIMITS.items():
        add(option, dest=name, type=int, metavar="N", help=meaning)
    desk_options.add_data(parser)
    desk_options.add_models(parser)


def run(args: argparse.Namespace) -> None:
    from frontdesk.adapters.http.server import listen, serve

    if args.workers < 1:
        raise SetupError("bad_workers", f"--workers must be 1 or more, not {args.workers}.")
    with listen(args.host, args.port) as listener, open_db(args) as db:
        if args.workers > 1 and not db.blocking:
            message = "Several workers need a database that they share: add --db FILE or --db URL."
            raise SetupError("no_database", message)
        own = {"hotel": args.hotels or args.tariff, "support": args.policy or _has_own_orders(args)}
        args.flows = (
            args.flows or [flow for flow in FLOWS if own[flow]] or FLOWS
        )  # a shop sells no sample rooms
        if db.blocking and not args.samples and not all(own.get(flow, True) for flow in args.flows):
            raise SetupError(
                "data_needed",
                "This database is kept, so it is not given the samples unasked. Add your own --policy, or "
                "--hotels and --tariff. To try the samples, add --samples.",
            )
        if not db.blocking and any(own.values()) and Webhook.from_environment(args.webhook):
            message = (
                "A restart would forget what your webhook was told, and it could be done twice. Add --db."
            )
            raise SetupError("no_database", message)
        address, port = listener.getsockname()[:2]
        # Made here even for workers, so that a mistake is told once and the orders are loaded once.
        app = _app(args, address, db)
        _announce(args, address, port, kept=db.blocking)
        serve((lambda: app) if args.workers == 1 else partial(_worker, args, address), listener, args.workers)


def _worker(args: argparse.Namespace, address: str) -> "ASGIApp":
    return _app(args, address, open_db(args))


def _app(args: argparse.Namespace, address: str, db: Database) -> "ASGIApp":
    from frontdesk.adapters.http import Hint, Limits, create_app, log_turn
    from frontdesk.adapters.http.hints import sample_hints

    clock = MessageClock() if args.test_clock else None
    desks = [desk_options.open_desk(flow, args, db, clock, log_turn) for flow in args.flows]
    for desk in desks:
        desk.warm_up()
    in_english = desks[0].wording.language.has_rules
    hints = sample_hints(
        db, hotels=in_english and args.hotels is None, orders=not (args.policy or _has_own_orders(args))
    )
    if not in_english:  # an order's number and email read in any language, but its note is English
        hints = {flow: [Hint(hint.text) for hint in listed] for flow, listed in hints.items()}
    # On a public address there is no telling which names are the server's own, unless they are given.
    checks_host = args.allow_host or ip_address(address).is_loopback
    return create_app(
        *desks,
        db=db,
        webhook=Webhook.from_environment(args.webhook),
        limits=Limits(**{name: value for name in _LIMITS if (value := getattr(args, name)) is not None}),
        cors=args.cors or (),
        widget_origins=args.widget_origin or (),
        allowed_hosts=(*_LOOPBACK, address, args.host, *(args.allow_host or ())) if checks_host else None,
        hints=hints,
        inspect=args.inspect,
        test_clock=args.test_clock,
    )


def _announce(args: argparse.Namespace, address: str, port: int, *, kept: bool) -> None:
    print(f"Serving on http://{f'[{address}]' if ':' in address else address}:{port}/", flush=True)
    if not kept:
        print("Nothing is kept when it stops: add --db FILE for that.", flush=True)
    if (args.inspect or args.test_clock) and not ip_address(address).is_loopback:
        warning = "--inspect and --test-clock are open to everyone who can reach this address."
        print(f"frontdesk: {warning}", file=sys.stderr)


def _has_own_orders(args: argparse.Namespace) -> bool:
    return desk_options.orders_of(args) is not None or desk_options.payments_of(args) == "shopify"
