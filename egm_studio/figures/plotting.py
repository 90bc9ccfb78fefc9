"""Matplotlib figures for scripts and notebooks."""

from collections.abc import Sequence
from typing import Literal, overload

from matplotlib.figure import Figure

from egm_studio.drawing import scene
from egm_studio.drawing.to_matplotlib import render
from egm_studio.errors import InputError
from egm_studio.evaluation.result import MethodResult
from egm_studio.figures.errors import roc_plot
from egm_studio.figures.learning import learning_figure
from egm_studio.study.learned import Learned
from egm_studio.study.study import Study


@overload
def plot(what: Study, person: str | Learned, /) -> Figure: ...
@overload
def plot(
    what: MethodResult | Sequence[MethodResult], /, *, role: Literal["eval", "test"] | None = None
) -> Figure: ...
def plot(
    what: Study | MethodResult | Sequence[MethodResult],
    person: str | Learned | None = None,
    /,
    *,
    role: Literal["eval", "test"] | None = None,
) -> Figure:
    """A person's graph and how it was learned, or the ROC curves of some results.

    `role` is by default the test set if all the results have it. The figure is not pyplot's: keep
    it with `savefig`, or end a notebook cell with it.
    """
    if isinstance(what, Study):
        if person is None:
            raise InputError("Say whose graph to plot, as in plot(study, person)")
        learned = person if isinstance(person, Learned) else what.learn(person)
        return render(learning_figure(what, learned))
    results = [what] if isinstance(what, MethodResult) else list(what)
    role = role or ("test" if all(result.has("test") for result in results) else "eval")
    return render(scene.Figure([roc_plot(results, role)]))
