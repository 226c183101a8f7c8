"""The few functions that the command line calls, for scripts to call too.

Each raises `InputError`, with a message in plain words, for input that cannot be used.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, Literal, cast, get_args

from .analysis.scoring import Scored, read_for, score
from .data.frequencies import find_count_column
from .data.numbers import column_end
from .data.pairing import matched
from .data.roles import Feature, Transform
from .data.table import Table
from .files import opening
from .files.exports.formats import export_model
from .files.exports.outputs import to_saved
from .files.exports.spreadsheets import write_scored
from .files.reading import tables
from .files.reading.layout import Layout
from .files.stored import model_reading
from .files.stored.model_file import SavedModel
from .files.stored.project_file import read_project
from .kinds import KINDS
from .kinds.defaults import default_settings, with_coded_categories
from .messages import InputError, listed, quoted, require_among
from .models.decision import Decision
from .models.settings import FitOptions, MixtureSettings, Priors, Settings, Unlabelled
from .project.edits import with_decision
from .project.guesses import advice
from .project.page import Page, TableSource
from .project.results import Results
from .project.selection import selected
from .project.view import View
from .stats.families import BY_CODE, plain_family
from .stats.family import Divisor, Family, Shape

__all__ = ["InputError", "Layout", "export", "fit", "load", "predict", "read_table", "save_scored"]

COVARIANCES = ("auto", *get_args(Shape), *BY_CODE)


def read_table(
    path: str | Path, layout: Layout = Layout(), for_model: SavedModel | None = None
) -> Table:
    """A table that is read `for_model` to score keeps every row, so that scores line up."""
    to_score = for_model.model.columns if for_model else ()
    return tables.read_table(Path(path), layout, to_score=to_score).table


def fit(table: Table, model: str, **options: Any) -> SavedModel:
    """The options are those of `set_up`."""
    saved = to_saved(results := Results(set_up(table, model, **options)))
    results.settings.decision.check(saved.model.names)
    return replace(saved, notes=saved.notes + advice(results))


def set_up(
    table: Table,
    model: str,
    *,
    label: str | None = None,
    columns: Sequence[str] | None = None,
    select: Literal["stepwise"] | None = None,
    transform: Transform | None = None,
    missing: Literal["use", "drop"] = "use",
    missing_codes: Sequence[float] | None = None,
    counts: str | Literal[False] | None = None,
    floor: Sequence[str] = (),
    ceiling: Sequence[str] = (),
    categories: Sequence[str] | None = None,
    divisor: Divisor = "mle",
    priors: Priors | Mapping[str, float] = "shares",
    smoothing: float = 1.0,
    shrinkage: float = 0.0,
    components: int | tuple[int, int] | None = None,
    covariance: str = "auto",
    shared: bool = False,
    noise: bool | None = None,
    unlabelled: Unlabelled = "ignore",
    seed: int = 0,
    positive: str | None = None,
    threshold: float | None = None,
    loss: Mapping[tuple[str, str] | str, float] | None = None,
    reject: float = 0.0,
) -> Page:
    """A page with the options of `covary fit`. Where that takes "none", give () or False."""
    require_among("model", model, list(KINDS))
    settings, notes = default_settings(table, KINDS[model], label, columns, counts)
    if counts is None:
        _require_counts_settled(table, settings, columns)
    if absent := {*floor, *ceiling, *(categories or ())} - {f.name for f in settings.columns}:
        raise InputError(f"{listed(sorted(absent))} is not among the columns that are modelled.")

    codes = None if missing_codes is None else tuple(missing_codes)

    def as_chosen(feature: Feature) -> Feature:
        column = table[feature.name]
        feature = feature if codes is None else replace(feature, codes=codes)
        return replace(
            feature,
            kind="category" if feature.name in (categories or ()) else feature.kind,
            floor=column_end(column, feature, "floor") if feature.name in floor else None,
            ceiling=column_end(column, feature, "ceiling") if feature.name in ceiling else None,
        )

    settings = replace(settings, columns=tuple(map(as_chosen, settings.columns)))
    if categories is None and settings.kind.takes_categories and settings.kind.classifies:
        settings, coded = with_coded_categories(table, settings)
        notes += coded
    counts_allowed = (components, components) if isinstance(components, int) else components
    mixture = MixtureSettings(counts_allowed, _family(covariance, shared), seed)
    settings = replace(
        settings,
        columns=tuple(replace(column, transform=transform) for column in settings.columns),
        rows=replace(settings.rows, missing=missing, label_codes=codes),
        options=FitOptions(
            divisor,
            tuple(priors.items()) if isinstance(priors, Mapping) else priors,
            smoothing,
            shrinkage,
            unlabelled,
        ),
        mixture=replace(mixture, noise=noise),
        within_classes=mixture,
        decision=Decision(0.5 if threshold is None else threshold, positive, reject=reject),
    )
    page = Page(TableSource(table), settings, view=View(axes="best"), notes=notes)
    if (loss or reject) and not settings.kind.classifies:
        raise InputError("Losses and rejection need a classifier: lda, qda, nb or mda.")
    if loss and threshold is not None:
        raise InputError("Give losses or a threshold, not both: the losses set the threshold.")
    page = _with_losses(page, loss) if loss else page
    if select is None:
        return page
    require_among("way to select columns", select, ["stepwise"])
    return selected(page)


def _with_losses(page: Page, losses: Mapping[tuple[str, str] | str, float]) -> Page:
    """A mistake is (true, predicted), or "true:predicted". A class's name may hold a colon."""
    decision, names = page.settings.decision, Results(page).data.classes
    for mistake, loss in losses.items():
        pairs = [
            (true, said)
            for true, said in product(names, names)
            if mistake in ((true, said), f"{true}:{said}")
        ]
        if len(pairs) != 1:
            raise InputError(
                f"{quoted(str(mistake))} is not one mistake, as TRUE:PREDICTED. The classes are "
                f"{listed(names)}."
            )
        decision = decision.with_loss(*pairs[0], loss)
    return with_decision(page, decision)


def _family(covariance: str, shared: bool) -> Family | None:
    require_among("covariance", covariance, COVARIANCES)
    if covariance in BY_CODE:
        if shared and not BY_CODE[covariance].shared:
            raise InputError(f"In the family {covariance}, components do not share one covariance.")
        return BY_CODE[covariance]
    if covariance == "auto":
        return plain_family("full", True) if shared else None
    return plain_family(cast(Shape, covariance), shared)


def _require_counts_settled(table: Table, settings: Settings, named: Sequence[str] | None) -> None:
    found = find_count_column(table)
    if found and not found.is_plain and found.name not in (settings.label, *(named or ())):
        raise InputError(
            f"{quoted(found.name)} could be a measurement, or say how many rows are like each. "
            f"Say which, with --counts none or --counts {quoted(found.name)}."
        )


def load(path: str | Path) -> SavedModel:
    """A model file, or the model of the page that was open when a project was saved."""
    if opening.is_project(path := Path(path)):
        return to_saved(Results(read_project(path).page))
    return model_reading.read_model(path)


def predict(saved: SavedModel, table: Table) -> Scored:
    table, notes = matched(table, saved.model.columns)
    data = read_for(saved.model, table)
    scored = score(saved.model, data, saved.decision)
    return replace(scored, notes=notes + data.notes + scored.notes)


def export(saved: SavedModel, path: str | Path) -> None:
    """In the form that the path's suffix names."""
    export_model(Path(path), saved)


def save_scored(saved: SavedModel, table: Table, scored: Scored, path: str | Path) -> None:
    write_scored(Path(path), table, saved.model, scored)
