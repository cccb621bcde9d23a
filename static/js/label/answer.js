// Editing an answer. Nothing here touches the page, and no function changes the answer that it is given.
//
// An answer is { spans, links }. A span is { id, label, pieces, far, suggested }: its pieces are token ranges
// [start, end), and `far` lists its other halves in other sentences. A link is [term's id, definition's id].

export const EMPTY = { spans: [], links: [] };
const LONGEST_GUESSED_TERM = 3;

export const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];
export const contains = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];
export const same = (a, b) => a[0] === b[0] && a[1] === b[1];
export const size = (range) => range[1] - range[0];
export const extent = (span) => [span.pieces[0][0], span.pieces.at(-1)[1]];
const touches = (span, range) => span.pieces.some((piece) => overlap(piece, range));
const collide = (a, b) => b.pieces.some((piece) => touches(a, piece));
const isExactly = (span, range) => span.pieces.length === 1 && same(span.pieces[0], range);
const inReadingOrder = (a, b) => extent(a)[0] - extent(b)[0] || extent(b)[1] - extent(a)[1];

export function fromWire(labels, suggested = false) {
  const spans = labels.spans.map(({ label, pieces }, id) => ({
    id, label, pieces, suggested, far: labels.far.filter((half) => half.span === id),
  }));
  return structuredClone({ spans: spans.sort(inReadingOrder), links: labels.links });
}

export function toWire({ spans, links }) {
  const place = (id) => spans.findIndex((span) => span.id === id);
  return {
    spans: spans.map(({ label, pieces }) => ({ label, pieces })),
    links: links.map((link) => link.map(place)),
    far: spans.flatMap((span, index) => span.far.map((half) => ({ ...half, span: index }))),
  };
}

export const spanById = (answer, id) => answer.spans.find((span) => span.id === id);
export const areLinked = (answer, a, b) => answer.links.some((link) => link.includes(a.id) && link.includes(b.id));
export const isPaired = (answer, span) => span.far.length > 0 || answer.links.some((link) => link.includes(span.id));
export const isNested = (answer, span) =>
  span.label === "term" && answer.spans.some((other) => other.label === "definition" && collide(other, span));

/** The innermost span on that token. */
export function spanAt(answer, token) {
  const here = answer.spans.filter((span) => touches(span, [token, token + 1]));
  return here.sort((a, b) => size(extent(a)) - size(extent(b)))[0];
}

/** Spans that links hold together, in reading order. */
export function groups(answer) {
  let found = answer.spans.map((span) => [span]);
  for (const link of answer.links) {
    const joined = found.filter((group) => group.some((span) => link.includes(span.id)));
    found = [...found.filter((group) => !joined.includes(group)), joined.flat().sort(inReadingOrder)];
  }
  return found.sort((a, b) => inReadingOrder(a[0], b[0]));
}

/** Every boundary, in reading order. `side` is 0 at a piece's start and 1 at its end. */
export function edges(answer) {
  const all = answer.spans.flatMap(({ id, pieces }) =>
    pieces.flatMap((range, piece) => range.map((at, side) => ({ id, piece, side, at }))));
  return all.sort((a, b) => a.at - b.at || b.side - a.side);
}

function edited(answer, change) {
  const copy = structuredClone(answer);
  change(copy);
  copy.spans = copy.spans.filter((span) => span.pieces.length).sort(inReadingOrder);
  const links = copy.links.filter((link) => link.every((id) => spanById(copy, id)));
  copy.links = [...new Map(links.map((link) => [String(link), link])).values()];
  return copy;
}

function cut(span, range) {
  if (!touches(span, range)) return;
  span.suggested = false;
  span.pieces = span.pieces
    .flatMap(([start, end]) => [[start, Math.min(end, range[0])], [Math.max(start, range[1]), end]])
    .filter((piece) => size(piece) > 0);
}

function addPieces(span, ranges) {
  const pieces = [];
  for (const [start, end] of [...span.pieces, ...ranges].sort((a, b) => a[0] - b[0])) {
    if (pieces.length && start <= pieces.at(-1)[1]) pieces.at(-1)[1] = Math.max(end, pieces.at(-1)[1]);
    else pieces.push([start, end]);
  }
  Object.assign(span, { pieces, suggested: false });
}

/** Take `range` from the other spans. A term may stay inside a longer definition. */
function makeRoom(answer, span, range) {
  for (const other of answer.spans.filter((candidate) => candidate !== span)) {
    const nests = (outer, inner) => contains(outer, inner) && !same(outer, inner);
    const stays = other.label !== span.label && other.pieces.some((piece) =>
      span.label === "term" ? nests(piece, range) : nests(range, piece));
    if (!stays) cut(other, range);
  }
}

function nearest(spans, range) {
  const gap = (span) => Math.min(...span.pieces.map((piece) => Math.max(piece[0] - range[1], range[0] - piece[1])));
  return [...spans].sort((a, b) => gap(a) - gap(b))[0];
}

const linkOf = (a, b) => (a.label === "term" ? [a.id, b.id] : [b.id, a.id]);

