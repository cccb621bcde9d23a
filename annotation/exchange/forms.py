from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from django import forms
from django.utils.safestring import SafeString

from annotation.corpora.markup import label_highlights, sentence_html
from annotation.corpora.services import MAX_TITLE
from annotation.exchange.plans import Plan
from annotation.exchange.previews import FilePreview, Preview
from annotation.formats.jsonl_labels import MAX_AUTHOR_LENGTH
from annotation.formats.label_mapping import known_label
from annotation.formats.registry import READERS
from annotation.formats.tables import PARTS
from annotation.formats.uploads import Choices
from annotation.text.documents import Mark, Sentence
from annotation.text.labels import Labels

FORMAT_CHOICES = sorted(
    ((name, format.title) for name, format in READERS.items()), key=lambda pair: pair[1].lower()
)
ENCODING_CHOICES = [
    ("UTF-8", "UTF-8"),
    ("UTF-16LE", "UTF-16, little-endian"),
    ("UTF-16BE", "UTF-16, big-endian"),
    ("Windows-1252", "Western (Windows-1252)"),
    ("ISO-8859-15", "Western (ISO-8859-15)"),
    ("macintosh", "Western (Mac)"),
    ("Windows-1250", "Central European (Windows-1250)"),
    ("ISO-8859-2", "Central European (ISO-8859-2)"),
    ("Windows-1251", "Cyrillic (Windows-1251)"),
    ("KOI8-R", "Cyrillic (KOI8-R)"),
    ("Windows-1253", "Greek (Windows-1253)"),
    ("Windows-1254", "Turkish (Windows-1254)"),
    ("GB18030", "Chinese (GB18030)"),
    ("Big5", "Chinese (Big5)"),
    ("Shift_JIS", "Japanese (Shift JIS)"),
    ("EUC-KR", "Korean (EUC-KR)"),
]
TARGETS = [("term", "Term"), ("definition", "Definition"), ("ignore", "Ignore")]
# No column's name begins with a space.
NO_COLUMN = " none"


