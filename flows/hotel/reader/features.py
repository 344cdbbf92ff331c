"""The room and the amenities in a message: wanted, dropped or swapped."""

from collections.abc import Sequence

from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.hotel.reader import vocabulary
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.hotel.reader.lexicon import Meaning
from frontdesk.flows.text.words import Match, Phrases, Scan, word_set

Mention = Match[Meaning]

_MOST_MENTIONS = 30
_VERBS = Phrases.of(
    {
        "drop": ",".join([*vocabulary.DROPPING, "get rid of, take off, take out, leave out, never mind"]),
        "add": "add, keep, plus, also, include, but, just, only, and i, and we",
        "insist": "not do without, not live without, not go without, not stay without, not forget",
        "swap": "swap, replace, change, switch, trade, exchange",
    }
)
_TAKEN_AWAY = Phrases.of({True: "off, optional, can go, not essential"})
_SWAPPED_FOR = word_set("for with to by")
_ALONE = word_set("only just instead")
_FILLING = word_set("is are really")
_BY_PRICE = Phrases.of({min: "cheapest, smallest, least expensive", max: "biggest, largest"})
_POSITIONS = Phrases.of(
    {0: "first, 1st, former", 1: "second, 2nd", 2: "third, 3rd", 3: "fourth, 4th", -1: "last, latter"}
)
_AROUND_A_POSITION = vocabulary.COURTESY | word_set("the one option room i we will would like want take have")


def find_features(hearing: Hearing) -> tuple[list[Mention], list[Mention]]:
    """The rooms and the amenities mentioned. Nothing is consumed but idioms."""
    scan, inventory = hearing.scan, hearing.inventory
    scan.take(vocabulary.IDIOMS)
    rooms, amenities = (one.find(scan)[:_MOST_MENTIONS] for one in (inventory.rooms, inventory.amenities))
    rooms = [room for room in rooms if not any(_outweighs(other, room) for other in amenities)]
    return rooms, [one for one in amenities if not any(_overlap(room, one) for room in rooms)]


def _overlap(one: Mention, other: Mention) -> bool:
    return one.start < other.stop and other.start < one.stop


def _outweighs(one: Mention, other: Mention) -> bool:
    """Of two readings of the same words, the catalog's own wins, then the longer: a "garden suite"."""
    ours, theirs = ((bool(it.value.entries), it.stop - it.start) for it in (one, other))
    return _overlap(one, other) and ours > theirs


def take_features(hearing: Hearing, mentions: Sequence[Mention]) -> list[Mention]:
    """Those whose words no hotel's name or date has taken."""
    scan = hearing.scan
    free = [one for one in mentions if scan.consumed.isdisjoint(range(one.start, one.stop))]
    scan.consume(*free)
    return free


def guess_features(hearing: Hearing) -> tuple[list[Mention], list[Mention]]:
    """The same, from parts of names and slips of the finger."""
    scan, inventory = hearing.scan, hearing.inventory
    if vocabulary.EVERYDAY.issuperset(scan.left()):
        return [], []
    rooms, amenities = inventory.rooms.guess(scan), inventory.amenities.guess(scan)
    hearing.guessed |= bool(rooms or amenities)
    return rooms, amenities


def hear_position(hearing: Hearing) -> None:
    """To a question that lists its options: "the second", "the last one"."""
    scan, asked, topic = hearing.scan, hearing.state.asked, hearing.topic
    options = (asked and asked.options) or (tuple(hearing.inventory.tariff.rooms) if topic == "room" else ())
    positions = scan.find(_POSITIONS) if options else []
    if len(positions) != 1 or (place := positions[0]).value >= len(options):
        return
    if _AROUND_A_POSITION.issuperset(set(scan.left()) - {scan.words[place.start]}):
        scan.consume(range(len(scan.words)))
        option = options[place.value]
        hearing.changes |= {"room": option} if topic == "room" else {"add": (option,)}


