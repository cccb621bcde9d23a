import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotation.corpora.models import Sentence
from annotation.labels import head
from annotation.labels.models import Annotation, Assignment, Claim, Curation, Phrases, QueueItem, Suggestion
from annotation.labels.offers import waiting_for
from annotation.labels.selectors import sentences_to_suggest, suggester_of
from annotation.labels.services import (
    phrases_store,
    queue_claim,
    sentence_exclude,
    sentence_skip,
    sentence_split,
    skips_return,
    suggester_set,
    work_set,
)
from defreview.accounts.models import Role
from tests.support.cast import make_user
from tests.support.labelling import add_sentences, post_json, save, send, suggest, wire


@pytest.fixture
def rows(project):
    return add_sentences(project, *(f"Sentence number {number} stands here." for number in range(4)))


@pytest.fixture
def claim(project, rows):
    def claim(user, count, **more):
        pks = queue_claim(project=project, contributor=user.contributor, count=count, **more)
        return [[row.pk for row in rows].index(pk) for pk in pks]

    return claim


def test_fetching_claims_and_claims_run_out(rows, claim, annotator, lead):
    assert claim(annotator, 3) == [0, 1, 2]
    assert claim(lead, 3) == [3]
    Claim.objects.update(expires_at=timezone.now())
    assert claim(lead, 2) == [0, 1]
    assert claim(annotator, 2, held=[rows[0].pk, rows[3].pk]) == [3, 2]


def test_another_projects_sentence_cannot_be_held(rows, outsider):
    elsewhere = outsider.memberships.get().project
    assert queue_claim(project=elsewhere, contributor=outsider.contributor, count=1, held=[rows[0].pk]) == []


def test_unsent_answers_and_excluded_sentences_are_not_offered(rows, claim, annotator):
    sentence_exclude(sentence=rows[1], excluded=True)
    assert claim(annotator, 4, done=[rows[0].pk]) == [2, 3]


def test_a_skipped_sentence_goes_to_others_and_can_be_brought_back(project, rows, claim, annotator, lead):
    claim(annotator, 2)
    for row in rows[:2]:
        sentence_skip(sentence=row, contributor=annotator.contributor)
    assert claim(annotator, 4) == [2, 3]
    assert claim(lead, 1) == [0]
    skips_return(project=project, contributor=annotator.contributor)
    assert claim(annotator, 4) == [1, 2, 3]


def test_a_skip_that_comes_after_a_split_frees_the_parts(project, rows, claim, annotator, lead):
    claim(annotator, 1)
    parts = [part.pk for part in sentence_split(sentence=rows[0], token=2)]
    sentence_skip(sentence=rows[0], contributor=annotator.contributor)
    assert claim(annotator, 1) == [1]
    assert queue_claim(project=project, contributor=lead.contributor, count=2) == parts


def test_priority_comes_first_and_assignments_hold(project, rows, claim, annotator, lead):
    QueueItem.objects.filter(pk=rows[2].pk).update(priority=-1)
    Assignment.objects.create(document=rows[0].document, contributor=annotator.contributor)
    assert claim(lead, 2) == []
    assert claim(annotator, 2) == [2, 0]
    assert [waiting_for(project, user.contributor) for user in (annotator, lead)] == [4, 0]


def test_the_head_runs_low_when_others_hold_it(project, rows, claim, annotator, lead, monkeypatch):
    monkeypatch.setattr(head, "LOW", 2)
    QueueItem.objects.filter(pk__in=[row.pk for row in rows[:3]]).update(priority=-1)
    for held, is_low in ((1, False), (2, True)):
        claim(lead, held)
        assert head.head_runs_low(project, annotator.contributor, rows[0].document_id) == is_low


@pytest.mark.django_db(transaction=True)
def test_three_people_at_once_give_exactly_the_answers_asked_for(project, rows, lead):
    work_set(project=project, answers_per_sentence=2, overlap_share=100, blind_share=0, user=lead)
    people = [make_user(f"person{number}", project, Role.ANNOTATOR) for number in range(3)]
    together = threading.Barrier(len(people))

    def work(user):
        client, seen = Client(), []
        client.force_login(user)
        together.wait()
        try:
            while True:
                reply = post_json(client, reverse("labels:next", args=[project.slug]), {"count": 1}).json()
                if not reply["sentences"]:
                    return seen
                seen += [card["answer"] for card in reply["cards"] if card["id"] in reply["sentences"]]
                sentence = Sentence.objects.get(pk=reply["sentences"][0])
                assert send(client, user, "save", sentence, labels=wire(("term", 0, 1))).status_code == 200
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        seen = [answer for answers in pool.map(work, people) for answer in answers]
    given = list(Annotation.objects.values_list("sentence", "contributor"))
    assert seen == [None] * 8
    assert len(given) == len(set(given)) == 8
    assert set(Counter(sentence for sentence, _ in given).values()) == {2}
    assert list(Curation.objects.values_list("method", flat=True)) == ["agreed"] * 4


def test_sentences_that_people_hold_are_suggested_first(project, rows, claim, annotator):
    save(rows[0], annotator)
    suggest(rows[1], stamp=1)
    claim(annotator, 1, held=[rows[3].pk])
    assert sentences_to_suggest(project, stamp=1, limit=9) == [rows[3], rows[2]]
    assert sentences_to_suggest(project, stamp=2, limit=2) == [rows[3], rows[1]]


def test_an_imported_suggestion_stays_until_a_trained_model_goes_live(project, rows):
    for row in rows:
        suggest(row, stamp=None)
    before = suggester_of(project).stamp
    rules = suggester_set(project=project, model="rules", version=0)
    assert rules.stamp == before + 1
    assert sentences_to_suggest(project, stamp=rules.stamp, limit=9) == []
    crf = suggester_set(project=project, model="crf", version=1)
    assert sentences_to_suggest(project, stamp=crf.stamp, limit=9) == rows
    assert str(suggester_of(project)) == "crf v1"


def test_suggestions_and_phrases_are_replaced_and_skip_deleted_sentences(rows):
    kept, gone = rows[:2]
    Sentence.objects.filter(pk=gone.pk).delete()
    for version in (1, 2):
        suggest(kept, version=version)
        suggest(gone, version=version)
        phrases_store({kept.pk: [(0, version + 1)], gone.pk: [(0, 2)]})
    assert list(Suggestion.objects.values_list("sentence", "version")) == [(kept.pk, 2)]
    assert list(Phrases.objects.values_list("sentence", "ranges")) == [(kept.pk, [[0, 3]])]
