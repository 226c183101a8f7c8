"""Where the data comes from."""

from collections.abc import Mapping

from PySide6.QtGui import QAction

from engine.data.draws import FEWEST_ROWS, MOST_ROWS
from engine.messages import counted
from engine.project import edits
from engine.project.page import DrawnSample, Page
from engine.stats.family import Family
from gui.controls import NumberField
from gui.layout import action_button, label, row
from gui.panels.columns import Columns
from gui.panels.families import FamilyChoice
from gui.panels.form import Form
from gui.panels.row_choice import RowChooser
from gui.store import Store

MOST_SEED = 2**32 - 1


class DataPanel(Form):
    """The controls of a drawn sample or a table."""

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
        self.chooser = RowChooser(store, actions, tools=("filter", "lasso"))
        self.columns = Columns(store, can_rename=True)

        def drawn(page: Page) -> bool:
            return page.is_drawn

        self.add("", self.title, bool)
        self.add("", self.extent, lambda page: page.table is not None)
        self.begin("sample")
        size = row(self.rows, action_button(actions["resample"]))
        self.add("Rows", size, drawn, f"From {FEWEST_ROWS} to {MOST_ROWS:,}")
        self.begin()
        self.add("Seed", self.seed, drawn, "The same seed gives the same draws")
        self.begin("truth")
        self.add("Truth Σ", self.family, drawn, "The covariance structure of the true classes")
        self.begin()
        self.add("", row(action_button(actions["keep"]), None), drawn)
        self.add(
            "",
            row(action_button(actions["draw"]), None),
            lambda page: not page.has_rows and actions["draw"].isEnabled(),
        )
        self.add("", self.chooser, lambda page: page.table is not None)
        self.add("", self.columns, lambda page: page.table is not None)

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

    def _with_structure(self, page: Page, family: Family) -> Page:
        return edits.with_truth_family(page, self.store.results.truth, family)
