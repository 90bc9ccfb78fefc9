"""Pictures, heatmaps and regions as RGBA pixels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egm_studio.drawing.axes import extent
from egm_studio.drawing.palette import colours_of, is_dark, rgba
from egm_studio.drawing.scene import Bitmap, Heatmap, Region

# Renderers interpolate linearly, which shows the pixels of a small face and aliases a large photo.
_SMALLEST, _LARGEST = 320, 2048


def pixels_of(layer: Bitmap | Heatmap | Region) -> NDArray[np.uint8]:
    """RGBA (h, w, 4)."""
    match layer:
        case Bitmap():
            return _bitmap(layer)
        case Heatmap():
            return _heatmap(layer)
        case Region():
            return _region(layer)


def cell_texts(layer: Heatmap) -> Iterator[tuple[float, float, str, bool]]:
    """The middle (x, y) of each cell with a value and a text, the text, and whether it is dark."""
    if layer.texts is None:
        return
    (x0, y0, x1, y1), (rows, columns) = extent(layer), layer.values.shape
    dark = is_dark(colours_of(layer.values, layer.scale))
    for (row, column), text in np.ndenumerate(np.asarray(layer.texts)):
        if text and not np.isnan(layer.values[row, column]):
            x, y = x0 + (column + 0.5) * (x1 - x0) / columns, y0 + (row + 0.5) * (y1 - y0) / rows
            yield x, y, str(text), bool(dark[row, column])


def as_bytes(pixels: NDArray) -> NDArray[np.uint8]:
    """Grey levels of any type as contiguous bytes."""
    if pixels.dtype != np.uint8:
        pixels = np.rint(np.nan_to_num(pixels).clip(0, 255))
    return np.ascontiguousarray(pixels, np.uint8)


def _resized(pixels: NDArray, method: Image.Resampling) -> Image.Image:
    image = Image.fromarray(pixels)
    longest = max(image.size)
    if longest > _LARGEST:
        return image.reduce(-(-longest // _LARGEST))
    factor = -(-_SMALLEST // longest)
    return image.resize((image.width * factor, image.height * factor), method)


def _coverage(mask: NDArray) -> NDArray[np.uint8]:
    levels = mask.astype(bool) * np.uint8(255)
    return np.asarray(_resized(levels, Image.Resampling.BILINEAR))


def _bitmap(layer: Bitmap) -> NDArray:
    image = _resized(as_bytes(layer.pixels), Image.Resampling.BICUBIC).convert("RGBA")
    if layer.padding is not None and layer.padding.any():
        period = max(image.size) // 40
        diagonals = (np.arange(image.width + image.height) % period < period / 4) * 40 + 70
        hatch = np.lib.stride_tricks.sliding_window_view(diagonals.astype(np.uint8), image.width)
        cover = Image.fromarray(_coverage(layer.padding) // 4 * 3)
        image.paste(Image.fromarray(hatch[: image.height]), mask=cover)
    return np.asarray(image)


def _heatmap(layer: Heatmap) -> NDArray:
    pixels = colours_of(layer.values, layer.scale)
    pixels[..., 3] = pixels[..., 3] * layer.opacity
    return np.asarray(_resized(pixels, Image.Resampling.BICUBIC)) if layer.smooth else pixels


def _region(layer: Region) -> NDArray:
    # Partly covered pixels form the border, which is drawn stronger than the inside.
    tints = np.tile(np.array(rgba(layer.colour, dark=True), np.uint8), (256, 1))
    tints[:, 3] = np.interp(range(256), [0, 40, 128, 215, 255], [0, 0, 240, 110, 90])
    return tints.take(_coverage(layer.mask), axis=0)
