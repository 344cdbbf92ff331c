"""Putting each amount to use: a budget, a distance, or a count of people or rooms."""

import re
from collections.abc import Sequence
from decimal import Decimal

from frontdesk.domain.currencies import digits_of
from frontdesk.flows.hotel.criteria import KM_IN_A_MILE, in_miles
from frontdesk.flows.hotel.reader import vocabulary
from frontdesk.flows.hotel.reader.amounts import MOST_AMOUNTS, Amount, find_amounts
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.hotel.reader.party import take_party
from frontdesk.flows.hotel.reader.wholeness import is_measured_otherwise, is_whole
from frontdesk.flows.hotel.state import PAGE
from frontdesk.flows.text.words import Match, word_set, words_of

PLACES = ("airport", "centre")
_WAYS = ("miles", "km", "metres", "minutes")
_BUDGET_TALK = (
    vocabulary.MONEY_WORDS | vocabulary.ALTERING | word_set("by range max maximum min minimum limit go up")
)
_DISTANCE_TALK = vocabulary.ALTERING | word_set("distance radius near close either most max maximum")
_SECOND_THOUGHTS = word_set("actually sorry mean meant wait oops")
_BEFORE_HOTELS = word_set("book reserve compare")
_BEFORE_A_PARTY = (("party", "of"), ("family", "of"), ("group", "of"), ("we", "are"))
# What clings to a figure and spoils it: "1e9", "2oo", "199,99".
_GARBLED = re.compile(r"[a-z][+-]?\d{1,9}|[ol]{1,9}\b|,\d\d\b(?! ?[a-z])", re.IGNORECASE)
_FARTHEST_BARE = 60  # at the question of distance, "under 200" is still a price
_LEAST_BARE_PRICE = 32  # out of turn, a smaller number is likelier a day or a hotel


def hear_limits(hearing: Hearing) -> None:
    amounts = find_amounts(hearing)
    if not amounts:
        return
    places = [one for one in hearing.scan.find(vocabulary.SUBJECTS) if one.value in PLACES][:MOST_AMOUNTS]
    kinds_of = [(amount, _kind(hearing, amount, places)) for amount in amounts]
    spoilt = {kind for amount, kind in kinds_of if kind and _is_named_as_garbled(hearing, amount)}
    kinds_of = [(amount, kind) for amount, kind in kinds_of if kind not in spoilt]
    partial = {kind for amount, kind in kinds_of if not is_whole(hearing, amount, amounts)}
    if prices := [amount for amount, kind in kinds_of if kind == "budget"]:
        _hear_budget(hearing, prices, is_partial="budget" in partial or is_measured_otherwise(hearing))
    ways = [amount for amount, kind in kinds_of if kind == "distance"]
    if "distance" in partial:
        hearing.scan.consume(*ways, *places)
        hearing.guessed = True
        hearing.raise_point("only_nearer")
    elif ways:
        _hear_distances(hearing, ways, places)
    _hear_counts(hearing, [amount for amount, kind in kinds_of if kind == "count"])


def _is_named_as_garbled(hearing: Hearing, amount: Amount) -> bool:
    scan, last = hearing.scan, hearing.scan.tokens[amount.stop - 1]
    tail = _GARBLED.match(scan.text, last.end) if last.text[-1].isdecimal() else None
    if tail:
        scan.consume(amount, range(amount.stop, amount.stop + len(words_of(tail[0]))))
        hearing.raise_point("bad_number", scan.quote(amount) + tail[0])
    return tail is not None


def _kind(hearing: Hearing, amount: Amount, places: Sequence[Match[str]]) -> str | None:
    if amount.unit is None:
        return _kind_of_bare(hearing, amount, places)
    if amount.unit == "money":
        return None if _is_haggling(hearing, amount) else "budget"
    if amount.unit == "minutes" and not places and hearing.topic != "distance":
        return None  # "give me 2 minutes"
    return "distance" if amount.unit in _WAYS else "count"


def _is_haggling(hearing: Hearing, amount: Amount) -> bool:
    """In "book it for $100", the amount is no budget."""
    is_ordering = hearing.topic is None and not hearing.said.isdisjoint(vocabulary.ORDERING)
    return is_ordering and not amount.bound and "budget" not in hearing.said


