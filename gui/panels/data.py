"""Where the data comes from, and which of it is on the axes."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction

from engine.data.draws import FEWEST_ROWS, MOST_ROWS
from engine.messages import counted
from engine.project import edits
from engine.project.page import DrawnSample, Page
from engine.stats.family import Family
from gui.controls import Choice, NumberField
from gui.layout import action_button, label, row
from gui.panels.columns import Columns
from gui.panels.families import FamilyChoice
from gui.panels.form import Form
from gui.panels.row_choice import RowChooser
from gui.store import Store

MOST_SEED = 2**32 - 1
AXES = {
    "columns": "Two columns",
    "discriminant": "Discriminant axes",
    "principal": "Principal axes",
}


class DataPanel(Form):
    """The controls of a drawn sample or a table, and of the axes."""

    def __init__(self, store: Store, actions: Mapping[str, QAction]) -> None:
        super().__init__(store)
        self.title, self.extent = label(role="strong"), label(role="muted")
        self.rows = NumberField(
            store,
            "the sample size",
            lambda page, n: edits.resampled(page, size=n),
            (FEWEST_ROWS, MOST_ROWS),
        )
        self.seed = NumberField(
            store, "the seed", lambda page, n: edits.resampled(page, seed=n), (0, MOST_SEED)
        )
        self.family = FamilyChoice(store, "the true covariance", self._with_structure)
        self.chooser, self.columns = RowChooser(store, actions), Columns(store, can_rename=True)
        self.axes = Choice(
            store,
            "the axes",
            lambda page, axes: edits.with_axes(page, axes, page.view.columns),
            AXES,
        )
        self.across, self.up = (
            Choice(store, f"the {name} axis", partial(self._with_axis, place))
            for place, name in enumerate("xy")
        )

        def drawn(page: Page) -> bool:
            return page.is_drawn

        def plane(_: Page) -> bool:
            return store.scene.dimension == 2 and not store.page.is_drawn

        def pair(page: Page) -> bool:
            return plane(page) and (page.view.axes == "columns" or not wide(page))

        def wide(_: Page) -> bool:
            return len(store.results.available(lambda: store.scene.features) or ()) > 2

        self.add_heading("DATA", bool)
        self.add("", self.title, bool)
        self.add("", self.extent, lambda page: page.table is not None)
        self.add("Rows", self.rows, drawn, f"From {FEWEST_ROWS} to {MOST_ROWS:,}")
        self.add("Seed", self.seed, drawn, "The same seed gives the same draws")
        self.add("Truth Σ", self.family, drawn, "The covariance structure of the true classes")
        self.add(
            "", row(*(action_button(actions[key]) for key in ("resample", "keep")), None), drawn
        )
        self.add(
            "",
            row(action_button(actions["draw"]), None),
            lambda page: not page.has_rows and actions["draw"].isEnabled(),
        )
        self.add("", self.chooser, lambda page: page.table is not None)
        self.add("", self.columns, lambda page: page.table is not None)
        self.add_heading("AXES", plane)
        self.add("Show", self.axes, wide)
        self.add("x", self.across, pair)
        self.add("y", self.up, pair)
        self.add(
            "",
            row(action_button(actions["pairs"]), None),
            lambda page: wide(page) and page.has_rows,
        )

    def show_values(self, page: Page) -> None:
        store, table = self.store, page.table
        self.title.setText(
            "Drawn sample" if page.is_drawn else "No data" if table is None else table.name
        )
        if table is not None:
            left_out = store.results.available(lambda: store.results.left_out)
            rows, columns = counted(len(table), "row"), counted(len(table.columns), "column")
            kept = left_out and f"{left_out.tally[0]:,} of {rows} kept"
            self.extent.setText(kept or f"{rows}, {columns}")
        if isinstance(page.source, DrawnSample):
            self.rows.show_number(page.source.size)
            self.seed.show_number(page.source.seed)
        self.family.show_family(page.truth.family if page.truth else None)
        self.axes.show_value(page.view.axes)
        projection = store.results.available(lambda: store.scene.projection)
        if projection and not projection.is_oblique:
            for choice, feature in zip((self.across, self.up), projection.features, strict=False):
                choice.offer({option.name: option.title for option in store.scene.features})
                choice.show_value(feature.name)

    def _with_structure(self, page: Page, family: Family) -> Page:
        return edits.with_truth_family(page, self.store.results.truth, family)

    def _with_axis(self, place: int, page: Page, name: str) -> Page:
        """Choosing the other axis's column swaps the two."""
        pair = [feature.name for feature in self.store.scene.projection.features]
        if pair[1 - place] == name:
            pair.reverse()
        pair[place] = name
        return edits.with_axes(page, "columns", tuple(pair))
