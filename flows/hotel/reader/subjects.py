"""Criteria spoken of without a value: waived ("any distance"), or to be asked for ("change my dates")."""

from collections.abc import Sequence

from frontdesk.flows.english.cues import is_negated, negation_of
from frontdesk.flows.hotel.commands import Limit
from frontdesk.flows.hotel.reader.limits import PLACES
from frontdesk.flows.hotel.reader.parse_state import ParseState
from frontdesk.flows.hotel.reader.vocabulary import RULES, WORDS
from frontdesk.flows.text.words import Match, word_set

_LIMITS: dict[str, tuple[Limit, ...]] = {
    "budget": ("min", "max"),
    "min": ("min",),
    "max": ("max",),
    "amenities": ("amenities",),
    "distance": ("airport", "centre"),
    "airport": ("airport",),
    "centre": ("centre",),
}
_TOPIC_OF = {"min": "budget", "max": "budget", "limit": "budget", "airport": "distance", "centre": "distance"}
_FIELDS = {
    "dates": ("check_in", "check_out", "nights"),
    "budget": ("min_nightly", "max_nightly"),
    "room": ("room",),
    "amenities": ("add", "drop"),
    "distance": ("airport_miles", "centre_miles"),
}
_WAIVING = WORDS["dropping"] | {"any"}
_WAIVER_TALK = WORDS["waiver_talk"] - {"change"}
_AROUND_A_SUBJECT = word_set("the my our just please , .")
_MOST_SUBJECTS = 12


def read_waivers(parse: ParseState) -> None:
    """Before the features are weighed, so that the "no" of "no budget and wifi" is spent."""
    scan = parse.scan
    shrugs = RULES["indifference"].find(scan)
    subjects = [one for one in RULES["subjects"].find(scan)[:_MOST_SUBJECTS] if not _is_within(one, shrugs)]
    cues = [(subject, _waiving_cue(parse, subject, shrugs)) for subject in subjects]
    for subject, cue in cues:
        if cue is None:
            continue
        if limits := _limits(parse, subject, subjects):
            parse.waive(*limits)
            scan.consume(subject, cue)
        elif subject.value == "room" and parse.topic == "room":
            parse.clarify("room_needed")
            scan.consume(subject, cue)
    if RULES["anywhere"].take(scan) and not _is_given(parse, "distance"):
        parse.waive("airport", "centre")


def _is_within(subject: Match[str], shrugs: Sequence[Match[str]]) -> bool:
    return any(shrug.start <= subject.start < shrug.stop for shrug in shrugs)


def _limits(parse: ParseState, subject: Match[str], subjects: Sequence[Match[str]]) -> tuple[Limit, ...]:
    clause = parse.clause(subject.start)
    if subject.value == "distance" and any(
        one.value in PLACES and 0 < one.start - subject.stop < 3 for one in subjects
    ):
        parse.scan.consume(subject)  # "any distance from the centre"
        return ()
    if subject.value != "limit":
        return _LIMITS.get(subject.value, ())
    if any(other.value != "limit" and other.start in clause for other in subjects):
        parse.scan.consume(subject)  # "no limit on distance"
        return ()
    if parse.topic in ("distance", "amenities") and "budget" in parse.wishes.answered:
        return _LIMITS[parse.topic]
    return ("min", "max")


def _waiving_cue(parse: ParseState, subject: Match[str], shrugs: Sequence[Match[str]]) -> range | None:
    scan, clause = parse.scan, parse.clause(subject.start)
    for shrug in shrugs:
        between = range(min(shrug.stop, subject.stop), max(shrug.start, subject.start))
        if shrug.start in clause and scan.consumed.isdisjoint(between):
            return range(shrug.start, shrug.stop)
    index = subject.start - 1
    while index in clause and scan.words[index] not in _WAIVING and _is_reached_over(parse, index):
        index -= 1
    if index in clause and scan.words[index] in _WAIVING:
        return range((negation_of(scan, index) or range(index, index)).start, index + 1)
    negation = negation_of(scan, subject.start)
    if negation and negation.start == index:
        return negation
    after = subject.stop + (scan.word(subject.stop) in (":", "is", "-", "=", "to"))
    return range(after, after + 1) if scan.word(after) in ("none", "any", "open") else None


def _is_reached_over(parse: ParseState, index: int) -> bool:
    word = parse.scan.words[index]
    is_a_subject = RULES["subjects"].at(parse.scan, index) is not None
    return index not in parse.scan.consumed and (word in WORDS["before_a_waived"] or is_a_subject)


def read_bare_waiver(parse: ParseState) -> None:
    """A "no preference" that names nothing is about whatever was asked."""
    scan, topic = parse.scan, parse.topic
    if topic is None or _is_given(parse, topic) or parse.points:
        return
    if not set(_LIMITS.get(topic, ())).isdisjoint(parse.changes.get("no_preference", ())):
        return
    before = set(scan.consumed)
    shrugs, waivers = RULES["indifference"].take(scan), RULES["waivers"].take(scan)
    # In "no, make it a suite", the "no" answers nothing.
    corrects = parse.changes and all(scan.words[one.start : one.stop] == ("no",) for one in waivers)
    if not (shrugs or (waivers and not corrects and _WAIVER_TALK.issuperset(scan.left()))):
        scan.consumed = before
    elif parse.state.asked and topic in parse.wishes.answered and topic not in ("budget", "distance"):
        parse.extend("add")  # leaves things as they are
    elif topic in _LIMITS:
        parse.waive(*_LIMITS[topic])
    elif topic == "room":
        parse.clarify("room_needed")


def read_loose_subjects(parse: ParseState) -> None:
    """What is left names a criterion and gives it no value."""
    asked, scan = parse.state.asked, parse.scan
    subjects = RULES["subjects"].find(scan)[:_MOST_SUBJECTS]
    if asked and asked.miles is not None and not _is_given(parse, "distance"):
        places = [one.value for one in subjects if one.value in PLACES] or PLACES * ("both" in parse.said)
        parse.changes |= {f"{place}_miles": asked.miles for place in places}
    for subject in subjects:
        topic = _TOPIC_OF.get(subject.value, subject.value)
        if _is_given(parse, topic) or parse.points or _raises_a_point(parse, subject, topic):
            scan.consume(subject)


def _raises_a_point(parse: ParseState, subject: Match[str], topic: str) -> bool:
    scan, lead_in = parse.scan, parse.lead_in(subject.start)
    around = (*lead_in, *scan.words[subject.stop : subject.stop + 2])
    if subject.value in PLACES and is_negated(scan, subject.start) == ("far" in lead_in):
        parse.clarify("how_near", subject.value)
        parse.take_negation(subject.start)
        parse.explain(word_set("near close far nearby"))
    elif topic in ("room", "amenities") and parse.says(WORDS["listing"]) and not parse.changes:
        parse.clarify("list_rooms" if topic == "room" else "list_amenities")
        parse.explain(WORDS["listing"] | word_set("? do are"))
    elif _stands_alone(parse, subject) or not WORDS["altering"].isdisjoint(around):
        parse.clarify("change", topic)
        parse.explain(WORDS["altering"])
    return bool(parse.points)


def _stands_alone(parse: ParseState, subject: Match[str]) -> bool:
    """As "the budget" does, in answer to "what would you like to change?"."""
    words = parse.scan.words
    return _AROUND_A_SUBJECT.issuperset((*words[: subject.start], *words[subject.stop :]))


def _is_given(parse: ParseState, topic: str) -> bool:
    return not parse.changes.keys().isdisjoint(_FIELDS[topic])
