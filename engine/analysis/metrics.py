"""How good a set of posteriors is, given the true labels."""

from dataclasses import dataclass

import numpy as np

from engine.data.dataset import Dataset
from engine.messages import InputError
from engine.models.model import Model, decide
from engine.stats.arrays import Floats, Ints, spread_out
from engine.stats.blocks import sum_blocks

ROWS_AT_A_TIME = 500_000


@dataclass(frozen=True, eq=False)
class Report:
    confusion: Ints  # (true class, predicted class)
    log_loss: float

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def errors(self) -> int:
        return self.rows - int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return 1 - self.errors / self.rows


@dataclass(frozen=True, eq=False)
class Roc:
    """From the highest threshold down. The second class is the positive one."""

    thresholds: Floats
    false_rates: Floats
    true_rates: Floats
    area: float


def report(posteriors: Floats, y: Ints, threshold: float = 0.5) -> Report:
    size = len(posteriors)

    def sums(rows: slice) -> Floats:
        block, labels = posteriors[:, rows], y[rows]
        right = np.take_along_axis(block, labels[None].astype(np.intp), axis=0)[0]
        loss = -np.log(np.maximum(right, 1e-308)).sum(where=labels >= 0)
        return np.append(cross_table(labels, decide(block, threshold), size, size), loss)

    total = sum_blocks(sums, len(y), size)
    if not (rows := total[:-1].sum()):
        raise InputError("No row has a label that the model knows, so there is nothing to compare.")
    return Report(total[:-1].reshape(size, size).astype(np.intp), float(total[-1] / rows))


def accuracy(model: Model, data: Dataset, threshold: float) -> float:
    """Without ever holding all the posteriors."""
    right = 0
    for start in range(0, len(data), ROWS_AT_A_TIME):
        part = data.rows(slice(start, start + ROWS_AT_A_TIME))
        right += int(np.count_nonzero(decide(model.posteriors(part)[0], threshold) == part.y))
    return right / max(int(np.count_nonzero(data.y >= 0)), 1)


def mixture_log_likelihood(model: Model, data: Dataset) -> float:
    """Over the rows that have all their numbers, as in a fit."""
    x = data.numbers(model.numeric)

    def total(rows: slice) -> Floats:
        return np.array(model.gaussians.log_evidence(x[:, rows][:, data.complete[rows]]).sum())

    return float(sum_blocks(total, len(data), model.gaussians.means.size))


def cross_table(first: Ints, second: Ints, height: int, width: int) -> Ints:
    """Counts of each pair of codes. Rows whose first code is −1 are left out."""
    cells = np.bincount((first.astype(np.intp) + 1) * width + second, None, (height + 1) * width)
    return cells.reshape(height + 1, width)[1:]


def adjusted_rand_index(table: Ints) -> float:
    """1 if two groupings agree, and about 0 if they agree no more than chance would."""

    def pairs(counts: Ints) -> float:
        return float((counts * (counts - 1.0)).sum() / 2)

    by_row, by_column = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    expected = by_row * by_column / max(pairs(np.array(table.sum())), 1)
    room = (by_row + by_column) / 2 - expected
    return (pairs(table) - expected) / room if room else 1.0


def roc(posteriors: Floats, y: Ints) -> Roc:
    negatives, positives = (np.sort(posteriors[1, y == index]) for index in (0, 1))
    if not len(negatives) or not len(positives):
        raise InputError("An ROC curve needs rows from both classes.")
    outranked = sum(np.searchsorted(negatives, positives, side).sum() for side in ("left", "right"))
    marks = [scores[spread_out(len(scores), 300)] for scores in (negatives, positives)]
    thresholds = np.unique(np.concatenate([[-1, 1], *marks]))[::-1]
    false_rates, true_rates = (
        1 - np.searchsorted(scores, thresholds, "right") / len(scores)
        for scores in (negatives, positives)
    )
    return Roc(
        thresholds, false_rates, true_rates, float(outranked) / 2 / len(negatives) / len(positives)
    )
