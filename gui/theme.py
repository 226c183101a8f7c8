"""Colours, sizes and icons, light and dark."""

from dataclasses import dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from engine.project.view import Style

# After the colour-blind-safe palette of Okabe and Ito, continued with Paul Tol's muted one.
_CLASS_COLOURS = (
    ("#0072b2", "#4aa8e8"), ("#e07b00", "#f0a030"), ("#009e73", "#2fc79a"), ("#cc79a7", "#e08fbd"),
    ("#56b4e9", "#a5dcf7"), ("#882255", "#e0607e"), ("#999933", "#cfcf55"), ("#332288", "#9a8cf0"),
    ("#aa4499", "#d070c8"), ("#44aa99", "#7fd8c8"), ("#775533", "#c09a70"),
)  # fmt: skip

# In greyscale each class has a grey of its own, and a line in that grey takes these dashes and
# gaps, in widths of the line. With seven markers, no two of the first 42 classes look the same.
_GREY_DASHES = {
    0xFF272727: (),
    0xFF939393: (7, 2),
    0xFF5B5B5B: (5, 1.4, 1.2, 1.4),
    0xFFA9A9A9: (2, 1),
    0xFF414141: (4, 1.2, 1.2, 1.2, 1.2, 1.2),
    0xFF797979: (9, 1.5, 3, 1.5),
}

_BODY = '<rect x="3.5" y="7.5" width="9" height="6" rx="1"'
_ICONS = {
    "locked": _BODY + ' fill="INK"/><path d="M5.5 7V5a2.5 2.5 0 0 1 5 0v2"/>',
    "unlocked": _BODY + '/><path d="M5.5 7V4.5a2.5 2.5 0 0 1 5 0"/>',
    "remove": '<path d="M4.5 4.5l7 7M11.5 4.5l-7 7"/>',
    "play": '<path d="M5 3.5v9l7.5-4.5z" fill="INK"/>',
    "pause": '<path d="M5.5 4v8M10.5 4v8" stroke-width="2.4"/>',
    "rewind": '<path d="M4 4v8"/><path d="M12 4v8l-6-4z" fill="INK"/>',
    "fill": '<path d="M9.5 3.5h3v3M6.5 12.5h-3v-3M12.5 3.5L9 7M3.5 12.5L7 9"/>',
    "restore": '<path d="M12.5 7h-3.5v-3.5M3.5 9H7v3.5M13 3L9 7M3 13l4-4"/>',
    "fit view": '<path d="M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3"/><circle cx="8" cy="8" r="1.5"/>',
    "folded": '<path d="M6.5 4.5l3.5 3.5-3.5 3.5"/>',
    "unfolded": '<path d="M4.5 6.5l3.5 3.5 3.5-3.5"/>',
    "back": '<path d="M10 4l-4 4 4 4"/>',
}

_STYLE_SHEET = """
QToolBar { border: 0; border-bottom: 1px solid $rule; padding: 3px 6px; spacing: 3px; }
QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 2px 4px; }
QToolButton[role="boxed"] { background: $paper; border-color: $rule; }
QToolButton:hover, QToolButton:focus { border-color: $accent; }
QToolButton[role="boxed"]:hover, QToolButton[role="boxed"]:focus { border-color: $accent; }
QToolButton:checked { background: $accent; color: white; }
QToolButton::menu-indicator { image: none; }
QToolButton[role="link"] { color: $accent; padding: 0 3px; }
QToolButton[role="main"] { background: $accent; color: white; padding: 8px 18px; }
QToolButton[role="icon"] { padding: 0; }
QToolButton[role="fold"] { padding: 1px 2px 1px 0; font-weight: 600; }
QToolButton[role="fold"]:checked { background: transparent; color: $ink; }
QLineEdit { background: $paper; border: 1px solid $rule; border-radius: 3px; padding: 1px 2px; }
QLineEdit[role="name"] { background: transparent; border-color: transparent; font-weight: 600; }
QLineEdit:focus, QLineEdit[role="name"]:hover { border-color: $accent; }
QLineEdit:disabled { background: $panel; }
QLineEdit[wrong="true"] { border-color: $warning; color: $warning; }
QLabel[role="heading"] { color: $muted; font-weight: 600; }
QLabel[role="strong"] { font-weight: 600; }
QLabel[role="muted"] { color: $muted; }
QLabel[role="warning"] { color: $warning; font-weight: 600; }
QLabel[role="large"] { font-size: 22px; background: $paper; }
QWidget[role="paper"] { background: $paper; }
QFrame[role="card"] { border: 0; border-top: 1px solid $rule; }
QScrollBar:vertical { background: transparent; width: 11px; }
QScrollBar:horizontal { background: transparent; height: 11px; }
QScrollBar::handle { background: $rule; border-radius: 3px; margin: 2px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:disabled { background: transparent; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
QCheckBox::indicator:unchecked, QTreeView::indicator:unchecked {
    width: 11px; height: 11px; border: 1px solid $muted; background: $paper;
}
QSlider::groove { height: 4px; border-radius: 2px; background: $rule; }
QSlider::handle { width: 14px; margin: -5px 0; border-radius: 7px; background: $accent; }
QSlider::handle:focus { background: $ink; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QSplitter::handle { background: $rule; }
QTabWidget::pane { border: 0; border-top: 1px solid $rule; }
QTabBar::tab { padding: 4px 9px; border-bottom: 2px solid transparent; color: $muted; }
QTabBar::tab:selected { border-color: $accent; color: $ink; }
QTabBar::tab:focus { background: $rule; }
QStatusBar { border-top: 1px solid $rule; }
QStatusBar::item { border: 0; }
QToolTip { background: $paper; color: $ink; border: 1px solid $muted; padding: 3px; }
"""


