// A line's text with its slots, which are marked by selecting text or by moving a cursor over its words.
import { actions, button, byId, element, form, nameField, note } from "./dom.js";

const mostChips = 12;

const nameOf = (slot) => slot.entity + (slot.role ? ":" + slot.role : "") + (slot.group ? "#" + slot.group : "");
const overlap = (a, b) => a.start < b.end && b.start < a.end;

function slotNamed(name) {
  const [, entity, role, group] = name.match(/^([^:#]*)(?::([^#]*))?(?:#(.*))?$/);
  return { entity, role, group };
}

// Offsets count code points, and a JavaScript string counts UTF-16 units.
const length = (text) => Array.from(text).length;

// A word is a run of letters or of digits. In a script without spaces it is one character.
const unspaced = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const word = new RegExp(`(?:(?![${unspaced}])[\\p{L}\\p{M}])+|\\p{N}+|\\S\\p{M}*`, "gu");

function wordsOf(text) {
  let units = 0, end = 0;
  return [...text.matchAll(word)].map((found) => {
    const start = end + length(text.slice(units, found.index));
    units = found.index + found[0].length;
    end = start + length(found[0]);
    return { start, end };
  });
}

// sentence shows a line, and changes line.slots as they are marked.
export function sentence(line) {
  const points = Array.from(line.text), words = wordsOf(line.text);
  const text = element("p", { className: "text", dir: "auto" });
  const node = element("div", { className: "sentence" }, text);
  // cursor holds the first and the last word of the slot that is being marked.
  let cursor = null;
  line.slots ??= [];

  const pending = () => ({ start: words[cursor.first].start, end: words[cursor.last].end });
  const others = () => line.slots.filter((slot) => !cursor || !overlap(slot, pending()));

  function draw() {
    const parts = [];
    let at = 0;
    for (const slot of [...others(), ...(cursor ? [pending()] : [])].sort((a, b) => a.start - b.start)) {
      if (slot.start < at) continue;
      const mark = element("mark", slot.entity ? { "data-label": nameOf(slot) } : { className: "pending" },
        points.slice(slot.start, slot.end).join(""));
      mark.onclick = () => getSelection().isCollapsed && edit(slot);
      parts.push(points.slice(at, slot.start).join(""), mark);
      at = slot.end;
    }
    text.replaceChildren(...parts, points.slice(at).join(""));
  }

  // selected returns the stretch of this text that the browser has selected.
  function selected() {
    const range = getSelection().isCollapsed ? null : getSelection().getRangeAt(0);
    if (!range || !text.contains(range.startContainer)) return null;
    const before = new Range();
    before.setStart(text, 0);
    before.setEnd(range.startContainer, range.startOffset);
    const start = length(before.toString());
    return { start, end: start + length(range.toString()) };
  }

  function move(step, stretch) {
    const within = (n, least) => Math.max(least, Math.min(words.length - 1, n));
    if (stretch) cursor.last = within(cursor.last + step, cursor.first);
    else cursor.first = cursor.last = within((step > 0 ? cursor.last : cursor.first) + step, 0);
    draw();
  }

  function finish(slots) {
    line.slots = slots.sort((a, b) => a.start - b.start);
    cursor = null;
    node.replaceChildren(text);
    draw();
    byId("view").focus({ preventScroll: true });
  }

  function edit(stretch = selected() ?? words[0]) {
    const first = words.findIndex((w) => overlap(w, stretch));
    if (first < 0) return;
    document.getElementById("slot")?.form.dispatchEvent(new Event("reset"));
    cursor = { first, last: words.findLastIndex((w) => overlap(w, stretch)) };
    const field = nameField("slot", "Slot, such as city or city:from", "slot-names", stretch.entity && nameOf(stretch));
    const mark = (name) => finish(name ? [...others(), { ...pending(), ...slotNamed(name) }] : others());
    const known = [...byId("slot-names").options].slice(0, mostChips);
    const editor = form(() => mark(field.name()), field.node, element("button", { className: "primary" }, "Mark"),
      actions(
        ...known.map(({ value }) => button("", value, () => mark(value), "chip")),
        button("", "No slot here", () => mark("")), button("", "Cancel", () => finish(line.slots))),
      note("← → move, with Shift they stretch. Enter marks, or with no name unmarks. Esc cancels."));
    editor.className = "editor";
    editor.onreset = () => finish(line.slots);
    editor.onkeydown = (event) => {
      const forward = text.matches(":dir(rtl)") ? -1 : 1;
      const step = { ArrowRight: forward, ArrowLeft: -forward }[event.key];
      if (event.key === "Escape") finish(line.slots);
      else if (step && !field.input.value) move(step, event.shiftKey);
      else return;
      event.preventDefault();
    };
    node.replaceChildren(text, editor);
    draw();
    field.input.select();
    field.input.focus();
  }

  // The button may be let go outside the text.
  text.onmousedown = () => addEventListener("mouseup", () => selected() && edit(), { once: true });
  draw();
  return { node, edit: () => edit(), selected };
}
