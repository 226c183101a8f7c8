"""The model in one cell of a scatter-plot matrix: where its handles are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from engine.analysis.projection import Projection
from engine.models.model import Model
from engine.project.page import Page
from engine.project.pairs import Cell
from engine.project.scene import ProjectedModel
from engine.stats.arrays import Floats
from gui.plot.ellipse import ellipses_of
from gui.plot.frame import Frame, Grip, nearest
from gui.plot.grips import ComponentGrips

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
        self.place = place
        self._make = ComponentGrips(
            place.page, drawn, place.projection, place.frame, place.latest, place.corner
        )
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

    def grip_at(
        self, pixel: Floats, components: Sequence[int], shapes: bool, among: Sequence[int]
    ) -> Grip | None:
        """Only the components in `among` can be grabbed."""
        grips = self.grips(components, all_ends=True)
        points = [g for g in grips if isinstance(g.key, Part) and g.key.component in among]
        return nearest(points, pixel) or (self._shape_at(pixel, among) if shapes else None)

    def _shape_at(self, pixel: Floats, among: Sequence[int]) -> Grip | None:
        raise NotImplementedError

    def _end(self, index: int, end: int) -> Grip:
        raise NotImplementedError

    def _move(self, index: int, at: Floats, part: Literal["mean", "inside"]) -> Grip:
        return self._make.mean(Part(part, index, self.place.cell), index, at)


class CurveHandles(Handles):
    """On the diagonal: the peak and the shoulders of each density."""

    def __init__(self, place: Place, drawn: ProjectedModel, peaks: Floats) -> None:
        super().__init__(place, drawn)
        means, frame, self._peaks = self._own.means, place.frame, peaks
        peaks = np.minimum(peaks, 0.97 * frame.y[1])  # A narrow curve outgrows its cell.
        self.means = place.corner + frame.at(means[:, 0], peaks)
        shoulders = means + self._own.deviations * [1, -1]
        self.ends = place.corner + frame.at(shoulders, peaks[:, None] * np.exp(-0.5))

    def _shape_at(self, pixel: Floats, among: Sequence[int]) -> Grip | None:
        x, y = self.place.frame.data(pixel - self.place.corner)
        heights = self._peaks * np.exp(-self._own.distances(np.array([[x]]))[:, 0] / 2)
        above = np.intersect1d(np.flatnonzero(heights >= y), among)
        return (
            self._move(int(above[heights[above].argmin()]), pixel, "inside") if len(above) else None
        )

    def _end(self, index: int, end: int) -> Grip:
        part, step = Part("end", index, self.place.cell, end), self.place.frame.round_step(4)[0]
        return self._make.shoulder(part, index, self.ends[index, end], (1, -1)[end], step)


class EllipseHandles(Handles):
    """Below the diagonal: the centre, the axes and the outline of each ellipse."""

    def __init__(self, place: Place, drawn: ProjectedModel, angles: Sequence[float] = ()) -> None:
        super().__init__(place, drawn)
        self.ellipses = ellipses_of(self._own, place.frame, angles)
        self.means = place.corner + np.array([ellipse.centre for ellipse in self.ellipses])
        self.ends = place.corner + np.array([ellipse.ends for ellipse in self.ellipses])

    def _shape_at(self, pixel: Floats, among: Sequence[int]) -> Grip | None:
        corner, shapes = self.place.corner, [(index, self.ellipses[index]) for index in among]
        index, ellipse = min(shapes, key=lambda shape: shape[1].gap(pixel - corner))
        is_inside = ellipse.reach(pixel - corner) < 1
        if ellipse.gap(pixel - corner) <= OUTLINE_REACH * (0.5 if is_inside else 1.5):
            return self._make.outline(
                Part("outline", index, self.place.cell), index, ellipse, pixel
            )
        index, ellipse = min(shapes, key=lambda shape: shape[1].reach(pixel - corner))
        return self._move(index, pixel, "inside") if ellipse.reach(pixel - corner) < 1 else None

    def _end(self, index: int, end: int) -> Grip:
        part = Part("end", index, self.place.cell, end)
        return self._make.end(part, index, self.ellipses[index], end)
