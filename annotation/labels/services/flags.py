from uuid import UUID

from django.db import transaction
from django.utils import timezone

from annotation.corpora.models import Flag, Sentence
from annotation.corpora.reshaping import successors_of
from annotation.labels.services.locking import sentence_locked
from defreview.accounts.models import Contributor


@transaction.atomic
def flag_add(*, sentence: Sentence, author: Contributor, note: str, client_id: UUID) -> Flag:
    home = successors_of(sentence_locked(sentence))[0]
    fields = {"sentence": home, "author": author, "note": note}
    return Flag.objects.get_or_create(client_id=client_id, defaults=fields)[0]


def flag_resolve(*, flag: Flag, resolved: bool = True) -> None:
    """Or reopen it."""
    changing = Flag.objects.filter(pk=flag.pk, resolved_at__isnull=resolved)
    changing.update(resolved_at=timezone.now() if resolved else None)


@transaction.atomic
def flag_reply(*, flag: Flag, author: Contributor, note: str, client_id: UUID) -> None:
    """Stored once however often it is sent. It reopens a resolved thread, where nobody would see it."""
    home = successors_of(sentence_locked(flag.sentence, when_archived=True))[0]
    fields = {"sentence": home, "reply_to": flag, "author": author, "note": note}
    if Flag.objects.get_or_create(client_id=client_id, defaults=fields)[1]:
        flag_resolve(flag=flag, resolved=False)
