"""A few of the sample's people in a folder of their own."""

import shutil
from pathlib import Path

from egm_studio.bundled import SAMPLE

IMAGES = 6
CLIENTS, IMPOSTORS = ("s1", "s2", "s3", "s4"), {"s5": "eval", "s6": "test", "s7": "test"}
PEOPLE = (*CLIENTS, *IMPOSTORS)


def copy_photos(folder: Path, people=PEOPLE, images=IMAGES) -> Path:
    paths = [f"{person}/{n}.pgm" for person in people for n in range(1, images + 1)]
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(SAMPLE / path, folder / path)
    header, *rows = (SAMPLE / "eyes.csv").read_text().splitlines()
    rows = [row for row in rows if row.split(",")[0] in paths]
    (folder / "eyes.csv").write_text("\n".join([header, *rows]))
    return folder


def write_split(file: Path) -> Path:
    """Clients train on images 1 to 3, evaluate on 4 and test on 5 and 6."""
    roles = ["train"] * 3 + ["eval", "test", "test"]
    rows = [
        f"{person}/{n}.pgm,{person},{IMPOSTORS.get(person, role)}"
        for person in PEOPLE
        for n, role in enumerate(roles, 1)
    ]
    file.write_text("\n".join(["path,person,role", *rows]))
    return file
