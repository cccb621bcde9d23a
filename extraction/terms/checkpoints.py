"""The pretrained transformer that the encoder starts from."""

import os
from pathlib import Path

DEFAULT_CHECKPOINT = "intfloat/e5-small-v2"
# No pickled weights and no code: only what cannot run when it is loaded.
_FILES = [
    "config.json",
    "model*.safetensors*",
    "tokenizer*",
    "vocab.*",
    "merges.txt",
    "special_tokens*",
    "*.model",
]


class CheckpointUnavailable(RuntimeError):
    """The checkpoint is not on this machine and cannot be fetched, or it cannot label tokens."""

    def __init__(self, checkpoint: str, cause: object) -> None:
        reason = (str(cause).strip().splitlines() or [type(cause).__name__])[0].rstrip(".")
        super().__init__(
            f"The checkpoint {checkpoint} cannot be used: {reason}. Set DEFREVIEW_ENCODER to a model on the "
            "Hugging Face Hub, or to a folder, that has safetensors weights."
        )


def chosen_checkpoint() -> str:
    return os.environ.get("DEFREVIEW_ENCODER") or DEFAULT_CHECKPOINT


def checkpoint_folder(checkpoint: str) -> Path:
    """A folder is taken as it is. A name is downloaded once, into the Hub's cache."""
    folder = Path(checkpoint).expanduser()
    if folder.is_dir():
        return folder
    from huggingface_hub import snapshot_download

    try:
        cached = Path(snapshot_download(checkpoint, allow_patterns=_FILES, local_files_only=True))
        if (cached / "model.safetensors").exists():
            return cached
    except (OSError, ValueError):
        pass
    try:
        return Path(snapshot_download(checkpoint, allow_patterns=_FILES))
    except Exception as error:  # The Hub's client passes on those of its HTTP library too.
        raise CheckpointUnavailable(checkpoint, error) from error
