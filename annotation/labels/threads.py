"""Threads as one member may read them. A note may give away its author's answer.

While an annotator may still be asked for a sentence, they find only the threads on it that they started. A
lead finds all, since a flag may be why nobody answers. For both, the notes of those who have answered are
covered. Experts and leads read everything on formulae, which is not about terms.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.corpora.models import Flag
from annotation.corpora.selectors import VISIBLE
from annotation.labels.blindness import still_asked, still_asked_among
from annotation.labels.models import Annotation
from defreview.accounts.access import Access


@dataclass(frozen=True)
class Message:
    """`note` is None while it is covered."""

    author: str
    created_at: datetime
    note: str | None


@dataclass(frozen=True)
class Thread:
    flag: Flag
    first: Message
    replies: list[Message]
    may_resolve: bool

    @property
    def messages(self) -> list[Message]:
        return [self.first, *self.replies]


def threads_visible(access: Access) -> QuerySet[Flag]:
    threads = Flag.objects.filter(
        sentence__project=access.project, sentence__document__state__in=VISIBLE, reply_to=None
    ).select_related("author", "formula", "sentence__document")
    if access.is_lead:
        return threads
    visible = Q(author=access.contributor) | ~Exists(still_asked(access).filter(pk=OuterRef("sentence")))
    return threads.filter(visible | Q(formula__isnull=False) if access.is_expert else visible)


def may_resolve(access: Access, flag: Flag) -> bool:
    is_experts = access.is_expert and flag.formula_id is not None
    return access.is_lead or is_experts or flag.author_id == access.contributor.pk


def threads_read(access: Access, flags: Iterable[Flag]) -> list[Thread]:
    """Those of `threads_visible`, with their replies, in three more queries."""
    flags = list(flags)
    replies = defaultdict(list)
    for reply in Flag.objects.filter(reply_to__in=flags).select_related("author").order_by("pk"):
        replies[reply.reply_to_id].append(reply)
    asked = still_asked_among(access, [flag.sentence_id for flag in flags])
    # Rejected and replaced answers too: a note may be about those.
    answers = Annotation.objects.filter(sentence__in=asked).exclude(contributor=access.contributor)
    answered = set(answers.values_list("sentence", "contributor"))

    def message(flag: Flag, row: Flag) -> Message:
        is_open = flag.formula_id and (access.is_expert or access.is_lead)
        is_covered = not is_open and row.note and (flag.sentence_id, row.author_id) in answered
        return Message(row.author.name, row.created_at, None if is_covered else row.note)

    return [
        Thread(
            flag,
            message(flag, flag),
            [message(flag, reply) for reply in replies[flag.pk]],
            may_resolve(access, flag) and not access.project.archived_at,
        )
        for flag in flags
    ]
