"""The mixtures that a page's search compares: as they arrive, finished, or as they were saved."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from ..kinds.mixture import MIXTURE
from ..models.grid import Cell, SavedSearch, icl_of
from ..models.mixture import MixtureFit
from ..models.model import Fit
from ..models.settings import ANY_COMPONENTS, MixtureSettings
from ..scheduler import Pending, attempt
from . import edits
from .page import Page
from .results import Results


class Comparison:
    """The page's own search or, `beside` it, Automatic's over any number of components."""

    def __init__(self, results: Results, beside: bool = False) -> None:
        self.page, own = results.page, results.settings.mixture
        if beside:
            free = MixtureSettings(ANY_COMPONENTS, seed=own.seed, noise=own.noise)
            page = replace(self.page, settings=replace(results.settings, mixture=free))
            results = Results(page, results.scheduler)
        self._results, self._settings = results, results.settings.mixture
        self.fewest = results.components[0]

    @property
    def is_automatic(self) -> bool:
        return self._settings.family is None

    def cells(self, with_icl: bool = False) -> tuple[tuple[Cell, ...], bool]:
        """The sound fits so far, and whether more are on their way."""
        saved = MIXTURE.saved(self._results)
        if saved and not (with_icl and any(cell.icl is None for cell in saved.cells)):
            return saved.cells, False
        chooser = MIXTURE.chooser(self._results)
        try:
            return self._cells(chooser.best().compared, with_icl), False
        except Pending:
            return self._cells(chooser.so_far(), with_icl), True

    def _cells(self, fits: Iterable[MixtureFit], with_icl: bool) -> tuple[Cell, ...]:
        get, available = self._results.get, self._results.available
        return tuple(
            Cell.of(fit, available(partial(get, icl_of, fit)) if with_icl else None)
            for fit in fits
            if not fit.collapsed
        )

    def loaded(self, cell: Cell) -> Page:
        """The page with that cell's model, in the units and with the noise that it had here."""
        settings, saved = self._settings, MIXTURE.saved(self._results)
        fitted = saved.fit.model if saved else MIXTURE.chooser(self._results).rows(settings.family)
        held = edits.with_mixture(
            self.page,
            family=cell.family,
            components=(cell.count, cell.count),
            standardised=settings.standardised or self.is_automatic,
            noise=bool(fitted.noise) or settings.noise,
        )
        return edits.refitted(held)

    def finished(self) -> SavedSearch | None:
        """Automatic's search, if it has ended in a sound fit."""
        results = self._results
        fingerprint, saved = MIXTURE.fingerprint(results, results.scheduler.now), results.search
        if saved and saved.fingerprint == fingerprint:
            return saved
        best = results.available(MIXTURE.chooser(results).best)
        if best is None or best.collapsed:
            return None
        fit = Fit(best.model, best.rows, best.log_likelihood, best.notes)
        return SavedSearch(fingerprint, self._cells(best.compared, True), fit)


def with_its_search(results: Results) -> Page:
    """The page as it is to be saved. `results` should start no slow work."""
    page = results.page
    if not page.has_rows or not (page.settings.kind.finds_components or page.search):
        return page
    outcome = attempt(Comparison(results, page.settings.mixture.family is not None).finished)
    return page if outcome.is_pending else replace(page, search=outcome.value)
