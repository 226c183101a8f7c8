"""Edits of the data source, the settings and the parameters: each gives a new page."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

from ..analysis.projection import AxesChoice
from ..data.dataset import Dataset
from ..data.labels import label_note
from ..data.numbers import column_end
from ..data.roles import Feature, Transform, guess_kind
from ..data.row_choice import chosen_cells
from ..data.table import Table
from ..jobs import job
from ..kinds.defaults import default_settings, suitable_kind, with_coded_categories
from ..kinds.lda import LDA
from ..messages import InputError
from ..models.decision import Decision
from ..models.kind import Kind
from ..models.locks import Lock, Parameter
from ..models.model import Model
from ..models.settings import MOST_COMPONENTS, MixtureSettings, Settings, require_fittable
from ..models.timeline import Start
from ..stats.families import VVV
from ..stats.family import Family
from .page import DrawnSample, Edited, Fitted, Imported, NoData, Page, Stepping, TableSource
from .view import Layer, OverlayName, View

LABEL = "class"
TABLE_CAPTION = "Drag a fitted class to see what the fit would lose. Fit restores it."
APPLIED_CAPTION = (
    "This model was made elsewhere. Export the scored rows, or press Fit to refit it here."
)


def from_table(table: Table) -> Page:
    settings, notes = default_settings(table)
    settings, coded = with_coded_categories(table, settings)
    return replace(_opened(table, settings), notes=notes + coded)


def with_roles(table: Table, roles: Settings) -> Page:
    """A table with the label and columns that the user chose, and a model that suits those."""
    table.require([feature.name for feature in roles.columns])
    settings = replace(roles, kind=suitable_kind(table, roles.label, roles.columns))
    return _opened(table, settings)


def _opened(table: Table, settings: Settings) -> Page:
    return Page(TableSource(table), settings, view=View(axes="best"), caption=TABLE_CAPTION)


def blank(columns: tuple[str, ...]) -> Page:
    table = Table.of("My points", {name: [] for name in (*columns, LABEL)})
    settings = Settings(LDA, LABEL, tuple(Feature(name, "number") for name in columns))
    caption = "Click to add points, or type them under Rows."
    return Page(TableSource(table, unlocked=True), settings, caption=caption)


def from_model(model: Model, decision: Decision, label: str | None, edited: bool) -> Page:
    mixture = MixtureSettings()
    if model.kind.finds_components and len(model.gaussians) <= MOST_COMPONENTS:
        mixture = replace(mixture.held_at(model), standardised=bool(model.family.scales))
    columns = tuple(
        replace(feature, levels=(), measured=None, heading=None) for feature in model.features
    )
    settings = Settings(model.kind, label, columns, mixture=mixture, decision=decision)
    return Page(NoData(), settings, Imported(model, model, edited), view=View(axes="best"))


def applied(page: Page, source: TableSource) -> Page:
    """A table seen through a page `from_model`, which was not fitted to it."""
    label, names = page.settings.label, [feature.name for feature in page.settings.columns]
    source.table.require(names)
    usable = label in source.table and label not in names
    settings = replace(page.settings, label=label if usable else None)
    return replace(page, source=source, settings=settings, caption=APPLIED_CAPTION)


def applied_elsewhere(page: Page, model: Model, table: Table) -> Page:
    """The `model` that a page is using, over another table."""
    settings, state = page.settings, page.state
    was_edited = state.is_edited if isinstance(state, Imported) else bool(page.parameters)
    alone = from_model(model, settings.decision, settings.label, was_edited)
    return replace(
        applied(alone, TableSource(table)),
        view=replace(page.view, box=None, shown="Rows", slice_row=None),
    )


def with_source(page: Page, **changes: Any) -> Page:
    return replace(page, source=replace(page.source, **changes))


def toggle_rows(page: Page, columns: tuple[str, ...]) -> Page:
    """Unlock the rows, to be edited on these `columns`, or lock them again."""
    return with_view(with_source(page, unlocked=not page.unlocked), columns=columns)


def with_test(page: Page, table: Table) -> Page:
    return with_source(page, test=table, validation="test")


def with_optimum(page: Page, model: Model | None) -> Page:
    """Show another optimum of the search; None is the fit itself."""
    return replace(page, state=Edited(model) if model else Fitted())


def can_draw_from(model: Model) -> bool:
    return len(model.numeric) in (1, 2) and not model.discrete


def drawn_from(truth: Model, view: View) -> Page:
    if not can_draw_from(truth):
        raise InputError("A sample can be drawn from a model of one or two numeric columns.")
    plain = replace(truth, numeric=tuple(Feature(f.title, "number") for f in truth.numeric))
    if truth.families:  # Drawn classes have one family, which the user chooses.
        plain = replace(plain, families=()).with_names([truth.names[i] for i in truth.classes])
    if truth.noise:  # Only the Gaussians are drawn from.
        gaussians = replace(truth.gaussians, priors=truth.gaussians.priors / truth.priors.sum())
        plain = replace(plain, gaussians=gaussians, noise=None)
    settings = Settings(truth.kind, mixture=MixtureSettings(family=VVV))
    return Page(
        DrawnSample(plain), settings, view=replace(view, columns=(), box=None, slice_row=None)
    )


@job("Listing", lambda sample: 10 * sample.x.size)
def as_table(sample: Dataset) -> Table:
    """Its last column holds the classes."""
    cells = {f.name: pl.Series(values) for f, values in zip(sample.numeric, sample.x, strict=True)}
    label = LABEL if LABEL not in cells else "true class"
    return Table.of("Kept sample", cells | {label: pl.Series(sample.classes).gather(sample.y)})


def keep_sample(page: Page, sample: Dataset) -> Page:
    table = as_table(sample)
    settings = replace(page.settings, label=table.names[-1], columns=sample.numeric)
    source = TableSource(table, unlocked=True, truth=page.truth)
    caption = page.caption or TABLE_CAPTION
    kept = replace(page, source=source, settings=settings, state=Fitted(), caption=caption)
    return with_styles_fixed(kept, sample.classes)


def with_styles_fixed(page: Page, names: tuple[str, ...]) -> Page:
    styles = {style.name: style for style in page.view.styles}
    styles |= {name: page.style(name, index) for index, name in enumerate(names)}
    return with_view(page, styles=tuple(styles.values()))


def with_view(page: Page, **changes: Any) -> Page:
    return replace(page, view=replace(page.view, **changes))


def with_axes(page: Page, axes: AxesChoice, columns: tuple[str, ...]) -> Page:
    return replace(with_view(page, axes=axes, columns=columns), probe=None)


def with_slice(page: Page, row: int | None) -> Page:
    """Cut the plane through the row at this place in the table. None shows the marginal."""
    table = page.table
    return with_view(
        page, slice_row=None if row is None or table is None else int(table.row_ids[row])
    )


def resampled(page: Page, **changes: int) -> Page:
    """With another `size` or `seed`; with neither, the next seed."""
    if not isinstance(page.source, DrawnSample):
        return page
    return with_source(refitted(page), **(changes or {"seed": page.source.seed + 1}))


def toggle_layer(page: Page, layer: Layer) -> Page:
    return with_view(page, hidden=page.view.hidden ^ {layer})


def toggle_overlay(page: Page, name: OverlayName) -> Page:
    return with_view(page, overlays=page.view.overlays ^ {name})


def toggle_request(page: Page, name: str) -> Page:
    return with_view(page, requested=page.view.requested ^ {name})


def refitted(page: Page) -> Page:
    """Give up the user's own parameters, apart from those that are locked."""
    return replace(page, state=Fitted()) if page.has_rows else page


