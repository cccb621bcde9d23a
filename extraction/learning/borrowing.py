"""The labels that a project borrows from the one that it started from."""

from dataclasses import replace

from annotation.labels.selectors import curations_in_use
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress
from extraction.learning.examples import examples_divided, examples_of
from extraction.learning.parsing import Syntax
from extraction.learning.selection import BORROWED, MIN_DOCUMENTS, TrainingSet
from extraction.learning.selectors import warm_source
from extraction.terms.borrowing import FILLED_TO, apart_from, lending_order, room_beside

# With fewer sentences of its own, a project has nothing to judge a version by.
FEWEST_OWN = 10


def is_judge_of_its_own(project: Project) -> bool:
    return curations_in_use(project).count() >= FEWEST_OWN


def warmed(project: Project, data: TrainingSet, syntax: Syntax, progress: Progress) -> TrainingSet:
    source = warm_source(project)
    # The probe trains on the fewest of the project's own, and so borrows the most.
    if source is None or not room_beside(len(data.part(aside=False))):
        return data
    curations = curations_in_use(source)
    lent = sorted(curations.values_list("sentence__text", "pk"), key=lambda row: lending_order(row[0]))
    wanted = [pk for _, pk in lent[:FILLED_TO]]
    rows = curations.select_related("sentence", "annotation").prefetch_related("sentence__document")
    ordered = sorted(rows.filter(pk__in=wanted), key=lambda row: row.sentence.document_id)
    examples = examples_of(ordered, syntax, progress, min_documents=MIN_DOCUMENTS)
    examples = sorted(apart_from(data.items, examples), key=lambda each: lending_order(each.sentence.text))
    if len(data.items) >= FEWEST_OWN:
        return replace(data, borrowed=examples)
    return examples_divided(examples, BORROWED)
