"""One way in for a file in memory: unpack it, tell its format, and read it."""

from collections.abc import Iterator, Mapping

from annotation.formats.archives import MAX_FILE_BYTES
from annotation.formats.problems import Notify, ignore
from annotation.formats.records import Record
from annotation.formats.registry import READERS, format_named
from annotation.formats.uploads import Choices, Folder, walk

__all__ = ["FORMATS", "MAX_FILE_BYTES", "read_records"]

FORMATS = tuple(sorted(READERS))


def read_records(
    data: bytes,
    source: str,
    *,
    format: str | None = None,
    label_map: Mapping[str, str] | None = None,
    notify: Notify = ignore,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Iterator[Record]:
    """The documents of the file or archive named `source`, each with at least one sentence.

    An InputError may come after some records, so store nothing for good until the last one is read.
    """
    if format is not None:
        format_named(format, source)
    choices = Choices(format or "", encoding or "", columns or {}, label_map or {})
    for readable in walk([Folder.of(data, source)], lambda _: choices, notify):
        yield from readable.records(notify)
