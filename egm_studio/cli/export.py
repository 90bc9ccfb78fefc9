"""`egm-studio export`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from egm_studio.cli import options
from egm_studio.cli.console import Answer, answering
from egm_studio.drawing.sizes import PACES, SIZES, SLIDES
from egm_studio.errors import InputError

if TYPE_CHECKING:
    from egm_studio.cli.request import CommandRequest
    from egm_studio.study.study import Study


class _ListingExports(click.Command):
    """The table of exports is imported only once it is needed."""

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from egm_studio.export.registry import EXPORTS

        super().format_help_text(ctx, formatter)
        rows = [(f"{name} *" if one.usual else name, one.about) for name, one in EXPORTS.items()]
        with formatter.section("Names for --what (* by default)"):
            formatter.write_dl([*rows, ("all", "All of these")])


def _exports(context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> list[str]:
    from egm_studio.export.registry import EXPORTS

    names = [_choice(*EXPORTS, "all").convert(name, option, context) for name in typed]
    usual = [name for name, export in EXPORTS.items() if export.usual]
    return list(EXPORTS) if "all" in names else names or usual


def _choice(*values: str) -> click.Choice:
    return click.Choice(values, case_sensitive=False)


# fmt: off
@click.command(cls=_ListingExports,
               short_help="Write figures, an animation, tables and an HTML report.")
@click.option("--out", required=True, type=options.PATH, metavar="DIR", help="Where to write.")
@click.option("--what", multiple=True, callback=_exports, metavar="NAME",
              help="One of the names above; can be repeated.")
@click.option("--format", "kinds", multiple=True, default=["png"],
              type=_choice("png", "svg", "pdf"),
              help="Of the figures; can be repeated. The default is png.")
@click.option("--size", type=_choice(*SIZES),
              help="Of the figures, with type to match. By default each has a size of its own.")
@click.option("--pace", type=_choice(*(f"{pace:g}" for pace in PACES)), default="1",
              help="How many times as fast as usual the animations play.")
@click.option("--slide", type=_choice(*SLIDES), default="720p",
              help="The size of the animations. The default is 720p.")
@click.option("--person", metavar="NAME", help="Whose graph. The default is the first client.")
@click.option("--method", "methods", multiple=True, metavar="NAME",
              help="A preset or a run; can be repeated. The default is Table I's four, or a "
                   "saved study's own.")
@click.option("--focus", metavar="NAME",
              help="The method whose graphs are drawn. The default is e-nmegm or a saved study's "
                   "own, or else the first --method.")
@click.option("--no-test", is_flag=True, help="Show the evaluation set, and no test results.")
@options.data
@options.planning
@click.option("--repeats", type=int, metavar="N", help="Average the error rates over N splits.")
@options.reading
@click.option("--image", metavar="FILE",
              help="A photo of DATA to show the learning on, or any photo to match.")
@click.option("--map", "map_kind", type=_choice("training", "held-out", "ratio", "stability"),
              help="A map under the graph, for learn and animation.")
@click.option("--opacity", type=click.IntRange(10, 100), default=60, metavar="PER_CENT",
              help="Of the map. The default is 60.")
@click.option("--per-pixel", is_flag=True, help="Map the power at every pixel.")
@click.option("--on-photo", is_flag=True, help="Draw on the original photos, with no map.")
@click.option("--beside", default="rectangle", metavar="GRAPH",
              help="The left graph of learn: rectangle, optimum, or another run. "
                   "For landing, the run to compare with.")
@click.option("--step", type=click.IntRange(0), metavar="N",
              help="The step that learn shows, from 0. The default is the last.")
@click.option("--node", type=click.IntRange(0), metavar="N",
              help="The site that node explains. The default is the strongest node.")
@click.option("--by", metavar="COLUMN", help="What breakdown and landing group by.")
@options.force
@options.as_json
@answering
def export(
    request: "CommandRequest", out: Path, what: list[str], kinds: tuple[str, ...],
    person: str | None, methods: tuple[str, ...], focus: str | None, no_test: bool,
    image: str | None, map_kind: Any, per_pixel: bool, on_photo: bool, beside: Any,
    step: int | None, node: int | None, size: str | None, by: str | None, pace: str, slide: str,
    opacity: int,
) -> Answer:
    # fmt: on
    """Write what the window exports, with no display.

    \b
    Examples:
      egm-studio export --out exported
      egm-studio export photos/ --person ann --what paper --format pdf --out paper
      egm-studio export photos.egm --what learn --map held-out --size slide --out slides
    """
    from egm_studio.cli.request import circumstances, refuse_fixed_repeats
    from egm_studio.export.material import WARNINGS, Material
    from egm_studio.export.registry import files_of, make
    from egm_studio.figures.learning import Display

    saved = request.open()
    saved = replace(saved, study=request.with_runs(saved.study, methods, focus))
    if request.repeats:
        refuse_fixed_repeats(saved.study)
    study = saved.study if no_test else saved.study.marked_tested()
    if map_kind and on_photo:
        raise InputError("A map lies on the aligned face: give --map or --on-photo, not both")
    display = Display(map=map_kind, per_pixel=per_pixel, opacity=opacity / 100,
                      on_photo=on_photo, beside=_beside(study, beside))
    file = next((path for path in request.data if path.suffix.lower() == ".egm"), None)
    material = Material(
        study, _person(study, person), test=not no_test, display=display,
        image=_image(study, image), step=step, node=node, saved_as=file,
        overrides=_overrides(request, methods, focus), formats=kinds, size=size, by=by,
        pace=float(pace), slide=slide,
    )
    files = files_of(material, what)
    made = dict[str, str | bytes | None]()
    for name in files:
        request.outputs.add(out / name, partial(made.get, name))
    made.update(make(material, files))
    warnings = [WARNINGS[flag] for flag in material.flags]
    record = {
        "person": material.person,
        "method": study.run.label,
        **circumstances(saved, *warnings, *material.notes),
        "written": request.outputs.write(saved),
    }
    return record, record["written"]


def _beside(study: "Study", name: str) -> Any:
    from egm_studio.figures.learning import has_graph

    if name.lower() in ("rectangle", "optimum"):
        return name.lower()
    run = study.run_named(name)
    if run is study.run or not has_graph(run):
        raise InputError(f"--beside needs another run that has a graph, which {run.label} is not")
    return run.number


def _overrides(
    request: "CommandRequest", names: tuple[str, ...], focus: str | None
) -> tuple[str, ...]:
    """The options given that change what a saved study shows."""
    from egm_studio.study.command import as_options, plan_options

    pairs = [
        ("--split", request.split and request.split.name),
        ("--people-from", None if request.people_from == "auto" else request.people_from),
        *plan_options(vars(request)),
        ("--focus", focus),
        ("--method", names),
        *(("--set", f"{name}={value}") for name, value in request.changes.items()),
        ("--ignore-annotations", request.ignore_annotations),
    ]
    return tuple(as_options(pairs))


def _person(study: "Study", person: str | None) -> str:
    if person is None:
        return study.first_person
    study.fold_of(person)
    if missing := study.missing_for_client(person):
        raise InputError(missing)
    return person


def _image(study: "Study", image: str | None) -> str | Path | None:
    """The image's path in the set if it is one of the set's, and otherwise its file."""
    if image is None or image in study.faces:
        return image
    file, root = Path(image).resolve(), study.data.catalogue.root.resolve()
    if not file.is_file():
        raise InputError(f"{image} is neither a file nor a photo of {study.data.name}")
    within = file.relative_to(root).as_posix() if file.is_relative_to(root) else ""
    return within if within in study.faces else file
