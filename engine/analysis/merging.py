"""Which clusters overlap most (Baudry, Raftery, Celeux, Lo and Gottardo, 2010)."""

from itertools import combinations

import numpy as np

from ..data.dataset import Dataset
from ..messages import InputError
from ..models.mixture_data import fitted_rows
from ..models.model import Model
from ..stats.arrays import Floats
from ..stats.blocks import sum_blocks


def most_overlapping(model: Model, data: Dataset) -> tuple[int, int]:
    """The two clusters whose merging most lowers the entropy of the rows' memberships."""
    if not (pairs := list(combinations(range(len(model.names)), 2))):
        raise InputError("There is only one cluster.")

    def gains(block: slice) -> Floats:
        rows = data.rows(block)
        shares = model.posteriors(rows)[0] * fitted_rows(rows)

        def entropy(share: Floats) -> float:
            return -rows.total(share * np.log(np.maximum(share, 1e-300)))

        own = [entropy(share) for share in shares]
        return np.array([own[a] + own[b] - entropy(shares[a] + shares[b]) for a, b in pairs])

    width = model.gaussians.means.size + len(model.gaussians)
    return pairs[int(np.argmax(sum_blocks(gains, len(data), width)))]
