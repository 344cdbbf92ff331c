"""Changing the criteria. Each topic stands or falls alone: a bad budget does not cost a guest their dates."""

from collections.abc import Callable
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

from attrs import evolve

from frontdesk.domain.errors import RuleError
from frontdesk.domain.money import Money, exact
from frontdesk.domain.search import check_budget, check_distance
from frontdesk.domain.stays import Stay, check_length
from frontdesk.flows.engine.flow import Decision
from frontdesk.flows.engine.parts import Say
from frontdesk.flows.hotel.commands import SetCriteria
from frontdesk.flows.hotel.facts import HotelScene
from frontdesk.flows.hotel.state import Gathering, State, Wishes
from frontdesk.flows.hotel.summary import describe, rooms_of

KM_IN_A_MILE = Decimal("1.609344")
_Change = Callable[[Wishes, SetCriteria, HotelScene, date], Wishes | None]


def in_miles(km: Decimal) -> Decimal:
    return (km / KM_IN_A_MILE).quantize(Decimal("0.01"), ROUND_HALF_UP)


def set_criteria(command: SetCriteria, scene: HotelScene, today: date) -> Decision[State]:
    state, wishes = scene.state, scene.state.wishes
    refusals, noted = [], []
    for topic, change in _CHANGES.items():
        try:
            if (changed := change(wishes, command, scene, today)) is not None:
                wishes = changed
                noted.append(topic)
        except RuleError as error:
            refusals.append(Say("refused", why=scene.wording(error)))
    if wishes == state.wishes and (refusals or not wishes.missing):
        return Decision(state if refusals else state.at(state.phase), refusals or [Say("unchanged")])
    is_new = bool(state.wishes.missing and not wishes.missing)
    says = [] if is_new else [describe(topic, wishes) for topic in noted]
    return Decision(State(wishes, Gathering(is_new=is_new), None, state.guest), [*refusals, *says])


def _require(holds: bool, code: str, scene: HotelScene, **values: object) -> None:
    if not holds:
        template = f"error.{code}" if f"error.{code}" in scene.wording else code
        raise RuleError(code, scene.wording(Say(template, **values)), **values)


def _answered(wishes: Wishes, topic: str, *, is_settled: bool = True) -> tuple[str, ...]:
    others = {other for other in wishes.answered if other != topic}
    return tuple(sorted(others | {topic} if is_settled else others))


def without_dates(wishes: Wishes) -> Wishes:
    return evolve(
        wishes, check_in=None, check_out=None, answered=_answered(wishes, "dates", is_settled=False)
    )


def with_dates(wishes: Wishes, command: SetCriteria, scene: HotelScene, today: date) -> Wishes | None:
    if not (command.check_in or command.check_out or command.nights is not None):
        return None
    limits, asked = scene.facts.inventory.tariff.limits, scene.state.asked
    first, last = command.check_in or wishes.check_in, command.check_out or wishes.check_out
    nights = wishes.nights if command.nights is None else command.nights
    if nights is not None:
        is_sound = 0 < nights <= limits.max_nights
        _require(is_sound, "bad_length", scene, most=limits.max_nights, nights=Decimal(nights))
        check_length(limits, nights)
    if first:
        limits.check_arrival(first, today)
    if first and not command.check_out:
        if nights:
            last = first + timedelta(nights)
        elif asked and asked.topic == "dates" and not (asked.part and last and last > first):
            last = None  # new dates were asked for, so the old checkout is no part of them
    if first and last:
        limits.check(Stay(first, last), today)
    elif last:
        _require(last > today, "checkout_past", scene, check_out=last, today=today)
    is_settled = bool(first and last)
    answered = _answered(wishes, "dates", is_settled=is_settled)
    return evolve(
        wishes, check_in=first, check_out=last, nights=None if is_settled else nights, answered=answered
    )


