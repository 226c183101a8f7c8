"""Posteriors for rows that the model did not see: stratified cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..jobs import job
from ..messages import InputError
from ..models.kind import Kind
from ..models.settings import FitOptions, MixtureSettings
from ..models.sufficient_stats import SufficientStats, class_stats, combine
from ..stats.arrays import Floats, Ints
from ..stats.low_rank import ALWAYS_DENSE
from .metrics import Predictions
from .regular_folds import regular_posteriors

FOLDS = 10
MOST_DEALT_COPIES = 1_000_000
SHRINKAGES = np.round(np.arange(0, 2.01, 0.05), 2)


@dataclass(frozen=True, eq=False)
class Folds:
    """Each row is read once: a fold's training sums are those of the other folds, combined.

    The sums of many columns are too large to keep, and are made for one fold at a time.
    """

    data: Dataset
    fold: Ints  # Of each row.
    count: int
    kept: tuple[SufficientStats, ...]
    origins: Ints | None = None  # As in `Predictions`.
    labels: Ints | None = None  # Of each row in a fit, if the sums are not kept.

    def training(self, index: int) -> SufficientStats:
        if self.labels is None:
            return self.kept[index]
        is_held = (self.fold == index) & (self.data.y >= 0)
        return class_stats(replace(self.data, y=np.where(is_held, -1, self.labels)))


@job("Scoring", lambda data, basis: len(basis) * (len(basis.x) + len(basis.answers)))
def scorable(data: Dataset, basis: Dataset) -> Dataset:
    """Without the labels of rows that are blank in `basis`: there is nothing to judge them by."""
    unscored = basis.is_blank & (data.y >= 0)
    return replace(data, y=np.where(unscored, -1, data.y)) if unscored.any() else data


@job("Validating")
def split(data: Dataset, seed: int = 0, whole: Dataset | None = None) -> Folds:
    """Rows that have a label only in `whole` are in every fit, and are never held out."""
    always = [] if whole is None else [whole.rows(np.flatnonzero(whole.y != data.y))]
    data, fold, count, origins = dealt_out(data, seed)
    if len(data.x) > ALWAYS_DENSE:
        labels = data.y if whole is None else whole.y[slice(None) if origins is None else origins]
        return Folds(data, fold, count, (), origins, labels)
    held = (data.rows(np.flatnonzero(fold == index)) for index in range(count))
    parts = [class_stats(rows) for rows in chain(held, always)]
    training = tuple(combine(parts[:i] + parts[i + 1 :]) for i in range(count))
    return Folds(data, fold, count, training, origins)


def dealt_out(data: Dataset, seed: int = 0) -> tuple[Dataset, Ints, int, Ints | None]:
    """The rows, the fold of each, the number of folds, and the rows' origins."""
    count = min(FOLDS, round(data.total(data.y >= 0)))
    if count < 3:
        raise InputError("Cross-validation needs at least three rows with a label.")
    random = np.random.default_rng(seed)
    if data.counts is None:
        return data, _dealt(data.y, count, random), count, None
    # The copies of a row go to different folds, as the rows that they stand for would.
    shares = _dealt_copies(data.y, data.counts.astype(np.int64), count, random)
    origins, fold = np.nonzero(shares)
    data = replace(data.rows(origins), counts=shares[origins, fold].astype(float))
    return data, fold, count, origins


