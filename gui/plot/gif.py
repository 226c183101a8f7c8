"""Images as an animated GIF."""

from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QImage

from engine import progress
from engine.stats.arrays import Ints, spread_out

if TYPE_CHECKING:
    from PIL.Image import Image

SAMPLES = 8  # The frames that the palette is chosen from.


def to_pillow(image: QImage) -> "Image":
    from PIL import Image  # noqa: PLC0415 - slow to import

    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    size = rgb.width(), rgb.height()
    return Image.frombytes("RGB", size, bytes(rgb.constBits()), "raw", "RGB", rgb.bytesPerLine())


def gif(images: Sequence[QImage], milliseconds: Sequence[int]) -> bytes:
    """It loops. All frames share one palette and have no dither, so that nothing shimmers."""
    from PIL import Image  # noqa: PLC0415 - slow to import

    # Given too many colours, Pillow rounds them all before it chooses.
    width, height = images[0].width() // 3, images[0].height() // 3
    sampled = [images[index] for index in spread_out(len(images), SAMPLES)]
    together = Image.new("RGB", (width, height * len(sampled)))
    for place, image in enumerate(sampled):
        together.paste(to_pillow(image.scaled(width, height)), (0, place * height))
    # White is added, or the paper would be averaged with the palest shades.
    palette, frames = [255, 255, 255, *(together.quantize(254).getpalette() or ())], []
    for index, image in enumerate(images):
        progress.report(index / len(images))
        frames.append(frame := Image.fromarray(_nearest(image, np.reshape(palette, (-1, 3)))))
        frame.putpalette(palette)
    frames[0].save(
        file := BytesIO(),
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=list(milliseconds),
        loop=0,
    )
    return file.getvalue()


def _nearest(image: QImage, palette: Ints) -> Ints:
    """Each pixel's place in the palette. Pillow's own search is coarse, and bands the shading."""
    opaque = image.convertToFormat(QImage.Format.Format_RGB32)
    codes = np.frombuffer(opaque.constBits(), np.uint32).reshape(opaque.height(), -1) & 0xFFFFFF
    used, places = np.unique(codes), np.empty(1 << 24, np.uint8)
    colours = (used[:, None] >> np.array([16, 8, 0]) & 255).astype(np.float32)
    entries = palette.astype(np.float32)
    places[used] = ((entries**2).sum(axis=1) - 2 * colours @ entries.T).argmin(axis=1)
    return np.asarray(places[codes])
