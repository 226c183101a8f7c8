"""The overlays, in the order of the Layers menu."""

from functools import partial

from gui.plot.fan import Fan
from gui.plot.frame import Frame
from gui.plot.logistic import LogisticBoundary
from gui.plot.overlay import Overlay
from gui.plot.state import PlotState

OVERLAYS: tuple[type[Overlay], ...] = (
    LogisticBoundary,
    Fan,
)


def overlays_of(state: PlotState, frame: Frame) -> list[Overlay]:
    """Those that are on, apply and are ready."""
    on = (one for one in OVERLAYS if one.key in state.page.view.overlays)
    made = (
        state.results.available(partial(one, state, frame))
        for one in on
        if one.applies(state.scene) and not state.results.conceals
    )
    return [overlay for overlay in made if overlay]
