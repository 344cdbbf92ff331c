"""Reading a request to return goods: which items, how many, and why."""

from collections.abc import Iterator, Sequence
from typing import Literal

from attrs import evolve

from frontdesk.domain.currencies import SIGN_CHARACTERS
from frontdesk.domain.policy import REASONS, Reason
from frontdesk.flows.engine.commands import Aside, Decline, Reading
from frontdesk.flows.english.cues import negation_of
from frontdesk.flows.support.jobs.questions import Ask
from frontdesk.flows.support.jobs.return_items import Item, ReturnItems
from frontdesk.flows.support.reader.parsing import Mention, Message
from frontdesk.flows.support.reader.vocabulary import DETERMINERS, PARTS, PLAIN, RANKS, SHORT_REASONS, Cue
from frontdesk.flows.support.shop import UNCOUNTED
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Match, Scan, one_edit_apart, word_set

Count = int | Literal["both", "all"]

_COUNTS: dict[str, Count] = {"both": "both", "all": "all", "a": 1, "an": 1, "single": 1, "another": 1}
_COUNTS |= dict.fromkeys(word_set("half some few several most"), UNCOUNTED)
_LONGEST_BARE = 2  # uncommon words beside an item's name; with more, it is about something else
_LARGEST_LOOSE = 20  # a larger number that stands by no item is a price or the like
_LARGEST_COUNT = 10**6
_UNITS = word_set("pair pairs unit units piece pieces x × of")
_AFTER_A_NUMBER = _UNITS | word_set("the my these those remaining more")
_AFTER_A_COUNT = _UNITS | word_set("is are was were has have please too arrived came instead back because")
_NOT_BEFORE_A_COUNT = word_set("the this that which new different other each no size at after in").union(
    SIGN_CHARACTERS
)
_BEFORE_THOSE_THAT_STAY = Grammar({True: "all but | except [for] | keep | keeping | only (need | needed)"})
_IN_A_LIST = DETERMINERS | _UNITS | word_set(", and & + plus with as well also along together one two three")
_LINKS = word_set("is are was were has have got just so very all")
_TAKES_AN_OBJECT = word_set("need want like use hate dislike for")
_TYPOS: dict[str, Reason] = dict.fromkeys(("damaged", "broken", "cracked", "defective", "faulty"), "damaged")
_TYPOS |= {"small": "too_small", "tight": "too_small", "large": "too_large", "loose": "too_large"}
_ASKS = (Cue.RETURN, Cue.WHAT_IF, Cue.COMPLAINT, Cue.OWN_FAULT)
_UNDERSTOOD = (Cue.RETURN, Cue.WHAT_IF, Cue.COMPLAINT, Cue.MAY_I, Cue.CHANGED_MIND, *REASONS)
_SELECTS = (Cue.ALSO, Cue.ONLY, Cue.EVERYTHING, Cue.THE_OTHER)


