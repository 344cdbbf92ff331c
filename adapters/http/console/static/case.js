// A case: the record, the verdict with its rules, the order, the conversation and the trail.

import { el, titled } from "../../static/dom.js";
import { actionsOf, orderActions } from "./actions.js";
import { get } from "./api.js";
import { badge, card, day, eventName, facts, faint, heading, isZero, lineName, moment, money, payoutName, row, statusOf, table, ticketName } from "./parts.js";
import { item, returnReckoning, stands, swapReckoning, worth } from "./reckoning.js";
import { talk } from "./talk.js";

const CODES = {
  above_limit: "It needed the customer's yes", staff_review: "Staff must agree first", exception: "Staff made an exception",
  restocking_fee: "A restocking fee is kept", capped_at_paid: "Cut to what was paid",
};

const RECORDS = {
  return: (record, cash, order) => card("Return", stands(record) && el("p", { class: "figure" }, worth(record.amount, record.currency, record.to === "credit")),
    ...returnReckoning(record, order),
    facts([["Opened", day(record.opened)], ["Send by", record.status === "authorised" && record.send_by && day(record.send_by)]]),
    record.unmatched && el("p", { class: "notice" }, "The order export may count this return without naming it.")),
  amendment: (record, cash, order) => card(titled(record.kind), null, ...swapReckoning(record, order),
    facts([
      ["Opened", day(record.opened)], ["Pay by", record.status === "due" && record.pay_by && day(record.pay_by)], ["Link for paying", record.pay_url],
      ["Send by", record.send_by && day(record.send_by)], ["Goods", record.received && "Received"],
      ["Address", record.address && Object.values(record.address).filter(Boolean).join("\n")],
    ])),
  payment: (record, cash) => card(payoutName(record.id, record.method, record.to === "credit"), el("p", { class: "figure" }, cash(record.amount)),
    record.reason && el("p", { class: "notice" }, record.reason),
    facts([["For", record.subject], ["Charge", record.charge], ["Attempt", `${record.attempt}`], ["Reference", record.reference], ["Ticket", record.ticket]])),
  ticket: (record, cash) => card(ticketName(record.kind), record.amount && el("p", { class: "figure" }, cash(record.amount)),
    facts([["Opened", moment(record.opened)], ["Contact", record.contact], ["Impact", record.impact], ...Object.entries(record.case).map(([name, value]) => [titled(name), value])])),
};

function verdictCard(verdict, order) {
  const cash = (amount) => money(amount, verdict.currency), denied = new Set(verdict.denied.map((one) => one.code));
  const names = Object.fromEntries([...verdict.lines, ...verdict.denied].map((one) => [one.line, one.name]));
  const details = (line) => [!isZero(line.tax) && `tax ${cash(line.tax)}`, !isZero(line.fee) && `fee ${cash(line.fee)}`];
  return card("Verdict", badge(verdict.decision),
    verdict.denied.map((one) => el("p", { class: "notice" }, el("strong", {}, one.name), `: ${one.why}`)),
    verdict.lines.length > 0 && table(["Allowed", "Units", "Worth"], verdict.lines.map((line) => [item(lineName(order, line.line, line.name), ...details(line)), `${line.quantity}`, cash(line.refund)])),
    facts([
      ["Shipping", !isZero(verdict.shipping) && cash(verdict.shipping)], ["Allowed in all", verdict.decision !== "deny" && worth(verdict.credit ?? verdict.refund, verdict.currency, verdict.credit)],
      ["Policy", verdict.policy], ["Findings", verdict.codes.filter((code) => !denied.has(code)).map((code) => CODES[code] ?? titled(code)).join("\n")],
      ["Rules", verdict.rules.map((one) => `“${one.rule}” sets ${one.setting.replaceAll("_", " ")} for ${names[one.line] ?? one.line}`).join("\n") || "Only the policy's own settings"],
    ]));
}

