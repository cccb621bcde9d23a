// Splitting and joining from the editor. These need the server at once, so they do not go through the outbox.

import { requestJson } from "../http.js";
import { toast } from "../toast.js";
import { fromWire, toWire } from "./answer.js";
import { askWhereToCut } from "./dialogs.js";
import { outbox } from "../outbox.js";
import { isFormula } from "./words.js";

/** Returns the successors' sheets, which keep the marks that are not saved yet; none if it failed. */
async function reshape(editor, request) {
  const { sheet } = editor;
  const hasDraft = sheet.isChanged || (!sheet.base && sheet.answer.spans.length > 0);
  editor.setBusy(true);
  try {
    await outbox.flush();
    if (outbox.waiting.length) throw new Error("Splitting and joining need the server, and your saves are still waiting for it.");
    const draft = hasDraft ? toWire(sheet.answer) : null;
    const reply = await requestJson(`${sheet.card.url}reshape/`, { ...request, draft, user: outbox.user });
    const successors = editor.desk.replace(reply, sheet);
    reply.drafts?.forEach((labels, index) => successors[index].carry(fromWire(labels, !sheet.isChanged && !sheet.card.draft)));
    successors[0].seconds = sheet.seconds;
    editor.screen.replaced(successors);
    return successors;
  } catch (error) {
    toast(error.message);
    return [];
  } finally {
    editor.setBusy(false);
  }
}

export async function splitSentence(editor, token = editor.sheet.selection.range[0], canUndo = true) {
  const [first, second] = await reshape(editor, { action: "split", token });
  if (first && canUndo) first.unshape = () => reshape(editor, { action: "join", other: second.card.id });
}

/** `side` is "before" or "after". */
export async function joinSentences(editor, side) {
  const { card, words } = editor.sheet;
  if (!card[side]) return toast(`There is no sentence ${side} this one.`);
  const [joined] = await reshape(editor, { action: "join", other: card[side] });
  if (!joined) return;
  const seam = side === "after" ? words.length : joined.words.length - words.length;
  joined.unshape = () => splitSentence(editor, seam, false);
}

export async function splitWord(editor) {
  const { sheet } = editor;
  const token = sheet.selection.cursor;
  const word = sheet.words[token];
  if (isFormula(word)) return toast("A formula is one token, and cannot be split.");
  if ([...word].length < 2) return toast("Put the cursor on the word to split.");
  const head = await askWhereToCut(word);
  if (head === null || editor.sheet !== sheet) return;
  const [successor] = await reshape(editor, { action: "word", token, head });
  successor?.selection.moveTo(token);
  editor.draw();
}
