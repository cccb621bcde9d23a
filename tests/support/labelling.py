"""Short ways to label sentences in tests, and to read back what is stored."""

import json
import uuid

from django.urls import reverse

from annotation.corpora.selectors import sentences_of
from annotation.labels.models import Annotation, Suggestion
from annotation.labels.selectors import curations_in_use
from annotation.labels.services import Save, answer_save, suggestions_store
from annotation.text.labels import Labels, Link, Span
from annotation.text.tokenising import tokenise
from tests.support.documents import add_lines

RING = "A ring is a set with two operations."
FIELD = "A field is a commutative ring."
THANKS = "We thank the referees."


def add_sentences(project, *texts, paragraphs=None):
    """One document of just these sentences, in one paragraph unless `paragraphs` numbers them."""
    rows = [
        {"document": "Rings", "text": text, "tokens": tokenise(text), "paragraph": paragraph}
        for text, paragraph in zip(texts, paragraphs or [0] * len(texts), strict=True)
    ]
    return list(sentences_of(add_lines(project, *rows)[0]))


def marked(sentence, term=None, definition=None):
    """Labels over the last place of each phrase, linked if there are both."""
    spans = [
        Span(start := sentence.text.rindex(words), start + len(words), label)
        for label, words in (("term", term), ("definition", definition))
        if words
    ]
    return Labels(tuple(spans), (Link(0, 1),) if len(spans) == 2 else ()).normalised()


def save(sentence, user, term=None, definition=None, *, base=None, **fields):
    sent = Save(marked(sentence, term, definition), base=base and base.client_id, **fields)
    return answer_save(sentence=sentence, contributor=user.contributor, save=sent)


def suggest(sentence, term=None, definition=None, *, version=0, stamp=1):
    labels = marked(sentence, term, definition).to_json()
    model = "crf" if version else "rules"
    suggestions_store(
        [
            Suggestion(
                sentence=sentence, labels=labels, confidence=0.91, model=model, version=version, stamp=stamp
            )
        ]
    )


def words_of(annotation):
    """Its spans, as "term: ring"."""
    labels = Labels.from_json(annotation.labels)
    return [f"{span.label}: {span.text_in(annotation.sentence.text)}" for span in labels.spans]


def training_data(project):
    return {row.sentence.text: words_of(row.annotation) for row in curations_in_use(project)}


def revisions(status, **filters):
    return [words_of(row) for row in Annotation.objects.filter(status=status, **filters).order_by("pk")]


def post_json(client, address, body):
    data = body if isinstance(body, str | bytes) else json.dumps(body)
    return client.post(address, data, content_type="application/json", headers={"Accept": "application/json"})


def send(client, user, kind, sentence, /, **fields):
    """What an outbox would send."""
    body = {"id": str(uuid.uuid4()), "user": str(user.key), "guidelines_version": 0, **fields}
    return post_json(client, reverse(f"labels:{kind}", args=[sentence.project.slug, sentence.pk]), body)


def wire(*spans, links=()):
    """Spans given as label, first token and end."""
    return {"spans": [{"label": label, "pieces": [tokens]} for label, *tokens in spans], "links": list(links)}
