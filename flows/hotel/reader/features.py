"""The room and the amenities in a message: wanted, dropped or swapped."""

from collections.abc import Sequence
from operator import attrgetter

from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.hotel.reader.lexicon import Meaning
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.reader.vocabulary import EVERYDAY, RULES, WORDS
from frontdesk.flows.text.words import Match, Scan, word_set

Mention = Match[Meaning]

_MOST_MENTIONS = 30
_SWAPPED_FOR = word_set("for with to by")
_ALONE = word_set("only just instead")
_FILLING = word_set("is are really")


def find_features(parse: ParseState) -> tuple[list[Mention], list[Mention]]:
    """The rooms and the amenities mentioned. Nothing is consumed but idioms."""
    scan, inventory = parse.scan, parse.inventory
    RULES["idioms"].take(scan)
    rooms, amenities = (
        inventory.rooms.find(scan)[:_MOST_MENTIONS],
        inventory.amenities.find(scan)[:_MOST_MENTIONS],
    )
    if not (rooms and amenities):
        return rooms, amenities
    rooms = [room for room in rooms if not any(_outweighs(other, room) for other in amenities)]
    return rooms, [one for one in amenities if not any(_overlap(room, one) for room in rooms)]


def _overlap(one: Mention, other: Mention) -> bool:
    return one.start < other.stop and other.start < one.stop


def _outweighs(one: Mention, other: Mention) -> bool:
    """Of two readings of the same words, the catalog's own wins, then the longer: a "garden suite"."""
    ours, theirs = ((bool(it.value.entries), it.stop - it.start) for it in (one, other))
    return _overlap(one, other) and ours > theirs


def take_features(parse: ParseState, mentions: Sequence[Mention]) -> list[Mention]:
    """Those whose words no hotel's name or date has taken."""
    scan = parse.scan
    free = [one for one in mentions if scan.consumed.isdisjoint(range(one.start, one.stop))]
    scan.consume(*free)
    return free


def with_typos(
    parse: ParseState, rooms: list[Mention], amenities: list[Mention]
) -> tuple[list[Mention], list[Mention]]:
    """Add those that are misspelt, or named in part."""
    scan, inventory, start = parse.scan, parse.inventory, attrgetter("start")
    if EVERYDAY.issuperset(scan.left()):
        return rooms, amenities
    rooms = sorted([*rooms, *inventory.rooms.guess(scan)], key=start)
    return rooms, sorted([*amenities, *inventory.amenities.guess(scan)], key=start)


def read_position(parse: ParseState) -> None:
    """To a question that lists its options: "the second", "the last one"."""
    scan, asked, topic = parse.scan, parse.state.asked, parse.topic
    options = (asked and asked.options) or (tuple(parse.inventory.tariff.rooms) if topic == "room" else ())
    positions = RULES["positions"].find(scan) if options else []
    if len(positions) != 1 or int((place := positions[0]).value) >= len(options):
        return
    if WORDS["position_talk"].issuperset(set(scan.left()) - {scan.words[place.start]}):
        scan.consume(range(len(scan.words)))
        option = options[int(place.value)]
        parse.changes |= {"room": option} if topic == "room" else {"add": (option,)}


def read_room(parse: ParseState, mentions: Sequence[Mention]) -> None:
    if not mentions and parse.topic != "room":
        return
    if not mentions:
        factors = parse.inventory.tariff.rooms
        for extreme in RULES["room_by_price"].take(parse.scan):
            parse.changes["room"] = (min if extreme.value == "least" else max)(
                factors, key=factors.__getitem__
            )
    if not mentions and len(parse.scan.words) == 1:
        mentions = parse.inventory.rooms.find(Scan(f"{parse.scan.words[0]} beds"))  # a bare "2"
        mentions = [one for one in mentions if one.value.entries]
        parse.scan.consume(range(len(mentions)))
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
    if not mentions:
        return
    verbs = RULES["amenity_verbs"].find(parse.scan)
    unwanted = [_is_unwanted(parse, mention, mentions, verbs) for mention in mentions]
    for mention, is_unwanted in zip(mentions, unwanted, strict=True):
        entries = mention.value.entries
        if is_unwanted:
            parse.take_negation(mention.start)
            parse.extend("drop", *entries)
        elif len(entries) == 1:
            parse.extend("add", *entries)
        elif not entries:
            parse.clarify("unknown_amenity", mention.value.label)
        elif not any(other.value.entries == (entry,) for other in mentions for entry in entries):
            parse.clarify("which_amenity", *entries)
    if "add" in parse.changes and parse.wishes.amenities and _replaces_all(parse, mentions, any(unwanted)):
        parse.extend("drop", *(one for one in parse.wishes.amenities if one not in parse.changes["add"]))
    if parse.topic == "amenities" and _lists_something_strange(parse):
        parse.clarify("strange_amenity")
    parse.scan.consume(*verbs)
    parse.explain(word_set("anymore longer"))


def _is_unwanted(
    parse: ParseState, mention: Mention, mentions: Sequence[Mention], verbs: Sequence[Match[str]]
) -> bool:
    scan = parse.scan
    if _is_dismissed(parse, mention):
        return True
    verb = next((verb for verb in reversed(verbs) if verb.stop <= mention.start), None)
    negation = negation_of(scan, mention.start)
    if verb and (
        verb.value == "insist" or (verb.value == "drop" and negation and negation.start < verb.start)
    ):
        return False
    if negation and not (verb and verb.start > negation.start and scan.word(verb.start - 1) == "and"):
        return True
    if verb is None or verb.value == "add":
        return False
    between = scan.words[verb.stop : mention.start]
    if verb.value == "drop":
        # "Drop wifi, parking and the spa" runs on. "Drop the budget, a spa" does not.
        first = next(one for one in mentions if one.start >= verb.stop)
        governs = first.start in parse.clause(verb.start) and scan.consumed.isdisjoint(
            range(verb.stop, first.start)
        )
        return governs and {".", ";", "i", "we", "with", "for", "get"}.isdisjoint(between)
    is_swapped_out = not _SWAPPED_FOR.isdisjoint(scan.words[mention.stop : mentions[-1].start])
    return is_swapped_out and _SWAPPED_FOR.isdisjoint(between)


def _is_dismissed(parse: ParseState, mention: Mention) -> bool:
    """As in "parking is not needed"."""
    scan, index = parse.scan, mention.stop
    while scan.word(index) in _FILLING:
        index += 1
    if dismissal := RULES["indifference"].at(scan, index) or RULES["taken_away"].at(scan, index):
        scan.consume(dismissal)
    return dismissal is not None


def _replaces_all(parse: ParseState, mentions: Sequence[Mention], drops_some: bool) -> bool:
    lead_in = parse.lead_in(mentions[0].start)
    if drops_some or not {"add", "also", "too"}.isdisjoint(parse.said):
        return False
    is_set_anew = "amenities" in lead_in and not {"to", "be"}.isdisjoint(
        lead_in[lead_in.index("amenities") :]
    )
    return is_set_anew or not _ALONE.isdisjoint((*lead_in, parse.scan.word(mentions[-1].stop)))


def _lists_something_strange(parse: ParseState) -> bool:
    """As in "wifi and a llama"."""
    scan = parse.scan
    left = scan.left()
    return len(left) <= 4 and any(
        word in left
        and word not in EVERYDAY
        and word.isalpha()
        and (scan.word(index - 1) in ("a", "an", "and", ",") or scan.word(index + 1) == "and")
        for index, word in enumerate(scan.words)
    )