def hear_room(hearing: Hearing, mentions: Sequence[Mention]) -> None:
    if not mentions and hearing.topic == "room":
        factors = hearing.inventory.tariff.rooms
        for extreme in hearing.scan.take(_BY_PRICE):
            hearing.changes["room"] = extreme.value(factors, key=factors.__getitem__)
    if not mentions and hearing.topic == "room" and len(hearing.scan.words) == 1:
        mentions = hearing.inventory.rooms.find(Scan(f"{hearing.scan.words[0]} beds"))  # a bare "2"
        mentions = [one for one in mentions if one.value.entries]
        hearing.scan.consume(range(len(mentions)))
    starts = {mention.start for mention in mentions}
    heads = [mention for mention in mentions if mention.stop not in starts]  # a "king suite" is a suite
    wanted = [mention.value for mention in heads if not hearing.take_negation(mention.start)]
    rooms = list(dict.fromkeys(room for meaning in wanted for room in meaning.entries))
    if len(wanted) > 1 and len(rooms) > 1 and hearing.wishes.room in rooms and "or" not in hearing.said:
        rooms.remove(hearing.wishes.room)  # "from a suite to two beds"
    if len(rooms) == 1:
        hearing.changes["room"] = rooms[0]
    elif rooms:
        hearing.raise_point("which_room", *rooms)
    elif wanted:
        hearing.raise_point("unknown_room", wanted[0].label)
    elif any(hearing.wishes.room in mention.value.entries for mention in heads):
        hearing.raise_point("change", "room")


def hear_amenities(hearing: Hearing, mentions: Sequence[Mention]) -> None:
    if not mentions:
        return
    verbs = hearing.scan.find(_VERBS)
    unwanted = [_is_unwanted(hearing, mention, mentions, verbs) for mention in mentions]
    for mention, is_unwanted in zip(mentions, unwanted, strict=True):
        entries = mention.value.entries
        if is_unwanted:
            hearing.take_negation(mention.start)
            hearing.extend("drop", *entries)
        elif len(entries) == 1:
            hearing.extend("add", *entries)
        elif not entries:
            hearing.raise_point("unknown_amenity", mention.value.label)
        elif not any(other.value.entries == (entry,) for other in mentions for entry in entries):
            hearing.raise_point("which_amenity", *entries)
    if (
        "add" in hearing.changes
        and hearing.wishes.amenities
        and _replaces_all(hearing, mentions, any(unwanted))
    ):
        hearing.extend(
            "drop", *(one for one in hearing.wishes.amenities if one not in hearing.changes["add"])
        )
    if hearing.topic == "amenities" and _lists_something_strange(hearing):
        hearing.raise_point("strange_amenity")
    hearing.guessed |= "or" in hearing.said and "add" in hearing.changes
    hearing.scan.consume(*verbs)
    hearing.explain(word_set("anymore longer"))


def _is_unwanted(
    hearing: Hearing, mention: Mention, mentions: Sequence[Mention], verbs: Sequence[Match[str]]
) -> bool:
    scan = hearing.scan
    if _is_dismissed(hearing, mention):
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
        governs = first.start in hearing.clause(verb.start) and scan.consumed.isdisjoint(
            range(verb.stop, first.start)
        )
        return governs and {".", ";", "i", "we", "with", "for", "get"}.isdisjoint(between)
    is_swapped_out = not _SWAPPED_FOR.isdisjoint(scan.words[mention.stop : mentions[-1].start])
    return is_swapped_out and _SWAPPED_FOR.isdisjoint(between)


def _is_dismissed(hearing: Hearing, mention: Mention) -> bool:
    """As in "parking is not needed"."""
    scan, index = hearing.scan, mention.stop
    while scan.word(index) in _FILLING:
        index += 1
    if dismissal := scan.at(vocabulary.INDIFFERENCE, index) or scan.at(_TAKEN_AWAY, index):
        scan.consume(dismissal)
    return dismissal is not None


def _replaces_all(hearing: Hearing, mentions: Sequence[Mention], drops_some: bool) -> bool:
    lead_in = hearing.lead_in(mentions[0].start)
    if drops_some or not {"add", "also", "too"}.isdisjoint(hearing.said):
        return False
    is_set_anew = "amenities" in lead_in and not {"to", "be"}.isdisjoint(
        lead_in[lead_in.index("amenities") :]
    )
    return is_set_anew or not _ALONE.isdisjoint((*lead_in, hearing.scan.word(mentions[-1].stop)))


def _lists_something_strange(hearing: Hearing) -> bool:
    """As in "wifi and a llama"."""
    scan = hearing.scan
    left = scan.left()
    return len(left) <= 4 and any(
        word in left
        and word not in vocabulary.EVERYDAY
        and word.isalpha()
        and (scan.word(index - 1) in ("a", "an", "and", ",") or scan.word(index + 1) == "and")
        for index, word in enumerate(scan.words)
    )
