"""`egm.plot`: any figure in the table of exports, on matplotlib's axes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NoReturn, cast

import numpy as np
from matplotlib.axes import Axes

from egm_studio.drawing import scene
from egm_studio.drawing.panels import draw_panel
from egm_studio.drawing.sizes import SIZES, size_for
from egm_studio.drawing.to_matplotlib import render, styled
from egm_studio.errors import InputError, check_choice
from egm_studio.evaluation.identification import Identification
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.evaluation.uncertainty import Interval, eer_interval
from egm_studio.export.material import Material
from egm_studio.export.registry import EXPORTS
from egm_studio.faces.records import Role
from egm_studio.figures.errors import Trace
from egm_studio.figures.learning import Display
from egm_studio.study.choices.runs import Run
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study


def plot(
    what: Study | MethodResult | Identification | Iterable[MethodResult | Identification],
    person: str | Learned | None = None,
    /,
    *,
    kind: str | None = None,
    ax: Axes | Sequence[Axes | None] | None = None,
    size: Literal["column", "page", "slide"] | None = None,
    role: Literal["eval", "test"] | None = None,
    image: str | Path | None = None,
    step: int | None = None,
    node: int | None = None,
    map: Literal["training", "held-out", "ratio", "stability"] | None = None,
    on_photo: bool = False,
    by: str | None = None,
    beside: str | Run | None = None,
) -> Any:
    """Draw any plot of the window on ordinary matplotlib axes, which follow your rcParams.

    Parameters
    ----------
    what : Study, or one or several MethodResult or Identification
        Results alone give the plots of error rates, and identifications "cmc" and "confusion".
    person : str or Learned, optional
        Whose graph. The default is the first client.
    kind : str, optional
        Any figure that `egm-studio export --what` names, such as "learn", "node", "match",
        "overview", "figure-6", "roc", "det", "histogram", "intervals", "breakdown" or "sweep".
        The default is "learn" for a study, "roc" for results and "cmc" for identifications.
    ax : Axes, or one Axes or None for each panel, optional
        Where to draw. A single Axes gets the main panel, such as the learned graph.
    size : {"column", "page", "slide"}, optional
        Draw as the exports do, at that size with type to match, instead of following rcParams.
    role : {"eval", "test"}, optional
        The default is the test set, if all the results have it or the study has been tested.
    image, step, node, map, on_photo, by : optional
        As the options of `egm-studio export` with these names.
    beside : str or Run, optional
        Another run, to show beside the current one in "learn" or to compare with in "landing".

    Returns
    -------
    Figure or Axes
        `ax` if it is given. Otherwise a figure with the panels as its `axes`: keep it with
        `savefig`, or end a notebook cell with it.

    Examples
    --------
    >>> study = egm.open_study()
    >>> egm.plot(study, "s1", size="page").savefig("s1.png")
    >>> (axes,) = egm.plot(study.evaluate("eigenfaces")).axes
    >>> axes.set_xlim(0, 20)
    (0.0, 20.0)
    """
    drawers = {name: export.figure for name, export in EXPORTS.items() if export.figure}
    given: list[Any] = list(what) if isinstance(what, Iterable) else [what]
    are_ranks = bool(given) and all(isinstance(one, Identification) for one in given)
    kind = kind or ("learn" if isinstance(what, Study) else "cmc" if are_ranks else "roc")
    check_choice("kind", kind, drawers)
    check_choice("size", size or "page", SIZES)
    check_choice("role", role or "eval", ("eval", "test"))
    check_choice("map", map or "training", ("training", "held-out", "ratio", "stability"))
    if ax is not None and size:
        raise InputError("Axes have a size of their own: give ax or size, not both")
    if isinstance(what, Study):
        study = what.marked_tested() if role == "test" else what
        name = person.person if isinstance(person, Learned) else person
        left = study.run_named(beside).number if beside else Display().beside
        display = Display(map=map, on_photo=on_photo, beside=left)
        material = Material(
            study, name or study.first_person, test=role != "eval",
            display=display, image=image, step=step, node=node, by=by,
            given=person if isinstance(person, Learned) else None,
        )  # fmt: skip
    else:
        material = cast(
            Material,
            _Ranks(dict(enumerate(given)), given[0]) if are_ranks else _Results.of(given, role),
        )
    figure = drawers[kind](material).uncaptioned
    if ax is not None:
        _draw_on(ax, figure)
        return ax
    if size is None:
        return render(figure)
    with styled(chosen := size_for(size, len(figure.panels))):
        return render(figure, chosen)


def _draw_on(ax: Axes | Sequence[Axes | None], figure: scene.Figure) -> None:
    panels = [panel for panel in figure.panels if panel.layers]
    if isinstance(ax, Axes):
        pictures: list[scene.Panel] = [
            panel for panel in panels if isinstance(panel, scene.ImagePanel)
        ]
        panels = pictures[-1:] or panels[:1]
    places = np.ravel(np.array(ax, object))
    if len(places) != len(panels) or not all(isinstance(one, Axes | None) for one in places):
        raise InputError(f"ax must be one Axes, or one for each of the {len(panels)} panels")
    for axes, panel in zip(places, panels, strict=True):
        if axes is not None:
            draw_panel(axes, panel)


class _Part:
    """As much of a `Material` as results give without their study."""

    def flagged(self, plot: scene.Plot) -> scene.Figure:
        return scene.Figure([plot])

    def __getattr__(self, name: str) -> NoReturn:
        raise InputError("This kind of plot needs the study, as in plot(study, kind=...)")


@dataclass(frozen=True)
class _Ranks(_Part):
    identifications: dict[int, Identification]
    identification: Identification


@dataclass(frozen=True)
class _Results(_Part):
    current: MethodResult
    role: Role
    set_name: str
    traces: list[Trace]
    results: list[MethodResult]

    @classmethod
    def of(cls, results: list[Any], role: Role | None) -> "_Results":
        if not results or not all(isinstance(result, MethodResult) for result in results):
            raise InputError(
                "Plot the results of study.evaluate(), or a study: plot(study, graph) for a graph, "
                'or with a kind such as "sweep", "landing" or "stresses"'
            )
        role = role or ("test" if all(result.has("test") for result in results) else "eval")
        traces = [Trace.of(r, role, place) for place, r in enumerate(results) if r.has(role)]
        if not (results := [result for result in results if result.has(role)]):
            raise InputError(f"These results have no scores on the {SET_NAMES[role]} set")
        return cls(results[0], role, f"{SET_NAMES[role]} set", traces, results)

    @property
    def intervals(self) -> list[Interval]:
        return [eer_interval(result, self.role) for result in self.results]
