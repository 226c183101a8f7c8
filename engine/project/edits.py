"""Edits of the data source, the settings and the parameters: each gives a new page."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from engine.analysis.projection import AxesChoice
from engine.data.dataset import Dataset
from engine.data.roles import Feature, Transform, guess_kind
from engine.data.table import Table
from engine.messages import InputError
from engine.models.decision import Decision
from engine.models.locks import Lock, Parameter
from engine.models.model import Model
from engine.models.settings import (
    CLASSIFIERS,
    MOST_SMOOTHING,
    Kind,
    MixtureSettings,
    Settings,
    default_settings,
    require_fittable,
)
from engine.models.timeline import Start
from engine.project.page import Layer, Page, Run, View
from engine.stats.family import Family

LABEL = "class"
TABLE_HINT = "Drag a fitted class to see what the fit would lose. Fit restores it."


def from_table(table: Table) -> Page:
    settings, notes = default_settings(table)
    return Page(settings, table, notes=notes, hint=TABLE_HINT)


def blank(columns: tuple[str, ...]) -> Page:
    table = Table.of("My points", {name: [] for name in (*columns, LABEL)})
    settings = Settings("lda", LABEL, tuple(Feature(name, "number") for name in columns))
    hint = "Click to add points, or type them in the Rows tab."
    return Page(settings, table, unlocked=True, view=View(tab="Rows"), hint=hint)


def from_model(model: Model, decision: Decision, label: str | None, edited: bool) -> Page:
    count = len(model.names)
    mixture = (
        MixtureSettings((count, count), model.family)
        if model.kind == "mixture"
        else MixtureSettings()
    )
    columns = tuple(replace(feature, levels=()) for feature in model.features)
    settings = Settings(model.kind, label, columns, mixture=mixture)
    loaded = Page(settings, parameters=model, imported="edited" if edited else "fitted")
    return with_decision(loaded, decision)


def applied(page: Page, table: Table) -> Page:
    """A table seen through a page `from_model`, which was not fitted to it."""
    label, names = page.settings.label, [feature.name for feature in page.settings.columns]
    table.require(names)
    usable = label in table and label not in names
    settings = replace(page.settings, label=label if usable else None)
    hint = "This model was made elsewhere. Export the scored rows, or press Fit to refit it here."
    return replace(page, table=table, settings=settings, hint=hint)


def applied_elsewhere(page: Page, model: Model, table: Table) -> Page:
    """The `model` that a page is using, over another table."""
    settings = page.settings
    was_edited = page.imported == "edited" if page.imported else bool(page.parameters)
    scoring = applied(from_model(model, settings.decision, settings.label, was_edited), table)
    return replace(scoring, view=replace(page.view, box=None, tab="Rows"))


def with_test(page: Page, table: Table) -> Page:
    return replace(page, test=table, validation="test")


def with_optimum(page: Page, model: Model | None) -> Page:
    """Show another optimum of the search; None is the fit itself."""
    return replace(refitted(page), parameters=model)


def can_draw_from(model: Model) -> bool:
    return len(model.numeric) in (1, 2) and not model.discrete


def drawn_from(truth: Model, view: View) -> Page:
    if not can_draw_from(truth):
        raise InputError("A sample can be drawn from a model of one or two numeric columns.")
    plain = replace(truth, numeric=tuple(Feature(f.title, "number") for f in truth.numeric))
    return Page(Settings(truth.kind), truth=plain, view=replace(view, columns=(), box=None))


def as_table(sample: Dataset) -> Table:
    """Its last column holds the classes."""
    cells = {f.name: pl.Series(values) for f, values in zip(sample.numeric, sample.x, strict=True)}
    label = LABEL if LABEL not in cells else "true class"
    return Table.of("Kept sample", cells | {label: pl.Series(sample.classes).gather(sample.y)})


def keep_sample(page: Page, sample: Dataset) -> Page:
    table = as_table(sample)
    settings = replace(page.settings, label=table.names[-1], columns=sample.numeric)
    kept = replace(refitted(page), table=table, unlocked=True, settings=settings, hint=TABLE_HINT)
    return with_styles_fixed(kept, sample.classes)


def with_styles_fixed(page: Page, names: tuple[str, ...]) -> Page:
    styles = {style.name: style for style in page.view.styles}
    styles |= {name: page.style(name, index) for index, name in enumerate(names)}
    return with_view(page, styles=tuple(styles.values()))


def with_view(page: Page, **changes: Any) -> Page:
    return replace(page, view=replace(page.view, **changes))


def with_axes(page: Page, axes: AxesChoice, columns: tuple[str, ...]) -> Page:
    return replace(with_view(page, axes=axes, columns=columns), probe=None)


def resampled(page: Page, size: int | None = None, seed: int | None = None) -> Page:
    size, seed = size or page.sample_size, page.sample_seed if seed is None else seed
    return replace(refitted(page), sample_size=size, sample_seed=seed)


def toggle_layer(page: Page, layer: Layer) -> Page:
    return with_view(page, hidden=page.view.hidden ^ {layer})


def refitted(page: Page) -> Page:
    """Give up the user's own parameters, apart from those that are locked."""
    if not page.has_rows:
        return page
    return replace(page, parameters=None, imported=None, run=None)


