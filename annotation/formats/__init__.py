"""One module per file format."""

from annotation.formats.gold_json import read_gold, write_gold
from annotation.formats.jsonl import write_record
from annotation.formats.problems import InputError, Note
from annotation.formats.reading import FORMATS, read_records
from annotation.formats.records import Labelling, Record
from annotation.formats.run_csv import read_run, write_run
from annotation.formats.writing import write_records

__all__ = [
    "FORMATS",
    "InputError",
    "Labelling",
    "Note",
    "Record",
    "read_gold",
    "read_records",
    "read_run",
    "write_gold",
    "write_record",
    "write_records",
    "write_run",
]
