// The glossary's keys, and the focus in its small forms.

import { isShortcut, keyOf } from "./keys.js";

function move(step) {
  const stops = [...document.querySelectorAll("[data-stop]")].filter((stop) => stop.checkVisibility());
  const row = document.activeElement.closest("li, tr");
  const here = stops.findIndex((stop) => row?.contains(stop));
  stops[here < 0 ? 0 : here + step]?.focus();
}

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[data-search]");
  const isFree = isShortcut(event) && !document.querySelector("dialog[open]");
  if (event.target === search && event.key === "ArrowDown") move(1);
  else if (isFree && event.key === "/") search?.select(), search?.focus();
  else if (isFree && ["j", "k"].includes(keyOf(event))) move(keyOf(event) === "j" ? 1 : -1);
  else return;
  event.preventDefault();
});

// The event does not bubble.
document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target.matches(".actions details[open]")) target.querySelector("textarea, input:not([type=hidden])").focus();
  },
  true,
);
