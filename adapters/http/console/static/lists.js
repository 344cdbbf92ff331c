// The queue, all returns, and a search. A view gives its nodes, and may give a `refresh` to be polled.

import { el } from "../../static/dom.js";
import { get } from "./api.js";
import { filters, heading, link, moreButton, row, statusName } from "./parts.js";

const QUEUES = { chat: "Customers", review: "To review", receive: "To receive", confirm: "Changes to confirm", exchange: "Exchanges", payment: "Failed payments", ticket: "Tickets" };
const STATUSES = ["in_review", "authorised", "refunded", "rejected", "cancelled", "lapsed"];

function listed(page, path, values, whenEmpty) {
  if (!page.rows.length) return [el("p", { class: "empty" }, whenEmpty)];
  const list = el("ul", { class: "rows" }, page.rows.map(row));
  return [list, moreButton(list, page.next, (after) => get(path, { ...values, after }), row)];
}

export async function queue({ kind }) {
  const body = el("div", { class: "stack" });
  let shown;
  async function refresh() {
    const page = await get("queue", { kind });
    const seen = JSON.stringify([page, new Date().getMinutes()]);
    if (seen === shown || body.querySelector("[data-extended]")) return;
    shown = seen;
    const all = Object.values(page.counts).reduce((sum, one) => sum + one);
    const choices = [[undefined, "All"], ...Object.entries(QUEUES)].map(([one, name]) =>
      ({ href: link("queue", { kind: one }), name, current: one === kind, total: one ? page.counts[one] : all }));
    const focused = body.contains(document.activeElement) && document.activeElement.href;
    body.replaceChildren(filters("Kind", choices), ...listed(page, "queue", { kind }, "Nothing here needs a person."));
    [...body.querySelectorAll("a")].find((one) => one.href === focused)?.focus({ preventScroll: true });
  }
  await refresh();
  return { nodes: [heading("Needs a person"), body], refresh, seconds: 5 };
}

export async function returns({ status }) {
  const choices = [undefined, ...STATUSES].map((one) =>
    ({ href: link("returns", { status: one }), name: one ? statusName(one) : "All", current: one === status }));
  const rows = listed(await get("returns", { status }), "returns", { status }, "There are no such returns.");
  return { nodes: [heading("Returns"), filters("Status", choices), ...rows] };
}

export async function search({ q }) {
  const advice = "Nothing matches. Give a whole order number or email, or an id such as RMA-123456.";
  return { nodes: [heading(`Results for “${q}”`), ...listed(await get("search", { q }), "search", { q }, advice)] };
}
