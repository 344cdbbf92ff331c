"""An order's stage, tags, address, shipments and SKUs. None of them may refuse a file."""

import json
from datetime import date

import pytest

from frontdesk.adapters.files import FileOptions, load_orders
from frontdesk.adapters.files.orders import reported_orders
from frontdesk.adapters.files.problems import Report
from frontdesk.domain import Address, Shipment

LINE = {"id": "L1", "name": "Mug", "quantity": 1, "unit_price": "5"}
ORDER = {"id": "A1", "currency": "USD", "placed": "2027-07-01", "lines": [LINE], "payments": []}
HEADER = (
    "order_id,currency,placed,name,quantity,unit_price,"
    "payment_id,payment_kind,payment_amount,payment_method,payment_status"
)
SHOPIFY = (
    "Name,Currency,Financial Status,Fulfillment Status,Created at,Subtotal,Shipping,Taxes,Total,"
    "Refunded Amount,Lineitem name,Lineitem quantity,Lineitem price,Lineitem sku,Tags,"
    "Shipping Address1,Shipping City,Shipping Province,Shipping Zip,Shipping Country\n"
    '#1,USD,{},{},2027-07-01,5,0,0,5,0,Mug,1,5,M-1,"vip, new",1 Elm St,Boston,MA,\'02134,US'
)
HOME = Address("1 Elm St", "", "Boston", "MA", "02134", "US")


def read(tmp_path, text):
    (path := tmp_path / "orders.txt").write_text(text)
    [order] = reported_orders(report := Report(path), FileOptions(), progress=False)
    assert load_orders(path) == [order]
    return order, " ".join(map(str, report.warnings))


def test_json_and_rows_give_the_same_order(tmp_path):
    address = {"line1": "1 Elm St", "city": "Boston", "region": "MA", "postal_code": "02134", "country": "US"}
    keys = {
        "stage": "Canceled",
        "tags": ["vip", "new"],
        "ship_to": address,
        "shipments": [{"carrier": "UPS", "expected": "2027-07-09"}],
        "lines": [{**LINE, "sku": "M-1"}],
    }
    order, warnings = read(tmp_path, json.dumps(ORDER | keys))
    assert (order.stage, order.tags, order.ship_to, warnings) == ("cancelled", ("vip", "new"), HOME, "")
    assert (order.lines[0].sku, order.shipments) == ("M-1", (Shipment("UPS", expected=date(2027, 7, 9)),))
    columns = ",".join(f"ship_to_{key}" for key in address)
    rest = f"cancelled,vip|new,M-1,UPS,2027-07-09,{','.join(address.values())}"
    rows = f"{HEADER},stage,tags,sku,shipment_carrier,shipment_expected,{columns}"
    rows += f"\nA1,USD,2027-07-01,Mug,1,5,,,,,,{rest}\nA1,,,,,,,,,,,{rest}"
    assert read(tmp_path, rows) == (order, "")


@pytest.mark.parametrize(
    "keys",
    [
        {"stage": "fulfilled"},
        {"state": "open"},
        {"tags": {"a": [1]}},
        {"ship_to": "1 Elm St, Boston"},
        {"ship_to": 7},
        {"shipments": 2},
        {"shipments": [{"url": "javascript:alert(1)", "expected": "soon"}]},
        {"lines": [{**LINE, "sku": {"id": 1}, "skus": []}]},
    ],
)
def test_a_value_that_cannot_be_read_is_ignored_with_a_warning(tmp_path, keys):
    order, warnings = read(tmp_path, json.dumps(ORDER | keys))
    assert (order, "is ignored" in warnings) == (read(tmp_path, json.dumps(ORDER))[0], True)


def test_rows_that_disagree_on_the_stage_give_none(tmp_path):
    order, warnings = read(
        tmp_path, f"{HEADER},stage\nA1,USD,2027-07-01,Mug,1,5,,,,,,open\nA1,,,Cup,1,5,,,,,,shipped"
    )
    assert (order.stage, "Both are ignored" in warnings) == (None, True)


@pytest.mark.parametrize(
    ("paid", "sent", "stage"),
    [("paid", "unfulfilled", "open"), ("paid", "fulfilled", "shipped"), ("pending", "unfulfilled", None)],
)
def test_shopifys_export(tmp_path, paid, sent, stage):
    order, _ = read(tmp_path, SHOPIFY.format(paid, sent))
    assert (order.stage, order.tags, order.ship_to, order.lines[0].sku) == (
        stage,
        ("vip", "new"),
        HOME,
        "M-1",
    )
