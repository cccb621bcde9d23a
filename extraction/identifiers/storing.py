"""The settings file that every saved linker has."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# Raise it when candidates or features change: saved models are then retrained, not used.
FEATURE_VERSION = 1
_FILE = "linker.json"


def write_settings(directory: Path, settings: Mapping[str, Any]) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    (directory / _FILE).write_text(json.dumps({"feature_version": FEATURE_VERSION, **settings}), "utf-8")


def read_settings(directory: Path, name: str) -> dict[str, Any]:
    settings: dict[str, Any] = json.loads((directory / _FILE).read_text("utf-8"))
    if (settings.pop("feature_version"), settings["model"]) != (FEATURE_VERSION, name):
        raise ValueError(
            f"{directory} holds no {name} model of feature version {FEATURE_VERSION}; retrain it."
        )
    return settings
