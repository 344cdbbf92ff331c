// Outcomes, money, the share of conversations that needed a person, and the messages that were not understood.

import { el, titled } from "../../static/dom.js";
import { get } from "./api.js";
import { card, caseLink, count, day, faint, filters, heading, link, moment, money, moreButton } from "./parts.js";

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
  const name = (event) => titled(event.replace("refund.", "return.").replace(/\.open$/, " opened").replace(".", " "));
  return card("Outcomes", null, !sorted.length && faint("Nothing happened in these days."), el("div", { class: "bars" }, sorted.flatMap(([event, total]) =>
    [el("span", {}, name(event)), sized(el("i", {}), "width", total, sorted[0][1]), el("span", { class: "number" }, count(total))])));
}

function people({ days, conversations, needed_a_person: needed }) {
  const [all, some] = [sum(conversations), sum(needed)];
  return card("Needed a person", figure(all ? `${Math.round((100 * some) / all)}%` : "–"),
    faint(`${count(some)} of ${count(all)} conversations opened a ticket or were joined by staff.`),
    chart(days, conversations, (index) => `${needed[index]} of ${conversations[index]}`, needed));
}

function refunded({ days, money: sums }) {
  if (!sums.length) return [card("Refunded", null, faint("Nothing was refunded in these days."))];
  return sums.map(({ currency, total, amounts }) => card(`Refunded in ${currency}`, figure(money(total, currency)),
    faint("Returns, cancellations and swaps, by the day that they became payable."),
    chart(days, amounts.map(Number), (index) => money(amounts[index], currency))));
}

function notUnderstood(page) {
  const draw = (one) => el("li", {}, el("q", {}, one.message),
    el("a", { class: "faint", href: caseLink({ kind: "conversation", id: one.session, flow: one.flow }) }, `${titled(one.flow)} · ${one.step} · ${moment(one.at)}`));
  const list = el("ul", { class: "unread" }, page.rows.map(draw));
  const download = el("a", { href: "api/not-understood.jsonl", download: "not-understood.jsonl" }, "Export for frontdesk eval");
  return card("Not understood", page.rows.length > 0 && download, page.rows.length ? list : faint("No stored message is marked as not understood."),
    moreButton(list, page.next, (after) => get("not-understood", { after }), draw));
}

export async function overview({ days = "30" }) {
  const [found, missed] = await Promise.all([get("overview", { days }), get("not-understood")]);
  const choices = ["7", "30"].map((one) => ({ href: link("overview", { days: one }), name: `${one} days`, current: one === days }));
  return {
    nodes: [
      el("div", { class: "head" }, heading("Overview"), filters("Period", choices)),
      el("div", { class: "columns" }, refunded(found), people(found), outcomes(found.outcomes), notUnderstood(missed)),
    ],
  };
}
