"""Scoring a model whose unanswered identifiers are filled from namespaces: our own, or published ones."""

from functools import partial

from django.db.models import Q

from annotation.corpora.selectors import documents_in_use
from annotation.gold.selectors import documents_with_gold
from defreview.accounts.models import Project, User
from defreview.errors import Refusal
from defreview.jobs.child import in_child
from defreview.jobs.progress import Progress
from extraction.identifiers.namespace_validation import cross_validate_with_namespaces
from extraction.learning.examples import articles_of
from extraction.learning.methods import IDENTIFIERS, TOO_LITTLE
from extraction.learning.namespaces.models import Origin
from extraction.learning.namespaces.selectors import homes_in, namespaces_numbered
from extraction.learning.parsing import Syntax
from extraction.reports.identifier_runs import PinnedGold, score_and_store
from extraction.reports.models import Run
from extraction.reports.runs import SEED

NAMESPACE_MODELS = ("st+namespaces", "svm+namespaces", "st+published-namespaces", "svm+published-namespaces")


def _takes_published(name: str) -> bool:
    return name.endswith("+published-namespaces")


def namespaces_require(project: Project, name: str) -> None:
    """Refuse a model that needs published namespaces, if the project has none."""
    if _takes_published(name) and not homes_in(project, Origin.PUBLISHED):
        raise Refusal(f"{name} needs published namespaces. Import their file, nd.json, under Namespaces.")


def namespaces_evaluate(
    *,
    gold: PinnedGold,
    name: str,
    folds: int,
    tuned: bool,
    syntax: Syntax,
    user: User | None,
    progress: Progress,
) -> Run:
    project = gold.project
    namespaces_require(project, name)
    if _takes_published(name):
        documents = list(documents_with_gold(project))
        homes = homes_in(project, Origin.PUBLISHED)
        given = [namespaces_numbered(homes.get(document.pk, [])) for document in documents]
    else:
        is_useful = Q(collection=False) | Q(pk__in=documents_with_gold(project))
        documents, given = list(documents_in_use(project).filter(is_useful)), None
    articles = articles_of(documents, syntax, gold.sequence, progress.part(0, 0.2))
    folding = progress.part(0.2, 1)
    model = name.partition("+")[0]
    rows = in_child(
        partial(cross_validate_with_namespaces, model, articles, given, folds=folds, seed=SEED, tuned=tuned),
        lambda done: folding.update(done, f"Cross-validating {name}"),
        TOO_LITTLE,
    )
    return score_and_store(
        gold,
        rows,
        progress,
        model=name if tuned else f"{name}, paper's settings",
        folds=min(folds, sum(bool(article.gold) for article in articles)),
        seed=SEED,
        parser=syntax.key,
        feature_version=IDENTIFIERS.feature_version,
        started_by=user,
    )
