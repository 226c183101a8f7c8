"""Validation of a model whose columns or shrinkage were chosen from the data: each fold chooses."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..jobs import job
from ..messages import InputError
from ..models.kind import Kind
from ..models.settings import FitOptions, MixtureSettings
from ..models.sufficient_stats import class_stats
from ..models.supervised import class_priors
from ..stats.arrays import Floats, Ints
from .leave_one_out import without_row
from .metrics import Predictions
from .stepwise import stepwise
from .validation import best_shrinkage, dealt_out, refitted_posteriors

MOST_SELECTIONS, MOST_TUNINGS = 2_000, 200  # Rows, for leave-one-out.

FoldColumns = tuple[frozenset[str], ...]


@dataclass(frozen=True)
class Trials:
    """The rows to hold out in turn. These depend on the labels and counts, and on no column."""

    data: Dataset
    one_by_one: bool

    def dealt(self) -> tuple[Dataset, list[Ints], Ints | None]:
        """The rows, those of each trial, and their origins as in `Predictions`."""
        if self.one_by_one:
            return self.data, list(np.flatnonzero(self.data.y >= 0)[:, None]), None
        data, fold, count, origins = dealt_out(self.data)
        return data, [np.flatnonzero(fold == index) for index in range(count)], origins

    def training(self, data: Dataset, held: Ints) -> Dataset:
        """Unlabelled rows are in every fit."""
        if self.one_by_one:
            return without_row(data, int(held[0]))
        is_kept = np.ones(len(data), bool)
        is_kept[held] = data.y[held] < 0
        return data.rows(np.flatnonzero(is_kept))

    def require_few(self, most: int, what: str) -> None:
        if self.one_by_one and np.count_nonzero(self.data.y >= 0) > most:
            raise InputError(
                f"Leave-one-out would have to choose the {what} again for each row, which is too "
                f"slow beyond {most:,} rows. Use cross-validation."
            )


@job("Selecting columns")
def columns_by_fold(trials: Trials, kind: Kind) -> FoldColumns:
    trials.require_few(MOST_SELECTIONS, "columns")
    data, folds, _ = trials.dealt()
    found = []
    for index, held in enumerate(folds):
        progress.report(index / len(folds))
        with progress.part(index, len(folds)):
            path = stepwise(class_stats(trials.training(data, held)), kind)
        found.append(frozenset(path.chosen))
    return tuple(found)


@job("Validating")
def validate_choices(
    trials: Trials,
    columns: FoldColumns | None,
    tunes: bool,
    kind: Kind,
    options: FitOptions,
    within: MixtureSettings,
) -> Predictions:
    if tunes:
        trials.require_few(MOST_TUNINGS, "shrinkage")
    data, folds, origins = trials.dealt()

    def posteriors(training: Dataset, rows: Dataset) -> Floats:
        if not training.numeric and not training.discrete:  # Only the priors are left to go by.
            priors = class_priors(options, data.classes, training.class_sizes)
            return np.outer(priors, np.ones(len(rows)))
        own = options
        if tunes:
            own = replace(options, shrinkage=best_shrinkage(training, kind, options))
        return refitted_posteriors(training, rows, kind, own, within)

    def parts() -> Iterator[tuple[Ints, Floats]]:
        unlabelled = np.flatnonzero(data.y < 0)
        yield unlabelled, np.full((len(data.classes), len(unlabelled)), 1 / len(data.classes))
        for index, held in enumerate(folds):
            progress.report(index / len(folds))
            own = data if columns is None else _only(data, columns[index])
            with progress.part(index, len(folds)):
                found = posteriors(trials.training(own, held), own.rows(held))
            yield held, found

    return replace(Predictions.of(data, parts()), origins=origins)


def _only(data: Dataset, names: Collection[str]) -> Dataset:
    wanted = [feature.name in names for feature in data.discrete]
    return replace(
        data.columns([place for place, f in enumerate(data.numeric) if f.name in names]),
        discrete=tuple(compress(data.discrete, wanted)),
        answers=tuple(compress(data.answers, wanted)),
    )
