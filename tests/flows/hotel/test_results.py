import pytest
from hypothesis import given, settings, strategies as st

from frontdesk.domain import Hotel, Money, Tariff
from frontdesk.flows.engine.parts import Cards, Quote, Table
from tests.flows.hotel.lobby import (
    ALDER,
    CASCADE,
    ELK,
    HOTELS,
    KESTREL,
    WAY_TO,
    Guest,
    LiveCatalog,
    booked,
    desk_for,
    desk_with,
    morning,
)


def part(reply, kind):
    return next((one for one in reply.parts if isinstance(one, kind)), None)


@pytest.mark.parametrize(
    ("hotel", "messages"),
    [
        (ALDER, "1|#1|the first|number one|book the inn>yes|Alder Creek|no, book 1>yes|reserve no. 1>yes"),
        (CASCADE, "I'll take 2|the 2nd one>yes|hotel two please|let's go with Cascade Gate"),
        (
            CASCADE,
            "the most expensive>yes",
        ),
        (ELK, "book the cheapest|book elk>yes|book the suite at Elk Meadow Lodge>yes"),
        (
            ELK,
            "book hotel 3 for 2 people>yes",
        ),
        (KESTREL, "the last one|I'd like the Kestrel>yes|how much is 4?>that one>yes"),
        (
            KESTREL,
            "tell me about 4>book it",
        ),
        (CASCADE, "compare 1 and 3>go back and book 2>yes|compare 1 and 2>the second one>yes"),
    ],
)
def test_an_instruction_books_and_any_other_choice_does_after_a_yes(desk, hotel, messages):
    for message in messages.split("|"):
        reply = Guest(desk, message).at("results").say(*message.split(">"))
        assert (message, booked(reply), reply.completed) == (message, [hotel], True)
        assert reply.outcomes[0].id in reply.text


@pytest.mark.parametrize(
    "message",
    [
        *("don't book 1", "never book the cheapest", "book anything but 1", "don't book two beds at hotel 2"),
        *("should I book 1?", "book hotel 2?", "book 2 if it has a pool", "maybe 2", "I'll book 2 tomorrow"),
        *(
            "book 1 or 2",
            "book 9",
            "book 0",
            "book the Dogwood Tower",
            "book the Hilton Inn",
            "yes",
            "book it",
        ),
        *("2 is too expensive", "I booked 2 last year", "book 2 for February 30", "600"),
        *("1 sec", "second thoughts", "book 1 or 9", "give me 2 minutes"),
    ],
)
def test_these_neither_book_nor_quote(guest, message):
    before = guest.say(*WAY_TO["results"])
    reply = guest.say(message)
    assert (reply.step, reply.state, part(reply, Quote)) == ("results", before.state, None)
    assert guest.say("ok").outcomes == ()


@pytest.mark.parametrize(
    "message",
    [
        *("can I book 2?", "book cascde", "not 1, 2", "book hotel 2 for $1", "book 2 👎", "bok 2"),
        *("how much is 2?>great", "I'll take two", "I want a room at 2"),
        "give me the highest price",
    ],
)
def test_an_unsure_choice_is_quoted_and_held_for_a_yes(guest, message):
    reply = guest.at("results").say(*message.split(">"))
    assert (reply.step, reply.outcomes, part(reply, Quote).total[1]) == ("results", (), "$3,628.80")
    assert booked(guest.say("yes")) == [CASCADE]


@pytest.mark.parametrize(
    "messages",
    [
        "compare 1 and 4>the second one",
        "compare 4 and 2>book the first",
        "the one with the pool>the second",
        "which ones have breakfast?>the cheapest",
    ],
)
def test_a_position_among_a_few_hotels_quotes_the_one_among_those(guest, messages):
    assert guest.at("results").say(*messages.split(">")).outcomes == ()
    assert booked(guest.say("yes")) == [KESTREL]


@pytest.mark.parametrize("answer", ["no", "never mind", "how much is 3?", "yes, if it has a spa", "goodbye"])
def test_a_hold_is_released_by_anything_that_turns_from_it(guest, answer):
    assert guest.at("results").say("can I book 2?", answer, "ok").outcomes == ()


def test_a_question_about_the_held_hotel_keeps_the_hold(guest):
    assert "does not list spa" in guest.at("results").say("can I book 2?", "does it have a spa?").text
    assert booked(guest.say("yes")) == [CASCADE]


def test_a_hold_ends_after_ten_minutes():
    clock = morning()
    guest = Guest(desk_for(clock=clock)).at("results")
    guest.say("can I book 2?")
    clock.advance(minutes=10)
    reply = guest.say("yes")
    assert (reply.outcomes, "expired" in reply.text) == ((), True)


