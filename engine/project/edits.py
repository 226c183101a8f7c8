"""Edits of the data source, the settings and the parameters: each gives a new document."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from engine.analysis.projection import Axes
from engine.data.dataset import Dataset
from engine.data.roles import Feature, Transform, guess_kind
from engine.data.table import Table
from engine.messages import InputError
from engine.models.decision import Decision
from engine.models.locks import Lock, Part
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
from engine.project.document import Document, Layer, Run, View
from engine.stats.structure import Structure

LABEL = "class"
TABLE_HINT = "Drag a fitted class to see what the fit would lose. Fit restores it."


def from_table(table: Table) -> Document:
    settings, notes = default_settings(table)
    return Document(settings, table, notes=notes, hint=TABLE_HINT)


def blank(columns: tuple[str, ...]) -> Document:
    table = Table.of("My points", {name: [] for name in (*columns, LABEL)})
    settings = Settings("lda", LABEL, tuple(Feature(name, "number") for name in columns))
    hint = "Click to add points, or type them in the Rows tab."
    return Document(settings, table, unlocked=True, view=View(tab="Rows"), hint=hint)


def from_model(model: Model, decision: Decision, label: str | None, edited: bool) -> Document:
    count = len(model.names)
    mixture = (
        MixtureSettings((count, count), model.structure)
        if model.kind == "mixture"
        else MixtureSettings()
    )
    columns = tuple(replace(feature, levels=()) for feature in model.features)
    settings = Settings(model.kind, label, columns, mixture=mixture)
    loaded = Document(settings, parameters=model, imported="edited" if edited else "fitted")
    return with_decision(loaded, decision)


def applied(document: Document, table: Table) -> Document:
    """A table seen through a document `from_model`, which was not fitted to it."""
    label, names = document.settings.label, [feature.name for feature in document.settings.columns]
    table.require(names)
    usable = label in table and label not in names
    settings = replace(document.settings, label=label if usable else None)
    hint = "This model was made elsewhere. Export the scored rows, or press Fit to refit it here."
    return replace(document, table=table, settings=settings, hint=hint)


def applied_elsewhere(document: Document, model: Model, table: Table) -> Document:
    """The `model` that a document is using, over another table."""
    settings = document.settings
    was_edited = document.imported == "edited" if document.imported else bool(document.parameters)
    scoring = applied(from_model(model, settings.decision, settings.label, was_edited), table)
    return replace(scoring, view=replace(document.view, box=None, tab="Rows"))


def with_test(document: Document, table: Table) -> Document:
    return replace(document, test=table, validation="test")


def with_optimum(document: Document, model: Model | None) -> Document:
    """Show another optimum of the search; None is the fit itself."""
    return replace(refitted(document), parameters=model)


def can_draw_from(model: Model) -> bool:
    return len(model.numeric) in (1, 2) and not model.discrete


def drawn_from(truth: Model, view: View) -> Document:
    if not can_draw_from(truth):
        raise InputError("A sample can be drawn from a model of one or two numeric columns.")
    plain = replace(truth, numeric=tuple(Feature(f.title, "number") for f in truth.numeric))
    return Document(Settings(truth.kind), truth=plain, view=replace(view, columns=(), box=None))


def as_table(sample: Dataset) -> Table:
    """Its last column holds the classes."""
    cells = {f.name: pl.Series(values) for f, values in zip(sample.numeric, sample.x, strict=True)}
    label = LABEL if LABEL not in cells else "true class"
    return Table.of("Kept sample", cells | {label: pl.Series(sample.classes).gather(sample.y)})


def keep_sample(document: Document, sample: Dataset) -> Document:
    table = as_table(sample)
    settings = replace(document.settings, label=table.names[-1], columns=sample.numeric)
    kept = replace(
        refitted(document), table=table, unlocked=True, settings=settings, hint=TABLE_HINT
    )
    return with_styles_fixed(kept, sample.classes)


def with_styles_fixed(document: Document, names: tuple[str, ...]) -> Document:
    styles = {style.name: style for style in document.view.styles}
    styles |= {name: document.style(name, index) for index, name in enumerate(names)}
    return with_view(document, styles=tuple(styles.values()))


def with_view(document: Document, **changes: Any) -> Document:
    return replace(document, view=replace(document.view, **changes))


def with_axes(document: Document, axes: Axes, columns: tuple[str, ...]) -> Document:
    return replace(with_view(document, axes=axes, columns=columns), probe=None)


def resampled(document: Document, size: int | None = None, seed: int | None = None) -> Document:
    size, seed = size or document.sample_size, document.sample_seed if seed is None else seed
    return replace(refitted(document), sample_size=size, sample_seed=seed)


def toggle_layer(document: Document, layer: Layer) -> Document:
    return with_view(document, hidden=document.view.hidden ^ {layer})


def refitted(document: Document) -> Document:
    """Give up the user's own parameters, apart from those that are locked."""
    if not document.has_rows:
        return document
    return replace(document, parameters=None, imported=None, run=None)


