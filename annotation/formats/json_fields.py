"""Checked access to the JSON of users' files, with errors that name the line and the key."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from annotation.formats.decoding import NUL_NOTE, storable
from annotation.formats.problems import InputError, Note, Notify

MAX_NESTING = 32
_MAX_COUNT = 2**31 - 1
_decode = json.JSONDecoder(strict=False).decode

T = TypeVar("T")
Choice = TypeVar("Choice", bound=str)


@dataclass(frozen=True, slots=True)
class Fields:
    """A JSON object. A null counts as a missing key, and what is returned is safe to store."""

    data: dict[str, Any]
    source: str
    line: int | None
    notify: Notify
    path: str = ""

    @classmethod
    def parse(cls, text: str, source: str, line: int | None, notify: Notify) -> "Fields":
        try:
            data = _decode(text)
        except json.JSONDecodeError as error:
            cause = f"not one whole JSON object ({error.msg.removesuffix(' at')} at column {error.colno})"
            raise InputError(source, line or error.lineno, cause) from error
        except (RecursionError, ValueError) as error:
            raise InputError(
                source, line, "the JSON is nested too deeply, or a number is too long"
            ) from error
        if not isinstance(data, dict):
            raise InputError(source, line, "expected a JSON object, in braces")
        return cls(data, source, line, notify)

    def __contains__(self, key: str) -> bool:
        value = self.data.get(key)
        # pandas writes NaN for an empty cell.
        return value is not None and not (isinstance(value, float) and math.isnan(value))

    def error(self, cause: str) -> InputError:
        return InputError(self.source, self.line, self._placed(cause))

    def note(self, message: str) -> None:
        self.notify(Note(self.source, self.line, self._placed(message)))

    def verbatim(self, key: str) -> str:
        """A string that may still hold NULs and lone surrogates."""
        return self._get(key, str, "a string", None)

    def text(self, key: str, default: str | None = None, *, longest: int | None = None) -> str:
        value = self._cleaned_text(self._get(key, str, "a string", default))
        if longest is not None and len(value) > longest:
            raise self.error(f'"{key}" is longer than {longest} characters')
        return value

    def name(self, key: str, longest: int) -> str:
        """A string, a whole number as its digits, or nothing."""
        value = self.data.get(key)
        fields = replace(self, data={key: str(value)}) if type(value) is int else self
        return fields.text(key, "", longest=longest)

    def choice(self, key: str, choices: Collection[Choice], default: Choice | None = None) -> Choice:
        value = self.text(key, default)
        for choice in choices:
            if choice == value.strip().lower():
                return choice
        raise self.error(f'"{key}" is {value!r}, but must be one of {", ".join(choices)}')

    def flag(self, key: str, default: bool = False) -> bool:
        return self._get(key, bool, "true or false", default)

    def count(self, key: str, default: int | None = None) -> int:
        return self.as_count(self.data[key] if key in self else default, f'"{key}"')

    def as_count(self, value: object, what: str) -> int:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise self.error(f"{what} must be a whole number")
        if not 0 <= value <= _MAX_COUNT or value % 1:
            raise self.error(f"{what} must be a whole number from 0 to {_MAX_COUNT:,}, not {value}")
        return int(value)

    def number(self, key: str) -> float:
        value = self.data.get(key)
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
            raise self.error(f'"{key}" must be a finite number')
        return float(value)

    def items(self, key: str) -> list[Any]:
        return self._get(key, list, "a list", [])

    def texts(self, key: str) -> tuple[str, ...]:
        if not all(isinstance(item, str) for item in self.items(key)):
            raise self.error(f'"{key}" must be a list of strings')
        return tuple(self.cleaned(self.items(key)))

    def mapping(self, key: str) -> dict[str, Any]:
        """An object of any shape, such as metadata."""
        value: dict[str, Any] = self.cleaned(self._get(key, dict, "an object", {}))
        return value

    def child(self, key: str) -> "Fields":
        return self._within(self._get(key, dict, "an object", {}), key)

    def children(self, key: str) -> list["Fields"]:
        if not (items := self.items(key)):
            return []
        if not all(isinstance(item, dict) for item in items):
            raise self.error(f'"{key}" must be a list of objects')
        return [self._within(item, f"{key}[{n}]") for n, item in enumerate(items)]

    def cleaned(self, value: Any, depth: int = 0) -> Any:
        """The value without what a database refuses: NULs, lone surrogates, NaN and infinity."""
        if depth > MAX_NESTING:
            raise self.error(f"the JSON is nested more than {MAX_NESTING} deep")
        if isinstance(value, dict):
            return {self.cleaned(key): self.cleaned(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.cleaned(item, depth + 1) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            self.note(f"replaced {value} with null")
            return None
        return self._cleaned_text(value) if isinstance(value, str) else value

    def _cleaned_text(self, text: str) -> str:
        if (clean := storable(text)) != text:
            self.note(NUL_NOTE if "\0" in text else "replaced a lone surrogate")
        return clean

    def _get(self, key: str, kind: type[T], description: str, default: T | None) -> T:
        value = self.data.get(key)
        if isinstance(value, kind):
            return value
        if value is not None and key in self:
            raise self.error(f'"{key}" must be {description}')
        if default is None:
            raise self.error(f'"{key}" is missing')
        return default

    def _within(self, data: dict[str, Any], key: str) -> "Fields":
        return Fields(data, self.source, self.line, self.notify, f"{self.path}.{key}" if self.path else key)

    def _placed(self, message: str) -> str:
        return f"in {self.path}, {message}" if self.path else message
