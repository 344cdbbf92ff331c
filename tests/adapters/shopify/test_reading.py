import logging
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from graphql import parse, validate

from frontdesk.adapters.shopify import queries
from frontdesk.adapters.shopify.client import Client, ShopifyError
from frontdesk.adapters.shopify.refunding import ShopifyPayments
from frontdesk.domain import Ledger, Money
from frontdesk.flows.support import CustomerSignedIn
from frontdesk.ports.errors import SetupError
from tests.adapters.shopify.stand_in import APP, SECRET, TOKEN, checked
from tests.adapters.shopify.store import ago, bag
from tests.shopify_schema import schema

DOCUMENTS = {name: it for name, it in vars(queries).items() if name[0].isupper() and isinstance(it, str)}
DOCUMENTS |= {f"{count} orders": queries.orders(count) for count in (1, queries.ORDERS_AT_ONCE)}


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).date()


@pytest.mark.parametrize("name", [*DOCUMENTS, *queries.MORE])
def test_every_document_fits_the_published_schema_and_the_limit_of_cost(name):
    assert checked((DOCUMENTS | queries.MORE)[name]).definitions


def test_the_schema_refuses_a_misspelt_field():
    assert validate(schema(), parse(queries.orders(1).replace("deliveredAt", "deliveredOn")))


def test_an_order_has_its_money_delivery_and_tracking(store, shopify):
    lines = [store.line(discount="10.00", tax="7.20"), store.line("Card", 1, "25", isGiftCard=True)]
    tip = store.line("Tip", 1, "3.00")
    made = store.order("#1001", [*lines, tip], shipping="8", delivered=True, totalTipReceivedSet=bag("3.0"))
    store.refund_by_staff(made, "48.60", lines[0])
    order = shopify.find("1001")
    assert [(it.name, it.left, it.category, it.final_sale) for it in order.lines] == [
        ("Tent", 1, "camping", False),
        ("Card", 1, None, True),
    ]
    ledger = Ledger.of(order)
    assert [str(it) for it in (ledger.total, ledger.refundable, order.tip)] == ["$133.20", "$84.60", "$3.00"]
    assert (order.delivered, order.stage, order.shipments[0].tracking) == (days_ago(2), "shipped", "1Z999")
    assert (order.postal_code, order.ship_to.region, order.lines[0].options) == ("97205", "OR", ("2 person",))


def test_yen_have_no_decimals_and_duties_are_no_overcharge(store, shopify):
    lines = [store.line(price="4500.0")]
    store.order("#1", lines, presentmentCurrencyCode="JPY", charges=["9500.0"], totalPriceSet=bag("9500.0"))
    ledger = Ledger.of(shopify.find("1"))
    assert (ledger.captured, ledger.overcharged.minor) == (Money(9500, "JPY"), 0)


@pytest.mark.parametrize(
    ("parcel", "days"),
    [
        ({"displayStatus": "IN_TRANSIT"}, None),
        ({"displayStatus": "IN_TRANSIT", "updatedAt": ago(15)}, 1),
        ({"displayStatus": "IN_TRANSIT", "updatedAt": ago(15), "estimatedDeliveryAt": ago(9)}, None),
        ({"displayStatus": "NOT_DELIVERED", "updatedAt": ago(15)}, None),
        ({"displayStatus": "FULFILLED"}, 2),
        ({"displayStatus": "FULFILLED", "createdAt": ago(1)}, None),
        ({"displayStatus": "PICKED_UP", "createdAt": ago(1)}, 0),
        ({"status": "CANCELLED", "deliveredAt": ago(1)}, None),
    ],
)
def test_delivery_is_estimated_only_where_no_carrier_says_otherwise(store, shopify, parcel, days):
    store.fulfil(store.order("#1"), **parcel)
    assert shopify.find("1").delivered == (None if days is None else days_ago(days))


@pytest.mark.parametrize(
    ("work", "stage"),
    [
        ({}, "open"),
        ({"status": "IN_PROGRESS"}, "packing"),
        ({"requestStatus": "SUBMITTED"}, "packing"),
        ({"status": "ON_HOLD"}, None),
    ],
)
def test_an_order_is_open_only_until_someone_begins_on_it(store, shopify, work, stage):
    store.order("#1")["fulfillmentOrders"][0].update(work)
    assert shopify.find("1").stage == stage


@pytest.mark.parametrize(("status", "left"), [("REQUESTED", 1), ("CLOSED", 1), ("DECLINED", 2)])
def test_units_in_a_return_opened_at_shopify_are_held_unless_it_is_declined(store, shopify, status, left):
    order = store.order("#1", delivered=True)
    item = {"fulfillmentLineItemId": order["fulfillments"][0]["fulfillmentLineItems"][0]["id"], "quantity": 1}
    store.open_return(None, {"orderId": order["id"], "returnLineItems": [item]})
    order["returns"][0]["status"] = status
    assert shopify.find("1").lines[0].left == left


def test_only_the_order_of_that_very_name_is_found(store, shopify):
    for name in ("#1001", "#10010", "TR-77", "#5", "5"):
        store.order(name)
    typed = ("1001", "#1001", "tr77", "100", '1001" OR name:"', "\\", "5")
    assert [it and it.id for it in map(shopify.find, typed)] == ["#1001", "#1001", "TR-77", *[None] * 4]


def test_every_page_is_read(store, shopify, server):
    store.order("#1", [store.line(f"Peg {n}", 1, "1.00") for n in range(65)], delivered=True)
    order = shopify.find("1")
    assert (len(order.lines), order.delivered) == (65, days_ago(2))
    assert server.asked.count("More") == 6