def _kind_of_bare(hearing: Hearing, amount: Amount, places: Sequence[Match[str]]) -> str | None:
    """With no unit, the words around a number say what it is, and failing them the question last asked."""
    clause, lead_in = hearing.clause(amount.start), hearing.lead_in(amount.start)
    is_short, is_limit = amount.value <= _FARTHEST_BARE, amount.bound in ("min", "max") and not amount.ranged
    results = hearing.state.results if hearing.topic is None else None
    if is_short and (lead_in[-2:] in _BEFORE_A_PARTY or (lead_in[-1:] == ("for",) and not results)):
        return "count"
    if results and not is_limit and amount.value <= max(results.page[-1].number, _LEAST_BARE_PRICE):
        return "distance" if any(place.stop == amount.start for place in places) else None
    if is_short and any(place.start in clause for place in places):
        return "distance"
    if not is_limit and amount.value <= PAGE and not _BEFORE_HOTELS.isdisjoint(lead_in):
        return None  # "book 1" comes too early, but is no answer to the question asked
    if not vocabulary.MONEY_WORDS.isdisjoint(hearing.scan.words[clause.start : clause.stop]):
        return "budget"
    if "distance" in lead_in or (hearing.topic == "distance" and (is_short or not amount.bound)):
        return "distance"
    if is_limit or (amount.ranged and amount.value >= _LEAST_BARE_PRICE):
        return "budget"
    if hearing.topic == "budget":
        is_a_remark = vocabulary.any_strange(lead_in)  # "we land at 9"
        return None if is_a_remark and 0 < amount.value < _LEAST_BARE_PRICE else "budget"
    is_priced = amount.value >= _LEAST_BARE_PRICE and not _is_haggling(hearing, amount)
    if is_priced and (amount.bound or _is_likely_a_budget(hearing, lead_in)):
        hearing.guessed = True
        return "budget"
    return None


def _is_likely_a_budget(hearing: Hearing, lead_in: Sequence[str]) -> bool:
    """As in "Aug 3-9, 700, suite", or in "make it 600" of a budget that there is."""
    if "budget" not in hearing.wishes.answered:
        return bool(hearing.changes) and not lead_in
    is_led_up_to = bool(lead_in) or hearing.state.step == "review"
    return is_led_up_to and (vocabulary.FILLER | vocabulary.ALTERING).issuperset(lead_in)


def _hear_counts(hearing: Hearing, amounts: Sequence[Amount]) -> None:
    whole = [amount for amount in amounts if amount.value == int(amount.value)]
    for amount in (amount for amount in whole if amount.unit == "rooms"):
        amount.explain(hearing.scan)
        if amount.value != 1:
            hearing.raise_point("one_room")
    if people := [amount for amount in whole if amount.unit in (None, "people")]:
        hearing.party = take_party(hearing.scan, [amount.start for amount in people])
        hearing.guessed |= hearing.party is None
        hearing.explain(word_set("party family group"))
        for amount in people:
            amount.explain(hearing.scan)


def _hear_budget(hearing: Hearing, amounts: Sequence[Amount], *, is_partial: bool) -> None:
    scan, currency = hearing.scan, hearing.inventory.tariff.currency
    is_nightly, clause = any(amount.nightly for amount in amounts), hearing.clause(amounts[0].start)
    in_all = [one for one in scan.find(vocabulary.IN_ALL) if one.start in clause or not is_nightly]
    for amount in amounts:
        amount.explain(scan)
    wanted = [one for one in amounts if one.bound or not hearing.take_negation(one.start)]
    bounds = _bounds(hearing, wanted)
    signs = [amount.currencies for amount in amounts] + [
        one.value for one in scan.find(vocabulary.CURRENCIES)
    ]
    if any(sign and currency not in sign for sign in signs):
        hearing.raise_point("other_currency")
    elif in_all:
        scan.consume(*in_all)
        hearing.raise_point("nightly_budget")
    elif is_partial or not bounds:
        hearing.guessed = True
        hearing.raise_point("unclear_budget")
    else:
        hearing.changes |= {f"{end}_nightly": _as_meant(value, currency) for end, value in bounds.items()}
        hearing.guessed |= any(amount.bound == "about" for amount in amounts)


def _bounds(hearing: Hearing, amounts: Sequence[Amount]) -> dict[str, Decimal]:
    """Empty where the amounts contradict each other."""
    known = {"min": hearing.wishes.min_nightly, "max": hearing.wishes.max_nightly}
    old = {end: money.amount for end, money in known.items() if money is not None}
    if amounts and amounts[0].ranged and not vocabulary.ALTERING.isdisjoint(hearing.said):
        moved = [end for end, value in old.items() if value == amounts[0].value]
        if moved and hearing.scan.word(amounts[0].start - 1) == "from":  # "raise it from 500 to 750"
            return {moved[-1]: amounts[1].value}
    bounds: dict[str, Decimal] = {}
    for amount in amounts:
        end, value = "min" if amount.bound == "min" else "max", amount.value
        lead_in = hearing.lead_in(amount.start)
        if lead_in[-1:] == ("from",) and not amount.bound:
            end = "min"
        if lead_in[-1:] == ("by",):
            is_cut = not vocabulary.LOWERING.isdisjoint(lead_in)
            if end not in old or not (is_cut or not vocabulary.RAISING.isdisjoint(lead_in)):
                return {}
            value = old[end] + (-value if is_cut else value)
        if bounds.setdefault(end, value) != value:
            if _SECOND_THOUGHTS.isdisjoint(hearing.said):
                return {}
            bounds[end], hearing.guessed = value, True
    is_clipped = (
        0 < bounds.get("min", 0) < 10 and bounds.get("max", 0) >= 100 and amounts[0].ranged
    )  # "2-300"
    return {} if is_clipped else bounds


