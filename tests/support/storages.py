import errno

from django.core.files.base import ContentFile
from django.core.files.storage import InMemoryStorage, Storage, storages


class RemoteStorage(Storage):
    """Like a bucket, it has no paths on this machine. `fault` spoils each write: "full" or "silent"."""

    def __init__(self):
        self.inner, self.fault = InMemoryStorage(location="/nowhere"), ""
        for name in ("delete", "exists", "listdir", "size", "get_modified_time"):
            setattr(self, name, getattr(self.inner, name))

    def _open(self, name, mode="rb"):
        return ContentFile(self.inner.open(name).read(), name)

    def _save(self, name, content):
        data = b"".join(content.chunks())
        name = self.inner.save(name, ContentFile(data[: len(data) // 2] if self.fault else data))
        if self.fault == "full":
            raise OSError(errno.ENOSPC, "No space left on device")
        return name


def use_remote_storage(settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": f"{__name__}.RemoteStorage"}}
    return storages["default"]
