"""Putting each amount to use: a budget, a distance, or a count of people or rooms."""

import re
from collections.abc import Sequence
from decimal import Decimal

from frontdesk.domain.currencies import digits_of
from frontdesk.flows.hotel.criteria import KM_IN_A_MILE, in_miles
from frontdesk.flows.hotel.reader.amounts import MOST_AMOUNTS, Amount, find_amounts, is_whole
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.reader.party import BEFORE_A_PARTY, take_party
from frontdesk.flows.hotel.reader.vocabulary import FILLER, RULES, WORDS, any_strange
from frontdesk.flows.hotel.state import PAGE
from frontdesk.flows.text.words import Match, word_set, words_of

PLACES = ("airport", "centre")
_WAYS = ("miles", "km", "metres", "minutes")
_BEFORE_HOTELS = word_set("book reserve compare")
# What clings to a figure and spoils it: "1e9", "2oo", "199,99".
_GARBLED = re.compile(r"[a-z][+-]?\d{1,9}|[ol]{1,9}\b|,\d\d\b(?! ?[a-z])", re.IGNORECASE)
_FARTHEST_BARE = 60  # at the question of distance, "under 200" is still a price
_LEAST_BARE_PRICE = 32  # out of turn, a smaller number is likelier a day or a hotel


def read_limits(parse: ParseState) -> None:
    amounts = find_amounts(parse)
    if not amounts:
        return
    places = [one for one in RULES["subjects"].find(parse.scan) if one.value in PLACES][:MOST_AMOUNTS]
    kinds_of = [(amount, _kind(parse, amount, places)) for amount in amounts]
    spoilt = {kind for amount, kind in kinds_of if kind and _is_named_as_garbled(parse, amount)}
    kinds_of = [(amount, kind) for amount, kind in kinds_of if kind not in spoilt]
    partial = {kind for amount, kind in kinds_of if not is_whole(parse, amount, amounts)}
    if prices := [amount for amount, kind in kinds_of if kind == "budget"]:
        is_partial = "budget" in partial or bool(RULES["other_measures"].find(parse.scan))
        _read_budget(parse, prices, is_partial=is_partial)
    ways = [amount for amount, kind in kinds_of if kind == "distance"]
    if "distance" in partial:
        parse.scan.consume(*ways, *places)
        parse.give_up("only_nearer")
    elif ways:
        _read_distances(parse, ways, places)
    _read_counts(parse, [amount for amount, kind in kinds_of if kind == "count"])


def _is_named_as_garbled(parse: ParseState, amount: Amount) -> bool:
    scan, last = parse.scan, parse.scan.tokens[amount.stop - 1]
    tail = _GARBLED.match(scan.text, last.end) if last.text[-1].isdecimal() else None
    if tail:
        scan.consume(amount, range(amount.stop, amount.stop + len(words_of(tail[0]))))
        parse.clarify("bad_number", scan.quote(amount) + tail[0])
    return tail is not None


def _kind(parse: ParseState, amount: Amount, places: Sequence[Match[str]]) -> str | None:
    if amount.unit is None:
        return _kind_of_bare(parse, amount, places)
    if amount.unit == "money":
        return None if _is_haggling(parse, amount) else "budget"
    if amount.unit == "minutes" and not places and parse.topic != "distance":
        return None  # "give me 2 minutes"
    return "distance" if amount.unit in _WAYS else "count"


def _is_haggling(parse: ParseState, amount: Amount) -> bool:
    """In "book it for $100", the amount is no budget."""
    is_ordering = parse.topic is None and parse.says(WORDS["ordering"])
    return is_ordering and not amount.bound and "budget" not in parse.said


