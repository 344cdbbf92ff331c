"""What the local reader costs: `python -m benchmarks.local_reader`. Prints Markdown."""

import json
import os
import subprocess
import sys
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

from frontdesk import support_desk
from frontdesk.adapters.files import sample

STARTS = 5
_START = """
import resource, frontdesk
frontdesk.support_desk(model={model!r}).send("a", "nine days now and the courier has not brought it")
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


def start(model: str | None, cache: str) -> tuple[float, int]:
    """Seconds from a new process to its first reply, and its peak memory in MiB."""
    from huggingface_hub.constants import HF_HUB_CACHE

    env = os.environ | {"XDG_CACHE_HOME": cache, "HF_HUB_CACHE": HF_HUB_CACHE}
    started = perf_counter()
    memory = subprocess.check_output([sys.executable, "-c", _START.format(model=model)], env=env)
    return perf_counter() - started, int(memory)


def turns(model: str | None, texts: list[str]) -> list[float]:
    """Milliseconds for each whole turn, just after verifying."""
    desk, times = support_desk(model=model), []
    for number, text in enumerate(texts):
        desk.send(str(number), "Order TR-1001, ada@example.com")
        started = perf_counter()
        desk.send(str(number), text)
        times.append(1000 * (perf_counter() - started))
    return times


def main() -> None:
    rows = map(json.loads, sample("messages.jsonl").read_text(encoding="utf-8").splitlines())
    # The rules can be sure of none of these, so the encoder reads every one.
    texts = [f"{row['message']} you see" for row in rows if row["flow"] == "support"]
    subprocess.check_output([sys.executable, "-c", _START.format(model="local")])  # fetches the model
    starts = {}
    for model in (None, "local"):  # before this process grows: a child's peak is at least its parent's
        with TemporaryDirectory() as cache:
            starts[model] = [start(model, cache) for _ in range(STARTS + 1)]
    print("| Reader | First start | Later starts | Memory | A turn | 95th percentile |\n" + "|---" * 6 + "|")
    for model, (first, *later) in starts.items():
        times = turns(model, texts)
        print(
            f"| {model or 'rules'} | {first[0]:.1f} s | {median(one[0] for one in later):.2f} s "
            f"| {later[-1][1]} MiB | {median(times):.1f} ms | {quantiles(times, n=20)[-1]:.1f} ms |"
        )


if __name__ == "__main__":
    main()
