"""What the API makes of bad requests."""

import json
import re
from typing import Any

from django.conf import settings
from django.core.exceptions import BadRequest, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.utils.datastructures import MultiValueDict
from django.utils.text import Truncator, camel_case_to_spaces
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser

from annotation.formats.decoding import storable
from annotation.labels.forms import json_object
from defreview.errors import REFUSALS, Refusal
from defreview.middleware import api_error

FAULTS_NAMED = 5
NOT_STORABLE = "The request holds a NUL character, or half a surrogate pair."


class StorableParser(Parser):
    """Lets nothing through that a database would refuse."""

    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        body = json_object(request.body)
        if r"\u0000" in json.dumps(body).replace("\\\\", ""):
            raise Refusal(NOT_STORABLE)
        return body

    def parse_querydict(
        self, data: MultiValueDict[str, Any], list_fields: list[str], request: HttpRequest
    ) -> dict[str, Any]:
        texts = (value for _, values in data.lists() for value in values if isinstance(value, str))
        if any(storable(text) != text for text in texts):
            raise Refusal(NOT_STORABLE)
        return super().parse_querydict(data, list_fields, request)


def _fault(error: dict[str, Any]) -> str:
    source, *path = error["loc"]
    # A body's path starts with the name of the view's argument, which means nothing to the caller.
    where = ".".join(map(str, path[1:] if source == "body" else path)) or "The body"
    return f"{Truncator(where).chars(100)}: {error['msg']}."


def _answer(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case AuthenticationError():
            response = api_error(401, "Send a valid token as “Authorization: Bearer TOKEN”. See /tokens/.")
            response["WWW-Authenticate"] = "Bearer"
            return response
        case HttpError():
            cause = error.__cause__ if isinstance(error.__cause__, Refusal) else error
            return api_error(error.status_code, str(cause))
        case ValidationError():
            return api_error(400, " ".join(map(_fault, error.errors[:FAULTS_NAMED])))
        case Http404():
            model = re.match(r"No (\w+) matches", str(error))
            what = {"Batch": "import", "Run": "evaluation"}.get(model[1], model[1]) if model else "thing"
            return api_error(404, f"This project has no such {camel_case_to_spaces(what)}.")
        case RequestDataTooBig():
            return api_error(
                413, f"Files aside, a request takes {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."
            )
        case TooManyFilesSent():
            return api_error(
                413, f"Send {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files at most, or an archive."
            )
        case TooManyFieldsSent():
            return api_error(413, f"Send {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields at most.")
        case MultiPartParserError():
            return api_error(400, f"The multipart body cannot be read: {error}")
    return api_error(400, str(error))


def errors_handle(api: NinjaAPI) -> None:
    too_much = (RequestDataTooBig, TooManyFilesSent, TooManyFieldsSent)
    for kind in (HttpError, ValidationError, Http404, BadRequest, MultiPartParserError, *too_much, *REFUSALS):
        api.add_exception_handler(kind, _answer)
