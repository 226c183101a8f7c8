"""The apostrophe that keeps a spreadsheet from running a cell as a formula."""

import re

import polars as pl

from ...sheets import FORMULA

_GUARDED = f"^'({FORMULA.removeprefix('^')})"
_SIGNED_NUMBER = r"^[-+][$€£¥]?[0-9.,]+(?:[eE][-+]?[0-9]+)?%?$"


def guarded(text: pl.Expr) -> pl.Expr:
    is_number = text.cast(pl.Float64, strict=False).is_not_null() | text.str.contains(
        _SIGNED_NUMBER
    )
    runs = text.str.contains(FORMULA) & ~is_number
    return pl.when(runs).then(text.str.replace("^", "'")).otherwise(text).name.keep()


def unguarded(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.select(pl.all().str.replace(_GUARDED, "$1"))


def unguarded_name(name: str) -> str:
    return re.sub(_GUARDED, r"\1", name)
