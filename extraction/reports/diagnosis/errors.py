"""A run's errors, sorted by kind."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from django.db.models import Q

from annotation.corpora.models import Sentence as StoredSentence
from annotation.corpora.services import batches
from annotation.gold.ledger import Ledger, ledgers
from annotation.text.documents import Sentence
from annotation.text.labels import Labels
from extraction.reports.models import IdentifierOutcome, Run
from extraction.scoring.errors import Kind, SpanError, bare_words, miss_kind, span_errors, wrong_answer_kind

# Its links are the importer's guesses.
UNLINKED_CORPUS = "w00"


@dataclass(frozen=True, slots=True)
class Faulty:
    """A sentence with errors."""

    sentence: int
    text: str
    errors: list[SpanError]


def faulty_sentences(run: Run) -> list[Faulty]:
    """The surest first."""
    may_err = Q(counts__has_any_keys=["span-fp", "span-fn"]) | Q(expected__links__1__isnull=False)
    outcomes = run.sentence_outcomes.filter(may_err).order_by("-confidence", "pk")
    unlinked = set(
        run.project.documents.filter(metadata__corpus=UNLINKED_CORPUS).values_list("pk", flat=True)
    )
    rows = outcomes.values_list(
        "sentence", "sentence__text", "sentence__tokens", "sentence__document", "expected", "predicted"
    )
    found = []
    for pk, text, tokens, document, *answers in rows.iterator():
        expected, predicted = map(Labels.from_json, answers)
        if errors := span_errors(
            Sentence(text, tokens), expected, predicted, with_links=document not in unlinked
        ):
            found.append(Faulty(pk, text, errors))
    return found


@dataclass(frozen=True, slots=True)
class Misread:
    """An identifier of one formula: the kind of each wrong answer, and of the miss if it was not found."""

    formula: int
    document: str
    identifier: str
    expected: list[str]
    wrong: list[tuple[str, Kind]]
    miss: Kind | None

    def has(self, kind: str) -> bool:
        return kind == self.miss or any(own == kind for _, own in self.wrong)


def _texts(run: Run) -> dict[int, str]:
    """Of the documents in which something was missed."""
    missed = run.identifier_outcomes.filter(lenient=False, kind=IdentifierOutcome.Kind.FN)
    sentences = StoredSentence.objects.filter(
        document__in=missed.values("formula__document"), retired_at=None
    )
    rows = sentences.order_by("document", "start").values_list("document", "text", named=True)
    return {
        document: bare_words(" ".join(row.text for row in group))
        for document, group in groupby(rows.iterator(), attrgetter("document"))
    }


def _is_inferred(ledger: Ledger, formula: int, identifier: str) -> bool:
    """The expert's mark counts even if the words stand in the text, where they then mean something else."""
    decision = ledger.effective(formula, identifier)
    return decision is not None and {each["evidence"] for each in decision.definientia} == {"inferred"}


def misread_identifiers(run: Run) -> Iterator[Misread]:
    """By the strict policy."""
    rows = run.identifier_outcomes.filter(lenient=False).order_by("pk")
    columns = (
        "formula",
        "formula__document",
        "formula__document__title",
        "identifier",
        "kind",
        "definiens",
        "expected",
    )
    grouped = defaultdict(list)
    meanings: dict[int, dict[str, set[str]]] = defaultdict(dict)
    for formula, document, title, identifier, kind, answer, expected in rows.values_list(*columns):
        grouped[formula, document, title, identifier].append((kind, answer, expected))
        meanings[document].setdefault(identifier, set()).update(filter(None, map(bare_words, expected)))
    texts = _texts(run)
    gold = {pk: each for some in batches(list(texts)) for pk, each in ledgers(some, run.position).items()}
    for (formula, document, title, identifier), outcomes in grouped.items():
        others = set().union(*(words for name, words in meanings[document].items() if name != identifier))
        expected = outcomes[0][2]
        wrong = [
            (answer, wrong_answer_kind(answer, expected, others))
            for kind, answer, _ in outcomes
            if kind == IdentifierOutcome.Kind.FP
        ]
        miss: Kind | None = None
        if any(kind == IdentifierOutcome.Kind.FN for kind, _, _ in outcomes):
            miss = miss_kind(expected, [kind for _, kind in wrong], texts.get(document, ""))
            if document in gold and _is_inferred(gold[document], formula, identifier):
                miss = "unstated"
        if wrong or miss:
            yield Misread(formula, title, identifier, expected, wrong, miss)
