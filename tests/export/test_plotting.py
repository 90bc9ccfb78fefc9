import base64
import io

import matplotlib
import nbformat
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient
from PIL import Image

import egm_studio as egm


@pytest.fixture(scope="module")
def study():
    return egm.open_study()


@pytest.fixture(scope="module")
def results(study):
    return study.evaluate("eigenfaces")


def test_a_plot_is_drawn_on_the_users_axes_and_styled_further(results):
    figure = Figure()
    axes = figure.subplots()
    with matplotlib.rc_context({"lines.linewidth": 5}):
        assert egm.plot(results, ax=axes, kind="verification") is axes
    assert axes.get_xscale() == "log" and axes.lines[-1].get_linewidth() == 5
    axes.set_xlim(2, 50)
    axes.set_xlabel("My own words")
    file = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format="svg")
    assert "My own words" in file.getvalue() and "False acceptance" not in file.getvalue()
    assert axes.get_xlim() == (2, 50)


def test_one_axes_gets_the_main_panel_and_several_get_one_each(study):
    first, second, third = Figure().subplots(1, 3)
    egm.plot(study, "s1", ax=first)
    egm.plot(study, study.learn("s1"), ax=[second, None, third])
    assert (first.get_title(), second.get_title()) == ("Learned graph of s1", "Rectangle")
    assert third.get_xlabel() == "Iteration"
    with pytest.raises(egm.InputError, match="3 panels"):
        egm.plot(study, "s1", ax=[first, second])


@pytest.mark.parametrize(("size", "inches", "points"), [("column", 3.5, 8), ("slide", 40 / 3, 18)])
def test_a_size_has_type_to_match(results, size, inches, points):
    figure = egm.plot(results, size=size)
    assert (figure.get_figwidth(), figure.axes[0].xaxis.label.get_size()) == (inches, points)


def test_the_last_sweep_is_plotted(study):
    study = study.using("eigenfaces")
    points = list(egm.sweep(study, "components", [5, 20]))
    (line,) = egm.plot(study, kind="sweep").axes[0].lines
    assert line.get_xydata().tolist() == [[point.value, 100 * point.eer] for point in points]


def test_what_cannot_be_plotted_is_named(results):
    with pytest.raises(egm.InputError, match=r"kind cannot be 'pie'.*det"):
        egm.plot(results, kind="pie")
    with pytest.raises(egm.InputError, match="needs the study"):
        egm.plot(results, kind="match")


def test_a_notebook_shows_a_plot_with_no_magic():
    code = "import egm_studio as egm; egm.plot(egm.open_study().evaluate('eigenfaces'))"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    (cell,) = NotebookClient(notebook, timeout=300).execute().cells
    (shown,) = [output.data for output in cell.outputs if "data" in output]
    assert Image.open(io.BytesIO(base64.b64decode(shown["image/png"]))).width > 300
