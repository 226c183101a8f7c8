"""What the canvas draws, in drawn coordinates."""

from dataclasses import dataclass, replace

import numpy as np

from ..analysis.fields import Box, Points, count_cells, in_margins
from ..analysis.projection import Projection, onto_axes, onto_columns
from ..analysis.scoring import Scored, score
from ..cached import cached_property
from ..data.dataset import Dataset
from ..data.roles import Feature
from ..data.row_choice import LeftOut
from ..jobs import job
from ..messages import InputError
from ..models.decision import Decision, likeliest
from ..models.model import Model
from ..models.partial import memberships
from ..stats.arrays import Flags, Floats, Ints, spread_out
from ..stats.gaussians import Gaussians
from ..stats.outcomes import Outcomes
from .page import Imported
from .results import Results
from .view import NOISE_STYLE, Style

MOST_MARKERS = 1_500  # Above this, rows are drawn as a density image.
QUICK_ROWS = 30_000  # What that image shows until all the rows have been counted.
NO_ROWS: Ints = np.empty(0, np.intp)  # An empty selection.


@dataclass(frozen=True, eq=False)
class ProjectedModel:
    """A model as it appears on the canvas."""

    model: Model
    outcomes: Outcomes
    class_styles: tuple[Style, ...]

    @property
    def gaussians(self) -> Gaussians:
        return self.outcomes.gaussians

    @cached_property
    def styles(self) -> tuple[Style, ...]:
        """Of each component, which is that of its class."""
        return tuple(self.class_styles[owner] for owner in self.outcomes.owners)

    @property
    def outcome_styles(self) -> tuple[Style, ...]:
        return (*self.class_styles, NOISE_STYLE) if self.model.noise else self.class_styles

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of each component."""
        return self.model.component_names


class Scene:
    """A page's rows and models on the axes of its view."""

    def __init__(self, results: Results) -> None:
        self.results, self.page = results, results.page

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The numeric columns that could be drawn."""
        if self.page.table is not None:
            return self.results.data.numeric
        return self.results.draggable.numeric

    @property
    def dimension(self) -> int:
        """How many coordinates the canvas has. With none, it shows bars of evidence."""
        features = self.results.available(lambda: self.features)
        columns = self.page.settings.columns
        if features is None:
            return 1 if len(columns) == 1 else 2
        has_bars = self.page.settings.kind.takes_categories and (columns or not self.page.has_rows)
        return min(len(features), 2) or (0 if has_bars else 2)

    @cached_property
    def projection(self) -> Projection:
        results, view, features = self.results, self.page.view, self.features
        if not features:
            raise InputError("Tick a column of numbers to see it here.")
        if view.axes != "columns" and len(features) > 2:
            # Axes that followed the handles would slide away from under them.
            state = self.page.state
            reference = state.loaded if isinstance(state, Imported) else results.fit.model
            if len(reference.numeric) > 1:
                return results.get(onto_axes, reference, view.axes)
        by_name = {feature.name: feature for feature in features}
        chosen = [by_name[name] for name in view.columns if name in by_name]
        model = results.available(lambda: results.draggable) if len(features) > 2 else None
        preferred = (
            [by_name[f.name] for f in model.numeric[:2] if f.name in by_name] if model else []
        )
        pair = tuple(dict.fromkeys([*chosen, *preferred, *features[:2]]))[:2]
        return results.get(onto_columns, pair)

    @property
    def caption(self) -> str:
        model = self.results.available(lambda: self.results.draggable)
        if model is None or len(model.features) <= len(self.projection):
            return ""
        if self.projection.is_oblique:
            return f"Marginal on 2 axes of {len(model.features)} columns"
        return f"Marginal in {len(self.projection)} of {len(model.features)} columns"

    @cached_property
    def draggable(self) -> ProjectedModel:
        return self._drawn(self.results.draggable)

    @cached_property
    def displayed(self) -> ProjectedModel:
        """The model in use. A component fitted to drawn data takes the look of its class."""
        drawn = self._drawn(self.results.displayed)
        if self.page.is_drawn and drawn.model.kind.finds_components:
            return replace(drawn, class_styles=_matched(self.draggable, drawn))
        return drawn

    @cached_property
    def rule(self) -> Outcomes:
        """Reweighted, so that the likeliest outcome is the one predicted."""
        return self.decision.rule(self.displayed.model.outcomes, self.displayed.outcomes)

    @property
    def decision(self) -> Decision:
        return self.page.settings.decision

    @cached_property
    def ghost(self) -> ProjectedModel | None:
        """The truth behind a sample that was kept."""
        truth = self.page.truth
        visible = truth and self.page.table is not None and self.projection.covers(truth)
        return self._drawn(truth) if truth and visible else None

    def styles(self, names: tuple[str, ...]) -> tuple[Style, ...]:
        return tuple(self.page.style(name, index) for index, name in enumerate(names))

    def _drawn(self, model: Model) -> ProjectedModel:
        return ProjectedModel(model, self.projection.outcomes(model), self.styles(model.names))

    @cached_property
    def sample(self) -> Dataset:
        return self.results.thinned(QUICK_ROWS)

    @cached_property
    def e_step_model(self) -> Model | None:
        """The mixture whose responsibilities colour the rows. Before an E-step there is none."""
        results = self.results
        if self.page.stepping:
            step = results.available(lambda: results.step)
            if step or not results.available(lambda: results.timeline.steps):
                return step.e_step_model if step else None
        return results.available(lambda: results.displayed)

    @cached_property
    def point_styles(self) -> tuple[Style, ...]:
        if self._uses_labels:
            return self.styles(self.sample.classes)
        shown = self.results.available(lambda: self.displayed)
        return shown.outcome_styles if shown else ()

    @property
    def _uses_labels(self) -> bool:
        settings = self.page.settings
        is_drawn = self.page.is_drawn and not settings.kind.finds_components
        return settings.class_label is not None or is_drawn

    @property
    def _colours_by_model(self) -> bool:
        """Under EM, rows without a label take the colours of their posteriors."""
        settings = self.page.settings
        return bool(self.point_styles) and (
            not self._uses_labels or settings.kind.uses_em(settings)
        )

    @cached_property
    def points(self) -> Points:
        """All the rows, or a selection if they are many."""
        return self._points(self.sample)

    def _points(self, data: Dataset) -> Points:
        e_step_model = self.e_step_model if self._colours_by_model else None
        get = self.results.scheduler.now if data is self.sample else self.results.get
        points = get(_points, data, self.projection, self._uses_labels, e_step_model)
        return (
            get(_with_labels, points, data)
            if self._uses_labels and self._colours_by_model
            else points
        )

    def cells(self, box: Box, shape: tuple[int, ...], quick: bool = False) -> Floats:
        """Rows counted on a grid: all of them when that is ready, and a selection until then."""
        results = self.results
        if results.size > QUICK_ROWS and not quick:
            exact = results.available(
                lambda: results.get(count_cells, self._points(results.data), box, shape)
            )
            if exact is not None:
                return exact
        return results.get(count_cells, self.points, box, shape)

    @cached_property
    def shares(self) -> Floats | None:
        """The responsibilities for `points`, if a mixture colours them."""
        if not self._colours_by_model or (model := self.e_step_model) is None:
            return None
        return model.by_class(memberships(model, self.sample))

    @cached_property
    def scored(self) -> Scored:
        return self.results.get(score, self.results.model, self.results.data, self.decision)

    @cached_property
    def wrong(self) -> Flags | None:
        """The rows that the whole model misclassifies."""
        if not self.page.settings.kind.classifies:
            return None
        if (scored := self.results.available(lambda: self.scored)) is None:
            return None
        return np.asarray((scored.predicted != self.sample.y) & (self.sample.y >= 0))

    @cached_property
    def left_out(self) -> Points | None:
        """The rows that are filtered out or excluded, or a selection if they are many."""
        results = self.results
        if results.left_out is None:
            return None
        return results.get(_left_out, results.data, results.left_out, self.projection)

    def trails(self) -> Floats | None:
        """(steps, components, coordinates): where the means have been in this run of EM."""
        if self.page.stepping is None:
            return None
        past = self.results.timeline.steps[: self.page.stepping.step : 2]
        early_and_sparse = past[:60] + past[60 :: max(len(past) // 100, 1)]
        return self.projection.means(
            [*(step.model for step in early_and_sparse), self.displayed.model]
        )

    def places(self, margins: Floats | None) -> Floats:
        """Of all the rows. Only those that count are drawn in the margins."""
        data = self.results.data
        at = self.projection.rows(data)
        if margins is None or np.isnan(margins).all():
            return at
        return np.where(data.in_one_class == 0, in_margins(at.T, margins).T, at)

    def rows_near(self, centre: Floats, reach: Floats, margins: Floats | None = None) -> Ints:
        """The rows within an ellipse with these half-widths, nearest first."""
        offsets = (self.places(margins) - centre[:, None]) / reach[:, None]
        distances = np.einsum("cr,cr->r", offsets, offsets)
        inside = np.flatnonzero(distances <= 1)
        return inside[np.argsort(distances[inside])]

    def places_of(self, rows: Ints) -> Floats:
        numbers = replace(self.results.data, discrete=(), answers=())
        return self.projection.rows(numbers.rows(rows[spread_out(len(rows), MOST_MARKERS)]))

    def extent(self, reach: float) -> Floats | None:
        """(2, coordinates): a box around the rows, and this many deviations around the means."""
        corners = []
        if (points := self.results.available(lambda: self.points)) is not None:
            corners.append(points.at[:, ~np.isnan(points.at).all(axis=0)].T)
        if drawn := self.results.available(lambda: self.draggable):
            means, spread = drawn.gaussians.means, reach * drawn.gaussians.deviations
            corners += [means - spread, means + spread]
        everything = np.concatenate([np.empty((0, len(self.projection))), *corners])
        if np.isnan(everything).all(axis=0).any():
            return None
        return np.array([np.nanmin(everything, axis=0), np.nanmax(everything, axis=0)])


@job("Drawing", lambda data, _, __, mixture: (20 if mixture else 4) * data.x.size)
def _points(
    data: Dataset, projection: Projection, labelled: bool, e_step_model: Model | None
) -> Points:
    at = projection.rows(data)
    if data.counts is not None:
        at = np.where(data.counts > 0, at, np.nan)
    sides = None if projection.is_oblique else data.cells(projection.features)[1]
    if labelled and e_step_model is None:
        return Points(at, data.y, len(data.classes), sides, data.counts)
    if e_step_model is None:
        return Points(at, np.full(len(data), -1, np.int16), 0, sides, data.counts)
    model = e_step_model
    is_summed = model.owners is not None
    scores = model.posteriors(data)[0] if is_summed else model.log_joint(data, relative=True)
    return Points(at, likeliest(scores), len(model.outcomes), sides, data.counts)


def _with_labels(points: Points, data: Dataset) -> Points:
    labelled = data.y >= 0
    return replace(points, classes=np.where(labelled, data.y, points.classes), labelled=labelled)


@job("Drawing", lambda data, *_: 2 * len(data))
def _left_out(data: Dataset, left_out: LeftOut, projection: Projection) -> Points:
    rows = np.flatnonzero(left_out.flags)
    at = projection.rows(data.numbers_only.rows(rows[spread_out(len(rows), QUICK_ROWS)]))
    at = at[:, ~np.isnan(at).any(axis=0)]
    return Points(at, np.full(at.shape[1], -1, np.int16), 0)


def _matched(truth: ProjectedModel, fitted: ProjectedModel) -> tuple[Style, ...]:
    """Pair components with classes, nearest first. Any left over get colours of their own."""
    distances = truth.gaussians.distances(fitted.gaussians.means.T)
    spare = max(style.slot for style in truth.styles) + 1
    styles = [Style(name, spare + index) for index, name in enumerate(fitted.model.names)]
    classes, clusters = truth.outcomes.owners, fitted.outcomes.owners
    for _ in range(min(len(truth.class_styles), len(styles))):
        real, component = np.unravel_index(distances.argmin(), distances.shape)
        cluster = clusters[component]
        styles[cluster] = replace(truth.styles[real], name=fitted.model.names[cluster])
        distances[classes == classes[real], :] = distances[:, clusters == cluster] = np.inf
    return tuple(styles)
