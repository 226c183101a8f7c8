"""Rows with hidden cells: gaps, and values known only to lie beyond a limit.

Such a row is first treated as a complete one, with stand-ins in its hidden cells. `condition` then
gives the correction, from the small block of the precision matrix that those cells span.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .blocks import BLOCK_CELLS
from .woodbury import Inverse

LOG_TWO_PI = float(np.log(2 * np.pi))
MOST_SWEPT = 6  # Up to this size, inverting all matrices at once beats a call to LAPACK for each.


@dataclass(frozen=True, eq=False)
class Chunks:
    """Rows that hide equally many cells, in chunks of one length whose rows hide the same ones."""

    hidden: Ints  # (chunks, hidden cells): their columns.
    rows: Ints  # (chunks, length). A chunk is filled up by repeating its last row.
    is_real: Floats  # (chunks, length): 0 for such a repeat.

    def split(self, cells_per_row: int) -> list["Chunks"]:
        """Into pieces that stay in cache."""
        count, length = self.rows.shape
        step = max(BLOCK_CELLS // (cells_per_row * (length + self.hidden.shape[1])), 1)
        pieces = (slice(start, start + step) for start in range(0, count, step))
        return [Chunks(self.hidden[i], self.rows[i], self.is_real[i]) for i in pieces]

    def hidden_cells(self, cells: Floats | Ints) -> Floats:
        """From (columns, rows) to (chunks, hidden cells, length)."""
        return np.asarray(cells[self.hidden[:, :, None], self.rows[:, None, :]], float)


def in_chunks(x: Floats, sides: Ints | None, rows: Ints) -> list[Chunks]:
    """Group those of `rows` that hide a cell, so that rows alike share their matrix work."""
    is_hidden = np.isnan(x[:, rows])
    if sides is not None:
        is_hidden |= sides[:, rows] != 0
    sizes = is_hidden.sum(axis=0)
    packed = np.packbits(is_hidden, axis=0)
    order = np.lexsort([*packed, sizes])[np.count_nonzero(sizes == 0) :]
    if not len(order):
        return []
    starts = np.append(0, np.flatnonzero(np.diff(packed[:, order]).any(axis=0)) + 1)
    counts, pattern_sizes = np.diff(starts, append=len(order)), sizes[order[starts]]
    groups = []
    for size in np.unique(pattern_sizes).tolist():
        first, count = starts[pattern_sizes == size], counts[pattern_sizes == size]
        lengths = 2 ** np.arange(11)
        # Short chunks repeat the matrix work, and long ones are mostly filling.
        costs = np.ceil(count[:, None] / lengths).sum(axis=0) * (lengths + 4 * size)
        length = int(lengths[costs.argmin()])
        pieces = -(-count // length)
        pattern = np.repeat(np.arange(len(first)), pieces)
        place = np.arange(len(pattern)) - (np.cumsum(pieces) - pieces)[pattern]
        within = place[:, None] * length + np.arange(length)
        chosen = order[first[pattern, None] + np.minimum(within, count[pattern, None] - 1)]
        hidden = np.nonzero(is_hidden[:, chosen[:, 0]].T)[1].reshape(-1, size)
        groups.append(Chunks(hidden, rows[chosen], (within < count[pattern, None]).astype(float)))
    return groups


@dataclass(frozen=True, eq=False)
class Conditional:
    """The hidden cells given the rest of their rows, under each of several Gaussians."""

    means: Floats  # (chunks, Gaussians, hidden cells, length), from the stand-ins.
    shifts: Floats  # The same, given also that censored cells lie beyond their limits.
    covariances: Floats  # (chunks, Gaussians, hidden cells, hidden cells, 1 or length)
    nearer: Floats  # (chunks, Gaussians, length): takes d² from the stand-ins to the marginal.
    log_masses: Floats  # Adds to the log density, beside that change in d².

    @property
    def log_factors(self) -> Floats:
        """Takes the log density at the stand-ins to that of what the row shows."""
        return self.log_masses + self.nearer / 2


def condition(
    precisions: Floats, hidden: Ints, pulls: Floats, limits: tuple[Floats, Floats] | None
) -> Conditional:
    """`pulls` are the hidden cells of precision · (row − mean), shaped like the shifts.

    `limits` holds each hidden cell's side (0 for a gap) and its limit less its stand-in.
    """
    blocks = precisions[:, hidden[:, :, None], hidden[:, None, :]].swapaxes(0, 1)
    return _from_blocks(blocks, pulls, limits)


def condition_wide(
    precisions: Inverse, hidden: Ints, pulls: Floats, limits: tuple[Floats, Floats] | None
) -> Conditional:
    """With more hidden cells than factors, each limit is cut alone, and only variances are kept."""
    if hidden.shape[1] <= precisions.of.rank:
        return _from_blocks(precisions.blocks(hidden), pulls, limits)
    means, variances, log_determinants = precisions.given_rest(hidden, pulls)
    nearer = -np.einsum("cghr,cghr->cgr", means, pulls)
    shifts, log_masses = means, (hidden.shape[1] * LOG_TWO_PI + log_determinants[..., None]) / 2
    if limits is not None:
        shifts, variances, logs = cut_apart(means, variances, *limits)
        log_masses = log_masses + logs.sum(axis=2)
    return Conditional(means, shifts, variances[:, :, :, None], nearer, log_masses)


def cut_apart(
    means: Floats, variances: Floats, sides: Floats, limits: Floats
) -> tuple[Floats, Floats, Floats]:
    """The mean, variance and log chance of what lies beyond each limit, for unrelated cells."""
    parts = np.broadcast_arrays(means, variances, sides, limits)
    mean, variance, side, limit = (part.reshape(1, 1, 1, -1) for part in parts)
    none = np.zeros(mean.shape[1:])
    cut = _truncated(Conditional(mean, mean, variance[None], none, none), side, limit)
    shape = parts[0].shape
    return cut.shifts.reshape(shape), cut.covariances.reshape(shape), cut.log_masses.reshape(shape)


def _from_blocks(
    blocks: Floats, pulls: Floats, limits: tuple[Floats, Floats] | None
) -> Conditional:
    size = blocks.shape[-1]
    covariances, log_determinants = _inverted(blocks)
    shifts = -covariances * pulls if size == 1 else -covariances @ pulls
    nearer = -np.einsum("cghr,cghr->cgr", shifts, pulls)
    log_masses = (size * LOG_TWO_PI - log_determinants[..., None]) / 2
    untruncated = Conditional(shifts, shifts, covariances[..., None], nearer, log_masses)
    return untruncated if limits is None else _truncated(untruncated, *limits)


def _inverted(matrices: Floats) -> tuple[Floats, Floats]:
    """The inverses of positive definite matrices, and the log determinants of those given."""
    size = matrices.shape[-1]
    if size > MOST_SWEPT:
        return np.linalg.inv(matrices), np.linalg.slogdet(matrices)[1]
    swept = matrices.transpose(2, 3, 0, 1).copy()
    log_determinants = np.zeros(matrices.shape[:2])
    for index in range(size):
        line = swept[index].copy()
        pivot = np.maximum(line[index], 1e-300)
        log_determinants += np.log(pivot)
        scaled = line / pivot
        swept -= line[:, None] * scaled
        swept[index] = swept[:, index] = scaled
        swept[index, index] = -1 / pivot
    return np.negative(swept.transpose(2, 3, 0, 1), order="C"), log_determinants


def _truncated(whole: Conditional, sides: Floats, limits: Floats) -> Conditional:
    """Keep only what lies beyond each limit, one cell after another.

    After each cut the cells are taken to be Gaussian again, with the moments that the cut leaves.
    That is exact for one censored cell, and for independent ones.
    """
    from scipy.special import erfcx, log_ndtr  # noqa: PLC0415 - slow to import, and rarely needed

    shifts, covariances, log_masses = whole.shifts, whole.covariances, whole.log_masses
    for cell in np.flatnonzero(sides.any(axis=(0, 1, 3))).tolist():
        side, deviation = sides[:, :, cell], np.sqrt(covariances[:, :, cell, cell])
        beyond = side * (shifts[:, :, cell] - limits[:, :, cell]) / deviation
        beyond = np.where(side == 0, 37.0, np.minimum(beyond, 37))  # From there on it cuts nothing.
        hazard = np.sqrt(2 / np.pi) / erfcx(-beyond / np.sqrt(2))
        narrowing = (hazard * (hazard + beyond)).clip(0, 1 - 1e-9)
        gain = covariances[:, :, cell] / deviation[:, :, None]
        shifts = shifts + gain * (side * hazard)[:, :, None]
        covariances = covariances - gain[:, :, None] * (gain * narrowing[:, :, None])[:, :, :, None]
        log_masses = log_masses + log_ndtr(beyond)
    return Conditional(whole.means, shifts, covariances, whole.nearer, log_masses)
