"""Models, evaluations and their jobs through the API."""

import pytest

from annotation.labels.selectors import suggester_of
from extraction.learning.models import ParserPin
from extraction.reports.models import Run
from tests.support.api import Caller, add_model_version
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, save


@pytest.fixture
def me(lead, project):
    return Caller(lead, project)


def test_one_training_waits_and_can_be_cancelled_and_retried(me):
    job = me.post("models/terms/train", {}, 202)
    assert me.post("models/terms/train", {"model": "crf"}, 202)["id"] == job["id"]
    assert "models for terms" in me.post("models/terms/train", {"model": "svm"}, 400)
    assert me.post(f"jobs/{job['id']}/cancel")["status"] == "cancelled"
    assert (me.items("jobs", status="queued"), len(me.items("jobs", status="cancelled"))) == ([], 1)
    assert me.post(f"jobs/{job['id']}/retry") == job


def test_a_lead_chooses_the_live_version(me, project):
    ParserPin.objects.create(project=project, name="spacy")
    add_model_version(project, 1)
    add_model_version(project, 2, parser="stanza 1")

    def choose(version):
        status = me.send("PUT", "models/terms/live", {"version": version}).status_code
        return status, str(suggester_of(project)), [each["live"] for each in me.items("models/terms")]

    assert choose(1) == (204, "crf v1", [False, True])
    assert choose(2) == (400, "crf v1", [False, True])
    assert choose(0) == (204, "rules", [False, False])


@pytest.mark.one_database
def test_an_evaluations_job_leads_to_its_scores(project, lead, expert):
    ParserPin.objects.create(project=project, name="none")
    ring, field, thanks = add_sentences(project, RING, FIELD, THANKS)
    save(ring, lead, "ring", "a set with two operations")
    save(field, lead, "field", "a commutative ring")
    save(thanks, lead)
    me = Caller(expert, project)
    assert "no gold version" in me.post("evaluations", {"model": "pm", "gold_version": "first"}, 400)
    job = me.post("evaluations", {"model": "rules", "folds": 2}, 202)
    run_queued_jobs(only="evaluate")
    job = me.get(f"jobs/{job['id']}")
    found = me.get(f"evaluations/{job['result']}")
    assert (found["size"], found["folds"], found["scores"]) == (3, 2, Run.objects.get().scores)
    assert me.items("evaluations") == [found]
