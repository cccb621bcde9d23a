from collections import Counter

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotation.gold import editing
from annotation.gold.concepts import REFRESH_ITEMS, qids_in_gold
from annotation.gold.health import KINDS, findings_of
from annotation.gold.log import Step
from annotation.gold.models import Dismissal
from annotation.gold.selectors import concepts_cached, gold_sequence
from annotation.gold.views.addresses import READERS, may_edit
from defreview.accounts.access import Access, back, project_view
from defreview.accounts.models import Role
from defreview.errors import Refusal
from defreview.jobs.services import ACTIVE, job_enqueue

PER_PAGE = 100


def _back(request: HttpRequest, access: Access) -> HttpResponse:
    return back(request, reverse("gold:health", args=[access.project.slug]))


@require_safe
@project_view(*READERS)
def health(request: HttpRequest, access: Access) -> HttpResponse:
    findings = findings_of(access.project)
    counts = Counter(finding.kind for finding in findings)
    kind = request.GET.get("kind", "")
    shown = [finding for finding in findings if kind not in KINDS or finding.kind == kind]
    page = Paginator(shown, PER_PAGE).get_page(request.GET.get("page"))
    qids = qids_in_gold(access.project)
    checks = [concept.fetched_at for concept in concepts_cached(qids).values() if concept.fetched_at]
    context = {
        "kind": kind if kind in KINDS else "",
        "kinds": [(name, title, counts[name]) for name, title in KINDS.items()],
        "total": len(findings),
        "page": page,
        "findings": [(KINDS[finding.kind], finding) for finding in page],
        "dismissed": Dismissal.objects.filter(document__project=access.project).count(),
        "items": len(qids),
        "unchecked": len(qids) - len(checks),
        "oldest_check": min(checks, default=None),
        "is_online": bool(settings.WIKIDATA_URL),
        "refreshing": access.project.jobs.filter(kind=REFRESH_ITEMS.name).order_by("pk").last(),
        "editable": may_edit(access),
    }
    return render(request, "gold/health.html", context)


@require_POST
@project_view(Role.EXPERT)
def settle(request: HttpRequest, access: Access) -> HttpResponse:
    """Mend or dismiss a finding, if it is still what the page showed; or list the dismissed ones again."""
    if "restore" in request.POST:
        editing.dismissals_forget(project=access.project)
        return _back(request, access)
    seen = gold_sequence(access.project)
    key = request.POST.get("mend") or request.POST.get("dismiss")
    finding = next((each for each in findings_of(access.project) if each.key == key), None)
    if finding is None:
        raise Refusal("That finding is gone: its entry has changed, or someone has dismissed it.")
    if request.POST.get("mend"):
        editing.finding_mend(finding=finding, step=Step(access.contributor, finding.message, seen=seen))
    else:
        editing.finding_dismiss(finding=finding, author=access.contributor)
    return _back(request, access)


@require_POST
@project_view(*READERS)
def refresh(request: HttpRequest, access: Access) -> HttpResponse:
    job_enqueue(REFRESH_ITEMS, project=access.project, started_by=access.user)
    return _back(request, access)


@require_safe
@project_view(*READERS)
def refreshed(request: HttpRequest, access: Access) -> HttpResponse:
    """Polled while the items are checked, since the findings take too long to work out every time."""
    is_running = access.project.jobs.filter(kind=REFRESH_ITEMS.name, status__in=ACTIVE).exists()
    return HttpResponse(status=204) if is_running else HttpResponseClientRefresh()
