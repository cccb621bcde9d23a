from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Q, QuerySet

from annotation.corpora.models import Document, Formula
from annotation.corpora.selectors import documents_in_use
from annotation.gold.models import CandidateList
from annotation.text.meanings import Candidate
from defreview.accounts.models import Project
from extraction.identifiers import namespaces
from extraction.identifiers.namespace_discovery import categories_in
from extraction.identifiers.namespace_names import Subject
from extraction.learning.namespaces.models import Classification, Namespace


def namespaces_of(project: Project) -> QuerySet[Any]:
    """With the number of their documents that are in use, as `size`."""
    size = Count("documents", filter=Q(documents__state=Document.State.READY))
    return Namespace.objects.filter(survey__project=project).annotate(size=size).order_by("pk")


def homes_in(project: Project, origin: str = "") -> dict[int, list[int]]:
    """The namespaces of each document that has one, in the order in which they lend."""
    rows = Namespace.objects.filter(survey__project=project, documents__isnull=False)
    rows = rows.filter(survey__origin=origin) if origin else rows
    homes = defaultdict(list)
    for document, namespace in rows.order_by("survey__origin", "pk").values_list("documents", "pk"):
        homes[document].append(namespace)
    return dict(homes)


def namespaces_numbered(numbers: Sequence[int]) -> list[namespaces.Namespace]:
    """Without those that have been replaced meanwhile."""
    rows = Namespace.objects.in_bulk(numbers)
    return [rows[number].pure() for number in numbers if number in rows]


def subjects_of(project: Project) -> list[Subject]:
    stored = Classification.objects.filter(project=project).first()
    return [Subject(code, name, tuple(topics)) for code, name, topics in stored.subjects] if stored else []


def notations_of(project: Project) -> tuple[dict[int, namespaces.Notation], str]:
    """By document, from the stored candidates; and the name of the model that made them."""
    documents = documents_in_use(project).filter(collection=False)
    identifiers: dict[int, set[str]] = defaultdict(set)
    for document, listed in Formula.objects.filter(document__in=documents).values_list(
        "document", "identifiers"
    ):
        identifiers[document].update(listed)
    answers: dict[int, list[Candidate]] = defaultdict(list)
    models = set()
    for row in CandidateList.objects.filter(document__in=documents).order_by("document", "pk").iterator():
        models.add(f"{row.model} v{row.version}" if row.version else row.model)
        answers[row.document_id] += [
            Candidate(
                row.identifier,
                offer["definiens"],
                offer["score"],
                link=offer["link"],
                inferred_from=offer.get("inferred_from", ""),
            )
            for offer in row.offers
            if offer["answer"]
        ]
    notations = {
        pk: namespaces.Notation(tuple(identifiers[pk]), tuple(answers[pk]), categories_in(metadata))
        for pk, metadata in documents.values_list("pk", "metadata")
    }
    return notations, ", ".join(sorted(models))