def fit(page: Page) -> Page:
    """A loaded model is given up only if there can be a fit to take its place."""
    if page.is_imported:
        require_fittable(page.settings)
    return refitted(page)


def with_settings(page: Page, **changes: Any) -> Page:
    settings = replace(page.settings, **changes)
    return page if settings == page.settings else replace(refitted(page), settings=settings)


def with_options(page: Page, **changes: Any) -> Page:
    return with_settings(page, options=replace(page.settings.options, **changes))


def with_mixture(page: Page, **changes: Any) -> Page:
    mixture = replace(page.settings.mixture, **changes)
    is_same_family = replace(mixture, seed=0) == replace(page.settings.mixture, seed=0)
    return with_settings(page, mixture=mixture if is_same_family else _unlocked(mixture))


def with_searching(page: Page, **changes: Any) -> Page:
    """Change the search of a mixture, or that within each class of a classifier."""
    if not page.settings.kind.classifies:
        return with_mixture(page, **changes)
    return with_settings(page, within_classes=replace(page.settings.within_classes, **changes))


def with_family(page: Page, family: Family | None) -> Page:
    """A family that is named is fitted in the columns' own units. None is Automatic."""
    return with_searching(page, family=family, standardised=False)


def _unlocked(mixture: MixtureSettings) -> MixtureSettings:
    """Locks belong to one set of components."""
    return replace(mixture, locks=())


