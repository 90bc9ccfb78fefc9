"""Keep the sample's aligned faces between runs: aligning them would be half of every start.

Only the sample's, as users' faces must not outlive their photos in a folder that they never see.
"""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import PIL
import skimage

from egm_studio import faces as face_code
from egm_studio.bundled import SAMPLE
from egm_studio.faces.face import Face, Sketch
from egm_studio.faces.records import Photo, Skipped
from egm_studio.user_cache import cache_folder, keep

_CODE = (*Path(face_code.__file__).parent.glob("*.py"), Path(__file__).with_name("loading.py"))


def recall(photos: Sequence[Photo]) -> list[Face] | None:
    """The faces, if they were kept for these very files and eyes by this very code."""
    try:
        with np.load(_file()) as kept:
            if kept["key"] != _key(photos):
                return None
            pixels, inside, to_photo = kept["pixels"], kept["inside"], kept["to_photo"]
            sizes, eyes = kept["sizes"].tolist(), kept["eyes"].tolist()
            fingerprints = kept["fingerprints"].tolist()
            sketches = list(map(Sketch, kept["pixel_hashes"].tolist(), kept["thumbnails"]))
    except Exception:  # Reading damaged bytes can raise anything.
        return None
    return [
        Face(
            photo, pixels[n], inside[n], to_photo[n], size=tuple(sizes[n]),
            eyes=(tuple(eyes[n][0]), tuple(eyes[n][1])), eyes_from="annotation", confidence=1.0,
            fingerprint=fingerprints[n], sketch=sketches[n],
        )
        for n, photo in enumerate(photos)
    ]  # fmt: skip


def remember(outcomes: Sequence[Face | Skipped]) -> None:
    """Keep them in place of the last, unless any photo gave more trouble than the sample's do."""
    faces = [one for one in outcomes if isinstance(one, Face) and one.eyes_from == "annotation"]
    if len(faces) < len(outcomes) or any(face.shadows is not None for face in faces):
        return
    sketches = [face.sketch for face in faces if face.sketch]
    content = io.BytesIO()
    np.savez(
        content,
        key=_key([face.photo for face in faces]),
        pixels=[face.pixels for face in faces],
        inside=[face.inside for face in faces],
        to_photo=[face.to_photo for face in faces],
        sizes=[face.size for face in faces],
        eyes=np.array([face.eyes for face in faces]),
        fingerprints=[face.fingerprint for face in faces],
        pixel_hashes=[sketch.pixel_hash for sketch in sketches],
        thumbnails=[sketch.thumbnail for sketch in sketches],
    )
    keep(_file(), content.getvalue())


def _file() -> Path:
    return cache_folder() / "sample.npz"


def _key(photos: Sequence[Photo]) -> str:
    versions = [library.__version__ for library in (PIL, skimage, np)]
    key = hashlib.sha256(repr((versions, [(one.path, one.eyes) for one in photos])).encode())
    for file in (*sorted(_CODE), *(SAMPLE / photo.path for photo in photos)):
        key.update(file.read_bytes())
    return key.hexdigest()
