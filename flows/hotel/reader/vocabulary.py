"""The English of booking a room, apart from what a catalog names."""

from collections.abc import Iterable

from frontdesk.flows.english.calendar import DAY_WORDS, NIGHTS_IN
from frontdesk.flows.text.words import Phrases, word_set

# Words that add nothing. A reading is sure only when no other word is left unexplained.
COURTESY = word_set(
    "please pls plz thanks thank you thx ok okay yes yeah yep sure great perfect then alright"
)
FILLER = COURTESY | word_set(
    """a an the i we me us my our it its is are am be will would like want need needs prefer love looking look
    for to of in on at from with and also too as well plus just only really actually oh um hmm well so now hi
    hello hey there let get give have has having that this some something somewhere hotel hotels place room
    rooms stay staying type fine good works do does should must go make set change switch update instead sorry
    meant mean rather about dates date free included include including access nice one thing per each night
    nightly keep kind say put use going trip be book booking reserve reservation take but all both city can
    bring bringing away located again check out ideally preferably needed car site allows allow looks by
    preference preferences requirement requirements anything"""
)
COMMON = word_set(
    """what which who how where when why much many more most less least than no not none nothing any anything
    without if or by up off over under near close closer far best better cheap new other another same next
    last first second third fourth fifth sixth seventh eighth ninth tenth two three four five six seven eight
    nine ten price prices cost rate rates budget max min maximum minimum total amenities distance miles mile
    km airport centre center downtown town compare search show list back results tell add drop remove pick
    choose select number option bed beds people guests star stars help start here time day view service late
    early hour hours they them those these your was were did could may might see know think right still very
    else"""
)
EVERYDAY = FILLER | COMMON | DAY_WORDS | frozenset(NIGHTS_IN)


def any_strange(words: Iterable[str]) -> bool:
    return any(word.isalpha() and word not in EVERYDAY for word in words)


POLITE_OPENERS = Phrases.of(
    {
        True: "can i, could i, can we, could we, may i, can you, could you, would you, will you, how about,"
        "what about, is it possible to, would it be possible to"
    }
)
ASKING = word_set("what who why how when")
DIGRESSING = word_set(
    "where which is are does did can could tell write explain translate sing ignore pretend"
)
CHANGING = word_set(
    "change switch update modify edit adjust different another other new fix wrong move alter"
)
RAISING = word_set("raise increase bump higher")
LOWERING = word_set("lower reduce decrease cut")
ALTERING = CHANGING | RAISING | LOWERING
AMENDING = ALTERING | word_set("make add drop")
DROPPING = word_set("drop remove delete forget skip scrap ditch lose cancel clear ignore exclude minus rid")

# What a guest may speak of without giving it a value.
SUBJECTS = Phrases.of(
    {
        "dates": "dates, date, check in, check out, checkout",
        "budget": "budget, price, prices, cost, money, rate, rates, pricing, price range, price limit,"
        "budget limit, spending limit",
        "min": "min, minimum, lower limit, floor, minimum budget, minimum price, min budget, min price",
        "max": "max, maximum, upper limit, cap, ceiling, maximum budget, maximum price, max budget,"
        "max price, price cap, budget cap",
        "limit": "limit, limits, restriction, restrictions",
        "room": "room, rooms, room type, room types, beds, bed",
        "amenities": "amenities, amenity, amenitites, ammenities, extras, facilities, features, perks",
        "distance": "distance, distances, location, area, distance limit, distance limits, max distance,"
        "maximum distance, how far, how close",
        "airport": "airport, airport distance, airport limit",
        "centre": "centre, center, downtown, down town, city centre, city center, town centre, town center,"
        "central, cbd, from town, of town, from the city, of the city, to the city, centre distance,"
        "center distance, downtown distance, downtown limit, centre limit, center limit",
    }
)
INDIFFERENCE = Phrases.of(
    {
        True: "no preference, no preferences, no pref, does not matter, do not matter, not matter,"
        "do not care, do not really care, does not really matter, do not mind, not important, unimportant,"
        "irrelevant, not an issue, no issue, not a concern, no concern, no object, not a problem,"
        "not a factor, whatever, whichever, not fussed, not picky, not fussy, not bothered, flexible,"
        "unlimited, not needed, not necessary, not required, no need, no longer needed, makes no difference,"
        "sky is the limit, do not have a preference, no requirements, no requirement, no particular,"
        "no specific, no special"
    }
)
# These waive a criterion only as the answer to its own question.
WAIVERS = Phrases.of(
    {
        True: "none needed, no other amenities, no more, no constraints, no requests, none, no, nope, nah,"
        "any, anything, anything goes, nothing, skip, pass, n/a, na, not really, open, nothing special,"
        "nothing in particular, nothing specific, nothing else, not sure, no idea, either, neither,"
        "do not know, idk, dunno, do not have one, do not need any, do not need anything, that is all,"
        "that is it, up to you, you choose, surprise me, next, move on, i am good, i am easy, all good"
    }
)
ANYWHERE = Phrases.of({True: "anywhere, wherever, any where"})

