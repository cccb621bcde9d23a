// The Gold screen: puts its parts together, draws them, and hands keys and clicks to the commands.

import { isShortcut, keyOf } from "../keys.js";
import { partsOf } from "../dom.js";
import { typeset } from "../math.js";
import { toast } from "../toast.js";
import { confirmation, FOR_READERS, KEYS, makeCommands, MOVES, WITHOUT_ROW } from "./commands.js";
import { Conflicts } from "./conflicts.js";
import { Desk } from "./desk.js";
import { Entry } from "./entry.js";
import { Evidence } from "./evidence.js";
import { lightUp, litFormula, math } from "./formula.js";
import { candidateItems, identifierRows, keepInView, meaningItems } from "./panels.js";
import { decisionOf, decisionText, definientiaOf, withItem } from "./rows.js";
import { qidIn, Wikidata } from "./wikidata.js";

const root = document.getElementById("gold");
const parts = partsOf(root);
const leave = () => parts.rows.focus({ preventScroll: true });

function takeReason() {
  const reason = parts.reason.value;
  parts.reason.value = "";
  return reason;
}

const firstSheet = JSON.parse(document.getElementById("gold-sheet").textContent);
const desk = new Desk(firstSheet, new URLSearchParams(location.search).get("identifier"), takeReason);
const wikidata = new Wikidata(root.dataset, () => draw());
const evidence = new Evidence(parts.evidence, desk, drawSelection);
const entry = new Entry(parts, { desk, wikidata, evidence, leave });
const conflicts = new Conflicts(parts, desk);

const proposalFor = (definiens) => (definiens.wikidata ? null : wikidata.linked.get(evidence.linkAt(evidence.placeOf(definiens))));
function offered({ definiens, link }) {
  const item = !definiens.wikidata && wikidata.linked.get(link);
  return item ? withItem(definiens, item) : definiens;
}
const commands = makeCommands({ desk, entry, evidence, parts, offered, proposalFor });

const drawn = new WeakMap();

/** Unchanged lists are left alone: the answer to a save must not take a button from under the pointer. */
function fill(list, items) {
  const picture = items.map((item) => item.outerHTML).join("");
  if (drawn.get(list) === picture) return;
  drawn.set(list, picture);
  list.replaceChildren(...items);
  typeset(list);
}

function drawSelection() {
  const definiens = evidence.selectedDefiniens;
  parts.selection.hidden = !definiens;
  parts.selectionHint.hidden = Boolean(definiens) || !desk.sheet.editable;
  if (!definiens) return;
  const hasMeanings = definientiaOf(desk.row).length > 0;
  parts.selected.textContent = `“${definiens.text}”`;
  parts.useWords.firstChild.textContent = hasMeanings ? "Replace" : "Use";
  parts.addWords.hidden = !hasMeanings;
  leave();
}

function drawMeaning(row) {
  fill(parts.identifier, [math(row.identifier)]);
  fill(parts.meanings, meaningItems(desk, wikidata, proposalFor));
  fill(parts.candidates, candidateItems(desk, wikidata, offered));
  parts.noCandidates.hidden = row.candidates.length > 0;
  parts.scope.hidden = !row.listed || !row.shared;
  parts.scopeText.textContent = row.own ? `An exception. Elsewhere in the document: ${decisionText(row.shared)}.` : "Holds for the whole document.";
  parts.inherit.hidden = !row.own;
  parts.share.disabled = !row.own;
  parts.meaningless.ariaPressed = decisionOf(row)?.state === "meaningless";
  parts.strike.ariaPressed = decisionOf(row)?.state === "struck";
  entry.draw();
}

let entryOf;

function draw(isNewSheet = false) {
  const { sheet, row } = desk;
  // What was typed for one row must never be saved to another.
  const subject = `${sheet.formula} ${desk.identifier} ${desk.chosen}`;
  const hasMoved = entryOf !== subject;
  if (hasMoved) entry.reset();
  entryOf = subject;
  root.dataset.complete = sheet.complete;
  parts.state.textContent = sheet.complete ? "complete" : "not complete";
  parts.state.classList.toggle("good", sheet.complete);
  parts.complete.firstChild.textContent = sheet.complete ? "Reopen" : "Complete";
  parts.confirm.firstChild.textContent = confirmation(desk).label;
  fill(parts.rows, identifierRows(desk, wikidata));
  parts.noRows.hidden = sheet.rows.length > 0;
  parts.meaning.hidden = !row;
  if (row) {
    parts.rows.setAttribute("aria-activedescendant", `gold-row-${sheet.rows.indexOf(row)}`);
    drawMeaning(row);
    if (hasMoved) keepInView(parts.rows, parts.rows.querySelector("[aria-selected=true]"));
  }
  evidence.draw(isNewSheet);
  lightUp(parts.formula, desk.identifier);
  if (drawn.get(parts.history) !== sheet.history) {
    drawn.set(parts.history, sheet.history);
    // The server has escaped the text.
    parts.history.innerHTML = sheet.history;
    typeset(parts.history);
  }
}

