"""Criteria spoken of without a value: waived ("any distance"), or to be asked for ("change my dates")."""

from collections.abc import Sequence

from frontdesk.flows.english.cues import is_negated, negation_of
from frontdesk.flows.hotel.commands import Limit
from frontdesk.flows.hotel.reader import vocabulary
from frontdesk.flows.hotel.reader.hearing import Hearing
from frontdesk.flows.hotel.reader.limits import PLACES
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
_WAIVING = vocabulary.DROPPING | {"any"}
# What may stand between a negation and the thing that it waives: "I don't really have a set budget".
_REACHES_OVER = word_set(
    "a an any the my have need want really set real fixed strict or and nor on for from to"
)
_ASKING = word_set("what which list options available offer kinds types")
_WAIVER_TALK = (vocabulary.FILLER | word_set("search think else way know")) - {"change"}
_AROUND_A_SUBJECT = word_set("the my our just please , .")
_MOST_SUBJECTS = 12


def hear_waivers(hearing: Hearing) -> None:
    """Before the features are weighed, so that the "no" of "no budget and wifi" is spent."""
    scan = hearing.scan
    shrugs = scan.find(vocabulary.INDIFFERENCE)
    subjects = [one for one in scan.find(vocabulary.SUBJECTS)[:_MOST_SUBJECTS] if not _is_within(one, shrugs)]
    cues = [(subject, _waiving_cue(hearing, subject, shrugs)) for subject in subjects]
    for subject, cue in cues:
        if cue is None:
            continue
        if limits := _limits(hearing, subject, subjects):
            hearing.waive(*limits)
            scan.consume(subject, cue)
        elif subject.value == "room" and hearing.topic == "room":
            hearing.raise_point("room_needed")
            scan.consume(subject, cue)
    if scan.take(vocabulary.ANYWHERE) and not _is_given(hearing, "distance"):
        hearing.waive("airport", "centre")


def _is_within(subject: Match[str], shrugs: Sequence[Match[bool]]) -> bool:
    return any(shrug.start <= subject.start < shrug.stop for shrug in shrugs)


def _limits(hearing: Hearing, subject: Match[str], subjects: Sequence[Match[str]]) -> tuple[Limit, ...]:
    clause = hearing.clause(subject.start)
    if subject.value == "distance" and any(
        one.value in PLACES and 0 < one.start - subject.stop < 3 for one in subjects
    ):
        hearing.scan.consume(subject)  # "any distance from the centre"
        return ()
    if subject.value != "limit":
        return _LIMITS.get(subject.value, ())
    if any(other.value != "limit" and other.start in clause for other in subjects):
        hearing.scan.consume(subject)  # "no limit on distance"
        return ()
    if hearing.topic in ("distance", "amenities") and "budget" in hearing.wishes.answered:
        return _LIMITS[hearing.topic]
    return ("min", "max")


def _waiving_cue(hearing: Hearing, subject: Match[str], shrugs: Sequence[Match[bool]]) -> range | None:
    scan, clause = hearing.scan, hearing.clause(subject.start)
    for shrug in shrugs:
        between = range(min(shrug.stop, subject.stop), max(shrug.start, subject.start))
        if shrug.start in clause and scan.consumed.isdisjoint(between):
            return range(shrug.start, shrug.stop)
    index = subject.start - 1
    while index in clause and scan.words[index] not in _WAIVING and _is_reached_over(hearing, index):
        index -= 1
    if index in clause and scan.words[index] in _WAIVING:
        return range((negation_of(scan, index) or range(index, index)).start, index + 1)
    negation = negation_of(scan, subject.start)
    if negation and negation.start == index:
        return negation
    after = subject.stop + (scan.word(subject.stop) in (":", "is", "-", "=", "to"))
    return range(after, after + 1) if scan.word(after) in ("none", "any", "open") else None


def _is_reached_over(hearing: Hearing, index: int) -> bool:
    word = hearing.scan.words[index]
    is_a_subject = word in vocabulary.SUBJECTS.by_first_word
    return index not in hearing.scan.consumed and (word in _REACHES_OVER or word == "all" or is_a_subject)


def hear_bare_waiver(hearing: Hearing) -> None:
    """A "no preference" that names nothing is about whatever was asked."""
    scan, topic = hearing.scan, hearing.topic
    if topic is None or _is_given(hearing, topic) or hearing.points:
        return
    if not set(_LIMITS.get(topic, ())).isdisjoint(hearing.changes.get("no_preference", ())):
        return
    before = set(scan.consumed)
    shrugs, waivers = scan.take(vocabulary.INDIFFERENCE), scan.take(vocabulary.WAIVERS)
    # In "no, make it a suite", the "no" answers nothing.
    corrects = hearing.changes and all(scan.words[one.start : one.stop] == ("no",) for one in waivers)
    if not (shrugs or (waivers and not corrects and _WAIVER_TALK.issuperset(scan.left()))):
        scan.consumed = before
    elif hearing.state.asked and topic in hearing.wishes.answered and topic not in ("budget", "distance"):
        hearing.extend("add")  # leaves things as they are
    elif topic in _LIMITS:
        hearing.waive(*_LIMITS[topic])
    elif topic == "room":
        hearing.raise_point("room_needed")


def hear_loose_subjects(hearing: Hearing) -> None:
    """What is left names a criterion and gives it no value."""
    asked, scan = hearing.state.asked, hearing.scan
    subjects = scan.find(vocabulary.SUBJECTS)[:_MOST_SUBJECTS]
    if asked and asked.miles is not None and not _is_given(hearing, "distance"):
        places = [one.value for one in subjects if one.value in PLACES] or PLACES * ("both" in hearing.said)
        hearing.changes |= {f"{place}_miles": asked.miles for place in places}
    for subject in subjects:
        topic = _TOPIC_OF.get(subject.value, subject.value)
        if _is_given(hearing, topic) or hearing.points or _raises_a_point(hearing, subject, topic):
            scan.consume(subject)


def _raises_a_point(hearing: Hearing, subject: Match[str], topic: str) -> bool:
    scan, lead_in = hearing.scan, hearing.lead_in(subject.start)
    around = (*lead_in, *scan.words[subject.stop : subject.stop + 2])
    if subject.value in PLACES and is_negated(scan, subject.start) == ("far" in lead_in):
        hearing.raise_point("how_near", subject.value)
        hearing.take_negation(subject.start)
        hearing.explain(word_set("near close far nearby"))
    elif topic in ("room", "amenities") and not _ASKING.isdisjoint(hearing.said) and not hearing.changes:
        hearing.raise_point("list_rooms" if topic == "room" else "list_amenities")
        hearing.explain(_ASKING | word_set("? do are"))
    elif _stands_alone(hearing, subject) or not vocabulary.ALTERING.isdisjoint(around):
        hearing.raise_point("change", topic)
        hearing.explain(vocabulary.ALTERING)
    return bool(hearing.points)


def _stands_alone(hearing: Hearing, subject: Match[str]) -> bool:
    """As "the budget" does, in answer to "what would you like to change?"."""
    words = hearing.scan.words
    return _AROUND_A_SUBJECT.issuperset((*words[: subject.start], *words[subject.stop :]))


def _is_given(hearing: Hearing, topic: str) -> bool:
    return not hearing.changes.keys().isdisjoint(_FIELDS[topic])
