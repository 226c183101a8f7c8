"""The choices that decide how a table file is read, and the limits on its size."""

from dataclasses import dataclass
from typing import Literal

from ...messages import InputError

LINES_TO_STUDY = 100
MOST_ROWS = 50_000_000
MOST_COLUMNS = 25_000

Decimal = Literal[".", ","]
Choice = Literal["separator", "decimal", "encoding", "header_row", "sheet"]  # Layout's fields.
TextRows = list[list[str]]


@dataclass(frozen=True)
class Layout:
    """The choices of how to read a table. None leaves one to be worked out from the file."""

    separator: str | None = None  # A space means any run of them.
    decimal: Decimal | None = None
    encoding: str | None = None
    header_row: int | None = None  # Counted from 1; 0 means that there is no header.
    sheet: str | None = None


class Ambiguous(InputError):
    """The file can be read in two ways, and the user must say which."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".rstrip())
        self.cause = cause
