"""Cells such as <0.5, >200 and <LOD, which give a limit and the side that the value lies on."""

import re
from dataclasses import dataclass

import numpy as np

from ..stats.arrays import Floats, Ints
from .table import BOUND, LARGEST_NUMBER, Column


@dataclass(frozen=True, eq=False)
class Bounds:
    """The cells of one column that are written as limits."""

    rows: Ints
    sides: Ints  # −1 below the limit, and 1 above it.
    limits: Floats  # NaN where the cell names its limit in words.


def bounds_in(column: Column) -> Bounds:
    cells = column.cells.gather(column.strays).cast(str)
    is_bound = cells.str.contains(BOUND)
    cells = cells.filter(is_bound)
    parsed = {text: _parsed(text, column.spelling.comma) for text in cells.unique()}
    sides, limits = np.reshape([parsed[text] for text in cells], (-1, 2)).T
    readable = ~(np.abs(limits) > LARGEST_NUMBER)
    rows = column.strays[is_bound.to_numpy()]
    return Bounds(rows[readable], sides[readable].astype(np.int8), limits[readable])


def bound_levels(column: Column) -> tuple[str, ...]:
    """Among the numbers of a category, a cell such as >2 is one more value."""
    if not column.is_numeric or not len(column.strays) or column.levels is None:
        return ()
    return tuple(name for name in column.levels.names if re.search(BOUND, name))


def _parsed(text: str, decimal_comma: bool) -> tuple[int, float]:
    side = 1 if text[0] in ">≥" or text.lower().startswith("a") else -1
    if not (number := re.search(r"[-+−]?[0-9.,]+([eE][-+]?[0-9]+)?", text)):
        return side, np.nan
    digits, group = number[0].replace("−", "-"), "." if decimal_comma else ","
    if re.fullmatch(rf"[-+]?[1-9][0-9]{{0,2}}([{group}][0-9]{{3}})+([^{group}].*)?", digits):
        digits = digits.replace(group, "")
    try:
        return side, float(digits.replace(",", "."))
    except ValueError:
        return side, np.inf
