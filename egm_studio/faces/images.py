"""Decode image files and arrays into upright 8-bit pixels.

Errors are `InputError`s that give the reason alone, for the caller to put beside the file's name.
"""

import bz2
import io
import math
import threading
import warnings
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ExifTags, Image, ImageFile

from egm_studio.errors import InputError
from egm_studio.faces.image_formats import format_of

MAX_PIXELS = 170_000_000
MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 200_000_000

_TOO_MANY_PIXELS = f"has more than {MAX_PIXELS // 10**6} megapixels, the limit"
_TRANSPOSE = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# However many cores there are, only a few large images are in memory at once.
_LARGE_PIXELS = 16_000_000
_large_images = threading.Semaphore(3)

# Pillow warns from 89 megapixels, which phones exceed; MAX_PIXELS is the guard here.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True, eq=False)
class Picture:
    """`pixels`, (h, w) or (h, w, 3), span the whole upright photo of `size` (width, height)."""

    pixels: NDArray[np.uint8]
    size: tuple[int, int]

    @property
    def is_reduced(self) -> bool:
        return self.pixels.shape[1::-1] != self.size

    @property
    def to_photo(self) -> NDArray[np.float64]:
        """(3, 3): takes (x, y, 1) in `pixels` to the full-size photo."""
        x, y = self.size[0] / self.pixels.shape[1], self.size[1] / self.pixels.shape[0]
        return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def read_grey(path: Path, longest_side: int | None = None) -> Picture:
    """The photo in grey, reduced to at most `longest_side`."""
    return decode(read_bytes(path), longest_side)


def read_preview(path: Path, longest_side: int) -> Picture:
    """The photo in colour if it has any, reduced to at most `longest_side`."""
    return decode(read_bytes(path), longest_side, colour=True)


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"is larger than {MAX_FILE_BYTES // 10**6} MB, the limit")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None


def decode(data: bytes, longest_side: int | None = None, colour: bool = False) -> Picture:
    """The upright picture in a file's bytes, reduced by a whole factor to fit `longest_side`."""
    try:
        return _decode(_unpacked(data), longest_side, colour)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(_TOO_MANY_PIXELS) from None
    except Exception as error:  # Decoders raise all kinds of error on damaged files.
        known = not isinstance(error, Image.UnidentifiedImageError)
        detail = " ".join(str(error).split()) if known else "its header cannot be read"
        raise InputError(f"damaged or cut short ({detail or type(error).__name__})") from None


