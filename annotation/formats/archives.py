"""Compressed files and archives, unpacked within limits into a scratch folder.

Nothing is ever written under a name that an archive gives, so no member can land anywhere else.
"""

import bz2
import gzip
import io
import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, BinaryIO, Self

from annotation.formats.decoding import HEAD_BYTES, Opener
from annotation.formats.problems import InputError, Note, Notify

# For a file as it is given, and for each file that comes out of it, dumps aside.
MAX_FILE_BYTES = 200 * 2**20
# These three hold for one given file with all that is nested in it.
MAX_UNPACKED_BYTES = 1024 * 2**20
MAX_MEMBERS = 10_000
MAX_NESTING = 5

_DECOMPRESSORS: dict[bytes, Callable[..., IO[bytes] | io.BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_DUMP = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|(?:<\?xml[^>]*>\s*)?<mediawiki)')
# Zip raises RuntimeError for a password or an unknown method, and ValueError for an impossible offset.
_DAMAGE = (
    *(OSError, EOFError, RuntimeError, ValueError, OverflowError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class Entry:
    """A file of an upload, named as messages name it. `depth` counts the wrappings that it came out of."""

    name: str
    open: Opener
    size: int
    depth: int = 0

    @classmethod
    def of(cls, data: bytes, name: str) -> Self:
        return cls(name, lambda: io.BytesIO(data), len(data))

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(name, None, f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")


def _check_unpacked(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        limit = f"{MAX_UNPACKED_BYTES // 2**20:,} MB"
        raise InputError(name, None, f"once unpacked, it is larger than the limit of {limit}; split it")


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(name, None, f"cannot be unpacked, and may be damaged: {error}") from error


def zip_names(entry: Entry) -> list[str]:
    with _refusing_damage(entry.name), entry.open() as stream, zipfile.ZipFile(stream) as archive:
        return archive.namelist()


class Unpacker(ExitStack):
    """Unpacks what one given file holds. Its entries can be read until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        # Tars are counted apart, or all that is in one would count twice.
        self._bytes = {"tar": 0, "content": 0}
        self._members = self._files = 0
        self._folder = cache(lambda: Path(self.enter_context(TemporaryDirectory(prefix="defreview-"))))

    def decompressed(self, entry: Entry) -> Entry:
        """Out of gzip, bzip2 or xz, under the same name."""
        head = entry.head()
        decompress = next((way for mark, way in _DECOMPRESSORS.items() if re.match(mark, head)), None)
        if decompress is None:
            return entry
        self._check_depth(entry)
        with _refusing_damage(entry.name), entry.open() as packed, decompress(packed) as stream:
            path = self._spool(stream, entry.name)
        return self.decompressed(
            Entry(entry.name, partial(_opened, path), path.stat().st_size, entry.depth + 1)
        )

    def members(self, entry: Entry, notify: Notify) -> dict[str, Entry]:
        """The regular files of a zip or tar archive, by their paths in it."""
        self._check_depth(entry)
        found: dict[str, Entry] = {}
        declared = 0
        listed = self._zip_members if is_zip(entry.head()) else self._tar_members
        with _refusing_damage(entry.name):
            for written, size, open in listed(entry):
                self._members += 1
                if self._members > MAX_MEMBERS:
                    raise InputError(
                        entry.name, None, f"more than the limit of {MAX_MEMBERS:,} files; split it"
                    )
                declared += size
                _check_unpacked(entry.name, self._bytes["content"] + declared)
                if (path := inner_path(_UNPRINTABLE.sub("\ufffd", written))) is None:
                    notify(
                        Note(entry.name, None, f"skipped {written!r}, whose path leads out of the archive")
                    )
                elif open is None:
                    notify(Note(entry.name, None, f"skipped {written!r}, which is a link or a device"))
                else:
                    if path in found:
                        notify(
                            Note(entry.name, None, f"holds {path!r} more than once; the last one was read")
                        )
                    name = f"{entry.name}/{path}"
                    found[path] = Entry(name, open(name), size, entry.depth + 1)
        return found

    def _zip_members(self, entry: Entry) -> Iterator[tuple[str, int, Callable[[str], Opener] | None]]:
        archive = self.enter_context(zipfile.ZipFile(self.enter_context(entry.open())))
        for member in archive.infolist():
            if member.filename.endswith(("/", "\\")):
                continue
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            open = partial(self._extracted, partial(_zip_member, archive, member))
            yield _zip_name(member), member.file_size, None if is_link else open

    def _tar_members(self, entry: Entry) -> Iterator[tuple[str, int, Callable[[str], Opener] | None]]:
        archive = self.enter_context(tarfile.TarFile(fileobj=self.enter_context(entry.open())))
        for member in archive:
            if member.isdir():
                self._members += 1
                if self._members <= MAX_MEMBERS:
                    continue
            open = partial(self._extracted, partial(archive.extractfile, member))
            yield member.name, member.size, open if member.isfile() else None

    def _extracted(self, open: Callable[[], IO[bytes] | None], name: str) -> Opener:
        """A member is extracted when it is first read, so that figures never are."""

        @cache
        def path() -> Path:
            with _refusing_damage(name), open() or io.BytesIO() as stream:
                return self._spool(stream, name)

        return lambda: _opened(path())

    def _spool(self, stream: IO[bytes] | io.BufferedIOBase, name: str) -> Path:
        self._files += 1
        path = self._folder() / str(self._files)
        chunk = stream.read(_CHUNK_BYTES)
        kind = "tar" if is_tar(chunk) else "content"
        may_be_large = is_tar(chunk) or is_zip(chunk) or _DUMP.match(chunk)
        with path.open("wb") as file:
            while chunk:
                self._bytes[kind] += len(chunk)
                _check_unpacked(name, self._bytes[kind])
                file.write(chunk)
                if not may_be_large and file.tell() > MAX_FILE_BYTES:
                    cause = (
                        f"once unpacked, the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB"
                    )
                    raise InputError(name, None, cause)
                chunk = stream.read(_CHUNK_BYTES)
        return path

    def _check_depth(self, entry: Entry) -> None:
        if entry.depth >= MAX_NESTING:
            raise InputError(entry.name, None, f"packed more than the limit of {MAX_NESTING} times over")


def inner_path(path: str) -> str | None:
    """A relative path in its shortest form, or None if it leads out of where it starts."""
    path = posixpath.normpath(path.replace("\\", "/"))
    return None if re.match(r"/|[A-Za-z]:/|\.\.?(?:/|$)", path) else path


def _zip_name(member: zipfile.ZipInfo) -> str:
    # macOS writes UTF-8 without the flag that says so.
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise RuntimeError("it needs a password")
    return archive.open(member)


def _opened(path: Path) -> BinaryIO:
    return path.open("rb")
