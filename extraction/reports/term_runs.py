"""Cross-validating a term model on a project's curated labels."""

from dataclasses import asdict, dataclass
from functools import partial

from annotation.labels.models import Curation
from defreview.accounts.models import Project, User
from defreview.errors import Refusal
from defreview.jobs.child import in_child
from defreview.jobs.progress import Progress
from extraction.learning.examples import curations_of, examples_of, grouping_of
from extraction.learning.methods import TERMS, TOO_LITTLE
from extraction.learning.parsing import Syntax
from extraction.reports.models import Run, SentenceOutcome
from extraction.reports.runs import SEED, corpus_of, run_store
from extraction.reports.tallies import group_of, sentence_counts, term_scores
from extraction.scoring.calibration import Calibration
from extraction.terms.checkpoints import chosen_checkpoint
from extraction.terms.encoder import ENCODER
from extraction.terms.validation import predict_folds

# With two, each fold would train on one document, which may have hardly any labels yet.
MIN_DOCUMENTS = 3


@dataclass(frozen=True)
class Variation:
    """Feature classes to switch off and on, and how many folds to score, if not all."""

    without: tuple[str, ...] = ()
    including: tuple[str, ...] = ()
    only_folds: int | None = None


USUAL = Variation()


def curations_required(project: Project) -> list[Curation]:
    curations = curations_of(project)
    if not curations:
        raise Refusal(f"“{project.name}” has no curated labels to evaluate on. Label some sentences first.")
    return curations


def terms_evaluate(
    *,
    project: Project,
    name: str,
    folds: int,
    variation: Variation,
    syntax: Syntax,
    user: User | None,
    progress: Progress,
) -> Run:
    curations = curations_required(project)
    examples = examples_of(curations, syntax, progress.part(0, 0.1), min_documents=MIN_DOCUMENTS)
    folding = progress.part(0.1, 1)
    by_index = in_child(
        partial(predict_folds, name, examples, folds=folds, seed=SEED, **asdict(variation)),
        lambda done: folding.update(done, f"Cross-validating {name}"),
        TOO_LITTLE,
    )
    folds = min(folds, len(set(map(group_of, examples))))
    position, folded = max(curation.pk for curation in curations), grouping_of(examples)
    only_folds = variation.only_folds if len(by_index) < len(examples) else None
    curations, examples = [curations[n] for n in by_index], [examples[n] for n in by_index]
    predictions = list(by_index.values())
    calibration = Calibration.of(
        [found.chance_of_definition for found in predictions], [each.labels.has_pair for each in examples]
    )
    pairs = zip(examples, predictions, strict=True)
    outcomes = [sentence_counts(example.sentence, example.labels, found.labels) for example, found in pairs]
    scores = term_scores(zip(map(group_of, examples), outcomes, strict=True), SEED) | {
        "brier": calibration.brier,
        "calibration_error": calibration.expected_error,
        "folds": folds,
        "folds_scored": only_folds or folds,
    }
    run = Run(
        project=project,
        task=TERMS.task,
        model=name,
        folds=folds,
        only_folds=only_folds,
        folded=folded,
        seed=SEED,
        parser=syntax.key,
        feature_version=TERMS.feature_version,
        without=list(variation.without),
        including=list(variation.including),
        checkpoint=chosen_checkpoint() if name == ENCODER else "",
        position=position,
        corpus=corpus_of({curation.sentence.document for curation in curations}),
        size=len(examples),
        started_by=user,
    )
    rows = [
        SentenceOutcome(
            run=run,
            sentence=curation.sentence,
            expected=curation.annotation.labels,
            predicted=found.labels.to_json(),
            withheld=found.withheld.to_json(),
            confidence=found.confidence,
            counts=outcome,
        )
        for curation, found, outcome in zip(curations, predictions, outcomes, strict=True)
    ]
    return run_store(run, rows, scores, progress)
