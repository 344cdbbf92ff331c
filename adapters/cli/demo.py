"""`frontdesk demo`."""

import argparse

from frontdesk.adapters.cli import desk_options
from frontdesk.adapters.cli.output import styled
from frontdesk.adapters.cli.talk import Talk
from frontdesk.adapters.cli.terminal import ask, converse
from frontdesk.adapters.files.samples import SAMPLE_NOTES, sample, sample_orders
from frontdesk.adapters.local import open_local
from frontdesk.adapters.process.system import MessageClock
from frontdesk.adapters.wiring.built_in import FLOWS, hotel_desk, support_desk
from frontdesk.flows.engine.grid import grid
from frontdesk.flows.engine.language import open_language
from frontdesk.ports.errors import SetupError

_MENU = """Which desk would you like to try?
  1. hotel     find, compare and book a room
  2. support   track, change or cancel an order, return or exchange goods, dispute a charge
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("flow", nargs="?", choices=FLOWS, help="asked for if left out")
    desk_options.add_language(parser)
    desk_options.add_models(parser)


def run(args: argparse.Namespace) -> None:
    options = desk_options.desk_options(args)
    if (flow := args.flow or _chosen()) is None:
        return
    options["clock"] = clock = MessageClock()
    options["model"], reader = _reader(args)
    if flow == "hotel":
        desk = hotel_desk(answers=sample("hotel-answers.toml"), **options)
    else:
        desk = support_desk(answers=sample("answers.toml"), **options)
    hint = _hint(flow, desk.wording.language.has_rules)
    print(styled(f"{reader}\n{hint}\nNothing is kept. Say goodbye, or press Ctrl-D, to leave.\n", "dim"))
    converse(Talk(desk, clock), "demo")


def _reader(args: argparse.Namespace) -> tuple[list[str] | None, str]:
    """With no --model, the local reader wherever it can be had."""
    if args.model:
        return args.model, f"Reader: the rules, then {', '.join(args.model)}."
    try:
        open_local("local", open_language(desk_options.language_of(args)))
    except SetupError as error:
        return None, f"Reader: the rules alone. {error}"
    return ["local"], "Reader: the rules, then the local model, which runs on this machine."


def _hint(flow: str, has_rules: bool) -> str:
    if flow == "hotel" and not has_rules:
        return "With no --model, answer with dates in figures, numbers, and the words that the desk offers."
    if flow == "hotel":
        return "Try: a suite next Friday for 3 nights, under $700 a night, with wifi and parking"
    rows = [(f"  {order.id}", order.email or "", SAMPLE_NOTES[order.id]) for order in sample_orders()]
    return f"Sample orders to try:\n{grid(rows, header=False)}"


def _chosen() -> str | None:
    print(_MENU)
    while (answer := ask("1 or 2 [1]: ")) is not None:
        for number, flow in enumerate(FLOWS, 1):
            if answer.strip(" .").lower() in (str(number), flow, flow[0]) or not answer.strip():
                print()
                return flow
    return None
