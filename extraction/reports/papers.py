"""The papers' tables, and the runs of a project that fill them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Count, Max
from django.db.models.functions import Coalesce

from annotation.corpora.selectors import documents_in_use
from annotation.gold.selectors import gold_sequence, version_named
from annotation.labels.selectors import curations_in_use
from defreview.accounts.models import Project
from defreview.errors import Refusal
from extraction.learning.methods import IDENTIFIERS, TERMS, Method
from extraction.learning.namespaces.models import Origin
from extraction.learning.parsing import pin_of
from extraction.reports.models import Run
from extraction.reports.namespace_runs import NAMESPACE_MODELS
from extraction.reports.published import JIN_3, JIN_4, LENT, SCHUBOTZ_1, SCHUBOTZ_2, Row
from extraction.reports.recipes import Recipe
from extraction.reports.selectors import runs_of


@dataclass(frozen=True)
class Table:
    """`corpus` is the public one that the paper's figures are from."""

    key: str
    number: int
    subject: str
    corpus: str
    rows: Sequence[Row]

    @property
    def recipes(self) -> list[Recipe]:
        own = [row.recipe for row in self.rows if row.recipe]
        return own + [recipe for recipe in map(with_paper_settings, self.rows) if recipe]


@dataclass(frozen=True)
class Paper:
    key: str
    title: str
    method: Method
    tables: Sequence[Table]

    @property
    def recipes(self) -> list[Recipe]:
        return list(dict.fromkeys(recipe for table in self.tables for recipe in table.recipes))


def with_paper_settings(row: Row) -> Recipe | None:
    """The paper's identifier models are tuned here, so each is run as the paper has it too."""
    if row.recipe and "tp" in row.scores and row.recipe.name in IDENTIFIERS.names:
        return replace(row.recipe, tuned=False)
    return None


SENTENCES = Table("jin-4", 4, "tokens and sentences", "wcl", JIN_4)
ABLATION = Table("jin-3", 3, "feature classes and stages", "w00", JIN_3)
LINKING = Table("schubotz-2", 2, "meanings of identifiers", "identifier-gold", SCHUBOTZ_2)
MERIT = Table("schubotz-1", 1, "the merit of each feature", "identifier-gold", SCHUBOTZ_1)
# The quicker table of each comes first.
JIN = Paper("jin-2013", "Jin et al. 2013", TERMS, (SENTENCES, ABLATION))
SCHUBOTZ = Paper("schubotz-2017", "Schubotz et al. 2017", IDENTIFIERS, (LINKING, MERIT))
PAPERS = {paper.key: paper for paper in (JIN, SCHUBOTZ)}


def paper_for(project: Project, key: str, numbers: Collection[int] = ()) -> Paper:
    """With the tables of these numbers, or all. Published namespaces have rows only where there are any."""
    paper = PAPERS[key]
    known = sorted(table.number for table in paper.tables)
    if unknown := set(numbers) - set(known):
        raise Refusal(
            f"{paper.title} has no Table {min(unknown)} to reproduce. Choose {known[0]} or {known[1]}."
        )
    has_published = project.surveys.filter(origin=Origin.PUBLISHED).exists()
    tables = [
        replace(table, rows=[row for row in table.rows if has_published or row not in LENT])
        for table in paper.tables
        if table.number in (numbers or known)
    ]
    return replace(paper, tables=tables)


@dataclass(frozen=True)
class Conditions:
    """What a run made now would record. `parser` may be a name without versions; `size` None if unknown."""

    position: int
    size: int | None
    parser: str
    feature_version: str
    # When a document or published namespaces last came in. Namespaces learn from unlabelled text too.
    last_import: datetime | None

    def hold_for(self, run: Run) -> bool:
        return (
            (run.position, run.feature_version) == (self.position, self.feature_version)
            and not (run.model in NAMESPACE_MODELS and self.last_import and run.created_at < self.last_import)
            and self.size in (None, run.size)
            and run.parser.lower().startswith(self.parser.lower())
        )


def conditions_of(project: Project, method: Method, gold_version: str) -> Conditions:
    """As far as they can be told without loading the parser or reading the gold."""
    pin = pin_of(project)
    if method is TERMS:
        # Excluding a sentence, or archiving a document, moves no log; it shows in the size.
        labels = curations_in_use(project).aggregate(position=Max("pk", default=0), size=Count("pk"))
        position, size = labels["position"], labels["size"]
    else:
        position = version_named(project, gold_version).sequence if gold_version else gold_sequence(project)
        size = None
    sources = documents_in_use(project), project.surveys.filter(origin=Origin.PUBLISHED)
    imports = (rows.aggregate(last=Max("created_at"))["last"] for rows in sources)
    last_import = max(filter(None, imports), default=None)
    return Conditions(position, size, pin.name if pin else "", method.feature_version, last_import)


def runs_for(project: Project, paper: Paper, folds: int, conditions: Conditions) -> Mapping[Recipe, Run]:
    """Each recipe's latest run under these conditions, or else its latest under others."""
    recipes = paper.recipes
    runs = (
        runs_of(project)
        .alias(asked=Coalesce("folds_asked", "folds"))
        .filter(asked=folds, only_folds=None, rescored_from=None, model__in={each.model for each in recipes})
    )
    ranked = sorted(runs, key=lambda run: (conditions.hold_for(run), run.pk))
    return {recipe: run for run in ranked for recipe in recipes if recipe.describes(run)}
