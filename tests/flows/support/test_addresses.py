"""Changing an address: what is copied, what is checked, and what is kept from the records and a model."""

import subprocess
import sys

import pytest
from attrs import evolve

from frontdesk.domain.orders import Address
from frontdesk.flows import Aside, Buttons
from frontdesk.flows.support import ChangeAddress, CustomerSignedIn
from frontdesk.testing import ScriptedModel
from tests.flows.support.shop import Shop
from tests.flows.support.test_amending import OPEN, POLICY

HOME = Address("445 Maple Drive", "Suite 394", "Portland", "OR", "97205", "US")
OFFICE = Address("8 Harbor Way", "Floor 2", "Boston", "MA", "02134", "US")
BERLIN = Address("Lindenweg 3", "", "Berlin", "", "10115", "DE")
MADRID = Address("Calle Luna 8", "", "Madrid", "Madrid", "28004", "España")
LEEDS = Address("2 Mill Lane", "", "Leeds", "", "LS1 4AP", "UK")
DUBLIN = Address("2 Mill Lane", "", "Dublin", "", "D02 X285", "Ireland")
DUBAI = Address("12 Al Wasl Road", "", "", "Dubai", "", "AE")


def desk_at(address=HOME, **options):
    """A signed-in customer, at the first of their orders. The last is somebody else's."""
    orders = (
        evolve(OPEN, id="KS-1001", ship_to=address),
        evolve(OPEN, id="KS-1002", ship_to=OFFICE),
        evolve(OPEN, id="KS-1003", ship_to=evolve(OFFICE, line1="1 Secret Street"), email="eve@example.com"),
    )
    shop = Shop(*orders, policy=POLICY, **options)
    customer = shop.stranger()
    shop.desk.instruct(customer.session, CustomerSignedIn(OPEN.email))
    customer.says("KS-1001")
    return shop, customer


def sent_to(*said, at=HOME, **options):
    shop, customer = desk_at(at, **options)
    reply = customer.says(*said)
    assert reply.step == "approval", reply.text
    customer.says({"de": "ja", "es": "sí"}.get(options.get("language"), "yes"))
    address = shop.db.orders.find("KS-1001").ship_to
    return "|".join((address.line1, address.line2, address.city, address.region, address.postal_code))


def labels(reply):
    return [it.label for part in reply.parts if isinstance(part, Buttons) for it in part.buttons]


@pytest.mark.parametrize(
    ("command", "address"),
    [
        (ChangeAddress(same_as="KS-1002"), "8 Harbor Way|Floor 2|Boston|MA|02134"),
        (ChangeAddress(line2="Apt 9", same_as="KS-1002"), "8 Harbor Way|Apt 9|Boston|MA|02134"),
        (ChangeAddress(line2="Suite 641"), "445 Maple Drive|Suite 641|Portland|OR|97205"),
        (ChangeAddress(line2="641"), "445 Maple Drive|Suite 641|Portland|OR|97205"),
        (ChangeAddress(line2=""), "445 Maple Drive||Portland|OR|97205"),
        (ChangeAddress(postal_code="97302"), "445 Maple Drive|Suite 394|Portland|OR|97302"),
        (ChangeAddress("447 Maple Drive"), "447 Maple Drive|Suite 394|Portland|OR|97205"),
        (ChangeAddress("445 Maple Drive Apt 4B"), "445 Maple Drive|Apt 4B|Portland|OR|97205"),
        (ChangeAddress("447 Maple Drive, Portland, OR 97205"), "447 Maple Drive||Portland|OR|97205"),
        (ChangeAddress("5 Birch Road", postal_code="97205"), "5 Birch Road||Portland|OR|97205"),
        (ChangeAddress("9 Elm St", None, "Austin", None, "78701"), "9 Elm St||Austin|TX|78701"),
        (
            ChangeAddress("9 Elm St, Apt 2", "Apt 2", "Austin", "TX", "78701"),
            "9 Elm St|Apt 2|Austin|TX|78701",
        ),
        (ChangeAddress("9 Elm St, Austin TX 78701", city="Austin"), "9 Elm St||Austin|TX|78701"),
        (
            ChangeAddress("101 Highway", "", "New York", "NY", "10001", "USA"),
            "101 Highway||New York|NY|10001",
        ),
    ],
)
def test_what_a_command_leaves_out_is_copied(command, address):
    assert sent_to(command) == address


