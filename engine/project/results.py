"""The data and the model that follow from a page, each computed when first asked for."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from engine.analysis.scoring import strange_columns
from engine.cached import cached_property
from engine.data.dataset import Dataset, encode, resolve, with_optional_label
from engine.data.draws import Draws, draw
from engine.data.roles import Feature, guess_kind
from engine.data.table import Column, Table
from engine.messages import InputError, Notes
from engine.models import mixture
from engine.models.mixture import MixtureFit
from engine.models.mixture_data import MixtureData, prepare
from engine.models.model import Fit, Model
from engine.models.settings import (
    CLASSIFIERS,
    DEFAULT_COMPONENTS,
    Kind,
    MixtureSettings,
    require_fittable,
)
from engine.models.sufficient_stats import EVERYTHING, SufficientStats, class_stats, pooled_stats
from engine.models.supervised import fit_stats
from engine.models.timeline import Step, Timeline, starting_model
from engine.project.cache import Cache, Job, Pending
from engine.project.page import Page
from engine.stats.family import Family, Shape

Answer = TypeVar("Answer")

FRAME = 3e6  # The most work, in rough nanoseconds, that is done while the window waits.
SLOW = float("inf")
WARM_ROWS = 1_000


class Results:
    """Properties raise `InputError` if there can be no answer, and `Pending` if not yet.

    Slow jobs are handed to `defer`. Without it, everything is computed on the spot.
    """

    def __init__(
        self,
        page: Page,
        cache: Cache | None = None,
        defer: Callable[[Job], None] | None = None,
        earlier: "Results | None" = None,
        glide: float = 1.0,  # How far the latest M-step is shown to have gone.
    ) -> None:
        self.page, self.settings = page, page.settings
        self._cache, self._defer, self._glide = cache or Cache(), defer, glide
        self._warm: Model | None = earlier._warm if earlier else None

    def get(
        self,
        title: str,
        cost: float,
        function: Callable[..., Answer],
        *arguments: Hashable,
        keep: int = 2,
    ) -> Answer:
        job = Job(function, arguments, title, keep, cost == SLOW)
        try:
            answer: Any = self._cache.find(job)
        except KeyError:
            if self._defer and cost > FRAME:
                self._defer(job)
                raise Pending(title) from None
            self._cache.put(job, answer := job())
        if isinstance(answer, InputError):
            raise InputError(*answer.args)
        result: Answer = answer
        return result

    @property
    def size(self) -> int:
        table = self.page.table
        return len(table) if table is not None else self.page.sample_size * self.page.is_drawn

    def cost(self, per_cell: float = 1) -> float:
        """Of a pass over the chosen columns of every row."""
        columns = len(self.settings.columns) or 2
        return per_cell * columns * (self.size + 200)

    def scoring_cost(self, model: Model, rows: int | None = None) -> float:
        columns = len(model.numeric)
        discrete = sum(30 if c.feature.kind == "text" else 2 for c in model.discrete)
        per_row = len(model.names) * (6 + columns * (2 + columns / 8) + discrete)
        return per_row * (self.size if rows is None else rows) + 3e4 * len(model.discrete)

    @cached_property
    def truth(self) -> Model:
        if self.page.truth is None:
            raise InputError("There is no data. Open a table, or draw a sample from this model.")
        return self.page.truth

    @cached_property
    def draws(self) -> Draws:
        arguments = self.size, len(self.truth.numeric), self.page.sample_seed
        return self.get("Drawing the sample", self.cost(15), draw, *arguments, keep=1)

    @cached_property
    def data(self) -> Dataset:
        return self.data_for(self.settings.kind)

    def data_for(self, kind: Kind) -> Dataset:
        page, table = self.page, self.page.table
        if table is None:
            return self.get(
                "Drawing the sample", self.cost(4), _sample, self.draws, self.truth, keep=1
            )
        title, cost = "Reading the columns", self.cost(60) + 1e5 * len(self.settings.columns)
        label = self.settings.label
        if page.imported and (model := page.parameters):
            label, classes = (label, model.names) if model.kind in CLASSIFIERS else (None, ())
            return self.get(title, cost, encode, table, model.features, label, classes)
        features = self.get(title, cost, resolve, table, self.settings.columns, kind == "nb")
        read = encode if kind in CLASSIFIERS else with_optional_label
        return self.get(
            title, cost + _text_cost(features, len(table)), read, table, features, label
        )

    def strange_columns(self, model: Model, data: Dataset) -> Notes:
        return self.get("Scoring", 2e5 * len(model.numeric), strange_columns, model, data)

    @property
    def column_kinds(self) -> dict[str, str]:
        """How the current model reads, or would read, each column of the table."""
        table, is_nb = self.page.table, self.settings.kind == "nb"
        if table is None:
            return {}
        cost = len(table.columns) * (50 * len(table) + 1e5)
        kinds = self.get("Reading the columns", cost, _column_kinds, table, is_nb)
        return kinds | {f.name: f.kind for f in self.settings.columns if f.kind and is_nb}

    @cached_property
    def stats(self) -> SufficientStats:
        return self.stats_for(self.settings.kind)

    def stats_for(self, kind: Kind) -> SufficientStats:
        labelled = kind in CLASSIFIERS
        if self.page.table is None:
            return self.get("Summing", 0, _drawn_stats, self.draws, self.truth, labelled)
        data = self.data_for(kind)
        cost = self.cost(8 + len(data.x) / 8) + _text_cost(data.discrete, len(data)) / 20
        return self.get("Summing", cost, class_stats if labelled else pooled_stats, data, keep=4)

    @cached_property
    def fit(self) -> Fit:
        if self.settings.kind != "mixture":
            return self.fit_of(self.settings.kind)
        family = self.settings.mixture.family
        counts = mixture.candidates(self.mixture_data(family.shape), self.components)
        fits = [self.attempt(partial(self.mixture_fit, family, k)) for k in counts]
        if None in fits:  # All have been asked for; now say why this one is not there.
            self.mixture_fit(family, counts[fits.index(None)])
        fit: Fit = self.get("Choosing", 0, _chosen, self.settings.mixture, *fits)
        self._warm = fit.model
        return fit

    def fit_of(self, kind: Kind) -> Fit:
        self._require_fittable(kind)
        stats = self.stats_for(kind)
        cost = len(stats.classes) * len(stats.numeric) ** 2.5 * 20 + 3e4 * len(stats.counts)
        return self.get("Fitting", cost, fit_stats, stats, kind, self.settings.options, keep=6)

    def _require_fittable(self, kind: Kind) -> None:
        if self.page.table is not None:
            require_fittable(replace(self.settings, kind=kind))

    @property
    def components(self) -> tuple[int, int]:
        truth = self.page.truth
        usual = (len(truth.names),) * 2 if truth else DEFAULT_COMPONENTS
        return self.settings.mixture.components or (usual[0], usual[1])

    def mixture_data(self, shape: Shape) -> MixtureData:
        self._require_fittable("mixture")
        data = self.data_for("mixture")
        return self.get("Preparing the rows", self.cost(40), prepare, data, shape, keep=3)

    def mixture_fit(self, family: Family, count: int) -> MixtureFit:
        settings = self.settings.mixture
        applies = family == settings.family and (count, count) == settings.components
        rows, locks = self.mixture_data(family.shape), settings.locks if applies else ()
        arguments = rows, count, family.shared, settings.seed, locks
        return self.get("Searching with EM", SLOW, mixture.fit_mixture, *arguments, keep=120)

    @cached_property
    def timeline(self) -> Timeline:
        run, settings = self.page.run, self.settings.mixture
        if run is None:
            raise InputError("EM is not being stepped.")
        rows, shared = self.mixture_data(settings.family.shape), settings.family.shared
        start = self.page.parameters
        if run.start != "parameters" or start is None:
            arguments = rows, run.start, self.components[1], shared, settings.locks, run.seed
            start = self.get("Starting EM", self.cost(60), starting_model, *arguments)
        return self.get("Starting EM", 0, Timeline, rows, start, shared, settings.locks, keep=4)

    @cached_property
    def step(self) -> Step:
        timeline, index = self.timeline, self.page.run.step if self.page.run else 0
        if timeline.has(index):
            return timeline.at(index)
        passes = (index - len(timeline.steps)) // 2 + 1
        cost = passes * (3e5 + self.cost(3 * self.components[1]))
        return self.get("Stepping EM", cost, Timeline.at, timeline, index)

    @cached_property
    def model(self) -> Model:
        """The model in use: a step of EM, the user's own parameters, or the fit."""
        run, parameters = self.page.run, self.page.parameters
        if run and not (parameters and run.start == "parameters" and run.step == 0):
            return self.step.model
        return parameters or self.fit.model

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
            if self._glide < 1 and self.page.run and (e_step_model := self.step.e_step_model):
                between = e_step_model.gaussians.towards(self.model.gaussians, self._glide)
                return e_step_model.with_gaussians(between)
            return self.model
        except Pending:
            if self.page.run and self.timeline.steps:
                return self.timeline.steps[-1].model
            live = self.page.is_drawn or self.page.unlocked
            if self.settings.kind != "mixture" or self._warm is None or not live:
                raise
            rows, settings = self.thinned(WARM_ROWS), self.settings.mixture
            warmed = mixture.warm_start(rows, self._warm, settings.family, self.components)
            if warmed is None:
                raise
            self._warm = warmed
            return warmed

    def thinned(self, most: int) -> Dataset:
        """The data, or an even selection of at most this many rows."""
        if self.size <= most:
            return self.data
        if self.page.table is not None:
            return self.get("Thinning", 0, Dataset.thinned, self.data, most, keep=3)
        draws = self.get("Thinning", 0, Draws.thinned, self.draws, most, keep=3)
        return self.get("Thinning", 0, _thinned_sample, draws, self.truth)

    @property
    def is_edited(self) -> bool:
        return self.page.parameters is not None or self.page.run is not None

    @property
    def notes(self) -> Notes:
        page, notes = self.page, self.page.notes
        with suppress(Pending, InputError):
            if page.table is not None:
                notes = page.table.notes + notes
                notes += self.data.notes
                if page.imported:
                    notes += self.strange_columns(self.model, self.data)
            if page.has_rows and not page.imported and not page.run:
                notes += self.fit.notes
        return tuple(dict.fromkeys(notes))

    @staticmethod
    def attempt(question: Callable[[], Answer]) -> Answer | None:
        """The answer if there is one now. Asking still starts the work."""
        try:
            return question()
        except (Pending, InputError):
            return None


