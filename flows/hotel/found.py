"""The hotels that a search has found, on every page, and how they rank."""

from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from typing import NamedTuple

from frontdesk.domain.hotels import Hotel
from frontdesk.domain.search import Offer, search_hotels
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import Listed, Results


class Found(NamedTuple):
    listed: Listed
    hotel: Hotel


_SCORES: dict[str, Callable[[Found], int | Decimal]] = {
    "price": lambda found: found.listed.total.minor,
    "highest_price": lambda found: -found.listed.total.minor,
    "airport": lambda found: found.hotel.airport_miles,
    "centre": lambda found: found.hotel.centre_miles,
    "top": lambda found: found.listed.number,
    "last": lambda found: -found.listed.number,
}


def offers(scene: HotelScene) -> list[Offer]:
    inventory = scene.facts.inventory
    return search_hotels(inventory.hotels, scene.state.wishes.criteria, inventory.tariff, scene.facts.taken)


def among(hotels: Collection[str], results: Results, scene: HotelScene) -> list[Found]:
    """Those of the results with these names or numbers, or else all. The page keeps the prices it showed."""
    listed = {hotel.name: hotel for hotel in results.page}
    if results.found > len(listed) and not (hotels and all(map(results.listed, hotels))):
        every = (Listed(at, offer.hotel.name, offer.total) for at, offer in enumerate(offers(scene), 1))
        listed = {hotel.name: hotel for hotel in every} | listed
    by_name, known = scene.facts.inventory.by_name, {str(it.number): it for it in listed.values()} | listed
    named = dict.fromkeys(known[hotel] for hotel in hotels or listed if hotel in known)
    return [Found(hotel, by_name[hotel.name]) for hotel in named if hotel.name in by_name]


def ranked(hotels: Sequence[Found], on: str, first: int = 1, last: int | None = None) -> list[Found]:
    """Those in these places, best first, with any that tie with them."""
    in_order = sorted(hotels, key=_SCORES[on])
    scores = set(map(_SCORES[on], in_order[first - 1 : last or first]))
    return [hotel for hotel in in_order if _SCORES[on](hotel) in scores]
