"""Splitting, joining and excluding sentences, with all that people have said about them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.utils import timezone

from annotation.corpora import reshaping
from annotation.corpora.models import Sentence
from annotation.corpora.selectors import sentences_of
from annotation.labels.inheritance import carried, without_stretch
from annotation.labels.models import Annotation, Claim, Curation, QueueItem, Rejection, Suggestion
from annotation.labels.selectors import curations_current, curations_held, sentences_named
from annotation.labels.services.locking import sentence_locked
from annotation.labels.services.settling import curations_settle
from annotation.labels.services.states import sentences_refresh
from annotation.labels.signals import curation_changed
from annotation.text.documents import Range, is_formula
from annotation.text.labels import Labels
from defreview.accounts.models import Contributor
from defreview.errors import Refusal

Status = Annotation.Status
Method = Curation.Method
ANSWERED = (Status.CURRENT, Status.PARTIAL)
# A joined sentence is curated in the firmest way that a part of it was.
FIRMNESS = (Method.SOLE, Method.AGREED, Method.IMPORTED, Method.DECIDED)


def _current(sentence: Sentence, *, when_archived: bool = False) -> Sentence:
    sentence = sentence_locked(sentence, when_archived=when_archived)
    reshaping.sentence_require_current(sentence)
    return sentence


@transaction.atomic
def sentence_split(*, sentence: Sentence, token: int) -> list[Sentence]:
    """The second successor starts at that token."""
    sentence = _current(sentence)
    return _succeed([sentence], reshaping.parts_of_split(sentence, token))


@transaction.atomic
def sentences_join(*, first: Sentence, second: Sentence, contributor: Contributor) -> Sentence:
    first, second = _current(first), _current(second)
    if sentences_of(first.document).filter(start__gt=first.start).first() != second:
        raise Refusal("Only a sentence and the next one can be joined.")
    return _succeed([first, second], [reshaping.whole_of_join(first, second)], contributor)[0]


@transaction.atomic
def sentence_retokenise(*, sentence: Sentence, edges: Iterable[int]) -> Sentence:
    """Cut its tokens at those offsets. Returns the successor, or the sentence itself if none is cut."""
    successor = reshaping.with_tokens_split(sentence, edges)
    return _succeed([_current(sentence, when_archived=True)], [successor])[0] if successor else sentence


@transaction.atomic
def word_split(*, sentence: Sentence, token: int, head: str) -> Sentence:
    """Cut that token in two, after `head`."""
    sentence = _current(sentence)
    words = sentence.pure().words
    word = words[token] if token < len(words) else ""
    if is_formula(word):
        raise Refusal("A formula is one token, and cannot be split.")
    if not head or head == word or not word.startswith(head):
        raise Refusal("Choose a place inside the word.")
    return sentence_retokenise(sentence=sentence, edges=[sentence.tokens[token][0] + len(head)])


@transaction.atomic
def sentence_exclude(*, sentence: Sentence, excluded: bool) -> None:
    """Say that it is not a sentence, or take that back. Its labels stay."""
    sentence = _current(sentence)
    if sentence.excluded != excluded:
        reshaping.sentence_set_excluded(sentence=sentence, excluded=excluded)
        if curations_current().filter(sentence=sentence).exists():
            curation_changed.send(Curation, project=sentence.project)


def labels_for_successors(
    sentence: Sentence, labels: Labels, successors: Sequence[Sentence], contributor: Contributor
) -> list[Labels]:
    """Labels made on a retired sentence, with the contributor's answer for any text joined to it."""
    sources = [(sentence, labels)]
    for answer in contributor.annotations.filter(sentence__in=successors, status__in=ANSWERED):
        home = next(row for row in successors if row.pk == answer.sentence_id)
        stretch = (sentence.start - home.start, sentence.end - home.start)
        sources.append((home, without_stretch(Labels.from_json(answer.labels), *stretch)))
    return _carried(sources, successors)


def _carried(sources: Sequence[tuple[Sentence, Labels]], successors: Sequence[Sentence]) -> list[Labels]:
    named = sentences_named(successors[0].project_id, (labels for _, labels in sources))
    starts = {id_: row.start for id_, row in named.items() if row.document_id == successors[0].document_id}
    return carried(sources, successors, starts)


def _succeed(old: list[Sentence], new: list[Sentence], joiner: Contributor | None = None) -> list[Sentence]:
    reshaping.sentences_replace(old=old, new=new)
    place = old[0].queued
    QueueItem.objects.bulk_create(
        QueueItem(
            sentence=sentence,
            project_id=place.project_id,
            document_id=place.document_id,
            start=sentence.start,
            priority=place.priority,
            reason=place.reason,
            answers_wanted=max(part.queued.answers_wanted for part in old),
        )
        for sentence in new
    )
    claims = {claim.contributor_id: claim for claim in Claim.objects.filter(sentence__in=old, skipped=False)}
    Claim.objects.bulk_create(
        Claim(sentence=sentence, contributor_id=holder, expires_at=claim.expires_at)
        for holder, claim in claims.items()
        for sentence in new
    )
    _inherit_labels(old, new, joiner)
    _inherit_rejections(old, new)
    for model in (QueueItem, Claim, Suggestion):
        model.objects.filter(sentence__in=old).delete()
    sentences_refresh([sentence.pk for sentence in new])
    return new


