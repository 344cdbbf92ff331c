"""The web chat in Chromium, mounted under a prefix. The desk's clock stands in 2027, unlike the browser's."""

import json

import pytest
from attrs import evolve
from starlette.routing import Mount

from frontdesk import Database, hotel_desk, support_desk
from frontdesk.adapters.files import load_policy
from frontdesk.adapters.files.samples import sample, sample_orders
from frontdesk.adapters.http import Hint, create_app
from frontdesk.domain import StoreCredit
from frontdesk.testing import ManualClock
from tests.adapters.http.service import AS_HOST, HOST_KEY

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

ADA = "TR-1001, ada@example.com"
JACKET = "The jacket is too small, I'd like to return it"
STAY = "A suite August 6 to 9, any budget, no amenities, any distance"
MESSAGES = "**/messages"
# Playwright's own waits back off to half a second, which would be most of this module's time.
SETTLED = """async () => {
    for (let tries = 0; tries < 4000; tries++) {
        const drawn = document.querySelector("#welcome h2");
        if (drawn && document.getElementById("typing").hidden) return;
        await new Promise((wake) => setTimeout(wake, 5));
    }
    throw new Error("The page is still waiting for the desk.");
}"""


class Chat:
    def __init__(self, site, page):
        self.site, self.page = site, page
        self.clock = ManualClock()
        self.sent = []  # the key and the body of each message that left the browser
        self.faults = []
        self.listeners = {"request": self._note, "pageerror": self._fail, "console": self._read_console}

    def open(self, flow="support", orders=None, language="en", policy=None, **options):
        self.db = Database(clock=self.clock)
        shared = {"db": self.db, "clock": self.clock, "language": language}
        self.support = support_desk(orders, policy or (orders and sample("policy.toml")), **shared)
        app = create_app(hotel_desk(**shared), self.support, host_key=HOST_KEY, **options)
        self.site.router.routes[:] = [Mount("/help", app)]
        self.page.goto(f"{self.site.state.url}#{flow}")
        self.settle()

    def say(self, *texts):
        """Wherever the focus is, which must be the message box."""
        for text in texts:
            self.page.keyboard.insert_text(text)
            self.page.keyboard.press("Enter")
            self.settle()

    def sign_in(self, order):
        url = f"{self.site.state.url}flows/support/sessions"
        started = self.page.request.post(url, data={"order": order}, headers=AS_HOST).json()
        self.session = started["session"]
        kept = json.dumps({"session": started["session"], "secret": started["secret"]})
        self.page.evaluate("kept => sessionStorage.setItem('frontdesk:/help/:support', kept)", kept)
        self.reload(replies=1)

    def settle(self):
        self.page.evaluate(SETTLED)

    def reload(self, replies):
        self.page.reload()
        self.settle()
        assert len(self.texts(".reply")) == replies

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).last

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def _note(self, request):
        assert request.url.startswith(self.site.state.url)
        if request.url.endswith("/messages"):
            self.sent.append((request.headers["idempotency-key"], request.post_data_json))

    def _fail(self, error):
        self.faults.append(error)

    def _read_console(self, line):
        if "Content Security Policy" in line.text:
            self._fail(line.text)


@pytest.fixture(scope="module")
def tab(chromium):
    """One for all the tests, since each new tab starts a process."""
    return chromium.new_page(reduced_motion="reduce")


@pytest.fixture
def chat(site, tab):
    tab.set_viewport_size({"width": 1280, "height": 720})
    chat = Chat(site, tab)
    for event, listener in chat.listeners.items():
        tab.on(event, listener)
    yield chat
    for event, listener in chat.listeners.items():
        tab.remove_listener(event, listener)
    tab.unroute_all()
    tab.evaluate("sessionStorage.clear()")
    tab.goto("about:blank")
    assert not chat.faults


def test_a_room_is_found_compared_and_booked(chat):
    chat.open()
    chat.page.get_by_role("link", name="Hotel").click()
    chat.page.wait_for_selector("nav [aria-current=page]:text('Hotel')")
    chat.say(STAY, "search")
    first, second = chat.texts(".card strong")[:2]
    chat.say("compare 1 and 2")
    assert chat.texts("thead th") == [f"1. {first}", f"2. {second}"]
    assert chat.button(f"Book: {first}").is_disabled()
    chat.button(f"Book {second}").click()
    chat.settle()
    assert chat.texts(".receipt strong")[0].startswith("Booking ")


