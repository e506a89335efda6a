// The running figures, and the names that fields complete to.
import { byId, counted, element, percent } from "./dom.js";

// With fewer random lines, the interval is too wide to say anything.
const fewestDraws = 10;

const put = (id, text) => byId(id).textContent !== text && (byId(id).textContent = text);

function offer(id, names) {
  if (names.join("\n") === [...byId(id).options].map((option) => option.value).join("\n")) return;
  byId(id).replaceChildren(...names.map((value) => element("option", { value })));
}

export function showStatus(status) {
  const { sample, right, low, high, coverage } = status.quality;
  const enough = sample >= fewestDraws;
  put("accuracy", enough ? percent(right / sample) : "–");
  put("interval", enough ? `${percent(low)} to ${percent(high)}, on ${sample} random lines`
    : `after ${counted(fewestDraws - sample, "more line")} of Measure`);
  put("coverage", percent(coverage));
  put("read", status.read.toLocaleString("en"));
  put("utterances", `of ${counted(status.utterances, "utterance")}; ${counted(status.intents.length, "intent")}`);
  put("written", Object.values(status.written).reduce((sum, n) => sum + n, 0).toLocaleString("en"));
  put("saved", status.training ? "retraining…" : "to " + status.output);
  put("doubt-count", status.doubts ? String(status.doubts) : "");
  put("undo-label", status.undo ? "Undo " + status.undo : "Nothing to undo");
  byId("undo").firstChild.disabled = !status.undo;
  put("problem", status.problem ? `Your decisions are saved, but the training data is not: ${status.problem}` : "");
  byId("problem").hidden = !status.problem;
  byId("spelling").hidden = status.by_meaning;
  offer("intent-names", status.intents.map((intent) => intent.name));
  offer("slot-names", status.slots);
}
