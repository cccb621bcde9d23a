"""Sentences as HTML. static/js/math.js typesets the elements that have `data-tex`."""

from collections.abc import Iterable
from itertools import pairwise

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from annotation.text.documents import Sentence, is_formula
from annotation.text.labels import Labels

# Start, end and CSS classes.
Highlight = tuple[int, int, str]
MARK_TAGS = {"italic": "i", "bold": "b", "subscript": "sub", "superscript": "sup"}


def formula_html(tex: str, *, display: bool = False) -> SafeString:
    classes = "math display" if display else "math"
    return format_html('<span class="{}" data-tex="{}">{}</span>', classes, tex, tex)


def label_highlights(labels: Labels, extra_class: str = "") -> list[Highlight]:
    return [
        (start, end, f"{span.label} {extra_class}".strip())
        for span in labels.spans
        for start, end in span.ranges
    ]


def sentence_html(sentence: Sentence, highlights: Iterable[Highlight] = ()) -> SafeString:
    """Highlights may overlap: the text is cut at every edge, and each stretch is written once."""
    highlights = list(highlights)
    text = sentence.text
    formulae = {start: end for start, end in sentence.tokens if is_formula(text[start:end])}
    edges = {0, len(text), *formulae, *formulae.values()}
    edges.update(edge for start, end, _ in highlights for edge in (start, end))
    edges.update(edge for mark in sentence.marks for edge in (mark.start, mark.end))
    edges.difference_update(inside for start, end in formulae.items() for inside in range(start + 1, end))

    parts = []
    for start, end in pairwise(sorted(edges)):
        if start in formulae:
            html: str = formula_html(text[start + 1 : end - 1])
        else:
            html = escape(text[start:end])
            for mark in sentence.marks:
                if mark.start <= start < mark.end and (tag := MARK_TAGS.get(mark.kind)):
                    html = f"<{tag}>{html}</{tag}>"
        classes = {
            name for low, high, names in highlights if low < end and start < high for name in names.split()
        }
        parts.append(f'<mark class="{escape(" ".join(sorted(classes)))}">{html}</mark>' if classes else html)
    return mark_safe("".join(parts))
