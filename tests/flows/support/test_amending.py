"""On the packaged samples: TR-1001 is delivered, TR-1004 has shipped, and TR-1006 is open."""

import io
import json

import pytest
from attrs import evolve

from frontdesk import support_desk
from frontdesk.adapters import files
from frontdesk.adapters.cli.main import main
from frontdesk.flows.support import CancelOrder, ChangeAddress, ExchangeItems, Swap
from tests.flows.support.shop import Shop, amounts

DELIVERED, _, _, SHIPPED, _, OPEN = ORDERS = files.sample_orders()[:6]
POLICY = files.load_policy(files.sample("policy.toml"))


def sample_shop(policy=POLICY, **options):
    return Shop(*ORDERS, policy=policy, products=files.sample("products.csv"), **options)


@pytest.mark.parametrize(
    ("order", "said", "kind", "amount"),
    [
        (OPEN, "please cancel my order", "cancellation", "$268.50"),
        (OPEN, "cancel the order but keep the tent", "cancellation", "$32.00"),
        (OPEN, "cancel one item|1", "cancellation", "$229.00"),
        (OPEN, "cancel my order|cancel one item|2", "cancellation", "$32.00"),
        (OPEN, "change the tent from a 2 person to a 3 person", "item_change", "$50.00"),
        (OPEN, "can I get the flask in black instead", "item_change", "$0.00"),
        (OPEN, "I'd like to change my order|the tent|1 person", "item_change", "-$50.00"),
        (OPEN, "I don't need the flask, can you take it off my order?", "cancellation", "$32.00"),
        (OPEN, "remove the flask", "cancellation", "$32.00"),
        (OPEN, "I only want the tent, cancel the rest", "cancellation", "$32.00"),
        (OPEN, "cancel my order|yes but only the flask", "cancellation", "$32.00"),
        (OPEN, "cancel the flask and change the tent to a 3 person", "cancellation", "$32.00"),
        (OPEN, "I need the tent in a 3 person", "item_change", "$50.00"),
        (OPEN, "can I get a 3 person instead of a 2 person?", "item_change", "$50.00"),
        (DELIVERED, "the jacket is too big, I need a medium|blue", "exchange", "$0.00"),
        (DELIVERED, "return the jacket|can I have it in orange instead", "exchange", "$10.00"),
        (DELIVERED, "you sent the wrong jacket, please send the right one", "exchange", "$0.00"),
        (DELIVERED, "swap the jacket for a medium|return it instead|too big", "refund", "$289.00"),
        (DELIVERED, "exchange the jacket, it's too big|just refund it", "refund", "$289.00"),
        (DELIVERED, "can I swap the jacket for a blue M? it is too big", "exchange", "$0.00"),
        (DELIVERED, "swap the jacket for a medium|orange", "exchange", "$10.00"),
        (DELIVERED, "exchange the jacket for a green one|2", "exchange", "$10.00"),
        (DELIVERED, "the jacket arrived torn, please replace it", "exchange", "$0.00"),
    ],
)
def test_each_change_is_quoted_and_then_made(order, said, kind, amount):
    customer = sample_shop().customer(order)
    quoted = customer.says(*said.split("|"))
    assert (quoted.step, quoted.outcomes) == ("approval", ())
    assert amounts(customer.says("yes"), kind) == [amount]


@pytest.mark.parametrize(
    ("order", "said"),
    [
        (OPEN, "I need it in 3 days"),
        (OPEN, "don't take the flask off my order"),
        (DELIVERED, "I have a small hole in the jacket"),
        (DELIVERED, "I don't want the jacket in medium"),
    ],
)
def test_an_option_or_a_removal_that_is_not_wished_for_changes_nothing(order, said):
    shop = sample_shop()
    shop.customer(order).says(said, "yes")
    assert shop.db.staff.amendments() == []


