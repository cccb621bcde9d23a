// The Curate screen. The server draws the answers and htmx swaps them in; keys press the page's buttons.

import { partsOf } from "../dom.js";
import { isShortcut, keyOf } from "../keys.js";
import { typeset } from "../math.js";
import { outbox } from "../outbox.js";
import { toast } from "../toast.js";
import { EMPTY, fromWire, toWire } from "./answer.js";
import { Editor } from "./editor.js";
import { guardMarks } from "./frame.js";
import { tokenNodes } from "./words.js";

let panel, parts;
// Enter in the reason's field then finishes the rejection that asked for it.
let isRejecting = false;

const control = (key) => panel.querySelector(`[data-key~="${CSS.escape(key)}"]`);
const reasonField = () => document.getElementById("reason");
const reload = () => window.htmx.ajax("GET", location.pathname, { source: panel });

/** Its saves are decisions on the answers as shown, so they go with the form and not through the outbox. */
class DecidingEditor extends Editor {
  save(answer) {
    parts.send.form.elements.labels.value = JSON.stringify(toWire(answer));
    parts.send.click();
  }
}

const editor = new DecidingEditor({
  // After "not a sentence".
  done: () => outbox.flush().then(reload),
  replaced: reload,
  skip: () => control("j")?.click(),
  back: () => (!editor.sheet && control("u") ? control("u").click() : toast("Nothing to undo.")),
  close() {
    editor.show(null);
    panel.focus({ preventScroll: true });
  },
});

function edit(row) {
  const sheet = editor.desk.get(Number(panel.dataset.sentenceId));
  sheet.decideFrom(row ? fromWire(JSON.parse(row.dataset.labels)) : EMPTY);
  editor.show(sheet);
  editor.root.scrollIntoView({ block: "nearest" });
}

/** Name the answers at the start of every line of the text. */
function nameRows() {
  const keys = [...panel.querySelectorAll(".versions .key")].map((key) => key.textContent);
  const columns = [...panel.querySelectorAll(".aligned > div")];
  const startsLine = columns.map((column) => column.offsetLeft === columns[0].offsetLeft);
  columns.forEach((column, index) => column.querySelectorAll(".cell").forEach((cell, row) => {
    if (startsLine[index]) cell.dataset.row = keys[row];
    else delete cell.dataset.row;
  }));
}

const resizes = new ResizeObserver(nameRows);

function start({ keepsMarks = false } = {}) {
  const shown = panel?.dataset.sentenceId;
  panel = document.getElementById("curate");
  parts = partsOf(panel);
  isRejecting = false;
  // A decision that was refused as stale leaves the lead's edit open.
  if (!keepsMarks || panel.dataset.sentenceId !== shown) {
    editor.show(null);
    editor.desk.clear();
    editor.desk.take(JSON.parse(panel.dataset.cards ?? "[]"));
  }
  const card = editor.desk.get(Number(panel.dataset.sentenceId))?.card;
  for (const side of card && !card.collection ? ["before", "after"] : []) {
    const neighbour = editor.desk.get(card[side]);
    if (neighbour) parts[side]?.replaceChildren(...tokenNodes(neighbour.card));
  }
  resizes.disconnect();
  resizes.observe(panel);
  typeset(panel).then(nameRows);
  focusKeys();
}

function focusKeys() {
  if (editor.sheet) editor.focus();
  else panel.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.closest("[data-edits]")) {
    edit(target.closest("[data-labels]") ?? panel.querySelector(".curated") ?? panel.querySelector("[data-labels]"));
  } else if (target.closest("[data-part=close]")) {
    editor.screen.close();
  } else if (target.closest("[value=reject]") && !reasonField().value.trim()) {
    event.preventDefault();
    isRejecting = true;
    reasonField().focus();
    toast("Say why first. Those who answered will read it.");
  }
});

document.addEventListener("keydown", (event) => {
  if (event.target === reasonField() && ["Enter", "Escape"].includes(event.key) && !event.isComposing) {
    event.preventDefault();
    const rejects = isRejecting && event.key === "Enter";
    isRejecting = false;
    focusKeys();
    if (rejects) control("x").click();
  }
  if (!isShortcut(event) || event.repeat || document.querySelector("dialog[open]")) return;
  const key = keyOf(event);
  const pressed = !editor.sheet && control(key);
  // On AZERTY, Shift is how a digit is typed.
  const edits = event.shiftKey && /^\d$/.test(key) && event.key !== key;
  if (key === "r" && reasonField()) reasonField().focus();
  else if (!pressed || pressed.disabled) return;
  else if (edits) edit(pressed.closest("[data-labels]"));
  else pressed.click();
  event.preventDefault();
});

document.addEventListener("htmx:afterSwap", ({ detail }) => start({ keepsMarks: detail.xhr.status === 409 }));
guardMarks(() => (editor.sheet ? [editor.sheet] : []));
start();
