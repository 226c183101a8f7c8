"""From a file to a model, with a message for whatever is wrong in it."""

import json
import re
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ...data.labels import MOST_CLASSES
from ...data.roles import Feature
from ...kinds import KINDS, kind_of
from ...messages import InputError, listed, quoted, require_among
from ...models.decision import Decision
from ...models.discrete import LevelProbabilities
from ...models.kind import Kind
from ...models.model import Discriminant, Model
from ...models.noise import NOISE, Noise
from ...models.supervised import checked_priors
from ...stats.arrays import Floats, symmetric
from ...stats.families import BY_CODE, plain_family
from ...stats.family import Family
from ...stats.gaussians import Gaussians, is_positive_definite
from ..atomic import reading
from .compact_covariances import from_factors, with_whole_matrices
from .model_file import (
    FORMAT,
    VERSION,
    SavedModel,
    StoredClass,
    StoredComponent,
    StoredDiscrete,
    StoredFile,
    StoredNoise,
)

MOST_BYTES = 2**30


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
        file = msgspec.convert(content, StoredFile)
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
    decision = _decision(file, names, kind)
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
    described = [(names[owner], entry) for owner, entry in parts]
    has_owners = len(parts) > len(names) or any(entry.family for entry in file.classes)
    means = [_mean(name, entry, len(numeric)) for name, entry in described]
    covariances = _covariances(file, described, len(numeric))
    if has_owners or kind.finds_components or file.family:  # EM and its families need them whole.
        covariances = np.asarray(covariances)
    noise = _noise(file, kind, len(numeric))
    priors = checked_priors(np.array([*(e.prior for _, e in parts), noise.prior if noise else 0]))
    gaussians = Gaussians(priors[:-1], np.array(means), covariances)
    discrete = tuple(_probabilities(name, file, described) for name in file.discrete)
    model = Model(
        kind,
        names,
        numeric,
        gaussians,
        _family(file, kind, gaussians),
        discrete,
        tuple(owner for owner, _ in parts) if has_owners else None,
        noise=noise and replace(noise, prior=float(priors[-1])),
        discriminants=_discriminants(file, len(numeric)),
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


def _decision(file: StoredFile, names: tuple[str, ...], kind: Kind) -> Decision:
    decision = Decision(positive=file.positive, reject=file.reject)
    for true, row in file.losses.items():
        for predicted, loss in row.items():
            if true != predicted or loss:  # A whole matrix has zeros on its diagonal.
                decision = decision.with_loss(true, predicted, loss)
    if file.threshold is not None:
        decision = decision.with_threshold(file.threshold).turned(names)
    decision.check(names, kind.classifies)
    return decision


def _discriminants(file: StoredFile, columns: int) -> tuple[Discriminant, ...]:
    for function in file.discriminants:
        numbers = [function.constant, *function.weights]
        if len(function.weights) != columns or not np.isfinite(numbers).all():
            raise InputError(
                'Each of its "discriminants" needs a finite weight for each numeric column. '
                "Delete them if you have changed the model."
            )
    return tuple(Discriminant(one.constant, one.weights) for one in file.discriminants)


def _components(file: StoredFile) -> list[tuple[int, StoredComponent]]:
    """Each with the place of its class."""
    parts: list[tuple[int, StoredComponent]] = []
    for index, entry in enumerate(file.classes):
        own = entry.components or [entry]
        is_both = entry.components and (
            entry.mean or entry.covariance or entry.diagonal or entry.phi
        )
        if is_both or not abs(sum(part.prior for part in own) - entry.prior) <= 0.011:
            raise InputError(
                f"Class {quoted(str(entry.name))} needs either its own numbers, or components "
                "whose priors add up to its own."
            )
        parts += [(index, part) for part in own]
    if file.order and sorted(file.order) != list(range(len(parts))):
        raise InputError('Its "order" should number each component once, from 0.')
    return [parts[place] for place in np.argsort(file.order)] if file.order else parts


def _noise(file: StoredFile, kind: Kind, size: int) -> Noise | None:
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
    keys = [
        key
        for part in (StoredFile, StoredClass, StoredDiscrete, StoredNoise)
        for key in part.__struct_fields__
    ]
    unknown = re.search(r"unknown field `(.*?)`", problem)
    close = get_close_matches(unknown[1], keys, 1) if unknown else []
    return f' Did you mean "{close[0]}"?' if close else ""


def _misshapen(name: str, size: int) -> InputError:
    return InputError(
        f"Class {quoted(name)} needs a mean of length {size} and a {size} × {size} covariance."
    )


def _within(name: str, numbers: Floats, largest: float) -> Floats:
    if not (np.abs(numbers) <= largest).all():
        raise InputError(f"Class {quoted(name)} has a number that is not finite, or is too large.")
    return numbers


def _mean(name: str, entry: StoredComponent, size: int) -> Floats:
    if len(entry.mean) != size:
        raise _misshapen(name, size)
    return _within(name, np.array(entry.mean), 1e101)


def _covariances(file: StoredFile, parts: list[tuple[str, StoredComponent]], size: int) -> Floats:
    if size and (file.factors or any(entry.diagonal or entry.weights for _, entry in parts)):
        return from_factors(parts, file.factors, size)
    matrices = with_whole_matrices([entry for _, entry in parts], size)
    checked: dict[int, Floats] = {}  # A shared one is checked once.
    for (name, _), rows in zip(parts, matrices, strict=True):
        if id(rows) not in checked:
            checked[id(rows)] = _covariance(name, rows, size)
    return np.array([checked[id(rows)] for rows in matrices])


def _covariance(name: str, rows: list[list[float]], size: int) -> Floats:
    who = f"Class {quoted(name)}"
    if [len(row) for row in rows] != [size] * size:
        raise _misshapen(name, size)
    covariance = _within(name, np.reshape(rows, (size, size)), 1e203)
    if not np.allclose(covariance, covariance.T, rtol=1e-6, atol=0):
        raise InputError(f"{who} has a covariance that is not symmetric.")
    if size and not (is_positive_definite(covariance, 0) and np.diag(covariance).min() > 1e-203):
        raise InputError(
            f"{who} has an impossible covariance: variances must be above zero, and the "
            "correlations between −1 and 1 and consistent with each other."
        )
    return symmetric(covariance)


def _probabilities(
    name: str, file: StoredFile, parts: list[tuple[str, StoredComponent]]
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


def _family(file: StoredFile, kind: Kind, gaussians: Gaussians) -> Family:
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


def _named_family(stated: StoredFile | StoredClass, gaussians: Gaussians) -> Family:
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
