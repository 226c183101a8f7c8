"""k-means at the step of EM that a page shows: where it stands, and that in words."""

import numpy as np

from ..messages import counted
from ..models.k_means import k_means
from ..models.model import Model
from ..models.timeline import MOST_ITERATIONS, Timeline
from ..sheets import formatted
from ..stats.arrays import Floats
from ..stats.gaussians import Gaussians
from .scene import Scene


class BesideEm:
    """An E-step gives each row to its nearest centre, and an M-step moves the centres."""

    def __init__(self, scene: Scene) -> None:
        results, run = scene.results, scene.page.stepping
        timeline, asked = results.timeline, run.step if run else 0
        self._scene = scene
        self._start = results.get(Timeline.at, timeline, 0).model
        # A drag of the start makes a new run in each frame, of which only the start is seen.
        self.run = results.get(
            k_means, timeline.data.rows, self._start, MOST_ITERATIONS * (asked > 1)
        )
        iteration = timeline.at(asked).iteration if timeline.has(asked) else asked // 2
        self.iteration = self.run.reached(iteration)

    @staticmethod
    def applies(scene: Scene) -> bool:
        page = scene.page
        return bool(page.stepping and page.settings.kind.finds_components and scene.dimension)

    @property
    def trails(self) -> Floats:
        """(iterations, centres, coordinates) on the canvas."""
        projection = self._scene.projection
        return projection.means([self._as_model(i) for i in range(self.iteration + 1)])

    @property
    def cells(self) -> Gaussians | None:
        """Equal round Gaussians, whose boundaries are the borders. None if columns are unseen."""
        projection = self._scene.projection
        if len(projection) < len(self._start.numeric):
            return None
        return projection.gaussians(self._as_model(self.iteration))

    def _as_model(self, iteration: int) -> Model:
        centres = self.run.centres[iteration]
        count, spread = len(centres), np.diag(self.run.scales**2)
        equal = Gaussians(np.full(count, 1 / count), centres, np.tile(spread, (count, 1, 1)))
        return self._start.with_gaussians(equal)

    @property
    def words(self) -> str:
        run, iterations = self.run, counted(self.iteration, "iteration")
        state = f"After {iterations}" if self.iteration else "At the start"
        if run.has_settled and self.iteration == len(run.centres) - 1:
            state = f"Settled after {iterations}"
        units = "standard deviations" if run.is_standardised else "the columns' own units"
        total = formatted(float(run.sums_of_squares[self.iteration]))
        is_all = run.rows == len(self._scene.results.timeline.data.whitened)
        rows = counted(run.rows, "row" if is_all else "complete row")
        unseen = " Its borders run through columns that are not shown." * (self.cells is None)
        numbers = " It uses only the columns of numbers." * bool(self._start.discrete)
        return f"{state}: sum of squares {total} over {rows}, in {units}.{numbers}{unseen}"
