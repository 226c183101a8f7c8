"""The model file: parameters as JSON, readable and writable by hand."""

import json
import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from ...data.labels import MOST_CLASSES
from ...data.roles import Feature, Transform
from ...data.table import LARGEST_NUMBER
from ...kinds import KINDS, kind_of
from ...messages import InputError, Notes, listed, quoted, require_among
from ...models.decision import Decision
from ...models.discrete import LevelProbabilities
from ...models.kind import Kind
from ...models.model import Fit, Model
from ...models.noise import NOISE, Noise
from ...models.settings import Settings
from ...models.supervised import checked_priors
from ...stats.arrays import Floats, symmetric
from ...stats.families import BY_CODE, plain_family
from ...stats.family import Divisor, Family, Shape
from ...stats.gaussians import Gaussians, is_positive_definite
from ..atomic import reading, write_text

FORMAT, VERSION = "covary-model", 2
MOST_BYTES = 2**30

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

    @staticmethod
    def of(fit: Fit, settings: Settings, origin: Origin = "fitted") -> "SavedModel":
        divisor = settings.options.divisor if "divisor" in settings.kind.options else "mle"
        figures = _figures(fit) if np.isfinite(fit.log_likelihood) else None
        label = settings.class_label
        return SavedModel(fit.model, settings.decision, origin, figures, divisor, label, fit.notes)


class _Component(msgspec.Struct, forbid_unknown_fields=True):
    """One Gaussian, as stored. The priors of a class's components add up to that of the class."""

    prior: float
    mean: list[float] = msgspec.field(default_factory=list)
    covariance: list[list[float]] = msgspec.field(default_factory=list)
    phi: dict[str, list[float]] = msgspec.field(default_factory=dict)


class _Class(_Component, forbid_unknown_fields=True, kw_only=True):
    """One class, as stored: a component itself, or made of several."""

    name: str | int
    components: list[_Component] = msgspec.field(default_factory=list)
    family: str | None = None  # If it has one of its own.
    scales: tuple[_Scale, ...] = ()


class _Noise(msgspec.Struct, forbid_unknown_fields=True):
    """The uniform component."""

    prior: Annotated[float, msgspec.Meta(ge=0, lt=1)]
    low: tuple[_Number, ...]
    high: tuple[_Number, ...]


class _Discrete(msgspec.Struct, forbid_unknown_fields=True):
    """The values of a column that is not a number."""

    kind: Literal["yes/no", "category", "text"]
    values: tuple[str, ...]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    """The whole file. These names and defaults are the format, and must not change."""

    model: str
    columns: list[str]
    classes: list[_Class]
    transforms: dict[str, Transform] = msgspec.field(default_factory=dict)
    zero_one: dict[str, tuple[str, str]] = msgspec.field(default_factory=dict)
    discrete: dict[str, _Discrete] = msgspec.field(default_factory=dict)
    missing_codes: dict[str, tuple[_Number, ...]] = msgspec.field(default_factory=dict)
    floor: dict[str, _Number] = msgspec.field(default_factory=dict)
    ceiling: dict[str, _Number] = msgspec.field(default_factory=dict)
    measured: dict[str, tuple[_Number, _Number]] = msgspec.field(default_factory=dict)
    limits_as_gaps: tuple[str, ...] = ()
    covariance: Shape | None = None
    shared: bool | None = None  # None is as is usual for the model.
    family: str | None = None  # Says more than those two can, and so goes before them.
    scales: tuple[_Scale, ...] = ()  # The family holds once the columns are divided by these.
    noise: _Noise | None = None
    order: tuple[int, ...] = ()  # The place of each component, if not that of the classes.
    threshold: float = 0.5  # Always the second class's, as the first release reads it.
    positive: str | None = None
    origin: Origin = "fitted"
    divisor: Divisor | None = None
    label: str | None = None
    format: str = FORMAT
    version: int = VERSION
    fit: dict[str, int | float] | None = None
    notes: tuple[str, ...] = ()


