"""From the files that somebody gives to the files to read: through archives, past litter, each part once."""

import posixpath
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from annotation.formats.archives import Entry, Unpacker, check_size, inner_path, is_tar, is_zip
from annotation.formats.decoding import decode_head, encoding_named
from annotation.formats.latex import is_main
from annotation.formats.litter import Paper, is_no_document, is_system_litter
from annotation.formats.naming import title_and_suffix
from annotation.formats.problems import InputError, Note, Notify, as_input_error, ignore
from annotation.formats.records import Record
from annotation.formats.registry import STREAMED, detect, format_by_suffix, format_named, is_zipped_document
from annotation.formats.sources import Findings, Format, Source
from annotation.text.splitting import SentenceTooLongError, check_length

NAMES_IN_A_NOTE = 200
_PAPER_BYTES = 2**21


@dataclass(frozen=True)
class Choices:
    """How to read a file. What is left empty is detected."""

    format: str = ""
    encoding: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    label_map: Mapping[str, str] = field(default_factory=dict)


def nothing_nearby(path: str) -> None:
    """An upload is all there is."""


@dataclass(frozen=True)
class Folder:
    """Files that may refer to each other, by their paths.

    Those that are `named` were chosen one by one. `nearby` finds a file that is not itself to be imported.
    """

    name: str
    files: Mapping[str, Entry]
    named: Collection[str] = ()
    nearby: Callable[[str], Entry | None] = nothing_nearby

    @classmethod
    def of(cls, data: bytes, name: str) -> Self:
        """One file that came alone."""
        path = name.rpartition("/")[2]
        return cls(name, {path: Entry.of(data, name)}, {path})

    def find(self, path: str) -> Entry | None:
        """Also as a system that ignores letter case would, and compressed."""
        found = self.files.get(path) or self.nearby(path)
        folded = (self._folded.get(_fold(path) + ending) for ending in ("", ".gz", ".bz2", ".xz"))
        return found or next(filter(None, folded), None)

    @cached_property
    def _folded(self) -> dict[str, Entry]:
        return {_fold(path): entry for path, entry in self.files.items()}


@dataclass(frozen=True)
class Readable:
    """A file to read, or the `error` in the way. `origin` is the given file that it came out of."""

    source: Source
    origin: Entry
    format: Format | None = None
    notes: tuple[Note, ...] = ()
    error: InputError | None = None
    # One of several LaTeX main files may only draw a figure for another.
    may_be_empty: bool = False

    def records(self, notify: Notify) -> Iterator[Record]:
        """Each has at least one sentence. An InputError may come after some."""
        name, found = self.source.name, False
        if self.format is None:
            raise self.error or InputError(name, None, "the file has no format")
        for note in self.notes:
            notify(note)
        self.source.findings.labels.clear()
        try:
            for record in self.format.read(_notifying(self.source, notify)):
                for sentence in record.document.sentences:
                    check_length(sentence)
                if record.document.sentences:
                    found = True
                    yield record
        except SentenceTooLongError as error:
            raise InputError(name, None, str(error)) from error
        if not found and self.may_be_empty:
            notify(Note(name, None, "skipped, because it has no sentences"))
        elif not found:
            raise InputError(name, None, "the file has no sentences")


def _notifying(source: Source, notify: Notify) -> Source:
    def sibling(path: str) -> Source | None:
        found = source.sibling(path)
        return found and _notifying(found, notify)

    return replace(source, notify=notify, sibling=sibling)


def walk(folders: Iterable[Folder], choose: Callable[[str], Choices], notify: Notify) -> Iterator[Readable]:
    """Read each file before asking for the next: its reader may take others along, and it is then removed.

    `choose` gives the choices for a file by its name. `notify` hears of what is skipped.
    """
    walker = _Walker(choose, notify)
    for folder in folders:
        yield from walker.folder(folder, None, None)


