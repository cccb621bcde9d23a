import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.labels.alignment import columns, pairs
from annotation.labels.cards import cards_of
from annotation.labels.disputes import dispute_of
from annotation.labels.models import Annotation, Curation, QueueItem
from annotation.labels.offers import waiting_for
from annotation.labels.selectors import curation_waiting, curations_current, visible_to
from annotation.labels.services import (
    StaleDecision,
    flag_add,
    labels_import,
    sentence_decide,
    sentence_split,
    sentences_join,
)
from annotation.text.labels import FarLink, Labels, Span
from defreview.accounts.models import Project, Role
from defreview.accounts.services import contributor_named
from tests.support.cast import make_user
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, marked, revisions, save, training_data
from tests.support.oversight import access_of


@pytest.fixture
def second(project):
    return make_user("second", project, Role.ANNOTATOR)


@pytest.fixture
def rows(project):
    Project.objects.update(answers_per_sentence=2)
    return add_sentences(project, RING, FIELD, THANKS)


@pytest.fixture
def ring(rows):
    return rows[0]


@pytest.fixture
def answers(client, ring, annotator, second, lead):
    """Two that differ, with the lead signed in."""
    client.force_login(lead)
    return save(ring, annotator, "ring"), save(ring, second, "set")


def address(sentence):
    return reverse("labels:curate_sentence", args=[sentence.project.slug, sentence.pk])


def rule(client, sentence, **fields):
    fields = {"version": dispute_of(sentence).version} | fields
    return client.post(address(sentence), fields, headers={"HX-Request": "true"})


def my_answers(client, user, project):
    client.force_login(user)
    return client.get(reverse("labels:answers", args=[project.slug]), {"show": "overruled"})


def test_equal_answers_agree_despite_a_note_and_a_later_edit_sends_them_back(
    project, ring, annotator, second
):
    first = save(ring, annotator, "ring", "a set", seconds=3)
    flag_add(sentence=ring, author=second.contributor, note="Too short?", client_id=uuid.uuid4())
    save(ring, second, "ring", "a set", seconds=40)
    assert (curations_current().get().method, list(curation_waiting(project))) == ("agreed", [])

    edit = save(ring, annotator, "ring", "a set with two operations", base=first)
    assert (training_data(project), list(curation_waiting(project))) == ({}, [ring])
    save(ring, annotator, "ring", "a set", base=edit)
    assert training_data(project) == {RING: ["term: ring", "definition: a set"]}


def test_a_decision_counts_alone_and_its_reason_reaches_the_overruled(
    client, project, ring, answers, annotator, second
):
    assert client.get(reverse("labels:curate", args=[project.slug])).url == address(ring)
    reply = rule(client, ring, take=answers[0].pk, reason="<b>A set</b> is the genus")
    assert "Nothing to curate" in client.get(reply.url).text
    assert training_data(project) == {RING: ["term: ring"]}
    assert revisions("current") == [["term: ring"], ["term: set"]]

    assert my_answers(client, annotator, project).context["rows"] == []
    page = my_answers(client, second, project).text
    assert "lead decided" in page
    assert "&lt;b&gt;A set&lt;/b&gt; is the genus" in page


def test_a_lead_who_answered_keeps_that_answer_apart_from_the_decision(
    client, project, ring, annotator, lead
):
    theirs, own = save(ring, annotator, "ring"), save(ring, lead, "set")
    save(ring, lead, "ring", base=own, decides=True)
    assert list(Annotation.objects.filter(status="current").order_by("pk")) == [theirs, own]
    assert training_data(project) == {RING: ["term: ring"]}


def test_an_edit_after_a_decision_sends_the_sentence_back_and_the_decision_stands(
    client, project, ring, answers, second
):
    rule(client, ring, take=answers[0].pk)
    same = save(ring, second, "set", base=answers[1])
    agreeing = save(ring, second, "ring", base=same)
    assert not curation_waiting(project).exists()
    save(ring, second, "operations", base=agreeing)
    assert (training_data(project), list(curation_waiting(project))) == ({RING: ["term: ring"]}, [ring])
    assert "changed since the decision" in client.get(address(ring)).text
    rule(client, ring, take=curations_current().get().annotation_id)
    assert (training_data(project), list(curation_waiting(project))) == ({RING: ["term: ring"]}, [])


