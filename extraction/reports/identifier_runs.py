"""Scoring identifier meanings against a project's gold: a model's, an uploaded file's, an earlier run's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from annotation.corpora.models import Formula
from annotation.corpora.selectors import DocumentText
from annotation.formats.run_csv import read_run
from annotation.gold.selectors import (
    corrected_against,
    document_gold,
    documents_with_gold,
    gold_sequence,
    version_named,
    versions_of,
)
from annotation.text.meanings import GoldFormula, RunRow
from defreview.accounts.models import Project, User
from defreview.errors import Refusal
from defreview.jobs.child import in_child
from defreview.jobs.progress import Progress
from extraction.identifiers.articles import LINKER
from extraction.identifiers.validation import validate
from extraction.learning.examples import articles_of
from extraction.learning.methods import IDENTIFIERS, TOO_LITTLE
from extraction.learning.parsing import Syntax
from extraction.reports.models import IdentifierOutcome, Run
from extraction.reports.runs import SEED, corpus_of, run_store
from extraction.scoring.policy import PolicyScore, score_run


@dataclass(frozen=True)
class PinnedGold:
    """The complete formulae at one point of the log. `version` is that point's name, if it has one."""

    project: Project
    sequence: int
    version: str
    formulae: dict[Formula, GoldFormula]


def gold_pinned(project: Project, version_name: str) -> PinnedGold:
    """With no name, today's gold."""
    if version_name:
        named = version_named(project, version_name)
        sequence, version_name = named.sequence, named.name
    else:
        sequence = gold_sequence(project)
        version_name = (
            versions_of(project).filter(sequence=sequence).values_list("name", flat=True).last() or ""
        )
    formulae: dict[Formula, GoldFormula] = {}
    for document in documents_with_gold(project):
        text = DocumentText(document)
        rows = {row.fid: row for row in text.formulae}
        formulae |= {rows[gold.fid]: gold for gold in document_gold(text, sequence=sequence) if gold.complete}
    if not formulae:
        raise Refusal(f"“{project.name}” has no complete formula to score against. Complete some under Gold.")
    return PinnedGold(project, sequence, version_name, formulae)


def scores_of(strict: PolicyScore, lenient: PolicyScore) -> dict[str, Any]:
    return {**strict.to_json(), "f1_interval": strict.interval(SEED), "lenient": lenient.to_json()}


def score_and_store(
    gold: PinnedGold,
    rows: Sequence[RunRow],
    progress: Progress,
    *,
    by_title: bool = False,
    first_five: float | None = None,
    **fields: Any,
) -> Run:
    """Only a run of a model here has ranked lists, and so a `first_five`."""
    run = Run(
        project=gold.project,
        task=IDENTIFIERS.task,
        position=gold.sequence,
        gold_version=gold.version,
        corrected_against=corrected_against(gold.project, gold.sequence),
        corpus=corpus_of({row.document for row in gold.formulae}),
        size=len(gold.formulae),
        **fields,
    )
    formulae = list(gold.formulae.values())
    by_qid = {formula.qid: row for row, formula in gold.formulae.items()}
    results = {
        lenient: score_run(formulae, rows, source=run.model, by_title=by_title, lenient=lenient)
        for lenient in (False, True)
    }
    outcomes = [
        IdentifierOutcome(
            run=run,
            formula=by_qid[verdict.qid],
            lenient=lenient,
            kind=verdict.kind,
            identifier=verdict.identifier,
            definiens=verdict.definiens,
            expected=list(verdict.expected),
        )
        for lenient, result in results.items()
        for verdict in result.outcomes
    ]
    ranks = {} if first_five is None else {"first_five": first_five}
    return run_store(run, outcomes, scores_of(results[False], results[True]) | ranks, progress)


def identifiers_evaluate(
    *,
    gold: PinnedGold,
    name: str,
    folds: int,
    tuned: bool,
    syntax: Syntax,
    user: User | None,
    progress: Progress,
) -> Run:
    documents = list(documents_with_gold(gold.project))
    articles = articles_of(documents, syntax, gold.sequence, progress.part(0, 0.3))
    articles = [article for article in articles if article.gold]
    folding = progress.part(0.3, 1)
    trial = in_child(
        partial(validate, name, articles, folds=folds, seed=SEED, tuned=tuned),
        lambda done: folding.update(done, f"Cross-validating {name}"),
        TOO_LITTLE,
    )
    return score_and_store(
        gold,
        trial.rows,
        progress,
        first_five=trial.first_five,
        model=name if tuned else f"{name}, untrained" if name == LINKER else f"{name}, paper's settings",
        folds=min(folds, len(articles)),
        seed=SEED,
        parser=syntax.key,
        feature_version=IDENTIFIERS.feature_version,
        started_by=user,
    )


def run_upload(*, gold: PinnedGold, name: str, data: bytes, by_title: bool, user: User) -> Run:
    rows = read_run(data, name)
    return score_and_store(gold, rows, Progress(), by_title=by_title, model=name[-300:], started_by=user)


def run_rescore(*, run: Run, version_name: str, user: User) -> Run:
    """Score the same answers against other gold, on the formulae that both have."""
    outcomes = list(run.identifier_outcomes.filter(lenient=False).order_by("pk"))
    asked = {outcome.formula_id for outcome in outcomes}
    gold = gold_pinned(run.project, version_name)
    shared = {row: formula for row, formula in gold.formulae.items() if row.pk in asked}
    if not shared:
        raise Refusal("That version of the gold has none of this run's formulae.")
    by_pk = {row.pk: formula for row, formula in shared.items()}
    rows = [
        RunRow(formula.qid, formula.title, outcome.identifier, outcome.definiens)
        for outcome in outcomes
        if outcome.kind != IdentifierOutcome.Kind.FN and (formula := by_pk.get(outcome.formula_id))
    ]
    return score_and_store(
        PinnedGold(run.project, gold.sequence, gold.version, shared),
        rows,
        Progress(),
        rescored_from_id=run.rescored_from_id or run.pk,
        started_by=user,
        **{name: getattr(run, name) for name in ("model", "folds", "seed", "parser", "feature_version")},
    )
