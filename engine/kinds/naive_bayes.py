"""Naive Bayes, on numbers, answers, categories and words."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .. import progress
from ..analysis.leave_one_out import under_separate_covariances
from ..analysis.working import MOST_COLUMNS, MOST_MATRICES
from ..data.dataset import Dataset
from ..data.words import Messages
from ..jobs import job
from ..messages import InputError, Notes
from ..models.columns import varying
from ..models.completion import completed
from ..models.kind import Pipeline
from ..models.model import Model
from ..models.settings import FitOptions
from ..models.shrinkage import separate_variances
from ..models.sufficient_stats import SufficientStats
from ..models.supervised import class_priors, nothing_varies, require_rows
from ..sheets import Cell, Sheet, as_count
from ..stats.arrays import Floats, diagonals, log
from ..stats.families import VVI
from ..stats.family import divisors
from ..stats.gaussians import Gaussians
from ..stats.low_rank import diagonal_matrices
from ..stats.moments import Moments
from .estimated import Estimated

MOST_CENSORED = 2_000  # Columns. Each takes a run of EM.


class NaiveBayes(Estimated):
    """Each column is estimated on its own, from the cells that it has."""

    key, title = "nb", "Naive Bayes"
    tip = "Columns are independent within each class; they may be numbers, answers or text"
    options = ("divisor", "priors", "smoothing", "categories", "unlabelled")
    family, classifies, takes_categories = VVI, True, True

    def rows_used(self, stats: SufficientStats) -> Floats:
        return stats.rows

    def estimate(self, stats: SufficientStats, options: FitOptions) -> tuple[Model, Notes]:
        require_rows(stats, self)
        kept, notes = varying(stats.numeric, stats.by_column)
        features = tuple(stats.numeric[position] for position in kept)
        if not features and not stats.counts:
            raise nothing_varies(stats)
        means, variances, mended = separate_variances(
            column_moments(stats)[kept], options.divisor, stats.classes, features
        )
        priors = class_priors(options, stats.classes, stats.rows)
        gaussians = Gaussians(priors, means, diagonal_matrices(variances))
        discrete = tuple(counts.seen().smoothed(options.smoothing) for counts in stats.counts)
        return Model(self, stats.classes, features, gaussians, VVI, discrete), notes + mended

    def held_out_densities(
        self, data: Dataset, stats: SufficientStats, model: Model, options: FitOptions
    ) -> Floats | None:
        own, alpha = np.arange(len(model.names))[:, None] == data.y, options.smoothing
        if data.sides is not None:
            return None
        total = np.zeros(own.shape)
        columns = stats.positions(model.numeric)
        for cells, column in zip(data.numbers(model.numeric), columns, strict=True):
            progress.report()
            moments = stats.by_column[column]
            part = under_separate_covariances(cells[None], data.y, moments, options.divisor)
            total += np.where(np.isnan(cells), 0, part)
        for sums, answers in zip(stats.counts, data.answers, strict=True):
            if isinstance(answers, Messages) or sums.seen() is not sums:
                return None  # Taking a row out changes the vocabulary.
            hits, totals = sums.hits[:, answers] - own, sums.totals[:, None] - own
            part = log((hits + alpha) / (totals + sums.outcomes * alpha))
            total += np.where(answers < 0, 0, np.where(hits.any(axis=0), part, np.nan))
        return total

    def estimation_sheets(self, pipeline: Pipeline) -> Iterator[Sheet]:
        stats, model = pipeline.stats_for(self), pipeline.fit.model
        estimation = self.estimation(pipeline)
        yield estimation.priors(stats.rows)
        is_crowded = len(model.names) > MOST_MATRICES
        if is_crowded:
            priors = zip(model.names, stats.rows.tolist(), model.priors.tolist(), strict=True)
            yield Sheet(
                "Counts", ["Class", "Rows", "Prior π"], [[a, as_count(b), c] for a, b, c in priors]
            )
        features, divisor = model.numeric[:MOST_COLUMNS], pipeline.settings.options.divisor
        rows: list[list[Cell]] = []
        by_column = pipeline.get(column_moments, stats)
        worked = features if len(features) <= 2 else features[:1]
        for place, column in enumerate(stats.positions(worked)):
            yield from estimation.gaussians(by_column[column], [place], f": {worked[place].title}")
        if len(worked) == len(features) and not is_crowded:
            return
        for index, name in enumerate(model.names):
            for place, column in enumerate(stats.positions(features)):
                own = by_column[column, index]
                variance = diagonals(model.gaussians.covariances)[index, place]
                sums = [own.means[0], own.scatter[0, 0], divisors(own.counts, divisor), variance]
                rows.append(
                    [name, features[place].title, as_count(float(own.counts)), *map(float, sums)]
                )
        if rows:
            header = ["Class", "Column", "Cells", "Mean μ", "Scatter", "Divisor", "Variance σ²"]
            yield Sheet("Each column on its own", header, rows)


NAIVE_BAYES = NaiveBayes()


@job("Fitting", lambda stats: stats.fitting_size * any(p.sides is not None for p in stats.parts))
def column_moments(stats: SufficientStats) -> Moments:
    """Of each column alone, with its censored cells at their expectation under its fit."""
    if not stats.parts or stats.parts[0].sides is None or (rows := stats.incomplete) is None:
        return stats.by_column
    assert rows.sides is not None
    result = Moments(*(np.copy(part) for part in vars(stats.by_column).values()))
    varies = varying(stats.numeric, stats.by_column)[0]
    censored = np.intersect1d(np.flatnonzero(rows.sides.any(axis=1)), varies).tolist()
    if len(censored) > MOST_CENSORED:
        raise InputError(
            f"Naive Bayes can have limits in {MOST_CENSORED:,} columns, not {len(censored):,}."
        )
    for column in censored:
        has_cells, cells = stats.by_column.counts[column] > 0, rows.columns([column])
        alone = replace(
            stats,
            numeric=cells.numeric,
            complete=stats.complete.marginal([column]),
            by_column=stats.by_column[[column]],
            parts=(cells,),
        ).only(has_cells)
        cells = Dataset.joined(alone.parts)
        cells = cells.rows(np.flatnonzero(cells.usable))
        moments, _ = completed(alone.complete, cells, alone.by_column, VVI)
        result.means[column, has_cells] = moments.means
        result.scatter[column, has_cells] = moments.scatter
    return result
