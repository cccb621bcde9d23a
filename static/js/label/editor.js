// The span editor of every screen that changes labels, on the markup of labels/editor.html.
//
// Its screen says what comes next, through done(sheet), skip(sheet), back(), replaced(sheets) and, if the
// editor can be closed, close().

import { isShortcut, keyOf } from "../keys.js";
import { typeset } from "../math.js";
import { toast } from "../toast.js";
import { mark, remove, spanAt, spanById } from "./answer.js";
import { Canvas, handleOfDigit } from "./canvas.js";
import { ANYWHERE, HANDLING, KEYS, MARKING, REPEATING } from "./commands.js";
import { partsOf } from "../dom.js";
import { outbox } from "../outbox.js";
import { choiceNodes, conflictChoice, pairItems, stateLine } from "./panels.js";
import { followPointer } from "./pointer.js";
import { Desk } from "./sheet.js";
import { textOf, tokenNodes } from "./words.js";

// A longer pause is a break, and not time spent on the sentence.
const LONGEST_PAUSE_SECONDS = 60;

export class Editor {
  desk = new Desk();
  sheet = null;
  /** The boundary that the arrows move, and the choice that the digits make. */
  handle = null;
  choice = null;
  // The span just marked, which the cursor has already left.
  #markedId = null;
  #isBusy = false;
  #lastActive = performance.now();

