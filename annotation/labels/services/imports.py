import json
import uuid
from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from annotation.corpora.models import Document, Sentence
from annotation.labels.models import Annotation, Curation, QueueItem
from annotation.labels.selectors import answers_current, curations_current
from annotation.labels.services.queue import queue_refresh
from annotation.labels.signals import curation_changed
from annotation.text.labels import Labels
from defreview.accounts.models import Contributor, Project
from defreview.accounts.services import project_lock
from defreview.errors import Refusal

# Changing it would make files that were imported before look new.
IMPORT_NAMESPACE = uuid.UUID("6f1d5c1e-2b0a-4c57-9a53-0d6a3f8e7b41")


def _imported(sentence: Sentence, contributor: Contributor, labels: Labels, curated: bool) -> Annotation:
    stored = labels.normalised().to_json()
    identity = json.dumps([sentence.pk, contributor.pk, curated, stored], sort_keys=True)
    return Annotation(
        client_id=uuid.uuid5(IMPORT_NAMESPACE, identity),
        sentence=sentence,
        contributor=contributor,
        labels=stored,
        source=Annotation.Source.IMPORT,
    )


@transaction.atomic
def labels_import(
    *, project: Project, contributor: Contributor, labelled: Sequence[tuple[Sentence, Labels]], curated: bool
) -> int:
    """Store one batch of one document's labels, and return how many were new.

    Labels that were imported before add nothing, even if people have changed them since. Curated ones
    displace earlier imports, and never what people curated here.
    """
    project_lock(project.pk)
    rows = {sentence.pk: _imported(sentence, contributor, labels, curated) for sentence, labels in labelled}
    if Sentence.objects.filter(pk__in=rows, retired_at__isnull=False).exists():
        raise Refusal("Someone split or joined a sentence during the import. Import the file again.")
    ids = [row.client_id for row in rows.values()]
    known = set(Annotation.objects.filter(client_id__in=ids).values_list("sentence", flat=True))
    earlier = {a.sentence_id: a for a in answers_current().filter(sentence__in=rows, contributor=contributor)}
    standing = list(curations_current().filter(sentence__in=rows).select_related("annotation"))
    methods = {curation.sentence_id: curation.method for curation in standing}
    if curated:
        # As in a project's own export: these labels count already, whoever gave them.
        known |= {c.sentence_id for c in standing if c.annotation.labels == rows[c.sentence_id].labels}

    def is_new(pk: int) -> bool:
        # A successor has inherited what its forerunner imported.
        same = pk in earlier and earlier[pk].labels == rows[pk].labels
        return pk not in known and not (same and (pk in methods or not curated))

    new = {pk: row for pk, row in rows.items() if is_new(pk)}
    if not new:
        return 0
    for pk in new.keys() & earlier.keys():
        new[pk].base_client_id = earlier[pk].client_id
    answers_current().filter(sentence__in=new, contributor=contributor).update(
        status=Annotation.Status.SUPERSEDED
    )
    Annotation.objects.bulk_create(new.values())

    imported = Curation.Method.IMPORTED
    winners = {pk: row for pk, row in new.items() if curated and methods.get(pk, imported) == imported}
    curations_current().filter(sentence__in=winners).update(ended_at=timezone.now())
    Curation.objects.bulk_create(
        Curation(project=project, sentence_id=pk, annotation=row, method=imported)
        for pk, row in winners.items()
    )
    if Document.objects.filter(pk=labelled[0][0].document_id, state=Document.State.READY).exists():
        queue_refresh(QueueItem.objects.filter(pk__in=new))
        if winners:
            curation_changed.send(Curation, project=project)
    return len(new)
