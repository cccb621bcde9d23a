// The field in which a meaning is typed or mended, and Wikidata is searched.

import { element } from "../dom.js";
import { definientiaOf, newDefiniens, withItem, wordingOf } from "./rows.js";
import { qidIn } from "./wikidata.js";

const SHORTEST_QUERY = 2;
const LABELS = { new: "Another meaning", mend: "Mend the words", link: "Link a Wikidata item" };

export class Entry {
  /** "new" makes a definiens; "mend" changes the chosen one's words, and "link" its item. */
  mode = "new";
  #items = [];
  #active = -1;
  // Wikidata has said that the pasted item does not exist.
  #isUnknown = false;

  constructor(parts, { desk, wikidata, evidence, leave }) {
    Object.assign(this, { parts, desk, wikidata, evidence, leave, field: parts.field });
    this.field.addEventListener("input", () => this.#typed());
    this.field.addEventListener("keydown", (event) => this.#press(event));
    parts.entry.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit(event.submitter === parts.entryAdd);
    });
    parts.items.addEventListener("click", (event) => {
      const option = event.target.closest("[role=option]");
      if (!option) return;
      this.#active = [...parts.items.children].indexOf(option);
      // On a row that has meanings, the buttons still have to say whether it replaces them.
      if (this.mode === "link" || !definientiaOf(desk.row).length) this.submit(false);
      else this.draw();
    });
  }

  get hasText() {
    return this.field.value.trim() !== "";
  }

  /** `proposed` is an item to offer at once. */
  open(mode, text = "", proposed = null) {
    this.mode = mode;
    this.field.value = text;
    this.field.focus();
    if (mode === "link") this.field.select();
    else this.field.setSelectionRange(text.length, text.length);
    this.#typed(proposed);
  }

  openFor(mode, proposed) {
    const { definiens } = this.desk;
    if (definiens) this.open(mode, mode === "mend" ? definiens.text : wordingOf(definiens), proposed);
    else this.open("new");
  }

  reset() {
    this.mode = "new";
    this.field.value = "";
    this.#typed();
  }

  #typed(proposed = null) {
    const query = this.field.value.trim();
    const isSearch = this.mode !== "mend" && query.length >= SHORTEST_QUERY;
    this.wikidata.cancel();
    this.#isUnknown = false;
    this.#offer(proposed ? [proposed] : [], isSearch ? "Searching Wikidata…" : "");
    if (!isSearch) return;
    this.wikidata.search(query, ({ items, notice, failed }) => {
      this.#isUnknown = !items.length && !failed;
      const listed = proposed ? [proposed, ...items.filter(({ qid }) => qid !== proposed.qid)] : items;
      this.#offer(listed, notice || (listed.length ? "" : "Wikidata has no item of that name."));
    });
  }

  #offer(items, notice) {
    this.#items = items;
    this.#active = items.length && (this.mode === "link" || qidIn(this.field.value)) ? 0 : -1;
    this.parts.searchNotice.textContent = notice;
    this.draw();
  }

  #press(event) {
    if (event.isComposing) return;
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) {
      this.#active = Math.max(-1, Math.min(this.#items.length - 1, this.#active + by));
      this.draw();
      this.parts.items.children[this.#active]?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") {
      this.submit(event.shiftKey);
    } else if (event.key === "Escape") {
      this.#close();
    } else {
      return;
    }
    event.preventDefault();
  }

  #close() {
    this.reset();
    this.leave();
  }

  /** Words that stand in the evidence are located there by themselves. */
  #written(text, before = newDefiniens({})) {
    const place = before.evidence === "inferred" ? null : this.evidence.placeOfWords(text);
    return { ...before, text, ...(place && { place, evidence: "located" }) };
  }

  submit(adding) {
    const { desk } = this;
    if (desk.isBusy) return;
    const text = this.field.value.trim().replace(/\s+/g, " ");
    const qid = this.mode === "mend" ? "" : qidIn(text);
    if (qid && this.#isUnknown) return;
    const item = this.#items[this.#active] ?? (qid ? (this.wikidata.items.get(qid) ?? { qid, label: "" }) : null);
    if (this.mode === "link" && desk.definiens) {
      if (!item) return;
      desk.replace(withItem(desk.definiens, item));
    } else if (this.mode === "mend" && desk.definiens) {
      desk.replace(text || desk.definiens.wikidata ? this.#written(text, desk.definiens) : null);
    } else if (item) {
      desk.take(withItem(this.#written(item.label), item), adding);
    } else if (text) {
      desk.take(this.#written(text), adding);
    }
    this.#close();
  }

  #option(item, index) {
    const aliases = item.aliases.length ? element("span", "aliases", `also ${item.aliases.slice(0, 6).join(", ")}`) : "";
    const name = element("span", "", element("strong", "", item.label), " ", element("span", "muted", item.qid));
    const option = element("li", "", name, element("span", "muted", item.description), aliases);
    return Object.assign(option, { id: `gold-item-${index}`, role: "option", ariaSelected: index === this.#active });
  }

  draw() {
    const { parts, field, mode } = this;
    const hasMeanings = definientiaOf(this.desk.row).length > 0;
    parts.entryLabel.textContent = LABELS[mode];
    parts.entryLabel.classList.toggle("unseen", mode === "new");
    parts.entryButtons.hidden = !this.hasText;
    parts.entryUse.firstChild.textContent = { new: hasMeanings ? "Replace" : "Use", mend: "Save", link: "Link" }[mode];
    parts.entryAdd.hidden = mode !== "new" || !hasMeanings;
    parts.items.replaceChildren(...this.#items.map((item, index) => this.#option(item, index)));
    parts.items.hidden = !this.#items.length;
    field.ariaExpanded = this.#items.length > 0;
    if (this.#active < 0) field.removeAttribute("aria-activedescendant");
    else field.setAttribute("aria-activedescendant", `gold-item-${this.#active}`);
  }
}
