// Signing in, and showing the view that the address names.

import { byId, el } from "../../static/dom.js";
import { actAs, get, post, signOut } from "./api.js";
import { showCase } from "./case.js";
import { queue, returns, search } from "./lists.js";
import { overview } from "./overview.js";
import { button, field, form, heading, link, toast } from "./parts.js";

const VIEWS = new Map(Object.entries({ queue, returns, search, overview, case: showCase }));
let me = null;
let visit = 0; // an answer that comes after the next visit has begun is dropped

function show(nodes) {
  const view = byId("view");
  view.replaceChildren(...nodes);
  document.title = `${view.querySelector("h1").firstChild.textContent} · Staff console`;
  scrollTo(0, 0);
  (view.querySelector("[data-focus]") ?? view.querySelector("h1")).focus();
}

const failure = (error, retry) =>
  show([heading("This cannot be shown"), el("p", { class: "notice" }, error.message), el("div", {}, button("Try again", retry))]);

async function route() {
  if (!me) return;
  const mine = ++visit, [, name, values] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  const view = VIEWS.has(name) ? name : "queue";
  for (const tab of byId("tabs").children) tab.ariaCurrent = tab.hash === `#${view}` ? "page" : null;
  try {
    const { nodes, refresh, seconds } = await VIEWS.get(view)(Object.fromEntries(new URLSearchParams(values)));
    if (mine !== visit) return;
    show(nodes);
    if (refresh) poll(mine, refresh, seconds);
  } catch (error) {
    if (mine === visit) failure(error, route);
  }
}

function poll(mine, refresh, seconds) {
  setTimeout(async () => {
    if (mine !== visit) return;
    if (!document.hidden) await refresh().catch((error) => mine === visit && toast(`Not up to date. ${error.message}`));
    poll(mine, refresh, seconds);
  }, seconds * 1000);
}

function become(session) {
  me = session;
  if (me && JSON.stringify(actAs(me)) !== JSON.stringify(me)) return location.replace("./");
  for (const id of ["tabs", "search", "account"]) byId(id).hidden = !me;
  Object.assign(byId("me"), { textContent: me?.name ?? "", title: me?.role ?? "" });
  byId("sign-out").hidden = !me?.can_sign_out;
  return route();
}

function askToSignIn() {
  visit++;
  become(null);
  byId("dialog").close();
  show([form({ class: "card fields sign-in" }, async (values) => become(await post("session", values)), heading("Sign in"),
    field("Name", el("input", { name: "name", required: true, autocomplete: "username", autocapitalize: "none", "data-focus": true })),
    field("Password", el("input", { name: "password", type: "password", required: true, autocomplete: "current-password" })),
    el("button", { class: "primary" }, "Sign in"))]);
}

const start = () => get("session").then(become, (error) => (error.code === "sign_in_needed" ? askToSignIn() : failure(error, start)));

addEventListener("hashchange", () => {
  byId("dialog").close();
  route();
});
addEventListener("changed", route);
addEventListener("signed-out", () => me && askToSignIn());
addEventListener("keydown", (event) => {
  if (event.key !== "/" || !me || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  byId("search").q.select();
  byId("search").q.focus();
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const q = event.target.q.value.trim();
  if (q) location.hash = link("search", { q });
});
// Loading the page again forgets the drafts, which the next person at this browser must not see.
byId("sign-out").addEventListener("click", () => signOut().then(() => location.replace("./"), (error) => toast(error.message)));
start();
