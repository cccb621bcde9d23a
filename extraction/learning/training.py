"""Training a version from a project's labels, and storing it."""

import hashlib
from functools import partial
from io import BytesIO
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from defreview.accounts.models import Project
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from defreview.jobs.child import in_child
from defreview.jobs.files import file_store
from defreview.jobs.progress import Progress
from extraction.learning.borrowing import warmed
from extraction.learning.examples import training_set
from extraction.learning.methods import SLOW_MODELS, TOO_LITTLE, method_of
from extraction.learning.models import ModelVersion, Task
from extraction.learning.parsing import Syntax, pin_of, syntax_of
from extraction.learning.selection import Champion, judge, train
from extraction.learning.selectors import live_version, log_position, usable_archive, versions_of
from extraction.learning.services import stand_ins, version_activate

SEED = 0
FILES_KEPT = 10
# An encoder's file is some hundred times a CRF's.
LARGE_FILES_KEPT = 2


def _champion(live: ModelVersion | None, syntax: Syntax) -> Champion | None:
    archive = live and usable_archive(live, syntax.key)
    return Champion(str(live), live.name, live.basis, live.score, archive) if live and archive else None


def version_fit(*, project: Project, name: str, syntax: Syntax, progress: Progress) -> ModelVersion:
    """Train and store a version, without making it live."""
    method = method_of(name)
    if name not in method.trained:
        raise Refusal(f"{name} needs no training. These do: {', '.join(method.trained)}.")
    read_at, position = timezone.now(), log_position(project, method.task)
    if name not in SLOW_MODELS:
        project.training_marks.update_or_create(task=method.task, defaults={"position": position})
    data = training_set(project, method.task, syntax, position, progress.part(0, 0.1))
    own = len(data.items)
    if method.task == Task.TERMS:
        data = warmed(project, data, syntax, progress.part(0.1, 0.15))

    def report(done: float) -> None:
        progress.part(0.15, 1).update(done, f"Training {name}")

    live = live_version(project, method.task)
    trained = in_child(partial(train, name, data, _champion(live, syntax), seed=SEED), report, TOO_LITTLE)
    entry, verdict = trained.entry, trained.verdict
    if (latest := live_version(project, method.task)) != live:
        # Quick versions go live while a slow one trains.
        again = partial(judge, entry, data, _champion(latest, syntax), seed=SEED)
        verdict = in_child(again, lambda done: report(1))
    return version_store(
        project=project,
        archive=trained.archive,
        progress=progress,
        task=method.task,
        name=name,
        labels_read_at=read_at,
        position=position,
        examples=own,
        parser=syntax.key,
        feature_version=method.feature_version,
        settings=trained.settings,
        seed=SEED,
        basis=entry.basis,
        score=entry.score,
        rival=verdict.rival,
        rival_score=verdict.rival_score,
        won=verdict.won,
    )


def version_store(*, project: Project, archive: bytes, progress: Progress, **fields: Any) -> ModelVersion:
    digest = hashlib.sha256(archive).hexdigest()
    # The file is whole before any row names it.
    path = file_store(f"{project.folder}/models/{fields['name']}-", BytesIO(archive), ".zip")
    try:
        with default_storage.open(path) as stored:
            if stored.read() != archive:
                raise Refusal("The model's file was not stored whole. Check the disk, and train again.")
        with transaction.atomic():
            project_lock(project.pk)
            progress.confirm()
            last = versions_of(project, fields["task"]).aggregate(last=Max("number"))["last"] or 0
            return project.model_versions.create(number=last + 1, file=path, sha256=digest, **fields)
    except BaseException:
        default_storage.delete(path)
        raise


def model_train(*, project: Project, name: str, progress: Progress) -> ModelVersion:
    """Train a version, which goes live if it won."""
    syntax = syntax_of(project, progress)
    version = version_fit(project=project, name=name, syntax=syntax, progress=progress)
    with transaction.atomic():
        project_lock(project.pk)
        pin = pin_of(project)
        if version.won and pin and pin.name == syntax.choice.name:
            version_activate(project=project, task=version.task, version=version)
    stored = versions_of(project, version.task).filter(name=name, is_live=False).exclude(file="")
    stand_in = stand_ins(project, version.task).first()
    for old in stored[LARGE_FILES_KEPT if name in SLOW_MODELS else FILES_KEPT :]:
        if old != stand_in:
            old.file.delete()
    return version


def verdict(version: ModelVersion) -> str:
    where = "out of fold" if version.is_provisional else "on the held-out fifth"
    where = "on the borrowed labels" if version.is_borrowed else where
    scores = f"F1 {version.score:.3f} {where}, against {version.rival_score:.3f} for {version.rival}"
    if version.won and version.score < version.rival_score:
        scores += ", a difference within chance"
    if version.is_live:
        return f"{version} is live{', provisionally' if version.is_provisional else ''}: {scores}."
    return f"{version} is kept but not live: {scores}."