def test_a_double_click_confirms_once_and_names_the_offer_shown(chat):
    chat.open(hints={"support": [Hint(ADA, "A jacket")]})
    chat.page.get_by_text(ADA).click()
    chat.settle()
    with chat.page.expect_response(MESSAGES) as quoted:
        chat.say(JACKET)
    assert chat.texts(".quote tfoot tr") == ["Refund$289.00"]
    chat.button("Yes").dblclick()
    chat.settle()
    agreed = {"command": {"name": "agree", "arguments": {}}, "reply_to": quoted.value.json()["offer"]}
    assert [body for _, body in chat.sent[2:]] == [agreed]
    assert chat.button("Yes").is_disabled()

    # The second click of a slow double click finds the next reply's button under the pointer.
    chat.page.focus("#message")
    chat.say("I was charged twice")
    chat.page.locator("#log button:enabled").first.dispatch_event("click", {"detail": 2})
    chat.reload(replies=4)
    assert chat.texts(".said")[:3] == ["You: TR-1001, •••", f"You: {JACKET}", "You: Yes"]
    assert (len(chat.sent), len(chat.texts(".receipt"))) == (4, 1)


def test_a_plan_is_edited_and_agreed_to_by_its_buttons(chat):
    chat.open()
    chat.say(ADA, "Exchange the jacket for a large, and return both base layers, they're too tight")
    chat.page.get_by_role("button", name="Take out (Exchange").click()
    chat.settle()
    chat.page.focus("#message")
    chat.say(JACKET)
    chat.button("Yes").click()
    chat.settle()
    assert [receipt.split()[0] for receipt in chat.texts(".receipt strong")] == ["Refund"]
    assert "$425.00" in chat.texts(".reply")[-1]


def test_the_hold_counts_down_by_the_desks_clock_and_ends(chat):
    chat.open()
    chat.say(ADA, JACKET)
    chat.clock.advance(minutes=4, seconds=1)
    chat.reload(replies=2)
    assert chat.texts(".hold")[0].startswith("Held for 5:")
    assert chat.button("Yes").is_enabled()
    chat.clock.advance(minutes=5, seconds=58.5)
    chat.reload(replies=2)
    chat.page.get_by_role("status").get_by_text("The hold has ended").wait_for()
    assert (chat.button("Yes").is_enabled(), chat.button("No").is_enabled()) == (False, True)


@pytest.mark.parametrize("reloads", [False, True])
def test_a_lost_reply_is_asked_for_again_under_the_same_key(chat, reloads):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    chat.open()
    chat.say(ADA, JACKET)
    chat.page.route(MESSAGES, lose_the_reply)
    chat.button("Yes").click()
    chat.page.get_by_text("The connection was lost").wait_for()
    chat.page.unroute_all(behavior="wait")
    if reloads:
        chat.reload(replies=3)
    chat.settle()
    first, *again = chat.sent[2:]
    assert again
    assert all(one == first for one in again)
    assert [len(chat.texts(kind)) for kind in (".said", ".reply", ".receipt", "#notice div")] == [3, 3, 1, 0]


def test_a_conversation_that_was_erased_gives_the_words_back(chat):
    chat.open()
    with chat.page.expect_response(MESSAGES) as answered:
        chat.say(ADA)
    chat.support.erase(answered.value.json()["session"])
    chat.say("hello")
    assert "has ended" in chat.texts("#notice")[0]
    assert (chat.texts(".said"), chat.page.input_value("#message")) == ([], "hello")
    chat.say(" again")
    assert len(chat.texts(".reply")) == 1
    chat.button("New chat").click()
    assert chat.texts(".reply") == []


