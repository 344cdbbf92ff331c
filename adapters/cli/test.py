"""`frontdesk test`: run scenario files."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from frontdesk.adapters.cli import desk_options
from frontdesk.adapters.cli.output import add_json, print_json, printable, styled
from frontdesk.adapters.testing.finding import has_turns
from frontdesk.adapters.testing.judge import THRESHOLD, Judge
from frontdesk.adapters.testing.running import ScenarioError, ScenarioRun, run_scenario
from frontdesk.adapters.testing.targets import InProcess, Target
from frontdesk.domain.errors import FrontdeskError
from frontdesk.ports.errors import SetupError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a scenario, or a folder to search for them")
    parser.add_argument("--url", help="play them at a service that was started with --test-clock")
    parser.add_argument("--keep-going", action="store_true", help="play on after a turn that differs")
    add_json(parser)
    desk_options.add_language(parser, "the language that the scenarios are written in")
    desk_options.add_models(parser)
    group = parser.add_argument_group("the judge", "Without it, no turn's `means` is scored.")
    group.add_argument("--judge", action="store_true", help="have a model score each turn's `means`")
    group.add_argument("--judge-model", metavar="NAME", help="the model that judges (default: --model)")
    group.add_argument(
        "--threshold",
        type=float,
        default=THRESHOLD,
        help="the least score that passes (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    judge, target = _judge(args), _target(args)
    results = []
    for path in [found for name in args.paths for found in _scenarios(Path(name))]:
        results.append(_result(path, target, judge, keep_going=args.keep_going))
        if not args.json:
            _show(results[-1])
    failed = sum(not result["passed"] for result in results)
    if args.json:
        print_json({"passed": len(results) - failed, "failed": failed, "scenarios": results})
    else:
        print(f"{len(results) - failed} passed, {failed} failed")
    return 1 if failed else 0


def _judge(args: argparse.Namespace) -> Judge | None:
    if args.judge_model:
        return Judge(args.judge_model, threshold=args.threshold)
    if args.judge and not args.model:
        raise SetupError("no_model", "--judge needs a --model or a --judge-model.")
    return Judge(args.model, base_url=args.base_url, threshold=args.threshold) if args.judge else None


def _target(args: argparse.Namespace) -> Target:
    if args.url is None:
        return InProcess(**desk_options.desk_options(args))
    if args.model or args.decisions or args.model_reads_all or args.base_url or args.language:
        raise SetupError(
            "bad_option",
            "With --url the service has its own models and language. Only --judge-model applies.",
        )
    from frontdesk.adapters.testing.remote import AtUrl

    return AtUrl(args.url)


def _scenarios(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    in_sight = (file for file in path.rglob("*.toml") if not _is_hidden(file.relative_to(path)))
    if not (found := sorted(filter(has_turns, in_sight))):
        raise SetupError("no_scenarios", f"{path} holds no scenario: no .toml file in it has a [[turn]].")
    yield from found


def _is_hidden(path: Path) -> bool:
    """A .venv holds the packaged starter scenario, which is not the user's."""
    return any(part.startswith(".") or part == "site-packages" for part in path.parts)


def _result(path: Path, target: Target, judge: Judge | None, *, keep_going: bool) -> dict[str, Any]:
    try:
        run = run_scenario(path, target, judge=judge, keep_going=keep_going)
    except ScenarioError as error:
        run = error.run
    except FrontdeskError as error:
        return {"path": str(path), "passed": False, "turns": [], "notes": [], "report": str(error)}
    report = "" if run.passed else run.transcript()
    return {
        "path": str(path),
        "passed": run.passed,
        "turns": _turns(run),
        "notes": run.notes,
        "report": report,
    }


def _turns(run: ScenarioRun) -> list[dict[str, Any]]:
    return [
        {"turn": turn.number, "differences": turn.differences, "means": turn.turn.means, "score": turn.score}
        for turn in run.turns
    ]


def _show(result: dict[str, Any]) -> None:
    path = printable(result["path"])
    if not result["passed"]:
        print(f"{styled('FAIL', 'red')} {path}\n{printable(result['report'])}\n", flush=True)
        return
    print(f"{styled('ok', 'green')}   {path}: {_summary(result['turns'])}", flush=True)
    for note in result["notes"]:
        print(styled(f"     Note: {note}", "yellow"))


def _summary(turns: list[dict[str, Any]]) -> str:
    played = f"{len(turns)} turn{'' if len(turns) == 1 else 's'}"
    if scores := [turn["score"] for turn in turns if turn["score"] is not None]:
        return f"{played}, {len(scores)} judged, lowest score {min(scores):.2f}"
    unjudged = sum(turn["means"] is not None for turn in turns)
    return f"{played}, {unjudged} with a `means` that was not judged" if unjudged else played
