"""What a record holds that some formats cannot."""

from collections import Counter
from enum import Enum

from annotation.formats.records import Record
from annotation.formats.stretches import BREAKING_SPACE, labellings_of, pairs_of
from annotation.text.labels import Labels


class Loss(Enum):
    """Each names what is counted, and what becomes of it."""

    LINKS = "links between a term and its definition"
    LOOSE_LINKS = "links to words that are not marked in their own sentence"
    OVERLAPS = "spans that overlap another, where the term or the shorter span keeps the tokens"
    GAPS = "spans with gaps, whose pieces become spans"
    UNLABELLED = "unlabelled sentences, which are left out"
    UNLABELLED_AMONG_LABELLED = "unlabelled sentences of partly labelled documents, which are left out"
    ALL_EMPTY = "answers of “no definition” in documents without any span, which read as unlabelled"
    SUGGESTED = "marks on labels that a model made, which read as people's"
    EXCLUDED = "marks of “not a sentence”, which count as unlabelled"
    SPACING = "sentences with other spacing than one space between tokens"
    LINE_ENDS = "sentences with line ends or tabs, which become spaces"
    TOKENS = "sentences' tokens"
    AUTHORS = "labelled sentences' authors"
    GOLD = "decisions on identifiers"
    TITLES = "documents' titles"
    MARKUP = "documents' sections, markup and metadata"


def count_losses(record: Record) -> Counter[Loss]:
    """What a format would lose if it could hold none of these."""
    document, labellings = record.document, labellings_of(record)
    sentences = document.sentences
    answers = [labelling.labels for labelling in labellings.values()]
    pairs, loose = pairs_of(record)
    unlabelled = len(sentences) - len(labellings)
    people = [labelling for labelling in labellings.values() if labelling.origin != "model"]
    return Counter(
        {
            Loss.LINKS: len(pairs),
            Loss.LOOSE_LINKS: loose,
            Loss.OVERLAPS: sum(map(_overlaps, answers)),
            Loss.GAPS: sum(bool(span.pieces) for labels in answers for span in labels.spans),
            Loss.UNLABELLED: unlabelled,
            Loss.UNLABELLED_AMONG_LABELLED: unlabelled if labellings else 0,
            Loss.ALL_EMPTY: 0 if any(labels.spans for labels in answers) else len(answers),
            Loss.SUGGESTED: len(labellings) - len(people),
            Loss.EXCLUDED: sum(sentence.excluded for sentence in sentences),
            Loss.SPACING: sum(sentences[n].text != " ".join(sentences[n].words) for n in labellings),
            Loss.LINE_ENDS: sum(bool(BREAKING_SPACE.search(sentence.text)) for sentence in sentences),
            Loss.TOKENS: len(labellings or sentences),
            Loss.AUTHORS: len([labelling for labelling in people if labelling.author]),
            Loss.GOLD: len(record.meanings) + sum(len(formula.meanings) for formula in record.gold),
            Loss.TITLES: int(bool(labellings)),
            Loss.MARKUP: int(
                bool(document.sections or document.metadata) or any(s.marks or s.metadata for s in sentences)
            ),
        }
    )


def _overlaps(labels: Labels) -> int:
    """The spans that begin, or go on after a gap, inside another."""
    overlapping, reach = set(), 0
    for start, end, number in sorted(
        (*piece, n) for n, span in enumerate(labels.spans) for piece in span.ranges
    ):
        if start < reach:
            overlapping.add(number)
        reach = max(reach, end)
    return len(overlapping)
