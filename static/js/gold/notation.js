// Shows what identifiers mean while a document is read: on any element with data-notation, pointing at a
// formula or at an identifier in prose, or giving it the focus, opens a note.

import { requestJson } from "../http.js";
import { isShortcut, keyOf } from "../keys.js";
import { element, link } from "../dom.js";
import { typeset } from "../math.js";
import { math } from "./formula.js";
import { STATE_NAMES } from "./rows.js";

const OPENS_AFTER_MS = 150;
const CLOSES_AFTER_MS = 300;
const MARGIN = 8;
const NAMES = { ...STATE_NAMES, open: "no meaning yet" };

const notesOf = new WeakMap();
const popover = Object.assign(element("div", "notation"), { id: "notation", popover: "manual", role: "tooltip" });
let shownFor = null;
let timer;

function noteItem({ identifier, state, meanings, inferredFrom, url }) {
  const words = meanings.length ? element("span", `words ${state}`, meanings.join("; ")) : element("span", "muted", NAMES[state]);
  const remark = state === "suggested" ? element("span", "muted", inferredFrom ? ` inferred from ${inferredFrom}` : " suggested") : "";
  return element("li", "", math(identifier), element("span", "", words, remark), url ? link(url, "Edit") : element("span"));
}

function hide() {
  clearTimeout(timer);
  shownFor?.removeAttribute("aria-describedby");
  shownFor = null;
  popover.hidePopover();
}

function show(target) {
  hide();
  if (!target.isConnected) return;
  const notes = notesOf.get(target);
  const hint = element("p", "help keyboard-only", element("kbd", "", "g"), " opens it on the Gold screen");
  popover.replaceChildren(element("ul", "", ...notes.map(noteItem)), notes[0].url && target === document.activeElement ? hint : "");
  typeset(popover);
  popover.showPopover();
  shownFor = target;
  target.setAttribute("aria-describedby", popover.id);
  const { left, top, bottom } = target.getBoundingClientRect();
  const { width, height } = popover.getBoundingClientRect();
  const fitsBelow = bottom + height + MARGIN < innerHeight || top < height;
  popover.style.left = `${scrollX + Math.max(MARGIN, Math.min(left, document.documentElement.clientWidth - width - MARGIN))}px`;
  popover.style.top = `${scrollY + (fitsBelow ? bottom + 2 : top - height - 2)}px`;
}

function later(act, milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(act, milliseconds);
}

function annotate(node, notes) {
  if (!notes?.length) return;
  notesOf.set(node, notes);
  node.classList.add("noted");
  node.tabIndex = node.closest("[data-sentence]").matches(":focus-within") ? 0 : -1;
}

/** The sentence's text nodes with their offsets, in code points as the server counts them. */
function textNodes(sentence) {
  const found = [];
  let offset = 0;
  const visit = (node) => {
    if (node.nodeType === Node.TEXT_NODE) {
      found.push({ node, start: offset });
      offset += [...node.data].length;
    } else if (node.dataset?.tex !== undefined) {
      offset += [...`$${node.dataset.tex}$`].length;
    } else {
      node.childNodes.forEach(visit);
    }
  };
  visit(sentence);
  return found;
}

/** Wrap each part of each mention, the last first so that the offsets before it stay true. */
function wrapMentions(sentence, mentions) {
  for (const { node, start } of textNodes(sentence)) {
    const letters = [...node.data];
    const units = (offset) => letters.slice(0, Math.max(offset - start, 0)).join("").length;
    for (const mention of mentions.toReversed()) {
      if (mention.end <= start || mention.start >= start + letters.length) continue;
      const range = new Range();
      range.setStart(node, units(mention.start));
      range.setEnd(node, units(mention.end));
      const wrapper = element("span");
      range.surroundContents(wrapper);
      annotate(wrapper, mention.notes);
    }
  }
}

function watch(root) {
  let sentences = {};
  const asked = new Set();

  async function refresh() {
    const nodes = [...root.querySelectorAll("[data-sentence]")];
    // A split or a join makes sentences that the last answer does not know.
    if (nodes.some((node) => !(node.dataset.sentence in sentences || asked.has(node.dataset.sentence)))) {
      for (const node of nodes) asked.add(node.dataset.sentence);
      sentences = (await requestJson(root.dataset.notation).catch(() => null))?.sentences ?? sentences;
    }
    for (const node of root.querySelectorAll("[data-sentence]:not(:has(.noted))")) {
      const { formulae = [], mentions = [] } = sentences[node.dataset.sentence] ?? {};
      node.querySelectorAll("[data-tex]").forEach((formula, index) => annotate(formula, formulae[index]));
      if (mentions.length) wrapMentions(node, mentions);
    }
    if (shownFor && !shownFor.isConnected) hide();
  }

  new MutationObserver(refresh).observe(root, { childList: true, subtree: true });
  root.addEventListener("pointerover", ({ target }) => {
    const noted = target.closest(".noted");
    if (noted && noted === shownFor) clearTimeout(timer);
    else if (noted) later(() => show(noted), OPENS_AFTER_MS);
  });
  root.addEventListener("pointerout", ({ target, pointerType }) => {
    if (pointerType === "mouse" && target.closest(".noted")) later(hide, CLOSES_AFTER_MS);
  });
  root.addEventListener("focusin", ({ target }) => {
    // Tab stops at the formulae of one sentence, not at the hundreds of a document.
    const sentence = target.closest("[data-sentence]");
    for (const node of root.querySelectorAll(".noted")) node.tabIndex = sentence?.contains(node) ? 0 : -1;
    if (notesOf.has(target)) show(target);
  });
  root.addEventListener("focusout", ({ target, relatedTarget }) => target === shownFor && !popover.contains(relatedTarget) && hide());
  refresh();
}

const stylesheet = { rel: "stylesheet", href: new URL("../../css/gold-notation.css", import.meta.url) };
document.head.append(Object.assign(element("link"), stylesheet));
document.body.append(popover);
popover.addEventListener("pointerenter", () => clearTimeout(timer));
popover.addEventListener("pointerleave", () => later(hide, CLOSES_AFTER_MS));
document.addEventListener("pointerdown", ({ target }) => !target.closest(".noted, .notation") && hide());
document.addEventListener("keydown", (event) => {
  if (!shownFor || !isShortcut(event)) return;
  if (event.key === "Escape") hide();
  if (keyOf(event) !== "g" || event.target !== shownFor) return;
  // Before the screen's own keys, among which "g" has another meaning.
  event.preventDefault();
  popover.querySelector("a")?.click();
}, { capture: true });
document.querySelectorAll("[data-notation]").forEach(watch);
