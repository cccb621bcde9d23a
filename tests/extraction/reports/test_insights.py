import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.text.documents import Sentence
from annotation.text.labels import FarLink, Labels, Span
from annotation.text.tokenising import tokenise
from extraction.reports.insights.catalogue import INSIGHTS
from extraction.reports.insights.counting import Paper, Tally
from tests.support.commands import command
from tests.support.documents import add_lines
from tests.support.jobs import run_queued_jobs
from tests.support.parsers import spacy_parser
from tests.support.pdflatex import compiled_text

PAGE = "/p/algebra/insights/"


@pytest.fixture(autouse=True)
def signed_in(client, lead, settings):
    settings.PARSER = "none"
    client.force_login(lead)


def defining(term, definition="a model of label sequences", **others):
    text = f"Here {term} is {definition}."
    spans = [
        {"start": 5, "end": 5 + len(term), "label": "term"},
        {"start": 9 + len(term), "end": len(text) - 1, "label": "definition"},
    ]
    return {"text": text, "spans": spans, "links": [{"term": 0, "definition": 1}], **others}


def add_paper(project, title, definitions, *, origin="curated", **metadata):
    """Of ten sentences, with `definitions` by their place."""
    rows = [definitions.get(n, {"text": f"{title} says {n} things.", "spans": []}) for n in range(10)]
    [document] = add_lines(project, *(row | {"document": title, "origin": origin} for row in rows))
    document.metadata = metadata
    document.save()


@pytest.fixture
def papers(project):
    crf = defining("conditional random field (CRF)")
    add_paper(project, "First", {0: crf, 1: defining("x", "the input")}, year=2001, venue="ACL")
    add_paper(project, "Second", {0: defining("CRFs"), 9: defining("recall")}, year="2003", venue="acl")
    add_paper(project, "Third", {2: defining("Recall")}, year=2003, venue="=R&D_1%")
    add_paper(project, "Undated", {5: defining("recall")}, year=[], venue=7)
    add_paper(project, "Unchecked", {4: defining("lattice")}, origin="model", year=2005)


def count(client):
    client.post(f"{PAGE}count/")
    run_queued_jobs(only="count-insights")


def table(client, key, **query):
    text = client.get(PAGE, {"download": f"{key}.csv", **query}).getvalue().decode("utf-8-sig")
    return [" ".join(row) for row in csv.reader(io.StringIO(text))][1:]


def test_every_insight_is_counted_and_saved(client, papers):
    count(client)
    found = [row.split()[1] for row in table(client, "positions-curated")]
    assert found == ["2", "1", "1", "0", "0", "1", "0", "0", "0", "1"]
    assert "The first three tenths hold 66.7% of the definitions" in client.get(PAGE).text

    def rows(key, **query):
        exhibits = client.get(PAGE, query).context["exhibits"]
        return [
            tuple(getattr(cell, "value", cell) for cell in row) for row in exhibits[f"{key}-curated"].rows
        ]

    assert [row[1] for row in rows("term-lengths", show="lengths")] == [5, 0, 0, 0, 0, 1]
    assert [row[1] for row in rows("definition-lengths", show="lengths")] == [0, 1, 0, 0, 5]
    assert rows("kinds", show="kinds") == [("Variables", 1, 0.2), ("Acronyms", 1, 0.2), ("Words", 3, 0.6)]
    assert "This needs a parser" in client.get(PAGE, {"show": "bigrams"}).text
    assert rows("density-by-venue", show="density") == [
        ("ACL", 2, 20, 4, 0.2),
        ("=R&D_1%", 1, 10, 1, 0.1),
        ("Unknown", 1, 10, 1, 0.1),
    ]
    assert [(row[0], row[4]) for row in rows("density-by-year", show="density")] == [
        ("2001", 0.2),
        ("2003", 0.15),
        ("Unknown", 0.1),
    ]
    assert rows("density-by-venue-and-year", show="density")[1] == ("ACL", "2003", 1, 10, 2, 0.2)
    assert rows("new-and-recurring", show="novelty") == [("2001", 1, 1, 0, 1), ("2003", 3, 1, 2, 1 / 3)]
    assert rows("terms", show="terms") == [("recall", 3, 3), ("conditional random field (CRF)", 2, 2)]
    assert rows("trends", show="trends") == [("2001", 0, 1, 1), ("2003", 2, 1, 2)]
    assert rows("trends", show="trends", terms="crf, Conditional Random Fields") == [
        ("2001", 1, 1),
        ("2003", 1, 2),
    ]

    saved = client.get(PAGE, {"download": "report.html"}).text
    assert saved.count("Of curated labels.") == saved.count('class="card exhibit"') == 12
    assert saved.count('<figure class="chart') == 10