def fit(document: Document) -> Document:
    """A loaded model is given up only if there can be a fit to take its place."""
    if document.imported:
        require_fittable(document.settings)
    return refitted(document)


def with_settings(document: Document, **changes: Any) -> Document:
    settings = replace(document.settings, **changes)
    return (
        document
        if settings == document.settings
        else replace(refitted(document), settings=settings)
    )


def with_estimator(document: Document, **changes: Any) -> Document:
    return with_settings(document, estimator=replace(document.settings.estimator, **changes))


def with_smoothing(document: Document, alpha: float) -> Document:
    if not 0 <= alpha <= MOST_SMOOTHING:
        raise InputError(f"Smoothing is from 0 to {MOST_SMOOTHING:,.0f}.")
    return with_estimator(document, smoothing=alpha)


def with_mixture(document: Document, **changes: Any) -> Document:
    mixture = replace(document.settings.mixture, **changes)
    is_same_family = replace(mixture, seed=0) == replace(document.settings.mixture, seed=0)
    return with_settings(document, mixture=mixture if is_same_family else _unlocked(mixture))


def _unlocked(mixture: MixtureSettings) -> MixtureSettings:
    """Locks belong to one set of components."""
    return replace(mixture, locks=())


def with_decision(document: Document, decision: Decision) -> Document:
    changes = {"threshold": decision.threshold, "positive": decision.positive}
    return replace(document, settings=replace(document.settings, **changes))  # type: ignore[arg-type]


def with_threshold(document: Document, threshold: float) -> Document:
    return with_decision(document, replace(document.settings.decision, threshold=threshold))


def with_positive(document: Document, names: tuple[str, ...], positive: str) -> Document:
    """The threshold turns round with the class, so that no prediction changes."""
    decision = document.settings.decision
    stays = names[decision.order(names)[1]] == positive
    threshold = decision.threshold if stays else round(1 - decision.threshold, 15)
    return with_decision(document, Decision(threshold, positive))


def with_kind(document: Document, kind: Kind) -> Document:
    if not document.has_rows:
        raise InputError("There is no data to fit another model to. Open a table or draw a sample.")
    if kind == document.settings.kind:
        return document
    both_classify = kind in CLASSIFIERS and document.settings.kind in CLASSIFIERS
    threshold = document.settings.threshold if both_classify else 0.5
    return with_settings(document, kind=kind, threshold=threshold)


def with_columns(document: Document, columns: tuple[Feature, ...]) -> Document:
    if columns == document.settings.columns:
        return document
    fresh = with_settings(document, columns=columns, mixture=_unlocked(document.settings.mixture))
    return replace(fresh, probe=None, pinned=(), notes=())


def with_column(document: Document, name: str, **changes: Any) -> Document:
    """Use a column, in its place in the table, with these changes to how it is read."""
    chosen = {feature.name: feature for feature in document.settings.columns}
    chosen[name] = replace(chosen.get(name, Feature(name)), **changes)
    order = document.table.names if document.table is not None else tuple(chosen)
    if document.settings.label == name:
        document = with_label(document, None)
    return with_columns(document, tuple(chosen[key] for key in order if key in chosen))


def without_column(document: Document, name: str) -> Document:
    return with_columns(document, tuple(f for f in document.settings.columns if f.name != name))


