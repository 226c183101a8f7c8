"""Where a table comes from: a file, or the clipboard."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from ...messages import InputError

MOST_BYTES = 4 * 2**30
MOST_UNPACKED_BYTES = 2 * 2**30


@dataclass(frozen=True)
class Pasted:
    """Text from the clipboard."""

    text: str
    name: str = "Pasted data"


TableOrigin = Path | Pasted


def check_size(origin: TableOrigin) -> None:
    if isinstance(origin, Path) and origin.stat().st_size > MOST_BYTES:
        raise InputError(f"It is larger than the limit of {MOST_BYTES // 2**30} GB.")


def check_unpacked_size(archive: zipfile.ZipFile, most: int = MOST_UNPACKED_BYTES) -> None:
    if sum(member.file_size for member in archive.infolist()) > most:
        raise InputError(f"Unpacked, it is larger than the limit of {most // 2**30} GB.")
