import html

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.labels.disputes import dispute_of
from annotation.labels.services import sentence_split
from annotation.labels.services.decisions import answers_reject
from defreview.jobs.models import Job
from extraction.reports.glossary import services
from extraction.reports.glossary.models import Decision, Pair
from tests.support.glossary import add_marked, entry, listed, rebuilt
from tests.support.jobs import run_queued_jobs
from tests.support.labelling import RING, add_sentences, save, suggest
from tests.support.wikimedia import wikimedia  # noqa: F401

TERMS = "/p/algebra/glossary/"


@pytest.fixture
def signed_in(client, lead):
    client.force_login(lead)
    return client


def names(client, **query):
    return [str(article.entry) for article, _ in client.get(TERMS, query).context["rows"]]


def test_a_page_asks_for_one_rebuild_and_does_not_wait_for_it(signed_in, project):
    add_marked(project, "One", "A [ring] is {a set}.")
    signed_in.get(TERMS)
    page = signed_in.get(TERMS).text
    assert "is being built" in page and "no worker is running" in page
    job = Job.objects.get(kind="build-glossary")
    status = f"{TERMS}status/{job.pk}/?edition=None"
    assert "every 1s" in signed_in.get(status).text
    run_queued_jobs(only=job.kind)
    assert signed_in.get(status)["HX-Trigger"] == "glossary-built"
    assert names(signed_in) == ["ring"] and Job.objects.filter(kind=job.kind).count() == 1
    Job.objects.filter(pk=job.pk).update(status="failed", message="No room.")
    assert "No room." in (failed := signed_in.get(status).text) and "hx-get" not in failed


def test_the_list_is_searched_filtered_and_ordered(signed_in, project):
    [first, *_] = add_marked(
        project,
        "One",
        "A [field] is {a commutative ring with division}.",
        "A [ring] is {a set with two operations}.",
        "A [Boolean ring (BR)] is {an idempotent structure}.",
    )
    suggested = (
        "A [field] is {a region in which some physical force acts on bodies}.",
        "An [Étale map] is {a smooth map}.",
    )
    add_marked(project, "Two", *suggested, "Here [N] is {the size}.", origin="model")
    rebuilt(project)
    assert names(signed_in) == ["field", "Boolean ring (BR)", "ring", "Étale map"]
    assert names(signed_in, order="name") == ["Boolean ring (BR)", "Étale map", "field", "ring"]
    assert names(signed_in, q="RING") == ["ring", "Boolean ring (BR)", "field"]
    assert names(signed_in, q="etale smooth") == ["Étale map"] and names(signed_in, q="%") == []
    for query in ({"show": "confirmed"}, {"document": first.document_id}):
        assert names(signed_in, **query) == ["Boolean ring (BR)", "field", "ring"]
    assert names(signed_in, show="differing") == ["field"] and names(signed_in, show="aside") == ["N"]
    part = signed_in.get(TERMS, {"q": "force"}, headers={"HX-Request": "true"}).text
    assert '<mark class="found">force</mark>' in part and "<html" not in part
    assert signed_in.get(f"{TERMS}{entry(project, 'field').pk}/").text.count("differs sharply") == 1
    assert names(signed_in, page="x", show="x", order="x") == names(signed_in)
    assert {signed_in.get(TERMS, {key: "x"}).status_code for key in ("document", "download")} == {404}


def test_the_queries_do_not_grow_with_the_glossary(signed_in, project, lead):
    counts = []
    for size in (1, 6):
        for number in range(size):
            marked = (
                f"A [ring] is {{a set of kind {size}{number}}}.",
                f"A [knot{size}{number}] is {{a loop}}.",
            )
            add_marked(project, f"Paper {size}{number}", *marked, "Let [$x$] be {a point}.")
            rebuilt(project)
            services.entry_link(
                entry=entry(project, "ring"), item=f"Q{size}{number}", author=lead.contributor
            )
        paths = ("", f"{entry(project, 'ring').pk}/", "decisions/", "?download=glossary")
        with CaptureQueriesContext(connection) as queries:
            for address in (*(TERMS + path for path in paths), "/p/algebra/notation/"):
                assert signed_in.get(address).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def everything_seen(client, user, term):
    client.force_login(user)
    paths = ("", "?show=aside", "?q=set", f"{term.pk}/", "?download=glossary", "?download=glossary-skos")
    addresses = (*(TERMS + path for path in paths), "/p/algebra/export/glossary/?suggestions=1")
    return b"".join(client.get(address).getvalue() for address in addresses).decode()


def test_a_bare_sentences_suggestion_is_kept_from_those_who_may_be_asked(client, project, lead, expert):
    [ring] = add_sentences(project, RING)
    suggest(ring, "ring", "a set with two")
    rebuilt(project)
    term = entry(project, "ring")
    assert "a set with two" in everything_seen(client, lead, term)
    project.blind_share, project.answers_per_sentence = 100, 2
    project.save()
    assert "a set with two" not in everything_seen(client, lead, term)
    assert "a set with two" in everything_seen(client, expert, term)
    services.definition_prefer(pair=Pair.objects.get(), author=expert.contributor)
    sentence_split(sentence=ring, token=7)
    assert "a set with two" not in everything_seen(client, lead, term)
    assert rebuilt(project) == {"ring": ["a set with two"]}


