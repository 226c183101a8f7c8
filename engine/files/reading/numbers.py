"""Numbers as people write them: decimal commas, grouped thousands, currency and percent signs."""

from collections.abc import Collection

import polars as pl

from ...messages import Notes, quoted
from .grid import Block
from .layout import Ambiguous, Layout, TextRows
from .layout import Decimal as Decimal  # noqa: PLC0414 - offered from here too
from .marks import find_marks, sample_of

_DECORATION = r"^[$€£¥]\s*|\s*[$€£¥%]$"
_TRAILING_MINUS = r"^([0-9.,]*[.,][0-9]+)-$"  # As ledgers write it. "2-" may be a grade.
_FULL_WIDTH = dict(zip("０１２３４５６７８９．，＋－", "0123456789.,+-", strict=True))
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 is a fraction or a thousand.


def _written_with(mark: Decimal) -> str:
    group = "." if mark == "," else ","
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{group}\s'’][0-9]{{2,3}})*[{group}\s'’][0-9]{{3}}"
    plain = rf"(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return rf"^[-+]?(?:{plain}|{grouped}(?:[{mark}][0-9]*)?)$"


def _bare(cells: pl.Series) -> pl.Series:
    cells = cells.str.replace_many(_FULL_WIDTH).str.replace(_TRAILING_MINUS, "-$1")
    signed = cells.str.replace(r"^[$€£¥]?\s*\((.+)\)\s*[$€£¥%]?$", "-$1").str.replace(
        r"^[-−–]\s*[$€£¥]\s*(.)|^[$€£¥]?\s*[−–]\s*(.)", "-$1$2"
    )
    return signed.str.replace_all(_DECORATION, "")


def numbers_among(rows: TextRows) -> set[str]:
    """The cells that are numbers, with either decimal mark."""
    cells = pl.Series(list({cell for row in rows for cell in row}), dtype=pl.String)
    return set(
        cells.filter(_bare(cells).str.contains(f"{_written_with('.')}|{_written_with(',')}"))
    )


class NumberParser:
    """Rewrites the numbers of one table, block by block, with a decimal point and nothing else."""

    def __init__(
        self, first: Block, layout: Layout, idle: Collection[int] = (), plain: Collection[int] = ()
    ) -> None:
        """No question is asked about the `idle` columns, and the `plain` ones are left alone."""
        self._usual: Decimal = "," if layout.separator == ";" else "."
        self._is_typed = first.is_number is not None
        left_out = list(map(str, plain))
        sample = sample_of(first.cells.drop(left_out))
        bare = _bare(sample["text"])
        point, comma = bare.str.contains(_written_with(".")), bare.str.contains(_written_with(","))
        if first.is_number is not None:  # A stored number speaks for neither mark.
            stored = sample_of(first.is_number.drop(left_out))["text"]
            point, comma = point | stored, comma | stored
        marks = find_marks(sample.with_columns(point=point, comma=comma), self._usual)
        self._in_doubt = marks.in_doubt
        self._marks = {
            place: layout.decimal or mark
            for place, mark in marks.by_column.items()
            if layout.decimal or mark or place not in idle
        }
        self.notes: Notes = ()  # Shows a cell that lost more than its comma.

    @property
    def decimal(self) -> Decimal:
        return "," if "," in self._marks.values() else "."

    def has_comma(self, place: int) -> bool:
        """Whether the column's numbers are, as a rule, written with a decimal comma."""
        has_mark = place in self._marks and not self._is_typed
        return has_mark and (self._marks[place] or self._usual) == ","

    def standardised(self, block: Block) -> list[pl.Series]:
        columns, rows = block.cells.get_columns(), len(block.cells)
        for mark in dict.fromkeys(self._marks.values()):
            # End to end, because a wide table cannot afford a query for each column.
            places = [place for place, own in self._marks.items() if own == mark]
            stacked = pl.concat([columns[place] for place in places])
            if block.is_number is None:
                rewritten = self._rewritten(stacked, mark)
            else:
                stored = pl.concat([block.is_number.to_series(place) for place in places])
                text = stacked.clear(len(stacked)).zip_with(stored, stacked)
                rewritten = stacked.zip_with(stored, self._rewritten(text, mark))
            if rewritten is not stacked:
                for order, place in enumerate(places):
                    columns[place] = rewritten.slice(order * rows, rows)
        return columns

    def _rewritten(self, cells: pl.Series, mark: Decimal | None) -> pl.Series:
        if mark is None:
            _require_clear(
                cells, "[.,]" if self._in_doubt else "[.]" if self._usual == "," else ","
            )
            mark = self._usual
        plain = cells.str.replace(",", ".", literal=True) if mark == "," else cells
        odd = plain.cast(pl.Float64, strict=False).is_null() & cells.is_not_null()
        if mark == ",":
            odd |= cells.str.contains(".", literal=True)
        if not odd.any():
            return plain
        written = cells.filter(odd)
        read, bare = written, _bare(written)
        marks: tuple[Decimal, Decimal] = (".", ",") if mark == "," else (",", ".")
        for decimal in marks:  # The column's own mark has the last word.
            digits = bare.str.replace_all(rf"[^0-9{decimal}eE+-]", "").str.replace(",", ".")
            read = digits.zip_with(bare.str.contains(_written_with(decimal)), read)
        changed = (read != written) & (read != written.str.replace(",", "."))
        if not self.notes and changed.any():
            before, after = (quoted(form.filter(changed)[0]) for form in (written, read))
            self.notes = (f"Numbers such as {before} are read as {after}.",)
        return plain.rechunk().scatter(odd.arg_true(), read)


def _require_clear(cells: pl.Series, doubtful_marks: str) -> None:
    unusual = cells.filter(cells.str.contains(doubtful_marks))
    if len(unclear := unusual.filter(_bare(unusual).str.contains(_EITHER))):
        raise Ambiguous(
            f"{quoted(unclear[0])} could be a fraction or be in the thousands.",
            "Say which decimal mark the file uses (--decimal on the command line).",
        )
