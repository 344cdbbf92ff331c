from datetime import date
from pathlib import Path

import pytest

from frontdesk.adapters.files import load_policy
from frontdesk.adapters.files.warnings import policy_warnings
from frontdesk.domain import Address, PolicyEngine
from tests.domain.builders import item, line, order, usd

FOLDER = Path(__file__).parents[2] / "examples/policies"
PHONE = line(category="phones", opened=True)
SOAP = line(category="hygiene", opened=True)
NOVEMBER = {"placed": date(2027, 11, 2), "delivered": date(2027, 11, 5)}


@pytest.mark.parametrize("name", ["eu", "electronics"])
def test_check_finds_nothing_to_warn_of(name):
    assert list(policy_warnings(load_policy(FOLDER / f"{name}.toml"))) == []


@pytest.mark.parametrize(
    ("name", "bought", "reason", "today", "refund"),
    [
        ("eu", order(shipping=usd(5)), "not_given", "2027-07-19", 105),
        ("eu", order(shipping=usd(5)), "not_given", "2027-07-20", 0),
        ("eu", order(line(final_sale=True)), "damaged", "2029-07-05", 100),
        ("eu", order(SOAP), "not_given", "2027-07-10", 0),
        ("eu", order(SOAP), "damaged", "2027-07-10", 100),
        ("electronics", order(PHONE), "cheaper_elsewhere", "2027-07-19", 55),
        (
            "electronics",
            order(PHONE, ship_to=Address(region="HI", country="US")),
            "too_small",
            "2027-07-19",
            100,
        ),
        ("electronics", order(PHONE, tags=["member"]), "too_small", "2027-07-20", 0),
        ("electronics", order(tags=["member"]), "too_small", "2027-08-30", 100),
        ("electronics", order(**NOVEMBER), "too_small", "2028-01-15", 100),
        ("electronics", order(tags=["member"], **NOVEMBER), "too_small", "2028-01-15", 100),
    ],
)
def test_the_example_policies(name, bought, reason, today, refund):
    engine = PolicyEngine(load_policy(FOLDER / f"{name}.toml"))
    assert engine.adjudicate(bought, [item(reason=reason)], date.fromisoformat(today)).refund == usd(refund)
