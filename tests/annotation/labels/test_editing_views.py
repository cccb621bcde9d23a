import json

import pytest
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.corpora.models import Flag
from annotation.corpora.services import document_announce
from annotation.labels.models import Annotation, QueueItem
from annotation.labels.services import phrases_store, sentence_split, suggester_set
from annotation.text.labels import FarLink, Labels
from defreview.console.services import project_archive
from tests.support.labelling import (
    FIELD,
    RING,
    add_sentences,
    marked,
    post_json,
    revisions,
    save,
    send,
    suggest,
    training_data,
    wire,
)

WRITES = ["save", "skip", "flag", "exclude", "reshape"]
PAIR = wire(("term", 1, 2), ("definition", 3, 5), links=[[0, 1]])


@pytest.fixture
def rows(project):
    return add_sentences(project, RING, FIELD)


@pytest.fixture
def me(client, annotator):
    client.force_login(annotator)
    return annotator


def fetch(client, project, **body):
    return post_json(client, reverse("labels:next", args=[project.slug]), {"count": 1, **body})


def card_of(client, sentence):
    return client.get(reverse("labels:card", args=[sentence.project.slug, sentence.pk])).json()["cards"][0]


def test_a_save_records_how_it_came_about(client, me, rows):
    shown = {"labels": wire(("term", 1, 2)), "model": "crf", "version": 3, "confidence": 0.5}
    about = {"seconds": 4.2, "guidelines_version": 2, "queue_reason": "uncertain"}
    reply = send(client, me, "save", rows[0], labels=PAIR, suggestion=shown, **about)
    assert reply.json() == {"conflict": False, "extra": False, "suggester": 0}
    stored = Annotation.objects.get()
    assert stored.labels == marked(rows[0], "ring", "a set").to_json()
    assert stored.suggestion == shown | {"labels": marked(rows[0], "ring").to_json()}
    assert {name: getattr(stored, name) for name in about} == about


def test_token_indices_become_code_points_of_the_very_text(client, project, me):
    (row,) = add_sentences(project, "In 𝔽 an abelian  group commutes.")
    send(client, me, "save", row, labels=wire(("term", 3, 5)))
    assert Annotation.objects.get().labels["spans"] == [{"start": 8, "end": 22, "label": "term"}]
    assert training_data(project) == {row.text: ["term: abelian  group"]}


def test_pieces_and_far_links_come_back_as_they_were_sent(client, me, rows):
    far = {"span": 0, "sentence": rows[0].public_id, "tokens": [1, 2]}
    labels = {"spans": [{"label": "definition", "pieces": [[0, 2], [4, 6]]}], "links": [], "far": [far]}
    send(client, me, "save", rows[1], labels=labels)
    assert Labels.from_json(Annotation.objects.get().labels).far_links == (
        FarLink(0, rows[0].public_id, 2, 6),
    )
    assert card_of(client, rows[1])["answer"]["labels"] == labels | {"far": [far | {"words": "ring"}]}


def test_a_rejected_suggestion_stays_gone_after_retraining(client, project, me, rows):
    suggest(rows[0], "ring", "a set")
    assert card_of(client, rows[0])["suggestion"]["labels"] == PAIR | {"far": []}
    send(client, me, "save", rows[0], labels=wire())
    for version in (1, 2, 3):
        stamp = suggester_set(project=project, model="crf", version=version).stamp
        suggest(rows[0], "ring", "a set", version=version, stamp=stamp)
        card = card_of(client, rows[0])
        assert (card["suggestion"], card["answer"]["labels"]["spans"], card["html"]) == (None, [], RING)
        assert fetch(client, project).json()["sentences"] == [rows[1].pk]
    assert revisions("current") == [[]]


def test_nobody_who_may_still_be_asked_sees_anothers_answer(client, project, annotator, lead, rows):
    QueueItem.objects.update(answers_wanted=2)
    theirs = str(save(rows[0], annotator, "ring").client_id)
    client.force_login(lead)
    page = client.get(reverse("labels:document", args=[project.slug, rows[0].document_id])).text
    assert theirs not in page + fetch(client, project).text + json.dumps(card_of(client, rows[0]))
    assert "<mark" not in page[page.index("<article") : page.index("</article>")]


def test_only_a_lead_decides(client, project, me, lead, rows):
    shown = str(save(rows[0], lead, "set").client_id)
    assert not card_of(client, rows[0])["decides"]
    assert send(client, me, "save", rows[0], labels=PAIR, base=shown, decides=True).json()["extra"]
    assert training_data(project) == {RING: ["term: set"]}
    assert card_of(client, rows[0])["answer"]["overruled"]


def test_a_save_is_never_stored_as_somebody_else(client, me, lead, rows):
    assert send(client, lead, "save", rows[0], labels=PAIR).status_code == 401
    assert not Annotation.objects.exists()


def test_a_repeated_flag_is_stored_once(client, me, rows):
    for _ in range(2):
        send(client, me, "flag", rows[0], note="Is this right?", id="0" * 32)
    assert Flag.objects.get().note == "Is this right?"


def test_unsaved_marks_come_back_fitted_to_the_successors(client, me, rows):
    reply = send(client, me, "reshape", rows[0], action="split", token=3, draft=PAIR).json()
    assert [draft["spans"] for draft in reply["drafts"]] == [
        wire(("term", 1, 2))["spans"],
        wire(("definition", 0, 2))["spans"],
    ]
    assert [draft["far"][0]["words"] for draft in reply["drafts"]] == ["a set", "ring"]
    assert not Annotation.objects.exists()


