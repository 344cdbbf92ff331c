"""What can be read in any language with no model: a label, numeric dates, a bare number, an email, a name."""

import re
from datetime import date
from decimal import Decimal

from frontdesk.domain.comparison import ASPECTS
from frontdesk.domain.currencies import SYMBOLS
from frontdesk.domain.guests import EMAIL_IN_TEXT, Guest, is_email
from frontdesk.flows.engine.commands import Command, Reading
from frontdesk.flows.engine.parts import Count, Say
from frontdesk.flows.english.dates import read_dates
from frontdesk.flows.hotel.commands import (
    Book,
    CancelBooking,
    Clarify,
    Compare,
    Either,
    FindBooking,
    MoveBooking,
    Search,
    SetCriteria,
    SetGuest,
    ShowCriteria,
)
from frontdesk.flows.hotel.criteria_questions import WAIVERS
from frontdesk.flows.hotel.facts import HotelScene, as_search
from frontdesk.flows.hotel.state import TOPICS, Finding, Moving, Registering, picker_of
from frontdesk.flows.text.picker import Thing
from frontdesk.flows.text.words import fold, word_set, words_of

_LONGEST = 300  # characters
_DAY = r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?(?:[./](?:\d{4}|\d\d))?"
# A bare day is an end only where it is joined to a date: "12.-18.8.", "12/8 al 18".
_DATE = re.compile(rf"(?<![\d./])({_DAY}|\d\d?(?=-(?:{_DAY}))|(?<=\d-)\d\d?)(?![\d/]|\.\d)\.?")
_REFERENCE = re.compile(r"[\w-]*\d[\w-]*")
_NAME = re.compile(r"[^\W\d_]+(?:(?:[ '’-]|\. ?)[^\W\d_]+){0,5}")
_PARTICLES = word_set("de del la las los y el al von der den zu")
_LABELS: dict[str, Command] = {
    **{f"button.any_{topic}": SetCriteria(no_preference=limits) for topic, limits in WAIVERS.items()},
    **{f"button.change_{topic}": Clarify("change", (topic,)) for topic in (*TOPICS, "rooms")},
    "button.change": Clarify("what_to_change"),
    "button.search": Search(),
    "button.back": Search(),
    "button.previous": Search("previous"),
    "button.more": Search("next"),
    "button.compare": Compare(),
    "button.cancel": CancelBooking(),
    "typed.cancel": CancelBooking(),
    "typed.criteria": ShowCriteria(),
    "typed.search": Search(),
    **{f"typed.{aspect}": Compare(on=aspect) for aspect in ASPECTS},
}


def read_bare_answer(text: str, scene: HotelScene, today: date) -> Reading:
    """A reading is sure only where it accounts for every word, so a model gets all the rest."""
    text = text.strip()
    if len(text) > _LONGEST or not (said := _key(text)):
        return Reading()
    return (
        _label(said, scene)
        or _new_dates(text, scene, today)
        or _rooms(text, scene)
        or _features(text, scene)
        or _hotels(text, scene)
        or _email(text, scene)
        or _number(text, scene)
        or _dates(text, scene, today)
        or _other(text, scene)
    )


def _key(text: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(text) if word not in '.,!¡"')


def _label(said: tuple[str, ...], scene: HotelScene) -> Reading | None:
    for name, command in _LABELS.items():
        is_open = scene.state.booking or not isinstance(
            command, CancelBooking
        )  # else "cancel" is "never mind"
        if is_open and said in map(_key, scene.wording(Say(name)).split(",")):
            return Reading((command,), sure=True)
    return None


