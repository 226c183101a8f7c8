"""The frames of a film: of a drag, or of a run of EM."""

from dataclasses import dataclass, replace

import numpy as np

from ..models.timeline import MOST_ITERATIONS, Step
from ..sheets import formatted
from . import edits
from .page import Page
from .results import Results

MOST_PAGES = 64  # Of a drag.
PANELS = 6  # Of a filmstrip.
SLOW_ITERATIONS, LATER_FRAMES = 5, 24  # The first are shown move by move, and the rest ever faster.
GLIDE = (0.15, 0.5, 0.85)
FIRST_MS, LAST_MS, MOVE_MS, LATER_MS, FRAME_MS = 900, 2000, 600, 160, 60


@dataclass(frozen=True)
class Shot:
    """A page as one frame shows it."""

    page: Page
    title: str
    milliseconds: int = FRAME_MS
    glide: float = 1.0  # As in `Results`.


class Take:
    """The pages of one drag. A long one keeps an even selection of them."""

    def __init__(self, name: str, before: Page) -> None:
        self._name, self._pages, self._last = name, [before], before
        self._seen, self._stride = 0, 1

    def add(self, page: Page) -> None:
        self._seen, self._last = self._seen + 1, page
        if self._seen % self._stride == 0:
            self._pages.append(page)
        if len(self._pages) > MOST_PAGES:
            self._pages, self._stride = self._pages[::2], 2 * self._stride

    def led_to(self, page: Page) -> bool:
        """Whether only the look of the page has changed since."""
        return replace(self._last, view=page.view) == page

    def shots(self, now: Page, is_strip: bool) -> list[Shot]:
        kept = self._pages + [self._last] * (self._pages[-1] is not self._last)
        pages = [replace(page, view=now.view) for page in kept]
        if not is_strip:
            return _held([Shot(page, now.title or self._name) for page in pages])
        places = np.linspace(0, len(pages) - 1, min(len(pages), PANELS)).round().astype(int)
        titles = ["Before", *[self._name] * (len(places) - 2), "After"]
        return [
            Shot(pages[place], f"{number}. {title}")
            for number, (place, title) in enumerate(zip(places, titles, strict=True), 1)
        ]


def em_shots(results: Results, is_strip: bool) -> list[Shot]:
    """The page's whole run, whichever step of it is being shown."""
    timeline = results.timeline
    timeline.at(2 * MOST_ITERATIONS)
    steps, last = timeline.steps, len(timeline.steps) - 1

    def shot(index: int, milliseconds: int, glide: float = 1.0) -> Shot:
        title = _title(steps[index], is_strip)
        return Shot(edits.at_step(results.page, index), title, milliseconds, glide)

    if is_strip:
        return [shot(index, 0) for index in _ever_sparser(2, last, PANELS - 3)]
    shots, slow = [], 2 * SLOW_ITERATIONS
    for index in _ever_sparser(slow, last, LATER_FRAMES):
        if index <= slow and steps[index].phase == "M":
            shots += [shot(index, FRAME_MS, glide) for glide in GLIDE]
        shots.append(shot(index, MOVE_MS if index <= slow else LATER_MS))
    return _held(shots)


def _ever_sparser(dense: int, last: int, more: int) -> list[int]:
    """Every move up to `dense`, and then at most so many more, ending with the last."""
    if last <= dense + more:
        return list(range(last + 1))
    later = [dense]
    for left in range(more, 1, -1):
        iteration = later[-1] / 2 * (last / later[-1]) ** (1 / left)
        later.append(min(max(2 * round(iteration), later[-1] + 2), last))
    return sorted({*range(dense), *later, last})


def _title(step: Step, is_short: bool) -> str:
    move = {"start": "Start", "E": "E-step under", "M": "M-step to"}[step.phase]
    likelihood = formatted(step.log_likelihood, 5 if is_short else 7)
    return f"{move} θ({step.iteration}): log-likelihood {likelihood}"


def _held(shots: list[Shot]) -> list[Shot]:
    first, *middle, last = shots
    return [replace(first, milliseconds=FIRST_MS), *middle, replace(last, milliseconds=LAST_MS)]
