// What every page does: menus, dialogs, confirmations, formulae and htmx's requests.

import { csrfToken } from "./http.js";
import { isShortcut, keyOf } from "./keys.js";
import { typeset } from "./math.js";
import { toast } from "./toast.js";

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus(null);
  const keys = document.getElementById("keys");
  if (keys && isShortcut(event) && keyOf(event) === "?") {
    event.preventDefault();
    if (keys.open) keys.close();
    else keys.showModal();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

// A page that polls would repeat its complaint every few seconds.
const isPoll = (event) => event.detail.elt.getAttribute("hx-trigger")?.includes("every");

document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
});
document.addEventListener("htmx:afterSwap", () => typeset(document));
new MutationObserver(() => typeset(document)).observe(document.body, { subtree: true, attributeFilter: ["open"] });
document.addEventListener("htmx:sendError", (event) => {
  if (!isPoll(event)) toast("The server cannot be reached, so nothing was changed.");
});
document.addEventListener("htmx:responseError", (event) => {
  const { xhr } = event.detail;
  const isMessage = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  if (!isPoll(event)) toast(isMessage ? xhr.responseText : `That did not work: the server answered ${xhr.status}.`);
});

document.querySelector(".top nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
typeset(document);
