"""The page's model beside those of other pages."""

from collections.abc import Iterator

from ...sheets import Sheet
from ..across_pages import compared, has_relatives
from ..explanation import Explanation


def applies(about: Explanation) -> bool:
    return has_relatives(about.project)


def comparison(about: Explanation) -> Iterator[Sheet]:
    if applies(about):
        yield compared(about.project, about.results.scheduler)
