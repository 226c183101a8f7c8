"""A sheet laid out in pixels, and painted. Light enough to redo on every frame of a drag."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter

from engine.sheets import Sheet, formatted
from gui.theme import Theme

PADDING = 12
WIDEST_TEXT, WIDEST_PROSE = 0.55, 640  # A cell's share of the room; and pixels, for easy reading.


class SheetLayout:
    """Numbers are aligned on the point. Words wrap if the columns would not fit the `room`."""

    def __init__(self, sheet: Sheet, font: QFont, room: int, least: Sequence[int] = ()) -> None:
        self.sheet, self._font, name = sheet, QFont(font), font.toString()
        self._name, self._bold = name, QFont(font)
        self._bold.setWeight(QFont.Weight.DemiBold)
        self._line = _metrics(name).height() + 2
        self._padding = max(PADDING, round(0.6 * self._line))  # Large type needs wider gaps.
        self._cells = [sheet.header, *sheet.rows] if sheet.rows else []
        texts = [[formatted(cell) for cell in cells] for cells in self._cells]
        self.widths = self._fitted_widths(texts, room)
        self.widths[: len(least)] = map(max, self.widths, least)
        self._edges = list(accumulate((width + self._padding for width in self.widths), initial=0))
        self._texts = [
            [_wrapped(text, width, name) for text, width in zip(line, self.widths, strict=False)]
            for line in texts
        ]
        prose, bold = min(room, WIDEST_PROSE), self._bold.toString()
        self._title = _wrapped(sheet.title, prose, bold) if sheet.title else ()
        paragraphs = sheet.caption.splitlines()
        self._caption = [line for text in paragraphs for line in _wrapped(text, prose, name)]
        heights = (max(map(len, line), default=0) for line in self._texts)
        self._tops = list(accumulate(heights, initial=len(self._title)))  # In lines.
        width = max(
            self._edges[-1] - self._padding,
            *(_width(line, bold) for line in self._title),
            *(_width(line, name) for line in self._caption),
            0,
        )
        self.box = QRect(0, 0, width, self._line * (self._tops[-1] + len(self._caption)) + 10)

    def _fitted_widths(self, texts: list[list[str]], room: int) -> list[int]:
        name, count = self._name, max(map(len, texts), default=0)
        heads, tails, titles, words = ([0] * count for _ in range(4))
        for number, (cells, line) in enumerate(zip(self._cells, texts, strict=True)):
            for index, (cell, text) in enumerate(zip(cells, line, strict=True)):
                if isinstance(cell, str):
                    widths = words if number else titles
                    widths[index] = max(widths[index], _width(text, name))
                else:
                    tails[index] = max(tails[index], tail := _tail(text, name))
                    heads[index] = max(heads[index], _width(text, name) - tail)
        self._tails, widest = tails, int(WIDEST_TEXT * room)
        numbers = [head + tail for head, tail in zip(heads, tails, strict=True)]
        wanted = [*map(max, numbers, titles, words)]
        excess = sum(wanted) + self._padding * (count - 1) - room
        for index in sorted(range(count), key=lambda index: numbers[index] - wanted[index]):
            if excess > 0:
                title = texts[0][index] if index < len(texts[0]) else ""
                longest = max((_width(word, name) for word in title.split()), default=0)
                least = max(numbers[index], min(max(longest, words[index]), widest))
                excess -= (saved := min(max(wanted[index] - least, 0), excess))
                wanted[index] -= saved
        return self._squeezed(wanted, excess, texts, numbers) if excess > 0 else wanted

    def _squeezed(
        self, widths: list[int], excess: int, texts: list[list[str]], numbers: list[int]
    ) -> list[int]:
        """Short phrases wrap too, if that is enough to save the sheet from scrolling sideways."""
        least = list(numbers)
        for cells, line in zip(self._cells, texts, strict=True):
            for index, (cell, text) in enumerate(zip(cells, line, strict=True)):
                if isinstance(cell, str):
                    least[index] = max(
                        [least[index], *(_width(w, self._name) for w in text.split())]
                    )
        spare = [max(width - fewest, 0) for width, fewest in zip(widths, least, strict=True)]
        if sum(spare) < excess:
            return widths
        for index in sorted(range(len(spare)), key=lambda index: -spare[index]):
            excess -= (saved := min(spare[index], excess))
            widths[index] -= saved
        return widths

    def cell_at(self, at: QPoint) -> tuple[int, int] | None:
        """The row, and the column not counting the rows' names."""
        inside = at - self.box.topLeft()
        row = bisect_right(self._tops, inside.y() // self._line) - 2
        column = bisect_right(self._edges, inside.x()) - 2
        is_cell = 0 <= row < len(self.sheet.rows) and 0 <= column < len(self.widths) - 1
        return (row, column) if is_cell else None

    def paint(self, painter: QPainter, theme: Theme, visible: QRect) -> None:
        name, line, left = self._name, self._line, self.box.left()
        base = self.box.top() + _metrics(name).ascent() + 1
        painter.setFont(self._bold)
        painter.setPen(theme.ink)
        for number, text in enumerate(self._title):
            painter.drawText(left, base + number * line, text)
        painter.setFont(self._font)
        for number, (cells, texts) in enumerate(zip(self._cells, self._texts, strict=True)):
            top, bottom = (base + line * place for place in self._tops[number : number + 2])
            if bottom < visible.top() or top - line > visible.bottom():
                continue
            painter.setPen(theme.ink if number else theme.muted)
            for index, (cell, parts) in enumerate(zip(cells, texts, strict=True)):
                y = top if number else bottom - line * len(parts)  # A heading sits on its rule.
                for text in parts:
                    x = self._edges[index + 1] - self._padding - _width(text, name) if index else 0
                    if index and not isinstance(cell, str):
                        x -= self._tails[index] - _tail(text, name)
                    painter.drawText(left + x, y, text)
                    y += line
            if not number and cells:
                rule = bottom - line + _metrics(name).descent() + 1
                painter.fillRect(left, rule, self._edges[-1] - self._padding, 1, theme.rule)
        painter.setPen(theme.muted if self._cells else theme.ink)
        for number, text in enumerate(self._caption, self._tops[-1]):
            painter.drawText(left, base + number * line, text)


@lru_cache(maxsize=8)
def _metrics(description: str) -> QFontMetrics:
    font = QFont()
    font.fromString(description)
    return QFontMetrics(font)


@lru_cache(maxsize=8192)
def _width(text: str, font: str) -> int:
    return _metrics(font).horizontalAdvance(text)


@lru_cache(maxsize=4096)
def _tail(number: str, font: str) -> int:
    """The width of a number from its point on."""
    return _width(re.sub(r"^[^.e%]*", "", number), font)


@lru_cache(maxsize=4096)
def _wrapped(text: str, width: int, font: str) -> tuple[str, ...]:
    """A word that is too long for a line is cut short."""
    if _width(text, font) <= width:
        return (text,)
    lines: list[str] = []
    for word in text.split():
        if lines and _width(f"{lines[-1]} {word}", font) <= width:
            lines[-1] += f" {word}"
        elif _width(word, font) <= width:
            lines.append(word)
        else:
            lines.append(_metrics(font).elidedText(word, Qt.TextElideMode.ElideRight, width))
    return tuple(lines)
