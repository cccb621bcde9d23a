import json
import threading
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError
from django.db import connection

from annotation.corpora.models import Sentence
from annotation.corpora.selectors import DocumentText
from annotation.labels.models import Annotation, Suggestion
from annotation.labels.services import Save, answer_save
from annotation.text.labels import Labels
from defreview.accounts.models import Project
from defreview.errors import Refusal
from defreview.jobs.progress import Progress
from extraction.learning.examples import training_set
from extraction.learning.models import ModelVersion, ParserPin, StoredParse
from extraction.learning.parsing import NO_SYNTAX
from extraction.learning.selectors import live_version
from extraction.learning.services import version_choose
from extraction.learning.training import version_store
from tests.support.candidates import document_candidates
from tests.support.commands import command
from tests.support.corpus import gold_row, labelled_rows, unlabelled_rows
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs
from tests.support.parsers import spacy_parser
from tests.support.site import wait_for
from tests.support.storages import use_remote_storage


@pytest.fixture(autouse=True)
def no_parser(settings):
    settings.PARSER = "none"


@pytest.fixture
def trained(project):
    """A project whose CRF is live, with sentences left to label."""
    add_lines(project, *labelled_rows(15), *unlabelled_rows(60))
    run_queued_jobs()
    assert str(live_version(project, "terms")) == "crf v1"
    return list(Sentence.objects.filter(document__title="New").order_by("start"))


def reject(sentences, user):
    for sentence in sentences:
        answer_save(sentence=sentence, contributor=user.contributor, save=Save(Labels()))


def accept(sentences, user):
    for sentence in sentences:
        labels = Labels.from_json(Suggestion.objects.get(sentence=sentence).labels)
        answer_save(sentence=sentence, contributor=user.contributor, save=Save(labels))


def suggesters(sentences):
    found = Suggestion.objects.filter(sentence__in=sentences)
    return {(row.model, row.version, len(row.labels["spans"])) for row in found}


@pytest.mark.one_database
def test_the_crf_takes_over_and_a_lead_can_roll_back(client, project, lead, trained):
    assert suggesters(trained) == {("crf", 1, 2)}
    version = ModelVersion.objects.get()
    assert (version.examples, version.parser, version.is_provisional) == (30, "none", True)
    client.force_login(lead)
    for number, expected in [(0, ("rules", 0, 0)), (1, ("crf", 1, 2))]:
        client.post(f"/p/algebra/models/terms/{number}/activate/")
        run_queued_jobs()
        assert suggesters(trained) == {expected}


@pytest.mark.one_database
def test_it_retrains_after_enough_new_labels_with_one_run_queued(client, project, lead, trained):
    waiting = project.jobs.filter(kind="train", status="queued")
    accept(trained[:19], lead)
    assert not waiting.exists()
    accept(trained[19:25], lead)
    client.force_login(lead)
    client.post("/p/algebra/models/terms/train/", {"model": "crf"})
    assert waiting.count() == 1
    run_queued_jobs()
    assert suggesters(trained[25:]) == {("crf", 2, 2)}
    assert suggesters(trained[:25]) == {("crf", 1, 2)}


@pytest.mark.one_database
def test_a_rejected_suggestion_stays_gone_after_a_retrain(client, project, lead, trained):
    """Case 11."""
    reject(trained[:1], lead)
    command("train", "algebra")
    run_queued_jobs()
    client.force_login(lead)
    for _ in range(3):
        page = client.get(f"/p/algebra/sentences/{trained[0].pk}/", follow=True).text
        rejected = page[
            page.index(f'data-sentence="{trained[0].pk}"') : page.index(f'data-sentence="{trained[1].pk}"')
        ]
        assert "widget0" in rejected and "<mark" not in rejected
    assert trained[0].annotations.count() == 1


def test_saves_during_a_retrain_and_a_prelabel_all_remain(transactional_db, client, project, lead, trained):
    """Case 13."""
    failures = []

    def work():
        try:
            run_queued_jobs()
        except BaseException as error:
            failures.append(error)
        connection.close()

    def has_begun(kind):
        return lambda: project.jobs.filter(kind=kind, pk__gte=asked).exclude(status="queued").exists()

    client.force_login(lead)
    client.post("/p/algebra/models/terms/train/")
    asked = project.jobs.get(status="queued").pk
    worker = threading.Thread(target=work)
    worker.start()
    wait_for(has_begun("train"), "the retrain")
    accept(trained[:15], lead)
    wait_for(has_begun("prelabel"), "the pre-label")
    reject(trained[15:50], lead)
    worker.join()
    assert failures == []
    saved = Annotation.objects.filter(contributor=lead.contributor, status="current").order_by(
        "sentence__start"
    )
    assert [len(row.labels["spans"]) for row in saved] == [2] * 15 + [0] * 35


def test_an_empty_answer_trains_and_an_unopened_sentence_does_not(project, annotator):
    """Case 16."""
    [document] = add_lines(project, {"text": "We thank the referees."}, {"text": "A ring is a set."})
    reject(document.sentences.order_by("start")[:1], annotator)
    [example] = training_set(project, "terms", NO_SYNTAX, 0, Progress()).items
    assert example.sentence.text == "We thank the referees."
    assert example.labels.tags(example.sentence.tokens) == ["O"] * 5


def test_whole_documents_are_set_aside_once_there_are_ten(project):
    rows = [row | {"document": f"D{index % 10}"} for index, row in enumerate(labelled_rows(40))]
    add_lines(project, *sorted(rows, key=lambda row: row["document"]))
    data = training_set(project, "terms", NO_SYNTAX, 0, Progress())
    assert data.basis == "documents"
    assert len({(item.document, aside) for item, aside in zip(data.items, data.aside, strict=True)}) == 10


