// Everything that comes from the server goes in as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

// element makes a node. A property with a hyphen, and "list", are attributes.
export function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "list") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.filter(Boolean));
  return node;
}

export const note = (...children) => element("span", { className: "note" }, ...children);
export const percent = (share) => (100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0) + "%";
export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const keyHint = (key) => element("kbd", { "aria-hidden": "true" }, key);

// button makes one that a key presses as well: app.js looks the key up on the page.
export function button(key, label, onclick, className = "") {
  const shortcut = key ? { "aria-keyshortcuts": key } : {};
  return element("button", { type: "button", onclick, className, ...shortcut }, key && keyHint(key), label);
}

export const actions = (...buttons) => element("div", { className: "actions" }, ...buttons);

export const field = (label, control, hint) =>
  element("div", { className: "field" }, element("label", { htmlFor: control.id }, ...[label].flat()), control, hint);

// nameField is an input for a name that may be in use. Tab completes it, and the hint warns of a new one.
export function nameField(id, label, list, value = "") {
  const input = element("input", { id, list, value, autocomplete: "off", spellcheck: false, autocapitalize: "none" });
  const hint = note();
  const known = () => [...byId(list).options].map((option) => option.value);
  const typed = () => input.value.trim();
  const name = () => (known().includes(typed()) ? typed() : typed().replace(/\s+/g, "_"));
  function completion() {
    if (!name() || known().includes(name())) return undefined;
    const matches = known().filter((other) => other.toLowerCase().includes(name().toLowerCase()));
    return matches.find((other) => other.startsWith(name())) ?? matches[0];
  }
  function advise() {
    const fresh = name() && !known().includes(name());
    hint.textContent = completion() ? `new name; Tab completes to ${completion()}` : fresh ? "new name" : "";
  }
  input.addEventListener("input", advise);
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Tab" || event.shiftKey || !completion()) return;
    event.preventDefault();
    input.value = completion();
    advise();
  });
  advise();
  return { node: field(label, input, hint), input, name };
}

// intentForm asks for an intent, which the key n starts on and Enter submits.
export function intentForm(label, value, action, submit) {
  const intent = nameField("intent", [keyHint("n"), label], "intent-names", value);
  intent.input.setAttribute("aria-keyshortcuts", "n");
  const withName = (then) => (intent.name() ? then(intent.name()) : intent.input.focus());
  const node = form(() => withName(submit), intent.node, element("button", { className: "primary" }, action));
  return { node, withName };
}

export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return element("form", { onsubmit }, ...children);
}
