"""Lines and payments as real shops write them, in JSON and in our own columns alike."""

import csv
import io
import json
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, strategies as st

from frontdesk.adapters.files import load_orders
from frontdesk.adapters.files.notation import Notation
from frontdesk.adapters.files.order_lines import goods_line
from frontdesk.adapters.files.parsers import Context, price
from frontdesk.domain import Ledger
from tests.adapters.files.saving import refusal

PAYMENT = {"id": "C1", "kind": "charge", "amount": "45.00", "method": "visa", "status": "succeeded"}
CANDLES = {"name": "Candle", "quantity": "2", "unit_price": "25.00"}
MUG = {"name": "Mug", "quantity": "1", "unit_price": "10.00"}


def voucher(unit_price, **keys):
    return {"name": "Voucher", "quantity": "1", "unit_price": unit_price, **keys}


def as_json(order, lines, payment):
    numbered = [{"id": f"L{number}", **line} for number, line in enumerate(lines, 1)]
    return json.dumps([order | {"lines": numbered, "payments": [payment]}])


def as_csv(order, lines, payment):
    def prefixed(record, prefix, keys):
        return {f"{prefix}_{key}" if key in keys else key: value for key, value in record.items()}

    rows = [prefixed(line, "line", ("discount", "delivered", "currency")) for line in lines]
    rows[0] |= prefixed(order, "order", ("id", "discount")) | prefixed(payment, "payment", payment)
    writer = csv.DictWriter(text := io.StringIO(), dict.fromkeys(key for row in rows for key in row))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.fixture(params=[as_json, as_csv])
def load(request, save):
    def load(lines, payment=None, order=None):
        order = {"id": "A", "currency": "USD", "placed": "2027-07-01"} | (order or {})
        [loaded] = load_orders(save(request.param(order, lines, PAYMENT | (payment or {}))))
        return loaded

    return load


def paid(order):
    return [str((order.goods()[line.id] + order.added_tax(line)).amount) for line in order.lines]


@pytest.mark.parametrize(("returned", "left"), [("0", 1), ("0.1", 0), ("0.30", 0)])
def test_goods_sold_by_weight_are_one_piece(load, returned, left):
    order = load([{"name": "Tea", "quantity": "0.300", "unit_price": "24.05", "returned": returned}])
    assert (paid(order), order.lines[0].options, order.lines[0].left) == (["7.22"], ("0.3",), left)


def test_a_price_finer_than_a_cent_is_rounded_once_for_the_line(load):
    order = load([{"name": "Tile", "quantity": "7", "unit_price": "$12.4725", "discount": "1.00"}])
    assert (paid(order), order.lines[0].quantity) == (["86.31"], 7)


@given(st.integers(1, 10_000), st.decimals(0, 1000, places=5))
def test_a_line_is_worth_its_quantity_times_its_price(quantity, unit_price):
    line = goods_line(quantity, price(unit_price, Context(Notation(), "USD")), id="L1", name="Tile")
    assert line.value.amount == (quantity * unit_price).quantize(Decimal("0.01"), ROUND_HALF_UP)


@pytest.mark.parametrize("written", ["-6", "-$6.00", "$-6.00", "($6.00)", "$ (6.00)"])
def test_a_voucher_is_shared_among_the_goods_which_keep_their_ids(load, written):
    order = load([CANDLES, voucher(written), MUG])
    assert ([line.id for line in order.lines], paid(order)) == (["L1", "L3"], ["45.00", "9.00"])


@pytest.mark.parametrize(
    ("line", "goods", "shipping"),
    [(voucher("-10", tax="-1"), "44.00", 4), (voucher("-53"), "5.00", 1), (voucher("-56"), "3.00", 0)],
)
def test_a_voucher_takes_its_tax_off_and_may_reach_the_shipping_and_the_tax(load, line, goods, shipping):
    order = load([CANDLES | {"tax": "5"}, line], order={"shipping": "4"})
    assert (paid(order), order.shipping.amount) == ([goods], shipping)


def test_a_tip_is_in_the_total_but_is_no_line_and_takes_no_discount(load):
    tip = MUG | {"name": "Tip"}
    order = load([CANDLES, tip], order={"discount": "5"})
    assert (paid(order), Ledger.of(order).total.amount) == (["45.00"], 55)
    assert load([CANDLES], order={"discount": "5", "tip": "10"}) == order
    assert len(load([CANDLES, tip | {"category": "billiards"}]).lines) == 2
    assert load([tip]).lines[0].final_sale


def test_a_line_may_have_its_own_day_and_the_order_has_one_when_all_do(load):
    first, second = CANDLES | {"delivered": "2027-07-03"}, MUG | {"delivered": "2027-07-09"}
    partly = load([first, MUG])
    assert [partly.delivery_of(line) for line in partly.lines] == [date(2027, 7, 3), None]
    assert load([first, second]).delivered == date(2027, 7, 9)


def test_a_payment_may_name_the_orders_currency_and_no_other(load):
    assert load([CANDLES], {"currency": "usd"}) == load([CANDLES])
    [problem] = refusal(load, [CANDLES], {"currency": "GBP"})
    assert "currency: It is in GBP, but its order is in USD" in problem


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([CANDLES | {"currency": "EUR"}], "It is in EUR"),
        ([CANDLES, voucher("-50.01")], "more than the rest"),
        ([CANDLES, voucher("-5", tax="1")], "no positive tax"),
        ([CANDLES, voucher("-5", quantity="-1")], "above 0"),
        ([CANDLES | {"quantity": "-0.5"}], "above 0"),
        ([CANDLES | {"quantity": "0.5", "returned": "0.6"}], "from 0 to 0.5"),
        ([CANDLES | {"tax": "0.0001"}], "decimal places"),
        ([CANDLES | {"delivered": "2027-06-30"}], "on or after"),
    ],
)
def test_a_line_that_cannot_be_right_is_refused(load, lines, cause):
    [problem] = refusal(load, lines)
    assert cause in problem


JOINED = """\
order_id,currency,placed,delivered,shipping,name,quantity,unit_price,\
payment_id,payment_kind,payment_amount,payment_method,payment_status
A,USD,2027-07-13,2027-07-14,4.50,Mug,1,20,P1,charge,54.50,visa,succeeded
A,usd,13 July 2027,2027-07-14,$4.5,Jug,1,30,P1,Charge,54.5,visa,succeeded
"""


def test_rows_may_spell_one_value_two_ways_but_may_not_disagree(save):
    [order] = load_orders(save(JOINED))
    assert Ledger.of(order).total.amount == Ledger.of(order).captured.amount == Decimal("54.50")
    assert "differs" in refusal(load_orders, save(JOINED.replace("$4.5", "4.6")))[0]
    assert "Two payments" in refusal(load_orders, save(JOINED.replace("54.5,", "54.6,")))[0]
    assert "line_delivered" in refusal(load_orders, save(JOINED.replace("14,$", "15,$")))[0]
