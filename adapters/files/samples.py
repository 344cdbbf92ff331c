"""The packaged sample files."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from attrs import evolve

from frontdesk.adapters.files.problems import hint
from frontdesk.ports.errors import SetupError

if TYPE_CHECKING:
    from frontdesk.domain.orders import Order

H = TypeVar("H")
T = TypeVar("T")
SAMPLE_DAY = date(2027, 7, 15)  # the day for which the sample orders were written
SAMPLE_NOTES = {
    "TR-1001": "A jacket to return, or to swap for a medium, and two base layers",
    "TR-1002": "A watch that was charged twice, and has a restocking fee",
    "TR-1003": "A parka whose return window has ended",
    "TR-1004": "Shoes that are on their way, with a tracking number",
    "TR-1005": "Paid by gift card and card, with one final sale",
    "TR-1006": "A tent and a flask that can still be changed or cancelled",
    "TR-1007": "Shoes to swap for another size, from the same customer",
}
_FOLDER = Path(__file__).parent.with_name("samples")


def sample(name: str) -> Path:
    """The path of a packaged sample file.

    The names are hotels.csv, tariff.toml, tariff-days.toml, orders.json, products.csv and policy.toml.
    """
    names = sorted(path.name for path in _FOLDER.iterdir() if path.is_file())
    if name not in names:
        raise SetupError("unknown_sample", f"There is no sample {name!r}.{hint(name, names)}")
    return _FOLDER / name


def hotel_files(hotels: H | None, tariff: T | None) -> tuple[H | Path, T | Path]:
    """Both of a hotel's own, or both samples."""
    if hotels is None and tariff is None:
        return sample("hotels.csv"), sample("tariff.toml")
    if tariff is None:
        raise needs("Your hotels need", "tariff")
    if hotels is None:
        raise needs("Your tariff needs", "hotels")
    return hotels, tariff


def needs(who: str, option: str) -> SetupError:
    return SetupError(
        f"{option}_needed",
        f"{who} your own {option}, since the samples go together or not at all. Add --{option} "
        f"(`{option}=` in Python). `frontdesk init` writes files to start from.",
    )


def sample_orders(today: date = SAMPLE_DAY) -> list["Order"]:
    """The sample orders. They are written for July 15, 2027, and their dates move with `today`."""
    from frontdesk.adapters.files.orders import load_orders  # a hotel's chat asks only for `sample`

    shift = today - SAMPLE_DAY
    return [
        evolve(
            order,
            placed=order.placed + shift,
            delivered=order.delivered and order.delivered + shift,
            shipments=tuple(
                evolve(shipment, expected=shipment.expected and shipment.expected + shift)
                for shipment in order.shipments
            ),
        )
        for order in load_orders(sample("orders.json"))
    ]