def _budget(wishes: Wishes, command: SetCriteria, scene: HotelScene, today: date) -> Wishes | None:
    waived, currency = command.no_preference, scene.facts.inventory.tariff.currency
    if command.min_nightly is None and command.max_nightly is None and not {"min", "max"} & set(waived):
        return None

    def bound(said: Decimal | None, end: str, old: Money | None) -> Money | None:
        return Money.of(said, currency) if said is not None else None if end in waived else old

    least = bound(command.min_nightly, "min", wishes.min_nightly)
    most = bound(command.max_nightly, "max", wishes.max_nightly)
    check_budget(least, most)
    _require(most is None or most.minor > 0, "zero_budget", scene, amount=most)
    # "No minimum" leaves the question of the maximum open.
    is_settled = "budget" in wishes.answered or "max" in waived or (least, most) != (None, None)
    answered = _answered(wishes, "budget", is_settled=is_settled)
    return evolve(wishes, min_nightly=least, max_nightly=most, answered=answered)


def _room(wishes: Wishes, command: SetCriteria, scene: HotelScene, today: date) -> Wishes | None:
    if command.room is None and command.rooms is None:
        return None
    tariff, guest, most = scene.facts.inventory.tariff, scene.state.guest, scene.facts.most_rooms
    room, rooms = command.room or wishes.room, wishes.rooms if command.rooms is None else command.rooms
    _require(command.room in (None, *tariff.rooms), "unknown_room", scene, rooms=", ".join(tariff.rooms))
    _require(0 < rooms <= most, "bad_rooms" if most > 1 else "one_room", scene, most=most)
    wishes = evolve(wishes, room=room, rooms=rooms, answered=_answered(wishes, "room", is_settled=bool(room)))
    check_party(wishes, guest.party if guest else None, scene)
    return wishes


def check_party(wishes: Wishes, party: int | None, scene: HotelScene) -> None:
    if party and (each := scene.facts.inventory.tariff.capacity.get(wishes.room or "")):
        code, sleeps = "over_capacity" if wishes.rooms == 1 else "too_few_rooms", each * wishes.rooms
        _require(party <= sleeps, code, scene, room=rooms_of(wishes), sleeps=sleeps, party=party)


def _amenities(wishes: Wishes, command: SetCriteria, scene: HotelScene, today: date) -> Wishes | None:
    is_waived = "amenities" in command.no_preference
    new = [*zip(command.add), *(tuple(dict.fromkeys(group.of)) for group in command.either if group.of)]
    if not (new or is_waived or set(command.drop) & set(wishes.wanted)):
        return None
    _require(set().union(*new) <= set(scene.facts.inventory.amenities.entries), "unknown_amenity", scene)
    # "Wifi, and no other amenities" keeps the wifi. An amenity that is required is a group of one.
    old = [] if is_waived else [*zip(wishes.amenities), *wishes.either]
    kept = [tuple(amenity for amenity in group if amenity not in command.drop) for group in old]
    # "Wifi or breakfast" takes the place of "wifi", and the other way round.
    kept = [it for it in kept if it in new or not any({*it} <= {*by} or {*by} <= {*it} for by in new)]
    groups = dict.fromkeys([*kept, *new])
    return evolve(
        wishes,
        amenities=tuple(group[0] for group in groups if len(group) == 1),
        either=tuple(group for group in groups if len(group) > 1),
        answered=_answered(wishes, "amenities"),
    )


def _distance(wishes: Wishes, command: SetCriteria, scene: HotelScene, today: date) -> Wishes | None:
    waived = command.no_preference
    if (
        command.airport_miles is None
        and command.centre_miles is None
        and not {"airport", "centre"} & set(waived)
    ):
        return None

    def bound(said: Decimal | None, place: str, old: Decimal | None) -> Decimal | None:
        if said is None:
            return None if place in waived else old
        miles = in_miles(exact(said)) if command.in_km else exact(said)
        check_distance(miles)
        return miles

    return evolve(
        wishes,
        airport_miles=bound(command.airport_miles, "airport", wishes.airport_miles),
        centre_miles=bound(command.centre_miles, "centre", wishes.centre_miles),
        answered=_answered(wishes, "distance"),
        near=None,
    )


_CHANGES: dict[str, _Change] = {
    "dates": with_dates,
    "budget": _budget,
    "room": _room,
    "amenities": _amenities,
    "distance": _distance,
}
