import json
import subprocess
import sys

import numpy as np
import pytest

from egm_studio.errors import InputError
from egm_studio.evaluation.result import FoldScores, MethodResult
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.table import ABSENT, PAPER_TABLE, ErrorTable, TableRow
from egm_studio.evaluation.uncertainty import eer_interval
from egm_studio.figures.errors import Trace, curve_plot
from egm_studio.study.exports.tables import table_latex, table_markdown, table_text


def scores_of(genuine, impostor):
    return Scores.from_claims(
        [*(("a", "p", "a", s) for s in genuine), *(("a", "q", "x", s) for s in impostor)]
    )


EVALUATION = scores_of([2, 6, 7, 9], [1, 3, 4, 8])
TEST = scores_of([1, 3, 4, 5, 8], [0, 0, 0, 0, 0, 0, 2, 2, 7, 9])


def test_table_one_by_hand():
    result = MethodResult("m", (FoldScores(EVALUATION, TEST),))
    assert result.thresholds() == (5,)
    assert list(TableRow.of(result).numbers().values()) == pytest.approx(
        [25, 75, 75, 20, 60, 40, 20, 10, 100, 80, 60, 110, 20, 4, 4, 5, 10]
    )


def test_every_form_of_the_table_has_the_counts_and_no_unfounded_interval():
    result = MethodResult("m", (FoldScores(EVALUATION, TEST),))
    table = ErrorTable.of([result])
    assert table.cells() == [["m", "25.00", "4/4", "20.00", "60.00", "20.00", "none", "5/10"]]
    assert all(
        "5/10" in form(table) for form in (table_text, table_markdown, ErrorTable._repr_html_)
    )
    plot = curve_plot([Trace.of(result, "test")], "test", "roc")
    for text in (table_latex(table), repr(result), plot.title):
        assert "5 genuine and 10 impostor claims" in text
    (row,) = table.to_json()["methods"]
    assert row["test_eer_interval"] is None
    assert row["thresholds"] == {"FAE=FRE": [5], "FRE=0": [2], "FAE=0": [pytest.approx(8)]}


def test_tables_give_the_interval_of_the_test_set(simulate):
    result = simulate()
    table, interval = ErrorTable.of([result]), eer_interval(result)
    assert interval.span in table_text(table) and interval.span in table_markdown(table)
    assert interval.span.replace(" to ", "--") in table_latex(table)


def test_columns_follow_the_sets_at_hand():
    untested = MethodResult("untested", (FoldScores(EVALUATION, None),))
    only_tested = MethodResult("only tested", (FoldScores(None, TEST),))
    assert ErrorTable.of([only_tested]).titles() == [
        "Method",
        "Test EER",
        "Test 95% interval",
        "Test Claims",
    ]
    table = ErrorTable.of([untested, only_tested])
    assert table.cells() == [
        ["untested", "25.00", "none", "4/4", ABSENT, ABSENT, ABSENT],
        ["only tested", ABSENT, ABSENT, ABSENT, "20.00", "none", "5/10"],
    ]
    methods = json.loads(json.dumps(table.to_json(), allow_nan=False))["methods"]
    assert (methods[0]["eval_eer"], methods[0]["test_eer"]) == (25, None)
    with pytest.raises(InputError, match="no scores on the test set"):
        untested.eer("test")


def test_the_published_table_adds_up():
    assert PAPER_TABLE.header_rows()[0] == [("", 1), ("Evaluation", 2), ("Test", 3)]
    assert [sum(span for _, span in row) for row in PAPER_TABLE.header_rows()] == [6] * 2
    for row in PAPER_TABLE.rows:
        percent = list(row.percent.values())
        assert np.add(percent[3:9:2], percent[4:9:2]) == pytest.approx(percent[9:12])


def test_each_fold_is_measured_at_its_own_threshold():
    shifted = FoldScores(*(scores_of(s.genuine + 50, s.impostor + 50) for s in (EVALUATION, TEST)))
    result = MethodResult("m", (FoldScores(EVALUATION, TEST), shifted))
    assert result.rates("test") == pytest.approx((0.2, 0.6))
    assert result.eer("test") == pytest.approx(0.2)


def test_feret_is_averaged_and_m2vts_is_pooled(simulate):
    feret = simulate(protocol="feret")
    assert feret.eer("test") == pytest.approx(np.mean([f.test.roc.eer for f in feret.folds]))
    curve = feret.curve("test")
    assert np.interp(0, curve.far - curve.frr, curve.far) == pytest.approx(feret.eer("test"), 0.1)
    (pool,) = simulate(people=37, images=4, protocol="m2vts").score_sets("test")
    assert (len(pool.genuine), len(pool.impostor)) == (5328, 5328)


def test_evaluation_imports_no_heavy_library():
    modules = "protocols, table, uncertainty, score_files"
    code = f"import sys; from egm_studio.evaluation import {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "numba", "skimage", "matplotlib"} & set(loaded)
