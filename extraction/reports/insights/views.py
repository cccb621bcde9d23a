from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotation.formats.bibliographic import listed
from defreview.accounts.access import Access, back, project_view
from defreview.accounts.models import Role
from defreview.exhibits import report_response
from defreview.jobs.pages import render_live
from defreview.jobs.selectors import jobs_context
from defreview.wording import printable
from extraction.reports.insights.catalogue import INSIGHTS, exhibits_of
from extraction.reports.insights.models import Source
from extraction.reports.insights.selectors import insights_basis, insights_of
from extraction.reports.insights.services import COUNT_INSIGHTS, insights_enqueue
from extraction.reports.insights.showing import Report
from extraction.reports.insights.years import terms_traced

READERS = (Role.EXPERT, Role.LEAD)
TEMPLATE = "insights/insights.html"
LONGEST_TERMS = 500


@require_safe
@project_view(*READERS)
def insights(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    context = jobs_context(project, kinds=[COUNT_INSIGHTS])
    if "HX-Request" in request.headers:
        return (
            render_live(request, TEMPLATE, context) if context["active_jobs"] else HttpResponseClientRefresh()
        )
    stored = insights_of(project)
    filled = (source for source in Source.values if source in stored and stored[source][1].definitions)
    source = request.GET.get("of") or next(filled, Source.CURATED.value)
    shown = request.GET.get("show") or next(iter(INSIGHTS))
    if source not in Source.values or shown not in INSIGHTS:
        raise Http404("There is no such insight.")
    exhibits = []
    if source in stored:
        row, figures = stored[source]
        given = printable(" ".join(request.GET.get("terms", "")[:LONGEST_TERMS].split()))
        terms = list(dict.fromkeys(filter(None, map(str.strip, listed(given)))))
        report = Report(project, source, figures, terms, access)
        exhibits = exhibits_of(report, only="" if "download" in request.GET else shown)
        context |= {
            "report": report,
            "counted_at": row.counted_at,
            "is_stale": row.basis != insights_basis(project),
            "terms": "; ".join(terms_traced(report)),
        }
    context |= {"sources": Source.choices, "source": source, "insights": INSIGHTS, "shown": shown}
    title = f"Insights into the {Source(source).label.lower()}"
    return report_response(request, TEMPLATE, context, title=title, exhibits=exhibits)


@require_POST
@project_view(*READERS)
def count(request: HttpRequest, access: Access) -> HttpResponse:
    insights_enqueue(project=access.project, user=access.user)
    return back(request, reverse("insights:insights", args=[access.project.slug]))