@pytest.mark.parametrize(
    ("order", "said", "answer", "made"),
    [
        (OPEN, "cancel my order", "yes, cancel the order", 1),
        (OPEN, "cancel my order", "yes, cancel the flask", 0),
        (OPEN, "cancel my order", "cancel my order", 0),
        (OPEN, "cancel the flask", "yes please cancel the flask", 1),
        (OPEN, "cancel the flask", "yes, cancel the order", 0),
        (OPEN, "send it to 5 Back Lane, Salem, OR 97301", "yes, change the address", 1),
        (DELIVERED, "swap the jacket for a medium", "yes, exchange the jacket", 1),
        (DELIVERED, "swap the jacket for a medium", "yes, cancel the jacket", 0),
    ],
)
def test_a_yes_may_name_what_is_quoted_and_nothing_else(order, said, answer, made):
    assert len(sample_shop().customer(order).says(said, answer).outcomes) == made


def test_a_chat_undoes_an_overdue_swap_with_no_sweep(monkeypatch, capsys):
    swap = ("Order TR-1006, fay@example.com", "change the tent to a 3 person", "yes")
    messages = [{"text": text, "at": "2027-07-15T09:00:00Z"} for text in swap]
    messages += [{"text": text, "at": "2027-08-15T09:00:00Z"} for text in (swap[0], "where is my swap?")]
    lines = "".join(json.dumps(one) + "\n" for one in messages)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    assert main(["chat", "support", "--jsonl"]) == 0
    told = json.loads(capsys.readouterr().out.splitlines()[-1])["text"]
    assert ("undone" in told, "is due" in told) == (True, False)


def test_a_quantity_is_asked_for_and_can_be_changed():
    customer = sample_shop().customer(DELIVERED)
    assert "How many" in customer.says("swap the base layer for a large").text
    assert "1 x Merino base layer for L" in customer.says("1").text
    assert "2 x Merino base layer for L" in customer.says("actually 2").text


def test_the_buttons_show_only_what_is_in_stock():
    reply = sample_shop().customer(DELIVERED).says("exchange the jacket")
    assert reply.text.splitlines()[1:] == ["1. M, blue: $289.00", "2. M, orange: $299.00"]


@pytest.mark.parametrize(
    ("order", "said", "figure"),
    [
        (DELIVERED, "how much would it cost to swap the jacket for the orange one?", "$10.00"),
        (OPEN, "how much would I get back if I cancel my order?", "$268.50"),
    ],
)
def test_a_question_about_the_cost_holds_no_quote(order, said, figure):
    customer = sample_shop().customer(order)
    assert figure in customer.says(said).text
    assert customer.says("yes").outcomes == ()


@pytest.mark.parametrize("refusal", ["don't cancel my order", "no", "I changed my mind"])
def test_a_refusal_releases_a_cancellation(refusal):
    assert sample_shop().customer(OPEN).says("cancel my order", refusal, "yes").outcomes == ()


@pytest.mark.parametrize(
    ("policy", "order", "said", "intent", "why"),
    [
        (POLICY, SHIPPED, "cancel my order", "cancel", "already shipped"),
        (POLICY, DELIVERED, "swap the jacket for a small", "exchange", "out of stock"),
        (POLICY, SHIPPED, ExchangeItems((Swap("L1"),)), "exchange", "not been delivered"),
        (POLICY, OPEN, ChangeAddress("1 Rue Haute", country="FR"), "change_address", "another country"),
        (POLICY, OPEN, CancelOrder(("L9",)), "cancel", "can't find that"),
        (evolve(POLICY, jobs=("return",)), OPEN, "cancel my order", "cancel", "not turned that on"),
        (evolve(POLICY, jobs=("return",)), OPEN, "change my address", "change_address", "not turned that on"),
    ],
)
def test_a_denial_says_why_and_offers_a_person(policy, order, said, intent, why):
    customer = sample_shop(policy).customer(order)
    reply = customer.says(said)
    assert (reply.intent, why in reply.text) == (intent, True)
    assert [one.kind for one in customer.says("yes").outcomes] == ["ticket"]


