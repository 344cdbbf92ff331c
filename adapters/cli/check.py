"""frontdesk check: every problem of every data file at once, and what is legal but suspect."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from attrs import evolve

from frontdesk.adapters.cli import data_options, desk_options
from frontdesk.adapters.cli.output import add_json, counted, print_json, printable, styled
from frontdesk.adapters.files.answers import load_answers
from frontdesk.adapters.files.hotels import read_hotels
from frontdesk.adapters.files.options import FileOptions
from frontdesk.adapters.files.orders import reported_orders
from frontdesk.adapters.files.policy import check_versions, load_policy
from frontdesk.adapters.files.problems import MOST_PROBLEMS, FilePath, FileProblems, Problem, Report
from frontdesk.adapters.files.products import read_products
from frontdesk.adapters.files.samples import sample
from frontdesk.adapters.files.tariff import load_tariff
from frontdesk.adapters.files.warnings import (
    FileWarning,
    OrderWarnings,
    catalog_warnings,
    policy_warnings,
    tariff_warnings,
)
from frontdesk.domain.products import Variant
from frontdesk.domain.returns import PolicyEngine
from frontdesk.flows.engine.language import open_language
from frontdesk.flows.engine.language_check import faults_in, sections, strays_in
from frontdesk.ports.errors import SetupError

Loaded = TypeVar("Loaded")
_USUAL_NAMES = {
    "hotels": ("hotels.csv", "hotels.xlsx"),
    "tariff": ("tariff.toml",),
    "orders": ("orders.json", "orders.csv", "orders.xlsx"),
    "policy": ("policy.toml",),
    "products": ("products.csv", "products.xlsx"),
    "answers": ("answers.toml",),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        metavar="DIR",
        help="a folder of files named as `frontdesk init` names them (default: the current one)",
    )
    data_options.add_hotel_data(parser)
    data_options.add_shop_data(parser)
    data_options.add_products(parser)
    desk_options.add_payments(parser)
    data_options.add_answers(parser)
    desk_options.add_language(parser, "a language to check")
    parser.add_argument("--strict", action="store_true", help="fail on a warning too")
    add_json(parser)
    data_options.add_reading(parser)


def run(args: argparse.Namespace) -> int:
    has_samples = args.orders is not None and Path(args.orders) == sample("orders.json")
    _find_files(args)
    checker = _Checker(data_options.reading(args))
    if args.language:
        checker.check_language(args.language)
    if args.hotels or args.tariff:
        checker.check_hotel(args.hotels, args.tariff)
        checker.note_unchecked(args.hotels, "--hotels")
        checker.note_unchecked(args.tariff, "--tariff")
    if args.products:  # before the orders, whose lines are looked for in it
        checker.check_products(args.products)
    if args.orders or args.policy:
        checker.check_shop(args.orders, args.policy or ())
        checker.note_unchecked(args.orders, "--orders")
        checker.note_unchecked(args.policy, "--policy")
    if gateway := desk_options.payments_of(args):
        checker.check_payments(gateway, has_samples=has_samples)
    if args.answers:
        checker.check_answers(args.answers)

    problems = [problem for report in checker.reports for problem in report.problems]
    warnings = [warning for report in checker.reports for warning in report.warnings]
    failed = bool(problems or (args.strict and warnings))
    if args.json:
        found = {"problems": problems, "warnings": warnings}
        listed = {kind: [problem._asdict() for problem in some] for kind, some in found.items()}
        print_json({"ok": not failed, "read": checker.read, **listed})
    else:
        _print(checker, problems, warnings)
    if failed:
        print(f"frontdesk: the check failed at {printable(str((problems + warnings)[0]))}", file=sys.stderr)
    return int(failed)


def _find_files(args: argparse.Namespace) -> None:
    """Files that no option names are looked for in the folder. With none at all, it is the samples."""
    if args.folder is None and any(getattr(args, option) for option in (*_USUAL_NAMES, "language")):
        return
    folder = Path(args.folder or ".")
    if not any((folder / name).exists() for names in _USUAL_NAMES.values() for name in names):
        if args.folder is not None:
            expected = ", ".join(names[0] for names in _USUAL_NAMES.values())
            message = f"{folder} is not a folder with any of {expected}. Name a file by its option."
            raise SetupError("no_files", message)
        folder = sample("policy.toml").parent
    for option, names in _USUAL_NAMES.items():
        found = [folder / name for name in names if (folder / name).exists()]
        if found and not getattr(args, option):
            if len(found) > 1:
                raise SetupError("two_files", f"There are {found[0]} and {found[1]}: choose with --{option}.")
            setattr(args, option, found if option == "policy" else found[0])


class _Checker:
    def __init__(self, reading: FileOptions) -> None:
        self._reading = reading
        self._variants: Sequence[Variant] | None = None
        self.reports: list[Report] = []
        self.read: dict[str, str] = {}  # what each sound file holds

    def check_hotel(self, catalog: FilePath | None, tariff_path: FilePath | None) -> None:
        tariff = None
        if tariff_path is not None:
            tariff = self._load(
                tariff_path,
                lambda report: load_tariff(report.path),
                lambda tariff: f"the tariff of {tariff.city}, in {tariff.currency}",
            )
        self._warn(tariff_warnings(tariff) if tariff else ())
        if catalog is not None:
            hotels = self._load(
                catalog,
                lambda report: read_hotels(report, tariff, self._reading),
                lambda hotels: counted(len(hotels), "hotel"),
            )
            self._warn(catalog_warnings(hotels, tariff) if hotels and tariff else ())

    def check_shop(self, orders: FilePath | None, policies: Sequence[FilePath]) -> None:
        engine = self._engine(policies) if policies else None
        if orders is not None:
            self._load(
                orders, lambda report: self._orders(report, engine), lambda count: counted(count, "order")
            )

    def check_products(self, path: FilePath) -> None:
        self._variants = self._load(
            path,
            lambda report: read_products(report, self._reading),
            lambda all_: counted(len(all_), "variant"),
        )

    def check_answers(self, path: FilePath) -> None:
        self._load(path, lambda report: load_answers(report.path), lambda all_: counted(len(all_), "answer"))

    def check_language(self, where: str) -> None:
        language = open_language(where)
        self.reports.append(report := Report(language.folder))
        report.problems = [
            Problem(str(file), key, message) for file, key, message in faults_in(language, sections())
        ]
        report.warnings = [Problem(str(file), key, message) for file, key, message in strays_in(language)]
        if not report.problems:
            self.read[where] = f"a complete language, in the locale {language.locale}"

    def check_payments(self, name: str, *, has_samples: bool) -> None:
        from frontdesk.adapters.gateways.connecting import check_gateway

        self.reports.append(report := Report("--payments"))
        try:
            self.read[name] = check_gateway(name, has_samples=has_samples)
        except SetupError as error:
            report.problems = [Problem("--payments", "", error.message)]

    def note_unchecked(self, given: object, option: str) -> None:
        if given is None:
            self._warn([("", f"It was checked alone. Name the file that goes with it, with {option}.")])

    def _engine(self, paths: Sequence[FilePath]) -> PolicyEngine | None:
        versions = []
        for path in paths:
            policy = self._load(
                path, lambda report: load_policy(report.path), lambda policy: f"the policy {policy.name!r}"
            )
            self._warn(policy_warnings(policy) if policy else ())
            versions += [(path, policy)] if policy else []
        try:
            check_versions(versions)
        except FileProblems as error:
            self.reports[-1].problems += error.problems
            return None
        return PolicyEngine(*(policy for _, policy in versions)) if len(versions) == len(paths) else None

    def _orders(self, report: Report, engine: PolicyEngine | None) -> int:
        warnings = OrderWarnings(engine, self._variants or ())
        reading = evolve(self._reading, timezone=engine.policies[-1].timezone if engine else None)
        try:
            for order in reported_orders(report, reading, progress=True):
                self._warn(warnings.of(order))
        finally:
            # First, as they are about many orders at once, and must not be lost beyond the limit.
            report.warnings[:0] = [Problem(str(report.path), *warning) for warning in warnings.of_all()]
        self._warn([] if warnings.orders else [("", "It holds no order.")])
        return warnings.orders

    def _load(
        self, path: FilePath, load: Callable[[Report], Loaded], describe: Callable[[Loaded], str]
    ) -> Loaded | None:
        self.reports.append(report := Report(path))
        try:
            loaded = load(report)
        except FileProblems as error:
            report.problems = list(error.problems)
            return None
        self.read[str(path)] = describe(loaded)
        return loaded

    def _warn(self, warnings: Iterable[FileWarning]) -> None:
        for place, message in warnings:
            self.reports[-1].warn(place, message)


def _print(checker: _Checker, problems: list[Problem], warnings: list[Problem]) -> None:
    for path, contents in checker.read.items():
        print(f"{styled('read', 'green')}     {printable(path)}: {printable(contents)}")
    for label, colour, found in (("warning", "yellow", warnings), ("problem", "red", problems)):
        for problem in found:
            print(f"{styled(label, colour)}  {printable(str(problem))}")
    capped = any(len(report.warnings) >= MOST_PROBLEMS for report in checker.reports)
    print(f"{counted(len(problems), 'problem')}, {'over ' * capped}{counted(len(warnings), 'warning')}.")