def to_json(saved: SavedModel) -> dict[str, Any]:
    model = saved.model
    decision = saved.decision if len(model.names) == 2 else Decision()
    order = np.argsort(model.classes, kind="stable")
    optional = {
        "label": saved.label,
        "divisor": saved.divisor,
        "transforms": {f.name: f.transform for f in model.numeric if f.transform},
        "zero_one": {f.name: f.levels for f in model.numeric if f.levels},
        "missing_codes": {f.name: f.codes for f in model.features if f.codes is not None},
        "floor": {f.name: f.floor for f in model.numeric if f.floor is not None},
        "ceiling": {f.name: f.ceiling for f in model.numeric if f.ceiling is not None},
        "measured": {f.name: f.measured for f in model.numeric if f.measured},
        "limits_as_gaps": [f.name for f in model.numeric if not f.reads_limits],
        "threshold": decision.threshold != 0.5 and decision.turned(model.names).threshold,
        "positive": decision.positive in model.names and decision.positive,
        "discrete": {
            c.feature.name: {"kind": c.feature.kind, "values": c.feature.levels}
            for c in model.discrete
        },
        "noise": model.noise and vars(model.noise),
        "order": (np.diff(order) < 0).any() and order.tolist(),
        "fit": saved.figures,
        "notes": saved.notes,
    }
    return {
        "format": FORMAT,
        "version": _lowest_version(model),
        "model": model.kind.key,
        "origin": saved.origin,
        "columns": model.columns,
        "covariance": model.family.shape,
        "shared": model.family.shared,
        **(_stored_family(model.family) if _needs_its_code(model) else {}),
        "classes": [_stored_class(model, index) for index in range(len(model.names))],
    } | {key: value for key, value in optional.items() if value}


def _needs_its_code(model: Model) -> bool:
    return not model.family.is_plain or bool(model.family.scales)


def _stored_family(family: Family) -> dict[str, Any]:
    return {"family": family.code} | ({"scales": family.scales} if family.scales else {})


def _stored_class(model: Model, index: int) -> dict[str, Any]:
    def component(place: int) -> dict[str, Any]:
        own = model.gaussians[place]
        entry = {
            "prior": float(own.priors),
            "mean": own.means.tolist(),
            "covariance": own.covariances.tolist(),
        }
        phi = {column.feature.name: column.phi[place].tolist() for column in model.discrete}
        return entry | ({"phi": phi} if phi else {})

    parts = [*map(component, np.flatnonzero(model.classes == index).tolist())]
    entry = {"name": model.names[index], "prior": float(model.priors[index])}
    family = _stored_family(model.families[index]) if model.families else {}
    return entry | family | (parts[0] if len(parts) == 1 else {"components": parts})


def _lowest_version(model: Model) -> int:
    """Version 1 passed over keys that it did not know, and so would misread these models."""
    hides_cells = any(
        f.codes or f.floor is not None or f.ceiling is not None for f in model.numeric
    )
    is_latent = model.discrete and model.kind.finds_components
    is_new = model.owners is not None or model.noise or is_latent or _needs_its_code(model)
    return 2 if hides_cells or is_new else 1


def _figures(fit: Fit) -> dict[str, float]:
    return {
        "rows": fit.rows,
        "log_likelihood": fit.log_likelihood,
        "parameters": fit.model.parameter_count,
        "bic": fit.bic,
    }


def write_model(path: Path, saved: SavedModel) -> None:
    text = json.dumps(to_json(saved), indent=2, ensure_ascii=False, allow_nan=False)
    write_text(path, text + "\n")


def read_model(path: Path) -> SavedModel:
    with reading(path.name):
        if path.stat().st_size > MOST_BYTES:
            raise InputError("It is larger than the limit of 1 GB.")
        return from_json(parse_json(path.read_bytes(), FORMAT, VERSION))


def parse_json(content: bytes, expected: str, newest: int) -> dict[str, Any]:
    """Check that this is the `expected` format, in a version that can be read."""
    what = expected.replace("covary-", "Covary ")
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not a {what} file, or is damaged: {error}.") from error
    if not isinstance(parsed, dict) or parsed.get("format") != expected:
        raise InputError(f'It is not a {what} file: it lacks "format": "{expected}".')
    if not isinstance(version := parsed.get("version"), int) or version < 1:
        raise InputError('It lacks a "version" number.')
    if version > newest:
        raise InputError(
            f"It has format version {version}, from a newer Covary. Update to open it."
        )
    return parsed


