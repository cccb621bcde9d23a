"""A trained model is a zip of the folders that its models wrote."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

# The model that suggests, and its twin that never saw the held-out fifth and can be scored there later.
FULL = "full"
PROBE = "probe"


def pack(models: Mapping[str, Any]) -> bytes:
    packed = io.BytesIO()
    with TemporaryDirectory() as root, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, model in models.items():
            (Path(root) / part).mkdir()
            model.save(Path(root) / part)
        for path in sorted(Path(root).rglob("*")):
            archive.write(path, path.relative_to(root))
    return packed.getvalue()


@contextmanager
def unpacked(data: bytes, part: str) -> Iterator[Path]:
    # On Windows a model that is still open keeps its file.
    with TemporaryDirectory(ignore_cleanup_errors=True) as root, zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall(root, [name for name in archive.namelist() if name.startswith(f"{part}/")])
        yield Path(root) / part
