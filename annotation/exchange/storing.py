"""Writing one record into a project: as a new document, or onto the one with the same content."""

import hashlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.db import IntegrityError, connection, transaction
from django.db.models import Max

from annotation.corpora.inserting import neighbours, rows_insert
from annotation.corpora.models import Document, Formula, Sentence, SourceFile, new_sentence_id
from annotation.corpora.selectors import DocumentText, documents_visible
from annotation.corpora.services import (
    MAX_TITLE,
    ROWS_PER_TRANSACTION,
    batches,
    document_purge,
    document_set_state,
    sentence_row,
)
from annotation.exchange.models import Addition, ImportReport
from annotation.exchange.readings import Notebook
from annotation.exchange.recutting import recut
from annotation.formats.problems import Note
from annotation.formats.records import Record
from annotation.gold.models import Change
from annotation.gold.selectors import gold_sequence
from annotation.gold.services import candidates_replace, gold_import
from annotation.labels.models import Annotation, Suggestion
from annotation.labels.selectors import curations_current
from annotation.labels.services import labels_import, queue_add, sentence_retokenise, suggestions_store
from annotation.labels.services.imports import labels_import_first
from annotation.text import documents
from annotation.text.labels import Labels
from annotation.text.tex import find_identifiers
from defreview.accounts.models import Contributor, Project
from defreview.accounts.services import contributor_named, project_lock
from defreview.jobs.progress import Progress
from defreview.wording import counted, printable

UNNAMED_AUTHOR = "Imported"
UNNAMED_MODEL = "imported"
_REPLACED = (
    "these labels replace other curated ones from an earlier file; "
    "to compare the two, import each as somebody's answers"
)
_OUTRANKED = "the labels that people curated here stay, and these are one more answer"


def content_hash(document: documents.Document) -> str:
    """The same for the same words, whatever the file's format, its name or the cuts between sentences."""
    # Without spaces, since a sentence can be split where there is none.
    letters = "".join("".join(sentence.text.split()) for sentence in document.sentences)
    return hashlib.sha256(unicodedata.normalize("NFC", letters).encode()).hexdigest()


def _led_to(labels: Labels, stored_ids: dict[str, str]) -> Labels:
    """With its far links naming sentences by the ids that they got here."""
    if not labels.far_links:
        return labels
    placed = (far for far in labels.far_links if far.sentence in stored_ids)
    return replace(labels, far_links=tuple(replace(far, sentence=stored_ids[far.sentence]) for far in placed))