def test_an_address_that_the_plan_changes_is_copied_as_planned():
    other = ChangeAddress("9 Elm St, Austin, TX 78701", order="KS-1002")
    assert sent_to(other, ChangeAddress(same_as="KS-1002", order="KS-1001")) == "9 Elm St||Austin|TX|78701"


def test_anothers_order_and_an_unknown_one_are_refused_alike():
    replies = [desk_at()[1].says(ChangeAddress(same_as=order)) for order in ("KS-1003", "KS-7777")]
    assert replies[0].text == replies[1].text
    assert "among your orders" in replies[0].text and "Secret" not in replies[0].text


def test_a_typed_secret_shows_no_address():
    shop, _ = desk_at()
    reply = shop.stranger().says(f"Order KS-1001, {OPEN.email}", ChangeAddress(same_as="KS-1002"))
    assert "Harbor" not in repr(reply) and "Maple" not in repr(reply) and reply.step != "approval"


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("5 Birch Road, Salem, OR 97301, Apt 4B", "5 Birch Road|Apt 4B|Salem|OR|97301"),
        ("5 Birch Road, Salem, OR 97301 #12", "5 Birch Road|#12|Salem|OR|97301"),
        ("Apt 4B, 5 Birch Road, Salem, OR 97301.", "5 Birch Road|Apt 4B|Salem|OR|97301"),
        ("5 Birch Road unit C Salem OR 97301", "5 Birch Road|unit C|Salem|OR|97301"),
        ("5 Birch Road, Salem, OR 97301, c/o Ann Lee", "5 Birch Road|c/o Ann Lee|Salem|OR|97301"),
        ("5 Birch Road, Acme Inc, Salem, Oregon 97301-1234", "5 Birch Road|Acme Inc|Salem|Oregon|97301-1234"),
        ("5 Birch Road\nSalem, OR 97301\nUnited States", "5 Birch Road||Salem|OR|97301"),
        ("5 Birch Road, Salem, OR 97301. Thanks!", "5 Birch Road||Salem|OR|97301"),
        ("5 Birch Road, Salem, OR 97301 as I have moved", "5 Birch Road||Salem|OR|97301"),
        ("5 Oak Ct, Santa Fe, New Mexico 87501", "5 Oak Ct||Santa Fe|New Mexico|87501"),
        ("5 Oak Ct, Atlanta, Georgia, 30303", "5 Oak Ct||Atlanta|Georgia|30303"),
        ("5 Oak Ct, Port Washington 11050", "5 Oak Ct||Port Washington|NY|11050"),
        ("5 Oak Ct, New York, 10001", "5 Oak Ct||New York|NY|10001"),
        ("5 Oak Ct, Cherry Hill, NJ 08002", "5 Oak Ct||Cherry Hill|NJ|08002"),
        ("12345 Park Lane St Louis MO 63101", "12345 Park Lane||St Louis|MO|63101"),
        ("1600 I Street NW, Washington, DC 20006", "1600 I Street NW||Washington|DC|20006"),
        ("PO Box 97301, Salem, OR 97302", "PO Box 97301||Salem|OR|97302"),
    ],
)
@pytest.mark.parametrize(
    "said", ["change my address to {}", "change my address|{}", "change my address|it's {}"]
)
def test_no_typed_part_is_dropped(said, typed, address):
    assert sent_to(*said.format(typed).split("|")) == address


