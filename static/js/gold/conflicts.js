// Edits that the server turned down, as a rule because someone else was first. Their author chooses.

import { button, element } from "../dom.js";
import { outbox } from "../outbox.js";
import { typeset } from "../math.js";
import { math } from "./formula.js";
import { decisionOf, decisionText } from "./rows.js";

const DOINGS = {
  unshare: "withdraw the document's meaning",
  add: "add the identifier",
  complete: "mark the formula complete",
  reopen: "reopen the formula",
  undo: "undo a change",
  revert: "revert a change",
  flag: "flag the formula",
  resolve: "resolve a flag",
};

export class Conflicts {
  constructor(parts, desk) {
    Object.assign(this, { parts, desk });
    parts.settle.onclick = () => this.open();
    outbox.addEventListener("change", () => (parts.unsettled.hidden = !desk.refused.length));
  }

  /** By row: a later decision on a row holds all of an earlier one. */
  get #groups() {
    const subject = ({ body }) => (body.state ? `${body.kind} ${body.identifier}` : body.id);
    return [...Map.groupBy(this.desk.refused, subject).values()];
  }

  #settle(entries, again) {
    for (const entry of entries) outbox.discard(entry);
    const { kind, identifier } = entries.at(-1).body;
    const hasRow = this.desk.sheet.rows.some((row) => row.identifier === identifier);
    if (hasRow) this.desk.select(identifier);
    this.parts.conflicts.close();
    if (again && hasRow && kind !== "add") this.desk.edit(entries.at(-1).body);
    else if (again) this.desk.editAndReload(entries.at(-1).body);
    if (this.desk.refused.length && !this.desk.isBusy) this.open();
  }

  #item(entries) {
    const { body, refused } = entries.at(-1);
    const row = this.desk.sheet.rows.find((each) => each.identifier === body.identifier);
    const theirs = body.kind === "share" ? (row?.own ?? row?.shared) : decisionOf(row);
    const sides = body.state
      ? [["Now", decisionText(theirs)], ["Yours", decisionText(body)]]
      : [["Yours", [DOINGS[body.kind], body.note].filter(Boolean).join(": ")]];
    const choices = [
      button("small", () => this.#settle(entries, false), body.state ? "Keep theirs" : "Discard"),
      button("small", () => this.#settle(entries, true), body.state ? "Use mine" : "Try again"),
    ];
    if (body.state === "defined" && theirs?.state === "defined") {
      const isNew = (mine) => !theirs.definientia.some((each) => each.text === mine.text && each.wikidata === mine.wikidata);
      const both = { body: { ...body, definientia: [...theirs.definientia, ...body.definientia.filter(isNew)] } };
      choices.push(button("small", () => this.#settle([...entries, both], true), "Keep both"));
    }
    return element(
      "li", "",
      element("p", "", body.identifier ? math(body.identifier) : "", ` ${refused}`),
      element("dl", "keys", ...sides.flatMap(([side, text]) => [element("dt", "muted", side), element("dd", "", text)])),
      element("div", "row", ...choices),
    );
  }

  /** The focus goes to the title, so that keys already on their way choose nothing. */
  open() {
    const { conflicts, conflictList, conflictTitle, unsettled } = this.parts;
    unsettled.hidden = false;
    conflictList.replaceChildren(...this.#groups.map((entries) => this.#item(entries)));
    typeset(conflictList);
    if (!conflicts.open) conflicts.showModal();
    conflictTitle.focus();
  }
}
