"""The grips that move and reshape a model's components, on any axes of one column or two."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt

from engine.analysis.projection import Projection
from engine.cached import cached_property
from engine.models.model import Model
from engine.project import edits
from engine.project.page import Page
from engine.project.scene import ProjectedModel
from engine.stats.arrays import Floats
from engine.stats.gaussians import Gaussians
from gui.plot.ellipse import Ellipse, Reshape, reshaped, sharing
from gui.plot.frame import Drag, Frame, Grip, snapped
from gui.plot.readout import coordinates, spread

Cursor = Qt.CursorShape
END_HINTS = {
    "full": "Drag to stretch and rotate {}. Shift turns by 15°, Ctrl snaps.",
    "diagonal": "Drag to stretch {}. A diagonal covariance cannot rotate.",
    "spherical": "Drag to scale {}. This covariance keeps its shape.",
}


@dataclass(frozen=True, eq=False)
class ComponentGrips:
    """Makes grips for the model as it is now. `index` is a component's, and `at` a plot's pixel."""

    page: Page
    drawn: ProjectedModel  # Only its model and names are used, so it may be on other axes.
    projection: Projection
    frame: Frame
    latest: Callable[[], Model | None]  # Where a drag under way has got to.
    corner: Floats | float = 0.0  # Of the frame, in the plot's pixels.

    @cached_property
    def _before(self) -> Gaussians:
        return self.projection.gaussians(self.drawn.model)

    def _now(self, index: int) -> Gaussians:
        latest = self.latest()
        return (self.projection.gaussians(latest) if latest else self._before)[index]

    def mean(self, key: Hashable, index: int, at: Floats) -> Grip:
        def drag(motion: Drag) -> Page:
            mean = motion.moved(self._before.means[index], self.frame)
            model = self.projection.with_mean(self.drawn.model, index, mean)
            return edits.with_parameters(self.page, model)

        def readout() -> str:
            return coordinates("μ", self._now(index).means)

        name = self.drawn.names[index]
        hint = f"Drag to move the mean of {name}. Shift keeps to one axis, Ctrl snaps, Esc cancels."
        return Grip(key, at, hint, f"Move {name}", drag, readout=readout)

    def shoulder(self, key: Hashable, index: int, at: Floats, side: int, step: float) -> Grip:
        """Of a curve, on the left (−1) or the right (1). Ctrl snaps to multiples of `step`."""

        def model(motion: Drag) -> Model:
            scale = self.frame.scale[0]
            new = self._before.deviations[index] + side * motion.offset[0] / scale
            new = np.maximum(snapped(new, step), step) if motion.snap else new.clip(1 / scale)
            return self.projection.with_deviation(self.drawn.model, index, 0, float(new[0]))

        hint = "Drag to set the standard deviation of {}. Ctrl snaps."
        return self._reshaping(key, index, at, hint, model, Cursor.SizeHorCursor)

    def end(self, key: Hashable, index: int, ellipse: Ellipse, end: int) -> Grip:
        freedom = self.projection.freedom(self.drawn.model, index)
        at, model = (
            self.corner + ellipse.ends[end],
            self._mapped(index, ellipse.by_end(end, freedom)),
        )
        return self._reshaping(key, index, at, END_HINTS[freedom], model, Cursor.CrossCursor)

    def outline(self, key: Hashable, index: int, ellipse: Ellipse, at: Floats) -> Grip:
        hint, model = "Drag the outline to scale {}.", self._mapped(index, ellipse.by_outline())
        return self._reshaping(key, index, at, hint, model, Cursor.SizeFDiagCursor)

    def _mapped(self, index: int, reshape: Reshape) -> Callable[[Drag], Model]:
        def model(motion: Drag) -> Model:
            inside = replace(motion, start=motion.start - self.corner, now=motion.now - self.corner)
            old = self._before.covariances[index]
            new, change = reshaped(old, reshape(inside), self.frame, motion.snap)
            return self.projection.with_covariance(
                self.drawn.model, index, new, change, self.latest()
            )

        return model

    def _reshaping(
        self,
        key: Hashable,
        index: int,
        at: Floats,
        hint: str,
        model: Callable[[Drag], Model],
        cursor: Cursor,
    ) -> Grip:
        def drag(motion: Drag) -> Page:
            return edits.with_parameters(self.page, model(motion))

        def readout() -> str:
            tilts = self.projection.freedom(self.drawn.model, index) == "full"
            return spread(self._now(index).covariances, tilts)

        name = self.drawn.names[index]
        hint = hint.format(name) + sharing(self.drawn.model, index)
        return Grip(key, at, hint, f"Reshape {name}", drag, cursor=cursor, readout=readout)
