"""Logistic regression on a page's rows, judged as its classifiers are."""

from dataclasses import replace

import numpy as np

from .. import progress
from ..analysis import metrics
from ..analysis.logistic import Logistic, fit_logistic
from ..analysis.metrics import Predictions
from ..analysis.projection import Projection
from ..analysis.validation import dealt_out, scorable
from ..data.dataset import Dataset
from ..data.roles import positions
from ..data.words import Messages
from ..jobs import job
from ..kinds.lda import LDA
from ..messages import InputError
from ..models.model import Model
from ..stats.arrays import Floats
from ..stats.outcomes import Outcomes
from . import selection
from .assessment import Assessment, error_under
from .page import Page
from .scene import Scene

TITLE = "Logistic regression"
SEPARABLE = (
    "The classes are separable in these rows, so logistic regression has no maximum: its weights "
    "grow without end, and its posteriors are too sure."
)
MOST_LEFT_OUT = 1_000


def can_compare(page: Page) -> bool:
    return page.has_rows and page.settings.kind.classifies and not page.is_imported


def is_compared(page: Page) -> bool:
    return "logistic" in page.view.overlays and can_compare(page)


def _size(data: Dataset, *_: object) -> float:
    weights = len(data.classes) * (len(data.x) + 3 * len(data.discrete) + 1)
    return len(data) * (300 + 5 * weights**2)


def _inputs(data: Dataset) -> Floats:
    """The numbers, and a 0/1 column for each answer but the first."""
    parts = [data.x]
    for feature, answers in zip(data.discrete, data.answers, strict=True):
        if isinstance(answers, Messages):
            raise InputError("Logistic regression is not fitted to free text.")
        hits = answers == np.arange(1, len(feature.levels))[:, None]
        parts.append(np.where(answers >= 0, hits, np.nan))
    return np.vstack(parts)


@job("Fitting logistic regression", _size)
def fitted(data: Dataset) -> Logistic:
    if np.count_nonzero(data.class_sizes) < 2:
        raise InputError("Logistic regression needs rows of two classes.")
    return fit_logistic(_inputs(data), data.y, len(data.classes), data.counts)


@job("Fitting logistic regression", _size)
def _on_axes(data: Dataset, projection: Projection) -> Logistic:
    at = projection.rows(data)
    y = np.where(np.isnan(at).any(axis=0), -1, data.y)
    return fitted(replace(data.numbers_only, x=at, y=y))


def drawn_rule(scene: Scene) -> tuple[Outcomes, bool]:
    """Fitted to the rows as they are drawn; and whether they are separable there."""
    results = scene.results
    data = results.data
    fit = (
        results.get(fitted, data)
        if scene.page.is_drawn
        else results.get(_on_axes, data, scene.projection)
    )
    return scene.decision.rule(data.classes, fit.rule()), bool(fit.is_separable)


def error_of(assessment: Assessment) -> float:
    """The true error, on a drawn page."""
    results = assessment.results
    model = results.get(_as_model, results.get(fitted, results.data), results.truth)
    return results.get(error_under, results.truth, model, results.settings.decision)


def _as_model(fit: Logistic, truth: Model) -> Model:
    return Model(LDA, truth.names, truth.numeric, fit.rule().gaussians, LDA.family)


def performance_of(assessment: Assessment) -> metrics.Performance:
    """On the rows, and in the folds, that the other classifiers get."""
    results, method = assessment.results, assessment.method
    data = assessment.scorable_rows(results.data_for(results.settings.kind))
    if method in ("training", "test"):
        rows = data if method == "training" else assessment.test_data(results.fit.model)
        rows = results.get(scorable, rows, rows)
        found = results.get(_tried, results.get(_on_columns_of, data, rows), rows)
    elif selection.in_force(results.page):
        raise InputError("Logistic regression is not validated with selected columns.")
    else:
        found = results.get(_validated, data, method == "leave-one-out")
    return results.get(metrics.performance, found, results.settings.decision)


@job("Fitting logistic regression", _size)
def _on_columns_of(data: Dataset, rows: Dataset) -> Logistic:
    """A test file is read for the model, which may have left a column out."""
    own = dict(zip((feature.name for feature in data.discrete), data.answers, strict=True))
    numbers = data.columns(positions(rows.numeric, data.numeric))
    answers = tuple(own[feature.name] for feature in rows.discrete)
    return fitted(replace(numbers, discrete=rows.discrete, answers=answers))


@job("Scoring", lambda _, rows: _size(rows) / 20)
def _tried(fit: Logistic, rows: Dataset) -> Predictions:
    return Predictions.of(rows, [(slice(None), fit.posteriors(_inputs(rows)))])


@job("Validating")
def _validated(data: Dataset, one_by_one: bool) -> Predictions:
    if not one_by_one:
        data, fold, count, _ = dealt_out(data)
    elif len(data) > MOST_LEFT_OUT:
        raise InputError(f"Logistic regression leaves one out of at most {MOST_LEFT_OUT:,} rows.")
    else:
        fold, count = np.arange(len(data)), len(data)
    x, parts = _inputs(data), []
    counts = np.ones(len(data)) if data.counts is None else data.counts
    for index in range(count):
        held = fold == index
        rest = np.maximum(counts - held, 0) if one_by_one else counts * ~held
        with progress.part(index, count):
            fit = fit_logistic(x, data.y, len(data.classes), rest)
        parts.append((np.flatnonzero(held), fit.posteriors(x[:, held])))
    return Predictions.of(data, parts)


def remarks(assessment: Assessment) -> list[str]:
    results = assessment.results
    data = results.data_for(results.settings.kind)
    said = [SEPARABLE] * bool(results.get(fitted, data).is_separable)
    if results.page.table is not None and (data.sides is not None or data.has_gap.any()):
        said.append(
            "Logistic regression fills a gap with its column's mean, and a limit with itself."
        )
    return said