def read_return(message: Message) -> Reading:
    """A return, a change to the one under way, or a question about what one would come to."""
    situation = message.situation
    mentions, reasons = _mentions(message), reasons_in(message)
    kept = [mention for mention in mentions if _is_kept(message, mention, mentions)]
    message.scan.consume(*filter(None, [negation_of(message.scan, mention.start) for mention in kept]))
    wanted = [mention for mention in mentions if mention.lines and mention not in kept]
    things = [mention for mention in wanted if not message.is_place(mention.start)]
    wanted = things if things or situation.items else wanted
    only_asks = message.only_asks()
    goes_on = (kept or message.has(Cue.RETURN, Cue.ONLY)) if wanted else kept and message.has(Cue.EVERYTHING)
    if (kept or message.has(Cue.KEEP, Cue.RETRACT)) and not goes_on:
        return Reading() if only_asks else _withdrawal(message, kept)

    items = _items(message, wanted, kept, reasons)
    unknown = any(not mention.lines for mention in mentions) or _names_something_else(message, wanted)
    is_named = any(item.line or item.among for item in items)
    if not is_named and (message.has(Cue.WHAT_IF) or (only_asks and reasons and situation.phase == "quote")):
        return Reading((Ask("fees"),), message.is_explained(Cue.WHAT_IF, Cue.RETURN, words=("cost",)))
    is_return = bool(reasons) or message.has(*_ASKS)
    says_nothing = items == (Item(),) and not (unknown and situation.unnamed)
    if says_nothing and (not is_return or situation.phase in ("quote", "cancelling")):
        return Reading()
    is_delivered = any(map(situation.order.delivery_of, situation.order.lines))
    is_bare = (
        is_delivered and not only_asks and len({*message.scan.left()} - PLAIN) < _LONGEST_BARE
    )  # "the jacket"
    if not (
        is_bare or is_return or situation.phase == "return" or (situation.phase == "quote" and not only_asks)
    ):
        return Reading()  # "is the jacket waterproof?"
    command = ReturnItems(_with_earlier_counts(message, items), unknown=unknown, only_asks=only_asks)
    is_answer = situation.phase in ("return", "quote")
    is_other_question = only_asks and not message.has(Cue.WHAT_IF)
    if (
        unknown
        or is_other_question
        or not (is_return or is_answer)
        or len(reasons) < len(message.find(*REASONS))
    ):
        return Reading((command,))
    words = {*(PARTS if reasons else ()), *(("send",) if "back" in message.scan.words else ())}
    cues = (*_UNDERSTOOD, *_SELECTS, *((Cue.KEEP, Cue.PRAISE) if kept else ()))
    return Reading((command,), message.is_explained(*cues, words=words))


def _mentions(message: Message) -> list[Mention]:
    """Items by name, by position in the list on show, or as "the other one"."""
    situation, mentions = message.situation, list(message.mentions)
    shown, asked = situation.candidates, situation.unnamed
    for listed in message.take_positions(
        len(shown), bare=bool(asked or not situation.items) and not mentions
    ):
        lines = frozenset(line.id for index, line in enumerate(shown) if index == listed.value)
        mentions.append(Mention(lines, listed.start, listed.stop))
    for other in message.find(Cue.THE_OTHER)[:1]:
        if all(negation_of(message.scan, mention.start) for mention in mentions):
            meant = {line for mention in mentions for line in mention.lines}
            meant = meant or {item.line for item in situation.items if item.line}
            partly = frozenset(line.id for line in situation.order.lines if line.returned and line.left)
            rest = frozenset(line.id for line in situation.order.lines if line.id not in meant)
            has_more = not mentions and any(line.id in meant and line.left > 1 for line in shown)
            if not has_more and (lines := rest if meant else partly):
                mentions.append(Mention(lines, other.start, other.stop, singular=True))
    among = asked.among if asked else ()
    mentions = [
        evolve(mention, lines=mention.lines.intersection(among) or mention.lines) for mention in mentions
    ]
    return sorted(mentions, key=lambda mention: mention.start)


def _is_kept(message: Message, mention: Mention, mentions: Sequence[Mention]) -> bool:
    """Whether an item is negated, or the cue nearest to it in its clause keeps or praises it."""
    if negation_of(message.scan, mention.start):
        return True
    cues = message.find(Cue.KEEP, Cue.RETRACT, Cue.PRAISE, Cue.RETURN, *REASONS)
    near = [cue for cue in cues if message.in_one_clause(cue, mention)]
    nearest = [other for other in near if other.start < mention.start][-1:] or near[:1]
    if nearest and nearest[0].value is Cue.PRAISE:  # "I love the jacket, but it is too big" returns it
        return len(mentions) > 1 or not message.has(Cue.RETURN, *REASONS)
    return any(match.value in (Cue.KEEP, Cue.RETRACT) for match in nearest)


