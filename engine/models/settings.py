"""The choices that decide a fit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Literal, get_args

from ..data.roles import Feature
from ..data.row_choice import RowChoice
from ..messages import InputError, require_among, require_between
from ..stats.family import Divisor, Family
from .decision import Decision
from .kind import Kind
from .locks import Lock
from .model import Model
from .names import ComponentNames

Priors = Literal["shares", "equal"] | tuple[tuple[str, float], ...]

Unlabelled = Literal["use", "ignore"]

MOST_COMPONENTS = 50
ANY_COMPONENTS = (1, MOST_COMPONENTS)  # A range with this top ends where BIC stops improving.
MOST_SMOOTHING = 1e9


@dataclass(frozen=True)
class FitOptions:
    """How a classifier, or the normal, turns its sums into parameters."""

    divisor: Divisor = "mle"
    priors: Priors = "shares"
    smoothing: float = 1.0
    shrinkage: float = 0.0  # For QDA: 0 is plain, 1 is LDA, and 2 one diagonal covariance.
    unlabelled: Unlabelled = "ignore"

    def __post_init__(self) -> None:
        require_among("divisor", self.divisor, get_args(Divisor))
        require_among("choice for unlabelled rows", self.unlabelled, get_args(Unlabelled))
        require_between("Smoothing", self.smoothing, 0, MOST_SMOOTHING)
        require_between("Shrinkage", self.shrinkage, 0, 2)
        if isinstance(self.priors, tuple):
            for _, prior in self.priors:
                require_between("A prior", prior, 0, 1)
        else:
            require_among("rule for priors", self.priors, ("shares", "equal"))


@dataclass(frozen=True)
class MixtureSettings:
    """How a mixture is searched for."""

    components: tuple[int, int] | None = None  # Lowest and highest; BIC chooses between them.
    family: Family | None = None  # None is Automatic.
    seed: int = 0
    locks: tuple[Lock, ...] = ()
    named: tuple[ComponentNames, ...] = ()
    noise: bool | None = None  # With None, only Automatic adds it, and only for wild rows.
    standardised: bool = False  # The family is fitted as Automatic fits it, not in own units.

    def __post_init__(self) -> None:
        if self.components is not None:
            _require_range(self.components)
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"A seed is a whole number from 0 up, not {self.seed!r}.")

    def names_for(self, model: Model, columns: Sequence[Feature]) -> tuple[str, ...] | None:
        return next((n.for_refit(model) for n in self.named if n.is_for(model, columns)), None)

    def with_names(self, model: Model, columns: Sequence[Feature]) -> "MixtureSettings":
        """Remember the names that this model's components have."""
        others = (n for n in self.named if not n.is_for(model, columns))
        return replace(self, named=(*others, ComponentNames.of(model, columns)))

    def held_at(self, model: Model) -> "MixtureSettings":
        """With nothing left for BIC to choose: the count, family and noise are this model's."""
        count, is_automatic = len(model.gaussians), self.family is None
        return replace(
            self,
            components=(count, count),
            family=model.family,
            noise=bool(model.noise) or self.noise,
            standardised=self.standardised or is_automatic,
        )


@dataclass(frozen=True)
class Selection:
    """Where columns that were selected stepwise came from, so that validation can repeat it."""

    kind: Kind  # Whose test chose them.
    label: str
    candidates: tuple[Feature, ...]
    chosen: tuple[str, ...]


@dataclass(frozen=True)
class Settings:
    """Which model is fitted to which columns, and how."""

    kind: Kind
    label: str | None = None
    columns: tuple[Feature, ...] = ()
    options: FitOptions = FitOptions()
    mixture: MixtureSettings = MixtureSettings()
    decision: Decision = Decision()
    rows: RowChoice = RowChoice()
    within_classes: MixtureSettings = MixtureSettings()  # For a classifier of mixtures.
    selection: Selection | None = None
    tuned_shrinkage: float | None = None  # What cross-validation chose, if it was asked to.

    @property
    def is_tuned(self) -> bool:
        """Whether the shrinkage in use was chosen from the data."""
        return self.tuned_shrinkage == self.options.shrinkage

    @property
    def class_label(self) -> str | None:
        """The label, if the model is fitted to it."""
        return self.label if self.kind.classifies else None

    @property
    def searching(self) -> MixtureSettings:
        """Those that this kind of model searches by."""
        return self.within_classes if self.kind.classifies else self.mixture


def parse_components(text: str) -> tuple[int, int]:
    """A number, or a range such as "1-9"."""
    match = re.fullmatch(r"([0-9]{1,3})(?:\s*[-–]\s*([0-9]{1,3}))?", text.strip())
    return _require_range(match and (int(match[1]), int(match[2] or match[1])))


def _require_range(components: object) -> tuple[int, int]:
    match components:
        case tuple([Integral() as low, Integral() as high]) if (
            1 <= int(low) <= int(high) <= MOST_COMPONENTS
        ):
            return int(low), int(high)
    raise InputError(f"Components are a number or a range, from 1 to {MOST_COMPONENTS}.")


def require_fittable(settings: Settings) -> None:
    if settings.kind.classifies and settings.label is None:
        raise InputError(
            f"{settings.kind.title} needs a label: choose the column that holds the classes."
        )
    if not settings.columns:
        wanted = "column" if settings.kind.takes_categories else "column of numbers"
        raise InputError(f"There is no {wanted} to model.")