def fit(page: Page) -> Page:
    """A loaded model is given up only if there can be a fit to take its place."""
    if page.imported:
        require_fittable(page.settings)
    return refitted(page)


def with_settings(page: Page, **changes: Any) -> Page:
    settings = replace(page.settings, **changes)
    return page if settings == page.settings else replace(refitted(page), settings=settings)


def with_options(page: Page, **changes: Any) -> Page:
    return with_settings(page, options=replace(page.settings.options, **changes))


def with_smoothing(page: Page, alpha: float) -> Page:
    if not 0 <= alpha <= MOST_SMOOTHING:
        raise InputError(f"Smoothing is from 0 to {MOST_SMOOTHING:,.0f}.")
    return with_options(page, smoothing=alpha)


def with_mixture(page: Page, **changes: Any) -> Page:
    mixture = replace(page.settings.mixture, **changes)
    is_same_family = replace(mixture, seed=0) == replace(page.settings.mixture, seed=0)
    return with_settings(page, mixture=mixture if is_same_family else _unlocked(mixture))


def _unlocked(mixture: MixtureSettings) -> MixtureSettings:
    """Locks belong to one set of components."""
    return replace(mixture, locks=())


def with_decision(page: Page, decision: Decision) -> Page:
    changes = {"threshold": decision.threshold, "positive": decision.positive}
    return replace(page, settings=replace(page.settings, **changes))  # type: ignore[arg-type]


def with_threshold(page: Page, threshold: float) -> Page:
    return with_decision(page, replace(page.settings.decision, threshold=threshold))


def with_positive(page: Page, names: tuple[str, ...], positive: str) -> Page:
    """The threshold turns round with the class, so that no prediction changes."""
    decision = page.settings.decision
    stays = names[decision.order(names)[1]] == positive
    threshold = decision.threshold if stays else round(1 - decision.threshold, 15)
    return with_decision(page, Decision(threshold, positive))


def with_kind(page: Page, kind: Kind) -> Page:
    if not page.has_rows:
        raise InputError("There is no data to fit another model to. Open a table or draw a sample.")
    if kind == page.settings.kind:
        return page
    both_classify = kind in CLASSIFIERS and page.settings.kind in CLASSIFIERS
    threshold = page.settings.threshold if both_classify else 0.5
    return with_settings(page, kind=kind, threshold=threshold)


def with_columns(page: Page, columns: tuple[Feature, ...]) -> Page:
    if columns == page.settings.columns:
        return page
    fresh = with_settings(page, columns=columns, mixture=_unlocked(page.settings.mixture))
    return replace(fresh, probe=None, pinned=(), notes=())


