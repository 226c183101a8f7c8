"""The normal, LDA, QDA and naive Bayes, each estimated from a tally."""

from collections.abc import Sequence

import numpy as np

from engine.messages import InputError, Notes, counted, listed, quoted
from engine.models.columns import informative, varying
from engine.models.model import Fit, Model
from engine.models.settings import CLASSIFIERS, TITLES, FitOptions, Kind
from engine.models.shrinkage import full_covariances, separate_variances
from engine.models.sufficient_stats import SufficientStats
from engine.stats.arrays import Floats
from engine.stats.family import Family
from engine.stats.gaussians import Gaussians


def fit_stats(stats: SufficientStats, kind: Kind, options: FitOptions) -> Fit:
    model, notes = estimate_model(stats, kind, options)
    return Fit(model, int(stats.used(kind).sum()), stats.log_likelihood(model), notes)


def estimate_model(stats: SufficientStats, kind: Kind, options: FitOptions) -> tuple[Model, Notes]:
    if kind != "normal" and len(stats.classes) < 2:
        found = f"all are {quoted(stats.classes[0])}" if stats.classes else "none has a label"
        raise InputError(f"{TITLES[kind]} needs rows from at least two classes, but {found}.")
    if kind == "nb":
        return _naive_bayes(stats, options)
    moments = stats.complete
    _require_rows(stats, moments.counts)
    kept, notes = informative(stats.numeric, moments, full=True)
    features = tuple(stats.numeric[position] for position in kept)
    if not features:
        raise nothing_varies(stats)
    notes = gaps_note(stats) + notes
    moments = moments.marginal(kept)
    family = CLASSIFIERS.get(kind, Family())
    shrinkage = options.shrinkage if kind == "qda" else 0
    covariances, mended = full_covariances(
        moments, family.shared, options.divisor, shrinkage, stats.classes, features
    )
    priors = np.ones(1) if kind == "normal" else _priors(options, stats.classes, moments.counts)
    gaussians = Gaussians(priors, moments.means, covariances)
    return Model(kind, stats.classes, features, gaussians, family), notes + mended


def _naive_bayes(stats: SufficientStats, options: FitOptions) -> tuple[Model, Notes]:
    _require_rows(stats, stats.rows)
    kept, notes = varying(stats.numeric, stats.by_column)
    features = tuple(stats.numeric[position] for position in kept)
    if not features and not stats.counts:
        raise nothing_varies(stats)
    means, variances, mended = separate_variances(
        stats.by_column[kept], options.divisor, stats.classes, features
    )
    priors = _priors(options, stats.classes, stats.rows)
    gaussians = Gaussians(priors, means, variances[..., None] * np.eye(len(features)))
    discrete = tuple(counts.seen().smoothed(options.smoothing) for counts in stats.counts)
    return Model(
        "nb", stats.classes, features, gaussians, CLASSIFIERS["nb"], discrete
    ), notes + mended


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


def _require_rows(stats: SufficientStats, usable: Floats) -> None:
    for index in np.flatnonzero(usable == 0):
        who = f"Class {quoted(stats.classes[index])}" if len(stats.classes) > 1 else "The table"
        if not stats.rows[index]:
            raise InputError(f"{who} has no rows yet.")
        sparsest = stats.numeric[int(stats.by_column.counts[:, index].argmin())]
        raise InputError(
            f"{who} has no row with all its numbers; {quoted(sparsest.name)} lacks the most. "
            "Leave that column out, or use naive Bayes, which skips missing cells."
        )


def _priors(options: FitOptions, classes: Sequence[str], counts: Floats) -> Floats:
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
