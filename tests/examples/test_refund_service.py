from fastapi.testclient import TestClient

from examples.refund_service import app
from frontdesk.domain import Verdict


def quote(*items, order="A-100"):
    return TestClient(app).post(f"/orders/{order}/refund-quote", json=items)


def test_a_damaged_item_is_quoted_with_the_shipping():
    answer = quote({"line": "hat", "reason": "damaged", "quantity": 1}).json()
    assert (answer["decision"], answer["refund"]) == ("approve", {"amount": "29.45", "currency": "EUR"})


def test_the_shops_own_rule_denies_its_line_and_leaves_the_other():
    answer = quote({"line": "hat", "reason": "too_small"}, {"line": "suit", "reason": "too_small"}).json()
    verdict = Verdict.from_dict(answer)
    assert (verdict.decision, str(verdict.refund), verdict.codes) == ("confirm", "€49.00", ("hygiene",))
    assert [line.why for line in verdict.denied] == ["Swimwear cannot be returned once it is opened."]


def test_the_shops_own_rule_spares_faulty_goods():
    assert quote({"line": "suit", "reason": "wrong_item"}).json()["refund"]["amount"] == "64.95"


def test_a_request_that_breaks_a_rule_is_refused_with_its_code():
    response = quote()
    assert (response.status_code, response.json()["detail"]["code"]) == (422, "empty_request")


def test_a_bad_item_is_refused_with_its_place():
    response = quote({"line": "hat", "reason": "damaged", "quantity": 0})
    (problem,) = response.json()["detail"]
    assert (response.status_code, problem["loc"]) == (422, ["body", 0])
    assert "a quantity is a whole number" in problem["msg"]


def test_an_unknown_order_is_not_found():
    assert quote({"line": "hat", "reason": "damaged"}, order="B-7").status_code == 404
