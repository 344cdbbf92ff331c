"""The orders file, in whichever format its content shows it to be."""

from collections.abc import Iterable, Iterator

from frontdesk.adapters.files.options import AS_SAVED, FileOptions, warn_of_patterns
from frontdesk.adapters.files.order_json import is_json, json_orders
from frontdesk.adapters.files.problems import FilePath, Report, shown
from frontdesk.adapters.files.progress import WORTH_A_BAR, Progress
from frontdesk.adapters.files.text import WORKBOOK, decode, read_bytes
from frontdesk.domain.orders import Order
from frontdesk.domain.words import order_key


def load_orders(path: FilePath, file_options: FileOptions = AS_SAVED, progress: bool = False) -> list[Order]:
    """Read every order of a file, or raise `FileProblems`.

    With `progress`, a large file shows a count on stderr, if that is a terminal.
    """
    return list(read_orders(path, file_options, progress))


def read_orders(
    path: FilePath, file_options: FileOptions = AS_SAVED, progress: bool = False
) -> Iterator[Order]:
    """Yield a file's valid orders one at a time.

    The error for the invalid ones is raised last, so commit nothing before the end.
    """
    return reported_orders(Report(path), file_options, progress)


def reported_orders(report: Report, file_options: FileOptions, progress: bool) -> Iterator[Order]:
    seen: dict[str, str] = {}
    for place, order in _placed_orders(report, file_options, progress):
        if (key := order_key(order.id)) in seen:
            message = f"The id {shown(order.id)} is that of {seen[key]}, case and punctuation aside."
            report.refuse(place, message)
        else:
            seen[key] = place
            yield order
    report.close()


def _placed_orders(report: Report, file_options: FileOptions, wants_bar: bool) -> Iterable[tuple[str, Order]]:
    content: bytes | str = read_bytes(report)
    progress = Progress(wants_bar and len(content) > WORTH_A_BAR)
    if isinstance(content, bytes) and not content.startswith(WORKBOOK):
        content = decode(content, report, file_options.encoding)
    if isinstance(content, str) and is_json(content, report.path):
        warn_of_patterns(dict(file_options.categories), report)
        return progress.over(json_orders(content, report, file_options), "orders", content.count('"lines"'))
    from frontdesk.adapters.files.order_tables import table_orders  # JSON needs none of it

    return table_orders(content, report, file_options, progress)
