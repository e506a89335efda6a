import { fallback, get, labelOf } from "./api.js";
import { checklist } from "./checklist.js";
import { actions, button, counted, element, field, form, intentForm, note, percent } from "./dom.js";

const sampleSize = 6, mostLines = 500;
const kinds = { filler: "These lines ask for nothing.", leftovers: "These lines are like no group." };

// groupsView shows the group with the id, or else the one at the place.
export async function groupsView(app, { id, place = 0 }) {
  const { groups } = await get("groups");
  if (!groups.length) return app.empty("No group is left.", "queue");
  const found = groups.findIndex((group) => group.id === id);
  const at = found >= 0 ? found : Math.min(place, groups.length - 1);
  const open = (n) => groups[n] && app.show("groups", { id: groups[n].id });
  const list = element("ol", { className: "groups", "aria-label": "Groups" }, ...groups.map((group, n) => {
    const entry = button("", element("span", { dir: "auto" }, group.name), () => open(n));
    entry.append(note(percent(group.share)));
    entry.tabIndex = -1;
    if (n === at) entry.setAttribute("aria-current", "true");
    return element("li", {}, entry);
  }));
  const { card, keys } = await groupCard(app, groups, at);
  const steps = actions(button("k", "Previous", () => open(at - 1)), button("j", "Next", () => open(at + 1)),
    note(`${at + 1} of ${groups.length}`));
  return {
    node: element("div", { className: "columns" }, element("div", {}, steps, list), card),
    keys,
    shown: () => (list.scrollTop = list.children[at].offsetTop - list.clientHeight / 3),
  };
}

async function groupCard(app, groups, at) {
  const { id } = groups[at], here = { id, place: at };
  const { group, lines } = await get("groups/" + id, { count: sampleSize });
  const sample = checklist();
  sample.add(lines);
  const labels = (intent) => sample.ticked().map((line) => labelOf(line, intent));
  const except = () => sample.unticked().map((line) => line.text);
  const decide = (decision, next = { place: at }) => app.decide({ groups: [id], ...decision }, next, here);
  const accept = (intent) => decide({ kind: "accept", intent, labels: labels(intent), except: except() });
  const naming = intentForm("Intent", group.guess ?? (group.kind ? "" : group.name), "Accept the group", accept);
  const labelTicked = (intent) => app.decide({ kind: "label", labels: labels(intent) }, here, here);
  const more = async () => {
    const count = Math.min(mostLines, sample.size() + sampleSize);
    sample.add((await get("groups/" + id, { count })).lines);
  };
  // After a split or a merge, the page goes to the largest group that is new.
  const fresh = async () => ({ id: (await get("groups")).groups.find((g) => !groups.some((o) => o.id === g.id))?.id });

  const other = element("select", { id: "other" }, ...groups.filter((g) => g.id !== id).map((g) =>
    element("option", { value: g.id }, `${g.name} (${g.size})`)));
  const merge = () => decide({ kind: "merge", groups: [id, other.value] }, fresh);
  other.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), merge());
  const merging = form(merge, field("Merge with", other), element("button", {}, "Merge"));
  merging.hidden = true;

  const facts = [counted(group.size, "utterance"), percent(group.share) + " of the traffic",
    "tightness " + group.tightness.toFixed(2), group.words.join(", ")];
  const card = element("section", { className: "card" },
    element("h2", { dir: "auto" }, group.name), element("p", { className: "note" }, facts.filter(Boolean).join(" · ")),
    group.kind && element("p", {}, kinds[group.kind]),
    sample.node, sample.help, naming.node,
    actions(
      group.size > sampleSize && button("r", "Read more", () => app.attempt(more)),
      sample.slotButton,
      button("t", "Label only the ticked lines", () => naming.withName(labelTicked)),
      group.size > 1 && button("p", "Split", () => decide({ kind: "split" }, fresh)),
      groups.length > 1 && button("c", "Merge…", () => ((merging.hidden = false), other.focus())),
      button("o", "Out of scope", () => accept(fallback)),
      button("x", "Discard", () => decide({ kind: "accept", discard: true, except: except() }))),
    merging);
  return { card, keys: { ...sample.keys, Enter: () => naming.withName(accept) } };
}
