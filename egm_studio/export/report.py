"""A study as one HTML file."""

import base64
import platform
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.metadata import version

from egm_studio.bundled import RESOURCES
from egm_studio.engine.settings import about
from egm_studio.errors import InputError
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.evaluation.uncertainty import compare
from egm_studio.export import diagnosis, figures, identification
from egm_studio.export.command import export_command, portable
from egm_studio.export.material import CHANGED, SYNTHETIC, WARNINGS, Material
from egm_studio.figures.diagnosis import points_text
from egm_studio.jobs import report
from egm_studio.markup import Child, page, table, tag
from egm_studio.study.choices.edits import Edits
from egm_studio.study.choices.plan import AUTOMATIC_AT_0, assignments
from egm_studio.study.choices.shapes import Shape
from egm_studio.study.comparison import caveats
from egm_studio.study.data.face_set import face_shape
from egm_studio.study.diagnosis.remedies import ranked
from egm_studio.study.exports.files import without_folders

_LIBRARIES = ("numpy", "scipy", "scikit-image", "numba", "pillow", "matplotlib")
_CREDIT = (
    "The sample is the ORL Database of Faces, by Olivetti Research Laboratory (AT&T Laboratories "
    "Cambridge): F. Samaria and A. Harter, “Parameterisation of a stochastic model for human face "
    "identification”, 1994. Its eye positions are model-labelled."
)


def report_html(material: Material) -> str:
    """A section that the study cannot fill says why. No folder above the data's is named."""
    study = material.study
    sections: dict[str, Callable[[Material], Iterator[Child]]] = {
        "Error rates": _rates,
        "Identification": _identification,
        "Graphs": _graphs,
        "Diagnosis": _diagnosis,
        "Data and split": _split,
        "Edits": _edits,
        "Settings": _settings,
        "Reproducing this report": _reproducing,
    }
    body = [tag("header", *_header(material))]
    for title, section in sections.items():
        report(f"Writing the report: {title.lower()}")
        try:
            parts = list(section(material))
        except InputError as error:
            parts = [tag("p", f"None. {without_folders(str(error)).rstrip('.')}.")]
        body.append(tag("section", tag("h2", title), *parts))
    if study.data.source.is_sample or study.plan.sample_impostors:
        body.append(tag("footer", _CREDIT))
    style = (RESOURCES / "report.css").read_text(encoding="utf-8")
    return page(f"{study.data.name}: EGM Studio report", style, *body)


def _header(material: Material) -> Iterator[Child]:
    study = material.study
    splits = len(study.splitting.splits)
    facts = [f"{len(study.people):,} people", f"{len(study.faces):,} photos", study.splitting.title]
    facts += [f"{splits} splits"] if splits > 1 else []
    facts.append(f"seed {study.plan.seed}")
    yield tag("p", "EGM Studio report", class_="kicker")
    yield tag("h1", study.data.name)
    yield tag("p", " · ".join(facts), class_="muted")
    for flag in (CHANGED, SYNTHETIC):
        if flag in material.flags:
            yield tag("p", WARNINGS[flag], class_="warning")


def _rates(material: Material) -> Iterator[Child]:
    rates, role, current = material.table(), material.role, material.current
    if role == "eval":
        yield tag("p", "These are the evaluation set's errors. The report has no test results.")
    for note in (*caveats(material.study), *material.notes):
        yield tag("p", without_folders(note), class_="note")
    yield table(rates.header_rows(), rates.cells(), "numbers")
    terms = " ".join(["Error rates in per cent.", *rates.notes()])
    yield tag("p", tag("b", "Table I. "), terms, class_="caption")
    others = [result for result in material.outcomes.values() if result is not current]
    if rows := [[result.name, compare(current, result, role).verdict] for result in others]:
        yield table([["Run", f"Against {current.name}"]], rows)
    roc = _figure(figures.curves("roc", material), "ROC curves, as in the paper's Figure 11.")
    det = _figure(figures.curves("det", material), "DET curves: the same on normal-deviate axes.")
    yield tag("div", roc, det, class_="pair")


