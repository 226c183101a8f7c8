"""Saying in the data's own terms why a component collapsed."""

from typing import NamedTuple

import numpy as np

from ..messages import counted, quoted
from ..stats.arrays import diagonals
from ..stats.gaussians import Gaussians
from .em import EMProblem
from .mixture_data import MixtureData

FEWEST_IN_A_PILE = 3
ROWS_TO_LOOK_AT = 20_000


class Hazard(NamedTuple):
    """Something in the data that a component can collapse onto."""

    rows: int
    description: str


def cause_in_the_data(data: MixtureData, problem: EMProblem, run: Gaussians) -> Hazard | None:
    """The pile of rows or the coarse column that `run`, a batch of one, is collapsing onto."""
    if not data.numeric:
        return None
    whitened = problem.whitened
    sample = whitened.thinned(ROWS_TO_LOOK_AT)
    for _ in range(3):
        run = problem.maximise(sample.expect(run)[1], run)
        if (thin := problem.thin(run)[0]).any():
            break
    else:
        return None
    component = whitened.outward(run[0])[int(thin.argmax())]
    to_steps = whitened.from_unit / whitened.steps[:, None]
    offsets = (
        to_steps @ sample.filled - ((component.means - whitened.centre) / whitened.steps)[:, None]
    )
    nearest = sample.filled[:, (offsets**2).sum(axis=0).argmin()]
    alike = np.abs(to_steps @ (whitened.filled - nearest[:, None])) < 0.5
    enough = max(FEWEST_IN_A_PILE, float(component.priors) * len(whitened) / 2)
    alike &= ~np.isnan(whitened.x)
    counts = np.ones(alike.shape[1]) if whitened.counts is None else whitened.counts
    if (pile := round(float(alike.all(axis=0) @ counts))) >= enough:
        where = f" in {quoted(data.numeric[0].name)}" if len(data.numeric) == 1 else ""
        return Hazard(pile, f"a pile of {counted(pile, 'identical row')}{where}")
    column = int((diagonals(component.covariances) / whitened.steps**2).argmin())
    if (sharing := round(alike[column] @ counts)) >= max(enough, len(data.numeric) + 2):
        return Hazard(sharing, f"one value of {quoted(data.numeric[column].name)}")
    return None


def describe(data: MixtureData, problem: EMProblem, run: Gaussians) -> str:
    hazard = cause_in_the_data(data, problem, run)
    return hazard.description if hazard else "too few rows to have a spread"