def _dealt(y: Ints, count: int, random: np.random.Generator) -> Ints:
    """Each row's fold. They are dealt round like cards, one class after another."""
    fold, dealt = np.zeros(len(y), np.int8), 0
    for index in range(y.max() + 1):
        members = y == index
        size = int(np.count_nonzero(members))
        cards = np.roll(np.arange(count, dtype=np.int8), -dealt)
        fold[members] = random.permutation(np.tile(cards, size // count + 1)[:size])
        dealt += size
    return fold


def _dealt_copies(y: Ints, copies: Ints, count: int, random: np.random.Generator) -> Ints:
    """(rows, folds): how many copies of each row go to each fold."""
    if copies.sum() > max(MOST_DEALT_COPIES, len(y)):  # So many that chance evens the classes out.
        return random.multinomial(copies, np.full(count, 1 / count))
    rows = np.repeat(np.arange(len(y)), copies)
    cells = rows * count + _dealt(y[rows], count, random)
    return np.bincount(cells, minlength=len(y) * count).reshape(-1, count)


def held_out(folds: Folds, kind: Kind, options: FitOptions) -> Iterator[tuple[Ints, Floats]]:
    """For each fold, its rows and their posteriors under the fit to the other folds."""
    for index in range(folds.count):
        progress.report(index / folds.count)
        rows = np.flatnonzero(folds.fold == index)
        yield rows, held_out_posteriors(folds.training(index), folds.data.rows(rows), kind, options)


@job("Validating")
def cross_validate(folds: Folds, kind: Kind, options: FitOptions) -> Predictions:
    regular = regular_posteriors(folds.data, folds.fold, folds.kept, kind, options)
    parts = held_out(folds, kind, options) if regular is None else [(slice(None), regular)]
    found = Predictions.of(folds.data, parts)
    return replace(found, origins=folds.origins)


def held_out_posteriors(
    training: SufficientStats, rows: Dataset, kind: Kind, options: FitOptions
) -> Floats:
    """A class whose rows are all held out cannot be predicted."""
    known = kind.rows_used(training) > 0
    if known.all():
        return kind.estimate(training, options)[0].posteriors(rows)[0]
    training, posteriors = training.only(known), np.zeros((len(known), len(rows)))
    options = _among(options, training.classes)
    posteriors[known] = held_out_posteriors(training, rows, kind, options) if known.sum() > 1 else 1
    return posteriors


def _among(options: FitOptions, classes: tuple[str, ...]) -> FitOptions:
    if isinstance(options.priors, str):
        return options
    given = [(name, prior + 1e-300) for name, prior in options.priors if name in classes]
    total = sum(prior for _, prior in given)
    return replace(options, priors=tuple((name, prior / total) for name, prior in given))


@job("Validating")
def cross_validate_by_refitting(
    folds: Folds, kind: Kind, options: FitOptions, within: MixtureSettings
) -> Predictions:
    """Whatever the fit chooses is chosen again in each fold. Unlabelled rows are in every fit."""
    data = folds.data

    def held_out_fold(index: int) -> tuple[Ints, Floats]:
        rows = np.flatnonzero(folds.fold == index)
        training = data.rows(np.flatnonzero((folds.fold != index) | (data.y < 0)))
        with progress.part(index, folds.count):
            return rows, refitted_posteriors(training, data.rows(rows), kind, options, within)

    found = Predictions.of(data, map(held_out_fold, range(folds.count)))
    return replace(found, origins=folds.origins)


def refitted_posteriors(
    training: Dataset, rows: Dataset, kind: Kind, options: FitOptions, within: MixtureSettings
) -> Floats:
    """`held_out_posteriors` for any classifier, from the training rows themselves."""
    stats = class_stats(training)
    if kind.uses_sums(options):
        return held_out_posteriors(stats, rows, kind, options)
    known = kind.rows_used(stats) > 0
    classes, places = tuple(compress(training.classes, known)), np.cumsum(known) - 1
    y = np.append(np.where(known, places, -1), -1)[training.y]
    posteriors = np.outer(known, np.ones(len(rows)))
    if len(classes) > 1:
        model = kind.learn(
            replace(training, classes=classes, y=y), _among(options, classes), within
        )
        posteriors[known] = model.posteriors(rows)[0]
    return posteriors


def best_shrinkage(data: Dataset, kind: Kind, options: FitOptions) -> float:
    """The shrinkage with the lowest cross-validated log loss."""
    folds = split(data)
    candidates = (replace(options, shrinkage=value) for value in SHRINKAGES.tolist())
    losses = [cross_validate(folds, kind, candidate).log_loss for candidate in candidates]
    return float(SHRINKAGES[np.argmin(losses)])