@pytest.mark.parametrize(
    ("at", "language", "said", "address"),
    [
        (HOME, "en", "5 Birch Road|Salem|Oregon|97301", "5 Birch Road||Salem|Oregon|97301"),
        (HOME, "en", "5 Birch Road|Salem, OR 97301", "5 Birch Road||Salem|OR|97301"),
        (HOME, "en", "5 Birch Road|New York|New York|10001", "5 Birch Road||New York|New York|10001"),
        (HOME, "en", "5 Birch Road|Cherry Hill|NJ 08002", "5 Birch Road||Cherry Hill|NJ|08002"),
        (HOME, "en", "5 Birch Road|Cherry Hill NJ 08002", "5 Birch Road||Cherry Hill|NJ|08002"),
        (HOME, "en", "5 Birch Road|keep it|same", "5 Birch Road||Portland|OR|97205"),
        (HOME, "en", "5 Birch Road|1|97209", "5 Birch Road||Portland|OR|97209"),
        (HOME, "en", "keep|keep|97209", "445 Maple Drive|Suite 394|Portland|OR|97209"),
        (
            HOME,
            "en",
            "Keep 445 Maple Drive|same|97209",
            "445 Maple Drive|Suite 394|Portland|OR|97209",
        ),
        (HOME, "en", "5 Birch Road Salem|Salem|OR 97301", "5 Birch Road||Salem|OR|97301"),
        (HOME, "en", "101 highland|salem|OR|97301", "101 highland||salem|OR|97301"),
        (HOME, "en", "banana|add apt 4B", "445 Maple Drive|apt 4B|Portland|OR|97205"),
        (HOME, "en", "5 Birch Road, Salem, OR 97301|add apt 4B", "5 Birch Road|apt 4B|Salem|OR|97301"),
        (HOME, "en", "5 Birch Road, Salem, OR 97301|the ZIP should be 97302", "5 Birch Road||Salem|OR|97302"),
        (
            HOME,
            "en",
            "5 Birch Road, Salem, OR 97301|7 Birch Road, not 5",
            "7 Birch Road||Salem|OR|97301",
        ),
        (HOME, "en", "3", "445 Maple Drive||Portland|OR|97205"),
        (HOME, "en", "add apt 4B", "445 Maple Drive|apt 4B|Portland|OR|97205"),
        (HOME, "en", "it's suite 641, not 394", "445 Maple Drive|suite 641|Portland|OR|97205"),
        (HOME, "en", "the ZIP should be 97302", "445 Maple Drive|Suite 394|Portland|OR|97302"),
        (HOME, "en", "1", "8 Harbor Way|Floor 2|Boston|MA|02134"),
        (HOME, "en", "the same address as my other order", "8 Harbor Way|Floor 2|Boston|MA|02134"),
        (HOME, "en", "same as order KS-1002", "8 Harbor Way|Floor 2|Boston|MA|02134"),
        (HOME, "en", "my Boston address", "8 Harbor Way|Floor 2|Boston|MA|02134"),
        (HOME, "de", "wie bei meiner anderen Bestellung", "8 Harbor Way|Floor 2|Boston|MA|02134"),
        (HOME, "es", "la misma dirección que mi otro pedido", "8 Harbor Way|Floor 2|Boston|MA|02134"),
        (BERLIN, "de", "Am Markt 5, 80331 München", "Am Markt 5||München||80331"),
        (BERLIN, "de", "Hauptstraße 5a 80331 München", "Hauptstraße 5a||München||80331"),
        (BERLIN, "de", "Die neue Adresse ist Hauptstr. 5|bleibt gleich|10117", "Hauptstr. 5||Berlin||10117"),
        (BERLIN, "de", "Hauptstr. 5|60311 Frankfurt am Main", "Hauptstr. 5||Frankfurt am Main||60311"),
        (MADRID, "es", "Calle Mayor, 5, 3º B, 41001 Sevilla", "Calle Mayor, 5|3º B|Sevilla|Sevilla|41001"),
        (MADRID, "es", "Calle de la Paz 5|la misma|28012", "Calle de la Paz 5||Madrid|Madrid|28012"),
        (LEEDS, "en", "Flat 2, Rose Cottage, York, yo1 7hh", "Rose Cottage|Flat 2|York||yo1 7hh"),
        (DUBLIN, "en", "5 Quay Street|Galway|none", "5 Quay Street||Galway||"),
        (DUBLIN, "en", "5 Quay Street|Galway|1", "5 Quay Street||Galway||"),
        (DUBAI, "en", "7 Corniche Road, Abu Dhabi", "7 Corniche Road|||Abu Dhabi|"),
    ],
)
def test_the_form_takes_a_part_or_several_and_keeps_or_skips_one(at, language, said, address):
    assert sent_to(ChangeAddress(), *said.split("|"), at=at, language=language) == address


@pytest.mark.parametrize(
    ("language", "said", "why"),
    [
        ("en", "I don't know it yet", "look like a street"),
        ("en", "yes please", "street"),
        ("en", "banana", "look like a street"),
        ("en", "I have waited 3 weeks for this", "street"),
        ("en", "5 Birch Road|I am not sure", "town"),
        (
            "en",
            "5 Birch Road|Toronto|Ontario",
            "not a state or region of the order's country (United States)",
        ),
        ("en", "100 Queen St W, Toronto, ON M5H 2N2", "not a state or region"),
        ("en", "100 Queen St W, Toronto, ON M5H 2N2, Canada", "another country"),
        ("en", "1 Rue Haute, 75001 Paris, France", "another country"),
        ("en", "5 Birch Road|Salem|OR|banana", "not a postal code"),
        ("en", "5 Birch Road, Salem, OR 9730", "not a postal code"),
        ("en", "5 Birch Road, Salem, WA 97301", "not in WA"),
        ("en", "zip 10001", "not in OR"),
        ("en", "I have no idea|Salem|OR|97301", "look like a street"),
        ("de", "Ich weiß es noch nicht genau", "Straße"),
        ("de", "5 Birch Road|Salem|Bayern", "(Vereinigte Staaten)"),
        ("es", "todavía no la sé", "calle"),
    ],
)
def test_what_does_not_fit_is_not_quoted(language, said, why):
    reply = desk_at(language=language)[1].says(ChangeAddress(), *said.split("|"))
    assert why in reply.text and reply.step != "approval"