def _sample(draws: Draws, truth: Model) -> Dataset:
    x, y = draws.sample(truth.gaussians)
    return Dataset(truth.numeric, x, truth.names, y)


def _thinned_sample(draws: Draws, truth: Model) -> Dataset:
    """Its own function, so that the cache does not let it push the whole sample out."""
    return _sample(draws, truth)


def _drawn_stats(draws: Draws, truth: Model, labelled: bool) -> SufficientStats:
    moments = draws.moments(truth.gaussians)
    if labelled:
        return SufficientStats.without_gaps(truth.names, truth.numeric, moments)
    return SufficientStats.without_gaps((EVERYTHING,), truth.numeric, moments.merged())


def _chosen(settings: MixtureSettings, *fits: MixtureFit) -> MixtureFit:
    fit = mixture.choose(fits)
    names = settings.names_for(len(fit.model.names), fit.model.numeric)
    return replace(fit, model=replace(fit.model, names=names)) if names else fit


def _column_kinds(table: Table, any_kind: bool) -> dict[str, str]:
    def kind(column: Column) -> str:
        is_number = not column.holds_text
        return (
            "number" if is_number and not (any_kind and len(table)) else guess_kind(column) or "ID"
        )

    return {column.name: kind(column) for column in table.columns}


def _text_cost(features: tuple[Feature, ...], rows: int) -> float:
    return sum(5e3 * rows for feature in features if feature.kind == "text")
