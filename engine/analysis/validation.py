"""Posteriors for rows that the model did not see: stratified cross-validation."""

from dataclasses import dataclass, replace

import numpy as np

from engine import progress
from engine.analysis.metrics import report
from engine.data.dataset import Dataset
from engine.messages import InputError
from engine.models.settings import Estimator, Kind
from engine.models.supervised import estimate_model
from engine.models.tally import Tally, combine, tally_classes
from engine.stats.arrays import Floats, Ints

FOLDS = 10
SHRINKAGES = np.round(np.arange(0, 2.01, 0.05), 2)


@dataclass(frozen=True, eq=False)
class Folds:
    """Each row is read once: a fold's training sums are those of the other folds, combined."""

    places: Ints  # Where each row of the data stands when the folds are laid end to end.
    held_out: tuple[Dataset, ...]
    training: tuple[Tally, ...]


def split(data: Dataset, seed: int = 0) -> Folds:
    count = min(FOLDS, int(np.count_nonzero(data.y >= 0)))
    if count < 3:
        raise InputError("Cross-validation needs at least three rows with a label.")
    shuffled = np.random.default_rng(seed).permutation(len(data))
    fold = np.empty(len(data), np.int8)
    dealt = np.resize(np.arange(count, dtype=np.int8), len(data))
    fold[shuffled[np.argsort(data.y[shuffled], kind="stable")]] = dealt
    order = np.argsort(fold, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    parts = tuple(map(data.rows, np.split(order, np.cumsum(np.bincount(fold))[:-1])))
    tallies = [tally_classes(part) for part in parts]
    return Folds(
        places, parts, tuple(combine(tallies[:i] + tallies[i + 1 :]) for i in range(count))
    )


def cross_validate(folds: Folds, kind: Kind, estimator: Estimator) -> Floats:
    """(classes, rows), in the data's order."""
    parts = []
    for index, (tally, rows) in enumerate(zip(folds.training, folds.held_out, strict=True)):
        progress.report(index / len(folds.training))
        parts.append(held_out_posteriors(tally, rows, kind, estimator))
    return np.concatenate(parts, axis=1).take(folds.places, axis=1)


def held_out_posteriors(training: Tally, rows: Dataset, kind: Kind, estimator: Estimator) -> Floats:
    """A class whose rows are all held out cannot be predicted."""
    known = (training.rows if kind == "nb" else training.complete.counts) > 0
    if known.all():
        return estimate_model(training, kind, estimator)[0].posteriors(rows)[0]
    training = training.only(known)
    if not isinstance(estimator.priors, str):
        given = [
            (name, prior + 1e-300) for name, prior in estimator.priors if name in training.classes
        ]
        total = sum(prior for _, prior in given)
        estimator = replace(estimator, priors=tuple((name, p / total) for name, p in given))
    posteriors = np.zeros((len(known), len(rows)))
    posteriors[known] = (
        held_out_posteriors(training, rows, kind, estimator) if known.sum() > 1 else 1
    )
    return posteriors


def best_shrinkage(data: Dataset, estimator: Estimator) -> float:
    """The shrinkage of QDA with the lowest cross-validated log loss."""
    folds = split(data)
    losses = [
        report(cross_validate(folds, "qda", replace(estimator, shrinkage=value)), data.y).log_loss
        for value in SHRINKAGES.tolist()
    ]
    return float(SHRINKAGES[np.argmin(losses)])