def with_label(document: Document, label: str | None) -> Document:
    if label is not None and any(feature.name == label for feature in document.settings.columns):
        document = without_column(document, label)
    if document.imported or label == document.settings.label:  # There is nothing to refit.
        return replace(document, settings=replace(document.settings, label=label))
    given = not isinstance(document.settings.estimator.priors, str)
    document = with_estimator(document, priors="shares") if given else document
    return replace(with_settings(document, label=label, threshold=0.5, positive=None), notes=())


def with_transform(document: Document, transform: Transform | None) -> Document:
    """Of all the chosen columns. Those that are not numbers take no notice."""
    columns = document.settings.columns
    return with_columns(document, tuple(replace(f, transform=transform) for f in columns))


def with_all_columns(document: Document) -> Document:
    """Every column that the current model could use."""
    if (table := document.table) is None:
        return document
    any_kind, chosen = (
        document.settings.kind == "nb",
        {f.name: f for f in document.settings.columns},
    )
    usable = (c for c in table.columns if c.is_numeric or (any_kind and guess_kind(c)))
    names = [column.name for column in usable if column.name != document.settings.label]
    return with_columns(document, tuple(chosen.get(name, Feature(name)) for name in names))


def with_parameters(document: Document, model: Model) -> Document:
    """Set what the handles hold: the truth of drawn data, or else the model itself."""
    if document.is_drawn:
        return replace(document, truth=model, parameters=None, run=None)
    mixture = document.settings.mixture
    locks = mixture.locks if model.kind == "mixture" else ()
    moved = tuple(Lock.on(model.gaussians, lock.component, lock.part) for lock in locks)
    settings = replace(document.settings, mixture=replace(mixture, locks=moved or mixture.locks))
    run = document.run and Run("parameters")
    imported = document.imported and "edited"
    return replace(document, parameters=model, imported=imported, run=run, settings=settings)


def with_truth_structure(document: Document, truth: Model, structure: Structure) -> Document:
    shaped = replace(truth, structure=structure, gaussians=structure.nearest(truth.gaussians))
    return with_parameters(document, shaped)


def with_component_count(document: Document, model: Model, **changes: Any) -> Document:
    """Hold the number of components, and their names, at those of `model`."""
    count = len(model.names)
    named = document.settings.mixture.with_names(model.names, model.numeric)
    mixture = replace(named, components=(count, count), **changes)
    return replace(document, settings=replace(document.settings, mixture=mixture))


def is_locked(document: Document, model: Model, component: int, part: Part) -> bool:
    for_all = part == "covariances" and model.structure.shared
    locks = document.settings.mixture.locks
    return any(lock.part == part and (for_all or lock.component == component) for lock in locks)


def toggle_lock(document: Document, model: Model, component: int, part: Part) -> Document:
    locks = document.settings.mixture.locks
    if is_locked(document, model, component, part):
        for_all = part == "covariances" and model.structure.shared
        locks = tuple(
            k for k in locks if k.part != part or not (for_all or k.component == component)
        )
    else:
        locks += (Lock.on(model.gaussians, component, part),)
    return with_parameters(with_component_count(document, model, locks=locks), model)


def start_run(document: Document, start: Start, count: int, current: Model | None) -> Document:
    """Starting in the same way again tries other random rows."""
    mixture = document.settings.mixture
    if mixture.components != (count, count):
        mixture = replace(mixture, components=(count, count), locks=())
    seed = document.run.seed + 1 if document.run else mixture.seed
    return replace(
        document,
        settings=replace(document.settings, mixture=mixture),
        parameters=current if start == "parameters" else None,
        imported=None,
        run=Run(start, seed),
    )


def at_step(document: Document, step: int) -> Document:
    return replace(document, run=document.run and replace(document.run, step=max(step, 0)))


def pin(document: Document, model: Model) -> Document:
    curve = float(model.gaussians.means[0, 0]), float(np.sqrt(model.gaussians.covariances[0, 0, 0]))
    return replace(document, pinned=tuple(dict.fromkeys([*document.pinned, curve]))[-8:])
