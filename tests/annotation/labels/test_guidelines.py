import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from annotation.labels.guidelines import DEFAULT_TEXT, guidelines_of
from annotation.labels.guidelines_changes import MOST_PARTS, changes_html
from annotation.labels.guidelines_markdown import rendered
from annotation.labels.services.guidelines import GuidelinesChanged, guidelines_save
from annotation.labels.views.guidelines import MAX_LENGTH
from defreview.accounts.models import Role
from tests.support.cast import make_user
from tests.support.labelling import RING, add_sentences, save
from tests.support.oversight import address, submit, visit


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        (
            "[a [b]{.term} *c*]{.definition}",
            '<mark class="definition">a <mark class="term">b</mark> <em>c</em></mark>',
        ),
        ("[<b>]{.term} [x]{.other}", '<mark class="term">&lt;b&gt;</mark> [x]{.other}'),
        ('$a*b*"<$', '<span class="math" data-tex="a*b*&quot;&lt;">a*b*&quot;&lt;</span>'),
        (r"$5 and $6, `$x$`, \$y$", "$5 and $6, <code>$x$</code>, $y$"),
        ("![x](/a.png) [y](data:text/html,z)", '!<a href="/a.png">x</a> [y](data:text/html,z)'),
    ],
)
def test_marks_and_formulae_are_the_only_additions_to_markdown(markdown, html):
    assert rendered(markdown) == f"<p>{html}</p>\n"


def test_headings_and_tables_fit_the_page():
    html = rendered("# A\n\n## B\n\n| x | y |\n|:-:|--:|\n| 1 | 2 |")
    assert "<h3>A</h3>\n<h4>B</h4>" in html
    assert "style" not in html and '<td class="number">2</td>' in html


@pytest.mark.parametrize("sign", ["[", "$a ", "> ", "*_", "[[a]{.term}"])
def test_odd_text_of_any_depth_renders(sign):
    assert rendered("Start\n\n" + sign * 1000).startswith("<p>Start</p>")


def test_every_example_of_the_default_text_is_marked_up():
    markdown = DEFAULT_TEXT.read_text(encoding="utf-8")
    assert rendered(markdown).count("<mark") == len(re.findall(r"\{\.\w+\}", markdown)) > 30
    assert "$" not in rendered(markdown)


def test_changes_are_shown_by_word_and_stay_text():
    same = "".join(f"Line {number}\n" for number in range(9))
    html = changes_html(f"{same}Take the <b> word", f"{same}Take the <i> word\nMore")
    assert html.startswith(
        "Line 0\nLine 1\n⋮\nLine 7\nLine 8\nTake the &lt;<del>b</del><ins>i</ins>&gt; word"
    )
    assert "<ins>More\n</ins>" in html
    assert changes_html("a " * MOST_PARTS, "b " * MOST_PARTS).count("<del>") == 1


def test_a_lead_edits_and_members_read_every_version(client, project, lead, annotator, outsider):
    for base, text in enumerate(["Mark **nouns**.\r\n", "Mark **verbs**."]):
        assert submit(client, lead, "guidelines_edit", project, markdown=text, base=base).status_code == 302
    submit(client, lead, "guidelines_edit", project, markdown="Mark **verbs**.", base=1)
    save(add_sentences(project, RING)[0], annotator, guidelines_version=1)

    assert "Mark <strong>verbs</strong>" in visit(client, annotator, "guidelines", project).text
    history = visit(client, annotator, "guidelines_history", project)
    assert [(row.version, count) for row, count in history.context["rows"]] == [(2, 0), (1, 1)]
    assert (
        "<del>nouns</del><ins>verbs</ins>" in visit(client, annotator, "guidelines_version", project, 2).text
    )
    assert "Hard cases" in visit(client, annotator, "guidelines_version", project, 0).text
    restoring = visit(client, lead, "guidelines_edit", project, 1).context["form"]
    assert restoring.initial == {"markdown": "Mark **nouns**.", "base": 2}

    assert [visit(client, lead, "guidelines_version", project, n).status_code for n in (3, 10**30)] == [
        404,
        404,
    ]
    for user, status in ((annotator, 403), (outsider, 404)):
        assert submit(client, user, "guidelines_edit", project, markdown="Mine", base=2).status_code == status


def test_a_preview_or_a_bad_form_saves_nothing_and_keeps_the_text(client, project, lead):
    for fields in ({"markdown": "x" * (MAX_LENGTH + 1), "base": 0}, {"markdown": "Kept", "base": "x"}):
        response = submit(client, lead, "guidelines_edit", project, **fields)
        assert response.status_code == 422 and f"{fields['markdown']}</textarea>" in response.text
    for markdown in (" ", "a\0"):
        assert submit(client, lead, "guidelines_edit", project, markdown=markdown, base=0).status_code == 422
    fields = {"markdown": "*New*", "base": 0}
    preview = client.post(address("guidelines_edit", project), fields, headers={"HX-Request": "true"})
    assert preview.text == "<p><em>New</em></p>\n"
    assert guidelines_of(project).version == 0


def test_the_second_lead_keeps_their_text_and_sees_the_first_ones_change(client, project, lead):
    other = make_user("other", project, Role.LEAD)
    submit(client, lead, "guidelines_edit", project, markdown="Mark nouns.", base=0)
    submit(client, lead, "guidelines_edit", project, markdown="Mark verbs.", base=1)
    response = submit(client, other, "guidelines_edit", project, markdown="Mark all nouns.", base=1)
    assert (response.status_code, guidelines_of(project).markdown) == (409, "Mark verbs.")
    for shown in ("lead saved version 2", "<del>nouns</del><ins>verbs</ins>", "Mark all nouns.</textarea>"):
        assert shown in response.text
    submit(client, other, "guidelines_edit", project, **response.context["form"].data)
    assert (guidelines_of(project).version, guidelines_of(project).author) == (3, "other")


def test_of_two_saves_at_one_moment_one_is_told(transactional_db, project, lead):
    together, author = Barrier(2), lead.contributor

    def attempt(markdown):
        together.wait()
        try:
            return guidelines_save(project=project, author=author, markdown=markdown, base=0)
        except GuidelinesChanged:
            return "told"
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(attempt, "AB")) == {1, "told"}
