"""Short ways to fill a glossary, and to read it back."""

from annotation.corpora.selectors import sentences_of
from annotation.text.tokenising import tokenise
from defreview.jobs.progress import Progress
from extraction.reports.glossary.building import glossary_refresh
from extraction.reports.glossary.models import Entry
from extraction.reports.glossary.selectors import Listing
from tests.support.documents import add_lines


def line(marked, document, **keys):
    """A row from "A [ring] is {a set}." Every term is linked to every definition."""
    text, spans = "", []
    for sign in marked:
        if sign in "[{":
            spans.append({"start": len(text), "label": "term" if sign == "[" else "definition"})
        elif sign in "]}":
            spans[-1]["end"] = len(text)
        else:
            text += sign
    places = {
        label: [i for i, s in enumerate(spans) if s["label"] == label] for label in ("term", "definition")
    }
    links = [{"term": term, "definition": each} for term in places["term"] for each in places["definition"]]
    labels = {"spans": spans, "links": links} if spans else {}
    return {"document": document, "text": text, "tokens": tokenise(text), **labels, **keys}


def add_marked(project, document, *marked, **keys):
    """A document of curated sentences, or with `origin="model"` of suggestions. Returns its sentences."""
    return list(sentences_of(add_lines(project, *(line(each, document, **keys) for each in marked))[0]))


def listed(project, **listing):
    """The stored glossary: each entry's definitions, the best first."""
    articles = Listing(project, **listing).articles()
    return {str(each.entry): [definition.pair.text for definition in each.definitions] for each in articles}


def rebuilt(project, **listing):
    glossary_refresh(project=project, progress=Progress())
    return listed(project, **listing)


def entry(project, name):
    return Entry.objects.filter(project=project, name=name, pairs__isnull=False).distinct().get()
