"""From a table and settings to a fit, in one go."""

from dataclasses import replace

from engine.data.dataset import Dataset, encode, resolve
from engine.data.table import Table
from engine.models.mixture import candidates, choose, fit_mixture
from engine.models.mixture_data import prepare
from engine.models.model import Fit
from engine.models.settings import (
    CLASSIFIERS,
    DEFAULT_COMPONENTS,
    MixtureSettings,
    Settings,
    require_fittable,
)
from engine.models.sufficient_stats import class_stats, pooled_stats
from engine.models.supervised import fit_stats


def fit_table(table: Table, settings: Settings) -> Fit:
    require_fittable(settings)
    features = resolve(table, settings.columns, any_kind=settings.kind == "nb")
    labelled = settings.kind in CLASSIFIERS
    data = encode(table, features, settings.label if labelled else None)
    if settings.kind == "mixture":
        fit = fit_unlabelled(data, settings.mixture)
    else:
        stats = class_stats(data) if labelled else pooled_stats(data)
        fit = fit_stats(stats, settings.kind, settings.options)
    return replace(fit, notes=data.notes + fit.notes)


def fit_unlabelled(data: Dataset, settings: MixtureSettings) -> Fit:
    rows = prepare(data, settings.family.shape)
    counts = candidates(rows, settings.components or DEFAULT_COMPONENTS)
    return choose([fit_mixture(rows, k, settings.family.shared, settings.seed) for k in counts])
