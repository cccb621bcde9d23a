from annotation.gold.selectors import version_named
from defreview.accounts.models import Project, User
from defreview.errors import Refusal
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job, Lane
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from extraction.learning.methods import IDENTIFIERS, TERMS, method_of
from extraction.learning.parsing import Syntax, syntax_obtain, syntax_of
from extraction.reports.identifier_runs import gold_pinned, identifiers_evaluate
from extraction.reports.models import Run
from extraction.reports.namespace_runs import NAMESPACE_MODELS, namespaces_evaluate, namespaces_require
from extraction.reports.term_runs import USUAL, Variation, terms_evaluate
from extraction.terms.crf import ARCHITECTURES, EVALUATION_ONLY
from extraction.terms.features import feature_classes

EVALUATE = JobKind("evaluate", "Evaluate", lane=Lane.SLOW)
DEFAULT_FOLDS, MAX_FOLDS = 10, 50
LINKING_MODELS = (*IDENTIFIERS.names, *NAMESPACE_MODELS)


def _finds_terms(name: str) -> bool:
    return name in EVALUATION_ONLY or (name not in NAMESPACE_MODELS and method_of(name) is TERMS)


def _check_variation(name: str, folds: int, variation: Variation) -> None:
    if variation.only_folds is not None:
        if not _finds_terms(name):
            raise Refusal("Only term models can be scored on some of the folds.")
        if not 1 <= variation.only_folds <= folds:
            raise Refusal(f"The number of folds to score must be from 1 to {folds}.")
    if (variation.without or variation.including) and name not in (*ARCHITECTURES, *EVALUATION_ONLY):
        raise Refusal(f"{name} has no feature classes to switch. Only the CRFs have.")
    try:
        feature_classes(variation.without, variation.including)
    except ValueError as error:
        raise Refusal(str(error)) from error


def check_request(project: Project, name: str, folds: int, gold_version: str) -> None:
    is_for_terms = _finds_terms(name)
    if not 2 <= folds <= MAX_FOLDS:
        raise Refusal(f"The number of folds must be from 2 to {MAX_FOLDS}.")
    if gold_version and is_for_terms:
        raise Refusal(f"{name} finds terms, and a gold version holds identifiers.")
    if gold_version:
        version_named(project, gold_version)
    namespaces_require(project, name)


def syntax_chosen(project: Project, parser: str | None, progress: Progress) -> Syntax:
    return syntax_obtain(parser, progress) if parser else syntax_of(project, progress)


def evaluation_enqueue(*, project: Project, name: str, folds: int, gold_version: str, user: User) -> Job:
    check_request(project, name, folds, gold_version)
    arguments = {"name": name, "folds": folds, "gold_version": gold_version}
    return job_enqueue(
        EVALUATE, project=project, arguments=arguments, title=f"Evaluate {name}", started_by=user
    )


def model_evaluate(
    *,
    project: Project,
    name: str,
    folds: int,
    gold_version: str = "",
    parser: str | None = None,
    tuned: bool = True,
    variation: Variation = USUAL,
    user: User | None = None,
    progress: Progress,
) -> Run:
    """Cross-validate with the project's parser, unless another is named, and store the run."""
    check_request(project, name, folds, gold_version)
    _check_variation(name, folds, variation)
    if not tuned and _finds_terms(name):
        raise Refusal("Only identifier models can take the paper's settings.")
    gold = None if _finds_terms(name) else gold_pinned(project, gold_version)
    syntax = syntax_chosen(project, parser, progress)
    if gold:
        evaluate = namespaces_evaluate if name in NAMESPACE_MODELS else identifiers_evaluate
        run = evaluate(
            gold=gold, name=name, folds=folds, tuned=tuned, syntax=syntax, user=user, progress=progress
        )
    else:
        run = terms_evaluate(
            project=project,
            name=name,
            folds=folds,
            variation=variation,
            syntax=syntax,
            user=user,
            progress=progress,
        )
    if run.folds != folds:
        run.folds_asked = folds
        run.save(update_fields=["folds_asked"])
    return run