def _new_dates(text: str, scene: HotelScene, today: date) -> Reading | None:
    """For the booking that is open. After a phrase that asks for that, they need not stand alone."""
    phrases = scene.wording(Say("typed.move")).split(",")
    opening = max((key for key in map(_key, phrases) if _key(text)[: len(key)] == key), key=len, default=())
    if not scene.state.booking:
        is_asked = opening and scene.facts.inventory.finds_bookings and not scene.state.results
        return Reading((FindBooking(to_move=True),), sure=opening == _key(text)) if is_asked else None
    search = as_search(scene)
    match _number(text, search) or _dates(text, search, today):
        case Reading((SetCriteria() as dates,), sure) if opening or (sure and scene.facts.can_move):
            return Reading((MoveBooking(dates.check_in, dates.check_out, dates.nights),), sure)
        case reading if isinstance(scene.state.phase, Moving) and reading:
            return reading
    return Reading((MoveBooking(),), sure=opening == _key(text)) if opening else None


def _hotels(text: str, scene: HotelScene) -> Reading | None:
    state, verb = scene.state, scene.wording(Say("button.compare"))
    if not state.results or state.topic or isinstance(state.phase, Registering):
        return None
    rest = re.sub(re.escape(verb), "", text, count=1, flags=re.IGNORECASE)
    names = [hotel.key for hotel in picker_of(state.results.page, scene.wording.language).chosen(rest)]
    first = state.results.spoken_of if scene.asked == "compare_with" else ()
    compares = len(names) > 1 or rest != text or scene.asked in ("which_two", "compare_with")
    return Reading((Compare((*first, *names)) if compares else Book(names[0]),), True) if names else None


def _email(text: str, scene: HotelScene) -> Reading | None:
    text = text.replace("’", "'")
    emails = [address.lstrip("'.") for address in re.findall(EMAIL_IN_TEXT, text) if is_email(address)]
    phase, rest = scene.state.phase, text.replace(emails[0], " ") if emails else text
    references = _REFERENCE.findall(rest) * (not isinstance(phase, Registering))
    is_whole = not any(map(str.isalnum, _REFERENCE.sub("", rest)))
    if len(emails) > 1 or len(references) > 1:
        return None
    email, number = next(iter(emails), None), next(iter(references), None)
    if isinstance(phase, Registering):
        return Reading((SetGuest(email=email),), not any(map(str.isalnum, rest))) if email else None
    if scene.facts.inventory.finds_bookings and (email or (number and isinstance(phase, Finding))):
        return Reading((FindBooking(number, email),), is_whole)
    return None


def _number(text: str, scene: HotelScene) -> Reading | None:
    state, numerals = scene.state, scene.wording.language.numerals
    figures = fold(text)
    if state.topic == "budget":
        currency = scene.facts.inventory.tariff.currency
        figures = figures.replace(fold(currency), "").replace(fold(SYMBOLS.get(currency) or currency), "")
    values = [numerals.figure(figure.strip(" .")) for figure in figures.split("-")]
    match state.topic, values:
        case "budget", [Decimal() as most]:
            return Reading((SetCriteria(max_nightly=most),), sure=True)
        case "budget", [Decimal() as least, Decimal() as most]:
            return Reading((SetCriteria(min_nightly=least, max_nightly=most),), sure=True)
        case "rooms", [Decimal() as rooms] if text.isdecimal():
            return Reading((SetCriteria(rooms=int(rooms)),), sure=True)
        case "distance", [Decimal() as miles]:
            return Reading((SetCriteria(airport_miles=miles, centre_miles=miles),), sure=True)
        case "dates", [Decimal() as nights] if text.isdecimal() and state.wishes.check_in:
            return Reading((SetCriteria(nights=int(nights)),), sure=True)
        case None, [Decimal() as party] if text.isdecimal() and _lacks(scene) == "party":
            return Reading((SetGuest(party=int(party)),), sure=True)
    return None


