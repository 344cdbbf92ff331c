// The side panel of --inspect: the flow's graph, and how each turn was read and decided.

import { el, svg } from "./dom.js";

const [WIDTH, BOX, HEIGHT, PITCH] = [320, 112, 21, 31];
const READERS = { rules: "Read by the rules", model: "Read by the model", button: "Sent by a button", host: "Sent by the host" };

export function drawInspector(panel, flow, turns) {
  const stepAfter = (index) => turns[index]?.reply.step ?? flow.start;
  const figure = el("figure", {});
  const point = (index) => figure.replaceChildren(graph(flow, stepAfter(index - 1), stepAfter(index)));
  const entries = turns.map((turn, index) =>
    el(
      "details",
      { name: "turn", open: index === turns.length - 1, toggle: (event) => event.target.open && point(index) },
      el(
        "summary",
        {},
        el("span", { class: "count" }, String(index + 1)),
        el("span", { class: "move" }, `${stepAfter(index - 1)} → ${stepAfter(index)}`),
        el("span", { class: "reader" }, turn.reply.trace.reader),
      ),
      facts(turn.reply, turns[index - 1]?.reply),
    ),
  );
  point(turns.length - 1);
  panel.replaceChildren(
    el("h2", { class: "eyebrow" }, "Flow"),
    figure,
    el("h2", { class: "eyebrow" }, "Turns"),
    ...(turns.length ? entries.reverse() : [el("p", { class: "none" }, "Each turn will be explained here.")]),
  );
}

// Steps in a column. An edge that skips ahead bows to the right, and one that goes back bows to the left.
function graph({ steps }, from, current) {
  const place = (name) => steps.findIndex((step) => step.name === name);
  const middle = (index) => index * PITCH + HEIGHT / 2 + 1;
  const edge = (start, end) => {
    const [a, b] = [place(start), place(end)];
    const side = Math.sign(b - a);
    const x = (WIDTH + side * BOX) / 2;
    const bow = x + side * Math.min(130, 14 + 14 * Math.abs(b - a));
    const d =
      b === a + 1
        ? `M${WIDTH / 2} ${middle(a) + HEIGHT / 2}V${middle(b) - HEIGHT / 2 - 1}`
        : `M${x} ${middle(a)}C${bow} ${middle(a)} ${bow} ${middle(b)} ${x + side} ${middle(b)}`;
    const taken = start === from && end === current;
    return a !== b && svg("path", { d, class: taken && "taken", "marker-end": `url(#${taken ? "taken" : "tip"})` });
  };
  const box = ({ name }, index) =>
    svg(
      "g",
      { class: name === current && "current" },
      svg("rect", { x: (WIDTH - BOX) / 2, y: middle(index) - HEIGHT / 2, width: BOX, height: HEIGHT, rx: 7 }),
      svg("text", { x: WIDTH / 2, y: middle(index) }, name),
    );
  const tip = (id) =>
    svg(
      "marker",
      { id, markerWidth: 6, markerHeight: 6, refX: 5, refY: 3, orient: "auto", markerUnits: "userSpaceOnUse" },
      svg("polygon", { points: "0,0 6,3 0,6" }),
    );
  const edges = steps.flatMap(({ name, leads_to }) => leads_to.map((end) => [name, end]));
  const label = `The steps are ${steps.map(({ name }) => name).join(", ")}. The current one is ${current}.`;
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${middle(steps.length - 1) + HEIGHT / 2 + 1}`, role: "img", "aria-label": label },
    ["tip", "taken"].map(tip),
    // One message may pass several steps, so the move that was made need not be one of the flow's edges.
    [...edges, [from, current]].map(([start, end]) => edge(start, end)),
    steps.map(box),
  );
}

function facts({ trace, state, usage }, before) {
  const tried = (made) => el("details", {}, el("summary", {}, call(made)), el("code", {}, shown(made.result)));
  const sections = {
    ...Object.fromEntries(trace.steps.map((calls, place) => [`Step ${place + 1}`, calls.map(tried)])),
    [READERS[trace.reader] ?? trace.reader]: trace.commands.map(call),
    "Tokens": [pair("turn", spent(usage.turn)), pair("session", spent(usage.session))],
    "Change of state": changes(before?.state ?? {}, state),
    "Verdict": trace.verdict && leaves(trace.verdict).map(([path, value]) => pair(path, value)),
    "Faults": trace.faults.length > 0 && trace.faults.map((fault) => el("code", {}, fault)),
  };
  const section = ([title, lines]) =>
    lines ? [el("dt", {}, title), el("dd", {}, lines.length ? lines : el("span", { class: "none" }, "None"))] : [];
  return el("dl", {}, Object.entries(sections).flatMap(section));
}

const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));

const pair = (name, ...value) => el("code", { class: "pair" }, el("span", {}, name), el("span", {}, ...value));

function call({ name, arguments: given }) {
  const written = Object.entries(given).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return el("code", {}, el("b", {}, name), `(${written.join(", ")})`);
}

function changes(before, after) {
  const [old, now] = [before, after].map((state) => new Map(leaves(state)));
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((path) => old.get(path) !== now.get(path))
    .map((path) => pair(path, old.has(path) && el("del", {}, old.get(path)), now.has(path) && el("ins", {}, now.get(path))));
}

// Each value that is set, under its dotted path. A list of plain values counts as one.
function leaves(value, path = "") {
  const isPlain = (one) => one === null || typeof one !== "object";
  if (value === null || value.length === 0) return [];
  if (isPlain(value)) return [[path, shown(value)]];
  if (Array.isArray(value) && value.every(isPlain)) return [[path, value.map(shown).join(", ")]];
  return Object.entries(value).flatMap(([key, inner]) => leaves(inner, path ? `${path}.${key}` : key));
}

function spent({ chat, decisions }) {
  const sum = (key) => chat[key] + decisions[key];
  if (!sum("calls")) return "0, no model call";
  const costs = [chat, decisions].filter(({ cost }) => Number(cost)).map(({ cost }) => `$${cost}`);
  return [`${sum("input_tokens")} in`, `${sum("output_tokens")} out`, ...costs].join(", ");
}
