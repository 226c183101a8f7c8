"""How many rows are left out, and why."""

from collections.abc import Iterator

import numpy as np

from ...sheets import Cell, Sheet
from ...stats.arrays import Ints
from ..choosing import for_want_of_a_value
from ..explanation import Explanation


def rows_not_scored(about: Explanation) -> Iterator[Sheet]:
    """For Scores. A mixture lists them with its clusters."""
    if not about.page.settings.kind.finds_components:
        yield from rows_left_out(about)


def rows_left_out(about: Explanation) -> Iterator[Sheet]:
    page = about.page
    if (left_out := about.results.left_out) is None or page.table is None:
        return
    titles = ["Kept", *page.reasons]
    shown = [
        place for place, count in enumerate(left_out.tally) if count or place < len(titles) - 1
    ]
    rows: list[list[Cell]] = [[titles[place], left_out.tally[place]] for place in shown]

    def rows_behind(line: int, _: int) -> Ints:
        return np.flatnonzero(left_out.reasons == shown[line])

    remarks = [
        *about.results.get(for_want_of_a_value, page.table, page.settings.rows, left_out),
        "Each row is listed under its first reason." * (len(shown) > 2),
        "These are the table's rows, whatever their counts." * bool(page.settings.rows.counts),
    ]
    yield Sheet(left_out.summary, ["", "Rows"], rows, "\n".join(filter(None, remarks)), rows_behind)
