"""What each idea adds to `linker`: its cross-validated scores with one idea left out at a time.

python benchmarks/linker_ideas.py identifier-gold|symlink

Of Symlink it takes every third paper for development, and none of the sealed.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from identifier_corpora import articles_in, symlink_parts

from extraction.identifiers import Article, Linker
from extraction.identifiers.ranking.cues import Features
from extraction.identifiers.ranking.memory import Memory
from extraction.identifiers.ranking.model import RankingLinker
from extraction.identifiers.ranking.questions import Option, Question
from extraction.identifiers.ranking.weights import set_score
from extraction.identifiers.validation import trial_of
from extraction.scoring.folds import assign_folds
from extraction.scoring.policy import score_run

FOLDS = {"identifier-gold": 5, "symlink": 2}
TRAINING, POOLING, FORMS = "training", "pooling the mentions", "singular, link target and fuller term"
# The beginnings of the names of each idea's features.
IDEAS: dict[str, tuple[str, ...]] = {
    "nothing": (),
    TRAINING: (),
    POOLING: (),
    "scope": ("scope",),
    "lists, and words that name another letter": ("lists", "owners"),
    "the same letter with other indices": ("kin",),
    FORMS: ("form:",),
    "reading the formula": ("formula",),
    "usual meanings of letters": ("notation",),
    "initials, title and nearby phrases": ("initials", "topic"),
    "memory of the gold": ("memory",),
}


class Without(RankingLinker):
    def __init__(self, idea: str) -> None:
        super().__init__(tuned=idea != TRAINING)
        self.idea, self.names = idea, IDEAS[idea]

    def informed(self, question: Question, own: Memory | None = None) -> Question:
        question = super().informed(question, own)
        options = list(filter(self._is_offered, question.options))
        if self.idea == POOLING:
            options.sort(key=lambda option: set_score(option[0].features) + set_score(option[1]))
            options = list({option[0].wording.lower(): option for option in options}.values())
        if not self.names:
            return replace(question, options=options)
        return replace(
            question,
            options=[
                (replace(sighting, features=self._rest(sighting.features)), self._rest(scope))
                for sighting, scope in options
            ],
            wordings={wording: self._rest(features) for wording, features in question.wordings.items()},
        )

    def _is_offered(self, option: Option) -> bool:
        sighting, scope = option
        if self.idea == FORMS:
            return not sighting.features.keys() & {"form: singular", "form: page", "form: fuller term"}
        if "kin" in self.names:
            return self._rest(scope) == scope
        return not (sighting.inferred_from and next(iter(sighting.features)).startswith(self.names))

    def _rest(self, features: Features) -> Features:
        return {name: value for name, value in features.items() if not name.startswith(self.names)}


def folds_without(
    idea: str, articles: Sequence[Article], folds: int
) -> Iterator[tuple[Linker, list[Article]]]:
    places = assign_folds([article.document.title for article in articles], folds=folds, seed=0)
    for fold in range(folds):
        training = [article for article, place in zip(articles, places, strict=True) if place != fold]
        held_out = [article for article, place in zip(articles, places, strict=True) if place == fold]
        yield Without(idea).fit(training), held_out


def main(corpus: str) -> None:
    articles = symlink_parts()[0][::3] if corpus == "symlink" else articles_in(corpus)
    gold = [formula for article in articles for formula in article.gold]
    print("| Left out | F1 | First five |\n|---|---|---|")
    for idea in IDEAS:
        trial = trial_of(folds_without(idea, articles, FOLDS[corpus]))
        print(f"| {idea} | {score_run(gold, trial.rows).f1:.3f} | {trial.first_five:.3f} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] not in FOLDS:
        sys.exit(__doc__)
    main(sys.argv[1])