def _kind_of_bare(parse: ParseState, amount: Amount, places: Sequence[Match[str]]) -> str | None:
    """With no unit, the words around a number say what it is, and failing them the question last asked."""
    clause, lead_in = parse.clause(amount.start), parse.lead_in(amount.start)
    is_short, is_limit = amount.value <= _FARTHEST_BARE, amount.bound in ("min", "max") and not amount.ranged
    results = parse.state.results if parse.topic is None else None
    if is_short and (lead_in[-2:] in BEFORE_A_PARTY or (lead_in[-1:] == ("for",) and not results)):
        return "count"
    if results and not is_limit and amount.value <= max(results.page[-1].number, _LEAST_BARE_PRICE):
        leads_to = amount.stop + 1 + (parse.scan.word(amount.stop + 1) == "the")
        # The 5 of "10 miles from the airport and 5 from downtown" is a distance.
        goes_on = parse.says(("mile", "miles", "km")) and parse.scan.word(amount.stop) == "from"
        is_beside = any(one.stop == amount.start or (goes_on and one.start == leads_to) for one in places)
        return "distance" if is_beside else None
    if is_short and any(place.start in clause for place in places):
        return "distance"
    if not is_limit and amount.value <= PAGE and not _BEFORE_HOTELS.isdisjoint(lead_in):
        return None  # "book 1" comes too early, but is no answer to the question asked
    if not WORDS["money"].isdisjoint(parse.scan.words[clause.start : clause.stop]):
        return "budget"
    if "distance" in lead_in or (parse.topic == "distance" and (is_short or not amount.bound)):
        return "distance"
    if is_limit or (amount.ranged and amount.value >= _LEAST_BARE_PRICE):
        return "budget"
    if parse.topic == "budget":
        is_a_remark = any_strange(lead_in)  # "we land at 9"
        return None if is_a_remark and 0 < amount.value < _LEAST_BARE_PRICE else "budget"
    is_priced = amount.value >= _LEAST_BARE_PRICE and not _is_haggling(parse, amount)
    return "budget" if is_priced and (amount.bound or _is_likely_a_budget(parse, lead_in)) else None


def _is_likely_a_budget(parse: ParseState, lead_in: Sequence[str]) -> bool:
    """As in "Aug 3-9, 700, suite", or in "make it 600" of a budget that there is."""
    if "budget" not in parse.wishes.answered:
        return bool(parse.changes) and not lead_in
    is_led_up_to = bool(lead_in) or parse.state.step == "review"
    return is_led_up_to and (FILLER | WORDS["altering"]).issuperset(lead_in)


def _read_counts(parse: ParseState, amounts: Sequence[Amount]) -> None:
    whole = [amount for amount in amounts if amount.value == int(amount.value)]
    for amount in (amount for amount in whole if amount.unit == "rooms"):
        amount.explain(parse.scan)
        if amount.value != 1:
            parse.clarify("one_room")
    if people := [amount for amount in whole if amount.unit in (None, "people")]:
        parse.party = take_party(parse.scan, [amount.start for amount in people])
        parse.gave_up |= parse.party is None
        parse.explain(WORDS["party_talk"])
        for amount in people:
            amount.explain(parse.scan)


def _read_budget(parse: ParseState, amounts: Sequence[Amount], *, is_partial: bool) -> None:
    scan, currency = parse.scan, parse.inventory.tariff.currency
    is_nightly, clause = any(amount.nightly for amount in amounts), parse.clause(amounts[0].start)
    in_all = [one for one in RULES["in_all"].find(scan) if one.start in clause or not is_nightly]
    for amount in amounts:
        amount.explain(scan)
    wanted = [one for one in amounts if one.bound or not parse.take_negation(one.start)]
    bounds = _bounds(parse, wanted)
    signs = [amount.currencies for amount in amounts] + [one.value for one in RULES["currencies"].find(scan)]
    if any(sign and currency not in sign for sign in signs):
        parse.clarify("other_currency")
    elif in_all:
        scan.consume(*in_all)
        parse.clarify("nightly_budget")
    elif is_partial or not bounds:
        parse.give_up("unclear_budget")
    else:
        parse.changes |= {f"{end}_nightly": _as_meant(value, currency) for end, value in bounds.items()}


def _bounds(parse: ParseState, amounts: Sequence[Amount]) -> dict[str, Decimal]:
    """Empty where the amounts contradict each other."""
    known = {"min": parse.wishes.min_nightly, "max": parse.wishes.max_nightly}
    old = {end: money.amount for end, money in known.items() if money is not None}
    if amounts and amounts[0].ranged and parse.says(WORDS["altering"]):
        moved = [end for end, value in old.items() if value == amounts[0].value]
        if moved and parse.scan.word(amounts[0].start - 1) == "from":  # "raise it from 500 to 750"
            return {moved[-1]: amounts[1].value}
    bounds: dict[str, Decimal] = {}
    for amount in amounts:
        end, value = "min" if amount.bound == "min" else "max", amount.value
        lead_in = parse.lead_in(amount.start)
        if lead_in[-1:] == ("from",) and not amount.bound:
            end = "min"
        if lead_in[-1:] == ("by",):
            is_cut = not WORDS["lowering"].isdisjoint(lead_in)
            if end not in old or not (is_cut or not WORDS["raising"].isdisjoint(lead_in)):
                return {}
            value = old[end] + (-value if is_cut else value)
        if bounds.setdefault(end, value) != value:
            if not parse.says(WORDS["second_thoughts"]):
                return {}
            bounds[end] = value
    is_clipped = (
        0 < bounds.get("min", 0) < 10 and bounds.get("max", 0) >= 100 and amounts[0].ranged
    )  # "2-300"
    return {} if is_clipped else bounds


