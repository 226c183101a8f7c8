"""The mixture: of Gaussians, of latent classes, or of both."""

from dataclasses import replace

from ..data.roles import Feature
from ..models.choice import Chooser, Get
from ..models.grid import SavedSearch, fingerprint
from ..models.kind import Kind, Pipeline
from ..models.likelihood import row_log_likelihood
from ..models.mixture_data import MixtureData
from ..models.model import Fit, Model
from ..models.settings import MixtureSettings, Settings
from ..stats.families import VVV
from ..stats.family import Family


class Mixture(Kind):
    """Components found by EM, with the labels hidden. BIC chooses how many."""

    key, title = "mixture", "Mixture"
    tip = "Find clusters without labels, by EM"
    options = ("components", "covariance", "shared", "noise", "seed", "categories")
    finds_components, takes_categories = True, True

    def chooser(self, pipeline: Pipeline) -> Chooser:
        data, settings = pipeline.data_for(self), pipeline.settings.mixture
        return Chooser(pipeline.get, data, self, settings, pipeline.components)

    def fit(self, pipeline: Pipeline) -> Fit:
        settings = pipeline.settings
        if saved := self.saved(pipeline):
            best = pipeline.get(SavedSearch.fit_to, saved, pipeline.data_for(self))
        else:
            best = self.chooser(pipeline).best()
        return pipeline.get(_named, best, settings.mixture, settings.columns)

    def saved(self, pipeline: Pipeline) -> SavedSearch | None:
        """The search that came with the project, if it was of these rows and settings."""
        search = pipeline.search
        if search is None or pipeline.settings.mixture.family is not None:
            return None
        return search if search.fingerprint == self.fingerprint(pipeline, pipeline.get) else None

    def fingerprint(self, pipeline: Pipeline, get: Get) -> str:
        """Of the question that Automatic would be asked."""
        data, settings = pipeline.data_for(self), pipeline.settings.mixture
        return str(get(fingerprint, data, pipeline.components, settings.seed, settings.noise))

    def best_so_far(self, pipeline: Pipeline) -> Model | None:
        if saved := self.saved(pipeline):
            return saved.fit.model
        low = pipeline.components[0]
        found = [f for f in self.chooser(pipeline).so_far() if f.count >= low and not f.collapsed]
        return min(found, key=lambda fit: fit.bic).model if found else None

    def uses_em(self, settings: Settings) -> bool:
        return True

    def em_rows(self, pipeline: Pipeline) -> tuple[MixtureData, Family]:
        family = pipeline.settings.mixture.family or VVV
        return self.chooser(pipeline).rows(family), family

    def log_likelihood(self, pipeline: Pipeline, model: Model) -> float:
        return pipeline.get(row_log_likelihood, model, pipeline.data_for(self), False, True)


MIXTURE = Mixture()


def _named(fit: Fit, settings: MixtureSettings, columns: tuple[Feature, ...]) -> Fit:
    names = settings.names_for(fit.model, columns)
    return replace(fit, model=fit.model.with_names(names)) if names else fit
