"""How readers tell of trouble: an error refuses the whole file, a note reports what was adjusted."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Note:
    source: str
    line: int | None
    message: str

    def __str__(self) -> str:
        where = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{where}: {self.message}"


Notify = Callable[[Note], None]


def ignore(note: Note) -> None:
    """For callers who do not want the notes."""


class InputError(ValueError):
    """A file cannot be read. The message names the file, the line where there is one, and the cause."""

    def __init__(self, source: str, line: int | None, cause: str) -> None:
        self.note = Note(source, line, cause)
        super().__init__(str(self.note))


def as_input_error(source: str, error: Exception) -> InputError:
    """Whatever went wrong, as the failure of this one file."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, OSError):
        return InputError(source, None, f"cannot be read ({error.strerror or error})")
    logger.info("Reading %s failed", source, exc_info=error)
    return InputError(source, None, f"cannot be read ({type(error).__name__}: {error})")