function orderCard(found) {
  const { order } = found, cash = (amount) => money(amount, order.currency);
  const related = found.related.filter((one) => one.id !== found.id);
  return card(`Order ${order.id}`, el("div", { class: "actions" }, orderActions(found)),
    facts([["Customer", order.email], ["Placed", day(order.placed)], order.delivered ? ["Delivered", day(order.delivered)] : ["Stage", order.stage]]),
    table(["Item", "Bought", "Left", "Price"], order.lines.map((line) =>
      [item(line.name, ...line.options, line.final_sale && "final sale"), `${line.quantity}`, `${line.left}`, cash(line.unit_price)])),
    table(["Payment", "Amount"], order.payments.map((one) =>
      [item(`${titled(one.kind)}, ${one.method}`, one.id, one.status !== "succeeded" && one.status, one.duplicate && "duplicate"), cash(one.amount)])),
    facts([["Total", cash(order.total)], ["Captured", cash(order.captured)], ["Refunded or reserved", cash(order.refunded)], ["Left to refund", cash(order.refundable)]]),
    related.length > 0 && el("ul", { class: "rows", "aria-label": "Also on this order" }, related.map(row)));
}

function entryName(event, detail, credited) {
  if (detail.codes?.includes("exception")) return `Exception granted${event === "refund.refunded" ? `, and ${credited ? "store credit issued" : "refunded"}` : ""}`;
  if (event === "refund.refunded" && credited) return "Return paid in store credit";
  return detail.payment?.charge === "" ? eventName(event).replace("Payment", "Store credit") : eventName(event);
}

function trailCard({ trail, id, related }) {
  const credited = (subject) => related.some((listed) => listed.id === subject && listed.to);
  const entry = ({ at, event, subject, flow, detail }) => el("li", {},
    el("strong", {}, entryName(event, detail, credited(subject))), subject !== id && !event.startsWith("conversation.") && ` ${subject}`,
    detail.note && el("q", {}, detail.note),
    el("div", { class: "faint" }, `${detail.by ?? (flow ? "The customer, in the chat" : "The desk")} · ${moment(at)}`));
  return card("Trail", null, trail.length ? el("ol", { class: "trail" }, trail.map(entry)) : faint("Nothing has been recorded."));
}

export async function showCase(values) {
  const head = el("div", { class: "head" }), left = el("div", { class: "stack" }), chat = el("div", { class: "stack" }), trail = el("div", { class: "stack" });
  const shown = new Map();
  let conversation, asked = 0;
  // A part is drawn again only when what it shows has changed.
  function draw(node, data, parts) {
    if (shown.get(node) === (data = JSON.stringify(data))) return;
    shown.set(node, data);
    node.replaceChildren(...parts().filter(Boolean));
  }
  async function refresh() {
    const turn = ++asked, found = await get("case", values), { kind, record, verdict, order } = found;
    if (turn !== asked) return;
    const title = { conversation: `${titled(values.flow ?? "")} chat`, order: order?.id }[kind] ?? found.id;
    draw(head, [record, found.conversation?.ticket, order], () => [
      el("div", {}, el("p", { class: "eyebrow" }, kind === "amendment" ? titled(record.kind) : kind), heading(title, record && badge(statusOf(record)))),
      el("div", { class: "actions" }, actionsOf(found)),
    ]);
    draw(left, [record, verdict, order, found.related, found.exception], () => [
      record && RECORDS[kind](record, (amount) => money(amount, record.currency), order), verdict && verdictCard(verdict, order), order && orderCard(found),
    ]);
    draw(chat, { ...found.conversation, turns: null, contact: null, ticket: null }, () => [(conversation = found.conversation && talk(found.conversation, refresh))?.node]);
    conversation?.update(found.conversation);
    draw(trail, found.trail, () => [trailCard(found)]);
  }
  await refresh();
  const columns = values.kind === "conversation" ? [chat, el("div", { class: "stack" }, left, trail)] : [left, el("div", { class: "stack" }, chat, trail)];
  return { nodes: [head, el("div", { class: "columns" }, columns)], refresh, seconds: 2 };
}
