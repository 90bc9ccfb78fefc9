import bz2
import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps

from egm_studio.bundled import SAMPLE
from egm_studio.errors import InputError
from egm_studio.faces import images
from egm_studio.faces.images import read_picture

GREY = np.asarray(Image.open(SAMPLE / "s1/1.pgm"))
FACE = Image.fromarray(GREY)
PGM = (SAMPLE / "s1/1.pgm").read_bytes()


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def scaled(white, dtype):
    return (GREY * (white / 255)).astype(dtype)


def deep_colour_png(values, size=(92, 112)):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    rows = b"".join(b"\0" + row.repeat(3).astype(">u2").tobytes() for row in values)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 16, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def heic(image, **options):
    file = io.BytesIO()
    pillow_heif.from_pillow(image).save(file, quality=90, **options)
    return file.getvalue()


def tiff(values, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, values, **options)
    return file.getvalue()


FILES = {
    "white is zero": lambda: tiff(255 - GREY, photometric="miniswhite"),
    "white is zero, deep": lambda: tiff(~scaled(65535, np.uint16), photometric="miniswhite"),
    "white is zero, float": lambda: tiff(1 - scaled(1, "f4"), photometric="miniswhite"),
    "doubles": lambda: tiff(scaled(1, float), compression="lzw"),
    "halves": lambda: tiff(scaled(1, "f2"), byteorder=">"),
    "float planes": lambda: tiff(np.stack([scaled(1, "f4")] * 3), photometric="rgb"),
    "10-bit colour TIFF": lambda: tiff(np.dstack([scaled(1023, "u2")] * 3), photometric="rgb"),
    "deep and turned": lambda: tiff(np.rot90(scaled(4095, "u2")), extratags=[(274, 3, 1, 6)]),
    "bz2": lambda: bz2.compress(PGM),
    "palette": lambda: saved(FACE.convert("RGB").quantize(), "GIF"),
    "CMYK": lambda: saved(FACE.convert("CMYK"), "JPEG", quality=98),
    "BMP": lambda: saved(FACE.convert("RGB"), "BMP"),
    "WebP": lambda: saved(FACE, "WEBP", lossless=True),
    "HEIC": lambda: heic(FACE.convert("RGB")),
    "16 bits": lambda: saved(Image.fromarray(scaled(65535, np.uint16)), "PNG"),
    "12 bits": lambda: saved(Image.fromarray(scaled(4095, np.uint16)), "TIFF"),
    "10 bits": lambda: b"P5 92 112 65535\n" + scaled(1023, ">u2").tobytes(),
    "10 bits declared": lambda: b"P5 92 112 1023\n" + scaled(1023, ">u2").tobytes(),
    "16-bit colour": lambda: deep_colour_png(scaled(65535, np.uint16)),
    "10-bit colour": lambda: deep_colour_png(scaled(1023, np.uint16)),
    "fractions": lambda: saved(Image.fromarray(scaled(1, np.float32)), "TIFF"),
    "floats": lambda: saved(Image.fromarray(scaled(255, np.float32)), "TIFF"),
    "plain PGM": lambda: b"P2\r\n92 112\r\n255\r\n" + " ".join(map(str, GREY.flat)).encode(),
    "CRLF comment": lambda: b"P5\r\n# x\r\n92 112\r\n255\n" + GREY.tobytes(),
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_gives_the_same_face(form):
    picture = read_picture(FILES[form]())
    assert (picture.size, picture.pixels.dtype) == ((92, 112), np.uint8)
    assert np.abs(picture.pixels.astype(int) - GREY).mean() < 1


@pytest.mark.parametrize(
    "array",
    [
        GREY[:, :, None],
        np.dstack([GREY] * 3),
        np.dstack([*[scaled(4095, np.uint16)] * 3, np.full(GREY.shape, 65535, np.uint16)]),
        GREY.astype(np.int64),
        GREY / 255,
        np.asfortranarray(GREY),
    ],
)
def test_arrays(array):
    assert np.array_equal(read_picture(np.asarray(array)).pixels, GREY)


def test_standardised_arrays_are_stretched():
    pixels = read_picture((GREY - GREY.mean()) / GREY.std()).pixels
    assert np.ptp(pixels) > 127
    assert np.corrcoef(pixels.flat, GREY.flat)[0, 1] > 0.999


@pytest.mark.parametrize("array", [np.zeros(9), np.zeros((3, 9, 9)), np.zeros((0, 9)), [["a"]]])
def test_bad_arrays(array):
    with pytest.raises(InputError, match="shaped"):
        read_picture(np.asarray(array))


def test_transparency_turns_white():
    alpha = np.full(GREY.shape, 255, np.uint8)
    alpha[:10] = 0
    pixels = read_picture(saved(Image.fromarray(np.dstack([GREY, alpha])), "PNG")).pixels
    assert np.array_equal(pixels, np.where(alpha, GREY, 255))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "HEIC"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(kind, orientation):
    image = FACE.convert("RGB")
    exif = image.getexif()
    exif[0x0112] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image).convert("L"))
    plain = FACE.convert("RGB")
    data = (
        heic(plain, exif=exif.tobytes())
        if kind == "HEIC"
        else saved(plain, kind, exif=exif, **({"quality": 98} if kind == "JPEG" else {}))
    )
    assert np.abs(read_picture(data).pixels.astype(int) - expected).mean() < 1
    assert read_picture(data, 60).size == expected.shape[::-1]


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_reduced_picture_maps_back_to_the_full_photo(kind):
    upright = np.zeros((1003, 765), np.uint8)
    upright[800:861, 600:661] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = read_picture(saved(Image.fromarray(np.rot90(upright)), kind, exif=exif), 200)
    assert picture.size == (765, 1003)
    assert 100 < max(picture.pixels.shape) <= 200
    weights = picture.pixels * (picture.pixels > 8)
    y, x = (np.average(axis, weights=weights) for axis in np.indices(weights.shape))
    assert picture.to_photo @ (x, y, 1) == pytest.approx((630, 830, 1), abs=0.4)


