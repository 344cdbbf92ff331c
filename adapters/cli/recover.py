"""`frontdesk recover`."""

import argparse

from frontdesk.adapters.cli import desk_options
from frontdesk.adapters.cli.database_options import add_db, open_db
from frontdesk.adapters.cli.output import add_json, print_json, printable
from frontdesk.adapters.wiring.built_in import FLOWS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "It also ends overdue returns and swaps, and prunes old words. Give it the data options that the "
        "desk runs with. It exits 1 while anything is still pending."
    )
    parser.add_argument("flows", nargs="*", metavar="FLOW", help=f"{desk_options.FLOW_HELP} (default: both)")
    add_db(parser, existing=True)
    add_json(parser)
    desk_options.add_data(parser)


def run(args: argparse.Namespace) -> int:
    with open_db(args) as db:
        desks = [desk_options.open_desk(flow, args, db) for flow in args.flows or FLOWS]
        found = {desk.flow.name: desk.recover() for desk in desks}
        lapsed = db.sweep().lapsed
        if db.payments.port is not None:
            db.payments.send(all_pending=True)
        for desk in desks:
            desk.recover()  # to tell the customers of both
        unpaid = [payout.id for payout in db.payments.page("pending")] + db.payments.writes.waiting()
    settled = [f"{flow}/{session}" for flow, recovery in found.items() for session in recovery.settled]
    pending = [f"{flow}/{session}" for flow, recovery in found.items() for session in recovery.pending]
    pending += unpaid
    if args.json:
        print_json({"settled": settled, "pending": pending, "lapsed": lapsed})
    else:
        for what, names in (("Settled", settled), ("Still pending", pending), ("Returns lapsed", lapsed)):
            print(f"{what}: {printable(', '.join(names)) or 'none'}")
    return 1 if pending else 0
