import json
import re

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from annotation.labels.models import QueueItem
from annotation.labels.selectors import curations_current
from annotation.labels.services import sentence_split
from annotation.labels.views import review
from defreview.accounts.access import Access
from defreview.accounts.selectors import roles_of
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, revisions, save, send, wire


def cards(client, project, *sentences):
    return client.get(
        reverse("labels:cards", args=[project.slug]),
        {"sentence": sentences},
        headers={"Accept": "application/json"},
    )


def test_the_page_lists_this_projects_sentences_in_order_up_to_a_limit(
    rf, project, annotator, expert, outsider, monkeypatch
):
    monkeypatch.setattr(review, "MAX_REVIEWED", 4)
    ring, field, thanks = (row.pk for row in add_sentences(project, RING, FIELD, THANKS))
    (foreign,) = add_sentences(outsider.memberships.get().project, RING)

    def page(user):
        request = rf.get("/")
        request.user, request.access = user, Access(project, user, roles_of(user, project))
        sentences = [field, foreign.pk, ring, field, thanks]
        return review.review_page(request, request.access, sentences=sentences, title="Hits", back="/").text

    text = page(annotator)
    assert json.loads(re.search(r'id="listed"[^>]*>(.*?)<', text)[1]) == [field, ring]
    assert "Only the first 4" in text
    with pytest.raises(PermissionDenied):
        page(expert)


def test_a_lead_starts_from_the_curated_labels_and_confirming_them_is_a_decision(
    client, project, annotator, lead
):
    (ring,) = add_sentences(project, RING)
    save(ring, annotator, "ring")
    client.force_login(lead)
    (card,) = cards(client, project, ring.pk).json()["cards"]
    shown = card["answer"]
    assert shown["labels"] == wire(("term", 1, 2)) | {"far": []}
    reply = send(
        client, lead, "save", ring, labels=shown["labels"], base=shown["id"], decides=card["decides"]
    )
    assert reply.json() == {"conflict": False, "extra": False, "suggester": 0}
    assert curations_current().get().decided_by == lead.contributor
    assert revisions("current") == [["term: ring"]]


def test_cards_follow_splits_hide_open_answers_and_stay_in_the_project(
    client, project, annotator, lead, expert, outsider
):
    ring, field = add_sentences(project, RING, FIELD)
    (foreign,) = add_sentences(outsider.memberships.get().project, RING)
    QueueItem.objects.update(answers_wanted=2)
    save(field, lead, "field")
    parts = [part.pk for part in sentence_split(sentence=ring, token=2)]
    client.force_login(annotator)
    reply = cards(client, project, ring.pk, field.pk, foreign.pk).json()
    assert reply["today"] == {str(ring.pk): parts, str(field.pk): [field.pk]}
    assert [card["answer"] for card in reply["cards"]] == [None] * 3
    assert cards(client, project, "x").status_code == cards(client, project, *range(1, 99)).status_code == 400
    for user, status in ((expert, 403), (outsider, 404)):
        client.force_login(user)
        assert cards(client, project, field.pk).status_code == status
