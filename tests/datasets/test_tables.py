import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egm_studio.datasets import tables
from egm_studio.datasets.tables import read_table
from egm_studio.errors import InputError


def rows_of(folder, content, required=("path", "x"), **options):
    file = folder / "table.csv"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_table(file, required, **options))


@pytest.mark.parametrize(
    "content",
    [
        "path,x\na b.png,1.5\né.png,2\n",
        "\ufeffpath,x\r\na b.png,1.5\r\né.png,2",
        "path,x\ra b.png,1.5\ré.png,2\r",
        "sep=;\nPath ; X\na b.png ; 1,5\né.png;2\n",
        "X\tPATH\n1.5\ta b.png\n2\té.png\n",
        'path x\n"a b.png"   1.5\né.png 2\n',
        'A path and x for each photo\n\n,,\n"path","x",\n"a b.png","1,5",\n,,\n\né.png,2,\n',
        "# path,x\na b.png,1.5\n# checked\né.png,2\n",
        "path,x\na b.png,1.5\npath,x\né.png,2\n",
    ],
)
def test_every_form_gives_the_same_rows(tmp_path, content):
    rows = rows_of(tmp_path, content)
    assert [(row["path"], row.number("x")) for row in rows] == [("a b.png", 1.5), ("é.png", 2)]


def test_lines_count_titles_blanks_and_quoted_newlines(tmp_path):
    rows = rows_of(tmp_path, 'Title\npath,x\n\n"a\nb",1\nc,2\n')
    assert [row.line for row in rows] == [4, 6]


def test_an_alias_yields_to_the_column_itself(tmp_path):
    aliases = {"file_name": "path"}
    assert rows_of(tmp_path, "File Name,x\na,1", aliases=aliases)[0]["path"] == "a"
    assert rows_of(tmp_path, "File Name,x,path\na,1,b", aliases=aliases)[0]["path"] == "b"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n \n", "is empty"),
        ("Title\npath,y\na,1", "line 2: no column x"),
        ("path,x,X\na,1,2", "line 1: the column 'x' is there twice"),
        ("path,x\na,1,5", "line 2: 3 cells"),
        ('path,x\na,1\n"b,2\nc,3\n', "line 3: check the quotes"),
        ("path,x\na,1\nb", "line 3: the x is empty"),
        ("path,x\na,inf", "line 2: the x 'inf' is not a finite number"),
        ("path,x\na,1_0", "not a finite number"),
        ("path;x\na;1,234", "line 2: the x '1,234' could have"),
        ("path;x\na;1,5\nb;1.234", "line 3: the x '1.234' could have"),
        ("path,x\na,1".encode("utf-16"), "not UTF-8"),
        ("path,x\né,1".encode("cp1252"), "not UTF-8"),
    ],
)
def test_refusals_name_line_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        [row.number("x") for row in rows_of(tmp_path, content)]


def test_the_column_settles_a_doubtful_comma(tmp_path):
    rows = rows_of(tmp_path, "path;x\na;1,234\nb;0,125")
    assert [row.number("x") for row in rows] == [1.234, 0.125]


def test_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TEXT_BYTES", 5)
    with pytest.raises(InputError, match="the limit"):
        rows_of(tmp_path, "path,x\na,1")


PIECES = st.sampled_from(["path", "x", "path,x\n", "x;path\n", *',;\t "\n\r#.-1e\0', "٣", "nan"])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(PIECES, max_size=25).map("".join) | st.binary(max_size=30))
def test_any_text_gives_rows_or_a_one_line_error(tmp_path_factory, content):
    try:
        for row in rows_of(tmp_path_factory.getbasetemp(), content):
            assert {"path", "x"} <= row.cells.keys()
            assert abs(row.number("x")) < float("inf")
    except InputError as error:
        assert str(error).startswith("table.csv")
        assert "\n" not in str(error)
