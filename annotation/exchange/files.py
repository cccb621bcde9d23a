"""Reading the paths that a command is given."""

import os
from collections.abc import Iterable
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from annotation.formats.archives import MAX_FILE_BYTES, Entry, check_size
from annotation.formats.litter import is_system_litter
from annotation.formats.problems import InputError, Note, Notify
from annotation.formats.uploads import Folder
from defreview.wording import printable

__all__ = ["check_size", "file_bytes", "folders_of"]


def folders_of(paths: Iterable[Path], notify: Notify) -> list[Folder]:
    """A folder stands for all that lies in it. A file may draw on others in its own folder, and below."""
    folders: dict[tuple[Path, bool], dict[str, Entry]] = {}
    for path in paths:
        if path.is_dir():
            folders[path, True] = _files_under(path, notify)
        else:
            folders.setdefault((path.parent, False), {})[path.name] = _entry(path)
    return [
        Folder(printable(str(root)), files)
        if is_whole
        else Folder(printable(str(root)), files, files.keys(), partial(_entry_within, root))
        for (root, is_whole), files in folders.items()
    ]


def _files_under(root: Path, notify: Notify) -> dict[str, Entry]:
    def skip(path: str | Path, why: str) -> None:
        notify(Note(printable(str(path)), None, f"skipped, because {why}"))

    files = {}
    for folder, inner, names in os.walk(
        root, onerror=lambda error: skip(error.filename, error.strerror or "")
    ):
        here = Path(folder)
        inner[:] = [name for name in inner if not is_system_litter(f"{name}/")]
        for name in filter(lambda name: (here / name).is_symlink(), inner):
            skip(here / name, "it is a link to a folder")
        for name in names:
            path = (here / name).relative_to(root).as_posix()
            if entry := _entry_within(root, path):
                files[path] = entry
            else:
                skip(here / name, "it is no regular file, or a link that leads out of the folder")
    return dict(sorted(files.items()))


def _entry_within(root: Path, path: str) -> Entry | None:
    try:
        file = root / path
        return _entry(file) if file.is_file() and file.resolve().is_relative_to(root.resolve()) else None
    except (OSError, ValueError):
        return None


def _entry(path: Path) -> Entry:
    name = printable(str(path))
    if not os.path.isfile(path):  # noqa: PTH113
        # A pipe can be read only once. What is missing says so when its turn comes.
        data = cache(partial(file_bytes, path))
        return Entry(name, lambda: BytesIO(data()), 0)

    def open() -> BinaryIO:
        try:
            return path.open("rb")
        except OSError as error:
            raise _unreadable(path, error) from error

    return Entry(name, open, path.stat().st_size)


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(printable(str(path)), None, f"cannot be read ({error.strerror})")


def file_bytes(path: Path) -> bytes:
    try:
        check_size(str(path), path.stat().st_size)
        with path.open("rb") as file:
            # A pipe has no size beforehand.
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise _unreadable(path, error) from error
    check_size(str(path), len(data))
    return data