def _withdrawal(message: Message, kept: Sequence[Mention]) -> Reading:
    """Give up what is under way, or those of its items that are named."""
    earlier = message.situation.items
    if not kept and any(message.names_other_thing(cue.stop) for cue in message.find(Cue.KEEP)):
        return Reading()  # "keep my subscription"
    if message.has(Cue.KEEP) and any(isinstance(number, int) for number in counts_of(message, ())[1]):
        return Reading()  # "keep one" does not say what goes back
    if not message.has(Cue.RETRACT) and (message.has(Cue.RETURN) or message.scan.word(0) == "yes"):
        return Reading()  # "I can't believe the jacket tore, refund it"
    if message.has(Cue.PRAISE) and not (earlier or message.has(Cue.KEEP, Cue.RETRACT)):
        return Reading((Aside("thanks"),))
    cues = (Cue.KEEP, Cue.RETRACT, Cue.PRAISE, Cue.CHANGED_MIND, Cue.EVERYTHING, Cue.ONLY, *REASONS)
    has_object = bool(earlier) or message.has(Cue.RETRACT)  # else "remove the hat" may be for another job
    return Reading((Decline(),), has_object and message.is_explained(*cues))


def reasons_in(message: Message) -> list[Match[Reason]]:
    scan, situation = message.scan, message.situation
    found: list[Match[Reason]] = []
    for cue in message.cues:
        if cue.value is Cue.CHANGED_MIND:
            found.append(Match("no_longer_needed", cue.start, cue.stop))
        elif not isinstance(cue.value, Cue) and _is_about_the_goods(message, cue):
            found.append(Match(cue.value, cue.start, cue.stop))
    if not found and situation.phase == "return" and not situation.unnamed:
        short = SHORT_REASONS.find(scan)
        words = [word for mention in short for word in scan.words[mention.start : mention.stop]]
        found = SHORT_REASONS.take(scan) if message.is_explained(Cue.ONLY, words=words) else []
    return found or [
        Match(reason, index, index + 1)
        for index, typed in enumerate(scan.words)
        if message.is_unknown(index) and not negation_of(scan, index)
        for word, reason in _TYPOS.items()
        if word[0] == typed[0] and one_edit_apart(typed, word)
        if reason == "damaged" or scan.word(index - 1) == "too"
    ]


def _is_about_the_goods(message: Message, cue: Match[Cue | Reason]) -> bool:
    """Neither "my phone is broken" nor "I don't want to say" is a reason for returning a shirt."""
    scan = message.scan
    if cue.value == "no_longer_needed" and scan.word(cue.stop - 1) in _TAKES_AN_OBJECT:
        return scan.word(cue.stop) != "to" and not message.names_other_thing(cue.stop)
    subject = cue.start - 1
    while scan.word(subject) in _LINKS:
        subject -= 1
    is_owned = scan.word(subject - 1) in ("my", "your", "our") and message.names_other_thing(subject)
    return not is_owned and scan.word(subject) not in ("website", "site", "app", "link", "page", "form")


def _names_something_else(message: Message, wanted: Sequence[Mention]) -> bool:
    """As in "return the tent", "the jacket and the tent" or "the tent is broken"."""
    scan = message.scan
    verbs = message.find(Cue.RETURN)
    places = [verb.stop for verb in verbs if not wanted or scan.word(verb.stop) in DETERMINERS]
    places += [
        mention.stop + 1
        for mention in wanted
        if scan.words[mention.stop : mention.stop + 2] == ("and", "the")
    ]
    if not wanted and not any(item.line for item in message.situation.items):
        places += [clause.start for clause in scan.clauses() if scan.words[clause.start] in ("the", "my")]
    return any(message.names_other_thing(index) for index in places)


