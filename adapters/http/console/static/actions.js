// What staff can do with a case. Each action is confirmed in a dialog, and the server decides.

import { byId, el } from "../../static/dom.js";
import { may, post } from "./api.js";
import { button, facts, faint, field, form, lineName, money, statusName, statusOf, toast } from "./parts.js";
import { returnReckoning, swapReckoning, worth } from "./reckoning.js";

const noteField = (required, hint = "Optional. It goes in the trail, which is never erased.") =>
  field("Note", el("textarea", { name: "note", rows: 2, maxlength: 1000, required }), hint);
const textField = (label, name, hint, more) => field(label, el("input", { name, maxlength: 100, autocomplete: "off", ...more }), hint);
const unitsField = (line, name, most, value) => el("label", { class: "units" }, el("span", {}, name, " ", faint(`of ${most}`)),
  el("input", { type: "number", name: `units:${line}`, min: 0, max: most, value, required: true }));

function wholeNumber(text) {
  if (!/^\d+$/.test(text)) throw new Error(`Write “${text}” in digits only.`);
  return Number(text);
}

// Empty fields are left out, and those of `unitsField` are gathered into `units`.
function bodyOf(values) {
  const given = Object.entries(values).filter(([, value]) => value.trim());
  const units = given.filter(([name]) => name.startsWith("units:")).map(([name, value]) => [name.slice(6), wholeNumber(value)]);
  const rest = given.filter(([name]) => !name.startsWith("units:"));
  return { ...Object.fromEntries(rest), ...(units.length && { units: Object.fromEntries(units) }) };
}

export function ask(title, label, fields, submit, back = button("Cancel", () => byId("dialog").close())) {
  const dialog = byId("dialog"), click = (event) => event.detail > 1 && event.preventDefault(); // a double click's second may land on a preview
  dialog.replaceChildren(form({}, (values) => submit(bodyOf(values)), el("h2", { id: "dialog-title" }, title), ...fields,
    el("div", { class: "actions" }, back, el("button", { class: "primary", click }, label))));
  if (dialog.open) back.focus();
  else dialog.showModal();
}

// The second step of whatever pays. The focus is on Back, so Enter cannot pay what has not been read.
function preview(title, label, shown, path, body, quote) {
  const dialog = byId("dialog"), asking = dialog.firstChild;
  const back = button("Back", () => {
    dialog.replaceChildren(asking);
    asking.querySelector("input").focus();
  });
  ask(title, label, [...shown, facts([["Note", body.note]])], async () => changed(outcome(await post(path, { ...body, quoted: quote.fingerprint }))), back);
}

export function changed(text) {
  byId("dialog").close();
  toast(text);
  dispatchEvent(new Event("changed"));
}

function outcome(record) {
  const amount = record.status === "refunded" ? `, ${money(record.amount, record.currency)}` : "";
  return `${record.id}: ${statusName(statusOf(record)).toLowerCase()}${amount}.`;
}

const action = (id, label, path, explanation, { fields = () => [noteField()], kind, more } = {}) => may(path) &&
  button(label, () => ask(`${label} ${id}`, label, [el("p", {}, explanation), ...fields()],
    async (body) => changed(outcome(await post(path, { id, ...more, ...body })))), kind);

const closeTicket = (id, kind) =>
  action(id, "Close ticket", "tickets/close", "It leaves the queue. The same matter can then open a new ticket.", { kind });

// A return and an amendment are approved and rejected alike. `steps` are the kind's own.
const lifeOf = ({ id, kind, record }, approval, steps, rejection) => [
  record.status === "in_review" && action(id, "Approve", `${kind}s/approve`, approval, { kind: "primary" }),
  ...steps,
  record.available_statuses.includes("rejected") && action(id, "Reject", `${kind}s/reject`, rejection),
];

// Every count starts at nothing. `review` gives the label and the body of the preview of the server's quote.
function receipt({ id, kind, record, order }, isNext, more, review) {
  const lines = new Map();
  for (const { line, name, quantity } of record.lines) lines.set(line, [lineName(order, line, name), quantity + (lines.get(line)?.[1] ?? 0)]);
  const fillAll = (event) => event.target.form.querySelectorAll("input[type=number]").forEach((input) => (input.value = input.max));
  const fields = () => [
    el("p", {}, "Count what came. It is received once, and the other units are freed."),
    ...[...lines].map(([line, [name, quantity]]) => unitsField(line, name, quantity, 0)),
    el("div", {}, button("All of it came", fillAll)), ...more(),
  ];
  async function quote({ note, ...asked }) {
    const quoted = await post(`${kind}s/quote-receipt`, { id, ...asked });
    if (quoted.deduction && !note) throw new Error("A deduction needs a note that says why.");
    preview(`Receive ${id} like this?`, ...review(quoted), `${kind}s/receive`, { id, ...asked, note }, quoted);
  }
  return button("Receive", () => ask(`Receive ${id}`, "See the result", fields(), quote), isNext && "primary");
}

