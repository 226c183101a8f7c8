"""The log-likelihood of a model that has no sums to give it, row by row."""

import numpy as np

from ..data.dataset import Dataset
from ..jobs import job
from ..stats.arrays import Floats
from ..stats.bayes import apply_bayes
from ..stats.blocks import sum_blocks
from .mixture_data import fitted_rows
from .model import Model


@job("Scoring", lambda model, data, *_: model.scoring_size(len(data)))
def row_log_likelihood(model: Model, data: Dataset, joint: bool, unlabelled: bool) -> float:
    """If `joint`, a labelled row counts with its label. `unlabelled` rows count if asked for."""

    def total(block: slice) -> Floats:
        rows = data.rows(block)
        scores, used = model.log_joint(rows), fitted_rows(rows) & (unlabelled | (rows.y >= 0))
        if joint:
            scores[(model.classes[:, None] != rows.y) & (rows.y >= 0)] = -np.inf
        is_impossible = np.isneginf(scores.max(axis=0))
        scores[:, is_impossible] = 0
        evidence = np.where(is_impossible, -np.inf, apply_bayes(scores))
        return np.array(rows.total(np.where(used, evidence, 0)))

    return float(sum_blocks(total, len(data), model.gaussians.means.size + len(model.gaussians)))