def from_array(pixels: ArrayLike, longest_side: int | None = None) -> Picture:
    """The grey picture in an array (h, w), or (h, w, channels) in RGB or RGBA order."""
    array = np.asarray(pixels)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not (shaped and array.size and array.dtype.kind in "buif"):
        raise InputError(
            "An image is an array of numbers shaped (height, width) or (height, width, 3), "
            f"not {array.dtype} {array.shape}"
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise InputError(f"The image {_TOO_MANY_PIXELS}")
    if array.ndim == 3:  # Alpha fills its range even where the colours do not.
        array = np.dstack([_eight_bit(part) for part in np.dsplit(array, [3]) if part.size])
    image = _flattened(Image.fromarray(_eight_bit(array)), colour=False)
    target = _reduced_size(image.size, longest_side)
    return Picture(np.asarray(image.resize(target, Image.Resampling.BICUBIC)), image.size)


def _unpacked(data: bytes) -> bytes:
    if not data.startswith(b"BZh"):
        return data
    with bz2.open(io.BytesIO(data)) as packed:
        data = packed.read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES:
        raise InputError(f"unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB, the limit")
    return data


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()


def _open(data: bytes) -> ImageFile.ImageFile:
    if (kind := format_of(data)) is None:
        raise InputError("not an image in a known format" if data else "the file is empty")
    if kind == "HEIF":
        _register_heif()
    image = Image.open(io.BytesIO(data), formats=[kind])
    if image.width * image.height > MAX_PIXELS:
        raise InputError(_TOO_MANY_PIXELS)
    if kind == "PPM":
        _refuse_converted_line_endings(image, data)
    return image


def _decode(data: bytes, longest_side: int | None, colour: bool) -> Picture:
    file = _open(data)
    size = file.size
    target = _reduced_size(size, longest_side)
    # A JPEG decodes small; the box is the part of the rounded-up result that the photo covers.
    drafted = file.draft(None, target) if target != size else None
    with _large_images if file.width * file.height > _LARGE_PIXELS else nullcontext():
        image = _flattened(_loaded(file, data), colour)
        if not drafted:  # Some decoders turn the image upright as they load it.
            size = image.size
            target = _reduced_size(size, longest_side)
        if target != size:
            image = image.resize(target, Image.Resampling.BICUBIC, drafted[1] if drafted else None)
    orientation = file.getexif().get(ExifTags.Base.Orientation, 1)
    if orientation in _TRANSPOSE:
        image = image.transpose(_TRANSPOSE[orientation])
        size = (size[1], size[0]) if orientation >= 5 else size
    return Picture(np.asarray(image), size)


def _reduced_size(size: tuple[int, int], longest_side: int | None) -> tuple[int, int]:
    factor = math.ceil(max(size) / longest_side) if longest_side else 1
    return max(1, size[0] // factor), max(1, size[1] // factor)


def _refuse_converted_line_endings(image: ImageFile.ImageFile, data: bytes) -> None:
    """Pillow reads such a file without complaint, with every pixel after a newline shifted."""
    start = image.tile[0][2]
    if data[:2] in (b"P5", b"P6") and b"\r\n" in data[: start + 1]:
        sample_bytes = 2 if int(data[:start].split()[-1]) > 255 else 1
        if len(data) - start > image.width * image.height * len(image.getbands()) * sample_bytes:
            raise InputError("damaged by a line-ending conversion: it was copied as text")


def _loaded(file: ImageFile.ImageFile, data: bytes) -> Image.Image:
    """Pillow keeps the high bytes of 16-bit colour, which is too little if 10 or 12 are used."""
    deep_colour = file.mode == "RGB" and any("RGB;16" in str(tile[3]) for tile in file.tile)
    file.load()
    if not deep_colour or (high := np.asarray(file)).max() >= 64:
        return file
    other_end = {"RGB;16B": "RGB;16L", "RGB;16L": "RGB;16B", "RGB;16N": "RGB;16B"}
    low = _open(data)
    for index, tile in enumerate(low.tile):
        how = tile[3] if isinstance(tile[3], tuple) else (tile[3],)
        low.tile[index] = tile._replace(args=(other_end[how[0]], *how[1:]))
    file.frombytes(_eight_bit(high.astype(np.uint16) << 8 | np.asarray(low)).tobytes())
    return file


def _flattened(image: Image.Image, colour: bool) -> Image.Image:
    """In mode L, or RGB if `colour` is wanted and there. Transparent parts turn white."""
    if image.mode == "F" or image.mode.startswith("I"):
        return Image.fromarray(_eight_bit(np.asarray(image)))
    mode = "RGB" if colour and image.mode not in ("1", "L", "LA") else "L"
    if image.mode == "LAB":
        return image.getchannel("L")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)


def _eight_bit(values: NDArray) -> NDArray[np.uint8]:
    """Scale by the smallest usual range that holds the values, or else by their own."""
    if values.dtype == np.uint8:
        return values
    fractions = values.dtype.kind in "fb"
    scaled = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = float(scaled.min()), float(scaled.max())
    # Resampling leaves fractions a little outside their range.
    slack = 0.1 if fractions else 0.0
    for white in (1,) * fractions + (255, 1023, 4095, 16383, 65535):
        if high <= white * (1 + slack) and low >= -slack * high:
            scaled *= 255 / white
            break
    else:
        scaled[...] = np.interp(scaled, (low, high), (0, 255))
    return np.rint(scaled.clip(0, 255)).astype(np.uint8)
