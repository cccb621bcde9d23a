from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from annotation.exchange.exports import EXPORT_FORMATS
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role


@require_safe
@project_view(Role.LEAD)
def export(request: HttpRequest, access: Access, format: str) -> StreamingHttpResponse:
    if format not in EXPORT_FORMATS:
        raise Http404
    chosen = EXPORT_FORMATS[format]
    response = StreamingHttpResponse(chosen.write(access.project), f"{chosen.content_type}; charset=utf-8")
    name = access.project.slug + chosen.extension
    response["Content-Disposition"] = content_disposition_header(as_attachment=True, filename=name) or ""
    return response
