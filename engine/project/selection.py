"""A page's stepwise selection: its candidates, adopting it, and giving it up."""

from collections.abc import Iterable
from dataclasses import replace

from ..analysis.stepwise import Path, stepwise
from ..data.roles import Feature
from ..messages import InputError, counted, listed
from ..models.settings import Selection
from ..models.sufficient_stats import class_stats
from ..models.supervised import require_rows
from . import edits
from .page import Fitted, Page
from .results import Results


def in_force(page: Page) -> Selection | None:
    """The page's selection, as its columns now stand.

    A selected column that the user has since taken out is no candidate; nor is one put in by hand.
    """
    settings, selection, table = page.settings, page.settings.selection, page.table
    if selection is None or table is None or page.is_imported:
        return None
    used = {feature.name: feature for feature in settings.columns}
    chosen = tuple(name for name in selection.chosen if name in used)
    passed_over = {feature.name for feature in selection.candidates} - {*selection.chosen}
    is_undone = not chosen or (passed_over and passed_over <= used.keys())
    if is_undone or selection.label != settings.class_label:
        return None
    names = (passed_over - used.keys() - {settings.rows.counts}).union(chosen)
    candidates = (used.get(f.name, f) for f in selection.candidates if f.name in names)
    return replace(
        selection, candidates=tuple(f for f in candidates if f.name in table), chosen=chosen
    )


def added_by_hand(page: Page, selection: Selection) -> tuple[Feature, ...]:
    return tuple(f for f in page.settings.columns if f.name not in selection.chosen)


def candidates(page: Page) -> tuple[Feature, ...]:
    """The columns that the page would have with no selection."""
    if (selection := in_force(page)) is None or page.table is None:
        return page.settings.columns
    known = {f.name: f for f in selection.candidates + page.settings.columns}
    return tuple(known[name] for name in page.table.names if name in known)


def on_columns(results: Results, columns: Iterable[Feature]) -> Results:
    """The page's rows, read with other columns."""
    settings = replace(results.settings, columns=tuple(columns))
    return Results(replace(results.page, settings=settings, state=Fitted()), results.scheduler)


def path(results: Results) -> Path:
    kind = results.settings.kind
    if not kind.classifies:
        raise InputError(f"Stepwise selection is for classifiers, and {kind.title} is not one.")
    stats = results.get(class_stats, on_columns(results, candidates(results.page)).data_for(kind))
    require_rows(stats, kind)
    return results.get(stepwise, stats, kind)


def adopted(page: Page, found: Path) -> Page:
    if not found.chosen:
        raise InputError("No column tells the classes apart well enough to be selected.")
    settings, offered = page.settings, candidates(page)
    selection = Selection(settings.kind, settings.label or "", offered, found.chosen)
    fewer = edits.with_columns(page, tuple(f for f in offered if f.name in found.chosen))
    return edits.with_settings(fewer, selection=selection)


def given_up(page: Page) -> Page:
    """The candidates come back: to keep the columns and forget their origin would flatter them."""
    return edits.with_settings(edits.with_columns(page, candidates(page)), selection=None)


def selected(page: Page) -> Page:
    """Select and adopt at once, with a note of what was kept."""
    found = path(Results(page))
    among = counted(len(page.settings.columns), "column")
    note = f"Stepwise selection kept {len(found.chosen):,} of {among}: {listed(found.chosen)}."
    return replace(adopted(page, found), notes=(*page.notes, note))
