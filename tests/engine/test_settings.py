import numpy as np
import pytest

from egm_studio.engine import plugins
from egm_studio.engine.presets import PRESETS
from egm_studio.engine.settings import Settings, Stage
from egm_studio.errors import InputError


@pytest.mark.parametrize("name", PRESETS)
def test_geometry_and_alignment_go_there_and_back(name):
    preset = PRESETS[name]
    assert preset.changed(geometry="paper").changed(geometry="standard") == preset
    far = preset.changed(alignment="crops").changed(geometry="paper")
    assert far.changed(alignment="eyes").changed(geometry="standard") == preset
    assert far.differences(preset) == {"geometry": "paper", "alignment": "crops"}


def test_geometry_scales_lengths_unless_they_are_given():
    large = PRESETS["robust"].changed(geometry="paper")
    assert (large.spacing, large.max_shift, large.max_move, large.move_step) == (12, 0, 12, 6)
    assert PRESETS["robust"].changed(geometry="paper", spacing=5).spacing == 5


def test_stored_settings_stay_as_they_are():
    stored = dict(PRESETS["robust"]) | {"geometry": "paper", "spacing": 9, "jets": "away"}
    assert dict(Settings.model_validate(stored)) == stored
    assert Settings.model_validate(stored).changed(nodes=9).jets == "away"


@pytest.mark.parametrize(
    "values", [{"nodes": 0}, {"nodez": 3}, {"jets": "none"}, {"measure": "p9"}, {"noise": np.nan}]
)
def test_bad_settings_are_input_errors(values):
    for make in (Settings, Settings().changed):
        with pytest.raises(InputError, match=next(iter(values))):
            make(**values)


@pytest.mark.parametrize("name", ["Gabor", "", "a,b", "a=b", " a", None])
def test_bad_plug_in_names_are_refused(name):
    with pytest.raises(InputError, match="cannot be called"):
        plugins.register_jets(name, np.atleast_3d)


def test_a_plug_in_must_be_a_new_function():
    with pytest.raises(InputError, match="taken"):
        plugins.register_measure("p2", np.add)
    with pytest.raises(InputError, match="must be a function"):
        plugins.register_measure("mine", 3)


def test_graphs_depend_on_a_plug_ins_reach(monkeypatch):
    monkeypatch.setitem(plugins.JETS.parts, "plain", object())
    near, far = (Settings(jets="plain", scales=scales) for scales in (2, 9))
    assert near.key(Stage.GRAPH) != far.key(Stage.GRAPH)
    assert near.key(Stage.JETS) == far.key(Stage.JETS)
