"""Typeset working for a PDF, a line to a strip, so that a page can end between equations."""

from collections.abc import Iterator
from itertools import groupby

from PySide6.QtGui import QColor, QPainter, QPicture

from engine.derivations import Derivation, Equation
from engine.files.exports.typesetting import ROOM
from gui.equations import EquationLayout, formulas_of
from gui.report.pdf import FINE, Strip, font_of, lines_of


def working_strips(derivation: Derivation) -> Iterator[Strip]:
    title, formulas, black = derivation.title, formulas_of([derivation]), QColor("black")
    yield from lines_of(title, 10, lead=title, before=12, is_held=True)
    runs = groupby(derivation.lines, lambda line: isinstance(line, Equation) and line.is_given)
    for are_given, run in runs:
        for lines in [list(run)] if are_given else ([line] for line in run):
            if isinstance(lines[0], str):
                yield from lines_of(lines[0], 10, before=3, is_held=True)
                continue
            layout, picture = EquationLayout(lines, formulas, font_of(9), ROOM * FINE), QPicture()
            with QPainter(picture) as painter:
                layout.paint(painter, black, black)
            yield Strip(layout.height / FINE, picture=(picture, 1 / FINE))
    if derivation.caption:
        yield from lines_of(derivation.caption, 9, before=3)
