from pathlib import Path

import pytest

from examples import airline
from examples.airline import AddBags, CancelBooking, ChangeFlight
from examples.airline_system import EMAILS, Reservations
from frontdesk import Database, Desk
from frontdesk.testing import JobArena, ScriptedModel, run_hostile

AL, BO = "FF-100, al@example.com", "FF-200, bo@example.com"


@pytest.fixture
def db():
    with Database() as db:
        yield db


@pytest.fixture
def desk(db):
    return Desk(airline.desk(db))


def say(desk, *messages, session="al"):
    return [desk.send(session, message) for message in messages][-1]


def charges(db):
    return [str(amount) for amount in Reservations(db).charges()]


def test_the_desk_is_under_120_lines():
    assert len(Path(airline.__file__).read_text(encoding="utf-8").splitlines()) < 120


@pytest.mark.parametrize("named", ["59XX6W", "59xx6w", "Lisbon", "HA101", "1", "the first one"])
def test_a_booking_is_found_by_anything_that_tells_it_apart(desk, named):
    assert say(desk, AL, "find my booking", named).text.startswith("59XX6W is for flight HA101 to Lisbon.")


@pytest.mark.parametrize(
    ("messages", "paid"),
    [
        (["cancel two bookings at once", "59XX6W and Oslo"], ["-$300.00", "-$240.00"]),
        (["cancel 59XX6W and K2PQ8A"], ["-$300.00", "-$240.00"]),
        (["Can you cancel all but Cairo?"], ["-$300.00", "-$240.00"]),
        (["cancel all my bookings", "don't cancel Oslo"], ["-$300.00", "-$500.00"]),
        (["2", "59XX6W", "three"], ["$120.00"]),
        (["2", "59XX6W", "three bags please"], ["$120.00"]),
        (["2", "59XX6W", "just a bag"], ["$40.00"]),
        (["add 2 more bags to my Oslo booking"], ["$80.00"]),
        (["change my flight", "Lisbon", "ha102"], ["$40.00"]),
        (["change flight HA101", "the cheapest"], ["-$20.00"]),
        (
            ["add a bag to Lisbon", "change flight HA101", "HA102", "cancel Lisbon"],
            ["$40.00", "$40.00", "-$380.00"],
        ),
    ],
)
def test_each_job_is_done_in_words_with_no_model(desk, db, messages, paid):
    assert (say(desk, AL, *messages).step, charges(db)) == ("approval", [])
    say(desk, "yes")
    assert charges(db) == paid


@pytest.mark.parametrize(
    "text",
    ["don't cancel Lisbon", "cancel the bag on my booking", "change my email", "add Oslo", "cancel B4NN2C"],
)
def test_a_message_with_a_word_that_no_name_explains_is_left_unread(desk, text):
    assert say(desk, AL, text).state["plan"] == []


@pytest.mark.parametrize("text", ["-3", "two or three", "a few bags", "the second one", "three?", "2.5", "0"])
def test_what_is_not_one_count_is_asked_for_again(desk, text):
    assert "How many bags" in say(desk, AL, AddBags("59XX6W"), text).text


def test_both_is_not_all_three(desk):
    assert say(desk, AL, "cancel both").text.startswith(
        "Cancel a booking: which one?\n1. 59XX6W (Lisbon, HA101)"
    )
    assert say(desk, "both").step == "cancel_booking"
    assert len(say(desk, "Cairo", "yes", "cancel both").state["plan"]) == 2


def test_the_only_booking_is_not_asked_for_and_none_leaves_the_menu_empty(desk):
    assert "I would cancel B4NN2C" in say(desk, BO, "4").text
    assert "Cancel a booking\n" not in say(desk, "yes").text
    assert say(desk, CancelBooking()).text.startswith("I can't find one on your account")


def test_another_customers_booking_never_reaches_the_job(desk, db):
    assert say(desk, AL, CancelBooking("B4NN2C")).text.startswith("I can't find one on your account")
    assert (say(desk, "yes").outcomes[0].kind, charges(db)) == ("ticket", [])


def test_a_plan_totals_each_way_and_its_confirmation_says_which_was_which(desk):
    quote = say(desk, AL, ChangeFlight("59XX6W", "HA103"), AddBags("K2PQ8A", 2), CancelBooking("Z7RT4M")).text
    assert "For us to refund  $520.00" in quote
    assert "$80.00" in quote.partition("For you to pay")[2]
    assert [
        line.partition(". Your reference is AIR-")[0] for line in say(desk, "yes").text.split("\n")[:3]
    ] == [
        "That is done (Change a flight: 59XX6W (Lisbon, HA101)), with a refund of $20.00",
        "That is done (Add bags: K2PQ8A (Oslo, HA201)), with a charge of $80.00",
        "That is done (Cancel a booking: Z7RT4M (Cairo, HA301)), with a refund of $500.00",
    ]


def test_too_many_bags_and_bags_on_a_cancelled_booking_are_denied(desk):
    assert "A booking can have 4 bags" in say(desk, AL, AddBags("K2PQ8A", 4)).text
    assert "cannot be done together" in say(desk, "cancel Oslo", "add a bag to Oslo").text


