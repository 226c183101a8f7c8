"""What Results is made of. The window shows these, and a report prints them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from ...charts import Chart
from ...messages import InputError
from ...scheduler import Pending
from ...sheets import Sheet
from .. import edits
from ..explanation import Explanation
from ..page import Page
from ..view import ViewName


@dataclass(frozen=True)
class Offer:
    """Something to try, in one click. Reports leave it out."""

    text: str
    change: Callable[[Page], Page]


@dataclass(frozen=True)
class Picture:
    """A view of the canvas, as a figure for reports. The window has the view itself."""

    view: ViewName
    title: str
    caption: str = ""


@dataclass(frozen=True)
class Obstacle:
    """Why a part is missing."""

    text: str
    is_pending: bool = False


Block = Sheet | Chart | Offer | Picture | Obstacle
Writer = Callable[[Explanation], Iterable[Block]]  # Yields nothing where it does not apply.


@dataclass(frozen=True)
class Section:
    """One part of Results."""

    title: str
    reading: str  # One line on how to read it.
    writers: tuple[Writer, ...]
    applies: Callable[[Explanation], object]
    is_open: bool = False  # Folded, it costs nothing.

    def blocks(self, about: Explanation) -> Iterator[Block]:
        """Lazily, so that what is out of sight costs a drag nothing."""
        said: set[Obstacle] = set()
        for write in self.writers:
            try:
                yield from write(about)
            except (Pending, InputError) as problem:
                is_pending = isinstance(problem, Pending)
                if (obstacle := Obstacle(f"{problem}{'…' * is_pending}", is_pending)) not in said:
                    said.add(obstacle)
                    yield obstacle


def on_request(name: str, invitation: str, write: Writer) -> Writer:
    """For work that is too slow to start unasked. The request is saved with the page."""

    def if_asked(about: Explanation) -> Iterator[Block]:
        is_asked = name in about.page.view.requested
        toggle = partial(edits.toggle_request, name=name)
        yield Offer(f"Leave out the {name}" if is_asked else invitation, toggle)
        if is_asked:
            yield from write(about)

    return if_asked
