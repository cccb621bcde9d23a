"""The API's reference page, drawn on the server from the OpenAPI schema."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from defreview.accounts.models import Role
from defreview.api_shapes import MAX_PAGE
from defreview.console.api import api

Json = dict[str, Any]
# Larger ones only keep numbers within the database's range.
LARGEST_BOUND_SHOWN = 10**6
BOUNDS = {"maximum": "up to {:,}", "maxLength": "up to {:,} characters", "maxItems": "up to {:,}"}


@dataclass(frozen=True)
class Field:
    name: str
    kind: SafeString
    is_required: bool
    remarks: list[str]
    text: SafeString


def _prose(text: str) -> SafeString:
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


class Reference:
    """Collects the types that its operations name. Pages and requests are written out where they are used."""

    def __init__(self, schema: Json) -> None:
        self.schemas: Json = schema["components"]["schemas"]
        self.named = ["Error"]
        self.groups = defaultdict(list)
        for path, methods in schema["paths"].items():
            for method, operation in methods.items():
                self.groups[operation["tags"][0]].append(self._operation(method, path, operation))

    def types(self) -> Iterator[Json]:
        # The list grows on the way, as types name others.
        for name in self.named:
            shape = self.schemas[name]
            yield {"name": name, "text": _prose(shape.get("description", "")), "fields": self._fields(shape)}

    def _resolved(self, shape: Json) -> Json:
        return self.schemas[shape["$ref"].rpartition("/")[2]] if "$ref" in shape else shape

    def _kind(self, shape: Json) -> SafeString:
        if "$ref" in shape:
            name = shape["$ref"].rpartition("/")[2]
            if name.startswith("Page_"):
                item = self._kind(self.schemas[name]["properties"]["items"]["items"])
                return format_html('<a href="#pages">page</a> of {}', item)
            self.named += [] if name in self.named else [name]
            return format_html('<a href="#{0}">{0}</a>', name)
        if options := shape.get("anyOf") or shape.get("allOf"):
            return format_html_join(" or ", "{}", ([self._kind(option)] for option in options))
        if "enum" in shape:
            return format_html_join(", ", "<code>{}</code>", ([choice] for choice in shape["enum"]))
        if shape.get("format") == "binary":
            return escape("file")
        if shape.get("minItems") == 2:
            return escape("[start, end]")
        if shape["type"] == "array":
            return format_html("list of {}", self._kind(shape["items"]))
        if isinstance(values := shape.get("additionalProperties"), dict):
            return format_html("object of {}", self._kind(values))
        return escape(shape.get("format", shape["type"]))

    def _field(self, name: str, shape: Json, is_required: bool) -> Field:
        if not is_required and "anyOf" in shape:
            shape = shape["anyOf"][0] | {key: value for key, value in shape.items() if key != "anyOf"}
        remarks = [
            wording.format(int(shape[bound]))
            for bound, wording in BOUNDS.items()
            if shape.get(bound, LARGEST_BOUND_SHOWN) < LARGEST_BOUND_SHOWN and "minItems" not in shape
        ]
        remarks += [f"default {json.dumps(shape['default'])}"] if shape.get("default") else []
        return Field(name, self._kind(shape), is_required, remarks, _prose(shape.get("description", "")))

    def _fields(self, shape: Json) -> list[Field]:
        required = shape.get("required", ())
        return [self._field(name, each, name in required) for name, each in shape["properties"].items()]

    def _operation(self, method: str, path: str, operation: Json) -> Json:
        status, response = next(iter(operation["responses"].items()))
        answer = next(iter(response.get("content", {}).values()), None)
        parameters = [each for each in operation["parameters"] if each["name"] != "project"]
        tables = {
            title: [
                self._field(p["name"], p["schema"], p["required"]) for p in parameters if p["in"] == place
            ]
            for title, place in (("Address", "path"), ("Query", "query"))
        }
        for content_type, body in operation.get("requestBody", {}).get("content", {}).items():
            tables[f"Body ({content_type})"] = self._fields(self._resolved(body["schema"]))
        roles, text = operation["x-roles"], operation["description"]
        return {
            "id": operation["operationId"],
            "method": method.upper(),
            "path": path.removeprefix("/api/v1"),
            "summary": _prose(operation["summary"]),
            "text": "" if text.removesuffix(".") == operation["summary"] else _prose(text),
            "roles": "every member" if roles == Role.values else ", ".join(roles),
            "tables": {title: fields for title, fields in tables.items() if fields},
            "status": status,
            "answer": self._kind(answer["schema"]) if answer else "no content",
        }


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    reference = Reference(api.get_openapi_schema())
    context = {
        "groups": dict(reference.groups),
        "types": sorted(reference.types(), key=lambda each: each["name"]),
        "root": request.build_absolute_uri(api.get_root_path({})),
        "max_page": MAX_PAGE,
    }
    return render(request, "api/docs.html", context)
