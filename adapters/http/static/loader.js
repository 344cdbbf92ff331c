// The script that a shop includes, served as widget.js. It draws a launcher, and frames the chat.
//
// A browser that blocks third-party cookies also denies the frame its storage. So this script keeps the
// conversation's secret in the shop's own sessionStorage, and the two talk by postMessage.

(() => {
  const { origins, launchers } = {/* served */};
  const tag = document.currentScript;
  const chat = new URL("widget", tag.src);
  const { language = "" } = tag.dataset;
  const words = Object.hasOwn(launchers, language) && launchers[language];
  const { name = words.title, color = "#17594a", flow, sessionUrl, user } = tag.dataset;

  const fault =
    (!origins.includes(location.origin) && `${location.origin} is not allowed. Add it with --widget-origin.`) ||
    (!words && `data-language is one of ${Object.keys(launchers).slice(1).join(", ")}, not "${language}".`) ||
    (!/^#([0-9a-f]{3}){1,2}$/i.test(color) && `data-color is a colour such as #17594a, not "${color}".`) ||
    (sessionUrl && !user && "data-session-url needs data-user, which tells one customer from the next.");
  if (fault) return console.error(`frontdesk: ${fault}`);

  const STYLE = `
    :host { all: initial !important; }
    * { box-sizing: border-box; }
    [hidden] { display: none !important; }
    button, iframe { position: fixed; z-index: 2147483000; right: 20px; border: 0; }
    button {
      bottom: 20px; display: grid; place-content: center; width: 56px; height: 56px; padding: 0; border-radius: 50%;
      background: ${color}; color: ${inkOn(color)}; cursor: pointer;
      box-shadow: 0 0 0 1px rgb(128 128 128 / 30%), 0 8px 24px -6px rgb(0 0 0 / 45%);
    }
    button:focus-visible { outline: 2px solid #fff; box-shadow: 0 0 0 5px #111; }
    svg { width: 26px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
    span {
      position: absolute; top: -4px; right: -4px; min-width: 22px; padding: 0 6px; border-radius: 11px;
      background: #c62828; color: #fff; box-shadow: 0 0 0 2px #fff; font: 700 12px/22px system-ui, sans-serif;
    }
    iframe {
      bottom: 88px; width: 400px; height: min(680px, 100dvh - 108px); border-radius: 16px;
      color-scheme: light dark; background: Canvas;
      box-shadow: 0 0 0 1px rgb(128 128 128 / 30%), 0 20px 60px -12px rgb(0 0 0 / 40%);
    }
    @media (max-width: 480px), (max-height: 480px) {
      iframe { inset: 0; width: 100%; height: 100dvh; border-radius: 0; }
      button[aria-expanded="true"] { display: none; }
    }
    @media print { button, iframe { display: none; } }`;
  const BUBBLE = "M4 6a2 2 0 0 1 2-2h12a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-7l-5 4v-4a2 2 0 0 1-2-2z";
  const CHEVRON = "m6 9 6 6 6-6";

  const slot = `frontdesk-widget:${chat}`; // one conversation, in whichever language each page is
  if (language) chat.searchParams.set("language", language);
  const launcher = document.createElement("button");
  const badge = document.createElement("span");
  const frame = document.createElement("iframe");
  const [icon, outline] = ["svg", "path"].map((kind) => document.createElementNS("http://www.w3.org/2000/svg", kind));
  let kept = { user, slots: {} }; // and `open`
  let unread = 0;
  let wantsFocus = false;

  // Black or white, whichever has more contrast by WCAG's measure.
  function inkOn(hex) {
    const pairs = hex.length === 4 ? hex.match(/\w/g).map((one) => one + one) : hex.match(/\w\w/g);
    const [r, g, b] = pairs.map((pair) => ((parseInt(pair, 16) / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.179 ? "#000" : "#fff";
  }

  function keep(changes) {
    kept = { ...kept, ...changes };
    try {
      sessionStorage.setItem(slot, JSON.stringify(kept));
    } catch {
      // Where storage is forbidden, the conversation lasts as long as the page.
    }
  }

  const tell = (message) => frame.contentWindow.postMessage(message, chat.origin);

  function draw() {
    const label = kept.open ? words.close : unread ? words.unread.replace("{count}", unread) : words.open;
    launcher.setAttribute("aria-label", label);
    launcher.setAttribute("aria-expanded", kept.open);
    outline.setAttribute("d", kept.open ? CHEVRON : BUBBLE);
    badge.textContent = unread;
    badge.hidden = kept.open || !unread;
    frame.hidden = !kept.open;
  }

  function show(open) {
    keep({ open });
    draw();
    wantsFocus = open;
    if (!open) launcher.focus();
    if (frame.src) tell({ type: "shown", shown: open });
    else frame.src = chat;
  }

  // The shop's own server starts the session, with a key that only it has.
  async function signIn() {
    try {
      const response = await fetch(sessionUrl, { method: "POST", signal: AbortSignal.timeout(10_000) });
      if (!response.ok) throw new Error(`It answered ${response.status}.`);
      const { session, secret } = await response.json();
      if (!session || !secret) throw new Error('Its answer needs both "session" and "secret".');
      return { session, secret };
    } catch (error) {
      console.error(`frontdesk: ${sessionUrl} gave no session, so the chat starts signed out.`, error);
    }
  }

  addEventListener("message", async ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== chat.origin) return;
    if (data.type === "ready") {
      const look = { name, color, ink: inkOn(color) };
      tell({ type: "start", ...look, flow, slots: kept.slots, signsIn: Boolean(sessionUrl), shown: kept.open, focus: wantsFocus });
    }
    if (data.type === "keep") keep({ slots: { ...kept.slots, [data.slot]: data.value } });
    if (data.type === "sign-in") tell({ type: "session", started: await signIn() });
    if (data.type === "close") show(false);
    if (data.type === "unread") {
      unread = data.count;
      draw();
    }
  });

  function mount() {
    try {
      const earlier = JSON.parse(sessionStorage.getItem(slot));
      if (earlier && earlier.user === user) kept = earlier; // another customer's conversation is dropped
    } catch {
      // As in `keep`.
    }
    // On a phone the chat would cover each new page.
    keep({ open: Boolean(kept.open) && matchMedia("(min-width: 481px) and (min-height: 481px)").matches });

    const host = document.createElement("frontdesk-chat");
    const root = host.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet(); // unlike a <style>, it needs no exception in the shop's CSP
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    host.lang = words.lang;
    frame.title = name;
    icon.setAttribute("viewBox", "0 0 24 24");
    icon.append(outline);
    launcher.append(icon, badge);
    launcher.addEventListener("click", () => show(!kept.open));
    root.append(launcher, frame);
    draw();
    document.body.append(host);
    // A closed chat is loaded only to watch a conversation for the staff's messages.
    if (kept.open || Object.values(kept.slots).some((one) => one.session)) frame.src = chat;
  }

  if (document.body) mount();
  else addEventListener("DOMContentLoaded", mount);
})();