/** Link a span that has no other half to the nearest that lacks one too. */
function pairUp(answer, span) {
  const current = edited(answer, () => {});
  const free = current.spans.filter((other) =>
    other.label !== span.label && !isPaired(current, other) && !collide(other, span));
  const loose = free.filter((other) => !isNested(current, other));
  const half = nearest(loose.length ? loose : free, extent(span));
  if (half && !isPaired(current, span)) answer.links.push(linkOf(span, half));
}

function pairLastTwo(answer) {
  const left = answer.spans.filter((span) => span.pieces.length);
  if (left.length === 2) pairUp(answer, left[0]);
}

/** Marking over a span of the same kind redraws it, so its links stay. */
export function mark(answer, range, label) {
  return edited(answer, (copy) => {
    const redrawn = copy.spans.filter((span) => span.label === label && touches(span, range));
    const span = redrawn[0] ?? { id: Math.max(-1, ...copy.spans.map(({ id }) => id)) + 1, label, pieces: [], far: [] };
    if (!redrawn.length) copy.spans.push(span);
    const kept = redrawn.flatMap((old) => old.pieces.filter((piece) => !overlap(piece, range)));
    span.far = redrawn.flatMap((old) => old.far);
    for (const old of redrawn) {
      old.pieces = [];
      copy.links = copy.links.map((link) => link.map((id) => (id === old.id ? span.id : id)));
    }
    addPieces(span, [...kept, range]);
    makeRoom(copy, span, range);
    pairUp(copy, span);
  });
}

/** Unmark the tokens. If they are just one span, those around it stay whole. */
export function clear(answer, range) {
  return edited(answer, (copy) => {
    const exact = copy.spans.filter((span) => isExactly(span, range));
    for (const span of exact.length ? exact : copy.spans) cut(span, range);
    pairLastTwo(copy);
  });
}

export function remove(answer, ids) {
  return edited(answer, (copy) => {
    for (const id of ids) spanById(copy, id).pieces = [];
    pairLastTwo(copy);
  });
}

/** Add the tokens to the nearest span of that kind, or else to the nearest of the other. Null if there is none. */
export function addPiece(answer, range, label) {
  const others = answer.spans.filter((span) => !isExactly(span, range));
  const target = nearest(others.filter((span) => span.label === label), range) ?? nearest(others, range);
  return target ? edited(answer, (copy) => {
    const span = spanById(copy, target.id);
    addPieces(span, [range]);
    makeRoom(copy, span, range);
    pairUp(copy, span);
  }) : null;
}

/** Put a boundary at `to`, or as near as it can go: a piece keeps a token, and stops at a span of its kind. */
export function moveEdge(answer, { id, piece, side }, to, tokenCount) {
  const { label, pieces } = spanById(answer, id);
  const [start, end] = pieces[piece];
  const walls = answer.spans.filter((span) => span.label === label).flatMap((span) => span.pieces);
  const lowest = side ? start + 1 : Math.max(0, ...walls.map((wall) => wall[1]).filter((at) => at <= start));
  const highest = side ? Math.min(tokenCount, ...walls.map((wall) => wall[0]).filter((at) => at >= end)) : end - 1;
  const at = Math.max(lowest, Math.min(highest, to));
  if (at === pieces[piece][side]) return answer;
  return edited(answer, (copy) => {
    const span = spanById(copy, id);
    span.pieces[piece][side] = at;
    span.suggested = false;
    if (size(span.pieces[piece]) < end - start) return;
    // A boundary pushes the other half of its own pair along, and does not swallow it.
    for (const other of copy.spans) if (other !== span && areLinked(copy, span, other)) cut(other, span.pieces[piece]);
    makeRoom(copy, span, span.pieces[piece]);
  });
}

export function toggleLink(answer, a, b) {
  return edited(answer, (copy) => {
    if (areLinked(copy, a, b)) copy.links = copy.links.filter((link) => !same(link, linkOf(a, b)));
    else copy.links.push(linkOf(a, b));
    for (const { id } of [a, b]) spanById(copy, id).suggested = false;
  });
}

export const isSameHalf = (a, b) => a.sentence === b.sentence && same(a.tokens, b.tokens);

/** `half` is { sentence, tokens, words }: a span of another sentence. */
export function toggleFarLink(answer, { id }, half) {
  return edited(answer, (copy) => {
    const span = spanById(copy, id);
    const others = span.far.filter((known) => !isSameHalf(known, half));
    Object.assign(span, { far: others.length < span.far.length ? others : [...others, half], suggested: false });
  });
}

/** What a drag over these words most likely means. */
export function guessLabel(answer, range, words) {
  const isShort = size(range) <= LONGEST_GUESSED_TERM && !(size(range) > 1 && /^(an?|the)$/i.test(words[range[0]]));
  const touched = answer.spans.filter((span) => touches(span, range));
  const around = touched.find((span) => span.label === "definition");
  if (around) return isShort && around.pieces.some((p) => contains(p, range) && !same(p, range)) ? "term" : "definition";
  const unpaired = answer.spans.filter((span) => !isPaired(answer, span) && !isNested(answer, span));
  if (!touched.length && unpaired.length) return nearest(unpaired, range).label === "term" ? "definition" : "term";
  return isShort ? "term" : "definition";
}