async function drawSheet() {
  const { sheet } = desk;
  if (location.pathname !== sheet.urls.formula) {
    history.pushState(null, "", sheet.urls.page);
    scrollTo(0, 0);
  }
  document.title = document.title.replace(/^.*, formula \d+/s, () => `${sheet.title}, formula ${sheet.fid}`);
  Object.assign(root.dataset, { formula: sheet.formula, editable: sheet.editable });
  Object.assign(parts.title, { textContent: sheet.title, href: sheet.urls.document });
  parts.fid.textContent = `formula ${sheet.fid}`;
  parts.position.textContent = sheet.position;
  parts.model.textContent = sheet.model && `by ${sheet.model}`;
  parts.end.hidden = true;
  parts.unsettled.hidden = !desk.refused.length;
  wikidata.remember(Object.values(sheet.concepts));
  draw(true);
  leave();
  if (sheet.editable) wikidata.proposeFor(sheet);
  const formula = await litFormula(sheet.pieces, true);
  if (sheet !== desk.sheet) return;
  parts.formula.replaceChildren(formula);
  lightUp(parts.formula, desk.identifier);
}

function run(name, index) {
  const isAllowed = (desk.sheet.editable || FOR_READERS.includes(name)) && (desk.row || WITHOUT_ROW.includes(name));
  if (!isAllowed || desk.isBusy) return;
  leave();
  commands[name](index);
}

/** While words are being selected, the arrows, Enter and Escape are theirs. */
function selectingKey(key, shift) {
  const act = {
    ArrowLeft: () => evidence.step(-1, shift),
    ArrowRight: () => evidence.step(1, shift),
    ArrowUp: () => evidence.stepSentence(-1),
    ArrowDown: () => evidence.stepSentence(1),
    Enter: () => run(shift ? "addWords" : "useWords"),
    Escape: () => evidence.clear(),
  }[key];
  act?.();
  return Boolean(act);
}

document.addEventListener("keydown", (event) => {
  if (!isShortcut(event) || document.querySelector("dialog[open]")) return;
  const key = keyOf(event);
  if (evidence.selection && selectingKey(key, event.shiftKey)) return event.preventDefault();
  const isDigit = /^[1-9]$/.test(key);
  const name = isDigit ? (event.shiftKey ? "add" : "take") : KEYS[event.shiftKey && key.length === 1 ? key.toUpperCase() : key];
  if (!name) return;
  event.preventDefault();
  if (event.repeat && !MOVES.includes(name)) return;
  evidence.clear();
  run(name, Number(key) - 1);
});

root.addEventListener("click", ({ target }) => {
  if (desk.isBusy || target.closest("a")) return;
  const control = target.closest("[data-does]");
  const identifier = target.closest(":is(#gold-rows, #gold-formula) [data-identifier]")?.dataset.identifier;
  if (control?.closest("#gold-meanings")) desk.chosen = Number(control.dataset.index);
  if (control) run(control.dataset.does, Number(control.dataset.index));
  else if (identifier) desk.select(identifier);
  if (identifier) leave();
});

for (const [event, isOn] of [["pointerover", true], ["pointerleave", false]]) {
  parts.candidates.addEventListener(event, ({ target }) => {
    const index = isOn ? target.closest("[data-index]")?.dataset.index : undefined;
    evidence.point(desk.row?.candidates[index]?.definiens.place ?? null);
  });
}

document.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text").trim();
  if (!text || event.target.closest("input") || !desk.sheet.editable || !desk.row || desk.isBusy) return;
  event.preventDefault();
  entry.open(desk.definiens && qidIn(text) ? "link" : "new", text);
});

parts.reason.addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") parts.reason.value = "";
  else if (entry.hasText) entry.submit(event.shiftKey);
  leave();
});

function onAnswer(dialog, act) {
  const form = dialog.querySelector("form");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const answer = form.elements.answer.value.trim();
    form.reset();
    dialog.close();
    leave();
    act(answer);
  });
}

onAnswer(parts.flag, (note) => desk.edit({ kind: "flag", note }));
onAnswer(parts.missed, (identifier) => {
  const listed = new Set(desk.sheet.rows.filter((row) => row.listed).map((row) => row.identifier));
  const added = (sheet) => sheet.rows.find((row) => row.listed && !listed.has(row.identifier))?.identifier ?? identifier;
  if (identifier) desk.editAndReload({ kind: "add", identifier }, added);
});

parts.history.addEventListener("submit", (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  if (desk.isBusy) return;
  if (name === "revert") desk.editAndReload({ kind: "revert", sequence: Number(value) });
  else desk.edit({ kind: "resolve", flag: Number(value) });
  leave();
});

desk.addEventListener("sheet", drawSheet);
desk.addEventListener("change", () => draw());
desk.addEventListener("busy", () => (root.ariaBusy = desk.isBusy));
desk.addEventListener("refusal", () => conflicts.open());
desk.addEventListener("end", ({ detail: where }) => {
  if (where === "on") parts.end.hidden = false;
  else toast(`This is the ${where === "next" ? "last" : "first"} formula of the list.`);
});
addEventListener("popstate", () => location.pathname !== desk.sheet.urls.formula && location.reload());
desk.start();
