"""Reading one column of numbers, with its missing codes, its limits and its transform."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ..messages import InputError, counted, quoted
from ..stats.arrays import Floats, Ints
from .codes import codes_far_from, find_missing_codes, written
from .limits import Bounds, bounds_in
from .roles import Feature
from .table import Column


def resolve_number(column: Column, feature: Feature) -> Feature:
    """With all that is learnt from the training cells, so that later ones are read alike."""
    codes = feature.codes
    if codes is None:
        codes = find_missing_codes(column.numbers).plain or None
    values = column.numbers[~np.isin(column.numbers, codes)] if codes else column.numbers
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    measured = (float(low), float(high)) if low <= high else None
    return replace(feature, kind="number", levels=(), codes=codes, measured=measured)


def column_end(column: Column, feature: Feature, side: Literal["floor", "ceiling"]) -> float:
    if not column.is_numeric or (measured := resolve_number(column, feature).measured) is None:
        raise InputError(f"{quoted(column.name)} holds no numbers, so it has no {side}.")
    return measured[side == "ceiling"]


def missing_codes(feature: Feature) -> tuple[float, ...]:
    """Those declared or found in training, or else any that would have stood far apart there."""
    if feature.codes is None and feature.measured:
        return codes_far_from(*feature.measured)
    return feature.codes or ()


def read_numbers(
    column: Column, feature: Feature, scoring: bool, counts: Floats | None, notes: list[str]
) -> tuple[Floats, Ints | None]:
    """The values, and the side of each if any is censored. See `Dataset`."""
    name, values = quoted(column.name), column.numbers
    codes = missing_codes(feature) if scoring else feature.codes
    if codes and (is_code := np.isin(values, codes)).any():
        found = written(np.unique(values[is_code]), " and ")
        notes.append(f"In {name}, {found} means no answer: {counted(is_code.sum(), 'cell')}.")
        values = np.where(is_code, np.nan, values)
    bounds = bounds_in(column) if len(column.strays) and feature.reads_limits else None
    values, sides = _censored(values, bounds, feature)
    _note_strays(column, column.strays[np.isnan(values[column.strays])], scoring, notes)
    if sides is not None:
        parts = [(int((sides < 0).sum()), "below"), (int((sides > 0).sum()), "above")]
        where = " and ".join(f"{counted(count, 'cell')} {side}" for count, side in parts if count)
        notes.append(f"{name} is censored: it has {where} a limit.")
    elif (
        not scoring
        and np.isnan(values.sum())
        and not np.fmax.reduce(values) > np.fmin.reduce(values)
    ):
        return np.zeros(len(values)), None  # A constant column is left out, gaps and all.
    if feature.transform == "log" and (outside := values <= 0).any():
        in_use = outside if counts is None else outside & (counts > 0)
        row = int(in_use.argmax())
        problem = f"{name} is {values[row]:g} in row {row + 1:,}, which has no logarithm."
        if in_use.any() and not scoring:
            raise InputError(f"{problem} The asinh transform takes any number.")
        if in_use.any():
            notes.append(f"{problem} {counted(in_use.sum(), 'such cell')} counted as missing.")
        values = np.where(outside, np.nan, values)
        sides = None if sides is None else sides * ~outside
    return feature.transformed(values), sides


def _censored(
    values: Floats, bounds: Bounds | None, feature: Feature
) -> tuple[Floats, Ints | None]:
    if (bounds is None or not len(bounds.rows)) and feature.floor is feature.ceiling is None:
        return values, None
    values, sides = values.copy(), np.zeros(len(values), np.int8)
    for side, end in ((-1, feature.floor), (1, feature.ceiling)):
        if end is not None:
            at_end = side * (values - end) >= 0
            values[at_end], sides[at_end] = end, side
    if bounds is not None:
        # With no training cell to go by, a limit in words is the end of this table's values.
        ends = feature.measured or (np.fmin.reduce(values), np.fmax.reduce(values))
        limits = np.where(np.isnan(bounds.limits), np.take(ends, bounds.sides > 0), bounds.limits)
        values[bounds.rows], sides[bounds.rows] = limits, bounds.sides * ~np.isnan(limits)
    return values, sides if sides.any() else None


def _note_strays(column: Column, strays: Ints, scoring: bool, notes: list[str]) -> None:
    if not len(strays):
        return
    name = quoted(column.name)
    cells = ", ".join(
        f"row {row + 1:,} ({quoted(str(column.cells[int(row)]))})" for row in strays[:5]
    )
    has_none = len(column.gaps) == len(column.cells) > 1 and len(strays) == len(column.strays)
    if scoring and has_none:
        raise InputError(f"{name} should hold numbers, but has none: {cells}.")
    rest = f" and {len(strays) - 5:,} more" if len(strays) > 5 else ""
    notes.append(f"In {name}, what is not a number counts as missing: {cells}{rest}.")
