"""The room and the amenities in a message: wanted, dropped or swapped."""

from collections.abc import Sequence

from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.english.numbers import Number
from frontdesk.flows.hotel.commands import Either
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.words.lexicon import Meaning
from frontdesk.flows.hotel.words.vocabulary import RULES, WORDS, any_strange
from frontdesk.flows.text.words import Match, Scan, Span

Mention = Match[Meaning]

_MOST_MENTIONS = _MOST_ROOMS = 30
_AROUND_A_POSITION = WORDS["choice_talk"] | {"have", "take"}


def find_features(parse: ParseState) -> tuple[list[Mention], list[Mention]]:
    """The rooms and the amenities mentioned. Nothing is consumed but idioms."""
    scan, inventory = parse.scan, parse.inventory
    RULES["idioms"].take(scan)
    rooms = [_without_count(parse, room) for room in inventory.rooms.phrases.find(scan)[:_MOST_MENTIONS]]
    amenities = inventory.amenities.phrases.find(scan)[:_MOST_MENTIONS]
    parse.features = [*rooms, *amenities]
    # Of two readings of the same words, the catalog's own wins, then the longer: a "garden suite".
    rooms = [
        room
        for room in rooms
        if all(_weight(amenity) <= _weight(room) for amenity in _rivals(room, amenities))
    ]
    return rooms, [amenity for amenity in amenities if not _rivals(amenity, rooms)]


def _without_count(parse: ParseState, room: Mention) -> Mention:
    """To ask for "two queens" is to ask for one room, but "two queen rooms" are two."""
    scan, starts = parse.scan, {number.start for number in parse.numbers}
    is_counted = room.start in starts and room.start - 1 not in starts
    if is_counted and scan.word(room.stop) in ("rooms", "suites"):
        return parse.inventory.rooms.phrases.at(scan, room.start + 1) or room
    return room


def _rivals(mention: Span, others: Sequence[Mention]) -> list[Mention]:
    return [other for other in others if mention.start < other.stop and other.start < mention.stop]


def _weight(mention: Mention) -> tuple[bool, int]:
    return bool(mention.value.entries), mention.stop - mention.start


def read_position(parse: ParseState) -> None:
    """To a question that lists its options: "the second", "the last one", "either"."""
    scan, asked, topic = parse.scan, parse.state.asked, parse.topic
    options = (asked and asked.options) or (tuple(parse.inventory.tariff.rooms) if topic == "room" else ())
    place = next((number.whole or 0 for number in parse.numbers if number.ordinal), 0)
    rest = [word for word in scan.left() if word not in _AROUND_A_POSITION]
    chosen = options[-1:] if rest == ["last"] else options[place - 1 : place] if len(rest) == 1 else ()
    if topic == "amenities" and options and RULES["whichever"].parse(scan.words):
        scan.consume(range(len(scan.words)))
        parse.extend("either", Either(options))
    elif len(chosen) == 1:
        scan.consume(range(len(scan.words)))
        parse.changes |= {"room": chosen[0]} if topic == "room" else {"add": chosen}


def read_room_count(parse: ParseState, mentions: Sequence[Mention]) -> None:
    """The number in "two suites" is neither a hotel's nor a party's."""
    scan = parse.scan
    scan.tag_each("@room", mentions)
    scan.tag_each("@rooms", (room for room in mentions if scan.quote(room).lower().endswith("s")))
    scan.tag_each("@asked", parse.numbers if parse.topic == "rooms" and len(parse.numbers) == 1 else ())
    if not parse.state.results:  # where "2 suite" cannot be the suite of hotel 2
        scan.tag_each(
            "@unlisted", (it for it in parse.numbers if scan.word(it.start - 1) not in ("for", "of"))
        )
    elif RULES["comparing"].find(scan):
        return
    now, counts, is_mixed = parse.wishes.rooms, [], RULES["mixed_rooms"].find(scan)
    for match in RULES["room_counts"].find(scan):
        numbers = [slot for slot in match.slots if isinstance(slot, Number)]
        is_in_a_name = any(_rivals(number, mentions) for number in numbers)  # "two queens" are one room
        if is_in_a_name or match.value == "other" or any(number.value > _MOST_ROOMS for number in numbers):
            continue
        said = (numbers[0].whole or 0) if numbers else 1
        counted = {"two": 2, "more": now + said, "fewer": now - said, "vague": None}.get(match.value, said)
        counts += [] if parse.take_negation(match.start) else [counted]
        named = {at for mention in mentions for at in range(mention.start, mention.stop)}
        scan.consumed |= set(range(match.start, match.stop)) - named
    if len(counts) > 1 and parse.says(WORDS["altering"]) and now in counts:
        counts.remove(now)  # "change two suites to three suites"
    if is_mixed:
        scan.consume(*is_mixed)
        parse.clarify("one_type")
    elif None in counts or len(set(counts)) > 1:
        parse.clarify("change", "rooms")
    elif counts and (counts[0] != now or now > 1 or parse.topic == "rooms"):
        parse.changes["rooms"] = counts[0]


