"""The console in Chromium, mounted under a prefix, with the customer in a second browser."""

import pytest
from starlette.routing import Mount

from frontdesk.adapters.http import create_app
from frontdesk.adapters.http.console import lists
from frontdesk.flows.support import SignedIn
from frontdesk.ports.tickets import Matter
from tests.adapters.http.shop import ADA, CLEO, LAYERS, PARKA, PASSWORD, Mugs, Shop

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

MARKUP = "<img src=x onerror=alert(1)><b>mine</b>"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}


def served(site, made):
    made.db.accounts.add("kim", PASSWORD)
    made.url = site.state.url
    site.router.routes[:] = [Mount("/help", create_app(made.desk, db=made.db))]
    return made


@pytest.fixture
def shop(site):
    return served(site, Shop())


@pytest.fixture
def mugs(site):
    return served(site, Mugs())


@pytest.fixture
def browser(chromium):
    """Each has its own cookies. Timers run ten times as fast, so that no test waits for a poll."""
    pages, faults = [], []

    def visit(url, **options):
        pages.append(page := chromium.new_page(locale="en-US", **options))
        page.set_default_timeout(10_000)
        page.add_init_script("{ const wait = setTimeout; setTimeout = (run, ms) => wait(run, ms / 10); }")
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def type_in(page, *texts):
    """From wherever the focus is, with Tab between the texts and Enter after them."""
    for number, text in enumerate(texts, 1):
        page.keyboard.insert_text(text)
        page.keyboard.press("Enter" if number == len(texts) else "Tab")


def press(page, name, role="button"):
    page.get_by_role(role, name=name).last.press("Enter")


def signed_in(browser, shop, **options):
    page = browser(f"{shop.url}staff", **options)
    page.wait_for_selector("input[name=name]:focus")
    type_in(page, "kim", PASSWORD)
    page.wait_for_selector("h1:focus")
    return page


def test_staff_take_over_a_chat_and_make_an_exception(browser, shop):
    staff, customer = signed_in(browser, shop), browser(shop.url, **PHONE)
    for count, text in enumerate((CLEO, PARKA, "I want a person"), 1):
        customer.locator("#message").focus()
        customer.wait_for_selector("#welcome h2", state="attached")
        type_in(customer, text)
        customer.locator(".reply").nth(count - 1).wait_for()
    press(staff, "cleo@example.com", "link")
    press(staff, "Join")
    type_in(staff, "Kim")
    staff.wait_for_selector("textarea:focus")
    type_in(staff, f"Hello {MARKUP}")
    customer.get_by_text(f"Hello {MARKUP}").wait_for()
    staff.keyboard.insert_text("a draft")
    type_in(customer, MARKUP)
    staff.locator(".customer", has_text=MARKUP).wait_for()
    assert staff.locator("textarea:focus").input_value() == "a draft"
    assert not staff.locator("#view img").count()
    assert staff.locator(".composer").evaluate(
        "box => box.getBoundingClientRect().bottom + scrollY <= innerHeight"
    )

    press(staff, "Make an exception")
    staff.get_by_label("The customer's reason").select_option("too_small")
    staff.get_by_label("Note").fill("She was in hospital")
    press(staff, "See the result")
    press(staff, "Grant $")
    staff.get_by_role("link", name="RMA-").wait_for()
    assert staff.locator("textarea:focus").input_value() == "a draft"
    press(staff, "Hand back")
    staff.get_by_role("button", name="Join").wait_for()
    press(staff, "RMA-", "link")
    staff.locator(".trail", has_text="Exception granted").wait_for()
    assert [(one.verdict.order, one.status) for one in shop.db.staff.returns()] == [("TR-1003", "authorised")]


def test_a_return_is_found_and_received_in_part_on_a_phone(browser, shop):
    rma = shop.talk("ada", ADA, LAYERS)
    staff = signed_in(browser, shop, **PHONE)
    fits = "document.documentElement.scrollWidth <= innerWidth"
    staff.keyboard.press("/")
    type_in(staff, "ada@example.com")
    staff.get_by_role("heading", name="Results").wait_for()
    press(staff, rma, "link")
    press(staff, "Receive")
    staff.locator("dialog input:focus").select_text()
    staff.keyboard.insert_text("1")
    staff.get_by_label("Deduction (USD)").focus()
    type_in(staff, "5")
    staff.get_by_text("A deduction needs a note").wait_for()
    staff.get_by_label("Note").fill(MARKUP * 3)
    press(staff, "See the result")
    press(staff, "Refund $")
    staff.locator("h1", has_text="Refunded").wait_for()
    paid = shop.db.staff.show_return(rma)
    assert (paid.units, str(paid.deduction), staff.evaluate(fits)) == ({"L2": 1}, "$5.00", True)

    press(staff, "Overview", "link")
    staff.get_by_role("region", name="Refunded in USD").get_by_text(str(paid.amount)).wait_for()
    assert staff.evaluate(fits)
    shop.db.accounts.end_sessions("kim")
    press(staff, "Queue", "link")
    staff.get_by_role("heading", name="Sign in").wait_for()


