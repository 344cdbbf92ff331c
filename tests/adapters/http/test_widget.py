"""The widget. In Chromium the shop is on localhost and the desk on 127.0.0.1, which are different sites."""

import pytest
from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Mount, Route

from frontdesk import support_desk
from frontdesk.adapters.http import create_app
from frontdesk.ports import SetupError
from tests.adapters.http.service import AS_HOST, HOST_KEY, serving
from tests.adapters.http.shop import LAYERS, Shop

SIGNED_IN = 'data-session-url="/chat-session" data-user="{}"'
# What Chromium does in a frame when third-party cookies are blocked.
NO_STORAGE = """if (parent !== window) Object.defineProperty(window, "sessionStorage", {
    get() { throw new DOMException("Access is denied.", "SecurityError"); } })"""


def in_a_browser(test):
    return pytest.mark.browser(pytest.mark.xdist_group("browser")(test))


def test_only_the_widgets_page_may_be_framed_by_the_shop():
    assert serving().get("/widget.js").status_code == serving().get("/widget").status_code == 404
    client = serving(widget_origins=["https://shop.example.com", "http://localhost:3000"])
    policies = [client.get(path).headers["content-security-policy"] for path in ("/widget", "/")]
    assert [one.partition("frame-ancestors ")[2] for one in policies] == [
        "https://shop.example.com http://localhost:3000",
        "'self'",
    ]


@pytest.mark.parametrize(
    "origin",
    ["*", "https://*.shop.com", "shop.com", "https://shop.com/", "https://shop.com:443", "https://a.com; x"],
)
def test_an_origin_is_exact(origin):
    with pytest.raises(SetupError, match="list of origins"):
        serving(widget_origins=[origin])


class Storefront:
    def __init__(self, site, page):
        self.site, self.page, self.desk, self.sessions = site, page, support_desk(), []
        self.url = site.state.url.replace("127.0.0.1", "localhost").removesuffix("/help/")
        self.chat = page.frame_locator("iframe")
        self.launcher = page.locator("frontdesk-chat button")

    def serve(self, allowed):
        app = create_app(self.desk, host_key=HOST_KEY, widget_origins=[allowed])
        routes = [Route("/", self._page), Route("/chat-session", self._sign_in, methods=["POST"])]
        self.site.router.routes[:] = [Mount("/help", app), *routes]

    def visit(self, attributes="", more=""):
        self.html = f'<script src="{self.site.state.url}widget.js" {attributes} async></script>{more}'
        self.page.goto(self.url)

    def _page(self, request):
        return HTMLResponse(self.html)

    def _sign_in(self, request):
        client = serving(self.desk, host_key=HOST_KEY)
        started = client.post("/flows/support/sessions", json={"order": "TR-1001"}, headers=AS_HOST)
        self.sessions.append(started.json()["session"])
        return JSONResponse({"session": self.sessions[-1], "secret": started.json()["secret"]})


@pytest.fixture
def shop(site, chromium):
    with chromium.new_context(reduced_motion="reduce") as context:
        context.add_init_script(NO_STORAGE)
        context.set_default_timeout(15_000)
        yield Storefront(site, context.new_page())


@in_a_browser
def test_a_signed_in_customer_is_followed_from_page_to_page_until_they_sign_out(shop):
    shop.serve(shop.url)
    shop.visit(f'data-name="Trail &lt;Co&gt;" data-color="#fc0" {SIGNED_IN.format(7)}')
    shop.launcher.press("Enter")
    shop.chat.get_by_text("Storm Shell").first.wait_for()
    assert shop.chat.locator("h1").inner_text() == "Trail <Co>"
    colours = "bar => [getComputedStyle(bar).backgroundColor, getComputedStyle(bar).color]"
    assert shop.chat.locator(".bar").evaluate(colours) == ["rgb(255, 204, 0)", "rgb(0, 0, 0)"]
    shop.page.keyboard.type("The jacket is too small\n")
    shop.chat.locator(".quote").wait_for()
    shop.page.keyboard.press("Escape")
    shop.page.wait_for_selector("frontdesk-chat button[aria-expanded=false]:focus")

    shop.desk.takeover.join(shop.sessions[0], by="ana")
    shop.desk.takeover.write(shop.sessions[0], "Can I help?", by="ana")
    shop.visit(SIGNED_IN.format(7))
    shop.page.get_by_label("New messages: 1").click()
    shop.chat.get_by_text("Can I help?").wait_for()
    assert len(shop.sessions) == 1

    shop.visit()
    shop.launcher.click()
    shop.chat.get_by_text("Get started").wait_for()
    assert shop.chat.locator(".reply").count() == 0


