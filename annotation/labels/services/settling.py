"""The curation that follows from the answers alone. Call these under the project's lock."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import QuerySet
from django.utils import timezone

from annotation.corpora.inserting import rows_insert
from annotation.labels.models import Annotation, Curation, QueueItem
from annotation.labels.selectors import answers_current, curations_current
from annotation.labels.services.states import sentences_refresh
from defreview.accounts.models import Project
from defreview.prepared import prepared

Method = Curation.Method


@prepared
def answers_among(sentences: Collection[int]) -> QuerySet[Annotation]:
    """The current ones, the extra ones last."""
    answers = answers_current().filter(sentence__in=sentences).select_related("contributor")
    return answers.only("sentence", "labels", "extra", "contributor__user").order_by("extra", "pk")


@prepared
def curations_among(sentences: Collection[int]) -> QuerySet[Curation]:
    return curations_current().filter(sentence__in=sentences).select_related("annotation")


@prepared
def _answers_wanted(sentences: Collection[int]) -> QuerySet[QueueItem, tuple[int, int]]:
    return QueueItem.objects.filter(pk__in=sentences).values_list("pk", "answers_wanted")


def _method(counted: Sequence[Annotation], wanted: int) -> Method | None:
    if len(counted) < wanted or any(answer.labels != counted[0].labels for answer in counted):
        return None
    if len(counted) > 1:
        return Method.AGREED
    # A file's labels were imported as answers so as not to count by themselves.
    return Method.SOLE if counted[0].contributor.user_id else None


def curations_settle(project: Project, sentences: Collection[int]) -> bool:
    """Curate a batch of sentences where the answers agree, and no others, then open or close them.

    Decisions and imported labels stay. Returns whether any curated labels changed.
    """
    answers = defaultdict(list)
    for answer in answers_among(sentences):
        answers[answer.sentence_id].append(answer)
    standing = {curation.sentence_id: curation for curation in curations_among(sentences)}

    promoted, ended, made, has_changed = [], [], [], False
    for pk, wanted in _answers_wanted(sentences):
        old = standing.get(pk)
        if old and old.is_firm:
            continue
        # Extra answers fill empty places, since their authors are not asked again.
        counted = [row for place, row in enumerate(answers[pk]) if place < wanted or not row.extra]
        promoted += [row.pk for row in counted if row.extra]
        method = _method(counted, wanted)
        before, after = old and old.annotation.labels, method and counted[0].labels
        if (old and old.method, before) == (method, after):
            continue
        has_changed |= before != after
        if old:
            ended.append(old.pk)
        if method:
            # A member's answer, if there is one, tells a later import that people curated this here.
            holder = max(counted, key=lambda row: (row.contributor.user_id is not None, row.pk))
            made.append(Curation(project=project, sentence_id=pk, annotation=holder, method=method))
    if promoted:
        Annotation.objects.filter(pk__in=promoted).update(extra=False)
    if ended:
        Curation.objects.filter(pk__in=ended).update(ended_at=timezone.now())
    rows_insert(made)
    sentences_refresh(sentences)
    return has_changed


def decisions_contest(edits: Sequence[Annotation]) -> None:
    """Send the sentences of these changed answers back to a lead, unless they now match the decision."""
    labels = {edit.sentence_id: edit.labels for edit in edits}
    doubted = [
        row
        for row in curations_among(labels)
        if row.is_firm and row.annotation.labels != labels[row.sentence_id]
    ]
    Curation.objects.filter(pk__in=[row.pk for row in doubted]).update(contested=True)
    sentences_refresh([row.sentence_id for row in doubted])
