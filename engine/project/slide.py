"""How a page is presented, and whether it is set as an exercise."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Slide:
    """What is beside the canvas. None leaves the choice open. Unknown names are skipped."""

    controls: tuple[str, ...] | None = None
    section: str | None = None  # "Working", "EM", the title of a section of Results, or "".
    part: str = ""  # The title of the one chart or table of that section to show.
    hides_answers: bool = False  # Until they are asked for.