def read_room(parse: ParseState, mentions: Sequence[Mention]) -> None:
    scan, factors = parse.scan, parse.inventory.tariff.rooms
    if not mentions and parse.topic == "room":
        for extreme in RULES["room_by_price"].take(scan):
            choose = min if extreme.value == "least" else max
            parse.changes["room"] = choose(factors, key=factors.__getitem__)
        if len(scan.words) == 1:  # a bare "2"
            as_beds = parse.inventory.rooms.phrases.find(Scan(f"{scan.words[0]} beds"))
            mentions = [amenity for amenity in as_beds if amenity.value.entries]
            scan.consume(range(len(mentions)))
    if not mentions:
        return
    starts = {mention.start for mention in mentions}
    heads = [mention for mention in mentions if mention.stop not in starts]  # a "king suite" is a suite
    wanted = [mention.value for mention in heads if not parse.take_negation(mention.start)]
    rooms = list(dict.fromkeys(room for meaning in wanted for room in meaning.entries))
    if len(wanted) > 1 and len(rooms) > 1 and parse.wishes.room in rooms and "or" not in parse.said:
        rooms.remove(parse.wishes.room)  # "from a suite to two beds"
    if len(rooms) == 1:
        parse.changes |= {} if parse.points and rooms == [parse.wishes.room] else {"room": rooms[0]}
    elif rooms:
        parse.clarify("which_room", *rooms)
    elif wanted:
        parse.clarify("unknown_room", wanted[0].label)
    elif any(parse.wishes.room in mention.value.entries for mention in heads):
        parse.clarify("change", "room")


def read_amenities(parse: ParseState, mentions: Sequence[Mention]) -> None:
    scan = parse.scan
    scan.consumed.difference_update(*(range(mention.start, mention.stop) for mention in mentions))
    scan.tag_each("@amenity", mentions)
    matches, alternatives = RULES["amenities"].find(scan), RULES["alternatives"].find(scan)
    rules = {mention: match.value for match in matches for mention in match.slots}
    scan.consume(*(match for match in matches if match.value != "said"))  # with any negation of their own
    # In "no pool and swap wifi for a gym", the verb ends the negation.
    swapped_in = {match.stop + article for match in matches if match.value == "drop" for article in (0, 1)}
    negated = [rule for rule in rules if is_negated(scan, rule.start) and rule.start not in swapped_in]
    scan.consume(*matches)
    wanted = []
    for mention, rule in rules.items():
        if rule == "drop" or (rule != "keep" and mention in negated):
            parse.take_negation(mention.start)
            parse.extend("drop", *mention.value.entries)
        elif WORDS["taking_away"].intersection(parse.lead_in(mention.start), scan.left()):
            parse.clarify("change", "amenities")  # "skip that silly spa"
        else:
            wanted.append(mention)
    for group in (match for match in alternatives if set(match.slots) <= set(wanted)):
        scan.consume(group)
        entries = tuple(entry for mention in group.slots for entry in mention.value.entries)
        parse.extend("either", *[Either(entries)] * bool(entries))
        wanted = [mention for mention in wanted if mention not in group.slots or not mention.value.entries]
    for mention in wanted:
        _add(parse, mention.value, mentions)
    replaces_all = any(match.value == "only" for match in matches) and not parse.says(("add", "also", "too"))
    if replaces_all and parse.is_given("amenities") and "drop" not in parse.changes and parse.wishes.wanted:
        parse.extend("drop", *(it for it in parse.wishes.wanted if it not in parse.changes.get("add", ())))
    if parse.topic == "amenities" and _lists_something_strange(scan):
        parse.clarify("strange_amenity")
    parse.explain(WORDS["amenity_talk"] | ({"or", "nor"} if negated else set()))


def _add(parse: ParseState, meaning: Meaning, mentions: Sequence[Mention]) -> None:
    if len(meaning.entries) == 1:
        parse.extend("add", *meaning.entries)
    elif not meaning.entries:
        parse.clarify("unknown_amenity", meaning.label)
    elif not any(other.value.entries == (entry,) for other in mentions for entry in meaning.entries):
        parse.clarify("which_amenity", *meaning.entries)


def _lists_something_strange(scan: Scan) -> bool:
    """As in "wifi and a llama"."""
    left, padded = scan.left(), ("", *scan.words, "")
    around = zip(padded, scan.words, padded[2:], strict=False)
    listed = {word for before, word, after in around if before in ("a", "an", "and", ",") or after == "and"}
    return len(left) <= 4 and any_strange(listed.intersection(left))
