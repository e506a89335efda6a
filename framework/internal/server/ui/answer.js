// Draws an answer. Everything that comes from the server goes in as text nodes, never as markup.
import { describe } from "./values.js";

const FALLBACK = "nlu_fallback";
// The ranking shows so many; the JSON has the rest.
const MOST_RANKED = 5;

export const byId = (id) => document.getElementById(id);

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

const row = (...cells) => element("tr", ...cells.map((cell) => element("td", ...[cell].flat())));
const label = (slot) => slot.entity + (slot.role ? ":" + slot.role : "") + (slot.group ? "#" + slot.group : "");
const figure = (confidence) => confidence?.toFixed(2) ?? "";
// A long name breaks at its joints before it breaks in mid-word.
const name = (text) => element("bdi", ...text.split(/(?<=[_:#/.])/).flatMap((part) => [part, element("wbr")]));
const guesses = (answer) => answer.intent_ranking.filter((intent) => intent.name !== FALLBACK);

// direction goes by most of the letters. The browser would go by the first, and set an English request that
// opens with an Arabic greeting from the right.
function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  const fromRight = letters.filter((letter) => /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(letter));
  return 2 * fromRight.length > letters.length ? "rtl" : "ltr";
}

// wholeName turns a retrieval intent, "faq", into the label that was chosen for it, "faq/hours".
const wholeName = (answer, intent) =>
  answer.response_selector?.[intent]?.response?.intent_response_key ?? intent;

// Offsets count code points, and a JavaScript string counts UTF-16 units. The points are the whole text's.
function highlight(points, slots, from = 0, to = points.length) {
  const parts = [];
  let at = from;
  for (const slot of slots) {
    if (slot.start < at) continue;
    const mark = element("mark", element("bdi", points.slice(slot.start, slot.end).join("")));
    mark.dataset.label = label(slot);
    parts.push(points.slice(at, slot.start).join(""), mark);
    at = slot.end;
  }
  return [...parts, points.slice(at, to).join("")];
}

// reason says why an answer is the fallback, whose confidence is the threshold.
function reason(answer) {
  const [best] = guesses(answer), threshold = answer.intent.confidence;
  if (!best) return "The model has no guess.";
  let digits = 2;
  while (digits < 6 && best.confidence < threshold && Number(best.confidence.toFixed(digits)) >= threshold) digits++;
  const guess = `The best guess is ${wholeName(answer, best.name)} at ${best.confidence.toFixed(digits)}`;
  return best.confidence < threshold ? `${guess}, under its threshold of ${threshold}.` :
    `${guess}. That clears its threshold of ${threshold}, but the next guess is too close, ` +
    `or the text is like the examples of ${FALLBACK}.`;
}

function showIntent(answer) {
  const refused = answer.intent.name === FALLBACK, ranking = guesses(answer).slice(0, MOST_RANKED);
  byId("intent").replaceChildren(name(wholeName(answer, answer.intent.name) ?? "none"));
  byId("intent").classList.toggle("refused", refused);
  byId("reason").hidden = !refused;
  byId("reason").textContent = refused ? reason(answer) : "";
  byId("ranked").hidden = !ranking.length;
  byId("ranking").replaceChildren(...ranking.map((intent) => {
    const bar = Object.assign(element("meter"), { value: intent.confidence });
    bar.setAttribute("aria-label", `Confidence of ${intent.name}`);
    return row(name(intent.name), bar, figure(intent.confidence));
  }));
}

function showWords(explanation) {
  const words = explanation?.words ?? [], most = Math.max(...words.map((word) => Math.abs(word.weight)));
  byId("why").hidden = !(most > 0);
  byId("explained").replaceChildren(name(explanation?.intent ?? ""));
  byId("words").replaceChildren(...words.map((word) => {
    const percent = Math.round(100 * word.weight);
    const item = element("li", element("bdi", word.text), element("small", `${percent}%`.replace("-", "−")));
    item.classList.toggle("against", percent < 0);
    item.style.setProperty("--strength", `${50 * Math.abs(word.weight) / most}%`);
    return item;
  }));
}

function showSegments(points, segments = []) {
  byId("requests").hidden = segments.length < 2;
  byId("segments").replaceChildren(...segments.map((segment) => {
    const text = element("div", ...highlight(points, segment.entities, segment.start, segment.end));
    text.dir = direction(segment.text);
    const intent = name(wholeName(segment, segment.intent.name) ?? "none"), [best] = guesses(segment);
    const guess = segment.intent.name === FALLBACK && best ? [element("small", "best guess: ", name(best.name))] : [];
    return row(text, [intent, ...guess], figure(best?.confidence));
  }));
}

// A typed value breaks only at its spaces, and not inside a date.
function value(slot) {
  const text = describe(slot);
  if (!slot.additional_info) return element("bdi", text);
  return element("bdi", ...text.split(/( )/).map((word) => word === " " ? word : element("span", word)));
}

function showSlots(slots) {
  byId("found").hidden = !slots.length;
  byId("no-slots").hidden = slots.length > 0;
  byId("slots").replaceChildren(...slots.map((slot) =>
    row(name(label(slot)), value(slot), figure(slot.confidence_entity ?? slot.confidence))));
}

export function show(answer) {
  const points = Array.from(answer.text);
  byId("sentence").dir = byId("words").dir = direction(answer.text);
  byId("sentence").replaceChildren(...highlight(points, answer.entities));
  showIntent(answer);
  showWords(answer.explanation);
  showSegments(points, answer.segments);
  showSlots(answer.entities);
  byId("json").textContent = JSON.stringify(answer, null, 2);
}
