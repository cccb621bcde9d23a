// The cursor and the tokens selected with it.

import { contains, same, size } from "./answer.js";

const isStop = (word) => /^[.,;:!?…]+$/.test(word);

export class Selection {
  anchor = 0;
  cursor = 0;
  // The selections that this one has grown from.
  #smaller = [];

  constructor(words) {
    this.words = words;
  }

  get range() {
    return [Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor) + 1];
  }

  /** The last token but for the closing punctuation, which no span wants. */
  get lastWord() {
    return Math.max(0, this.words.findLastIndex((word) => !isStop(word)));
  }

  moveTo(token, extend = false) {
    this.cursor = Math.max(0, Math.min(this.words.length - 1, token));
    if (!extend) this.anchor = this.cursor;
    this.#smaller = [];
  }

  select([start, end]) {
    this.moveTo(start);
    this.moveTo(end - 1, true);
  }

  /** Grow to the smallest phrase around the selection. Without a parse, the next punctuation ends one. */
  grow(phrases, isParsed) {
    const { range } = this;
    const stop = this.words.findIndex((word, index) => index > range[1] && isStop(word));
    const guessed = isParsed || stop < 0 ? [] : [[range[0], stop]];
    const toTheEnd = [[range[0], this.lastWord + 1], [0, this.lastWord + 1]];
    const larger = [...phrases, ...guessed, ...toTheEnd].filter((phrase) => contains(phrase, range) && !same(phrase, range));
    if (!larger.length) return;
    const [start, end] = larger.sort((a, b) => size(a) - size(b) || b[0] - a[0])[0];
    this.#smaller.push([this.anchor, this.cursor]);
    [this.anchor, this.cursor] = [start, end - 1];
  }

  shrink() {
    if (this.#smaller.length) [this.anchor, this.cursor] = this.#smaller.pop();
  }
}
