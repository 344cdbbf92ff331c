"""`frontdesk graph`."""

import argparse

from frontdesk.adapters.cli.desk_options import FLOW_HELP
from frontdesk.adapters.wiring.built_in import FLOWS, hotel_desk, own_flow, support_desk
from frontdesk.flows.engine.graph import mermaid


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("flow", help=FLOW_HELP)


def run(args: argparse.Namespace) -> None:
    if args.flow in FLOWS:
        print(mermaid((hotel_desk() if args.flow == "hotel" else support_desk()).flow))
    else:
        print(mermaid(own_flow(args.flow)))
