// What staff can do with a case. Each action is confirmed in a dialog, and the server decides.

import { byId, el } from "../../static/dom.js";
import { post } from "./api.js";
import { button, caseLink, facts, faint, field, form, money, statusName, toast } from "./parts.js";

const noteField = (required, hint = "Optional. It goes in the trail, which is never erased.") =>
  field("Note", el("textarea", { name: "note", rows: 2, maxlength: 1000, required }), hint);
const textField = (label, name, hint, more) => field(label, el("input", { name, maxlength: 100, autocomplete: "off", ...more }), hint);
const unitsField = (line, name, most, value) => el("label", { class: "units" }, el("span", {}, name, " ", faint(`of ${most}`)),
  el("input", { type: "number", name: `units:${line}`, min: 0, max: most, value, required: true }));

// Empty fields are left out, and those of `unitsField` are gathered into `units`.
function bodyOf(values) {
  const given = Object.entries(values).filter(([, value]) => value.trim());
  const units = given.filter(([name]) => name.startsWith("units:")).map(([name, value]) => [name.slice(6), Number(value)]);
  const rest = given.filter(([name]) => !name.startsWith("units:"));
  return { ...Object.fromEntries(rest), ...(units.length && { units: Object.fromEntries(units) }) };
}

export function ask(title, label, fields, submit) {
  const dialog = byId("dialog");
  dialog.replaceChildren(form({}, (values) => submit(bodyOf(values)), el("h2", { id: "dialog-title" }, title), ...fields,
    el("div", { class: "actions" }, button("Cancel", () => dialog.close()), el("button", { class: "primary" }, label))));
  if (dialog.open) dialog.querySelector("button").focus();
  else dialog.showModal();
}

export function changed(text) {
  byId("dialog").close();
  toast(text);
  dispatchEvent(new Event("changed"));
}

function outcome(record) {
  const amount = record.status === "refunded" ? `, ${money(record.amount, record.currency)}` : "";
  return `${record.id}: ${statusName(record.held_up ?? record.status).toLowerCase()}${amount}.`;
}

export const action = (id, label, path, explanation, { fields = () => [noteField()], kind, more } = {}) =>
  button(label, () => ask(`${label} ${id}`, label, [el("p", {}, explanation), ...fields()],
    async (body) => changed(outcome(await post(path, { id, ...more, ...body })))), kind);

export const closeTicket = (id, kind) =>
  action(id, "Close ticket", "tickets/close", "It leaves the queue. The same matter can then open a new ticket.", { kind });

// A return and an amendment are approved and rejected alike. `steps` are the kind's own.
const lifeOf = ({ id, kind, record }, approval, steps, rejection) => [
  record.status === "in_review" && action(id, "Approve", `${kind}s/approve`, approval, { kind: "primary" }),
  ...steps,
  record.available_statuses.includes("rejected") && action(id, "Reject", `${kind}s/reject`, rejection),
];

function ofReturn(found) {
  const { id, record, verdict } = found;
  const amount = money(record.amount, record.currency), lines = new Map();
  for (const { line, name, quantity } of record.lines) lines.set(line, [name, quantity + (lines.get(line)?.[1] ?? 0)]);
  const fields = () => [
    ...[...lines].map(([line, [name, quantity]]) => unitsField(line, name, quantity, quantity)),
    textField(`Deduction (${record.currency})`, "deduction", "Optional. A number such as 20 or 7.50, which is kept back from the refund.", { inputmode: "decimal" }),
    noteField(false, "Needed for a deduction. It goes in the trail, which is never erased."),
  ];
  const approved = verdict.paid_on_receipt ? `${amount} is refunded once the goods are received.` : `${amount} is refunded at once.`;
  return lifeOf(found, approved, [
    record.available_statuses.includes("received") &&
      action(id, "Receive", "returns/receive", `What came is refunded now: ${amount} for all of it. A return is received once.`, { fields, kind: "primary" }),
  ], "Nothing is refunded, and its units are freed.");
}

