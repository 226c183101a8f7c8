"""Working out each column's decimal mark, for cells such as 1.016 that do not show it."""

from dataclasses import dataclass

import polars as pl

from ...data.table import BOUND, MISSING_NUMBERS
from .layout import Decimal

SURVEYED_CELLS = 20_000

_TWO_CODES = r"^([1-9][0-9]?)[.,]([1-9][0-9]?)$"  # 1,2 may be two answers, and 1.2 a section.


@dataclass(frozen=True)
class Marks:
    """The decimal marks that the cells of a table show."""

    by_column: dict[int, Decimal | None]  # For each column of numbers. None if nothing settles it.
    in_doubt: bool  # Some cells speak against the mark that is usual with the separator.


def sample_of(cells: pl.DataFrame) -> pl.DataFrame:
    """Some cells of each column, end to end."""
    fewest = min(50, 10 * SURVEYED_CELLS // cells.width)  # Many columns speak for each other.
    every = max(1, len(cells) // max(SURVEYED_CELLS // cells.width, fewest))
    rows = pl.int_range(0, len(cells), every, eager=True)  # gather_every is slow in a wide table.
    sample = (cells[rows] if every > 1 else cells).unpivot()
    return sample.select(column=pl.col("variable").cast(pl.Int32), text="value")


def find_marks(sample: pl.DataFrame, usual: Decimal) -> Marks:
    """The sample also says of each cell whether it is a number with a `point`, and a `comma`."""
    other: Decimal = "." if usual == "," else ","
    text, point, comma = pl.col("text"), pl.col("point"), pl.col("comma")
    fits_usual, fits_other = (comma, point) if usual == "," else (point, comma)
    is_number, is_codes = point | comma, text.str.contains(_TWO_CODES)
    is_gap = text.str.to_lowercase().is_in(MISSING_NUMBERS) | text.str.contains(BOUND)
    first, second = (text.str.extract(_TWO_CODES, part).cast(pl.Int8) for part in (1, 2))
    votes = (
        sample.select(
            "column",
            numbers=is_number,
            words=~(is_number | is_gap),
            lead=fits_usual.cast(pl.Int32) - fits_other.cast(pl.Int32),
            proofs=(point != comma) & ~is_codes,
            unclear=point & comma & text.str.contains(usual, literal=True),
            singles=text.str.contains("^[0-9]{1,2}$"),
            rising=first < second,
        )
        .group_by("column", maintain_order=True)
        .sum()
        .filter(pl.col("numbers") >= pl.col("words"))
    )
    proven: set[Decimal] = set()
    hinted: set[Decimal] = set()
    own: dict[int, Decimal | None] = {}
    for column, numbers, _, lead, proofs, unclear, singles, rising in votes.iter_rows():
        mark = usual if lead > 0 else other
        own[column] = mark if lead > 0 or (lead and (proofs or -lead >= unclear)) else None
        lists_answers = mark == "," != usual and singles and singles + rising == numbers
        if lead and not lists_answers:
            (proven if proofs else hinted).add(mark)
    shown = proven or hinted
    settled = next(iter(shown)) if len(shown) == 1 and (proven or usual in shown) else None
    return Marks({column: mark or settled for column, mark in own.items()}, other in shown)
