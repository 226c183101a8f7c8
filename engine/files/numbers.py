"""Numbers as people write them: decimal commas, grouped thousands, currency and percent signs."""

from typing import Literal

import polars as pl

from engine.data.table import MISSING_NUMBERS

Decimal = Literal[".", ","]

_DECORATION = r"^[$€£¥]\s*|\s*[$€£¥%]$"
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 is a fraction or a thousand.


def _written_with(mark: Decimal) -> str:
    group = "." if mark == "," else ","
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{2,3}})*[{group}\s'’]\d{{3}}"
    return rf"^[-+]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?$"


def _bare(cells: pl.Expr) -> pl.Expr:
    signed = cells.str.replace(r"^\((.+)\)$", "-$1").str.replace(
        r"^[−–]\s*(.)|^-\s*[$€£¥](.)", "-$1$2"
    )
    return signed.str.replace_all(_DECORATION, "")


def looks_numeric(cells: pl.Expr) -> pl.Expr:
    bare = _bare(cells)
    return bare.str.contains(_written_with(".")) | bare.str.contains(_written_with(","))


def survey(cells: pl.DataFrame) -> pl.DataFrame:
    """For each column, how many cells speak for each reading, and one that could be either."""
    cell, bare = pl.col("value"), _bare(pl.col("value"))
    point, comma = bare.str.contains(_written_with(".")), bare.str.contains(_written_with(","))
    either = bare.str.contains(_EITHER)
    # Columns can have any name, so they go by position.
    by_position = cells.rename({name: str(index) for index, name in enumerate(cells.columns)})
    return (
        by_position.unpivot()
        .group_by("variable", maintain_order=True)
        .agg(
            numbers=(point | comma).sum(),
            others=(~(point | comma | cell.str.to_lowercase().is_in(MISSING_NUMBERS))).sum(),
            points=(point & ~comma).sum(),
            commas=(comma & ~point).sum(),
            unclear_point=cell.filter(either & bare.str.contains(r"\.")).first(),
            unclear_comma=cell.filter(either & bare.str.contains(",")).first(),
        )
    )


def standardised(cells: pl.Series, mark: Decimal) -> pl.Series:
    """Rewrite numbers with a decimal point and nothing else. `mark` settles the unclear ones."""
    odd = cells.cast(pl.Float64, strict=False).is_null() & cells.is_not_null()
    if mark == "." and not odd.any():
        return cells
    other: Decimal = "." if mark == "," else ","
    bare = pl.col("bare")

    def read(decimal: Decimal) -> pl.Expr:
        return bare.str.replace_all(rf"[^\d{decimal}eE+-]", "").str.replace(",", ".", literal=True)

    places = (
        (odd | cells.str.contains(".", literal=True)).arg_true() if mark == "," else odd.arg_true()
    )
    rewritten = (
        pl.LazyFrame({"cell": cells.gather(places)})
        .with_columns(bare=_bare(pl.col("cell")))
        .select(
            pl.when(bare.str.contains(_written_with(mark)))
            .then(read(mark))
            .when(bare.str.contains(_written_with(other)))
            .then(read(other))
            .otherwise("cell")
        )
        .collect()
    )
    return cells.rechunk().scatter(places, rewritten.to_series())
