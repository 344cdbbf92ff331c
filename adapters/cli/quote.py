"""frontdesk quote: the hotels that meet the criteria, and how each price comes about."""

import argparse
from collections.abc import Collection, Sequence
from decimal import Decimal

from attrs import asdict

from frontdesk.adapters.cli import data_options
from frontdesk.adapters.cli.output import add_json, counted, print_json, print_table, printable, styled
from frontdesk.adapters.files import parsers
from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.options import FileOptions
from frontdesk.adapters.files.parsers import Context, Parser
from frontdesk.adapters.files.problems import REFUSALS, hint, shown
from frontdesk.domain.errors import RuleError
from frontdesk.domain.hotels import Hotel
from frontdesk.domain.pricing import Calendar, Price
from frontdesk.domain.search import Criteria, Relaxation, relaxations, search_hotels
from frontdesk.domain.stays import Stay, format_date
from frontdesk.domain.tariff import Tariff

_BOUNDS: dict[str, tuple[Parser, str, str]] = {
    "min_nightly": (parsers.money, "AMOUNT", "the least that any night may cost, before tax"),
    "max_nightly": (parsers.money, "AMOUNT", "the most that any night may cost, before tax"),
    "airport_miles": (parsers.number, "MILES", "at most this far from the airport"),
    "centre_miles": (parsers.number, "MILES", "at most this far from the centre"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check-in", type=data_options.day, required=True, metavar="DATE")
    parser.add_argument("--check-out", type=data_options.day, required=True, metavar="DATE")
    parser.add_argument("--room", help="a room type (default: the tariff's first)")
    parser.add_argument("--amenity", action="append", default=[], help="one that is required; repeats")
    for bound, (_, metavar, purpose) in _BOUNDS.items():
        parser.add_argument(_option(bound), metavar=metavar, help=purpose)
    data_options.add_hotel_data(parser)
    data_options.add_today(parser)
    add_json(parser)
    data_options.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    hotels, tariff = data_options.hotel_data(args)
    criteria = _criteria(args, hotels, tariff)
    calendar = Calendar(criteria.room, criteria.stay, tariff)
    offers = search_hotels(hotels, criteria, tariff)
    prices = [(offer.hotel, calendar.price(offer.hotel.base_rate)) for offer in offers]
    changes = [] if prices else relaxations(hotels, criteria, tariff)
    if args.json:
        print_json(
            {
                "currency": tariff.currency,
                "room": criteria.room,
                **asdict(criteria.stay),
                "offers": [_offer(hotel, price, criteria.stay) for hotel, price in prices],
                "relax": [asdict(change) for change in changes],
            }
        )
        return
    stay = criteria.stay
    nights = counted(stay.nights, "night")
    billed = " (the checkout day is billed too)" if tariff.billing == "days" else ""
    first, last = format_date(stay.check_in), format_date(stay.check_out)
    print(f"{tariff.city}, {criteria.room}: {first} to {last}, {nights}{billed}")
    for hotel, price in prices:
        _explain(hotel, price)
    if not prices:
        _advise(changes)


def _criteria(args: argparse.Namespace, hotels: Sequence[Hotel], tariff: Tariff) -> Criteria:
    stay = Stay(args.check_in, args.check_out)
    tariff.limits.check(stay, data_options.today(args, tariff.timezone))
    room = next(iter(tariff.rooms)) if args.room is None else _known(args.room, tariff.rooms, "room type")
    listed = dict.fromkeys(amenity for hotel in hotels for amenity in hotel.amenities)
    amenities = tuple(dict.fromkeys(_known(amenity, listed, "amenity") for amenity in args.amenity))
    bounds, context = {}, Context(Notation(FileOptions(decimal_mark=".")), tariff.currency)
    for bound, (kind, *_) in _BOUNDS.items():
        if (typed := getattr(args, bound)) is not None:
            try:
                bounds[bound] = kind(typed, context)
            except REFUSALS as error:
                raise RuleError("bad_bound", f"{_option(bound)}: {error}") from None
    return Criteria(stay, room, amenities=amenities, **bounds)


def _known(typed: str, names: Collection[str], what: str) -> str:
    if (name := " ".join(typed.lower().split())) not in names:
        raise RuleError(
            f"unknown_{what.split()[0]}", f"There is no {what} {shown(typed)}.{hint(name, names)}"
        )
    return name


def _offer(hotel: Hotel, price: Price, stay: Stay) -> dict[str, object]:
    return {
        "hotel": hotel.name,
        "total": price.total,
        "nights": stay.nights,
        "base_rate": price.base_rate,
        "room_total": price.room_total,
        "nightly": [asdict(night, recurse=False) for night in price.nights],
        "taxes": [{"name": name, "amount": amount} for name, amount in price.taxes],
    }


def _explain(hotel: Hotel, price: Price) -> None:
    print(f"\n{styled(printable(hotel.name), 'bold')}: {price.total}")
    rows: list[Sequence[object]] = [("Night", "Base", "Season", "Room", "Weekend", "Holiday", "Rate")]
    for night in price.nights:
        factors = map(_times, (night.season, night.room, night.weekend, night.holiday))
        rows.append((f"{night.day:%a} {night.day}", price.base_rate, *factors, night.rate))
    sums = [("Room total", price.room_total), *price.taxes] if price.taxes else []
    rows += [(name, *[""] * 5, amount) for name, amount in (*sums, ("Total", price.total))]
    print_table(rows, right=(1, 6))


def _times(factor: Decimal) -> str:
    return "" if factor == 1 else f"x {factor:f}"


def _advise(changes: Sequence[Relaxation]) -> None:
    print("\nNo hotel meets every criterion" + ("." if changes else ", and no single change would find one."))
    for change in changes:
        advice = {"room": f"With --room {change.value!r}", "amenities": f"Without --amenity {change.value!r}"}
        found = counted(change.hotels, "hotel")
        print(f"  {advice.get(change.criterion, f'Without {_option(change.criterion)}')}: {found}")


def _option(bound: str) -> str:
    return f"--{bound.replace('_', '-')}"
