"""Filling the screens: suggestions for sentences, candidates for identifiers, parses for the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Exists, F, OuterRef

from annotation.corpora.selectors import documents_in_use, read_steadily, sentences_in_use
from annotation.gold.services import candidates_replace
from annotation.labels.models import Suggestion
from annotation.labels.selectors import queue_open, sentences_to_suggest, suggester_of
from annotation.labels.services import suggestions_store
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress
from extraction.identifiers import Article
from extraction.learning.contexts import contexts_of
from extraction.learning.methods import METHODS
from extraction.learning.models import Linked, StoredParse, Task
from extraction.learning.parsing import NO_SYNTAX, SENTENCES_PER_BATCH, Syntax, parses_of
from extraction.learning.selectors import live_version, opened, usable_archive
from extraction.learning.services import training_enqueue, version_activate
from extraction.terms import Example

# Small, so that whoever waits at the head of the queue has a suggestion at once.
FIRST_BATCH = 16


@contextmanager
def _live_model(project: Project, task: str, syntax: Syntax) -> Iterator[tuple[Any, str, int]]:
    """The model, its name and its version. One that cannot be used steps down, and is retrained."""
    version = None if syntax is NO_SYNTAX else live_version(project, task)
    if version and (archive := usable_archive(version, syntax.key)):
        with opened(version, archive) as model:
            yield model, version.name, version.number
        return
    if version:
        version_activate(project=project, task=task, version=None)
        training_enqueue(project=project, task=task, name=version.name)
    method = METHODS[task]
    yield method.make(method.baseline, 0), method.baseline, 0


def sentences_suggest(*, project: Project, syntax: Syntax, progress: Progress) -> bool:
    """Refresh stale suggestions, the queue's next sentences first. False if there is more to do."""
    # Read before the model, so that a newer model can only make these suggestions look stale, never fresh.
    stamp = suggester_of(project).stamp
    waiting = queue_open(project)
    total, done = waiting.count(), waiting.filter(sentence__suggestion__stamp=stamp).count()
    with _live_model(project, Task.TERMS, syntax) as (labeller, name, number):
        size = FIRST_BATCH
        while sentences := sentences_to_suggest(project, stamp=stamp, limit=size):
            progress.update(done / max(total, done + 1), f"{done:,} of {total:,} sentences, with {name}")
            parses = parses_of(sentences, syntax, Progress())
            # The rules read no context, and the first suggestions should not wait for one.
            contexts = contexts_of(sentences) if number else [None] * len(sentences)
            examples = [
                Example(row.pure(), parse, context=context)
                for row, parse, context in zip(sentences, parses, contexts, strict=True)
            ]
            suggestions_store(
                [
                    Suggestion(
                        sentence=row,
                        labels=found.labels.to_json(),
                        # The rules' confidences are set, not measured, so nobody is shown them.
                        confidence=found.confidence if number else None,
                        model=name,
                        version=number,
                        stamp=stamp,
                    )
                    for row, found in zip(sentences, labeller.predict(examples), strict=True)
                ]
            )
            if progress.should_make_way or suggester_of(project).stamp != stamp:
                return False
            done, size = done + len(sentences), 2 * SENTENCES_PER_BATCH
    return True


def documents_link(*, project: Project, syntax: Syntax, progress: Progress) -> bool:
    """Refresh stale identifier candidates. False if there is more to do."""
    with _live_model(project, Task.IDENTIFIERS, syntax) as (linker, name, number):
        made_by = f"{name} v{number}, features {METHODS[Task.IDENTIFIERS].feature_version}, {syntax.key}"
        documents = documents_in_use(project)
        stale = list(
            documents.exclude(
                pk__in=documents.filter(linked__revision=F("revision"), linked__made_by=made_by)
            )
        )
        total = documents.count()
        for done, document in enumerate(stale, start=total - len(stale)):
            progress.update(done / total, f"{done:,} of {total:,} documents, with {name}")
            if not document.collection or document.formulae.exists():
                text, pure = read_steadily(document, lambda text: (text, text.pure))
                parses = parses_of(text.sentences, syntax, progress.part(done / total, (done + 1) / total))
                candidates = linker.predict(Article(pure, tuple(parses))) if parses else []
                if not documents.filter(pk=document.pk).exists():
                    continue
                candidates_replace(text=text, candidates=candidates, model=name, version=number)
            Linked.objects.update_or_create(
                document=document, defaults={"revision": document.revision, "made_by": made_by}
            )
            if progress.should_make_way:
                return False
    return True


def sentences_parse(*, project: Project, syntax: Syntax, progress: Progress) -> bool:
    """Parse whatever has no parse yet. False if there is more to do."""
    if syntax.parser is None:
        return True
    sentences = sentences_in_use(project).order_by("pk")
    unparsed = sentences.filter(
        ~Exists(StoredParse.objects.filter(sentence=OuterRef("pk"), parser=syntax.key))
    )
    total, last = sentences.count(), 0
    done = total - unparsed.count()
    while batch := list(unparsed.filter(pk__gt=last)[:SENTENCES_PER_BATCH]):
        progress.update(done / max(total, done + 1), f"{done:,} of {total:,} sentences")
        parses_of(batch, syntax, Progress())
        if progress.should_make_way:
            return False
        done, last = done + len(batch), batch[-1].pk
    return True