@pytest.mark.parametrize(
    "typed",
    [
        "change my address|5 Back Lane|Salem|OR|97301",
        "change my address|5 Back Lane, Salem, OR 97301",
        "please change my address to 5 Back Lane, Salem, OR 97301, thanks",
        "I moved, send it to 5 Back Lane, Salem, OR 97301",
    ],
)
def test_an_address_is_typed_with_no_model_and_kept_out_of_the_trail(typed):
    shop = sample_shop()
    customer = shop.customer(OPEN)
    assert "5 Back Lane, Salem, OR, 97301" in customer.says(*typed.split("|")).text
    [made] = customer.says("yes").outcomes
    assert shop.db.orders.find(OPEN.id).ship_to.line1 == "5 Back Lane"
    assert "Back Lane" not in repr(shop.db.staff.trail(made.id))
    assert "Back Lane" not in repr(shop.db.store.transcript("support", customer.session))


def test_a_typed_secret_cannot_redirect_a_parcel():
    shop = sample_shop()
    form = ChangeAddress("5 Back Lane", city="Salem", postal_code="97301")
    shop.stranger().says("Order TR-1006, zip 83702", form, "yes")
    assert shop.db.staff.amendments() == []


def test_an_unpaid_exchange_is_withdrawn_and_what_was_exchanged_is_for_a_person():
    customer = sample_shop().customer(DELIVERED)
    customer.says("swap the jacket for the orange one", "yes")
    assert "matter for a person" in customer.says("return the jacket, too big").text
    assert [one.status for one in customer.says("cancel my exchange", "yes").outcomes] == ["cancelled"]
    assert amounts(customer.says("return the jacket, too big", "yes")) == ["$289.00"]


def test_staff_mark_a_difference_paid_and_export_it(tmp_path, capsys):
    db = ["--db", str(tmp_path / "desk.db")]
    desk = support_desk(db=db[1])
    for said in ("Order TR-1006, fay@example.com", "change the tent to a 3 person", "yes"):
        reply = desk.send("fay", said)
    assert main(["amendments", "paid", reply.outcomes[0].id, "--charge", "CH-9", *db]) == 0
    assert "$50.00, paid as CH-9" in capsys.readouterr().out
    assert main(["export", "amendments", "--format", "jsonl", *db]) == 0
    row = json.loads(capsys.readouterr().out)
    assert (row["status"], row["due"], row["lines"][0]["new_sku"]) == ("completed", "50.00", "TENT-3")
    assert main(["products", "list", "--json", *db]) == 0
    assert {one["sku"]: one["stock"] for one in json.loads(capsys.readouterr().out)["variants"]}[
        "TENT-3"
    ] == 1
    assert main(["amendments", "reject", reply.outcomes[0].id, *db]) == 1
    assert "was completed" in capsys.readouterr().err


def test_a_product_list_is_read_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "products.csv"
    path.write_text(
        "Stock list\nSKU;Product;Options;Price;Stock\nA;Sofa;red|large;1.289,50 €;-2\nB;Lamp;;9,90;3\n",
        "utf-8",
    )
    read = [(one.options, str(one.price), one.stock) for one in files.load_products(path)]
    assert read == [(("red", "large"), "1289.50", 0), ((), "9.90", 3)]
    path.write_text("sku,product,options,price,stock\nA,Sofa,red,1,1\na,Sofa,blue,1,1\n")
    with pytest.raises(files.FileProblems, match="already on row 2"):
        files.load_products(path)


def test_a_later_conversation_is_told_how_an_exchange_stands_but_not_its_id():
    shop = sample_shop()
    shop.customer(DELIVERED).says("swap the jacket for the orange one", "yes")
    told = shop.customer(DELIVERED).says("where is my exchange?").text
    assert ("$10.00 is due" in told, "EXC-" in told) == (True, False)


@pytest.mark.parametrize(
    ("answer", "made"), [("yes, swap it", 1), ("swap it for the orange one", 0), ("yes, return it", 0)]
)
def test_a_yes_may_restate_the_swap_and_nothing_else(answer, made):
    assert (
        len(sample_shop().customer(DELIVERED).says("swap the jacket for a medium", answer).outcomes) == made
    )
