// The evidence sentences of the chosen identifier, and selecting words in them, by pointer or by keys.

import { element, link } from "../dom.js";
import { lightUp, litFormula } from "./formula.js";
import { keepInView } from "./panels.js";
import { definientiaOf, newDefiniens, suggestionOf, wordingOf } from "./rows.js";

const covers = (place, token) => place && place[0] < token.end && token.start < place[1];
const textOf = (tokens) => tokens.map((token, index) => (index ? token.gap : "") + token.text).join("");
const stretchOf = (tokens) => [tokens[0].start, tokens.at(-1).end];

export class Evidence {
  /** While words are being selected: the number of their sentence, and the tokens where they begin and end. */
  selection = null;
  #pointed = null;
  #shown = "";
  #isDragging = false;
  #typesetting = [];

  constructor(root, desk, onSelect) {
    Object.assign(this, { root, desk, onSelect });
    root.addEventListener("pointerdown", (event) => event.pointerType === "mouse" && !event.button && this.#press(event));
    root.addEventListener("pointerover", (event) => this.#isDragging && this.#reach(event.target));
    addEventListener("pointerup", () => (this.#isDragging = false));
    // A finger's drag scrolls, so it taps the first word and then the last.
    root.addEventListener("click", (event) => event.pointerType !== "mouse" && this.#press(event, true));
  }

  get #numbers() {
    return this.desk.row?.evidence.map(({ sentence }) => sentence) ?? [];
  }

  #tokens(number) {
    return this.desk.sheet.sentences[number].tokens;
  }

  get #selected() {
    if (!this.selection) return [];
    const { sentence, anchor, head } = this.selection;
    return this.#tokens(sentence).slice(Math.min(anchor, head), Math.max(anchor, head) + 1);
  }

  get selectedDefiniens() {
    const tokens = this.#selected;
    return tokens.length ? newDefiniens({ text: textOf(tokens), evidence: "located", place: stretchOf(tokens) }) : null;
  }

  /** Where typed words stand, in a sentence that mentions the identifier or holds the formula. */
  placeOfWords(words) {
    const wanted = words.toLowerCase();
    for (const { sentence, mentions } of this.desk.row.evidence) {
      const tokens = mentions.length || this.desk.sheet.sentences[sentence].home ? this.#tokens(sentence) : [];
      for (let first = 0; first < tokens.length; first += 1) {
        for (let last = first; last < tokens.length; last += 1) {
          const stretch = tokens.slice(first, last + 1);
          const text = textOf(stretch).toLowerCase();
          if (text === wanted) return stretchOf(stretch);
          if (!wanted.startsWith(text)) break;
        }
      }
    }
    return null;
  }

  /** Imported definientia do not say where they stand. */
  placeOf(definiens) {
    return definiens.place ?? (definiens.evidence === "unrecorded" ? this.placeOfWords(wordingOf(definiens)) : null);
  }

  /** The wiki link that a place ends in. The last word of a noun phrase is what it is about. */
  linkAt(place) {
    const tokens = Object.values(this.desk.sheet.sentences).flatMap((sentence) => sentence.tokens);
    return tokens.findLast((token) => covers(place, token))?.link ?? "";
  }

  #select(selection) {
    this.selection = selection;
    this.#mark();
    this.onSelect();
  }

  clear() {
    if (this.selection) this.#select(null);
  }

  #at(node) {
    const token = node.closest("[data-token]");
    return token && { sentence: Number(token.closest("p").dataset.number), token: Number(token.dataset.token) };
  }