function ofReturn(found) {
  const { record, verdict, order } = found, isCredit = record.to === "credit";
  const total = ({ amount }) => worth(amount, record.currency, isCredit);
  const fields = () => [
    textField(`Deduction (${record.currency})`, "deduction", "Optional. A number such as 20 or 7.50, which is kept back.", { inputmode: "decimal" }),
    noteField(false, "Needed for a deduction. It goes in the trail, which is never erased."),
  ];
  const review = (quoted) => [`${isCredit ? "Issue" : "Refund"} ${total(quoted)}`, [el("p", { class: "figure" }, total(quoted)), ...returnReckoning(quoted, order)]];
  const approved = `The customer gets ${total(record)} ${verdict.paid_on_receipt ? "once the goods are received" : "at once"}.`;
  return lifeOf(found, approved, [record.available_statuses.includes("received") && receipt(found, true, fields, review)], "Nothing is paid, and its units are freed.");
}

function ofAmendment(found) {
  const { id, record, order } = found, approved = ["due", "authorised"].includes(record.status);
  const fields = () => [textField("The payment's id", "charge", "A later refund goes to it.", { required: true, pattern: ".*\\S.*" }), textField("Method", "method", "Such as visa 4242."), noteField()];
  const refund = record.payouts.length ? ` Up to ${money(record.refund, record.currency)} is refunded at once.` : "";
  const approval = record.kind === "exchange" ? "The exchange goes ahead." : `The order has not shipped, and you will make this change to it.${refund}`;
  const review = (quoted) => ["Receive these", [el("p", {}, quoted.status === "due" ? "It then waits for the payment." : "It is then complete."), ...swapReckoning(quoted, order)]];
  return lifeOf(found, approval, [
    record.status === "due" && action(id, "Mark paid", "amendments/paid", `The customer has paid ${money(record.due, record.currency)}.`, { fields, kind: "primary" }),
    approved && record.kind === "exchange" && !record.received && receipt(found, record.status === "authorised", () => [noteField()], review),
  ], "Its units and stock are freed, and a difference that was paid is refunded. A later request about the same items is rejected too.");
}

function ofPayment({ record: { id, status, attempt, amount, currency, method, to } }) {
  const fields = () => [textField("The refund's id", "reference", "Optional. As the shop's orders will show it."), noteField()];
  return status !== "failed" ? [] : [
    action(id, "Retry", "payments/retry", `${money(amount, currency)} is ordered ${to === "credit" ? "as" : "to"} ${method} again.`, { kind: "primary", more: { attempt } }),
    action(id, "Settle", "payments/settle", "The customer has been paid another way. Nothing more is sent.", { fields }),
  ];
}

export function actionsOf(found) {
  if (found.kind === "payment") return ofPayment(found);
  if (found.kind === "return") return ofReturn(found);
  if (found.kind === "amendment") return ofAmendment(found);
  const ticket = found.kind === "ticket" ? found.record.status === "open" && found.id : found.kind === "conversation" && found.conversation?.ticket;
  return [ticket && closeTicket(ticket, found.kind === "ticket" && "primary")];
}

export const orderActions = (found) => [may("returns/exception") && exceptionButton(found), may("customers/erase") && eraseButton(found.order)];

function exceptionButton({ order, exception, verdict }) {
  const lines = order.lines.filter((line) => line.left);
  if (!exception || !lines.length) return null;
  const denied = new Set(verdict?.denied.map((one) => one.line));
  const fields = () => [
    el("p", {}, "Allow a return that the policy denies. It never pays more than is left of what was paid."),
    exception.after && el("p", { class: "notice" }, `${exception.after} is an exception on this order already.`),
    ...lines.map((line) => unitsField(line.id, lineName(order, line.id, line.name), line.left, denied.has(line.id) ? line.left : 0)),
    field("The customer's reason", el("select", { name: "reason", required: true },
      el("option", { value: "" }, "Choose"), exception.reasons.map((one) => el("option", { value: one }, statusName(one))))),
    noteField(true, "Say why. It goes in the trail, which is never erased."),
  ];
  async function review({ note, ...asked }) {
    if (!note) throw new Error("An exception needs a note that says why.");
    const quote = await post("returns/quote-exception", { order: order.id, ...asked });
    const amount = worth(quote.credit ?? quote.refund, quote.currency, quote.credit);
    const summary = facts([
      ["Items", quote.lines.map((line) => `${line.quantity} × ${lineName(order, line.line, line.name)}`).join("\n")],
      ["Codes", quote.codes.map(statusName).join(", ")],
      ["Paid", quote.paid_on_receipt ? "When the goods are received" : "At once"],
    ]);
    const body = { order: order.id, ...asked, note, after: exception.after };
    preview("Grant this exception?", `Grant ${amount}`, [el("p", { class: "figure" }, amount), summary], "returns/exception", body, quote);
  }
  return button("Make an exception", () => ask(`An exception on ${order.id}`, "See the result", fields(), review));
}

function eraseButton({ email }) {
  const fields = () => [
    el("p", {}, `The conversations of ${email} are deleted for good, and their orders lose their details. The amounts and the trail stay.`),
    textField("Type their email to confirm", "typed", null, { required: true, maxlength: 320 }),
  ];
  return email && button("Erase customer", () => ask("Erase this customer?", "Erase", fields(), async ({ typed = "" }) => {
    if (typed.trim().toLowerCase() !== email.toLowerCase()) throw new Error("That is not this order's email.");
    await post("customers/erase", { email });
    changed("The customer has been erased.");
  }), "quiet");
}
