// Moves between the views, sends their decisions, and passes keys on to them.
import { get, post } from "./api.js";
import { actions, button, byId, element } from "./dom.js";
import { groupsView } from "./groups.js";
import { intentsView } from "./intents.js";
import { lineView } from "./line.js";
import { searchView } from "./search.js";
import { showStatus } from "./status.js";

const pollMilliseconds = 1000;

// A view makes { node, keys, shown } of the app and of where it is to stand.
const views = {
  groups: { key: "g", title: "Groups", make: groupsView },
  queue: { key: "q", title: "Queue", make: lineView("queue") },
  sample: { key: "m", title: "Measure", make: lineView("sample") },
  doubts: { key: "d", title: "Doubts", make: lineView("doubts") },
  search: { key: "/", title: "Search", make: searchView },
  intents: { key: "i", title: "Intents", make: intentsView },
};

let current = { name: "", keys: {} };
// busy keeps a second key from deciding on a line that has not been shown yet.
let busy = false;
// trail holds where each decision of this page was made, for undo to go back to.
const trail = [];

function complain(message) {
  byId("error").textContent = message;
  byId("error").hidden = !message;
}

async function attempt(work) {
  if (busy) return;
  document.body.ariaBusy = busy = true;
  try {
    await work();
    complain("");
  } catch (error) {
    complain(error.message);
  }
  document.body.ariaBusy = busy = false;
}

async function render(name, where = {}) {
  const { node, keys = {}, shown } = await views[name].make(app, where);
  current = { name, keys };
  history.replaceState(null, "", "#" + name);
  for (const tab of byId("tabs").children) tab.ariaCurrent = tab.dataset.view === name ? "page" : null;
  byId("view").replaceChildren(node);
  byId("view").focus({ preventScroll: true });
  shown?.();
}

const app = {
  attempt, complain,
  show: (name, where) => attempt(() => render(name, where)),
  // decide goes on to next, which may be a function that finds out where that is.
  decide: (decision, next, back) => attempt(async () => {
    const status = await post(decision);
    trail.push({ name: current.name, back, undo: status.undo });
    showStatus(status);
    await render(current.name, typeof next === "function" ? await next() : next);
  }),
  empty: (message, next) => ({
    node: element("section", { className: "card single" }, element("p", {}, message),
      next && actions(button("Enter", "Go to " + views[next].title.toLowerCase(), () => app.show(next), "primary"))),
  }),
};

const undo = () => attempt(async () => {
  const undone = (await get("status")).undo, step = trail.pop();
  showStatus(await post({ kind: "undo" }));
  await (step?.undo === undone ? render(step.name, step.back) : render(current.name));
});

function press(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
  if (key === "Escape") return byId("view").focus({ preventScroll: true });
  const typing = target.matches("input:not([type=checkbox]), select") || target.closest(".editor");
  const activating = key === " " && target.matches("button, input") || key === "Enter" && target.matches("button");
  // A key that is held down must not decide on line after line.
  if (typing || activating || event.repeat && !key.startsWith("Arrow")) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!control && !current.keys[key]) return;
  event.preventDefault();
  if (busy) return;
  if (!control) current.keys[key]();
  else if (control.type === "text") control.focus(), control.select();
  else control.click();
}

async function poll() {
  try {
    if (!document.hidden) showStatus(await get("status"));
  } catch {
    byId("saved").textContent = "nluhost does not answer";
  }
  setTimeout(poll, pollMilliseconds);
}

for (const [name, { key, title }] of Object.entries(views)) {
  const tab = button(key, title, () => app.show(name));
  tab.dataset.view = name;
  if (name === "doubts") tab.append(element("span", { id: "doubt-count" }));
  byId("tabs").append(tab);
}
byId("undo").append(button("u", element("span", { id: "undo-label" }), undo));
addEventListener("keydown", press);
// Pressing a button must not clear the selection that it is to mark.
addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

attempt(async () => {
  const [status, { groups }] = await Promise.all([get("status"), get("groups")]);
  showStatus(status);
  const named = location.hash.slice(1);
  await render(Object.hasOwn(views, named) ? named : groups.length ? "groups" : status.doubts ? "doubts" : "queue");
}).then(poll);
