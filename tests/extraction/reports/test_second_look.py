import pytest

from annotation.labels.selectors import curations_current
from annotation.labels.services import sentence_exclude
from extraction.reports.models import Run
from extraction.reports.selectors import contradicted
from tests.support.corpus import definition_row, labelled_rows
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import save

PAGE = "/p/algebra/second-look/"


def check(client):
    assert client.post(f"{PAGE}start/").url == PAGE
    run_queued_jobs(only="evaluate")
    return Run.objects.latest("pk")


def decide(sentence, lead, *words):
    shown = curations_current().get(sentence=sentence).annotation
    save(sentence, lead, *words, base=shown, decides=True)


def test_planted_errors_are_listed_until_a_lead_deals_with_them(
    client, project, lead, settings, django_assert_max_num_queries
):
    settings.PARSER = "none"
    client.force_login(lead)
    assert "Check the labels" in client.get(PAGE).text
    assert client.get(f"{PAGE}review/").context["sentences"] == []
    missed = [
        definition_row(term, "closed set") | {"spans": [], "links": []} for term in ("hub", "rim", "cog")
    ]
    add_lines(project, *labelled_rows(50), *missed)
    hub, rim, cog = (project.sentences.get(text=row["text"]) for row in missed)
    run = check(client)

    with django_assert_max_num_queries(20):
        items = client.get(PAGE).context["items"]
    assert {item.outcome.sentence for item in items} == {hub, rim, cog}
    assert all("<mark" in item.predicted and "<mark" not in item.expected for item in items)
    confidences = [item.outcome.confidence for item in items]
    assert confidences == sorted(confidences, reverse=True)
    assert client.get(f"{PAGE}review/").context["sentences"] == [item.outcome.sentence_id for item in items]
    assert client.get(f"{PAGE}?page=x").status_code == 200

    decide(hub, lead, "hub", "any closed set")
    decide(rim, lead)
    assert contradicted(run) == [cog.pk]
    assert contradicted(later := check(client)) == [cog.pk]
    sentence_exclude(sentence=cog, excluded=True)
    assert contradicted(later) == []
    assert "Nothing is left" in client.get(PAGE).text


@pytest.mark.parametrize(
    ("who", "statuses"), [("expert", [200, 403, 302]), ("annotator", [403] * 3), ("outsider", [404] * 3)]
)
def test_experts_read_and_only_leads_review(client, project, request, who, statuses):
    client.force_login(request.getfixturevalue(who))
    replies = [client.get(PAGE), client.get(f"{PAGE}review/"), client.post(f"{PAGE}start/")]
    assert [reply.status_code for reply in replies] == statuses
