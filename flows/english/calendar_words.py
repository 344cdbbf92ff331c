"""The English vocabulary of dates."""

from frontdesk.flows.text.words import CLAUSE_MARKS, Phrases, Scan, respell, word_set

# A message with more days and lengths, or more numbers, than this is not read for dates.
MOST_MENTIONS = 8
MOST_NUMBERS = 40
LONGEST_MONTH = 31
YEARS = range(1900, 2200)

_MONTH_NAMES = "january february march april may june july august september october november december"
_WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"
MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
WEEKDAYS = {name: number for number, name in enumerate(_WEEKDAY_NAMES.split())}
_SHORT_MONTHS = {name[:3]: number for name, number in MONTHS.items()} | {
    "sept": 9,
    "marh": 3,
    "apri": 4,
    "juen": 6,
    "jully": 7,
    "jluy": 7,
}
_SHORT_WEEKDAYS = {name[:3]: number for name, number in WEEKDAYS.items()} | {
    "tues": 1,
    "weds": 2,
    "wensday": 2,
    "thur": 3,
    "thurs": 3,
}
_NOT_SLIPS = word_set("match marsh marco marci marcy sundae sundry")

NEAR_DAYS = Phrases.of(
    {
        -1: "yesterday",
        0: "today, tonight",
        1: "tomorrow, tomorow, tommorow, tommorrow, tmrw",
        2: "day after tomorrow, the day after tomorrow, a day after tomorrow",
    }
)
WHICH_WEEK = Phrases.of(
    {-1: "last, last week", 0: "this, coming, this coming, this week", 1: "next, next week"}
)
WEEKENDS = Phrases.of({0: "this weekend, this coming weekend", 1: "next weekend"})
NEAR_MONTHS = Phrases.of({0: "this month, the month", 1: "next month, the next month"})
NEAR_YEARS = Phrases.of({0: "this year", 1: "next year"})
DAYS_IN = {"day": 1, "days": 1, "week": 7, "weeks": 7, "fortnight": 14}
NIGHTS_IN = DAYS_IN | dict.fromkeys(("night", "nights", "nite", "nites", "nigths", "nts"), 1)
OFFSETS = Phrases.of({1: "after, following, from, on", -1: "before, prior to, ahead of"})
RANGE_LINKS = word_set("- to until till til untill through thru though")

OPENS_A_DAY = frozenset({*MONTHS, *_SHORT_MONTHS, *WEEKDAYS, *_SHORT_WEEKDAYS}) | word_set(
    "day this coming next last yesterday today tonight tomorrow tomorow tommorow tommorrow tmrw"
)
LEADS_TO_A_DAY = word_set("a in the")
AFTER_A_DAY = CLAUSE_MARKS | RANGE_LINKS | {""} | word_set("and but for please instead then with i we not")
BEFORE_A_LENGTH = word_set("for stay staying")

# What shows that a number counts or ranks something else.
UNITS = Phrases.of(
    {
        True: "night, nights, days, week, weeks, more, extra, people, person, persons, guest, guests, adult,"
        "adults, kid, kids, child, children, of us, rooms, bed, beds, bedroom, bedrooms, mile, miles, mi, km,"
        "of a mile, star, stars, dollars, bucks, usd, euros, yen, pounds, rupees, %, a night, per night,"
        "/ night, am, pm"
    }
)
BEFORE_OTHER_NUMBERS = word_set("$ € £ ¥ # hotel hotels number option compare rated")
RANKED = word_set(
    "one hotel option choice result place floor room bed avenue ave street st time night person guest"
    " anniversary birthday cheapest closest"
)
AFTER_THE_VERB_MAY = word_set("be have not work do need want suit also")


def month_named(word: str) -> int | None:
    """The number of a month, however it is shortened or slightly misspelt."""
    if word in _NOT_SLIPS:
        return None
    return _SHORT_MONTHS.get(word) or MONTHS.get(respell(word, MONTHS) or "")


def month_at(scan: Scan, index: int) -> int | None:
    """A month that stands with no day, where "may" is more often a verb and "Jan" may be a guest."""
    word, before = scan.word(index), scan.word(index - 1)
    is_led_up_to = before in ("in", "of", "not", "meant", "mean", "it", "to")
    if word in ("may", "jan", "mar") and not is_led_up_to:
        return None
    return MONTHS.get(word) or _SHORT_MONTHS.get(word)


def weekday_named(word: str) -> int | None:
    """The number of a day of the week, from 0 for Monday."""
    if word in _SHORT_WEEKDAYS:
        return _SHORT_WEEKDAYS[word]
    return None if word in _NOT_SLIPS else WEEKDAYS.get(respell(word, WEEKDAYS) or "")
