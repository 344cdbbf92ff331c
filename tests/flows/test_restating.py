"""A yes may repeat the quote, and nothing else. The sentences are model-written and model-labelled."""

import pytest
from attrs import evolve

from frontdesk.domain import Address, Variant
from frontdesk.domain.orders import Payment
from frontdesk.flows.customer.commands import CustomerSignedIn
from tests.flows.hotel.lobby import CASCADE, Guest, booked, desk_for
from tests.flows.support.shop import POLICY, Shop, line, order, usd

JOBS = ("return", "exchange", "cancel", "change_items", "change_address")
OPEN = {"delivered": None, "stage": "open", "ship_to": Address("1 Elm St", "", "Bend", "OR", "97701", "US")}
PRODUCTS = [
    Variant("WHITE", "Desk lamp", ("white", "S"), 50, 9),
    Variant("BLACK", "Desk lamp", ("black", "L"), "62.50", 9),
    Variant("GREY", "Desk lamp", ("grey", "S"), 30, 9),
    Variant("RED", "Water bottle", ("red",), 30, 9),
    Variant("GREEN", "Water bottle", ("green",), 35, 9),
]


def paid(made, **amounts):
    payments = [
        Payment(f"{made.id}-{way}", "charge", usd(amount), way.replace("_", " "))
        for way, amount in amounts.items()
    ]
    return evolve(made, payments=tuple(payments))


LAMP = line("L1", "Desk lamp", 1, 50, "white", "S", sku="WHITE")
RADIO = line("L3", "Pocket radio", 1, 300, category="gadgets", opened=True)
KEYS = (line("L1", "Quiet keyboard", 1, "236.51"), line("L2", "Wireless mouse", 1, 40))
ORDERS = (
    order("#W111", line("L1", "Harbour rain jacket", 1, 289), line("L2", "Linen shirt", 3, 140), RADIO),
    order("#W222", LAMP, line("L2", "Water bottle", 1, 30, "red", sku="RED")),
    paid(order("#W333", *KEYS, **OPEN), gift_card_7710="276.51"),
    paid(order("#W444", line("L1", "Yoga mat", 1, 95), **OPEN), paypal=95),
    paid(order("#W555", line("L1", "Tent", 1, 200), **OPEN), paypal=120, visa_9090=80),
)


def returning(line_id, quantity=1):
    items = [{"line": line_id, "reason": "too_large", "quantity": quantity}]
    return "return_items", {"order": "#W111", "items": items}


def swapping(*skus):
    items = [{"line": f"L{number}", "sku": sku, "quantity": 1} for number, sku in enumerate(skus, 1)]
    return "exchange_items", {"order": "#W222", "items": items}


def cancelling(order_id, **more):
    return "cancel_order", {"order": order_id, **more}