function ofAmendment(found) {
  const { id, record } = found, approved = ["due", "authorised"].includes(record.status), kind = "primary";
  const fields = () => [textField("The payment's id", "charge", "A later refund goes to it."), textField("Method", "method", "Such as visa 4242."), noteField()];
  const refund = record.payouts.length ? ` Up to ${money(record.refund, record.currency)} is refunded at once.` : "";
  const approval = record.kind === "exchange" ? "The exchange goes ahead." : `The order has not shipped, and you will make this change to it.${refund}`;
  return lifeOf(found, approval, [
    record.status === "due" && action(id, "Mark paid", "amendments/paid", `The customer has paid ${money(record.due, record.currency)}.`, { fields, kind }),
    approved && record.kind === "exchange" && !record.received &&
      action(id, "Receive", "amendments/receive", "All of the goods came back.", { kind: record.status === "authorised" && kind }),
  ], "Its units and stock are freed, and a difference that was paid is refunded. A later request about the same items is rejected too.");
}

function ofPayment({ record: { id, status, attempt, amount, currency, method } }) {
  const fields = () => [textField("The refund's id", "reference", "Optional. As the shop's orders will show it."), noteField()];
  return status !== "failed" ? [] : [
    action(id, "Retry", "payments/retry", `${money(amount, currency)} is ordered to ${method} again.`, { kind: "primary", more: { attempt } }),
    action(id, "Settle", "payments/settle", "The customer has been paid another way. Nothing more is sent.", { fields }),
  ];
}

export function actionsOf(found) {
  if (found.kind === "payment") return ofPayment(found);
  if (found.kind === "return") return ofReturn(found);
  if (found.kind === "amendment") return ofAmendment(found);
  const ticket = found.kind === "ticket" ? found.record.status === "open" && found.id : found.kind === "conversation" && found.conversation?.ticket;
  const isClosed = found.related.some((one) => one.id === ticket && one.status === "closed");
  return [ticket && !isClosed && closeTicket(ticket, found.kind === "ticket" && "primary")];
}

// The amount is shown before anything is paid.
export function exceptionButton({ order, exception, verdict }) {
  const lines = order.lines.filter((line) => line.left);
  if (!exception || !lines.length) return null;
  const denied = new Set(verdict?.denied.map((one) => one.line));
  const fields = () => [
    el("p", {}, "Allow a return that the policy denies. It never pays more than is left of what was paid."),
    exception.after && el("p", { class: "notice" }, `${exception.after} is an exception on this order already.`),
    ...lines.map((line) => unitsField(line.id, line.name, line.left, denied.has(line.id) ? line.left : 0)),
    field("The customer's reason", el("select", { name: "reason", required: true },
      el("option", { value: "" }, "Choose"), exception.reasons.map((one) => el("option", { value: one }, statusName(one))))),
    noteField(true, "Say why. It goes in the trail, which is never erased."),
  ];
  async function review({ note, ...asked }) {
    if (!note) throw new Error("An exception needs a note that says why.");
    const quote = await post("returns/quote-exception", { order: order.id, ...asked });
    const amount = money(quote.refund, quote.currency);
    const summary = facts([
      ["Items", quote.lines.map((line) => `${line.quantity} × ${line.name}`).join("\n")],
      ["Codes", quote.codes.map(statusName).join(", ")],
      ["Paid", quote.paid_on_receipt ? "When the goods are received" : "At once"],
      ["Note", note],
    ]);
    ask("Grant this exception?", `Grant ${amount}`, [el("p", { class: "figure" }, amount), summary], async () => {
      const made = await post("returns/exception", { order: order.id, ...asked, note, after: exception.after });
      history.pushState(null, "", caseLink({ kind: "return", id: made.id }));
      changed(outcome(made));
    });
  }
  return button("Make an exception", () => ask(`An exception on ${order.id}`, "See the refund", fields(), review));
}
