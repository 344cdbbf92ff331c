import json
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest

from frontdesk.adapters.cli.main import main

QUOTE = "quote --today 2027-07-15 --check-in 2027-08-03 --check-out 2027-08-09"
SIMULATE = "simulate requests.csv --orders orders.json --policy policy.toml --proposed new.toml"


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command):
        try:
            status = main(shlex.split(command))
        except SystemExit as refused:
            status = refused.code
        return Ran(status, *capsys.readouterr())

    return run


def edit(name, old, new, to=None):
    text = Path(name).read_text()
    assert old in text
    Path(to or name).write_text(text.replace(old, new))


def test_a_quote_gives_each_night_its_factors_and_each_tax(run):
    run("init .")
    edit("tariff.toml", '#[[tax]]\n#name = "city fee"\n#per_night', '[[tax]]\nname = "city fee"\nper_night')
    command = f"{QUOTE} --hotels hotels.csv --tariff tariff.toml --room Suite"
    command += " --amenity 'Indoor Pool' --amenity breakfast"
    offer = run(f"{command} --json").json["offers"][0]
    assert (offer["hotel"], offer["total"], offer["nights"]) == ("Alder Creek Inn", "3309.60", 6)
    assert offer["taxes"] == [{"name": "city fee", "amount": "21.00"}]
    factors = {"season": "1.8", "room": "2.5", "weekend": "1.15", "holiday": "1"}
    assert offer["nightly"][4] == {"day": "2027-08-07", **factors, "rate": "600.30"}
    assert "Sat 2027-08-07 $116.00 x 1.8 x 2.5 x 1.15 $600.30" in " ".join(run(command).out.split())


def test_a_quote_needs_only_its_dates(run):
    assert run(f"{QUOTE} --json").json["room"] == "one bed"


def test_an_empty_quote_says_what_to_relax(run):
    ran = run(f"{QUOTE} --room suite --amenity spa --max-nightly '$600'")
    assert ran.status == 0
    assert "Without --max-nightly: 2 hotels" in ran.out


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{QUOTE} --room suit", "Did you mean 'suite'?"),
        (f"{QUOTE} --amenity wifi", "Did you mean 'free wifi'?"),
        (f"{QUOTE} --max-nightly €90", "--max-nightly: '€90' is not in USD"),
        (f"{QUOTE} --min-nightly 90 --max-nightly 80", "above the maximum"),
        (f"{QUOTE} --check-out 2027-08-01", "after"),
        (f"{QUOTE} --check-out 2028-02-30", "February 30, 2028 does not exist"),
        (f"{QUOTE} --hotels nowhere.csv --tariff nowhere.toml", "nowhere.toml: There is no such file."),
        ("refund --order TR-10011 --reason damaged", "There is no order 'TR-10011'. Did you mean 'TR-1001'?"),
        ("refund --order TR-1001 --reason damged", "Did you mean 'damaged'?"),
        ("refund --order TR-1001 --reason damaged --line L1:x", "whole number"),
        ("refund --order TR-1001 --reason damaged --line L1:0", "1 or more"),
        ("check nowhere", "nowhere is not a folder"),
        ("check --category gear", "not a pattern and a category"),
    ],
)
def test_a_refusal_names_its_cause(run, command, cause):
    ran = run(command)
    assert ran.status != 0
    assert cause in ran.err


def test_a_refund_is_explained_line_by_line(run):
    command = "refund --order '#tr 1005' --reason 'too small' --today 2027-07-15"
    verdict = run(f"{command} --json").json
    assert (verdict["decision"], verdict["refund"], verdict["currency"]) == ("confirm", "314.65", "USD")
    assert [(line["line"], line["fee"]) for line in verdict["lines"]] == [("L1", "0.00"), ("L2", "13.35")]
    told = run(command).out
    for words in ("$13.35", "final sale", "above the limit of $250.00", "$180.00 goes back to gift card"):
        assert words in told


