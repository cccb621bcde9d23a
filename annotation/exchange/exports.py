from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from annotation.corpora.selectors import DocumentText, documents_in_use, read_steadily
from annotation.formats.jsonl import write_record
from annotation.formats.records import Labelling, Record
from annotation.gold.exports import gold_csv, gold_json
from annotation.gold.selectors import document_gold, document_meanings
from annotation.labels.selectors import curated_labels, far_links_resolved
from annotation.text.labels import Labels
from defreview.accounts.models import Project


def record_of(text: DocumentText) -> Record:
    curations = curated_labels(text)
    labellings = {}
    for index, sentence in enumerate(text.sentences):
        if curation := curations.get(sentence.pk):
            labels = far_links_resolved(Labels.from_json(curation.annotation.labels), text)
            labellings[index] = Labelling(labels, author=curation.annotation.contributor.name)
    return Record(text.pure, labellings, document_gold(text, inherit=False), document_meanings(text))


def json_lines(project: Project) -> Iterator[str]:
    for document in documents_in_use(project):
        yield "".join(write_record(read_steadily(document, record_of)))


@dataclass(frozen=True)
class ExportFormat:
    extension: str
    content_type: str
    write: Callable[[Project], Iterable[str]]


EXPORT_FORMATS = {
    "jsonl": ExportFormat(".jsonl", "application/jsonl", json_lines),
    "gold-json": ExportFormat("-gold.json", "application/json", lambda project: [gold_json(project, None)]),
    "gold-csv": ExportFormat("-gold.csv", "text/csv", lambda project: [gold_csv(project, None)]),
}
