// The typeset formula, in which each identifier can light up and be clicked.

import { element } from "../dom.js";
import { typeset } from "../math.js";

/** Shows its source until it is typeset, and stays so if that fails. */
export function math(tex, display = false) {
  const node = element("span", display ? "math display" : "math", tex);
  node.dataset.tex = tex;
  return node;
}

// KaTeX sets classes only for trusted TeX, and users' TeX is not. So each identifier is given a colour that
// nobody would choose, which holds its number, and the colours are exchanged for attributes afterwards.
const colourOf = (number) => `#01${number.toString(16).padStart(4, "0")}`;
function numberIn(colour) {
  const [, high, low] = /^rgb\(1, (\d+), (\d+)\)$/.exec(colour) ?? [];
  return high === undefined ? -1 : Number(high) * 256 + Number(low);
}

function exchangeColours(root, names) {
  for (const node of root.querySelectorAll(".katex-html [style]")) {
    const name = names[numberIn(node.style.color)];
    if (name === undefined) continue;
    node.style.removeProperty("color");
    // The group round the coloured part, which holds the whole identifier.
    if (!node.closest("[data-identifier]")) node.parentElement.dataset.identifier = name;
  }
}

/** `pieces` are the TeX's parts, each with the identifier that it shows, if any. */
export async function litFormula(pieces, display = false) {
  const names = [...new Set(pieces.map(([, name]) => name).filter(Boolean))];
  const coloured = pieces.map(([part, name]) => (name ? `{\\textcolor{${colourOf(names.indexOf(name))}}{${part}}}` : part));
  const frame = element("div", "", math(coloured.join(""), display));
  await typeset(frame);
  if (frame.firstChild.classList.contains("typeset")) {
    exchangeColours(frame, names);
    return frame.firstChild;
  }
  frame.replaceChildren(math(pieces.map(([part]) => part).join(""), display));
  await typeset(frame);
  return frame.firstChild;
}

export function lightUp(root, identifier) {
  for (const node of root.querySelectorAll("[data-identifier]")) node.classList.toggle("lit", node.dataset.identifier === identifier);
}
