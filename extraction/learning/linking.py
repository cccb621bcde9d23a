"""Filling the Gold screen with candidates for identifiers."""

from django.db.models import F

from annotation.corpora.selectors import documents_in_use, read_steadily
from annotation.gold.services import candidates_replace
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress
from extraction.identifiers import Article
from extraction.learning.live import live_model
from extraction.learning.methods import METHODS
from extraction.learning.models import Linked, Task
from extraction.learning.parsing import Syntax, parses_of


def documents_link(*, project: Project, syntax: Syntax, progress: Progress) -> bool:
    """Refresh stale identifier candidates. False if there is more to do."""
    with live_model(project, Task.IDENTIFIERS, syntax) as (linker, name, number):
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
