"""Splitting an address that was typed on one line into its fields."""

import re

from attrs import asdict

from frontdesk.flows.support.order_commands import ChangeAddress

# "5 Birch Road, Flat 2, Salem, OR 97301". Any other shape is asked for a field at a time.
_ONE_LINE = re.compile(
    r"(?P<line1>[^,]+),(?:(?P<line2>[^,]+),)??(?P<city>[^,\d]+),\s*(?P<region>[A-Za-z]{2,3}),?\s+"
    r"(?P<postal_code>\d{4,5}(?:-\d{4})?|[A-Za-z]\d[A-Za-z] ?\d[A-Za-z]\d)\.?"
)


def taken_apart(command: ChangeAddress) -> ChangeAddress:
    """With its spaces tidied, and a whole address in `line1` put into its fields."""
    said = {name: " ".join(value.split()) for name, value in asdict(command).items() if value}
    if "city" not in said and (whole := _ONE_LINE.fullmatch(said.get("line1", ""))):
        said |= {name: value.strip() for name, value in whole.groupdict().items() if value}
    return ChangeAddress(**{name: value for name, value in said.items() if value})
