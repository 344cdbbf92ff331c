"""The room and the amenities in a message: wanted, dropped or swapped."""

from collections.abc import Sequence

from frontdesk.flows.english.cues import any_negation, is_negated
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.words.lexicon import Meaning
from frontdesk.flows.hotel.words.vocabulary import RULES, WORDS, any_strange
from frontdesk.flows.text.words import Match, Scan

Mention = Match[Meaning]

_MOST_MENTIONS = 30


def find_features(parse: ParseState) -> tuple[list[Mention], list[Mention]]:
    """The rooms and the amenities mentioned. Nothing is consumed but idioms."""
    scan, inventory = parse.scan, parse.inventory
    RULES["idioms"].take(scan)
    rooms = inventory.rooms.phrases.find(scan)[:_MOST_MENTIONS]
    amenities = inventory.amenities.phrases.find(scan)[:_MOST_MENTIONS]
    parse.features = [*rooms, *amenities]
    # Of two readings of the same words, the catalog's own wins, then the longer: a "garden suite".
    rooms = [
        room
        for room in rooms
        if all(_weight(amenity) <= _weight(room) for amenity in _rivals(room, amenities))
    ]
    return rooms, [amenity for amenity in amenities if not _rivals(amenity, rooms)]


def _rivals(mention: Mention, others: Sequence[Mention]) -> list[Mention]:
    return [other for other in others if mention.start < other.stop and other.start < mention.stop]


def _weight(mention: Mention) -> tuple[bool, int]:
    return bool(mention.value.entries), mention.stop - mention.start


def read_position(parse: ParseState) -> None:
    """To a question that lists its options: "the second", "the last one", "either"."""
    scan, asked, topic = parse.scan, parse.state.asked, parse.topic
    options = (asked and asked.options) or (tuple(parse.inventory.tariff.rooms) if topic == "room" else ())
    takes_any = parse.says(("either", "any", "whichever")) and len(scan.words) <= 4 and not any_negation(scan)
    if options and topic == "amenities" and takes_any:
        # A search cannot ask for one of two, and waiving both would offer hotels with neither.
        hotels = parse.inventory.hotels
        scan.consume(range(len(scan.words)))
        parse.changes["add"] = (
            max(options, key=lambda amenity: sum(amenity in it.amenities for it in hotels)),
        )
        return
    said = RULES["position"].at(scan, len(scan.consumed)) if options else None
    if not said or said.stop < len(scan.words):
        return
    place = said.slots[0].whole if said.slots else len(options)
    if 0 < place <= len(options):
        scan.consume(range(len(scan.words)))
        parse.changes |= {"room": options[place - 1]} if topic == "room" else {"add": (options[place - 1],)}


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
        parse.changes["room"] = rooms[0]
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
    matches = RULES["amenities"].find(scan)
    rules = {mention: match.value for match in matches for mention in match.slots}
    scan.consume(*(match for match in matches if match.value != "said"))  # with any negation of their own
    # In "no pool and swap wifi for a gym", the verb ends the negation.
    swapped_in = {match.stop + article for match in matches if match.value == "drop" for article in (0, 1)}
    negated = [rule for rule in rules if is_negated(scan, rule.start) and rule.start not in swapped_in]
    scan.consume(*matches)
    for mention, rule in rules.items():
        if rule == "drop" or (rule != "keep" and mention in negated):
            parse.take_negation(mention.start)
            parse.extend("drop", *mention.value.entries)
        elif _follows_a_loose_verb(parse, mention):
            parse.clarify("change", "amenities")
        else:
            _add(parse, mention.value, mentions)
    replaces_all = any(match.value == "only" for match in matches) and not parse.says(("add", "also", "too"))
    if replaces_all and "add" in parse.changes and "drop" not in parse.changes and parse.wishes.amenities:
        parse.extend(
            "drop", *(amenity for amenity in parse.wishes.amenities if amenity not in parse.changes["add"])
        )
    if parse.topic == "amenities" and _lists_something_strange(scan):
        parse.clarify("strange_amenity")
    parse.explain(WORDS["amenity_talk"])


def _follows_a_loose_verb(parse: ParseState, mention: Mention) -> bool:
    """In "skip that silly spa", no rule explains the verb, and the spa is hardly wanted."""
    left = set(range(parse.clause(mention.start).start, mention.start)) - parse.scan.consumed
    return any(parse.scan.words[index] in WORDS["taking_away"] for index in left)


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
