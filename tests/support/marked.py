"""Labelled sentences written as text: `A [term] is {its definition}`. The nth term has the nth definition."""

import re

from annotation.text.documents import Sentence
from annotation.text.labels import Labels, Link, Span
from annotation.text.tokenising import tokenise

BRACKETS = {"term": "[]", "definition": "{}"}


def labelled(marked_text):
    text, spans = "", []
    for part in re.split(r"(\[.*?\]|\{.*?\})", marked_text):
        label = next((label for label, pair in BRACKETS.items() if part[:1] + part[-1:] == pair), None)
        if label:
            part = part[1:-1]
            spans.append(Span(len(text), len(text) + len(part), label))
        text += part
    terms, definitions = ([n for n, span in enumerate(spans) if span.label == label] for label in BRACKETS)
    return Sentence(text, tokenise(text)), Labels(tuple(spans), tuple(map(Link, terms, definitions)))


def marked(sentence, labels):
    text = sentence.text
    for span in sorted(labels.spans, key=lambda span: -span.start):
        opening, closing = BRACKETS[span.label]
        text = text[: span.start] + opening + text[span.start : span.end] + closing + text[span.end :]
    return text
