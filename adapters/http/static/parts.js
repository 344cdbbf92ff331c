// Drawing a reply from its typed parts.

import { addressForm, asksForAddress } from "./address.js";
import { deskTime } from "./api.js";
import { el, once } from "./dom.js";
import { named, word } from "./words.js";

const DRAW = { Text: text, Buttons: buttons, Cards: cards, Table: table, Quote: quote };

// `press(button)` is called for a button of this reply. `before` is the reply that it follows, if any.
// `typed` is all that the customer has written.
export function drawTurn({ reply, event }, before, press, typed) {
  if (event === "written") {
    const message = el("p", { dir: "auto" }, linked(reply.text, typed));
    return el("article", { class: "reply staff" }, el("strong", {}, reply.person), message);
  }
  const drawn = shown(reply).map((part) => DRAW[part.type]?.(part, press, typed));
  const isNew = (one) => !before?.outcomes.some((old) => old.id === one.id && old.status === one.status);
  return el(
    "article",
    { class: event === "joined" ? "reply joined" : "reply", hidden: !reply.text },
    el("span", { class: "unseen" }, word("desk")),
    reply.outcomes.filter(isNew).map(receipt),
    drawn,
    event !== "news" && asksForAddress(reply) && addressForm(press),
  );
}

// Away from its card, in the log or to a screen reader, "Book" needs the card's title.
const buttonOn = ({ button, title }) => button && { ...button, label: `${button.label}: ${title}` };

export const buttonsOf = (reply) =>
  reply.parts.flatMap((part) => part.buttons ?? part.cards?.map(buttonOn) ?? []).filter(Boolean);

// Show the time left on a reply's hold. False once it has ended.
export function countDown(node) {
  const hold = node.querySelector(".hold");
  if (!hold) return true;
  const left = Math.max(0, Math.ceil((Date.parse(hold.dataset.expires) - deskTime()) / 1000));
  const clock = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  const words = left ? word("held", { time: clock }) : word("not_held");
  if (hold.textContent !== words) hold.textContent = words;
  hold.classList.toggle("ending", left <= 60);
  return left > 0;
}

// A reply that is only sentences may have been reworded, and then its `text` is what was meant to be read.
// One with numbered buttons is never reworded, and its `text` would list them a second time.
function shown({ parts, text }) {
  const others = parts.filter((part) => part.type !== "Text");
  return others.every((part) => part.type === "Buttons" && !part.numbered) ? [{ type: "Text", text }, ...others] : parts;
}

// A line that is underlined with dashes, for a terminal's sake, is a title.
function text(part, _, typed) {
  const pieces = part.text.split(/^(.+)\n-{3,}$\n?/m);
  const drawn = pieces.flatMap((words, index) => (index % 2 ? el("strong", { class: "title" }, words) : linked(words, typed)));
  return part.text && el("p", { dir: "auto" }, drawn);
}

// A web address is a link, without the punctuation that follows it. One that the customer wrote stays text.
function linked(words, typed) {
  const link = (url) => el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url);
  const pieces = words.split(/(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)])/);
  return pieces.map((piece, index) => (index % 2 && !typed.includes(piece) ? link(piece) : piece));
}

function button(one, press, face = one.label) {
  const agrees = one.command.name === "agree";
  const own = { type: "button", class: agrees && "primary", "data-agrees": agrees, click: once(() => press(one)) };
  return el("button", { ...own, "aria-label": face !== one.label && one.label }, face);
}

function buttons(part, press) {
  const areCounts = part.buttons.every((one, index) => one.label === String(index + 1));
  if (!part.numbered || areCounts) return el("div", { class: "buttons" }, part.buttons.map((one) => button(one, press)));
  const face = (one, index) => [el("span", { class: "number" }, String(index + 1)), el("span", {}, one.label)];
  const choices = part.buttons.map((one, index) => el("li", {}, button(one, press, face(one, index))));
  return el("ol", { class: "choices", role: "list" }, choices);
}

function cards(part, press) {
  const card = (one) =>
    el(
      "li",
      { class: "card" },
      el("span", { class: "number" }, String(one.number)),
      el("div", { class: "about" }, el("strong", {}, one.title), one.detail && el("span", {}, one.detail)),
      el("span", { class: "price" }, one.price),
      one.button && button(buttonOn(one), press, one.button.label),
    );
  return el("ol", { class: "cards", role: "list" }, part.cards.map(card));
}

function table({ header, rows, figures }) {
  const cell = (tag, scope, words, column) => el(tag, { scope, class: figures.includes(column) && "figure" }, words);
  const head = header.map((words, column) => cell(words ? "th" : "td", words ? "col" : null, words, column));
  const row = (cells) =>
    el("tr", {}, cells.map((words, column) => cell(column ? "td" : "th", column ? null : "row", words, column)));
  const sheet = el(
    "div",
    { class: "sheet", tabindex: "0", role: "group", "aria-label": word("table"), scroll: () => markOverflow(sheet) },
    el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, rows.map(row))),
  );
  new ResizeObserver(() => markOverflow(sheet)).observe(sheet);
  return el("div", { class: "wide" }, sheet, el("small", { "aria-hidden": "true" }, word("scrolls")));
}

// A phone draws no scroll bar, so the table shows for itself that it goes on.
function markOverflow({ parentNode, scrollLeft, scrollWidth, clientWidth }) {
  parentNode.classList.toggle("scrolls", scrollWidth > clientWidth + 1);
  parentNode.classList.toggle("more", scrollWidth > clientWidth + Math.abs(scrollLeft) + 1);
}

function quote({ lines, total, expires }) {
  const row = ([label, amount]) => el("tr", {}, el("th", { scope: "row" }, label), el("td", { class: "figure" }, amount));
  // A timer is not read out each second, as the rest of the log would be.
  const hold = expires && el("span", { class: "hold", role: "timer", "aria-live": "off", "data-expires": expires });
  return el(
    "div",
    { class: "sheet quote" },
    el("div", { class: "heading" }, el("span", {}, word("quote")), hold),
    el("table", { "aria-label": word("quote") }, el("tbody", {}, lines.map(row)), el("tfoot", {}, row(total))),
  );
}

export function receipt({ kind, id, status, to }) {
  const standing = named("status", to && status === "refunded" ? "issued" : status);
  return el("div", { class: "receipt" }, el("strong", {}, `${named("kind", to ?? kind)} ${id}`), el("span", {}, standing));
}
