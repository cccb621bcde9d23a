from django.utils.html import strip_tags

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.text.documents import Mark, Sentence
from annotation.text.labels import Labels, Span
from annotation.text.tokenising import tokenise


def sentence(text, *marks):
    return Sentence(text, tokenise(text), marks)


def test_a_term_inside_a_definition_doubles_no_text():
    text = "A field is a commutative ring."
    labels = Labels((Span(11, 29, "definition"), Span(25, 29, "term")))
    html = sentence_html(sentence(text), label_highlights(labels))
    assert strip_tags(html) == text
    assert '<mark class="definition">a commutative </mark><mark class="definition term">ring</mark>' in html


def test_text_and_tex_stay_text():
    html = sentence_html(sentence('<script> $a"><b$'))
    tex = "a&quot;&gt;&lt;b"
    assert html == f'&lt;script&gt; <span class="math" data-tex="{tex}">{tex}</span>'


def test_marks_may_cover_part_of_a_token_but_never_cut_a_formula():
    html = sentence_html(sentence("xi $ab$", Mark(0, 1, "italic"), Mark(1, 2, "subscript")), [(4, 5, "term")])
    assert html == '<i>x</i><sub>i</sub> <mark class="term"><span class="math" data-tex="ab">ab</span></mark>'
