import io
import posixpath

from annotation.formats.sources import Source


def source_of(content, name="file.txt", *, siblings=None, **options):
    """A file as readers get it. `siblings` maps the other paths of the upload to their content."""
    data = content.encode() if isinstance(content, str) else content

    def sibling(path):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
        if path not in (siblings or {}):
            return None
        return source_of(siblings[path], path, siblings=siblings, **options)

    return Source(name, lambda: io.BytesIO(data), sibling=sibling, **options)