def from_json(content: dict[str, Any]) -> SavedModel:
    try:
        file = msgspec.convert(content, _File)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{error}.{_suggestion(str(error))}") from error
    if (kind := KINDS.get(file.model)) is None:
        raise InputError(f"Its model is {quoted(file.model)}, which is none of {listed(KINDS)}.")
    names = tuple(str(entry.name) for entry in file.classes)
    for what, found in (("class", names), ("column", file.columns)):
        if not found or len(set(found)) < len(found) or not all(found):
            raise InputError(f"It needs at least one {what}, and each with a name of its own.")
    if len(names) > MOST_CLASSES:
        raise InputError(f"It has more than the limit of {MOST_CLASSES} classes.")
    parts = _components(file)
    of_numbers = {*file.transforms, *file.zero_one, *file.floor, *file.ceiling, *file.measured}
    if unknown := {*of_numbers, *file.discrete, *file.missing_codes, *file.limits_as_gaps} - set(
        file.columns
    ):
        raise InputError(f'{listed(sorted(unknown))} is described, but is not among the "columns".')
    decision = Decision(file.threshold, file.positive).turned(names)
    decision.check(names)
    if unknown := {name for _, entry in parts for name in entry.phi} - set(file.discrete):
        raise InputError(f'{listed(sorted(unknown))} has a "phi", but is not under "discrete".')
    if unknown := of_numbers & set(file.discrete):
        raise InputError(f'{listed(sorted(unknown))} is described as a number, but is "discrete".')
    numeric = tuple(
        Feature(
            name,
            "number",
            file.transforms.get(name),
            file.zero_one.get(name, ()),
            file.missing_codes.get(name),
            file.floor.get(name),
            file.ceiling.get(name),
            file.measured.get(name),
            name not in file.limits_as_gaps,
        )
        for name in file.columns
        if name not in file.discrete
    )
    means, covariances = zip(
        *(_gaussian(names[owner], entry, len(numeric)) for owner, entry in parts), strict=True
    )
    noise = _noise(file, kind, len(numeric))
    priors = checked_priors(np.array([*(e.prior for _, e in parts), noise.prior if noise else 0]))
    gaussians = Gaussians(priors[:-1], np.array(means), np.array(covariances))
    described = [(names[owner], entry) for owner, entry in parts]
    discrete = tuple(_probabilities(name, file, described) for name in file.discrete)
    has_owners = len(parts) > len(names) or any(entry.family for entry in file.classes)
    model = Model(
        kind,
        names,
        numeric,
        gaussians,
        _family(file, kind, gaussians),
        discrete,
        tuple(owner for owner, _ in parts) if has_owners else None,
        noise=noise and replace(noise, prior=float(priors[-1])),
    )
    if any(entry.family for entry in file.classes):
        families = (
            _named_family(entry, gaussians[model.classes == index])
            for index, entry in enumerate(file.classes)
        )
        model = replace(model, families=tuple(families))
    if not (kind.finds_components or discrete or _is_of_its_kind(model)):
        model = replace(model, kind=kind_of(model))
    return SavedModel(model, decision, file.origin, file.fit, file.divisor, file.label, file.notes)


def _components(file: _File) -> list[tuple[int, _Component]]:
    """Each with the place of its class."""
    parts: list[tuple[int, _Component]] = []
    for index, entry in enumerate(file.classes):
        own = entry.components or [entry]
        is_both = entry.components and (entry.mean or entry.covariance or entry.phi)
        if is_both or not abs(sum(part.prior for part in own) - entry.prior) <= 0.011:
            raise InputError(
                f"Class {quoted(str(entry.name))} needs either its own numbers, or components "
                "whose priors add up to its own."
            )
        parts += [(index, part) for part in own]
    if file.order and sorted(file.order) != list(range(len(parts))):
        raise InputError('Its "order" should number each component once, from 0.')
    return [parts[place] for place in np.argsort(file.order)] if file.order else parts


def _noise(file: _File, kind: Kind, size: int) -> Noise | None:
    if (noise := file.noise) is None:
        return None
    is_box = len(noise.low) == len(noise.high) == size and np.less(noise.low, noise.high).all()
    if not (is_box and kind.finds_components):
        raise InputError('Only a mixture has "noise", with a "low" below a "high" for each number.')
    if any(entry.name == NOISE for entry in file.classes):
        raise InputError(f'With "noise", no class can be called {quoted(NOISE)}.')
    return Noise(noise.prior, noise.low, noise.high)


