import pytest
from django.core.management import CommandError

from annotation.labels.models import Suggestion
from defreview.accounts.services import membership_set, project_create
from defreview.jobs.progress import Progress
from extraction.learning.borrowing import warmed
from extraction.learning.examples import training_set
from extraction.learning.parsing import NO_SYNTAX
from extraction.learning.selectors import live_version, warm_source
from extraction.learning.warming import warm_start_set
from extraction.terms.borrowing import with_borrowed
from tests.support.commands import command
from tests.support.corpus import labelled_rows, unlabelled_rows
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs


@pytest.fixture
def source(settings, lead):
    settings.PARSER = "none"
    source = project_create(name="Source", lead=lead)
    add_lines(source, *labelled_rows(15))
    return source


def test_a_new_project_suggests_with_a_copy_that_outlives_its_source(client, project, lead, source):
    run_queued_jobs()
    add_lines(project, *unlabelled_rows(3))
    client.force_login(lead)
    assert '<option value="source">' in client.get("/p/algebra/models/").text
    client.post("/p/algebra/models/start/", {"source": "source"})
    run_queued_jobs()
    assert (str(live_version(project, "terms")), project.model_versions.count()) == ("crf v1", 1)
    assert "on borrowed labels" in client.get("/p/algebra/models/").text

    client.post("/p/source/delete/", {"slug": "source"})
    add_lines(project, *unlabelled_rows(4, document="Later"))
    run_queued_jobs()
    assert warm_source(project) is None
    found = Suggestion.objects.filter(sentence__project=project)
    assert [(row.model, len(row.labels["spans"])) for row in found] == [("crf", 2)] * 7


@pytest.mark.one_database
def test_a_source_with_no_model_lends_its_labels(project, source):
    assert "is live" in command("train", "algebra", "--start-from", "source")[0]
    assert (live_version(project, "terms").is_borrowed, source.model_versions.count()) == (True, 0)


def test_only_own_labels_are_scored_and_their_twins_are_not_borrowed(project, source):
    add_lines(project, *labelled_rows(6, document="Own"))
    warm_start_set(project=project, source=source)
    own = training_set(project, "terms", NO_SYNTAX, 0, Progress())
    data = warmed(project, own, NO_SYNTAX, Progress())
    assert (data.items, len(data.borrowed)) == (own.items, 18)


def test_own_labels_weigh_more_as_they_come_until_nothing_is_borrowed():
    sizes = (0, 100, 500, 999, 1000, 5000)
    mixes = [with_borrowed(["own"] * size, ["lent"] * 3000) for size in sizes]
    assert [mix.count("own") / len(mix) for mix in mixes] == [0, 0.1, 0.5, 0.999, 1, 1]


def test_only_a_lead_of_the_source_may_borrow_from_it(client, project, annotator, source):
    membership_set(project=project, user=annotator, roles=["lead"])
    membership_set(project=source, user=annotator, roles=["annotator", "expert"])
    client.force_login(annotator)
    assert "that you lead" in client.post("/p/algebra/models/start/", {"source": "source"}, follow=True).text
    assert warm_source(project) is None
    for name, message in [("source", "from itself"), ("algebra", "no curated labels")]:
        with pytest.raises(CommandError, match=message):
            command("train", "source", "--start-from", name)
