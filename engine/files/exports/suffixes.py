"""Keeping a file's name from promising a form that the file does not have."""

from collections.abc import Sequence
from pathlib import Path

from ...messages import InputError, quoted
from ..reading.readers import READERS
from ..stored.project_file import SUFFIX

_TELLING = {
    *(suffix for reader in READERS for suffix in reader.suffixes),
    *(SUFFIX, ".json", ".py", ".zip", ".gz", ".pdf", ".html", ".docx"),
} - {".txt", ".dat"}


def require_suffix(path: Path, own: Sequence[str]) -> None:
    """A suffix that names no form, or none at all, will do too."""
    if (suffix := path.suffix.lower()) in _TELLING and suffix not in own:
        raise InputError(
            f"{quoted(path.name)} would not be a real {suffix} file. "
            f"End its name in {' or '.join(own)}."
        )
