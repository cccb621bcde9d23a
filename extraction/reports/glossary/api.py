from collections.abc import Iterator
from typing import Annotated

from ninja import Query
from pydantic import Field

from annotation.gold.views.addresses import MAX_QUERY
from defreview.accounts.access import Access
from defreview.accounts.api_access import Operations
from defreview.api_shapes import Page, Paging, Shown, one_of, page_of
from extraction.reports.glossary.models import Entry
from extraction.reports.glossary.selectors import SHOWS, Article, Listing, year_of
from extraction.reports.glossary.services import glossary_request

router = Operations(tags=["Glossary"])


class GlossaryQuery(Paging):
    q: str = Field("", max_length=MAX_QUERY, description="Words of a name or of a definition.")
    show: Annotated[str, one_of(name or "all" for name in SHOWS)] = "all"


class GlossaryDefinition(Shown):
    text: str
    confirmed: bool
    confidence: float | None = Field(description="The model's, if it gives one.")
    sense: int | None = Field(description="Definitions of one term with different numbers share no word.")
    document: int
    year: str
    sentence: str


class GlossaryTerm(Shown):
    key: str
    term: str
    acronym: str
    variants: list[str]
    wikidata: str
    definitions: list[GlossaryDefinition] = Field(description="The best first.")


class GlossaryPage(Page[GlossaryTerm]):
    job: int | None = Field(description="If the glossary is behind the labels, the job that updates it.")


def _term(article: Article) -> GlossaryTerm:
    entry = article.entry
    definitions = [
        GlossaryDefinition(
            text=pair.text,
            confirmed=pair.is_confirmed,
            confidence=pair.confidence,
            sense=pair.sense,
            document=pair.document_id,
            year=year_of(pair.document),
            sentence=pair.sentence_name,
        )
        for each in article.definitions
        for pair in (each.pair, *each.elsewhere)
    ]
    return GlossaryTerm(
        key=entry.key,
        term=entry.name,
        acronym=entry.acronym,
        variants=article.variants,
        wikidata=entry.wikidata,
        definitions=definitions,
    )


@router.in_project("GET", "/glossary")
def list_glossary(access: Access, query: Query[GlossaryQuery]) -> GlossaryPage:
    """List the glossary's terms with their definitions.

    It answers at once from what is stored. If `job` is set, ask again when that is done.
    """
    job = glossary_request(project=access.project)
    listing = Listing(access.project, access, show=query.show if query.show in SHOWS else "", words=query.q)

    def terms(entries: list[Entry]) -> Iterator[GlossaryTerm]:
        return map(_term, listing.articles([entry.pk for entry in entries]))

    page = page_of(Entry.objects.filter(pk__in=listing.entry_ids()), query, terms)
    return GlossaryPage(items=page.items, next=page.next, job=job.pk if job else None)