def with_decision(page: Page, decision: Decision) -> Page:
    return replace(page, settings=replace(page.settings, decision=decision))


def with_threshold(page: Page, threshold: float) -> Page:
    return with_decision(page, page.settings.decision.with_threshold(threshold))


def with_reject(page: Page, level: float) -> Page:
    return with_decision(page, replace(page.settings.decision, reject=level))


def with_positive(page: Page, names: tuple[str, ...], positive: str) -> Page:
    return with_decision(page, page.settings.decision.with_positive(names, positive))


def with_kind(page: Page, kind: Kind) -> Page:
    if not page.has_rows:
        raise InputError("There is no data to fit another model to. Open a table or draw a sample.")
    if kind == page.settings.kind:
        return page
    decision = page.settings.decision
    if kind.finds_components or page.settings.kind.finds_components:
        # A threshold would cut between components too, but a class's name means nothing to them.
        decision = Decision(positive=decision.positive)
    return with_settings(page, kind=kind, decision=decision)


def with_columns(page: Page, columns: tuple[Feature, ...]) -> Page:
    if columns == page.settings.columns:
        return page
    fresh = with_settings(page, columns=columns, mixture=_unlocked(page.settings.mixture))
    notes = tuple(note for note in page.notes if note.startswith(label_note(page.settings.label)))
    return replace(fresh, probe=None, pinned=(), notes=notes)


def with_column(page: Page, name: str, **changes: Any) -> Page:
    """Use a column, in its place in the table, with these changes to how it is read."""
    chosen = {feature.name: feature for feature in page.settings.columns}
    chosen[name] = replace(chosen.get(name, Feature(name)), **changes)
    order = page.table.names if page.table is not None else tuple(chosen)
    if page.settings.label == name:
        page = with_label(page, None)
    if page.settings.rows.counts == name:
        page = with_rows(page, counts=None)
    return with_columns(page, tuple(chosen[key] for key in order if key in chosen))


def without_column(page: Page, name: str) -> Page:
    return with_columns(page, tuple(f for f in page.settings.columns if f.name != name))


def with_label(page: Page, label: str | None) -> Page:
    if label is not None and any(feature.name == label for feature in page.settings.columns):
        page = without_column(page, label)
    if page.is_imported or label == page.settings.label:  # There is nothing to refit.
        return replace(page, settings=replace(page.settings, label=label))
    given = not isinstance(page.settings.options.priors, str)
    page = with_options(page, priors="shares") if given else page
    return replace(with_settings(page, label=label, decision=Decision()), notes=())


def with_rows(page: Page, **changes: Any) -> Page:
    """A loaded model stays, since it was not fitted to these rows."""
    settings = replace(page.settings, rows=replace(page.settings.rows, **changes))
    return replace(page if page.is_imported else refitted(page), settings=settings)


def with_counts(page: Page, name: str | None) -> Page:
    """A column that stops counting the rows is modelled again, as a measurement."""
    if (old := page.settings.rows.counts) not in (None, name):
        page = with_column(page, old or "")
    if name is not None:
        page = without_column(with_label(page, None) if page.settings.label == name else page, name)
    return with_rows(page, counts=name)


def with_censoring(page: Page, name: str, side: Literal["floor", "ceiling"], on: bool) -> Page:
    """Censor the cells at a column's lowest or highest value, or stop doing so."""
    feature = next((f for f in page.settings.columns if f.name == name), Feature(name))
    table = chosen_cells(page.table, page.settings.rows) if on and page.table else None
    end = None if table is None else column_end(table[name], feature, side)
    return with_column(page, name, **{side: end})


