// The page: the flow picker, the welcome, the composer and the notice, around one conversation at a time.

import { request } from "./api.js";
import { Conversation } from "./conversation.js";
import { byId, el, once } from "./dom.js";
import { drawInspector } from "./inspector.js";
import { Log } from "./log.js";
import { named, word } from "./words.js";

const GREETING = { name: "aside", arguments: { kind: "greet" } };
const input = byId("message");
let service, conversation, log, noticed;

function open() {
  const flow = service.flows.find(({ name }) => `#${encodeURIComponent(name)}` === location.hash) ?? service.flows[0];
  conversation?.close();
  conversation = new Conversation(flow, update);
  log = new Log(conversation, (button, reply) => say(button.label, { command: button.command }, reply));
  document.title = `${named("flow", flow.name)} · ${word("title")}`;
  byId("flows").querySelectorAll("a").forEach((link, index) => {
    link.setAttribute("aria-current", service.flows[index] === flow ? "page" : "false");
  });
  drawWelcome(flow);
  conversation.resume();
  if (matchMedia("(pointer: fine)").matches) focusOn(input);
}

function say(said, body, answered = conversation.turns.at(-1)?.reply) {
  // A pressed button is about to be disabled, which would drop the focus. A phone's keyboard stays shut.
  if (document.activeElement !== input) focusOn(matchMedia("(pointer: coarse)").matches ? byId("scroller") : input);
  conversation.send(said, body, answered?.offer);
}

const focusOn = (node) => node.focus({ preventScroll: true });

function update() {
  const { turns, busy, notice, flow } = conversation;
  byId("welcome").hidden = busy || turns.length > 0;
  byId("typing").hidden = !busy;
  byId("send").setAttribute("aria-disabled", busy);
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

function drawWelcome({ name, purpose, hints }) {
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
  if (!text || !conversation || conversation.busy) return;
  write("");
  say(text, { text });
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
  service = answer;
  const link = ({ name }) => el("a", { href: `#${encodeURIComponent(name)}` }, named("flow", name));
  byId("flows").append(...(service.flows.length > 1 ? service.flows.map(link) : []));
  byId("inspect").hidden = !service.inspect;
  showInspector(service.inspect && matchMedia("(min-width: 60rem)").matches);
  byId("inspect").addEventListener("click", () => showInspector(byId("inspector").hidden));
  byId("restart").addEventListener("click", () => {
    conversation.forget();
    open();
  });
  addEventListener("hashchange", open);
  open();
  setInterval(tick, 250);
}

byId("composer").addEventListener("submit", submit);
input.addEventListener("input", fit);
input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
});
request("GET", "flows").then(begin, (failure) => showNotice({ text: failure.message, retry: () => location.reload() }));
