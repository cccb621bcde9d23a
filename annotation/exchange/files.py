"""Reading the paths that a command is given."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from annotation.formats.problems import InputError
from annotation.formats.reading import MAX_FILE_BYTES


def files_under(paths: Iterable[Path]) -> Iterator[Path]:
    """A folder stands for its files, hidden ones aside."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        found = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not found:
            raise InputError(str(path), None, "the folder holds no files")
        yield from found


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(name, None, f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")


def file_bytes(path: Path) -> bytes:
    try:
        check_size(str(path), path.stat().st_size)
        with path.open("rb") as file:
            # A pipe has no size beforehand.
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(str(path), None, f"cannot be read ({error.strerror})") from error
    check_size(str(path), len(data))
    return data