def test_a_return_whose_payment_failed_does_not_read_as_refunded(browser, shop):
    shop.db.staff.receive(rma := shop.talk("ada", ADA, LAYERS))
    shop.db.payments.report(rma, "failed")
    staff = signed_in(browser, shop)
    press(staff, "Returns", "link")
    staff.locator(".rows .badge.waits", has_text="Payment failed").wait_for()
    press(staff, rma, "link")
    staff.locator("h1 .badge.waits", has_text="Payment failed").wait_for()
    shop.db.payments.settle(rma)
    staff.locator("h1 .badge.good", has_text="Refunded").wait_for()


def opened(browser, shop, kind, id):
    staff = signed_in(browser, shop)
    staff.goto(f"{shop.url}staff/#case?kind={kind}&id={id}&flow=support")
    staff.get_by_role("heading", name="Trail").wait_for()
    return staff


def test_the_queue_stays_live_after_show_more(browser, shop, monkeypatch):
    monkeypatch.setattr(lists, "PAGE", 1)
    shop.talk("ada", ADA, LAYERS)
    shop.talk("ben", "TR-1002, ben@example.com", "I was charged twice", "2")
    staff = signed_in(browser, shop)
    press(staff, "Show more")
    staff.locator(".rows li").nth(1).wait_for()
    shop.clock.advance(minutes=5)
    shop.talk("zoe", "get me a person")
    staff.locator(".rows li:first-child", has_text="get me a person").wait_for()
    assert staff.locator(".rows li").count() == 2


def test_a_receipt_is_previewed_and_a_colleague_who_was_first_is_named(browser, mugs):
    staff = opened(browser, mugs, "return", rma := mugs.returns("L1", "L2"))
    press(staff, "Receive")
    assert [staff.get_by_label(f"Mug, {size}").input_value() for size in "SM"] == ["0", "0"]
    staff.get_by_label("Mug, M").fill("1")
    staff.get_by_label("Note").fill("one is missing")
    staff.get_by_label("Mug, M").press("Enter")
    staff.get_by_role("button", name="Refund $22.00").wait_for()
    assert staff.locator("dialog .sum dd").all_inner_texts() == ["$20.00", "$2.00", "$22.00"]
    staff.keyboard.press("Enter")
    assert (staff.get_by_label("Mug, M").input_value(), mugs.db.staff.payouts()) == ("1", [])
    press(staff, "See the result")
    staff.get_by_role("button", name="Refund $22.00").wait_for()
    mugs.db.staff.receive(rma, {"L2": 1}, by="lee")
    press(staff, "Refund $22.00")
    staff.locator("dialog .problem", has_text="refunded by lee").wait_for()
    assert "one is missing" in staff.locator("dialog").inner_text()


def test_store_credit_never_reads_as_money(browser, mugs):
    staff = opened(browser, mugs, "return", mugs.returns("L1", to="credit"))
    for name in ("Receive", "All of it came", "See the result", "Issue $36.00 in store credit"):
        press(staff, name)
    staff.locator("h1 .badge", has_text="Store credit").wait_for()
    assert "Refund, store credit" in staff.get_by_role("region", name="Order").inner_text()
    staff.locator(".trail", has_text="Return paid in store credit").wait_for()
    assert "efund" not in staff.get_by_role("region", name="Return").inner_text()
    press(staff, "Returns", "link")
    staff.locator("#view > .stack > .rows", has_text="As store credit").wait_for()
    press(staff, "Overview", "link")
    staff.get_by_role("region", name="Store credit in USD").wait_for()
    staff.get_by_text("No money was refunded").wait_for()


