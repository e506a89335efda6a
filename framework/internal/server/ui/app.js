// Asks the server about the text as it is typed, and keeps the page true to the newest text.
import { byId, show } from "./answer.js";

// In milliseconds: the pause that ends a burst of typing, how long an old answer may stay under new text, how long
// the server has to answer, and the pause before another try.
const PAUSE = 60, STALE = 300, PATIENCE = 15000, RETRY = 2000;

// Problem is a failure in words for the reader. One that may pass is tried again.
class Problem extends Error {
  constructor(message, mayPass) {
    super(message);
    this.mayPass = mayPass;
  }
}

async function call(path, options, isAnswer) {
  let response, text;
  try {
    // The header tells the server that this is its own page, even behind a proxy.
    response = await fetch(path, { ...options, headers: { ...options.headers, "Nluhost-Page": "1" } });
    text = await response.text();
  } catch {
    throw new Problem("The server did not answer.", true);
  }
  let body;
  try {
    body = JSON.parse(text);
  } catch {
    // A proxy's page is reported by its status.
  }
  if (response.ok && body && isAnswer(body)) return body;
  if (response.status === 401) {
    byId("login").hidden = false;
    throw new Problem("The token is missing or wrong.", false);
  }
  const said = [body?.message, body?.error, body?.detail].find((value) => value && typeof value === "string");
  const message = response.ok ? "The reply did not come from nluhost." :
    `The server answered ${response.status}${said ? ": " + said.replace(/\.$/, "") : ""}.`;
  throw new Problem(message, ![400, 403, 413].includes(response.status));
}

async function listModels(signal) {
  const token = byId("token").value, picker = byId("model");
  const headers = token ? { Authorization: "Bearer " + token } : {};
  // Parsing works without the list, and reports its own errors.
  const list = await call("models", { headers, signal }, (body) => Array.isArray(body.models)).catch(() => null);
  const names = list?.models.map((model) => model.name);
  if (!names || String(names) === String(Array.from(picker.options, (option) => option.value))) return;
  const chosen = picker.value;
  picker.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  byId("picker").hidden = names.length < 2;
}

function parse(text, signal) {
  const model = byId("picker").hidden ? null : byId("model").value;
  const body = JSON.stringify({ text, model, token: byId("token").value, explain: true, segments: true });
  return call("model/parse", { method: "POST", body, signal },
    (answer) => answer.intent && Array.isArray(answer.entities) && Array.isArray(answer.intent_ranking));
}

// only shows one of the page's states, or none.
function only(state) {
  for (const id of ["answer", "error", "waiting"]) byId(id).hidden = id !== state;
}

let attempt = new AbortController(), nextTry, staleness;
// After a failure the server may be another, with other models.
let listed = false;

function update(delay) {
  attempt.abort();
  attempt = new AbortController();
  clearTimeout(nextTry);
  nextTry = setTimeout(ask, delay, attempt.signal);
}

function changed(delay) {
  // The clock runs from the first change that has no answer, so that typing on cannot keep an old one in view.
  staleness ??= setTimeout(only, STALE, "waiting");
  update(delay);
}

function settle(state) {
  clearTimeout(staleness);
  staleness = undefined;
  only(state);
}

async function ask(outdated) {
  const text = byId("text").value;
  const signal = AbortSignal.any([outdated, AbortSignal.timeout(PATIENCE)]);
  if (!text.trim()) settle();
  try {
    if (!listed) await listModels(signal);
    if (!text.trim()) return;
    const answer = await parse(text, signal);
    if (outdated.aborted) return;
    listed = true;
    show(answer);
    settle("answer");
  } catch (problem) {
    if (outdated.aborted) return;
    listed = false;
    const message = problem.message + (problem.mayPass ? " Trying again…" : "");
    // An alert is read out whenever it is written.
    if (byId("error").textContent !== message) byId("error").textContent = message;
    settle("error");
    if (problem.mayPass) update(RETRY);
  }
}

for (const id of ["text", "token"]) {
  byId(id).addEventListener("input", () => changed(PAUSE));
  byId(id).addEventListener("keydown", (event) => event.key === "Enter" && changed(0));
}
byId("model").addEventListener("change", () => changed(0));
update(0);