@pytest.mark.parametrize("change", ["for Aug 4-10", "with two beds", "and add breakfast"])
def test_a_choice_with_a_change_makes_the_change_and_books_nothing(guest, change):
    reply = guest.at("results").say(f"book hotel 1 {change}")
    assert (reply.step, reply.outcomes) == ("review", ())


def test_a_repeated_booking_is_made_once(guest):
    first = guest.at("results").say("book 3", message_id="m1")
    assert guest.say("book 3", message_id="m1") == first
    for message in ("book 3", "book 1", "yes", "change to two beds", "search"):
        reply = guest.say(message)
        assert (reply.outcomes, reply.state, reply.completed) == (first.outcomes, first.state, True)
    assert guest.say("start over").outcomes == ()


def test_a_booked_guest_is_answered_about_their_hotel_and_told_how_to_book_again(guest):
    assert guest.at("done").say("is there a pool?").text.startswith(f"Yes, {ALDER} lists indoor pool.")
    reply = guest.say("I need another room")
    assert (reply.step, "Which room" in reply.text, '"start over"' in reply.text) == ("done", False, True)


def test_a_choice_from_older_results_is_refused(guest):
    old = guest.say(*WAY_TO["results"]).offer
    guest.say("two beds, search")
    assert guest.say("book 2", reply_to=old).outcomes == ()


def test_a_card_has_a_button_that_books_it(guest):
    card = part(guest.say(*WAY_TO["results"]), Cards).cards[2]
    assert booked(guest.say(guest.desk.command(**card.button.command))) == [card.title]


def test_a_price_that_has_moved_is_shown_again():
    catalog = LiveCatalog()
    guest = Guest(desk_with(catalog)).at("results")
    catalog.change(ALDER, base_rate=Money.of(120, "USD"))
    reply = guest.say("book 1")
    assert (reply.outcomes, "from $3,288.60 to $3,402.00" in reply.text) == ((), True)
    catalog.change(ALDER, base_rate=Money.of(100, "USD"))
    assert guest.say("yes").outcomes == ()
    assert guest.say("yes").outcomes[0].amount == Money.of("2835.00", "USD")


@pytest.mark.parametrize("message", ["book 1", "how much is 1?", "compare 1 and 2"])
def test_a_hotel_that_has_left_the_catalog_gives_fresh_results(message):
    catalog = LiveCatalog()
    guest = Guest(desk_with(catalog)).at("results")
    catalog.current = HOTELS[1:]
    reply = guest.say(message)
    assert f"{ALDER} is no longer available" in reply.text
    assert (reply.outcomes, part(reply, Cards).cards[0].title) == ((), CASCADE)


def with_one_room_at_alder():
    catalog = LiveCatalog()
    catalog.change(ALDER, room_count=1)
    return desk_for(catalog.current)


def test_the_last_room_goes_to_one_guest():
    desk = with_one_room_at_alder()
    first, second = Guest(desk, "a").at("results"), Guest(desk, "b").at("results")
    assert booked(first.say("book 1")) == [ALDER]
    reply = second.say("book 1")
    assert (reply.outcomes, "sold out" in reply.text, len(part(reply, Cards).cards)) == ((), True, 3)


def test_a_room_sold_between_the_check_and_the_booking_is_refused(monkeypatch):
    desk = with_one_room_at_alder()
    Guest(desk, "a").at("done")
    monkeypatch.setattr("frontdesk.adapters.database.bookings.SqlBookings.taken", lambda *_: {})
    reply = Guest(desk, "b").at("results").say("book 1")
    assert (reply.step, reply.outcomes, "sold out" in reply.text) == ("results", (), True)


