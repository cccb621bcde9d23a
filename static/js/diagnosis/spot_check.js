// Each key presses its button. A key that is held down judges one sentence, not many.

import { isShortcut, keyOf } from "../keys.js";

document.addEventListener("keydown", (event) => {
  if (event.repeat || !isShortcut(event) || document.querySelector("dialog[open]")) return;
  const pressed = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === keyOf(event));
  if (!pressed) return;
  event.preventDefault();
  pressed.click();
});
