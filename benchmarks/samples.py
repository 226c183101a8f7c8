"""Random data for the benchmarks."""

import numpy as np
import polars as pl

from engine.data.dataset import Dataset
from engine.data.roles import Feature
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


def labelled(rows, columns, classes, seed=0):
    random = np.random.default_rng([seed, rows, columns, classes])
    return sample(random, random_mixture(random, classes, columns), rows)


def as_dataset(x, y=None):
    features = tuple(Feature(f"x{index}", "number") for index in range(x.shape[1]))
    classes = () if y is None else tuple(f"class {index}" for index in range(y.max() + 1))
    codes = np.full(len(x), -1, np.int16) if y is None else y.astype(np.int16)
    return Dataset(features, np.ascontiguousarray(x.T), classes, codes)


def write_csv(path, x, y=None):
    labels = (
        {}
        if y is None
        else {"kind": pl.Series([f"class {i}" for i in range(y.max() + 1)]).gather(y)}
    )
    pl.DataFrame({f"x{index}": column for index, column in enumerate(x.T)} | labels).write_csv(path)
    return path


def messages(count):
    """About 15 words each from 50,000, with Zipf's frequencies, which differ by class."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(
        ["".join(random.choice(letters, random.integers(2, 9))) for _ in range(50_000)]
    )
    y, lengths = random.integers(2, size=count), random.poisson(14, count) + 1
    ranks = (50_000 ** random.random(lengths.sum())).astype(int) + 7 * np.repeat(y, lengths)
    parts = np.split(words[ranks % 50_000], np.cumsum(lengths)[:-1])
    return [" ".join(part).capitalize() + "." for part in parts], y
