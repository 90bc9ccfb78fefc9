import gc
import weakref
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


def test_frozen_garbage_is_collected_once_a_study_is_left(qtbot, tmp_path):
    state, first = State(), open_study(make_photos(tmp_path, shots=2), people_from="folder")
    state.begin(first)
    cycle = Results()
    cycle.itself, alive = cycle, weakref.ref(cycle)
    gc.freeze()
    del cycle
    state.begin(replace(first, results=Results()))
    qtbot.waitUntil(lambda: alive() is None, timeout=60_000)
    state.runner.shutdown()
