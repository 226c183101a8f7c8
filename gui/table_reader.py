"""Reading a table in the background, with the questions that may come up on the way."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.data.pairing import Pairing, paired
from engine.data.table import Table
from engine.files.reading.layout import Ambiguous, Layout
from engine.files.reading.origins import TableOrigin
from engine.files.reading.tables import read_table
from engine.models.settings import Settings
from gui.dialogs import files
from gui.dialogs.pairing import MOST_ASKED, PairingDialog
from gui.dialogs.preview import Preview
from gui.layout import open_dialog
from gui.store import Store

UseTable = Callable[[Table, Settings | None], Callable[[], object]]


class TableReader:
    """Asks about a table's layout, or which of its columns are the model's, only when in doubt."""

    def __init__(self, window: QWidget, store: Store) -> None:
        self._window, self._store = window, store

    def read(
        self,
        origin: TableOrigin,
        prepare: UseTable,
        preview: bool = False,
        to_score: Sequence[str] = (),
    ) -> None:
        """`prepare` runs in the background, and gives what is then to be done in the window."""

        def work(layout: Layout | None, roles: Settings | None) -> Callable[[], object]:
            try:
                parsed = read_table(origin, layout or Layout(), to_score=to_score)
            except Ambiguous:
                if layout:
                    raise
                return ask
            return prepare(parsed.table, roles) if layout or parsed.is_plain else ask

        def finish(act: Callable[[], object]) -> None:
            if isinstance(origin, Path):
                files.remember(origin)
            act()

        def start(layout: Layout | None = None, roles: Settings | None = None) -> None:
            self._store.run(f"Reading {origin.name}", partial(work, layout, roles), finish, "open")

        def ask() -> None:
            dialog = Preview(self._window, origin, self._store, to_score)
            dialog.accepted.connect(lambda: start(dialog.layout_chosen, dialog.roles))
            open_dialog(dialog)

        ask() if preview else start()

    def read_to_score(self, path: Path, needed: Sequence[str], prepare: UseTable) -> None:
        """Read a table under the model's names, asking for those that cannot be matched."""
        page = self._store.page
        optional = filter(None, [page.settings.label, page.settings.rows.counts])
        wanted = list(dict.fromkeys([*needed, *optional]))

        def use(table: Table) -> None:
            work = partial(prepare, table, None)
            self._store.run(f"Reading {path.name}", work, lambda act: act(), "open")

        def pair(table: Table, _: object) -> Callable[[], object]:
            pairing = Pairing.of(wanted, table.names)
            lacking = {n: page.heading(n).name for n in needed if n not in pairing.pairs}
            if not lacking:
                return prepare(paired(table, pairing.pairs), None)
            if len(lacking) > min(len(table.columns) - len(pairing.pairs), MOST_ASKED):
                table.require(list(lacking))
            return lambda: open_dialog(PairingDialog(self._window, table, pairing, lacking, use))

        self.read(path, pair, to_score=[name for name in needed if name != page.settings.label])
