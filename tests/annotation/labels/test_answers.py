import uuid

import pytest

from annotation.corpora.models import Document
from annotation.corpora.services import document_set_state
from annotation.labels.models import Annotation, Curation, QueueItem
from annotation.labels.selectors import LabelCounts, curations_current, label_counts
from annotation.labels.services import sentence_exclude
from annotation.labels.signals import curation_changed
from annotation.text.labels import Labels
from defreview.accounts.models import Role
from defreview.errors import Refusal
from tests.support.cast import make_user
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, revisions, save, training_data


@pytest.fixture
def ring(project):
    return add_sentences(project, RING, FIELD)[0]


@pytest.fixture
def second(project):
    return make_user("second", project, Role.ANNOTATOR)


def method_of(sentence):
    return curations_current().filter(sentence=sentence).values_list("method", flat=True).first()


def test_an_empty_answer_trains_as_all_o_and_an_unopened_sentence_does_not_train(project, annotator):
    thanks, _ = add_sentences(project, THANKS, RING)
    answer = save(thanks, annotator)
    assert training_data(project) == {THANKS: []}
    assert Labels.from_json(answer.labels).tags(thanks.pure().tokens) == ["O"] * 5


def test_the_one_answer_asked_for_is_curated_and_follows_its_edits(project, ring, annotator):
    first = save(ring, annotator, "ring", "a set")
    save(ring, annotator, "ring", "a set with two operations", base=first)
    assert training_data(project) == {RING: ["term: ring", "definition: a set with two operations"]}
    assert revisions("superseded") == [["term: ring", "definition: a set"]]
    assert Curation.objects.count() == 2
    assert label_counts(project) == LabelCounts(sentences=2, curated=1, with_definition=1, open=1)


def test_only_a_change_of_the_curated_labels_is_announced(ring, annotator):
    heard = []

    def listen(project, **_):
        heard.append(project)

    curation_changed.connect(listen)
    first = save(ring, annotator, "ring")
    save(ring, annotator, "ring", base=first)
    assert heard == [ring.project]


def test_a_retry_saves_once_even_after_a_later_save(ring, annotator):
    id_ = uuid.uuid4()
    first = save(ring, annotator, "ring", id=id_)
    save(ring, annotator, "set", base=first)
    assert save(ring, annotator, "ring", id=id_) == first
    assert revisions("current") == [["term: set"]]
    assert Annotation.objects.count() == 2


def test_another_persons_id_is_refused(ring, annotator, second):
    with pytest.raises(Refusal, match="id is taken"):
        save(ring, second, id=save(ring, annotator).client_id)


def test_a_stale_save_is_kept_as_a_conflict_until_a_save_settles_it(project, ring, annotator):
    first = save(ring, annotator, "ring")
    stale = save(ring, annotator, "set")
    later = save(ring, annotator, "operations", base=first)
    assert revisions("conflict") == [["term: set"]]
    assert training_data(project) == {RING: ["term: operations"]}

    save(ring, annotator, "set", base=later, settles=[stale.client_id])
    assert revisions("conflict") == []
    assert training_data(project) == {RING: ["term: set"]}


def test_a_save_that_overwrites_nothing_unseen_is_not_stale(ring, annotator):
    first = save(ring, annotator, "ring")
    save(ring, annotator, "ring")
    save(ring, annotator, "set", base=first)
    assert (revisions("current"), revisions("conflict")) == ([["term: set"]], [])


def test_an_edit_of_a_conflicting_save_takes_its_place(ring, annotator):
    save(ring, annotator, "ring")
    save(ring, annotator, "operations", base=save(ring, annotator, "set"))
    assert revisions("conflict") == [["term: operations"]]


def test_a_late_answer_is_extra_and_changes_no_curation(project, ring, annotator, second):
    save(ring, annotator, "ring")
    late = save(ring, second, "set")
    assert late.extra
    assert save(ring, second, "operations", base=late).extra
    assert training_data(project) == {RING: ["term: ring"]}


def test_a_lead_decides_and_an_annotator_cannot_undo_that(project, ring, annotator, lead):
    shown = save(ring, annotator, "ring")
    save(ring, lead, "set", base=shown, decides=True)
    save(ring, annotator, "operations", base=shown)
    assert training_data(project) == {RING: ["term: set"]}
    assert curations_current().get().decided_by == lead.contributor


def test_a_lead_who_was_shown_older_labels_gets_a_conflict(project, ring, annotator, lead):
    shown = save(ring, annotator, "ring")
    save(ring, annotator, "operations", base=shown)
    assert save(ring, lead, "set", base=shown, decides=True).status == "conflict"
    assert training_data(project) == {RING: ["term: operations"]}


def test_two_answers_are_curated_while_they_agree(ring, annotator, second):
    QueueItem.objects.update(answers_wanted=2)
    first = save(ring, annotator, "ring")
    assert method_of(ring) is None
    assert QueueItem.objects.get(pk=ring.pk).is_open
    save(ring, second, "ring")
    assert method_of(ring) == "agreed"
    save(ring, annotator, "set", base=first)
    assert method_of(ring) is None
    assert not QueueItem.objects.get(pk=ring.pk).is_open


def test_a_bulk_save_overwrites_nobodys_answer(project, ring, annotator, second):
    first = save(ring, annotator, "ring")
    assert save(ring, annotator, base=first, unless_answered=True) is None
    assert save(ring, second, unless_answered=True) is None
    assert Annotation.objects.get() == first


def test_excluded_and_archived_sentences_leave_training_and_come_back(project, ring, annotator):
    save(ring, annotator, "ring")
    sentence_exclude(sentence=ring, excluded=True)
    assert training_data(project) == {}
    sentence_exclude(sentence=ring, excluded=False)
    document_set_state(document=ring.document, state=Document.State.ARCHIVED)
    assert label_counts(project) == LabelCounts(0, 0, 0, 0)
    with pytest.raises(Refusal, match="archived"):
        save(ring, annotator)
    document_set_state(document=ring.document, state=Document.State.READY)
    assert label_counts(project) == LabelCounts(sentences=2, curated=1, with_definition=1, open=1)
