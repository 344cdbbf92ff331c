"""The shop, and what its customers will say. Each party has its own orders or nights, and a known due."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path

from attrs import frozen

ROOMS = 2  # in each hotel
# Socks and boots to spare: what is left on the order must not be all that stops a second refund.
UNITS = {"L1": 1, "L2": 3, "L3": 3}
_HOTELS = f"""name,base_rate,rooms,amenities,airport_miles,centre_miles,room_count
Alder Inn,100,suite,free wifi,1,1,{ROOMS}
Birch Lodge,120,suite,free wifi,2,2,{ROOMS}
"""
_PRODUCTS = """sku,product,options,price,stock
BOOT-9,Trail boots,brown,300.00,100000
BOOT-10,Trail boots,black,280.00,100000
"""
_DAYS_APART = 4


@frozen
class Message:
    flow: str
    session: str
    id: str
    text: str
    at: datetime
    effects: int  # that it leads to, unless it loses a race


@frozen
class Party:
    """The messages of a round are sent at the same moment."""

    rounds: list[list[Message]]
    due: Counter[str]  # what must have been committed in the end, in the words of `audit.committed`
    orders: tuple[str, ...] = ()

    @property
    def has_a_plan(self) -> bool:
        return any(message.effects > 1 for together in self.rounds for message in together)

    @property
    def sessions(self) -> set[str]:
        return {message.session for together in self.rounds for message in together}


def parties(conversations: int) -> list[Party]:
    now, made, sessions = datetime.now(UTC), [], 0
    alone = (_one_customer, _one_guest, _a_plan_of_three)
    racing = (_two_on_an_order, _yes_twice, _the_last_room, _two_hotels_at_once, _crossed_plans)
    kinds = cycle((*alone, *racing, _yes_twice_to_a_plan, _a_plan_of_two))
    while sessions < conversations:
        made.append(next(kinds)(len(made), now))
        sessions += len(made[-1].sessions)
    return made


def write_shop(folder: Path, planned: list[Party]) -> None:
    (folder / "hotels.csv").write_text(_HOTELS)
    (folder / "products.csv").write_text(_PRODUCTS)
    orders = [_order(order) for party in planned for order in party.orders]
    (folder / "orders.json").write_text(json.dumps(orders))


def _one_customer(number: int, now: datetime) -> Party:
    order = _order_id(number)
    script = [*_to_a_quote(order), "!yes", "the charge on my card looks wrong", "!CH-1"]
    script.insert(1, "!return one pair of socks, too small")
    due = Counter([f"{order} L1", f"{order} L2", f"{order} ticket"])
    return Party(list(_rounds("support", {f"{number}a": script}, now)), due, (order,))


def _one_guest(number: int, now: datetime) -> Party:
    at, script, due = _to_the_results(number, now)
    return Party(list(_rounds("hotel", {f"{number}a": [*script, "!book hotel 1"]}, at)), Counter([due]))


def _two_on_an_order(number: int, now: datetime) -> Party:
    order = _order_id(number)
    scripts = {f"{number}{who}": [*_to_a_quote(order), "!yes"] for who in "ab"}
    return Party(list(_rounds("support", scripts, now)), Counter([f"{order} L1"]), (order,))


def _yes_twice(number: int, now: datetime) -> Party:
    order = _order_id(number)
    script = [f"order {order}, ada@example.com", "return one pair of boots, too big", "!yes|!yes please"]
    return Party(list(_rounds("support", {f"{number}a": script}, now)), Counter([f"{order} L3"]), (order,))


def _a_plan_of_two(number: int, now: datetime, yes: str = "!!yes") -> Party:
    """Socks are to spare, so only the request's key stops a second refund of them."""
    first, second = orders = _order_id(number), _order_id(number, second=True)
    script = [
        *_to_a_quote(first),
        f"order {second}, ada@example.com",
        "return one pair of socks, too small",
        yes,
    ]
    due = Counter([f"{first} L1", f"{second} L2"])
    return Party(list(_rounds("support", {f"{number}a": script}, now)), due, orders)


