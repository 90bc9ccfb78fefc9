import csv
import io
import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from markdown_it import MarkdownIt

import egm_studio as egm
from egm_studio.datasets.tables import original_text
from egm_studio.evaluation.table import PAPER_TABLE, ErrorTable
from egm_studio.study.exports.files import distinct_file_names, safe_file_name, write_atomically
from egm_studio.study.exports.graphs import iterations_csv, nodes_csv
from egm_studio.study.exports.tables import table_csv, table_latex, table_markdown, table_text

NAMES = ["=1+1", "<b>", "a_b$", "../x", "a|b", '@"x",;=2', "[a](b) *c* `d` &lt;", "\\input{x}%"]


def table_of(name):
    return ErrorTable((replace(PAPER_TABLE.rows[0], name=name),))


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_text_in_tables(name):
    (row,) = rows(table_csv(table_of(name)))
    assert row["method"][0] not in "=@" and original_text(row["method"]) == name
    assert (row["eval_eer"], row["test_eer"]) == ("9.2", "")

    tokens = MarkdownIt().enable("table").parse(table_markdown(table_of(name)))
    cells = [tokens[n + 1].children for n, token in enumerate(tokens) if token.type == "td_open"]
    assert len(cells) == 6 and cells[1][0].content == "9.20"
    assert [(part.type, part.content) for part in cells[0]] == [("text", name)]

    body = table_latex(table_of(name)).split("\\hline\n")[2]
    first, *others = re.sub(r"^\\multi.*?raggedright (.*)\} \\\\\n", r"\1", body).split(" & ")
    bare = re.sub(r"\\[#$%&_{}]|\\text[a-z]+\{\}|\{[\[*]\}", "", first)
    assert len(others) == 3 and not set(bare) & set("\\#$%&_{}~^<>|")
    assert name in table_text(table_of(name)) and "<b>" not in table_of(name)._repr_html_()


def test_every_latex_row_spans_the_table():
    for line in table_latex(PAPER_TABLE).splitlines():
        if line.endswith(r"\\"):
            extra = sum(int(span) - 1 for span in re.findall(r"multicolumn\{(\d+)", line))
            assert line.count("&") + extra == 3


def test_plain_text_columns_line_up():
    _, titles, first, _, _, last, *_ = table_text(PAPER_TABLE).splitlines()
    ends = [{word.end() for word in re.finditer(r"\S+", line)} for line in (titles, first, last)]
    assert sorted(ends[0])[-5:] == sorted(ends[1])[-5:] == sorted(ends[2])[-5:]


def test_graph_tables_hold_the_learning(split_study, photos):
    split = photos.parent / "split.csv"
    split.write_text(split.read_text().replace(",s1,", ",=1+1,"))
    learned = egm.open_study(photos, split=split).learn("=1+1")
    nodes, iterations = rows(nodes_csv(learned)), rows(iterations_csv(learned))
    assert {row["person"] for row in nodes + iterations} == {"'=1+1"}
    assert [[float(row["x"]), float(row["y"])] for row in nodes] == learned.nodes_in_photo.tolist()
    assert np.mean([float(row["power"]) for row in nodes]) == pytest.approx(learned.energy[-1])
    assert [float(row["energy"]) for row in iterations] == learned.energy
    assert [float(row["held_out_energy"]) for row in iterations] == learned.held_out_energy
    assert int(iterations[1]["expanded"]) == split_study.settings.expansions
    assert all(row["added"] == row["erased"] and row["nodes"] == "64" for row in iterations)


@pytest.mark.parametrize("text", [*NAMES, "", ".", "..", "CON", "nul.txt", "a. ", "é" * 300, "\0"])
def test_a_safe_name_is_one_plain_file(text, tmp_path):
    name = safe_file_name(text)
    write_atomically(tmp_path / name, "x")
    assert [file.name for file in tmp_path.iterdir()] == [name]
    assert not re.search(r'[<>:"/\\|?*$]|[. ]$|^[.=-]|^(con|nul)\b', name, re.I)


def test_names_are_kept_apart():
    names = distinct_file_names(["E-NMEGM", "a/b", "A|b", "table.csv"], ["table.csv"])
    assert names == ["E-NMEGM", "a_b", "A_b-2", "table.csv-2"]


@pytest.mark.skipif(sys.platform == "win32", reason="Needs links and permission bits")
def test_replacing_a_file_keeps_its_link_and_permissions(tmp_path):
    (file := tmp_path / "private").write_text("old")
    file.chmod(0o600)
    (tmp_path / "link").symlink_to(file)
    write_atomically(tmp_path / "link", "new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)
