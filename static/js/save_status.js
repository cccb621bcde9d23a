// The header's word on whether everything is saved. Every page has it, so every page sends what waits.

import { toast } from "./toast.js";
import { button, element, link, signInLink } from "./dom.js";
import { outbox } from "./outbox.js";

const status = document.getElementById("save-status");
const dialog = document.body.appendChild(document.getElementById("refused"));
// Addresses of sentences whose conflicts no editor on this page has taken up.
const conflicts = new Set();

function refusedItem(entry) {
  const discard = () => confirm("Discard this for good?") && outbox.discard(entry);
  return element(
    "li", "",
    element("p", "text", link(entry.page, entry.text)),
    element("p", "bad", entry.refused),
    element("div", "row", button("small", () => outbox.retry(entry), "Try again"), button("small danger", discard, "Discard")),
  );
}

function stateOf(waiting, refused) {
  if (waiting && outbox.trouble === "signed-out") return ["signed-out", signInLink(`Sign in to save ${waiting}`)];
  if (waiting && outbox.trouble) return ["offline", `${waiting} unsent, retrying`];
  if (refused) return ["refused", button("plain danger", () => dialog.showModal(), `${refused} not saved`)];
  if (waiting) return ["saving", "Saving…"];
  if (conflicts.size) return ["conflict", link([...conflicts][0], "Settle a conflict")];
  return ["saved", "✓ All saved"];
}

let shown = "";

function draw() {
  const { entries } = outbox;
  const refused = entries.filter((entry) => entry.refused);
  const [state, content] = stateOf(entries.length - refused.length, refused.length);
  // Drawing the same again would take the focus from a link or a button.
  const picture = JSON.stringify([state, entries.length, refused.length]);
  if (picture === shown) return;
  shown = picture;
  status.dataset.state = state;
  status.className = { saved: "good", saving: "muted" }[state] ?? "bad";
  status.ariaLive = ["saved", "saving"].includes(state) ? "off" : "polite";
  status.replaceChildren(content);
  dialog.querySelector("ul").replaceChildren(...refused.map(refusedItem));
  if (!refused.length) dialog.close();
}

outbox.addEventListener("change", draw);
outbox.addEventListener("sent", (event) => {
  const { entry, reply } = event.detail;
  if (entry.kind !== "save") return;
  // After the screens' listeners, which cancel the event if they show the conflict themselves.
  queueMicrotask(() => {
    conflicts.delete(entry.page);
    if (reply.conflict && !event.defaultPrevented) {
      conflicts.add(entry.page);
      toast("A sentence was changed elsewhere while you edited it. Both versions are kept: choose one under My answers.");
    }
    draw();
  });
});
draw();
// A screen's own script must be listening before the first reply comes.
addEventListener("load", () => outbox.flush());
