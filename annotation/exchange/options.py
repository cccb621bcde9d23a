"""The options of every command that reads people's files."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from typing import Any

from annotation.formats.decoding import encoding_named
from annotation.formats.reading import FORMATS
from annotation.formats.tables import PARTS
from annotation.formats.uploads import Choices
from defreview.wording import printable


def _encoding(text: str) -> str:
    try:
        return encoding_named(text)
    except LookupError as error:
        raise ArgumentTypeError(error) from error


def _column(text: str) -> tuple[str, str]:
    part, sign, name = text.partition("=")
    if part.lower() not in PARTS or not sign:
        raise ArgumentTypeError(f"{text!r} is not PART=NAME, with one of {', '.join(PARTS)} as PART")
    return part.lower(), printable(name)


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", metavar="F", choices=FORMATS, help=f"{', '.join(FORMATS)}; default: detect it"
    )
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        type=_encoding,
        help="default: UTF-8, or Windows-1252 where that does not fit",
    )
    parser.add_argument(
        "--column",
        metavar="PART=NAME",
        type=_column,
        action="append",
        default=[],
        help=f"the table column NAME holds that part, or none does if it is empty: {', '.join(PARTS)}",
    )


def choices_of(options: Mapping[str, Any], label_map: Mapping[str, str]) -> Choices:
    return Choices(options["format"] or "", options["encoding"] or "", dict(options["column"]), label_map)
