"""Numbers that are codes: for "no answer", or for the values of a category."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..stats.arrays import Floats, Ints, log, ratio

MOST_CODED_VALUES = 10
# What survey and laboratory programs write for "no answer", "don't know" and "does not apply".
_NINES = [
    *(10**digits - less for digits in range(1, 9) for less in (1, 2, 3)),
    *(99.9, 999.9, 9999.9, 99999.9, 99.99, 999.25),
]
_REPEATED = [digit * (10**digits - 1) // 9 for digit in (6, 7, 8) for digits in (2, 3, 4)]
USUAL_CODES = np.array(sorted({-1, *_NINES, *_REPEATED, *(-code for code in _NINES + _REPEATED)}))
_CODE_SET = set(USUAL_CODES.tolist())
FAR = 1.5  # Times the range of the other values.


class MissingCodes(NamedTuple):
    """The values of a column that plainly mean "no answer", and those that may."""

    plain: tuple[float, ...] = ()
    doubtful: tuple[float, ...] = ()


def find_missing_codes(values: Floats, counts: Floats | None = None) -> MissingCodes:
    """A usual code counts when it stands far from all the other values."""
    ends = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not (_CODE_SET & set(ends)):
        return MissingCodes()
    if counts is not None:  # More copies than this change nothing below.
        return find_missing_codes(values.repeat(np.minimum(counts, 20).astype(np.intp)))
    is_usual = np.isin(values, USUAL_CODES)
    others = values[~is_usual & ~np.isnan(values)]
    if len(others) < 5 or (low := others.min()) == (high := others.max()):
        return MissingCodes()
    found, repeats = np.unique(values[is_usual], return_counts=True)
    spacing = (high - low) / (len(np.unique(others[:100_000])) - 1)
    plain, doubtful = [], []
    # From the inside out: a usual code that lies among its like is a value, and widens the range.
    for place in np.argsort(np.maximum(low - found, found - high), kind="stable"):
        code, count = float(found[place]), repeats[place]
        gap = max(low - code, code - high)
        apart = gap / (high - low) if gap > 2.5 * spacing else 0.0
        if abs(code) < 10:  # A scale or a count may well skip a few values by chance.
            is_plain = count >= 3 and apart >= 0.75 and spacing < 2  # Not doses of 1, 3 and 9.
        else:
            is_plain = apart > FAR or (count >= 3 and apart > 0.5)
        if code < 0 <= low and len(others) >= 20 and count >= 2:
            is_plain |= code <= -9 or (low > 0 and not (others % 1).any())
        if code > 0 and code % 1 and np.isclose(others % 1, code % 1).mean() > 0.5:
            is_plain = False  # A price of 99.99 among others such as 19.99.
        if is_plain:
            plain.append(code)
        elif count >= 3 and apart > 0.1 and gap > 5 * spacing:
            doubtful.append(code)
        else:
            low, high = min(low, code), max(high, code)
    return MissingCodes(tuple(sorted(plain)), tuple(sorted(doubtful)))


def written(codes: Iterable[float], between: str) -> str:
    return between.join(f"{code:.15g}" for code in codes)


def codes_far_from(low: float, high: float) -> tuple[float, ...]:
    """The usual codes that even one cell would plainly be, among values in this range."""
    gaps = np.maximum(low - USUAL_CODES, USUAL_CODES - high)
    are_far = (gaps > FAR * (high - low)) & (np.abs(USUAL_CODES) >= 10) & (high > low)
    return tuple(USUAL_CODES[are_far].tolist())


def is_coded_category(values: Floats, y: Ints, weights: Floats | None = None) -> bool:
    """Whether a few whole numbers are plainly not bell-shaped within the classes, by BIC."""
    usable = ~np.isnan(values) & (y >= 0)
    levels, places = np.unique(values[usable], return_inverse=True)
    if not 3 <= len(levels) <= MOST_CODED_VALUES or (levels % 1).any():
        return False
    counts = np.zeros((y.max() + 1, len(levels)))
    np.add.at(counts, (y[usable], places), 1 if weights is None else weights[usable])
    shares = ratio(counts, counts.sum(axis=1, keepdims=True))
    offsets = levels - shares @ levels[:, None]
    variances = np.maximum((shares * offsets**2).sum(axis=1, keepdims=True), 1 / 12)
    bell = -(offsets**2) / (2 * variances)
    bell -= np.logaddexp.reduce(bell, axis=1, keepdims=True)
    misfit = 2 * (counts * (log(np.where(counts > 0, shares, 1)) - bell)).sum()
    extra_parameters = np.count_nonzero(counts.any(axis=1)) * max(len(levels) - 3, 1)
    # With many rows BIC notices a misfit that is too slight to matter.
    return bool(misfit > max(extra_parameters * np.log(rows := max(counts.sum(), 1)), 0.1 * rows))