def counts_of(message: Message, mentions: Sequence[Mention]) -> tuple[list[Count | None], list[Count]]:
    """The count beside each mention, and the counts that stand by none. Those that are used are consumed."""
    scan = message.scan
    found: list[Match[Count]] = [
        Match(
            number.whole if number.whole and 0 < number.whole < _LARGEST_COUNT else UNCOUNTED,
            number.start,
            number.stop,
        )
        for number in message.numbers
        if not number.ordinal
    ]
    found += [Match(_COUNTS[word], at, at + 1) for at, word in enumerate(scan.words) if word in _COUNTS]
    # "I don't need two" says how many are too many, and not how many go back.
    unwanted = {cue.stop for cue in message.find("no_longer_needed")}
    found = [
        Match(UNCOUNTED, match.start, match.stop)
        if match.start in unwanted and match.value != 1 and scan.word(match.stop) != "of"
        else match
        for match in found
    ]
    found = [match for match in found if scan.word(match.start - 1) != "not"]
    staying = {match.stop for match in _BEFORE_THOSE_THAT_STAY.find(Scan(scan.text))}
    if mentions and any(match.start in staying and isinstance(match.value, int) for match in found):
        return [UNCOUNTED] * len(mentions), []
    by_stop = {match.stop: match for match in found if match.start not in scan.consumed}
    counts = [_count_beside(message, mention, by_stop) for mention in mentions]
    loose = [
        mention
        for mention in by_stop.values()
        if scan.word(mention.start - 1) not in _NOT_BEFORE_A_COUNT
        and scan.word(mention.start) not in ("a", "an")
        if not (scan.word(mention.start) == "one" and message.is_unknown(mention.start - 1))  # "a red one"
        if scan.word(mention.stop) != "orders"
        if not (isinstance(mention.value, int) and mention.value > _LARGEST_LOOSE and mentions)
        if mention.value == "both"
        or scan.word(mention.stop) in _AFTER_A_COUNT
        or not scan.word(mention.stop).isalnum()
    ]
    if loose and not any(counts) and (len(mentions) <= 1 or isinstance(loose[-1].value, str)):
        scan.consume(loose[-1])
    return counts, [number.value for number in loose]


def _count_beside(message: Message, mention: Mention, by_stop: dict[int, Match[Count]]) -> Count | None:
    """As in "shirts x2" or "one of the two shirts", where the outermost count wins."""
    scan, index = message.scan, mention.start
    if scan.word(mention.stop) in ("x", "×", "*", "qty") and mention.stop + 2 in by_stop:
        scan.consume(range(mention.stop, mention.stop + 2))
        return by_stop.pop(mention.stop + 2).value
    if index not in by_stop and message.is_unknown(index - 1):
        index -= 1  # an adjective that the order does not use
    count: Count | None = None
    while index in by_stop or scan.word(index - 1) in _AFTER_A_NUMBER:
        if one := by_stop.pop(index, None):
            scan.consume(one)
            count = count if count is not None and scan.word(one.start) in ("a", "all") else one.value
        index = one.start if one else index - 1
    return count


def _items(
    message: Message, wanted: Sequence[Mention], kept: Sequence[Mention], reasons: Sequence[Match[Reason]]
) -> tuple[Item, ...]:
    counts, loose = counts_of(message, wanted)
    excluded = {line for mention in kept if len(mention.lines) == 1 for line in mention.lines}
    if not wanted:
        return tuple(_unnamed(message, one_reason(message, reasons), loose[-1] if loose else None, excluded))
    for rank in RANKS.find(Scan(message.scan.text)):
        if message.scan.word(rank.start - 1) == "the":  # "the dearer of my two tablets"
            lines = [line for line in message.situation.order.lines if line.id in wanted[0].lines]
            line = max(lines, key=lambda line: rank.value * line.unit_price.minor)
            return (Item(line.id, one_reason(message, reasons), UNCOUNTED if line.left > 1 else None),)
    if loose and len({mention.lines for mention in wanted}) == 1:
        counts = [loose[-1]] * len(wanted)
    if len(wanted) > 1 and counts[0] == "both" and wanted[0].singular:
        counts[0] = None  # "both the jacket and the hat"
    shared = "both" in loose or "all" in loose
    items: list[Item] = []
    for mention, count, own in zip(wanted, counts, _reasons_of_each(message, wanted, reasons), strict=True):
        reason = one_reason(message, own or (reasons if shared else ()))
        meant = evolve(mention, lines=mention.lines - excluded or mention.lines)
        for item in _named(message, meant, reason, count):
            # An item named twice is one item, unless each time has its own count and reason.
            twin = next(
                (other for other in items if (other.line, other.among) == (item.line, item.among)), None
            )
            if twin is None or (twin.quantity and item.quantity and twin.reason != item.reason):
                items.append(item)
            else:
                given = {twin.reason, item.reason} - {None}
                merged = given.pop() if len(given) == 1 else None
                items[items.index(twin)] = Item(item.line, merged, item.quantity or twin.quantity, item.among)
    return tuple(items)


