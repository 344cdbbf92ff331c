// Keeping the messages on the page in step with a conversation. They are only added to, so that a screen
// reader reads each one once.

import { isAddress } from "./address.js";
import { byId, el } from "./dom.js";
import { buttonsOf, countDown, drawTurn } from "./parts.js";
import { word } from "./words.js";

export class Log {
  #node = byId("log");
  #said = []; // a node for each turn, and one for a message on its way; null where the host or staff spoke
  #replies = [];

  constructor(conversation, press) {
    this.conversation = conversation;
    this.press = press;
    this.#node.replaceChildren();
  }

  update() {
    const { turns, outgoing, queued } = this.conversation;
    const messages = outgoing ? [...turns, outgoing] : turns;
    const isQueueLonger = queued.length > byId("queued").childElementCount;
    byId("queued").replaceChildren(...queued.map(({ said }) => el("p", { class: "said", dir: "auto" }, said)));
    for (const node of [...this.#said.splice(messages.length), ...this.#replies.splice(turns.length)]) node?.remove();
    const before = this.#node.childElementCount;
    messages.forEach((message, index) => this.#add(message, index, turns));
    this.#replies.slice(0, Math.max(this.#open, 0)).forEach(retire);
    this.tick();
    if (this.#node.childElementCount > before || isQueueLonger) this.reveal();
  }

  // The place of the reply that can be answered. News of an outcome leaves the one before it open.
  get #open() {
    return this.conversation.turns.map((turn) => turn.event === "news").lastIndexOf(false);
  }

  // False if that reply's hold has ended.
  tick() {
    const last = this.#replies[this.#open];
    if (!last) return true;
    const held = countDown(last);
    for (const button of last.querySelectorAll("button")) {
      button.disabled = this.conversation.busy || (!held && "agrees" in button.dataset);
    }
    return held;
  }

  #add(message, index, turns) {
    if (index >= this.#said.length) {
      const earlier = turns.slice(0, index).filter((turn) => turn.event !== "news").pop()?.reply;
      const bubble = el("p", { class: "said", dir: "auto" }, el("span", { class: "unseen" }, word("you")), spoken(message, earlier));
      this.#said.push(["host", "staff"].includes(message.source) ? null : this.#node.appendChild(bubble));
    }
    if (message.reply && index >= this.#replies.length) {
      const typed = turns.map((turn) => turn.said).join(" ");
      const drawn = drawTurn(message, turns[index - 1]?.reply, (button) => this.press(button, message.reply), typed);
      this.#replies.push(this.#node.appendChild(drawn));
    }
  }

  // The end of the log, unless that would push the start of a long reply out of sight.
  reveal() {
    if (!this.#node.lastElementChild) return;
    const scroller = byId("scroller");
    const start = this.#said.at(-1) ?? this.#node.lastElementChild;
    const isSent = this.#said.length > this.#replies.length;
    scroller.scrollTop = isSent ? scroller.scrollHeight : start.offsetTop - 16;
  }
}

function retire(reply) {
  reply.querySelector(".hold")?.remove();
  reply.querySelector("form")?.remove();
  for (const button of reply.querySelectorAll("button")) button.disabled = true;
}

// The transcript holds a button's command. Its label is found in the reply that offered it.
function spoken({ said, command }, before) {
  if (isAddress(command)) return word("address.title");
  const isPressed = (button) => JSON.stringify(button.command) === JSON.stringify(command);
  return (command && before && buttonsOf(before).find(isPressed)?.label) || said.replaceAll("***", "•••");
}
