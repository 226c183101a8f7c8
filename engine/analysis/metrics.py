"""How good a set of posteriors is, given the true labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..messages import InputError
from ..models.decision import Decision, likeliest
from ..models.model import Model
from ..stats.arrays import Floats, Ints, spread_out
from ..stats.blocks import sum_blocks

ROWS_AT_A_TIME = 500_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions beside the true labels, keeping of the posteriors only what scores need."""

    y: Ints
    classes: tuple[str, ...]
    log_loss: float
    outcomes: Floats | Ints  # Of two classes, the second's posterior; of more, the likeliest.
    counts: Floats | None = None
    origins: Ints | None = None  # Each row's place in the table, if counted rows were split up.

    @staticmethod
    def of(data: Dataset, parts: Iterable[tuple[slice | Ints, Floats]]) -> "Predictions":
        """From parts of the rows, each with its posteriors."""
        if not (labelled := data.total(data.y >= 0)):
            raise InputError("No row has a label that the model knows, so none can be compared.")
        is_pair, loss = len(data.classes) == 2, 0.0
        outcomes = np.empty(len(data), float if is_pair else np.int16)
        for rows, posteriors in parts:
            y = data.y[rows]
            right = posteriors[y, np.arange(len(y))]
            counts = 1 if data.counts is None else data.counts[rows]
            loss -= (counts * np.log(np.maximum(right, 1e-308))).sum(where=y >= 0)
            outcomes[rows] = posteriors[1] if is_pair else likeliest(posteriors)
        return Predictions(data.y, data.classes, float(loss / labelled), outcomes, data.counts)

    @property
    def posteriors(self) -> Floats:
        """(2, rows), for two classes."""
        return np.array([1 - self.outcomes, self.outcomes])

    def predicted(self, decision: Decision) -> Ints:
        if len(self.classes) == 2:
            return decision.predict(self.classes, self.posteriors)
        return self.outcomes.astype(np.int16, copy=False)

    def rows_in(self, true: int, predicted: int, decision: Decision) -> Ints:
        """The table's rows behind one cell of the confusion matrix."""
        rows = np.flatnonzero((self.y == true) & (self.predicted(decision) == predicted))
        return rows if self.origins is None else np.unique(self.origins[rows])


@dataclass(frozen=True, eq=False)
class Performance:
    """How often each class was predicted as each."""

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
    """From the highest threshold down."""

    thresholds: Floats
    false_rates: Floats
    true_rates: Floats
    area: float


@job("Scoring", lambda model, data, *_: model.scoring_size(len(data)))
def try_model(model: Model, data: Dataset) -> Predictions:
    parts = (slice(start, start + ROWS_AT_A_TIME) for start in range(0, len(data), ROWS_AT_A_TIME))
    return Predictions.of(data, ((rows, model.posteriors(data.rows(rows))[0]) for rows in parts))


@job("Scoring", lambda predictions, *_: 8 * len(predictions.y))
def performance(predictions: Predictions, decision: Decision = Decision()) -> Performance:
    size = len(predictions.classes)
    return Performance(
        cross_table(predictions.y, predictions.predicted(decision), size, size, predictions.counts),
        predictions.log_loss,
    )


@job("Scoring", lambda model, data, *_: model.scoring_size(len(data)))
def accuracy(model: Model, data: Dataset, decision: Decision) -> float:
    return performance(try_model(model, data), decision).accuracy


def cross_table(
    first: Ints, second: Ints, height: int, width: int, counts: Floats | None = None
) -> Ints:
    """Counts of each pair of codes. Rows whose first code is −1 are left out."""

    def count(rows: slice) -> Floats:
        cells = (first[rows].astype(np.intp) + 1) * width + second[rows]
        return np.bincount(
            cells, None if counts is None else counts[rows], (height + 1) * width
        ).astype(float)

    return sum_blocks(count, len(first), 2).reshape(height + 1, width)[1:].astype(np.intp)


def adjusted_rand_index(table: Ints) -> float:
    """1 if two groupings agree, and about 0 if they agree no more than chance would."""

    def pairs(counts: Ints) -> float:
        return float((counts * (counts - 1.0)).sum() / 2)

    by_row, by_column = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    expected = by_row * by_column / max(pairs(np.array(table.sum())), 1)
    room = (by_row + by_column) / 2 - expected
    return (pairs(table) - expected) / room if room else 1.0


@job("Scoring", lambda predictions, *_: 60 * len(predictions.y))
def roc(predictions: Predictions, positive: str | None = None) -> Roc:
    order = Decision(positive=positive).order(predictions.classes)
    posteriors = predictions.posteriors[order[1]]
    negatives, positives = (_Ranked.of(posteriors, predictions, index) for index in order)
    if not negatives.total or not positives.total:
        raise InputError("An ROC curve needs rows from both classes.")
    outranked = sum(negatives.share_below(positives.scores, side) for side in ("left", "right"))
    area = (outranked * np.diff(positives.running)).sum() / 2 / positives.total
    marks = [one.scores[spread_out(len(one.scores), 300)] for one in (negatives, positives)]
    thresholds = np.unique(np.concatenate([[-1, 1], *marks]))[::-1]
    false_rates, true_rates = (
        1 - c.share_below(thresholds, "right") for c in (negatives, positives)
    )
    return Roc(thresholds, false_rates, true_rates, float(area))


class _Ranked(NamedTuple):
    """One class's posteriors in ascending order, with the number of rows before each."""

    scores: Floats
    running: Floats

    @staticmethod
    def of(posteriors: Floats, predictions: Predictions, index: int) -> "_Ranked":
        scores = posteriors[members := predictions.y == index]
        if predictions.counts is None:
            return _Ranked(np.sort(scores), np.arange(len(scores) + 1.0))
        order = np.argsort(scores)
        return _Ranked(scores[order], np.append(0, np.cumsum(predictions.counts[members][order])))

    @property
    def total(self) -> float:
        return float(self.running[-1])

    def share_below(self, values: Floats, side: Any) -> Floats:
        return self.running[np.searchsorted(self.scores, values, side)] / self.total
