// The console's JSON routes. A refusal is thrown as an Error with the problem's `code`.

let me; // the first to be signed in since the page was loaded

export const actAs = (session) => (me ??= session);
export const myName = () => me.name;
export const may = (path) => me.may.includes(path);

async function ask(method, path, body) {
  let response;
  try {
    const headers = { "Frontdesk-Staff": "1", ...(me && { "Frontdesk-Staff-Name": encodeURIComponent(me.name) }), ...(body && { "Content-Type": "application/json" }) };
    response = await fetch(`api/${path}`, { method, headers, body: body && JSON.stringify(body) });
  } catch {
    throw new Error("The server cannot be reached. Try again: nothing is ever done twice.");
  }
  if (response.status === 204) return null;
  const answer = await response.json().catch(() => null);
  if (answer?.already) throw new Error(answer.already); // a colleague got there first, which is no success
  if (response.ok && answer) return answer;
  if (answer?.code === "someone_else") location.replace("./"); // which forgets all that the last person typed
  if (answer?.code === "sign_in_needed") dispatchEvent(new Event("signed-out"));
  throw Object.assign(new Error(answer?.detail ?? `The server answered ${response.status}.`), { code: answer?.code });
}

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));
export const get = (path, values = {}) => ask("GET", `${path}?${query(values)}`);
export const post = (path, body) => ask("POST", path, body);
export const signOut = () => ask("DELETE", "session");
