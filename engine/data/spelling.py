"""How a file wrote a column's cells, kept so that they can be written back unchanged."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from ..stats.arrays import Flags
from . import splicing

EXCEPTIONS = pl.Schema({"row": pl.UInt32(), "text": pl.String()})


@dataclass(frozen=True, eq=False)
class Spelling:
    """A decimal mark, and the few cells that it does not account for: 1.50, (12), 12%."""

    comma: bool = False
    exceptions: pl.DataFrame = field(default_factory=EXCEPTIONS.to_frame)

    @staticmethod
    def of(written: pl.Series, cells: pl.Series, comma: bool, first_row: int) -> "Spelling":
        if not comma and cells.dtype == pl.String and cells.equals(written):
            return AS_READ
        rows = (written != _with_mark(cells, comma)).arg_true()
        exceptions = {"row": rows + first_row, "text": written.gather(rows)}
        return Spelling(comma, pl.DataFrame(exceptions, EXCEPTIONS))

    @staticmethod
    def joined(parts: Sequence["Spelling"]) -> "Spelling":
        filled = [part.exceptions for part in parts if len(part.exceptions)]
        return replace(parts[0], exceptions=pl.concat(filled)) if filled else parts[0]

    def applied(self, cells: pl.Series, first_row: int = 0) -> pl.Series:
        """The cells of a run of rows, as they were written."""
        text = _with_mark(cells, self.comma)
        if not len(self.exceptions):
            return text
        own = self.exceptions.filter(
            pl.col("row").is_between(first_row, first_row + len(cells), "left")
        )
        return text.rechunk().scatter(own["row"] - first_row, own["text"])

    def digits(self, cells: pl.Series, first_row: int = 0) -> pl.Series:
        """As text with a decimal point and the digits written: 250.10 is not the code 250.1."""
        text = cells.cast(pl.String)
        if cells.dtype == pl.String or not len(self.exceptions):
            return text
        written = self.applied(cells, first_row).str.replace(",", ".", literal=True)
        return written.zip_with(written.cast(pl.Float64, strict=False).eq_missing(cells), text)

    def without(self, rows: Sequence[int]) -> "Spelling":
        if not len(self.exceptions):
            return self
        return replace(self, exceptions=self.exceptions.filter(~pl.col("row").is_in(list(rows))))

    def only(self, rows: Flags) -> "Spelling":
        """Of these rows, which stay where they are."""
        exceptions = self.exceptions
        return replace(self, exceptions=exceptions.filter(rows[exceptions["row"].to_numpy()]))

    def keeping(self, rows: Flags) -> "Spelling":
        if not len(self.exceptions):
            return self
        places = self.exceptions["row"].to_numpy()
        moved = np.cumsum(rows, dtype=np.uint32)[places[rows[places]]] - 1
        kept = {"row": moved, "text": splicing.kept(self.exceptions["text"], rows[places])}
        return replace(self, exceptions=pl.DataFrame(kept, EXCEPTIONS))


AS_READ = Spelling()


def _with_mark(cells: pl.Series, comma: bool) -> pl.Series:
    text = cells.cast(pl.String)
    return text.str.replace(".", ",", literal=True) if comma else text
