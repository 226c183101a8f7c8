"""Estimates from sufficient statistics: what the normal and the classifiers share."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ..jobs import job
from ..messages import InputError, Notes, counted, listed, quoted
from ..stats.arrays import Floats
from ..stats.family import Family
from ..stats.gaussians import Gaussians
from ..stats.low_rank import compact, require_dense
from ..stats.moments import Moments
from .columns import informative
from .completion import completed, completed_apart
from .kind import Kind
from .model import Fit, Model
from .settings import FitOptions
from .shrinkage import full_covariances
from .sufficient_stats import SufficientStats

# The divisor, the priors and shrinkage come after EM, so trying others need not repeat it.
_completed: WeakKeyDictionary[SufficientStats, dict[Family, tuple[Moments, Notes]]]
_completed = WeakKeyDictionary()


@job("Fitting", lambda stats, *_: stats.fitting_size)
def fit_stats(stats: SufficientStats, kind: Kind, options: FitOptions) -> Fit:
    model, notes = kind.estimate(stats, options)
    return Fit(model, round(kind.rows_used(stats).sum()), stats.log_likelihood(model), notes)


def full_covariance_model(
    stats: SufficientStats, kind: Kind, options: FitOptions
) -> tuple[Model, Notes]:
    require_rows(stats, kind)
    moments, kept, notes = fitted_moments(stats, kind.family)
    features = tuple(stats.numeric[position] for position in kept)
    shrinkage = options.shrinkage if "shrinkage" in kind.options else 0
    covariances, mended = full_covariances(
        moments, kind.family.shared, options.divisor, shrinkage, stats.classes, features
    )
    priors = class_priors(options, stats.classes, stats.observed) if kind.classifies else np.ones(1)
    gaussians = Gaussians(priors, moments.means, covariances)
    model = Model(kind, stats.classes, features, gaussians, kind.family)
    return model, notes + mended


@job("Fitting", lambda stats, *_: stats.fitting_size)
def fitted_moments(stats: SufficientStats, family: Family) -> tuple[Moments, list[int], Notes]:
    """The moments that the estimate is made from, and the positions of their columns."""
    kept, notes = informative(stats, full=True)
    if not kept:
        raise nothing_varies(stats)
    moments = stats.complete.marginal(kept)
    if stats.observed.sum() > len(kept) + len(stats.classes):  # The textbook estimate may exist.
        require_dense(len(kept), "With more rows than columns, this model")
        moments = moments.dense
    is_whole = compact(moments.scatter) is None
    notes = gaps_note(stats, is_whole) + notes
    if (rows := stats.incomplete) is None:
        return moments, kept, notes
    known = _completed.setdefault(stats, {})
    if family not in known:
        complete = completed if is_whole else completed_apart
        known[family] = complete(moments, rows.columns(kept), stats.by_column[kept], family)
    moments, steadied = known[family]
    counts = stats.observed  # The same, but free of the E-step's rounding.
    return replace(moments, counts=counts), kept, notes + steadied


def gaps_note(stats: SufficientStats, is_exact: bool = True) -> Notes:
    notes: Notes = ()
    if with_gaps := sum(part.total(np.isnan(part.x.sum(axis=0))) for part in stats.parts):
        notes += (
            f"{counted(with_gaps, 'row')} with a gap used{', by maximum likelihood' * is_exact}.",
        )
    if left_out := stats.rows.sum() - stats.observed.sum():
        notes += (f"{counted(left_out, 'row')} with missing numbers left out of the fit.",)
    return notes


def nothing_varies(stats: SufficientStats) -> InputError:
    names = listed(feature.name for feature in stats.numeric)
    return InputError(
        f"A spread needs at least two different values, and {names} "
        f"{'has' if len(stats.numeric) == 1 else 'have'} fewer. Add a row that differs."
    )


def require_rows(stats: SufficientStats, kind: Kind) -> None:
    if kind.classifies and len(stats.classes) < 2:
        found = f"all are {quoted(stats.classes[0])}" if stats.classes else "none has a label"
        raise InputError(f"{kind.title} needs rows from at least two classes, but {found}.")
    lacks = kind.rows_used(stats) == 0
    if stats.parts and not kind.takes_categories:
        lacks |= (stats.by_column.counts == 0).any(axis=0)
    for index in np.flatnonzero(lacks):
        who = f"Class {quoted(stats.classes[index])}" if len(stats.classes) > 1 else "The table"
        if not stats.rows[index]:
            raise InputError(f"{who} has no rows yet.")
        cells = stats.by_column.counts[:, index]
        sparsest = quoted(stats.numeric[int(cells.argmin())].name)
        lack = f"row with all its numbers; {sparsest} lacks the most"
        raise InputError(
            f"{who} has no {lack if cells.min() else f'value of {sparsest}'}. "
            "Leave that column out, or use naive Bayes, which skips missing cells."
        )


def class_priors(options: FitOptions, classes: Sequence[str], counts: Floats) -> Floats:
    if options.priors == "shares":
        return np.asarray(counts / counts.sum())
    if options.priors == "equal":
        return np.full(len(classes), 1 / len(classes))
    given = dict(options.priors)
    if set(given) != set(classes) or len(given) < len(options.priors):
        named = listed((name for name, _ in options.priors), 20)
        raise InputError(
            f"Priors are given for {named}, but the classes are {listed(classes, 20)}."
        )
    return checked_priors(np.array([given[name] for name in classes]))


def checked_priors(priors: Floats) -> Floats:
    """Allows for priors typed to two places, such as 0.33 three times."""
    total = float(priors.sum())
    if not (priors >= 0).all() or not abs(total - 1) <= 0.011:
        raise InputError(f"Priors must be zero or more and add up to 1; these add up to {total:g}.")
    return priors if abs(total - 1) < 1e-12 else priors / total
