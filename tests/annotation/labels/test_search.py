import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.corpora.models import Document
from annotation.corpora.services import document_set_state
from annotation.labels.models import Suggestion
from annotation.labels.search import FLAGS, LABELS, STATES, WITHIN, Search, sentences_found
from annotation.labels.services import flag_resolve, sentence_exclude, sentence_split
from annotation.labels.views import search as views
from tests.support.labelling import FIELD, RING, THANKS, add_sentences, save, suggest
from tests.support.oversight import access_of, flag, queries_of, team, visit


def finder(user, project, rows):
    """Searches, and gives the hits' places among `rows`."""
    places = {row.pk: place for place, row in enumerate(rows)}
    access = access_of(user, project)
    return lambda words="", **filters: [
        places[pk] for pk in sentences_found(access, Search(words, **filters), limit=50)
    ]


def test_words_and_phrases_in_any_script(project, lead, outsider):
    add_sentences(outsider.memberships.get().project, "A prime ring elsewhere.")
    texts = [
        "A Go\u0308del number.",
        "Это КОЛЬЦО.",
        "域是可换环。",
        "Take 50% of x_1.",
        "Take 500 of xy1 a\\b.",
    ]
    texts += ["A prime  ring.", "Rings are prime during lunch.", "A subprime ring."]
    find = finder(lead, project, add_sentences(project, *texts))
    expected = {
        "GÖDEL": [0],
        "godel": [0],
        "кольцо": [1],
        "可换": [2],
        '"可换"': [2],
        "50%": [3],
        "x_1": [3],
        "\\": [4],
        "ring prime": [5, 6, 7],
        '"prime ring"': [5],
        "“Prime Ring”": [5],
        '"ring" sub': [7],
        '"prime ring': [5],
        "ring lunch dinner": [],
    }
    assert {words: find(words) for words in expected} == expected


def test_labels_are_the_curated_ones_or_an_answer_or_the_suggestion(project, lead, annotator):
    rows = ring, field, thanks, group, _ = add_sentences(
        project, RING, FIELD, THANKS, "A group acts.", "No ring."
    )
    suggest(ring, "set")
    save(ring, annotator, "ring", "a set with two operations")
    first = save(field, annotator, "ring")
    save(field, lead, "field", "a commutative ring", base=first, decides=True)
    save(thanks, annotator)
    suggest(group, "group")
    find = finder(lead, project, rows)
    by_label = {"term": [0, 1, 3], "definition": [0, 1], "pair": [0, 1], "none": [2]}
    assert {label: find(label=label) for label in LABELS} == by_label
    assert [find("RING", within=within) for within in WITHIN] == [[0], [1]]
    assert (find("set", within="term"), find("group", within="term")) == ([], [3])
    assert find("ring set", within="definition") == find('"operation"', within="definition") == []
    theirs = {"person": annotator.contributor.pk}
    assert (find(**theirs), find("ring", within="term", **theirs)) == ([0, 1, 2], [0, 1])
    assert find(person=lead.contributor.pk) == []


def test_state_flag_document_and_confidence(project, lead):
    ann, bob = team(project, "ann", "bob")
    rows = ring, field, thanks, heading = add_sentences(project, RING, FIELD, THANKS, "Rings")
    rows += sentence_split(sentence=add_sentences(project, "One ring. Two rings.")[0], token=3)
    for person in (ann, bob):
        save(ring, person, "ring")
        save(field, person, "field" if person is ann else None)
    sentence_exclude(sentence=heading, excluded=True)
    flag(ring, ann)
    flag_resolve(flag=flag(field, ann))
    suggest(ring)
    suggest(thanks)
    Suggestion.objects.filter(pk=thanks.pk).update(confidence=0)
    find = finder(lead, project, rows)
    by_state = {"open": [2, 4, 5], "waiting": [1], "curated": [0], "excluded": [3]}
    assert {state: find(state=state) for state in STATES} == by_state
    assert [find(flag=kind) for kind in FLAGS] == [[0], [0, 1]]
    assert (find(max_confidence=0), find(min_confidence=0.91), find(min_confidence=0)) == ([2], [0], [0, 2])
    assert find("ring") == [0, 1, 4, 5]
    document_set_state(document=rows[4].document, state=Document.State.ARCHIVED)
    assert (find("ring"), find("ring", document=rows[4].document_id)) == ([0, 1], [4, 5])
    document_set_state(document=rows[4].document, state=Document.State.DELETING)
    assert find(document=rows[4].document_id) == []