def with_column(page: Page, name: str, **changes: Any) -> Page:
    """Use a column, in its place in the table, with these changes to how it is read."""
    chosen = {feature.name: feature for feature in page.settings.columns}
    chosen[name] = replace(chosen.get(name, Feature(name)), **changes)
    order = page.table.names if page.table is not None else tuple(chosen)
    if page.settings.label == name:
        page = with_label(page, None)
    return with_columns(page, tuple(chosen[key] for key in order if key in chosen))


def without_column(page: Page, name: str) -> Page:
    return with_columns(page, tuple(f for f in page.settings.columns if f.name != name))


def with_label(page: Page, label: str | None) -> Page:
    if label is not None and any(feature.name == label for feature in page.settings.columns):
        page = without_column(page, label)
    if page.imported or label == page.settings.label:  # There is nothing to refit.
        return replace(page, settings=replace(page.settings, label=label))
    given = not isinstance(page.settings.options.priors, str)
    page = with_options(page, priors="shares") if given else page
    return replace(with_settings(page, label=label, threshold=0.5, positive=None), notes=())


def with_transform(page: Page, transform: Transform | None) -> Page:
    """Of all the chosen columns. Those that are not numbers take no notice."""
    columns = page.settings.columns
    return with_columns(page, tuple(replace(f, transform=transform) for f in columns))


def with_all_columns(page: Page) -> Page:
    """Every column that the current model could use."""
    if (table := page.table) is None:
        return page
    any_kind, chosen = (
        page.settings.kind == "nb",
        {f.name: f for f in page.settings.columns},
    )
    usable = (c for c in table.columns if c.is_numeric or (any_kind and guess_kind(c)))
    names = [column.name for column in usable if column.name != page.settings.label]
    return with_columns(page, tuple(chosen.get(name, Feature(name)) for name in names))


def with_parameters(page: Page, model: Model) -> Page:
    """Set what the handles hold: the truth of drawn data, or else the model itself."""
    if page.is_drawn:
        return replace(page, truth=model, parameters=None, run=None)
    mixture = page.settings.mixture
    locks = mixture.locks if model.kind == "mixture" else ()
    moved = tuple(Lock.on(model.gaussians, lock.component, lock.part) for lock in locks)
    settings = replace(page.settings, mixture=replace(mixture, locks=moved or mixture.locks))
    run = page.run and Run("parameters")
    imported = page.imported and "edited"
    return replace(page, parameters=model, imported=imported, run=run, settings=settings)


def with_truth_family(page: Page, truth: Model, family: Family) -> Page:
    shaped = replace(truth, family=family, gaussians=family.nearest(truth.gaussians))
    return with_parameters(page, shaped)


def with_component_count(page: Page, model: Model, **changes: Any) -> Page:
    """Hold the number of components, and their names, at those of `model`."""
    count = len(model.names)
    named = page.settings.mixture.with_names(model.names, model.numeric)
    mixture = replace(named, components=(count, count), **changes)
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


def start_run(page: Page, start: Start, count: int, current: Model | None) -> Page:
    """Starting in the same way again tries other random rows."""
    mixture = page.settings.mixture
    if mixture.components != (count, count):
        mixture = replace(mixture, components=(count, count), locks=())
    seed = page.run.seed + 1 if page.run else mixture.seed
    return replace(
        page,
        settings=replace(page.settings, mixture=mixture),
        parameters=current if start == "parameters" else None,
        imported=None,
        run=Run(start, seed),
    )


def at_step(page: Page, step: int) -> Page:
    return replace(page, run=page.run and replace(page.run, step=max(step, 0)))


def pin(page: Page, model: Model) -> Page:
    curve = float(model.gaussians.means[0, 0]), float(np.sqrt(model.gaussians.covariances[0, 0, 0]))
    return replace(page, pinned=tuple(dict.fromkeys([*page.pinned, curve]))[-8:])
