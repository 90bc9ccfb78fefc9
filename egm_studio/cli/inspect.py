"""`egm-studio inspect`."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering

if TYPE_CHECKING:
    from egm_studio.cli.request import CommandRequest


@click.command(short_help="List each photo's person and eyes, and the skipped files.")
@options.data
@options.reading
@options.as_json
@answering
def inspect(request: "CommandRequest") -> Answer:
    """Show how DATA is read: each photo's person and eyes, and every skipped file.

    \b
    Examples:
      egm-studio inspect photos/
      egm-studio inspect photos/ --ignore-annotations --json
    """
    from egm_studio.analysis.review import remarks
    from egm_studio.datasets.copies import Copies
    from egm_studio.datasets.naming import natural_key
    from egm_studio.faces.records import Skipped
    from egm_studio.study.data.face_set import face_shape

    saved = replace(request, recompute=True).open()
    data, corrected = saved.study.data, saved.study.edits.eyes
    images: list[dict[str, Any]] = []
    skipped, notes = list(data.catalogue.skipped), [saved.note]
    _, align = face_shape(saved.study.settings)
    copies, doubts = Copies(data.loader), {}
    for face in data.loader.faces(align=align):
        copies.add(face)
        if isinstance(face, Skipped):
            skipped.append(face)
            continue
        path = face.photo.path
        if align and path in corrected:
            face = data.corrected(face.photo, corrected[path], 1)
        images.append({
            "path": path, "person": face.photo.person, "eyes": face.eyes and sorted(face.eyes),
            "eyes_from": face.eyes_from, "confidence": face.confidence,
        })  # fmt: skip
        doubts[path] = list(remarks([face]))
    unused = copies.found()
    images = [image for image in images if image["path"] not in unused]
    skipped = sorted([*skipped, *unused.values()], key=lambda one: natural_key(one.path))
    notes += [doubt for image in images for doubt in doubts[image["path"]]]
    notes += [f"Skipped {one.path}: {one.reason}" for one in skipped]
    record = {
        "images": images,
        "skipped": [asdict(one) for one in skipped],
        "naming": data.catalogue.description,
        "notes": [note for note in notes if note],
    }
    return record, _lines(images, len(skipped), data.catalogue.description)


def _lines(images: list[dict[str, Any]], skipped: int, naming: str) -> Iterator[str]:
    path_width, person_width = (
        max((len(image[key]) for image in images), default=0) for key in ("path", "person")
    )
    for image in images:
        eyes = " ".join(f"({x:.1f}, {y:.1f})" for x, y in image["eyes"] or ())
        found = f"{eyes}  {image['eyes_from']}" if eyes else "no face"
        yield f"{image['path']:{path_width}}  {image['person']:{person_width}}  {found}"
    people = len({image["person"] for image in images})
    yield f"Photos: {len(images)}. People: {people}. Skipped: {skipped}. {naming}"