def _as_meant(value: Decimal, currency: str) -> Decimal:
    """Where a currency has no thousandths, "1.500" is fifteen hundred."""
    is_grouped = value.as_tuple().exponent == -3 and digits_of(currency) < 3 and value >= 1
    return Decimal(int(value * 1000)) if is_grouped and value * 100 == int(value * 100) else value


def _hear_distances(hearing: Hearing, amounts: Sequence[Amount], places: Sequence[Match[str]]) -> None:
    amounts = [amount for amount in amounts if not _is_a_lower_end(hearing, amount)]
    for amount, own in zip(amounts, _places_of(hearing, amounts, places), strict=True):
        amount.explain(hearing.scan)
        hearing.scan.consume(*own)
        value = amount.value / 1000 if amount.unit == "metres" else amount.value
        in_km = amount.unit in ("km", "metres") or (not amount.unit and "in_km" in hearing.changes)
        named = [place.value for place in own] or _implied_places(hearing)
        if amount.unit == "minutes" or amount.bound == "min":
            hearing.raise_point("only_nearer")
        elif named or value < 0:
            _set_distance(hearing, named or PLACES, value, in_km)
        else:
            hearing.raise_point("which_place", str(in_miles(value) if in_km else value))


def _set_distance(hearing: Hearing, places: Sequence[str], value: Decimal, in_km: bool) -> None:
    is_first = not any(f"{place}_miles" in hearing.changes for place in PLACES)
    if in_km and is_first:
        hearing.changes["in_km"] = True
    elif in_km != ("in_km" in hearing.changes):  # one of each unit
        value = in_miles(value) if in_km else value * KM_IN_A_MILE
    hearing.changes |= {f"{place}_miles": value for place in places}


def _is_a_lower_end(hearing: Hearing, amount: Amount) -> bool:
    """Of "5 to 10 miles", only the 10 matters."""
    if amount.ranged and amount.bound == "min":
        amount.explain(hearing.scan)
        return True
    return False


def _places_of(
    hearing: Hearing, amounts: Sequence[Amount], places: Sequence[Match[str]]
) -> list[list[Match[str]]]:
    """A place belongs to an amount of its own clause: the one before it, unless places come first there."""
    owned: list[list[Match[str]]] = [[] for _ in amounts]
    for place in places:
        clause = hearing.clause(place.start)
        near = [index for index, amount in enumerate(amounts) if amount.start in clause]
        if not near and len(places) == len(amounts) == 1:
            near = [0]
        if not near or _is_waived(hearing, place, amounts):
            continue
        leads = next(one for one in places if one.start in clause).start < amounts[near[0]].start
        earlier = [index for index in near if amounts[index].start < place.start]
        later = [index for index in near if index not in earlier]
        owned[later[0] if later and (leads or not earlier) else earlier[-1]].append(place)
    return owned


def _is_waived(hearing: Hearing, place: Match[str], amounts: Sequence[Amount]) -> bool:
    """As the centre is, in "5 miles from the airport and any distance from the centre"."""
    scan = hearing.scan
    since = max([amount.stop for amount in amounts if amount.stop <= place.start], default=None)
    follows = scan.at(vocabulary.INDIFFERENCE, place.stop + (scan.word(place.stop) == "is"))
    return bool(follows) or (
        since is not None and not {"any", "not", "no"}.isdisjoint(scan.words[since : place.start])
    )


def _implied_places(hearing: Hearing) -> Sequence[str]:
    if not {"both", "each", "either"}.isdisjoint(hearing.said):
        return PLACES
    if (asked := hearing.state.asked) and asked.place:
        return (asked.place,)
    limited = [place for place in PLACES if getattr(hearing.wishes, f"{place}_miles") is not None]
    return limited if len(limited) == 1 else ()


def explain_limit_talk(hearing: Hearing) -> None:
    """Once a limit is set, the words that led up to it are explained."""
    if not hearing.changes.keys().isdisjoint(("min_nightly", "max_nightly")):
        hearing.explain(_BUDGET_TALK)
    if not hearing.changes.keys().isdisjoint(("airport_miles", "centre_miles")):
        hearing.explain(_DISTANCE_TALK)
