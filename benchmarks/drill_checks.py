"""What must hold after the drill. Each check yields its complaints, and has a way to make it complain."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, F
from drill_clients import SENTENCES_PER_FILE, Acknowledged

from annotation.labels.models import Annotation, Suggestion
from annotation.labels.selectors import queue_open, suggester_of
from annotation.text import Sentence, tokenise
from defreview.accounts.models import Project
from defreview.jobs.models import Chunk, Job
from extraction.learning.models import ModelVersion
from extraction.learning.selectors import live_version, opened
from extraction.terms import Example

TRIAL = "Here ring ~ any closed set."


@dataclass
class Witness:
    """What the people were told, and what was seen while they worked."""

    project: Project
    saves: list[Acknowledged] = field(default_factory=list)
    imports: list[list[str]] = field(default_factory=list)
    replies: Counter[int] = field(default_factory=Counter)
    # By version, what was wrong with it when it was first seen to have gone live.
    models: dict[int, str] = field(default_factory=dict)

    def watch_models(self) -> None:
        for version in self.project.model_versions.exclude(live_since=None).exclude(pk__in=self.models):
            self.models[version.pk] = _fault_of(version)


def _fault_of(version: ModelVersion) -> str:
    with version.file.open("rb") as file:
        archive = file.read()
    if hashlib.sha256(archive).hexdigest() != version.sha256:
        return f"{version} went live with a file that does not match its checksum"
    with opened(version, archive) as model:
        [found] = model.predict([Example(Sentence(TRIAL, tuple(tokenise(TRIAL))), None)])
    return "" if found.labels.has_pair else f"{version} went live, and misses a plain definition"


def saves(seen: Witness) -> Iterator[str]:
    rows = Annotation.objects.filter(source=Annotation.Source.EDITOR)
    columns = rows.values_list("client_id", "sentence", "contributor__user__username", "labels")
    stored = Counter(
        Acknowledged(str(id), pk, name, len(labels["spans"])) for id, pk, name, labels in columns
    )
    yield from (f"lost: {save}" for save in Counter(seen.saves) - stored)
    yield from (f"stored but never acknowledged: {save}" for save in stored - Counter(seen.saves))
    for sentence, count in Counter(save.sentence for save in stored.elements()).items():
        if count > 1:
            yield f"sentence {sentence} has {count} answers"
    for sentence in rows.filter(sentence__curations=None).values_list("sentence", flat=True):
        yield f"sentence {sentence} has its answer, but no curated labels"


def replies(seen: Witness) -> Iterator[str]:
    """A page's outbox waits out a 503 or silence, but gives up on anything else."""
    for status, count in seen.replies.items():
        if status not in (0, 200, 202, 503):
            yield f"{count} replies had status {status}"


def jobs(seen: Witness) -> Iterator[str]:
    for job in Job.objects.exclude(status=Job.Status.DONE):
        yield f"“{job.title}” is {job.status}: {job.message}"
    yield from (f"left over: {chunk}" for chunk in Chunk.objects.all())


def imports(seen: Witness) -> Iterator[str]:
    documents = seen.project.documents.annotate(size=Count("sentences")).order_by("pk")
    for titles in seen.imports:
        stored = list(documents.filter(title__in=titles).values_list("title", "state", "size"))
        if stored != [(title, "ready", SENTENCES_PER_FILE) for title in titles]:
            yield f"an import's documents are not each there once, whole and in order: {stored}"


def suggestions(seen: Witness) -> Iterator[str]:
    live, stamp = live_version(seen.project, "terms"), suggester_of(seen.project).stamp
    fresh = {"sentence__suggestion__stamp": stamp, "sentence__suggestion__version": live and live.number}
    if stale := queue_open(seen.project).count() - queue_open(seen.project).filter(**fresh).count():
        yield f"{stale} open sentences lack a suggestion of {live}"


def models(seen: Witness) -> Iterator[str]:
    seen.watch_models()
    yield from filter(None, seen.models.values())


def _cut_the_live_model(seen: Witness) -> None:
    live = seen.project.model_versions.get(is_live=True)
    with live.file.open("rb") as file:
        half = default_storage.save("half.zip", ContentFile(file.read(live.file.size // 2)))
    ModelVersion.objects.filter(pk=live.pk).update(file=half)
    del seen.models[live.pk]


def _store_a_save_again(seen: Witness) -> None:
    first = Annotation.objects.get(client_id=seen.saves[0].id)
    Annotation.objects.create(
        sentence=first.sentence, contributor=first.contributor, labels=first.labels, status="superseded"
    )


Check = Callable[[Witness], Iterator[str]]
SPOILERS: list[tuple[Check, Callable[[Witness], object]]] = [
    (saves, lambda seen: Annotation.objects.filter(client_id=seen.saves[0].id).delete()),
    (saves, _store_a_save_again),
    (replies, lambda seen: seen.replies.update([500])),
    (jobs, lambda seen: Job.objects.filter(pk=Job.objects.latest("pk").pk).update(status="running")),
    (imports, lambda seen: seen.project.documents.filter(title=seen.imports[0][0]).update(state="importing")),
    (suggestions, lambda seen: Suggestion.objects.update(stamp=F("stamp") - 1)),
    (models, _cut_the_live_model),
]


def complaints_about(seen: Witness) -> list[str]:
    """Where a check finds nothing, its data is then spoilt, to see that it would have."""
    found = {check: list(check(seen)) for check, _ in SPOILERS}
    complaints = [f"{check.__name__}: {each}" for check, own in found.items() for each in own]
    for check, spoil in SPOILERS:
        if not found[check]:
            with transaction.atomic():
                spoil(seen)
                if not any(check(seen)):
                    complaints.append(f"{check.__name__}: the check passes on spoilt data too")
                transaction.set_rollback(True)
    return complaints
