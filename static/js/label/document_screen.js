// The Document screen: moving among the sentences, and the editor docked under them.

import { requestJson } from "../http.js";
import { isShortcut, keyOf } from "../keys.js";
import { typeset } from "../math.js";
import { toast } from "../toast.js";
import { EMPTY } from "./answer.js";
import { Editor } from "./editor.js";
import { outbox } from "../outbox.js";

const ASK_ABOVE = 15;
const STEPS = { j: 1, k: -1, ArrowRight: 1, ArrowLeft: -1 };
const STEPS_IN_TEXT = { ArrowDown: 1, ArrowUp: -1 };

const text = document.getElementById("document");
const dock = document.getElementById("dock");
const threadsLink = document.querySelector("[data-threads-link]");
const sentences = () => [...text.querySelectorAll("[data-sentence]")];
const nodeOf = (sheet) => document.getElementById(`s${sheet.card.id}`);
const sheetOf = (node) => editor.desk.get(Number(node.dataset.sentence));
// The sentences that were saved or passed, for undo.
let visited = [];
let current = sentences()[0];

/** Null for those who may only read. */
const editor = dock && new Editor({
  done: moveOn,
  skip: moveOn,
  back() {
    const sheet = visited.pop();
    if (!sheet) return toast("Nothing more to undo here. Open any sentence to change it.");
    sheet.reopen();
    open(nodeOf(sheet));
  },
  replaced(sheets) {
    const [first] = stand(sheets);
    if (first) open(first);
    sheets.forEach(redraw);
  },
  close() {
    editor.show(null);
    dock.hidden = true;
    markStates();
    current.focus();
  },
});

function select(node) {
  current.tabIndex = -1;
  current.classList.remove("current");
  current = node;
  node.tabIndex = 0;
  node.classList.add("current");
  threadsLink.href = text.dataset.threads.replace(/0(?=\/threads\/$)/, node.dataset.sentence);
  threadsLink.hidden = false;
}

function open(node) {
  select(node);
  if (editor) {
    dock.hidden = false;
    editor.show(sheetOf(node));
    markStates();
    if (editor.sheet.isPending) redraw(editor.sheet);
  } else {
    node.focus();
  }
  node.scrollIntoView({ block: "nearest" });
}

const neighbour = (step) => sentences()[sentences().indexOf(current) + step];

function moveOn(sheet) {
  visited.push(sheet);
  const next = neighbour(1);
  if (next) open(next);
  else editor.screen.close();
}

/** Put elements for these sheets in the place of those that held their text, and return them. */
function stand(sheets) {
  const gone = sentences().filter((node) => sheets.some((sheet) => sheet.overlaps(sheetOf(node))));
  const areTheSame = gone.length === sheets.length && gone.every((node, index) => sheetOf(node) === sheets[index]);
  if (areTheSame || !gone.length) return gone;
  const nodes = sheets.map(({ card }) => {
    const node = Object.assign(gone[0].cloneNode(), { id: `s${card.id}`, textContent: card.text, tabIndex: -1 });
    node.classList.remove("current");
    node.dataset.sentence = card.id;
    return node;
  });
  gone[0].before(...nodes.flatMap((node) => [node, " "]));
  for (const node of gone) node.remove();
  if (gone.includes(current)) select(nodes[0]);
  visited = visited.filter(nodeOf);
  return nodes;
}

/** Show a sentence in the text as the server has it now. */
async function redraw(sheet) {
  const { base } = sheet;
  const reply = await requestJson(`${sheet.card.url}card/`).catch(() => null);
  const card = reply?.cards.find(({ id }) => id === sheet.card.id);
  const node = nodeOf(sheet);
  if (!card || !node) return;
  // The server has escaped the text.
  node.innerHTML = card.html;
  node.dataset.state = card.state;
  typeset(node);
  if (sheet.base !== base || sheet.isChanged || sheet.excluded) return;
  if (sheet === editor.sheet) {
    sheet.refresh(card, true);
    editor.draw();
  } else if (sheet.isPending || card.answer?.id !== base?.id) {
    // Somebody else's answer may have held back a "no definition", or another tab may have saved.
    if (!outbox.entries.some((entry) => entry.sentence === card.id)) sheet.load(card);
  }
}

function markStates() {
  const unsent = new Set(outbox.entries.map((entry) => entry.sentence));
  for (const node of sentences()) {
    const sheet = sheetOf(node);
    node.classList.toggle("unsent", unsent.has(sheet.card.id) || (sheet !== editor.sheet && sheet.isChanged));
  }
}

/** From the current sentence on. It leaves out any that has an answer, or marks that are not saved yet. */
function blankRestOfParagraph() {
  const paragraph = [...current.parentElement.querySelectorAll("[data-sentence]")];
  const isOpen = (sheet) => !sheet.base && !sheet.excluded && !sheet.isChanged && !sheet.conflicts.length;
  const sheets = paragraph.slice(paragraph.indexOf(current)).map(sheetOf).filter(isOpen);
  if (sheets.length > ASK_ABOVE && !confirm(`Mark ${sheets.length} sentences as “no definition”?`)) return;
  for (const sheet of sheets) sheet.save(EMPTY, { ...editor.circumstances, unless_answered: true });
  visited.push(...sheets);
  toast(`Marked ${sheets.length} ${sheets.length === 1 ? "sentence" : "sentences"} as “no definition”.`);
  select(paragraph.at(-1));
  const next = neighbour(1);
  if (next && editor.sheet) open(next);
  else if (next) next.focus();
  else editor.screen.close();
}

text.addEventListener("focusin", ({ target }) => target.matches("[data-sentence]") && !editor?.sheet && select(target));
text.addEventListener("click", ({ target }) => {
  const node = target.closest("[data-sentence]");
  // Selecting text to copy it is not a click.
  if (node && getSelection().isCollapsed) open(node);
});

document.addEventListener("keydown", (event) => {
  if (!isShortcut(event) || document.querySelector("dialog[open]")) return;
  const key = keyOf(event);
  const step = STEPS[key] ?? (text.contains(event.target) ? STEPS_IN_TEXT[key] : 0);
  const isChosen = current.classList.contains("current");
  if (step && editor?.sheet) open(neighbour(step) ?? current);
  else if (step) ((isChosen && neighbour(step)) || current).focus();
  else if (key === "Enter" && !event.repeat) open(current);
  else if (key === "c" && isChosen) threadsLink.click();
  else if (key === "r" && editor && isChosen && !event.repeat) blankRestOfParagraph();
  else return;
  event.preventDefault();
});

function openNamed() {
  const named = /^#s\d+$/.test(location.hash) && text.querySelector(location.hash);
  if (named) open(named);
}

current.tabIndex = 0;
if (editor) {
  editor.desk.take(JSON.parse(document.getElementById("cards").textContent));
  dock.querySelector("[data-blanks]").onclick = blankRestOfParagraph;
  dock.querySelector("[data-undocks]").onclick = editor.screen.close;
  outbox.addEventListener("change", markStates);
  outbox.addEventListener("sent", ({ detail: { entry } }) => {
    const sheet = editor.desk.get(entry.sentence);
    if (!sheet || !nodeOf(sheet)) return;
    if (entry.kind === "flag") nodeOf(sheet).classList.add("flagged");
    else redraw(sheet);
  });
  addEventListener("beforeunload", (event) => sentences().some((node) => sheetOf(node).isChanged) && event.preventDefault());
  markStates();
}
addEventListener("hashchange", openNamed);
// The browser gives the focus to the address's sentence when the page has loaded.
addEventListener("load", () => editor?.sheet && editor.focus());
openNamed();