@pytest.mark.parametrize("action", ["", "none", "reject", "undo"])
@pytest.mark.parametrize("meanwhile", ["edit", "decision", "split"])
def test_a_stale_ruling_is_refused_and_keeps_its_reason(client, ring, answers, second, action, meanwhile):
    seen = dispute_of(ring).version
    if meanwhile == "edit":
        save(ring, second, "two", base=answers[1])
    elif meanwhile == "decision":
        rule(client, ring, take=answers[1].pk)
    else:
        sentence_split(sentence=ring, token=5)
    stored = list(Annotation.objects.values()), list(Curation.objects.values())
    reply = rule(client, ring, action=action, take=answers[0].pk, reason="My reason", version=seen)
    assert reply.status_code == 409
    assert "Nothing of yours was saved" in reply.text
    assert 'value="My reason"' in reply.text
    assert (list(Annotation.objects.values()), list(Curation.objects.values())) == stored


@pytest.mark.django_db(transaction=True)
def test_of_two_leads_at_once_one_decides_and_the_other_is_told(project, ring, answers, lead):
    leads = [lead, make_user("other", project, Role.LEAD)]
    seen, together = dispute_of(ring).version, threading.Barrier(2)

    def decide(user):
        together.wait()
        try:
            sentence_decide(sentence=ring, lead=user.contributor, labels=Labels(), reason="", version=seen)
        except StaleDecision as stale:
            return str(stale)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        refusals = list(filter(None, pool.map(decide, leads)))
    assert refusals == [f"{Curation.objects.get().decided_by} ruled on this sentence meanwhile."]


def test_rejected_answers_do_not_count_and_their_authors_are_asked_again(
    client, project, ring, answers, annotator
):
    assert rule(client, ring, action="reject").status_code == 400
    rule(client, ring, action="reject", reason="Mark the definition too")
    assert (revisions("current"), list(curation_waiting(project))) == ([], [])
    assert waiting_for(project, annotator.contributor) == 3
    assert "Mark the definition too" in my_answers(client, annotator, project).text
    (card,) = client.get(reverse("labels:card", args=[project.slug, ring.pk])).json()["cards"]
    assert (card["answer"], card["sentBack"]) == (None, "Mark the definition too")
    assert not save(ring, annotator, "ring", "a set", base=answers[0]).extra
    assert dispute_of(ring).ruling is None


def test_a_rejection_follows_its_text_through_a_split(client, project, ring, answers, annotator):
    rule(client, ring, action="reject", reason="Two sentences")
    first, second = sentence_split(sentence=ring, token=5)
    cards = cards_of(access_of(annotator, project), [first.pk, second.pk])
    assert [card.sent_back for card in cards] == ["Two sentences"] * 2
    rule(client, second, action="undo")
    assert training_data(project) == {"with two operations.": []}
    assert [row.answer.sentence for row in my_answers(client, annotator, project).context["rows"]] == [first]


def test_undoing_a_rejection_after_a_join_gives_no_answer_to_unseen_text(
    client, project, rows, answers, annotator
):
    rule(client, rows[0], action="reject", reason="Half a sentence")
    whole = sentences_join(first=rows[0], second=rows[1], contributor=annotator.contributor)
    rule(client, whole, action="undo")
    assert (revisions("current"), revisions("partial")) == ([], [["term: ring"], ["term: set"]])


def test_undo_walks_back_through_a_sentences_rulings(client, project, ring, answers):
    rule(client, ring, take=answers[0].pk, reason="First")
    rule(client, ring, action="none")
    rule(client, ring, action="reject", reason="All wrong")
    seen = []
    for _ in range(3):
        assert rule(client, ring, action="undo").url == address(ring)
        seen.append([(row.reason, training_data(project)[RING]) for row in curations_current()])
    assert seen == [[("", [])], [("First", ["term: ring"])], []]
    assert (list(curation_waiting(project)), len(revisions("current"))) == ([ring], 2)
    assert rule(client, ring, action="undo").status_code == 400


def test_undoing_a_decision_over_agreed_answers_brings_the_agreement_back(client, ring, answers, second):
    save(ring, second, "ring", base=answers[1])
    rule(client, ring, action="none")
    rule(client, ring, action="undo")
    assert curations_current().get().method == "agreed"


