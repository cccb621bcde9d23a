"""What a start from W00 is worth to a project of another genre. Run `defreview corpora add w00 deft` first.

DEFT's textbook sentences play the project's own labels, and other documents of DEFT are scored.
"""

import random
from collections.abc import Sequence
from itertools import chain

from deft_examples import deft_documents

from extraction.scoring import TermScores, compare
from extraction.terms import Example, make_labeller
from extraction.terms.borrowing import with_borrowed

SIZES = (50, 200, 600)
SCORED, SCORED_DOCUMENTS = 2000, 16


def w00_examples() -> list[Example]:
    from defreview.accounts.selectors import project_named
    from defreview.jobs.progress import Progress
    from extraction.learning.examples import curations_of, examples_of
    from extraction.learning.parsing import syntax_obtain

    curations = curations_of(project_named("w00"))
    return examples_of(curations, syntax_obtain("spacy", Progress()), Progress(), min_documents=0)


def macro_f1(training: Sequence[Example], scored: Sequence[Example]) -> float:
    pairs = zip(scored, make_labeller("crf").fit(training).predict(scored), strict=True)
    return TermScores.pool(
        compare(each.sentence, each.labels, found.labels) for each, found in pairs
    ).macro_f1


def main() -> None:
    documents, draw = deft_documents(), random.Random(0)
    scored = draw.sample(list(chain(*documents[:SCORED_DOCUMENTS])), SCORED)
    own = draw.sample(list(chain(*documents[SCORED_DOCUMENTS:])), max(SIZES))
    lent = w00_examples()
    draw.shuffle(lent)
    print("own labels  alone   warm")
    print(f"{0:10}         {macro_f1(with_borrowed([], lent), scored):.3f}", flush=True)
    for size in SIZES:
        alone, warm = (macro_f1(with_borrowed(own[:size], other), scored) for other in ([], lent))
        print(f"{size:10}  {alone:.3f}  {warm:.3f}", flush=True)


if __name__ == "__main__":
    main()