NEW = {"line1": "5 Birch Road", "city": "Salem", "region": "OR", "postal_code": "97301"}
PLANS = {
    "jacket": [returning("L1")],
    "two of three shirts": [returning("L2", 2)],
    "radio, less a fee": [returning("L3")],
    "dearer lamp": [swapping("BLACK")],
    "cheaper lamp": [swapping("GREY")],
    "lamp and bottle": [swapping("BLACK", "GREEN")],
    "order": [cancelling("#W333")],
    "mouse only": [cancelling("#W333", lines=["L2"])],
    "paid two ways": [cancelling("#W555")],
    "address": [("change_address", {"order": "#W444", **NEW})],
    "two orders": [cancelling("#W333"), cancelling("#W444")],
    "three requests": [returning("L1"), swapping("BLACK"), cancelling("#W444")],
}
# For each language and plan: what is a yes, and what is not.
ANSWERS = {
    ("en", "jacket"): (
        """Yes, that's right, $289 to my visa. Please go ahead and return it. Thanks! | Fine. Yes.
        | Ugh, ok, do it | Perfect, that's exactly what I wanted, go ahead
        | Yes, refund 289 dollars to the card ending in 9090
        | Yes, please process the refund to my original payment method
        | Yes, return the jacket from order #W111""",
        """Yes, refund to my gift card is fine | Yes, $298 to my visa | Yes, €289 to my visa
        | Yes, to my visa 1881 | Yes, return both | Yes, return order #W111 | Yes, return everything
        | Yes, I'll pay $289 | $289 to my visa | Yes, the jacket is fine | Yes, refund $9090
        | Yes, return the jacket from order #W222 | Ugh, great
        | Ok so $289 | Yes, refund the difference""",
    ),
    ("en", "two of three shirts"): (
        "Yes, return both | Yes, return the two shirts",
        "Yes, return all of them | Yes, return all three | Yes, return the shirt",
    ),
    ("en", "radio, less a fee"): (
        "Yes, refund $270",
        "Yes, refund $300 | Yes, refund $30",
    ),
    ("en", "dearer lamp"): (
        """Yes, exchange it for the black one | Yes, that's the one I want. Please proceed.
        | Yes, I'll pay the $12.50 | Yes, please confirm the change for #W222
        | Yes, swap the white lamp for the large black one""",
        """Yes, exchange it for the grey one | Yes, exchange it for the white lamp
        | Yes, refund the $12.50 | Yes, exchange the black one for the white lamp | Yes, exchange both
        | Ok, I want to make a change | Yes, put it on my visa | Yes, return it
        | Yes, cancel the exchange | exchange it | Yes, for $12""",
    ),
    ("en", "cheaper lamp"): (
        "Yes, refund the difference to my visa",
        "Yes, refund it | Yes, I want my money back | Yes, I'll pay the difference",
    ),
    ("en", "lamp and bottle"): (
        """Yes, please go ahead with both exchanges. | Yes, the black lamp and the green bottle
        | Yes, $12.50 for the lamp and $5 for the bottle | Yes, $17.50 is fine""",
        """Yes, the black one | Yes, the green lamp and the black bottle | Yes, exchange both for black
        | Yes, $5 for the lamp and $12.50 for the bottle | Yes, both, for $12.50 | Yes, all three
        | Yes, exchange the lamp and the bottle is fine
        | Yes, exchange the bottle and the lamp for black | Yes, $12.50 for the lamp and the bottle
        | Yes, go ahead with both orders""",
    ),
    ("en", "order"): (
        """Yes, refund to my gift card is fine | Yes, cancel order #W333 | Yes, cancel both items
        | Yes, cancel everything""",
        """Yes, refund to my card | Yes, cancel the keyboard and refund my gift card
        | Yes, cancel the refund | Yes, cancel the cancellation | Yes, go ahead with the order
        | Yes, cancel both orders | Yes, refund $40 | Yes, order #W333, cancel the mouse
        | Yes, cancel the keyboard and the mouse looks fine
        | Yes, cancel the keyboard, and go ahead with the mouse | Ok, I want it
        | Yes, cancel the keyboard. The mouse, that's fine""",
    ),
    ("en", "mouse only"): (
        "Yes, cancel the mouse from order #W333",
        """Yes, cancel order #W333 | Yes, cancel the order | Yes, cancel everything
        | Yes, cancel all of it""",
    ),
    ("en", "paid two ways"): (
        "Yes, refund the $200",
        "Yes, refund it to my visa | Yes, $200 to PayPal",
    ),
    ("en", "address"): (
        """Yes, 5 Birch Road, Salem, OR 97301 is correct | Yes, ship it to the new address
        | Yes, update the address""",
        """Yes, 6 Birch Road | Yes, 5 Birch Road, Apt 4 | Yes, Salem, MA | Yes, send it to us
        | Yes, use my address
        | Yes, cancel the order""",
    ),
    ("en", "two orders"): (
        """Yes, cancel both orders | Yes, cancel #W333 and #W444 | yes 1 and 2 | Yes, $371.51 in total
        | Yes, $276.51 to my gift card and $95 to PayPal
        | Yes, refund to the gift card and PayPal is fine""",
        """Yes, cancel #W333 and refund it | Yes, cancel that order | Yes, 2 | Yes, refund both to PayPal
        | Yes, $95 to my gift card and $276.51 to PayPal | Yes, cancel all my orders
        | Yes, both. Cancel the mat | Yes, refund the keyboard and the mouse and the mat to PayPal
        | Yes, refund to my gift card is fine""",
    ),
    ("en", "three requests"): (
        """yes go ahead with all three | Yes, go ahead with the return, the exchange and the cancellation
        | Yes, return the jacket to my Visa, swap the lamp for the black one, and cancel order #W444
        | Yes, go ahead with all three. I'll pay the $12.50""",
        """Yes, go ahead with both | Yes, go ahead with the return and the exchange
        | Yes, cancel all three | Yes, cancel the jacket, return the lamp and exchange the mat
        | Yes, all three, to my visa | Yes, go ahead with the refunds | Yes, I'll pay $384
        | Yes, 1 and 2 | Yes, cancel the return
        | Yes, I want the lamp and the mat and the jacket returned
        | Yes, the mat, the lamp and the jacket, return them""",
    ),
    ("es", "jacket"): (
        """Sí, 289 dólares a mi visa | Sí, adelante con la devolución. Gracias
        | Sí, reembolse los 289,00 US$ a mi tarjeta""",
        """Sí, 298 dólares a mi visa | Sí, a mi tarjeta regalo | si son 289 dólares
        | Sí, adelante con ambos""",
    ),
    ("es", "dearer lamp"): (
        "Sí, cámbiela por la black | Sí, pago la diferencia | Sí, confirme el cambio del pedido #W222",
        "Sí, cámbiela por la grey | Sí, reembolse 12,50 dólares | cámbiela",
    ),
    ("es", "two orders"): (
        "Sí, cancele ambos pedidos | Sí, adelante con las dos cancelaciones",
        "Sí, cancele el pedido #W333 | Sí, cancele los tres pedidos | Sí, el 2",
    ),
    ("de", "jacket"): (
        """Ja, 289 Dollar auf meine Visa | Ja, bitte die Jacket zurückgeben
        | Ja, die Erstattung ist in Ordnung""",
        "Ja, 298 Dollar auf meine Visa | Ja, auf meinen Gutschein | Ja, beide | Ja, die Jacket passt",
    ),
    ("de", "two orders"): (
        "Ja, bitte beide Bestellungen stornieren | Ja, stornieren Sie beide",
        "Ja, Bestellung #W444 stornieren | Ja, alle vier | Ja, beide auf PayPal",
    ),
    ("de", "three requests"): (
        "Ja, bitte alle drei | Ja, die Jacket zurückgeben, die Lamp umtauschen und die Mat stornieren",
        "Ja, beide | Ja, die Lamp und die Jacket zurückgeben und die Mat stornieren",
    ),
}


