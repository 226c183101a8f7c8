"""Whether the two axes of a plane have the same scale."""

import re

from engine.analysis.projection import Projection
from engine.data.roles import Feature
from engine.stats.arrays import Floats


def has_equal_scales(projection: Projection, spans: Floats, is_simulated: bool) -> bool:
    """Only lengths in one unit can be compared, and only if the rows do not shrink to a line."""
    if projection.is_oblique or is_simulated:
        return bool(spans.max() <= 10 * spans.min())
    units = {(_unit(feature), feature.transform) for feature in projection.features}
    return len(units) == 1 and bool(units.pop()[0] and spans.max() <= 2 * spans.min())


def _unit(feature: Feature) -> str:
    """As in "length (cm)". Coordinates such as x, y and x2 share one, though it has no name."""
    if re.fullmatch(r"[xyz]\d*", feature.own_title, re.IGNORECASE):
        return "coordinate"
    bracketed = re.search(r"[(\[](.+)[)\]]$", feature.own_title)
    return bracketed[1] if bracketed else ""
