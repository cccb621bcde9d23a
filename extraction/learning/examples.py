"""A project's curated labels and gold, in the form that the pure models take."""

from collections.abc import Sequence

from annotation.corpora.models import Document
from annotation.corpora.selectors import read_steadily
from annotation.gold.selectors import document_gold, documents_with_gold
from annotation.labels.models import Curation
from annotation.labels.selectors import curations_in_use
from annotation.text.labels import Labels
from defreview.accounts.models import Project
from defreview.jobs.progress import Progress
from extraction.identifiers import Article
from extraction.learning.contexts import contexts_of
from extraction.learning.models import Task
from extraction.learning.parsing import Syntax, parses_of
from extraction.learning.selection import MIN_DOCUMENTS, TrainingSet, is_set_aside
from extraction.terms import Example
from extraction.terms.ordering import UNCERTAIN


def curations_of(project: Project) -> list[Curation]:
    related = curations_in_use(project).select_related("sentence", "annotation")
    return list(related.prefetch_related("sentence__document"))


def examples_of(
    curations: Sequence[Curation], syntax: Syntax, progress: Progress, *, min_documents: int
) -> list[Example]:
    """Examples are grouped by document, unless there are too few or their sentences are unrelated."""
    sentences = [curation.sentence for curation in curations]
    are_few = len({sentence.document_id for sentence in sentences}) < min_documents
    return [
        Example(
            sentence.pure(),
            parse,
            Labels.from_json(curation.annotation.labels),
            "" if are_few or sentence.document.collection else sentence.document.content_hash,
            context,
            picked=curation.annotation.queue_reason == UNCERTAIN,
        )
        for curation, sentence, parse, context in zip(
            curations, sentences, parses_of(sentences, syntax, progress), contexts_of(sentences), strict=True
        )
    ]


def articles_of(
    documents: Sequence[Document], syntax: Syntax, sequence: int, progress: Progress
) -> list[Article]:
    """With the gold as it stood at `sequence`."""
    articles = []
    for number, document in enumerate(documents):
        text, pure, gold = read_steadily(
            document, lambda text: (text, text.pure, document_gold(text, sequence=sequence))
        )
        share = progress.part(number / len(documents), (number + 1) / len(documents))
        parses = tuple(parses_of(text.sentences, syntax, share))
        articles.append(Article(pure, parses, gold))
    return articles


def training_set(
    project: Project, task: str, syntax: Syntax, position: int, progress: Progress
) -> TrainingSet:
    if task == Task.IDENTIFIERS:
        documents = list(documents_with_gold(project))
        aside = [is_set_aside(document.content_hash) for document in documents]
        return TrainingSet(articles_of(documents, syntax, position, progress), aside, "documents")
    examples = examples_of(curations_of(project), syntax, progress, min_documents=MIN_DOCUMENTS)
    return examples_divided(examples, grouping_of(examples))


def examples_divided(examples: Sequence[Example], basis: str) -> TrainingSet:
    aside = [is_set_aside(example.document or example.sentence.text) for example in examples]
    return TrainingSet(examples, aside, basis)


def grouping_of(examples: Sequence[Example]) -> str:
    return "documents" if any(example.document for example in examples) else "sentences"
