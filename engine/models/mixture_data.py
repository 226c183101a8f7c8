"""The rows and columns that a mixture is fitted to."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from .. import progress
from ..data.dataset import Answers, Dataset
from ..data.roles import Feature
from ..data.words import Messages
from ..jobs import job
from ..messages import InputError, Notes, counted, listed
from ..stats.arrays import Flags, Floats
from ..stats.families import VVI
from ..stats.family import Family, Shape
from ..stats.gaussians import Gaussians, is_positive_definite
from ..stats.low_rank import require_dense
from ..stats.moments import Moments
from .answers import MixedGaussians, is_answered, with_phi
from .columns import CELL_ROUNDING, informative
from .discrete import LevelProbabilities
from .e_step import noise_priors
from .em import EMProblem
from .kind import Kind
from .locks import Lock, LockedValues
from .model import Model
from .noise import Noise, wild_cells
from .settings import MOST_COMPONENTS
from .sufficient_stats import SufficientStats, pooled_stats
from .supervised import gaps_note, nothing_varies
from .whitened import MANY_COLUMNS, WhitenedData

# The units that a family is fitted in. "any" is for one that they make no difference to.
Units = Literal["any", "own", "standard"]


def units_for(family: Family, standardised: bool) -> Units:
    return "standard" if standardised else "own" if family.depends_on_units else "any"


@dataclass(frozen=True, eq=False)
class MixtureData:
    """The rows and columns of a mixture, ready for EM."""

    kind: Kind  # Of the models that are fitted to them.
    rows: Dataset  # Only a start may use their labels.
    whitened: WhitenedData
    distinct_rows: int  # Exact up to MOST_COMPONENTS.
    notes: Notes
    is_standardised: bool = False
    noise: Noise | None = None
    classes: tuple[str, ...] = ()  # The components' names, if labelled rows are held to them.
    smoothing: float = 0.0

    @property
    def numeric(self) -> tuple[Feature, ...]:
        return self.rows.numeric

    def problem(self, components: int, family: Family, locks: tuple[Lock, ...] = ()) -> EMProblem:
        if components > self.distinct_rows:
            raise InputError(
                f"{counted(components, 'component')} cannot be fitted to "
                f"{counted(self.distinct_rows, 'distinct row')}. Choose fewer components."
            )
        if components > MOST_COMPONENTS and not self.classes:
            raise InputError(f"A mixture can have at most {MOST_COMPONENTS} components.")
        held = LockedValues.of(locks, components, len(self.numeric), family.shared)
        whitened, family = self.whitened, replace(family, scales=()) if self.numeric else VVI
        held = held and held.mapped(whitened.to_unit, whitened.centre)
        return EMProblem(whitened, family, held, self.smoothing)

    def inward(self, model: Model) -> Gaussians:
        """A model's parameters as EM holds them."""
        answers = self.whitened.answers
        own = (*self.numeric, *(answers.features if answers else ()))
        if [(f.name, f.levels) for f in model.features] != [(f.name, f.levels) for f in own]:
            raise InputError("EM cannot start from a model of other columns. Choose another start.")
        inner = self.whitened.inward(model.gaussians)
        if not self.noise:
            inner = replace(
                inner, priors=inner.priors / (1 - (model.noise.prior if model.noise else 0))
            )
        return with_phi(inner, np.hstack([c.phi for c in model.discrete])) if answers else inner

    def outward(self, inner: Gaussians, family: Family) -> Model:
        """The model that EM's parameters stand for, with its components in their order."""
        whitened, own = self.whitened, self.whitened.outward(inner)
        numbered = tuple(f"Component {number}" for number in range(1, len(inner) + 1))
        discrete: tuple[LevelProbabilities, ...] = ()
        if whitened.answers and isinstance(inner, MixedGaussians):
            discrete = whitened.answers.probabilities(inner.phi)
        return Model(
            self.kind,
            self.classes or numbered,
            self.numeric,
            Gaussians(own.priors, own.means, own.covariances),
            family.standardised(np.diag(whitened.from_unit)) if self.is_standardised else family,
            discrete,
            noise=self.noise
            and replace(self.noise, prior=min(float(noise_priors(inner)), 1 - 1e-15)),
        )


def fitted_rows(data: Dataset) -> Flags:
    """Those that a mixture rests on: the ones with a number or an answer."""
    if not data.discrete:
        return data.usable
    has_cell = np.any([~np.isnan(data.x).all(axis=0), *map(is_answered, data.answers)], axis=0)
    return np.asarray(has_cell if data.counts is None else has_cell & (data.counts > 0))


