// Keys that work on any keyboard layout.

/** The key's name: a lower-case Latin letter, a digit, "?" or a name such as "Enter". */
export function keyOf(event) {
  if (event.key === "?" || event.key.length > 1) return event.key;
  if (/^[a-z]$/i.test(event.key)) return event.key.toLowerCase();
  // Cyrillic or Greek letters, and AZERTY's top row, go by the key's place.
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code);
  const letter = /^Key([A-Z])$/.exec(event.code);
  if (digit) return digit[1];
  return letter && /\p{L}/u.test(event.key) ? letter[1].toLowerCase() : event.key;
}

/** Whether the key press is a screen's to take, and not the browser's or a focused control's. */
export function isShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return false;
  if (event.target.closest("input, textarea, select")) return false;
  return !(["Enter", " "].includes(event.key) && event.target.closest("a, button, summary"));
}
