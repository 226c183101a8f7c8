"""What the sections explain: a page, at the row, the case or the probe that the user points to."""

import numpy as np

from ..analysis import evidence
from ..cached import cached_property
from ..data.dataset import Dataset
from ..data.encoding import encode
from ..data.roles import Feature
from ..data.table import Table
from ..models.model import Model
from ..sheets import formatted
from ..stats.arrays import Floats
from .assessment import Assessment
from .page import Project
from .scene import Scene


class Explanation:
    """Of the selected `row` if there is one; else of the case tried, or of the probe."""

    def __init__(
        self, scene: Scene, row: int | None = None, project: Project | None = None
    ) -> None:
        self.scene, self.results, self.page = scene, scene.results, scene.page
        self.assessment, self.row = Assessment(scene.results), row
        self.project = project.with_page(self.page) if project else Project.of(self.page)

    @property
    def has_fit(self) -> bool:
        return self.page.has_rows and not self.page.is_imported

    @cached_property
    def model(self) -> Model:
        return self.results.model

    @cached_property
    def probe(self) -> Floats:
        probe, gaussians = self.page.probe, self.scene.draggable.gaussians
        if probe and len(probe) == gaussians.dimension:
            return np.array(probe)
        beside_a_lone_mean = gaussians.deviations[0] / 2 * (len(gaussians) == 1)
        centre: Floats = gaussians.means.mean(axis=0) + beside_a_lone_mean
        return centre

    @cached_property
    def cells(self) -> Table:
        """The case as written."""
        names, table = [feature.name for feature in self.model.features], self.page.table
        if self.row is not None and table is not None:
            return Table.of(
                "The row", {name: table[name].cells.slice(self.row, 1) for name in names}
            )
        typed = dict(self.page.case)
        return Table.of("The case", {name: [typed.get(name, "").strip()] for name in names})

    @cached_property
    def encoded(self) -> Dataset:
        if self.row is not None:
            return self.results.data.rows(slice(self.row, self.row + 1))
        return self.results.get(_read_case, self.model.features, self.page.case)

    @cached_property
    def case(self) -> evidence.Case:
        return evidence.explain(self.model, self.encoded, self.cells)

    @property
    def at_probe(self) -> bool:
        return self.row is None and not self.model.discrete

    def latest_move(self) -> list[str]:
        """What EM has just done, a sentence to a line."""
        step = self.results.step
        bound = formatted(step.bound or 0.0, 7)
        move = {
            "start": "Start θ(0). Next, the E-step.",
            "E": f"E-step under θ({step.iteration}): the bound now touches the log-likelihood.",
            "M": f"M-step to θ({step.iteration}): the bound rose to {bound}.",
        }[step.phase]
        model, options = step.model, self.page.settings.options
        is_smoothed = bool(
            model.discrete and "smoothing" in model.kind.options and options.smoothing
        )
        smoothing = ", with the smoothing's log prior" * is_smoothed
        return [
            move,
            f"Log-likelihood {formatted(step.log_likelihood, 7)}{smoothing}.",
            *filter(None, [step.remark]),
        ]


def _read_case(features: tuple[Feature, ...], case: tuple[tuple[str, str], ...]) -> Dataset:
    typed = dict(case)
    table = Table.of("The case", {f.name: [typed.get(f.name, "").strip()] for f in features})
    return encode(table, features, None, ())
