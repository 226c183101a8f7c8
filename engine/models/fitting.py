"""From a table and settings to a fit, in one go."""

from dataclasses import replace

from engine.data.dataset import Dataset, encode, resolve
from engine.data.table import Table
from engine.models.mixture import candidates, choose, fit_mixture
from engine.models.model import Fit
from engine.models.settings import (
    CLASSIFIERS,
    DEFAULT_COMPONENTS,
    MixtureSettings,
    Settings,
    require_fittable,
)
from engine.models.supervised import fit_tally
from engine.models.tally import tally_all, tally_classes
from engine.models.unlabelled import prepare


def fit_table(table: Table, settings: Settings) -> Fit:
    require_fittable(settings)
    features = resolve(table, settings.columns, any_kind=settings.kind == "nb")
    labelled = settings.kind in CLASSIFIERS
    data = encode(table, features, settings.label if labelled else None)
    if settings.kind == "mixture":
        fit = fit_unlabelled(data, settings.mixture)
    else:
        tally = tally_classes(data) if labelled else tally_all(data)
        fit = fit_tally(tally, settings.kind, settings.estimator)
    return replace(fit, notes=data.notes + fit.notes)


def fit_unlabelled(data: Dataset, settings: MixtureSettings) -> Fit:
    rows = prepare(data, settings.structure.shape)
    counts = candidates(rows, settings.components or DEFAULT_COMPONENTS)
    return choose([fit_mixture(rows, k, settings.structure.shared, settings.seed) for k in counts])
