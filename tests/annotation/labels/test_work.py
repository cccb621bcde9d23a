import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.corpora.selectors import sentences_of
from annotation.labels.models import Annotation, Assignment, QueueItem
from annotation.labels.sampling import answers_wanted, is_bare
from annotation.labels.selectors import curation_waiting, label_counts
from annotation.labels.services import documents_assign, queue_claim, sentence_skip, work
from defreview.accounts.models import Project, Role
from defreview.accounts.services import membership_set
from defreview.jobs.models import Job
from tests.support.cast import make_user
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import (
    FIELD,
    RING,
    THANKS,
    add_sentences,
    marked,
    post_json,
    save,
    send,
    suggest,
    training_data,
    wire,
)


@pytest.fixture
def second(project):
    return make_user("second", project, Role.ANNOTATOR)


@pytest.fixture
def ask(client, project, lead):
    def ask(answers, share=100, blind=0):
        client.force_login(lead)
        fields = {"answers_per_sentence": answers, "overlap_share": share, "blind_share": blind}
        return client.post(reverse("labels:work", args=[project.slug]), fields)

    return ask


@pytest.fixture
def assign(client, project, lead):
    def assign(action, people=(), documents=(), query="", **fields):
        client.force_login(lead)
        fields |= {"people": [user.contributor.pk for user in people], "documents": [d.pk for d in documents]}
        address = reverse("labels:assign", args=[project.slug]) + query
        return client.post(address, {"action": action, **fields}, headers={"HX-Request": "true"})

    return assign


def offered(project, user):
    return queue_claim(project=project, contributor=user.contributor, count=9)


def add_documents(project, sizes):
    rows = [
        {"document": title, "text": f"{title} has part {n}."} for title in sizes for n in range(sizes[title])
    ]
    return add_lines(project, *rows)


def test_shares_are_of_their_size_nested_and_independent():
    texts = [f"Sentence {number}." for number in range(2000)]

    def overlapping(share):
        project = Project(answers_per_sentence=3, overlap_share=share)
        return {text for text in texts if answers_wanted(project, text) == 3}

    bare = {text for text in texts if is_bare(Project(blind_share=20), text)}
    assert set() == overlapping(0) < overlapping(20) < overlapping(50) < overlapping(100) == set(texts)
    assert [len(overlapping(20)), len(bare)] == pytest.approx([400, 400], abs=50)
    assert len(bare & overlapping(20)) == pytest.approx(80, abs=25)


def test_asking_for_more_and_then_fewer_answers_loses_nothing(project, ask, annotator, second, lead):
    ring, field, thanks, extra = add_sentences(project, RING, FIELD, THANKS, "A set is a collection.")
    save(ring, annotator, "ring")
    save(field, lead, "ring", base=save(field, annotator, "field"), decides=True)
    save(extra, annotator, "set"), save(extra, second, "collection")
    before = training_data(project)
    Job.objects.all().delete()

    ask(2)
    assert training_data(project) == {FIELD: ["term: ring"]}
    assert (offered(project, second), list(curation_waiting(project))) == ([ring.pk, thanks.pk], [extra])
    assert Job.objects.filter(kind="prelabel").exists()
    save(thanks, annotator)

    ask(1)
    del before[extra.text]
    assert training_data(project) == before | {THANKS: []}
    assert (label_counts(project).open, list(curation_waiting(project))) == (0, [extra])


def test_a_large_project_follows_in_a_job_by_batches_and_new_sentences_follow_too(project, ask, monkeypatch):
    monkeypatch.setattr(work, "MAX_SENTENCES_AT_ONCE", 10)
    monkeypatch.setattr(work, "ROWS_PER_TRANSACTION", 7)
    add_documents(project, {"Old": 20})
    ask(3, share=50)
    assert not QueueItem.objects.filter(answers_wanted=3).exists()
    add_documents(project, {"New": 20})
    run_queued_jobs(only=work.APPLY_OVERLAP.name)
    project.refresh_from_db()
    stored = dict(QueueItem.objects.values_list("sentence__text", "answers_wanted"))
    assert stored == {text: answers_wanted(project, text) for text in stored}
    assert set(stored.values()) == {1, 3}


