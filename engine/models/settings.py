"""The choices that decide a fit, and their defaults for a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from engine.data.dataset import MOST_NUMBER_COLUMNS, require_few_columns
from engine.data.identifiers import identifies_rows
from engine.data.labels import guess_label
from engine.data.roles import Feature, guess_kind
from engine.data.table import Table
from engine.messages import InputError, Notes, listed, quoted
from engine.models.decision import Decision
from engine.models.locks import Lock
from engine.stats.family import Divisor, Family

Kind = Literal["normal", "lda", "qda", "nb", "mixture"]
Priors = Literal["shares", "equal"] | tuple[tuple[str, float], ...]

TITLES: dict[Kind, str] = {
    "normal": "Normal",
    "lda": "LDA",
    "qda": "QDA",
    "nb": "Naive Bayes",
    "mixture": "Mixture",
}
CLASSIFIERS: dict[Kind, Family] = {
    "lda": Family("full", shared=True),
    "qda": Family("full"),
    "nb": Family("diagonal"),
}
DEFAULT_COMPONENTS = (1, 9)
MOST_COMPONENTS = 50
MOST_SMOOTHING = 1e9


@dataclass(frozen=True)
class FitOptions:
    """How a classifier, or the normal, turns its sums into parameters."""

    divisor: Divisor = "mle"
    priors: Priors = "shares"
    smoothing: float = 1.0
    shrinkage: float = 0.0  # For QDA: 0 is plain, 1 is LDA, and 2 one diagonal covariance.


@dataclass(frozen=True)
class ComponentNames:
    """The user's names for one mixture's components. Another mixture has other components."""

    names: tuple[str, ...]
    family: Family
    columns: tuple[str, ...]  # Their titles, in the model.

    def is_for(self, count: int, family: Family, columns: Sequence[Feature]) -> bool:
        titles = tuple(feature.title for feature in columns)
        return (len(self.names), self.family, self.columns) == (count, family, titles)


@dataclass(frozen=True)
class MixtureSettings:
    components: tuple[int, int] | None = None  # Lowest and highest; BIC chooses between them.
    family: Family = Family()
    seed: int = 0
    locks: tuple[Lock, ...] = ()
    named: tuple[ComponentNames, ...] = ()

    def names_for(self, count: int, columns: Sequence[Feature]) -> tuple[str, ...] | None:
        return next((n.names for n in self.named if n.is_for(count, self.family, columns)), None)

    def with_names(self, names: tuple[str, ...], columns: Sequence[Feature]) -> "MixtureSettings":
        others = (n for n in self.named if not n.is_for(len(names), self.family, columns))
        new = ComponentNames(names, self.family, tuple(feature.title for feature in columns))
        return replace(self, named=(*others, new))


@dataclass(frozen=True)
class Settings:
    kind: Kind = "qda"
    label: str | None = None
    columns: tuple[Feature, ...] = ()
    options: FitOptions = FitOptions()
    mixture: MixtureSettings = MixtureSettings()
    threshold: float = 0.5
    positive: str | None = None

    @property
    def decision(self) -> Decision:
        return Decision(self.threshold, self.positive)

    @property
    def class_label(self) -> str | None:
        """The label, if the model is fitted to it."""
        return self.label if self.kind in CLASSIFIERS else None


def default_settings(
    table: Table,
    kind: Kind | None = None,
    label: str | None = None,
    columns: Sequence[str] | None = None,
) -> tuple[Settings, Notes]:
    """Fill in whatever was not given, and say what was guessed."""
    notes = []
    table.require([*([label] if label else []), *(columns or ())])
    if label is None and (label := guess_label(table, columns or ())) is not None:
        use = "and is left out of the fit" if kind in ("normal", "mixture") else "of each row"
        notes.append(f"{quoted(label)} is taken as the class label {use}.")
    if columns is None:
        scores = [name for name in table.score_columns if name != label]
        if scores:
            notes.append(f"Left out, as Covary's own scores: {listed(scores)}.")
        others = [c for c in table.columns if c.name != label and c.name not in scores]
        if kind and len(others) > 2 * MOST_NUMBER_COLUMNS:  # Before a slow look at each column.
            few_values = kind == "nb" and guess_kind(others[len(others) // 2]) != "number"
            require_few_columns(0 if few_values else sum(column.is_numeric for column in others))
        if ids := dict.fromkeys(c.name for c in others if identifies_rows(table, c)):
            notes.append(f"Left out, as it only numbers or dates the rows: {listed(ids)}.")
        others = [column for column in others if column.name not in ids]
        columns = [column.name for column in others if column.is_numeric]
        if kind == "nb" or (kind is None and label and not columns):
            kind, columns = "nb", [column.name for column in others if guess_kind(column)]
        used = set(columns)
        if unused := [column.name for column in others if column.name not in used]:
            reason = "are empty or name the rows" if kind == "nb" else "are not numeric"
            notes.append(f"Columns that {reason} are not used: {listed(unused)}.")
    elif label is not None and label in columns:
        raise InputError(f"{quoted(label)} cannot be both the label and a column to model.")
    features = tuple(Feature(name) for name in dict.fromkeys(columns))
    settings = Settings(label=label, columns=features)
    return replace(settings, kind=kind or ("qda" if label else "mixture")), tuple(notes)


def guess_model(table: Table, settings: Settings) -> Kind:
    """The model that suits a label and columns that the user picked."""
    if settings.label is None:
        return "mixture"
    numeric = all(f.kind in (None, "number") and table[f.name].is_numeric for f in settings.columns)
    return "qda" if numeric else "nb"


def parse_components(text: str) -> tuple[int, int]:
    """A number, or a range such as "1-9"."""
    match = re.fullmatch(r"([0-9]{1,3})(?:\s*[-–]\s*([0-9]{1,3}))?", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= MOST_COMPONENTS:
        raise InputError(f"Components are a number or a range, from 1 to {MOST_COMPONENTS}.")
    return int(match[1]), int(match[2] or match[1])


def require_fittable(settings: Settings) -> None:
    if settings.kind in CLASSIFIERS and settings.label is None:
        raise InputError(
            f"{TITLES[settings.kind]} needs a label: choose the column that holds the classes."
        )
    if not settings.columns:
        wanted = "column" if settings.kind == "nb" else "column of numbers"
        raise InputError(f"There is no {wanted} to model.")
