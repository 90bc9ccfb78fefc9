"""What another system needs to score a study's claims: the aligned faces, and who claims whom."""

import io
from collections.abc import Mapping
from pathlib import PurePosixPath

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from egm_studio.bundled import EXPORT_MARK
from egm_studio.datasets.tables import csv_text
from egm_studio.evaluation.score_files import HEADER
from egm_studio.faces.face import Face
from egm_studio.faces.records import Role
from egm_studio.study.exports.files import distinct_file_names
from egm_studio.study.study import Study


def face_files(study: Study) -> dict[str, str]:
    """A file for each image in use that shows a face, by the image's path."""
    used = (photo.path for split in study.splitting.splits for photo in split.photos)
    paths = [path for path in dict.fromkeys(used) if study.faces[path].eyes]
    names = distinct_file_names(path.removesuffix(PurePosixPath(path).suffix) for path in paths)
    return {path: f"faces/{name}.png" for path, name in zip(paths, names, strict=True)}


def face_png(face: Face) -> bytes:
    """Marked, so that it never becomes a photo of the set that it came from."""
    content, mark = io.BytesIO(), PngInfo()
    mark.add_text("Software", EXPORT_MARK)
    Image.fromarray(face.pixels).save(content, "PNG", pnginfo=mark)
    return content.getvalue()


def training_csv(study: Study, files: Mapping[str, str]) -> str:
    """Each client's training faces in each fold."""
    rows = (
        (photo.person, files[photo.path], fold)
        for fold, split in enumerate(study.splitting.splits, 1)
        for photo in split.probes("train")
        if photo.path in files
    )
    return csv_text(("bio_ref_subject_id", "face", "fold"), rows)


def claims_csv(study: Study, files: Mapping[str, str], role: Role) -> str | None:
    """A score file with its scores left empty, except where a probe has no face to score."""
    splits, rows = study.splitting.splits, []
    if not all(all(split.claim_counts(role)) for split in splits):
        return None
    for fold, split in enumerate(splits, 1):
        probes = split.probes(role)
        enrolled = {photo.person for photo in split.probes("train") if photo.path in files}
        for row, column in np.argwhere(split.claims(role)).tolist():
            probe, client = probes[column], split.clients[row]
            face = files.get(probe.path, "")
            score = "" if face and client in enrolled else "nan"
            rows.append((probe.path, probe.person, client, score, face, fold))
    return csv_text((*HEADER.split(","), "face", "fold"), rows)
