// One person's work on one sentence: the server's card, the marks so far, and the way back through them.

import { typeset } from "../math.js";
import { EMPTY, fromWire, toWire } from "./answer.js";
import { element } from "../dom.js";
import { outbox } from "../outbox.js";
import { Selection } from "./selection.js";
import { isFormula, tokenNodes, wordsOf } from "./words.js";

const fingerprint = (answer) => JSON.stringify(toWire(answer));

export class Sheet {
  seconds = 0;
  skipped = false;
  isDeciding = false;
  /** Takes back the split or join that made this sentence, if that happened on this page. */
  unshape = null;
  #past = [];
  // The marks as they were loaded or last sent.
  #start;
  #isCarried = false;
  #rejected = null;
  #wasExcludedHere = false;

  constructor(card) {
    this.words = wordsOf(card);
    this.selection = new Selection(this.words);
    this.load(card);
  }

  /** Start again from this card, and from what the outbox still holds for it. */
  load(card) {
    const unsent = outbox.entries.filter((entry) => entry.sentence === card.id);
    const save = unsent.findLast(({ kind, body }) => kind === "save" && !(body.unless_answered && card.answer))?.body;
    this.card = card;
    this.excluded = unsent.findLast(({ kind }) => kind === "exclude")?.body.excluded ?? card.excluded;
    /** The revision that a save replaces: { id, labels }, or null. */
    this.base = save ?? card.answer;
    this.isSent = Boolean(save);
    this.conflicts = card.conflicts.filter(({ id }) => !save?.settles?.includes(id));
    this.hasChosen = false;
    const shown = this.base ?? card.draft ?? card.suggestion;
    this.answer = this.#start = shown ? fromWire(shown.labels, shown === card.suggestion) : EMPTY;
    this.#past = [];
    this.#rejected = null;
  }

  /** Take a newer card, without changing marks that the person has made or is looking at. */
  refresh(card, isOnScreen) {
    const isInUse = this.isSent || this.#isCarried || this.#wasExcludedHere || this.canUndo;
    if (!isInUse && (!isOnScreen || (this.isPending && (card.suggestion || card.answer)))) this.load(card);
    else Object.assign(this.card, { before: card.before, after: card.after, phrases: card.phrases });
  }

  get isPending() {
    return !this.base && !this.card.suggestion && !this.card.draft && !this.card.bare;
  }

  get isChanged() {
    return fingerprint(this.answer) !== fingerprint(this.#start);
  }

  get isDone() {
    return this.isSent || this.skipped || this.excluded;
  }

  get mustChoose() {
    return this.conflicts.length > 0 && !this.hasChosen;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  change(answer) {
    if (JSON.stringify(answer) === JSON.stringify(this.answer)) return;
    this.#past.push({ answer: this.answer, range: this.selection.range, hasChosen: this.hasChosen });
    this.answer = answer;
  }

  /** Start from the marks that were on this sentence's forerunner. */
  carry(answer) {
    this.answer = answer;
    this.#isCarried = answer.spans.length > 0 || Boolean(this.base);
  }

  /** Start afresh from these marks, for a lead's decision on the Curate screen. */
  decideFrom(answer) {
    Object.assign(this, { answer, base: { labels: toWire(answer) }, conflicts: [], isDeciding: true });
    this.#start = answer;
    this.#past = [];
  }

  /** Take one of a conflict's versions. The next save settles the conflict. */
  choose(labels) {
    this.#past.push({ answer: this.answer, range: this.selection.range, hasChosen: false });
    Object.assign(this, { answer: fromWire(labels), hasChosen: true });
  }

  undo() {
    const { answer, range, hasChosen } = this.#past.pop();
    Object.assign(this, { answer, hasChosen });
    this.selection.select(range);
  }

  save(answer, fields) {
    const isNoNews = this.isSent && !this.conflicts.length && fingerprint(answer) === fingerprint(this.#start);
    if (!isNoNews) this.#send(toWire(answer), fields);
    this.#rejected = answer === this.answer ? null : this.answer;
    this.answer = this.#start = fromWire(this.base.labels);
    this.#past = [];
  }

  #send(labels, fields) {
    const id = outbox.add("save", this.card, {
      labels,
      base: this.base?.id ?? null,
      settles: this.hasChosen ? this.conflicts.map((conflict) => conflict.id) : [],
      decides: this.card.decides,
      seconds: Math.round(this.seconds * 10) / 10,
      suggestion: this.base ? null : this.card.suggestion,
      ...fields,
    });
    Object.assign(this, { base: { id, labels }, isSent: true, skipped: false, conflicts: [], seconds: 0, unshape: null });
  }

  /** Undo has led back here: bring back what "no definition" wiped, and take back "not a sentence". */
  reopen() {
    this.answer = this.#rejected ?? this.answer;
    if (this.excluded && this.#wasExcludedHere) this.exclude(false);
  }

  /** Passing through on the way back changes nothing. */
  leave() {
    if (this.answer !== this.#rejected) return;
    this.answer = this.#start;
    this.#rejected = null;
  }

  exclude(excluded) {
    this.excluded = this.#wasExcludedHere = excluded;
    outbox.add("exclude", this.card, { excluded });
  }

  /** Whether both hold some of the same text, as a sentence and its successor do. */
  overlaps(other) {
    const [[document, start, end], [otherDocument, otherStart, otherEnd]] = [this.card.place, other.card.place];
    return document === otherDocument && start < otherEnd && otherStart < end;
  }
}

/** The sheets of a page, by sentence. */
export class Desk extends Map {
  take(cards, onScreen) {
    for (const card of cards) {
      const known = this.get(card.id);
      if (known) known.refresh(card, known === onScreen);
      else this.set(card.id, new Sheet(card));
    }
    // Fetch KaTeX now, so that the first formula does not wait for it.
    const withFormula = !window.katex && cards.find((card) => this.get(card.id).words.some(isFormula));
    if (withFormula) typeset(element("p", "", ...tokenNodes(withFormula)));
  }

  /** The sheets for a reply's sentences, as the server has them now. */
  replace({ cards, sentences }, onScreen) {
    this.take(cards, onScreen);
    return sentences.map((id) => {
      this.get(id).load(cards.find((card) => card.id === id));
      return this.get(id);
    });
  }
}