def with_transform(page: Page, transform: Transform | None) -> Page:
    """Of all the chosen columns. Those that are not numbers take no notice."""
    columns = page.settings.columns
    if made := page.settings.selection:
        candidates = tuple(replace(f, transform=transform) for f in made.candidates)
        page = with_settings(page, selection=replace(made, candidates=candidates))
    return with_columns(page, tuple(replace(f, transform=transform) for f in columns))


def with_all_columns(page: Page) -> Page:
    """Every column that the current model could use."""
    if (table := page.table) is None:
        return page
    any_kind, chosen = (
        page.settings.kind.takes_categories,
        {f.name: f for f in page.settings.columns},
    )
    usable = (c for c in table.columns if c.is_numeric or (any_kind and guess_kind(c)))
    taken = page.settings.label, page.settings.rows.counts
    names = [column.name for column in usable if column.name not in taken]
    return with_columns(page, tuple(chosen.get(name, Feature(name)) for name in names))


def with_parameters(page: Page, model: Model) -> Page:
    """Set what the handles hold: the truth of drawn data, or else the model itself."""
    if page.is_drawn:
        return with_source(refitted(page), truth=model)
    mixture = page.settings.mixture
    locks = mixture.locks if model.kind.finds_components else ()
    moved = tuple(Lock.on(model.gaussians, lock.component, lock.part) for lock in locks)
    page = replace(
        page,
        settings=replace(page.settings, mixture=replace(mixture, locks=moved or mixture.locks)),
    )
    match page.state:
        case Imported(loaded=loaded):
            model = replace(model, discriminants=())
            return replace(page, state=Imported(model, loaded, is_edited=True))
        case Stepping():
            return replace(page, state=Stepping(model))
    return replace(page, state=Edited(model))


def with_truth_family(page: Page, truth: Model, family: Family) -> Page:
    shaped = replace(truth, family=family, families=(), gaussians=family.nearest(truth.gaussians))
    return with_parameters(page, shaped)


def with_component_count(page: Page, model: Model, **changes: Any) -> Page:
    """Hold the number of components, their family and their names at those of `model`."""
    named = page.settings.mixture.with_names(model, page.settings.columns)
    mixture = replace(named.held_at(model), **changes)
    return replace(page, settings=replace(page.settings, mixture=mixture))


def is_locked(page: Page, model: Model, component: int, part: Parameter) -> bool:
    for_all = part == "covariances" and model.family.shared
    locks = page.settings.mixture.locks
    return any(lock.part == part and (for_all or lock.component == component) for lock in locks)


def toggle_lock(page: Page, model: Model, component: int, part: Parameter) -> Page:
    locks = page.settings.mixture.locks
    if is_locked(page, model, component, part):
        for_all = part == "covariances" and model.family.shared
        locks = tuple(
            k for k in locks if k.part != part or not (for_all or k.component == component)
        )
    else:
        locks += (Lock.on(model.gaussians, component, part),)
    return with_parameters(with_component_count(page, model, locks=locks), model)


def start_run(page: Page, start: Start | Model, count: int, chosen: Model | None = None) -> Page:
    """Starting in the same way again tries other random rows.

    Under Automatic the run keeps the family, units and noise of `start`, or else of `chosen`.
    """
    mixture, like = page.settings.mixture, start if isinstance(start, Model) else chosen
    if like and like.kind.finds_components and mixture.family is None:
        mixture = mixture.held_at(like)
    if mixture.components != (count, count):
        mixture = replace(mixture, components=(count, count), locks=())
    seed = page.stepping.seed + 1 if page.stepping else mixture.seed
    return replace(
        page, settings=replace(page.settings, mixture=mixture), state=Stepping(start, seed)
    )


def at_step(page: Page, step: int) -> Page:
    return replace(page, state=replace(page.stepping, step=max(step, 0))) if page.stepping else page


def pin(page: Page, model: Model) -> Page:
    curve = float(model.gaussians.means[0, 0]), float(np.sqrt(model.gaussians.covariances[0, 0, 0]))
    return replace(page, pinned=tuple(dict.fromkeys([*page.pinned, curve]))[-8:])
