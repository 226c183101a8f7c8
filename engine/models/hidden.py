"""The E-step's share of the work on rows with hidden cells."""

from dataclasses import dataclass

import numpy as np

from ..stats.arrays import Floats, Ints
from ..stats.gaussians import Gaussians
from ..stats.incomplete import Chunks, condition


@dataclass(frozen=True, eq=False)
class HiddenRows:
    """Chunks of rows laid end to end, with zero standing in for each hidden cell."""

    hidden: Ints  # (chunks, hidden cells)
    lifted: Floats  # (1 + columns, chunks, length): a 1 above each row.
    limits: tuple[Floats, Floats] | None  # Sides and limits, (chunks, 1, hidden cells, length).

    @staticmethod
    def of(chunks: Chunks, x: Floats, sides: Ints | None) -> "HiddenRows":
        lifted = np.ones((len(x) + 1, *chunks.rows.shape))
        lifted[1:] = x.take(chunks.rows, axis=1)
        lifted[chunks.hidden.T + 1, np.arange(len(chunks.rows))] = 0
        limits = None
        if sides is not None and (own := chunks.hidden_cells(sides)).any():
            limits = own[:, None], np.nan_to_num(chunks.hidden_cells(x))[:, None]
        return HiddenRows(chunks.hidden, lifted, limits)

    @property
    def x(self) -> Floats:
        return self.lifted[1:].reshape(len(self.lifted) - 1, -1)


class Completion:
    """What the hidden cells change, under some Gaussians, in an E-step on the stand-ins."""

    def __init__(self, rows: HiddenRows, gaussians: Gaussians) -> None:
        self._hidden, self._lifted = rows.hidden, rows.lifted.swapaxes(0, 1)
        chunks, size = rows.hidden.shape
        lines = gaussians.pull_lines[:, rows.hidden].swapaxes(0, 1)
        pulls = lines.reshape(chunks, len(gaussians) * size, -1) @ self._lifted
        pulls = pulls.reshape(chunks, len(gaussians), size, -1)
        self._given = condition(gaussians.precisions, rows.hidden, pulls, rows.limits)

    def correct(self, log_joint: Floats) -> None:
        """In place, on (Gaussians, rows)."""
        factors = self._given.log_factors.swapaxes(0, 1)
        log_joint.reshape(factors.shape)[:] += factors

    def products(self, shares: Floats) -> Floats:
        """To add to each Gaussian's Σ vvᵀ, where v is a lifted row and `shares` weigh the rows."""
        shifts, covariances, hidden = self._given.shifts, self._given.covariances, self._hidden + 1
        chunks, count, size, length = shifts.shape
        width = self._lifted.shape[1]
        weights = shares.reshape(count, chunks, length).swapaxes(0, 1)
        weighted = shifts * weights[:, :, None]
        lines = weighted.reshape(chunks, -1, length) @ self._lifted.mT
        lines = lines.reshape(chunks, count, size, width)
        if covariances.shape[-1] == 1:
            among = covariances[..., 0] * weights.sum(axis=-1)[..., None, None]
        else:
            among = np.einsum("cghkr,cgr->cghk", covariances, weights)
        among += weighted @ shifts.mT
        # Half of it, since the lines are added again below as columns.
        lines[np.arange(chunks)[:, None], :, :, hidden] += among.transpose(0, 3, 1, 2) / 2
        to_columns = (np.arange(width)[:, None] == hidden.ravel()).astype(float)
        total = to_columns @ lines.swapaxes(1, 2).reshape(chunks * size, -1)
        half = total.reshape(width, count, width).swapaxes(0, 1)
        return np.asarray(half + half.mT)
