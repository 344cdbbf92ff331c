// The page: the flow picker, the welcome, the composer and the notice, around one conversation at a time.

import { request } from "./api.js";
import { Conversation } from "./conversation.js";
import { byId, el, once } from "./dom.js";
import { connect, shop, tell } from "./host.js";
import { drawInspector } from "./inspector.js";
import { Log } from "./log.js";
import { receipt } from "./parts.js";
import { language, named, word } from "./words.js";

const GREETING = { name: "aside", arguments: { kind: "greet" } };
const input = byId("message");
const drafts = new Map(); // by flow
let service, conversation, log, noticed;

function open(focus = true) {
  const flow = service.flows.find(({ name }) => `#${encodeURIComponent(name)}` === location.hash) ?? service.flows[0];
  if (conversation) {
    drafts.set(conversation.flow.name, input.value);
    write(drafts.get(flow.name) ?? "");
    conversation.close();
  }
  conversation = new Conversation(flow, update);
  log = new Log(conversation, (button, reply) => say(button.label, { command: button.command }, reply));
  document.title = `${named("flow", flow.name)} · ${word("title")}`;
  byId("flows").querySelectorAll("a").forEach((link, index) => {
    link.setAttribute("aria-current", service.flows[index] === flow ? "page" : "false");
  });
  drawWelcome(flow);
  conversation.resume();
  if (focus) takeFocus();
}

// A phone's keyboard stays shut.
const takeFocus = () => focusOn(matchMedia("(pointer: coarse)").matches ? byId("scroller") : input);

function say(said, body, answered = conversation.turns.at(-1)?.reply) {
  // A pressed button is about to be disabled, which would drop the focus.
  if (document.activeElement !== input) takeFocus();
  conversation.send(said, body, answered?.offer);
}

const focusOn = (node) => node.focus({ preventScroll: true });

function update() {
  const { turns, busy, notice, flow, person, waiting, unread } = conversation;
  const wasHidden = byId("welcome").hidden;
  byId("welcome").hidden = busy || turns.length > 0;
  if (wasHidden && !byId("welcome").hidden) byId("scroller").scrollTop = 0;
  byId("typing").hidden = !busy || Boolean(person);
  byId("presence").textContent = person ? word("with_person", { name: person }) : waiting ? word("waiting") : "";
  byId("presence").classList.toggle("here", Boolean(person));
  tell({ type: "unread", count: unread });
  showNotice(notice);
  log.update();
  if (service.inspect && !busy) drawInspector(byId("inspector"), flow, turns);
}

function showNotice(notice) {
  if (notice === noticed) return;
  noticed = notice;
  const retry = notice?.retry && el("button", { type: "button", click: notice.retry }, word("retry"));
  byId("notice").replaceChildren(notice ? el("div", {}, el("span", {}, notice.text), retry) : "");
  if (notice?.unsent && !input.value) write(notice.unsent);
}

function drawWelcome({ name, purpose, languages, hints }) {
  if (language && language !== languages[0]) hints = []; // they are written in the desk's own
  const hint = ({ text, note }) =>
    el(
      "button",
      { type: "button", class: "hint", click: once(() => say(text, { text })) },
      el("strong", {}, text),
      el("span", {}, note),
    );
  const greet = once(() => say(word("hello"), { command: GREETING }));
  byId("welcome").replaceChildren(
    el("p", { class: "eyebrow" }, named("flow", name)),
    el("h2", {}, word("welcome", { purpose: word(`purpose.${name}`) ?? purpose })),
    el("button", { type: "button", class: "primary", click: greet }, word("start")),
    hints.length ? el("div", { class: "hints" }, el("h3", { class: "eyebrow" }, word("hints")), hints.map(hint)) : "",
  );
}

function write(text) {
  input.value = text;
  fit();
}

function fit() {
  input.style.height = "auto";
  input.style.height = `${input.scrollHeight}px`;
}

function submit(event) {
  event.preventDefault();
  const text = input.value.trim();
  if (!text || !conversation) return;
  write("");
  say(text, { text });
}

// The page cannot get back to a conversation that it has left, so the customer is first shown what it holds.
function askToRestart() {
  const { turns, person, waiting, outgoing } = conversation;
  const outcomes = new Map(turns.flatMap((turn) => turn.reply.outcomes).map((one) => [one.kind + one.id, one]));
  const warnings = [
    outcomes.size && [el("p", {}, word("restart_references")), ...[...outcomes.values()].map(receipt)],
    (person || waiting) && el("p", {}, word("restart_person")),
    outgoing && el("p", {}, word("restart_unanswered")),
  ].flat().filter(Boolean);
  if (!warnings.length) return restart();
  byId("leaving-body").replaceChildren(...warnings);
  byId("leaving").showModal();
}

function restart() {
  byId("leaving").close();
  conversation.leave();
  open();
}

function dressForShop() {
  const root = document.documentElement;
  root.classList.add("framed");
  root.style.setProperty("--brand", shop.color);
  root.style.setProperty("--on-brand", shop.ink);
  document.querySelector("h1 span").textContent = shop.name;
  byId("close").hidden = false;
  byId("close").addEventListener("click", () => tell({ type: "close" }));
  addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing && !byId("leaving").open) tell({ type: "close" });
  });
}

// A widget has one flow, and no room for the inspector.
function forShop({ flows }) {
  const wanted = flows.find(({ name }) => name === (shop.flow ?? "support"));
  if (shop.flow && !wanted) console.error(`frontdesk: data-flow names "${shop.flow}", which is not served.`);
  return { flows: [wanted ?? flows[0]], inspect: false };
}

// The frame is laid out only some time after the shop's page has shown it.
function reopened() {
  conversation?.poll();
  requestAnimationFrame(() => {
    log?.reveal();
    takeFocus();
  });
}

function showInspector(shown) {
  byId("inspector").hidden = !shown;
  byId("inspect").setAttribute("aria-expanded", shown);
}

function tick() {
  if (!log.tick() && !conversation.busy && !conversation.notice) {
    conversation.notice = { text: word("hold_ended") };
    update();
  }
}

function begin(answer) {
  service = shop ? forShop(answer) : answer;
  const link = ({ name }) => el("a", { href: `#${encodeURIComponent(name)}` }, named("flow", name));
  byId("flows").append(...(service.flows.length > 1 ? service.flows.map(link) : []));
  byId("inspect").hidden = !service.inspect;
  showInspector(service.inspect && matchMedia("(min-width: 60rem)").matches);
  byId("inspect").addEventListener("click", () => showInspector(byId("inspector").hidden));
  byId("restart").addEventListener("click", askToRestart);
  byId("leave").addEventListener("click", restart);
  byId("stay").addEventListener("click", () => byId("leaving").close());
  addEventListener("hashchange", () => open());
  document.addEventListener("visibilitychange", () => conversation.poll());
  open(!shop || shop.focus);
  setInterval(tick, 250);
}

byId("composer").addEventListener("submit", submit);
input.addEventListener("input", fit);
input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
});
await connect(reopened);
if (shop) dressForShop();
request("GET", "flows").then(begin, (failure) => showNotice({ text: failure.message, retry: () => location.reload() }));
