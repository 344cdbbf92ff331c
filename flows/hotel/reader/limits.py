"""Putting each amount to use: a budget, a distance, or a count of people."""

import re
from collections.abc import Sequence
from decimal import Decimal

from frontdesk.domain.currencies import digits_of
from frontdesk.flows.hotel.criteria import in_miles
from frontdesk.flows.hotel.reader.amounts import Amount, find_amounts, is_whole
from frontdesk.flows.hotel.reader.guests import BEFORE_A_PARTY, take_party
from frontdesk.flows.hotel.reader.parse_state import PLACES, ParseState
from frontdesk.flows.hotel.state import PAGE
from frontdesk.flows.hotel.words.vocabulary import FILLER, RULES, WORDS, any_strange
from frontdesk.flows.text.words import Match, word_set, words_of

_KINDS = dict.fromkeys(("miles", "km", "metres", "minutes"), "distance") | {"money": "budget"}
_BEFORE_HOTELS = word_set("book reserve compare")
_WAIVING = WORDS["dropping"] | word_set("any no away")
_BEFORE_A_NEW_BUDGET = FILLER | WORDS["altering"]
# What clings to a figure and spoils it: "1e9", "2oo", "199,99".
_GARBLED = re.compile(r"[a-z][+-]?\d{1,9}|[ol]{1,9}\b|,\d\d\b(?! ?[a-z])", re.IGNORECASE)
_FARTHEST_BARE = 60  # at the question of distance, "under 200" is still a price
_LEAST_BARE_PRICE = 32  # out of turn, a smaller number is likelier a day or a hotel


def read_limits(parse: ParseState) -> None:
    amounts = find_amounts(parse.scan)
    places = [subject for subject in parse.subjects() if subject.value in PLACES] if amounts else []
    by_kind: dict[str | None, list[Amount]] = {"budget": [], "distance": [], "count": []}
    for amount in amounts:
        by_kind.setdefault(_kind(parse, amount, places), []).append(amount)
    for kind, own in by_kind.items():
        if not (kind and own) or any(_is_named_as_garbled(parse, amount) for amount in own):
            continue
        if kind == "count":
            _read_party(parse, own)
        elif kind == "budget":
            _read_budget(parse, own, is_partial=not all(is_whole(parse, match, amounts) for match in own))
        elif all(is_whole(parse, match, amounts) for match in own):
            _read_distances(parse, own, places)
        else:
            parse.scan.consume(*own, *places)
            parse.give_up("only_nearer")


def _is_named_as_garbled(parse: ParseState, amount: Amount) -> bool:
    scan, last = parse.scan, parse.scan.tokens[amount.stop - 1]
    tail = _GARBLED.match(scan.text, last.end) if last.text[-1].isdecimal() else None
    if tail:
        scan.consume(range(amount.start, amount.stop + len(words_of(tail[0]))))
        parse.clarify("bad_number", last.text + tail[0])
    return tail is not None


def _kind(parse: ParseState, amount: Amount, places: Sequence[Match[str]]) -> str | None:
    if amount.unit == "minutes" and not places and parse.topic != "distance":
        return None  # "give me 2 minutes"
    kind = _KINDS.get(amount.unit, "count") if amount.unit else _kind_of_bare(parse, amount, places)
    # In "book it for $100", the amount is no budget.
    is_haggled = not (parse.topic or amount.bound or amount.low) and parse.says(WORDS["ordering"])
    return None if kind == "budget" and is_haggled and "budget" not in parse.said else kind


def _kind_of_bare(parse: ParseState, amount: Amount, places: Sequence[Match[str]]) -> str | None:
    """With no unit, the words around a number say what it is, and failing them the question last asked."""
    clause, lead_in = parse.clause(amount.start), parse.lead_in(amount.start)
    is_short, is_priced = amount.value <= _FARTHEST_BARE, amount.value >= _LEAST_BARE_PRICE
    is_limit = amount.bound not in ("", "about")
    results = parse.state.results if parse.topic is None else None
    if is_short and (lead_in[-2:] in BEFORE_A_PARTY or (lead_in[-1:] == ("for",) and not results)):
        return "count"
    is_a_rival = not places and parse.scan.word(amount.stop - 2) == "than"  # "is 1 cheaper than 4?"
    if (
        results
        and (is_a_rival or not is_limit)
        and amount.value <= max(results.page[-1].number, _LEAST_BARE_PRICE)
    ):
        # It is a hotel's number, except in "airport 5" and "10 miles from the airport, 5 from downtown".
        goes_on = parse.says(("mile", "miles", "km")) and parse.scan.word(amount.stop) == "from"
        return "distance" if any(goes_on or place.stop == amount.start for place in places) else None
    if is_short and any(place.start in clause for place in places):
        return "distance"
    if not is_limit and amount.value <= PAGE and not _BEFORE_HOTELS.isdisjoint(lead_in):
        return None  # "book 1" comes too early, but is no answer to the question asked
    said = parse.scan.words[clause.start : clause.stop]
    if not WORDS["money"].isdisjoint(said):
        return "budget"
    answers_distance = parse.topic == "distance" and (is_short or not (amount.bound or amount.low))
    if answers_distance or "distance" in said[: amount.stop - clause.start]:
        return "distance"
    if is_limit or (is_priced and (amount.bound or amount.low)):
        return "budget"
    if parse.topic == "budget":  # "We land at 9" is a remark.
        return None if any_strange(lead_in) and amount.value > 0 and not is_priced else "budget"
    if "budget" not in parse.wishes.answered:  # "Aug 3-9, 700, suite"
        return "budget" if is_priced and parse.changes and not lead_in else None
    is_led_up_to = (lead_in or parse.state.step == "review") and _BEFORE_A_NEW_BUDGET.issuperset(lead_in)
    return "budget" if is_priced and is_led_up_to else None  # "make it 600"