@pytest.mark.one_database
def test_the_tables_compile(client, papers, tmp_path):
    count(client)
    keys = [key for name in INSIGHTS for key in client.get(PAGE, {"show": name}).context["exhibits"]]
    keys = [key for key in keys if "bigrams" not in key]
    printed = compiled_text(
        tmp_path, "\\clearpage".join(client.get(PAGE, {"download": f"{key}.tex"}).text for key in keys)
    )
    assert "conditional random" in printed


def test_suggestions_are_counted_apart_and_the_page_says_when_it_is_behind(client, project, papers):
    assert '<button class="primary">Count</button>' in client.get(PAGE).text
    count(client)
    assert table(client, "terms-suggested", of="suggested") == ["lattice 1 1"]
    page = client.get(PAGE, {"of": "suggested"}).text
    assert "1 definition in 10 of the project&#x27;s 50 sentences. Nobody has checked them." in page
    assert "Count again" not in page
    add_paper(project, "Later", {0: defining("ring")})
    assert "Count again" in client.get(PAGE).text
    assert "7 definitions in 50 of the project's 60 sentences" in command("insights", "algebra")[0]
    assert "Count again" not in client.get(PAGE).text


def test_no_term_is_named_to_somebody_who_may_yet_label_it_blind(client, project, papers, expert):
    count(client)
    project.blind_share = 100
    project.save()
    query = {"of": "suggested", "download": "report.html"}
    assert "lattice" not in client.get(PAGE, query).text
    assert "No definition of “lattice”" in client.get(PAGE, query | {"terms": "lattice"}).text
    client.force_login(expert)
    assert table(client, "terms-suggested", of="suggested") == ["lattice 1 1"]
    assert table(client, "trends-suggested", of="suggested") == ["2005 1 1"]


def test_a_collection_without_years_explains_what_it_cannot_show(client, project):
    count(client)
    assert "No definition is curated yet" in client.get(PAGE).text
    [document] = add_lines(project, defining("ring"), defining("field"))
    document.collection = True
    document.save()
    count(client)
    for name, words in {
        "positions": "This needs whole documents",
        "density": "names its venue",
        "novelty": "has a year",
        "trends": "has a year",
    }.items():
        assert words in client.get(PAGE, {"show": name}).text


def test_strange_requests_get_an_answer(client, papers):
    count(client)
    for query in ({"show": "x"}, {"of": "kept"}, {"download": "x.csv"}):
        assert client.get(PAGE, query).status_code == 404
    page = client.get(PAGE, {"show": "trends", "terms": "<i>;\1;lattice;recall;ring"}).text
    assert "No definition of “&lt;i&gt;”, “�”, “lattice” was found." in page
    assert "so it lacks “ring”" in page


def test_a_page_takes_no_more_queries_for_more_papers(client, project, papers):
    def queries():
        count(client)
        with CaptureQueriesContext(connection) as captured:
            client.get(PAGE, {"download": "report.html", "terms": "recall"})
        return len(captured)

    before = queries()
    add_paper(project, "More", {0: defining("recall"), 1: defining("ring")}, year=2004, venue="LREC")
    assert queries() == before


@pytest.mark.one_database
def test_bigrams_come_from_the_parse(project, settings):
    spacy_parser()
    settings.PARSER = "spacy"
    add_lines(project, defining("a prime number", "a natural number"))
    lines = [line.split() for line in command("insights", "algebra")[0].split("\n")]
    assert lines.count(["JJ", "NN", "1", "0.500"]) == 2


def test_gaps_and_pairs_over_two_sentences():
    text = "A ring, say, with one is rare."
    sentence, tally = Sentence(text, tokenise(text)), Tally()
    far = (FarLink(0, "other", 0, 1),)
    term = Labels((Span.over([(2, 6), (13, 21)], "term"),), far_links=far)
    definition = Labels((Span(25, 29, "definition"),), far_links=far)
    unpaired = Labels((Span(2, 6, "term"),))
    tally.add_document(Paper("", None), [term, definition, unpaired, None])
    for labels in (term, definition, unpaired):
        tally.add_spans(sentence, labels, sentence.words)
    figures = tally.figures((), (), {})
    assert (figures.sentences, figures.examined, figures.definitions) == (4, 3, 1)
    assert figures.term_lengths == [(3, 1)]
    assert figures.term_bigrams == ([("with one", 1)], 1)