def _identification(material: Material) -> Iterator[Child]:
    rows = [[found.name, found.summary] for found in material.identifications.values()]
    yield tag("p", f"Each client's photos in the {material.set_name}, tried against every client.")
    yield table([["Run", "Named rightly"]], rows)
    curves = "CMC curves: how often the right person is among the first so many."
    yield _figure(identification.cmc(material), curves, "narrow")


def _graphs(material: Material) -> Iterator[Child]:
    learned, method = material.learned, material.study.run.label
    yield tag("p", f"By {method}. {learned.person} trains on {', '.join(learned.training)}.")
    for note in learned.notes:
        yield tag("p", note, class_="note")
    if len(learned.steps) > 1:
        steps = f"Steps of learning {learned.person}'s graph, as in the paper's Figure 6."
        yield _figure(figures.steps(material), steps)
        energy = "The graph's mean discriminant power, as in the paper's Figure 8."
        yield _figure(figures.energy(material), energy, "narrow")
    examples = "Graphs of the first people, as in the paper's Figure 9."
    if len(learned.steps) > 1 and learned.held_out_gain is not None:
        examples += (
            " The evaluation gain is a graph's power over the rectangle's, on evaluation photos."
        )
    yield _figure(figures.examples(material), examples)


def _diagnosis(material: Material) -> Iterator[Child]:
    found = material.study.diagnose()
    yield tag("p", f"Of {material.study.run.label}, from the training and evaluation photos alone.")
    for note in found.notes:
        yield tag("p", without_folders(note), class_="note")
    yield tag("h3", "Did learning help?")
    if found.verdict.difference and found.verdict.difference.is_known:
        yield _figure(diagnosis.verdict(material), "")
    else:
        yield tag("p", found.verdict.sentence)
    if material.person in found.clients:
        yield tag("h3", f"What does it rest on, for {material.person}?")
        yield _figure(diagnosis.reliance(material), "Reliance is brighter where it is greater.")
    yield tag("h3", "What breaks it?")
    yield _figure(diagnosis.stresses(material), "People by stresses, the most fragile first.")
    yield tag("h3", "What cures it?")
    if remedies := ranked(found.tried_remedies()):
        yield _figure(diagnosis.remedies(material), "")
        rows = [
            [r.name, f"{r.eer.estimate:.1%}", points_text(r.change), r.elsewhere] for r in remedies
        ]
        yield table([["Remedy", "EER", "Change in points", "Under stress"]], rows)
    else:
        how = "Press Try remedies in Diagnose first, or add --what remedies to the command."
        yield tag("p", f"No remedy has been tried. {how}", class_="muted")


def _split(material: Material) -> Iterator[Child]:
    study = material.study
    splitting = study.splitting
    first = f" These tables show the first of {len(splitting.splits)} splits."
    yield tag("p", f"Split: {splitting.title}." + (first if len(splitting.splits) > 1 else ""))
    split, rows = study.split, []
    for role, name in SET_NAMES.items():
        photos = split.probes(role)
        is_client = Counter(bool(split.training(one)) for one in {p.person for p in photos})
        counts = [is_client[True], is_client[False], len(photos)]
        claims = ["", ""] if role == "train" else [f"{n:,}" for n in split.claim_counts(role)]
        rows.append([name.capitalize(), *(f"{count:,}" for count in counts), *claims])
    head = ["Set", "Clients", "Impostors", "Photos", "Genuine claims", "Impostor claims"]
    yield table([head], rows, "numbers")
    paths: dict[str, dict[str | None, list[str]]] = {}
    for photo in split.photos:
        mark = " (synthetic)" if study.edits.occluders_on(photo.path) else ""
        paths.setdefault(photo.person, {}).setdefault(photo.role, []).append(photo.path + mark)
    rows = [[who, *(", ".join(own.get(r, ())) for r in SET_NAMES)] for who, own in paths.items()]
    roles = table([["Person", "Training", "Evaluation", "Test"]], rows)
    yield tag("details", tag("summary", "Each person's photos"), roles)
    skipped = study.data.skipped(*face_shape(study.settings))
    unused = [(one.path, f"Skipped: {one.reason}") for one in skipped]
    faceless = "No face was found: it does not train, and its claims count as rejected"
    unused += [(path, "Left out: it shows more than one face") for path in study.unpicked]
    if unused := unused + [(path, faceless) for path in study.without_face]:
        yield tag("h3", "Files that are not used")
        yield table([["File", "What happened"]], ([*map(without_folders, row)] for row in unused))
    else:
        yield tag("p", "No file was skipped, and every photo in use shows a face.")


