"""What a reader is given, and how a format makes itself known."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import BinaryIO

from annotation.formats.decoding import decode_lines, encoding_of, plain
from annotation.formats.problems import Notify, ignore
from annotation.formats.records import Record


@dataclass
class Findings:
    """What a reader met, for a preview: a table's columns and the part each plays, and spans by label."""

    columns: list[str] = field(default_factory=list)
    chosen_columns: dict[str, str] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)
    # The labels that the map took away.
    ignored: list[str] = field(default_factory=list)
    encoding: str = ""


def no_sibling(path: str) -> None:
    """A file that came alone."""


@dataclass(frozen=True)
class Source:
    """One file, out of any compression.

    `sibling` gives another file of the same upload by its path from this one's folder, or None. It never
    leads out of the upload. `columns` names the table column for a part, such as `text`. `encoding` is
    a person's choice, if there is one.
    """

    name: str
    open: Callable[[], BinaryIO]
    notify: Notify = ignore
    label_map: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    sibling: "Callable[[str], Source | None]" = no_sibling
    findings: Findings = field(default_factory=Findings)
    encoding: str = ""

    def data(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def text(self) -> str:
        """With LF line ends and no NUL."""
        return plain(self.exact_text(), self.name, self.notify)

    def exact_text(self) -> str:
        """With its line ends and NULs, for formats whose offsets count them."""
        return self.data().decode(self._encoding()).removeprefix("\ufeff")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, without their ends, and read one at a time."""
        return decode_lines(self.open, self._encoding(), self.name, self.notify)

    def _encoding(self) -> str:
        encoding = encoding_of(self.open, self.name, self.notify, self.encoding)
        # Siblings share their findings, and the odd one out is the one to show.
        if self.findings.encoding in ("", "UTF-8"):
            self.findings.encoding = encoding
        return encoding


def never(head: str) -> bool:
    return False


@dataclass(frozen=True)
class Format:
    """`suffixes` settle a file's format. Failing that, `recognises` sees the first 64 KB of its text."""

    name: str
    title: str
    read: Callable[[Source], Iterator[Record]]
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[str], bool] = never