@pytest.mark.parametrize(
    ("today", "decision"),
    [("", "approve"), ("--today 2021-01-01", "approve"), ("--today 2027-09-01", "deny")],
)
def test_the_samples_move_to_today_unless_a_day_in_their_own_time_is_named(run, today, decision):
    ran = run(f"refund --order TR-1001 --line l2:1 --reason too_small --json {today}")
    assert (ran.status, ran.json["decision"]) == (0, decision)


def test_the_ledger_points_out_a_duplicate(run):
    ledger = run("ledger --order TR-1002 --json").json
    assert (ledger["total"], ledger["overcharged"], ledger["duplicates"]) == ("429.00", "429.00", ["CH-5003"])
    assert "CH-5003 charge visa 1881 succeeded $429.00 duplicate" in " ".join(
        run("ledger --order TR-1002").out.split()
    )


def test_init_writes_files_that_pass_the_check_and_can_be_returned_today(run):
    assert run("init shop/data --today 2033-01-10").status == 0
    assert run("check shop/data --json").json["ok"]
    files = "--orders shop/data/orders.json --policy shop/data/policy.toml"
    judged = run(f"refund {files} --order TR-1001 --line L2 --reason too_small --today 2033-01-10").out
    assert "above_limit" in judged and "The money moves once the goods are received." in judged
    assert "now = 2033-01-10T" in Path("shop/data/scenario.toml").read_text()


def test_init_overwrites_nothing(run):
    Path("policy.toml").write_text("mine")
    assert run("init . --json").json["kept"] == ["policy.toml"]
    assert "it is a file" in run("init policy.toml").err
    assert Path("policy.toml").read_text() == "mine"


def test_check_lists_the_problems_of_every_file_at_once(run):
    run("init .")
    edit("tariff.toml", "billing", "biling")
    edit("hotels.csv", "116", "cheap")
    edit("policy.toml", "seller_fault", "sellers_fault")
    edit("orders.json", "final_sale", "final_sael")
    ran = run("check --json")
    assert ran.status == 1
    assert [(one["file"], one["place"]) for one in ran.json["problems"]] == [
        ("tariff.toml", "biling"),
        ("hotels.csv", "row 5, base_rate"),
        ("policy.toml", "sellers_fault"),
        ("orders.json", "order 5 (TR-1005), lines[3].final_sael"),
    ]


@pytest.mark.parametrize(
    ("name", "old", "new", "warning"),
    [
        ("orders.json", '"gear"', '"gaer"', "'gaer' has no window"),
        (
            "orders.json",
            '"439.95"',
            '"400"',
            "TR-1001: Its charges come to $400.00, but its total is $439.95",
        ),
        ("orders.json", '"02134"', '"2134"', "leading zero"),
        ("orders.json", '"final_sale"', '"clearance"', "The key 'clearance' is ignored"),
        ("orders.json", '"delivered"', '"_delivered"', "No order has a delivery date"),
        ("orders.json", '"USD"', '"CAD"', "CAD is not in confirm_above"),
        ("policy.toml", "2019-01-01", "2999-01-01", "No policy was in force"),
        ("policy.toml", "electronics = 15", "electronic = 15", "window_days spells it 'electronics'"),
        ("hotels.csv", "free parking|airport", "free parkng|airport", "spelt two ways"),
        ("hotels.csv", "|suite:4", "", "leaves out 'suite'"),
    ],
)
def test_check_warns_of_what_is_legal_but_suspect(run, name, old, new, warning):
    run("init .")
    assert warning not in run("check").out
    edit(name, old, new)
    ran = run("check")
    assert ran.status == 0
    assert warning in ran.out


def test_a_strict_check_fails_on_a_warning(run):
    assert (run("check").status, run("check --strict").status) == (0, 1)


@pytest.mark.parametrize("command", ["check", "chat support", "refund --order TR-1001 --reason damaged"])
def test_two_policies_of_one_day_are_named_by_their_files(run, command):
    run("init .")
    edit("policy.toml", "apparel = 60", "apparel = 7", to="other.toml")
    complaint = run(f"{command} --policy policy.toml --policy other.toml").err
    assert "other.toml: effective: It takes effect on the same day as policy.toml" in complaint


