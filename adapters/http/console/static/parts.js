// The pieces that the views share. All text goes through `el`, so it is never markup.

import { byId, el, titled } from "../../static/dom.js";
import { query } from "./api.js";

const STATUSES = {
  in_review: ["To review", "waits"], authorised: ["Awaiting goods", "waits"], due: ["Payment due", "waits"],
  open: ["Open", "waits"], waiting: ["Waiting", "waits"], failed: ["Failed", "waits"], deny: ["Denied", "waits"],
  payment_failed: ["Payment failed", "waits"], payment_pending: ["Payment pending", "waits"],
  joined: ["With staff", "good"], refunded: ["Refunded", "good"], completed: ["Completed", "good"], paid: ["Paid", "good"],
  approve: ["Allowed", "good"], confirm: ["Allowed", "good"],
};
const TICKETS = { person: "Asked for a person", unknown_outcome: "Outcome unknown" };
const AGES = [["day", 86400], ["hour", 3600], ["minute", 60]];

export const statusName = (status) => STATUSES[status]?.[0] ?? titled(status);
export const ticketName = (kind) => TICKETS[kind] ?? titled(kind);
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

function age(at) {
  const seconds = (new Date(at) - Date.now()) / 1000;
  const [unit, length] = AGES.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  const text = unit ? new Intl.RelativeTimeFormat("en").format(Math.trunc(seconds / length), unit) : "just now";
  return el("time", { class: "faint", datetime: at, title: moment(at) }, text);
}

export function row(one) {
  const [title, ...details] = {
    return: [one.about, one.order, one.id],
    amendment: [titled(one.about), one.order, one.id],
    payment: [`Refund to ${one.about}`, one.order, one.id],
    ticket: [ticketName(one.about), one.order, one.id],
    order: [`Order ${one.id}`, one.about],
    conversation: [one.about ? `Customer with ${one.about}` : "A customer is waiting", `${titled(one.flow ?? "")} chat`, one.order],
  }[one.kind];
  return el("li", {}, el("a", { href: caseLink(one) },
    el("span", { class: "what" }, el("strong", {}, title), faint(details.filter(Boolean).join(" · "))),
    badge(one.status), el("span", { class: "number" }, one.amount && money(one.amount, one.currency)), one.since && age(one.since)));
}

export const filters = (label, choices) => el("div", { class: "filters", role: "group", "aria-label": label },
  choices.map(({ href, name, current, total }) =>
    el("a", { href, "aria-current": current && "true" }, name, total != null && el("b", {}, count(total)))));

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

// Adds a page to `list` at each press, and moves the focus to its first new row.
export function moreButton(list, next, load, draw) {
  let busy = false;
  const more = button("Show more", async () => {
    if (busy) return;
    busy = true;
    try {
      const page = await load(next), added = page.rows.map(draw);
      list.append(...added);
      list.dataset.extended = "";
      more.hidden = !(next = page.next);
      added[0]?.querySelector("a").focus();
    } catch (error) {
      toast(error.message);
    }
    busy = false;
  }, "more");
  more.hidden = !next;
  return more;
}
