"""The model file: parameters as JSON, readable and writable by hand."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import msgspec
import numpy as np

from ...data.roles import Transform
from ...data.table import LARGEST_NUMBER
from ...messages import Notes
from ...models.decision import Decision
from ...models.model import Fit, Model
from ...models.settings import Settings
from ...stats.family import Divisor, Shape

FORMAT, VERSION = "covary-model", 3

Origin = Literal["fitted", "edited", "drawn"]
_Number = Annotated[float, msgspec.Meta(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
_Scale = Annotated[float, msgspec.Meta(gt=1e-110, lt=1e110)]


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A model with how it decides and how it was made: all that a model file holds."""

    model: Model
    decision: Decision = Decision()
    origin: Origin = "fitted"
    figures: dict[str, float] | None = None  # Rows, log-likelihood, parameters and BIC.
    divisor: Divisor | None = None
    label: str | None = None
    notes: Notes = ()

    def __post_init__(self) -> None:
        if not self.model.kind.classifies:  # They may be left from the page's last classifier.
            object.__setattr__(self, "decision", replace(self.decision, losses=(), reject=0.0))

    @staticmethod
    def of(fit: Fit, settings: Settings, origin: Origin = "fitted") -> "SavedModel":
        divisor = settings.options.divisor if "divisor" in settings.kind.options else "mle"
        figures = _figures(fit) if np.isfinite(fit.log_likelihood) else None
        label = settings.class_label
        return SavedModel(fit.model, settings.decision, origin, figures, divisor, label, fit.notes)


class StoredComponent(msgspec.Struct, forbid_unknown_fields=True):
    """One Gaussian, as stored. The priors of a class's components add up to that of the class."""

    prior: float
    mean: list[float] = msgspec.field(default_factory=list)
    covariance: list[list[float]] = msgspec.field(default_factory=list)
    phi: dict[str, list[float]] = msgspec.field(default_factory=dict)
    # In place of `covariance`: its lower triangle, or a diagonal and a weight for each factor.
    triangle: list[list[float]] = msgspec.field(default_factory=list)
    diagonal: list[float] = msgspec.field(default_factory=list)
    weights: list[float] = msgspec.field(default_factory=list)


class StoredClass(StoredComponent, forbid_unknown_fields=True, kw_only=True):
    """One class, as stored: a component itself, or made of several."""

    name: str | int
    components: list[StoredComponent] = msgspec.field(default_factory=list)
    family: str | None = None  # If it has one of its own.
    scales: tuple[_Scale, ...] = ()


class StoredNoise(msgspec.Struct, forbid_unknown_fields=True):
    """The uniform component."""

    prior: Annotated[float, msgspec.Meta(ge=0, lt=1)]
    low: tuple[_Number, ...]
    high: tuple[_Number, ...]


class StoredDiscriminant(msgspec.Struct, forbid_unknown_fields=True):
    """A discriminant function's raw coefficients."""

    constant: float
    weights: tuple[float, ...]


class StoredDiscrete(msgspec.Struct, forbid_unknown_fields=True):
    """The values of a column that is not a number."""

    kind: Literal["yes/no", "category", "text"]
    values: tuple[str, ...]


class StoredFile(msgspec.Struct, forbid_unknown_fields=True):
    """The whole file. These names and defaults are the format, and must not change."""

    model: str
    columns: list[str]
    classes: list[StoredClass]
    transforms: dict[str, Transform] = msgspec.field(default_factory=dict)
    zero_one: dict[str, tuple[str, str]] = msgspec.field(default_factory=dict)
    discrete: dict[str, StoredDiscrete] = msgspec.field(default_factory=dict)
    missing_codes: dict[str, tuple[_Number, ...]] = msgspec.field(default_factory=dict)
    floor: dict[str, _Number] = msgspec.field(default_factory=dict)
    ceiling: dict[str, _Number] = msgspec.field(default_factory=dict)
    measured: dict[str, tuple[_Number, _Number]] = msgspec.field(default_factory=dict)
    limits_as_gaps: tuple[str, ...] = ()
    covariance: Shape | None = None
    shared: bool | None = None  # None is as is usual for the model.
    family: str | None = None  # Says more than those two can, and so goes before them.
    scales: tuple[_Scale, ...] = ()  # The family holds once the columns are divided by these.
    factors: list[list[float]] = msgspec.field(default_factory=list)
    noise: StoredNoise | None = None
    discriminants: tuple[StoredDiscriminant, ...] = ()
    order: tuple[int, ...] = ()  # The place of each component, if not that of the classes.
    # Always the second class's, as the first release reads it. None follows the losses.
    threshold: float | None = None
    positive: str | None = None
    losses: dict[str, dict[str, float]] = msgspec.field(default_factory=dict)  # True, predicted.
    reject: float = 0.0
    origin: Origin = "fitted"
    divisor: Divisor | None = None
    label: str | None = None
    format: str = FORMAT
    version: int = VERSION
    fit: dict[str, int | float] | None = None
    notes: tuple[str, ...] = ()


def _figures(fit: Fit) -> dict[str, float]:
    return {
        "rows": fit.rows,
        "log_likelihood": fit.log_likelihood,
        "parameters": fit.model.parameter_count,
        "bic": fit.bic,
    }
