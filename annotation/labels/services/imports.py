from collections.abc import Sequence
from itertools import islice
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from annotation.corpora.inserting import columns_insert, neighbours, rows_insert
from annotation.corpora.models import Document, Sentence
from annotation.corpora.services import batches
from annotation.labels.models import Annotation, Curation
from annotation.labels.selectors import curations_current
from annotation.labels.services.settling import curations_settle, decisions_contest
from annotation.labels.services.states import sentences_refresh
from annotation.labels.signals import curation_changed
from annotation.text.labels import Labels
from defreview.accounts.models import Contributor, Project
from defreview.accounts.services import project_lock
from defreview.errors import Refusal

Status = Annotation.Status


def _imported(sentence: Sentence, contributor: Contributor, labels: Labels) -> Annotation:
    return Annotation(
        sentence_id=sentence.pk,
        contributor_id=contributor.pk,
        labels=labels.normalised().to_json(),
        source=Annotation.Source.IMPORT,
    )


def _curation(project: Project, sentence: int, annotation: int) -> Curation:
    return Curation(
        project_id=project.pk, sentence_id=sentence, annotation_id=annotation, method=Curation.Method.IMPORTED
    )


def _is_made_here(curation: Curation) -> bool:
    if curation.is_firm:
        return curation.method == Curation.Method.DECIDED
    return curation.annotation.contributor.user_id is not None


@transaction.atomic
def labels_import_first(
    *, project: Project, contributor: Contributor, labelled: Sequence[tuple[Sentence, Labels]], curated: bool
) -> None:
    """For sentences without labels, in a document that is still hidden. Its appearing settles the queue."""
    sentences = [sentence.pk for sentence, _ in labelled]
    annotations = columns_insert(
        Annotation(contributor=contributor, source=Annotation.Source.IMPORT),
        client_id=[UUID(int=number, version=4) for number in islice(neighbours(bits=128), len(labelled))],
        sentence_id=sentences,
        labels=[labels.normalised().to_json() for _, labels in labelled],
    )
    if curated:
        curation = Curation(project=project, method=Curation.Method.IMPORTED)
        columns_insert(curation, sentence_id=sentences, annotation_id=annotations)


@transaction.atomic
def labels_import(
    *, project: Project, contributor: Contributor, labelled: Sequence[tuple[Sentence, Labels]], curated: bool
) -> int:
    """Store one batch of one document's labels, and return how many were new.

    The contributor's last labels again add nothing, even if people have changed them since. Curated ones
    displace earlier imports, and never what people curated here. Answers count like anybody's.
    """
    project_lock(project.pk)
    rows = {sentence.pk: _imported(sentence, contributor, labels) for sentence, labels in labelled}
    if Sentence.objects.filter(pk__in=rows, retired_at__isnull=False).exists():
        raise Refusal("Someone split or joined a sentence during the import. Import the file again.")
    own = Annotation.objects.filter(sentence__in=rows, contributor=contributor).order_by("pk")
    latest = {row.sentence_id: row for row in own.filter(status__in=(Status.CURRENT, Status.REJECTED))}
    earlier = {pk: row for pk, row in latest.items() if row.status == Status.CURRENT}
    curations = curations_current().filter(sentence__in=rows).select_related("annotation__contributor")
    standing = {row.sentence_id: row for row in curations}
    # Labels that a person curated here stay, and the file's are then one more answer.
    kept = {pk for pk, row in standing.items() if _is_made_here(row)}

    def is_new(pk: int) -> bool:
        # As in a project's own export: these labels count already, whoever gave them.
        if curated and pk in standing and standing[pk].annotation.labels == rows[pk].labels:
            return False
        if pk not in latest or latest[pk].labels != rows[pk].labels:
            return True
        # The same again can still displace another file's labels, but not what people have ruled.
        return curated and pk in earlier and pk not in kept

    new = {pk: row for pk, row in rows.items() if is_new(pk)}
    if not new:
        return 0
    winners = {pk: row for pk, row in new.items() if curated and pk not in kept}
    for pk, row in new.items():
        row.extra = curated and pk in kept
        row.base_client_id = earlier[pk].client_id if pk in earlier else None
    Annotation.objects.filter(
        sentence__in=new,
        contributor=contributor,
        status__in=(Status.CURRENT, Status.PARTIAL),
    ).update(status=Status.SUPERSEDED)
    rows_insert(list(new.values()))

    curations_current().filter(sentence__in=winners).update(ended_at=timezone.now())
    rows_insert([_curation(project, pk, row.pk) for pk, row in winners.items()])
    if curated:
        sentences_refresh(winners)
        has_changed = bool(winners)
    else:
        decisions_contest([row for pk, row in new.items() if pk in earlier])
        has_changed = curations_settle(project, new.keys())
    in_use = Document.objects.filter(pk=labelled[0][0].document_id, state=Document.State.READY)
    if has_changed and in_use.exists():
        curation_changed.send(Curation, project=project)
    return len(new)


@transaction.atomic
def labels_withdraw(
    *, project: Project, annotations: Sequence[int], superseded: Sequence[int], displaced: Sequence[int]
) -> None:
    """Delete imported annotations, and bring back the answers and imported curations that they displaced."""
    project_lock(project.pk)
    sentences: set[int] = set()
    for some in batches(annotations):
        gone = Annotation.objects.filter(pk__in=some)
        sentences.update(gone.values_list("sentence", flat=True))
        gone.delete()
    for some in batches(superseded):
        Annotation.objects.filter(pk__in=some).update(status=Status.CURRENT)
    for some in batches(displaced):
        ended = Curation.objects.filter(pk__in=some, method=Curation.Method.IMPORTED)
        # New rows, since the log tells models what has changed.
        rows_insert([_curation(project, *ids) for ids in ended.values_list("sentence", "annotation")])
    for some in batches(sorted(sentences)):
        curations_settle(project, some)
    if sentences:
        curation_changed.send(Curation, project=project)
