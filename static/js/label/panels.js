// What stands under the sentence: its pairs, a choice to make, and a line about its state.

import { areLinked, extent, fromWire, groups, isSameHalf, toggleFarLink, toggleLink } from "./answer.js";
import { button, element, link } from "../dom.js";
import { looseNodes, spanNodes, textOf } from "./words.js";

function halves(card, group, label) {
  const near = group.filter((span) => span.label === label).map((span) => spanNodes(card, span));
  const far = group.filter((span) => span.label !== label).flatMap((span) => span.far);
  const words = [...new Set(far.map((half) => half.words))];
  const all = [...near, ...words.map((text) => [...looseNodes(text), element("small", "muted", " (other sentence)")])];
  if (!all.length) return element("span", "lacking muted", `no ${label} linked`);
  return element("span", `pair-${label}`, ...all.flatMap((nodes, index) => (index ? [" · ", ...nodes] : nodes)));
}

const pairNodes = (card, group) => [halves(card, group, "term"), " ", halves(card, group, "definition")];

function originOf(sheet, group) {
  if (sheet.isDeciding) return "";
  if (!group.every((span) => span.suggested)) return sheet.base?.author && !sheet.isChanged ? sheet.base.author : "yours";
  const confidence = sheet.card.suggestion?.confidence ?? null;
  return confidence === null ? "suggested" : `suggested, ${Math.round(100 * confidence)}%`;
}

export function pairItems(sheet, onRemove) {
  return groups(sheet.answer).map((group, index) => {
    const remove = button("plain", () => onRemove(group), "×");
    remove.ariaLabel = remove.title = `Remove pair ${index + 1}`;
    return element(
      "li", "",
      element("span", "muted", String(index + 1)),
      element("span", "pair", ...pairNodes(sheet.card, group)),
      element("span", "origin muted", originOf(sheet, group)),
      remove,
    );
  });
}

/** A choice is { title, options }, and an option { nodes, take }. */
export function choiceNodes({ title, options }) {
  const buttons = options.map(({ nodes, take }, index) =>
    button("option", take, element("kbd", "", String(index + 1)), element("span", "", ...nodes)));
  return [element("p", "", title), ...buttons];
}

export function conflictChoice(sheet, onTake) {
  const { card, base, conflicts } = sheet;
  const standing = base ? [{ ...base, name: base.author ? `By ${base.author}, in use` : "Saved first, in use" }] : [];
  const versions = [...standing, ...conflicts.map((conflict) => ({ ...conflict, name: "Your other edit" }))];
  return {
    title: base
      ? "This sentence was changed elsewhere while you edited it. Both versions are kept. Take one, and save it."
      : "This sentence was split or joined while you edited it. Take your edit, check it, and save it.",
    options: versions.map(({ labels, name }) => {
      const pairs = groups(fromWire(labels)).map((group) => element("span", "pair", ...pairNodes(card, group)));
      const shown = pairs.length ? pairs : [element("span", "pair", "No definition")];
      return { nodes: [element("small", "muted", name), ...shown], take: () => onTake(labels) };
    }),
  };
}

/** What the span can be linked to, here and in the neighbours' answers. Taking a linked one unlinks it. */
export function linkChoice(sheet, span, neighbours, onChange) {
  const { answer, card } = sheet;
  const option = (isLinked, nodes, changed) => ({
    nodes: [element("small", "muted", isLinked ? "Unlink" : "Link"), element("span", "pair", ...nodes)],
    take: () => onChange(changed()),
  });
  const near = answer.spans.filter((other) => other.label !== span.label).map((other) =>
    option(areLinked(answer, span, other), spanNodes(card, other), () => toggleLink(answer, span, other)));
  const offered = neighbours.filter((other) => other?.base).flatMap((other) =>
    fromWire(other.base.labels).spans.filter((half) => half.label !== span.label).map((half) =>
      ({ sentence: other.card.publicId, tokens: extent(half), words: textOf(other.card, extent(half)) })));
  const isLinked = (half) => span.far.some((known) => isSameHalf(known, half));
  const far = [...span.far, ...offered.filter((half) => !isLinked(half))].map((half) =>
    option(isLinked(half), [...looseNodes(half.words), " (other sentence)"], () => toggleFarLink(answer, span, half)));
  return { title: `What goes with “${textOf(card, extent(span))}”?`, options: [...near, ...far] };
}

/** As nodes. */
export function stateLine(sheet) {
  const { base, card } = sheet;
  if (sheet.isDeciding && !sheet.excluded) return ["What you save is your decision, with the reason above."];
  if (card.curate && !sheet.isSent) return [stateOf(sheet), " It waits for curation: ", link(card.curate, "compare the answers")];
  const isSuggested = card.suggestion && !base && !sheet.excluded && !sheet.skipped && !sheet.conflicts.length;
  const why = isSuggested ? [" ", link(`${card.url}why/`, "Why?")] : [];
  return [stateOf(sheet), ...why, card.sentBack && !base ? ` A lead sent your answer back: “${card.sentBack}”` : ""];
}

function stateOf(sheet) {
  const { base, card } = sheet;
  if (sheet.excluded) return "This is not a sentence: it is left out of the queue and of training.";
  if (sheet.conflicts.length) return sheet.hasChosen ? "Saving settles the conflict." : "";
  if (base) {
    const verdict = base.labels.spans.length ? "" : " as “no definition”";
    const origin = base.author ? `Labelled${verdict} by ${base.author}.` : `You sent this${verdict}.`;
    if (card.decides) return `${origin} What you save is the lead's decision.`;
    if (base.author) return `${origin} What you save is kept as an extra answer.`;
    return `${origin} ${base.overruled ? "The curated labels differ." : "Save again to change it."}`;
  }
  if (sheet.skipped) return "You skipped this.";
  if (card.draft) return "Only a part of this joined sentence was labelled. Look over the rest, and save it.";
  if (card.bare) return "This one is shown without a suggestion, on purpose.";
  if (!card.suggestion) return "No suggestion yet. You can label it without one.";
  const { model, version, labels } = card.suggestion;
  const name = version ? `${model} v${version}` : model;
  return labels.spans.length ? `Suggested by ${name}.` : `No definition suggested by ${name}.`;
}