def each(listed):
    return [text.strip() for text in listed.split("|")]


def commits(text, language, plan):
    policy = evolve(POLICY, jobs=JOBS, confirm_above={"USD": 0})
    desk = Shop(*ORDERS, policy=policy, products=PRODUCTS, language=language).desk
    desk.instruct("kim", CustomerSignedIn("kim@example.com"))
    for name, arguments in PLANS[plan]:
        held = desk.send("kim", desk.command(name, arguments))
    assert (held.step, len(held.state["plan"]), held.outcomes) == ("approval", len(PLANS[plan]), ())
    return any(outcome.kind != "ticket" for outcome in desk.send("kim", text).outcomes)


@pytest.mark.parametrize("quote", ANSWERS, ids=" ".join)
def test_a_yes_may_repeat_only_what_is_true_of_the_whole_quote(quote):
    agreements, near_misses = map(each, ANSWERS[quote])
    assert [text for text in agreements + near_misses if commits(text, *quote)] == agreements


def test_a_yes_may_repeat_a_booking():
    agreements = each("Yes, book the suite for August 3 to 9 | Yes, 6 nights at Cascade Gate. Go ahead")
    near_misses = each(
        "Yes, book it for 2 | Yes, the booking for 2 | Yes, for 3 nights | Yes, August 6 to 9 | Yes, August 3"
        " | Yes, 6 nights at Elk Meadow | Yes, for $3,288.60 | Yes, book two suites"
    )
    taken = [
        text
        for text in agreements + near_misses
        if booked(Guest(desk_for()).at("results").say("can I book 2?", text)) == [CASCADE]
    ]
    assert taken == agreements
