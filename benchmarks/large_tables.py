"""Tables of the sizes that people bring to a mixture. Each comes with its true groups."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import softmax


def images(random, rows, side=28, groups=10):
    """Smooth strokes in whole shades from 0 to 255, on a ground that is blank at the edges."""

    def smooth(*shape):
        fields = gaussian_filter(random.normal(size=(*shape, side, side)), 2, axes=(-2, -1))
        return fields.reshape(*shape, -1) / fields.std()

    y = random.integers(groups, size=rows)
    ink = smooth(groups)[y] + 0.6 * smooth(rows) + 0.25 * random.normal(size=(rows, side**2))
    across = np.linspace(-1, 1, side) ** 2
    edge = (across[:, None] + across).ravel()
    return np.clip(80 * (ink + 0.7 - 4 * edge**2), 0, 255).round(), y


def assays(random, rows, columns, groups=3):
    """Independent columns in unlike units, of which a third differ between the groups."""
    y = np.arange(rows) % groups
    means = random.normal(0, 1.5, (groups, columns)) * (np.arange(columns) % 3 == 0)
    return (means[y] + random.normal(size=(rows, columns))) * random.lognormal(size=columns), y


def scored(random, rows, columns=4, groups=3):
    """Rows beside their posteriors and the largest of those, as a scored file has them."""
    y = random.integers(groups, size=rows)
    means = random.normal(0, 2, (groups, columns))
    x = means[y] + random.normal(size=(rows, columns))
    posteriors = softmax(x @ means.T - (means**2).sum(axis=1) / 2, axis=1)
    return np.column_stack([x, posteriors, posteriors.max(axis=1)]), y
