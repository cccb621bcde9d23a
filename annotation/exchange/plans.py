"""What a person chose for a batch of files."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from annotation.formats.uploads import Choices


@dataclass(frozen=True)
class Plan:
    """`choices` hold for every file, unless `by_file` has others under its name.

    With `answers_of`, labels are that contributor's answers. `titles` rename lone documents, by file.
    """

    choices: Choices = field(default_factory=Choices)
    by_file: Mapping[str, Choices] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    answers_of: str = ""
    titles: Mapping[str, str] = field(default_factory=dict)

    def choices_for(self, name: str) -> Choices:
        own, shared = self.by_file.get(name, Choices()), self.choices
        return replace(
            shared,
            format=own.format or shared.format,
            encoding=own.encoding or shared.encoding,
            columns={**shared.columns, **own.columns},
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            Choices(**data.get("choices", {})),
            {name: Choices(**choices) for name, choices in data.get("by_file", {}).items()},
            tuple(data.get("left_out", ())),
            data.get("answers_of", ""),
            data.get("titles", {}),
        )
