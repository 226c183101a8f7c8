"""How good a set of posteriors is, given the true labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..jobs import job
from ..messages import InputError, counted
from ..models.decision import Decision, likeliest
from ..models.model import Model
from ..stats.arrays import Flags, Floats, Ints, spread_out
from ..stats.blocks import sum_blocks
from .proportions import Estimate, binomial_p, wilson

ROWS_AT_A_TIME = 500_000
MOST_POSTERIORS = 10_000_000  # Rows × classes that are kept, of more than two classes.


@dataclass(frozen=True, eq=False)
class Predictions:
    """Predictions beside the true labels, keeping of the posteriors only what scores need."""

    y: Ints
    classes: tuple[str, ...]
    log_loss: float
    outcomes: Floats | Ints  # Of two classes, the second's posterior; of more, the likeliest.
    counts: Floats | None = None
    origins: Ints | None = None  # Each row's place in the table, if counted rows were split up.
    kept: Floats | None = None  # Of more than two classes, every posterior, if there is room.

    @staticmethod
    def of(data: Dataset, parts: Iterable[tuple[slice | Ints, Floats]]) -> "Predictions":
        """From parts of the rows, each with its posteriors."""
        if not (labelled := data.total(data.y >= 0)):
            raise InputError("No row has a label that the model knows, so none can be compared.")
        is_pair, loss = len(data.classes) == 2, 0.0
        outcomes = np.empty(len(data), float if is_pair else np.int16)
        has_room = not is_pair and len(data) * len(data.classes) <= MOST_POSTERIORS
        kept = np.empty((len(data.classes), len(data))) if has_room else None
        for rows, posteriors in parts:
            y = data.y[rows]
            right = posteriors[y, np.arange(len(y))]
            counts = 1 if data.counts is None else data.counts[rows]
            loss -= (counts * np.log(np.maximum(right, 1e-308))).sum(where=y >= 0)
            outcomes[rows] = posteriors[1] if is_pair else likeliest(posteriors)
            if kept is not None:
                kept[:, rows] = posteriors
        log_loss = float(loss / labelled)
        return Predictions(data.y, data.classes, log_loss, outcomes, data.counts, kept=kept)

    @property
    def posteriors(self) -> Floats:
        """(classes, rows)."""
        if len(self.classes) == 2:
            return np.array([1 - self.outcomes, self.outcomes])
        if self.kept is None:
            raise InputError(
                f"With {len(self.classes)} classes, AUC, calibration, losses and rejection are "
                f"validated for at most {MOST_POSTERIORS // len(self.classes):,} rows."
            )
        return self.kept

    def predicted(self, decision: Decision) -> Ints:
        if len(self.classes) == 2 or decision.reject or decision.weighs(self.classes):
            return decision.predict(self.classes, self.posteriors)
        return self.outcomes.astype(np.int16, copy=False)

    def rows_in(self, true: int, predicted: int, decision: Decision) -> Ints:
        """The table's rows behind one cell of the confusion matrix."""
        rows = np.flatnonzero((self.y == true) & (self.predicted(decision) == predicted))
        return rows if self.origins is None else np.unique(self.origins[rows])


@dataclass(frozen=True, eq=False)
class Performance:
    """How often each class was predicted as each. Only the log loss counts rejected rows."""

    confusion: Ints  # (true class, predicted class)
    log_loss: float
    rejected: int = 0

    @property
    def tried(self) -> int:
        return self.rows + self.rejected

    @property
    def rows_in_words(self) -> str:
        return counted(self.rows, "row") + f" not rejected, of {self.tried:,}" * bool(self.rejected)

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def errors(self) -> int:
        return self.rows - int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return 1 - self.errors / self.rows

    @property
    def right(self) -> Estimate:
        """The accuracy, with its interval."""
        return wilson(self.rows - self.errors, self.rows)

    @property
    def sizes(self) -> Ints:
        return np.asarray(self.confusion.sum(axis=1))

    @property
    def chance(self) -> float:
        """The accuracy of always naming the largest class."""
        return int(self.sizes.max()) / self.rows

    @property
    def p_against_chance(self) -> float:
        return binomial_p(self.rows - self.errors, self.rows, self.chance)

    def rates(self, index: int) -> dict[str, tuple[int, int]]:
        """For one class against the rest: each rate's hits, and the rows that it is a share of."""
        hits, true = int(self.confusion[index, index]), int(self.confusion[index].sum())
        predicted = int(self.confusion[:, index].sum())
        neither = self.rows - true - predicted + hits
        return {
            "Sensitivity": (hits, true),
            "Specificity": (neither, self.rows - true),
            "Positive predictive value": (hits, predicted),
            "Negative predictive value": (neither, self.rows - predicted),
        }


class Disagreement(NamedTuple):
    """Of the rows that two classifiers both gave a class, those that only one got right."""

    rows: int
    only_first: int
    only_second: int

    @property
    def p(self) -> float:
        """McNemar's exact test."""
        return binomial_p(self.only_first, self.only_first + self.only_second, 0.5)


