import pytest

from annotation.labels.models import Suggestion
from defreview.jobs.models import Job, Lane
from extraction.learning import services
from extraction.learning.selectors import live_version
from tests.support.corpus import labelled_rows, unlabelled_rows
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs


@pytest.fixture(autouse=True)
def no_parser(settings):
    settings.PARSER = "none"


def waiting(project):
    jobs = project.jobs.filter(kind__startswith="train", status=Job.Status.QUEUED)
    return sorted(jobs.values_list("lane", "arguments__name"))


@pytest.mark.one_database
def test_the_encoder_trains_in_the_slow_lane_and_the_crf_keeps_up_beside_it(
    client, project, lead, tiny_checkpoint, monkeypatch
):
    monkeypatch.setenv("DEFREVIEW_ENCODER", tiny_checkpoint)
    # A forked child would have the environment of the server that it is forked from.
    monkeypatch.setattr("defreview.jobs.child.START_METHOD", "spawn")
    project.retrain_after = 0
    project.save()
    add_lines(project, *labelled_rows(150), *unlabelled_rows(3))
    client.force_login(lead)
    client.post("/p/algebra/models/terms/train/", {"model": "encoder"})
    assert waiting(project) == [(Lane.SLOW, "encoder")]
    run_queued_jobs()
    live = live_version(project, "terms")
    assert (str(live), live.basis, live.settings["checkpoint"]) == (
        "encoder v1",
        "sentences",
        tiny_checkpoint,
    )
    assert set(Suggestion.objects.filter(sentence__document__title="New").values_list("model")) == {
        ("encoder",)
    }

    project.retrain_after = 20
    project.save()
    add_lines(project, *labelled_rows(49, document="More"))
    services.slow_training_enqueue_if_due(project=project)
    assert waiting(project) == [(Lane.QUICK, "")]
    add_lines(project, *labelled_rows(1, document="Enough"))
    services.slow_training_enqueue_if_due(project=project)
    assert waiting(project) == [(Lane.QUICK, ""), (Lane.SLOW, "encoder")]
