from dataclasses import replace

from egm_studio.gui.shell.state import State
from egm_studio.study.fold import Results
from egm_studio.study.opening import open_study
from tests.gui.own_photos import make_photos


def test_a_study_that_is_left_gives_up_its_jets_but_not_its_results(qapp, tmp_path):
    state, first = State(), open_study(make_photos(tmp_path, shots=2), people_from="folder")
    first.results.keep("graph", 1)
    first.results.engine.jets.keep("jets", 2)
    state.begin(first)
    state.begin(first.using("nmegm"))
    kept = first.results.engine.jets.find("jets")
    state.begin(replace(first, results=Results()))
    state.runner.shutdown()
    assert kept == 2 and first.results.engine.jets.find("jets") is None
    assert first.results.find("graph") == 1