  constructor(screen) {
    this.screen = screen;
    this.root = document.getElementById("editor");
    this.parts = partsOf(this.root);
    this.canvas = new Canvas(this.parts.sentence);
    followPointer(this);
    document.addEventListener("keydown", (event) => this.#press(event));
    document.addEventListener("pointerdown", () => this.#countTime());
    document.addEventListener("click", ({ target }) => {
      const control = target.closest("[data-command]");
      if (!control) return;
      control.closest("details")?.removeAttribute("open");
      // Otherwise Enter would press this button again.
      this.focus();
      this.run(control.dataset.command, { stay: true });
    });
    outbox.addEventListener("sent", (event) => this.#hear(event));
  }

  get canMark() {
    return Boolean(this.sheet) && !this.#isBusy && !this.sheet.excluded && !this.sheet.mustChoose;
  }

  /** The span that a command is about. */
  get span() {
    const { answer, selection } = this.sheet;
    return spanById(answer, this.handle?.id ?? this.#markedId) ?? spanAt(answer, selection.cursor);
  }

  get secondsIdle() {
    return (performance.now() - this.#lastActive) / 1000;
  }

  /** Put a sheet on the screen, or with null take the editor off it. */
  show(sheet) {
    this.#countTime();
    if (sheet !== this.sheet) this.sheet?.leave();
    Object.assign(this, { sheet, handle: null, choice: null });
    this.#markedId = null;
    this.root.hidden = !sheet;
    if (!sheet) return delete this.root.dataset.sentenceId;
    this.root.dataset.sentenceId = sheet.card.id;
    this.root.classList.add("untouched");
    this.canvas.show(sheet.card);
    this.draw();
    this.focus();
    this.canvas.reveal(0);
  }

  focus() {
    if (!document.querySelector("dialog[open]")) this.parts.sentence.focus({ preventScroll: true });
  }

  draw() {
    const { sheet, parts } = this;
    if (!sheet) return;
    for (const side of ["before", "after"]) {
      const neighbour = !sheet.card.collection && this.desk.get(sheet.card[side]);
      parts[side].replaceChildren(...(neighbour ? tokenNodes(neighbour.card) : []));
    }
    const choice = this.#openChoice();
    parts.choice.replaceChildren(...(choice ? choiceNodes(choice) : []));
    parts.pairs.replaceChildren(...(choice ? [] : pairItems(sheet, (group) => this.#removePair(group))));
    parts.state.replaceChildren(...stateLine(sheet));
    parts.exclude.textContent = sheet.excluded ? "A sentence after all" : "Not a sentence";
    this.root.dataset.state = sheet.excluded ? "excluded" : sheet.mustChoose ? "conflict" : sheet.isPending ? "pending" : "ready";
    this.canvas.draw(sheet.answer, sheet.selection.range, this.handle);
    typeset(this.root);
  }

  #openChoice() {
    if (!this.sheet.mustChoose) return this.choice;
    return conflictChoice(this.sheet, (labels) => {
      this.sheet.choose(labels);
      this.selected();
    });
  }

  #removePair(group) {
    if (this.canMark) this.change(remove(this.sheet.answer, group.map(({ id }) => id)));
  }

  /** Show the selection, and let go of any boundary or choice. */
  selected(handle = null) {
    Object.assign(this, { handle, choice: null });
    this.#markedId = null;
    this.root.classList.remove("untouched");
    this.draw();
    this.focus();
    const { card, selection } = this.sheet;
    const label = this.span ? `, ${this.span.label}` : "";
    this.parts.spoken.textContent = handle
      ? `${handle.side ? "End" : "Start"} of ${textOf(card, this.span.pieces[handle.piece])}${label}`
      : textOf(card, selection.range) + label;
  }

  moveCursor(token, extend = false) {
    this.sheet.selection.moveTo(token, extend);
    this.selected();
    this.canvas.reveal(this.sheet.selection.cursor);
  }

  change(answer, handle = null) {
    this.sheet.change(answer);
    this.selected(handle);
  }

  /** The cursor moves on to the next word, unless the span is to `stay` selected for the buttons. */
  mark(label, { stay = false } = {}) {
    const { answer, selection } = this.sheet;
    const { range } = selection;
    this.change(mark(answer, range, label));
    if (!stay) this.moveCursor(range[1]);
    const covers = ([start, end]) => start <= range[0] && range[0] < end;
    this.#markedId = this.sheet.answer.spans.find((span) => span.label === label && span.pieces.some(covers)).id;
    this.parts.spoken.textContent = `Marked ${textOf(this.sheet.card, range)} as ${label}`;
  }

  offer(choice) {
    this.choice = choice;
    this.draw();
  }

  setBusy(isBusy) {
    this.#isBusy = isBusy;
    this.root.ariaBusy = String(isBusy);
  }

  /** What every save says about the screen that it was made on. */
  get circumstances() {
    return { guidelines_version: Number(this.root.dataset.guidelines), queue_reason: this.screen.reasonFor?.(this.sheet) ?? "" };
  }

  save(answer) {
    const { sheet } = this;
    sheet.save(answer, this.circumstances);
    this.screen.done(sheet);
  }

  /** `how` has `extend` if Shift is down, and `stay` for a button, which leaves the selection where it is. */
  run(name, how) {
    if (this.#isBusy) return;
    if (name in ANYWHERE) ANYWHERE[name](this);
    else if (!this.sheet) return;
    else if (name in HANDLING) HANDLING[name](this);
    else if (this.canMark) MARKING[name](this, how);
    else if (this.sheet.excluded && name === "save") this.screen.done(this.sheet);
    else toast(this.sheet.excluded ? "This is marked as not a sentence. Take that back to label it." : "Take one of the versions first.");
  }

  #press(event) {
    if (!isShortcut(event)) return;
    const key = keyOf(event);
    const name = (event.shiftKey && KEYS[`+${key}`]) || KEYS[key];
    const dialog = document.querySelector("dialog[open]");
    if (dialog && !(dialog.id === "guidelines" && name === "guidelines")) return;
    // An identifier's note has a key of the same letter.
    if (name === "guidelines" && document.querySelector("[role=tooltip]:popover-open a")) return;
    const isDigit = /^\d$/.test(key);
    if (!(name || isDigit) || (!this.sheet && !(name in ANYWHERE))) return;
    event.preventDefault();
    this.#countTime();
    if (event.repeat && !REPEATING.has(name)) return;
    if (isDigit) this.#pressDigit(key);
    else this.run(name, { extend: event.shiftKey });
  }

  #pressDigit(digit) {
    const choice = this.#openChoice();
    if (choice) choice.options[digit - 1]?.take();
    else if (this.canMark) this.selected(handleOfDigit(this.sheet.answer, digit) ?? null);
  }

  #countTime() {
    if (this.sheet) this.sheet.seconds += Math.min(LONGEST_PAUSE_SECONDS, this.secondsIdle);
    this.#lastActive = performance.now();
  }

  /** A conflict is shown at once, if it is about a save from this page's screen and no later one follows. */
  #hear(event) {
    const { entry, reply } = event.detail;
    if (entry.kind !== "save" || this.desk.get(entry.sentence)?.base?.id !== entry.body.id) return;
    if (reply.extra) toast("That sentence had its answers already, so yours is kept as an extra one.");
    if (!reply.conflict) return;
    event.preventDefault();
    this.screen.replaced(this.desk.replace(reply, this.sheet));
  }
}
