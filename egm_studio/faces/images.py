"""Decode image files and arrays into upright 8-bit pixels.

Errors are `InputError`s that give the reason alone, for the caller to put beside the file's name.
"""

import bz2
import io
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageOps

from egm_studio.errors import InputError
from egm_studio.faces.alignment import stretching
from egm_studio.faces.image_formats import format_of
from egm_studio.faces.levels import Levels, Span

MAX_PIXELS = 170_000_000
MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 200_000_000

_TOO_MANY_PIXELS = f"has more than {MAX_PIXELS // 10**6} megapixels, the limit"
_PNG_DEPTH = slice(24, 25)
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
        return stretching(self.pixels.shape[1::-1], self.size)


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"is larger than {MAX_FILE_BYTES // 10**6} MB, the limit")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None


def read_picture(
    source: Path | bytes | NDArray,
    longest_side: int | None = None,
    levels: Levels | None = None,
    *,
    colour: bool = False,
) -> Picture:
    """The upright picture in a file, its bytes or an array, reduced to fit `longest_side`.

    An array is (h, w), or (h, w, channels) in RGB or RGBA order. Without `levels`, a deep image is
    a set of its own. The picture is grey unless `colour` is wanted and there.
    """
    levels = levels or Levels()
    if isinstance(source, np.ndarray):
        return _picture(_from_values(_checked(source), levels), longest_side, colour)
    with _decoding():
        data = _unpacked(read_bytes(source) if isinstance(source, Path) else source)
        if deep := _deep(data):
            values, orientation = deep
            return _picture(_from_values(values, levels), longest_side, colour, orientation)
        return _picture(_open(data), longest_side, colour)


def deep_values(source: Path | NDArray) -> NDArray | None:
    """The grey or colour values of an image of more than 8 bits; None for any other."""
    if isinstance(source, Path):
        with _decoding():
            if not (deep := _deep(_unpacked(read_bytes(source)))):
                return None
        source = deep[0]
    return None if source.dtype == np.uint8 else _without_alpha(_checked(source))


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(_TOO_MANY_PIXELS) from None
    except Exception as error:  # Decoders raise all kinds of error on damaged files.
        known = not isinstance(error, Image.UnidentifiedImageError)
        detail = " ".join(str(error).split()) if known else "its header cannot be read"
        raise InputError(f"damaged or cut short ({detail or type(error).__name__})") from None


def _checked(array: NDArray) -> NDArray:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (2, 3, 4))
    if not (shaped and array.size and array.dtype.kind in "buif"):
        raise InputError(
            "An image is an array of numbers shaped (height, width) or (height, width, 3), "
            f"not {array.dtype} {array.shape}"
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise InputError(f"The image {_TOO_MANY_PIXELS}")
    return array


def _without_alpha(values: NDArray) -> NDArray:
    return values[:, :, :-1] if values.shape[2:] in ((2,), (4,)) else values


def _from_values(values: NDArray, levels: Levels) -> Image.Image:
    pixels = levels.eight_bit(_without_alpha(values))
    if pixels.shape != values.shape:  # Alpha fills its range even where the colours do not.
        pixels = np.dstack([pixels, Levels().eight_bit(values[:, :, -1])])
    return Image.fromarray(pixels)


def _unpacked(data: bytes) -> bytes:
    if not data.startswith(b"BZh"):
        return data
    with bz2.open(io.BytesIO(data)) as packed:
        data = packed.read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES:
        raise InputError(f"unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB, the limit")
    return data


def _open(data: bytes) -> ImageFile.ImageFile:
    if (kind := format_of(data)) is None:
        raise InputError("not an image in a known format" if data else "the file is empty")
    if kind == "HEIF":
        import pillow_heif

        pillow_heif.register_heif_opener()
    image = Image.open(io.BytesIO(data), formats=[kind])
    if image.width * image.height > MAX_PIXELS:
        raise InputError(_TOO_MANY_PIXELS)
    if kind == "PPM":
        _refuse_converted_line_endings(image, data)
    return image


def _deep(data: bytes) -> tuple[NDArray, int] | None:
    """The values and EXIF orientation of an image of more than 8 bits."""
    kind = format_of(data)
    if kind == "TIFF":
        return _deep_tiff(data)
    if kind not in ("PNG", "PPM", "JPEG2000"):
        return None
    file = _open(data)
    if file.mode == "F" or file.mode.startswith("I"):
        values = np.asarray(file)
    elif kind == "PNG" and data[_PNG_DEPTH] == bytes([16]):
        import imagecodecs  # Pillow keeps only the high bytes of colour: 2 bits of 10.

        values = imagecodecs.png_decode(data)
    else:
        return None
    return values, _orientation(file)


def _deep_tiff(data: bytes) -> tuple[NDArray, int] | None:
    """Pillow opens few kinds of float TIFF, and reads deep white-is-zero ones as negatives."""
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        if page.bitspersample <= 8:
            return None
        if page.imagewidth * page.imagelength > MAX_PIXELS or page.size > 4 * MAX_PIXELS:
            raise InputError(_TOO_MANY_PIXELS)
        values = page.asarray()
        values = _checked(np.moveaxis(values, 0, -1) if page.axes.startswith("S") else values)
        if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
            values = _without_alpha(values)
            black, white, _ = Span.of(values).rounded()
            values = (black + white - values.clip(black, white)).astype(values.dtype)
        return _checked(values), int(page.tags.valueof("Orientation", 1))


def _orientation(image: Image.Image) -> int:
    return image.getexif().get(ExifTags.Base.Orientation, 1)


def _picture(
    file: Image.Image, longest_side: int | None, colour: bool, orientation: int | None = None
) -> Picture:
    size = file.size
    target = _reduced_size(size, longest_side)
    # A JPEG decodes small; the box is the part of the rounded-up result that the photo covers.
    drafted = file.draft(None, target) if target != size else None
    with _large_images if file.width * file.height > _LARGE_PIXELS else nullcontext():
        file.load()
        image = _flattened(file, colour)
        if not drafted:  # Some decoders turn the image upright as they load it.
            size = image.size
            target = _reduced_size(size, longest_side)
        if target != size:
            image = image.resize(target, Image.Resampling.BICUBIC, drafted[1] if drafted else None)
    if (orientation := orientation or _orientation(file)) in range(2, 9):
        # On a bare copy, as Pillow would write the file's other tags anew, and they may be damaged.
        image = Image.fromarray(np.asarray(image))
        image.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(image, in_place=True)
        size = (size[1], size[0]) if orientation >= 5 else size
    return Picture(np.asarray(image), size)


def _reduced_size(size: tuple[int, int], longest_side: int | None) -> tuple[int, int]:
    factor = math.ceil(max(size) / longest_side) if longest_side else 1
    return max(1, size[0] // factor), max(1, size[1] // factor)


def _refuse_converted_line_endings(image: ImageFile.ImageFile, data: bytes) -> None:
    """Pillow reads such a file without complaint, with every pixel after a newline shifted."""
    start = image.tile[0].offset
    if data[:2] in (b"P5", b"P6") and b"\r\n" in data[: start + 1]:
        sample_bytes = 2 if int(data[:start].split()[-1]) > 255 else 1
        if len(data) - start > image.width * image.height * len(image.getbands()) * sample_bytes:
            raise InputError("damaged by a line-ending conversion: it was copied as text")


def _flattened(image: Image.Image, colour: bool) -> Image.Image:
    """In mode L, or RGB if `colour` is wanted and there. Transparent parts turn white."""
    mode = "RGB" if colour and image.mode not in ("1", "L", "LA") else "L"
    if image.mode == "LAB":
        return image.getchannel("L")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)
