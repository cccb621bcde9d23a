// Keys that are pressed while the next formula is on its way are kept, and played to it in order.

import { toast } from "../toast.js";

const PASSED_ON = /^(Shift|Control|Alt|Meta|Tab|F\d+)$/;
let held = null;

addEventListener("keydown", (event) => {
  if (!held || event.ctrlKey || event.metaKey || event.altKey || PASSED_ON.test(event.key)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (!event.repeat) held.push({ key: event.key, code: event.code, shiftKey: event.shiftKey });
}, { capture: true });

/** The browser does not type a played key into a field, so that is done here. */
function typeInto(field, key) {
  if (key === "Enter") return field.form?.requestSubmit();
  if (key === "Escape") return field.closest("dialog")?.close();
  const { selectionStart: start, selectionEnd: end } = field;
  if (key === "Backspace") field.setRangeText("", start === end ? Math.max(start - 1, 0) : start, end, "end");
  else if ([...key].length === 1) field.setRangeText(key, start, end, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function play(press) {
  const target = document.activeElement;
  const isFree = target.dispatchEvent(new KeyboardEvent("keydown", { ...press, bubbles: true, cancelable: true }));
  if (isFree && target.matches("input")) typeInto(target, press.key);
}

/** Returns the function that ends the wait. It plays the keys if the screen is what their user expected. */
export function holdKeys() {
  held = [];
  return (isAsExpected) => {
    const presses = held;
    held = null;
    if (isAsExpected) presses.forEach(play);
    else if (presses.length) toast(`The last ${presses.length === 1 ? "key was" : `${presses.length} keys were`} not used, because the screen did not go on.`);
  };
}