def test_a_long_list_of_problems_points_to_check_only_for_a_file_that_it_reads(run):
    run("init .")
    Path("requests.csv").write_text("order,line,reason\n" + "TR-1001,L1,bored\n" * 25)
    assert run("simulate requests.csv --proposed policy.toml").err.endswith("and 5 more.\n")
    Path("orders.json").write_text(json.dumps([{}] * 25))
    assert "`frontdesk check` lists them all" in run("ledger --order 1 --orders orders.json").err


def test_check_warns_of_a_method_or_a_pattern_that_matches_nothing(run):
    run("init .")
    edit("policy.toml", '#refund_to = ["gift card"]', 'refund_to = ["Gift Card", "giftcard"]')
    told = run("check --category JKT-*=apparel").out
    assert "has the words 'giftcard'" in told and "gift card" not in told.lower()
    assert "--category 'JKT-*' matches no" in told


def test_an_order_with_nothing_left_is_explained_once(run):
    run("init .")
    edit("orders.json", '"succeeded"', '"failed"')
    told = run("refund --orders orders.json --policy policy.toml --order TR-1001 --reason damaged").out
    assert told.count("nothing_left_to_refund") == 1 and "Of $0.00 captured" in told


def test_simulate_shows_the_decisions_that_change_and_the_difference_in_money(run):
    run("init .")
    edit("policy.toml", "apparel = 60", "apparel = 7", to="new.toml")
    edit("new.toml", "2019-01-01", "2999-01-01")
    result = run(f"{SIMULATE} --json").json
    [change] = result["changes"]
    assert (result["requests"], change["order"], change["proposed"]["decision"]) == (4, "TR-1001", "deny")
    assert result["totals"] == {"USD": {"current": "822.65", "proposed": "465.65", "difference": "-357.00"}}
    assert "deny (window_expired)" in run(SIMULATE).out


def test_simulate_counts_an_earlier_request_against_a_later_one(run):
    run("init . --today 2027-07-15")
    edit("policy.toml", "apparel = 60", "apparel = 7", to="new.toml")
    rows = "TR-1001,L2,2,damaged,2027-07-20\nTR-1001,L2,1,damaged,2027-07-05\nTR-1001,L2,1,damaged,2027-07-21"
    Path("requests.csv").write_text(f"order,line,quantity,reason,date\n{rows}")
    totals = run(f"{SIMULATE} --json").json["totals"]["USD"]
    assert (totals["current"], totals["proposed"]) == ("150.95", "82.95")


def test_simulate_lists_every_faulty_request(run):
    run("init .")
    Path("requests.csv").write_text("order,line,reason\nTR-9,L1,damaged\nTR-1001,L1,bored")
    complaint = run("simulate requests.csv --proposed policy.toml").err
    assert "row 2: There is no order 'TR-9'" in complaint
    assert "row 3, reason: 'bored' is not a reason" in complaint


RULES = """
[reasons]
late = "it came late"
[[rule]]
name = "latecomers"
when = { reason = ["Late"] }
fee = { USD = 2 }
[[rule]]
name = "behind"
when = { reason = ["late"], opened = true }
fee = { USD = 9 }
"""


def test_refund_check_and_simulate_say_which_rule_did_what(run):
    run("init . --today 2027-07-15")
    Path("new.toml").write_text(Path("policy.toml").read_text() + RULES)
    refund = "refund --orders orders.json --policy new.toml --order TR-1001 --line L2 --today 2027-07-15"
    assert "latecomers  a fee of $2.00 for each unit  L2" in run(f"{refund} --reason late").out
    assert "Did you mean 'late'?" in run(f"{refund} --reason lte").err
    assert "needs a --reason" in run(refund).err
    warned = run("check --policy new.toml").out
    assert "rule[2]: The rule 'behind' can never apply" in warned
    assert "set by 'latecomers'" in warned
    Path("requests.csv").write_text("order,line,reason,date\nTR-1001,L2,late,2027-07-15")
    [change] = run(f"{SIMULATE} --json").json["changes"]
    assert (change["difference"], change["proposed"]["rules"]) == ("-4.00", ["latecomers"])
