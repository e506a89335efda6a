import { get } from "./api.js";
import { button, counted, element, form } from "./dom.js";

export async function intentsView(app) {
  const { intents } = await get("status");
  if (!intents.length) return app.empty("No intent has a name yet.", "groups");
  const rows = intents.map(({ name, examples }) => {
    const input = element("input", { value: name, "aria-label": "New name of " + name, spellcheck: false });
    const rename = () => app.decide({ kind: "rename", intent: name, to: input.value.trim() }, {}, {});
    return element("li", {}, form(() => input.value.trim() !== name && rename(), input, element("button", {}, "Rename"),
      button("", counted(examples, "example"), () => app.show("search", { query: name }))));
  });
  const node = element("section", { className: "card" },
    element("p", { className: "note" }, "To merge two intents, give one the other's name."),
    element("ul", { className: "intents" }, ...rows));
  return { node };
}
