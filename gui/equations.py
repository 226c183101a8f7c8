"""The lines of a derivation, broken to a width and painted, for the screen or a page."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from engine import progress
from engine.derivations import Derivation, Equation, Line, Mark, Term
from gui.maths import Formula, typeset

# In ems: around an equals sign, between terms, between given values, and between rows.
BESIDE_SIGN, BETWEEN_TERMS, BETWEEN_GIVEN, LEADING = 0.27, 0.24, 1.2, 0.4
WIDEST_LEFT, SMALLEST = 3.2, 0.7  # The deepest indent; how far a term may shrink to fit.
_WRAP = Qt.TextFlag.TextWordWrap
_EQUALS = Term("=")


def formulas_of(derivations: Iterable[Derivation]) -> dict[str, Formula]:
    """Every term, typeset. This is the slow part, and can run on the worker."""
    wanted = ["=", *(term.latex for one in derivations for term in one.terms)]
    formulas = {}
    for done, latex in enumerate(wanted):
        progress.report(done / len(wanted))
        # With nothing before it, a sign would be set close, as that of a negative number.
        sign, _, rest = latex.partition(" ")
        is_joined = sign in ("+", "-", r"\times")
        formulas[latex] = typeset(rf"{sign} \, {rest}" if is_joined else latex)
    return formulas


@dataclass(frozen=True)
class Placed:
    """A term in its place."""

    term: Term
    formula: Formula
    size: float
    box: QRectF


class EquationLayout:
    """Lines from the origin down. They break before an equals sign, or else between terms."""

    def __init__(
        self, lines: Sequence[Line], formulas: Mapping[str, Formula], font: QFont, room: float
    ) -> None:
        metrics = QFontMetricsF(font)
        self._formulas, self._font, self._room = formulas, font, room
        self._em = metrics.height() * 0.98
        self.terms: list[Placed] = []
        self._words: list[tuple[QRectF, str]] = []
        self.height = 0.0
        self._row: list[tuple[Term, float, float]] = []  # Each with its left edge and its size.
        self._x, was_given = 0.0, False
        for line in lines:
            is_given = isinstance(line, Equation) and line.is_given
            if isinstance(line, Equation) and is_given and was_given and self._fits_beside(line):
                self._x += BETWEEN_GIVEN * self._em
            else:
                self._end_row(0)
                self.height += LEADING * self._em / 2
            if isinstance(line, Equation):
                self._add_equation(line)
            else:
                box = metrics.boundingRect(QRectF(0, self.height, room, 0), _WRAP, line)
                self._words.append((QRectF(0, self.height, room, box.height()), line))
                self.height += box.height() + LEADING * self._em / 2
            was_given = is_given
        self._end_row(0)
        self.width = max((placed.box.right() for placed in self.terms), default=0.0)

    def _width(self, terms: Iterable[Term]) -> float:
        return self._em * sum(self._formulas[term.latex].width + BESIDE_SIGN for term in terms)

    def _fits_beside(self, given: Equation) -> bool:
        width = self._width([given.left, _EQUALS, *given.steps[0]]) + BETWEEN_GIVEN * self._em
        return self._x + width <= self._room

    def _add_equation(self, equation: Equation) -> None:
        self._add(equation.left, BESIDE_SIGN)
        indent = self._x if self._x <= WIDEST_LEFT * self._em else self._em
        for index, step in enumerate(equation.steps):
            # A first step stays beside the left side if it can begin there.
            needed = self._width([_EQUALS, *(step if index else step[:1])])
            if self._x > indent and self._x + needed > self._room:
                self._end_row(indent)
            self._add(_EQUALS, BESIDE_SIGN)
            for place, term in enumerate(step):
                if place and self._x + self._width([term]) > self._room:
                    self._end_row(indent + self._width([_EQUALS]))
                self._add(term, BETWEEN_TERMS if place < len(step) - 1 else BESIDE_SIGN)

    def _add(self, term: Term, gap: float) -> None:
        width = self._formulas[term.latex].width
        size = max(min(self._em, (self._room - self._x) / width), SMALLEST * self._em)
        self._row.append((term, self._x, size))
        self._x += width * size + gap * self._em

    def _end_row(self, indent: float) -> None:
        row = [(term, self._formulas[term.latex], x, size) for term, x, size in self._row]
        self._row, self._x = [], indent
        if row:
            baseline = self.height + max(formula.ascent * size for _, formula, _, size in row)
            for term, formula, x, size in row:
                height = (formula.ascent + formula.descent) * size
                box = QRectF(x, baseline - formula.ascent * size, formula.width * size, height)
                self.terms.append(Placed(term, formula, size, box))
                self.height = max(self.height, box.bottom() + LEADING * self._em)

    def mark_at(self, at: QPointF) -> Mark | None:
        near = (p.term.mark for p in self.terms if p.box.adjusted(-3, -5, 3, 5).contains(at))
        return next(filter(None, near), None)

    def paint(
        self, painter: QPainter, ink: QColor, muted: QColor, visible: QRectF | None = None
    ) -> None:
        painter.setFont(self._font)
        painter.setPen(muted)
        for box, words in self._words:
            painter.drawText(box, _WRAP, words)
        for placed in self.terms:
            if visible is None or visible.intersects(placed.box):
                baseline = placed.box.topLeft() + QPointF(0, placed.formula.ascent * placed.size)
                placed.formula.draw(painter, baseline, placed.size, ink)