def _dates(text: str, scene: HotelScene, today: date) -> Reading | None:
    """The figures are read as in English. A range's link is the one that the desk itself writes."""
    state, is_day_first = scene.state, scene.wording.language.formats.date_order[0] == "d"
    _, *link = scene.wording(Say("dates", check_in="|", check_out="|", nights="")).split("|")
    text = re.sub(rf"(?<=\d)\.? ?(?:-|–|{re.escape(''.join(link[:1]).strip() or '-')}) ?(?=\d)", "-", text)
    written, known = _DATE.findall(text), (state.wishes.check_in, state.wishes.check_out)
    if all(map(str.isdecimal, written)) or (len(written) == 1 and state.topic != "dates"):
        return None
    said = " to ".join("/".join(part.zfill(2) for part in re.split("[./]", day)) for day in written)
    first, last, _, unreal, *_ = read_dates(said, today, *known, day_first=is_day_first, expecting=state.end)
    if not (first or last):
        return Reading((Clarify("no_such_day" if unreal else "unclear_dates", (" - ".join(written),)),))
    return Reading((SetCriteria(first, last),), sure=not any(map(str.isalnum, _DATE.sub("", text))))


def _rooms(text: str, scene: HotelScene) -> Reading | None:
    """A count and then a room, or the word for rooms: "2 suites", "zwei Zimmer"."""
    first, *rest = _key(text)
    counts = [int(count) for count in scene.wording.language.numbers_in(first) if count % 1 == 0]
    names: dict[str, str | None] = {
        scene.wording(Count(count, "rooms")).replace(str(count), ""): None for count in (1, 2)
    }
    for room in scene.facts.inventory.tariff.rooms:
        names |= {f"{times} {room}{ending}": room for times in ("", "x") for ending in ("", "s", "es", "n")}
    named = [room for name, room in names.items() if words_of(name) == tuple(rest)]
    return Reading((SetCriteria(room=named[0], rooms=counts[0]),), True) if named and counts else None


def _features(text: str, scene: HotelScene) -> Reading | None:
    """Amenities or a room as the catalog names them, and nothing else: any other word could negate one."""
    rooms, amenities = scene.facts.inventory.rooms.entries, scene.facts.inventory.amenities.entries
    things = (Thing(f"{name}:", options=[name]) for name in (*rooms, *amenities))
    language = scene.wording.language
    listed = re.sub(rf"(?i){re.escape(language.series(['', ''], 'or'))}", ", ", text)
    choice = language.picker(things, numbers=()).choose(listed)
    if not choice or choice.manner != "these":
        return None
    named = sorted(key[:-1] for keys in choice.named for key in keys)
    if len(named) == 1 and named[0] in rooms:
        return Reading((SetCriteria(room=named[0]),), sure=True)
    if listed == text:
        wish = SetCriteria(add=tuple(named))
    elif language.series(["", ""], "and") not in text:  # else it is open which of them go together
        wish = SetCriteria(either=(Either(tuple(named)),))
    else:
        return None
    return Reading((wish,), sure=True) if set(named) <= set(amenities) else None


def _other(text: str, scene: HotelScene) -> Reading:
    language, topic = scene.wording.language, scene.state.topic
    if language.aside(text) or language.is_yes_or_no(text):
        is_waived = topic in WAIVERS and language.is_refusal(text) and not language.aside(text)
        return Reading((_LABELS[f"button.any_{topic}"],) if is_waived else ())
    # Only a particle, as in "Ana de la Paz", may be one of the language's commonest words.
    said, common = words_of(text), words_of(scene.wording(Say("words.common")))
    is_a_sentence = any(word in common and not (at and word in _PARTICLES) for at, word in enumerate(said))
    is_a_name = _lacks(scene) == "name" and _NAME.fullmatch(text) and not is_a_sentence
    return Reading((SetGuest(name=text),) if is_a_name else ())


def _lacks(scene: HotelScene) -> str | None:
    """The detail that the guest has just been asked for."""
    lacking = (scene.state.guest or Guest()).lacks(scene.facts.inventory.tariff.guest_details)
    return lacking[0] if lacking and isinstance(scene.state.phase, Registering) else None