@pytest.mark.parametrize(
    ("messages", "numbers", "row"),
    [
        ("compare", "1234", "total"),
        ("compare 1-3 on distance", "123", "airport"),
        ("compare hotels 1-3", "123", "total"),
        ("compare Alder and the last one by room types", "14", "suite"),
        ("1 vs 3>amenities", "13", "pet friendly"),
        ("compare the first two>back>compare on price", "12", "Tue August 3"),
        ("compare 1 and 2>add 4>remove 1", "24", "total"),
        ("compare from the first to the third hotel", "123", "total"),
    ],
)
def test_a_comparison_remembers_its_hotels(guest, messages, numbers, row):
    table = part(guest.at("results").say(*messages.split(">")), Table)
    assert "".join(title[0] for title in table.header[1:]) == numbers
    assert row in [cells[0] for cells in table.rows]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("how far is 2 from the airport?", "1.6 miles"),
        ("is hotel 3 pet friendly", f"Yes, {ELK}"),
        ("which ones have breakfast?", f"{ALDER} and {KESTREL}"),
        ("which is the cheapest?", "$2,891.70"),
        ("does Elk Meadow have a pool?", f"{ELK} does not list indoor pool or outdoor pool."),
        ("does 3 have wifi and a spa?", "lists free wifi, but not spa."),
        ("is breakfast included?", f"{ALDER} and {KESTREL}"),
        ("is it two beds?", "Room: suite"),
    ],
)
def test_a_question_is_answered_and_changes_nothing(guest, question, answer):
    before = guest.say(*WAY_TO["results"])
    reply = guest.say(question)
    assert answer in reply.text
    assert (reply.state, reply.offer, reply.outcomes) == (before.state, before.offer, ())


def test_results_come_ten_at_a_time(guest):
    guest.at("pages")
    pages = [part(guest.say(message), Cards).cards for message in ("more", "previous", "page 2")]
    assert [(cards[0].number, len(cards)) for cards in pages] == [(11, 3), (1, 10), (11, 3)]
    assert guest.say("more").text.startswith("There are no more")
    assert booked(guest.say("12")) == ["Larch Hollow Inn"]


@pytest.mark.parametrize("message", ["book 13", "the cheapest", "book Marine Drive"])
def test_a_hotel_on_another_page_is_quoted_first(guest, message):
    assert guest.at("pages").say(message).outcomes == ()
    assert booked(guest.say("yes")) == ["Marine Drive Motel"]


AWKWARD = ["Hotel 2", "The May Fair", "Seven Oaks Inn", "Garden Court", "Rose & Crown", "Airport Inn"]
AWKWARD += ["Twin Pines Suites", "Motel 6", "Café Été", "No Name Lodge"]


@pytest.fixture(scope="module")
def kyoto():
    tariff = Tariff("JPY", {"double": 1, "twin": "1.5", "garden suite": 3}, timezone="Asia/Tokyo")
    amenities = ("wi-fi", "airport shuttle", "onsen")
    return desk_for([Hotel(name, Money(9000, "JPY"), ("double",), amenities) for name in AWKWARD], tariff)


def in_kyoto(desk, session):
    guest = Guest(desk, session)
    guest.say("A double, Aug 3-9, under 15,000 yen, internet, any distance, search")
    return guest


@pytest.mark.parametrize("name", [*AWKWARD[1:], "cafe ete", "rose and crown"])
def test_a_name_may_hold_a_month_a_number_or_a_room(kyoto, name):
    reply = in_kyoto(kyoto, name).say(f"book {name}", *["yes"] * (name == "rose and crown"))
    expected = {"cafe ete": "Café Été", "rose and crown": "Rose & Crown"}.get(name, name)
    assert (booked(reply), reply.outcomes[0].amount) == ([expected], Money(54000, "JPY"))


@pytest.mark.parametrize(
    ("message", "names"), [("book the inn", AWKWARD[2:6:3]), ("book hotel 2", AWKWARD[:2])]
)
def test_an_ambiguous_name_is_asked_about(kyoto, message, names):
    reply = in_kyoto(kyoto, message).say(message)
    assert (reply.outcomes, [name for name in AWKWARD if name in reply.text]) == ((), names)


WORDS = """book don't not no 1 2 9 0 -5 1.5 $ 700 99999999999999999999 hotel the cheapest inn compare and
    or to - , ? suite wifi drop miles km airport under between Aug 3rd nights
    more page it that one yes any change dates max by raise from second last cancel"""


@settings(max_examples=60, deadline=None)
@given(st.sampled_from(list(WAY_TO)), st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7))
def test_any_message_gets_a_reply_and_a_denied_or_asked_one_never_books(desk, step, words):
    message = " ".join(words)
    desk.erase("anyone")
    reply = Guest(desk, "anyone").at(step).say(message)
    assert reply.text
    if step != "done" and {"don't", "not", "?"} & set(words):
        assert reply.outcomes == ()


@pytest.mark.parametrize("message", ["book the closest one", "book the quietest", "I'll take the posh one"])
def test_a_description_that_fits_no_one_hotel_is_asked_about(guest, message):
    assert "Which hotel would you like?" in guest.at("results").say(message).text


def test_a_common_noun_in_a_hotels_name_does_not_choose_it(guest):
    assert part(guest.at("results").say("I want a place with a gate"), Quote) is None
