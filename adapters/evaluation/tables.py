"""Scores as tables and lines for a person. The first row of a table is its header."""

from collections.abc import Iterator, Sequence

from frontdesk.adapters.evaluation.results import Result
from frontdesk.flows.engine.memory import as_prompt

Table = list[list[object]]
_COUNTS = ("right", "wrong", "abstained", "sure_and_wrong")


def steps_table(readers: Sequence[Result]) -> Table:
    """One reader gets a column for each count. Several get a column each, to be read side by side."""
    alone = len(readers) == 1
    titles = list(map(_title, _COUNTS)) if alone else [reader["name"] for reader in readers]
    table: Table = [["step", "rows", *titles]]
    for steps in zip(*(reader["steps"] for reader in readers), strict=True):
        counts = [[step[count] for count in _COUNTS] for step in steps]
        cells = counts[0] if alone else [" /".join(f"{count:3}" for count in step) for step in counts]
        table.append([f"{steps[0]['flow']} {steps[0]['step']}", steps[0]["rows"], *cells])
    return table


def steps_legend() -> str:
    return f"Each cell is {' / '.join(map(_title, _COUNTS))}."


def totals_table(results: Sequence[Result]) -> Table:
    table: Table = [["", *(result["name"] for result in results)]]
    table.append(["rows", *(result["rows"] for result in results)])
    for count in (*_COUNTS, "would_spend"):
        if count in results[0]:
            table.append(
                [
                    _title(count),
                    *(f"{result[count]} ({result[count] / result['rows']:.1%})" for result in results),
                ]
            )
    for title, form in _BILL.items():
        table.append([title, *(form.format_map(result) for result in results)])
    return table


_BILL = {
    "calls": "{calls:,}",
    "failed rows": "{failed:,}",
    "tokens": "{tokens:,}",
    "cost": "${cost:.4f}",
    "median": "{median_ms:,.1f} ms",
    "95th percentile": "{p95_ms:,.1f} ms",
}


def curve_table(question: str, providers: Sequence[Result]) -> Table:
    titles = [title for provider in providers for title in (f"{provider['name']} coverage", "accuracy")]
    table: Table = [[f"{question}: threshold", *titles]]
    for points in zip(*(provider["questions"][question] for provider in providers), strict=True):
        shares = [point[share] for point in points for share in ("coverage", "accuracy")]
        table.append(
            [f"{points[0]['threshold']:.2f}", *("-" if share is None else f"{share:.0%}" for share in shares)]
        )
    return table


def misreadings(reader: Result) -> Iterator[str]:
    for miss in reader["misses"]:
        verdict = "SURE AND WRONG" if miss["sure"] and miss["verdict"] == "wrong" else miss["verdict"]
        heading = f"{miss['flow']} {miss['step']}, {verdict}: {as_prompt(miss['message'])}"
        yield _miss(miss, heading, _calls(miss["expected"]) or "no act", _calls(miss["got"]))


def misjudgements(provider: Result) -> Iterator[str]:
    for miss in provider["misses"]:
        got = miss["got"] and f"{as_prompt(miss['got']['answer'])}, at {miss['got']['confidence']:.2f}"
        heading = f"{miss['question']}: {' '.join(miss['situation'].split())}"
        yield _miss(miss, heading, as_prompt(miss["expected"]), got)


def _miss(miss: Result, heading: str, expected: str, got: str | None) -> str:
    return f"line {miss['line']}, {heading}\n  expected {expected}\n  got      {got or miss['failure']}"


def _calls(commands: Sequence[Result]) -> str:
    return "; ".join(
        f"{command['name']} {as_prompt(command['arguments'])}".removesuffix(" {}") for command in commands
    )


def _title(count: str) -> str:
    return count.replace("_", " ")
