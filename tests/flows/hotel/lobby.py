"""A desk on the packaged samples, and a guest who talks to it."""

from attrs import evolve

from frontdesk.adapters import files
from frontdesk.adapters.database import Database
from frontdesk.adapters.wiring.built_in import hotel_desk
from frontdesk.adapters.wiring.desk import Desk
from frontdesk.flows.hotel import HotelFlow
from frontdesk.testing import ManualClock, SeededIdentifiers

TARIFF = files.load_tariff(files.sample("tariff.toml"))
HOTELS = tuple(files.load_hotels(files.sample("hotels.csv"), TARIFF))
ALDER, CASCADE, ELK, KESTREL = (
    "Alder Creek Inn",
    "Cascade Gate Hotel",
    "Elk Meadow Lodge",
    "Kestrel Park Hotel",
)

_EVERYTHING = "A suite, Aug 3-9, under $700, wifi and parking, any distance"
WAY_TO = {
    "dates": [],
    "budget": ["Aug 3-9"],
    "room": ["Aug 3-9, max 700"],
    "amenities": ["A suite, Aug 3-9, max 700"],
    "distance": ["A suite, Aug 3-9, max 700, wifi and parking"],
    "review": [_EVERYTHING],
    "results": [f"{_EVERYTHING}, search"],  # ALDER, CASCADE, ELK and KESTREL
    "compare": [f"{_EVERYTHING}, search", "compare 1 and 2"],
    "done": [f"{_EVERYTHING}, search", "book 1"],
    "pages": ["One bed, Aug 3-9, no budget, no amenities, any distance, search"],  # all 13
}


class Guest:
    def __init__(self, desk, session="main"):
        self.desk, self.session = desk, session

    def say(self, *messages, **envelope):
        replies = [self.desk.send(self.session, message, **envelope) for message in messages]
        return replies[-1] if replies else None

    def at(self, step):
        self.say(*WAY_TO[step])
        return self


class LiveCatalog:
    def __init__(self, hotels=HOTELS):
        self.current = hotels

    def hotels(self):
        return self.current

    def change(self, name, **fields):
        self.current = [evolve(one, **fields) if one.name == name else one for one in self.current]


def morning():
    return ManualClock("2027-07-15T09:00:00-07:00")


def desk_for(hotels=HOTELS, tariff=TARIFF, **options):
    return hotel_desk(hotels, tariff, **{"clock": morning(), "ids": SeededIdentifiers()} | options)


def desk_with(hotels=HOTELS, decisions=None, **flow_options):
    """For what `hotel_desk` has no option for."""
    flow = HotelFlow(hotels, TARIFF, Database(None).bookings, **flow_options)
    return Desk(flow, clock=morning(), decisions=decisions)


def booked(reply):
    """The names of the hotels booked."""
    return [one.summary.partition(",")[0] for one in reply.outcomes if one.kind == "booking"]
