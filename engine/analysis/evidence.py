"""What each feature of a naive Bayes model says about the classes, and about one case."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.dataset import Dataset
from ..data.table import Table
from ..data.words import Messages, words_of
from ..messages import InputError, counted, listed, quoted
from ..models.discrete import LevelCounts, LevelProbabilities, answers_for
from ..models.model import Model
from ..sheets import Cell, Sheet, formatted
from ..stats.arrays import Floats, Ints, log, ratio
from ..stats.bayes import to_posteriors

Place = tuple[int, int]  # A column of `Model.discrete`, and one of its levels or words.
MOST_WORKED = 60


@dataclass(frozen=True, eq=False)
class Clue:
    """What one cell or word of a case says about each class."""

    title: str
    log_probabilities: Floats  # Per class.
    place: Place | None = None


@dataclass(frozen=True, eq=False)
class Case:
    """One row that naive Bayes is tried on, with all its evidence."""

    clues: tuple[Clue, ...]
    others: Floats  # Per class, the log chance of all that is not a number.
    posteriors: Floats
    remarks: tuple[str, ...]
    vetoed: bool  # Every class is ruled out.
    answers: dict[Place, bool]  # For each bar that the case speaks of, whether it has the feature.


@dataclass(frozen=True, eq=False)
class Waterfall:
    """The log odds of one class against another, built up from the prior."""

    classes: tuple[int, int]  # In a merged cluster, its likeliest component stands for it.
    titles: list[str]
    changes: Floats
    totals: Floats  # NaN from where both classes have been ruled out.


def waterfall(model: Model, case: Case, most: int) -> Waterfall:
    """The strongest clues by name and the rest as one, for the two likeliest classes."""
    if len(model.names) < 2:
        raise InputError("Evidence needs two classes to choose between.")
    first, *others = np.argsort(-case.posteriors, kind="stable").tolist()
    second = next(other for other in others if model.classes[other] != model.classes[first])
    rival, favoured = sorted([first, second])
    logs = np.array([log(model.gaussians.priors), *(clue.log_probabilities for clue in case.clues)])
    with np.errstate(invalid="ignore"):
        changes = logs[:, favoured] - logs[:, rival]
        order = 1 + np.argsort(-np.nan_to_num(np.abs(changes[1:]), nan=np.inf), kind="stable")
        named = order if len(order) <= most else order[: most - 1]
        titles = ["Prior", *(case.clues[index - 1].title for index in named)]
        steps = changes[np.append(0, named)]
        if len(rest := order[len(named) :]):
            titles.append(counted(len(rest), "other"))
            steps = np.append(steps, changes[rest].sum())
        vetoes_last = np.argsort(~np.isfinite(steps) & (np.arange(len(steps)) > 0), kind="stable")
        titles, steps = [titles[index] for index in vetoes_last], steps[vetoes_last]
        return Waterfall((favoured, rival), titles, steps, np.cumsum(steps))


def bar_title(model: Model, place: Place) -> str:
    feature = model.discrete[place[0]].feature
    level = feature.levels[place[1]]
    lone_text = feature.kind == "text" and len(model.discrete) == 1
    return level if lone_text else f"{feature.title}: {level}"


def ranked_bars(model: Model, search: str = "") -> Ints:
    """Places, (bars, 2), by how much knowing each one tells about the class."""
    found, merits = [np.empty((0, 2), np.intp)], [np.empty(0)]
    wanted, priors = search.strip().casefold(), model.gaussians.priors
    for column, probabilities in enumerate(model.discrete):
        feature = probabilities.feature
        levels = np.arange(feature.kind == "yes/no", len(feature.levels))
        if wanted and (feature.kind == "text" or wanted not in feature.title.casefold()):
            levels = levels[[wanted in feature.levels[level].casefold() for level in levels]]
        phi = probabilities.phi[:, levels]
        found.append(np.column_stack([np.full(len(levels), column), levels]))
        merits.append(_entropy(priors @ phi) - priors @ _entropy(phi))
    return np.concatenate(found)[np.argsort(-np.concatenate(merits), kind="stable")]


def _entropy(phi: Floats) -> Floats:
    return -(
        phi * np.log(np.maximum(phi, 1e-300)) + (1 - phi) * np.log(np.maximum(1 - phi, 1e-300))
    )


def with_chance(model: Model, place: Place, index: int, value: float) -> Model:
    """Set one class's φ. The other levels of a category share what is left in proportion."""
    column, level = place
    probabilities = model.discrete[column]
    phi = probabilities.phi.copy()
    if probabilities.feature.kind != "text":
        others = np.arange(phi.shape[1]) != level
        if not others.any():
            return model
        rest = phi[index, others] if phi[index, others].any() else np.ones(others.sum())
        phi[index, others] = (1 - value) * ratio(rest, rest.sum())
    phi[index, level] = value
    discrete = (
        *model.discrete[:column],
        replace(probabilities, phi=phi),
        *model.discrete[column + 1 :],
    )
    return replace(model, discrete=discrete)


