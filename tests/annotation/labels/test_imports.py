import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.labels.selectors import label_counts
from annotation.labels.services import labels_import, sentence_retokenise
from defreview.accounts.models import Project
from defreview.accounts.services import contributor_named
from defreview.errors import Refusal
from tests.support.labelling import FIELD, RING, add_sentences, marked, revisions, save, training_data


def bring(sentences, term, curated=True):
    return labels_import(
        project=sentences[0].project,
        contributor=contributor_named("A corpus"),
        labelled=[(sentence, marked(sentence, term)) for sentence in sentences],
        curated=curated,
    )


def test_the_same_labels_again_add_nothing_and_other_labels_make_a_revision(project):
    rows = add_sentences(project, RING, FIELD)
    assert [bring(rows, "ring"), bring(rows, "ring"), bring(rows[:1], "set")] == [2, 0, 1]
    assert training_data(project) == {RING: ["term: set"], FIELD: ["term: ring"]}
    assert label_counts(project).open == 0


def test_an_import_never_displaces_what_a_person_curated(project, annotator):
    rows = add_sentences(project, RING)
    save(rows[0], annotator, "set")
    assert bring(rows, "ring") == 1
    assert training_data(project) == {RING: ["term: set"]}


def test_answers_are_not_curated(project):
    bring(add_sentences(project, RING), "ring", curated=False)
    assert (revisions("current"), training_data(project)) == ([["term: ring"]], {})


def test_a_successor_has_its_forerunners_import(project):
    rows = add_sentences(project, RING)
    bring(rows, "ring")
    assert bring([sentence_retokenise(sentence=rows[0], edges=[4])], "ring") == 0
    with pytest.raises(Refusal, match="during the import"):
        bring(rows, "set")


def test_a_batch_takes_the_same_queries_whatever_its_size(project):
    rows = add_sentences(project, *(f"A ring number {number}." for number in range(42)))
    Project.objects.update(retrain_after=1000)
    bring(rows[:1], "ring")
    counts = []
    for batch in (rows[1:2], rows[2:]):
        with CaptureQueriesContext(connection) as queries:
            bring(batch, "ring")
        counts.append(len(queries))
    assert counts[0] == counts[1]
