// The Review screen: a given list of sentences, one after the other.

import { requestJson } from "../http.js";
import { toast } from "../toast.js";
import { Editor } from "./editor.js";
import { Frame, guardMarks } from "./frame.js";

const FETCHED_AHEAD = 6;
const RETRY_MS = 3000;

const frame = new Frame(document.getElementById("review"));
// The sheets fetched so far, then the ids of the rest.
let sheets = [];
const rest = JSON.parse(document.getElementById("listed").textContent);
let position = 0;
let isFetching = false;
let timer;

const editor = new Editor({
  done: () => goTo(position + 1),
  skip(sheet) {
    sheet.skipped = true;
    goTo(position + 1);
  },
  back() {
    if (position === 0) return toast("Nothing more to undo here.");
    sheets[position - 1].reopen();
    goTo(position - 1);
  },
  replaced(successors) {
    const stays = (sheet) => !successors.some((successor) => successor.overlaps(sheet));
    const seen = sheets.slice(0, position).filter(stays);
    sheets = [...seen, ...successors, ...sheets.slice(position).filter(stays)];
    goTo(seen.length);
  },
  reasonFor: () => "review",
});

function goTo(place) {
  position = place;
  showCurrent();
  fetchAhead();
}

function showCurrent() {
  const sheet = sheets[position] ?? null;
  const total = sheets.length + rest.length;
  editor.show(sheet);
  frame.showPlace(sheet, { number: Math.min(position + 1, total), total, done: position });
  frame.showNotice(sheet ? null : rest.length ? "loading" : "end", position > 0);
  if (position === total) frame.parts.leave.focus();
}

async function fetchAhead() {
  const wanted = rest.slice(0, Math.max(0, position + FETCHED_AHEAD - sheets.length));
  if (isFetching || !wanted.length) return;
  isFetching = true;
  clearTimeout(timer);
  try {
    take(wanted, await requestJson(`${frame.root.dataset.cards}?${wanted.map((id) => `sentence=${id}`).join("&")}`));
  } catch (error) {
    if (!("status" in error)) throw error;
    if (!editor.sheet) frame.showTrouble(error, position > 0);
    timer = setTimeout(fetchAhead, RETRY_MS);
    return;
  } finally {
    isFetching = false;
  }
  fetchAhead();
}

function take(wanted, { today, cards }) {
  editor.desk.take(cards, editor.sheet);
  rest.splice(0, wanted.length);
  for (const id of wanted.flatMap((listed) => today[listed] ?? [])) {
    const sheet = editor.desk.get(id);
    // Two listed sentences may have been joined.
    if (!sheets.some((known) => known.overlaps(sheet))) sheets.push(sheet);
  }
  if (editor.sheet) editor.draw();
  else showCurrent();
}

guardMarks(() => sheets);
goTo(0);
