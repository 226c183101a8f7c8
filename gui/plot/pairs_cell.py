"""The model in one cell of a scatter-plot matrix: its shapes, and what dragging them does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from engine.analysis.projection import Projection
from engine.models.model import Model
from engine.project import edits
from engine.project.page import Page
from engine.project.pairs import Cell
from engine.project.scene import ProjectedModel
from engine.stats.arrays import Floats
from engine.stats.gaussians import Gaussians
from gui.plot.ellipse import Reshape, ellipses_of, reshaped, sharing
from gui.plot.frame import Drag, Frame, Grip, nearest, snapped
from gui.plot.readout import coordinates, spread

OUTLINE_REACH = 12.0


class Part(NamedTuple):
    """The key of a grip. An end is that of an ellipse's axis, or a curve's shoulder."""

    name: Literal["mean", "end", "outline", "inside"]
    component: int
    cell: Cell
    end: int = 0


@dataclass(frozen=True, eq=False)
class Place:
    """A cell, with what its handles need to make a new page."""

    cell: Cell
    frame: Frame
    corner: Floats  # (2,): of the cell, in the plot's pixels.
    projection: Projection
    page: Page
    latest: Callable[[], Model | None]  # Where a drag has got to.


class Handles:
    """The handles of one cell. Places are in the pixels of the whole plot."""

    def __init__(self, place: Place, drawn: ProjectedModel) -> None:
        self.place, self._drawn = place, drawn
        self._own = drawn.gaussians.marginal(list(place.cell))
        self.means: Floats = np.empty((0, 2))  # (components, 2)
        self.ends: Floats = np.empty((0, 0, 2))  # (components, ends, 2), the opposite ones last.

    def grips(self, components: Sequence[int], all_ends: bool = False) -> list[Grip]:
        """Every mean, and the ends of these components."""
        ends = range(self.ends.shape[1] // (1 if all_ends else 2))
        grips = []
        for index, at in enumerate(self.means):
            grips.append(self._move(index, at, "mean"))
            grips += [self._end(index, end) for end in ends if index in components]
        return grips

    def grip_at(self, pixel: Floats, components: Sequence[int], shapes: bool) -> Grip | None:
        point = nearest(self.grips(components, all_ends=True), pixel)
        return point or (self._shape_at(pixel) if shapes else None)

    def _now(self, index: int) -> Gaussians:
        """A grip outlives these handles, which are made anew for each frame."""
        return self.place.projection.gaussians(self.place.latest() or self._drawn.model)[index]

    def _shape_at(self, pixel: Floats) -> Grip | None:
        raise NotImplementedError

    def _end(self, index: int, end: int) -> Grip:
        raise NotImplementedError

    def _move(self, index: int, at: Floats, part: Literal["mean", "inside"]) -> Grip:
        place, name = self.place, self._drawn.names[index]

        def drag(motion: Drag) -> Page:
            mean = motion.moved(self._own.means[index], place.frame)
            model = place.projection.with_mean(self._drawn.model, index, mean)
            return edits.with_parameters(place.page, model)

        def readout() -> str:
            return coordinates("μ", self._now(index).means)

        hint = f"Drag to move the mean of {name}. Shift keeps to one axis, Ctrl snaps, Esc cancels."
        key = Part(part, index, place.cell)
        return Grip(key, at, hint, f"Move {name}", drag, readout=readout)

    def _reshape(self, part: Part, at: Floats, hint: str, model: Callable[[Drag], Model]) -> Grip:
        def drag(motion: Drag) -> Page:
            return edits.with_parameters(self.place.page, model(motion))

        def readout() -> str:
            freedom = self.place.projection.freedom(self._drawn.model, part.component)
            return spread(self._now(part.component).covariances, freedom == "full")

        name = self._drawn.names[part.component]
        hint = hint.format(name) + sharing(self._drawn.model, part.component)
        cursor = Qt.CursorShape.SizeFDiagCursor
        if part.name == "end":
            is_curve = len(part.cell) == 1
            cursor = Qt.CursorShape.SizeHorCursor if is_curve else Qt.CursorShape.CrossCursor
        return Grip(part, at, hint, f"Reshape {name}", drag, cursor=cursor, readout=readout)


class CurveHandles(Handles):
    """On the diagonal: the peak and the shoulders of each density."""

    def __init__(self, place: Place, drawn: ProjectedModel, peaks: Floats) -> None:
        super().__init__(place, drawn)
        means, frame, self._peaks = self._own.means, place.frame, peaks
        peaks = np.minimum(peaks, 0.97 * frame.y[1])  # A narrow curve outgrows its cell.
        self.means = place.corner + frame.at(means[:, 0], peaks)
        shoulders = means + self._own.deviations * [1, -1]
        self.ends = place.corner + frame.at(shoulders, peaks[:, None] * np.exp(-0.5))

    def _shape_at(self, pixel: Floats) -> Grip | None:
        x, y = self.place.frame.data(pixel - self.place.corner)
        heights = self._peaks * np.exp(-self._own.distances(np.array([[x]]))[:, 0] / 2)
        above = np.flatnonzero(heights >= y)
        return (
            self._move(int(above[heights[above].argmin()]), pixel, "inside") if len(above) else None
        )

    def _end(self, index: int, end: int) -> Grip:
        frame, projection = self.place.frame, self.place.projection

        def model(motion: Drag) -> Model:
            new = self._own.deviations[index] + (1, -1)[end] * motion.offset[0] / frame.scale[0]
            least = frame.round_step(4)[0] if motion.snap else 0.5 / frame.scale[0]
            new = np.maximum(snapped(new, least) if motion.snap else new, least)
            return projection.with_deviation(self._drawn.model, index, 0, float(new[0]))

        part = Part("end", index, self.place.cell, end)
        hint = "Drag to set the standard deviation of {}. Ctrl snaps."
        return self._reshape(part, self.ends[index, end], hint, model)


class EllipseHandles(Handles):
    """Below the diagonal: the centre, the axes and the outline of each ellipse."""

    def __init__(self, place: Place, drawn: ProjectedModel, angles: Sequence[float] = ()) -> None:
        super().__init__(place, drawn)
        self.ellipses = ellipses_of(self._own, place.frame, angles)
        self.means = place.corner + np.array([ellipse.centre for ellipse in self.ellipses])
        self.ends = place.corner + np.array([ellipse.ends for ellipse in self.ellipses])

    def _shape_at(self, pixel: Floats) -> Grip | None:
        corner, shapes = self.place.corner, list(enumerate(self.ellipses))
        index, ellipse = min(shapes, key=lambda shape: shape[1].gap(pixel - corner))
        is_inside = ellipse.reach(pixel - corner) < 1
        if ellipse.gap(pixel - corner) <= OUTLINE_REACH * (0.5 if is_inside else 1.5):
            scale, part = ellipse.by_outline(), Part("outline", index, self.place.cell)
            model = self._model(index, lambda d: scale(Drag(d.start - corner, d.now - corner)))
            return self._reshape(part, pixel, "Drag the outline to scale {}.", model)
        index, ellipse = min(shapes, key=lambda shape: shape[1].reach(pixel - corner))
        return self._move(index, pixel, "inside") if ellipse.reach(pixel - corner) < 1 else None

    def _end(self, index: int, end: int) -> Grip:
        freedom = self.place.projection.freedom(self._drawn.model, index)
        hint = {
            "full": "Drag to stretch and rotate {}. Shift turns by 15°, Ctrl snaps.",
            "diagonal": "Drag to stretch {}. A diagonal covariance cannot rotate.",
            "spherical": "Drag to scale {}. This covariance keeps its shape.",
        }[freedom]
        model = self._model(index, self.ellipses[index].by_end(end, freedom))
        part = Part("end", index, self.place.cell, end)
        return self._reshape(part, self.ends[index, end], hint, model)

    def _model(self, index: int, reshape: Reshape) -> Callable[[Drag], Model]:
        place, old = self.place, self._own.covariances[index]

        def model(motion: Drag) -> Model:
            new, change = reshaped(old, reshape(motion), place.frame, motion.snap)
            return place.projection.with_covariance(
                self._drawn.model, index, new, change, place.latest()
            )

        return model
