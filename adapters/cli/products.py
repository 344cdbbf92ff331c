"""`frontdesk products`: the product list, and the stock that swaps have left."""

import argparse

from attrs import asdict

from frontdesk.adapters import files
from frontdesk.adapters.cli import data_options
from frontdesk.adapters.cli.database_options import add_actions, print_list, run_action
from frontdesk.adapters.cli.output import counted, print_json, tell
from frontdesk.adapters.database import Database

run = run_action


def configure(parser: argparse.ArgumentParser) -> None:
    load = add_actions(parser, {"load": _load, "list": _list})["load"]
    load.add_argument("products", metavar="FILE", help="the product list, CSV or XLSX")
    load.add_argument(
        "--recount",
        action="store_true",
        help="these counts have already lost the units of every completed swap",
    )
    data_options.add_reading(load)


def _load(db: Database, args: argparse.Namespace) -> None:
    """replace the product list"""
    options = data_options.reading(args)
    fingerprint = files.fingerprint(args.products, options)
    count = db.products.load(
        files.load_products(args.products, options), fingerprint=fingerprint, recount=args.recount
    )
    tell(args, {"variants": count}, f"Read {counted(count, 'variant')}.")


def _list(db: Database, args: argparse.Namespace) -> None:
    """list the variants, with the stock that is left"""
    variants = db.products.all()
    if args.json:
        print_json({"variants": [asdict(variant) | {"price": str(variant.price)} for variant in variants]})
    else:
        rows = [
            (it.sku, it.product, it.label if it.options else "", it.price, _stock(it.stock))
            for it in variants
        ]
        print_list("products", ("SKU", "Product", "Options", "Price", "Stock"), rows)


def _stock(count: int | None) -> int | str:
    return "not counted" if count is None else count
