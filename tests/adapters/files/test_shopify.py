import csv
import io
from datetime import date
from decimal import Decimal

import pytest

from frontdesk.adapters.files import FileOptions, load_orders, load_policy, sample
from frontdesk.adapters.files.orders import reported_orders
from frontdesk.adapters.files.problems import Report
from frontdesk.domain import Ledger, PolicyEngine, Return, ReturnItem
from frontdesk.domain.reconciliation import reconcile
from tests.adapters.files.saving import refusal

FIRST = {
    "Name": "#1001",
    "Email": "ada@example.com",
    "Financial Status": "paid",
    "Fulfillment Status": "fulfilled",
    "Fulfilled at": "2027-07-02 18:00:00 -0400",
    "Currency": "USD",
    "Subtotal": "160.00",
    "Shipping": "10.00",
    "Taxes": "0.00",
    "Total": "170.00",
    "Discount Code": "",
    "Discount Amount": "0.00",
    "Created at": "2027-07-01 23:50:00 -0400",
    "Lineitem quantity": "1",
    "Lineitem name": "Jacket - Blue / M",
    "Lineitem price": "100.00",
    "Lineitem sku": "JKT-1",
    "Lineitem taxable": "true",
    "Lineitem discount": "0.00",
    "Shipping Zip": "'02134",
    "Notes": "Ring twice,\nthen wait",
    "Cancelled at": "",
    "Payment Method": "Shopify Payments",
    "Refunded Amount": "0.00",
    "Outstanding Balance": "0.00",
    "Id": "5123456789012",
    "Payment Reference": "",
    "Lineitem requires shipping": "true",
    "Lineitem fulfillment status": "",
    **{f"Tax {number} {part}": "" for number in range(1, 6) for part in ("Name", "Value")},
}
SECOND = {"Name": "#1001", "Lineitem quantity": "2", "Lineitem name": "Mug", "Lineitem price": "30.00"}


@pytest.fixture
def load(save):
    def load(first=None, second=None, **options):
        writer = csv.DictWriter(text := io.StringIO(), FIRST)
        writer.writeheader()
        writer.writerows([FIRST | (first or {}), SECOND | (second or {})])
        [order] = load_orders(save(text.getvalue()), FileOptions(**options))
        return order

    return load


def test_an_orders_fields_are_on_its_first_row_and_what_is_lacking_can_be_set(load):
    order = load(delivery_days=5, categories=(("jkt-*", "Apparel"),))
    assert (order.id, order.email, order.postal_code) == ("#1001", "ada@example.com", "02134")
    assert (order.placed, order.delivered) == (date(2027, 7, 1), date(2027, 7, 7))
    assert [(line.quantity, line.category) for line in order.lines] == [(1, "apparel"), (2, None)]


def test_a_category_pattern_that_matches_no_item_is_a_warning(save):
    writer = csv.DictWriter(text := io.StringIO(), FIRST)
    writer.writeheader()
    writer.writerows([FIRST, SECOND])
    report = Report(save(text.getvalue()))
    patterns = (("jkt-*", "apparel"), ("mug", "home"), ("JTK-*", "apparel"))
    list(reported_orders(report, FileOptions(categories=patterns), progress=False))
    assert [one.message.split()[1] for one in report.warnings if "matches no" in one.message] == ["'JTK-*'"]


BILLS = {
    "a discount on the order": ({"Subtotal": "144", "Discount Amount": "16", "Total": "154"}, [90, 54], 10),
    "a discount on one line": (
        {"Subtotal": "140", "Discount Amount": "20", "Lineitem discount": "20", "Total": "150"},
        [80, 60],
        10,
    ),
    "free shipping": ({"Discount Amount": "10", "Total": "160"}, [100, 60], 0),
    "tax added": ({"Taxes": "16", "Total": "186", "Tax 1 Name": "State Tax 10%"}, [110, 66], 10),
    "tax on shipping too": ({"Taxes": "17", "Total": "187", "Tax 1 Name": "GST 10%"}, [110, 66], 11),
    "an untaxed line": ({"Taxes": "6", "Total": "176", "Lineitem taxable": "false"}, [100, 66], 10),
    "tax included": ({"Taxes": "28.33"}, [100, 60], 10),
    "duties": ({"Total": "175"}, [100, 60, 5], 10),
    "tax on another charge": ({"Taxes": "17", "Total": "197", "Tax 1 Name": "GST 10%"}, [110, 66, 11], 10),
    "an untaxed charge": ({"Taxes": "16", "Total": "191", "Tax 1 Name": "GST 10%"}, [110, 66, 5], 10),
    "tax on all three": ({"Taxes": "19", "Total": "209", "Tax 1 Name": "GST 10%"}, [110, 66, 22], 11),
    "a charge, and no rate": ({"Taxes": "18", "Total": "208"}, [110, 66, 22], 10),
    "a total below its parts": ({"Total": "90"}, [50, 30], 10),
}


