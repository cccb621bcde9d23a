from uuid import UUID

from django.db import transaction
from django.utils import timezone

from annotation.corpora.models import Flag, Sentence
from annotation.corpora.reshaping import successors_of
from annotation.labels.services.locking import sentence_locked
from defreview.accounts.models import Contributor


@transaction.atomic
def flag_add(*, sentence: Sentence, author: Contributor, note: str, client_id: UUID) -> None:
    home = successors_of(sentence_locked(sentence))[0]
    Flag.objects.get_or_create(
        client_id=client_id, defaults={"sentence": home, "author": author, "note": note}
    )


def flag_resolve(*, flag: Flag) -> None:
    Flag.objects.filter(pk=flag.pk, resolved_at=None).update(resolved_at=timezone.now())