@dataclass
class _Walker:
    choose: Callable[[str], Choices]
    notify: Notify
    # The names of the files that were read, by themselves or as siblings.
    taken: set[str] = field(default_factory=set)

    def folder(self, folder: Folder, origin: Entry | None, unpacker: Unpacker | None) -> Iterator[Readable]:
        is_alone = len(folder.files) == len(folder.named) == 1
        paths = [path for path in folder.files if is_alone or not is_system_litter(path)]
        skipped = sorted(folder.files.keys() - set(paths))
        papers, mains = _papers(folder, paths)
        leaders = {path: format.name for path in paths if (format := format_by_suffix(path))}
        leaders = {path: name for path, name in leaders.items() if path in mains or name in ("brat", "w00")}
        # W00 comes with ten more files of the same name.
        stems = {path.rpartition(".")[0] for path, name in leaders.items() if name == "w00"}
        has_read = False
        for path in sorted(paths, key=lambda path: (0, path.count("/")) if path in leaders else (1, 0)):
            entry = folder.files[path]
            if entry.name in self.taken:
                has_read = True
            elif path not in leaders and (
                (path not in folder.named and is_no_document(path) and len(paths) > 1)
                or path.rpartition(".")[0] in stems
                or any(paper.holds(path, entry) for paper in papers)
            ):
                skipped.append(path)
            else:
                has_read = True
                self.taken.add(entry.name)
                with nullcontext(unpacker) if unpacker else Unpacker() as unpacking:
                    found = self._file(folder, path, origin or entry, unpacking)
                    is_one_of_many = path in mains and len(mains) > 1
                    yield from (
                        (replace(each, may_be_empty=True) for each in found) if is_one_of_many else found
                    )
        if skipped:
            self.notify(Note(folder.name, None, _skipped(skipped)))
        if not has_read:
            nothing = Entry.of(b"", folder.name)
            yield _refused(nothing, origin or nothing, InputError(folder.name, None, "it holds no documents"))

    def _file(self, folder: Folder, path: str, origin: Entry, unpacker: Unpacker) -> Iterator[Readable]:
        entry = folder.files[path]
        try:
            if entry is origin:
                check_size(entry.name, entry.size)
            entry = unpacker.decompressed(entry)
            head = entry.head()
            if is_tar(head) or (is_zip(head) and not is_zipped_document(entry)):
                members = Folder(entry.name, unpacker.members(entry, self.notify))
                found = self.folder(members, origin, unpacker)
            else:
                found = iter([self._readable(folder, path, entry, origin, unpacker)])
        except Exception as error:
            found = iter([_refused(entry, origin, as_input_error(entry.name, error))])
        yield from found

    def _readable(
        self, folder: Folder, path: str, entry: Entry, origin: Entry, unpacker: Unpacker
    ) -> Readable:
        choices, findings = self.choose(entry.name), Findings()
        try:
            encoding = choices.encoding and encoding_named(choices.encoding)
        except LookupError as error:
            raise InputError(entry.name, None, str(error)) from error

        def source_of(path: str, entry: Entry) -> Source:
            def sibling(relative: str) -> Source | None:
                inner = inner_path(posixpath.join(posixpath.dirname(path), relative.replace("\\", "/")))
                if inner is None or (found := folder.find(inner)) is None:
                    return None
                self.taken.add(found.name)
                found = unpacker.decompressed(found)
                check_size(found.name, found.size)
                return source_of(inner, found)

            return Source(
                entry.name,
                entry.open,
                ignore,
                choices.label_map,
                choices.columns,
                sibling,
                findings,
                encoding,
            )

        notes: list[Note] = []
        if choices.format:
            format = format_named(choices.format, entry.name)
        else:
            format = detect(entry, encoding, notes.append)
        if format.name not in STREAMED:
            check_size(entry.name, entry.size)
        return Readable(source_of(path, entry), origin, format, tuple(notes))


def _refused(entry: Entry, origin: Entry, error: InputError) -> Readable:
    return Readable(Source(entry.name, entry.open), origin, error=error)


def _papers(folder: Folder, paths: Iterable[str]) -> tuple[list[Paper], set[str]]:
    """The folders that hold a LaTeX main file, and those files."""
    mains: set[str] = set()
    words: set[str] = set()
    for path in paths:
        if (format := format_by_suffix(path)) and format.name == "latex":
            # One that cannot be opened says so when its turn comes.
            with suppress(InputError, OSError), folder.files[path].open() as stream:
                tex = decode_head(stream.read(_PAPER_BYTES))
                words |= Paper.words_of(tex) | {title_and_suffix(path)[0]}
                if is_main(tex):
                    mains.add(path)
    return [Paper(home, words) for home in set(map(posixpath.dirname, mains))], mains


def _skipped(paths: list[str]) -> str:
    more = f" and {len(paths) - NAMES_IN_A_NOTE:,} more" if len(paths) > NAMES_IN_A_NOTE else ""
    names = ", ".join(sorted(paths)[:NAMES_IN_A_NOTE])
    return f"skipped figures, styles, unused parts and other files that are no documents: {names}{more}"


def _fold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
