"""The options that name data files, and what they load. With none of them, the samples are used."""

import argparse
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from frontdesk.adapters import files
from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.options import AS_SAVED, FileOptions
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import REFUSALS, FilePath, hint, shown
from frontdesk.adapters.files.samples import SAMPLE_DAY, hotel_files, needs, sample, sample_orders
from frontdesk.adapters.process.system import SystemClock
from frontdesk.domain.hotels import Hotel
from frontdesk.domain.orders import Order
from frontdesk.domain.returns import PolicyEngine
from frontdesk.domain.tariff import Tariff
from frontdesk.domain.words import order_key
from frontdesk.ports.errors import DataError

_MARKS = {"point": ".", "comma": ","}


class _Once(argparse.Action):
    """--policy repeats, so one might expect these to, and lose the first file unawares."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        args: argparse.Namespace,
        value: object,
        option: str | None = None,
    ) -> None:
        if getattr(args, self.dest) is not None:
            parser.error(f"{option} takes one file, and was given twice")
        setattr(args, self.dest, value)


def add_hotel_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hotels", action=_Once, metavar="FILE", help="the catalog, CSV or XLSX")
    parser.add_argument("--tariff", action=_Once, metavar="FILE", help="the tariff, TOML")


def add_orders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--orders", action=_Once, metavar="FILE", help="the orders, JSON, CSV or XLSX")


def add_shop_data(parser: argparse.ArgumentParser) -> None:
    add_orders(parser)
    parser.add_argument(
        "--policy",
        metavar="FILE",
        action="append",
        help="the return policy, TOML; repeat it for each version",
    )


def add_products(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--products",
        action=_Once,
        metavar="FILE",
        help="the variants and their stock, CSV or XLSX, for swaps",
    )


def add_answers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--answers", action=_Once, metavar="FILE", help="your answers to other questions, TOML"
    )


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files", "Needed only where a file leaves it open.")
    group.add_argument(
        "--decimal-mark",
        type=lambda word: _MARKS.get(word, word),
        choices=_MARKS.values(),
        metavar="{point,comma}",
        help="settles 1.289 and 1,289",
    )
    order = group.add_mutually_exclusive_group()
    order.add_argument("--day-first", action="store_true", default=None, help="01/02/2027 is February 1")
    order.add_argument(
        "--month-first", action="store_false", default=None, dest="day_first", help="01/02/2027 is January 2"
    )
    group.add_argument("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument(
        "--delivery-days",
        type=int,
        default=AS_SAVED.delivery_days,
        metavar="N",
        help="Shopify export: days from fulfilment to delivery (default: %(default)s)",
    )
    group.add_argument(
        "--category",
        type=_category,
        action="append",
        metavar="PATTERN=NAME",
        help="Shopify export: the category of the SKUs or names that match, as in 'JKT-*=apparel'; repeats",
    )


def add_today(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--today", type=day, metavar="DATE", help="replaces the clock, as in 2027-07-15")


def typed(kind: Parser) -> Callable[[str], Any]:
    """An option's `type`, which reads its value as a file's would be."""

    def read(text: str) -> Any:
        try:
            return kind(text, Context(Notation()))
        except REFUSALS as error:
            # --day-first and its like are about files, so they are no help here.
            raise argparse.ArgumentTypeError(str(error).partition(" Say which")[0]) from None

    return read


day = typed(parsers.day)


def reading(args: argparse.Namespace, timezone: str | None = None) -> FileOptions:
    return FileOptions(
        decimal_mark=args.decimal_mark,
        day_first=args.day_first,
        encoding=args.encoding,
        sheet=args.sheet,
        delivery_days=args.delivery_days,
        categories=tuple(args.category or ()),
        timezone=timezone,
    )


def today(args: argparse.Namespace, timezone: str) -> date:
    """--today, or else the clock's day in that time zone."""
    return getattr(args, "today", None) or SystemClock().now().astimezone(ZoneInfo(timezone)).date()


def hotel_data(args: argparse.Namespace) -> tuple[tuple[Hotel, ...], Tariff]:
    catalog, tariff_file = hotel_files(args.hotels, args.tariff)
    tariff = files.load_tariff(tariff_file)
    return files.load_hotels(catalog, tariff, reading(args)), tariff


def shop_data(args: argparse.Namespace) -> tuple[Iterable[Order], PolicyEngine]:
    """The orders and the policy: both the shop's own, or both the samples."""
    if args.orders is not None and not args.policy:
        raise needs("Your orders need", "policy")
    engine = policy_engine(args.policy)
    if args.orders is None and args.policy:
        raise needs("Your policy needs", "orders")
    return orders(args, engine.policies[-1].timezone), engine


def policy_engine(paths: Iterable[FilePath] | None) -> PolicyEngine:
    """From the value of --policy."""
    from frontdesk.adapters.files.policy import check_versions  # a hotel's chat needs none of it

    versions = [(path, files.load_policy(path)) for path in paths or [sample("policy.toml")]]
    check_versions(versions)
    return PolicyEngine(*(policy for _, policy in versions))


def orders(args: argparse.Namespace, timezone: str | None = None) -> Iterable[Order]:
    """Those of --orders, to be gone through once; or the samples, moved so as to be usable today."""
    if args.orders is not None:
        return files.read_orders(args.orders, reading(args, timezone), progress=True)
    # Someone who names a day in the samples' own time is trying a window's end, and wants the dates fixed.
    named = getattr(args, "today", None)
    as_written = sample_orders(SAMPLE_DAY)
    if named is not None and named >= min(order.placed for order in as_written):
        return as_written
    return sample_orders(today(args, timezone or "UTC"))


def find_order(among: Iterable[Order], order_id: str) -> Order:
    key, found, others = order_key(order_id), None, []
    for order in among:  # to the end, where the file's problems are raised
        if order_key(order.id) == key:
            found = order
        others.append(order.id)
    if found is None:
        raise DataError("unknown_order", f"There is no order {shown(order_id)}.{hint(order_id, others)}")
    return found


def _category(text: str) -> tuple[str, str]:
    pattern, _, category = text.rpartition("=")
    if not pattern.strip() or not category.strip():
        raise argparse.ArgumentTypeError(f"{text!r} is not a pattern and a category, as in 'JKT-*=apparel'")
    return pattern.strip(), category.strip()
