"""Words with maths between $ signs, laid out and painted on any device. It needs no store."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import pairwise

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter

from engine.messages import InputError
from gui.maths import Formula, typeset

Piece = str | Formula

# As in Markdown, maths touches both of its signs and no digit follows it, so prices stay text.
# Nor does it begin as a price does, with a number and then a word.
_MATHS = re.compile(
    r"\\\$|\$\$([^$]+)\$\$|\$(?!\s|\d[\d.,]* [^\W\d]{2})((?:\\.|[^$\\\n])+)(?<!\s)\$(?!\d)"
)
_MATHS_SIZE = 1.1  # Its letters are smaller than those of the text.


def pieces(text: str) -> Iterator[Piece]:
    """Text and formulas in turn. What cannot be typeset stays as it was typed."""
    start = 0
    for found in _MATHS.finditer(text):
        piece: Piece = "$" if found[0] == r"\$" else found[0]
        if latex := found[1] or found[2]:
            with suppress(InputError):
                piece = typeset(latex, inline=not found[1])
        yield from (text[start : found.start()], piece)
        start = found.end()
    yield text[start:]


def faults(text: str) -> Iterator[str]:
    """Why some of the maths stays as it was typed."""
    for found in _MATHS.finditer(text):
        try:
            if latex := found[1] or found[2]:
                typeset(latex, inline=not found[1])
        except InputError as error:
            yield str(error)


class Caption:
    """Wrapped to a `width`. Give the font a size in pixels, which are the painter's units."""

    def __init__(self, text: str, font: QFont, width: float, has_maths: bool = True) -> None:
        self._font, self._metrics, self._room = font, QFontMetricsF(font), max(width, 1)
        self._em = _MATHS_SIZE * QFontInfo(font).pixelSize()
        self.placed: list[tuple[QPointF, Piece]] = []  # By the left end of its baseline.
        self.width = self.height = 0.0
        self._edges = [0.0]  # Between its lines.
        line: list[Piece] = []
        for word in self._words(pieces(text) if has_maths else iter([text])):
            if word == ["\n"] or (line and self._span(line + word) > self._room):
                self._place(line)
                line = []
            line += [] if word == ["\n"] else word
        if line:
            self._place(line)

    def paint(self, painter: QPainter, corner: QPointF, colour: QColor | str) -> None:
        painter.save()
        painter.setFont(self._font)
        painter.setPen(QColor(colour))
        for at, piece in self.placed:
            if isinstance(piece, str):
                painter.drawText(corner + at, piece)
            else:
                piece.draw(painter, corner + at, self._size(piece), colour)
        painter.restore()

    def lines(self) -> Iterator["Caption"]:
        for top, bottom in pairwise(self._edges):
            line, shift = copy(self), QPointF(0, top)
            line.placed = [(at - shift, one) for at, one in self.placed if top < at.y() < bottom]
            line.height = bottom - top
            yield line

    def _words(self, parts: Iterator[Piece]) -> Iterator[list[Piece]]:
        """What no line may end within, such as a formula and its comma, each with its space."""
        word: list[Piece] = []
        for part in parts:
            for piece in (
                re.findall(r"\n|[ \t]+|[^ \t\n]+", part) if isinstance(part, str) else [part]
            ):
                if piece == "\n":
                    yield from (word, [piece])
                    word = []
                elif isinstance(piece, str) and not piece.strip(" \t"):
                    yield [*word, " "]
                    word = []
                elif self._span([*word, piece]) > self._room:
                    yield word
                    for letter in piece if isinstance(piece, str) else "":
                        yield [letter]
                    word = [] if isinstance(piece, str) else [piece]
                else:
                    word.append(piece)
        yield word

    def _size(self, formula: Formula) -> float:
        """One that is wider than a line shrinks to fit."""
        return min(self._em, self._room / max(formula.width, 1e-9))

    def _advance(self, piece: Piece) -> float:
        if isinstance(piece, str):
            return self._metrics.horizontalAdvance(piece)
        return piece.width * self._size(piece)

    def _span(self, line: list[Piece]) -> float:
        return sum(map(self._advance, _joined(line[:-1] if line[-1:] == [" "] else line)))

    def _place(self, line: list[Piece]) -> None:
        formulas = [(piece, self._size(piece)) for piece in line if isinstance(piece, Formula)]
        ascent = max([self._metrics.ascent(), *(one.ascent * size for one, size in formulas)])
        descent = max([self._metrics.descent(), *(one.descent * size for one, size in formulas)])
        x = 0.0
        for piece in _joined(line):
            self.placed.append((QPointF(x, self.height + ascent), piece))
            x += self._advance(piece)
        self.width = max(self.width, self._span(line))
        self.height += ascent + descent + 0.08 * self._em
        self._edges.append(self.height)


def _joined(line: list[Piece]) -> list[Piece]:
    """Words are drawn in runs, so that a script written from the right keeps its order."""
    runs: list[Piece] = []
    for piece in line:
        if isinstance(piece, str) and runs and isinstance(last := runs[-1], str):
            runs[-1] = last + piece
        else:
            runs.append(piece)
    return runs
