"""Criteria spoken of without a value: waived ("any distance"), or to be asked for ("change my dates")."""

from collections.abc import Sequence
from typing import get_args

from frontdesk.flows.english.cues import is_negated
from frontdesk.flows.hotel.commands import Limit
from frontdesk.flows.hotel.criteria_questions import WAIVERS
from frontdesk.flows.hotel.reader.parse_state import PLACES, ParseState
from frontdesk.flows.hotel.words.vocabulary import RULES, WORDS
from frontdesk.flows.text.words import Match, word_set

_LIMITS = WAIVERS | {limit: (limit,) for limit in get_args(Limit)}
_TOPIC_OF = dict.fromkeys(("min", "max", "limit"), "budget") | dict.fromkeys(PLACES, "distance")
_TOPIC_OF |= dict.fromkeys(("check_in", "check_out", "nights"), "dates")
_WAIVER_TALK = WORDS["waiver_talk"] - {"change"}
_AROUND_A_SUBJECT = word_set("the my our just please , .")


def read_waivers(parse: ParseState) -> None:
    """Before the features are weighed, so that the "no" of "no budget and wifi" is spent."""
    scan = parse.scan
    if not parse.says(WORDS["waiving"]):
        return
    scan.tag_each("@subject", parse.subjects())
    for match in RULES["waived"].find(scan):
        named = [subject.value for subject in match.slots]
        if match.value == "anywhere" and not parse.is_given("distance"):
            named = ["distance"]
        if limits := _limits(parse, named) if match.value != "kept" else ():
            parse.extend("no_preference", *limits)
        elif named == ["room"] and parse.topic == "room":
            parse.clarify("room_needed")
        elif match.value != "anywhere":
            continue
        scan.consume(match)


def _limits(parse: ParseState, named: Sequence[str]) -> list[Limit]:
    """The narrower word counts: "no limit on distance", "any distance from the centre"."""
    if list(named) == ["limit"]:
        is_asked = parse.topic in ("distance", "amenities") and "budget" in parse.wishes.answered
        named = [parse.topic if is_asked and parse.topic else "budget"]
    is_placed = not set(PLACES).isdisjoint(named)
    return [
        limit
        for subject in named
        if not (subject == "distance" and is_placed)
        for limit in _LIMITS.get(subject, ())
    ]


def read_bare_waiver(parse: ParseState) -> None:
    """A "no preference" that names nothing is about whatever was asked."""
    scan, topic = parse.scan, parse.topic
    if topic is None or parse.is_given(topic) or parse.points:
        return
    if not set(_LIMITS.get(topic, ())).isdisjoint(parse.changes.get("no_preference", ())):
        return
    before = set(scan.consumed)
    shrugs, waivers = RULES["indifference"].take(scan), RULES["waivers"].take(scan)
    # In "no, make it a suite", the "no" answers nothing.
    corrects = parse.changes and all(
        scan.words[subject.start : subject.stop] == ("no",) for subject in waivers
    )
    if not (shrugs or (waivers and not corrects and _WAIVER_TALK.issuperset(scan.left()))):
        scan.consumed = before
    elif parse.state.asked and topic in parse.wishes.answered and topic not in ("budget", "distance"):
        parse.extend("add")  # leaves things as they are
    elif topic in _LIMITS:
        parse.extend("no_preference", *_LIMITS[topic])
    elif topic == "room":
        parse.clarify("room_needed")


def read_loose_subjects(parse: ParseState) -> None:
    """What is left names a criterion and gives it no value."""
    asked, subjects = parse.state.asked, parse.subjects()
    if asked and asked.miles is not None and not parse.is_given("distance"):
        places = [subject.value for subject in subjects if subject.value in PLACES] or PLACES * (
            "both" in parse.said
        )
        parse.changes |= {f"{place}_miles": asked.miles for place in places}
    for subject in subjects:
        topic = _TOPIC_OF.get(subject.value, subject.value)
        if parse.is_given(topic) or parse.points or _raises_a_point(parse, subject, topic):
            parse.scan.consume(subject)


def _raises_a_point(parse: ParseState, subject: Match[str], topic: str) -> bool:
    words, lead_in = parse.scan.words, parse.lead_in(subject.start)
    stands_alone = _AROUND_A_SUBJECT.issuperset(words[: subject.start] + words[subject.stop :])
    if subject.value in PLACES and is_negated(parse.scan, subject.start) == ("far" in lead_in):
        parse.clarify("how_near", subject.value)
        parse.take_negation(subject.start)
        parse.explain(word_set("near close far nearby"))
    elif topic in ("room", "amenities") and parse.says(WORDS["listing"]) and not parse.changes:
        parse.clarify("list_rooms" if topic == "room" else "list_amenities")
        parse.explain(WORDS["listing"] | word_set("? do are"))
    elif stands_alone or not WORDS["altering"].isdisjoint(lead_in + words[subject.stop : subject.stop + 2]):
        parse.clarify("change", subject.value if topic == "dates" else topic)
        parse.explain(WORDS["altering"])
    return bool(parse.points)
