"""A view that is not offered yet."""

from PySide6.QtWidgets import QWidget

from gui.store import Store


def applies(store: Store) -> bool:
    return False


class ProfileView(QWidget):
    """Empty."""

    def __init__(self, store: Store) -> None:
        super().__init__()