@pytest.mark.parametrize("kind", WRITES)
def test_writes_need_the_role_the_project_and_post(client, project, annotator, expert, outsider, rows, kind):
    for user, status in ((expert, 403), (outsider, 404)):
        client.force_login(user)
        assert send(client, user, kind, rows[0]).status_code == status
        assert fetch(client, project).status_code == status
    elsewhere = reverse(f"labels:{kind}", args=["elsewhere", rows[0].pk])
    assert post_json(client, elsewhere, {"user": str(outsider.key)}).status_code == 404
    client.force_login(annotator)
    assert client.get(reverse(f"labels:{kind}", args=[project.slug, rows[0].pk])).status_code == 405
    project_archive(project=project, archived=True)
    assert "archived" in send(client, annotator, kind, rows[0]).json()["error"]


@pytest.mark.parametrize(
    "labels",
    [
        None,
        wire(("term", 0, 99)),
        wire(("term", -1, 2)),
        wire(("term", 2, 2)),
        wire(("term", 0.5, 2)),
        wire(("verb", 0, 1)),
        wire(("term", 0, 1), ("term", 2, 3), links=[[0, 1]]),
        wire(("term", 0, 1), links=[[0, 7]]),
        {"spans": [{"label": "term", "pieces": []}], "links": []},
        {"spans": [{"label": "term", "pieces": [[0, 3], [2, 4]]}], "links": []},
        wire(("term", 0, 1)) | {"far": [{"span": 0, "sentence": "s_none", "tokens": [0, 1]}]},
        wire(("term", 0, 1)) | {"far": [{"span": 0, "sentence": "\0", "tokens": [0, 1]}]},
    ],
)
def test_labels_that_do_not_fit_are_refused(client, me, rows, labels):
    assert "do not fit" in send(client, me, "save", rows[0], labels=labels).json()["error"]
    assert not Annotation.objects.exists()


@pytest.mark.parametrize(
    "body", [b"\xff", "[]", "[" * 99_999, '{"a": "\\ud800"}', '{"count": 1%s}' % ("0" * 400)], ids=len
)
def test_a_body_that_is_not_a_json_object_is_refused(client, project, me, body):
    assert post_json(client, reverse("labels:next", args=[project.slug]), body).status_code == 400


ODD = st.sampled_from(
    [None, True, -1, 2**62, 1e308, float("nan"), "", "x\0", "word", [], [[]], [None], {"a": 1}]
)
FIELDS = (
    "id base settles decides seconds guidelines_version queue_reason suggestion note token head other draft"
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(st.sampled_from([*FIELDS.split(), "count", "held", "done"]), ODD, min_size=1, max_size=3)
)
def test_odd_values_never_crash_the_server(client, project, me, rows, odd):
    replies = [send(client, me, kind, rows[0], **{"labels": PAIR, **odd}) for kind in ("save", "flag")]
    replies += [send(client, me, "reshape", rows[0], action=action, **odd) for action in ("word", "join")]
    assert {reply.status_code for reply in [*replies, fetch(client, project, **odd)]} <= {200, 400, 404}


def test_a_held_card_is_sent_again_only_when_it_has_changed(client, project, me):
    rows = add_sentences(project, *(f"A ring is set {number} here." for number in range(5)))
    held, editions = [row.pk for row in rows], {}

    def sent_again():
        reply = fetch(client, project, count=5, held=held, editions=list(editions.values())).json()
        editions.update({pk: reply["editions"][str(pk)] for pk in held})
        return sorted(held.index(card["id"]) for card in reply["cards"])

    assert (sent_again(), sent_again()) == ([0, 1, 2, 3, 4], [])
    # Each comes with its neighbours.
    suggest(rows[0], "ring")
    assert sent_again() == [0, 1]
    suggest(rows[0], "set", version=1, stamp=2)
    phrases_store({rows[4].pk: [(0, 2)]})
    assert (sent_again(), sent_again()) == ([0, 1, 3, 4], [])
    document_announce(rows[0].document)
    assert sent_again() == [0, 1, 2, 3, 4]


def card_sent_again(client, project, reply):
    """The one that the page holds from that reply, if the server sends it again."""
    held = {"held": reply["sentences"], "editions": list(reply["editions"].values())}
    cards = fetch(client, project, **held).json()["cards"]
    return next((card for card in cards if card["id"] in reply["sentences"]), None)


def test_a_held_card_is_sent_again_with_a_conflict_of_ones_own(client, project, me, lead, rows):
    sentence_split(sentence=rows[0], token=5)
    reply = fetch(client, project).json()
    # Saves that waited in outboxes while the sentence was split.
    save(rows[0], lead, "ring")
    assert card_sent_again(client, project, reply) is None
    save(rows[0], me, "ring")
    assert len(card_sent_again(client, project, reply)["conflicts"]) == 1


def test_a_held_card_loses_its_suggestion_when_it_falls_into_the_blind_share(client, project, me, rows):
    suggest(rows[0], "ring")
    reply = fetch(client, project).json()
    project.blind_share = 100
    project.save()
    card = card_sent_again(client, project, reply)
    assert (card["bare"], card["suggestion"]) == (True, None)
