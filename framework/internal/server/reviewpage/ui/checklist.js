// Lines to read together, each ticked if it belongs with the rest.
import { button, element, keyHint, note } from "./dom.js";
import { sentence } from "./sentence.js";

function remark(line) {
  const label = line.discard ? "discarded" : line.intent;
  return [line.times > 1 && `×${line.times}`, label && `${label} (${line.labelled_by})`].filter(Boolean).join(" · ");
}

export function checklist() {
  const node = element("ol", { className: "lines" }), rows = [];
  let current = 0;

  function point(n) {
    current = Math.max(0, Math.min(rows.length - 1, n));
    rows.forEach((row, i) => row.item.classList.toggle("current", i === current));
  }

  // add appends the lines that are not there yet.
  function add(lines, ticked = () => true) {
    for (const line of lines.filter(({ text }) => !rows.some((row) => row.line.text === text))) {
      const n = rows.length, key = n < 9 ? String(n + 1) : "";
      const box = element("input", { type: "checkbox", checked: ticked(line), "aria-label": line.text });
      if (key) box.setAttribute("aria-keyshortcuts", key);
      const shown = sentence(line);
      const tick = element("label", {}, box, keyHint(key));
      const item = element("li", { onpointerdown: () => point(n) }, tick, shown.node, note(remark(line)));
      rows.push({ line, box, shown, item });
      node.append(item);
    }
    point(current);
  }

  function step(by) {
    point(current + by);
    rows[current]?.item.scrollIntoView({ block: "nearest" });
  }

  const markSlot = () => (rows.find((row) => row.shown.selected()) ?? rows[current])?.shown.edit();
  const linesWhere = (ticked) => rows.filter((row) => row.box.checked === ticked).map((row) => row.line);
  return {
    node, add,
    size: () => rows.length,
    ticked: () => linesWhere(true),
    unticked: () => linesWhere(false),
    keys: { ArrowDown: () => step(1), ArrowUp: () => step(-1), " ": () => rows[current]?.box.click() },
    slotButton: button("s", "Mark a slot", markSlot),
    help: note("Untick a line by its number, or with ↑ ↓ and Space. Select text to mark a slot."),
  };
}
