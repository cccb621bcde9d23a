"""The identifier models on Symlink's sealed papers, after training on the others.

python benchmarks/linker_sealed.py [MODEL...]
"""

import sys

from identifier_corpora import symlink_parts

from extraction.identifiers import make_linker
from extraction.identifiers.validation import trial_of
from extraction.scoring.policy import score_run

MODELS = (("pm", True), ("st", True), ("svm", True), ("linker", False), ("linker", True))


def main(names: list[str]) -> None:
    development, sealed = symlink_parts()
    gold = [formula for article in sealed for formula in article.gold]
    units = sum(len(formula.meanings) for formula in gold)
    print(f"{len(development)} papers train. {len(sealed)} are sealed, with {units} units.\n")
    print("| Model | tp | fp | fn | F1 | 95% interval | Lenient F1 | First five |\n" + "|---" * 8 + "|")
    for name, tuned in (model for model in MODELS if model[0] in names or not names):
        trial = trial_of([(make_linker(name, tuned=tuned).fit(development), sealed)])
        strict, lenient = (score_run(gold, trial.rows, lenient=policy) for policy in (False, True))
        low, high = strict.interval(0)
        print(
            f"| {name}{'' if tuned else ', untrained'} | {strict.tp} | {strict.fp} | {strict.fn} "
            f"| {strict.f1:.3f} | {low:.3f}–{high:.3f} | {lenient.f1:.3f} | {trial.first_five:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
