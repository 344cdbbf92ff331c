import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest
from attrs import evolve

from frontdesk.adapters.files import load_policy, load_tariff, sample
from frontdesk.adapters.files.warnings import tariff_warnings
from frontdesk.domain import CancellationRule, Money, PolicyEngine
from tests.adapters.files.saving import refusal
from tests.domain.builders import TODAY, charge, item, line, order

TOP = 'city = "Leeds"\ntimezone = "Europe/London"\ncurrency = "GBP"\n'
ROOMS = "[rooms]\nsuite = 2\n"


def starter(name):
    return sample(name).with_name("starter") / name


def switched_on(name):
    return re.sub(r"(?m)^#(?=\S)", "", starter(name).read_text())


def test_the_starter_files_say_what_the_samples_do():
    assert load_tariff(starter("tariff.toml")) == load_tariff(sample("tariff.toml"))
    policy = load_policy(sample("policy.toml"))
    cautious = evolve(policy, refund_on="receipt", confirm_above=dict.fromkeys(policy.confirm_above, 0))
    assert load_policy(starter("policy.toml")) == evolve(cautious, trust_stage=False)


def test_every_setting_that_the_starter_tariff_shows_is_read(save):
    tariff = load_tariff(save(switched_on("tariff.toml")))
    assert (tariff.day_first, tariff.guest_details) == (True, ("name", "email", "party"))
    assert (tariff.capacity["suite"], tariff.cancellation) == (4, CancellationRule(2, 25))
    assert (tariff.taxes[0].percent, tariff.taxes[1].per_night) == (Decimal("11.5"), Money(350, "USD"))
    assert tariff.weekend.days == {5, 6}
    assert date(2030, 12, 31) in tariff.holidays.dates


def test_every_setting_that_the_starter_policy_shows_is_read(save):
    policy = load_policy(save(switched_on("policy.toml")))
    assert (policy.refund_on, policy.send_within_days, policy.refund_to) == ("receipt", 14, ("gift card",))
    assert (policy.review_reasons, policy.review_above) == (("damaged",), {"USD": 500})


def test_a_number_is_read_beyond_what_a_float_holds(save):
    tariff = load_tariff(save(f"{TOP}[rooms]\n'Big  Suite' = 1.000000000000000001"))
    assert tariff.rooms == {"big suite": Decimal("1.000000000000000001")}


@pytest.mark.parametrize(
    ("lines", "day_first"),
    [("", False), ("locale = 'en_GB'", True), ("locale = 'en-US'", False), ("day_first = 'yes'", True)],
)
def test_the_locale_says_whether_days_come_first(save, lines, day_first):
    assert load_tariff(save(f"{TOP}{lines}\n{ROOMS}")).day_first is day_first


def test_every_problem_of_a_tariff_is_listed_by_its_key(save):
    text = (
        'city = "Leeds"\ntimezone = "Europe/Londn"\ncurrency = "GBP"\nbiling = "days"\n[rooms]\nsuite = 0\n'
        '[[season]]\nmonths = ["jan"]\nfactor = 1\n[[season]]\nmonths = [13]\nfactor = 1\n'
        '[weekend]\ndays = ["sat", 6]\nfactor = nan\n'
    )
    problems = refusal(load_tariff, save(text))
    places = ["biling", "timezone", "rooms.suite", "season[2]", "weekend.days[2]", "weekend.factor"]
    assert [problem.partition(":")[0] for problem in problems] == places
    assert problems[0].endswith("Did you mean 'billing'?")
    assert problems[1].endswith("Did you mean 'Europe/London'?")


def test_every_problem_of_a_policy_is_listed_by_its_key(save):
    text = (
        'name = "x"\nseller_fault = ["damagd"]\n[window_days]\ngear = 5\n'
        "[restocking_percent]\ngear = 150\n[confirm_above]\nUSD = 1.005\n[impact]\nhigh = 1\n"
    )
    problems = refusal(load_policy, save(text))
    places = ["window_days", "seller_fault[1]", "restocking_percent", "confirm_above", "impact.high"]
    assert [problem.partition(":")[0] for problem in problems] == places


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name = “x”", "straight quotes"),
        ("a = " + "[" * 5000, "nested deeper"),
        ("a." * 100_000 + "a = 1", "nested deeper"),
        ("a = " + "9" * 5000, "too long"),
        ("#" * (2**20 + 1), "limit of 1 MiB"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_file_that_is_not_plain_toml_is_refused_with_the_cause(save, text, cause):
    assert cause in refusal(load_policy, save(text))[0]


def holidays(save, keys):
    return load_tariff(save(f"{TOP}{ROOMS}[holidays]\nfactor = 2\n{keys}")).holidays.dates


def test_holidays_are_those_of_the_nights_own_year_observed_days_included(save):
    days = [date(2027, 11, 25), date(2028, 11, 23), date(2027, 7, 5), date(2027, 12, 31), date(2028, 11, 25)]
    with ThreadPoolExecutor(5) as threads:
        found = list(threads.map(holidays(save, "country = 'us'").__contains__, days))
    assert found == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("keys", "warned"),
    [
        ("country = 'GB'", True),
        ("country = 'GB'\nsubdivision = 'SCT'", False),
        ("country = 'JP'", False),
        ("country = 'US'", False),
    ],
)
def test_a_country_whose_subdivisions_keep_most_holidays_needs_one(save, keys, warned):
    tariff = load_tariff(save(f"{TOP}{ROOMS}[holidays]\nfactor = 2\n{keys}"))
    assert ["Easter Monday" in message for _, message in tariff_warnings(tariff)] == [True] * warned


def test_a_subdivision_adds_its_own_holidays(save):
    saint_andrews_day = date(2027, 11, 30)
    assert saint_andrews_day in holidays(save, "country = 'GB'\nsubdivision = 'SCT'")
    assert saint_andrews_day not in holidays(save, "country = 'GB'")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("country = 'ZZ'", "holidays.country: 'ZZ' is not a country code"),
        ("country = 'Germany'", "Did you mean 'DE'?"),
        ("country = 'GB'\nsubdivision = 'SCO'", "holidays.subdivision: GB has no subdivision 'SCO'"),
        ("", "Give a country"),
    ],
)
def test_an_unknown_calendar_is_refused_as_the_tariff_is_loaded(save, keys, cause):
    assert cause in refusal(holidays, save, keys)[0]


def test_loading_a_hotels_data_imports_nothing_slow_and_nothing_of_orders():
    program = (
        "import sys; from frontdesk.adapters.files import load_hotels, load_tariff, sample;"
        "load_hotels(sample('hotels.csv'), load_tariff(sample('tariff.toml'))); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert "frontdesk.adapters.files.hotels" in loaded
    assert not {"holidays", "openpyxl", "tqdm", "difflib", "frontdesk.adapters.files.orders"} & set(loaded)


@pytest.mark.parametrize("price", ["0", "0.01", "900"])
def test_the_starter_policy_quotes_every_return_even_of_a_free_item(price):
    bought = order(line(price), line("5", id="L2"), payments=[charge(905)])
    verdict = PolicyEngine(load_policy(starter("policy.toml"))).adjudicate(bought, [item()], TODAY)
    assert (verdict.decision, verdict.paid_on_receipt) == ("confirm", True)