def test_a_message_typed_during_a_reply_follows_it_and_accepts_nothing_unseen(chat):
    chat.open()
    chat.say(ADA)
    held = []
    chat.page.route(MESSAGES, lambda route: held.append(route), times=1)
    for text in (JACKET, "yes"):
        chat.page.keyboard.insert_text(text)
        chat.page.keyboard.press("Enter")
    assert (chat.texts("#queued .said"), chat.page.input_value("#message")) == (["yes"], "")
    while not held:
        chat.page.wait_for_timeout(5)
    held[0].continue_()
    chat.settle()
    assert [body["text"] for _, body in chat.sent] == [ADA, JACKET, "yes"]
    assert (len(chat.texts(".quote")), chat.texts(".receipt")) == (2, [])


def test_each_flow_has_its_own_draft(chat):
    chat.open()
    chat.page.keyboard.insert_text("about my jacket")
    for flow, draft in (("Hotel", ""), ("Support", "about my jacket")):
        chat.page.get_by_role("link", name=flow).click()
        chat.page.wait_for_selector(f"nav [aria-current=page]:text('{flow}')")
        assert chat.page.input_value("#message") == draft


def test_a_new_chat_first_shows_the_numbers_that_it_would_drop(chat):
    chat.page.set_viewport_size({"width": 360, "height": 400})
    chat.open("hotel", hints={"hotel": [Hint(STAY)] * 3})
    chat.say(STAY, "search", "book 1")
    chat.button("New chat").click()
    assert chat.texts("dialog[open] .receipt") == chat.texts("#log .receipt") != []
    chat.page.keyboard.press("Enter")
    assert (chat.texts("dialog[open]"), len(chat.texts(".reply"))) == ([], 3)
    chat.button("New chat").click()
    chat.button("Start a new one").click()
    chat.settle()
    assert (chat.texts(".reply"), chat.page.evaluate("scroller.scrollTop")) == ([], 0)


def test_numbered_choices_are_listed_once_and_an_address_is_one_command(chat):
    chat.open()
    chat.say(ADA, "exchange the jacket")
    assert chat.texts(".choices button") == ["1M, blue: $289.00", "2M, orange: $299.00"]
    assert "orange" not in chat.texts(".reply p")[-1]
    chat.sign_in("TR-1006")
    chat.say("change my address")
    for label, value in (("Street", "5 Back Lane"), ("Town", "Salem"), ("Postal", "97301")):
        chat.page.get_by_label(label).fill(value)
    chat.page.keyboard.press("Enter")
    chat.settle()
    assert ("5 Back Lane, Salem" in chat.texts(".reply")[-1], chat.texts("#log form")) == (True, [])


def test_a_person_joins_writes_and_hands_back(chat):
    chat.open()
    with chat.page.expect_response(MESSAGES) as answered:
        chat.say(ADA)
    chat.say(JACKET)
    session, takeover = answered.value.json()["session"], chat.support.takeover
    takeover.join(session, by="ana@shop", name="Ana")
    takeover.write(session, "<b>Hello</b>", by="ana@shop")
    chat.say("yes")
    chat.page.wait_for_selector(".staff")
    for _ in range(2):
        assert (chat.texts(".staff"), chat.texts(".receipt")) == (["Ana<b>Hello</b>"], [])
        assert chat.texts("#presence") == ["You are talking to Ana"]
        assert chat.button("Yes").is_disabled()
        chat.reload(replies=5)
    takeover.hand_back(session, by="ana@shop")
    chat.page.get_by_text("Ana has left").wait_for()  # by polling alone
    assert chat.texts("#presence") == [""]


def test_markup_from_a_customer_or_a_record_stays_text(chat):
    markup = "<img src=x onerror=alert(1)><b>bold</b>"
    order = sample_orders()[0]
    chat.open(orders=[evolve(order, lines=[evolve(order.lines[0], name=f"jacket {markup}")])], inspect=True)
    chat.say(markup, ADA, JACKET)
    for place in (".said", ".sheet tbody", ".quote", "#inspector"):
        assert markup in chat.texts(place)[0]
    assert chat.page.locator("main img, main b, #inspector img").count() == 0


def test_the_keyboard_alone_is_enough(chat):
    chat.open()
    assert chat.button("Inspect").count() == 0
    chat.say(ADA, JACKET)
    for key in ("Shift+Tab", "Shift+Tab", "Shift+Tab", "Enter"):
        chat.page.keyboard.press(key)
    chat.settle()
    assert "RMA-" in chat.page.get_by_role("log").aria_snapshot()
    assert chat.page.evaluate("document.activeElement.id") == "message"


