"""The options that make a desk, shared by every command that holds conversations."""

import argparse
import os
from collections.abc import Callable

from frontdesk.adapters.cli import data_options
from frontdesk.adapters.database import Database
from frontdesk.adapters.wiring.built_in import DeskOptions, hotel_desk, own_flow, support_desk
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows.engine.engine import TurnEvent
from frontdesk.flows.engine.settings import Settings
from frontdesk.ports.clock import Clock
from frontdesk.ports.errors import SetupError

MAIL_VARIABLE = "FRONTDESK_MAIL"
PAYMENTS_VARIABLE = "FRONTDESK_PAYMENTS"
FLOW_HELP = "hotel, support, or module:name for a flow of your own"


def add_data(parser: argparse.ArgumentParser, *, pays: bool = True) -> None:
    data_options.add_hotel_data(parser)
    data_options.add_shop_data(parser)
    parser.add_argument("--no-samples", action="store_true", help="start with no orders: yours are pushed")
    data_options.add_products(parser)
    data_options.add_answers(parser)
    parser.add_argument(
        "--mail",
        metavar="WHERE",
        help=f"where to send mail: a folder, or smtp://HOST?from=ADDRESS (default: ${MAIL_VARIABLE})",
    )
    if pays:
        add_payments(parser)
    data_options.add_reading(parser)
    add_language(parser)


def add_payments(parser: argparse.ArgumentParser) -> None:
    meaning = (
        f"what sends refunds: stripe, or shopify, which has the orders too (default: ${PAYMENTS_VARIABLE})"
    )
    parser.add_argument("--payments", metavar="NAME", help=meaning)


def payments_of(args: argparse.Namespace) -> str | None:
    """A command that lacks the option moves no money, whatever the environment says."""
    return (args.payments or os.environ.get(PAYMENTS_VARIABLE) or None) if "payments" in args else None


def orders_of(args: argparse.Namespace) -> str | tuple[()] | None:
    """None leaves it to the desk: Shopify's orders, the database's, or else the samples."""
    path: str | None = args.orders
    starts_empty = getattr(args, "no_samples", False) and payments_of(args) != "shopify"
    return () if path is None and starts_empty else path


def add_models(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("models", "With none, the rules do all the reading.")
    group.add_argument(
        "--model",
        action="append",
        metavar="NAME",
        help="local, or a litellm name such as ollama/llama3.2; repeat it to list fallbacks",
    )
    group.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server for the first model")
    group.add_argument(
        "--decisions", metavar="NAME", help="a provider of typed decisions: jev, local, or a model"
    )
    group.add_argument(
        "--model-reads-all", action="store_true", help="call the model even where the rules are sure"
    )


def add_language(parser: argparse.ArgumentParser, meaning: str = "the desk's language") -> None:
    parser.add_argument(
        "--language", metavar="CODE", help=f"{meaning}: en (the default), es, de, or a folder of your own"
    )


def desk_options(args: argparse.Namespace) -> DeskOptions:
    if not args.model and (args.model_reads_all or args.base_url):
        raise SetupError("no_model", "--base-url and --model-reads-all need a --model.")
    settings = Settings(rules_first=not args.model_reads_all)
    return DeskOptions(
        model=args.model,
        base_url=args.base_url,
        decisions=args.decisions,
        settings=settings,
        language=language_of(args),
    )


def language_of(args: argparse.Namespace) -> str:
    return getattr(args, "language", None) or "en"


def open_desk(
    flow: str,
    args: argparse.Namespace,
    db: Database,
    clock: Clock | None = None,
    on_turn: Callable[[TurnEvent], None] | None = None,
) -> Desk:
    """From the options of `add_data` and, where the command has them, of `add_models`."""
    options = desk_options(args) if "model" in args else DeskOptions()
    options |= DeskOptions(clock=clock, on_turn=on_turn, language=language_of(args))
    answers = getattr(args, "answers", None)
    mail = getattr(args, "mail", None) or os.environ.get(MAIL_VARIABLE) or None
    if flow == "hotel":
        reading = data_options.reading(args)
        return hotel_desk(
            args.hotels, args.tariff, db=db, file_options=reading, answers=answers, mail=mail, **options
        )
    if flow == "support":
        policy = data_options.policy_engine(args.policy) if args.policy else None
        return support_desk(
            orders_of(args),
            policy,
            db=db,
            products=args.products,
            payments=payments_of(args),
            answers=answers,
            mail=mail,
            file_options=data_options.reading(args),
            **options,
        )
    return Desk(own_flow(flow, db=db), store=db.store, **options)