def test_a_preview_keeps_colour(tmp_path):
    Image.new("RGB", (300, 200), (200, 10, 20)).save(tmp_path / "red.png")
    preview = read_picture(tmp_path / "red.png", 100, colour=True)
    assert (preview.size, preview.pixels.shape) == ((300, 200), (66, 100, 3))
    assert tuple(preview.pixels[5, 5]) == (200, 10, 20)
    assert read_picture(SAMPLE / "s1/1.pgm", 500, colour=True).pixels.shape == (112, 92)


BAD_FILES = {
    "empty": b"",
    "not an image": b"<html>",
    "cut short": saved(FACE, "JPEG")[:-400],
    "damaged": bz2.compress(PGM)[:-100],
    "line-ending": PGM.replace(b"\n", b"\r\n"),
    "170 megapixels": deep_colour_png([], (13100, 13100)),
    "megapixels": deep_colour_png([], (90000, 90000)),
}


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("reason", BAD_FILES)
def test_bad_files(reason):
    with pytest.raises(InputError, match=reason):
        read_picture(BAD_FILES[reason])


def test_byte_limits(monkeypatch):
    monkeypatch.setattr(images, "MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(images, "MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_picture(bz2.compress(PGM))
    with pytest.raises(InputError, match="larger than"):
        read_picture(SAMPLE / "s1/1.pgm")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["palette", "CMYK", "12 bits", "10 bits", "10-bit colour", "bz2"])
def test_damage_gives_pixels_or_an_input_error(form, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 100_000)
    random, data = np.random.default_rng(0), np.frombuffer(FILES[form](), np.uint8)
    for _ in range(40):
        damaged = data.copy()
        damaged[random.integers(0, 200, 2)] = random.integers(0, 256, 2)
        try:
            pixels = read_picture(damaged.tobytes()).pixels
        except InputError:
            continue
        assert (pixels.ndim, pixels.dtype) == (2, np.uint8)
