"""What the kinds that are estimated from sums have in common."""

from collections.abc import Iterable
from dataclasses import replace

from ..analysis import working
from ..analysis.worked.estimates import Estimation
from ..data.dataset import Dataset
from ..messages import Notes
from ..models.kind import Kind, Pipeline
from ..models.likelihood import row_log_likelihood
from ..models.mixture_data import MixtureData
from ..models.model import Fit, Model
from ..models.partial import partly_labelled, shared_out, unlabelled_rows
from ..models.settings import FitOptions, MixtureSettings, Settings
from ..models.sufficient_stats import SufficientStats, class_stats
from ..models.supervised import fit_stats, fitted_moments, full_covariance_model
from ..sheets import Sheet
from ..stats.family import Family


class Estimated(Kind):
    """A kind with one Gaussian for each class, whose estimate has a closed form."""

    def fit(self, pipeline: Pipeline) -> Fit:
        fit = pipeline.get(fit_stats, pipeline.stats_for(self), self, pipeline.settings.options)
        if not self._learns_from_unlabelled(pipeline):
            return fit
        notes = pipeline.get(shared_out, self.em_rows(pipeline)[0])[1]
        return pipeline.get(_with_figures, fit, self.log_likelihood(pipeline, fit.model), notes)

    def uses_sums(self, options: FitOptions) -> bool:
        return options.unlabelled == "ignore" or "unlabelled" not in self.options

    def uses_em(self, settings: Settings) -> bool:
        return not self.uses_sums(settings.options)

    def _learns_from_unlabelled(self, pipeline: Pipeline) -> bool:
        asked = self.uses_em(pipeline.settings)
        return asked and pipeline.get(unlabelled_rows, pipeline.data_for(self)) > 0

    def em_rows(self, pipeline: Pipeline) -> tuple[MixtureData, Family]:
        data, smoothing = pipeline.data_for(self), pipeline.settings.options.smoothing
        return pipeline.get(partly_labelled, data, self, smoothing), self.family

    def stats(self, pipeline: Pipeline) -> SufficientStats | None:
        if not self._learns_from_unlabelled(pipeline):
            return None
        return pipeline.get(shared_out, self.em_rows(pipeline)[0])[0]

    def learn(self, data: Dataset, options: FitOptions, within: MixtureSettings) -> Model:
        stats = class_stats(data)
        if unlabelled_rows(data):
            stats = shared_out(partly_labelled(data, self, options.smoothing))[0]
        return self.estimate(stats, options)[0]

    def estimate(self, stats: SufficientStats, options: FitOptions) -> tuple[Model, Notes]:
        return full_covariance_model(stats, self, options)

    def log_likelihood(self, pipeline: Pipeline, model: Model) -> float:
        if self._learns_from_unlabelled(pipeline):
            return pipeline.get(row_log_likelihood, model, pipeline.data_for(self), True, True)
        return pipeline.get(SufficientStats.log_likelihood, pipeline.stats_for(self), model)

    def estimation_sheets(self, pipeline: Pipeline) -> Iterable[Sheet]:
        stats = pipeline.stats_for(self)
        moments, kept, _ = pipeline.get(fitted_moments, stats, self.family)
        moments = moments.marginal(list(range(min(len(kept), working.MOST_COLUMNS))))
        remark = "The sums include what is expected of gaps and censored cells." * bool(stats.parts)
        return self.estimation(pipeline).sheets(moments, remark)

    def estimation(self, pipeline: Pipeline) -> Estimation:
        model, divisor = pipeline.fit.model, pipeline.settings.options.divisor
        shared_by = model if self._learns_from_unlabelled(pipeline) else None
        return Estimation(model, divisor, pipeline.data_for(self), shared_by)


def _with_figures(fit: Fit, log_likelihood: float, notes: Notes) -> Fit:
    return replace(fit, log_likelihood=log_likelihood, notes=notes + fit.notes)
