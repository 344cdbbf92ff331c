"""`frontdesk eval`: score readers on labelled messages, or decision providers on labelled situations."""

import argparse
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from attrs import evolve

from frontdesk.adapters import files
from frontdesk.adapters.cli import desk_options
from frontdesk.adapters.cli.output import add_json, print_json, print_table, printable
from frontdesk.adapters.database import Database
from frontdesk.adapters.decisions import open_decisions
from frontdesk.adapters.evaluation import tables
from frontdesk.adapters.evaluation.calibration import Judged, judge
from frontdesk.adapters.evaluation.cases import open_cases
from frontdesk.adapters.evaluation.readers import Mark, Reader
from frontdesk.adapters.evaluation.results import Result, provider_result, reader_result
from frontdesk.adapters.evaluation.situations import load_situations
from frontdesk.adapters.evaluation.stage import OpenDesk
from frontdesk.adapters.files.problems import Unreadable, shown
from frontdesk.adapters.local import is_local, open_local
from frontdesk.adapters.models import open_model
from frontdesk.adapters.models.setup import with_urls
from frontdesk.adapters.wiring.built_in import FLOWS, own_flow
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.domain.tariff import Tariff
from frontdesk.flows.engine.example_reader import ExampleReader
from frontdesk.flows.engine.settings import Settings
from frontdesk.ports.clock import Clock
from frontdesk.ports.errors import SetupError

T = TypeVar("T")
Scored = TypeVar("Scored", Mark, Judged)
_MOST_SILENCES = 5
_LONGEST_DEADLINE = 3600
_FAILED = "{name} failed on {failed} of {asked} rows. Most often: {commonest_failure}"
_QUIET = logging.NullHandler()


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="labelled JSON lines (default: the packaged set)")
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "--model",
        action="append",
        dest="models",
        default=[],
        metavar="NAME[@URL]",
        help="a model to score; repeat it to compare several",
    )
    what.add_argument(
        "--decisions",
        action="append",
        dest="providers",
        metavar="NAME[@URL]",
        help="score this decision provider instead, on a file of situations; repeats",
    )
    add(
        "--reader",
        action="append",
        choices=("rules", "model", "rules+model"),
        help="who reads; repeats (default: rules, and rules+model for each model)",
    )
    add("--flow", action="append", default=[], metavar="MODULE:NAME", help="a flow of your own; repeats")
    add("--sample", type=int, metavar="N", help="score only N rows, evenly spaced")
    add("--deadline", type=float, default=Settings().deadline, metavar="SECONDS", help="for one row's calls")
    add("--show", action="store_true", help="list the misses")
    add_json(parser)
    desk_options.add_data(parser, pays=False)


def run(args: argparse.Namespace) -> int:
    _check(args)
    # A warning for each bad answer would bury the bar. They are counted, and the commonest is told.
    logging.getLogger("frontdesk").addHandler(_QUIET)
    settings = Settings(deadline=args.deadline)
    results = _score_providers(args, settings) if args.providers else _score_readers(args, settings)
    if args.json:
        print_json({"providers" if args.providers else "readers": results})
    elif args.providers:
        curves = [tables.curve_table(question, results) for question in results[0]["questions"]]
        _print(results, curves, tables.misjudgements if args.show else None)
    else:
        if len(results) > 1:
            print(tables.steps_legend())
        _print(results, [tables.steps_table(results)], tables.misreadings if args.show else None)
    for result in results:
        if result["failed"]:
            note = _FAILED.format_map(result)
            print(f"frontdesk: {printable(note)}", file=sys.stderr)
    return int(any(result["failed"] == result["asked"] > 0 for result in results))


def _check(args: argparse.Namespace) -> None:
    if args.sample is not None and args.sample < 1:
        raise SetupError("bad_option", "--sample is at least 1.")
    if not 0 < args.deadline <= _LONGEST_DEADLINE:
        raise SetupError("bad_option", f"--deadline is above 0 and at most {_LONGEST_DEADLINE} seconds.")
    if args.providers and (args.reader or args.flow):
        raise SetupError("bad_option", "--reader and --flow do not go with --decisions.")
    if args.reader and bool(args.models) != (set(args.reader) != {"rules"}):
        raise SetupError("bad_option", "--reader model or rules+model and --model need each other.")


