// What an expert can do on the Gold screen. Keys and buttons name these commands.

import { toast } from "../toast.js";
import { decisionOf, definientiaOf, isOpen, suggestionOf, withItem } from "./rows.js";

/** By key; with Shift, by its name in capitals. Digits take candidates. */
export const KEYS = {
  j: "down", ArrowDown: "down", k: "up", ArrowUp: "up", ArrowRight: "nextMeaning", ArrowLeft: "previousMeaning",
  J: "next", K: "previous", Enter: "confirm", h: "history",
  t: "type", s: "select", e: "mend", w: "link", W: "unlink", i: "infer", Backspace: "remove", Delete: "remove",
  n: "meaningless", x: "strike", a: "share", A: "unshare",
  m: "missed", c: "complete", r: "reason", f: "flag", u: "undo",
};
/** Those that may repeat while their key is held down. */
export const MOVES = ["down", "up", "nextMeaning", "previousMeaning"];
export const FOR_READERS = [...MOVES, "choose", "next", "previous", "confirm", "history"];
export const WITHOUT_ROW = ["next", "previous", "confirm", "history", "missed", "complete", "reason", "flag", "undo"];

/** What Enter will do. */
export function confirmation(desk) {
  const { sheet, row } = desk;
  if (!sheet.editable) return { step: "next", label: "Next formula" };
  if (suggestionOf(row)) return { step: "accept", label: "Accept the suggestion" };
  if (desk.nextOpen()) return { step: "open", label: "Next open identifier" };
  if (row && isOpen(row)) return { step: "type", label: "Type a meaning" };
  return { step: "complete", label: sheet.complete ? "Next formula" : "Complete and next" };
}

export function makeCommands({ desk, entry, evidence, parts, offered, proposalFor }) {
  function move(by) {
    const row = desk.sheet.rows[desk.sheet.rows.indexOf(desk.row) + by];
    if (row) desk.select(row.identifier);
  }

  function choose(index) {
    desk.chosen = index;
    desk.announce();
  }

  function take(index, adding) {
    const candidate = desk.row.candidates[index];
    if (candidate) desk.take(offered(candidate), adding);
    else toast(`There is no candidate ${index + 1}.`);
  }

  function toOpen() {
    const row = desk.nextOpen();
    if (row) desk.select(row.identifier);
  }

  function takeSelection(adding) {
    const definiens = evidence.selectedDefiniens;
    evidence.clear();
    if (definiens) desk.take(definiens, adding);
  }

  const toggle = (state) => desk.decide(desk.row.own?.state === state ? "open" : state);
  const onDefiniens = (change) => () => (desk.definiens ? desk.replace(change(desk.definiens)) : toast("Give it a meaning first."));
  const steps = {
    next: () => desk.go("next"),
    accept() {
      take(0, false);
      toOpen();
    },
    open: toOpen,
    type: () => entry.open("new"),
    complete() {
      if (!desk.sheet.complete) desk.edit({ kind: "complete" });
      desk.go("on");
    },
  };

  return {
    down: () => move(1),
    up: () => move(-1),
    nextMeaning: () => choose(desk.chosen + 1),
    previousMeaning: () => choose(desk.chosen - 1),
    choose,
    next: steps.next,
    previous: () => desk.go("previous"),
    confirm: () => steps[confirmation(desk).step](),
    history: () => parts.history.querySelector("h2").focus(),

    take: (index) => take(index, false),
    add: (index) => take(index, true),
    type: steps.type,
    select: () => evidence.begin(),
    useWords: () => takeSelection(false),
    addWords: () => takeSelection(true),
    dropWords: () => evidence.clear(),
    mend: () => entry.openFor("mend"),
    link: () => entry.openFor("link", desk.definiens && proposalFor(desk.definiens)),
    unlink: onDefiniens((definiens) => (definiens.wikidata ? withItem(definiens, null) : definiens)),
    infer: onDefiniens((definiens) => {
      const otherwise = definiens.place ? "located" : "unrecorded";
      return { ...definiens, evidence: definiens.evidence === "inferred" ? otherwise : "inferred" };
    }),
    remove: () => decisionOf(desk.row) && desk.replace(null),
    meaningless: () => toggle("meaningless"),
    strike: () => toggle("struck"),
    share() {
      const decision = decisionOf(desk.row);
      if (!decision) return toast("Decide the identifier first; then use that in the whole document.");
      desk.edit({ kind: "share", identifier: desk.identifier, state: decision.state, definientia: definientiaOf(desk.row) });
    },
    unshare: () => desk.row.shared && desk.edit({ kind: "unshare", identifier: desk.identifier }),
    inherit: () => desk.decide("open"),

    missed: () => parts.missed.showModal(),
    complete() {
      const open = desk.sheet.rows.find(isOpen);
      if (desk.sheet.complete || !open) return desk.edit({ kind: desk.sheet.complete ? "reopen" : "complete" });
      desk.select(open.identifier);
      toast("Decide every identifier first.");
    },
    reason: () => parts.reason.focus(),
    flag: () => parts.flag.showModal(),
    undo: () => desk.undo(),
  };
}