BOUNDS = Phrases.of(
    {
        "below": "under, below, less than, cheaper than, lower than, less then, <, < =, ≤, closer than",
        "above": "over, above, more than, more then, higher than, greater than, exceed, exceeding, beyond,"
        "past, further than, farther than, >, > =, ≥",
        "max": "max, maximum, at most, up to, upto, within, cap, capped, limit, ceiling, most, highest,"
        "upper limit",
        "min": "min, minimum, at least, atleast, starting at, starting from, floor, lowest, lower limit",
        "about": "around, about, roughly, approximately, approx, ~",
    }
)
BOUNDS_AFTER = Phrases.of(
    {
        "max": "or less, or under, or below, or lower, or cheaper, or closer, and under, and below, max,"
        "maximum, tops, at most, at the most, is my max, is my maximum, is the max, is my limit,"
        "is the most",
        "min": "or more, or above, or higher, or over, and up, and above, and over, +, min, minimum,"
        "at least, is my minimum",
        "about": "ish, - ish, or so, or thereabouts",
    }
)
PER_NIGHT = Phrases.of(
    {
        True: "a night, per night, / night, / nt, each night, nightly, night, a day, per day, / day, pn,"
        "per nite"
    }
)
IN_ALL = Phrases.of(
    {
        True: "total, in all, altogether, overall, whole stay, entire stay, whole trip, for the stay,"
        "for the week, per week, a week, for the trip"
    }
)
MONEY_WORDS = word_set("budget price prices cost costs rate spend pay afford paying spending cheaper")
# A sign or word may stand for several currencies.
CURRENCIES = Phrases.of(
    {
        "USD CAD AUD NZD SGD HKD MXN TWD ARS CLP COP BRL": "$, dollar, dollars, bucks",
        "EUR": "€, eur, euro, euros",
        "GBP": "£, gbp, pound, pounds, quid",
        "JPY CNY": "¥",
        "JPY": "jpy, yen, 円",
        "INR": "₹, inr, rupees, rs",
        "KRW": "₩, krw, won",
        "CHF": "chf, francs",
        "KWD BHD JOD TND": "dinar, dinars, kd",
        "SEK NOK DKK ISK": "kr, kronor, kroner",
        "MXN ARS CLP COP PHP": "pesos",
        **{code: code for code in ("USD", "CAD", "AUD")},
    }
)
UNITS = Phrases.of(
    {
        "miles": "mile, miles, mi, - mile, mls",
        "km": "km, kms, kilometer, kilometers, kilometre, kilometres, - km",
        "metres": "meters, metres",
        "minutes": "minutes, minute, mins, - minute, blocks, min walk, min drive, min from",
        "people": "people, person, persons, guest, guests, adult, adults, of us, pax, travellers, travelers,"
        "kid, kids, child, children",
        "rooms": "room, rooms",
        "other": "star, stars, - star, %, am, pm, years, year, nights, days, weeks, beds, bed, sec, secs,"
        "seconds, moment, hour, hours, question, questions",
    }
)
SHORT_WAYS = Phrases.of(
    {
        "0.25": "quarter mile, quarter of a mile, 1/4 mile",
        "0.5": "half a mile, half mile, 1/2 mile, 1/2 a mile",
        "1": "a mile, walking distance",
        "1.5": "a mile and a half, one and a half miles",
    }
)

