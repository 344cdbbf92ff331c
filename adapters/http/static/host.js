// Where the chat runs: in a tab of its own, or framed by loader.js on a shop's page.

import { word } from "./words.js";

const ORIGINS = word("origins")?.split(" ") ?? [];
let origin; // of the shop's page
let signedIn; // takes the session that the shop's server has started

// What the shop's script tag says, or null in a tab of its own.
export let shop = null;

export const tell = (message) => shop && parent.postMessage(message, origin);

export const isSeen = () => !document.hidden && (!shop || shop.shown);

// `shown()` is called whenever the customer opens the widget again.
export function connect(shown) {
  if (parent === window || !ORIGINS.length) return Promise.resolve();
  return new Promise((started) => {
    addEventListener("message", (event) => {
      if (event.source !== parent || !ORIGINS.includes(event.origin)) return;
      const { data } = event;
      if (data?.type === "start") {
        [shop, origin] = [data, event.origin];
        started();
      }
      if (data?.type === "session") signedIn?.(data.started);
      if (data?.type === "shown" && shop && (shop.shown = data.shown)) shown();
    });
    parent.postMessage({ type: "ready" }, "*");
  });
}

export function signIn() {
  if (!shop?.signsIn) return Promise.resolve();
  tell({ type: "sign-in" });
  return new Promise((resolve) => (signedIn = resolve));
}

const slotOf = (flow) => `frontdesk:${location.pathname}:${flow}`;

export function recall(flow) {
  try {
    return (shop ? shop.slots[flow] : JSON.parse(sessionStorage.getItem(slotOf(flow)))) ?? {};
  } catch {
    return {}; // where storage is forbidden, the conversation lasts as long as the page
  }
}

export function keep(flow, value) {
  if (shop) {
    shop.slots[flow] = value;
    return tell({ type: "keep", slot: flow, value });
  }
  try {
    sessionStorage.setItem(slotOf(flow), JSON.stringify(value));
  } catch {
    // As in `recall`.
  }
}
