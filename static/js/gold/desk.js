// The formula on the screen, the chosen row, and the way of edits to the server.

import { requestJson } from "../http.js";
import { newId, outbox } from "../outbox.js";
import { toast } from "../toast.js";
import { decisionOf, definientiaOf, foresee, isOpen } from "./rows.js";
import { holdKeys } from "./type_ahead.js";

const UNDOABLE = ["decide", "share", "unshare", "add", "complete", "reopen", "revert"];

/** Announces a new "sheet", a "change" to it, being "busy" loading, a "refusal", and the list's "end". */
export class Desk extends EventTarget {
  /** Which of the row's definientia the keys act on. */
  chosen = 0;
  isBusy = false;
  // Tells this page's edits from everybody else's, which alone can conflict with them.
  #page = newId();
  #done = [];
  #refusalsKnown = new Set();

  constructor(sheet, identifier, takeReason) {
    super();
    this.takeReason = takeReason;
    this.#take(sheet, identifier);
    this.#noteRefusals();
    outbox.addEventListener("sent", ({ detail: { entry, reply } }) => {
      if (this.#isHere(entry) && !this.#waiting.length) this.#adopt(reply);
    });
    outbox.addEventListener("change", () => {
      const isNews = this.refused.some((entry) => !this.#refusalsKnown.has(entry.body.id));
      if (isNews && !this.isBusy) this.reload();
    });
  }

  get row() {
    return this.sheet.rows.find((row) => row.identifier === this.identifier);
  }

  get definiens() {
    return definientiaOf(this.row)[this.chosen];
  }

  /** This formula's edits that the server turned down. They stay in the outbox until they are settled. */
  get refused() {
    return outbox.entries.filter((entry) => entry.refused && this.#isHere(entry));
  }

  get #waiting() {
    return outbox.waiting.filter((entry) => entry.kind === "edit");
  }

  #isHere(entry) {
    return entry.kind === "edit" && entry.page === this.sheet.urls.formula;
  }

  announce(what = "change") {
    this.chosen = Math.max(0, Math.min(this.chosen, definientiaOf(this.row).length - 1));
    this.dispatchEvent(new Event(what));
  }

  /** An edit made just before the page was left may not be in the sheet yet. */
  start() {
    this.announce("sheet");
    if (this.#waiting.length) this.reload();
    else if (this.refused.length) this.announce("refusal");
  }

  select(identifier) {
    if (identifier !== this.identifier) this.chosen = 0;
    this.identifier = identifier;
    this.announce();
  }

  /** The next open row after the chosen one, going round. */
  nextOpen() {
    const { rows } = this.sheet;
    const at = rows.indexOf(this.row);
    return [...rows.slice(at + 1), ...rows.slice(0, at)].find(isOpen);
  }

  /** Show the edit at once, and send it after those before it. */
  edit(fields) {
    const before = JSON.stringify([this.row, this.sheet.complete]);
    foresee(this.sheet, fields);
    const isForeseen = ["decide", "share", "unshare"].includes(fields.kind);
    if (!isForeseen || before !== JSON.stringify([this.row, this.sheet.complete])) this.#send(this.sheet, fields);
    this.announce();
  }

  /** Decide the chosen row, for this formula alone. */
  decide(state, definientia = []) {
    this.edit({ kind: "decide", identifier: this.identifier, state, definientia });
  }

  define(definientia) {
    if (!definientia.length && !this.row.own && decisionOf(this.row)) {
      toast("This meaning is the whole document's. Choose another for this formula, or withdraw it with Shift+A.");
    } else {
      this.decide(definientia.length ? "defined" : "open", definientia);
    }
  }

  /** Make it the row's meaning, or with `adding` one more. */
  take(definiens, adding) {
    const isOther = (each) => each.text !== definiens.text || each.wikidata !== definiens.wikidata;
    const others = adding ? definientiaOf(this.row).filter(isOther) : [];
    this.chosen = others.length;
    this.define([...others, definiens]);
  }

  /** Put `definiens` in the chosen one's place; with none, remove that. */
  replace(definiens) {
    this.define(definientiaOf(this.row).toSpliced(this.chosen, 1, ...(definiens ? [definiens] : [])));
  }

  /** For an edit whose outcome only the server knows. `choose` picks the row to go on with. */
  editAndReload(fields, choose) {
    this.#send(this.sheet, fields);
    return this.#load(this.sheet.urls.sheet, choose ?? (() => this.identifier));
  }

  undo() {
    const last = this.#done.pop();
    if (!last) return toast("Nothing more to undo here. The history can revert any change.");
    this.#send(last.sheet, { kind: "undo", undoes: last.id });
    return this.#load(last.sheet.urls.sheet, () => last.identifier);
  }

  reload() {
    return this.#load(this.sheet.urls.sheet, () => this.identifier);
  }

  /** `where` is "next", "previous", or "on" to the next formula that is to do. */
  go(where) {
    const address = new URL(this.sheet.urls.sheet, location);
    address.searchParams.set("go", where);
    return this.#load(address, () => null, where);
  }

  #send(sheet, fields) {
    const text = [`${sheet.title}, formula ${sheet.fid}`, fields.identifier].filter(Boolean).join(": ");
    const isChange = UNDOABLE.includes(fields.kind);
    const reason = fields.reason ?? (isChange ? this.takeReason() : "");
    const body = { ...fields, reason, page: this.#page, seen: sheet.seen };
    const id = outbox.add("edit", { url: sheet.urls.formula, text }, body);
    if (isChange) this.#done.push({ id, sheet, identifier: this.identifier });
  }

  #setBusy(isBusy) {
    this.isBusy = isBusy;
    this.dispatchEvent(new Event("busy"));
  }

  /** Keys pressed meanwhile wait, and go to the sheet that they were meant for or to none. */
  async #load(address, choose, where) {
    this.#setBusy(true);
    const release = holdKeys();
    let isAsExpected = false;
    try {
      isAsExpected = await this.#fetch(address, choose, where);
    } catch (error) {
      toast(`${error.message} Your changes are kept in this browser, and sent when that is possible.`);
    }
    this.#setBusy(false);
    release(isAsExpected);
  }

