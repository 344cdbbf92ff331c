// Keeping the messages on the page in step with a conversation. They are only added to, so that a screen
// reader reads each one once.

import { byId, el } from "./dom.js";
import { buttonsOf, countDown, drawReply } from "./parts.js";
import { word } from "./words.js";

export class Log {
  #node = byId("log");
  #said = []; // a node for each turn, and one for a message on its way; null where the host spoke
  #replies = [];

  constructor(conversation, press) {
    this.conversation = conversation;
    this.press = press;
    this.#node.replaceChildren();
  }

  update() {
    const { turns, outgoing } = this.conversation;
    const waiting = outgoing && turns.length === outgoing.after ? [outgoing] : [];
    const messages = [...turns, ...waiting];
    for (const node of [...this.#said.splice(messages.length), ...this.#replies.splice(turns.length)]) node?.remove();
    const before = this.#node.childElementCount;
    messages.forEach((message, index) => this.#add(message, index, turns[index - 1]?.reply));
    this.#replies.slice(0, -1).forEach(retire);
    this.tick();
    if (this.#node.childElementCount > before) this.#reveal();
  }

  // False if the last reply's hold has ended.
  tick() {
    const last = this.#replies.at(-1);
    if (!last) return true;
    const held = countDown(last);
    for (const button of last.querySelectorAll("button")) {
      button.disabled = this.conversation.busy || (!held && "agrees" in button.dataset);
    }
    return held;
  }

  #add(message, index, before) {
    if (index >= this.#said.length) {
      const bubble = el("p", { class: "said", dir: "auto" }, el("span", { class: "unseen" }, word("you")), spoken(message, before));
      this.#said.push(message.source === "host" ? null : this.#node.appendChild(bubble));
    }
    if (message.reply && index >= this.#replies.length) {
      const drawn = drawReply(message.reply, before, (button) => this.press(button, message.reply));
      this.#replies.push(this.#node.appendChild(drawn));
    }
  }

  // The end of the log, unless that would push the start of a long reply out of sight.
  #reveal() {
    const scroller = byId("scroller");
    const start = this.#said.at(-1) ?? this.#node.lastElementChild;
    const isSent = this.#said.length > this.#replies.length;
    scroller.scrollTop = isSent ? scroller.scrollHeight : start.offsetTop - 16;
  }
}

function retire(reply) {
  reply.querySelector(".hold")?.remove();
  for (const button of reply.querySelectorAll("button")) button.disabled = true;
}

// The transcript holds a button's command. Its label is found in the reply that offered it.
function spoken({ said, command }, before) {
  const isPressed = (button) => JSON.stringify(button.command) === JSON.stringify(command);
  return (command && before && buttonsOf(before).find(isPressed)?.label) || said.replaceAll("***", "•••");
}
