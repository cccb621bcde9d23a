from codecs import BOM_UTF8
from itertools import chain
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from annotation.exchange.export_records import Selection
from annotation.exchange.exports import (
    EXPORT_FORMATS,
    REPORT_FORMATS,
    answers_held_back,
    export_survey,
    labels_selected,
    people_with_answers,
    project_export,
)
from annotation.formats.label_studio import LABELLING_CONFIG
from annotation.formats.writing import WRITERS
from defreview.accounts.access import Access, project_view
from defreview.accounts.models import Role

_USES = {
    "jsonl": "DefReview's own",
    "label-studio": "Tasks for the configuration below",
    "webanno": "For INCEpTION; a zip with a file for each document",
    "brat": "A zip with a collection and its configuration",
    "doccano": "For a project with relations",
    "prodigy": "JSON Lines with tokens, spans and relations",
    "conll": "A token and its IOB2 tag on each line",
    "conllu": "IOB2 tags in the MISC column",
}


def _selection(request: HttpRequest, access: Access) -> Selection:
    return labels_selected(
        access.project,
        answers_of=request.GET.get("answers_of", ""),
        suggestions=request.GET.get("suggestions", "").lower() not in ("", "0", "false"),
        access=access,
    )


@require_safe
@project_view(Role.LEAD)
def formats(request: HttpRequest, access: Access) -> HttpResponse:
    project, selection = access.project, _selection(request, access)
    survey = export_survey(project, selection, whatever_its_size="count" in request.GET)
    choices = [
        ("Curated labels", "", selection.is_curated),
        ("Suggestions", "?suggestions=1", selection.suggestions),
        *(
            (f"Answers of {name}", "?" + urlencode({"answers_of": name}), person == selection.contributor)
            for name, person in people_with_answers(project).items()
        ),
    ]
    context = {
        "choices": choices,
        "query": next((query for _, query, is_chosen in choices if is_chosen), ""),
        "survey": survey,
        "held_back": answers_held_back(project, selection),
        "held_back_kind": "suggestion" if selection.suggestions else "answer",
        "formats": [
            (name, writer.title, _USES[name], survey.losses[name]) for name, writer in WRITERS.items()
        ],
        "reports": [] if selection.contributor else list(REPORT_FORMATS.items()),
        "with_suggestions": selection.suggestions,
        "config": LABELLING_CONFIG,
    }
    return render(request, "exchange/export.html", context)


@require_safe
@project_view(Role.LEAD)
def export(request: HttpRequest, access: Access, format: str) -> StreamingHttpResponse:
    if format not in EXPORT_FORMATS:
        raise Http404
    download = project_export(access.project, format, _selection(request, access))
    # A report's table is for a spreadsheet, and without the mark Excel takes it for Windows-1252.
    is_table = format in REPORT_FORMATS and download.name.endswith(".csv")
    parts = chain([BOM_UTF8], download.parts) if is_table else download.parts
    response = StreamingHttpResponse(parts, download.content_type)
    disposition = content_disposition_header(as_attachment=True, filename=download.name)
    response["Content-Disposition"] = disposition or ""
    return response