def _seen_of(sentence: Sentence, stretches: Sequence[Range]) -> list[Range] | None:
    """The stretches of the document that fall into the sentence, or None if they hold all its words."""
    clipped = [(max(low, sentence.start), min(high, sentence.end)) for low, high in stretches]
    words = [sentence.start + start for start, _ in sentence.tokens]
    if all(any(low <= word < high for low, high in clipped) for word in words):
        return None
    return [(low, high) for low, high in clipped if low < high]


def _heirs(
    parts: Sequence[Annotation], old: list[Sentence], new: list[Sentence], status: Status
) -> list[Annotation]:
    """Unsaved revisions with the labels of `parts`, for the successors of which their author saw anything.

    One that lacks a stretch says so, since text that nobody read must not count as "no definition".
    """
    rows = {sentence.pk: sentence for sentence in old}
    sources = [(rows[part.sentence_id], Labels.from_json(part.labels)) for part in parts]
    seen = [
        stretch
        for part, (row, _) in zip(parts, sources, strict=True)
        for stretch in part.covers or [(row.start, row.end)]
    ]
    sources.sort(key=lambda source: source[0].start)
    return [
        Annotation(
            base_client_id=parts[0].client_id,
            sentence=sentence,
            contributor_id=parts[0].contributor_id,
            labels=labels.to_json(),
            status=Status.PARTIAL if covers and status == Status.CURRENT else status,
            covers=covers,
            source=Annotation.Source.INHERITED,
            extra=all(part.extra for part in parts),
            guidelines_version=parts[0].guidelines_version,
        )
        for sentence, labels in zip(new, _carried(sources, new), strict=True)
        if (covers := _seen_of(sentence, seen)) != []
    ]


def _inherit_labels(old: list[Sentence], new: list[Sentence], joiner: Contributor | None) -> None:
    live = Annotation.objects.filter(sentence__in=old, status__in=(*ANSWERED, Status.CONFLICT))
    answers: dict[int, list[Annotation]] = defaultdict(list)
    conflicts: list[Annotation] = []
    for row in live.order_by("pk"):
        (conflicts if row.status == Status.CONFLICT else answers[row.contributor_id]).append(row)
    heirs = [heir for parts in answers.values() for heir in _heirs(parts, old, new, Status.CURRENT)]
    for conflict in conflicts:
        rest = [row for row in answers[conflict.contributor_id] if row.sentence_id != conflict.sentence_id]
        heirs += _heirs([conflict, *rest], old, new, Status.CONFLICT)
    live.update(status=Status.SUPERSEDED)

    ids = [sentence.pk for sentence in old]
    curations = sorted(curations_held(ids), key=lambda row: -FIRMNESS.index(row.method))
    curated = _heirs([row.annotation for row in curations], old, new, Status.DECISION) if curations else []
    # Without a decision behind them, the answers say best what a part's labels are.
    is_settled_anew = not any(row.is_firm for row in curations)
    holders = [
        labelled if labelled.covers else _holder(labelled, heirs, curations[0].method, joiner)
        for labelled in curated
        if not (labelled.covers and is_settled_anew)
    ]
    Annotation.objects.bulk_create([*heirs, *(holder for holder in holders if holder.covers)])
    now = timezone.now()
    curations_current().filter(sentence__in=old).update(ended_at=now)
    Curation.objects.bulk_create(
        Curation(
            project_id=curations[0].project_id,
            sentence=holder.sentence,
            annotation=holder,
            method=curations[0].method,
            decided_by_id=curations[0].decided_by_id,
            reason=curations[0].reason,
            contested=any(row.contested for row in curations),
            # It lies dormant until a split takes the unseen text off again.
            ended_at=now if holder.covers else None,
        )
        for holder in holders
    )
    inheriting = {holder.sentence.pk for holder in holders if not holder.covers}
    project = old[0].project
    if curations_settle(project, {sentence.pk for sentence in new} - inheriting) or curations:
        curation_changed.send(Curation, project=project)


def _inherit_rejections(old: list[Sentence], new: list[Sentence]) -> None:
    """So that their authors still read why, and a lead can still undo them."""
    for rejection in Rejection.objects.filter(sentence__in=old, undone_at=None).order_by("pk"):
        answers = rejection.answers.order_by("pk")
        heirs = [heir for answer in answers for heir in _heirs([answer], old, new, Status.REJECTED)]
        answers.update(status=Status.SUPERSEDED)
        Annotation.objects.bulk_create(heirs)
        for sentence in new:
            if rejected := [heir for heir in heirs if heir.sentence == sentence]:
                copy = sentence.rejections.create(
                    decided_by_id=rejection.decided_by_id, reason=rejection.reason
                )
                copy.answers.set(rejected)
                Rejection.objects.filter(pk=copy.pk).update(created_at=rejection.created_at)


def _holder(
    curated: Annotation, heirs: list[Annotation], method: str, joiner: Contributor | None
) -> Annotation:
    """The revision for a successor's curation to point to. It is added to `heirs` if none will do."""
    answers = [row for row in heirs if row.sentence == curated.sentence and row.status in ANSWERED]
    alike = [row for row in answers if row.labels == curated.labels and not row.covers]
    holder = min(alike, key=lambda row: row.contributor_id != curated.contributor_id, default=curated)
    if holder is curated:
        heirs.append(curated)
        # Two people's sole answers become one, in the hands of whoever joined them.
        if joiner and method == Method.SOLE:
            curated.contributor, curated.status = joiner, Status.CURRENT
            for row in answers:
                if row.contributor_id == joiner.pk:
                    row.status = Status.SUPERSEDED
    if method == Method.SOLE:
        for row in (*answers, holder):
            row.extra = row is not holder
    return holder
