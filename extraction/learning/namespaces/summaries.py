"""What a discovery or an import came to, in figures and in words."""

from dataclasses import dataclass
from statistics import fmean

from annotation.corpora.models import Document
from defreview.wording import counted
from extraction.identifiers.namespace_discovery import (
    FEWEST_DOCUMENTS,
    FEWEST_SHARED_MEANINGS,
    LEAST_PURITY,
)
from extraction.learning.namespaces.models import Origin, Survey


@dataclass(frozen=True)
class Summary:
    """`documents` counts those in a namespace. `mean_purity` is over the namespaces that have a purity."""

    survey: Survey
    namespaces: int
    documents: int
    mean_purity: float | None

    @property
    def headline(self) -> str:
        if not self.namespaces:
            return "No namespaces."
        purity = "" if self.mean_purity is None else f", and a mean purity of {self.mean_purity:.2f}"
        return f"{counted(self.namespaces, 'namespace')}, with {counted(self.documents, 'document')}{purity}."

    @property
    def explanation(self) -> str:
        survey, counts = self.survey, self.survey.counts
        if survey.origin == Origin.PUBLISHED:
            return (
                f"Those of the {counted(counts['namespaces'], 'namespace')} in {survey.source} that name a "
                "document of this project. Their purity is the file's."
            )
        if counts["documents"] < FEWEST_DOCUMENTS:
            return (
                f"A namespace needs {FEWEST_DOCUMENTS} documents that share identifiers, and this project "
                f"has {counts['documents']}. Import more documents with formulae."
            )
        purity = "" if counts["large_purity"] is None else f" (mean purity {counts['large_purity']:.2f})"
        return (
            f"By the suggestions of {survey.source or 'no model'}, {counts['documents']:,} documents fell "
            f"into {counted(counts['clusters'], 'cluster')}, {counts['large_clusters']:,} of them with "
            f"{FEWEST_DOCUMENTS} documents or more{purity}. {self._test}"
        )

    @property
    def _test(self) -> str:
        counts = self.survey.counts
        agreement = f"is kept if its documents agree on {FEWEST_SHARED_MEANINGS} meanings."
        if self.survey.ignores_categories:
            return f"Categories were ignored: such a cluster {agreement}"
        if not counts["categorised"]:
            return f"No document has a category, so purity cannot be measured: such a cluster {agreement}"
        test = f"Such a cluster, of this or another start of k-means, is kept if {LEAST_PURITY:.0%} "
        test += "of its documents share a category."
        if lacking := counts["documents"] - counts["categorised"]:
            test += (
                f" Documents without one: {lacking:,}. Where fewer than {FEWEST_DOCUMENTS} have one, "
                f"the cluster {agreement}"
            )
        return test if self.namespaces else f"{test} Import more documents, or ignore the categories."


def summary_of(survey: Survey) -> Summary:
    purities = list(survey.namespaces.values_list("purity", flat=True))
    known = [purity for purity in purities if purity is not None]
    members = Document.objects.filter(namespaces__survey=survey, state=Document.State.READY)
    return Summary(
        survey, len(purities), members.values("pk").distinct().count(), fmean(known) if known else None
    )