@pytest.mark.parametrize("who", ["annotator", "lead"])
def test_nothing_changes_for_someone_who_may_still_be_asked(request, client, project, who):
    """Not when another answers, and not when a withheld suggestion arrives."""
    me = request.getfixturevalue(who)
    project.blind_share = 100
    (ann,) = team(project, "ann", answers=2)
    rows = ring, field = add_sentences(project, RING, FIELD)
    searches = [{}, {"min_confidence": 0}, {"max_confidence": 1}, {"person": ann.contributor.pk}]
    for name, choices in (("label", LABELS), ("within", WITHIN), ("state", STATES)):
        searches += [{name: choice} for choice in choices]
    searches += [{"flag": "any"}] if who == "annotator" else []

    def seen():
        find = finder(me, project, rows)
        hits = visit(client, me, "search", project, q="ring").context["hits"]
        return [find("ring", **search) for search in searches], [
            (h.html, h.answer, h.suggestion) for h in hits
        ]

    before = seen()
    suggest(ring, "ring", "a set")
    suggest(field)
    save(ring, ann, "ring", "a set")
    save(field, ann)
    flag(ring, ann)
    assert seen() == before
    save(ring, me, "set")
    find = finder(me, project, rows)
    assert (find(min_confidence=0), find(person=ann.contributor.pk)) == ([0], [0] if who == "lead" else [])


def test_hits_are_highlighted_with_their_labels_and_stay_text(client, project, annotator):
    (row,) = add_sentences(project, "A Gödel <b>number</b> is a code.")
    save(row, annotator, "Gödel <b>number</b>")
    page = visit(client, annotator, "search", project, q='godel "<b>"').text
    assert '<mark class="found term">Gödel</mark>' in page and "<b>" not in page


def test_hits_are_paged_and_reviewed_in_a_fixed_number_of_queries(client, project, lead, expert, monkeypatch):
    rows = add_sentences(project, *(f"A ring is set {number}." for number in range(7)))
    for row in rows[:5]:
        save(row, lead, "ring")
        flag(row, lead)
    assert len({queries_of(client, lead, "search", project, q=q, label="term") for q in ("1", "ring")}) == 1

    monkeypatch.setattr(views, "HITS_PER_PAGE", 3)
    monkeypatch.setattr(views, "MAX_REVIEWED", 5)
    pages = [visit(client, lead, "search", project, q="ring", page=number) for number in (1, 2)]
    assert "5 sentences, and more" in pages[0].text and f"after={rows[4].pk}" in pages[1].text
    pages.append(visit(client, lead, "search", project, q="ring", after=rows[4].pk))
    assert [hit.sentence for page in pages for hit in page.context["hits"]] == rows

    review = visit(client, lead, "search_review", project, q="ring", state="open")
    assert review.context["sentences"] == [row.pk for row in rows[5:]]
    assert review.context["back"].endswith("/search/?q=ring&state=open")
    assert visit(client, expert, "search_review", project, q="ring").status_code == 403
    assert "Review the hits" not in visit(client, expert, "search", project, q="ring").text


def test_a_malformed_search_is_explained(client, project, lead, outsider):
    odd = [{"q": "x" * 201}, {"label": "x"}, {"person": "9" * 30}, {"document": "x"}, {"after": "-1"}]
    for query in (*odd, {"min_confidence": "nan"}, {"min_confidence": 0.6, "max_confidence": 0.5}):
        response = visit(client, lead, "search", project, **query)
        assert response.status_code == 422 and "errorlist" in response.text, query
        assert visit(client, lead, "search_review", project, **query).status_code == 302
    (theirs,) = add_sentences(outsider.memberships.get().project, RING)
    page = visit(client, lead, "search", project, document=theirs.document_id, page="x").text
    assert "No sentence meets" in page and theirs.document.title not in page
    assert visit(client, outsider, "search", project).status_code == 404


def test_a_search_has_its_index(project, lead):
    """SQLite drops it whenever a migration rebuilds the table."""
    access = access_of(lead, project)
    with CaptureQueriesContext(connection) as queries:
        sentences_found(access, Search('"ring"'), limit=5)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            plan = str(cursor.execute(f"EXPLAIN QUERY PLAN {queries[-1]['sql']}").fetchall())
            assert "COVERING INDEX sentence_search" in plan and "TEMP B-TREE" not in plan
        else:
            cursor.execute("SELECT 1 FROM pg_extension WHERE extname = 'pg_trgm'")
            has_trigrams = bool(cursor.fetchall())
            indexes = connection.introspection.get_constraints(cursor, "corpora_sentence")
            assert ("sentence_search" in indexes) == has_trigrams
