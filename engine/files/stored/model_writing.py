"""From a model to its file."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ...models.decision import Decision
from ...models.model import Model
from ...stats.family import Family
from ...stats.low_rank import ALWAYS_DENSE
from ..atomic import write_text
from .compact_covariances import stored_covariance, stored_factors, without_rows
from .model_file import (
    FORMAT,
    SavedModel,
)


def write_model(path: Path, saved: SavedModel) -> None:
    content = to_json(saved)
    if len(saved.model.numeric) > ALWAYS_DENSE:  # Too many numbers for a line each.
        encode = msgspec.json.Encoder(enc_hook=np.generic.item).encode
        lines = (f'  "{key}": {encode(value).decode()}' for key, value in content.items())
        text = "{\n" + ",\n".join(lines) + "\n}"
    else:
        text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    write_text(path, text + "\n")


def to_json(saved: SavedModel) -> dict[str, Any]:
    model = replace(saved.model, gaussians=without_rows(saved.model.gaussians))
    decision = saved.decision.among(model.names)
    if len(model.names) != 2:
        decision = Decision(losses=decision.losses, reject=decision.reject)
    is_set = decision.threshold != 0.5 or decision.overrides_losses(model.names)
    losses: dict[str, dict[str, float]] = {}
    for true, predicted, loss in decision.losses:
        losses.setdefault(true, {})[predicted] = loss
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
        "threshold": is_set and decision.turned(model.names).threshold,
        "positive": decision.positive in model.names and decision.positive,
        "losses": losses,
        "reject": decision.reject,
        "discrete": {
            c.feature.name: {"kind": c.feature.kind, "values": c.feature.levels}
            for c in model.discrete
        },
        "noise": model.noise and vars(model.noise),
        "discriminants": [vars(function) for function in model.discriminants],
        "order": (np.diff(order) < 0).any() and order.tolist(),
        "fit": saved.figures,
        "notes": saved.notes,
        "factors": stored_factors(model.gaussians),
    }
    return {
        "format": FORMAT,
        "version": 3 if losses or decision.reject else _lowest_version(model),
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
            **stored_covariance(model.gaussians, place),
        }
        phi = {column.feature.name: column.phi[place].tolist() for column in model.discrete}
        return entry | ({"phi": phi} if phi else {})

    parts = [*map(component, np.flatnonzero(model.classes == index).tolist())]
    entry = {"name": model.names[index], "prior": float(model.priors[index])}
    family = _stored_family(model.families[index]) if model.families else {}
    return entry | family | (parts[0] if len(parts) == 1 else {"components": parts})


def _lowest_version(model: Model) -> int:
    """Version 1 passed over keys that it did not know, and so would misread these models."""
    if len(model.numeric) > ALWAYS_DENSE:  # Version 2 knew only whole matrices.
        return 3
    hides_cells = any(
        f.codes or f.floor is not None or f.ceiling is not None for f in model.numeric
    )
    is_latent = model.discrete and model.kind.finds_components
    is_new = model.owners is not None or model.noise or is_latent or _needs_its_code(model)
    return 2 if hides_cells or is_new else 1
