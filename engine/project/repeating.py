"""A drawn page, sampled again and again."""

from ..analysis.sampling import Sampling, rules
from ..models.kind import Kind
from ..models.settings import FitOptions
from ..stats.gaussians import Gaussians
from .page import DrawnSample, Page
from .scene import Scene

FAN = 30  # Samples.


def sampling_of(page: Page) -> Sampling:
    source, settings = page.source, page.settings
    assert isinstance(source, DrawnSample)
    return Sampling(source.truth, settings.options, settings.decision, source.seed)


def is_refittable(kind: Kind) -> bool:
    """Whether it is a classifier with no search to repeat for each sample."""
    return kind.classifies and kind.uses_sums(FitOptions())


def classifies_drawn_rows(page: Page) -> bool:
    has_classes = page.truth is not None and len(page.truth.names) > 1
    return page.is_drawn and has_classes and page.settings.kind.classifies


def has_fan(page: Page) -> bool:
    if not classifies_drawn_rows(page) or not is_refittable(page.settings.kind):
        return False
    return page.settings.decision.odds(sampling_of(page).truth.names) is not None


def fan(scene: Scene) -> Gaussians:
    """The decision rules from other samples of the page's size, on the axes of its view."""
    page, results = scene.page, scene.results
    found = results.get(rules, sampling_of(page), page.settings.kind, results.size, FAN)
    shown = [results.truth.numeric.index(feature) for feature in scene.projection.features]
    return found.marginal(shown)
