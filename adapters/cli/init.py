"""frontdesk init: a folder of data files to edit."""

import argparse
import re
import shlex
from datetime import date
from pathlib import Path

from frontdesk.adapters.cli import data_options
from frontdesk.adapters.cli.output import add_json, print_json, printable
from frontdesk.adapters.files.policy import load_policy
from frontdesk.adapters.files.samples import SAMPLE_DAY, sample
from frontdesk.ports.errors import SetupError

_FILES = (
    "hotels.csv",
    "tariff.toml",
    "policy.toml",
    "orders.json",
    "products.csv",
    "answers.toml",
    "requests.csv",
    "scenario.toml",
)
_DATED = ("orders.json", "scenario.toml")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="made if it is not there; no file in it is overwritten")
    data_options.add_today(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    folder = Path(args.folder)
    today = data_options.today(args, load_policy(sample("policy.toml")).timezone)
    written, kept = list[str](), list[str]()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            (written if _create(folder / name, _starter(name, today)) else kept).append(name)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise SetupError("cannot_write", f"Cannot write into {folder}: {cause}.") from None
    if args.json:
        print_json({"folder": str(folder), "written": written, "kept": kept})
        return
    for name in _FILES:
        print(printable(f"{'wrote' if name in written else 'kept '}  {folder / name}"))
    print(
        f"\nEdit them, then:\n  cd {printable(shlex.quote(str(folder)))}\n"
        "  frontdesk check\n"
        "  frontdesk test scenario.toml\n"
        "  frontdesk chat support --orders orders.json --policy policy.toml --products products.csv"
        " --answers answers.toml\n"
        "  frontdesk chat hotel --hotels hotels.csv --tariff tariff.toml"
    )


def _starter(name: str, today: date) -> str:
    """The commented version of a file, or else the plain sample."""
    commented = sample("policy.toml").with_name("starter") / name
    text = (commented if commented.exists() else sample(name)).read_text("utf-8")
    if name not in _DATED:
        return text
    return re.sub(
        r"\d{4}-\d\d-\d\d", lambda day: str(date.fromisoformat(day[0]) + (today - SAMPLE_DAY)), text
    )


def _create(path: Path, text: str) -> bool:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
