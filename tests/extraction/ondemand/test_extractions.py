from datetime import timedelta

import pytest
from django.db.models import F

from defreview.jobs.models import Job
from extraction.learning.models import ParserPin
from extraction.ondemand.api import MAX_TEXT, MAX_WAITING
from extraction.ondemand.models import Extraction
from tests.support.api import Caller, add_model_version
from tests.support.commands import json_lines
from tests.support.jobs import run_queued_jobs

TEXT = "A 𝔽-ring is a set with two operations. It obeys $E = m c^2$, where $m$ is the mass."


@pytest.fixture
def me(expert, project):
    return Caller(expert, project)


def extracted(caller, **body):
    started = caller.post("extractions", body, 202)
    assert started["result"] is None
    run_queued_jobs(only="extract", may_fail=True)
    return caller.get(f"extractions/{started['id']}")


def test_the_result_is_the_commands_and_its_senders_alone(me, project, lead, tmp_path):
    done = extracted(me, text=TEXT)
    first, second = sentences = done["result"]["sentences"]
    assert [first["text"][span["start"] : span["end"]] for span in first["spans"]] == [
        "𝔽-ring",
        "a set with two operations",
    ]
    assert ("m", "mass") in [(each["identifier"], each["definiens"]) for each in second["identifiers"]]
    (tmp_path / "a.txt").write_text(TEXT, encoding="utf-8")
    lines = json_lines("extract", tmp_path / "a.txt", "--project", project.slug)
    assert [(each["text"], each["links"]) for each in sentences] == [
        (each["text"], each["links"]) for each in lines
    ]
    assert not project.documents.exists() and Extraction.objects.get().text == ""
    Caller(lead, project).get(f"extractions/{done['id']}", 404)


def test_a_live_model_that_cannot_be_used_fails_the_job_and_is_not_passed_over(me, project):
    ParserPin.objects.create(project=project, name="none")
    add_model_version(project, 1, is_live=True)
    done = extracted(me, text=TEXT)
    assert (done["result"], done["job"]["status"]) == (None, "failed") and "crf v1" in done["job"]["message"]


def test_size_number_and_age_are_limited(me):
    assert "100000 characters" in me.post("extractions", {"text": "a" * (MAX_TEXT + 1)}, 400)
    old = [me.post("extractions", {"text": TEXT}, 202) for _ in range(MAX_WAITING)]
    me.post("extractions", {"text": TEXT}, 429)
    Extraction.objects.update(created_at=F("created_at") - timedelta(days=1))
    me.get(f"extractions/{old[0]['id']}", 404)
    new = me.post("extractions", {"text": TEXT}, 202)
    assert (str(Extraction.objects.get().pk), Job.objects.get().pk) == (new["id"], new["job"]["id"])
