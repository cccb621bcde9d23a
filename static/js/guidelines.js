// Asks before a page with unsaved guidelines is left.

const form = document.getElementById("guidelines-form");
const text = form.elements.markdown;
let isSending = false;

form.addEventListener("submit", () => (isSending = true));
addEventListener("beforeunload", (event) => {
  if (!isSending && ("unsaved" in form.dataset || text.value !== text.defaultValue)) event.preventDefault();
});
