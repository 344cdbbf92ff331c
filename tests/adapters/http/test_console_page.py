"""The console in Chromium, mounted under a prefix, with the customer in a second browser."""

import pytest
from starlette.routing import Mount

from frontdesk.adapters.http import create_app
from tests.adapters.http.shop import ADA, CLEO, LAYERS, PARKA, PASSWORD, Shop

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

MARKUP = "<img src=x onerror=alert(1)><b>mine</b>"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}


@pytest.fixture
def shop(site):
    made = Shop()
    made.db.accounts.add("kim", PASSWORD)
    made.url = site.state.url
    site.router.routes[:] = [Mount("/help", create_app(made.desk, db=made.db))]
    return made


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
    press(staff, "A customer is waiting", "link")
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

    press(staff, "Hand back")
    staff.get_by_role("button", name="Join").wait_for()
    press(staff, "Make an exception")
    staff.get_by_label("The customer's reason").select_option("too_small")
    staff.get_by_label("Note").fill("She was in hospital")
    press(staff, "See the refund")
    press(staff, "Grant $")
    staff.get_by_text("Staff made an exception").wait_for()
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
    type_in(staff, "1", "5")
    staff.get_by_text("A deduction needs a note").wait_for()
    staff.get_by_label("Note").fill(MARKUP * 3)
    press(staff, "Receive")
    staff.locator("h1", has_text="Refunded").wait_for()
    paid = shop.db.staff.show_return(rma)
    assert (paid.units, str(paid.deduction), staff.evaluate(fits)) == ({"L2": 1}, "$5.00", True)

    press(staff, "Overview", "link")
    staff.locator(".figure", has_text=str(paid.amount)).wait_for()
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