def test_a_split_curates_the_part_that_all_agree_on(project, ring, answers):
    first, _ = sentence_split(sentence=ring, token=5)
    assert training_data(project) == {"with two operations.": []}
    assert list(curation_waiting(project)) == [first]


@pytest.mark.parametrize("wanted", [1, 2])
def test_imported_answers_are_curated_where_they_agree(project, rows, wanted):
    QueueItem.objects.update(answers_wanted=wanted)

    def bring(name, *terms, curated=False):
        labelled = [(row, marked(row, term)) for row, term in zip(rows, terms, strict=False)]
        labels_import(
            project=project, contributor=contributor_named(name), labelled=labelled, curated=curated
        )

    bring("one", "ring", "field")
    assert training_data(project) == {}
    bring("two", "ring", "ring")
    assert (training_data(project), list(curation_waiting(project))) == ({RING: ["term: ring"]}, [rows[1]])
    bring("two", "set")
    assert (training_data(project), list(curation_waiting(project))) == ({}, rows[:2])
    bring("one", "set")
    bring("gold", "operations", curated=True)
    assert training_data(project) == {RING: ["term: operations"]}


def test_who_sees_which_answers(client, project, rows, answers, annotator, second, lead, expert):
    half_done = save(rows[1], second, "field")
    agreed = [save(rows[2], user) for user in (annotator, second)]

    def seen_by(user):
        return set(Annotation.objects.filter(visible_to(access_of(user, project))))

    assert seen_by(expert) == {agreed[1]}
    assert seen_by(annotator) == {answers[0], *agreed}
    assert seen_by(lead) == {*answers, *agreed}
    assert seen_by(make_user("only-lead", project, Role.LEAD)) == {*answers, *agreed, half_done}
    page = client.get(address(rows[1])).text
    assert "stay hidden" in page
    assert "data-labels" not in page
    assert str(half_done.client_id) not in page
    assert rule(client, rows[1], take=half_done.pk).status_code == 400


def test_curating_is_for_leads_and_survives_bad_input(
    client, project, rows, ring, answers, annotator, outsider
):
    for fields in (
        {},
        {"take": save(rows[1], annotator).pk},
        {"take": "9" * 30},
        {"action": "what"},
        {"action": "none", "version": ""},
        {"action": "none", "reason": "\0"},
        {"action": "edit", "labels": "["},
        {"action": "edit", "labels": '{"spans": [{"label": "term", "pieces": [[0, 99]]}], "links": []}'},
    ):
        assert rule(client, ring, **fields).status_code == 400, fields
    for user, status in ((annotator, 403), (outsider, 404)):
        client.force_login(user)
        assert (
            client.get(address(ring)).status_code == rule(client, ring, action="none").status_code == status
        )
        assert client.get(reverse("labels:curate", args=[project.slug])).status_code == status
    assert not Curation.objects.exists()


def test_the_screen_takes_the_same_queries_for_more_answers_and_sentences(
    client, project, rows, answers, annotator, second
):
    page = address(rows[1])

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert client.get(page).status_code == 200
        return len(captured)

    def disagree(row):
        save(row, annotator), save(row, second, row.text[:1])

    disagree(rows[1]), disagree(rows[2])
    few = queries()
    save(rows[1], make_user("third", project, Role.ANNOTATOR))
    for row in add_sentences(project, "One more.", "And another."):
        disagree(row)
    assert queries() == few


def test_columns_differ_in_labels_and_in_cuts_and_pairs_in_their_links(rows):
    ring, field, _ = rows
    linked = marked(ring, "ring", "a set")
    cut = Labels((Span(2, 6, "term"), Span(10, 11, "definition"), Span(12, 15, "definition")))
    far = Labels(linked.spans, linked.links, (FarLink(0, field.public_id, 2, 7),))

    def differing(*answers):
        return [column.html for column in columns(ring, answers) if column.differs]

    assert differing(linked, marked(ring, "ring", "set with")) == ["a", "with"]
    assert differing(linked, cut) == ["set"]
    assert differing(linked, far, Labels(linked.spans)) == []
    assert [
        [(pair.term, pair.definition, pair.differs) for pair in answer]
        for answer in pairs(ring, [linked, far], {field.public_id: field})
    ] == [[("ring", "a set", False)], [("ring", "a set", False), ("ring", "field", True)]]
