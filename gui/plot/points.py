"""The rows in the plane: markers while they are few, and a density image when they are many."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from engine.analysis.fields import Points
from engine.project.scene import MOST_MARKERS, Scene
from engine.stats.arrays import Floats, Ints
from gui.plot import paint
from gui.plot.frame import Frame
from gui.plot.paint import RING
from gui.theme import Theme, faded


class PointLayer:
    """The rows of a plane, prepared once for each frame and then painted."""

    def __init__(self) -> None:
        self.has_rings = False
        self._groups: list[tuple[int, int, float, Floats]] = []  # Slot, colour, radius, pixels.
        self._image: QImage | None = None
        self._kept: tuple[Floats, list[QColor], QImage] | None = None

    @property
    def is_dense(self) -> bool:
        return self._image is not None

    def clear(self) -> None:
        self._groups, self._image, self.has_rings = [], None, False

    def prepare(self, scene: Scene, frame: Frame, theme: Theme, moving: bool) -> None:
        points = scene.points
        colours = [theme.muted, *(theme.colour(style) for style in scene.point_styles)]
        if len(points.classes) > MOST_MARKERS:
            cell = 2 if points.class_count <= 4 and scene.results.size > 20_000 else 3
            shape = int(frame.width / cell), int(frame.height / cell)
            counts = scene.cells((frame.x, frame.y[::-1]), shape, quick=moving)
            if not self._kept or counts is not self._kept[0] or colours != self._kept[1]:
                self._kept = counts, colours, density_image(counts, colours)
            self._image = self._kept[2]
            return
        pixels = frame.pixels(points.at.T)
        visible = (np.abs(pixels - frame.centre) - frame.centre).max(axis=1) < 10
        radius = theme.scale * (4.6 if len(pixels) <= 40 else 3.1 if len(pixels) <= 600 else 2.3)
        for slot, colour, members in _looks(points, scene, colours):
            self._groups.append((slot, colour, radius, pixels[members[visible[members]]]))
        if (wrong := scene.wrong) is not None and wrong.any():
            self.has_rings = True
            ring = RING, theme.ink.rgb(), radius + 2.6 * theme.scale
            self._groups.append((*ring, pixels[wrong & visible]))

    def draw(self, painter: QPainter, frame: Frame, as_shapes: bool) -> None:
        if self._image:
            painter.drawImage(frame.rect, self._image)
        ratio = painter.device().devicePixelRatioF()
        for slot, colour, radius, pixels in self._groups:
            if as_shapes:
                for x, y in pixels.tolist():
                    _draw_marker(painter, QPointF(x, y), slot, colour, radius)
                continue
            sprite, half = _sprite(slot, colour, radius, ratio)
            for x, y in np.rint(pixels - half).astype(int).tolist():
                painter.drawPixmap(x, y, sprite)


def density_image(counts: Floats, colours: list[QColor]) -> QImage:
    """From `count_cells`. A cell blends the colours of its rows, and a lone row can be seen."""
    flat = counts.reshape(len(counts), -1)
    totals = flat.sum(axis=0)
    filled = np.flatnonzero(totals > 0)
    fullest = max(totals.reshape(counts.shape[1:])[1:-1, 1:-1].max(), 4)
    totals = totals[filled]
    opacity = np.minimum(0.42 + 0.3 * np.log(totals) / np.log(fullest), 1)
    channels = np.zeros((4, flat.shape[1]), np.uint8)
    # A rare class weighs more in a blend, or a common one would hide it.
    weights = flat.take(filled, axis=1) / np.sqrt(flat.sum(axis=1, keepdims=True) + 1)
    blends = paint.rgb(colours[: len(counts)]) @ weights
    channels[:3, filled], channels[3, filled] = (
        blends * (opacity / weights.sum(axis=0)),
        255.5 * opacity,
    )
    return paint.image(channels.reshape(4, *counts.shape[1:])[:, 1:-1, 1:-1].mT)


def _looks(points: Points, scene: Scene, colours: list[QColor]) -> list[tuple[int, int, Ints]]:
    """The rows that share a shape and a colour. Responsibilities blend the colours."""
    slots = [0, *(style.slot for style in scene.point_styles)]
    if (shares := scene.shares) is None:
        return [
            (slots[index], colours[index].rgb(), np.flatnonzero(points.classes == index - 1))
            for index in range(points.class_count + 1)
        ]
    # Coarse steps of colour keep the number of sprites small.
    red, green, blue = (paint.rgb(colours[1:]) @ shares).astype(np.int64) & 0xF0 | 8
    keys = (points.classes.astype(np.int64) + 1) << 24 | red << 16 | green << 8 | blue
    order = np.argsort(keys)
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else []
    return [(slots[keys[rows[0]] >> 24], int(keys[rows[0]]) & 0xFFFFFF, rows) for rows in groups]


def _draw_marker(painter: QPainter, at: QPointF, slot: int, colour: int, radius: float) -> None:
    shape = paint.marker(max(slot, 0), radius).translated(at)
    if slot == RING:
        painter.strokePath(shape, paint.pen(faded(QColor(colour), 0.7), radius / 6))
    else:
        painter.fillPath(shape, faded(QColor(colour), 0.85))


@lru_cache(maxsize=4096)
def _sprite(slot: int, colour: int, radius: float, ratio: float) -> tuple[QPixmap, int]:
    half = int(1.5 * radius) + 1
    sprite = QPixmap(round(2 * half * ratio), round(2 * half * ratio))
    sprite.setDevicePixelRatio(ratio)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _draw_marker(painter, QPointF(half, half), slot, colour, radius)
    return sprite, half