REQUESTS = Phrases.of(
    {
        "search": "search, ready, let us go, include tax, include taxes, with tax, see them, show them,"
        "show me, searching, serach, seach, find, find hotels, show hotels, show me hotels,"
        "show me the hotels, show the hotels, list, results, what is available, availability, look it up,"
        "see the hotels, show me what you have, what do you have, what have you got, show me the options,"
        "show options, show me options, see the options, go back, back, resume, resume booking, return to,"
        "continue booking, done comparing, stop comparing, run it, try again",
        "criteria": "criteria, what is my, what are my, what was my, show my, show me my, my preferences,"
        "my choices, my selections, my requirements, my search, my filters, my details, summary, summarize,"
        "summarise, recap, review, so far, what did i ask for, what did i say, what did i choose,"
        "what i asked for",
        "next": "more, next, next page, more results, more hotels, more options, the rest,"
        "others, any others, what else, page down",
        "previous": "previous, prev, previous page, previous results, back a page, page back,"
        "earlier results, page before",
    }
)
SHOWING = word_set("show see tell what display view run do current go ahead start list are were again ready")

BOOKING = Phrases.of(
    {
        True: "book, reserve, take, choose, pick, select, go with, go for, going with, i want, we want,"
        "i would like, we would like, i will have, give me, get me, let us do, stay at, sign me up for,"
        " confirm, booking for, reservation at, reservation for, put me in, go ahead with,"
        "proceed with"
    }
)
ORDERING = word_set("book reserve take")  # of those, the ones that can mean nothing milder
COMPARING = Phrases.of(
    {
        True: "compare, comparison, comparing, compair, versus, vs, side by side, difference, differences,"
        "differ"
    }
)
ENQUIRING = word_set(
    "tell details detail info information describe about more know see show look much wonder"
)
ASPECTS = Phrases.of(
    {
        "price": "price, prices, pricing, cost, costs, rate, rates, night by night, nightly rates, breakdown",
        "rooms": "rooms, room types, room type, room options, beds",
        "amenities": "amenities, amenity, ammenities, facilities, features, extras, perks",
        "distance": "distance, distances, location, locations, how far, how close, airport, downtown,"
        "centre, center",
    }
)
LABELS = Phrases.of({True: "hotel, hotels, number, option, options, choice, result, #, no ., nr, num"})
EXTREMES = Phrases.of(
    {
        "cheapest": "cheapest, least expensive, lowest price, lowest priced, most affordable, best price,"
        "lowest cost, lowest total",
        "cheaper": "the cheaper, is cheaper, less expensive",
        "dearest": "most expensive, priciest, dearest, highest price",
        "airport": "closest to the airport, nearest the airport, nearest to the airport, closest to airport,"
        "closer to the airport",
        "centre": "closest to downtown, nearest downtown, nearest to downtown, most central,"
        "closer to downtown, closest to the centre, closest to the center, closest to the city centre,"
        "closest to the city center, nearest the centre, nearest the center, nearest to the centre,"
        "nearest to the center",
        "last": "the last, last one, last hotel, bottom one",
        "top": "top one, top hotel, top result",
    }
)
THAT_ONE = Phrases.of(
    {"hotel": "that one, this one, that hotel, this hotel, that place", "thing": "it, that, there"}
)
EVERY_ONE = word_set("all everything every")
TERMS = Phrases.of({True: "cancellation policy, cancellation, refundable, cancel later"})
DISCONTENT = Phrases.of(
    {
        "budget": "too expensive, too pricey, too much, too high, anything cheaper, something cheaper,"
        "cheaper ones, cheaper hotels, cheaper options, cheap, less expensive ones",
        "distance": "too far, anything closer, something closer",
        "": "none of these, none of them, none of those, like any, like these, like them, something else,"
        "change something, change my criteria, change the criteria, change criteria, change my search",
    }
)
# These hold a word for a room, an amenity or a hotel's number, and are about none of them.
IDIOMS = Phrases.of(
    {
        True: "double check, double the, every single, you charging, bar none, second thought,"
        "second thoughts, first of all, first things first, one second, one thing"
    }
)
