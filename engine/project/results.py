"""The one pipeline from a page to its data and its model. Each part is computed when asked for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar, TypeVarTuple

from ..analysis.scoring import strange_columns
from ..cached import cached_property
from ..data.dataset import Dataset
from ..data.draws import Draws, draw
from ..data.encoding import ONLY_SCORED, column_kinds, encode, resolve, with_optional_label
from ..data.headings import Heading
from ..data.roles import headed
from ..data.row_choice import LeftOut, blanked, find_left_out
from ..data.table import Table
from ..jobs import job
from ..messages import Concealed, InputError, Notes
from ..models.kind import Kind
from ..models.mixture import warm_start
from ..models.model import Fit, Model
from ..models.noise import wild_cells, wild_notes
from ..models.settings import ANY_COMPONENTS, require_fittable
from ..models.sufficient_stats import EVERYTHING, SufficientStats, class_stats, pooled_stats
from ..models.timeline import Step, Timeline, starting_model
from ..scheduler import Pending, Scheduler, attempt
from ..stats.arrays import Ints
from ..stats.moments import Moments
from .page import (
    DrawnSample,
    Edited,
    Fitted,
    Imported,
    NoData,
    Page,
    Stepping,
    TableSource,
)

Answer = TypeVar("Answer")
Arguments = TypeVarTuple("Arguments")

WARM_ROWS = 1_000


class Results:
    """Properties raise `InputError` if there can be no answer, and `Pending` if not yet.

    With the default scheduler nothing is ever pending.
    """

    def __init__(
        self,
        page: Page,
        scheduler: Scheduler | None = None,
        earlier: "Results | None" = None,
        glide: float = 1.0,  # How far the latest M-step is shown to have gone.
        conceals: bool = False,  # For an exercise: what is given stays, but there is no fit.
    ) -> None:
        self.conceals = conceals
        self.page, self.settings, self.pinned = page, page.settings, page.pinned
        self.search = page.search
        self.scheduler, self._glide = scheduler or Scheduler(), glide
        self._warm: Model | None = earlier._warm if earlier else None

    def get(self, function: Callable[[*Arguments], Answer], *arguments: *Arguments) -> Answer:
        return self.scheduler.get(function, *arguments)

    @staticmethod
    def available(question: Callable[[], Answer]) -> Answer | None:
        """For what a view simply leaves out when it is absent, whether pending or failed."""
        return attempt(question).value

    def require_answers(self) -> None:
        if self.conceals:
            raise Concealed

    @property
    def size(self) -> int:
        match self.page.source:
            case TableSource(table):
                return len(table)
            case DrawnSample(size=size):
                return size
        return 0

    @cached_property
    def truth(self) -> Model:
        if self.page.truth is None:
            raise InputError("There is no data. Open a table, or draw a sample from this model.")
        return self.page.truth

    @cached_property
    def draws(self) -> Draws:
        source = self.page.source
        seed = source.seed if isinstance(source, DrawnSample) else 0
        return self.get(draw, self.size, len(self.truth.numeric), seed)

    @cached_property
    def data(self) -> Dataset:
        """The rows to show, even while the settings allow no fit."""
        return self._read(self.settings.kind)

    @cached_property
    def left_out(self) -> LeftOut | None:
        """None if there is neither a filter nor an exclusion."""
        table, rows = self.page.table, self.settings.rows
        if table is None or not rows.leaves_out:
            return None
        return self.get(find_left_out, table, rows)

    def chosen_cells(self, table: Table) -> Table:
        """The page's table, with only the cells that may be learnt from."""
        return table if self.left_out is None else self.get(blanked, table, self.left_out)

    def data_for(self, kind: Kind) -> Dataset:
        self._require_fittable(kind)
        return self._read(kind)

    def _read(self, kind: Kind) -> Dataset:
        table, state, label = self.page.table, self.page.state, self.settings.label
        if table is None:
            return self.get(_sample, self.draws, self.truth)
        if isinstance(state, Imported):
            model = self.model
            label, classes = (label, model.names) if model.kind.classifies else (None, ())
            return self.get(encode, table, model.features, label, classes, self.settings.rows)
        chosen = self.chosen_cells(table)
        features = self.get(resolve, chosen, self.settings.columns, kind.takes_categories)
        if headings := self.page.view.headings:
            features = self.get(headed, features, headings)
        if kind.classifies:
            return self.get(encode, table, features, label, None, self.settings.rows)
        return self.get(with_optional_label, table, features, label, self.settings.rows)

    def _require_fittable(self, kind: Kind) -> None:
        if self.page.table is not None and not self.page.is_imported:
            require_fittable(replace(self.settings, kind=kind))

    @property
    def column_kinds(self) -> dict[str, str]:
        """How the current model reads, or would read, each column of the table."""
        table, any_kind = self.page.table, self.settings.kind.takes_categories
        if table is None:
            return {}
        chosen = {f.name: f.kind for f in self.settings.columns if f.kind and any_kind}
        return self.get(column_kinds, self.chosen_cells(table), any_kind) | chosen

    @cached_property
    def stats(self) -> SufficientStats:
        return self.stats_for(self.settings.kind)

    def stats_for(self, kind: Kind) -> SufficientStats:
        if not self.page.is_imported and (own := kind.stats(self)):
            return own
        if self.page.table is None:
            return self.get(_drawn_stats, self.draws, self.truth, kind.classifies)
        return self.get(class_stats if kind.classifies else pooled_stats, self.data_for(kind))

    @property
    def own_stats(self) -> SufficientStats:
        """Of each class's own rows, whatever else the fit learns from."""
        kind = self.settings.kind
        return self.get(class_stats if kind.classifies else pooled_stats, self.data_for(kind))

    @cached_property
    def fit(self) -> Fit:
        self.require_answers()
        fit = self.settings.kind.fit(self)
        if self.settings.kind.uses_em(self.settings):
            self._warm = fit.model
        return fit

    @property
    def components(self) -> tuple[int, int]:
        """The fewest and the most that a mixture may have."""
        truth = self.page.truth
        usual = (len(truth.gaussians), len(truth.gaussians)) if truth else ANY_COMPONENTS
        return self.settings.mixture.components or usual

    @cached_property
    def timeline(self) -> Timeline:
        run, settings = self.page.stepping, self.settings.mixture
        if run is None:
            raise InputError("EM is not being stepped.")
        (rows, family), start = self.settings.kind.em_rows(self), run.start
        locks = () if rows.classes else settings.locks
        if not isinstance(start, Model):
            count = len(rows.classes) or self.components[1]
            start = self.get(starting_model, rows, start, count, family, locks, run.seed)
        return self.get(Timeline, rows, self._headed(start), family, locks)

    @cached_property
    def step(self) -> Step:
        timeline, index = self.timeline, self.page.stepping.step if self.page.stepping else 0
        if index:
            self.require_answers()
        return timeline.at(index) if timeline.has(index) else self.get(Timeline.at, timeline, index)

    @cached_property
    def model(self) -> Model:
        """The model in use: the user's own parameters, a step of EM, or the fit."""
        match self.page.state:
            case Edited(model) | Imported(model) | Stepping(Model() as model, step=0):
                return self._headed(model)
            case Stepping():
                return self.step.model
        return self.fit.model

    def _headed(self, model: Model) -> Model:
        """The user's own parameters may be older than the columns' names."""
        headings = self.page.view.headings
        is_current = not headings and not any(feature.heading for feature in model.features)
        return model if is_current else self.get(_headed, model, headings)

    def require_model(self) -> Model:
        """For callers that only need to know that there is one, or why not."""
        return self.model

    @cached_property
    def draggable(self) -> Model:
        """The model that the handles and the parameter panel hold."""
        return self.truth if self.page.is_drawn else self.displayed

    @cached_property
    def displayed(self) -> Model:
        """`model`, or while that is on its way, a stand-in that follows the current rows."""
        try:
            if self._glide < 1 and self.page.stepping and (before := self.step.e_step_model):
                return before.towards(self.model, self._glide)
            return self.model
        except Pending:
            if self.page.stepping and self.timeline.steps:
                return self.timeline.steps[-1].model
            if (self.page.is_drawn or self.page.unlocked) and (warmed := self._warmed()):
                return warmed
            if so_far := self.settings.kind.best_so_far(self):
                return so_far
            raise

    def _warmed(self) -> Model | None:
        mixture, earlier = self.settings.mixture, self._warm
        if earlier is None or earlier.kind is not self.settings.kind:
            return None
        if not earlier.kind.finds_components:  # It holds still while rows are being labelled.
            data = self.data
            own = data.classes, [feature.title for feature in data.numeric + data.discrete]
            return earlier if (earlier.names, [f.title for f in earlier.features]) == own else None
        if mixture.family not in (None, earlier.family):
            return None
        warmed = warm_start(self.thinned(WARM_ROWS), earlier, self.components)
        self._warm = warmed or earlier
        return warmed

    def thinned(self, most: int) -> Dataset:
        """The data, or an even selection of at most this many rows."""
        if self.size <= most:
            return self.data
        if self.page.table is not None:
            return self.get(Dataset.thinned, self.data, most)
        return self.scheduler.now(_sample, self.get(Draws.thinned, self.draws, most), self.truth)

    @property
    def is_edited(self) -> bool:
        return not isinstance(self.page.state, Fitted)

    @property
    def notes(self) -> Notes:
        page, notes = self.page, self.page.notes
        with suppress(Pending, InputError):
            if page.table is not None:
                notes = page.table.notes + notes
                uses_all = self.settings.kind.uses_em(self.settings)
                notes += tuple(n for n in self.data.notes if not (uses_all and ONLY_SCORED in n))
            match page.source, page.state:
                case TableSource(), Imported(model):
                    notes += self.get(strange_columns, model, self.data)
                case source, Fitted() | Edited() if not isinstance(source, NoData):
                    notes += self.fit.notes
                    if page.table is not None:
                        wild = self.get(wild_cells, self.data)
                        notes += wild_notes(self.data, wild, bool(self.fit.model.noise))
        return tuple(dict.fromkeys(notes))


def _headed(model: Model, headings: tuple[Heading, ...]) -> Model:
    return model.with_features(lambda feature: headed((feature,), headings)[0])


@job("Drawing the sample", lambda draws, _: 8 * len(draws))
def _sample(draws: Draws, truth: Model) -> Dataset:
    x, y = draws.sample(truth.gaussians)
    return Dataset(truth.numeric, x, truth.names, y if truth.owners is None else _owned(truth, y))


def _owned(truth: Model, components: Ints) -> Ints:
    return truth.classes.astype(components.dtype)[components]


def _drawn_stats(draws: Draws, truth: Model, labelled: bool) -> SufficientStats:
    moments = draws.moments(truth.gaussians)
    if labelled and truth.owners is not None:
        own = [moments[truth.classes == index].merged()[0] for index in range(len(truth.names))]
        moments = Moments.stacked(own)
    if labelled:
        return SufficientStats.without_gaps(truth.names, truth.numeric, moments)
    return SufficientStats.without_gaps((EVERYTHING,), truth.numeric, moments.merged())