@dataclass
class Storer:
    """Stores the records of one import, counts them in its report, and notes what an undo needs.

    With `answers_of`, labels are that contributor's answers. `credit` names the authors of unsigned ones.
    """

    project: Project
    source: SourceFile | None
    report: ImportReport
    answers_of: str = ""
    credit: str = UNNAMED_AUTHOR
    progress: Progress = field(default_factory=Progress)

    def __post_init__(self) -> None:
        self.notebook = Notebook()
        self._added: set[int] = set()
        # By an attempt that was interrupted.
        self._added_before = set(self.report.additions.filter(is_new=True).values_list("document", flat=True))

    def store(self, record: Record) -> None:
        digest = content_hash(record.document)
        twins = documents_visible(self.project).filter(content_hash=digest)
        if twins.exists() or not self._add(record, digest):
            twin = twins.get()
            # A file may bring a document once for each of its annotators.
            is_own = twin.pk in self._added_before or (twin.pk in self._added and bool(record.labellings))
            self.report.duplicates += not is_own
            self._merge(record, DocumentText(twin))

    def _add(self, record: Record, digest: str) -> bool:
        """False if an import on another machine added the same document meanwhile."""
        pure = record.document
        for leftover in self.project.documents.filter(state=Document.State.IMPORTING, content_hash=digest):
            document_purge(leftover)
        document = Document.objects.create(
            project=self.project,
            # It is gone if its last document was deleted a moment ago.
            source=self.source and SourceFile.objects.filter(pk=self.source.pk).first(),
            title=pure.title[:MAX_TITLE] or "Untitled",
            content_hash=digest,
            collection=pure.collection,
            sections=list(pure.sections),
            metadata=dict(pure.metadata),
        )
        try:
            rows = self._write_text(document, pure)
            self._write_labels(record, document, dict(enumerate(rows)))
            text = DocumentText(document)
            self._write_gold(record, text)
            if record.candidates:
                candidates_replace(text=text, candidates=record.candidates, model=UNNAMED_MODEL, version=0)
            try:
                with transaction.atomic():
                    document_set_state(document=document, state=Document.State.READY)
                    self.progress.confirm()
                    Addition.objects.create(report=self.report, document=document, is_new=True)
                    self.report.documents += 1
                    self.report.sentences += len(rows)
                    self.report.save(update_fields=["documents", "sentences", "labelled", "decisions"])
            except IntegrityError:
                document_purge(document)
                return False
        except BaseException:
            # A transaction around it takes everything back.
            if not connection.needs_rollback:
                document_purge(document)
            raise
        self._added.add(document.pk)
        return True

    def _write_text(self, document: Document, pure: documents.Document) -> list[Sentence]:
        rows, start = [], 0
        for sentence, number in zip(pure.sentences, neighbours(bits=48), strict=False):
            bare = replace(sentence, tokens=(), id=sentence.id or f"s_{number:012x}")
            rows.append(sentence_row(document, bare, start=start))
            # Tuples of numbers cost the garbage collector nothing, and a dump has millions.
            rows[-1].tokens = sentence.tokens
            start += len(sentence.text) + 1
        for number, batch in enumerate(batches(rows)):
            self.progress.update(number * ROWS_PER_TRANSACTION / len(rows), f"Storing “{document.title}”")
            with transaction.atomic():
                used = self.project.sentences.filter(public_id__in=[row.public_id for row in batch])
                taken = set(used.values_list("public_id", flat=True))
                for row in batch:
                    if row.public_id in taken:
                        row.public_id = new_sentence_id()
                rows_insert(batch)
                queue_add(batch)
        external_ids = self._free_external_ids(pure)
        formulae = [
            Formula(
                document=document,
                fid=formula.fid,
                tex=formula.tex,
                display=formula.display,
                external_id=external_ids.get(formula.fid, ""),
                sentence=rows[formula.sentence],
                token=formula.token,
                identifiers=list(find_identifiers(formula.tex)),
            )
            for formula in pure.formulae
        ]
        for some in batches(formulae):
            rows_insert(some)
        return rows

    def _free_external_ids(self, pure: documents.Document) -> dict[int, str]:
        """By fid. A run names a formula by this id, so no two formulae of a project may share one."""
        named = [formula for formula in pure.formulae if formula.external_id]
        stored = Formula.objects.filter(document__in=documents_visible(self.project)).exclude(external_id="")
        taken = set(stored.values_list("external_id", flat=True)) if named else set()
        free = {}
        for formula in named:
            if formula.external_id in taken:
                self._note(
                    pure.title,
                    f"another formula has the id “{formula.external_id}”, so this one gets its own",
                )
            else:
                free[formula.fid] = formula.external_id
                taken.add(formula.external_id)
        return free

    def _merge(self, record: Record, text: DocumentText) -> None:
        pure = record.document
        by_text = defaultdict(list)
        for row in reversed(text.sentences):
            by_text[row.text].append(row)
        rows = {}
        for index, sentence in enumerate(pure.sentences):
            if by_text[sentence.text]:
                rows[index] = by_text[sentence.text].pop()
        labelled, homes, unplaced = record, rows, len(record.labellings.keys() - rows.keys())
        is_cut_alike = len(rows) == len(pure.sentences) == len(text.sentences)
        if record.labellings and not is_cut_alike and (fitted := recut(record, text)):
            (labelled, unplaced), homes = fitted, dict(enumerate(text.sentences))
        for index in homes.keys() & labelled.labellings.keys():
            spans = labelled.labellings[index].labels.spans
            edges = {edge for span in spans for piece in span.ranges for edge in piece}
            if edges.difference(*homes[index].tokens):
                homes[index] = sentence_retokenise(sentence=homes[index], edges=edges)
        self._write_labels(labelled, text.row, homes)
        if unplaced:
            self._note(
                pure.title,
                f"it is cut differently here, so {counted(unplaced, 'labelled sentence')} found no place",
            )
        if record.candidates:
            self._note(pure.title, "it was there already, so the file's candidates were skipped")
        if record.gold or record.meanings:
            text = DocumentText(text.row)
            same_formulae = [(f.fid, f.tex) for f in pure.formulae] == [(f.fid, f.tex) for f in text.formulae]
            if same_formulae and is_cut_alike:
                self._write_gold(record, text)
            else:
                self._note(
                    pure.title, "it has other sentences or formulae here, so the file's gold was skipped"
                )

    def _note(self, title: str, message: str) -> None:
        self.notebook.add(Note(f"{self.report.name}, “{title}”", None, message))

    def _write_labels(self, record: Record, document: Document, rows: dict[int, Sentence]) -> None:
        sentences = record.document.sentences
        stored_ids = {sentences[index].id: row.public_id for index, row in rows.items()}
        answers: dict[tuple[str, bool], list[tuple[Sentence, Labels]]] = defaultdict(list)
        suggestions = []
        for index in sorted(rows.keys() & record.labellings.keys()):
            labelling = record.labellings[index]
            labels = _led_to(labelling.labels, stored_ids)
            if labelling.origin == "model":
                suggestions.append(
                    Suggestion(
                        sentence=rows[index],
                        labels=labels.to_json(),
                        confidence=labelling.confidence,
                        model=labelling.author[:100] or UNNAMED_MODEL,
                    )
                )
            else:
                author = self.answers_of or printable(labelling.author).strip() or self.credit
                answers[author, labelling.origin == "curated" and not self.answers_of].append(
                    (rows[index], labels)
                )
        for (author, curated), labelled in answers.items():
            contributor = contributor_named(author)
            clashes: Counter[str] = Counter()
            for batch in batches(labelled):
                self.progress.update(1, f"Storing the labels of “{record.document.title}”")
                clashes += self._write_answers(document, contributor, batch, curated)
            for clash, number in clashes.items():
                self._note(record.document.title, f"in {counted(number, 'sentence')}, {clash}")
        for some in batches(suggestions):
            suggestions_store(some)
            self._remember(document, suggested=[each.sentence_id for each in some])

    @transaction.atomic
    def _write_answers(
        self,
        document: Document,
        author: Contributor,
        labelled: Sequence[tuple[Sentence, Labels]],
        curated: bool,
    ) -> Counter[str]:
        """Counts the sentences where other labels stood, by what became of them."""
        if document.state == Document.State.IMPORTING:
            labels_import_first(project=self.project, contributor=author, labelled=labelled, curated=curated)
            self.report.labelled += len(labelled)
            return Counter()
        project_lock(self.project.pk)
        sentences = [sentence.pk for sentence, _ in labelled]
        own = Annotation.objects.filter(sentence__in=sentences, contributor=author)
        last = own.aggregate(last=Max("pk"))["last"] or 0
        answers = own.filter(status=Annotation.Status.CURRENT).values_list("pk", flat=True)
        curations = curations_current().filter(sentence__in=sentences).values_list("pk", flat=True)
        answers_before, curations_before = set(answers), set(curations)
        new = labels_import(project=self.project, contributor=author, labelled=labelled, curated=curated)
        if not new:
            return Counter()
        self.report.labelled += new
        superseded, curations_after = answers_before.difference(answers.all()), set(curations.all())
        displaced = curations_before - curations_after
        self._remember(
            document,
            annotations=list(own.filter(pk__gt=last).values_list("pk", flat=True)),
            superseded=sorted(superseded),
            displaced=sorted(displaced),
        )
        if not curated:
            return Counter({f"these labels replace other answers of {author.name}": len(superseded)})
        return Counter({_REPLACED: len(displaced), _OUTRANKED: new - len(curations_after - curations_before)})

    def _remember(self, document: Document, **ids: list[int]) -> None:
        """A new document is undone as a whole."""
        if document.state != Document.State.IMPORTING and any(ids.values()):
            Addition.objects.create(report=self.report, document=document, **ids)

    def _write_gold(self, record: Record, text: DocumentText) -> None:
        if (record.gold or record.meanings) and self.answers_of:
            self._note(record.document.title, "its identifiers were skipped, since the gold takes no answers")
        elif record.gold or record.meanings:
            contributor = contributor_named(self.credit)
            changes = Change.objects.filter(
                document=text.row, author=contributor, sequence__gt=gold_sequence(self.project)
            )
            self.report.decisions += gold_import(
                text=text, gold=record.gold, meanings=record.meanings, contributor=contributor
            )
            self._remember(text.row, changes=list(changes.values_list("pk", flat=True)))
