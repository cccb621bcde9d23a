import pytest
from django.utils import timezone

from annotation.corpora.models import Document, Flag, Sentence
from annotation.exchange.selectors import models_trained_on
from annotation.exchange.services import import_lock
from annotation.exchange.undoing import batch_undo
from annotation.gold.editing import formula_complete
from annotation.gold.log import Step
from annotation.gold.models import Change
from annotation.gold.services import version_create
from annotation.labels.models import Annotation, Suggestion
from annotation.labels.selectors import label_counts
from annotation.labels.services import Save, answer_save, sentence_split
from annotation.text.labels import Labels
from defreview.errors import Refusal
from tests.support.commands import json_lines
from tests.support.corpus import gold_row
from tests.support.documents import add_lines
from tests.support.jobs import held_elsewhere, run_queued_jobs

PLAIN = {"document": "Rings", "text": "A ring is a set."}
RING = PLAIN | {"spans": [{"start": 2, "end": 6, "label": "term"}]}
GOLD = gold_row("Motion", {"p": "momentum", "m": "mass"})
NO_GOLD = {key: value for key, value in GOLD.items() if key != "identifiers"}


def undo_last(project):
    batch = project.batches.exclude(state="undone").latest("pk")
    batch_undo(batch=batch)
    return batch


def label(user):
    return answer_save(sentence=Sentence.objects.get(), contributor=user.contributor, save=Save(Labels()))


def test_new_documents_go_and_can_come_again(client, project, lead):
    add_lines(project, PLAIN, GOLD)
    client.force_login(lead)
    page = f"/p/algebra/import/{project.batches.get().pk}/"
    assert "What it added is gone" in client.post(f"{page}undo/", follow=True).text
    assert (json_lines("export", "algebra"), label_counts(project).open) == ([], 0)
    assert "undone already" in client.post(f"{page}undo/", follow=True).text
    run_queued_jobs(only="delete-documents")
    assert not (Document.objects.exists() or Change.objects.exists())
    assert len(add_lines(project, PLAIN, GOLD)) == 2


def test_each_undo_brings_back_what_was_there_before(project):
    states = []
    for rows in (
        [PLAIN, NO_GOLD],
        [RING, GOLD],
        [PLAIN | {"spans": []}],
        [RING | {"author": "Somebody else"}],
        [PLAIN | {"spans": [], "origin": "answer", "author": "Somebody else"}],
        [RING | {"origin": "model"}],
    ):
        answers = set(Annotation.objects.filter(status="current"))
        states.append(
            (json_lines("export", "algebra"), label_counts(project), answers, Suggestion.objects.count())
        )
        add_lines(project, *rows)
    for before in reversed(states):
        undo_last(project)
        answers = set(Annotation.objects.filter(status="current"))
        assert (
            json_lines("export", "algebra"),
            label_counts(project),
            answers,
            Suggestion.objects.count(),
        ) == before


def test_gold_that_was_undone_can_be_imported_again(project):
    add_lines(project, NO_GOLD)
    add_lines(project, GOLD)
    with_gold = json_lines("export", "algebra")
    undo_last(project)
    add_lines(project, GOLD)
    assert json_lines("export", "algebra") == with_gold


@pytest.mark.parametrize("is_there", [False, True])
def test_a_persons_label_ends_it(project, annotator, is_there):
    if is_there:
        add_lines(project, PLAIN)
    add_lines(project, RING)
    label(annotator)
    with pytest.raises(Refusal, match="annotator has labelled “Rings”"):
        undo_last(project)
    assert Annotation.objects.count() == 2


def test_a_label_from_before_the_import_stays_and_hinders_nothing(project, annotator):
    add_lines(project, PLAIN)
    answer = label(annotator)
    add_lines(project, RING)
    undo_last(project)
    assert Annotation.objects.get() == answer
    assert label_counts(project).curated == 1


@pytest.mark.parametrize("is_there", [False, True])
def test_a_gold_version_or_a_gold_edit_ends_it(project, expert, is_there):
    if is_there:
        add_lines(project, NO_GOLD)
    add_lines(project, GOLD)
    version_create(project=project, name="first", author=expert.contributor)
    with pytest.raises(Refusal, match="gold version “first”"):
        undo_last(project)
    formula = Document.objects.get().formulae.first()
    formula_complete(formula=formula, complete=False, step=Step(expert.contributor))
    with pytest.raises(Refusal, match="expert has edited the gold"):
        undo_last(project)


def test_a_thread_a_later_import_or_a_split_ends_it(project, annotator):
    add_lines(project, PLAIN)
    first = project.batches.get()
    Flag.objects.create(sentence=Sentence.objects.get(), author=annotator.contributor, note="Odd.")
    with pytest.raises(Refusal, match="annotator has left a note"):
        batch_undo(batch=first)
    add_lines(project, RING)
    with pytest.raises(Refusal, match="Undo that one first"):
        batch_undo(batch=first)
    sentence_split(sentence=Sentence.objects.get(), token=2)
    with pytest.raises(Refusal, match="split or joined"):
        undo_last(project)


def test_a_save_that_comes_just_too_late_is_refused(project, annotator):
    add_lines(project, PLAIN)
    fetched = Sentence.objects.select_related("document").get()
    with held_elsewhere(lambda: import_lock(project)), pytest.raises(Refusal, match="An import is running"):
        undo_last(project)
    undo_last(project)
    with pytest.raises(Refusal, match="deleted"):
        answer_save(sentence=fetched, contributor=annotator.contributor, save=Save(Labels()))


def test_a_live_model_that_learnt_from_it_is_named(client, project, lead):
    add_lines(project, RING)
    numbers = dict.fromkeys(("number", "position", "examples", "seed", "score", "rival_score"), 1)
    versions = project.model_versions
    versions.create(
        task="terms", name="crf", is_live=True, won=True, labels_read_at=timezone.now(), **numbers
    )
    batch = undo_last(project)
    client.force_login(lead)
    assert "The live model crf v1 learnt from it" in client.get(f"/p/algebra/import/{batch.pk}/").text
    versions.update(labels_read_at=timezone.now())
    assert models_trained_on(batch) == []
