// A case's conversation, and taking it over. New turns are added in place, so a draft and the focus stay.

import { el, titled } from "../../static/dom.js";
import { ask, changed } from "./actions.js";
import { myName, post } from "./api.js";
import { badge, button, card, faint, field, moment, toast } from "./parts.js";

const EVENTS = { joined: "joined", handed_back: "handed back to the desk" };
const LEFT = "The customer has begun a new chat, and no longer sees this one.";
const CHECKS = {
  verified: "The desk has verified the customer.", incomplete: "To verify them, the desk needs both the order number and its email or postal code.",
  no_match: "That order number and email or postal code do not match.", locked: "This order is locked for a while, after too many wrong tries.",
  too_many_tries: "This customer has made too many wrong tries.",
};
// By session: what is being typed, and the messages that wait their turn. Each keeps its key, so it is written once.
const drafts = new Map();

// The desk lays a table out in spaces, which line up only in a fixed-width font.
const withTables = (text) => text?.split(/((?:^.*\S {2}.*\n?){2,})/m).map((part, index) => (index % 2 ? el("pre", {}, part) : part));

function bubbles(turn) {
  const bubble = (kind, who, text) => text && el("p", { class: `bubble ${kind}`, title: moment(turn.at) }, el("b", {}, who), text);
  const aside = (text) => el("p", { class: "faint" }, text);
  if (turn.event === "left") return [aside(`The customer began a new chat · ${moment(turn.at)}`)];
  if (EVENTS[turn.event]) return [aside(`${turn.by} ${EVENTS[turn.event]} · ${moment(turn.at)}`)];
  if (turn.event === "written") return [bubble("person", turn.by, turn.reply)];
  const said = turn.pressed ? `[${turn.pressed}]` : turn.said;
  return [
    turn.event === "instructed" ? aside(`From the shop's site: ${turn.pressed}`) : bubble("customer", "Customer", said),
    turn.reply && bubble("desk", "Desk", withTables(turn.reply)),
    turn.check && aside(`Only staff see this: ${CHECKS[turn.check] ?? titled(turn.check)}`),
  ].filter(Boolean);
}

function composer(place, refresh) {
  if (!drafts.has(place.session)) drafts.set(place.session, { text: "", unsent: [] });
  const draft = drafts.get(place.session), failure = el("div", { class: "problem", role: "alert" });
  draft.showFailure = () => failure.replaceChildren(...(draft.failure ? [
    `Not sent. ${draft.failure}`, ...draft.unsent.map(({ text }) => el("q", {}, text)),
    el("div", { class: "actions" }, button("Send again", deliver), button("Discard", () => (draft.unsent = []) && deliver())),
  ] : []));
  async function deliver() {
    if (draft.isSending) return;
    Object.assign(draft, { isSending: true, failure: null });
    try {
      for (; draft.unsent.length; draft.unsent.shift()) await post("conversations/write", { ...place, ...draft.unsent[0] });
    } catch (error) {
      draft.failure = error.message;
    }
    draft.isSending = false;
    draft.showFailure();
    refresh().catch(() => {}); // the next poll shows it
  }
  function submit(event) {
    event.preventDefault();
    if (box.value.trim()) draft.unsent.push({ text: box.value, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
    draft.text = box.value = "";
    deliver();
  }
  const keydown = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event);
  const input = () => (draft.text = box.value);
  const box = el("textarea", { rows: 2, maxlength: 4000, "aria-label": "Message to the customer", placeholder: "Write to the customer", "data-focus": true, input, keydown }, draft.text);
  draft.showFailure();
  return el("form", { class: "fields", submit }, failure, el("div", { class: "composer" }, box, el("button", { class: "primary" }, "Send")));
}

function join(place) {
  const slot = `frontdesk:staff-name:${myName()}`, name = el("input", { name: "name", maxlength: 100, value: localStorage.getItem(slot) });
  const fields = [
    el("p", {}, "The desk stops answering until you hand back, and any held quote is released."),
    field("Your name, as the customer sees it", name, "Optional. They never see the name that you sign in with."),
  ];
  ask("Join this conversation", "Join", fields, async (body) => {
    await post("conversations/join", { ...place, ...body });
    localStorage.setItem(slot, name.value);
    changed("You have the conversation.");
  });
}

export function talk(conversation, refresh) {
  const place = { flow: conversation.flow, session: conversation.session }, { by, waiting, left } = conversation, contact = faint();
  const log = el("div", { class: "talk", role: "log", tabindex: 0, "aria-label": "Messages" });
  const handBack = () => post("conversations/hand-back", place).then(() => changed("The desk answers again."), (error) => toast(error.message));
  let shown = 0;
  function update({ turns, ...now }) {
    contact.textContent = now.contact ? `Contact: ${now.contact}` : "";
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    log.append(...turns.slice(shown).flatMap(bubbles));
    shown = turns.length;
    if (atEnd) requestAnimationFrame(() => (log.scrollTop = log.scrollHeight));
  }
  update(conversation);
  const control = by ? button("Hand back", handBack) : button("Join", () => join(place), waiting && "primary");
  const node = card("Conversation", el("div", { class: "head" }, (by || waiting) && badge(left ? "left" : by ? "joined" : "waiting"), control),
    contact, !conversation.turns.length && faint("No messages are kept."), log, left && el("p", { class: "notice" }, LEFT),
    by === myName() ? composer(place, refresh) : by && el("p", { class: "notice" }, `${by} has this conversation.`));
  return { node, update };
}
