"""The bootstrap of a page's mixture, for the sections and the canvas alike."""

from dataclasses import replace

from ..analysis.doubt import Rules, rules
from ..kinds.mixture import MIXTURE
from ..models.mixture import MixtureFit
from ..models.model import Model
from ..models.refits import Refits, refit
from .page import Page
from .results import Results
from .scene import Scene, one_row

INTERVALS = "intervals"  # The name of the request.


def applies(page: Page) -> bool:
    return page.settings.kind.finds_components and page.has_rows and not page.is_imported


def searched_fit(results: Results) -> MixtureFit:
    """A fit that was saved with the project lacks its search, so that is run again."""
    if isinstance(fit := results.fit, MixtureFit):
        return fit
    return results.get(_named_as, MIXTURE.chooser(results).best(), fit.model)


def _named_as(fit: MixtureFit, saved: Model) -> MixtureFit:
    is_same = (fit.count, fit.model.family) == (len(saved.gaussians), saved.family)
    return replace(fit, model=saved) if is_same else fit


def refits(results: Results) -> Refits:
    return results.get(refit, searched_fit(results), results.settings.mixture.seed)


def band_rules(scene: Scene) -> Rules | None:
    """What the band is made from, if intervals were asked for and the canvas shows the fit."""
    results, page = scene.results, scene.page
    if INTERVALS not in page.view.requested or not applies(page) or results.is_edited:
        return None
    if len(results.fit.model.outcomes) < 2:
        return None
    row = None if scene.slice_row is None else results.get(one_row, results.data, scene.slice_row)
    return results.get(rules, refits(results), scene.projection, row, scene.decision)