@pytest.mark.parametrize(
    ("said", "address"),
    [
        ("change the address to the same as order KS-1002", "8 Harbor Way|Floor 2|Boston|MA|02134"),
        ("send order KS-1001 to the same address as KS-1002", "8 Harbor Way|Floor 2|Boston|MA|02134"),
        ("my address is wrong, it's suite 641, not 394", "445 Maple Drive|suite 641|Portland|OR|97205"),
        ("add apt 4B to my address", "445 Maple Drive|apt 4B|Portland|OR|97205"),
    ],
)
def test_one_message_is_enough_with_no_model(said, address):
    assert sent_to(said) == address


@pytest.mark.parametrize(
    "said",
    [
        ["the ZIP should be 97302"],
        [ChangeAddress(), "2 tents missing"],
        [ChangeAddress("5 Birch Road"), "terrible service"],
        [ChangeAddress("5 Birch Road", city="Salem", region="OR"), "banana"],
    ],
)
def test_the_model_reads_what_is_not_surely_the_part(said):
    reply = desk_at(model=ScriptedModel(Aside("unclear")))[1].says(*said)
    assert reply.trace.reader == "model"


def test_never_mind_is_no_town():
    assert "not gone ahead" in desk_at()[1].says(ChangeAddress("5 Birch Road"), "never mind").text


def test_a_wrong_part_is_mended_and_the_rest_is_kept():
    said = ("5 Birch Road, Apt 2, Salem, OR 9730", "banana", "97301")
    assert sent_to(ChangeAddress(), *said) == "5 Birch Road|Apt 2|Salem|OR|97301"


@pytest.mark.parametrize(
    "said",
    [
        "change my address",
        "send it to the same address as my other order",
        "please use the same address as my other order",
        "ship it to my NYC address",
    ],
)
def test_the_form_starts_from_the_present_address_and_offers_the_others(said):
    reply = desk_at()[1].says(said)
    assert "445 Maple Drive" in reply.text and "United States" in reply.text
    assert labels(reply)[0] == "As on order KS-1002: 8 Harbor Way, Floor 2, Boston, MA, 02134, US"


def test_no_street_on_record_is_stored_with_the_form_or_shown_to_a_model():
    model = ScriptedModel(Aside("unclear"))
    shop, customer = desk_at(model=model)
    customer.says(ChangeAddress(), "this is the worst service I have had in 20 years")
    assert customer.last.trace.reader == "model" and "Harbor Way" in customer.last.text
    store = shop.db.store
    kept = repr((store.transcript("support", customer.session), store.load("support", customer.session)))
    for private in ("Maple", "Harbor", "Suite 394", "02134"):
        assert private not in kept and private not in repr(model.requests)


@pytest.mark.parametrize(
    ("arguments", "is_quoted"),
    [
        ({"city": "Leeds"}, True),
        ({"city": "Leeds", "region": "Oregon"}, True),
        ({"city": "Free Refunds"}, False),
        ({"city": "Leeds", "region": "Free Refunds"}, False),
        ({"city": "Leeds", "country": "Free Refunds"}, False),
    ],
)
def test_a_model_puts_no_word_of_its_own_on_the_screen(arguments, is_quoted):
    call = ChangeAddress("9 Kirk Road", postal_code="LS2 7EW", **arguments)
    _, customer = desk_at(LEEDS, model=ScriptedModel(lambda request: call))
    reply = customer.says("9 Kirk Road in Leeds is home now, LS2 7EW")
    assert "Free Refunds" not in reply.text and (reply.step == "approval") == is_quoted


def test_a_desk_starts_without_the_libraries():
    code = "import sys, frontdesk; frontdesk.support_desk().send('s', 'hello'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "frontdesk.flows.support.addresses.post" in loaded.split()
    assert not {"i18naddress", "email_validator"} & {*loaded.split()}