def _yes_twice_to_a_plan(number: int, now: datetime) -> Party:
    return _a_plan_of_two(number, now, "!!yes|!!yes please")


def _a_plan_of_three(number: int, now: datetime) -> Party:
    first, second = orders = _order_id(number), _order_id(number, second=True)
    script = [f"order {first}, ada@example.com", "return one pair of boots, too big"]
    script += [f"order {second}, ada@example.com", "exchange one pair of boots for black"]
    script += ["return one pair of socks, too small", "!!!yes"]
    due = Counter([f"{first} L3", f"{second} exchange L3", f"{second} L2"])
    return Party(list(_rounds("support", {f"{number}a": script}, now)), due, orders)


def _crossed_plans(number: int, now: datetime) -> Party:
    """Two sessions agree to the same two requests, in opposite orders."""
    first, second = orders = _order_id(number), _order_id(number, second=True)
    scripts = {
        f"{number}a": [*_to_a_quote(first), *_to_a_quote(second), "!!yes"],
        f"{number}b": [*_to_a_quote(second), *_to_a_quote(first), "!!yes"],
    }
    return Party(list(_rounds("support", scripts, now)), Counter([f"{first} L1", f"{second} L1"]), orders)


def _the_last_room(number: int, now: datetime) -> Party:
    at, script, due = _to_the_results(number, now)
    scripts = {f"{number}{who}": [*script, "!book hotel 1"] for who in "abc"}
    return Party(list(_rounds("hotel", scripts, at)), Counter({due: ROOMS}))


def _two_hotels_at_once(number: int, now: datetime) -> Party:
    at, script, due = _to_the_results(number, now)
    scripts = {f"{number}a": [*script, "!book hotel 1|!book hotel 2"]}
    return Party(list(_rounds("hotel", scripts, at)), Counter([due]))


def _to_a_quote(order: str) -> list[str]:
    return [f"order {order}, ada@example.com", "return the jacket, too big"]


def _to_the_results(number: int, now: datetime) -> tuple[datetime, list[str], str]:
    """Each party lives a few days after the last, since a hotel takes bookings only two years ahead."""
    at = now + timedelta(days=number * _DAYS_APART)
    check_in, check_out = (at.date() + timedelta(days=days) for days in (30, 32))
    wish = f"A suite from {check_in} to {check_out}, under $700 a night, with wifi, any distance"
    return at, [wish, "search"], f"room from {check_in}"


def _rounds(flow: str, scripts: dict[str, list[str]], at: datetime) -> Iterator[list[Message]]:
    """In a script, "|" parts two messages that race, and each "!" marks an effect that one leads to."""
    for turn, lines in enumerate(zip(*scripts.values(), strict=True)):
        yield [
            Message(flow, session, f"m{turn}.{rival}", text.lstrip("!"), at, text.count("!"))
            for session, line in zip(scripts, lines, strict=True)
            for rival, text in enumerate(line.split("|"))
        ]


def _order_id(number: int, *, second: bool = False) -> str:
    return f"TR-{(50_000 if second else 10_000) + number}"


def _order(order_id: str) -> dict[str, object]:
    day = str(datetime.now(UTC).date() - timedelta(days=3))
    goods = {"L1": ("Rain jacket", "289.00"), "L2": ("Wool socks", "20.00"), "L3": ("Trail boots", "300.00")}
    return {
        "id": order_id,
        "email": "ada@example.com",
        "currency": "USD",
        "placed": day,
        "delivered": day,
        "lines": [
            {"id": line, "name": name, "quantity": UNITS[line], "unit_price": price}
            | ({"sku": "BOOT-9", "options": ["brown"]} if line == "L3" else {})
            for line, (name, price) in goods.items()
        ],
        "payments": [
            {"id": "CH-1", "kind": "charge", "amount": "1249.00", "method": "visa", "status": "succeeded"}
        ],
    }
