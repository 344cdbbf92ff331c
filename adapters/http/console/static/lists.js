// The queue, all returns, and a search. A view gives its nodes, and may give a `refresh` to be polled.

import { el } from "../../static/dom.js";
import { get } from "./api.js";
import { count, filters, heading, link, paged, row, statusName } from "./parts.js";

const QUEUES = { chat: "Customers", review: "To review", receive: "To receive", confirm: "Changes to confirm", exchange: "Exchanges", payment: "Failed payments", ticket: "Tickets" };
const STATUSES = ["in_review", "authorised", "refunded", "rejected", "cancelled", "lapsed"];

const listed = (rows, whenEmpty) => (rows.length ? el("ul", { class: "rows" }, rows.map(row)) : el("p", { class: "empty" }, whenEmpty));

export async function queue({ kind }) {
  function draw(rows, { counts, most_counted: most }) {
    const total = (numbers) => count(numbers.reduce((sum, number) => sum + number)) + (numbers.includes(most) ? "+" : "");
    const choices = [[undefined, "All"], ...Object.entries(QUEUES)].map(([key, name]) =>
      ({ href: link("queue", { kind: key }), name, current: key === kind, total: total(key ? [counts[key]] : Object.values(counts)) }));
    return [filters("Kind", choices), listed(rows, "Nothing here needs a person.")];
  }
  const { node, refresh } = await paged((after) => get("queue", { kind, after }), draw);
  return { nodes: [heading("Needs a person"), node], refresh, seconds: 5 };
}

export async function returns({ status }) {
  const choices = [undefined, ...STATUSES].map((key) =>
    ({ href: link("returns", { status: key }), name: key ? statusName(key) : "All", current: key === status }));
  const { node } = await paged((after) => get("returns", { status, after }), (rows) => [listed(rows, "There are no such returns.")]);
  return { nodes: [heading("Returns"), filters("Status", choices), node] };
}

export async function search({ q }) {
  const advice = "Nothing matches. Give a whole order number or email, or an id such as RMA-123456.";
  return { nodes: [heading(`Results for “${q}”`), listed((await get("search", { q })).rows, advice)] };
}
