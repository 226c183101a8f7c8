"""The mixtures that a page's search compares: as they arrive, finished, or as they were saved."""

from dataclasses import replace
from functools import partial

from ..kinds.mixture import MIXTURE
from ..models.automatic import MANY_ROWS
from ..models.grid import Cell, SavedSearch, is_of, of_family, run_to_the_end, scored_cell
from ..models.mixture import MixtureFit
from ..models.model import Fit
from ..models.settings import ANY_COMPONENTS, MOST_COMPONENTS, MixtureSettings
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
            return self._all_cells(chooser.best(), with_icl), False
        except Pending:
            sound = (fit for fit in chooser.so_far() if not fit.collapsed)
            return tuple(self._cell(fit, with_icl) for fit in sound), True

    def of_family_in_use(self) -> list[Cell]:
        """By count, with every figure."""
        if saved := MIXTURE.saved(self._results):
            return of_family(saved.cells, saved.fit.model.family)
        best, get = MIXTURE.chooser(self._results).best(), self._results.get
        own = [f for f in best.compared if is_of(best.model.family, f.model.family, f.count)]
        ends = [(fit, self._at_its_end(fit, best)) for fit in own]
        cells = (
            replace(get(scored_cell, end or fit), is_rough=end is None)
            for fit, end in ends
            if fit is best or not (end or fit).collapsed
        )
        return of_family(cells, best.model.family)

    def _at_its_end(self, fit: MixtureFit, best: MixtureFit) -> MixtureFit | None:
        """None if it is not worth the wait."""
        if not self.is_automatic or fit.count == 1 or fit.model is best.model:
            return fit
        if fit.model.family != best.model.family or fit.rows > MANY_ROWS:
            return None
        return self._results.get(run_to_the_end, fit, self._settings.seed)

    def _all_cells(self, best: MixtureFit, with_icl: bool) -> tuple[Cell, ...]:
        available = self._results.available
        ends = ((fit, available(partial(self._at_its_end, fit, best))) for fit in best.compared)
        return tuple(
            replace(self._cell(end or fit, with_icl), is_rough=end is None)
            for fit, end in ends
            if not (end or fit).collapsed
        )

    def _cell(self, fit: MixtureFit, with_icl: bool) -> Cell:
        scored = partial(self._results.get, scored_cell, fit)
        return (self._results.available(scored) if with_icl else None) or Cell.of(fit)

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
        return SavedSearch(fingerprint, self._all_cells(best, True), fit)


def by_count(results: Results, is_extended: bool) -> list[Cell]:
    """The family in use. If extended, each count up to two past the fit's gets its own search."""
    cells = {cell.count: cell for cell in Comparison(results).of_family_in_use()}
    if is_extended:
        model, own = results.fit.model, results.settings.mixture
        count = len(model.gaussians)
        wider = MixtureSettings(
            (1, min(count + 2, MOST_COMPONENTS)),
            family=replace(model.family, scales=()),
            seed=own.seed,
            noise=bool(model.noise),
            standardised=own.standardised or own.family is None,
        )
        page = replace(results.page, settings=replace(results.settings, mixture=wider))
        others = Comparison(Results(page, results.scheduler)).of_family_in_use()
        cells |= {cell.count: cell for cell in others if cell.count != count}
    return [cells[count] for count in sorted(cells)]


def with_its_search(results: Results) -> Page:
    """The page as it is to be saved. `results` should start no slow work."""
    page = results.page
    if not page.has_rows or not (page.settings.kind.finds_components or page.search):
        return page
    outcome = attempt(Comparison(results, page.settings.mixture.family is not None).finished)
    return page if outcome.is_pending else replace(page, search=outcome.value)
