"""What the Profile view draws: the columns in order, each with its scale, and some of the rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..analysis.profile import column_moments, overall_moments
from ..analysis.projection import onto_columns
from ..analysis.separation import eta_squared
from ..data.roles import Feature, positions
from ..messages import InputError
from ..models.model import Model
from ..stats.arrays import Floats, Ints, spread_out
from . import edits
from .page import Edited, Imported, Page
from .results import Results
from .scene import QUICK_ROWS, Scene

MOST_LINES = 500  # Of rows. More would only fill the plot with colour.
LEAST_SHARE = 0.2  # Columns share an axis in their own units if each fills this much of it.
FARTHEST_ROW = 4.5  # In standard deviations. A wilder cell does not stretch its axis.

Scaling = Literal["standardised", "shared", "separate"]


@dataclass(frozen=True, eq=False)
class ProfileAxes:
    """The columns as they are listed. On its axis a value stands at (value − origin) / unit."""

    features: tuple[Feature, ...]
    places: Ints  # Of each, among the model's columns.
    scaling: Scaling
    origins: Floats
    units: Floats
    lows: Floats  # The ends of each axis, which are all the same unless they are "separate".
    highs: Floats

    def __len__(self) -> int:
        return len(self.features)

    def shares(self, values: Floats) -> Floats:
        """How far along their axes these (..., columns) are, from 0 to 1."""
        return ((values - self.origins) / self.units - self.lows) / (self.highs - self.lows)


@dataclass(frozen=True, eq=False)
class ProfileRows:
    """Rows to draw as lines."""

    rows: Ints  # Their places in the table.
    values: Floats  # (rows, columns as listed), with NaN for a gap.
    classes: Ints  # Among the scene's `point_styles`; −1 for none.


def profile_axes(scene: Scene) -> ProfileAxes:
    """They follow the fit, so an edit moves them only if it takes a handle out of sight."""
    results, look = scene.results, scene.page.view.profile
    model = results.draggable
    if not model.numeric:
        raise InputError("Tick a column of numbers to see it here.")
    reference = _reference(results, model)
    centre, deviation = _standard(results, model.numeric, reference)
    ends = [
        one.gaussians.means + side * reach * one.gaussians.deviations
        for one, reach in ((reference, 1.7), (model, 1.1))
        for side in (-1, 1)
    ]
    if scene.page.stepping:  # Room for the whole run, so that the axes seldom move.
        ends += [centre - 3 * deviation, centre + 3 * deviation]
    if look.rows and scene.page.has_rows:
        cells = _sampled(scene, model.numeric)[1]
        ends.append(cells.clip(*(centre + side * FARTHEST_ROW * deviation for side in (-1, 1))))
    lows, highs = np.nanmin(np.vstack(ends), axis=0), np.nanmax(np.vstack(ends), axis=0)
    scaling: Scaling = "standardised"
    if not look.standardised:
        centre, deviation = np.zeros_like(centre), np.ones_like(centre)
        is_alike = (highs - lows).min() >= LEAST_SHARE * (highs.max() - lows.min())
        scaling = "shared" if is_alike else "separate"
    lows, highs = (lows - centre) / deviation, (highs - centre) / deviation
    if scaling != "separate":
        lows, highs = np.full_like(lows, lows.min()), np.full_like(highs, highs.max())
    margins = np.maximum(0.04 * (highs - lows), 1e-13 * np.abs(lows))
    order = np.arange(len(centre))
    if look.by_separation and len(model.names) > 1:
        order = np.argsort(-eta_squared(reference), kind="stable")
    features = tuple(model.numeric[place] for place in order)
    parts = centre, deviation, lows - margins, highs + margins
    return ProfileAxes(features, order, scaling, *(part[order] for part in parts))


def _reference(results: Results, model: Model) -> Model:
    """The model as it was before any edit."""
    state, before = results.page.state, None
    if isinstance(state, Imported):
        before = state.loaded
    elif isinstance(state, Edited):
        before = results.available(lambda: results.fit.model)
    return before if before and before.columns == model.columns else model


def _standard(
    results: Results, features: tuple[Feature, ...], reference: Model
) -> tuple[Floats, Floats]:
    """The table's means and standard deviations, or where it has none, the model's."""
    centre, deviation = overall_moments(reference)
    if results.page.table is None:
        return centre, deviation
    data = results.data
    means, deviations = results.get(column_moments, data)[:, positions(features, data.numeric)]
    varies = deviations > 1e-14 * np.abs(means)
    return np.where(varies, means, centre), np.where(varies, deviations, deviation)


def _sampled(scene: Scene, features: tuple[Feature, ...]) -> tuple[Ints, Floats]:
    """An even selection of the rows that count: their places in the sample, and their cells."""
    sample = scene.sample
    counted = np.flatnonzero(sample.in_one_class == 0)
    chosen = counted[spread_out(len(counted), MOST_LINES)]
    return chosen, sample.numbers_only.rows(chosen).numbers(features).T


def background_rows(scene: Scene, axes: ProfileAxes) -> ProfileRows:
    chosen, values = _sampled(scene, axes.features)
    rows = spread_out(scene.results.size, QUICK_ROWS)[chosen]
    return ProfileRows(rows, values, scene.points.classes[chosen])


def chosen_rows(scene: Scene, axes: ProfileAxes, selection: Ints) -> ProfileRows:
    rows = selection[spread_out(len(selection), MOST_LINES)]
    values = scene.results.data.numbers_only.rows(rows).numbers(axes.features).T
    return ProfileRows(rows, values, np.full(len(rows), -1))


def with_mean(page: Page, model: Model, component: int, feature: Feature, mean: float) -> Page:
    moved = onto_columns((feature,)).with_mean(model, component, np.array([mean]))
    return edits.with_parameters(page, moved)


def with_deviation(
    page: Page, model: Model, component: int, feature: Feature, deviation: float
) -> Page:
    """The correlations stay, and whatever the family ties to this spread follows it."""
    spread = onto_columns((feature,)).with_deviation(model, component, 0, deviation)
    return edits.with_parameters(page, spread)


def has_profile(scene: Scene) -> bool:
    return scene.column_count > 1
