"""What a file's name says about its content."""

import re

from annotation.formats.decoding import storable

MAX_TITLE_LENGTH = 500

# An extension begins with a letter, so that "Section 2.1" keeps its number.
_NAME = re.compile(r"(.+?)(\.[a-z][a-z0-9]{0,8})?(?:\.gz|\.bz2|\.xz)*", re.IGNORECASE | re.DOTALL)


def title_and_suffix(source: str) -> tuple[str, str]:
    """`papers/Rings.TXT.gz` gives `Rings` and `.txt`."""
    name = _NAME.fullmatch(storable(source).rpartition("/")[2])
    return (name[1][:MAX_TITLE_LENGTH], (name[2] or "").lower()) if name else ("Untitled", "")