@in_a_browser
def test_a_site_that_is_not_allowed_gets_no_launcher_and_no_frame(shop):
    shop.serve("https://shop.example.com")
    said = []
    shop.page.on("console", lambda line: said.append(line.text))
    shop.visit(more=f'<iframe src="{shop.site.state.url}widget"></iframe>')
    assert shop.launcher.count() == shop.chat.locator("#composer").count() == 0
    assert any("--widget-origin" in line for line in said)
    assert any("frame-ancestors" in line for line in said)


@in_a_browser
def test_each_page_of_the_shop_chooses_its_language(shop):
    shop.serve(shop.url)
    shop.visit('data-language="es"')
    assert shop.page.get_attribute("frontdesk-chat", "lang") == "es"
    shop.launcher.click()
    shop.chat.locator("#welcome h2").wait_for()
    shop.chat.get_by_placeholder("Escriba un mensaje").fill("TR-1001 ada@example.com")
    shop.page.keyboard.press("Enter")
    shop.chat.get_by_text("he encontrado").wait_for()

    shop.visit('data-language="de"')  # the same conversation goes on
    shop.chat.get_by_text("he encontrado").wait_for()
    shop.chat.locator("html[lang=de] #message").fill("Hilfe")
    shop.page.keyboard.press("Enter")
    shop.chat.get_by_role("log").get_by_text("Ich kann").wait_for()

    with shop.page.expect_console_message(lambda line: "data-language is one of en, de, es" in line.text):
        shop.visit('data-language="constructor"')
    assert shop.launcher.count() == 0


@in_a_browser
def test_a_sign_in_outlasts_starting_over_and_is_renewed_before_it_ends(shop):
    shop.serve(shop.url)
    shop.visit(SIGNED_IN.format(7))
    shop.launcher.click()
    shop.chat.get_by_text("Storm Shell").first.wait_for()
    for message in ("start over", "The jacket is too small"):
        shop.chat.locator("#message").fill(message)
        shop.page.keyboard.press("Enter")
    shop.chat.locator(".quote").wait_for()
    shop.page.context.add_init_script("{ const now = Date.now; Date.now = () => now() + 12 * 3600_000; }")
    shop.visit(SIGNED_IN.format(7))
    shop.chat.get_by_text("Storm Shell").first.wait_for()
    assert (len(shop.sessions), shop.chat.locator(".quote").count()) == (2, 0)


@in_a_browser
def test_a_browser_with_no_relative_colours_still_draws_its_buttons(shop):
    def older(route):
        route.fulfill(
            body=route.fetch().text().replace("oklch(from", "unknown(from"), content_type="text/css"
        )

    shop.page.route("**/widget.css", older)
    shop.serve(shop.url)
    shop.visit()
    shop.launcher.click()
    colours = "button => [getComputedStyle(button).backgroundColor, getComputedStyle(button).color]"
    assert shop.chat.get_by_text("Get started").evaluate(colours) == ["rgb(27, 29, 33)", "rgb(255, 255, 255)"]


@in_a_browser
def test_a_closed_widget_counts_news_as_unread(shop):
    shop.desk = (store := Shop()).desk
    shop.serve(shop.url)
    shop.visit(SIGNED_IN.format(7))
    shop.launcher.click()
    shop.chat.get_by_text("Storm Shell").first.wait_for()
    shop.chat.locator("#message").fill(LAYERS)
    shop.page.keyboard.press("Enter")
    shop.chat.locator(".receipt").wait_for()
    shop.launcher.click()
    store.db.staff.receive(store.db.staff.returns()[0].id)
    shop.desk.recover()
    shop.visit(SIGNED_IN.format(7))
    shop.page.get_by_label("New messages: 1").click()
    shop.chat.locator(".receipt", has_text="Refunded").wait_for()
