"""Counts the errors planted in DEFT that a second look finds. Run `defreview corpora add deft` first."""

import argparse
import random
from dataclasses import replace
from itertools import chain

from deft_examples import deft_documents

from annotation.text.labels import Labels
from annotation.text.rows import labels_over
from extraction.terms import Example, cross_validate
from extraction.terms.contradictions import contradicts

DOCUMENTS, FOLDS, PLANTED_SHARE = 5, 5, 0.05
TOPS = (10, 20, 50)


def flipped(example: Example, generator: random.Random) -> Example:
    """A definition loses its marks. Any other sentence gets a term and a definition, in the wrong places."""
    if example.labels.has_pair:
        return replace(example, labels=Labels())
    size = len(example.sentence.tokens)
    start = generator.randrange(size // 2)
    term, definition = (start, start + 1), (start + 2, size - 1)
    return replace(example, labels=labels_over(example.sentence, [term], [definition], [(term, definition)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    generator = random.Random(parser.parse_args().seed)
    examples = list(chain(*generator.sample(deft_documents(), DOCUMENTS)))
    long_enough = [number for number, example in enumerate(examples) if len(example.sentence.tokens) > 6]
    planted = generator.sample(long_enough, round(PLANTED_SHARE * len(examples)))
    for number in planted:
        examples[number] = flipped(examples[number], generator)

    predictions = cross_validate("crf", examples, folds=FOLDS)
    listed = [
        number for number, found in enumerate(predictions) if contradicts(found, examples[number].labels)
    ]
    listed.sort(key=lambda number: -predictions[number].confidence)
    print(f"{len(planted)} errors planted in {len(examples):,} sentences\n")
    print("| Read from the top | Planted among them | Share of all planted |\n| --- | --- | --- |")
    for top in (*(top for top in TOPS if top < len(listed)), len(listed)):
        found = len(set(listed[:top]).intersection(planted))
        print(f"| {top} | {found} ({found / max(top, 1):.0%}) | {found / len(planted):.0%} |")
    for is_marked, kind in ((True, "definitions made up"), (False, "definitions erased")):
        own = {number for number in planted if examples[number].labels.has_pair == is_marked}
        print(f"\nListed: {len(own.intersection(listed))} of {len(own)} {kind}.", end="")
    print()


if __name__ == "__main__":
    main()
