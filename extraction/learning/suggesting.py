"""Filling the screens: suggestions for sentences, and parses for the rest."""

from django.db.models import Exists, OuterRef

from annotation.corpora.selectors import sentences_in_use
from annotation.labels.models import Suggestion
from annotation.labels.selectors import queue_open, sentences_to_suggest, suggester_of
from annotation.labels.services import suggestions_store
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress
from extraction.learning.contexts import contexts_of
from extraction.learning.live import live_model
from extraction.learning.models import StoredParse, Task
from extraction.learning.parsing import SENTENCES_PER_BATCH, Syntax, parses_of
from extraction.terms import Example

# Small, so that whoever waits at the head of the queue has a suggestion at once.
FIRST_BATCH = 16


def sentences_suggest(*, project: Project, syntax: Syntax, progress: Progress) -> bool:
    """Refresh stale suggestions, the queue's next sentences first. False if there is more to do."""
    # Read before the model, so that a newer model can only make these suggestions look stale, never fresh.
    stamp = suggester_of(project).stamp
    waiting = queue_open(project)
    total, done = waiting.count(), waiting.filter(sentence__suggestion__stamp=stamp).count()
    with live_model(project, Task.TERMS, syntax) as (labeller, name, number):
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
