import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.corpora.selectors import sentences_of
from annotation.labels import head
from annotation.labels.models import Assignment, QueueItem, Suggestion
from annotation.labels.selectors import queue_open
from annotation.labels.services import queue_claim, sentence_skip, suggestions_store
from annotation.labels.services.ordering import head_set
from extraction.learning import ranking
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import RING, THANKS, add_sentences, marked, save

PAGE = "/p/algebra/queue/"


@pytest.fixture(autouse=True)
def short_head(monkeypatch):
    monkeypatch.setattr(ranking, "HEAD", 8)
    monkeypatch.setattr(ranking, "SIFTED_AT_ONCE", 20)
    monkeypatch.setattr(head, "LOW", 3)


def add(project, count, title="a"):
    rows = [
        {"document": title, "text": f"{title}{'x' * number} is {title}{'y' * number}."}
        for number in range(count)
    ]
    return list(sentences_of(add_lines(project, *rows)[0]))


def order(project, name, share=0):
    ranking.queue_order_set(project=project, order=name, random_share=share)
    run_queued_jobs(only="rank")


def predict(sentence, is_marked, confidence):
    labels = marked(sentence, "is" if is_marked else None).to_json()
    suggestions_store([Suggestion(sentence=sentence, labels=labels, confidence=confidence, model="crf")])


def first(project, count):
    return [item.sentence for item in queue_open(project)[:count]]


def work(project, user, count):
    """Answer one sentence after another, as the Label screen does. Returns their places."""
    places = []
    for _ in range(count):
        (pk,) = queue_claim(project=project, contributor=user.contributor, count=1)
        places.append(item := QueueItem.objects.get(pk=pk))
        save(item.sentence, user, queue_reason=item.reason)
        run_queued_jobs(only="rank")
    return places


def test_the_order_follows_the_suggestions_and_can_be_taken_back(project):
    rows = add(project, 30)
    predict(rows[29], True, 0.95)
    predict(rows[12], False, 0.55)
    predict(rows[0], False, 0.99)
    order(project, "likely")
    assert first(project, 3) == [rows[29], rows[12], rows[1]]
    order(project, "uncertain")
    assert first(project, 2) == [rows[12], rows[1]]
    assert QueueItem.objects.filter(priority__lt=0, reason="uncertain").count() == 8
    order(project, "document")
    assert set(QueueItem.objects.values_list("priority", "reason")) == {(0, "document")}


def test_prelabelling_orders_the_queue(project):
    order(project, "likely")
    thanks, ring = add_sentences(project, THANKS, f"{RING[:-1]}, and we call it a ring.")
    run_queued_jobs(only="prelabel")
    run_queued_jobs(only="rank")
    assert first(project, 2) == [ring, thanks]


@pytest.mark.parametrize("answers", [1, 2])
def test_a_reader_goes_on_in_order_past_the_head_with_just_the_share_drawn(project, annotator, lead, answers):
    project.answers_per_sentence = answers
    project.save()
    rows = add(project, 40)
    order(project, "document", 25)
    places = work(project, annotator, 16)
    assert [item.reason for item in places] == ["document", "document", "document", "random"] * 4
    read = [item.sentence for item in places if item.reason == "document"]
    drawn = {item.sentence for item in QueueItem.objects.filter(reason="random")}
    assert read == [row for row in rows if row not in drawn][:12]
    if answers == 2:
        assert work(project, lead, 5) == places[:5]


def test_each_assignee_has_a_head_and_reads_one_document_after_another(project, annotator, lead):
    others, own, free = add(project, 12, "a"), add(project, 12, "b"), add(project, 12, "c")
    Assignment.objects.create(document=others[0].document, contributor=lead.contributor)
    Assignment.objects.create(document=own[0].document, contributor=annotator.contributor)
    order(project, "document", 25)
    places = work(project, annotator, 16)
    assert [item.document for item in places] == [own[0].document] * 12 + [free[0].document] * 4
    assert [item.reason for item in places].count("random") == 4


def test_what_somebody_holds_or_skipped_keeps_its_place_and_reason(project, annotator):
    rows = add(project, 12)
    order(project, "likely")
    sentence_skip(sentence=rows[0], contributor=annotator.contributor)
    queue_claim(project=project, contributor=annotator.contributor, count=1)
    predict(rows[9], True, 0.5)
    order(project, "uncertain")
    head_set(project=project, places={rows[1].pk: (-1, "random"), rows[9].pk: (-2, "random")})
    assert [(item.sentence, item.reason) for item in queue_open(project)[:4]] == [
        (rows[0], "likely"),
        (rows[1], "likely"),
        (rows[9], "random"),
        (rows[2], "document"),
    ]


def test_ordering_again_writes_nothing_if_nothing_changed(project):
    add(project, 30)
    order(project, "uncertain", 25)
    with CaptureQueriesContext(connection) as queries:
        ranking.queue_rank(project=project)
    assert len(queries) <= 6
    assert not [query for query in queries if query["sql"].startswith("UPDATE")]


def test_a_lead_sets_the_order_and_sees_the_head(client, project, lead, django_assert_max_num_queries):
    client.force_login(lead)
    assert "No sentence is waiting" in client.get(PAGE).text
    rows = add(project, 30)
    for row in rows[24:26]:
        predict(row, False, 0.3)
    assert client.post(PAGE, {"order": "likely", "random_share": 20}).url == PAGE
    run_queued_jobs(only="rank")
    with django_assert_max_num_queries(20):
        page = client.get(PAGE).text
    assert "70% chance of a definition" in page
    assert page.count(">drawn at random<") == 1


@pytest.mark.parametrize(
    "given", [{}, {"order": "best", "random_share": 5}, {"order": "likely", "random_share": 101}]
)
def test_a_bad_choice_is_explained_and_changes_nothing(client, project, lead, given):
    client.force_login(lead)
    before = project.queue_order, project.random_share
    assert "errorlist" in client.post(PAGE, given).text
    project.refresh_from_db()
    assert (project.queue_order, project.random_share) == before


def test_only_leads_see_the_page(client, annotator, outsider):
    for user, status in ((annotator, 403), (outsider, 404)):
        client.force_login(user)
        assert client.get(PAGE).status_code == client.post(PAGE).status_code == status
