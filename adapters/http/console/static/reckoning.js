// What a return or a swap comes to. A case shows it, and so does the preview of a receipt.

import { el, titled } from "../../static/dom.js";
import { facts, faint, isZero, lineName, money, table } from "./parts.js";

const PARTS = { goods: "Goods", tax: "Tax", fee: "Restocking fee", shipping: "Shipping", deduction: "Deduction", cut: "Cut", bonus: "Bonus" };

export const item = (name, ...details) => [name, faint(details.filter(Boolean).join(" · "))];
export const worth = (amount, currency, isCredit) => money(amount, currency) + (isCredit ? " in store credit" : "");
export const stands = ({ status }) => !["rejected", "cancelled", "lapsed", "undone"].includes(status);
const payouts = (parts, currency) => parts.map((part) => `${money(part.amount, currency)} to ${part.method}`).join("\n");

export function returnReckoning(record, order) {
  const cash = (amount) => money(amount, record.currency), isCredit = record.to === "credit";
  const total = stands(record) ? (isCredit ? "Store credit" : "Refund") : "Not paid";
  return [
    table(["Item", "Units", "Goods"], record.lines.map((line) => [item(lineName(order, line.line, line.name), titled(line.reason)), `${line.quantity}`, cash(line.goods)])),
    el("div", { class: "sum" }, facts([...Object.entries(record.parts).map(([name, amount]) => [PARTS[name], cash(amount)]), [total, cash(record.amount)]])),
    facts([["Cut because", record.why_cut.join("; ")], ["Payouts", stands(record) && payouts(record.payouts, record.currency)]]),
  ];
}

export function swapReckoning(record, order) {
  const cash = (amount) => money(amount, record.currency);
  return [
    record.lines.length > 0 && table(["Item", "Units", "Difference"], record.lines.map((line) =>
      [item(lineName(order, line.line, line.name), line.new_sku && `${line.sku ?? "Swapped"} → ${line.new_sku}`), `${line.quantity}`, cash(line.difference)])),
    facts([
      [record.paid_by ? "Difference, paid" : stands(record) ? "Customer owes" : "Difference, not paid", !isZero(record.due) && cash(record.due)], ["Payment's id", record.paid_by],
      ["Payouts", payouts(record.payouts, record.currency)], ["Overpaid, and sent back", payouts(record.overpaid, record.currency)],
    ]),
  ];
}
