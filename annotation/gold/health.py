"""Gold health: the entries that are worth a second look."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from annotation.corpora.models import Document, Formula, Sentence
from annotation.corpora.services import batches
from annotation.gold.concepts import qids_in_gold
from annotation.gold.definientia import Stored, wording
from annotation.gold.ledger import Ledger, ledgers
from annotation.gold.models import CandidateList, Concept, Dismissal, State, Statement
from annotation.gold.offers import Offers
from annotation.gold.selectors import concepts_cached, documents_with_gold
from annotation.gold.vocabulary import Vocabulary, content_words, stem
from annotation.text.tex import identifier_key
from defreview.accounts.models import Project

# In the order in which they are listed: the surest first.
KINDS = {
    "item": "Item merged, deleted or relabelled",
    "typo": "Likely typo",
    "spaces": "Stray spaces",
    "stranger": "Identifier not in its formula",
    "unentered": "Identifier without an entry",
    "absent": "Wording nowhere in the article",
    "model": "A confident model disagrees",
}
CONFIDENT = 0.8
INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
FONT = re.compile(r"\\(?:math[a-z]+|boldsymbol|text[a-z]*|operatorname)")
TEX_SYMBOL = re.compile(r"\\[A-Za-z]+|[^\W_]")


@dataclass(frozen=True)
class Remedy:
    """A change to the entry that one step makes."""

    title: str
    state: str
    definientia: list[Stored]


@dataclass(frozen=True)
class Finding:
    """With no formula it is about a meaning of the whole document, which `seen_in` shows."""

    kind: str
    document: Document
    formula: Formula | None
    seen_in: Formula | None
    identifier: str
    text: str
    message: str
    remedy: Remedy | None = None

    @cached_property
    def key(self) -> str:
        """Changes with what was found, so that a dismissal does not hide a new fault."""
        where = [self.document.pk, self.formula and self.formula.pk, self.identifier]
        return hashlib.sha256(json.dumps([*where, self.kind, self.text, self.message]).encode()).hexdigest()


# The kind, the message and, if one step can mend it, that step's title and the fields that it changes.
Fault = tuple[str, str, str, Mapping[str, str]]


def _item_faults(definiens: Stored, concepts: Mapping[str, Concept]) -> Iterator[Fault]:
    concept = concepts.get(definiens["wikidata"])
    if concept is None or concept.fetched_at is None:
        return
    qid, label = concept.qid, definiens["label"]
    if concept.deleted:
        unlinked = {"text": wording(definiens) or concept.label or qid, "wikidata": "", "label": ""}
        yield "item", f"{qid} has been deleted from Wikidata.", "Unlink it", unlinked
    elif target := concepts.get(concept.merged_into):
        merged = {"wikidata": target.qid, "label": target.label}
        yield "item", f"{qid} was merged into {target.qid}, “{target}”.", f"Link {target.qid}", merged
    elif label and concept.label and label.casefold() != concept.label.casefold():
        # Words of the expert's own stay; only a copy of the old label follows the new one.
        renamed = {
            "label": concept.label,
            "text": concept.label if wording(definiens) == label else definiens["text"],
        }
        yield "item", f"{qid} is now called “{concept.label}”.", "Take the new label", renamed


def _wording_faults(definiens: Stored, article: Vocabulary, corpus: Vocabulary) -> Iterator[Fault]:
    text = definiens["text"]
    trimmed = " ".join(INVISIBLE.sub("", text).split())
    if text != trimmed and (trimmed or definiens.get("wikidata")):
        yield "spaces", "It has spaces at an end, doubled or invisible.", "Trim it", {"text": trimmed}
    words = content_words(wording(definiens))
    strangers = [word for word in words if not article.has(word)]
    unheard_of = [word for word in strangers if not corpus.has(word)]
    for word in unheard_of:
        if right := article.correction(word) or corpus.correction(word):
            mended = {"text": re.sub(rf"\b{word}\b", right, text, flags=re.IGNORECASE)}
            yield "typo", f"“{word}” may stand for “{right}”.", f"Write “{right}”", mended
            return
    # An item's label is Wikidata's wording, so it is suspect only if no document at all has a word of it.
    if definiens["wikidata"]:
        strangers = unheard_of if len(unheard_of) == len(words) else []
    if strangers and definiens["evidence"] != "inferred":
        quoted = " or ".join(f"“{word}”" for word in strangers)
        yield "absent", f"The article never says {quoted}.", "Mark it inferred", {"evidence": "inferred"}


def _symbols(tex: str) -> list[str]:
    """Without fonts, and with one spelling for a letter's variants."""
    return [key for symbol in TEX_SYMBOL.findall(FONT.sub("", tex)) if (key := identifier_key(symbol))]


def _is_written_in(identifier: str, formula: Formula) -> bool:
    """Detection has gaps, so it is enough that the TeX has the identifier's symbols."""
    is_detected = identifier_key(identifier) in map(identifier_key, formula.identifiers)
    return is_detected or set(_symbols(identifier)) <= set(_symbols(formula.tex))


