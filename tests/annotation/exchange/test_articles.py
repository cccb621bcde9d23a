import pytest

from annotation.corpora.models import Document
from tests.support.jobs import run_queued_jobs
from tests.support.wikimedia import wikimedia  # noqa: F401


@pytest.fixture
def fetch(client, lead, wikimedia):  # noqa: F811
    wikimedia.add_page("AC/DC (current)", "The '''current''' is <math>I = U/R</math>.")
    client.force_login(lead)

    def post(article):
        client.post("/p/algebra/import/", {"article": article})
        run_queued_jobs(only="import-article", may_fail=True)
        return client.get("/p/algebra/").text

    return post


def test_an_article_is_fetched_by_its_title_once(fetch):
    assert "Added 1 document" in fetch("AC/DC (current)")
    assert "Nothing new" in fetch("AC/DC_(current)")
    document = Document.objects.get()
    assert (document.title, document.formulae.get().identifiers) == ("AC/DC (current)", ["I", "U", "R"])


def test_an_address_of_another_site_is_not_fetched(fetch, wikimedia):  # noqa: F811
    assert 'data-status="failed"' in fetch("https://wiki.invalid/wiki/Current")
    assert wikimedia.requests == []


def test_a_missing_article_is_a_readable_failure(fetch):
    assert 'data-status="failed"' in fetch("Nothing")
    assert not Document.objects.exists()
