from annotation.gold.selectors import version_named
from defreview.accounts.models import Project, User
from defreview.errors import Refusal
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job, Lane
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from extraction.learning.methods import TERMS, method_of
from extraction.learning.parsing import syntax_obtain, syntax_of
from extraction.reports.identifier_runs import gold_pinned, identifiers_evaluate
from extraction.reports.models import Run
from extraction.reports.term_runs import terms_evaluate

EVALUATE = JobKind("evaluate", "Evaluate", lane=Lane.SLOW)
DEFAULT_FOLDS, MAX_FOLDS = 10, 50


def _check(project: Project, name: str, folds: int, gold_version: str) -> None:
    is_for_terms = method_of(name) is TERMS
    if not 2 <= folds <= MAX_FOLDS:
        raise Refusal(f"The number of folds must be from 2 to {MAX_FOLDS}.")
    if gold_version and is_for_terms:
        raise Refusal(f"{name} finds terms, and a gold version holds identifiers.")
    if gold_version:
        version_named(project, gold_version)


def evaluation_enqueue(*, project: Project, name: str, folds: int, gold_version: str, user: User) -> Job:
    _check(project, name, folds, gold_version)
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
    user: User | None = None,
    progress: Progress,
) -> Run:
    """Cross-validate with the project's parser, unless another is named, and store the run."""
    _check(project, name, folds, gold_version)
    if not tuned and method_of(name) is TERMS:
        raise Refusal("Only identifier models can take the paper's settings.")
    gold = None if method_of(name) is TERMS else gold_pinned(project, gold_version)
    syntax = syntax_obtain(parser, progress) if parser else syntax_of(project, progress)
    if gold:
        return identifiers_evaluate(
            gold=gold, name=name, folds=folds, tuned=tuned, syntax=syntax, user=user, progress=progress
        )
    return terms_evaluate(
        project=project, name=name, folds=folds, syntax=syntax, user=user, progress=progress
    )
