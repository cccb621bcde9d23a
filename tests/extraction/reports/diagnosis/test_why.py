import pytest

from annotation.labels.services import sentence_split, suggester_set
from defreview.jobs.models import Job
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import RING, add_sentences, save, suggest

POLL = {"HX-Request": "true"}


def address(sentence):
    return f"/p/algebra/sentences/{sentence.pk}/why/"


def asked(client, sentence):
    client.post(address(sentence) + "start/")
    run_queued_jobs(only="explain")
    return client.get(address(sentence))


@pytest.fixture
def ring(client, project, annotator):
    client.force_login(annotator)
    [sentence] = add_sentences(project, RING)
    run_queued_jobs()
    return sentence


def test_a_worker_explains_on_request_until_the_model_changes(client, project, ring):
    assert "Ask the model" in client.get(address(ring)).text
    assert not Job.objects.filter(kind="explain").exists()
    assert "every" in client.post(address(ring) + "start/", headers=POLL, follow=True).text
    run_queued_jobs()
    assert client.get(address(ring), headers=POLL)["HX-Refresh"] == "true"
    page = client.get(address(ring))
    assert "Suggested by rules." in page.text
    assert page.context["exhibits"]["wordings"].rows[0][-1] == "suggested"
    assert b"TERM is a" in client.get(address(ring), {"download": "wordings.csv"}).getvalue()

    suggester_set(project=project, model="rules", version=0)
    assert "Ask the model" in client.get(address(ring)).text


def test_a_failure_is_shown_and_not_repeated_unasked(client, ring):
    client.post(address(ring) + "start/")
    Job.objects.filter(kind="explain").update(status="failed", message="The parser is gone.")
    page = client.get(address(ring), headers=POLL).text
    assert "The parser is gone." in page
    assert 'hx-trigger="submit"' in page


def test_an_imported_suggestion_is_not_passed_off_as_explained(client, ring):
    suggest(ring, "set", "two operations", stamp=None)
    assert "was imported, and cannot be explained" in asked(client, ring).text


def test_a_sentence_that_is_labelled_bare_is_explained_only_after_the_answer(
    client, project, annotator, ring
):
    project.blind_share = 100
    project.save()
    assert "<mark" not in asked(client, ring).text
    assert client.get(address(ring), {"download": "wordings.csv"}).status_code == 404
    assert b"TERM" not in client.get(address(ring), {"download": "report.html"}).getvalue()
    save(ring, annotator)
    assert "<mark" in client.get(address(ring)).text


def test_a_split_sentences_explanation_gives_way_to_its_first_parts(client, project, ring):
    assert "<mark" in asked(client, ring).text
    project.blind_share = 100
    project.save()
    head, _ = sentence_split(sentence=ring, token=7)
    page = client.get(address(ring), follow=True)
    assert page.redirect_chain == [(address(head), 302)] and "<mark" not in page.text
