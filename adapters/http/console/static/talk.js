// A case's conversation, and taking it over. New turns are added in place, so a draft and the focus stay.

import { el, titled } from "../../static/dom.js";
import { ask, changed } from "./actions.js";
import { post } from "./api.js";
import { badge, button, card, faint, field, form, moment, toast } from "./parts.js";

const EVENTS = { joined: "joined", handed_back: "handed back to the desk" };
const drafts = new Map(); // by session. The key stays with its text, so that sending it again writes it once

// The desk lays a table out in spaces, which line up only in a fixed-width font.
const withTables = (text) => text?.split(/((?:^.*\S {2}.*\n?){2,})/m).map((part, index) => (index % 2 ? el("pre", {}, part) : part));

function bubbles(turn) {
  const bubble = (kind, who, text) => text && el("p", { class: `bubble ${kind}`, title: moment(turn.at) }, el("b", {}, who), text);
  if (EVENTS[turn.event]) return [el("p", { class: "faint" }, `${turn.by} ${EVENTS[turn.event]} · ${moment(turn.at)}`)];
  if (turn.event) return [bubble("person", turn.by, turn.reply)];
  const said = turn.said || (turn.pressed && `[${titled(turn.pressed)}]`);
  return [bubble("customer", "Customer", said), turn.reply && bubble("desk", "Desk", withTables(turn.reply))].filter(Boolean);
}

function composer(place, refresh) {
  const remember = () => drafts.set(place.session, { text: box.value, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  function keydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.form.requestSubmit();
  }
  const box = el("textarea", { rows: 2, maxlength: 4000, required: true, "aria-label": "Message to the customer", placeholder: "Write to the customer", "data-focus": true, input: remember, keydown });
  box.value = drafts.get(place.session)?.text ?? "";
  async function send() {
    const draft = drafts.get(place.session);
    await post("conversations/write", { ...place, ...draft });
    if (box.value.startsWith(draft.text)) box.value = box.value.slice(draft.text.length); // more may have been typed
    remember();
    refresh().catch(() => {}); // the next poll shows it
  }
  return form({}, send, el("div", { class: "composer" }, box, el("button", { class: "primary" }, "Send")));
}

function join(place) {
  const name = el("input", { name: "name", maxlength: 100, value: localStorage.getItem("frontdesk:staff-name") });
  const fields = [
    el("p", {}, "The desk stops answering until you hand back, and any held quote is released."),
    field("Your name, as the customer sees it", name, "Optional. They never see the name that you sign in with."),
  ];
  ask("Join this conversation", "Join", fields, async (body) => {
    await post("conversations/join", { ...place, ...body });
    localStorage.setItem("frontdesk:staff-name", name.value);
    changed("You have the conversation.");
  });
}

export function talk(conversation, me, refresh) {
  const place = { flow: conversation.flow, session: conversation.session }, { by, waiting } = conversation;
  const log = el("div", { class: "talk", role: "log", tabindex: 0, "aria-label": "Messages" });
  const handBack = () => post("conversations/hand-back", place).then(() => changed("The desk answers again."), (error) => toast(error.message));
  let shown = 0;
  function update({ turns }) {
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    log.append(...turns.slice(shown).flatMap(bubbles));
    shown = turns.length;
    if (atEnd) requestAnimationFrame(() => (log.scrollTop = log.scrollHeight));
  }
  update(conversation);
  const control = by ? button("Hand back", handBack) : button("Join", () => join(place), waiting && "primary");
  const node = card("Conversation", el("div", { class: "head" }, (by || waiting) && badge(by ? "joined" : "waiting"), control),
    conversation.contact && faint(`Contact: ${conversation.contact}`), !conversation.turns.length && faint("No messages are kept."), log,
    by === me ? composer(place, refresh) : by && el("p", { class: "notice" }, `${by} has this conversation.`));
  return { node, update };
}
