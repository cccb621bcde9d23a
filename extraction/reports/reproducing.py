"""Making the runs that a paper's tables lack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from annotation.gold.models import Change
from annotation.gold.selectors import documents_with_gold
from defreview.accounts.models import Project, User
from defreview.errors import Refusal
from defreview.jobs.child import in_child
from defreview.jobs.kinds import JobKind
from defreview.jobs.models import Job, Lane
from defreview.jobs.progress import Progress
from defreview.jobs.services import job_enqueue
from extraction.learning.examples import articles_of
from extraction.learning.methods import IDENTIFIERS, TERMS, TOO_LITTLE
from extraction.learning.parsing import Syntax
from extraction.reports.identifier_runs import PinnedGold, gold_pinned, score_and_store
from extraction.reports.models import Run
from extraction.reports.papers import Conditions, Paper, conditions_of, runs_for
from extraction.reports.recipes import Recipe
from extraction.reports.runs import SEED
from extraction.reports.services import check_request, model_evaluate, syntax_chosen
from extraction.reports.term_runs import Variation, curations_required

REPRODUCE = JobKind("reproduce", "Reproduce a paper", lane=Lane.SLOW)


@dataclass(frozen=True)
class Reproduction:
    """`refusals` say why rows could not be made, as when the project has too little for them."""

    runs: Mapping[Recipe, Run]
    conditions: Conditions
    refusals: Sequence[str]
    is_finished: bool


def reproduction_enqueue(*, project: Project, paper: Paper, folds: int, gold_version: str, user: User) -> Job:
    check_request(project, paper.method.default, folds, gold_version)
    arguments = {"paper": paper.key, "folds": folds, "gold_version": gold_version}
    title = f"Reproduce {paper.title}"
    return job_enqueue(REPRODUCE, project=project, arguments=arguments, title=title, started_by=user)


@dataclass
class _Step(Progress):
    """Says which of the table's runs is being made."""

    whole: Progress
    title: str

    def update(self, fraction: float | None, message: str) -> None:
        self.whole.update(fraction, f"{self.title}: {message}")

    def confirm(self) -> None:
        self.whole.confirm()


def paper_reproduce(
    *,
    project: Project,
    paper: Paper,
    folds: int,
    gold_version: str = "",
    parser: str | None = None,
    since: datetime,
    user: User | None = None,
    progress: Progress,
) -> Reproduction:
    """Make the missing runs, until it is time to make way. Called again, it goes on where it stopped.

    A run made `since` it was first called counts, or it would never end while people are labelling.
    """
    check_request(project, paper.method.default, folds, gold_version)
    gold = None if paper.method is TERMS else gold_pinned(project, gold_version)
    size = len(gold.formulae if gold else curations_required(project))
    syntax = syntax_chosen(project, parser, progress)
    conditions = replace(conditions_of(project, paper.method, gold_version), size=size, parser=syntax.key)
    runs = dict(runs_for(project, paper, folds, conditions))

    def is_recent(run: Run) -> bool:
        # Another job may have made it, with another parser or against another version of the gold.
        is_alike = run.position == conditions.position if gold_version else run.position >= gold_then
        return run.created_at >= since and run.parser == syntax.key and is_alike

    gold_then = _gold_sequence_at(project, since) if gold else 0
    fresh = {recipe for recipe, run in runs.items() if conditions.hold_for(run) or is_recent(run)}
    # The feature ranking's runs are made together, as they share most of their work.
    steps = [[recipe] for recipe in paper.recipes if not recipe.features]
    steps += filter(None, [[recipe for recipe in paper.recipes if recipe.features]])
    refusals: list[str] = []
    has_made_one = False
    for number, step in enumerate(steps):
        if not (missing := [recipe for recipe in step if recipe not in fresh]):
            continue
        if has_made_one and progress.should_make_way:
            return Reproduction(runs, conditions, refusals, is_finished=False)
        share = progress.part(number / len(steps), (number + 1) / len(steps))
        share = _Step(share, f"Step {number + 1} of {len(steps)}")
        recipe = missing[0]
        try:
            if gold and recipe.features:
                runs |= _features_rank(gold, missing, folds, syntax, user, share)
            else:
                runs[recipe] = model_evaluate(
                    project=project,
                    name=recipe.name,
                    folds=folds,
                    gold_version=gold_version,
                    parser=parser,
                    tuned=recipe.tuned,
                    variation=Variation(recipe.without, recipe.including),
                    user=user,
                    progress=share,
                )
            has_made_one = True
        except Refusal as refusal:
            refusals += [] if str(refusal) in refusals else [str(refusal)]
    if not (fresh or has_made_one):
        raise Refusal(refusals[0])
    return Reproduction(runs, conditions, refusals, is_finished=True)


def _gold_sequence_at(project: Project, moment: datetime) -> int:
    changes = Change.objects.filter(project=project, created_at__lt=moment).order_by("sequence")
    return changes.values_list("sequence", flat=True).last() or 0


def _features_rank(
    gold: PinnedGold,
    recipes: Sequence[Recipe],
    folds: int,
    syntax: Syntax,
    user: User | None,
    progress: Progress,
) -> dict[Recipe, Run]:
    # It needs SciPy, which the web process is spared.
    from extraction.reports.merit import try_features

    documents = list(documents_with_gold(gold.project))
    read = articles_of(documents, syntax, gold.sequence, progress.part(0, 0.1))
    articles = [article for article in read if article.gold]
    trying = progress.part(0.1, 1)
    trials = in_child(
        partial(try_features, articles, [recipe.features for recipe in recipes], folds=folds, seed=SEED),
        lambda done: trying.update(done, "Training on one feature at a time"),
        TOO_LITTLE,
    )
    return {
        recipe: score_and_store(
            gold,
            trial.rows,
            progress,
            model=recipe.model,
            merit=trial.merit,
            folds=min(folds, len(articles)),
            folds_asked=folds if len(articles) < folds else None,
            seed=SEED,
            parser=syntax.key,
            feature_version=IDENTIFIERS.feature_version,
            started_by=user,
        )
        for recipe, trial in zip(recipes, trials, strict=True)
    }