@dataclass(frozen=True)
class Theme:
    """The colours and sizes of everything that is drawn."""

    dark: bool = False
    scale: float = 1.0  # Of type and lines on the canvas.
    grey: bool = False  # For print: shades and dashes in place of hues.
    singled_out: str | None = None  # The name of a class. All others are pale.

    @property
    def is_large(self) -> bool:
        return self.scale > 1

    @property
    def enlargement(self) -> str:
        """A style sheet that makes widgets as large as the type on the canvas."""
        if not self.is_large:
            return ""
        type_size, icon = round(12 * self.scale), round(16 * self.scale)
        return f"QWidget {{ font-size: {type_size}px; }} QToolButton {{ icon-size: {icon}px; }}"

    @property
    def paper(self) -> QColor:
        return QColor("#17191d" if self.dark else "#ffffff")

    @property
    def panel(self) -> QColor:
        return self._either("#22252b", "#f3f4f6", "#f4f4f4")

    @property
    def ink(self) -> QColor:
        return self._either("#e6e8ec", "#1d2129", "#000000")

    @property
    def muted(self) -> QColor:
        return self._either("#9aa2b1", "#5f6775", "#555555")

    @property
    def rule(self) -> QColor:
        return self._either("#3b404a", "#d5d9e0", "#d8d8d8")

    @property
    def accent(self) -> QColor:
        return self._either("#3f83e0", "#1f66c9", "#303030")

    @property
    def warning(self) -> QColor:
        if self.grey:
            return self._own_colour(Style("", 1))
        return QColor("#ff8a80" if self.dark else "#b3261e")

    def _either(self, dark: str, light: str, grey: str) -> QColor:
        return QColor(grey if self.grey else dark if self.dark else light)

    def pale(self, colour: QColor, strength: float = 0.25) -> QColor:
        """Mixed with the paper, and opaque, so that a heap of pale marks is no darker than one."""
        parts = [(c.red(), c.green(), c.blue()) for c in (colour, self.paper)]
        red, green, blue = (round(b + strength * (a - b)) for a, b in zip(*parts, strict=True))
        return QColor(red, green, blue)

    def colour(self, style: Style) -> QColor:
        own = self._own_colour(style)
        return own if self.singled_out in (None, style.name) else self.pale(own)

    def _own_colour(self, style: Style) -> QColor:
        if self.grey:
            return QColor.fromRgb(list(_GREY_DASHES)[style.slot % len(_GREY_DASHES)])
        return QColor(style.colour or _CLASS_COLOURS[style.slot % len(_CLASS_COLOURS)][self.dark])

    def font(self, size: float = 1.0, bold: bool = False) -> QFont:
        """Sized in pixels, so that a figure's text is the same on every kind of page."""
        font = QApplication.font()
        font.setPixelSize(round(12 * size * self.scale))
        font.setBold(bold)
        return font

    def icon(self, name: str, strong: bool = True) -> QIcon:
        return _icon(name, (self.ink if strong else self.muted).name())

    def install(self) -> None:
        roles = "paper", "panel", "ink", "muted", "rule", "accent", "warning"
        sheet = Template(_STYLE_SHEET).substitute({r: getattr(self, r).name() for r in roles})
        application = QApplication.instance()
        if isinstance(application, QApplication) and application.styleSheet() != sheet:
            application.setStyle("Fusion")
            application.setPalette(self._palette())
            application.setStyleSheet(sheet)

    def _palette(self) -> QPalette:
        palette, role = QPalette(self.panel, self.panel), QPalette.ColorRole
        for roles, colour in (
            ((role.Base, role.ToolTipBase), self.paper),
            ((role.AlternateBase,), self.panel),
            ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), self.ink),
            ((role.PlaceholderText,), self.muted),
            ((role.Highlight, role.Link, role.Accent), self.accent),
            ((role.HighlightedText,), QColor("white")),
        ):
            for one in roles:
                palette.setColor(one, colour)
        for one in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, one, faded(self.muted, 0.6))
        return palette


def system_is_dark() -> bool:
    return QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def dashes_of(colour: QColor) -> tuple[float, ...]:
    """Empty, unless the colour is the grey of a class whose lines are dashed."""
    return _GREY_DASHES.get(colour.rgb(), ())


@cache
def _icon(name: str, ink: str) -> QIcon:
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke="INK" '
        f'stroke-width="1.4" stroke-linecap="round" stroke-linejoin="round">{_ICONS[name]}</svg>'
    )
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.replace("INK", ink).encode()).render(painter)
    return QIcon(pixmap)