def explain(model: Model, row: Dataset, cells: Table) -> Case:
    """`row` and `cells` are one case, encoded and as written."""
    clues, remarks = [], list(row.notes)
    for column, feature in enumerate(model.numeric):
        x, side = row.cells([feature])
        if not np.isnan(x[0, 0]):
            density = model.gaussians.marginal([column]).log_densities(x, side)[:, 0]
            sign = "=><"[0 if side is None else side[0, 0]]
            clues.append(Clue(f"{feature.title} {sign} {formatted(float(x[0, 0]))}", density))
    others = np.zeros(len(model.gaussians))
    ticks: dict[Place, bool] = {}
    for column, probabilities in enumerate(model.discrete):
        answers = answers_for(row, probabilities.feature)
        others = others + probabilities.log_probabilities(answers)[:, 0]
        if not isinstance(answers, Messages):
            levels = answers[answers >= 0].tolist()
        elif answers.present[0]:
            levels = answers.words.indices.tolist()
        else:
            continue
        for level in levels:
            place = column, level
            ticks |= (
                {(column, 1): level == 1}
                if probabilities.feature.kind == "yes/no"
                else {place: True}
            )
            clues.append(Clue(bar_title(model, place), log(probabilities.phi[:, level]), place))
        if isinstance(answers, Messages):
            clues += _absent_words(probabilities, levels)
            known = {probabilities.feature.levels[level] for level in levels}
            message = cells[probabilities.feature.name].text[0]
            if unseen := [word for word in words_of(message) if word not in known]:
                remarks.append(f"Never seen in training, and so ignored: {listed(unseen)}.")
    for index, name in enumerate(model.component_names):
        if vetoes := [clue.title for clue in clues if np.isneginf(clue.log_probabilities[index])]:
            remarks.append(
                f"{quoted(name)} is vetoed by {listed(vetoes, 3)}: its chance there is 0."
            )
    scores = log(model.gaussians.priors) + sum(clue.log_probabilities for clue in clues)
    vetoed = bool(np.isneginf(scores).all())
    if vetoed:
        advice = " Raise the smoothing." * ("smoothing" in model.kind.options)
        remarks.insert(0, f"Every class is vetoed, so there is no posterior.{advice}")
    posteriors = model.gaussians.priors if vetoed else to_posteriors(scores[:, None])[:, 0]
    return Case(tuple(clues), others, posteriors, tuple(remarks), vetoed, ticks)


def _absent_words(probabilities: LevelProbabilities, present: list[int]) -> list[Clue]:
    """All in one, but for those whose absence alone rules a class out."""
    absent = np.ones(probabilities.phi.shape[1], bool)
    absent[present] = False
    certain = absent & (probabilities.phi == 1).any(axis=0)
    clues = [
        Clue(f"no {probabilities.feature.levels[level]}", log(1 - probabilities.phi[:, level]))
        for level in np.flatnonzero(certain)
    ]
    rest = absent & ~certain
    return [
        *clues,
        Clue(counted(rest.sum(), "absent word"), log(1 - probabilities.phi[:, rest]).sum(axis=1)),
    ]


def probabilities_sheet(
    model: Model,
    places: list[Place],
    counts: tuple[LevelCounts, ...],
    alpha: float | None,
    remarks: tuple[str, ...],
) -> Sheet:
    """Each φ, with any counts that it was fitted to. Latent classes have no `alpha`."""
    places, by_name = places[:MOST_WORKED], {own.feature.name: own for own in counts}
    rows: list[list[Cell]] = []
    for column, level in places:
        probabilities = model.discrete[column]
        feature = probabilities.feature
        row: list[Cell] = [bar_title(model, (column, level))]
        own = by_name.get(feature.name)
        at = own.feature.levels.index(feature.levels[level]) if own else 0
        for index, phi in enumerate(probabilities.phi[:, level].tolist()):
            if own:
                hits, total = (_written(n) for n in (own.hits[index, at], own.totals[index]))
                values = len(feature.levels) if feature.kind == "category" else 2
                row.append(
                    f"{hits} / {total}"
                    if alpha is None
                    else f"({hits} + {alpha:g}) / ({total} + {values} × {alpha:g})"
                )
            row.append(phi)
        rows.append(row)
    parts = ("Counts in", "φ") if counts else ("φ",)
    header = ["Feature", *(f"{part} {name}" for name in model.component_names for part in parts)]
    rule = "φ = (count + α) / (cells + values × α)."
    if alpha is None:
        rule = "φ = (sum of Q where the answer is this) / (sum of Q where there is an answer)."
    return Sheet("The chances φ", header, rows, " ".join((rule,) * bool(counts) + remarks))


def _written(count: float) -> str:
    return f"{count:.2f}".removesuffix(".00")