  #press(event, isTap = false) {
    const at = this.#at(event.target);
    if (!at || !this.desk.sheet.editable || this.desk.isBusy) return;
    event.preventDefault();
    this.#isDragging = !isTap;
    const { sentence, anchor, head } = this.selection ?? {};
    const extending = sentence === at.sentence && (isTap ? anchor === head : event.shiftKey);
    this.#select({ sentence: at.sentence, anchor: extending ? anchor : at.token, head: at.token });
  }

  #reach(node) {
    const at = this.#at(node);
    if (at?.sentence === this.selection?.sentence && at) this.#select({ ...this.selection, head: at.token });
  }

  /** Begin on the chosen or suggested wording, else on the identifier's mention nearest to the formula. */
  begin() {
    const { row } = this.desk;
    const definiens = this.desk.definiens ?? row.candidates[0]?.definiens;
    const place = definiens && this.placeOf(definiens);
    for (const sentence of this.#numbers) {
      const anchor = this.#tokens(sentence).findIndex((token) => covers(place, token));
      const head = this.#tokens(sentence).findLastIndex((token) => covers(place, token));
      if (anchor >= 0) return this.#moveTo({ sentence, anchor, head });
    }
    const home = this.#numbers.find((number) => this.desk.sheet.sentences[number].home);
    const distance = ({ sentence, mentions }) => Math.abs(sentence - home) + (mentions.length ? 0 : 1e6);
    const [nearest] = row.evidence.toSorted((a, b) => distance(a) - distance(b));
    if (nearest) this.#enter(nearest.sentence);
  }

  #enter(sentence) {
    const token = this.desk.row.evidence.find((each) => each.sentence === sentence).mentions[0] ?? 0;
    this.#moveTo({ sentence, anchor: token, head: token });
  }

  #moveTo(selection) {
    this.#select(selection);
    this.root.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }

  /** One word on or back; `extending` keeps the other end where it is. */
  step(by, extending) {
    const { sentence, anchor, head } = this.selection;
    const from = extending ? head : by > 0 ? Math.max(anchor, head) : Math.min(anchor, head);
    const to = Math.max(0, Math.min(this.#tokens(sentence).length - 1, from + by));
    this.#moveTo({ sentence, anchor: extending ? anchor : to, head: to });
  }

  stepSentence(by) {
    const next = this.#numbers[this.#numbers.indexOf(this.selection.sentence) + by];
    if (next !== undefined) this.#enter(next);
  }

  /** Show where a candidate stands, while it is pointed at. */
  point(place) {
    this.#pointed = place;
    this.#mark();
    if (place) keepInView(this.root, this.root.querySelector(".pointed"));
  }

  #sentence({ sentence, mentions }, index) {
    const { tokens, home, id } = this.desk.sheet.sentences[sentence];
    const follows = this.#numbers[index - 1] === sentence - 1;
    const node = element("p", [home && "home", index && !follows && "apart", !home && !mentions.length && "aside"].filter(Boolean).join(" "));
    node.dataset.number = sentence;
    tokens.forEach((token, number) => {
      const word = element("span", mentions.includes(number) && !token.pieces ? "mention" : "");
      word.dataset.token = number;
      // The server has escaped the text.
      word.innerHTML = token.html;
      if (token.pieces) this.#typesetting.push(litFormula(token.pieces).then((formula) => word.replaceChildren(formula)));
      if (token.link) word.title = `Links to “${token.link}”`;
      node.append(element("span", "", token.gap), word);
    });
    const source = link(this.desk.sheet.urls.document.replace(/\d+\/$/, `${id}/`), "↗");
    node.append(" ", Object.assign(source, { className: "source", ariaLabel: "Open in the document", tabIndex: -1 }));
    return node;
  }

  #mark() {
    const { row } = this.desk;
    const selected = this.#selected;
    const places = {
      decided: definientiaOf(row).map((each) => this.placeOf(each)),
      suggested: [suggestionOf(row)?.definiens.place],
      pointed: [this.#pointed],
      selected: [selected.length ? stretchOf(selected) : null],
    };
    for (const sentence of this.root.children) {
      const tokens = this.#tokens(sentence.dataset.number);
      for (const word of sentence.querySelectorAll("[data-token]")) {
        const number = Number(word.dataset.token);
        for (const [name, ranges] of Object.entries(places)) {
          const holding = ranges.filter((place) => covers(place, tokens[number]));
          word.classList.toggle(name, holding.length > 0);
          word.previousSibling.classList.toggle(name, number > 0 && holding.some((place) => covers(place, tokens[number - 1])));
        }
      }
    }
  }

  draw(isNewSheet) {
    const { row } = this.desk;
    const isOther = isNewSheet || row?.identifier !== this.#shown;
    if (!isOther) return this.#mark();
    this.#shown = row?.identifier;
    this.#pointed = null;
    this.root.replaceChildren(...(row?.evidence ?? []).map((each, index) => this.#sentence(each, index)));
    this.#select(null);
    Promise.all(this.#typesetting.splice(0)).then(() => {
      lightUp(this.root, this.desk.identifier);
      keepInView(this.root, this.root.querySelector(".decided, .suggested") ?? this.root.querySelector(".home"));
    });
  }
}
