"""What the export command, the Export page and the API share."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.db.models import Q
from django.utils.text import slugify

from annotation.corpora.models import Sentence
from annotation.corpora.selectors import documents_in_use
from annotation.exchange.export_records import CURATED, Selection, project_records, record_of
from annotation.formats.label_studio import LABELLING_CONFIG
from annotation.formats.losses import Loss, count_losses
from annotation.formats.problems import Notify, ignore
from annotation.formats.writing import WRITERS, write_records
from annotation.gold.exports import gold_csv, gold_json
from annotation.labels.blindness import still_asked
from annotation.labels.sampling import is_bare
from annotation.labels.selectors import answers_current, visible_to
from defreview.accounts.access import Access
from defreview.accounts.models import Contributor, Project
from defreview.errors import Refusal

__all__ = [
    "EXPORT_FORMATS",
    "Download",
    "Report",
    "ReportFormat",
    "Selection",
    "answers_held_back",
    "export_register",
    "export_survey",
    "labels_selected",
    "people_with_answers",
    "project_export",
    "record_of",
]

# Counting what formats lose reads every sentence, so in a larger project it waits to be asked for.
SENTENCES_SURVEYED = 5_000


@dataclass(frozen=True)
class Download:
    """Nothing is read before the first of the `parts` is asked for."""

    name: str
    content_type: str
    parts: Iterator[bytes]


@dataclass(frozen=True)
class _WholeFile:
    ending: str
    content_type: str
    write: Callable[[Project], str]

    def parts(self, project: Project) -> Iterator[bytes]:
        yield self.write(project).encode()


_WITHOUT_SENTENCES = {
    "gold-json": _WholeFile("-gold.json", "application/json", lambda project: gold_json(project, None)),
    "gold-csv": _WholeFile("-gold.csv", "text/csv", lambda project: gold_csv(project, None)),
    "label-studio-config": _WholeFile("-label-studio.xml", "application/xml", lambda _: LABELLING_CONFIG),
}


@dataclass(frozen=True)
class Report:
    """What a report is asked to export. It holds what people confirmed, and suggestions only on request."""

    project: Project
    with_suggestions: bool
    access: Access | None
    notify: Notify


@dataclass(frozen=True)
class ReportFormat:
    """One that a later layer writes. The Export page lists it under its `group`."""

    group: str
    title: str
    ending: str
    content_type: str
    write: Callable[[Report], str]

    def parts(self, report: Report) -> Iterator[bytes]:
        yield self.write(report).encode()


@dataclass(frozen=True)
class _AskedSelection(Selection):
    access: Access | None = None


REPORT_FORMATS: dict[str, ReportFormat] = {}
EXPORT_FORMATS = [*WRITERS, *_WITHOUT_SENTENCES]


def export_register(name: str, format: ReportFormat) -> None:
    """Call it when the app is ready, before any command or address is loaded."""
    if name not in REPORT_FORMATS:
        EXPORT_FORMATS.append(name)
    REPORT_FORMATS[name] = format


def people_with_answers(project: Project) -> dict[str, Contributor]:
    """By the name that asks for them. An imported author may have the name of a member."""
    answers = answers_current().filter(sentence__project=project)
    people = list(Contributor.objects.filter(pk__in=answers.values("contributor")))
    members = {person.name for person in people if person.user_id}
    named = {
        f"{person.name} (imported)" if person.name in members and not person.user_id else person.name: person
        for person in people
    }
    return dict(sorted(named.items(), key=lambda item: item[0].casefold()))


def _withheld_from(access: Access) -> frozenset[int]:
    project = access.project
    asked = still_asked(access).filter(project=project, sentence__suggestion__isnull=False)
    texts = asked.values_list("pk", "sentence__text").iterator() if project.blind_share else ()
    return frozenset(pk for pk, text in texts if is_bare(project, text))


def labels_selected(
    project: Project, *, answers_of: str = "", suggestions: bool = False, access: Access | None = None
) -> Selection:
    """Pass the `access` of whoever asks over the network: it holds back the answers that they may not see."""
    if not answers_of:
        withheld = _withheld_from(access) if access and suggestions else frozenset()
        return _AskedSelection(suggestions=suggestions, withheld=withheld, access=access)
    if suggestions:
        raise Refusal("An export holds one person's answers or the suggestions, not both.")
    people = people_with_answers(project)
    alike = [person for name, person in people.items() if name.casefold() == answers_of.casefold()]
    if answers_of not in people and len(alike) != 1:
        known = f"Those who have: {', '.join(people)}." if people else "Nobody has yet."
        raise Refusal(f"Nobody called “{answers_of}” has answered in “{project.name}”. {known}")
    person = people.get(answers_of) or alike[0]
    return Selection(contributor=person, visible=visible_to(access) if access else Q())


def project_export(
    project: Project, format: str, selection: Selection = CURATED, *, notify: Notify = ignore
) -> Download:
    """After the last part, `notify` hears what the format could not hold."""
    if file := _WITHOUT_SENTENCES.get(format):
        if not selection.is_curated:
            raise Refusal(f"The format {format} holds no answers or suggestions.")
        return Download(
            project.slug + file.ending, f"{file.content_type}; charset=utf-8", file.parts(project)
        )
    if registered := REPORT_FORMATS.get(format):
        if selection.contributor:
            raise Refusal(f"The format {format} holds no answers of one person.")
        access = selection.access if isinstance(selection, _AskedSelection) else None
        parts = registered.parts(Report(project, selection.suggestions, access, notify))
        return Download(project.slug + registered.ending, f"{registered.content_type}; charset=utf-8", parts)
    if format not in WRITERS:
        raise Refusal(f"There is no format “{format}”. Choose from {', '.join(EXPORT_FORMATS)}.")
    whose = "suggestions" if selection.suggestions else ""
    if selection.contributor:
        whose = slugify(selection.contributor.name)[:40] or "answers"
    name = "-".join(filter(None, [project.slug, whose])) + WRITERS[format].ending
    parts = write_records(project_records(project, selection), format, notify=notify)
    return Download(name, WRITERS[format].content_type, parts)


@dataclass(frozen=True)
class Survey:
    """`losses` says, for each format, what it cannot hold. If nothing was counted, `labelled` is None."""

    sentences: int
    labelled: int | None
    losses: dict[str, list[str]]


def export_survey(
    project: Project, selection: Selection = CURATED, *, whatever_its_size: bool = False
) -> Survey:
    size = Sentence.objects.filter(document__in=documents_in_use(project), retired_at=None).count()
    if size > SENTENCES_SURVEYED and not whatever_its_size:
        kinds = {
            name: [loss.value for loss in Loss if loss in writer.loses] for name, writer in WRITERS.items()
        }
        return Survey(size, None, kinds)
    counts: Counter[Loss] = Counter()
    labelled = 0
    for record in project_records(project, selection):
        counts.update(count_losses(record))
        labelled += len(record.labellings)
    return Survey(size, labelled, {name: writer.losses(counts) for name, writer in WRITERS.items()})


def answers_held_back(project: Project, selection: Selection) -> int:
    if not selection.contributor:
        return len(selection.withheld)
    answers = answers_current().filter(sentence__project=project, contributor=selection.contributor)
    return answers.count() - answers.filter(selection.visible).count()