def _unentered(formula: Formula, entered: list[str]) -> Iterator[str]:
    """Leaves out those that the gold only cuts otherwise, as with `Q_{1}` for the `Q` detected in `Q1`."""
    detected = {identifier_key(identifier): identifier for identifier in formula.identifiers}
    undetected = [
        identifier for identifier in entered if detected.pop(identifier_key(identifier), None) is None
    ]
    covered = {symbol for identifier in undetected for symbol in _symbols(identifier)}
    return (identifier for identifier in detected.values() if covered.isdisjoint(_symbols(identifier)[:1]))


def _stems(text: str) -> set[str]:
    return set(map(stem, content_words(text))) or {text.casefold()}


@dataclass(frozen=True)
class _Examination:
    document: Document
    formulae: list[Formula]
    ledger: Ledger
    offers: Offers
    article: Vocabulary
    corpus: Vocabulary
    concepts: Mapping[str, Concept]

    def findings(self) -> Iterator[Finding]:
        for entry in self.ledger.entries(None):
            using = (each for each in self.formulae if entry.identifier in self.ledger.identifiers(each))
            yield from self._of_entry(entry, None, next(using, None))
        for formula in self.formulae:
            for entry in self.ledger.entries(formula.pk):
                yield from self._of_entry(entry, formula, formula)
            yield from self._of_identifiers(formula)

    def _of_entry(
        self, entry: Statement, formula: Formula | None, seen_in: Formula | None
    ) -> Iterator[Finding]:
        where = (self.document, formula, seen_in, entry.identifier)
        definientia: list[Stored] = entry.definientia
        for index, definiens in enumerate(definientia):
            faults = [
                *_item_faults(definiens, self.concepts),
                *_wording_faults(definiens, self.article, self.corpus),
            ]
            for kind, message, title, fields in faults:
                mended = [
                    *definientia[:index],
                    cast(Stored, {**definiens, **fields}),
                    *definientia[index + 1 :],
                ]
                yield Finding(kind, *where, definiens["text"], message, Remedy(title, State.DEFINED, mended))
        if entry.state == State.DEFINED and (answer := self._rival(entry, formula)):
            text = "; ".join(wording(each) or each["wikidata"] for each in definientia)
            yield Finding("model", *where, text, f"The model is sure of “{answer}”.")

    def _rival(self, entry: Statement, formula: Formula | None) -> str:
        """The model's best answer, if it is confident and shares no word with the gold."""
        best = next(iter(self.offers.ranked(entry.identifier, formula.fid if formula else None)), None)
        if not (best and best["answer"] and best["score"] >= CONFIDENT):
            return ""
        names = [name for each in entry.definientia for name in (wording(each), *each["aliases"])]
        return "" if any(_stems(best["definiens"]) & _stems(name) for name in names) else best["definiens"]

    def _of_identifiers(self, formula: Formula) -> Iterator[Finding]:
        where = (self.document, formula, formula)
        strike = Remedy("Strike it", State.STRUCK, [])
        for entry in self.ledger.entries(formula.pk):
            if entry.state != State.STRUCK and not _is_written_in(entry.identifier, formula):
                yield Finding("stranger", *where, entry.identifier, "", "The TeX does not have it.", strike)
        if self.ledger.is_complete(formula.pk):
            for identifier in _unentered(formula, self.ledger.identifiers(formula)):
                message = "The TeX has it, and the complete formula does not."
                yield Finding("unentered", *where, identifier, "", message, strike)


def _words_by_document(documents: list[Document]) -> dict[int, set[str]]:
    """With the titles and the headings, and the targets of links."""
    words = {each.pk: set(content_words(" ".join([each.title, *each.sections]))) for each in documents}
    for batch in batches(list(words)):
        sentences = Sentence.objects.filter(document__in=batch, retired_at=None)
        for document, text, marks in sentences.values_list("document", "text", "marks").iterator():
            words[document].update(content_words(" ".join([text, *(mark[3] for mark in marks)])))
    return words


def findings_of(project: Project) -> list[Finding]:
    """Those that nobody has dismissed, by kind and then in reading order."""
    documents = list(documents_with_gold(project))
    words = _words_by_document(documents)
    concepts = concepts_cached(qids_in_gold(project))
    concepts |= concepts_cached(concept.merged_into for concept in concepts.values())
    corpus = Vocabulary(word for known in words.values() for word in known)
    found: list[Finding] = []
    for batch in batches(documents):
        gold = ledgers([document.pk for document in batch])
        formulae, lists = defaultdict(list), defaultdict(list)
        for formula in Formula.objects.filter(document__in=batch).order_by("fid"):
            formulae[formula.document_id].append(formula)
        # The scores of the untrained rules only rank; they say nothing of confidence.
        for each in CandidateList.objects.filter(document__in=batch, version__gt=0):
            lists[each.document_id].append(each)
        for document in batch:
            pk = document.pk
            article = Vocabulary(words[pk])
            found += _Examination(
                document, formulae[pk], gold[pk], Offers(lists[pk]), article, corpus, concepts
            ).findings()
    dismissed = set(Dismissal.objects.filter(document__project=project).values_list("finding", flat=True))
    found = [finding for finding in found if finding.key not in dismissed]
    return sorted(found, key=lambda finding: list(KINDS).index(finding.kind))
