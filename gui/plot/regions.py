"""Decision regions in the plane, in pixels: the posterior's shading and the boundary."""

import math
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from PySide6.QtGui import QColor, QImage

from engine.analysis import boundary, fields
from engine.stats.arrays import Floats
from engine.stats.gaussians import Gaussians
from engine.stats.outcomes import NEVER, Outcomes
from engine.stats.quadratics import coefficients
from gui.plot import paint
from gui.plot.frame import Frame
from gui.plot.items import LegendEntry
from gui.theme import Theme, faded

CELL = 5  # Pixels; Qt smooths between them.


def boundary_curves(outcomes: Outcomes, frame: Frame) -> list[Floats]:
    return _in_pixels(boundary.curves(_in_disc(outcomes, frame)), frame)


def boundaries_of_each(batch: Gaussians, frame: Frame) -> list[Floats]:
    in_disc = batch.mapped(np.diag(frame.scale / _radius(frame.centre)), frame.data(frame.centre))
    return _in_pixels(boundary.trace_each(in_disc), frame)


def shading(outcomes: Outcomes, colours: list[QColor], frame: Frame, theme: Theme) -> QImage:
    """The classes' colours, blended by posterior and fading where it is in doubt."""
    shape, terms = _grid(frame.width, frame.height, CELL + len(outcomes.gaussians) // 4)
    field = fields.posterior_field(_in_disc(outcomes, frame), terms)
    strength = (2 * field.max(axis=0) - 1).clip(0, 1) * (0.09 if theme.grey else 0.15) + 0.02
    paper = paint.rgb([theme.paper])
    mixed = paper + (paint.rgb(colours) - paper) @ field * strength
    return paint.image(mixed.reshape(3, *shape))


def veil(outcomes: Outcomes, colour: QColor, opacity: float, frame: Frame) -> QImage:
    """Clear but for where the second of two outcomes wins."""
    (height, width), terms = _grid(frame.width, frame.height, CELL + len(outcomes.gaussians) // 4)
    weights = np.maximum(coefficients(_in_disc(outcomes, frame).gaussians), NEVER)
    first, second = outcomes.summed((weights @ terms).clip(NEVER).astype(np.float32))
    pixels = np.where(second > first, faded(colour, opacity).rgba(), 0).astype(np.uint32)
    return QImage(pixels.tobytes(), width, height, QImage.Format.Format_ARGB32).copy()


def shading_key(
    names: tuple[str, ...], colours: list[QColor], theme: Theme, prefix: str
) -> LegendEntry:
    """Two classes have one scale. With more, the shade is as deep as the likeliest is sure."""
    if len(names) == 2:
        ramp = faded(colours[0], 0.4), theme.paper, faded(colours[1], 0.4)
        return LegendEntry(f"{prefix}P({names[1]} | x) 0–1", theme.ink, ramp=ramp)
    title = f"{prefix}posterior ½–1".capitalize()
    return LegendEntry(title, theme.ink, ramp=(faded(theme.muted, 0.05), faded(theme.muted, 0.45)))


def _in_pixels(curves: list[Floats], frame: Frame) -> list[Floats]:
    if not curves:
        return []
    points = frame.centre + _radius(frame.centre) * np.concatenate(curves)
    ends = accumulate(map(len, curves), initial=0)
    return [points[start:stop] for start, stop in pairwise(ends)]


def _radius(centre: Floats) -> float:
    """Of a circle around the view."""
    return math.hypot(*centre.tolist()) + 4


@lru_cache(maxsize=2)  # The boundary and the shading share it.
def _in_disc(outcomes: Outcomes, frame: Frame) -> Outcomes:
    return outcomes.mapped(np.diag(frame.scale / _radius(frame.centre)), frame.data(frame.centre))


@lru_cache(maxsize=2)
def _grid(width: float, height: float, cell: int) -> tuple[tuple[int, int], Floats]:
    """The centres of the shading's cells, in the disc's coordinates."""
    centre = np.array([width, height]) / 2
    counts, halves = np.maximum(2 * centre // cell, 2).astype(int), centre / _radius(centre)
    xs, ys = (((2 * np.arange(n) + 1) / n - 1) * h for n, h in zip(counts, halves, strict=True))
    return (len(ys), len(xs)), fields.grid_terms(xs, ys)
