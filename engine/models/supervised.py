"""Estimates from sufficient statistics: what the normal and the classifiers share."""

from collections.abc import Sequence

import numpy as np

from ..jobs import job
from ..messages import InputError, Notes, counted, listed, quoted
from ..stats.arrays import Floats
from ..stats.gaussians import Gaussians
from .columns import informative
from .kind import Kind
from .model import Fit, Model
from .settings import FitOptions
from .shrinkage import full_covariances
from .sufficient_stats import SufficientStats


@job("Fitting", lambda stats, *_: stats.fitting_size)
def fit_stats(stats: SufficientStats, kind: Kind, options: FitOptions) -> Fit:
    model, notes = kind.estimate(stats, options)
    return Fit(model, int(kind.rows_used(stats).sum()), stats.log_likelihood(model), notes)


def full_covariance_model(
    stats: SufficientStats, kind: Kind, options: FitOptions
) -> tuple[Model, Notes]:
    require_rows(stats, kind)
    kept, notes = informative(stats.numeric, stats.complete, full=True)
    features = tuple(stats.numeric[position] for position in kept)
    if not features:
        raise nothing_varies(stats)
    moments = stats.complete.marginal(kept)
    shrinkage = options.shrinkage if "shrinkage" in kind.options else 0
    covariances, mended = full_covariances(
        moments, kind.family.shared, options.divisor, shrinkage, stats.classes, features
    )
    priors = class_priors(options, stats.classes, moments.counts) if kind.classifies else np.ones(1)
    gaussians = Gaussians(priors, moments.means, covariances)
    model = Model(kind, stats.classes, features, gaussians, kind.family)
    return model, gaps_note(stats) + notes + mended


def gaps_note(stats: SufficientStats) -> Notes:
    left_out = stats.rows.sum() - stats.complete.counts.sum()
    if not left_out:
        return ()
    return (f"{counted(left_out, 'row')} with a missing number left out of the fit.",)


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
    for index in np.flatnonzero(kind.rows_used(stats) == 0):
        who = f"Class {quoted(stats.classes[index])}" if len(stats.classes) > 1 else "The table"
        if not stats.rows[index]:
            raise InputError(f"{who} has no rows yet.")
        sparsest = stats.numeric[int(stats.by_column.counts[:, index].argmin())]
        raise InputError(
            f"{who} has no row with all its numbers; {quoted(sparsest.name)} lacks the most. "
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
