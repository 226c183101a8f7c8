"""Random data for the benchmarks."""

import numpy as np

from engine.stats.gaussians import Gaussians


def random_mixture(random, components, columns):
    """Unequal weights, axes that differ up to five-fold, and means close enough to overlap."""
    turns = np.linalg.qr(random.normal(size=(components, columns, columns)))[0]
    widths = np.exp(random.uniform(np.log(0.4), np.log(2), (components, 1, columns)))
    reach = 2.5 * np.sqrt(components) * (2 / columns) ** 0.75
    weights = random.dirichlet(np.full(components, 2.0)) + 0.02
    return Gaussians(
        weights / weights.sum(),
        random.uniform(-reach, reach, (components, columns)),
        turns * widths**2 @ turns.mT,
    )


def sample(random, truth, rows):
    """Shuffled rows, (rows, columns), and their classes."""
    y = random.choice(len(truth), rows, p=truth.priors)
    x = random.normal(size=(rows, truth.dimension))
    for index in range(len(truth)):
        x[y == index] = x[y == index] @ truth.roots[index].T + truth.means[index]
    return x, y
