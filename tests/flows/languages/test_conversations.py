"""Whole conversations with no English in them, and no model unless the test gives one."""

import re
from datetime import date
from decimal import Decimal

import pytest
from attrs import asdict, evolve

from frontdesk import Database, Money, hotel_desk, support_desk
from frontdesk.adapters.files import load_policy, sample, sample_orders
from frontdesk.domain.cancellation import CancellationRule
from frontdesk.flows.engine.language import ENGLISH, open_language
from frontdesk.flows.engine.language_check import sections
from frontdesk.flows.hotel import SetCriteria, SetGuest
from frontdesk.testing import ScriptedModel
from tests.flows.hotel.lobby import CASCADE, HOTELS, TARIFF, booked, desk_for, morning

ALIKE = {"us", "august", "do"}  # in "US$", and a German month and weekday
SHOPS_OWN = load_policy(sample("policy.toml")).return_instructions  # never translated
FULL = evolve(TARIFF, guest_details=("name", "email", "party"), cancellation=CancellationRule(60, 25))


def words(text):
    return set(re.findall(r"[^\W\d_]{2,}", re.sub(r"\{\w+\}", "", text).lower()))


def vocabulary(language):
    return words(" ".join(text for one in sections() for text in language.sentences(one).values()))


def shown(value):
    """Every string of a reply's parts that a customer sees."""
    if isinstance(value, dict):
        return " ".join(shown(one) for key, one in value.items() if key != "command")
    return " ".join(map(shown, value)) if isinstance(value, list | tuple) else str(value or "")


class Customer:
    """Fails on any word of our English, or an English date or amount, that is not a name from the records."""

    def __init__(self, desk, code):
        names = [(one.name, one.rooms, one.amenities) for one in HOTELS]
        for order in sample_orders():
            names += [
                [(one.name, one.options) for one in order.lines],
                [one.method for one in order.payments],
            ]
        ours = vocabulary(ENGLISH) | words("january february march june july october december too")
        self.desk, self.english = desk, ours - vocabulary(open_language(code)) - words(shown(names)) - ALIKE

    def say(self, *messages):
        for message in messages:
            self.reply = reply = self.desk.send("main", message)
            seen = shown([reply.text, *map(asdict, reply.parts), *(one.summary for one in reply.outcomes)])
            seen = re.sub(r"https://\S+|\S+@\S+|\b[A-Z]{3}-\d+", "", seen.replace(SHOPS_OWN, ""))
            assert words(seen) & self.english == set(), seen
            assert not re.search(r"\$\d|August \d+,", seen)
        return self.reply


def test_the_customer_notices_english():
    with pytest.raises(AssertionError):
        Customer(desk_for(), "de").say("hello")


@pytest.mark.parametrize(
    ("code", "script"),
    [
        (
            "es",
            "3/8 - 9/8|1.200,50|3|ninguno|cualquier distancia|sí|comparar|distancia|volver|reservar el 2"
            "|Ana Núñez|ana@example.com|2|sí, pero solo si es gratis|yes|¡Sí!|cancelar|Sí, cancélala",
        ),
        (
            "de",
            "3.8.2027 - 9.8.2027|$1.200,50|suite|nein|Entfernung egal|suchen|vergleichen|Ausstattung|zurück|2"
            "|Jürgen Groß|j@example.com|2|ja, wenn es gratis ist|yes|Ja, bitte|stornieren|ja, stornieren",
        ),
    ],
)
def test_a_room_is_booked_and_cancelled(code, script):
    *before, yes, cancel, yes_again = script.split("|")
    guest = Customer(desk_for(tariff=FULL, language=code), code)
    held = guest.say(*before)
    assert (held.outcomes, held.state["max_nightly"], held.state["check_out"]) == (
        (),
        "1200.50",
        "2027-08-09",
    )
    assert booked(guest.say(yes)) == [CASCADE]
    assert "3.628,80" in guest.reply.text
    assert guest.say(cancel).step == "cancel"
    (outcome,) = guest.say(yes_again).outcomes
    assert (outcome.status, outcome.amount) == ("cancelled", Money.of("907.20", "USD"))


