"""Small titled tables of numbers, and their form as spreadsheet text."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from .stats.arrays import Ints

Cell = str | int | float


class Share(float):
    """A proportion, shown as a percentage."""


class PValue(float):
    """A probability, of which three decimals are worth showing."""


class Likelihood(float):
    """A log-likelihood or a criterion. Only differences matter, so it keeps a decimal."""


FORMULA = r"^\s*(?:[=@]|[-+]\s*\S)"  # What a spreadsheet would try to run.

_is_for_print = ContextVar("is_for_print", default=False)


@dataclass(frozen=True)
class Sheet:
    """A titled table of figures, which can be shown, copied or typeset."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]  # The first cell of each names the row.
    caption: str = ""
    # If its cells count rows of the data: those behind a row and a column after the first.
    rows_behind: Callable[[int, int], Ints] | None = field(default=None, compare=False)


def formatted(cell: Cell, digits: int = 4) -> str:
    """A cell as it appears on screen: four significant digits, and never "nan"."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int):
        return f"{cell:,}"
    if math.isnan(cell):
        return "–"
    if math.isinf(cell):
        return "∞" if cell > 0 else "−∞"
    if isinstance(cell, Share):
        return percent(cell)
    if isinstance(cell, Likelihood):
        return f"{cell:.1f}".replace("-", "−")
    if isinstance(cell, PValue):
        return "< 0.001" if cell < 0.001 else f"{cell:.3f}"
    if _is_for_print.get():
        digits = max(digits, 3)
    form = f"{'#' * (_is_for_print.get() and cell % 1 != 0)}.{digits}g"
    text = f"{cell:.0f}" if 10**digits <= abs(cell) < 1e11 else format(cell + 0.0, form)
    return _tidied(text.removesuffix("."))


def printed(cell: Cell) -> str:
    """A cell in a report's table, with three decimals or three significant digits at least."""
    if isinstance(cell, str | int | Share | PValue) or not math.isfinite(cell):
        with for_print():
            return formatted(cell)
    if (size := abs(cell)) >= 1e11 or 0 < size < 1e-4:
        return _tidied(f"{cell:.2e}")
    return _tidied(
        f"{cell:#.3g}" if 0 < size < 0.1 else f"{cell + 0.0:,.{3 if size < 1e5 else 1}f}"
    )


@contextmanager
def for_print() -> Iterator[None]:
    """Within this, the numbers in sentences keep three significant digits, zeros included."""
    token = _is_for_print.set(True)
    try:
        yield
    finally:
        _is_for_print.reset(token)


def _tidied(text: str) -> str:
    return text.replace("e+", "e").replace("e0", "e").replace("e-0", "e-").replace("-", "−")


def percent(share: float) -> str:
    """To a tenth, without rounding to never or always."""
    if _is_for_print.get() and 0 < abs(share) < 1:
        if share > 0 and not 5e-6 <= share < 1 - 5e-6:
            return "< 0.001%" if share < 0.5 else "> 99.999%"
        size = abs(share)
        decimals = 1 + (not 0.1 <= size < 0.9995) + (not 0.01 <= size < 0.99995)
        return _tidied(f"{share:.{decimals}%}")
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "< 0.1%" if share < 0.5 else "> 99.9%"
    return "–" if math.isnan(share) else f"{share:.1%}".replace("-", "−")


def inert(text: str) -> str:
    """Text that a spreadsheet will show rather than run."""
    is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text)
    return f"'{text}" if re.match(FORMULA, text) and not is_number else text


def as_text(sheets: Iterable[Sheet]) -> str:
    """Tab-separated, at full precision."""

    def exact(cell: Cell) -> str:
        if isinstance(cell, str):
            return inert(cell)
        return str(cell) if math.isfinite(cell) else formatted(cell)

    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for sheet in sheets:
        lines = [[sheet.title], sheet.header, *sheet.rows, [sheet.caption]]
        writer.writerows(
            [*([exact(cell) for cell in line] for line in lines if line and line != [""]), []]
        )
    return text.getvalue().removesuffix("\n")


def as_count(rows: float) -> int | float:
    """Whole, unless EM has shared rows out."""
    return round(rows) if abs(rows - round(rows)) < 1e-9 else rows