def test_a_bare_sentences_suggestion_reaches_no_screen_and_is_kept_with_the_answer(
    client, project, ask, annotator
):
    ring, field = add_sentences(project, RING, FIELD)
    for row in (ring, field):
        suggest(row, "ring", version=7)
    ask(1, blind=100)
    client.force_login(annotator)
    slug = project.slug
    for reply in (
        post_json(client, reverse("labels:next", args=[slug]), {"count": 2}),
        client.get(reverse("labels:card", args=[slug, ring.pk])),
        client.get(reverse("labels:cards", args=[slug]), {"sentence": ring.pk}),
        client.get(reverse("labels:document", args=[slug, ring.document_id])),
    ):
        assert '"bare": true' in reply.text
        assert '"crf"' not in reply.text
        assert "suggested" not in reply.text.partition("</article>")[0].partition("<article")[2]
        assert '<mark class=\\"suggested' not in reply.text

    send(client, annotator, "save", ring, labels=wire())
    first = Annotation.objects.get()
    held_back = {"labels": marked(ring, "ring").to_json(), "model": "crf", "version": 7, "confidence": 0.91}
    assert (first.suggestion, first.withheld) == (None, held_back)
    assert save(ring, annotator, "ring", base=first).withheld is None
    ask(1, blind=0)
    assert save(field, annotator).withheld is None


def test_others_get_a_sentence_only_after_its_documents_people(project, ask, annotator, second):
    ring, field, _ = add_sentences(project, RING, FIELD, THANKS)
    ask(2)
    assert len(offered(project, second)) == 3
    documents_assign(project=project, people={ring.document_id: [annotator.contributor]})
    assert (offered(project, second), second.contributor.claims.count()) == ([], 0)
    save(ring, annotator)
    sentence_skip(sentence=field, contributor=annotator.contributor)
    assert offered(project, second) == [ring.pk, field.pk]


@pytest.mark.parametrize("roles_left", [[], [Role.EXPERT]])
def test_a_former_annotators_claims_and_documents_block_nothing(project, annotator, second, roles_left):
    (ring,) = add_sentences(project, RING)
    documents_assign(project=project, people={ring.document_id: [annotator.contributor]})
    assert (offered(project, annotator), offered(project, second)) == ([ring.pk], [])
    membership_set(project=project, user=annotator, roles=roles_left)
    assert offered(project, second) == [ring.pk]


def test_documents_are_given_by_tick_or_by_filter_dealt_evenly_and_opened(
    project, assign, annotator, second, outsider
):
    documents = add_documents(project, {"Écrit one": 4, "Écrit two": 2, "Écrit three": 2, "Other": 1})
    (foreign,) = add_documents(outsider.memberships.get().project, {"Foreign": 1})

    def given():
        return sorted(Assignment.objects.values_list("document__title", "contributor__name"))

    assign("give", [annotator, second, outsider], [documents[3], foreign])
    assert given() == [("Other", "annotator"), ("Other", "second")]
    assign("deal", [annotator, second], query="?q=éCRIT", everything="on")
    assert given()[2:] == [("Écrit one", "annotator"), ("Écrit three", "second"), ("Écrit two", "second")]
    assign("open", query=f"?for={second.contributor.pk}", everything="on")
    assert given() == [("Écrit one", "annotator")]
    assert not {row.pk for row in sentences_of(documents[0])} & {*offered(project, second)}


def test_work_is_for_leads_and_survives_bad_input(client, project, ask, assign, annotator, outsider):
    documents = add_documents(project, {"Rings": 1})
    assert [ask(*numbers).status_code for numbers in ((0,), (10,), ("x",), (2, 101), (2, 50, -1))] == [
        422
    ] * 5
    for reply in (
        assign("give", [annotator]),
        assign("deal", [], documents),
        assign("what", [annotator], documents),
    ):
        assert reply.status_code == 400
    page = reverse("labels:work", args=[project.slug])
    assert client.get(page, {"q": "%", "for": "x", "page": "x"}).status_code == 200
    for user, status in ((annotator, 403), (outsider, 404)):
        client.force_login(user)
        assert client.get(page).status_code == client.post(page + "assign/").status_code == status
    assert (Project.objects.get(pk=project.pk).answers_per_sentence, Assignment.objects.count()) == (1, 0)


def test_the_page_and_a_deal_take_the_same_queries_for_more_documents(
    client, project, assign, annotator, second
):
    counts = []
    for titles in ("AB", "CDEFGH"):
        add_documents(project, dict.fromkeys(titles, 1))
        assign("open", everything="on")
        with CaptureQueriesContext(connection) as queries:
            assign("deal", [annotator, second], everything="on")
            assert client.get(reverse("labels:work", args=[project.slug])).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