def test_a_customers_orders_are_theirs_alone_and_are_not_read_twice(store, shopify, server):
    store.order("#1", processedAt=ago(20))
    store.order("#2", email="Zoe@Example.com")
    for _ in range(60):
        store.order(email="zoe@example.com.au")
    assert [one.id for one in shopify.by_email(" ZOE@example.com ")] == ["#2", "#1"]
    assert (len(shopify.by_email("zoe@example.com")), server.asked.count("Order")) == (2, 1)


def test_signing_in_reads_orders_several_at_a_time_and_once(store, server, open_desk):
    for _ in range(60):
        store.order(delivered=True)
    open_desk().instruct("s", CustomerSignedIn("zoe@example.com"))
    assert Counter(server.asked) == {"Search": 1, "Order": 10, "Product": 1}


def test_a_customer_is_verified_by_the_confirmation_number(store, open_desk):
    store.order("#1001", confirmationNumber="XPAV284CT")
    assert "#1001" in open_desk().send("s", "Order XPAV284CT, zoe@example.com").text


def test_a_download_that_is_fulfilled_leaves_the_order_open(store, shopify):
    order = store.order("#1", [store.line(), store.line("Map", 1, "5", requiresShipping=False)])
    store.fulfil(order, order["lineItems"][1:], displayStatus="FULFILLED", createdAt=ago(0))
    found = shopify.find("1")
    assert (found.stage, [line.delivered for line in found.lines]) == ("open", [None, days_ago(0)])


def test_a_removed_line_does_not_leave_the_order_partly_delivered(store, shopify):
    order = store.order(
        "#1", [store.line(), store.line("Stove", refundableQuantity=0, unfulfilledQuantity=0)]
    )
    store.fulfil(order, order["lineItems"][:1], deliveredAt=ago(2))
    assert shopify.find("1").delivered == days_ago(2)


def test_what_shopify_will_not_take_back_is_not_offered(store, shopify):
    store.order("#1", [store.line(unreturnable=True), store.line("Stove")], delivered=True)
    assert [(line.final_sale, line.left) for line in shopify.find("1").lines] == [(True, 2), (False, 2)]


def test_every_parcel_is_returnable(store, shopify):
    order = store.order("#1", [store.line(f"Peg {number}") for number in range(4)])
    for line in order["lineItems"]:
        store.fulfil(order, [line])
    assert not any(line.final_sale or line.returned for line in shopify.find("1").lines)


def test_variants_and_stock_are_live(store, shopify, clock):
    store.order("#1")
    for size in range(55):
        store.variant(None, f"size {size}", "9.50", -1)
    assert len(shopify.variants(order := shopify.find("1"))) == 57
    del store.tent["variants"][2:]
    store.tent["variants"][0]["inventoryQuantity"] = 4
    clock.advance(seconds=5)
    assert [(it.sku, it.stock) for it in shopify.variants(order)] == [("TENT-2", 4), ("TENT-3", 1)]


def test_a_variant_names_its_options_and_may_not_be_counted(store, shopify):
    store.order("#1")
    store.variant("TENT-4", "4 person", "90.00", None)
    variant = shopify.variants(shopify.find("1"))[-1]
    assert (variant.label, variant.stock) == ("Size: 4 person", None)


def test_it_waits_as_long_as_shopify_says_and_no_longer_than_its_limit(store, shopify, server, waits, clock):
    store.order("#1")
    server.fail("Order", "throttled", 429, 500, "lost")
    assert shopify.find("1").id == "#1"
    assert waits == [0.2, 0.05, 0.8, 1.6]
    server.fail("Order", *["throttled"] * 5)
    clock.advance(seconds=5)
    with pytest.raises(ShopifyError, match="throttling"):
        shopify.find("1")


def test_an_apps_token_is_renewed_when_it_expires(server):
    client = Client(server.url, app=(APP, SECRET), sleep=lambda _: None)
    assert "development Shopify store 'Trail'" in ShopifyPayments(client).check()
    server.token = "shpat_the_next_day"
    assert "60 days" in ShopifyPayments(client).check()


def test_an_app_of_another_organisation_is_told_so(server):
    with pytest.raises(SetupError, match=r"shop_not_permitted.*one organisation"):
        ShopifyPayments(Client(server.url, app=("anothers-app", SECRET))).check()


@pytest.mark.parametrize("credentials", [{"token": "shpat_wrong"}, {"app": (APP, "shpss_wrong")}])
def test_no_key_reaches_an_error_or_a_log(server, caplog, credentials):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(SetupError, match="credentials") as caught:
        ShopifyPayments(Client(server.url, **credentials)).check()
    assert caplog.text and "_wrong" not in caplog.text + repr(caught.value)


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"SHOPIFY_SHOP": "www.trail.example"}, "SHOPIFY_SHOP"),
        ({"SHOPIFY_SHOP": TOKEN}, "SHOPIFY_SHOP"),
        ({"SHOPIFY_API_BASE": "http://trail.example"}, "SHOPIFY_API_BASE"),
        ({"SHOPIFY_ACCESS_TOKEN": f"{TOKEN}\nx"}, "SHOPIFY_ACCESS_TOKEN"),
        ({"SHOPIFY_ACCESS_TOKEN": "", "SHOPIFY_CLIENT_ID": APP}, "SHOPIFY_CLIENT_SECRET"),
    ],
)
def test_a_wrong_variable_is_named_and_not_quoted(server, wrong, named):
    with pytest.raises(SetupError, match=named) as caught:
        Client.from_environment(server.environment | wrong)
    assert TOKEN not in caught.value.message
