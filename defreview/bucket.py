"""Files in an S3-compatible bucket. It needs the extra, [s3]."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage

BYTES_IN_MEMORY = 8 * 2**20


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(f"The bucket in DEFREVIEW_FILES cannot be used: {error}") from error


class BucketStorage(S3Storage):  # type: ignore[misc]
    """Behaves as a folder does: it overwrites nothing, and fails with OSError."""

    file_overwrite = False
    max_memory_size = BYTES_IN_MEMORY

    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> Any:
        file = super()._open(name, mode)
        # It would otherwise be fetched, and fail, at the first read.
        file.seek(0)
        return file

    _save = _as_os_error()(S3Storage._save)
    delete = _as_os_error()(S3Storage.delete)
    exists = _as_os_error()(S3Storage.exists)
    get_modified_time = _as_os_error()(S3Storage.get_modified_time)
    listdir = _as_os_error()(S3Storage.listdir)
    size = _as_os_error()(S3Storage.size)
