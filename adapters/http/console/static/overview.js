// Outcomes, money, the share of conversations that needed a person, and the messages that were not understood.

import { el, titled } from "../../static/dom.js";
import { get } from "./api.js";
import { card, caseLink, count, day, eventName, faint, filters, heading, link, moment, money, paged } from "./parts.js";

const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);
const figure = (text) => el("p", { class: "figure" }, text);

// The page's policy allows no style attribute, but a script may set a property.
function sized(node, property, part, whole) {
  node.style[property] = `${whole ? (100 * part) / whole : 0}%`;
  return node;
}

function chart(days, values, label, parts) {
  const most = Math.max(...values), described = days.map((one, index) => `${day(one)}: ${label(index)}`);
  const bars = values.map((value, index) =>
    sized(el("span", { title: described[index] }, parts && sized(el("i", {}), "height", parts[index], value)), "height", value, most));
  return [
    el("div", { class: `chart ${parts ? "shares" : ""}`, role: "img", "aria-label": described.filter((_, index) => values[index]).join("; ") || "None" }, bars),
    el("div", { class: "axis faint" }, el("span", {}, day(days[0])), el("span", {}, day(days.at(-1)))),
  ];
}

function outcomes(counts) {
  const sorted = Object.entries(counts).sort((one, other) => other[1] - one[1]);
  const name = (event) => (event === "refund.refunded" ? "Return refunded or credited" : eventName(event));
  return card("Outcomes", null, !sorted.length && faint("Nothing happened in these days."), el("div", { class: "bars" }, sorted.flatMap(([event, total]) =>
    [el("span", {}, name(event)), sized(el("i", {}), "width", total, sorted[0][1]), el("span", { class: "number" }, count(total))])));
}

function people({ days, conversations, needed_a_person: needed }) {
  const [all, some] = [sum(conversations), sum(needed)];
  return card("Needed a person", figure(all ? `${Math.round((100 * some) / all)}%` : "–"),
    faint(`${count(some)} of ${count(all)} conversations opened a ticket or were joined by staff.`),
    chart(days, conversations, (index) => `${needed[index]} of ${conversations[index]}`, needed));
}

function paidOut({ days, money: refunds, credit }) {
  const cards = (sums, title, explanation) => sums.map(({ currency, total, amounts }) => card(`${title} in ${currency}`, figure(money(total, currency)),
    faint(explanation), chart(days, amounts.map(Number), (index) => money(amounts[index], currency))));
  return [
    !refunds.length && card("Refunded", null, faint("No money was refunded in these days.")),
    ...cards(refunds, "Refunded", "Returns, cancellations, swaps and overpayments, by the day that they became payable."),
    ...cards(credit, "Store credit", "Issued for returns, with its bonus. No money was sent."),
  ];
}

function notUnderstood(rows) {
  const draw = (missed) => el("li", {}, el("q", {}, missed.message),
    el("a", { class: "faint", href: caseLink({ kind: "conversation", id: missed.session, flow: missed.flow }) }, `${titled(missed.flow)} · ${missed.step} · ${moment(missed.at)}`));
  const download = el("a", { href: "api/not-understood.jsonl", download: "not-understood.jsonl" }, "Export for frontdesk eval");
  return [card("Not understood", rows.length > 0 && download, rows.length ? el("ul", { class: "unread" }, rows.map(draw)) : faint("No stored message is marked as not understood."))];
}

export async function overview({ days = "30" }) {
  const [found, missed] = await Promise.all([get("overview", { days }), paged((after) => get("not-understood", { after }), notUnderstood)]);
  const choices = ["7", "30"].map((one) => ({ href: link("overview", { days: one }), name: `${one} days`, current: one === days }));
  return {
    nodes: [
      el("div", { class: "head" }, heading("Overview"), filters("Period", choices)),
      el("div", { class: "columns" }, paidOut(found), people(found), outcomes(found.outcomes), missed.node),
    ],
  };
}
