"""Make the gallery's thumbnails, the icon and the README's pictures from the real window.

python -m scripts.make_pictures
"""

import numpy as np
from PIL import Image, ImageOps
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPen, QPolygon

from benchmarks.window import opened_window
from engine.files.stored.examples import RESOURCES, examples
from gui.dialogs.gallery import THUMBNAIL
from gui.plot.gif import gif, to_pillow

DOCS = RESOURCES.parent / "docs"
POINTER = QPolygon([QPoint(*at) for at in ((0, 0), (0, 18), (5, 14), (13, 13))])


def opened(user, key):
    user.store.open(examples()[key].alone())
    user.settle()


def thumbnails(user):
    for example in examples().values():
        user.window.resize(1280, 720)
        opened(user, example.key)
        picture = picture_of(user)
        size = (THUMBNAIL * 2).toTuple()
        kept = (0.5, 0.5) if user.store.scene.dimension else (0, 0)  # Bars start at the top.
        small = ImageOps.fit(
            to_pillow(picture.toImage()), size, Image.Resampling.LANCZOS, centering=kept
        )
        small.quantize(128).save(example.thumbnail, optimize=True)


def picture_of(user):
    whole = user.window.canvas
    if user.page.view.shown != "Plane":
        return whole.made[user.page.view.shown].grab()
    if "beside" in user.page.view.overlays:
        return whole.plane.current.grab()
    return canvas(user) if user.plot else whole.plane.current.bars.grab()


def canvas(user):
    """The inside of the axes, given a thumbnail's shape so that no label is cut."""
    plot, window = user.plot, user.window
    user.command("legend")
    for _ in range(4):
        lacking = plot.frame.width * THUMBNAIL.height() / THUMBNAIL.width() - plot.frame.height
        window.resize(window.width(), window.height() + round(lacking))
        user.settle()
    plot.fit_view()
    user.settle()
    return plot.grab(plot.mapFromScene(plot.box.sceneBoundingRect()).boundingRect())


def animation(user):
    frames = []

    def drag(start, right, down):
        user.press(start)
        for share in (1 - np.cos(np.linspace(0, np.pi, 18))) / 2:
            user.move(at := start + QPoint(round(right * share), round(down * share)))
            picture = user.window.grab()
            with QPainter(picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(Qt.GlobalColor.white, 1.5))
                painter.setBrush(Qt.GlobalColor.black)
                painter.drawPolygon(POINTER.translated(at))
            frames.append(picture.toImage())
        user.release(at)

    opened(user, "qda")
    drag(user.mean("B"), -90, 110)
    drag(user.grip(("end", 1, 0)), 10, 60)
    drag(user.mean("A"), -60, -30)
    (DOCS / "drag.gif").write_bytes(gif(frames, [70] * len(frames)))


if __name__ == "__main__":
    with opened_window() as user:
        user.command("light")
        thumbnails(user)
        user.window.resize(1280, 720)
        opened(user, "penguins")
        user.window.grab().save(str(DOCS / "penguins.png"))
        user.window.resize(1100, 640)
        animation(user)
        QIcon(str(RESOURCES / "icon.svg")).pixmap(QSize(512, 512)).save(str(RESOURCES / "icon.png"))
