// The views that show one line at a time: the queue, the random sample and the doubts.
import { fallback, get, labelOf } from "./api.js";
import { actions, button, counted, element, intentForm, note } from "./dom.js";
import { sentence } from "./sentence.js";

const reasons = {
  unsure: "The model is unsure of this one.",
  random: "Drawn at random, to measure the accuracy.",
  rejected: "You took this out of its group.",
  intent: "The other examples point to another intent.",
  disputed: "The data gives this text two intents.",
  slots: "This has no slots marked, and seems to have these.",
};

const endings = {
  queue: ["Every utterance has been judged."],
  sample: ["The whole log has been judged."],
  doubts: ["No label is in doubt.", "queue"],
};

// lineView shows the next line of a source, or the one that an undo has brought back.
export const lineView = (source) => async (app, { again }) => {
  const line = again ?? (await get(source, { count: 1 })).lines[0];
  if (!line) return app.empty(...endings[source]);
  const judge = (label) => app.decide({ kind: "label", labels: [label] }, {}, { again: line });
  const choose = (intent) => judge(labelOf(line, intent));
  const shown = sentence(line), read = ["person", "data"].includes(line.labelled_by);
  const guesses = line.guesses.map(({ intent, score }, n) => {
    const choice = button(String(n + 1), element("span", { dir: "auto" }, intent), () => choose(intent));
    choice.append(element("meter", { value: score, "aria-label": "score" }), note(score.toFixed(2)));
    return element("li", {}, choice);
  });
  const usual = read ? line.intent : line.guesses[0]?.intent;
  const seen = line.times > 1 ? ` The log has it ${counted(line.times, "time")}.` : "";
  const node = element("section", { className: "card single" },
    element("p", { className: "note" }, reasons[line.reason] + seen),
    element("div", { "aria-live": "polite" }, shown.node),
    read && actions(button("Enter", `Keep ${line.intent}`, () => choose(line.intent), "primary")),
    element("ol", { className: "guesses", "aria-label": "Guesses" }, ...guesses),
    intentForm(guesses.length ? "Another intent" : "Intent", "", "Label", choose).node,
    actions(
      button("s", "Mark a slot", shown.edit),
      button("o", "Out of scope", () => choose(fallback)),
      button("x", "Discard", () => judge({ text: line.text, discard: true }))));
  return { node, keys: { Enter: () => usual && choose(usual) } };
};
