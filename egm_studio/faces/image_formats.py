"""Tell image files by their names and first bytes, without decoding them."""

import re

SIGNATURE_BYTES = 16
_SUFFIX = re.compile(
    r"\.(jpe?g|jpe|jfif|png|gif|bmp|tiff?|p[bgpnf]m|webp|jp2|hei[cf]|avif|ras)(\.bz2)?$",
    re.IGNORECASE,
)
# Only these of Pillow's decoders ever see a user's file.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "PPM": rb"P[1-6f]\s+[#\d]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{4}\0\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF.{4}WEBP",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "HEIF": rb".{4}ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    "AVIF": rb".{4}ftypavi[fs]",
    "SUN": rb"\x59\xa6\x6a\x95",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%s>%s)" % (name.encode(), start) for name, start in _SIGNATURES.items()),
    re.DOTALL,
)


def has_image_suffix(name: str) -> bool:
    return bool(_SUFFIX.search(name))


def has_lossy_suffix(name: str) -> bool:
    return bool(re.search(r"\.(jpe?g|jpe|jfif|webp|hei[cf]|avif)$", name, re.IGNORECASE))


def without_image_suffix(name: str) -> str:
    """`a.3.jpg` gives `a.3` and `a.ppm.bz2` gives `a`; `subject01.happy` stays."""
    return _SUFFIX.sub("", name)


def format_of(data: bytes) -> str | None:
    """Pillow's name for the format of a file that starts with `data`."""
    match = _SIGNATURE.match(data)
    return match.lastgroup if match else None
