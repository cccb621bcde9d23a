"""Labelling is no more work in a large project than in a small one."""

from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.corpora.models import Sentence
from annotation.labels.head import head_runs_low
from annotation.labels.selectors import label_counts
from annotation.labels.services import documents_assign
from benchmarks.large_project import project_multiply
from tests.support.documents import add_lines
from tests.support.labelling import post_json, send

SENTENCES = 250
PAIR = {
    "spans": [{"start": 2, "end": 6, "label": "term"}, {"start": 10, "end": 40, "label": "definition"}],
    "links": [{"term": 0, "definition": 1}],
}


@pytest.fixture
def paper(project):
    """Of 30 KB, with 500 suggested spans."""
    text = "A ring is a set that has two operations, of which the second distributes over the first one, "
    text += "as is shown in the example numbered {}."
    rows = [
        {"document": "Rings", "text": text.format(number), "origin": "model", **PAIR}
        for number in range(SENTENCES)
    ]
    assert sum(len(row["text"]) for row in rows) > 30_000
    return add_lines(project, *rows)[0]


@contextmanager
def work_counted(counts):
    """Adds the queries, and the hundreds of instructions that SQLite ran for them."""
    ticks = []
    connection.connection.set_progress_handler(lambda: ticks.append(1), 100)
    try:
        with CaptureQueriesContext(connection) as queries:
            yield
    finally:
        connection.connection.set_progress_handler(None, 0)
    counts.append((len(queries), len(ticks)))


def label_one(client, project, user):
    address = reverse("labels:next", args=[project.slug])
    reply = post_json(client, address, {"count": 6}).json()
    (card,) = (card for card in reply["cards"] if card["id"] == reply["sentences"][0])
    sentence = Sentence.objects.get(pk=card["id"])
    saved = send(client, user, "save", sentence, labels=card["suggestion"]["labels"], queue_reason="document")
    assert saved.json() == {"conflict": False, "extra": False, "suggester": 0}
    assert head_runs_low(project, user.contributor, sentence.document_id)
    return sentence


@pytest.mark.one_database
@pytest.mark.skipif(connection.vendor != "sqlite", reason="it counts SQLite's instructions")
def test_a_project_of_100000_sentences_takes_the_same_work_to_label(client, project, paper, lead, annotator):
    client.force_login(lead)
    # So that the save asks for a retrain at either size.
    project.retrain_after = 1
    project.save()
    pages = [
        reverse(name, args=[project.slug]) for name in ("console:project", "labels:label", "labels:curate")
    ]
    pages.append(reverse("labels:document", args=[project.slug, paper.pk]))

    def work():
        counts = []
        project.jobs.all().delete()
        with work_counted(counts):
            label_one(client, project, lead)
        for page in pages:
            with work_counted(counts):
                assert client.get(page).status_code == 200
        return counts

    small = work()
    project_multiply(400)
    assert label_counts(project).sentences == 100_000
    large = work()
    assert [queries for queries, _ in large] == [queries for queries, _ in small]
    assert large[0][1] <= small[0][1] + 50
    # A page may add up a row for each document. Reading the sentences would take thousands of ticks.
    assert all(ticks <= before + 500 for (_, before), (_, ticks) in zip(small, large, strict=True))

    *others, last = project.documents.order_by("pk").values_list("pk", flat=True)
    documents_assign(project=project, people={pk: [annotator.contributor] for pk in others})
    with work_counted(large):
        assert label_one(client, project, lead).document_id == last
    assert large[-1][1] <= small[0][1] + 1000
