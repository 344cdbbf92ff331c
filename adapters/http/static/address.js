// A form for a new address, which sends one command in place of an answer for each field.

import { el } from "./dom.js";
import { word } from "./words.js";

const COMMAND = "change_address";
const FIELDS = { line1: "address-line1", line2: "address-line2", city: "address-level2", region: "address-level1", postal_code: "postal-code" };
const REQUIRED = ["line1", "city"];

export const asksForAddress = ({ state, step, person }) => state.job === COMMAND && step === "change" && !person;

export const isAddress = (command) => command?.name === COMMAND && Boolean(command.arguments.line1);

export function addressForm(press) {
  const field = ([name, purpose]) => {
    const own = { name, autocomplete: `shipping ${purpose}`, required: REQUIRED.includes(name), maxlength: 100 };
    return el("label", { class: name }, word(`address.${name}`), el("input", own));
  };
  const submit = (event) => {
    event.preventDefault();
    const filled = [...new FormData(event.target)].filter(([, value]) => value.trim());
    press({ label: word("address.title"), command: { name: COMMAND, arguments: Object.fromEntries(filled) } });
  };
  return el(
    "form",
    { class: "card address", "aria-label": word("address.title"), submit },
    Object.entries(FIELDS).map(field),
    el("button", { class: "primary" }, word("address.send")),
  );
}
