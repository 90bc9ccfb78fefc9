"""Figures, the animation and the report, read back by programs other than ours."""

import base64
import csv
import io
import os
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import egm_studio as egm
from egm_studio.drawing.scene import Markers
from egm_studio.errors import InputError
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.export.material import CHANGED, WARNINGS, Material
from egm_studio.export.registry import EXPORTS, files_of, make
from egm_studio.export.report import report_html
from egm_studio.figures.paper import _chosen_steps
from tests.study.small_set import copy_photos, write_split

NAMES = {"s1": "<b>", "s2": "=1+1", "s3": "a_b$c$", "s4": "../x"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("private")


@pytest.fixture(scope="module")
def study(folder):
    """Its clients and one of its methods have names that some format would take for code."""
    photos, split = copy_photos(folder / "photos"), write_split(folder / "split.csv")
    text = split.read_text() + "\ns1/gone.pgm,s1,test"
    (photos / "s1" / "gone.pgm").write_bytes(b"P5 damaged")
    for plain, odd in NAMES.items():
        text = text.replace(f",{plain},", f",{odd},")
    split.write_text(text)
    methods = egm.Run(egm.Method.of("nmegm"), "../<i>$x$"), "e-nmegm"
    return egm.open_study(photos, split=split).with_runs(*methods)


@pytest.fixture(scope="module")
def material(study):
    return Material(study.marked_tested(), "<b>")


@pytest.fixture(scope="module")
def report(material, folder):
    scores = material.current.folds[0].test
    other = MethodResult(str(folder / "theirs.csv"), (FoldScores(None, scores),))
    return report_html(Material(material.study.with_run(egm.Run.of_scores(other)), material.person))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.addresses = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def figure_bytes(material, name, kind):
    return EXPORTS[name].figure(material).to_bytes(kind)


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def small_grey(file, size=(90, 66)):
    return np.asarray(Image.open(file).convert("L").resize(size, Image.Resampling.BOX), float)


def test_figure_6_goes_from_the_rectangle_to_the_learned_graph(material):
    panels = [panel for panel in EXPORTS["figure-6"].figure(material).figure.panels if panel.layers]
    steps, sites = material.learned.steps, material.learned.sites

    def marked(panel, label):
        layers = [one for one in panel.layers if isinstance(one, Markers) and one.label == label]
        return sorted(map(tuple, np.concatenate([one.points for one in layers])))

    for panel, label, expected in (
        (0, "node", steps[0].nodes),
        (1, "added", steps[1].added),
        (1, "expanded", steps[1].expanded),
        (2, "erased", steps[2].erased),
        (-1, "node", steps[-1].nodes),
    ):
        assert marked(panels[panel], label) == sorted(map(tuple, sites[expected]))


@pytest.mark.parametrize("iterations", [0, 3, 4, 5, 50])
def test_figure_6_shows_expansions_with_their_erasures(iterations):
    chosen = _chosen_steps(2 * iterations + 1)
    assert chosen == sorted(set(chosen)) and (chosen[0], chosen[-1]) == (0, 2 * iterations)
    assert len(chosen) <= 8 and all(step + 1 in chosen for step in chosen if step % 2)


@pytest.mark.parametrize("kind", ["svg", "pdf"])
def test_other_renderers_draw_the_same_figure(material, kind, tmp_path):
    command = {
        "svg": ["rsvg-convert", "figure.svg", "-w", "900", "-o", "drawn.png"],
        "pdf": ["pdftoppm", "-png", "-singlefile", "-r", "125", "figure.pdf", "drawn"],
    }[kind]
    command[0] = program(command[0])
    (tmp_path / f"figure.{kind}").write_bytes(figure_bytes(material, "figure-6", kind))
    subprocess.run(command, cwd=tmp_path, check=True, timeout=60)
    ours = small_grey(io.BytesIO(figure_bytes(material, "figure-6", "png")))
    assert ours.std() > 40
    assert np.abs(small_grey(tmp_path / "drawn.png") - ours).mean() < 5


def test_names_stay_text_in_figures_and_file_names(material):
    assert set(NAMES.values()) <= set(texts_of(figure_bytes(material, "figure-9", "svg")))
    legend = texts_of(figure_bytes(material, "figure-11", "svg"))
    assert any(text.startswith("../<i>$x$: EER") for text in legend)
    for name in files_of(material, ["scores"]):
        assert name.count("/") <= 2 and ".." not in name.split("/") and "<" not in name
    nodes = make(material, files_of(material, ["all-graphs"]))["all-nodes.csv"]
    people = {row["person"] for row in csv.DictReader(io.StringIO(nodes))}
    assert people == {"<b>", "'=1+1", "a_b$c$", "../x"}


@pytest.mark.parametrize("name", [name for name, export in EXPORTS.items() if export.played_in])
def test_each_animation_moves_at_its_pace_and_size(study, name):
    small = study.using(max_iterations=1, expansions=1, sweeps=4, scales=1)
    material = Material(small, "<b>", pace=4, slide="4:3")
    (content,) = make(material, files_of(material, [name])).values()
    gif = Image.open(io.BytesIO(content))
    assert gif.size == (1024, 768) and gif.info["duration"] == 250 and gif.n_frames >= 3
    faces = Material(study.using("eigenfaces"), "<b>")
    with pytest.raises(InputError, match="no graph"):
        make(faces, files_of(faces, [name]))


def test_nothing_of_the_test_set_is_exported_unless_it_was_asked_for(study):
    untested = Material(study, "<b>")
    made = make(untested, files_of(untested, ["table", "scores"]))
    assert "Test" not in made["table.md"] and "Evaluation" in made["table.md"]
    assert made["scores/e-nmegm/scores-eval.csv"] and not made["scores/e-nmegm/scores-test.csv"]
    assert b">Evaluation set" in figure_bytes(untested, "figure-11", "svg")


def test_flags_go_wherever_the_error_rates_go(material):
    study = material.study.edited(material.study.edits.with_occluder("frames", ["s1/1.pgm"]))
    flagged = Material(study.with_runs(study.run).using("nmegm").marked_tested(), "<b>")
    made = make(flagged, files_of(flagged, ["table", "scores"]))
    flags = f"synthetic, {CHANGED}"
    tables = [made[f"table.{end}"] for end in ("csv", "md", "tex")]
    assert all("synthetic" in table and CHANGED in table for table in tables)
    assert WARNINGS[CHANGED] in made["scores/warning.txt"]
    assert EXPORTS["figure-11"].figure(flagged).figure.panels[0].badge == flags
    assert EXPORTS["figure-8"].figure(flagged).figure.panels[0].badge == "synthetic"
    texts = Page(report_html(flagged)).texts
    assert {WARNINGS[CHANGED], "Synthetic: frames drawn"} <= set(texts)
    assert any("needs the saved study" in text for text in texts)
    assert make(material, files_of(material, ["scores"]))["scores/warning.txt"] is None


def test_what_a_method_cannot_give_is_notes_with_its_reason(study):
    whole = Material(study.using("eigenfaces"), "<b>", formats=("svg",))
    made = make(whole, files_of(whole, ["paper"]))
    assert [name for name, content in made.items() if content] == ["figure-11.svg"]
    assert "figure-6.svg" in whole.notes[0] and "no graph" in whole.notes[0]
    with pytest.raises(InputError, match="no graph"):
        make(whole, files_of(whole, ["graph"]))


def test_the_report_holds_remedies_once_they_are_tried(study, report):
    assert "--what remedies to the command" in report
    whole = Material(study.with_runs("eigenfaces"), "<b>", formats=("svg",))
    texts = Page(make(whole, files_of(whole, ["report", "remedies"]))["report.html"]).texts
    tried = whole.study.diagnose().tried_remedies()
    assert tried and {one.name for one in tried} | {"--what remedies"} <= set(texts)


def test_the_report_stands_alone_and_keeps_names_as_text(report, material, folder):
    page = Page(report)
    assert not page.tags & {"script", "link", "iframe", "i"} and "url(" not in report
    assert len(page.addresses) == 8
    assert {*NAMES.values(), "../<i>$x$", "s1/gone.pgm", "…/theirs.csv"} <= set(page.texts)
    assert f"{100 * material.current.eer('test'):.2f}" in page.texts
    assert "egm-studio export study.egm" in "".join(page.texts)
    assert folder.name not in report and "Olivetti" not in report
    for address in page.addresses:
        svg = base64.b64decode(address.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert texts_of(svg) and folder.name.encode() not in svg


def test_a_browser_shows_the_report_with_its_figures(report, tmp_path):
    (tmp_path / "report.html").write_text(report, encoding="utf-8")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    command = [
        program("chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * is_root,
        "--window-size=1000,2400", f"--screenshot={tmp_path / 'page.png'}",
        (tmp_path / "report.html").as_uri(),
    ]  # fmt: skip
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    pixels = np.asarray(Image.open(tmp_path / "page.png").convert("RGB"), int)
    # Only the style sheet has the accent's blue, and only the ROC curves have e-nmegm's magenta.
    for colour in ((0x0B, 0x6B, 0xCB), (0xD6, 0x35, 0x9F)):
        assert (np.abs(pixels - colour).max(-1) < 12).sum() > 200
    assert (np.abs(pixels - 110).max(-1) < 50).mean(1).max() > 0.2  # A row across the faces.
