"""Filling the Gold screen with candidates for identifiers."""

from django.db.models import F

from annotation.corpora.selectors import documents_in_use, read_steadily
from annotation.gold.services import candidates_replace
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress
from extraction.identifiers import Article
from extraction.identifiers.namespaces import filled
from extraction.learning.live import live_model
from extraction.learning.methods import METHODS
from extraction.learning.models import Linked, Task
from extraction.learning.namespaces.selectors import homes_in, namespaces_numbered
from extraction.learning.parsing import Syntax, parses_of


def _stamp(made_by: str, home: list[int]) -> str:
    """A namespace never changes, and its successor has a higher number."""
    return f"{made_by}, namespaces {min(home)}–{max(home)}" if home else made_by


def documents_link(*, project: Project, syntax: Syntax, progress: Progress) -> bool:
    """Refresh stale identifier candidates. False if there is more to do."""
    with live_model(project, Task.IDENTIFIERS, syntax) as (linker, name, number):
        made_by = f"{name} v{number}, features {METHODS[Task.IDENTIFIERS].feature_version}, {syntax.key}"
        documents = documents_in_use(project)
        homes = homes_in(project)
        fresh = documents.filter(linked__revision=F("revision")).values_list("pk", "linked__made_by")
        made = dict(fresh)
        stale = [row for row in documents if made.get(row.pk) != _stamp(made_by, homes.get(row.pk, []))]
        total = documents.count()
        for done, document in enumerate(stale, start=total - len(stale)):
            progress.update(done / total, f"{done:,} of {total:,} documents, with {name}")
            home = homes.get(document.pk, [])
            if not document.collection or document.formulae.exists():
                text, pure = read_steadily(document, lambda text: (text, text.pure))
                parses = parses_of(text.sentences, syntax, progress.part(done / total, (done + 1) / total))
                article = Article(pure, tuple(parses))
                candidates = linker.predict(article) if parses else []
                if home:
                    candidates = filled(candidates, article.reading.identifiers, namespaces_numbered(home))
                if not documents.filter(pk=document.pk).exists():
                    continue
                candidates_replace(text=text, candidates=candidates, model=name, version=number)
            Linked.objects.update_or_create(
                document=document, defaults={"revision": document.revision, "made_by": _stamp(made_by, home)}
            )
            if progress.should_make_way:
                return False
    return True
