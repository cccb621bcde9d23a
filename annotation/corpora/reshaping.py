"""Split, join and re-tokenise sentences.

These functions change the text's rows only. `annotation.labels.services` wraps them, in a transaction that
holds the project's lock and hands the labels on.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db.models.functions import Length
from django.utils import timezone

from annotation.corpora.models import Document, Flag, Formula, Sentence
from annotation.corpora.selectors import sentences_of
from annotation.corpora.services import document_announce, sentence_row
from annotation.text import documents
from annotation.text.documents import Mark, is_formula
from annotation.text.splitting import SentenceTooLongError, check_length
from annotation.text.tokenising import split_tokens
from defreview.errors import Refusal


def document_require_in_use(document: Document) -> None:
    if document.state != Document.State.READY:
        raise Refusal(f"“{document.title}” is archived or deleted, so it cannot be changed.")


def sentence_require_current(sentence: Sentence) -> None:
    if sentence.retired_at:
        raise Refusal("Someone has split or joined this sentence meanwhile. Reload the page.")


def successors_of(sentence: Sentence) -> list[Sentence]:
    """Today's sentences that hold its text: itself, unless it is retired."""
    if not sentence.retired_at:
        return [sentence]
    today = sentences_of(sentence.document)
    first = today.filter(start__lte=sentence.start).last()
    return list(today.filter(start__gte=first.start if first else 0, start__lt=sentence.end))


def parts_of_split(sentence: Sentence, token: int) -> list[Sentence]:
    """Unsaved successors, of which the second starts at that token."""
    if not 0 < token < len(sentence.tokens):
        raise Refusal("Choose the word that starts the second sentence.")
    return [
        _part(sentence, 0, sentence.tokens[token - 1][1]),
        _part(sentence, sentence.tokens[token][0], len(sentence.text)),
    ]


def _imported_at(document: Document, offset: int) -> Sentence:
    """The first sentence that ever held that place."""
    holders = document.sentences.filter(start__lte=offset, start__gt=offset - Length("text"))
    return holders.earliest("pk")


def _part(sentence: Sentence, start: int, end: int) -> Sentence:
    whole = sentence.pure()
    # A join may have taken this text out of its paragraph and section.
    origin = _imported_at(sentence.document, sentence.start + start)
    part = replace(
        whole,
        id="",
        paragraph=origin.paragraph,
        section=origin.section,
        metadata={**whole.metadata, **origin.metadata},
        text=whole.text[start:end],
        tokens=tuple((low - start, high - start) for low, high in whole.tokens if start <= low < end),
        marks=tuple(
            replace(mark, start=max(mark.start, start) - start, end=min(mark.end, end) - start)
            for mark in whole.marks
            if mark.start < end and start < mark.end
        ),
    )
    return sentence_row(sentence.document, part, start=sentence.start + start)


def _importable(sentence: documents.Sentence) -> documents.Sentence:
    """A longer sentence than an import takes would spoil the project's export."""
    try:
        check_length(sentence)
    except SentenceTooLongError as error:
        raise Refusal(f"That cannot be done: with it, {error}.") from error
    return sentence


def whole_of_join(first: Sentence, second: Sentence) -> Sentence:
    """The unsaved successor of two neighbours."""
    shift = second.start - first.start
    head, tail = first.pure(), second.pure()
    whole = documents.Sentence(
        text=head.text.ljust(shift) + tail.text,
        tokens=(*head.tokens, *((start + shift, end + shift) for start, end in tail.tokens)),
        marks=(*head.marks, *(Mark(m.start + shift, m.end + shift, m.kind, m.target) for m in tail.marks)),
        paragraph=head.paragraph,
        section=head.section,
        excluded=head.excluded and tail.excluded,
        metadata={**tail.metadata, **head.metadata},
    )
    return sentence_row(first.document, _importable(whole), start=first.start)


def with_tokens_split(sentence: Sentence, edges: Iterable[int]) -> Sentence | None:
    """The unsaved successor, or None if no token is cut. A formula stays one token."""
    old = sentence.pure()
    formulae = [(start, end) for start, end in old.tokens if is_formula(old.text[start:end])]
    cuts = [edge for edge in edges if not any(start < edge < end for start, end in formulae)]
    tokens = split_tokens(old.tokens, cuts)
    if tokens == old.tokens:
        return None
    new = _importable(replace(old, id="", tokens=tokens))
    return sentence_row(sentence.document, new, start=sentence.start)


def sentences_replace(*, old: Sequence[Sentence], new: Sequence[Sentence]) -> None:
    """Retire `old` and save `new`, which hold the same text. Formulae and flags move along."""
    Sentence.objects.filter(pk__in=[sentence.pk for sentence in old]).update(retired_at=timezone.now())
    Sentence.objects.bulk_create(new)

    places = {
        sentence.start + start: (sentence, index)
        for sentence in new
        for index, (start, _) in enumerate(sentence.tokens)
    }
    formulae = list(Formula.objects.filter(sentence__in=old).select_related("sentence"))
    for formula in formulae:
        if formula.token is None:
            formula.sentence = new[-1]
        else:
            offset = formula.sentence.start + formula.sentence.tokens[formula.token][0]
            formula.sentence, formula.token = places[offset]
    Formula.objects.bulk_update(formulae, ["sentence", "token"])

    homes = {formula.pk: formula.sentence for formula in formulae}
    flags = list(Flag.objects.filter(sentence__in=old))
    for flag in flags:
        flag.sentence = homes.get(flag.formula_id or 0, new[0])
    Flag.objects.bulk_update(flags, ["sentence"])
    document_announce(new[0].document)


def sentence_set_excluded(*, sentence: Sentence, excluded: bool) -> None:
    sentence.excluded = excluded
    sentence.save(update_fields=["excluded"])
    document_announce(sentence.document)
