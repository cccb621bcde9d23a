// The editor's dialogs. Each resolves to what was chosen, or to null.

import { keyOf } from "../keys.js";
import { button } from "../dom.js";

function ask(dialog, valueOf) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue ? valueOf(dialog.returnValue) : null), { once: true });
  });
}

export function askForNote() {
  const dialog = document.getElementById("flag");
  const field = dialog.querySelector("input");
  field.value = "";
  return ask(dialog, () => field.value.toWellFormed());
}

/** The part of the word before the cut. */
export function askWhereToCut(word) {
  const dialog = document.getElementById("cut");
  const letters = [...new Intl.Segmenter().segment(word)].map(({ segment }) => segment);
  const cuts = letters.slice(1).map((_, index) => {
    const head = letters.slice(0, index + 1).join("");
    return Object.assign(button("plain", () => dialog.close(head)), { ariaLabel: `Split after ${head}` });
  });
  dialog.querySelector(".letters").replaceChildren(...letters.flatMap((letter, index) => [letter, cuts[index] ?? ""]));
  dialog.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[keyOf(event)];
    if (step) cuts[cuts.indexOf(document.activeElement) + step]?.focus();
  };
  const answer = ask(dialog, (head) => head);
  // Most often the cut belongs at a hyphen.
  cuts[Math.max(0, letters.findIndex((letter) => /\p{P}/u.test(letter)) - 1)]?.focus();
  return answer;
}

export function toggleGuidelines() {
  const dialog = document.getElementById("guidelines");
  if (dialog.open) dialog.close();
  else dialog.showModal();
}
