"""The one table of exports, behind `egm-studio export`, File > Export and the copied command."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial

from egm_studio.errors import InputError
from egm_studio.export import animations, diagnosis, figures, identification, landing
from egm_studio.export.animations import gif
from egm_studio.export.command import Shows
from egm_studio.export.material import WARNINGS, Material
from egm_studio.export.report import report_html
from egm_studio.faces.records import Role
from egm_studio.jobs import report
from egm_studio.study.exports.files import Content, distinct_file_names
from egm_studio.study.exports.graphs import iterations_csv, nodes_csv
from egm_studio.study.exports.scores import SCORE_FILES, result_csv
from egm_studio.study.exports.tables import TABLE_FORMATS

Drawer = Callable[[Material], figures.SizedFigure]
Files = dict[str, Callable[[Material], Content]]
"""How to make each file, by its path within a folder."""


@dataclass(frozen=True)
class Export:
    """`name` is its `--what`, and a figure's `kind` in `egm.plot`. `about` is its help.

    It writes a `figure` under its name in each format, `files` (a function, if their names depend
    on the study), and whatever its `parts` write. It is in File > Export if it has a `menu` text,
    and is written with no `--what` if it is `usual`. An animation is `played_in` a view.
    """

    name: str
    shows: Shows
    about: str
    _: KW_ONLY
    figure: Drawer | None = None
    files: Files | Callable[[Material], Files] | None = None
    parts: tuple[str, ...] = ()
    menu: str = ""
    usual: bool = False
    played_in: str = ""


def files_of(material: Material, names: Iterable[str]) -> Files:
    """The files of some exports. Nothing is computed yet."""
    found: Files = {}
    # The report comes last, as it holds the remedies only if they have been tried.
    for export in (EXPORTS[name] for name in sorted(names, key=lambda name: name == "report")):
        if export.figure:
            draw = partial(_naming_edits, export.figure) if export.shows == "graphs" else None
            found |= figure_files(export.name, draw or export.figure, material.formats)
        found |= export.files(material) if callable(export.files) else export.files or {}
        found |= files_of(material, export.parts)
    return found


def make(material: Material, files: Files) -> Mapping[str, Content]:
    """The contents. A file that this study cannot give is None, with its reason in `notes`.

    Raises `InputError` if it can give none.
    """
    made: dict[str, Content] = dict.fromkeys(files)
    failures: dict[str, dict[str, None]] = {}
    for done, (name, content) in enumerate(files.items()):
        report(f"Making {name}", done, len(files))
        try:
            made[name] = content(material)
        except InputError as error:
            failures.setdefault(str(error), {})[name.partition("/")[0]] = None
    if failures and all(content is None for content in made.values()):
        raise InputError(next(iter(failures)))
    material.notes.extend(f"No {', '.join(names)}: {why}" for why, names in failures.items())
    return made


def figure_files(name: str, figure: Drawer, formats: Iterable[str]) -> Files:
    def drawn(kind: str, material: Material) -> bytes:
        return figure(material).to_bytes(kind, material.size)

    return {f"{name}.{kind}": partial(drawn, kind) for kind in formats}


def _naming_edits(draw: Drawer, material: Material) -> figures.SizedFigure:
    """A figure of graphs has no legend of runs, so its title tells of the run's edits."""
    drawn, edits = draw(material), ", ".join(material.study.run.edits.summary())
    if any(edits in part.title for part in (drawn.figure, *drawn.figure.panels)):
        return drawn
    title = ": ".join(filter(None, [drawn.figure.title, material.study.run.label]))
    return replace(drawn, figure=replace(drawn.figure, title=title))


def _table(suffix: str, material: Material) -> str:
    return TABLE_FORMATS[suffix](material.table())


def _score_files(material: Material) -> Files:
    """Bob's format has no place for a remark, so the flags go into a file beside the scores."""

    def scores(name: str, role: Role, material: Material) -> Content:
        results = (r for one, r in material.outcomes.items() if one.label == name and r.has(role))
        return next((result_csv(result, role) for result in results), None)

    def warning(material: Material) -> Content:
        flags = material.flags if material.outcomes else []
        return "".join(f"{WARNINGS[flag]}\n" for flag in flags) or None

    names = [run.label for run in material.study.shown_runs if run.method]
    files: Files = {
        f"scores/{folder}/{file}": partial(scores, name, role)
        for name, folder in zip(names, distinct_file_names(names, ["warning.txt"]), strict=True)
        for role, file in SCORE_FILES.items()
    }
    return files | {"scores/warning.txt": warning}


