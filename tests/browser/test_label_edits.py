"""The editor's pure module, run in the browser."""

import json

from annotation.labels.wire import from_wire
from tests.support.labelling import add_sentences

WORDS = 12
# From a fixed seed. Every answer is frozen, so an edit that changed one in place would throw.
RANDOM_EDITS = """async (count) => {
  const edit = await import("/static/js/label/answer.js");
  const KINDS = ["term", "definition"];
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const pick = (items) => items[below(items.length)];
  const frozen = (value) => {
    if (typeof value === "object") Object.values(value).forEach(frozen);
    return Object.freeze(value);
  };
  const seen = [];
  let answer;
  for (let step = 0; step < 1500; step += 1) {
    answer = frozen(step % 15 ? answer : edit.EMPTY);
    const start = below(count);
    const range = [start, start + 1 + below(Math.min(5, count - start))];
    const label = pick(KINDS);
    const [term, definition] = KINDS.map((kind) => answer.spans.find((span) => span.label === kind));
    const edits = [() => edit.mark(answer, range, label), () => edit.mark(answer, range, label)];
    if (answer.spans.length) edits.push(
      () => edit.clear(answer, range),
      () => edit.addPiece(answer, range, label) ?? answer,
      () => edit.moveEdge(answer, pick(edit.edges(answer)), below(count + 3) - 1, count),
    );
    if (term && definition) edits.push(
      () => edit.toggleLink(answer, definition, term),
      () => edit.remove(answer, [term.id]),
    );
    answer = pick(edits)();
    seen.push(edit.toWire(answer));
  }
  return JSON.stringify(seen);
}"""


def test_any_run_of_edits_gives_labels_that_the_server_takes(page_for, project, annotator):
    (sentence,) = add_sentences(project, " ".join(["word"] * WORDS))
    page = page_for(annotator)
    page.goto("/password/")
    answers = [from_wire(labels, sentence) for labels in json.loads(page.evaluate(RANDOM_EDITS, WORDS))]
    assert any(len(answer.links) > 1 for answer in answers)
    assert any(span.pieces for answer in answers for span in answer.spans)
    for answer in answers:
        covered = [(span.label, at) for span in answer.spans for piece in span.ranges for at in range(*piece)]
        assert len(covered) == len(set(covered))