def _is_of_its_kind(model: Model) -> bool:
    """Drawn classes keep their kind's name when they are given another family, or more classes."""
    kind = model.kind
    if model.owners is not None:
        return kind is kind_of(model)
    return len(model.names) == 1 if kind.has_one_class else kind.family.admits(model.gaussians)


def _suggestion(problem: str) -> str:
    keys = [key for part in (_File, _Class, _Discrete, _Noise) for key in part.__struct_fields__]
    unknown = re.search(r"unknown field `(.*?)`", problem)
    close = get_close_matches(unknown[1], keys, 1) if unknown else []
    return f' Did you mean "{close[0]}"?' if close else ""


def _gaussian(name: str, entry: _Component, size: int) -> tuple[Floats, Floats]:
    who = f"Class {quoted(name)}"
    if len(entry.mean) != size or [len(row) for row in entry.covariance] != [size] * size:
        raise InputError(f"{who} needs a mean of length {size} and a {size} × {size} covariance.")
    mean, covariance = np.array(entry.mean), np.reshape(entry.covariance, (size, size))
    if not ((np.abs(mean) <= 1e101).all() and (np.abs(covariance) <= 1e203).all()):
        raise InputError(f"{who} has a number that is not finite, or is too large.")
    if not np.allclose(covariance, covariance.T, rtol=1e-6, atol=0):
        raise InputError(f"{who} has a covariance that is not symmetric.")
    if size and not (is_positive_definite(covariance, 0) and np.diag(covariance).min() > 1e-203):
        raise InputError(
            f"{who} has an impossible covariance: variances must be above zero, and the "
            "correlations between −1 and 1 and consistent with each other."
        )
    return mean, symmetric(covariance)


def _probabilities(
    name: str, file: _File, parts: list[tuple[str, _Component]]
) -> LevelProbabilities:
    about = file.discrete[name]
    values = about.values
    if len(set(values)) < len(values) or (about.kind == "yes/no" and len(values) != 2):
        raise InputError(f"{quoted(name)} has repeated values, or is yes/no without two of them.")
    for owner, entry in parts:
        phi = np.array(entry.phi.get(name, [np.nan]))
        adds_up = about.kind == "text" or not values or abs(phi.sum() - 1) <= 0.011
        if len(phi) != len(values) or not ((phi >= 0) & (phi <= 1)).all() or not adds_up:
            raise InputError(
                f"Class {quoted(owner)} needs a probability from 0 to 1 for each value "
                f"of {quoted(name)}{'' if about.kind == 'text' else ', adding up to 1'}."
            )
    return LevelProbabilities(
        Feature(name, about.kind, None, values, file.missing_codes.get(name)),
        np.array([entry.phi[name] for _, entry in parts]),
    )


def _family(file: _File, kind: Kind, gaussians: Gaussians) -> Family:
    """The stated family, or else the kind's usual one. The numbers must have it."""
    family = kind.family
    if file.covariance or file.shared:
        shared = family.shared if file.shared is None else file.shared
        family = plain_family(file.covariance or "full", shared)
    is_latent = kind.finds_components and all(d.kind != "text" for d in file.discrete.values())
    is_naive = kind.takes_categories and kind.classifies and gaussians.is_diagonal
    if file.discrete and not (is_latent or is_naive):
        raise InputError(
            'Only naive Bayes, with a diagonal covariance, has "discrete" columns; a mixture has '
            "them too, but for text."
        )
    if file.family:
        return _named_family(file, gaussians)
    if gaussians.dimension and not family.admits(gaussians):
        raise InputError(
            f"Its covariances should be {str(family).lower()} in this {kind.title} model, but are "
            'not. Mend them, or say what they are in "covariance" and "shared".'
        )
    return family


def _named_family(stated: _File | _Class, gaussians: Gaussians) -> Family:
    require_among("family", code := stated.family or "VVV", list(BY_CODE))
    if len(stated.scales) not in (0, gaussians.dimension):
        raise InputError('It needs one of its "scales" for each column of numbers.')
    family = replace(BY_CODE[code], scales=stated.scales)
    if gaussians.dimension and not family.admits(gaussians):
        raise InputError(
            f"Its covariances should be of the family {family.named}, but are not. Mend them, or "
            'say what they are in "family".'
        )
    return family
