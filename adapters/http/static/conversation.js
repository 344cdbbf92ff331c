// One conversation with one flow. It knows nothing of the page, and calls `changed` when there is news.
//
// A message is written to the tab's storage, with its idempotency key, before it is sent, and stays there
// until it is answered. So a reload or a lost connection sends the very same message, and it counts once.

import { newKey, request } from "./api.js";
import { word } from "./words.js";

const WAITS = [0.5, 1, 2, 4, 8, 15]; // seconds before each retry; after the last, the customer is asked

export class Conversation {
  turns = [];
  notice = null; // { text, retry, unsent }
  busy = false;
  #kept = {}; // { session, outgoing }
  #closed = false;

  constructor(flow, changed) {
    this.flow = flow;
    this.changed = () => this.#closed || changed();
    try {
      this.#kept = JSON.parse(sessionStorage.getItem(this.#slot)) ?? {};
    } catch {
      // Where storage is forbidden, the conversation lasts as long as the page.
    }
  }

  get outgoing() {
    return this.#kept.outgoing;
  }

  async resume() {
    this.busy = true;
    if (this.#kept.session) {
      const past = await this.#persist(() => request("GET", `${this.#path}/transcript`));
      // The outgoing message may be in the transcript already. It is shown when its reply comes again.
      if (past) this.turns = past.turns.slice(0, this.outgoing?.after);
    }
    await this.#deliver();
  }

  // `body` is { text } or { command }, and `offer` is that of the reply which the customer is answering.
  async send(said, body, offer) {
    if (this.busy) return;
    const outgoing = { said, body: { ...body, reply_to: offer }, key: newKey(), after: this.turns.length };
    this.busy = true;
    this.notice = null;
    this.#keep({ ...this.#kept, outgoing });
    await this.#deliver();
  }

  close() {
    this.#closed = true;
  }

  forget() {
    this.#keep({});
  }

  get #slot() {
    return `frontdesk:${location.pathname}:${this.flow.name}`;
  }

  get #sessions() {
    return `flows/${encodeURIComponent(this.flow.name)}/sessions`;
  }

  get #path() {
    return `${this.#sessions}/${encodeURIComponent(this.#kept.session)}`;
  }

  async #deliver() {
    if (this.outgoing && !this.#closed) {
      const { said, body, key } = this.outgoing;
      const reply = await this.#persist(async () => {
        if (!this.#kept.session) this.#keep({ ...this.#kept, ...(await request("POST", this.#sessions)) });
        if (this.#closed) return null; // the session was not kept, so the message waits for another
        return request("POST", `${this.#path}/messages`, body, key);
      });
      if (reply) this.turns.push({ said, source: body.command ? "button" : "text", reply });
      this.#keep({ session: this.#kept.session });
    }
    this.busy = false;
    this.changed();
  }

  // The call's answer, however many tries it takes; or nothing, if it is refused for good.
  async #persist(call) {
    for (let tries = 0; !this.#closed; tries++) {
      this.changed();
      try {
        const answer = await call();
        this.notice = null;
        return answer;
      } catch (failure) {
        if (!failure.mayPass) return this.#refused(failure);
        await this.#pause(failure, WAITS[tries]);
      }
    }
  }

  #pause(failure, seconds) {
    return new Promise((retry) => {
      const text = failure.status || !seconds ? failure.message : word("reconnecting");
      this.notice = { text, retry };
      this.changed();
      addEventListener("online", retry, { once: true });
      if (seconds) setTimeout(retry, Math.max(seconds, failure.wait) * 1000);
    });
  }

  #refused(failure) {
    this.notice = { text: failure.message, unsent: this.outgoing?.body.text };
    if (failure.status === 404) {
      this.notice.text = word("ended");
      this.turns = [];
      this.forget();
    }
  }

  #keep(kept) {
    if (this.#closed) return;
    this.#kept = kept;
    try {
      sessionStorage.setItem(this.#slot, JSON.stringify(kept));
    } catch {
      // As in the constructor.
    }
  }
}
