"""A paper's whole experiment: through the window, from its copied commands, and in the notebook."""

import csv
import json
import shlex
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

import egm_studio as egm
from egm_studio.bundled import SAMPLE
from egm_studio.cli import main
from egm_studio.gui.files.export_dialogs import FigureDialog
from egm_studio.gui.views.evaluate.run_table import SHOWN
from tests.study.small_set import copy_photos

ROOT = Path(__file__).parents[2]
RUNS = ["nmegm", "e-nmegm", "e-nmegm (eyeglasses masked)"]
SPLIT = "By glasses: train on no; test on yes"


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command line in the test's folder, and returns its JSON."""
    monkeypatch.chdir(tmp_path)

    def command(line, *more):
        capsys.readouterr()
        program, *arguments = shlex.split(line, posix=sys.platform != "win32")
        code = main([*(word.strip("'") for word in arguments), *more, "--json"])
        out, err = capsys.readouterr()
        assert program == "egm-studio" and code == 0, err
        return json.loads(out)

    return command


@pytest.fixture
def answer(monkeypatch):
    """The system's file dialogs give this path from now on."""

    def answer(path):
        for dialog in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return answer


def copied(user):
    user.click_menu("Edit", "Copy the command")
    return QGuiApplication.clipboard().text()


def click_tab(user, tabs, text):
    index = [tabs.tabText(n) for n in range(tabs.count())].index(text)
    user.click(tabs, tabs.tabRect(index).center())


def numbers_of(difference):
    return {key: difference[key] for key in ("p", "regions", "map")}


def read_findings(user):
    """The difference map, the test EERs and the CMC curves, as the window holds them."""
    landing = user.go_to("Where nodes land")
    user.pick(landing.compare, landing.compare.itemText(landing.compare.count() - 1))
    difference = landing.finding.difference
    titles = [user.state.study.run_named(label).title for label in (RUNS[2], RUNS[1])]
    assert [difference.first.label, difference.second.label] == titles
    assert landing.sentence.text() == difference.sentence and landing.panels[2].isVisible()
    view = user.go_to("Evaluate")
    if view.role != "test":
        user.click(view.header.test_button)
    click_tab(user, view.header.tabs, "Identification")
    return {
        "difference": numbers_of(difference.to_json()),
        "eer": {row.name: row.percent["test_eer"] for row in egm.ErrorTable.of(view.results).rows},
        "cmc": {run.label: found.cmc.tolist() for run, found in view.ranks.found.items()},
    }


def test_through_the_window_and_again_from_the_copied_commands(
    open_window, answer, command, tmp_path
):
    home, elsewhere = tmp_path / "home", tmp_path / "elsewhere"
    faces = copy_photos(home / "faces", [f"s{n}" for n in range(1, 21)], images=10)
    rows = (SAMPLE / "columns.csv").read_text().splitlines()
    (faces / "columns.csv").write_text("\n".join(rows[: 1 + 20 * 10]))
    user = open_window(paths=[faces], ask=False)
    user.pick(user.window.method.editors["protocol"], "Split by glasses")
    assert user.state.shown.splitting.title == SPLIT

    user.click_menu("Evaluate", "Duplicate run")
    user.click_menu("Learn", "Forbid", "For everyone")
    user.click_menu("Learn", "Forbid", "Eyeglasses")
    table = user.go_to("Evaluate").run_table
    for row, run in enumerate(table.runs):
        if run.label not in RUNS:
            box = table.visualItemRect(table.item(row, SHOWN))
            user.click(table.viewport(), box.adjusted(0, 0, 24 - box.width(), 0).center())
    assert [run.label for run in user.state.study.shown_runs] == RUNS

    seen = read_findings(user)
    eyes = seen["difference"]["regions"]["eyes"]
    assert eyes["difference"]["high"] < 0 and eyes["p"] < 0.01
    assert list(seen["eer"]) == RUNS and seen["cmc"].keys() == set(RUNS)

    answer(home / "cmc.png")
    user.click_menu("File", "Export", "This view")
    user.click(user.window.findChild(FigureDialog).export)
    assert Image.open(home / "cmc.png").width > 300
    answer(home / "split.csv")
    user.click_menu("File", "Export", "The split")
    answer(home / "glasses.egm")
    user.click_menu("File", "Save")

    home.rename(elsewhere)
    answer(elsewhere / "glasses.egm")
    user.click_menu("File", "Open files")
    assert user.state.study.data.catalogue.root == elsewhere / "faces"
    assert read_findings(user) == seen

    command(copied(user), "--recompute", "--what", "table", "--what", "identification")
    with Path("exported/table.csv").open(encoding="utf-8") as file:
        eers = {row["method"]: float(row["test_eer"]) for row in csv.DictReader(file)}
    assert eers == pytest.approx(seen["eer"])
    with Path("exported/rank-1.csv").open(encoding="utf-8") as file:
        firsts = {row["method"]: float(row["rank_1"]) / 100 for row in csv.DictReader(file)}
    assert firsts == pytest.approx({name: cmc[0] for name, cmc in seen["cmc"].items()})
    user.go_to("Where nodes land")
    assert numbers_of(command(copied(user), "--recompute")["difference"]) == seen["difference"]
    from_split = egm.open_study(elsewhere / "faces", split=elsewhere / "split.csv")
    (row,) = egm.ErrorTable.of(from_split.evaluate("nmegm")).rows
    assert row.percent["test_eer"] == seen["eer"]["nmegm"]


def test_in_the_example_notebook(command, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(ROOT / "examples" / "glasses.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.get("text", "") for output in outputs)
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 2

    record = command("egm-studio evaluate glasses.egm --identification")
    assert record["split"] == SPLIT and [row["name"] for row in record["methods"]] == RUNS
    assert all(f"{row['rank_1']:.2f}%" in printed for row in record["methods"])
    record = command("egm-studio nodes glasses.egm", "--method", RUNS[2], "--method", RUNS[1])
    assert record["difference"]["sentence"] in printed
