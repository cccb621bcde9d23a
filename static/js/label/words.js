// A card's text as elements. Its offsets count code points, so the text is taken apart by them first.

import { element } from "../dom.js";

const MARK_TAGS = { italic: "i", bold: "b", subscript: "sub", superscript: "sup" };

export const isFormula = (word) => word.length > 2 && word.startsWith("$") && word.endsWith("$");

export function wordsOf(card) {
  const signs = [...card.text];
  return card.tokens.map(([start, end]) => signs.slice(start, end).join(""));
}

export function textOf(card, [start, end]) {
  return [...card.text].slice(card.tokens[start][0], card.tokens[end - 1][1]).join("");
}

function formulaNode(tex) {
  const formula = element("span", "math", tex);
  formula.dataset.tex = tex;
  return formula;
}

function styledNodes(signs, start, end, marks) {
  const styles = marks.filter(([low, high, kind]) => kind in MARK_TAGS && low < end && start < high);
  const inner = styles.flatMap(([low, high]) => [low, high]).filter((at) => start < at && at < end);
  const cuts = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, index) => styles
    .filter(([low, high]) => low <= cuts[index] && cuts[index] < high)
    .reduce((node, [, , kind]) => element(MARK_TAGS[kind], "", node), signs.slice(cuts[index], to).join("")));
}

/** An element for each token of the range, with the spaces between them. */
export function tokenNodes(card, [first, last] = [0, card.tokens.length]) {
  const signs = [...card.text];
  return card.tokens.slice(first, last).flatMap(([start, end], index) => {
    const word = signs.slice(start, end).join("");
    const content = isFormula(word) ? [formulaNode(word.slice(1, -1))] : styledNodes(signs, start, end, card.marks);
    const token = element("span", "token", ...content);
    return index && card.tokens[first + index - 1][1] < start ? [" ", token] : [token];
  });
}

/** A span's words, with an ellipsis between its pieces. */
export function spanNodes(card, span) {
  return span.pieces.flatMap((piece, index) => [...(index ? [" … "] : []), ...tokenNodes(card, piece)]);
}

/** Text that comes without tokens, such as the other half of a pair. */
export function looseNodes(text) {
  return text.split(/(\$[^$]+\$)/).map((part) => (isFormula(part) ? formulaNode(part.slice(1, -1)) : part));
}
