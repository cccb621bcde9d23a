// The sentence under the editor. Spans are drawn over the tokens' boxes, so marking never moves the text.

import { typeset } from "../math.js";
import { edges, groups, isNested, spanById } from "./answer.js";
import { element } from "../dom.js";
import { tokenNodes } from "./words.js";

const DIGITS = "1234567890";
const GAP = 3;

export const handleOfDigit = (answer, digit) => edges(answer)[DIGITS.indexOf(digit)];

const middle = (box) => (box.top + box.bottom) / 2;
const onOneLine = (a, b) => Math.abs(middle(a) - middle(b)) < (a.bottom - a.top) / 2;
const distance = (at, low, high) => Math.max(low - at, at - high, 0);

function place(node, { left, top, right, bottom }) {
  Object.assign(node.style, { left: `${left}px`, top: `${top}px` });
  if (right !== undefined) Object.assign(node.style, { width: `${right - left}px`, height: `${bottom - top}px` });
  return node;
}

/** Push apart small labels that would cover each other, and keep them inside `width`. */
function spread(nodes, width) {
  const boxes = nodes.map((node) => ({ node, left: node.offsetLeft, top: node.offsetTop, width: node.offsetWidth }));
  // What marks an end stands to the left of it.
  for (const box of boxes) if (box.node.dataset.side === "1") box.left -= box.width;
  boxes.sort((a, b) => a.top - b.top || a.left - b.left);
  const shareLine = (a, b) => a && b && Math.abs(a.top - b.top) < 8;
  boxes.forEach((box, index) => {
    const before = boxes[index - 1];
    if (shareLine(before, box)) box.left = Math.max(box.left, before.left + before.width + GAP);
  });
  boxes.reverse().forEach((box, index) => {
    const after = boxes[index - 1];
    box.left = Math.min(box.left, (shareLine(after, box) ? after.left - GAP : width) - box.width);
    box.node.style.left = `${box.left}px`;
  });
}

export class Canvas {
  #tokens = [];
  #picture = null;

  constructor(root) {
    this.root = root;
    [this.under, this.words, this.over] = root.children;
    new ResizeObserver(() => this.#redraw()).observe(this.words);
    document.fonts.addEventListener("loadingdone", () => this.#redraw());
  }

  show(card) {
    this.#picture = null;
    this.words.replaceChildren(...tokenNodes(card));
    this.#tokens = [...this.words.children];
    typeset(this.words).then(() => this.#redraw());
  }

  /** The token nearest to a point of the window. */
  tokenAt(x, y) {
    const far = (box) => 1000 * distance(y, box.top, box.bottom) + distance(x, box.left, box.right);
    const distances = this.#tokens.map((token) => Math.min(...[...token.getClientRects()].map(far)));
    return distances.indexOf(Math.min(...distances));
  }

  /** The gap between tokens nearest to a point: 0 is before the first. */
  gapAt(x, y) {
    const index = this.tokenAt(x, y);
    const box = this.#tokens[index].getBoundingClientRect();
    return index + (x > (box.left + box.right) / 2 ? 1 : 0);
  }

  /** The token above (-1) or below (1) this one; the first or last where there is no such line. */
  tokenOnNextLine(index, step) {
    const from = this.#tokens[index].getClientRects()[0];
    for (let other = index + step; this.#tokens[other]; other += step) {
      const box = this.#tokens[other].getClientRects()[0];
      if (!onOneLine(from, box)) return this.tokenAt((from.left + from.right) / 2, middle(box));
    }
    return step < 0 ? 0 : this.#tokens.length - 1;
  }

  reveal(index) {
    this.#tokens[index].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** `handle` is the boundary that the arrows move, if any. */
  draw(answer, selected, handle) {
    this.#picture = { answer, selected, handle };
    this.#redraw();
  }

  /** One box for each line that the tokens stand on. */
  #lines([start, end], margin) {
    const origin = this.words.getBoundingClientRect();
    const lines = [];
    for (const token of this.#tokens.slice(start, end)) {
      // A token's own box is as high as the font, and a formula may be higher.
      const parts = [...token.querySelectorAll(".katex-html > *")].map((part) => part.getBoundingClientRect());
      for (const box of token.getClientRects()) {
        if (!lines.length || !onOneLine(lines.at(-1)[0], box)) lines.push([]);
        lines.at(-1).push(box, ...parts.filter((part) => part.top < middle(box) && middle(box) < part.bottom));
      }
    }
    return lines.map((boxes) => ({
      left: Math.min(...boxes.map((box) => box.left)) - origin.left - 2,
      right: Math.max(...boxes.map((box) => box.right)) - origin.left + 2,
      top: Math.min(...boxes.map((box) => box.top)) - origin.top - margin,
      bottom: Math.max(...boxes.map((box) => box.bottom)) - origin.top + margin,
    }));
  }

  #redraw() {
    if (!this.#picture || !this.words.offsetWidth) return;
    const { answer, selected, handle } = this.#picture;
    const washes = [];
    const tags = [];
    groups(answer).forEach((group, index) => {
      for (const span of group) {
        const classes = `${span.label}${span.suggested ? " suggested" : ""}${isNested(answer, span) ? " nested" : ""}`;
        span.pieces.forEach((piece, number) => {
          const lines = this.#lines(piece, isNested(answer, span) ? 0 : 4);
          washes.push(...lines.map((line) => place(element("div", `wash ${classes}`), line)));
          const tag = element("span", `span-tag ${span.label}`, `${number ? "… " : ""}${span.label} ${index + 1}`);
          tags.push(place(tag, this.#corner(piece, 0, "top")));
        });
      }
    });
    const handles = edges(answer).map((edge, index) => {
      const span = spanById(answer, edge.id);
      const isHeld = handle && ["id", "piece", "side"].every((key) => handle[key] === edge[key]);
      const node = element("span", `handle ${span.label}${isHeld ? " held" : ""}`, DIGITS[index] ?? "");
      Object.assign(node.dataset, { edge: index, side: edge.side });
      return place(node, this.#corner(span.pieces[edge.piece], edge.side, "bottom"));
    });
    const outline = handle ? [] : this.#lines(selected, 3).map((line) => place(element("div", "selected"), line));
    this.under.replaceChildren(...washes);
    this.over.replaceChildren(...outline, ...tags, ...handles);
    for (const nodes of [tags, handles]) spread(nodes, this.words.scrollWidth + 10);
  }

  #corner(piece, side, level) {
    const line = this.#lines(piece, 4).at(side ? -1 : 0);
    return { left: side ? line.right : line.left, top: line[level] };
  }
}
