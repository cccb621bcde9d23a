"""What the API's requests and answers are made of. A class's docstring is its text in the reference."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema
from pydantic_core import core_schema

MAX_PAGE = 200
Id = Annotated[int, Field(ge=1, le=2**53 - 1)]
Count = Annotated[int, Field(strict=True, ge=0, le=2**31 - 1)]
Stretch = Annotated[list[Count], Field(min_length=2, max_length=2)]
Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)


def one_of(choices: Iterable[str]) -> GetPydanticSchema:
    """For `Annotated[str, …]`, where the choices are listed elsewhere."""
    listed = list(choices)
    return GetPydanticSchema(lambda *_: core_schema.literal_schema(listed))


class Given(BaseModel):
    # A misspelt key would otherwise lose what it holds.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Shown(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Error(Shown):
    """Every answer with a status of 400 or more."""

    error: str = Field(description="The cause, for a person to read.")


class Paging(Given):
    limit: int = Field(50, ge=1, le=MAX_PAGE)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}$", description="The `next` of the page before.")


class Page(Shown, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="The `cursor` of the next page; null on the last.")


def cursor_after(keys: Sequence[int], paging: Paging) -> str | None:
    """`keys` are those of the page's rows, and of one more if there is one."""
    return str(keys[paging.limit - 1]) if len(keys) > paging.limit else None


def page_of(
    rows: QuerySet[Row],
    paging: Paging,
    show: Callable[[list[Row]], Iterable[Item]],
    *,
    newest_first: bool = False,
) -> Page[Item]:
    """By key and not by offset, so that rows which come and go meanwhile shift nothing."""
    if paging.cursor:
        rows = rows.filter(**{"pk__lt" if newest_first else "pk__gt": int(paging.cursor)})
    found = list(rows.order_by("-pk" if newest_first else "pk")[: paging.limit + 1])
    return Page(items=list(show(found[: paging.limit])), next=cursor_after([row.pk for row in found], paging))


def attachment(name: str, content_type: str, parts: Iterable[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    return StreamingHttpResponse(parts, content_type, headers=headers)