@job(
    "Preparing the rows",
    lambda data, *_: 40 * (len(data.x) + len(data.discrete)) * (len(data) + 200),
)
def prepare(
    data: Dataset, shape: Shape, kind: Kind, units: Units = "any", noise: bool | None = False
) -> MixtureData:
    """With `noise` as None, there is noise only if some rows are wild."""
    require_dense(len(data.x), "EM")
    data, notes = _with_categories_only(data) if kind.finds_components else (data, ())
    wild = np.zeros(len(data), bool)
    wild[list(wild_cells(data)) if noise is not False else []] = True
    used = np.flatnonzero(fitted_rows(data))
    rows = data if len(used) == len(data) else data.rows(used)
    if rows.counts is not None and (rows.counts == 1).all():  # They only marked the rows to use.
        rows = replace(rows, counts=None)
    stats = pooled_stats(data.rows(np.flatnonzero(~wild)) if wild.any() else data)
    if not len(rows) or not (len(rows.x) or rows.discrete):
        raise nothing_varies(stats)
    tame = rows.x[:, ~wild[used]] if wild.any() else rows.x
    steps, values = np.reshape([_step_and_values(column) for column in tame], (-1, 2)).T
    kept, left_out = informative(stats, shape == "full" or units == "standard", steps)
    if units == "standard":
        kept, nearly_constant = _wider_than_their_steps(stats, tame, kept, steps)
        left_out += nearly_constant
    if not kept and not rows.discrete:
        raise nothing_varies(stats)
    rows, whole, size = rows.columns(kept), stats.complete.marginal(kept), stats.observed[0]
    whole = whole.dense
    if stats.parts:  # Only a centre and a scale are needed.
        apart = stats.by_column[kept, 0]
        variances = np.diag(apart.scatter[:, 0, 0] / apart.counts)
        whole = Moments(np.ones(1), apart.means.T, variances[None])
    if shape == "full" and (size <= len(kept) or not is_positive_definite(whole.scatter[0])):
        raise InputError(
            f"{counted(size, 'row')} cannot give a full covariance of "
            f"{counted(len(kept), 'column')}. Add rows, or choose a diagonal covariance."
        )
    most = int(values[kept].max(initial=0))
    distinct = most if most > MOST_COMPONENTS else _count_distinct(rows)
    by: dict[Units, Shape] = {"any": shape, "own": "spherical", "standard": "diagonal"}
    whitened = WhitenedData.of(rows, whole, steps[kept], by[units] if kept else "diagonal")
    whitened, box = replace(whitened, shape=shape), None
    if kept and (noise or wild.any()):
        low, high = (tuple(end.reduce(rows.x, axis=1).tolist()) for end in (np.fmin, np.fmax))
        box = Noise(0.0, low, high)
        whitened = whitened.with_noise(box.log_widths, wild[used])
    notes += (() if rows.discrete else gaps_note(stats)) + left_out
    notes += ("There is no noise component, as it needs a column of numbers.",) * bool(
        noise and not kept
    )
    is_standardised = units == "standard"
    return MixtureData(kind, rows, whitened, distinct, notes, is_standardised, box)


def _wider_than_their_steps(
    stats: SufficientStats, x: Floats, kept: list[int], steps: Floats
) -> tuple[list[int], Notes]:
    """A column that is itself thinner than its rounding would make every mixture collapse.

    So would one that is little wider, and has one value in nine rows of ten. Among many columns
    any such column is left out, since each would gain a component for its few other rows.
    """
    alone = stats.by_column[kept, 0]
    widths = alone.scatter[:, 0, 0] / alone.counts / (steps[kept] ** 2 / 12)
    is_thin = widths < 1
    for place in np.flatnonzero((widths < 10) | (len(kept) > MANY_COLUMNS)):
        low, high = np.nanquantile(x[kept[place]], [0.05, 0.95])
        is_thin[place] |= low == high
    if is_thin.all() or not is_thin.any():
        return kept, ()
    names = listed(stats.numeric[column].name for column in compress(kept, is_thin))
    return list(compress(kept, ~is_thin)), (f"Left out for being nearly constant: {names}.",)


def _with_categories_only(data: Dataset) -> tuple[Dataset, Notes]:
    """Of the discrete columns, a mixture takes those that are not text and that vary."""

    def unusable(feature: Feature, answers: Answers) -> str:
        if isinstance(answers, Messages):
            return "Left out, as a mixture takes no free text"
        given = answers[(answers >= 0) & (data.in_one_class == 0)]
        return "" if len(given) and np.ptp(given) else "Left out for having only one value"

    reasons = dict(zip(data.discrete, map(unusable, data.discrete, data.answers), strict=True))
    notes = tuple(
        f"{reason}: {listed(feature.name for feature in reasons if reasons[feature] == reason)}."
        for reason in dict.fromkeys(filter(None, reasons.values()))
    )
    keep = [not reason for reason in reasons.values()]
    discrete, answers = tuple(compress(data.discrete, keep)), tuple(compress(data.answers, keep))
    return replace(data, discrete=discrete, answers=answers), notes


def _step_and_values(column: Floats) -> tuple[float, int]:
    """The smallest gap between distinct values, and how many values there are."""
    progress.report()
    ordered = np.sort(column)
    ordered = ordered[: max(np.searchsorted(ordered, np.nan), 1)]
    gaps = np.diff(ordered)
    # 0.1 + 0.2 and 0.3 are one value; their gap would make a coarse column look fine.
    real = gaps > CELL_ROUNDING * max(abs(ordered[0]), abs(ordered[-1]))
    step = gaps.min(where=real, initial=ordered[-1] - ordered[0])
    return float(step), int(np.count_nonzero(real)) + 1


def _count_distinct(rows: Dataset) -> int:
    """Stops counting once there are more than any mixture needs."""
    if any(feature.kind == "text" for feature in rows.discrete):
        return len(rows)
    groups, kinds = np.zeros(len(rows), np.intp), np.zeros(1, np.intp)
    for column in (*rows.x, *map(np.asarray, rows.answers)):
        codes = np.searchsorted(np.unique(column), column)
        kinds, groups = np.unique(groups * (codes.max() + 1) + codes, return_inverse=True)
        if len(kinds) > MOST_COMPONENTS:
            break
    return len(kinds)