def test_an_exchange_is_marked_paid_and_received_in_part(browser, mugs):
    staff = opened(browser, mugs, "amendment", swap := mugs.swaps())
    for _ in range(2):
        press(staff, "Mark paid")
    staff.wait_for_selector("input[name=charge]:invalid:focus")
    type_in(staff, "C2", "amex 1")
    staff.locator("h1", has_text="Awaiting goods").wait_for()
    press(staff, "Receive")
    staff.get_by_label("Mug, M").fill("1")
    press(staff, "See the result")
    shown = staff.locator("dialog dt:text('Overpaid') + dd").inner_text()
    press(staff, "Receive these")
    staff.locator(".trail", has_text="Overpayment sent back").wait_for()
    assert shown == f"{mugs.db.payments.show(f'{swap}/X1').amount} to amex 1"


def test_a_stranger_is_verified_gets_quick_messages_in_order_and_is_seen_to_leave(browser, shop):
    staff, customer = signed_in(browser, shop), browser(shop.url)
    customer.wait_for_selector("#welcome h2", state="attached")
    customer.locator("#message").focus()
    type_in(customer, "I want a person")
    press(staff, "Visitor", "link")
    for _ in range(2):
        press(staff, "Join")
    staff.wait_for_selector("textarea:focus")
    held = []
    staff.route("**/conversations/write", lambda route: held.append(route), times=1)
    for text in ("Hello", "Your email?"):
        type_in(staff, text)
    held[0].abort()
    press(staff, "Send again")
    customer.get_by_text("Your email?").wait_for()
    type_in(customer, "ada@example.com")
    staff.get_by_text("needs both the order number").wait_for()
    type_in(customer, "TR-1001")
    staff.get_by_role("heading", name="Order TR-1001").wait_for()
    assert staff.locator(".bubble.person").all_inner_texts() == ["kim\nHello", "kim\nYour email?"]
    for control in ("#restart", "#leave"):
        customer.click(control)
    staff.get_by_text("no longer sees this one").wait_for()


def test_the_next_to_sign_in_gets_no_draft_no_name_and_only_their_roles_actions(browser, shop):
    shop.db.accounts.add("lee", PASSWORD, "agent")
    shop.talk("cleo", CLEO, "I want a person")
    staff = opened(browser, shop, "conversation", "cleo")
    staff.get_by_role("button", name="Erase customer").wait_for()
    press(staff, "Join")
    type_in(staff, "Kim")
    staff.locator("textarea:focus").fill("a draft")
    press(staff, "Hand back")
    staff.get_by_role("button", name="Join").wait_for()
    shop.db.accounts.end_sessions("kim")
    staff.wait_for_selector("input[name=name][autocomplete=username]:focus")
    type_in(staff, "lee", PASSWORD)
    press(staff, "Asked for a person", "link")
    press(staff, "Join")
    assert staff.locator("dialog input").input_value() == ""
    press(staff, "Join")
    assert staff.locator("textarea:focus").input_value() == ""
    assert not staff.get_by_role("region", name="Order").get_by_role("button").count()


def test_what_ended_unpaid_reads_neither_as_paid_nor_as_owed(browser, mugs):
    mugs.db.staff.reject(rma := mugs.returns("L1"))
    swap = mugs.swaps()
    staff = opened(browser, mugs, "return", rma)
    card = staff.get_by_role("region", name="Return")
    assert (card.locator(".sum dt").last.inner_text(), card.locator(".figure").count()) == ("Not paid", 0)
    press(staff, swap, "link")
    staff.get_by_text("Customer owes").wait_for()
    mugs.clock.advance(hours=1)
    mugs.db.staff.reject_amendment(swap)
    staff.get_by_text("Difference, not paid").wait_for()


def test_the_tickets_that_the_desk_opens_say_what_is_wrong(browser, shop):
    labels = {
        "goods_held": "Goods came for an unpaid exchange",
        "not_in_shop": "Could not be written to the shop",
        "new_address": "Check the order after its change of address",
        "failed_bill": "No link for paying could be made",
        "double_payment": "May have been paid twice",
    }
    for kind in labels:
        shop.db.tickets.open(kind, Matter(kind, kind), shop.clock.now())
    assert signed_in(browser, shop).locator(".rows strong").all_inner_texts() == list(labels.values())


def test_what_the_shops_site_sent_is_not_shown_as_the_customers_words(browser, shop):
    shop.desk.instruct("ada", SignedIn("TR-1001"))
    staff = opened(browser, shop, "conversation", "ada")
    staff.get_by_text("From the shop's site: signed in").wait_for()
    assert not staff.locator(".bubble.customer").count()
