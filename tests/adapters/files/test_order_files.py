import io
import json
import pickle
import sys
from contextlib import suppress
from datetime import date, datetime

import pytest
from hypothesis import given, strategies as st

from frontdesk.adapters.files import (
    FileOptions,
    FileProblems,
    fingerprint,
    load_orders,
    read_orders,
    sample,
    sample_orders,
)
from frontdesk.domain import Line, Money, Order, Payment
from tests.adapters.files.saving import refusal, workbook

LINE = {"id": "L1", "name": "Mug", "quantity": 2, "unit_price": 19.99, "final_sale": True}
PAYMENT = {"id": "C1", "kind": "charge", "amount": "39.98", "method": "visa", "status": "succeeded"}
RECORD = {"id": "#1001", "postal_code": "02134", "currency": "USD", "placed": "2027-07-01"}
RECORD |= {"lines": [LINE], "payments": [PAYMENT]}
ORDER = Order(
    "#1001",
    "USD",
    date(2027, 7, 1),
    (Line("L1", "Mug", 2, Money(1999, "USD"), final_sale=True),),
    (Payment("C1", "charge", Money(3998, "USD"), "visa"),),
    postal_code="02134",
)
HEADER = (
    "order_id,postal_code,currency,placed,name,quantity,unit_price,final_sale,"
    "payment_id,payment_kind,payment_amount,payment_method,payment_status"
)
ROW = "#1001,02134,USD,2027-07-01,Mug,2,19.99,yes,C1,charge,39.98,visa,succeeded"


def listed(line=None, **keys):
    return json.dumps([RECORD | {"lines": [LINE | (line or {})]} | keys])