@pytest.mark.parametrize(
    ("code", "said", "told"),
    [
        ("es", "31/2", "La fecha 31/2 no existe."),
        ("es", "1/7/2027", "La entrada (1 de julio de 2027) debe ser posterior a hoy (15 de julio de 2027)."),
        ("de", "9.8.2027 - 3.8.2027", "Die Abreise (3. August 2027) muss nach der Anreise (9. August 2027)"),
        ("de", SetCriteria(nights=1200), "1 bis 90 Nächte, und das sind 1.200."),
        ("de", SetCriteria(max_nightly=Decimal("1.234")), "1,234 hat mehr Nachkommastellen"),
        ("es", SetGuest(email="ana"), "Eso no es una dirección de correo electrónico."),
    ],
)
def test_a_broken_rule_is_told_in_the_language(code, said, told):
    assert told in desk_for(tariff=FULL, language=code).send("main", said).text


def test_a_search_that_finds_nothing_offers_numbered_changes():
    guest = Customer(desk_for(language="de"), "de")
    assert "1. Kein Höchstpreis" in guest.say("3.8. - 9.8.", "10", "suite", "spa", "50", "ja").text
    assert guest.say("1").state["max_nightly"] is None


def test_a_models_number_is_checked_in_the_languages_notation():
    first, second = (SetCriteria(date(2027, 8, 3), max_nightly=Decimal(one)) for one in ("1.2", "1200"))
    with ScriptedModel(first, second) as model:
        reply = desk_for(language="de", model=model).send("main", "ab dem dritten August, höchstens 1.200")
    assert reply.state["max_nightly"] == "1200.00"


@pytest.mark.parametrize(
    ("code", "before", "yes"),
    [
        (
            "es",
            "hola|TR-1001, x@example.com|TR-1001, ada@example.com|1|1|4|sí, pero solo si es gratis|yes",
            "¡Sí!",
        ),
        (
            "de",
            "TR-1001|ada@example.com|Hilfe|Etwas zurückgeben|1|zu groß|ja, falls es gratis ist|yes",
            "Ja, bitte",
        ),
    ],
)
def test_a_return_is_made_by_numbers_and_a_plain_yes(code, before, yes):
    customer = Customer(support_desk(language=code, clock=morning()), code)
    quoted = customer.say(*before.split("|"))
    assert (quoted.step, quoted.outcomes) == ("approval", ())
    assert "289,00" in quoted.text
    assert [one.amount for one in customer.say(yes).outcomes] == [Money.of("289.00", "USD")]
    customer.say("4", "3", {"es": "adiós", "de": "tschüss"}[code])


@pytest.mark.parametrize(("code", "yes", "person"), [("es", "sí", "un agente"), ("de", "ja", "Mitarbeiter")])
@pytest.mark.parametrize("order", sample_orders(), ids=lambda order: order.id)
def test_every_choice_of_the_menu_is_answered_in_the_language(code, yes, person, order):
    for choice in "123":
        customer = Customer(support_desk(language=code, clock=morning()), code)
        reply = customer.say(f"{order.id} {order.email}", choice, "1", "1", "1", yes, person)
        assert "ticket" in [one.kind for one in reply.outcomes]


@pytest.mark.parametrize(
    ("typed", "email"),
    [
        ("ana.o'neill@example.com", "ana.o'neill@example.com"),
        ("ana.o’neill@example.com", "ana.o'neill@example.com"),
        ("'ana@example.com'.", "ana@example.com"),
    ],
)
def test_an_email_is_read_whole(typed, email):
    with Database() as db:
        desk = hotel_desk(HOTELS, FULL, db=db, language="es", clock=morning())
        start = "3/8 - 9/8|1.200,50|3|ninguno|cualquier distancia|sí|reservar el 2|Ana Núñez"
        for message in (*start.split("|"), typed, "2", "sí"):
            reply = desk.send("main", message)
        assert db.bookings.find(reply.outcomes[0].id).reservation.guest.email == email
