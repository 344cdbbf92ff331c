// One conversation with one flow. It knows nothing of the page, and calls `changed` when there is news.
//
// A message is written to the tab's storage, with its idempotency key, before it is sent, and stays there
// until it is answered. So a reload or a lost connection sends the very same message, and it counts once.

import { newKey, request } from "./api.js";
import { isSeen, keep, recall, signIn } from "./host.js";
import { language, word } from "./words.js";

const WAITS = [0.5, 1, 2, 4, 8, 15]; // seconds before each retry; after the last, the customer is asked
const POLL_SECONDS = { withPerson: 2, alone: 10 };
const SIGN_IN_HOURS = 11; // the desk honours one for 12

const isOwn = (turn) => turn.source !== "staff";

export class Conversation {
  turns = [];
  notice = null; // { text, retry, unsent }
  busy = false;
  person = null; // the name of whoever has the conversation
  waiting = false; // for a person
  unread = 0; // of the staff's messages and the news, while the widget is closed
  #kept; // { session, secret, signedIn, outgoing, queued, seen }
  #closed = false;
  #timer;

  constructor(flow, changed) {
    this.flow = flow;
    this.changed = () => this.#closed || changed();
    this.#kept = recall(flow.name);
  }

  // The message on its way, once the turns before it are known.
  get outgoing() {
    const { outgoing } = this.#kept;
    return outgoing?.after === this.turns.filter(isOwn).length ? outgoing : undefined;
  }

  // Those written while it was on its way.
  get queued() {
    return this.#kept.queued ?? [];
  }

  async resume() {
    this.busy = true;
    this.changed();
    const { session, signedIn, outgoing } = this.#kept;
    if (!session || (Date.now() - signedIn > SIGN_IN_HOURS * 3600_000 && !outgoing)) {
      const started = await signIn();
      if (started) this.#keep({ ...started, signedIn: Date.now(), seen: 0 });
    }
    if (this.#kept.session) await this.#catchUp();
    await this.#deliver();
  }

  // `body` is { text } or { command }, and `offer` is that of the reply which the customer is answering.
  async send(said, body, offer) {
    if (this.busy && body.command) return;
    this.#keep({ queued: [...this.queued, { said, body: { ...body, language, reply_to: offer } }] });
    if (this.busy) return this.changed();
    this.busy = true;
    this.notice = null;
    await this.#deliver();
  }

  // Ask what staff have done. The version sent is the last that the customer has had in view.
  async poll() {
    clearTimeout(this.#timer);
    if (this.#closed) return;
    let wait = 0;
    if (this.#kept.session && !this.busy && !document.hidden) {
      try {
        const news = await this.#request("GET", `updates?after=${this.#kept.seen ?? 0}`);
        if (!this.busy) this.#take(news);
      } catch (failure) {
        wait = Math.max(failure.wait ?? 0, POLL_SECONDS.alone);
        if (failure.status === 404) return; // the next message is told that the conversation has ended
      }
    }
    const seconds = this.person || this.waiting ? POLL_SECONDS.withPerson : POLL_SECONDS.alone;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.poll(), Math.max(seconds, wait) * 1000);
  }

  close() {
    this.#closed = true;
  }

  // Staff are told that nobody reads this one any more.
  leave() {
    if (this.#kept.session) this.#request("POST", "leave").catch(() => {});
    this.forget();
  }

  forget() {
    this.#kept = {};
    this.#keep({});
  }

  get #sessions() {
    return `flows/${encodeURIComponent(this.flow.name)}/sessions`;
  }

  #request(method, part, options) {
    const { session, secret } = this.#kept;
    return request(method, `${this.#sessions}/${encodeURIComponent(session)}/${part}`, { ...options, secret });
  }

  #take({ version, person, waiting, turns }) {
    const fresh = turns.filter((turn) => !this.turns.some((known) => known.version === turn.version));
    const unread = isSeen() ? 0 : turns.filter((turn) => ["written", "news"].includes(turn.event)).length;
    const isNews = fresh.length || person !== this.person || waiting !== this.waiting || unread !== this.unread;
    Object.assign(this, { person, waiting, unread }).turns.push(...fresh);
    if (isSeen() && version > (this.#kept.seen ?? 0)) this.#keep({ seen: version });
    if (isNews) this.changed();
  }

  async #catchUp() {
    const past = await this.#persist(() => this.#request("GET", "transcript"));
    if (!past) return;
    // The outgoing message may be in the transcript already. It is shown when its reply comes again.
    const repeated = past.turns.filter(isOwn)[this.#kept.outgoing?.after];
    this.turns = past.turns.slice(0, repeated && past.turns.indexOf(repeated));
    this.person = this.turns.at(-1)?.reply.person ?? null;
  }

  async #deliver() {
    while (!this.#closed && (this.#kept.outgoing || this.#dequeue())) {
      const { said, body, key } = this.#kept.outgoing;
      const reply = await this.#persist(async () => {
        if (!this.#kept.session) this.#keep(await request("POST", this.#sessions));
        if (this.#closed) return null; // the session was not kept, so the message waits for another
        return this.#request("POST", "messages", { body, key });
      });
      if (reply) this.turns.push({ said, source: body.command ? "button" : "text", reply });
      if (reply) this.person = reply.person;
      this.#keep({ outgoing: undefined });
    }
    this.busy = false;
    this.changed();
    this.poll();
  }

  // A yes that was typed before an offer appeared must not accept it, so it answers one that does not exist.
  #dequeue() {
    const [next, ...queued] = this.queued;
    if (!next) return false;
    const offer = next.body.reply_to ?? (this.turns.at(-1)?.reply.offer ? "unseen" : next.body.reply_to);
    const body = { ...next.body, reply_to: offer };
    this.#keep({ queued, outgoing: { ...next, body, key: newKey(), after: this.turns.filter(isOwn).length } });
    return true;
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

  // What was written after a refused message goes back to the customer with it.
  #refused(failure) {
    const unsent = [this.#kept.outgoing, ...this.queued].map((one) => one?.body.text).filter(Boolean);
    this.notice = { text: failure.message, unsent: unsent.join("\n") };
    this.#keep({ queued: [] });
    if (failure.status === 404) {
      Object.assign(this, { turns: [], person: null, waiting: false }).notice.text = word("ended");
      this.forget();
    }
  }

  #keep(changes) {
    if (this.#closed) return;
    this.#kept = { ...this.#kept, ...changes };
    keep(this.flow.name, this.#kept);
  }
}