def _score_readers(args: argparse.Namespace, settings: Settings) -> list[Result]:
    readers = list(_readers(args.reader or ("rules", "rules+model"), args.models, settings))
    with open_cases(args.file or files.sample("messages.jsonl"), _opener(args), args.encoding) as cases:
        cases = _sampled(cases, args.sample)
        return [reader_result(reader.name, _scored(reader.name, reader.mark, cases)) for reader in readers]


def _score_providers(args: argparse.Namespace, settings: Settings) -> list[Result]:
    providers = [(_shown_name(spec), _anew(open_decisions, spec)) for spec in args.providers]
    situations = load_situations(args.file or files.sample("situations.jsonl"), args.encoding)
    situations = _sampled(situations, args.sample)
    return [
        provider_result(name, _scored(name, partial(judge, provider, settings), situations))
        for name, provider in providers
    ]


def _readers(kinds: Sequence[str], specs: Sequence[str], settings: Settings) -> Iterator[Reader]:
    if "rules" in kinds:
        yield Reader("rules")
    for spec in specs:
        if is_local(spec):
            if "model" in kinds:
                raise SetupError("bad_option", "The local model reads only after the rules: use rules+model.")
            yield Reader(f"rules+{spec}", None, settings, ExampleReader(open_local(spec)))
            continue
        name, model = _shown_name(spec), _anew(open_model, spec)
        if "model" in kinds:
            yield Reader(name, model, evolve(settings, rules_first=False))
        if "rules+model" in kinds:
            yield Reader(f"rules+{name}", model, settings)


def _anew(opener: Callable[[str], T], spec: str) -> Callable[[], T]:
    """A provider for each row. One that was kept would rest after a few failures, and miss the next rows."""
    opener(spec)  # a missing key is told before anything is scored
    return partial(opener, spec)


def _shown_name(spec: str) -> str:
    """Without its URL, which may hold a password."""
    name, _ = next(with_urls(spec, None))
    return str(name)


def _opener(args: argparse.Namespace) -> OpenDesk:
    """A row names a flow but never a module, so that a labelled file cannot run code."""
    flows = {name: name for name in FLOWS} | {own_flow(reference).name: reference for reference in args.flow}

    def open_desk(flow: str, db: Database, clock: Clock, tariff: Tariff | None) -> Desk:
        if flow not in flows:
            known = ", ".join(flows)
            raise Unreadable(f"There is no flow {shown(flow)}. There are: {known}. Add yours with --flow.")
        data = argparse.Namespace(**vars(args) | {"mail": _NoMail()})
        if tariff and not (args.hotels or args.tariff):
            data.hotels, data.tariff = files.sample("hotels.csv"), tariff
        if not (args.orders or args.policy or db.orders.is_empty()):  # the row's own, made from the samples
            data.policy = [files.sample("policy.toml")]
        return desk_options.open_desk(flows[flow], data, db, clock)

    return open_desk


class _NoMail:
    """So that a row can wait for a code, and none is ever sent."""

    blocking = False

    def send(self, key: str, mail: object) -> None:
        pass


def _sampled(rows: list[T], most: int | None) -> list[T]:
    count = min(most or len(rows), len(rows))
    return [rows[index * len(rows) // count] for index in range(count)]


def _scored(name: str, score: Callable[[T], Scored], rows: Sequence[T]) -> list[Scored]:
    results, silent, heard = [], 0, False
    for row in _with_bar(rows, name):
        results.append(result := score(row))
        if result.cost.unanswered:
            silent += 1
        elif result.cost.spend.calls:
            heard = True
        if silent == _MOST_SILENCES and not heard:
            message = f"{name} answered none of its first {silent} rows. Last: {result.cost.failure}"
            raise SetupError("no_answer", message)
    return results


def _with_bar(rows: Sequence[T], name: str) -> Iterable[T]:
    if not sys.stderr.isatty():
        return rows
    from tqdm import tqdm

    return tqdm(rows, printable(name), leave=False, unit=" rows")


def _print(
    results: Sequence[Result],
    details: Sequence[tables.Table],
    misses: Callable[[Result], Iterable[str]] | None,
) -> None:
    for table in details:
        print_table(table, right=range(1, len(table[0])))
        print()
    print_table(tables.totals_table(results), right=range(1, len(results) + 1))
    for result in results:
        if misses is not None and result["misses"]:
            print(printable("\n".join([f"\nMissed by {result['name']}:", *misses(result)])))
