"""What is kept from a member, so that their own answers stay their own."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.labels.models import QueueItem
from annotation.labels.selectors import answers_current
from defreview.accounts.access import Access


def still_asked(access: Access) -> QuerySet[QueueItem]:
    """The sentences that they may still be asked for, the skipped ones too: a skip can be taken back."""
    if not access.is_annotator:
        return QueueItem.objects.none()
    answered = answers_current().filter(sentence=OuterRef("pk"), contributor=access.contributor)
    return QueueItem.objects.filter(~Exists(answered), is_open=True)


def still_asked_among(access: Access, sentences: list[int]) -> set[int]:
    return set(still_asked(access).filter(pk__in=sentences).values_list("pk", flat=True))
