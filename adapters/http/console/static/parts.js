// The pieces that the views share. All text goes through `el`, so it is never markup.

import { byId, el, titled } from "../../static/dom.js";
import { query } from "./api.js";

const STATUSES = {
  in_review: ["To review", "waits"], authorised: ["Awaiting goods", "waits"], due: ["Payment due", "waits"],
  open: ["Open", "waits"], waiting: ["Waiting", "waits"], failed: ["Failed", "waits"], deny: ["Denied", "waits"],
  payment_failed: ["Payment failed", "waits"], payment_pending: ["Payment pending", "waits"],
  left: ["Has left", ""], credited: ["Store credit", "good"],
  joined: ["With staff", "good"], refunded: ["Refunded", "good"], completed: ["Completed", "good"], paid: ["Paid", "good"],
  approve: ["Allowed", "good"], confirm: ["Allowed", "good"],
};
const TICKETS = {
  person: "Asked for a person", unknown_outcome: "Outcome unknown", unknown_payment: "Refund or credit unconfirmed", failed_payment: "Refund or credit failed",
  failed_bill: "No link for paying could be made", double_payment: "May have been paid twice", goods_held: "Goods came for an unpaid exchange",
  not_in_shop: "Could not be written to the shop", new_address: "Check the order after its change of address",
};
const STEPS = { in_review: "sent for review", open: "opened", due: "awaits payment", billed: "billed to the customer" };
const EVENTS = { "payment.overpaid": "Overpayment sent back", "conversation.left": "Customer began a new chat" };
const AGES = [["day", 86400], ["hour", 3600], ["minute", 60]];

export const statusName = (status) => STATUSES[status]?.[0] ?? titled(status);
export const ticketName = (kind) => TICKETS[kind] ?? titled(kind);
export const statusOf = (record) => record.held_up ?? (record.to?.endsWith("credit") && record.status === "refunded" ? "credited" : record.status);
export const isZero = (amount) => !/[1-9]/.test(amount);
export const badge = (status) => el("span", { class: `badge ${STATUSES[status]?.[1] ?? ""}` }, statusName(status));
export const faint = (...text) => el("span", { class: "faint" }, ...text);
export const heading = (...text) => el("h1", { tabindex: -1 }, ...text);
export const link = (view, values) => `#${view}?${query(values)}`;
export const caseLink = ({ kind, id, flow }) => link("case", { kind, id, flow });
export const count = (number) => number.toLocaleString();
export const day = (date) => new Date(`${date}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
export const moment = (at) => new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

// The amount stays a string, which Intl formats exactly, with the server's number of digits.
export function money(amount, currency) {
  const digits = amount.split(".")[1]?.length ?? 0;
  const options = { style: "currency", currency, minimumFractionDigits: digits, maximumFractionDigits: digits };
  return new Intl.NumberFormat(undefined, options).format(amount);
}

export function eventName(event) {
  const [kind, step] = event.replace("refund.", "return.").split(".");
  return EVENTS[event] ?? titled(`${kind} ${STEPS[step] ?? step ?? ""}`);
}

// A line is told from the order's others by its options, or else by its id.
export function lineName(order, id, name) {
  const named = (line) => [line.name, ...line.options].join(", ");
  const line = order?.lines.find((line) => line.id === id && line.name === name);
  if (!line) return name;
  return order.lines.some((other) => other !== line && named(other) === named(line)) ? `${named(line)} (line ${id})` : named(line);
}

// EXC-123456/X1 gives back what was paid for that swap and is not owed.
export const payoutName = (id, method, isCredit) => (isCredit ? "Store credit" : `${/\/X\d+$/.test(id) ? "Overpayment back" : "Refund"} to ${method}`);

function age(at) {
  const seconds = (new Date(at) - Date.now()) / 1000;
  const [unit, length] = AGES.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  const text = unit ? new Intl.RelativeTimeFormat("en").format(Math.trunc(seconds / length), unit) : "just now";
  return el("time", { class: "faint", datetime: at, title: moment(at) }, text);
}

export function row(listed) {
  const { id, order, about, to } = listed;
  const [title, ...details] = {
    return: [about, to && `As ${to}`, order, id],
    amendment: [titled(about), order, id],
    payment: [payoutName(id, about, to), order, id],
    ticket: [ticketName(about), order, id],
    order: [`Order ${id}`, about],
    conversation: [listed.contact ?? (order ? `Customer of ${order}` : `Visitor ${id.slice(0, 6)}`),
      about && `With ${about}`, order ? listed.contact && order : "Not verified", `${titled(listed.flow ?? "")} chat`, listed.said && `“${listed.said}”`],
  }[listed.kind];
  return el("li", {}, el("a", { href: caseLink(listed) },
    el("span", { class: "what" }, el("strong", {}, title), faint(details.filter(Boolean).join(" · "))),
    badge(statusOf(listed)), el("span", { class: "number" }, listed.amount && money(listed.amount, listed.currency)), listed.since && age(listed.since)));
}

export const filters = (label, choices) => el("div", { class: "filters", role: "group", "aria-label": label },
  choices.map(({ href, name, current, total }) =>
    el("a", { href, "aria-current": current && "true" }, name, total != null && el("b", {}, total))));

export const card = (title, aside, ...children) => el("section", { class: "card", "aria-label": title },
  el("div", { class: "head" }, el("h2", {}, title), aside), ...children);

export const facts = (pairs) => el("dl", { class: "facts" },
  pairs.filter(([, value]) => value).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));

// Every column after the first holds numbers.
export function table(header, lines) {
  const cells = (tag) => (values) => el("tr", {}, values.map((value, index) => el(tag, { class: index > 0 && "number" }, value)));
  return el("table", {}, el("thead", {}, cells("th")(header)), el("tbody", {}, lines.map(cells("td"))));
}

export const button = (label, click, kind) => el("button", { type: "button", class: kind, click }, label);
export const field = (label, control, hint) => el("label", {}, label, control, hint && faint(hint));

// `submit` gets the form's values. What it throws is shown in the form, and nothing typed is lost.
export function form(attributes, submit, ...children) {
  const problem = el("p", { class: "problem", role: "alert" });
  let busy = false;
  async function send(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    problem.textContent = "";
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
    } catch (error) {
      problem.textContent = error.message;
    }
    busy = false;
  }
  return el("form", { class: "fields", ...attributes, submit: send }, ...children.slice(0, -1), problem, children.at(-1));
}

let fading;
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => byId("toast").replaceChildren(), 5000);
}

// A list that grows by a page at each press. `refresh` reads again all the pages that are on show.
export function paged(load, draw) {
  const node = el("div", { class: "stack" });
  let pages = 1, asked = 0, shown;
  async function refresh() {
    const turn = ++asked, read = [await load()];
    while (read.length < pages && read.at(-1).next) read.push(await load(read.at(-1).next));
    const seen = JSON.stringify([read, new Date().getMinutes()]);
    if (turn !== asked || seen === shown) return;
    shown = seen;
    const active = document.activeElement, rows = read.flatMap((page) => page.rows);
    more.hidden = !read.at(-1).next;
    node.replaceChildren(...draw(rows, read[0]), more);
    const firstOfLastPage = node.querySelectorAll("li a")[rows.length - read.at(-1).rows.length];
    const focused = active === more ? firstOfLastPage : active.href && !active.isConnected && [...node.querySelectorAll("a")].find((link) => link.href === active.href);
    if (focused) focused.focus({ preventScroll: true });
  }
  const more = button("Show more", () => {
    pages++;
    refresh().catch((error) => toast(error.message));
  }, "more");
  return refresh().then(() => ({ node, refresh }));
}