@pytest.mark.parametrize("bill", BILLS)
def test_each_line_is_worth_what_was_paid_for_it_and_the_parts_make_the_total(load, bill):
    columns, lines, shipping = BILLS[bill]
    order = load(columns)
    assert [(line.value + order.added_tax(line)).amount for line in order.lines] == lines
    assert order.shipping.amount == shipping
    assert Ledger.of(order).total == Ledger.of(order).captured


def test_what_is_not_goods_shipping_or_tax_cannot_be_returned(load):
    assert [line.final_sale for line in load({"Total": "175"}).lines] == [False, False, True]


@pytest.mark.parametrize(
    ("status", "outstanding", "captured"),
    [
        ("pending", "170", 0),
        ("voided", "0", 0),
        ("partially_paid", "70", 100),
        ("partially_paid", "", 0),
        ("paid", "60", 110),
        ("paid", "-60", 170),
        ("refunded", "60", 110),
    ],
)
def test_only_money_that_was_taken_counts_as_captured(load, status, outstanding, captured):
    order = load({"Financial Status": status, "Outstanding Balance": outstanding})
    assert Ledger.of(order).captured.amount == captured


@pytest.mark.parametrize(
    "columns",
    [{"Fulfillment Status": "partial"}, {"Fulfillment Status": ""}, {"Cancelled at": "2027-07-03 09:00"}],
)
def test_an_order_that_was_not_wholly_sent_is_not_delivered(load, columns):
    assert load(columns).delivered is None


@pytest.mark.parametrize(
    ("refunded", "returned", "shipping"),
    [
        ("30", [0, 1], False),
        ("100", [1, 0], False),
        ("110", [1, 0], True),
        ("10", [0, 0], True),
        ("5", [0, 0], False),
        ("130", [1, 2], True),
        ("22.49", [0, 0], True),
        ("22.50", [0, 1], True),
        ("54", [0, 2], True),
        ("75", [1, 2], True),
    ],
)
def test_what_a_past_refund_may_have_been_for_counts_as_returned(load, refunded, returned, shipping):
    order = load({"Financial Status": "partially_refunded", "Refunded Amount": refunded})
    assert ([line.returned for line in order.lines], order.shipping_refunded) == (returned, shipping)
    assert Ledger.of(order).refunded.amount == Decimal(refunded)


def test_a_refunded_order_has_nothing_left(load):
    assert not Ledger.of(load({"Financial Status": "refunded"})).refundable


def test_an_item_removed_by_an_edit_is_left_out(load):
    assert len(load({"Subtotal": "100", "Total": "110"}, {"Lineitem quantity": "0"}).lines) == 1


def test_a_problem_names_the_exports_own_column(load):
    assert refusal(load, {"Total": "lots"}, {"Lineitem price": ""}) == [
        "row 2, Total: 'lots' is not a number.",
        "row 3, Lineitem price: It is missing.",
    ]
    assert "Refunded Amount is 0" in refusal(load, {"Financial Status": "partially_refunded"})[0]


PENDING = {"Lineitem fulfillment status": "pending"}
TIP = PENDING | {"Lineitem name": "Tip", "Lineitem quantity": "1", "Lineitem price": "8.00"}


def paid(order):
    return [(line.value + order.added_tax(line)).amount for line in order.lines]


@pytest.mark.parametrize(
    ("columns", "goods"),
    [
        ({"Subtotal": "100", "Total": "118"}, 100),
        ({"Subtotal": "108", "Total": "118"}, 100),
        ({"Subtotal": "90", "Discount Amount": "10", "Taxes": "9", "Total": "117"}, 99),
        ({"Subtotal": "100", "Discount Amount": "10", "Taxes": "20", "Total": "108"}, 100),
    ],
)
def test_a_tip_is_no_line_and_takes_nothing_off_the_goods(load, columns, goods):
    order = load(columns, TIP)
    assert (paid(order), order.tip.amount, order.delivered) == ([goods], 8, date(2027, 7, 5))
    assert Ledger.of(order).total == Ledger.of(order).captured


def test_a_product_named_tip_is_goods(load):
    product = TIP | {"Lineitem requires shipping": "true", "Lineitem fulfillment status": "fulfilled"}
    assert paid(load({"Subtotal": "108", "Total": "118"}, product)) == [100, 8]


