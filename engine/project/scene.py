"""What the canvas draws, in drawn coordinates."""

from dataclasses import dataclass, replace

import numpy as np

from ..analysis.best_axes import ROWS_PER_COLUMN
from ..analysis.fields import Box, Points, count_cells, in_margins
from ..analysis.projection import AxesChoice, Projection
from ..analysis.scoring import Scored, misclassified, score
from ..analysis.slices import slice_through
from ..cached import cached_property
from ..data.dataset import Dataset
from ..data.roles import Feature
from ..data.row_choice import LeftOut
from ..data.table import Table
from ..jobs import job
from ..messages import InputError
from ..models.decision import Decision, likeliest
from ..models.model import Model
from ..models.partial import memberships
from ..scheduler import FRAME, attempt
from ..stats.arrays import Flags, Floats, Ints, spread_out
from ..stats.gaussians import Gaussians
from ..stats.outcomes import Outcomes
from .axes import column_axes, derived_axes, principal_axes
from .results import Results
from .view import NOISE_STYLE, Layer, Style

MOST_MARKERS = 1_500  # Above this, rows are drawn as a density image.
QUICK_ROWS = 30_000  # What that image shows until all the rows have been counted.
ANSWERS: frozenset[Layer] = frozenset({"shading", "boundary", "fitted"})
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

    def __init__(
        self, results: Results, earlier: "Scene | None" = None, in_gesture: bool = False
    ) -> None:
        """Derived axes stay as they were `earlier` in a gesture, and until a new fit arrives."""
        self.results, self.page, self._in_gesture = results, results.page, in_gesture
        self._derived: Projection | None = None
        is_same = earlier and (in_gesture or earlier.page.table is self.page.table)
        if earlier and is_same and earlier.page.view.axes == self.page.view.axes:
            is_of_same = earlier.page.settings.columns == self.page.settings.columns
            self._derived = earlier._derived if is_of_same else None

    @property
    def hidden(self) -> frozenset[Layer]:
        """The layers that are off."""
        return self.page.view.hidden | (ANSWERS if self.results.conceals else frozenset())

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The numeric columns that could be drawn."""
        if self.page.table is not None:
            return self.results.data.numeric
        return self.results.draggable.numeric

    @property
    def column_count(self) -> int:
        """Of `features`. While the rows are being read, it is that of the ticked columns."""
        features = self.results.available(lambda: self.features)
        return len(self.page.settings.columns if features is None else features)

    @property
    def dimension(self) -> int:
        """How many coordinates the canvas has. With none, it shows bars of evidence."""
        features = self.results.available(lambda: self.features)
        columns = self.page.settings.columns
        if features is None:
            return 1 if len(columns) == 1 else 2
        if len(features) > 2:
            projection = self.results.available(lambda: self.projection)
            return len(projection) if projection else 2
        has_bars = self.page.settings.kind.takes_categories and (columns or not self.page.has_rows)
        return min(len(features), 2) or (0 if has_bars else 2)

    @cached_property
    def projection(self) -> Projection:
        if not (features := self.features):
            raise InputError("Tick a column of numbers to see it here.")
        if self.axes != "columns" and len(features) > 2:
            self._derived = self._derive()
            if self._derived:
                return self._derived
        return column_axes(self.results, features)

    @property
    def axes(self) -> AxesChoice:
        """While rows can be edited the best axes are columns, as only they can take a point."""
        axes = self.page.view.axes
        return "columns" if axes == "best" and self.page.unlocked else axes

    def _derive(self) -> Projection | None:
        held = self._derived
        if held and self._in_gesture:
            return held
        found = attempt(lambda: derived_axes(self.results))
        if not (found.is_pending or found.failure):
            return found.value
        model = self.results.available(lambda: self.results.draggable)
        is_current = held and set(held.features) <= set(self.features)
        if held and is_current and (model is None or held.covers(model)):
            return held
        return principal_axes(self.results)

    @property
    def is_partial(self) -> bool:
        """Whether the model has more columns than the canvas has coordinates."""
        model = self.results.available(lambda: self.results.draggable)
        return model is not None and len(model.features) > len(self.projection)

    @property
    def caption(self) -> str:
        if not self.is_partial:
            return ""
        count, columns = len(self.projection), len(self.results.draggable.features)
        where = f"in {count} of {columns} columns"
        if self.projection.is_oblique:
            where = f"on {count} {'axis' if count == 1 else 'axes'} of {columns} columns"
        if self.slice_row is None:
            return f"Marginal {where}"
        return f"Slice through row {self.slice_row + 1:,} {where}"

    @cached_property
    def slice_row(self) -> int | None:
        """The place in the table of the row that the plane cuts through, if it does."""
        table, wanted = self.page.table, self.page.view.slice_row
        if table is None or wanted is None:
            return None
        rows = self.results.get(_places_in, table, wanted)
        return rows[0] if rows and self.can_slice(rows[0]) else None

    def can_slice(self, row: int) -> bool:
        def sliced() -> Outcomes | None:
            model = self.results.displayed
            has_boundary = self.is_partial and len(model.outcomes) > 1
            return self._slice(model, row) if has_boundary else None

        return self.page.table is not None and self.results.available(sliced) is not None

    def _slice(self, model: Model, row: int) -> Outcomes:
        alone = self.results.get(one_row, self.results.data, row)
        return self.results.get(slice_through, model, self.projection, alone)

    def outcomes(self, model: Model) -> Outcomes:
        """What a model's shading and boundary come from: the slice, or else the marginal."""
        if self.slice_row is None:
            return self.projection.outcomes(model)
        return self._slice(model, self.slice_row)

    @cached_property
    def draggable(self) -> ProjectedModel:
        return self._drawn(self.results.draggable)

    @cached_property
    def displayed(self) -> ProjectedModel:
        """The model in use, as a slice if one is chosen.

        A component fitted to drawn data takes the look of its class.
        """
        self.results.require_answers()
        model = self.results.displayed
        drawn = ProjectedModel(model, self.outcomes(model), self.styles(model.names))
        if self.page.is_drawn and drawn.model.kind.finds_components:
            return replace(drawn, class_styles=_matched(self.draggable, drawn))
        return drawn

    @cached_property
    def rule(self) -> Outcomes:
        """Reweighted, so that the likeliest outcome is the one predicted."""
        return self.decision.rule(self.displayed.model.outcomes, self.displayed.outcomes)

    def true_rule(self, truth: ProjectedModel) -> Outcomes:
        """The best that can be done under the losses."""
        return self.decision.ideal.rule(truth.model.names, truth.outcomes)

    @cached_property
    def chosen_rule(self) -> Outcomes | None:
        """With any rejection. None if a classifier simply predicts the likeliest class."""
        drawn = self.displayed
        is_plain = self.rule is drawn.outcomes and not self.decision.reject
        if (
            is_plain
            or not drawn.model.kind.classifies
            or drawn.model.names != self.draggable.model.names
        ):
            return None
        return self.decision.whole_rule(drawn.model.names, drawn.outcomes)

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
        if results.conceals:
            return None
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
        placed = self.results.get(_placed, data, self.projection)
        points = get(_points, data, placed, self._uses_labels, e_step_model)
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

    @property
    def has_expected_places(self) -> bool:
        """Whether some rows are drawn where they are expected, for want of a measured cell."""
        if not (self.page.has_rows and self.projection.is_oblique):
            return False
        return bool((~self.sample.complete & ~np.isnan(self.points.at[0])).any())

    @property
    def is_flattering(self) -> bool:
        """Whether these are discriminant axes with so few rows that they would part any labels."""
        if self.axes != "discriminant" or self.page.is_imported or not self.projection.is_oblique:
            return False
        return self.results.fit.rows < ROWS_PER_COLUMN * len(self.projection.features)

    @cached_property
    def shares(self) -> Floats | None:
        """The responsibilities for `points`, if a mixture colours them."""
        if not self._colours_by_model or (model := self.e_step_model) is None:
            return None
        return model.by_class(memberships(model, self.sample))

    @cached_property
    def scored(self) -> Scored:
        self.results.require_answers()
        return self.results.get(score, self.results.model, self.results.data, self.decision)

    @cached_property
    def wrong(self) -> Flags | None:
        """The rows that the whole model misclassifies."""
        if not self.page.settings.kind.classifies:
            return None
        return self.results.available(self._wrong)

    def _wrong(self) -> Flags:
        self.results.require_answers()
        return self.results.get(misclassified, self.results.model, self.sample, self.decision)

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
        at = self.results.scheduler.now(_placed, data, self.projection).at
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


def _places_in(table: Table, row_id: int) -> list[int]:
    return [int(row) for row in table.rows_with(np.array([row_id]))]


def one_row(data: Dataset, row: int) -> Dataset:
    return data.rows(slice(row, row + 1))


def _placing_size(data: Dataset, projection: Projection) -> float:
    size = 4.0 * data.x.size * (len(data) > QUICK_ROWS)
    if projection.source is None or size > FRAME:
        return size
    hidden = len(data) - np.count_nonzero(data.complete)
    return float(size + hidden * projection.source.means.size * (20 + len(data.x) / 4))


@job("Drawing", _placing_size)
def _placed(data: Dataset, projection: Projection) -> Points:
    """Apart from the colours, which a drag may change in each frame."""
    sides = None if projection.is_oblique else data.cells(projection.features)[1]
    return Points(projection.rows(data), data.y, len(data.classes), sides)


@job("Drawing", lambda data, _, __, mixture: (20 if mixture else 4) * data.x.size)
def _points(data: Dataset, placed: Points, labelled: bool, e_step_model: Model | None) -> Points:
    at, sides = placed.at, placed.sides
    if data.counts is not None:
        at = np.where(data.counts > 0, at, np.nan)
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
