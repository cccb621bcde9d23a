"""Filling the screens: suggestions for sentences, and parses for the rest. Workers share both."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotation.corpora.models import Sentence
from annotation.corpora.selectors import sentences_in_use
from annotation.corpora.services import batches
from annotation.labels.models import QueueItem, Suggestion
from annotation.labels.selectors import claims_live, queue_open, suggester_of
from annotation.labels.services import suggestions_store
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress, Stopped
from defreview.jobs.sharing import Share, Work
from extraction.learning.contexts import contexts_of
from extraction.learning.live import live_model
from extraction.learning.models import StoredParse, Task
from extraction.learning.parsing import Syntax, parses_of
from extraction.learning.thresholds import predictions_for
from extraction.terms import Example

# Small, so that whoever waits at the head of the queue has a suggestion at once.
FIRST_CHUNK = 16
SENTENCES_PER_CHUNK = 200
# So many at the start of the document order are looked at again for each chunk: they may have been reopened.
FRONT = 100


def sentences_suggest(*, project: Project, syntax: Syntax, share: Share) -> bool:
    """Refresh stale suggestions, the queue's next sentences first. False if there is more to do."""
    # Read before the model, so that a newer model can only make these suggestions look stale, never fresh.
    stamp = suggester_of(project).stamp
    total = queue_open(project).count()
    with live_model(project, Task.TERMS, syntax, may_replace=share.is_owner) as (labeller, name, number):
        for work in share.chunks(partial(_stale_next, project, stamp)):
            _report(share, work["done"], total, f", with {name}")
            sentences = _sentences(work["sentences"])
            parses = parses_of(sentences, syntax, Progress())
            # The rules read no context, and the first suggestions should not wait for one.
            contexts = contexts_of(sentences) if number else [None] * len(sentences)
            examples = [
                Example(row.pure(), parse, context=context)
                for row, parse, context in zip(sentences, parses, contexts, strict=True)
            ]
            suggestions = [
                Suggestion(
                    sentence_id=row.pk,
                    labels=found.labels.to_json(),
                    # The rules' confidences are set, not measured, so nobody is shown them.
                    confidence=found.confidence if number else None,
                    model=name,
                    version=number,
                    stamp=stamp,
                )
                for row, found in zip(sentences, predictions_for(project, labeller, examples), strict=True)
            ]
            with transaction.atomic():
                share.finish()
                suggestions_store(suggestions)
            if share.should_make_way or suggester_of(project).stamp != stamp:
                return False
    return suggester_of(project).stamp == stamp


def _stale_next(project: Project, stamp: int, last: Work | None, in_hand: list[Work]) -> Work | None:
    """It goes on in document order `after` the last chunk, so that each costs the same in a long queue."""
    if last and last["stamp"] > stamp:
        # Another worker has a newer model, so this one must begin again.
        raise Stopped
    last = last if last and last["stamp"] == stamp else None
    size, after = (SENTENCES_PER_CHUNK, last["after"]) if last else (FIRST_CHUNK, None)
    taken = {pk for work in in_hand for pk in work["sentences"]}
    is_stale = Q(sentence__suggestion=None) | Q(sentence__suggestion__stamp__lt=stamp)
    stale, limit = queue_open(project).filter(is_stale), size + len(taken)

    placed = list(stale.filter(priority__lt=0).values_list("pk", flat=True)[:limit])
    held = list(claims_live().order_by("pk").values_list("sentence", flat=True))
    front = list(queue_open(project).filter(priority=0).values_list("pk", flat=True)[:FRONT])
    urgent = _stale_among([*held, *placed, *front], project, stamp)
    chosen = dict.fromkeys([pk for pk in urgent if pk not in taken][:size])

    following = stale.filter(priority=0)
    if after:
        following = following.filter(document__gte=after[0]).exclude(document=after[0], start__lte=after[1])
    for pk, *place in following.values_list("pk", "document", "start")[:limit] if len(chosen) < size else ():
        if pk not in taken and len(chosen) < size:
            chosen[pk], after = None, place
    if not chosen and last:
        # Whatever has turned stale further up meanwhile.
        missed = stale.values_list("pk", flat=True)[:limit]
        chosen, after = dict.fromkeys([pk for pk in missed if pk not in taken][:size]), None
    if not chosen:
        return None
    if last:
        done = last["done"] + len(last["sentences"])
    else:
        done = queue_open(project).filter(sentence__suggestion__stamp=stamp).count()
    return {"stamp": stamp, "sentences": list(chosen), "after": after, "done": done}


def _stale_among(sentences: Sequence[int], project: Project, stamp: int) -> list[int]:
    """Those that are open in the project and lack a fresh suggestion, in the order given."""
    # By id alone: SQLite would walk the project's whole queue, and PostgreSQL plans a join badly
    # while the suggestions outgrow its statistics.
    items = QueueItem.objects.values_list("pk", "project", "is_open")
    fresh = Suggestion.objects.filter(Q(stamp=None) | Q(stamp__gte=stamp)).values_list("pk", flat=True)
    stale: set[int] = set()
    for some in batches(sentences):
        waiting = {pk for pk, owner, is_open in items.filter(pk__in=some) if is_open and owner == project.pk}
        stale |= waiting.difference(fresh.filter(pk__in=some))
    return [pk for pk in dict.fromkeys(sentences) if pk in stale]


def sentences_parse(*, project: Project, syntax: Syntax, share: Share) -> bool:
    """Parse whatever has no parse yet. False if there is more to do."""
    if syntax.parser is None:
        return True
    sentences = sentences_in_use(project).order_by("pk")
    unparsed = sentences.filter(
        ~Exists(StoredParse.objects.filter(sentence=OuterRef("pk"), parser=syntax.key))
    ).values_list("pk", flat=True)
    total = sentences.count()

    def cut(last: Work | None, in_hand: list[Work]) -> Work | None:
        if last and last["parser"] != syntax.key:
            if not share.is_owner:
                return None
            # It was changed or upgraded since the job's last turn.
            last = None
        taken = {pk for work in in_hand for pk in work["sentences"]}
        # Last from the start again: a document may have come into use behind the last chunk.
        for after in (last["sentences"][-1], 0) if last else (0,):
            following = unparsed.filter(pk__gt=after)[: SENTENCES_PER_CHUNK + len(taken)]
            if chosen := [pk for pk in following if pk not in taken][:SENTENCES_PER_CHUNK]:
                done = last["done"] + len(last["sentences"]) if last else total - unparsed.count()
                return {"parser": syntax.key, "sentences": chosen, "done": done}
        return None

    for work in share.chunks(cut):
        _report(share, work["done"], total)
        parses_of(_sentences(work["sentences"]), syntax, Progress())
        share.finish()
        if share.should_make_way:
            return False
    return True


def _report(share: Share, done: int, total: int, how: str = "") -> None:
    # Each chunk says how many came before it, so whoever cut the last one knows best.
    total = max(total, done + 1)
    share.progress.update(done / total, f"{done:,} of {total:,} sentences{how}")


def _sentences(ids: Sequence[int]) -> list[Sentence]:
    return list(Sentence.objects.filter(pk__in=ids).defer("search_text").order_by("pk"))
