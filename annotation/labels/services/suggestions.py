"""What models hand to the screens. Nothing here touches a person's labels."""

from collections.abc import Collection, Mapping, Sequence

from django.db import transaction

from annotation.corpora.models import Document, Sentence
from annotation.corpora.services import batches
from annotation.corpora.signals import document_changed
from annotation.labels.models import Phrases, Suggester, Suggestion
from annotation.labels.selectors import sentences_to_suggest, suggester_of
from annotation.text.documents import Range
from defreview.accounts.models import Project
from defreview.accounts.services import project_lock


def _still_there(sentences: Collection[int]) -> set[int]:
    rows = Sentence.objects.filter(pk__in=sentences, project__deleted_at=None)
    return set(rows.exclude(document__state=Document.State.DELETING).values_list("pk", flat=True))


def suggestions_store(suggestions: Sequence[Suggestion]) -> None:
    for batch in batches(suggestions):
        with transaction.atomic():
            there = _still_there([suggestion.sentence_id for suggestion in batch])
            Suggestion.objects.bulk_create(
                [suggestion for suggestion in batch if suggestion.sentence_id in there],
                update_conflicts=True,
                unique_fields=["sentence"],
                update_fields=["labels", "confidence", "model", "version", "stamp"],
            )


def suggestions_request(project: Project) -> None:
    """Wake the models, which serve the whole queue, if a reopened sentence lacks a fresh suggestion."""
    for sentence in sentences_to_suggest(project, stamp=suggester_of(project).stamp, limit=1):
        document_changed.send(Document, document=sentence.document)


def phrases_store(phrases: Mapping[int, Sequence[Range]]) -> None:
    """Ranges of token indices, by sentence."""
    for batch in batches(sorted(phrases)):
        with transaction.atomic():
            Phrases.objects.bulk_create(
                [Phrases(sentence_id=pk, ranges=list(phrases[pk])) for pk in sorted(_still_there(batch))],
                update_conflicts=True,
                unique_fields=["sentence"],
                update_fields=["ranges"],
            )


@transaction.atomic
def suggester_set(*, project: Project, model: str, version: int) -> Suggester:
    """Make the suggestions so far stale; a trained model (version above 0) outdates imported ones too."""
    project_lock(project.pk)
    suggester = Suggester.objects.get_or_create(project=project)[0]
    suggester.model, suggester.version = model, version
    suggester.stamp += 1
    suggester.save()
    if version > 0:
        Suggestion.objects.filter(sentence__project=project, stamp=None).update(stamp=0)
    return suggester
