"""Training a version from a project's labels, and storing it."""

import hashlib
from functools import partial

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from defreview.accounts.models import Project
from defreview.accounts.services import project_lock
from defreview.errors import Refusal
from defreview.jobs.child import in_child
from defreview.jobs.progress import Progress
from extraction.learning.examples import training_set
from extraction.learning.methods import TOO_LITTLE, method_of
from extraction.learning.models import ModelVersion
from extraction.learning.parsing import Syntax, pin_of, syntax_of
from extraction.learning.selection import Champion, train
from extraction.learning.selectors import live_version, log_position, usable_archive, versions_of
from extraction.learning.services import version_activate

SEED = 0
FILES_KEPT = 10


def version_fit(*, project: Project, name: str, syntax: Syntax, progress: Progress) -> ModelVersion:
    """Train and store a version, without making it live."""
    method = method_of(name)
    if name not in method.trained:
        raise Refusal(f"{name} needs no training. These do: {', '.join(method.trained)}.")
    read_at, position = timezone.now(), log_position(project, method.task)
    project.training_marks.update_or_create(task=method.task, defaults={"position": position})
    data = training_set(project, method.task, syntax, position, progress.part(0, 0.2))
    live = live_version(project, method.task)
    archive = live and usable_archive(live, syntax.key)
    champion = Champion(str(live), live.name, live.basis, archive) if live and archive else None

    fitting = progress.part(0.2, 1)
    trained = in_child(
        partial(train, name, data, champion, seed=SEED),
        lambda done: fitting.update(done, f"Training {name}"),
        TOO_LITTLE,
    )
    digest = hashlib.sha256(trained.archive).hexdigest()
    # The file is whole before any row names it.
    path = default_storage.save(
        f"{project.folder}/models/{name}-{digest[:16]}.zip", ContentFile(trained.archive)
    )
    try:
        with transaction.atomic():
            project_lock(project.pk)
            progress.confirm()
            last = versions_of(project, method.task).aggregate(last=Max("number"))["last"] or 0
            return project.model_versions.create(
                task=method.task,
                name=name,
                number=last + 1,
                labels_read_at=read_at,
                position=position,
                examples=len(data.items),
                parser=syntax.key,
                feature_version=method.feature_version,
                settings=trained.settings,
                seed=SEED,
                basis=trained.basis,
                score=trained.score,
                rival=trained.rival,
                rival_score=trained.rival_score,
                won=trained.won,
                file=path,
                sha256=digest,
            )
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
    for old in (
        versions_of(project, version.task).filter(name=name, is_live=False).exclude(file="")[FILES_KEPT:]
    ):
        old.file.delete()
    return version


def verdict(version: ModelVersion) -> str:
    where = "out of fold" if version.is_provisional else "on the held-out fifth"
    scores = f"F1 {version.score:.3f} {where}, against {version.rival_score:.3f} for {version.rival}"
    if version.won and version.score < version.rival_score:
        scores += ", a difference within chance"
    if version.is_live:
        return f"{version} is live{', provisionally' if version.is_provisional else ''}: {scores}."
    return f"{version} is kept but not live: {scores}."