class ImportForm(forms.Form):
    """The files come beside it, in `request.FILES`."""

    title = forms.CharField(max_length=MAX_TITLE, required=False)
    # The pasted text is checked as a file is, with its line numbers intact.
    text = forms.Field(required=False, widget=forms.Textarea({"rows": 6}))
    article = forms.CharField(max_length=MAX_TITLE, required=False)
    format = forms.ChoiceField(choices=[("", "Detect it"), *FORMAT_CHOICES], required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        data["text"] = data.get("text") or ""
        has_files = self.files or "too_large" in self.data
        if not (has_files or data["text"].strip() or data.get("article") or self.errors):
            raise forms.ValidationError("Choose a file, paste some text or name an article.")
        return data


@dataclass(frozen=True)
class FileCard:
    """One file's part of the form."""

    file: FilePreview
    sentences: list[SafeString]
    is_kept: forms.BoundField
    fields: list[forms.BoundField]


class PlanForm(forms.Form):
    """The choices that a preview offers. With `is_final`, each label that it found must be mapped."""

    answers_of = forms.CharField(max_length=MAX_AUTHOR_LENGTH, required=False)

    def __init__(self, preview: Preview, plan: Plan, data: Any = None, *, is_final: bool = False) -> None:
        super().__init__(data, initial={"answers_of": plan.answers_of})
        self.preview, self.before, self.is_final = preview, plan, is_final
        shared = plan.choices
        self._select("format", "Format of all files", "Detect it", FORMAT_CHOICES, shared.format)
        self._select("encoding", "Encoding of all files", "Detect it", ENCODING_CHOICES, shared.encoding)
        self._select("others", "Labels without a choice", "Choose…", TARGETS, shared.label_map.get("*", ""))
        for number, (label, _) in enumerate(preview["labels"]):
            blank = f"{known.capitalize()} (found)" if (known := known_label(label)) else "No choice"
            self._select(f"label-{number}", label, blank, TARGETS, shared.label_map.get(label, ""))
        for number, file in enumerate(preview["files"]):
            self._add_file(number, file, plan.by_file.get(file["name"], Choices()))

    def _select(self, name: str, label: str, blank: str, choices: list[tuple[str, str]], chosen: str) -> None:
        others = [(chosen, chosen)] if chosen and chosen not in dict(choices) else []
        self.fields[name] = forms.ChoiceField(
            label=label, choices=[("", blank), *others, *choices], initial=chosen, required=False
        )

    def _add_file(self, number: int, file: FilePreview, own: Choices) -> None:
        def blank(found: str, chosen: str) -> str:
            return f"{found} (found)" if found and not chosen else "Detect it"

        self.fields[f"keep-{number}"] = forms.BooleanField(
            required=False, initial=file["name"] not in self.before.left_out
        )
        format = READERS[file["format"]].title if file["format"] else ""
        self._select(f"format-{number}", "Format", blank(format, own.format), FORMAT_CHOICES, own.format)
        if file["encoding"] or file["encodings"] or own.encoding:
            encodings = [*((name, f"{name} (might fit)") for name in file["encodings"]), *ENCODING_CHOICES]
            self._select(
                f"encoding-{number}",
                "Encoding",
                blank(file["encoding"], own.encoding),
                encodings,
                own.encoding,
            )
        found = dict(file["chosen_columns"])
        for part in PARTS if file["columns"] else ():
            chosen = (own.columns[part] or NO_COLUMN) if part in own.columns else ""
            columns = [(name, name) for name in file["columns"]] + [(NO_COLUMN, "None")] * (part != "text")
            nothing = blank(found[part], chosen) if part in found else "None found"
            self._select(f"column-{number}-{part}", f"{part.capitalize()} column", nothing, columns, chosen)

    def labels(self) -> list[tuple[forms.BoundField, int]]:
        return [(self[f"label-{number}"], count) for number, (_, count) in enumerate(self.preview["labels"])]

    def has_labels(self) -> bool:
        return any(file["is_labelled"] for file in self.preview["files"])

    def cards(self) -> Iterator[FileCard]:
        for number, file in enumerate(self.preview["files"]):
            names = [f"format-{number}", f"encoding-{number}", *(f"column-{number}-{part}" for part in PARTS)]
            fields = [self[name] for name in names if name in self.fields]
            yield FileCard(file, list(map(_html, file["sentences"])), self[f"keep-{number}"], fields)

    def plan(self) -> Plan:
        given = self.cleaned_data
        label_map = {label: given.get(f"label-{n}") for n, (label, _) in enumerate(self.preview["labels"])}
        label_map["*"] = given.get("others")
        by_file, left_out = {}, []
        for number, file in enumerate(self.preview["files"]):
            chosen = {part: name for part in PARTS if (name := given.get(f"column-{number}-{part}"))}
            columns = {part: "" if name == NO_COLUMN else name for part, name in chosen.items()}
            by_file[file["name"]] = Choices(
                given.get(f"format-{number}", ""), given.get(f"encoding-{number}", ""), columns
            )
            if not given[f"keep-{number}"]:
                left_out.append(file["name"])
        choices = Choices(
            given.get("format", ""),
            given.get("encoding", ""),
            label_map={old: new for old, new in label_map.items() if new},
        )
        return replace(
            self.before,
            choices=choices,
            by_file=by_file,
            left_out=tuple(left_out),
            answers_of=given.get("answers_of", ""),
        )

    def clean(self) -> None:
        plan = self.plan()
        if not self.is_final or self.errors or "*" in plan.choices.label_map:
            return
        found = {label for label, _ in self.preview["labels"] if not known_label(label)}
        if not self.preview["more_files"]:
            # A file that is left out, or read in another way, no longer has these labels.
            found &= {
                label
                for file in self.preview["files"]
                if file["name"] not in plan.left_out
                and plan.choices_for(file["name"]).format in ("", file["format"])
                for label in file["labels"]
            }
        if unmapped := sorted(found - plan.choices.label_map.keys()):
            raise forms.ValidationError(f"Say what these labels are, or ignore them: {', '.join(unmapped)}.")


def _html(shown: dict[str, Any]) -> SafeString:
    tokens = tuple((start, end) for start, end in shown["tokens"])
    sentence = Sentence(shown["text"], tokens, tuple(Mark(**mark) for mark in shown["marks"]))
    return sentence_html(sentence, label_highlights(Labels.from_json(shown["labels"])))