  async #fetch(address, choose, where) {
    do await outbox.flush();
    while (this.#waiting.length && !outbox.trouble);
    if (this.#waiting.length) {
      throw new Error(outbox.trouble === "signed-out" ? "You are signed out." : "The server cannot be reached.");
    }
    const wasRefused = this.#noteRefusals();
    const { sheet } = await requestJson(wasRefused ? this.sheet.urls.sheet : address);
    if (!sheet) {
      this.dispatchEvent(new CustomEvent("end", { detail: where }));
      return false;
    }
    this.#take(sheet, wasRefused ? this.identifier : choose(sheet));
    this.announce("sheet");
    const isRefusedThere = this.#noteRefusals();
    if (wasRefused || isRefusedThere) this.announce("refusal");
    return !wasRefused && !isRefusedThere;
  }

  /** Whether any refusal is new. */
  #noteRefusals() {
    const known = this.#refusalsKnown.size;
    for (const entry of this.refused) this.#refusalsKnown.add(entry.body.id);
    return this.#refusalsKnown.size > known;
  }

  #take(sheet, identifier) {
    const row = sheet.rows.find((each) => each.identifier === identifier) ?? sheet.rows.find(isOpen) ?? sheet.rows[0];
    if (sheet.formula !== this.sheet?.formula || row?.identifier !== this.identifier) this.chosen = 0;
    this.sheet = sheet;
    this.identifier = row?.identifier;
  }

  /**
   * The server's word on the decisions, other people's among them. Rows keep their places, and `seen` stays:
   * a change that has only just appeared must still stop a key that was pressed without seeing it.
   */
  #adopt({ rows, complete, history }) {
    for (const row of rows) {
      const shown = this.sheet.rows.find((each) => each.identifier === row.identifier);
      if (shown) Object.assign(shown, row);
      else this.sheet.rows.push({ candidates: [], evidence: [], ...row });
    }
    Object.assign(this.sheet, { complete, history });
    this.announce();
  }
}