@dataclass(frozen=True, eq=False)
class Roc:
    """From the highest threshold down."""

    thresholds: Floats
    false_rates: Floats
    true_rates: Floats
    auc: Estimate

    @property
    def area(self) -> float:
        return self.auc.value


@job("Scoring", lambda model, data, *_: model.scoring_size(len(data)))
def try_model(model: Model, data: Dataset) -> Predictions:
    parts = (slice(start, start + ROWS_AT_A_TIME) for start in range(0, len(data), ROWS_AT_A_TIME))
    return Predictions.of(data, ((rows, model.posteriors(data.rows(rows))[0]) for rows in parts))


@job("Scoring", lambda predictions, *_: 8 * len(predictions.y))
def tally(predictions: Predictions, decision: Decision) -> Ints:
    """(true class, predicted class and then rejection): the rows."""
    size, predicted = len(predictions.classes), predictions.predicted(decision)
    return cross_table(predictions.y, predicted, size, size + 1, predictions.counts)


@job("Scoring", lambda predictions, *_: 8 * len(predictions.y))
def performance(predictions: Predictions, decision: Decision = Decision()) -> Performance:
    table = tally(predictions, decision)
    if decision.reject and not table[:, :-1].any():
        raise InputError("Every row is rejected. Lower the level in Decisions.")
    return Performance(table[:, :-1], predictions.log_loss, int(table[:, -1].sum()))


@job("Scoring", lambda model, data, *_: model.scoring_size(len(data)))
def accuracy(model: Model, data: Dataset, decision: Decision) -> float:
    return performance(try_model(model, data), decision).accuracy


@job("Scoring", lambda first, *_: 20 * len(first.y))
def disagreement(first: Predictions, second: Predictions, decision: Decision) -> Disagreement:
    if not np.array_equal(first.y, second.y):
        raise InputError("The classifiers were not tried on the same rows.")
    both = [p.predicted(decision) for p in (first, second)]
    one, other = ((predicted == first.y).astype(np.int8) for predicted in both)
    is_out = (first.y < 0) | (np.maximum(both[0], both[1]) == len(first.classes))
    table = cross_table(np.where(is_out, -1, one), other, 2, 2, first.counts)
    return Disagreement(int(table.sum()), int(table[1, 0]), int(table[0, 1]))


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
    negatives, positives = _ranked(posteriors, predictions, order[1])
    if not negatives.total or not positives.total:
        raise InputError("An ROC curve needs rows from both classes.")
    marks = [one.scores[spread_out(len(one.scores), 300)] for one in (negatives, positives)]
    thresholds = np.unique(np.concatenate([[-1, 1], *marks]))[::-1]
    false_rates, true_rates = (
        1 - c.share_below(thresholds, "right") for c in (negatives, positives)
    )
    return Roc(thresholds, false_rates, true_rates, _delong(negatives, positives))


@job("Scoring", lambda predictions: 60 * len(predictions.y) * len(predictions.classes))
def areas(predictions: Predictions) -> tuple[Estimate, ...]:
    """Under the ROC curve of each class against the rest."""
    found = []
    for index, posteriors in enumerate(predictions.posteriors):
        progress.report(index / len(predictions.classes))
        found.append(_delong(*_ranked(posteriors, predictions, index)))
    return tuple(found)


def _delong(negatives: "_Ranked", positives: "_Ranked") -> Estimate:
    """From the share of the other class that each row outranks. A tie counts as half."""
    if not negatives.total or not positives.total:
        return Estimate()
    area = variance = 0.0
    for own, other in ((negatives, positives), (positives, negatives)):
        outranked = other.share_below(own.scores, "left") + other.share_below(own.scores, "right")
        counts = np.diff(own.running)
        area = float(counts @ outranked) / 2 / own.total
        spread = float(counts @ (outranked / 2 - area) ** 2) / own.total
        variance += spread / (own.total - 1) if own.total > 1 else np.nan
    return Estimate.normal(area, variance, 0.0)


def _ranked(posteriors: Floats, predictions: Predictions, index: int) -> list["_Ranked"]:
    """The rows of the other classes, and then those of this one."""
    y = predictions.y
    groups = (y != index) & (y >= 0), y == index
    return [_Ranked.of(posteriors, members, predictions.counts) for members in groups]


class _Ranked(NamedTuple):
    """One class's posteriors in ascending order, with the number of rows before each."""

    scores: Floats
    running: Floats

    @staticmethod
    def of(posteriors: Floats, members: Flags, counts: Floats | None) -> "_Ranked":
        scores = posteriors[members]
        if counts is None:
            return _Ranked(np.sort(scores), np.arange(len(scores) + 1.0))
        order = np.argsort(scores)
        return _Ranked(scores[order], np.append(0, np.cumsum(counts[members][order])))

    @property
    def total(self) -> float:
        return float(self.running[-1])

    def share_below(self, values: Floats, side: Any) -> Floats:
        return self.running[np.searchsorted(self.scores, values, side)] / self.total