def _reasons_of_each(
    message: Message, mentions: Sequence[Mention], reasons: Sequence[Match[Reason]]
) -> list[list[Match[Reason]]]:
    """Items in a list share a reason. It belongs to the list before it, unless it leads into the next."""
    words = message.scan.words
    lists: list[list[Mention]] = []
    for mention in mentions:
        between = words[lists[-1][-1].stop : mention.start] if lists else ()
        if lists and all(word in _IN_A_LIST or word.isdigit() for word in between):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    given: list[list[Match[Reason]]] = [[] for _ in lists]
    for reason in reasons:
        passed = sum(each[0].start < reason.start for each in lists)
        leads = passed < len(lists) and DETERMINERS.issuperset(words[reason.stop : lists[passed][0].start])
        given[passed if leads or not passed else passed - 1].append(reason)
    return [own for own, each in zip(given, lists, strict=True) for _ in each]


def one_reason(message: Message, reasons: Sequence[Match[Reason]]) -> Reason | None:
    """Nobody wants what is broken, so not wanting it gives way. With any other two, the desk asks."""
    given = {code.value for code in reasons}
    given = given - {"no_longer_needed"} or given
    return None if len(given) != 1 or (given == {"damaged"} and message.has(Cue.OWN_FAULT)) else given.pop()


def _named(message: Message, mention: Mention, reason: Reason | None, count: Count | None) -> Iterator[Item]:
    lines = [line for line in message.situation.order.lines if line.id in mention.lines]
    number = 2 if count == "both" else count if isinstance(count, int) else None
    if len(lines) == 1:
        if count is None and mention.singular and lines[0].left > 1:
            number = UNCOUNTED
        yield Item(lines[0].id, reason, (lines[0].left or None) if count == "all" else number)
    elif count == "all" or number == len(lines) == sum(line.quantity for line in lines):
        yield from (Item(line.id, reason) for line in lines)
    else:
        yield Item(None, reason, None if count == "both" else number, tuple(line.id for line in lines))


def _unnamed(message: Message, reason: Reason | None, count: Count | None, kept: set[str]) -> Iterator[Item]:
    """No item is named, so it is everything, all of those asked about, or whatever was named before."""
    situation = message.situation
    lines = [line for line in situation.order.lines if line.id not in kept]
    earlier = [item for item in situation.items if item.line]
    if not (reason or situation.items or message.has(Cue.RETURN, Cue.WHAT_IF)):
        yield Item()
    elif message.has(Cue.EVERYTHING):
        yield from (Item(line.id, reason) for line in [line for line in lines if line.left] or lines)
    elif isinstance(count, str) and earlier and not situation.unnamed:
        first, *others = [item for item in earlier if item.quantity == UNCOUNTED] or earlier
        left = next((line.left for line in lines if line.id == first.line and not others), None)
        yield Item(None, reason, left and (2 if count == "both" else left))
    elif isinstance(count, str):
        shown = frozenset(line.id for line in situation.candidates)
        yield from _named(message, Mention(shown, 0, 0), reason, "all" if len(shown) == 2 else count)
    elif len(lines) == 1 and not earlier and count is None and {"them", "they"} & {*message.scan.words}:
        yield Item(lines[0].id, reason)
    else:
        yield Item(None, reason, count)


def _with_earlier_counts(message: Message, items: tuple[Item, ...]) -> tuple[Item, ...]:
    """A new reason for an item says nothing of how many."""
    counts = {item.line: item.quantity for item in message.situation.items if item.line}
    return tuple(
        evolve(item, quantity=counts.get(item.line or "")) if item.reason and item.quantity is None else item
        for item in items
    )
