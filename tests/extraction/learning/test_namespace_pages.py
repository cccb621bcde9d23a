import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.corpora.services import document_purge
from annotation.gold.models import CandidateList
from extraction.learning.namespaces.models import Classification, Namespace
from extraction.reports.namespace_runs import NAMESPACE_MODELS
from tests.support.commands import command
from tests.support.corpus import gold_row
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs

PAGE = "/p/algebra/namespaces/"
MSC = b"code,text\n70-XX,Mechanics\n70Bxx,Momentum and mass\n"


@pytest.fixture(autouse=True)
def signed_in(client, lead, settings, project):
    settings.PARSER = "none"
    project.retrain_after = 0
    project.save()
    client.force_login(lead)
    client.defaults["HTTP_REFERER"] = PAGE


@pytest.fixture
def silent(project):
    """It never says what its identifiers mean, and three other documents do. None has a category."""
    text = "Here $p$ is the momentum. Then $w$ is the mass. So $3 > {} w p$."
    add_lines(project, *({"document": f"Stated {n}", "text": text.format(n)} for n in range(3)))
    return add_lines(project, {"document": "Silent one", "text": "So $2 w p < 3$."})[0]


def lent(document):
    run_queued_jobs(only="link")
    return {
        (row.identifier, offer["definiens"], offer["inferred_from"])
        for row in CandidateList.objects.filter(document=document)
        for offer in row.offers
        if "namespace" in offer["inferred_from"]
    }


def published(*titles, meaning="<b>pressure</b>"):
    return json.dumps(
        [
            {
                "document_title": title,
                "category_name": f"Gases of {title}",
                "other_documents": ["Far away"],
                "purity": 0.5,
                "namespace_relations": [{"identifier": "w", "top_definition": meaning}],
            }
            for title in titles
        ]
    ).encode()


def upload(client, address, data):
    return client.post(PAGE + address, {"file": SimpleUploadedFile("given", data)}, follow=True)


def test_a_lead_discovers_namespaces_which_lend_meanings_until_they_are_removed(client, silent):
    assert "No namespaces yet" in client.get(PAGE).text
    assert 'hx-trigger="every 2s"' in upload(client, "discover/", MSC).text
    run_queued_jobs(only="discover-namespaces")
    assert client.get(PAGE, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    page = client.get(PAGE).text
    assert "1 namespace, with 4 documents." in page
    assert "No document has a category, so purity cannot be measured" in page
    origin = "the namespace “Mechanics: Momentum and mass (70Bxx)”"
    assert lent(silent) == {("p", "momentum", origin), ("w", "mass", origin)}

    address = f"{PAGE}{Namespace.objects.get().pk}/"
    assert "Silent one" in client.get(address).text
    assert "p,momentum,,3," in client.get(address, {"download": "identifiers.csv"}).getvalue().decode()
    assert [usage.definiens for usage in client.get(address, {"q": "MOMENT"}).context["page"]] == ["momentum"]
    assert [usage.definiens for _, usage in client.get(PAGE, {"q": "$w$"}).context["page"]] == ["mass"]

    client.post(f"{PAGE}remove/", {"what": "discovered"})
    client.post(f"{PAGE}remove/", {"what": "classification"})
    assert lent(silent) == set()
    assert not Classification.objects.exists()
    assert client.get(address).status_code == 404


def test_published_namespaces_are_matched_by_title_and_replaced_by_the_next_import(client, silent):
    page = upload(client, "import/", published("silent_one", "Unknown")).text
    assert "Imported 1 namespace, with 1 document, and a mean purity of 0.50." in page
    assert lent(silent) == {("w", "<b>pressure</b>", "the namespace “Gases of silent_one”")}
    page = client.get(f"{PAGE}{Namespace.objects.get().pk}/").text
    assert "&lt;b&gt;pressure" in page
    assert "Not in this project: Far away." in page
    upload(client, "import/", published("Silent one", meaning="work"))
    assert {definiens for _, definiens, _ in lent(silent)} == {"work"}
    document_purge(silent)
    assert "with 0 documents" in client.get(PAGE).text


def test_bad_files_and_requests_change_nothing(client, project, silent):
    upload(client, "import/", published("Silent one"))
    kept = Namespace.objects.get()
    for address, data, message in (
        ("import/", b"[\n{", "given, line 2: not whole JSON"),
        ("import/", b"[]", "holds no namespaces"),
        ("import/", published("Unknown"), "has a title that given names"),
        ("discover/", b"code,text\n62Exx,\n", "given, line 2: the class"),
    ):
        assert message in upload(client, address, data).text
    for address in ("import/", "remove/"):
        assert "Choose" in client.post(PAGE + address, follow=True).text
    assert client.get(PAGE, {"q": "\\frac{", "page": "x"}).status_code == 200
    assert Namespace.objects.get() == kept
    assert not project.jobs.filter(kind="discover-namespaces").exists()


def test_the_list_takes_no_more_queries_for_more_namespaces(client, silent):
    def queries(*titles):
        upload(client, "import/", published(*titles))
        with CaptureQueriesContext(connection) as captured:
            assert len(client.get(PAGE, {"q": "w"}).context["page"]) == len(titles)
        return len(captured)

    assert queries("Silent one") == queries("Silent one", "Stated 0", "Stated 1")


@pytest.mark.one_database
def test_the_command_says_why_there_are_none_and_imports(project, tmp_path):
    add_lines(project, gold_row("Motion", {"p": "momentum", "m": "mass"}))
    out, err = command("namespaces", "algebra")
    assert out == "No namespaces.\n"
    assert "A namespace needs 3 documents that share identifiers" in err
    (path := tmp_path / "nd.json").write_bytes(published("Motion"))
    assert json.loads(command("namespaces", "algebra", "--published", path, "--json")[0]) == {
        "namespaces": [{"name": "Gases of Motion", "purity": 0.5, "documents": 1, "identifiers": 1}],
        "documents": 1,
        "mean_purity": 0.5,
    }
    with pytest.raises(CommandError, match="leave out --published"):
        command("namespaces", "algebra", "--published", path, "--ignore-categories")


@pytest.mark.parametrize("name", [name for name in NAMESPACE_MODELS if name.startswith("st")])
def test_an_evaluation_counts_what_the_namespaces_add(client, project, silent, name):
    meanings = [{"identifier": "w", "fid": 0, "definiens": "mass"}]
    add_lines(project, {"document": "Judged", "text": "Then $4 > w^2$.", "identifiers": meanings})
    if "published" in name:
        with pytest.raises(CommandError, match="needs published namespaces"):
            command("evaluate", "algebra", "--model", name)
        upload(client, "import/", published("Judged", meaning="mass"))
    scores = json.loads(command("evaluate", "algebra", "--model", name, "--json")[0])
    assert (scores["tp"], scores["fp"], scores["fn"]) == (1, 0, 0)
