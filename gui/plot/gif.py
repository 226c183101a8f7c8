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
PALE = 190  # A colour with no channel below this is paper or shading.


def to_pillow(image: QImage) -> "Image":
    from PIL import Image  # noqa: PLC0415 - slow to import

    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    size = rgb.width(), rgb.height()
    return Image.frombytes("RGB", size, bytes(rgb.constBits()), "raw", "RGB", rgb.bytesPerLine())


def gif(images: Sequence[QImage], milliseconds: Sequence[int]) -> bytes:
    """It loops. All frames share one palette and have no dither, so that nothing shimmers."""
    from PIL import Image  # noqa: PLC0415 - slow to import

    palette, frames = _palette(images), []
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


def _palette(images: Sequence[QImage]) -> list[int]:
    """White, and as many pale colours as strong ones, so that the shading has no bands."""
    from PIL import Image  # noqa: PLC0415 - slow to import

    sampled = (to_pillow(images[index]) for index in spread_out(len(images), SAMPLES))
    pixels = np.vstack([np.asarray(image)[::2, ::2].reshape(-1, 3) for image in sampled])
    is_pale, palette = pixels.min(axis=1) >= PALE, [255, 255, 255]
    for part in (pixels[is_pale], pixels[~is_pale]):
        if len(part):
            chosen = Image.fromarray(part[None]).quantize(127, Image.Quantize.MEDIANCUT)
            palette += chosen.getpalette() or []
    return palette


def _nearest(image: QImage, palette: Ints) -> Ints:
    """Each pixel's place in the palette. Pillow's own search is too coarse."""
    opaque = image.convertToFormat(QImage.Format.Format_RGB32)
    codes = np.frombuffer(opaque.constBits(), np.uint32).reshape(opaque.height(), -1) & 0xFFFFFF
    used, places = np.unique(codes), np.empty(1 << 24, np.uint8)
    colours = (used[:, None] >> np.array([16, 8, 0]) & 255).astype(np.float32)
    entries = palette.astype(np.float32)
    places[used] = ((entries**2).sum(axis=1) - 2 * colours @ entries.T).argmin(axis=1)
    return np.asarray(places[codes])
