"use strict";

// Everything that comes from the server goes in as text nodes, never as markup.
const byId = (id) => document.getElementById(id);

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

const row = (...cells) => element("tr", ...cells.map((cell) => element("td", cell)));
const label = (slot) => slot.entity + (slot.role ? ":" + slot.role : "") + (slot.group ? "#" + slot.group : "");

function highlight(answer) {
  // Offsets count code points, and a JavaScript string counts UTF-16 units.
  const points = Array.from(answer.text);
  const parts = [];
  let at = 0;
  for (const slot of answer.entities) {
    if (slot.start < at) continue;
    const mark = element("mark", points.slice(slot.start, slot.end).join(""));
    mark.dataset.label = label(slot);
    parts.push(points.slice(at, slot.start).join(""), mark);
    at = slot.end;
  }
  return [...parts, points.slice(at).join("")];
}

function show(answer) {
  byId("sentence").replaceChildren(...highlight(answer));
  byId("intent").textContent = answer.intent.name ?? "none";
  const ranking = answer.intent_ranking.filter((intent) => intent.name !== "nlu_fallback");
  byId("ranking").replaceChildren(...ranking.map((intent) => {
    const bar = Object.assign(element("progress"), { value: intent.confidence });
    return row(intent.name, bar, intent.confidence.toFixed(2));
  }));
  const slots = answer.entities.map((slot) =>
    row(label(slot), typeof slot.value === "string" ? slot.value : JSON.stringify(slot.value),
      slot.confidence_entity?.toFixed(2) ?? ""));
  byId("slots").replaceChildren(...(slots.length ? slots : [row("none")]));
  byId("json").textContent = JSON.stringify(answer, null, 2);
}

let latest = 0;

async function parse() {
  const turn = ++latest;
  const text = byId("text").value;
  let answer, problem = "";
  if (text.trim()) {
    try {
      const body = JSON.stringify({ text, token: byId("token").value });
      // The header tells the server that this is its own page, even behind a proxy.
      const response = await fetch("model/parse", { method: "POST", body, headers: { "Nluhost-Page": "1" } });
      answer = await response.json();
      if (response.status === 401) byId("login").hidden = false;
      if (!response.ok) problem = response.status === 401 ? "The token is missing or wrong." : answer.message;
    } catch {
      problem = "The server did not answer.";
    }
  }
  if (turn !== latest) return;
  byId("error").textContent = problem;
  byId("error").hidden = !problem;
  byId("answer").hidden = Boolean(problem) || !answer;
  if (answer && !problem) show(answer);
}

byId("text").addEventListener("input", parse);
byId("token").addEventListener("input", parse);
