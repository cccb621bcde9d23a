// The Label screen: sentences from the queue, fetched ahead, and the trail of those already seen.

import { requestJson } from "../http.js";
import { toast } from "../toast.js";
import { Editor } from "./editor.js";
import { Frame, guardMarks } from "./frame.js";
import { outbox } from "../outbox.js";

// The one on the screen among them.
const SENTENCES_HELD = 6;
// With fewer than these to come, a step fetches more.
const FEWEST_AHEAD = 3;
const LONGEST_TRAIL = 200;
const EAGER_MS = 1500;
const PATIENT_MS = 20_000;
// After this the page stops renewing its claims, and the sentences go back to the others.
const AWAY_SECONDS = 300;
// The outbox also holds flags, and the Gold screen's edits, which name no sentence.
const ENDS_SENTENCE = ["save", "skip", "exclude"];

const root = document.getElementById("label");
const frame = new Frame(root);
const { parts } = frame;
const counted = new Set();
let trail = [];
// The place in the trail of the sheet on the screen; its length while there is none.
let position = 0;
let ahead = [];
// By sentence: the server sends a held card again only if its edition has changed.
let editions = {};
// The version of the model that suggests now, as the last save was told.
let suggester = null;
// By the wall clock, which goes on while the machine sleeps.
let renewedAt = 0;
let isFetching = false;
let mustFetchAgain = false;
let waits = 0;
let timer;

const editor = new Editor({
  done(sheet) {
    if (sheet.isSent && !sheet.card.answer) counted.add(sheet.card.id);
    goTo(position + 1);
  },
  skip(sheet) {
    if (!sheet.base && !sheet.skipped) outbox.add("skip", sheet.card);
    sheet.skipped = !sheet.base;
    goTo(position + 1);
  },
  back() {
    if (position === 0) return toast("Nothing more to undo here. Earlier sentences are under My answers.");
    trail[position - 1].reopen();
    goTo(position - 1);
  },
  replaced(sheets) {
    const stays = (sheet) => !sheets.some((successor) => successor.overlaps(sheet));
    const seen = trail.slice(0, position).filter(stays);
    trail = [...seen, ...sheets, ...trail.slice(position).filter(stays)];
    ahead = ahead.filter(stays);
    goTo(seen.length);
  },
  reasonFor: (sheet) => sheet.card.reason,
});

function goTo(place) {
  const forgotten = Math.max(0, place - LONGEST_TRAIL);
  for (const sheet of trail.splice(0, forgotten)) editor.desk.delete(sheet.card.id);
  position = place - forgotten;
  waits = 0;
  showCurrent();
  // After a break, others may have taken what is ahead.
  const wasAway = Date.now() - renewedAt > AWAY_SECONDS * 1000;
  if (wasAway || ahead.length < FEWEST_AHEAD || editor.sheet.isPending || ahead.some(isOutdated)) fetchAhead();
}

function isOutdated({ isPending, card }) {
  return isPending || Boolean(suggester !== null && card.suggestion && card.suggestion.version !== suggester);
}

function showCurrent() {
  if (position === trail.length && ahead.length) trail.push(ahead.shift());
  const sheet = trail[position] ?? null;
  editor.show(sheet);
  frame.showNotice(sheet ? null : "loading", position > 0);
  const done = Number(root.dataset.done) + counted.size;
  const total = Math.max(Number(root.dataset.total), done + ahead.length + (sheet && !sheet.base ? 1 : 0));
  frame.showPlace(sheet, { number: done, total });
}

function showEnd({ skipped = 0, held = 0 }) {
  // The server does not know yet of skips that are still in the outbox.
  frame.showNotice(outbox.waiting.length ? "loading" : "end", position > 0);
  parts.unskip.hidden = !skipped;
  parts.skipped.textContent = skipped;
  parts.heldLine.hidden = !held;
  parts.held.textContent = held;
}

/** Renew the claims, and fetch the cards that are new or have changed, as they do under a new model. */
async function fetchAhead() {
  mustFetchAgain = isFetching;
  if (isFetching) return;
  isFetching = true;
  clearTimeout(timer);
  const ids = (sheets) => sheets.map((sheet) => sheet.card.id);
  const held = [...trail.slice(position).filter((sheet) => !sheet.isDone), ...ahead].slice(0, SENTENCES_HELD);
  // A sheet that was in use when its suggestion came has turned that card down.
  const editionOf = (sheet) => (sheet.isPending ? "" : (editions[sheet.card.id] ?? ""));
  const unsent = outbox.entries.filter(({ kind }) => ENDS_SENTENCE.includes(kind));
  const done = [...unsent.map((entry) => entry.sentence), ...ids(trail)];
  const wanted = { count: SENTENCES_HELD, held: ids(held), editions: held.map(editionOf), done };
  try {
    take(await requestJson(root.dataset.next, wanted));
  } catch (error) {
    if (!("status" in error)) throw error;
    if (!editor.sheet) frame.showTrouble(error, position > 0);
  } finally {
    isFetching = false;
  }
  if (mustFetchAgain) fetchAhead();
  else schedule();
}

function take(reply) {
  const { sheet } = editor;
  const before = sheet && JSON.stringify(sheet.card);
  editor.desk.take(reply.cards, sheet);
  ({ editions } = reply);
  renewedAt = Date.now();
  // A reply that was overtaken by a split or a join still names the old sentence.
  const isNew = (candidate) => !trail.some((seen) => seen.overlaps(candidate));
  ahead = reply.sentences.map((id) => editor.desk.get(id)).filter(isNew);
  if (sheet) return before === JSON.stringify(sheet.card) || editor.draw();
  showCurrent();
  if (!editor.sheet && !reply.sentences.length) showEnd(reply);
}

function schedule() {
  const isWaiting = !editor.sheet || editor.sheet.isPending;
  const delay = isWaiting ? Math.min(PATIENT_MS, EAGER_MS * 1.2 ** waits++) : PATIENT_MS;
  timer = setTimeout(() => (document.hidden || editor.secondsIdle > AWAY_SECONDS ? schedule() : fetchAhead()), delay);
}

// Another window may have answered what this one holds.
addEventListener("focus", fetchAhead);
document.addEventListener("visibilitychange", () => document.hidden || fetchAhead());
outbox.addEventListener("sent", ({ detail: { entry, reply } }) => {
  const known = suggester;
  // The outbox also sends what was left from other projects.
  if (editor.desk.has(entry.sentence)) suggester = reply.suggester ?? suggester;
  if (editor.sheet ? suggester !== known && ahead.some(isOutdated) : !outbox.waiting.length) fetchAhead();
});
guardMarks(() => trail);
goTo(0);
