// Calls to the service. Paths are relative, so the page works under any prefix.

import { isEnglish, word } from "./words.js";

const PATIENCE_MS = 60_000;
let clockAhead = 0;

// The desk's time. The customer's own clock may be wrong by hours.
export const deskTime = () => Date.now() + clockAhead;

// The API explains a failure in English. A pending reply (202) is in the desk's own language.
function explained(status, detail) {
  if (!detail) return word("unreachable");
  if (isEnglish || status === 202) return detail;
  return word(status === 429 || status > 500 ? "busy" : "failed");
}

export class Failure extends Error {
  constructor(status, problem = {}, wait = 0) {
    super(explained(status, problem.detail));
    this.status = status; // 0 when there was no answer
    this.wait = wait;
  }

  // A 500 is a fault that the same message would meet again.
  get mayPass() {
    return [0, 202, 408, 429].includes(this.status) || this.status > 500;
  }
}

export async function request(method, path, { body, key, secret } = {}) {
  const wanted = { "Content-Type": body && "application/json", "Idempotency-Key": key, "Frontdesk-Secret": secret };
  const headers = Object.entries(wanted).filter(([, value]) => value);
  let response, data;
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    response = await fetch(path, { method, headers, body: body && JSON.stringify(body), signal });
    data = await response.json();
  } catch {
    throw new Failure(response && !response.ok ? response.status : 0);
  }
  const wait = Number(response.headers.get("Retry-After")) || 0;
  if (!response.ok) throw new Failure(response.status, data, wait);
  if (data.pending) throw new Failure(response.status, { detail: data.text }, wait);
  const time = Date.parse(response.headers.get("Frontdesk-Time"));
  if (time) clockAhead = time - Date.now();
  return data;
}

// crypto.randomUUID is missing from a page that is served over plain HTTP.
export const newKey = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
