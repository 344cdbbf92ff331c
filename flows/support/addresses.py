"""Splitting an address that was typed on one line into its fields."""

import re

from attrs import asdict

from frontdesk.domain.countries import country_code
from frontdesk.domain.orders import Address
from frontdesk.flows.support.order_commands import ChangeAddress

# "5 Birch Road, Flat 2, Salem, OR 97301". Any other shape is asked for a field at a time.
_ONE_LINE = re.compile(
    r"(?P<line1>[^,]+),(?:(?P<line2>[^,]+),)??(?P<city>[^,\d]+)"
    r"(?:,\s*|\s(?=[A-Z]{2}\b))(?P<region>[A-Za-z]{2,3}),?\s+"
    r"(?P<postal_code>\d{4,5}(?:-\d{4})?|[A-Za-z]\d[A-Za-z] ?\d[A-Za-z]\d)(?:,?\s+(?P<country>\D+?))?\.?"
)


def taken_apart(command: ChangeAddress) -> ChangeAddress:
    """With its spaces tidied, and a whole address in `line1` put into its fields."""
    said = {name: " ".join(value.split()) for name, value in asdict(command).items() if value}
    whole = None if "city" in said else _ONE_LINE.fullmatch(said.get("line1", ""))
    if whole and (not whole["country"] or country_code(whole["country"])):
        said |= {name: value.strip() for name, value in whole.groupdict().items() if value}
    return ChangeAddress(**{name: value for name, value in said.items() if value})


def street_of(address: Address) -> str:
    """A whole address that was typed as the street must not repeat its town and postal code."""
    town, code = re.escape(address.city), re.escape(address.postal_code)
    whole = re.fullmatch(rf"(.*[^,\s])[,\s]+{town}\b.*\b{code}\b\D*", address.line1, re.IGNORECASE)
    return whole[1] if whole and town and code else address.line1
