"""The normal, LDA, QDA and naive Bayes, each estimated from a tally."""

from collections.abc import Sequence

import numpy as np

from engine.messages import InputError, Notes, counted, listed, quoted
from engine.models.columns import informative, varying
from engine.models.model import Fit, Model
from engine.models.settings import CLASSIFIERS, TITLES, Estimator, Kind
from engine.models.shrinkage import full_covariances, separate_variances
from engine.models.tally import Tally
from engine.stats.arrays import Floats
from engine.stats.gaussians import Gaussians
from engine.stats.structure import Structure


def fit_tally(tally: Tally, kind: Kind, estimator: Estimator) -> Fit:
    model, notes = estimate_model(tally, kind, estimator)
    return Fit(model, int(tally.used(kind).sum()), tally.log_likelihood(model), notes)


def estimate_model(tally: Tally, kind: Kind, estimator: Estimator) -> tuple[Model, Notes]:
    if kind != "normal" and len(tally.classes) < 2:
        found = f"all are {quoted(tally.classes[0])}" if tally.classes else "none has a label"
        raise InputError(f"{TITLES[kind]} needs rows from at least two classes, but {found}.")
    if kind == "nb":
        return _naive_bayes(tally, estimator)
    moments = tally.complete
    _require_rows(tally, moments.counts)
    kept, notes = informative(tally.numeric, moments, full=True)
    features = tuple(tally.numeric[position] for position in kept)
    if not features:
        raise nothing_varies(tally)
    notes = gaps_note(tally) + notes
    moments = moments.marginal(kept)
    structure = CLASSIFIERS.get(kind, Structure())
    shrinkage = estimator.shrinkage if kind == "qda" else 0
    covariances, mended = full_covariances(
        moments, structure.shared, estimator.divisor, shrinkage, tally.classes, features
    )
    priors = np.ones(1) if kind == "normal" else _priors(estimator, tally.classes, moments.counts)
    gaussians = Gaussians(priors, moments.means, covariances)
    return Model(kind, tally.classes, features, gaussians, structure), notes + mended


def _naive_bayes(tally: Tally, estimator: Estimator) -> tuple[Model, Notes]:
    _require_rows(tally, tally.rows)
    kept, notes = varying(tally.numeric, tally.by_column)
    features = tuple(tally.numeric[position] for position in kept)
    if not features and not tally.counts:
        raise nothing_varies(tally)
    means, variances, mended = separate_variances(
        tally.by_column[kept], estimator.divisor, tally.classes, features
    )
    priors = _priors(estimator, tally.classes, tally.rows)
    gaussians = Gaussians(priors, means, variances[..., None] * np.eye(len(features)))
    discrete = tuple(counts.seen().smoothed(estimator.smoothing) for counts in tally.counts)
    return Model(
        "nb", tally.classes, features, gaussians, CLASSIFIERS["nb"], discrete
    ), notes + mended


def gaps_note(tally: Tally) -> Notes:
    left_out = tally.rows.sum() - tally.complete.counts.sum()
    if not left_out:
        return ()
    return (f"{counted(left_out, 'row')} with a missing number left out of the fit.",)


def nothing_varies(tally: Tally) -> InputError:
    names = listed(feature.name for feature in tally.numeric)
    return InputError(
        f"A spread needs at least two different values, and {names} "
        f"{'has' if len(tally.numeric) == 1 else 'have'} fewer. Add a row that differs."
    )


def _require_rows(tally: Tally, usable: Floats) -> None:
    for index in np.flatnonzero(usable == 0):
        who = f"Class {quoted(tally.classes[index])}" if len(tally.classes) > 1 else "The table"
        if not tally.rows[index]:
            raise InputError(f"{who} has no rows yet.")
        sparsest = tally.numeric[int(tally.by_column.counts[:, index].argmin())]
        raise InputError(
            f"{who} has no row with all its numbers; {quoted(sparsest.name)} lacks the most. "
            "Leave that column out, or use naive Bayes, which skips missing cells."
        )


def _priors(estimator: Estimator, classes: Sequence[str], counts: Floats) -> Floats:
    if estimator.priors == "shares":
        return np.asarray(counts / counts.sum())
    if estimator.priors == "equal":
        return np.full(len(classes), 1 / len(classes))
    given = dict(estimator.priors)
    if set(given) != set(classes) or len(given) < len(estimator.priors):
        named = listed((name for name, _ in estimator.priors), 20)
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
