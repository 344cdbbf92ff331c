"""The catalog of hotels."""

from collections.abc import Collection
from typing import Any

from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.options import AS_SAVED, FileOptions
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import FilePath, Report, Unreadable, hint, shown
from frontdesk.adapters.files.shapes import Many, Shape, by_name
from frontdesk.adapters.files.tables import Layout, Table
from frontdesk.adapters.files.text import read_bytes
from frontdesk.domain.hotels import Hotel
from frontdesk.domain.tariff import Tariff

_REQUIRED = ("name", "base_rate", "rooms", "amenities", "airport_miles", "centre_miles")


def load_hotels(path: FilePath, tariff: Tariff, file_options: FileOptions = AS_SAVED) -> tuple[Hotel, ...]:
    """Read a catalog. Rates are in the tariff's currency, and every room type must be in the tariff."""
    return read_hotels(Report(path), tariff, file_options)


def read_hotels(report: Report, tariff: Tariff | None, file_options: FileOptions) -> tuple[Hotel, ...]:
    """Without a tariff, the catalog is only checked for what needs none."""
    shape = _shape(_room_of(tariff.rooms) if tariff else parsers.word)
    layout = Layout(shape.parser_of, _REQUIRED, {"center_miles": "centre_miles"})
    table = Table(read_bytes(report), report, file_options, layout)
    hotels, rows = [], dict[str, int]()
    for row, hotel in table.records(shape, tariff.currency if tariff else None):
        hotels.append(hotel)
        # Bookings are counted by the hotel's name.
        if (first := rows.setdefault(hotel.name.casefold(), row.number)) != row.number:
            report.refuse(row.place(("name",)), f"{shown(hotel.name)} is already on row {first}.")
    report.close()
    if not hotels:
        raise report.fatal("There is no hotel under the header.")
    return tuple(hotels)


def _shape(room: Parser) -> Shape[Hotel]:
    return Shape(
        _hotel,
        {
            "name": parsers.text,
            "base_rate": parsers.money,
            "rooms": Many(room, ",;"),
            "airport_miles": parsers.number,
            "centre_miles": parsers.number,
        },
        {"amenities": Many(parsers.word, ",;"), "room_count": _room_count},
    )


def _hotel(rooms: tuple[str, ...], amenities: tuple[str, ...] = (), **columns: Any) -> Hotel:
    if not rooms:
        raise Unreadable("It is missing.", "rooms")
    return Hotel(rooms=tuple(dict.fromkeys(rooms)), amenities=tuple(dict.fromkeys(amenities)), **columns)


def _room_of(rooms: Collection[str]) -> Parser:
    def room(value: object, _: Context) -> str:
        if (name := parsers.word(value)) not in rooms:
            raise Unreadable(f"The tariff has no room type {shown(name)}.{hint(name, rooms)}")
        return name

    return room


def _room_count(value: object, context: Context) -> int | dict[str, int]:
    """12 in all, or "suite:2|one bed:5"."""
    if not isinstance(value, str) or ":" not in value:
        return parsers.whole(value, context)
    pairs = [entry.rpartition(":") for entry in Many(parsers.text, ",;")(value, context)]
    counts = {room: count for room, _, count in pairs}
    if len(counts) < len(pairs) or "" in counts:
        raise Unreadable(f"{shown(value)} must name each room type once, as in 'suite:2|one bed:5'.")
    by_type: dict[str, int] = by_name(parsers.word, parsers.whole)(counts, context)
    return by_type