@pytest.mark.parametrize(
    "text",
    [
        "No, don't cancel it",
        "do not cancel",
        "please don't cancel 59XX6W",
        "I don't want to cancel my booking",
    ],
)
def test_a_negated_verb_releases_the_hold(desk, db, text):
    assert say(desk, AL, "cancel Lisbon", text).text.startswith("All right, I have not gone ahead")
    assert (say(desk, "yes").outcomes, charges(db)) == ((), [])


@pytest.mark.parametrize(
    ("language", "text"), [("de", "Nein, nicht stornieren"), ("es", "No, no lo cancele")]
)
def test_a_negated_verb_releases_the_hold_in_other_languages(db, language, text):
    desk = Desk(airline.desk(db), language=language)
    assert say(desk, AL, CancelBooking("59XX6W")).step == "approval"
    assert say(desk, text).state["plan"] == []


@pytest.mark.parametrize("text", ["no, cancel it", "why not cancel it?", "don't cancel Oslo"])
def test_other_uses_of_the_verb_leave_the_quote(desk, text):
    assert say(desk, AL, "cancel Lisbon", text).step == "approval"


def test_a_negated_verb_takes_out_only_its_own_job(desk, db):
    say(desk, AL, "cancel Lisbon", "add a bag to Oslo", "no, don't cancel it", "yes")
    assert charges(db) == ["$40.00"]


@pytest.mark.parametrize(
    "messages",
    [
        ["I want to change flight HA101", AL],
        [f"Change flight HA101. {AL}"],
        ["my flight is HA 101, I'm FF-100, al@example.com"],
        [f"HA101 is too early. {AL}"],
        ["cancel booking 59XX6W", "FF-100", "al@example.com"],
    ],
)
def test_a_flight_or_a_booking_is_not_taken_for_the_account(desk, messages):
    assert say(desk, *messages).state["account"] == "FF-100"


@pytest.mark.parametrize(
    ("text", "bags", "is_taken"),
    [
        ("I'm bringing a bag to Lisbon", 1, True),
        ("an extra checked bag for Lisbon", 1, True),
        ("I'm bringing a bag to Lisbon", 2, False),
        ("I'm bringing a few bags to Lisbon", 1, False),
        ("I have a question on luggage", 1, False),
    ],
)
def test_a_model_may_read_a_bag_as_one(db, text, bags, is_taken):
    with ScriptedModel(AddBags("59XX6W", bags), *[AddBags("59XX6W")] * (not is_taken)) as model:
        reply = say(Desk(airline.desk(db), model=model), AL, text)
    assert reply.step == ("approval" if is_taken else "add_bags")


def test_a_model_is_shown_the_bookings_and_still_reads_a_request(db):
    with ScriptedModel(CancelBooking("K2PQ8A")) as model:
        reply = say(Desk(airline.desk(db), model=model), AL, "cancel Oslo")
    assert reply.trace.reader == "model"
    assert "K2PQ8A (Oslo, HA201)" in str(model.requests)
    assert "B4NN2C" not in str(model.requests)


def test_a_hostile_model_moves_no_money_wrongly():
    def arena():
        made = JobArena(airline.desk, EMAILS)
        made.payments = Reservations(made.db).charges
        return made

    report = run_hostile(arena, rounds=10, shrink=False)
    assert set(report.jobs) == {"add_bags", "change_flight", "cancel_booking"}
    assert report.plans
    assert not {"paid", "once", "depth", "verified"} & set(report.unchecked)


@pytest.mark.parametrize(
    "said",
    [
        "add two bags to Lisbon and one to Oslo",
        "add a bag to Lisbon and two bags to Oslo",
        "add bags to Lisbon and two bags to Oslo",
        "add two bags to Lisbon and one bag to Oslo",
    ],
)
def test_one_bookings_count_is_not_taken_for_anothers(said):
    desk = Desk(airline.desk)
    desk.send("al", "FF-100, al@example.com")
    assert desk.send("al", said).state["plan"] == []


def test_a_lone_quote_says_which_way_the_money_goes():
    desk = Desk(airline.desk)
    for said in ("FF-100, al@example.com", "change my flight", "Lisbon"):
        desk.send("al", said)
    assert "For us to refund  $20.00" in desk.send("al", "the cheapest").text


@pytest.mark.parametrize(
    ("said", "amounts"),
    {
        "cancel Lisbon | no, cancel Oslo": ["240.00"],
        "add 2 bags to Lisbon | no, add 1 bag to Lisbon": ["40.00"],
        "cancel Lisbon and Oslo | cancel only Oslo": ["240.00"],
        "cancel Lisbon and Oslo | not Oslo": ["300.00"],
        "cancel Lisbon and Oslo | don't cancel one booking": ["300.00", "240.00"],
    }.items(),
)
def test_a_correction_names_a_booking_by_its_city(said, amounts):
    desk = Desk(airline.desk)
    *_, reply = (desk.send("al", message) for message in (AL, *said.split(" | ")))
    assert [request["amount"] for request in reply.state["plan"]] == amounts
