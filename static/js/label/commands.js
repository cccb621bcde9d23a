// What the editor's keys and buttons do. A button names its command in data-command.

import { toast } from "../toast.js";
import { EMPTY, addPiece, clear, moveEdge, overlap, remove, spanById } from "./answer.js";
import { askForNote, toggleGuidelines } from "./dialogs.js";
import { outbox } from "../outbox.js";
import { linkChoice } from "./panels.js";
import { joinSentences, splitSentence, splitWord } from "./reshaping.js";

/** By key; "+" stands for Shift, which is ignored where it has no command of its own. */
export const KEYS = {
  ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down", Home: "first", End: "last",
  e: "grow", "+e": "shrink", t: "term", d: "definition", o: "clear", Backspace: "remove", Delete: "remove",
  l: "link", p: "piece", "+p": "termPiece", Enter: "save", n: "none", u: "undo", s: "skip", f: "flag",
  g: "guidelines", b: "split", m: "joinNext", "+m": "joinPrevious", w: "splitWord", x: "exclude", Escape: "cancel",
};
/** A key that is held down repeats only these, and so cannot send a run of sentences. */
export const REPEATING = new Set(["left", "right", "up", "down"]);

function step(editor, by, extend) {
  const { sheet, handle } = editor;
  if (!handle) {
    const { cursor, range } = sheet.selection;
    // Leaving a selection starts from its end on that side.
    return editor.moveCursor(extend ? cursor + by : (by < 0 ? range[0] - 1 : range[1]), extend);
  }
  const at = spanById(sheet.answer, handle.id).pieces[handle.piece][handle.side];
  editor.change(moveEdge(sheet.answer, handle, at + by, sheet.words.length), handle);
}

function line(editor, by, extend) {
  editor.moveCursor(editor.canvas.tokenOnNextLine(editor.sheet.selection.cursor, by), extend);
}

function piece(editor, label) {
  const changed = addPiece(editor.sheet.answer, editor.sheet.selection.range, label);
  if (changed) editor.change(changed);
  else toast("Mark the first piece as a term or a definition, then add the others.");
}

function link(editor) {
  const { sheet, span } = editor;
  if (!span) return toast("Put the cursor on the term or definition to link.");
  const neighbours = [sheet.card.before, sheet.card.after].map((id) => editor.desk.get(id));
  const choice = linkChoice(sheet, span, neighbours, (answer) => editor.change(answer));
  if (choice.options.length > 1) editor.offer(choice);
  else if (choice.options.length) choice.options[0].take();
  else toast("Mark the other half first: here, or in the sentence before or after.");
}

/** These need a sentence that can be marked: not an excluded one, nor one with an open conflict. */
export const MARKING = {
  left: (editor, { extend }) => step(editor, -1, extend),
  right: (editor, { extend }) => step(editor, 1, extend),
  up: (editor, { extend }) => line(editor, -1, extend),
  down: (editor, { extend }) => line(editor, 1, extend),
  first: (editor, { extend }) => editor.moveCursor(0, extend),
  last: (editor, { extend }) => editor.moveCursor(editor.sheet.selection.lastWord, extend),
  grow(editor) {
    const { selection, card, answer } = editor.sheet;
    const marked = answer.spans.flatMap((span) => span.pieces);
    // A definition does not reach back over the term before it.
    const behind = marked.filter(([, end]) => end <= selection.range[0]);
    const phrases = card.phrases.filter((phrase) => !behind.some((range) => overlap(phrase, range)));
    selection.grow([...phrases, ...marked], card.phrases.length > 0);
    editor.selected();
  },
  shrink(editor) {
    editor.sheet.selection.shrink();
    editor.selected();
  },
  term: (editor, how) => editor.mark("term", how),
  definition: (editor, how) => editor.mark("definition", how),
  clear: (editor) => editor.change(clear(editor.sheet.answer, editor.sheet.selection.range)),
  remove: (editor) => editor.span && editor.change(remove(editor.sheet.answer, [editor.span.id])),
  piece: (editor) => piece(editor, "definition"),
  termPiece: (editor) => piece(editor, "term"),
  link,
  save(editor) {
    const { isPending, base, card, answer, hasChosen } = editor.sheet;
    const isBlank = (isPending || (card.bare && !base)) && !answer.spans.length && !hasChosen;
    if (isBlank) toast(`There is no suggestion${isPending ? " yet" : ""}. Mark the sentence, or choose “No definition”.`);
    else editor.save(answer);
  },
  none: (editor) => editor.save(EMPTY),
  split: (editor) => splitSentence(editor),
  splitWord,
};

/** These need a sentence. */
export const HANDLING = {
  skip: (editor) => editor.screen.skip(editor.sheet),
  async flag(editor) {
    const { card } = editor.sheet;
    const note = await askForNote();
    if (note === null) return;
    outbox.add("flag", card, { note });
    toast("Flagged. The note is shown on the document's page.");
  },
  joinNext: (editor) => joinSentences(editor, "after"),
  joinPrevious: (editor) => joinSentences(editor, "before"),
  exclude(editor) {
    const { sheet } = editor;
    sheet.exclude(!sheet.excluded);
    editor.draw();
    if (sheet.excluded) editor.screen.done(sheet);
  },
  cancel(editor) {
    const { selection } = editor.sheet;
    if (editor.handle || editor.choice || selection.anchor !== selection.cursor) editor.moveCursor(selection.cursor);
    else editor.screen.close?.();
  },
};

export const ANYWHERE = {
  guidelines: toggleGuidelines,
  undo(editor) {
    const { sheet } = editor;
    if (sheet?.canUndo) {
      sheet.undo();
      editor.selected();
    } else if (sheet?.unshape) {
      sheet.unshape();
    } else {
      editor.screen.back();
    }
  },
};