def _read_party(parse: ParseState, amounts: Sequence[Amount]) -> None:
    if people := [it for it in amounts if it.unit in (None, "people") and it.value == int(it.value)]:
        parse.party = take_party(parse, [amount.start for amount in people])
        parse.gave_up |= parse.party is None
        parse.scan.consume(*people)


def _read_budget(parse: ParseState, amounts: Sequence[Amount], *, is_partial: bool) -> None:
    scan, currency = parse.scan, parse.inventory.tariff.currency
    is_nightly, clause = any(amount.nightly for amount in amounts), parse.clause(amounts[0].start)
    measures = RULES["measures"].find(scan)
    in_all = [
        measure
        for measure in measures
        if measure.value == "in_all" and (measure.start in clause or not is_nightly)
    ]
    is_foreign = any(currency not in sign.value and sign.start not in scan.consumed for sign in parse.signs)
    for amount in amounts:
        amount.explain(scan)
    wanted = [
        amount for amount in amounts if amount.bound or amount.low or not parse.take_negation(amount.start)
    ]
    bounds = _bounds(parse, wanted)
    if is_foreign:
        parse.clarify("other_currency")
    elif in_all:
        scan.consume(*in_all)
        parse.clarify("nightly_budget")
    elif is_partial or not bounds or any(measure.value == "other" for measure in measures):
        parse.give_up("unclear_budget")
    else:
        parse.changes |= {f"{end}_nightly": _as_meant(value, currency) for end, value in bounds.items()}


def _bounds(parse: ParseState, amounts: Sequence[Amount]) -> dict[str, Decimal]:
    """Empty where the amounts contradict each other, and were not said as a correction."""
    bounds: dict[str, Decimal] = {}
    for amount in amounts:
        said = _ends_of(parse, amount)
        differs = any(bounds.get(end, value) != value for end, value in said.items())
        if not said or (differs and not parse.says(WORDS["second_thoughts"])):
            return {}
        bounds |= said
    return bounds


def _ends_of(parse: ParseState, amount: Amount) -> dict[str, Decimal]:
    known = {"min": parse.wishes.min_nightly, "max": parse.wishes.max_nightly}
    old = {end: money.amount for end, money in known.items() if money is not None}
    end, _, change = amount.bound.partition(" ")
    if amount.low is not None:
        moved = [end for end, value in old.items() if value == amount.low]
        if moved and "from" in parse.said and parse.says(WORDS["altering"]):  # "raise it from 500 to 750"
            return {moved[-1]: amount.value}
        is_clipped = 0 < amount.low < 10 and amount.value >= 100  # "2-300"
        return {} if is_clipped else {"min": amount.low, "max": amount.value}
    if change:
        return {end: old[end] + (amount.value if change == "+" else -amount.value)} if end in old else {}
    return {"min" if end == "min" else "max": amount.value}


def _as_meant(value: Decimal, currency: str) -> Decimal:
    """Where a currency has no thousandths, "1.500" is fifteen hundred."""
    is_grouped = value.as_tuple().exponent == -3 and digits_of(currency) < 3 and value >= 1
    return Decimal(int(value * 1000)) if is_grouped and value * 100 == int(value * 100) else value


def _read_distances(parse: ParseState, amounts: Sequence[Amount], places: Sequence[Match[str]]) -> None:
    scan = parse.scan
    places = [place for place in places if not RULES["dismissed"].at(scan, place.stop)]
    scan.tag_each("@way", amounts)
    scan.tag_each("@place", places)
    for match in RULES["ways"].find(scan):
        amount = next(slot for slot in match.slots if isinstance(slot, Amount))
        own = [slot for slot in match.slots if slot is not amount]
        if len(amounts) == len(places) == 1 and _WAIVING.isdisjoint(parse.lead_in(places[0].start)):
            own = places  # "near the airport, within 5 miles"
        amount.explain(scan)
        scan.consume(*own)
        value = amount.value / 1000 if amount.unit == "metres" else amount.value
        value = in_miles(value) if (amount.unit or amounts[0].unit) in ("km", "metres") else value
        named = [place.value for place in own] if places else _implied_places(parse)
        if amount.unit == "minutes" or (amount.bound not in ("", "max", "about") and amount.low is None):
            parse.clarify("only_nearer")
        elif named or value < 0:
            parse.changes |= {f"{place}_miles": value for place in named or PLACES}
        else:
            parse.clarify("which_place", str(value))


def _implied_places(parse: ParseState) -> Sequence[str]:
    if parse.says(("both", "each", "either")):
        return PLACES
    if near := (parse.state.asked and parse.state.asked.place) or parse.wishes.near:
        return (near,)
    limited = [place for place in PLACES if getattr(parse.wishes, f"{place}_miles") is not None]
    return limited if len(limited) == 1 else ()