def test_nothing_overflows_a_phone(chat):
    chat.page.set_viewport_size({"width": 320, "height": 568})
    chat.open("hotel", inspect=True)
    chat.say("w" * 200, STAY, "search", "compare all")
    overflowing = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).length"
    assert chat.page.locator("html, #scroller, .bar").evaluate_all(overflowing) == 0
    assert chat.page.locator(".sheet").evaluate_all(overflowing) == 1  # it scrolls by itself
    chat.page.get_by_text("Scroll sideways").wait_for()
    assert chat.page.locator("nav a").first.bounding_box()["height"] >= 44
    assert chat.page.locator("#send").bounding_box()["y"] < 568 - 40


def test_the_inspector_explains_each_turn(chat):
    chat.open(inspect=True)
    chat.say(ADA, JACKET)
    assert chat.texts(".current") == ["approval"]
    (turn,) = chat.texts("details[open]")
    for fact in ("triage → approval", "Read by the rules", "return_items", "above_limit", "refund$289.00"):
        assert fact in turn
    assert "ada@" not in chat.texts("#inspector")[0]
    chat.page.get_by_text("verify → triage").click()
    chat.page.wait_for_selector(".current:has-text('triage')")


def test_a_host_hands_over_a_signed_in_customer(chat):
    chat.open()
    chat.sign_in("TR-1001")
    assert (chat.texts(".said"), "Storm Shell" in chat.texts(".sheet")[0]) == ([], True)


def test_the_page_speaks_the_desks_language(chat):
    chat.open("hotel", language="es")
    assert chat.page.get_attribute("html", "lang") == "es"
    assert chat.texts("#welcome h2") == ["Puedo ayudarle a buscar y reservar una habitación de hotel."]
    assert chat.page.get_attribute("#message", "placeholder") == "Escriba un mensaje"
    chat.say("3/8 - 9/8", "700", "suite", "ninguno", "50", "buscar", "reservar el 1")
    assert chat.texts(".receipt span") == ["Confirmada"]


def test_a_receipt_does_not_call_store_credit_a_refund(chat):
    policy = evolve(load_policy(sample("policy.toml")), store_credit=StoreCredit(10))
    chat.open(orders=sample_orders(), policy=policy)
    chat.say(ADA, "the jacket is too small", "store credit", "yes")
    assert chat.texts(".receipt strong")[0].startswith("Store credit RMA-")
    assert chat.texts(".receipt span") == ["Issued"]


def test_after_a_reload_the_address_above_the_yes_can_still_be_read(chat):
    chat.open()
    chat.sign_in("TR-1006")
    chat.say("send it to 5 Back Lane, Salem, OR 97301")
    chat.reload(replies=2)
    assert "5 Back Lane" in chat.texts(".reply")[-1]
    chat.button("Yes").click()
    chat.settle()
    assert "Change of address" in chat.texts(".receipt")[-1]
    assert "Back Lane" not in repr(chat.support.transcript(chat.session))


def test_a_web_address_is_a_link_unless_the_customer_wrote_it(chat):
    order = sample_orders()[3]
    parcel = evolve(order.shipments[0], url="https://carrier.example/track?n=1&m=2")
    chat.open(orders=[evolve(order, shipments=(parcel,))])
    chat.sign_in(order.id)
    chat.say("track my order", parcel.url, "track my order")
    assert [link.get_attribute("href") for link in chat.page.locator("#log a").all()] == [parcel.url]


def test_news_appears_by_itself_and_leaves_the_quote_above_it_open(chat):
    chat.open()
    chat.say(ADA, "swap the jacket for an orange M", "yes", "1 base layer is too small")
    chat.db.staff.mark_paid(chat.db.staff.amendments()[0].id, charge="till 1")
    chat.support.recover()
    chat.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    chat.page.get_by_text("Your payment of $10.00 has arrived").wait_for()
    chat.button("Yes").click()
    chat.settle()
    assert len(chat.db.staff.returns()) == 1