# fmt: off
EXPORTS = {export.name: export for export in (
    Export("paper", "both", "The paper's four figures, of your data", usual=True,
           parts=("figure-6", "figure-8", "figure-9", "figure-11"),
           menu="The paper's Figures 6, 8, 9 and 11"),
    Export("animation", "graphs", "The learning acted out, as a GIF for slides", usual=True,
           files={"timeline.gif": partial(gif, animations.learning)},
           menu="Expand and erase", played_in="Learn"),
    Export("slow-motion", "graphs", "One iteration beside the paper's steps, as a GIF",
           files={"slow-motion.gif": partial(gif, animations.slow_motion)},
           menu="One iteration in slow motion", played_in="Learn"),
    Export("match-animation", "graphs", "A claim's match played, as a GIF",
           files={"match.gif": partial(gif, partial(animations.claim, "match"))},
           menu="Place, slide, relax", played_in="Match"),
    Export("annealing-animation", "graphs", "Its annealing, as a GIF",
           files={"annealing.gif": partial(gif, partial(animations.claim, "annealing"))},
           menu="The annealing of a match", played_in="Match"),
    Export("jets-animation", "graphs", "A jet, radius by radius, as a GIF",
           files={"jets.gif": partial(gif, partial(animations.claim, "jets"))},
           menu="A jet and its radii", played_in="Match"),
    Export("graph", "graphs", "One person's nodes.csv and iterations.csv", usual=True,
           parts=("nodes", "iterations")),
    Export("nodes", "graphs", "CSV, with a row for each node", menu="This person's nodes",
           files={"nodes.csv": lambda m: nodes_csv(m.learned)}),
    Export("iterations", "graphs", "CSV, with a row for each iteration",
           files={"iterations.csv": lambda m: iterations_csv(m.learned)},
           menu="This person's iterations"),
    Export("all-graphs", "graphs", "Every client's nodes and iterations, in two CSV files",
           files={"all-nodes.csv": lambda m: nodes_csv(*m.all_learned),
                  "all-iterations.csv": lambda m: iterations_csv(*m.all_learned)},
           menu="Everyone's nodes and iterations"),
    Export("node-table", "splits", "Every node of every split, with its region and columns",
           files={"node-table.csv": landing.node_table}, menu="The node table of all splits"),
    Export("split", "splits", "A split file for each fold or repeat, as --split reads it",
           files=landing.split_files, menu="The split"),
    Export("table", "rates", "Table I as CSV, Markdown or LaTeX", usual=True, menu="Table I",
           files={f"table{suffix}": partial(_table, suffix) for suffix in TABLE_FORMATS}),
    Export("scores", "rates", "Each method's claims, in Bob's format", usual=True, menu="Scores",
           files=_score_files),
    Export("identification", "rates", "Rank 1, each probe's rank, CMC curves and confusions",
           files=identification.RANK_FILES, parts=("cmc", "confusion"), menu="Identification"),
    Export("outside", "rates", "Aligned faces and claim lists, for another system to score",
           files=identification.outside_files, menu="Faces and claims for another system"),
    Export("report", "both", "Figures, tables, settings and versions in one HTML file", usual=True,
           files={"report.html": report_html}, menu="HTML report"),
    Export("figure-6", "graphs", "Steps of the learning", figure=figures.steps),
    Export("figure-8", "graphs", "E_g against the iteration", figure=figures.energy),
    Export("figure-9", "graphs", "Twelve people's graphs", figure=figures.examples),
    Export("figure-11", "rates", "ROC curves", figure=partial(figures.curves, "roc")),
    Export("learn", "graphs", "The Learn view", figure=figures.learn),
    Export("node", "graphs", "The node panel", figure=figures.node),
    Export("match", "graphs", "A claim's match", figure=partial(figures.claim, "match")),
    Export("annealing", "graphs", "Its annealing", figure=partial(figures.claim, "annealing")),
    Export("jets", "graphs", "Its jets", figure=partial(figures.claim, "jets")),
    Export("overview", "graphs", "The Overview", figure=figures.overview),
    Export("landing", "splits", "Where nodes land; with --by or --beside, a difference map",
           figure=landing.figure),
    Export("verdict", "graphs", "Did learning help?", figure=diagnosis.verdict),
    Export("reliance", "graphs", "What a person's graph rests on", figure=diagnosis.reliance),
    Export("stresses", "graphs", "What breaks each graph", figure=diagnosis.stresses),
    Export("remedies", "graphs", "Each remedy's change in error", figure=diagnosis.remedies),
    Export("roc", "rates", "ROC curves", figure=partial(figures.curves, "roc")),
    Export("verification", "rates", "Verification rate against false acceptance",
           figure=partial(figures.curves, "verification")),
    Export("det", "rates", "DET curves", figure=partial(figures.curves, "det")),
    Export("histogram", "rates", "Genuine and impostor scores", figure=figures.histogram),
    Export("intervals", "rates", "Each EER with its interval", figure=figures.intervals),
    Export("breakdown", "rates", "Errors by a column, or by person", figure=figures.breakdown),
    Export("identify", "graphs", "Who --image shows, and why", figure=identification.answer),
    Export("cmc", "rates", "Cumulative match curves", figure=identification.cmc),
    Export("confusion", "rates", "Who is named as whom", figure=identification.confusion),
    Export("sweep", "rates", "The study's last sweep", figure=figures.last_sweep),
    Export("photo", "graphs", "A photo with its eyes, and its aligned face", figure=figures.photo),
)}
# fmt: on