@pytest.mark.parametrize(
    ("columns", "goods"),
    [
        ({"Subtotal": "100", "Total": "110"}, 100),
        ({"Subtotal": "90", "Discount Amount": "10", "Total": "100"}, 90),
        ({"Subtotal": "90", "Discount Amount": "16", "Total": "100"}, 90),
        ({"Total": "110"}, 100),
    ],
)
def test_an_item_that_was_neither_sent_nor_billed_is_left_out(load, columns, goods):
    order = load(columns, PENDING)
    assert (paid(order), order.delivered) == ([goods], date(2027, 7, 5))


def test_a_discount_that_equals_an_unsent_items_price_does_not_remove_it(load):
    order = load({"Subtotal": "100", "Discount Amount": "60", "Total": "110"}, PENDING)
    assert paid(order) == [Decimal("62.50"), Decimal("37.50")]


@pytest.mark.parametrize(
    ("columns", "day"), [({}, 5), ({"Fulfillment Status": "partial", "Fulfilled at": ""}, 4)]
)
def test_only_the_lines_that_were_sent_are_delivered(load, columns, day):
    order = load(columns | {"Lineitem fulfillment status": "fulfilled"}, PENDING)
    assert [order.delivery_of(line) for line in order.lines] == [date(2027, 7, day), None]


@pytest.mark.parametrize(("outstanding", "returned"), [("0", [0, 2]), ("60", [1, 0])])
def test_a_refund_is_first_for_a_removed_item_that_had_been_paid_for(load, outstanding, returned):
    columns = {"Lineitem price": "70", "Subtotal": "130", "Total": "140", "Outstanding Balance": outstanding}
    order = load(columns | {"Financial Status": "partially_refunded", "Refunded Amount": "60"}, PENDING)
    assert [line.returned for line in order.lines] == returned


@pytest.mark.parametrize("values", [True, False])
def test_all_five_taxes_show_whether_shipping_was_taxed(load, values):
    taxes = {f"Tax {n} Name": "District 2%" for n in range(1, 6)}
    taxes |= {f"Tax {n} Value": "3.40" for n in range(1, 6) if values}
    order = load(taxes | {"Taxes": "17", "Total": "187"})
    assert (paid(order), order.shipping.amount) == ([110, 66], 11)


def test_one_tax_may_be_on_shipping_and_another_not(load):
    taxes = {"Tax 1 Name": "GST 5%", "Tax 1 Value": "8.50", "Tax 2 Name": "PST 7%", "Tax 2 Value": "11.20"}
    order = load(taxes | {"Taxes": "19.70", "Total": "189.70"})
    assert (paid(order), order.shipping.amount) == ([112, Decimal("67.20")], Decimal("10.50"))


@pytest.mark.parametrize(
    ("reference", "charge"), [("c77.1", "c77.1"), ("", "CH-1001"), ("1.2E+17", "CH-1001")]
)
def test_the_charge_has_the_gateways_id(load, reference, charge):
    assert load({"Payment Reference": reference}).payments[0].id == charge


@pytest.mark.parametrize(
    ("second", "subtotal", "lines"),
    [
        ({"Lineitem quantity": "0.5"}, 115, [100, 15]),
        ({"Lineitem quantity": "80", "Lineitem price": "0.1250"}, 110, [100, 10]),
        ({"Lineitem quantity": "1", "Lineitem price": "-5.00", **PENDING}, 95, [95]),
    ],
)
def test_a_weight_a_fine_price_and_a_voucher_are_read(load, second, subtotal, lines):
    order = load({"Subtotal": subtotal, "Total": subtotal + 10}, second)
    assert (paid(order), order.shipping.amount, order.delivered) == (lines, 10, date(2027, 7, 5))


def test_a_refunded_amount_like_the_desks_own_may_be_the_shops_and_counts_too(load):
    alike = {"Lineitem price": "30", "Subtotal": "90", "Total": "100"}
    today, engine = date(2027, 7, 15), PolicyEngine(load_policy(sample("policy.toml")))
    before = reconcile(load(alike), [])
    verdict = engine.adjudicate(before.order, [ReturnItem("L1", "too_small", 1)], today)
    tomorrow = load(alike | {"Financial Status": "partially_refunded", "Refunded Amount": "30"})
    after = reconcile(tomorrow, [(Return.open("RMA-100000", verdict, today), before.baseline)]).order
    assert ([line.returned for line in after.lines], Ledger.of(after).refunded.amount) == ([1, 1], 60)
