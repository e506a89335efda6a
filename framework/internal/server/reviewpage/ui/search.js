import { get, labelOf } from "./api.js";
import { checklist } from "./checklist.js";
import { actions, button, counted, element, field, form, intentForm } from "./dom.js";

const pageSize = 20, mostLines = 500;

export async function searchView(app, { query = "" }) {
  const input = element("input", { id: "query", type: "search", value: query, dir: "auto", autocomplete: "off" });
  const asking = form(() => app.show("search", { query: input.value.trim() }),
    field("Words, or an intent's name", input), element("button", {}, "Search"));
  const node = element("section", { className: "card" }, asking);
  if (!query) return { node, shown: () => input.focus() };

  const { lines, total } = await get("search", { q: query, count: pageSize });
  node.append(element("p", { className: "note" }, `Found ${counted(total, "utterance")}.`));
  if (!total) return { node, shown: () => input.select() };
  // A label that somebody gave changes only if its line is ticked on purpose.
  const unread = (line) => !["person", "data"].includes(line.labelled_by);
  const found = checklist();
  found.add(lines, unread);
  const judge = (label) => {
    if (!found.ticked().length) return app.complain("Tick the lines to label.");
    return app.decide({ kind: "label", labels: found.ticked().map(label) }, { query }, { query });
  };
  const more = async () =>
    found.add((await get("search", { q: query, count: Math.min(mostLines, found.size() + pageSize) })).lines, unread);
  node.append(found.node, found.help,
    intentForm("Intent", "", "Label the ticked lines", (intent) => judge((line) => labelOf(line, intent))).node,
    actions(
      total > pageSize && button("r", "Read more", () => app.attempt(more)),
      found.slotButton,
      button("x", "Discard the ticked lines", () => judge(({ text }) => ({ text, discard: true })))));
  return { node, keys: found.keys };
}
