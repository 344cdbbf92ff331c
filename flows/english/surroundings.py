"""Whether days and lengths were read whole.

"Aug 3" is also part of "the week of Aug 3" and of "Aug 3 or 4". So a day or a length is taken only when the
words on both sides are known to leave its meaning alone, and no word of the calendar is left over.
"""

from collections.abc import Collection, Sequence

from frontdesk.flows.english import calendar_words as calendar
from frontdesk.flows.english.numbers import Number
from frontdesk.flows.text.words import CLAUSE_MARKS, Scan, Span, word_set

_EITHER_SIDE = (CLAUSE_MARKS | {""}) | word_set(
    """and but for from on at in with please pls thanks ok okay yes no so then just only actually sorry
    instead is are be will would should i we me us my our it that this there here a an hi hello hey " ' * &
    hotel hotels room rooms reservation booking stay staying trip vacation holiday visit dates date need want
    book reserve check town exactly works today now again also too as"""
)
_BEFORE = _EITHER_SIDE | word_set(
    """am was do make made like say said mean meant prefer try use take get have has them one ones stays last
    lasting spend spending coming come going go visiting travelling traveling travel flying land landing
    available availability free rather wait oops oh um well yeah sure maybe probably perhaps thinking guess
    between during total full whole needed reserved booked people person guests adults kids night day = add
    extend shorten cut drop back business conference wedding honeymoon anniversary getaway anything something
    by until till though require requires plan planning expect looking reservations leave leaving depart out
    ~ > r"""
)
_AFTER = _EITHER_SIDE | word_set(
    """to until till til untill through thru though - starting beginning if because since when
    which thank thx near
    close within under below over less up max maximum min minimum budget around about any anywhere free cheap
    long total sounds looks suits seems morning afternoon evening night search find show can could do does not
    rather there they he she you what $ € £ ¥ < ~ by nothing"""
)
# These pass the question on to the word before them: "change it to Aug 3", but not "Easter to Aug 3".
_PASSING = {
    "to": word_set(
        "it that them this date dates day stay booking reservation change changed move moved switch update"
        " shift set is be need want like back instead extend shorten"
    ),
    "-": CLAUSE_MARKS | word_set("date dates day hotel room stay hi hello no yes sorry please") | {""},
    "of": word_set("date dates day night time stay total duration period length morning afternoon evening"),
    "about": word_set("how what thinking"),
}
_OF_THE_CALENDAR = frozenset(calendar.NIGHTS_IN) | word_set(
    "weekend weekends weekday weekdays month months year years eve tomorrow"
)
_LABELS = calendar.BEFORE_OTHER_NUMBERS | word_set("for of")
_BEFORE_A_RATE = word_set("a per / each")
_CARRIES_ON = word_set(", and & or - to the ' no not sorry actually maybe wait i mean meant make it that")
_OFFSETTING = calendar.OFFSETS.by_first_word
_MONEY = word_set("$ € £ dollar dollars bucks usd euros pounds")
_IDIOMS = {("this", "year"), ("nice", "day"), ("good", "day"), ("great", "day")}
_VERBS = word_set("is are does do will would can")


def is_whole(scan: Scan, spans: Sequence[Span], numbers: Sequence[Number], known: Collection[str]) -> bool:
    """`scan` has the spans consumed. `known` are further words that say nothing of time."""
    counts = {index for number in numbers for index in range(number.start, number.stop)}

    def stands_apart(index: int, allowed: Collection[str]) -> bool:
        word = scan.word(index)
        is_an_emoji = not word.isascii() and not word.isalnum() and word not in "±½"
        return index in scan.consumed or index in counts or word in allowed or word in known or is_an_emoji

    for span in spans:
        before = span.start - 1 - (scan.word(span.start - 1) == "the")
        counted = next(
            (one for one in numbers if one.stop == span.start and before not in scan.consumed), None
        )
        if (
            counted
            and counted.value <= calendar.LONGEST_MONTH
            and scan.word(counted.start - 1) not in _LABELS
        ):
            return False  # "two Fridays", but not "for 2 Friday"
        is_passed_on = scan.word(before) in _PASSING and before not in scan.consumed
        if is_passed_on and not stands_apart(before - 1, _PASSING[scan.word(before)]):
            return False
        is_led_up_to = is_passed_on or stands_apart(before, _BEFORE) or _ends_a_name(scan, before)
        is_led_up_to |= scan.word(before) == "following" and span is not spans[0]
        if not is_led_up_to or not stands_apart(span.stop, _AFTER):
            return False
        if scan.word(span.stop) in _VERBS and scan.word(span.stop + 1) == "not":
            return False
    left = (index for index in range(len(scan.words)) if index not in scan.consumed)
    return not any(_is_of_the_calendar(scan, index, counts) for index in left) and not any(
        _is_stray(scan, number) for number in numbers if number.start not in scan.consumed
    )


def _ends_a_name(scan: Scan, index: int) -> bool:
    """As in "to Paris Aug 3", where no sentence begins to account for the capital."""
    is_inside = index > 0 and scan.word(index - 1).isalpha()
    return is_inside and scan.quote(range(index, index + 1)).istitle() and scan.word(index) not in _OFFSETTING


def _is_of_the_calendar(scan: Scan, index: int, counts: Collection[int]) -> bool:
    word, before = scan.word(index), scan.word(index - 1)
    if word not in _OF_THE_CALENDAR:
        return calendar.month_at(scan, index) is not None or word.removesuffix("s") in calendar.WEEKDAYS
    if (before, word) in _IDIOMS or scan.word(index + 1) in ("trip", "getaway", "break"):
        return False
    is_counted = (index - 1 in counts or before in _MONEY) and (
        word in ("night", "nights") or scan.word(index + 1) == "old"
    )
    is_priced = word == "night" or index - 2 in counts or scan.word(index - 2) in _MONEY
    if is_counted or (before in _BEFORE_A_RATE and is_priced):
        return False  # "5 years old", "200 a week"
    if word == "day":  # "the check-in day", "the day of arrival"
        return index - 1 not in scan.consumed and not (
            scan.word(index + 1) == "of" and index + 2 in scan.consumed
        )
    # "Friday night" may start a stay. At its end, the checkout may be that day or the next.
    return word != "night" or not calendar.RANGE_LINKS.isdisjoint(scan.words[:index])


def _is_stray(scan: Scan, number: Number) -> bool:
    """A number that carries on from a date or a length, as in "Aug 3, 4 and 5" or "3 nights, no, 4"."""
    before = number.start - 1
    if number.whole in calendar.YEARS and scan.word(before) in ("in", "of", "not", "year"):
        return True
    while before not in scan.consumed and scan.word(before) in _CARRIES_ON:
        before -= 1
    is_bare = scan.word(number.stop) in calendar.AFTER_A_DAY | {"or", "/"}
    return before in scan.consumed and is_bare and number.value <= calendar.LONGEST_MONTH
