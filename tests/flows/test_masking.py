from hashlib import sha256
from pathlib import Path

import pytest

from frontdesk import Database, hotel_desk, support_desk
from frontdesk.flows.customer import credentials
from frontdesk.flows.engine.masking import mask_cards
from frontdesk.flows.jobs import Verifier
from frontdesk.ports.errors import SetupError
from frontdesk.testing import ManualClock
from tests.databases import dump, tables_holding


def masked(text):
    return credentials.mask(mask_cards(text))


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("send it to 5 Birch Road, Salem, OR 97301", "send it to ***, Salem, OR ***"),
        ("i moved, 1234 n elm st apt 4b now", "i moved, *** now"),
        ("ship to 77 sunset drive instead", "ship to *** instead"),
        ("Flat 2, 221B Baker Street, London NW1 6XE", "***, London ***"),
        ("12 W. 42nd St., Suite 300", "***"),
        ("my address is 9 Kingsmead, Bath", "my address is ***, Bath"),
        ("use 350 Broadway, New York, NY 10013", "use ***, New York, NY ***"),
        ("an Hauptstraße 5a oder Berliner Str. 12", "an *** oder ***"),
        ("au 12 rue de la Paix, Paris", "au ***, Paris"),
        ("a la calle Gran Vía 28, Madrid", "a la ***, Madrid"),
        ("PO Box 441 please", "*** please"),
        ("call me on 5035550142 about the $1,250.00", "call me on *** about the $1,250.00"),
        ("(503) 555-0142 or 503.555.0143 or +44 7700 900123", "*** or *** or ***"),
        ("07700 900123, 06 12 34 56 78", "***, ***"),
        ("my number is 503 555 0142.", "my number is ***."),
        ("phone: 555-0142", "phone: ***"),
        ("4242 4242 4242 4242 12/29 737 is my card", "*** is my card"),
        ("4242424242424242, exp 12/2029, CVV: 737", "***, CVV: ***"),
        ("the security code is 7373", "the security code is ***"),
        ("TR-1001, 1012 ML", "TR-1001, ***"),
        ("postcode 1012ml", "postcode ***"),
    ],
)
def test_personal_details_are_masked(typed, stored):
    assert masked(typed) == stored


@pytest.mark.parametrize(
    "text",
    [
        "swap the 1000ml bottle for the 1500 ml, or the 2000ML",
        "the 10000 mAh one, the 1200mm pole and the 20000 lumens lamp",
        "I paid $1,234.56 and 1299.00 on 2027-07-15, 07/15/2027 and 01.07.2027 10:30",
        "call me on 2027-07-15",
        "order 503-555-0142, 114-3456789-1234567, #W4400221, 5035550142 and RMA-12345",
        "return 1 hard drive, 2 red trail shoes and 2 carbon road bikes",
        "size 10 is way too big, and 2 shirts are on the way",
        "change it to 2 trail shoes in 32x34",
        "return the phone, 2 cases and the 128 GB card",
        "a suite 2 miles from Main Street",
    ],
)
def test_amounts_dates_ids_and_sizes_stay_readable(text):
    assert masked(text) == text


@pytest.mark.parametrize("verified", [False, True])
def test_no_table_holds_a_street_a_phone_or_a_security_code(database, verified):
    desk = support_desk(db=database, clock=ManualClock())
    if verified:
        desk.send("s", "TR-1001 ada@example.com")
    desk.send("s", "I live at 1234 Birch Road now, call me on 503-555-0142. My cvv is 7373")
    assert desk.send("s", "I want a person").outcomes[0].kind == "ticket"
    assert tables_holding(database, "Birch", "555-0142", "is 7373", '"1234"') == []
    assert tables_holding(database, "I live at *** now") != []


def test_the_hotel_desk_masks_them_too():
    desk = hotel_desk()
    desk.send("s", "I'm at 5 Birch Road, +1 503 555 0142")
    assert desk.transcript("s")[0].said == "I'm at ***, ***"


def test_a_size_is_no_guess_and_the_request_is_taken_up():
    desk = support_desk(clock=ManualClock())
    desk.send("s", "order TR-1001: return the jacket, too big for my 1000ml flask. Tel 503-555-0142")
    assert "1000ml" in desk.transcript("s")[0].said
    assert desk.send("s", "ada@example.com").state["job"] == "return"


def test_a_waiting_postal_code_is_keyed_and_another_worker_takes_it_up(database, database_url):
    postal_code = support_desk(db=database).flow.orders.find("TR-1001").postal_code
    support_desk(db=database).send("s", f"zip {postal_code}")
    assert tables_holding(database, sha256(postal_code.encode()).hexdigest()[:32]) == []
    assert credentials.digest(postal_code, database.lockouts.key()) in dump(database)["desk_sessions"]
    assert {table for table, _ in tables_holding(database, database.lockouts.key().hex())} <= {"desk_key"}
    assert database.lockouts.key() != Database().lockouts.key()
    with Database(database_url) as other:
        assert support_desk(db=other).send("s", "TR-1001").state["order"] == "TR-1001"


def test_a_lost_key_costs_one_more_question(tmp_path):
    with Database(tmp_path / "desk.db") as db:
        support_desk(db=db).send("s", "ada@example.com")
    key = Path(tmp_path, "desk.db-key")
    assert key.stat().st_mode & 0o777 == 0o600
    key.unlink()
    with Database(tmp_path / "desk.db") as db:
        desk = support_desk(db=db)
        assert desk.send("s", "TR-1001").step == "verify"
        assert desk.send("s", "ada@example.com").state["order"] == "TR-1001"


def test_an_unkeyed_digest_of_an_earlier_format_still_opens():
    stored = sha256(b"97205").hexdigest()
    assert credentials.opens(["ada@example.com", "97205-1234"], stored, b"key")
    assert not credentials.opens(["ada@example.com", "97206"], stored, b"key")


def test_lockouts_without_a_key_are_refused_by_name():
    with pytest.raises(SetupError, match="it lacks attempt, key"):
        Verifier(str, list, object())
