import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.corpora.models import Document, Flag
from annotation.corpora.services import document_set_state
from annotation.labels.guidelines import guidelines_of
from annotation.labels.models import Guidelines
from annotation.labels.offers import waiting_for
from annotation.labels.services import flag_add, sentence_skip, sentence_split
from annotation.labels.views.document import SENTENCES_PER_PAGE
from tests.support.labelling import FIELD, RING, add_sentences, save, suggest


def get(client, user, name, project, *arguments, **options):
    client.force_login(user)
    return client.get(reverse(f"labels:{name}", args=[project.slug, *arguments]), **options)


def flag(sentence, user, note="Look"):
    flag_add(sentence=sentence, author=user.contributor, note=note, client_id=uuid.uuid4())
    return Flag.objects.latest("pk")


def test_who_may_open_what(client, project, annotator, expert, outsider):
    (ring,) = add_sentences(project, RING)
    pages = [
        ("label",),
        ("answers",),
        ("document", ring.document_id),
        ("sentence", ring.pk),
        ("card", ring.pk),
    ]

    def statuses(user):
        return [get(client, user, name, project, *rest).status_code for name, *rest in pages]

    assert statuses(annotator) == [200, 200, 200, 302, 200]
    assert statuses(expert) == [403, 403, 200, 302, 200]
    assert statuses(outsider) == [404] * 5
    assert get(client, annotator, "sentence", project, 10**30).status_code == 404


def test_the_document_shows_decisions_and_suggestions_apart(client, project, annotator):
    ring, field = add_sentences(project, RING, FIELD)
    save(ring, annotator, "ring")
    suggest(field, "field")
    page = get(client, annotator, "document", project, ring.document_id, query_params={"page": "x"}).text
    assert '<mark class="term">ring</mark>' in page
    assert '<mark class="suggested term">field</mark>' in page


def test_readers_and_archived_documents_get_no_editor(client, project, annotator, expert):
    document = add_sentences(project, RING)[0].document
    assert 'id="editor"' in get(client, annotator, "document", project, document.pk).text
    assert 'id="editor"' not in get(client, expert, "document", project, document.pk).text
    document_set_state(document=document, state=Document.State.ARCHIVED)
    assert 'id="editor"' not in get(client, annotator, "document", project, document.pk).text


def test_a_retired_sentences_address_leads_to_its_successors_page(client, project, annotator):
    last = add_sentences(project, *(f"Ring number {n}." for n in range(SENTENCES_PER_PAGE + 1)))[-1]
    first, _ = sentence_split(sentence=last, token=1)
    response = get(client, annotator, "sentence", project, last.pk, follow=True)
    assert response.redirect_chain[0][0].endswith(f"?page=2#s{first.pk}")
    assert response.text.count("data-sentence=") == 2


def test_pages_take_the_same_queries_for_more_sentences(client, project, annotator):
    counts = []
    for size in (1, 12):
        rows = add_sentences(project, *(f"A ring is set {number} of {size}." for number in range(size)))
        for row in rows:
            save(row, annotator, "ring")
            save(row, annotator, "set")
            flag(row, annotator)
        client.force_login(annotator)
        with CaptureQueriesContext(connection) as queries:
            client.get(reverse("labels:document", args=[project.slug, rows[0].document_id]))
            client.get(reverse("labels:answers", args=[project.slug]))
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_my_answers_lists_only_mine_with_conflicts_on_top(client, project, annotator, lead):
    ring, field = add_sentences(project, RING, FIELD)
    save(ring, annotator, "ring")
    save(ring, annotator, "set")
    save(field, lead, "field")
    page = get(client, annotator, "answers", project).text
    assert page.index('<mark class="term">set</mark>') < page.index('id="answers"')
    assert "commutative" not in page


def test_text_titles_and_notes_stay_text(client, project, annotator):
    (row,) = add_sentences(project, "A <script>ring</script> is a set.")
    Document.objects.update(title="<script>title")
    save(row, annotator, "ring")
    flag(row, annotator, "<script>note")
    pages = (
        get(client, annotator, "document", project, row.document_id),
        get(client, annotator, "answers", project),
    )
    assert all("<script>" not in page.text and "&lt;script&gt;" in page.text for page in pages)


@pytest.mark.parametrize(
    ("who", "status"), [("annotator", 302), ("lead", 302), ("expert", 403), ("outsider", 404)]
)
def test_a_lead_or_its_author_resolves_a_flag(request, client, project, annotator, who, status):
    raised = flag(add_sentences(project, RING)[0], annotator)
    client.force_login(request.getfixturevalue(who))
    assert client.post(reverse("labels:resolve_flag", args=[project.slug, raised.pk])).status_code == status
    assert Flag.objects.filter(resolved_at=None).exists() == (status != 302)


def test_only_an_annotator_brings_skipped_sentences_back(client, project, annotator, expert, outsider):
    sentence_skip(sentence=add_sentences(project, RING)[0], contributor=annotator.contributor)
    for user, status, waiting in ((expert, 403, 0), (outsider, 404, 0), (annotator, 302, 1)):
        client.force_login(user)
        assert client.post(reverse("labels:unskip", args=[project.slug])).status_code == status
        assert waiting_for(project, annotator.contributor) == waiting


def test_guidelines_are_markdown_without_html(project, lead):
    assert guidelines_of(project).version == 0
    assert "<strong>term</strong>" in guidelines_of(project).html
    markdown = "**Ours** <script>x</script> [y](javascript:z)"
    Guidelines.objects.create(project=project, version=1, markdown=markdown, author=lead.contributor)
    shown = guidelines_of(project)
    assert shown.version == 1
    assert shown.html == "<p><strong>Ours</strong> &lt;script&gt;x&lt;/script&gt; [y](javascript:z)</p>\n"