def _edits(material: Material) -> Iterator[Child]:
    def listed(edits: Edits) -> Child:
        rows = list(_edit_rows(edits))
        return table([["Edit", "Applies to"]], rows) if rows else tag("p", "None.")

    study = material.study
    edited = [run for run in study.shown_runs if run.edits.summary() or run.plan]
    yield listed(study.plan.corrections) if study.plan.corrections != Edits() or not edited else ""
    for run in edited:
        yield tag("h3", f"In {run.label}")
        yield listed(study.seen_by(run).edits if run.plan else run.edits)


def _edit_rows(edits: Edits) -> Iterator[list[str]]:
    """What was done, and to what."""
    for occluder in edits.occluders:
        yield [f"Synthetic: {_shape(occluder.shape)} drawn", ", ".join(occluder.paths)]
    masks = Counter((_shape(m.shape), m.erases, m.person) for m in edits.masks)
    for (shape, erases, person), count in masks.items():
        times = f" ({count} times)" if count > 1 else ""
        verb = "Allowed again" if erases else "Forbidden"
        yield [f"{verb}: {shape}{times}", person or "Everyone"]
    for node in edits.nodes:
        place = f"({node.place[0]:.4g}, {node.place[1]:.4g})"
        yield [f"Node {'pinned' if node.pinned else 'deleted'} at {place}", node.person]
    for path, eyes in edits.eyes.items():
        yield ["Eyes set to " + " and ".join(f"({x:.1f}, {y:.1f})" for x, y in eyes), path]
    for path, role in edits.roles.items():
        yield [f"Moved to the {SET_NAMES[role]} set", path]
    if edits.excluded:
        yield ["Excluded", ", ".join(edits.excluded)]


def _shape(shape: Shape) -> str:
    return shape if isinstance(shape, str) else "a brush stroke"


def _settings(material: Material) -> Iterator[Child]:
    method, rows = material.study.method, []
    for name, value in method.settings:
        if method.settings.applies(name):
            typed = assignments({name: value})[0].partition("=")[2]
            is_automatic = name in AUTOMATIC_AT_0 and not value
            rows.append([about(name).label, name, "auto (0)" if is_automatic else typed])
    halves = rows[: (len(rows) + 1) // 2], rows[(len(rows) + 1) // 2 :]
    yield tag("p", f"Those that take effect in {material.study.run.label}.")
    head = [["Setting", "Name", "Value"]]
    yield tag("div", *(table(head, half, "settings") for half in halves), class_="pair")
    runs = material.study.shown_runs
    rows = [[without_folders(run.label), run.description, run.note] for run in runs]
    yield table([["Run", "Method and changes", "Note"]], rows)


def _reproducing(material: Material) -> Iterator[Child]:
    command = portable(export_command(material, "report", "both"), material)
    if material.study.diagnose().tried_remedies():
        command = replace(command, arguments=(*command.arguments, "--what", "remedies"))
    if command.needs_saving:
        yield tag("p", "This needs the saved study, which holds what options cannot.")
    elif command.plugins or not material.study.data.source.is_sample:
        yield tag("p", "Run this in a folder that holds the files which it names.")
    first, *options = command.text.split(" --")  # So that no line breaks within an option.
    yield tag("pre", first, *(part for one in options for part in (" ", tag("span", f"--{one}"))))
    programs = [f"EGM Studio {version('egm-studio')}", f"Python {platform.python_version()}"]
    programs += [f"{name} {version(name)}" for name in _LIBRARIES]
    system = f"{platform.system()} {platform.machine()}"
    yield tag("p", f"{', '.join(programs)}, on {system}.", class_="muted")


def _figure(figure: figures.SizedFigure, caption: str, kind: str = "") -> Child:
    data = base64.b64encode(figure.to_bytes("svg")).decode()
    image = tag("img", src=f"data:image/svg+xml;base64,{data}", alt=caption or figure.caption)
    return tag(
        "figure", image, tag("figcaption", f"{caption} {figure.caption}".strip()), class_=kind
    )