def test_a_rejected_answer_leaves_at_once_and_a_chosen_one_stays_blind(
    client, project, lead, annotator, expert
):
    [ring] = add_sentences(project, RING)
    save(ring, annotator, "ring", "a set with two")
    rebuilt(project)
    services.definition_prefer(pair=Pair.objects.get(), author=lead.contributor)
    answers_reject(sentence=ring, lead=lead.contributor, reason="Short.", version=dispute_of(ring).version)
    assert listed(project) == {}
    assert rebuilt(project) == {"ring": ["a set with two"]}
    assert "a set with two" not in everything_seen(client, lead, entry(project, "ring"))
    assert "a set with two" in everything_seen(client, expert, entry(project, "ring"))


def test_bad_decisions_are_refused_and_good_ones_name_their_author(signed_in, project, expert):
    add_marked(project, "One", "A [ring] is {a set}.", "A [field] is {a ring}.")
    rebuilt(project)
    ring, field = entry(project, "ring"), entry(project, "field")
    pair, decide = ring.pairs.get().pk, f"{TERMS}{ring.pk}/decide/"
    for form in (
        {"action": "merge", "into": ring.pk},
        {"action": "merge", "into": "x"},
        {"action": "split", "spelling": "ring"},
        {"action": "split", "spelling": "a\0"},
        {"action": "split", "pair": pair, "name": "ring"},
        {"action": "name", "name": " "},
        {"action": "name", "name": "a" * 201},
        {"action": "prefer", "pair": field.pairs.get().pk},
        {"action": "prefer", "pair": pair, "wording": "a\0"},
        {"action": "link", "item": "Q0"},
        {"action": "burn"},
    ):
        assert signed_in.post(decide, form).status_code in (302, 404)
    assert not Decision.objects.exists()

    for _ in range(2):
        signed_in.post(decide, {"action": "hide"})
    undo = f"{TERMS}decisions/{Decision.objects.get().pk}/undo/"
    signed_in.force_login(expert)
    assert signed_in.post(undo).url == f"{TERMS}{ring.pk}/"
    assert "lead, " in (page := signed_in.get(f"{TERMS}decisions/").text) and "undone by expert" in page
    assert "a ring" in signed_in.get(f"{TERMS}{ring.pk}/others/?q=fie").text
    assert signed_in.post(decide, {"action": "merge", "into": field.pk}).url == f"{TERMS}{field.pk}/"
    assert signed_in.get(f"{TERMS}{ring.pk}/").status_code == 404


def test_a_term_is_linked_to_wikidata_also_while_that_is_down(signed_in, project, wikimedia):  # noqa: F811
    add_marked(project, "One", "[Mass] is {the amount of matter}.")
    rebuilt(project)
    term = f"{TERMS}{entry(project, 'Mass').pk}/"
    assert 'value="Q11423"' in signed_in.get(f"{term}items/").text
    wikimedia.fail(503)
    assert "link Q42 all the same" in signed_in.get(f"{term}items/?q=Q42").text
    asked = len(wikimedia.requests)
    page = signed_in.post(f"{term}decide/", {"action": "link", "item": "Q11423"}, follow=True).text
    assert "resist acceleration" in page and len(wikimedia.requests) == asked
    signed_in.post(f"{term}decide/", {"action": "link"})
    assert entry(project, "Mass").wikidata == ""


def test_what_may_hold_a_wide_formula_can_be_scrolled_with_keys(signed_in, project):
    [sentence, _] = add_marked(project, "One", "Let [$s$] be {the sum $a + b$}.", "A [ring] is {a set}.")
    rebuilt(project)
    for address in (TERMS, f"/p/algebra/notation/{sentence.document_id}/"):
        assert signed_in.get(address).text.count('class="gloss" tabindex="0"') == 1
    for name, count in (("$s$", 1), ("ring", 0)):
        page = signed_in.get(f"{TERMS}{entry(project, name).pk}/").text
        assert page.count('<blockquote tabindex="0">') == count


def test_users_text_stays_text(signed_in, project, lead):
    hostile = '<script>alert("x")</script>'
    [sentence] = add_marked(project, hostile, f"A [{hostile} ring] is {{{hostile} $<b>$}}.")
    rebuilt(project)
    term = Pair.objects.get().entry
    services.entry_rename(entry=term, name=hostile, author=lead.contributor)
    paths = ("", "?q=script", f"{term.pk}/", "decisions/")
    for address in (*(TERMS + path for path in paths), f"/p/algebra/notation/{sentence.document_id}/"):
        page = signed_in.get(address).text
        assert "<script>alert" not in page and "<b>" not in page and html.escape('alert("x")') in page
