"""The CRF on W00: its time beside spaCy's, and its score on shuffled labels beside chance.

python benchmarks/crf_checks.py W00_dataset.zip [FOLDS_TO_SCORE]
"""

import random
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from time import process_time

from annotation.formats import w00
from annotation.text.rows import labels_over, runs
from extraction.scoring import TermScores, compare
from extraction.syntax import load_parser, obtain_parser
from extraction.terms import Example, Prediction, make_labeller
from extraction.terms.validation import predict_folds

TRAINED_ON = 2000
DRAWS = 20


def shuffled(examples: Sequence[Example], seed: int) -> list[Example]:
    """Each sentence gets another's tags, stretched to its length and rotated by a random step."""
    generator = random.Random(seed)
    found = []
    for example, donor in zip(examples, generator.sample(examples, len(examples)), strict=True):
        given, size = donor.labels.tags(donor.sentence.tokens), len(example.sentence.tokens)
        step = generator.randrange(size)
        tags = [given[(index + step) % size * len(given) // size] for index in range(size)]
        terms, definitions = (runs(own == tag for own in tags) for tag in "TD")
        labels = labels_over(example.sentence, terms, definitions, [])
        found.append(replace(example, labels=labels))
    return found


def macro_f1(examples: Sequence[Example], found: Mapping[int, Prediction]) -> float:
    outcomes = (compare(examples[n].sentence, examples[n].labels, found[n].labels) for n in found)
    return TermScores.pool(outcomes).macro_f1


def main(path: Path, only_folds: int) -> None:
    record = w00.read(path.read_bytes(), path.name, print)
    sentences = record.document.sentences
    parser = load_parser(obtain_parser("spacy").name)
    start = process_time()
    parses = parser.parse(sentences)
    parsing = (process_time() - start) / len(sentences)
    labels = [record.labellings[index].labels for index in range(len(sentences))]
    examples = list(map(Example, sentences, parses, labels))

    # The first fit imports scikit-learn and SciPy.
    make_labeller("crf").fit(examples[::40])
    start = process_time()
    model = make_labeller("crf").fit(examples[:TRAINED_ON])
    fitting, start = process_time() - start, process_time()
    model.predict(examples[:TRAINED_ON])
    predicting = (process_time() - start) / TRAINED_ON
    print(f"Parse: {1000 * parsing:.1f} CPU-ms a sentence.")
    print(f"Predict: {1000 * predicting:.1f} CPU-ms a sentence, {predicting / parsing:.2f} of the parse.")
    print(
        f"Fit on {TRAINED_ON}: {fitting:.1f} CPU-s, {fitting / TRAINED_ON / parsing:.2f} of the parse.",
        flush=True,
    )

    noise = shuffled(examples, 0)
    found = predict_folds("crf", noise, folds=10, seed=0, only_folds=only_folds)
    chance = [macro_f1(shuffled(examples, seed), found) for seed in range(1, DRAWS + 1)]
    print(f"Shuffled labels, {only_folds} of 10 folds: macro F1 {macro_f1(noise, found):.3f}.")
    print(f"The same predictions against the true labels: {macro_f1(examples, found):.3f}.")
    print(f"Chance, on {DRAWS} other shuffles: {fmean(chance):.3f} ({min(chance):.3f} to {max(chance):.3f}).")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3)
