"""The rows in the plane: markers while they are few, and a density image when they are many."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap

from engine.analysis.fields import Points, in_margins
from engine.project.scene import MOST_MARKERS, Scene
from engine.stats.arrays import Flags, Floats, Ints, spread_out
from gui.plot import paint, pies
from gui.plot.frame import Frame
from gui.plot.paint import PIE, RING
from gui.theme import Theme, faded

MARGIN = 18.0  # The width of the bands that hold rows with a gap, in pixels.
MOST_ARROWS = 300
FEW_RINGS = 60  # More are paler, or they would be all that one sees.

Fill = int | tuple[int, ...]  # A colour, or those of a pie's slices.


class PointLayer:
    """The rows of a plane, prepared once for each frame and then painted."""

    def __init__(self) -> None:
        self.has_rings = self.has_pies = False
        self._groups: list[tuple[int, Fill, float, Floats]] = []  # Slot, fill, radius, pixels.
        self._image: QImage | None = None
        self._arrows: list[tuple[Floats, Floats, QColor]] = []  # Tails, reaches and colour.
        self._titles: tuple[str, ...] = ()
        self._theme = Theme()
        self.margins = (0.0, 0.0)  # The width of the left one, and the height of the bottom one.
        self._kept: tuple[Floats, list[QColor], QImage] | None = None

    @property
    def is_dense(self) -> bool:
        return self._image is not None

    @property
    def marks(self) -> Floats:
        """(markers, 2), in pixels."""
        return np.concatenate([np.empty((0, 2)), *(group[3] for group in self._groups)])

    def clear(self) -> None:
        self._groups, self._image, self.has_rings = [], None, False
        self._arrows, self.margins, self.has_pies = [], (0.0, 0.0), False

    def margin_pixels(self, frame: Frame) -> Floats:
        """Where a missing x or y is drawn; NaN where there is no margin."""
        left, bottom = (width or np.nan for width in self.margins)
        return np.array([left / 2, frame.height - bottom / 2])

    def pixels(self, at: Floats, frame: Frame) -> Floats:
        pixels = frame.pixels(at.T)
        return in_margins(pixels, self.margin_pixels(frame)) if any(self.margins) else pixels

    def _prepare_arrows(self, points: Points, frame: Frame, colours: list[QColor]) -> None:
        if points.sides is None:
            return
        most = MOST_ARROWS if len(points.classes) > MOST_MARKERS else MOST_MARKERS
        rows = points.censored[spread_out(len(points.censored), most)]
        tails = self.pixels(points.at[:, rows], frame)
        sides = points.sides[:, rows].T * np.array([1.0, -1.0])
        directions = sides / np.linalg.norm(sides, axis=1, keepdims=True) * self._theme.scale
        tails, reaches = tails + 3 * directions, 15 * directions  # Long enough to clear a ring.
        for index, colour in enumerate(colours):
            own = points.classes[rows] == index - 1
            self._arrows.append((tails[own], reaches[own], colour))

    def prepare(
        self, scene: Scene, frame: Frame, theme: Theme, moving: bool, rings: bool = True
    ) -> None:
        points = scene.points
        colours = [theme.muted, *(theme.colour(style) for style in scene.point_styles)]
        left, bottom = (MARGIN * theme.scale * has for has in points.margins)
        self.margins, self._theme, self._titles = (left, bottom), theme, scene.projection.titles
        self._prepare_arrows(points, frame, colours)
        if len(points.classes) > MOST_MARKERS:
            cell = 2 if points.class_count <= 4 and scene.results.size > 20_000 else 3
            shape = int(frame.width / cell), int(frame.height / cell)
            counts = scene.cells((frame.x, frame.y[::-1]), shape, quick=moving)
            if not self._kept or counts is not self._kept[0] or colours != self._kept[1]:
                self._kept = counts, colours, _padded_image(counts, colours)
            self._image = self._kept[2]
            self._prepare_labelled(scene, frame, colours, 2.3 * theme.scale)
            return
        pixels = self.pixels(points.at, frame)
        visible = _is_visible(pixels, frame)
        radius = theme.scale * (4.6 if len(pixels) <= 40 else 3.1 if len(pixels) <= 600 else 2.3)
        is_strong = np.ones(len(pixels), bool)
        if theme.singled_out is not None:
            names = [None, *(style.name for style in scene.point_styles)]
            is_strong = np.array([name == theme.singled_out for name in names])[points.classes + 1]
        if rings and (wrong := scene.wrong) is not None and wrong.any():
            # Discs under the markers, so that rings which touch become one outline.
            self.has_rings, ringed = True, pixels[wrong & visible & is_strong]
            ink = theme.pale(theme.ink, max(FEW_RINGS / max(len(ringed), FEW_RINGS), 0.3))
            self._groups.append((RING, ink.rgb(), radius + 3.2 * theme.scale, ringed))
            self._groups.append((RING, theme.paper.rgb(), radius + 2.3 * theme.scale, ringed))
        looks = _looks(points, scene, colours)
        if theme.singled_out is not None:
            looks.sort(key=lambda look: bool(is_strong[look[2]].any()))
        for slot, colour, members in looks:
            shown = members[visible[members]]
            self.has_pies |= slot == PIE
            if (often := points.frequencies) is None:
                self._groups.append(
                    (slot, colour, radius * (1.25 if slot == PIE else 1), pixels[shown])
                )
                continue
            # Area shows the count, in steps that keep the number of sprites small.
            largest = min(radius * often.max() ** 0.5, 13 * theme.scale)
            radii = np.maximum(np.rint(4 * largest * np.sqrt(often[shown] / often.max())) / 4, 1)
            for own in np.unique(radii).tolist():
                self._groups.append((slot, colour, own, pixels[shown[radii == own]]))
        self._prepare_labelled(scene, frame, colours, radius)

    def _prepare_labelled(
        self, scene: Scene, frame: Frame, colours: list[QColor], radius: float
    ) -> None:
        """Among rows that EM colours, the labelled ones are outlined, and larger if few."""
        points, theme = scene.points, self._theme
        if points.labelled is None or len(rows := np.flatnonzero(points.labelled)) > MOST_MARKERS:
            return
        pixels = self.pixels(points.at[:, rows], frame)
        radius += 1.6 * theme.scale * (4 * len(rows) < len(points.classes))
        for index, style in enumerate(scene.point_styles):
            own = pixels[(points.classes[rows] == index) & _is_visible(pixels, frame)]
            self._groups.append((style.slot, theme.ink.rgb(), radius + 1.5 * theme.scale, own))
            self._groups.append((style.slot, colours[index + 1].rgb(), radius, own))

    def draw(self, painter: QPainter, frame: Frame, as_shapes: bool) -> None:
        if self._image:
            painter.drawImage(frame.rect, _inside(self._image))
        if any(self.margins):
            self._draw_margins(painter, frame)
        ratio = painter.device().devicePixelRatioF()
        for slot, colour, radius, pixels in self._groups:
            if as_shapes:
                for x, y in pixels.tolist():
                    _draw_marker(painter, QPointF(x, y), slot, colour, radius)
                continue
            sprite, half = _sprite(slot, colour, radius, ratio)
            for x, y in np.rint(pixels - half).astype(int).tolist():
                painter.drawPixmap(x, y, sprite)
        for tails, reaches, ink in self._arrows:
            paint.arrows(painter, tails, reaches, paint.pen(ink, self._theme.scale))

    def _draw_margins(self, painter: QPainter, frame: Frame) -> None:
        theme, (left, bottom), image = self._theme, self.margins, self._image
        beside = QRectF(0, 0, left, frame.height)
        below = QRectF(0, frame.height - bottom, frame.width, bottom)
        for band in (beside, below):
            painter.fillRect(band, faded(theme.rule, 0.5))
        if image and left:
            painter.drawImage(beside.adjusted(4, 0, -4, 0), image.copy(0, 1, 1, image.height() - 2))
        if image and bottom:
            painter.drawImage(below.adjusted(0, 4, 0, -4), image.copy(1, 0, image.width() - 2, 1))
        painter.setFont(theme.font(0.85))
        if bottom:
            at = left + 4, below.top()
            paint.text(painter, at, f"no {self._titles[1]}", theme.muted, (0, 1), most=120)
        if left:
            painter.save()
            painter.rotate(-90)
            paint.text(
                painter,
                (16 * theme.scale - below.top(), left),
                f"no {self._titles[0]}",
                theme.muted,
                (0, 0),
                most=120,
            )
            painter.restore()


def _is_visible(pixels: Floats, frame: Frame) -> Flags:
    return np.asarray((np.abs(pixels - frame.centre) - frame.centre).max(axis=1) < 10)


def _inside(image: QImage) -> QImage:
    return image.copy(image.rect().adjusted(1, 1, -1, -1))


def _padded_image(counts: Floats, colours: list[QColor]) -> QImage:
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
    return paint.image(channels.reshape(4, *counts.shape[1:]).mT)


def _looks(points: Points, scene: Scene, colours: list[QColor]) -> list[tuple[int, Fill, Ints]]:
    """The rows that share a shape and a fill. Those that classes share are pies, on top."""
    slots, shares = [0, *(style.slot for style in scene.point_styles)], scene.shares
    is_shared = np.zeros(len(points.classes), bool) if shares is None else shares.max(0) < pies.SURE
    classes = np.where(is_shared, -2, points.classes)
    looks: list[tuple[int, Fill, Ints]] = [
        (slots[index], colours[index].rgb(), np.flatnonzero(classes == index - 1))
        for index in range(points.class_count + 1)
    ]
    if shares is not None and len(rows := np.flatnonzero(is_shared)):
        fills = np.array([colour.rgb() for colour in colours[1:]])[pies.slices(shares[:, rows])]
        order = np.lexsort(fills)
        for group in np.split(order, np.flatnonzero(np.diff(fills[:, order]).any(axis=0)) + 1):
            looks.append((PIE, tuple(fills[:, group[0]].tolist()), rows[group]))
    return looks


def _draw_marker(painter: QPainter, at: QPointF, slot: int, fill: Fill, radius: float) -> None:
    if isinstance(fill, tuple):
        pies.draw_pie(painter, at, radius, fill)
    elif slot == RING:
        painter.fillPath(paint.marker(0, radius).translated(at), QColor(fill))
    else:
        painter.fillPath(paint.marker(slot, radius).translated(at), faded(QColor(fill), 0.85))


@lru_cache(maxsize=4096)
def _sprite(slot: int, colour: Fill, radius: float, ratio: float) -> tuple[QPixmap, int]:
    half = int(1.5 * radius) + 1
    at = QPointF(half, half)
    return paint.sprite(half, ratio, lambda on: _draw_marker(on, at, slot, colour, radius)), half
