import pytest

from annotation.labels.models import Suggestion
from annotation.labels.sampling import is_bare
from annotation.labels.services import suggester_set
from extraction.reports.diagnosis.models import Spot, SpotCheck
from extraction.scoring.proportions import wilson_interval
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import RING, THANKS, add_sentences, save

PAGE = "/p/algebra/spot-checks/"


def add_definitions(project, count):
    rows = [{"text": f"A widget{n} is defined as a set with <{n}> operations."} for n in range(count)]
    [document] = add_lines(project, *({"document": "New", **row} for row in [*rows, {"text": THANKS}]))
    run_queued_jobs()
    return list(document.sentences.order_by("start"))


def start(client, seed):
    return client.post(PAGE + "start/", {"seed": seed}, follow=True)


def drawn(page):
    return [spot.sentence for spot in page.context["check"].spots.order_by("pk")]


@pytest.fixture(autouse=True)
def signed_in(client, lead):
    client.force_login(lead)


def test_the_seed_alone_draws_a_hundred_of_the_suggestions_on_unlabelled_text(client, project, lead):
    labelled, *raw, _ = add_definitions(project, 140)
    save(labelled, lead)
    project.blind_share = 10
    project.save()
    first = drawn(start(client, 7))
    assert len(set(first)) == 100
    assert set(first) < {row for row in raw if not is_bare(project, row.text)}
    assert first != sorted(first, key=raw.index)
    assert (drawn(start(client, 7)), SpotCheck.objects.get().population) == (first, 139)
    assert set(drawn(start(client, 8))) != set(first)
    SpotCheck.objects.all().delete()
    assert drawn(start(client, 7)) == first


def test_verdicts_resume_undo_and_give_precision_whatever_the_model_does_later(
    client, project, django_assert_max_num_queries
):
    add_definitions(project, 4)
    page = start(client, 0)
    address, spots = page.request["PATH_INFO"], list(Spot.objects.order_by("pk"))
    Suggestion.objects.all().delete()
    suggester_set(project=project, model="crf", version=3)

    def judge(spot, verdict):
        return client.post(address + "judge/", {"spot": spot.pk, "verdict": verdict}, follow=True)

    judge(spots[0], "right"), judge(spots[1], "right"), judge(spots[1], "right")
    page = client.get(address)
    assert (page.context["spot"], page.context["last"]) == (spots[2], spots[1])
    assert '<mark class="suggested term">' in page.text
    assert judge(spots[1], "").context["spot"] == spots[1]
    assert "1 of 4" in client.get(PAGE).text

    judge(spots[1], "wrong"), judge(spots[2], "mismarked"), judge(spots[3], "right")
    with django_assert_max_num_queries(12):
        page = client.get(address)
    precision = page.context["exhibits"]["precision"]
    assert [row[1:] for row in precision.rows] == [
        (3, 4, 0.75, *wilson_interval(3, 4)),
        (2, 4, 0.5, *wilson_interval(2, 4)),
        (None, None, 0.778, None, None),
    ]
    assert "the 4 unlabelled sentences in which rules suggested" in precision.note
    assert client.get(address, {"spot": spots[1].pk}).context["spot"] == spots[1]
    assert client.get(address, {"spot": "9" * 5000}).context["spot"] is None
    assert b"&lt;3&gt;" in client.get(address, {"download": "report.html"}).getvalue()
    assert "is wrong" in judge(spots[0], "maybe").text
    assert client.post(address + "judge/", {"spot": "9" * 30, "verdict": "right"}).status_code == 404

    project.documents.all().delete()
    assert client.get(address).context["exhibits"]["precision"].rows[0][2:4] == (0, None)


def test_the_seed_that_is_offered_draws_a_new_sample(client, project):
    add_definitions(project, 1)
    for typed, offered in ((1, 0), (0, 2), (3, 2)):
        start(client, typed)
        assert client.get(PAGE).context["seed"] == offered


def test_no_sample_is_drawn_from_half_the_queue_or_from_nothing(client, project):
    add_sentences(project, THANKS)
    run_queued_jobs()
    assert "suggests no definition" in start(client, 0).text
    add_lines(project, {"document": "More", "text": RING})
    assert "would favour the head of the queue" in start(client, 0).text
    run_queued_jobs()
    assert all("is wrong" in start(client, seed).text for seed in ("", "-1", "x", 2**31))
    assert not SpotCheck.objects.exists()
