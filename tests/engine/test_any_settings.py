"""Every method gives finite scores, or a clear refusal, on ordinary and degenerate images."""

from itertools import product

import numpy as np
import pytest

from egm_studio.engine.gallery import Gallery
from egm_studio.engine.presets import PRESETS
from egm_studio.engine.settings import Settings, about, choices, limits
from egm_studio.errors import InputError
from tests.engine import tiny

pytestmark = pytest.mark.filterwarnings("error")

COARSE = {"spacing": 12, "nodes": 9}
PARTS = (
    "jets", "element", "jet_scaling", "graph", "lattice", "measure", "transform", "measured_from",
    "matcher", "references", "thresholds",
)  # fmt: skip


def assert_recognises_its_own_images(gallery):
    scores = tiny.scores_of(gallery, gallery.training)
    assert np.isfinite(scores).all()
    own = np.array(list(gallery.clients))[:, None] == gallery.people
    assert scores[own].mean() > scores[~own].mean()


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_runs(name):
    assert_recognises_its_own_images(tiny.gallery_of(PRESETS[name], 3, (1, 2)))


@pytest.mark.parametrize("seed", range(24))
def test_parts_combine_freely(seed):
    random = np.random.default_rng(seed)
    built_in = {"jets": ("morphological", "gabor"), "measure": ("p1", "p2", "p3")}
    parts = {name: random.choice(built_in.get(name) or choices(name)) for name in PARTS}
    parts |= {name: random.random() < 0.3 for name in ("weighting", "mirror", "log_image")}
    settings = Settings().changed(**COARSE, **parts, gabor_scales=2, sweeps=20)
    assert_recognises_its_own_images(tiny.gallery_of(settings, 3, range(1, 2 + seed % 3)))


def test_the_papers_geometry_runs():
    settings = PRESETS["e-nmegm-fd"].changed(geometry="paper")
    assert (settings.spacing, settings.max_shift, settings.max_move) == (9, 9, 6)
    assert_recognises_its_own_images(tiny.gallery_of(settings, 2, (1, 2)))


@pytest.mark.parametrize("images", ["blank", "saturated", "identical", "one blank person"])
@pytest.mark.parametrize("name", [name for name in PRESETS if not name.startswith("nmegm")])
def test_degenerate_images_give_no_nan(name, images):
    real = tiny.samples(2, (1, 2))
    pixels = {"saturated": 255, "identical": real[0].pixels}.get(images, 0)
    count = 2 if images == "one blank person" else 4
    training = [tiny.repainted(one, pixels) for one in real[:count]] + real[count:]
    settings = PRESETS[name].changed(**COARSE, weighting=name.endswith("fd"), gabor_scales=2)
    assert np.isfinite(tiny.scores_of(Gallery(training, settings), [*training, real[0]])).all()


@pytest.mark.parametrize(
    ("name", "end"), list(product(filter(limits, Settings.model_fields), (0, 1)))
)
def test_every_setting_works_at_its_limits(name, end):
    needed = {key: values[0] for key, values in about(name).when.items()}
    cheap = COARSE | {"gabor_scales": 2, "gabor_directions": 3}
    settings = Settings().changed(**cheap | needed | {name: limits(name)[end]})
    assert settings.applies(name)
    gallery = tiny.gallery_of(settings, 2, (1, 2))
    if (name, end) in {("nodes", 1), ("grid_columns", 1), ("grid_rows", 1)}:
        with pytest.raises(InputError, match="does not fit"):
            tiny.verifiers_of(gallery)
    else:
        assert np.isfinite(tiny.scores_of(gallery, gallery.training, ["s1"])).all()
