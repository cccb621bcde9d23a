const SHOWN_MS = 6000;
let timer;

/** Say something briefly, above any open dialog. */
export function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  element.hidePopover();
  element.showPopover();
  clearTimeout(timer);
  timer = setTimeout(() => element.hidePopover(), SHOWN_MS);
}
