"""Working as plain figures: each equation is a formula, its numbers, and a result, in LaTeX."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .sheets import Cell, Sheet
from .stats.arrays import Floats

DIGITS, MOST_DIGITS = 4, 15

Part = Literal["point", "mean", "spread", "offset", "distance", "boundary", "bar"]
Whose = Literal["model", "truth", "fit", "e-step"]


@dataclass(frozen=True)
class Mark:
    """What a term stands for on the canvas."""

    part: Part
    whose: Whose = "model"
    component: int = 0
    row: int | None = None  # The point x, if it is not the probe.
    bar: tuple[int, int] | None = None  # A discrete column, and one of its levels or words.


@dataclass(frozen=True)
class Term:
    """LaTeX that can be typeset alone. A line may break before it."""

    latex: str
    mark: Mark | None = None


@dataclass(frozen=True)
class Equation:
    """A quantity, and steps that each equal it. The last is the result, if it has a value."""

    name: str  # The quantity in plain text, for a spreadsheet.
    left: Term
    steps: tuple[tuple[Term, ...], ...]
    value: tuple[tuple[float, ...], ...] = ()  # In full precision, by rows.

    @property
    def is_given(self) -> bool:
        """Whether it only states a value. Several of these can share a line."""
        return len(self.steps) == 1 and bool(self.value)


Line = Equation | str  # Words between equations are plain text.
Step = str | Term | Sequence[str | Term]


@dataclass(frozen=True)
class Derivation(Sheet):
    """Lines to typeset. Where maths cannot be shown, it is a sheet of their results."""

    lines: tuple[Line, ...] = ()

    @staticmethod
    def of(title: str, lines: Iterable[Line], caption: str = "") -> "Derivation":
        kept = tuple(filter(None, lines))
        rows: list[list[Cell]] = [
            ["" if index else line.name, *row]
            for line in kept
            if isinstance(line, Equation)
            for index, row in enumerate(line.value)
        ]
        width = max(map(len, rows), default=2)
        header = ["Quantity", "Value", *[""] * (width - 2)]
        rows = [[*row, *[""] * (width - len(row))] for row in rows]
        return Derivation(title, header, rows, caption, lines=kept)

    @property
    def terms(self) -> list[Term]:
        equations = (line for line in self.lines if isinstance(line, Equation))
        return [term for one in equations for step in ((one.left,), *one.steps) for term in step]


def equation(
    name: str,
    left: str,
    *steps: Step,
    value: Floats | float | None = None,
    written: str = "",
    mark: Mark | None = None,
) -> Equation:
    """`written` is the value as later lines quote it, if that takes more digits than usual."""
    shown = [*steps] if value is None else [*steps, written or numbers(value)]
    lists = ([step] if isinstance(step, str | Term) else step for step in shown)
    terms = (tuple(Term(t, mark) if isinstance(t, str) else t for t in step) for step in lists)
    different = {" ".join(term.latex for term in step): step for step in terms}
    rows = () if value is None else tuple(map(tuple, np.atleast_2d(value).tolist()))
    return Equation(name, Term(left, mark), tuple(different.values()), rows)


def number(value: float, digits: int = DIGITS, scale: float = math.inf) -> str:
    """With more digits if it is larger than `scale`, the size of a difference to be taken."""
    if not math.isfinite(value):
        return r"\text{undefined}" if math.isnan(value) else "-" * (value < 0) + r"\infty"
    if 0 < scale < abs(value):
        digits += math.floor(math.log10(abs(value))) - math.floor(math.log10(scale))
    digits = min(digits, MOST_DIGITS)
    if 10**digits <= abs(value) < 1e7:
        return f"{value:.0f}"
    figures, _, power = f"{value + 0.0:.{digits}g}".partition("e")
    return rf"{figures} \times 10^{{{int(power)}}}" if power else figures


def logarithm(value: float) -> str:
    """A number that goes into an exponent, where it is the decimals that count."""
    return number(value, scale=0.1)


def numbers(values: Floats | float, digits: int = DIGITS, scales: Floats | float = math.inf) -> str:
    """A number, a column vector or a matrix. One entry alone needs no brackets."""
    array = np.asarray(values, float)
    cells = [number(float(v), digits, float(s)) for v, s in np.broadcast(array, scales)]
    if len(cells) == 1:
        return cells[0]
    rows = np.reshape(cells, (len(array), -1)).tolist()
    return r"\begin{bmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{bmatrix}"


def factor(written: str) -> str:
    """A number in brackets, if a sign or a power of ten would otherwise be misread."""
    is_plain = "bmatrix" in written or not (written.startswith("-") or "10^" in written)
    return written if is_plain or written.startswith("(") else f"({written})"


def fraction(above: str, below: str) -> str:
    return rf"\frac{{{above}}}{{{below}}}"


def joined(sign: str, terms: Iterable[str | Term]) -> list[str | Term]:
    """A sum or a product, which can break before each sign."""

    def signed(latex: str) -> str:
        return f"- {latex[1:]}" if sign == "+" and latex.startswith("-") else f"{sign} {latex}"

    first, *rest = terms
    return [
        first,
        *(signed(t) if isinstance(t, str) else Term(signed(t.latex), t.mark) for t in rest),
    ]


def products(first: Iterable[str], second: Iterable[str]) -> list[str | Term]:
    """An inner product, written out."""
    return joined("+", (rf"{a} \times {factor(b)}" for a, b in zip(first, second, strict=True)))
