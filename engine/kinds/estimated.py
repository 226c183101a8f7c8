"""What the kinds that are estimated from sums have in common."""

from collections.abc import Iterable
from dataclasses import replace

from ..analysis import working
from ..messages import Notes
from ..models.kind import Kind, Pipeline
from ..models.model import Fit, Model
from ..models.settings import FitOptions
from ..models.sufficient_stats import SufficientStats
from ..models.supervised import fit_stats, fitted_moments, full_covariance_model
from ..sheets import Sheet


class Estimated(Kind):
    """A kind with one Gaussian for each class, whose estimate has a closed form."""

    def fit(self, pipeline: Pipeline) -> Fit:
        return pipeline.get(fit_stats, pipeline.stats_for(self), self, pipeline.settings.options)

    def estimate(self, stats: SufficientStats, options: FitOptions) -> tuple[Model, Notes]:
        return full_covariance_model(stats, self, options)

    def log_likelihood(self, pipeline: Pipeline, model: Model) -> float:
        return pipeline.get(SufficientStats.log_likelihood, pipeline.stats_for(self), model)

    def estimation_sheets(self, pipeline: Pipeline) -> Iterable[Sheet]:
        stats, model = pipeline.stats_for(self), pipeline.fit.model
        moments, kept, _ = pipeline.get(fitted_moments, stats, self.family)
        moments = moments.marginal(list(range(min(len(kept), working.MOST_COLUMNS))))
        remark = "The sums include what is expected of gaps and censored cells." * bool(stats.parts)
        first, *rest = working.sums_sheets(model, moments, pipeline.settings.options.divisor)
        return replace(first, caption=remark), *rest
