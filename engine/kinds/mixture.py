"""The Gaussian mixture."""

from dataclasses import replace
from functools import partial

from ..analysis.metrics import mixture_log_likelihood
from ..data.roles import Feature
from ..models import mixture
from ..models.kind import Kind, Pipeline
from ..models.mixture import MixtureFit
from ..models.mixture_data import MixtureData, prepare
from ..models.model import Fit, Model
from ..models.settings import MixtureSettings
from ..scheduler import attempt
from ..stats.family import Family


class Mixture(Kind):
    """Components found by EM, with the labels hidden. BIC chooses how many."""

    key, title = "mixture", "Mixture"
    tip = "Find clusters without labels, by EM"
    options = ("components", "covariance", "shared", "seed")
    finds_components = True

    def fit(self, pipeline: Pipeline) -> Fit:
        family = pipeline.settings.mixture.family
        counts = mixture.candidates(self.rows(pipeline, family), pipeline.components)
        for count in counts:  # Ask for all of them before waiting for any.
            attempt(partial(self.search, pipeline, family, count))
        fits = tuple(self.search(pipeline, family, count) for count in counts)
        return pipeline.get(_chosen, pipeline.settings.mixture, pipeline.settings.columns, *fits)

    def rows(self, pipeline: Pipeline, family: Family) -> MixtureData:
        return pipeline.get(prepare, pipeline.data_for(self), family.shape, self)

    def search(self, pipeline: Pipeline, family: Family, count: int) -> MixtureFit:
        """The best fit of one family and count. Locks hold only where they were set."""
        settings, rows = pipeline.settings.mixture, self.rows(pipeline, family)
        applies = family == settings.family and (count, count) == settings.components
        locks = settings.locks if applies else ()
        return pipeline.get(mixture.fit_mixture, rows, count, family, settings.seed, locks)

    def log_likelihood(self, pipeline: Pipeline, model: Model) -> float:
        return pipeline.get(mixture_log_likelihood, model, pipeline.data_for(self))


MIXTURE = Mixture()


def _chosen(
    settings: MixtureSettings, columns: tuple[Feature, ...], *fits: MixtureFit
) -> MixtureFit:
    fit = mixture.choose(fits)
    names = settings.names_for(len(fit.model.names), columns)
    return replace(fit, model=replace(fit.model, names=names)) if names else fit
