"""Which axes a page is drawn on."""

from dataclasses import replace

import numpy as np

from ..analysis.best_axes import best_axes, best_pair
from ..analysis.projection import Projection, onto_axes, onto_columns, onto_principal
from ..data.roles import Feature
from ..messages import InputError
from ..models.model import Model
from .page import Imported
from .results import Results

PRINCIPAL_ROWS = 5_000  # Enough to settle two axes.


def derived_axes(results: Results) -> Projection | None:
    """Those that the view asks for, or None if only columns will do. They need the fit."""
    page = results.page
    if page.view.axes == "principal" and page.table is not None and not page.is_imported:
        return principal_axes(results)
    model, rows = _reference(results)
    if len(model.numeric) < 2:
        return results.get(onto_columns, model.numeric) if model.numeric else None
    if page.view.axes != "best":
        return results.get(onto_axes, model, page.view.axes)
    if len(model.numeric) == 2:
        return results.get(onto_columns, model.numeric)
    principal = (
        results.get(onto_axes, model, "principal") if page.is_imported else principal_axes(results)
    )
    return results.get(best_axes, model, rows, principal)


def principal_axes(results: Results) -> Projection | None:
    """Of the rows alone, so they serve while there is no fit, and hold still as fits arrive."""
    if results.page.table is None:
        return None
    sample = results.thinned(PRINCIPAL_ROWS)
    model = results.available(lambda: results.draggable)
    return results.get(onto_principal, sample, model.numeric if model else sample.numeric)


def column_axes(results: Results, features: tuple[Feature, ...]) -> Projection:
    """The chosen columns, made up to two with the first that the model uses."""
    by_name = {feature.name: feature for feature in features}
    chosen = [by_name[name] for name in results.page.view.columns if name in by_name]
    model = results.available(lambda: results.draggable) if len(features) > 2 else None
    preferred = [by_name[f.name] for f in model.numeric[:2] if f.name in by_name] if model else []
    pair = tuple(dict.fromkeys([*chosen, *preferred, *features[:2]]))[:2]
    return results.get(onto_columns, pair)


def opening_columns(results: Results) -> tuple[str, ...]:
    """The names of the pair to turn to from other axes: the user's own, or else the best."""

    def best() -> Projection:
        if len((model := _reference(results)[0]).numeric) < 2:
            raise InputError("There is no pair of columns.")
        return results.get(best_pair, model)

    view = results.page.view
    if view.axes == "columns" or (view.columns and view.axes != "best"):
        return view.columns
    pair = results.available(best)
    return tuple(feature.name for feature in pair.features) if pair else view.columns


def _reference(results: Results) -> tuple[Model, float]:
    """A model that no drag changes, and its rows: axes must not slide from under the handles."""
    page = results.page
    if isinstance(page.state, Imported):
        return page.state.loaded, np.inf
    if results.conceals:  # The rows must stay where they are when the answers are shown.
        results = Results(page, results.scheduler)
    if (mixture := page.settings.mixture).locks:  # A lock moves with its handle.
        settings = replace(page.settings, mixture=replace(mixture, locks=()))
        results = Results(replace(page, settings=settings), results.scheduler)
    return results.fit.model, max(results.fit.rows, 1)
