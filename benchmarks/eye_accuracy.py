"""Measure the eye finder on a folder of photos, and draw what it found.

python benchmarks/eye_accuracy.py FOLDER [--eyes EYES.csv] [--trials] [--sheet SHEET.png]
"""

import cmath
import csv
import io
import math
import time
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from egm_studio.faces.alignment import CANVAS_EYES, DOUBTFUL, HEIGHT, WIDTH, align_by_eyes
from egm_studio.faces.eyes import finder as eye_finder
from egm_studio.faces.eyes import model as eye_model

# Each trial takes and returns a grey photo and its eyes, as two complex numbers x + iy.


def reframed(grey, eyes, size, middle, eye_distance, degrees=0.0):
    """The photo moved so that its eyes lie about `middle` in a frame of `size`."""
    wanted = middle + cmath.rect(eye_distance, math.radians(degrees)) * np.array([-0.5, 0.5])
    step = (eyes[1] - eyes[0]) / (wanted[1] - wanted[0])
    origin = eyes[0] - step * wanted[0] + (0.5 + 0.5j) * (1 - step)
    blur = ImageFilter.GaussianBlur(0.4 * math.sqrt(max(abs(step) ** 2 - 1, 0)))
    matrix = (step.real, -step.imag, origin.real, step.imag, step.real, origin.imag)
    image = Image.fromarray(grey).filter(blur)
    image = image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC)
    return np.array(image), wanted


def tilted(grey, eyes, rng):
    return reframed(grey, eyes, (640, 480), 320 + 220j, rng.uniform(40, 90), rng.choice([-30, 30]))


def small_in_frame(grey, eyes, rng):
    middle = complex(rng.uniform(100, 540), rng.uniform(80, 400))
    return reframed(grey, eyes, (640, 480), middle, rng.uniform(15, 25), rng.uniform(-15, 15))


def tight_crop(grey, eyes, rng):
    return reframed(grey, eyes, (168, 192), 84 + 52j, rng.uniform(85, 100), rng.uniform(-5, 5))


def thumbnail(grey, eyes, rng):
    return reframed(grey, eyes, (64, 64), 32 + 27j, rng.uniform(14, 30), rng.uniform(-15, 15))


def dim_and_noisy(grey, eyes, rng):
    dim = 40 * (grey / 255) ** 1.5 + rng.normal(0, 2, grey.shape)
    return dim.clip(0, 255).astype(np.uint8), eyes


def half_in_shadow(grey, eyes, rng):
    across = (np.arange(grey.shape[1]) - eyes.mean().real) / abs(eyes[1] - eyes[0])
    light = 0.54 + 0.46 * np.tanh(rng.choice([-6, 6]) * across)
    return (grey * light + rng.normal(0, 2, grey.shape)).clip(0, 255).astype(np.uint8), eyes


def blurred_jpeg(grey, eyes, rng):
    file = io.BytesIO()
    blur = ImageFilter.GaussianBlur(0.04 * float(abs(eyes[1] - eyes[0])))
    Image.fromarray(grey).filter(blur).save(file, "JPEG", quality=15)
    return np.array(Image.open(file)), eyes


def among_bystanders(grey, eyes, rng):
    """On scikit-image's photo of a workshop, between two smaller copies of the face."""
    from skimage import data

    scene = np.array(Image.fromarray(data.stereo_motorcycle()[0]).convert("L").resize((640, 480)))
    y, x = np.indices(scene.shape)
    for middle, size in ((90 + 180j, 40), (550 + 260j, 34), (320 + 200j, 50)):
        layer, placed = reframed(grey, eyes, (640, 480), middle, size, rng.uniform(-20, 20))
        head = np.hypot((x - middle.real) / 1.3, (y - middle.imag) / 2) < size
        scene[head] = layer[head]
    return scene, placed


TRIALS = (
    tilted,
    small_in_frame,
    tight_crop,
    thumbnail,
    dim_and_noisy,
    half_in_shadow,
    blurred_jpeg,
    among_bystanders,
)


def measure(name, cases):
    """Print one table row for (photo, true eyes or None) cases, and return the finds."""
    finds, errors, seconds = [], [], 0.0
    for grey, truth in cases:
        start = time.thread_time()
        found = next(iter(eye_finder.find_eyes(grey)), None)
        seconds += time.thread_time() - start
        finds.append(found)
        if truth is not None:
            eyes = np.array(found.eyes).ravel().view(complex) if found else np.inf
            errors.append(np.abs(eyes - truth).max() / abs(truth[1] - truth[0]))
    row = [name, len(finds), finds.count(None)]
    row.append(sum(found.confidence < DOUBTFUL for found in finds if found))
    if errors:
        row += [f"{np.mean(np.array(errors) <= limit):.1%}" for limit in (0.1, 0.25)]
        row.append(f"{np.median(errors):.3f}")
    else:
        row += [""] * 3
    print("|", " | ".join(map(str, row)), f"| {1000 * seconds / len(finds):.1f} |", flush=True)
    return finds


def contact_sheet(photos, finds):
    """The aligned faces, least confident first, with the eyes marked."""
    columns = math.ceil(math.sqrt(1.8 * len(photos)))
    sheet = Image.new("RGB", (columns * WIDTH, math.ceil(len(photos) / columns) * HEIGHT))
    confidences = [found.confidence if found else 0 for found in finds]
    for place, index in enumerate(np.argsort(confidences, kind="stable")):
        grey, found = photos[index], finds[index]
        tile = Image.fromarray(align_by_eyes(grey, found.eyes).pixels if found else grey)
        tile = tile.resize((WIDTH, HEIGHT)).convert("RGB")
        draw = ImageDraw.Draw(tile)
        draw.text((2, 0), f"{found.confidence:.2f}" if found else "no face", "yellow")
        for eye in CANVAS_EYES if found else ():
            draw.circle(eye, 1, "lime")
        sheet.paste(tile, (place % columns * WIDTH, place // columns * HEIGHT))
    return sheet


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--eyes", type=click.File(), help="A header, then rows of path, x, y, x, y.")
@click.option("--only", default="*", help="A pattern for the paths to use, such as 's3?/*'.")
@click.option("--trials", is_flag=True, help="Also tilt, shrink, crop, dim and crowd the photos.")
@click.option("--sheet", type=Path, help="Where to save a contact sheet.")
@click.option("--model", type=Path, help="A model to use in place of the bundled one.")
def main(folder, eyes, only, trials, sheet, model):
    if model:
        other = eye_model.load(model)
        eye_finder._model = lambda: other
    if eyes:
        _, *rows = csv.reader(eyes)
        truths = {folder / path: np.array(row, float).view(complex) for path, *row in rows}
    else:
        images = Image.registered_extensions()
        truths = {file: None for file in sorted(folder.rglob("*")) if file.suffix.lower() in images}
    cases = [
        (np.array(Image.open(file).convert("L")), truth)
        for file, truth in truths.items()
        if file.match(only)
    ]
    eye_finder.find_eyes(cases[0][0])  # Compiles, outside the timing.
    print("| Photos | Count | No face | Doubtful | Within 0.1 | Within 0.25 | Median error | ms |")
    finds = measure(folder.name, cases)
    if sheet:
        contact_sheet([grey for grey, _ in cases], finds).save(sheet)
    for trial in TRIALS if trials and eyes else ():
        rng = np.random.default_rng(0)
        measure(trial.__name__.replace("_", " "), (trial(*case, rng) for case in cases))


if __name__ == "__main__":
    main()
