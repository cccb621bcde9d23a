from datetime import datetime
from typing import Any, Self

from django.shortcuts import get_object_or_404
from ninja import Query
from pydantic import Field

from annotation.corpora import models
from annotation.corpora.selectors import documents_visible
from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.api_shapes import Id, Page, Paging, Shown, page_of

router = Operations(tags=["Documents and sentences"])


class Document(Shown):
    id: int
    title: str
    archived: bool = Field(description="It can be read, but is out of the queue, of training and of exports.")
    metadata: dict[str, Any] = Field(description="What its file said about it, such as `year` and `venue`.")
    created_at: datetime

    @classmethod
    def of(cls, row: models.Document) -> Self:
        return cls.model_validate(vars(row) | {"archived": row.state == models.Document.State.ARCHIVED})


@router.in_project("GET", "/documents")
def list_documents(access: Access, paging: Query[Paging]) -> Page[Document]:
    """List the documents, the oldest first."""
    return page_of(documents_visible(access.project), paging, lambda rows: map(Document.of, rows))


@router.in_project("GET", "/documents/{document}")
def get_document(access: Access, document: Id) -> Document:
    """Read a document.

    For its text, list the sentences with `document`.
    """
    return Document.of(get_object_or_404(documents_visible(access.project), pk=document))