@pytest.mark.parametrize("fault", ["features", "file"])
@pytest.mark.one_database
def test_a_version_that_cannot_be_used_is_retrained(project, trained, fault):
    if fault == "features":
        ModelVersion.objects.update(feature_version="older")
    else:
        path = Path(ModelVersion.objects.get().file.path)
        path.write_bytes(path.read_bytes()[:-200])
    [document] = add_lines(project, *unlabelled_rows(1, "Newer"))
    run_queued_jobs(only="prelabel")
    assert suggesters(document.sentences.all()) == {("rules", 0, 0)}
    run_queued_jobs()
    assert suggesters(document.sentences.all()) == {("crf", 2, 2)}


@pytest.mark.one_database
def test_the_version_that_was_live_last_steps_in_for_a_damaged_one(project, settings):
    storage = use_remote_storage(settings)
    add_lines(project, *labelled_rows(15), *unlabelled_rows(5))
    run_queued_jobs()
    first = live_version(project, "terms")
    second, third = (copy_of(first, number) for number in (2, 3))
    for version in (second, first, third):
        version_choose(project=project, task="terms", version=version)
    storage.delete(third.file.name)
    storage.save(third.file.name, ContentFile(b"PK"))

    run_queued_jobs(only="prelabel")
    assert set(Suggestion.objects.values_list("model", "version")) == {("crf", 1)}
    assert project.jobs.get(kind="train", status="queued").title.endswith("the file of crf v3 is damaged")
    with pytest.raises(Refusal, match="crf v3 is damaged"):
        version_choose(project=project, task="terms", version=ModelVersion.objects.get(number=3))


def copy_of(version, number):
    copy = ModelVersion.objects.get(pk=version.pk)
    copy.pk, copy.number, copy.is_live, copy.live_since = None, number, False, None
    copy.file.save(f"copy-{number}.zip", version.file)
    return copy


@pytest.mark.parametrize(("fault", "error"), [("full", OSError), ("silent", Refusal)])
def test_half_a_file_makes_no_version_and_does_not_stay(project, settings, fault, error):
    storage = use_remote_storage(settings)
    storage.fault = fault
    with pytest.raises(error, match=r"No space left|not stored whole"):
        version_store(project=project, archive=b"A model", progress=Progress(), task="terms", name="crf")
    assert (ModelVersion.objects.count(), storage.listdir(f"{project.folder}/models")[1]) == (0, [])


def test_changing_the_parser_parses_and_retrains_before_it_switches(client, project, lead, trained):
    spacy_parser()
    client.force_login(lead)
    client.post("/p/algebra/models/parser/", {"parser": "spacy"})
    assert ParserPin.objects.get().name == "none"
    run_queued_jobs()
    assert (ParserPin.objects.get().name, StoredParse.objects.count()) == ("spacy", 90)
    assert live_version(project, "terms").parser.startswith("spaCy ")
    assert suggesters(trained) == {("crf", 2, 2)}
    assert "another parser" in client.post("/p/algebra/models/terms/1/activate/", follow=True).text


@pytest.mark.one_database
def test_too_few_labels_are_a_message_and_no_failed_job(project):
    with pytest.raises(CommandError, match="no curated labels and no gold"):
        command("train", "algebra")
    add_lines(project, *({"text": f"We thank referee {number}.", "spans": []} for number in range(20)))
    run_queued_jobs()
    assert project.jobs.get(kind="train").message
    with pytest.raises(CommandError, match="crf was not trained"):
        command("train", "algebra")
    with pytest.raises(CommandError, match="rules needs no training"):
        command("train", "algebra", "--model", "rules")


@pytest.mark.one_database
def test_the_linker_retrains_from_the_gold_and_prelabels_every_formula(project, settings):
    """Untrained, it takes the noun before an identifier for its meaning; in this gold it never is."""
    spacy_parser()
    settings.PARSER = "spacy"
    names = [
        "mass",
        "force",
        "speed",
        "charge",
        "length",
        "volume",
        "pressure",
        "current",
        "radius",
        "energy",
    ]
    rows = [gold_row(f"D{n}", {"x": names[n % 10], "y": names[(n + 3) % 10]}) for n in range(10)]
    rows = [row | {"text": row["text"].replace("is the", "tracks the")} for row in rows]
    rows = [row | {"text": row["text"][:-1] + ", as in panel $x$ and chart $y$."} for row in rows]
    *_, new = add_lines(project, *rows, {"text": gold_row("", {"q": "torque", "r": "width"})["text"]})
    run_queued_jobs()
    assert str(live_version(project, "identifiers")) == "linker v1"
    assert new.linked.made_by.startswith("linker v1")
    answers = {(c.identifier, c.definiens) for c in document_candidates(DocumentText(new)) if c.answer}
    assert answers == {("q", "torque"), ("r", "width")}


@pytest.mark.one_database
def test_labels_uploaded_onto_text_that_is_there_start_a_retrain(client, project, lead):
    rows = labelled_rows(15)
    add_lines(project, *({"document": row["document"], "text": row["text"]} for row in rows))
    client.force_login(lead)
    client.post("/p/algebra/import/", {"text": "\n".join(map(json.dumps, rows))})
    run_queued_jobs()
    assert str(live_version(project, "terms")) == "crf v1"


@pytest.mark.one_database
def test_the_button_trains_even_if_the_waiting_run_is_no_longer_due(client, project, lead):
    add_lines(project, *labelled_rows(15))
    Project.objects.update(retrain_after=0)
    client.force_login(lead)
    client.post("/p/algebra/models/terms/train/")
    run_queued_jobs()
    assert ModelVersion.objects.count() == 1