def _as_meant(value: Decimal, currency: str) -> Decimal:
    """Where a currency has no thousandths, "1.500" is fifteen hundred."""
    is_grouped = value.as_tuple().exponent == -3 and digits_of(currency) < 3 and value >= 1
    return Decimal(int(value * 1000)) if is_grouped and value * 100 == int(value * 100) else value


def _read_distances(parse: ParseState, amounts: Sequence[Amount], places: Sequence[Match[str]]) -> None:
    amounts = [amount for amount in amounts if not _is_a_lower_end(parse, amount)]
    for amount, own in zip(amounts, _places_of(parse, amounts, places), strict=True):
        amount.explain(parse.scan)
        parse.scan.consume(*own)
        value = amount.value / 1000 if amount.unit == "metres" else amount.value
        in_km = amount.unit in ("km", "metres") or (not amount.unit and "in_km" in parse.changes)
        named = [place.value for place in own] or _implied_places(parse)
        if amount.unit == "minutes" or amount.bound == "min":
            parse.clarify("only_nearer")
        elif named or value < 0:
            _set_distance(parse, named or PLACES, value, in_km)
        else:
            parse.clarify("which_place", str(in_miles(value) if in_km else value))


def _set_distance(parse: ParseState, places: Sequence[str], value: Decimal, in_km: bool) -> None:
    is_first = not any(f"{place}_miles" in parse.changes for place in PLACES)
    if in_km and is_first:
        parse.changes["in_km"] = True
    elif in_km != ("in_km" in parse.changes):  # one of each unit
        value = in_miles(value) if in_km else value * KM_IN_A_MILE
    parse.changes |= {f"{place}_miles": value for place in places}


def _is_a_lower_end(parse: ParseState, amount: Amount) -> bool:
    """Of "5 to 10 miles", only the 10 matters."""
    if amount.ranged and amount.bound == "min":
        amount.explain(parse.scan)
        return True
    return False


def _places_of(
    parse: ParseState, amounts: Sequence[Amount], places: Sequence[Match[str]]
) -> list[list[Match[str]]]:
    """A place belongs to an amount of its own clause: the one before it, unless places come first there."""
    owned: list[list[Match[str]]] = [[] for _ in amounts]
    for place in places:
        clause = parse.clause(place.start)
        near = [index for index, amount in enumerate(amounts) if amount.start in clause]
        if not near and len(places) == len(amounts) == 1:
            near = [0]
        if not near or _is_waived(parse, place, amounts):
            continue
        leads = next(one for one in places if one.start in clause).start < amounts[near[0]].start
        earlier = [index for index in near if amounts[index].start < place.start]
        later = [index for index in near if index not in earlier]
        owned[later[0] if later and (leads or not earlier) else earlier[-1]].append(place)
    return owned


def _is_waived(parse: ParseState, place: Match[str], amounts: Sequence[Amount]) -> bool:
    """As the centre is, in "5 miles from the airport and any distance from the centre"."""
    scan = parse.scan
    since = max([amount.stop for amount in amounts if amount.stop <= place.start], default=None)
    follows = RULES["indifference"].at(scan, place.stop + (scan.word(place.stop) == "is"))
    return bool(follows) or (
        since is not None and not {"any", "not", "no"}.isdisjoint(scan.words[since : place.start])
    )


def _implied_places(parse: ParseState) -> Sequence[str]:
    if not {"both", "each", "either"}.isdisjoint(parse.said):
        return PLACES
    if (asked := parse.state.asked) and asked.place:
        return (asked.place,)
    limited = [place for place in PLACES if getattr(parse.wishes, f"{place}_miles") is not None]
    return limited if len(limited) == 1 else ()


def explain_limit_talk(parse: ParseState) -> None:
    """Once a limit is set, the words that led up to it are explained."""
    if not parse.changes.keys().isdisjoint(("min_nightly", "max_nightly")):
        parse.explain(WORDS["budget_talk"])
    if not parse.changes.keys().isdisjoint(("airport_miles", "centre_miles")):
        parse.explain(WORDS["distance_talk"])
