"""The parts of a Word or Excel file, which is a zip archive of XML."""

import io
import re
import zipfile
import zlib

from annotation.formats.problems import InputError
from annotation.formats.sources import Source

MAX_UNPACKED_BYTES = 100 * 2**20
MAX_PARTS = 10_000

_XML = re.compile(r".*\.(?:xml|rels)", re.IGNORECASE)
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"


def xml_parts(source: Source, suffix: str) -> dict[str, bytes]:
    """By their paths. Pictures and other media are never unpacked."""
    data = source.data()
    if data.startswith(_OLD_CONTAINER):
        cause = f"the file has a password or is in an old format; save it as {suffix} without a password"
        raise InputError(source.name, None, cause)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if _XML.fullmatch(member.filename)]
            if len(members) > MAX_PARTS or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                limit = f"{MAX_UNPACKED_BYTES // 2**20} MB of XML in {MAX_PARTS:,} parts"
                raise InputError(source.name, None, f"once unpacked, the file is over the limit of {limit}")
            return {member.filename: _unpacked(archive, member) for member in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, OSError) as error:
        raise InputError(source.name, None, f"not a {suffix} file that can be read ({error})") from error


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only these two can be unpacked a bounded piece at a time, should the stated size be false.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.header_offset < 0:
        raise zipfile.BadZipFile(f"{member.filename} is packed in an unusual way")
    with archive.open(member) as stream:
        return stream.read(member.file_size)