SAVED = {
    "a JSON list": listed(),
    "JSON in UTF-16": listed().encode("utf-16"),
    "JSON lines": json.dumps(RECORD) + "\r\n",
    "a wrapped list": json.dumps({"orders": [RECORD]}),
    "other spellings": listed({"quantity": "2.0"}, currency="usd").replace("unit_price", "unitPrice"),
    "foreign keys": listed({"barcode": "M-1"}, shipping_method="post", _discounts=[], delivered=None),
    "one row": f"{HEADER}\n{ROW}",
    "a guarded postal code": f"{HEADER}\n{ROW}".replace("02134", '="02134"'),
    "a payment on its own row": (
        f"{HEADER}\n#1001,'02134,USD,1 July 2027,Mug,2,$19.99,TRUE\n,,,,,,,,C1,Charge,39.98,visa,succeeded"
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_an_order_is_the_same_however_it_was_saved(save, way):
    assert load_orders(save(SAVED[way], "export")) == [ORDER]


def test_a_workbook_keeps_the_zero_of_a_postal_code_or_is_refused(save):
    cells = ["#1001", 2134, "USD", datetime.fromisoformat("2027-07-01T09:00"), "Mug", 2, 19.99, True]
    rows = [HEADER.split(","), [*cells, "C1", "charge", 39.98, "visa", "succeeded"]]
    assert load_orders(save(workbook({"B2": "00000"}, Orders=rows))) == [ORDER]
    assert "leading zero" in refusal(load_orders, save(workbook(Orders=rows)))[0]


def test_a_json_number_never_passes_through_a_float(save):
    [order] = load_orders(save(listed().replace("19.99", "90071992547409.93")))
    assert order.lines[0].unit_price.minor == 9007199254740993


@pytest.mark.parametrize("options", [["blue", 9.5], "blue|9.5", {"colour": "blue", "size": "9.5"}])
def test_a_line_has_its_options_and_the_returns_that_it_counts(save, options):
    [order] = load_orders(save(listed({"options": options, "returned": 1, "return_ids": ["RMA-100001"]})))
    assert (order.lines[0].options, order.lines[0].return_ids) == (("blue", "9.5"), ("RMA-100001",))


@pytest.mark.parametrize("slip", ["final_sael", "finalsales", "is_final_sale", "final"])
def test_a_misspelt_final_sale_is_never_ignored(save, slip):
    for content in (listed(), f"{HEADER}\n{ROW}"):
        [problem] = refusal(load_orders, save(content.replace("final_sale", slip)))
        assert slip in problem
        assert "Did you mean 'final_sale'?" in problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (listed(final_sale=True), "final_sale: This key belongs one level further in"),
        (listed({"quantity": True}), "order 1 (#1001), lines[1].quantity: True is not a number."),
        (listed({"opened": "maybe"}), "neither yes nor no"),
        (listed({"name": "\ud800"}), "control character"),
        (listed(id="###"), "no letter or digit"),
        (listed(delivered="2027-06-30"), "on or after"),
        (json.dumps([RECORD, RECORD | {"id": "1001"}]), "order 2: The id '1001' is that of order 1"),
        (listed().replace('"name"', '"quantity": 9, "name"'), "'quantity' twice"),
        (listed()[:-1], "closing ] is missing"),
        (listed()[:40], "line 1, column"),
        (listed(notes=json.loads("[" * 40 + "]" * 40)), "nested deeper"),
        ("[" * 100_000, "nested deeper"),
        (listed().replace("19.99", "1e999999999"), "at most 18 digits"),
        (f"{HEADER}\n{ROW}\n{ROW}", "row 3: It repeats row 2"),
        (f"{HEADER}\n{ROW}\n#1001,,,2027-07-02,Cup,1,5", "row 3, placed: '2027-07-02' differs"),
        (f"{HEADER}\n{ROW}\n#1001,,,,Cup,one,5", "row 3, quantity: 'one' is not a number."),
        (f"{HEADER}\n{ROW}".replace("charge", "chrage"), "row 2, payment_kind: 'chrage'"),
        (f"{HEADER}\n{ROW}".replace("#1001", "5.12346E+12"), "rounded this id"),
        (f"{HEADER},discount\n{ROW},1", "order_discount or line_discount"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_a_faulty_order_is_refused_with_the_place_and_the_cause(save, content, cause):
    [problem] = refusal(load_orders, save(content))
    assert cause in problem


def test_the_rows_of_an_order_may_be_apart_and_may_repeat_its_payment(save):
    rows = [HEADER, ROW, ROW.replace("#1001", "#1002"), ROW.replace("Mug", "Cup")]
    first, second = load_orders(save("\n".join(rows)))
    assert [(line.id, line.name) for line in first.lines] == [("L1", "Mug"), ("L2", "Cup")]
    assert (first.payments, second.id) == (ORDER.payments, "#1002")


def test_a_later_order_settles_an_earlier_ones_date(save):
    records = [RECORD | {"placed": "01/07/2027"}, RECORD | {"id": "2", "placed": "25/07/2027"}]
    assert load_orders(save(json.dumps(records)))[0] == ORDER


def test_sound_orders_stream_and_the_error_for_the_others_comes_last(save):
    stream = read_orders(save(json.dumps([{"id": "A"}, RECORD])))
    assert next(stream) == ORDER
    with pytest.raises(FileProblems, match="4 problems") as raised:
        next(stream)
    assert pickle.loads(pickle.dumps(raised.value)).problems == raised.value.problems


def test_reading_stops_after_a_thousand_problems(save):
    assert refusal(load_orders, save(json.dumps([0] * 5000)))[1000:] == [
        "Reading stopped after 1,000 problems."
    ]


def test_a_large_file_shows_progress_only_at_a_terminal(save, monkeypatch):
    path = save(listed(notes="x" * 300_000))
    for terminal in (True, False):
        monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
        screen.isatty = lambda terminal=terminal: terminal
        assert load_orders(path, progress=True) == [ORDER]
        assert ("Reading orders" in screen.getvalue()) is terminal


def test_whatever_stands_under_a_key_gives_an_order_or_our_own_error(save):
    scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12)
    values = st.recursive(
        scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=3
    )

    @given(st.sampled_from([*RECORD, *LINE, "options", "discount"]), values)
    def check(key, value):
        for content in (listed({key: value}), listed(**{key: value})):
            with suppress(FileProblems):
                assert len(load_orders(save(content))) == 1

    check()


def test_a_fingerprint_follows_the_content_and_the_options_but_not_the_name(save):
    first = fingerprint(save("[1]", "a"))
    assert first == fingerprint(save("[1]", "b"))
    assert first != fingerprint(save("[1]", "a"), FileOptions(categories=(("*", "gear"),)))
    assert first != fingerprint(save("[2]", "a"))


def test_the_sample_orders_stand_to_any_day_as_they_do_to_their_own():
    assert sample_orders(date(2027, 7, 15)) == load_orders(sample("orders.json"))
    moved = sample_orders(date(2031, 3, 1))
    assert (moved[0].placed, moved[0].delivered) == (date(2031, 2, 11), date(2031, 2, 16))
    assert moved[3].delivered is None
